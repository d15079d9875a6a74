# Not -O3, whose unroll-and-jam leaves these loops scalar.
$(BUILD)/obj/common/analysis/scan/lanes.%.o: TUNING := -O2 -ftree-vectorize -funroll-loops
$(BUILD)/obj/common/analysis/scan/test.o: common/analysis/scan/weights/scan.f32
