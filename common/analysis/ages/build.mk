$(BUILD)/obj/common/analysis/ages/%.o: TUNING := -O3
$(BUILD)/obj/common/analysis/ages/networks.o: $(wildcard common/analysis/ages/weights/*)
$(BUILD)/obj/tools/fit/mlp-train.o: TUNING := -O3
