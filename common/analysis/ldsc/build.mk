# Only least_squares.c calls BLAS and LAPACK, and only ldsc-h2 and its tests link it.
# Homebrew's OpenBLAS holds LAPACKE.
BLAS_LIBS ?= $(if $(DARWIN),,-llapacke) -lopenblas
$(BUILD)/bin/ldsc-h2 $(BUILD)/unit/ldsc_regression: EXTRA_LIBS += $(BLAS_LIBS)
$(call optional,BLAS or LAPACK,libopenblas-dev liblapacke-dev,\
	-include cblas.h -include lapacke.h $(BLAS_LIBS),\
	obj/common/analysis/ldsc/least_squares.o bin/ldsc-h2 unit/ldsc_regression)
$(BUILD)/obj/common/analysis/ldsc/%.o: TUNING := -O3
