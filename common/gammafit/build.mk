$(BUILD)/obj/common/gammafit/%.o: TUNING := -O3
