$(BUILD)/obj/common/tmrca/cnn/kernels.o: $(wildcard kernels/*.cl) common/tmrca/cnn/layout.h \
	common/tmrca/gamma/terms.h common/tmrca/gamma/cell.h
$(BUILD)/obj/common/tmrca/cnn/%.o: TUNING := -O3 -fno-trapping-math
$(BUILD)/obj/common/tmrca/cnn/shipped.o: $(wildcard common/tmrca/cnn/models/*)

$(BUILD)/bench/cnn-raw: $(BUILD)/obj/tests/bench/cnn_raw.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(OPENCL_LIBS) $(LIBS) -o $@
