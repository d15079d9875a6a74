$(BUILD)/obj/common/tmrca/truth/tmrca.o: TUNING := -O3
