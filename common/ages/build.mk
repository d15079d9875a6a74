$(BUILD)/obj/common/ages/%.o: TUNING := -O3
$(BUILD)/obj/common/ages/networks.o: $(wildcard common/ages/weights/*)
$(BUILD)/obj/tools/fit/ages-train.o: TUNING := -O3
