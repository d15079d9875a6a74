/* The fuzz targets. Most run whole tools in this process, so that what a parser lets through is
 * also used. An input's first byte picks one of a target's ways to read the rest. */
#ifndef COALPIPE_FUZZ_TARGETS_H
#define COALPIPE_FUZZ_TARGETS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct input {
    unsigned way;
    const uint8_t *data;
    size_t size;
};

typedef void fuzz_target(struct input input);
fuzz_target fuzz_stream, fuzz_summary, fuzz_model, fuzz_flow, fuzz_map, fuzz_history, fuzz_plink,
    fuzz_ldsc, fuzz_vcf;

/* libFuzzer's interface. The option --target=NAME chooses the target. */
int LLVMFuzzerInitialize(const int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Do the chosen target's inputs hold streams? */
bool target_reads_streams(void);

/* Aborts, which is how a target reports a fault. */
#define INSIST(condition) ((condition) ? (void)0 : insisted(#condition))
_Noreturn void insisted(const char *condition);

/* Files lie in a private folder. Their names are constants: htslib would open a URL. */
void write_file(const char *name, const void *data, size_t size);

/* Cut the input at each PART_MARK, into the files named. Returns how many parts it had. */
#define PART_MARK "\n-- next file --\n"
size_t write_parts(struct input input, const char *const *names, size_t count);

/* Run a tool, with words parted by spaces and its standard output in the file "out". */
bool tool_succeeds(const char *command);

/* Has the last tool printed a field that reads as a NaN or an infinity? */
bool printed_non_finite(void);

#endif
