$(BUILD)/obj/common/truth/tmrca.o: TUNING := -O3
