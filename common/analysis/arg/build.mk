$(BUILD)/obj/common/analysis/arg/%.o: TUNING := -O3
$(BUILD)/obj/common/analysis/arg/networks.o: $(wildcard common/analysis/arg/weights/*)
$(BUILD)/obj/common/analysis/arg/tskit.o: common/analysis/arg/write_trees.py
