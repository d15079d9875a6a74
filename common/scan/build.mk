$(BUILD)/obj/common/scan/lanes.%.o: TUNING := -O3
