# Only filter-fit needs this folder, so it stays out of the library.
GAMMAFIT := $(filter $(BUILD)/obj/common/gammafit/%,$(OBJECTS))
OBJECTS := $(filter-out $(GAMMAFIT),$(OBJECTS))
$(GAMMAFIT): TUNING := -O3
$(BUILD)/fit/filter-fit: $(GAMMAFIT)
