# Only the programs that run networks link the OpenCL loader.
OPENCL_LIBS ?= $(if $(DARWIN),-framework OpenCL,-lOpenCL)
$(BUILD)/bin/cnn-% $(BUILD)/unit/cnn_%: EXTRA_LIBS += $(OPENCL_LIBS)
$(call optional,OpenCL,ocl-icd-opencl-dev pocl-opencl-icd,-include opencl/device.h $(OPENCL_LIBS),\
	obj/common/opencl/% obj/common/tmrca/cnn/% bin/cnn-% unit/cnn_%)
