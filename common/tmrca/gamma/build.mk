$(BUILD)/obj/common/tmrca/gamma/constants.o: common/tmrca/gamma/weights/filter.bin
