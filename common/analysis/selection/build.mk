$(BUILD)/obj/common/analysis/selection/networks.o: $(wildcard common/analysis/selection/weights/*)
