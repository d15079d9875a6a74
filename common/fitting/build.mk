# Only the programs that fit shipped constants need this folder, so it stays out of the library.
FITTING := $(filter $(BUILD)/obj/common/fitting/%,$(OBJECTS))
OBJECTS := $(filter-out $(FITTING),$(OBJECTS))
$(FITTING): TUNING := -O3
$(FITTERS) $(BUILD)/unit/learn $(BUILD)/unit/methods: $(FITTING)
