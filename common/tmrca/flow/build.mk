# FLINT 3 holds Arb; before it, Debian calls that library flint-arb. Set ARB_LIBS for any other.
FLINT_MAJOR = $(shell echo __FLINT_VERSION | \
	$(CC) $(CPPFLAGS) -include flint/flint.h -E - 2>/dev/null | tail -n 1)
ARB_LIBS ?= $(if $(filter 2,$(FLINT_MAJOR)),-lflint-arb) -lflint
$(BUILD)/bin/gsmc-flow $(BUILD)/unit/flow_field: EXTRA_LIBS += $(ARB_LIBS)
$(call optional,Arb,libflint-arb-dev or libflint-dev 3,-include tmrca/flow/balls.h $(ARB_LIBS),\
	obj/common/tmrca/flow/drift.o obj/common/tmrca/flow/project.o bin/gsmc-flow unit/flow_field)

$(BUILD)/obj/common/tmrca/flow/field.o: common/tmrca/flow/default_field.txt
$(BUILD)/obj/common/tmrca/flow/kernel.%.o: TUNING := -O3
