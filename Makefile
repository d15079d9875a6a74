# make          the programs, in build/bin
# make test     unit and end-to-end tests, plain and under ASan and UBSan; -j runs several
# make check    the same tests on one build; UNIT= and E2E= choose among them
# make install  programs, manuals and the stream library, under DESTDIR, PREFIX and LIBDIR
# make uninstall, make dist (a tarball) and make deb (Debian packages, in build)
# make races    the threaded tools under ThreadSanitizer
# make fit      the programs that fit shipped constants, in build/fit
# make refit    every shipped weight, anew: see tools/fit/refit.sh
#
# Sources are found by pattern. A folder of common/ that needs more, such as a library or an
# embedded file, says so in its own build.mk. Tools whose libraries are missing are left out, with a
# word; ALL_TOOLS=1 makes that an error.

BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla
# Newer clangs bring these rules of C++ with -Wconversion. Here, enumerators are plain numbers.
CLANG_WARNINGS := -Wno-enum-float-conversion -Wno-enum-enum-conversion
CLANG := $(findstring clang,$(shell $(CC) --version))
WARNINGS += $(if $(CLANG),$(CLANG_WARNINGS))
# Without contraction, floating-point results are the same on every processor.
LANGUAGE := -std=c11 -D_GNU_SOURCE -Icommon -ffp-contract=off -fno-math-errno
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(WERROR) $(CPPFLAGS) $(CFLAGS) $(TUNING) -pthread -MMD -MP
TARGET := $(shell $(CC) -dumpmachine)
DARWIN := $(findstring -apple-,$(TARGET))
ONLY_NEEDED := -Wl,$(if $(DARWIN),-dead_strip_dylibs,--as-needed)
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread $(ONLY_NEEDED)
LIBS = $(EXTRA_LIBS) -lhts -lzstd -ldeflate -lm
SANITIZE := -O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
# The tests start thousands of programs, which is quicker with static run-times, as clang's are.
SANITIZE += $(if $(CLANG),,-static-libasan -static-libubsan)

# A *.simd.c file is compiled once for each instruction set; see common/simd/isa.h.
ISAS := base $(if $(filter x86_64-%,$(TARGET)),avx2 avx512)
ISA_FLAGS_avx2 := -mavx2 -mfma -mbmi -mbmi2 -mpopcnt
ISA_FLAGS_avx512 := $(ISA_FLAGS_avx2) -mavx512f -mavx512bw -mavx512dq -mavx512vl

in_common = $(wildcard common/*/$(1) common/*/*/$(1))
SIMD_SOURCES := $(call in_common,*.simd.c)
SOURCES := $(filter-out $(SIMD_SOURCES),$(call in_common,*.c))
OBJECTS := $(SOURCES:%.c=$(BUILD)/obj/%.o) \
	$(foreach isa,$(ISAS),$(SIMD_SOURCES:%.simd.c=$(BUILD)/obj/%.$(isa).o))
LIBRARY := $(BUILD)/libcoalpipe.a
PROGRAMS := $(patsubst tools/%.c,$(BUILD)/bin/%,$(wildcard tools/*.c))
FITTERS := $(patsubst tools/fit/%.c,$(BUILD)/fit/%,$(wildcard tools/fit/*.c))
SUPPORT := $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard tests/support/*.c))
UNIT ?= $(basename $(notdir $(wildcard tests/unit/*.c)))
E2E ?= $(basename $(notdir $(wildcard tests/e2e/*.bats)))

.PHONY: all fit refit check check-sanitized test clean always
.SECONDARY:
.DELETE_ON_ERROR:
all:
fit: $(FITTERS)
refit:
	tools/fit/refit.sh $(BUILD)/refit

include tools/package/optional.mk $(call in_common,build.mk)
OBJECTS := $(filter-out $(LEFT_OUT),$(OBJECTS))
UNIT_TESTS := $(filter-out $(LEFT_OUT),$(UNIT:%=$(BUILD)/unit/%))
UNIT_RUNS := $(UNIT_TESTS:$(BUILD)/unit/%=unit-%)
E2E_RUNS := $(E2E:%=e2e-%)
include tools/package/build.mk $(wildcard tests/*/build.mk)

all: $(filter-out $(LEFT_OUT),$(PROGRAMS))
	@$(SAY_LEFT_OUT) $(if $(ALL_TOOLS),&& $(FOUND_ALL))

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

define isa_rule
$$(BUILD)/obj/%.$(1).o: %.simd.c
	@mkdir -p $$(@D)
	$$(COMPILE) $$(ISA_FLAGS_$(1)) -DISA=$(1) -c $$< -o $$@
endef
$(foreach isa,$(ISAS),$(eval $(call isa_rule,$(isa))))

# Under .SECONDARY a missing object, such as one that was left out before, would not be made.
$(LIBRARY): $(OBJECTS) $(if $(filter-out $(wildcard $(OBJECTS)),$(OBJECTS)),always)
	$(RM) $@
	$(AR) qcs $@ $(OBJECTS)

$(BUILD)/bin/%: $(BUILD)/obj/tools/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(LIBS) -o $@

$(BUILD)/fit/%: $(BUILD)/obj/tools/fit/%.o $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(LIBRARY) $(LIBS) -o $@

$(BUILD)/obj/tests/%.o: LANGUAGE += -Itests
$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $(filter %.o,$^) $(LIBRARY) -lcmocka $(LIBS) -o $@

# Each program or file of tests is a job of its own.
.PHONY: $(UNIT_RUNS) $(E2E_RUNS)
check: all $(UNIT_RUNS) $(E2E_RUNS)

$(UNIT_RUNS): unit-%: $(BUILD)/unit/%
	@$<

$(E2E_RUNS): export COALPIPE_LEFT_OUT := $(notdir $(filter $(LEFT_OUT),$(PROGRAMS)))
$(E2E_RUNS): e2e-%: all
	PATH="$(abspath $(BUILD))/bin:$$PATH" bats tests/e2e/$*.bats

# Sanitized code takes twice as long to compile at the -O3 of TUNING.
check-sanitized:
	$(MAKE) check BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)' TUNING=

test: check check-sanitized

clean:
	$(RM) -r $(BUILD)

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
