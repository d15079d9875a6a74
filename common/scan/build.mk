# Not -O3, whose unroll-and-jam leaves these loops scalar.
$(BUILD)/obj/common/scan/lanes.%.o: TUNING := -O2 -ftree-vectorize -funroll-loops
