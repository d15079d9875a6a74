# Only the programs that run networks link the OpenCL loader.
OPENCL_LIBS ?= -lOpenCL
$(BUILD)/bin/cnn-% $(BUILD)/unit/cnn_%: EXTRA_LIBS += $(OPENCL_LIBS)
