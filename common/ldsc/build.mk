# Only least_squares.c calls BLAS and LAPACK, and only ldsc-h2 and its tests link it.
BLAS_LIBS ?= -llapacke -lopenblas
$(BUILD)/bin/ldsc-h2 $(BUILD)/unit/ldsc_regression: EXTRA_LIBS += $(BLAS_LIBS)
$(BUILD)/obj/common/ldsc/%.o: TUNING := -O3
