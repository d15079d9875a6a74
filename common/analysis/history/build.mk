$(BUILD)/obj/common/analysis/history/%.o: TUNING := -O3
