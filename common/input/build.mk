# Their loops over a record's calls are written for the vectoriser.
$(BUILD)/obj/common/input/calls.o $(BUILD)/obj/common/input/phase.o: TUNING := -O3
