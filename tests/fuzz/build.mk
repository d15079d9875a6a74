# The fuzz targets, under libFuzzer (which tests/fuzz/run.sh builds) or under a plain replayer.
FUZZED_TOOLS := vcf2pairs gsmc-forward gsmc-backward datevar tmrca-scan tmrca-tree pairs-view \
	selectvar tmrca-segments tmrca-history tmrca-arg ldsc-annot ldsc-score ldsc-h2
FUZZ_OBJECTS := $(FUZZED_TOOLS:%=$(BUILD)/obj/fuzzed/%.o) \
	$(patsubst %,$(BUILD)/obj/tests/fuzz/%.o,harness streams model side_files ldsc vcf)

$(BUILD)/obj/fuzzed/%.o: tools/%.c
	@mkdir -p $(@D)
	$(COMPILE) -Dmain=main_$(subst -,_,$*) -Wno-missing-prototypes -c $< -o $@

$(BUILD)/fuzz-replay: $(BUILD)/obj/tests/fuzz/replay.o $(FUZZ_OBJECTS) $(LIBRARY)
	$(LINK) $^ $(BLAS_LIBS) $(LIBS) -o $@

$(BUILD)/fuzzer: $(BUILD)/obj/tests/fuzz/mutator.o $(FUZZ_OBJECTS) $(LIBRARY)
	$(LINK) -fsanitize=fuzzer $^ $(BLAS_LIBS) $(LIBS) -o $@

ifeq ($(filter $(LEFT_OUT),$(BUILD)/bin/ldsc-h2 $(BUILD)/bin/cnn-tmrca),)
e2e-fuzz: $(BUILD)/fuzz-replay $(BUILD)/obj/tests/fuzz/mutator.o
endif
