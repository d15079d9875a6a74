# FLINT 3 holds Arb; before it, Debian calls that library flint-arb. Set ARB_LIBS for any other.
FLINT_MAJOR = $(shell echo __FLINT_VERSION | $(CC) $(CPPFLAGS) -include flint/flint.h -E - | tail -n 1)
ARB_LIBS ?= $(if $(filter 2,$(FLINT_MAJOR)),-lflint-arb) -lflint
$(BUILD)/bin/gsmc-flow $(BUILD)/unit/flow_field: EXTRA_LIBS += $(ARB_LIBS)

$(BUILD)/obj/common/flow/field.o: common/flow/default_field.txt
$(BUILD)/obj/common/flow/kernel.%.o: TUNING := -O3
