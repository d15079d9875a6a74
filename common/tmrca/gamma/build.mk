$(BUILD)/obj/common/tmrca/gamma/constants.o: common/tmrca/gamma/weights/filter.bin
$(BUILD)/obj/common/tmrca/gamma/linkage.%.o: TUNING := -O3
