/* Streams of every content, and partial summaries, through the tools that take them. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "fuzz/targets.h"
#include "stream/codec.h"

/* Give checksums an unknown type, or no mutated stream would be read to its end. */
static uint8_t *without_checksums(struct input input)
{
    static const char *const types[] = {SEAL_RECORD, CHECKSUM_RECORD};
    uint8_t *data = memcpy(NEW(uint8_t, input.size + 1), input.data, input.size);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        for (uint8_t *at = data; (at = memmem(at, input.size - (size_t)(at - data), types[i], 4));)
            *at = 'x';
    return data;
}

/* The first of the two commands may refuse the input. What it writes, the second must accept. */
static void run_on_parts(struct input input, const char *const commands[2])
{
    static const char *const names[] = {"a", "b"};
    uint8_t *data = without_checksums(input);
    input.data = data;
    size_t parts = write_parts(input, names, COUNT_OF(names));
    free(data);
    unlink("next");
    char *command = xformat("%s %s", commands[0], commands[1] == NULL && parts > 1 ? "a b" : "a");
    if (tool_succeeds(command) && commands[1]) INSIST(tool_succeeds(commands[1]));
    free(command);
}

/* seeds.sh knows the order of these. */
void fuzz_stream(struct input input)
{
    static const char *const ways[][2] = {
        {"gsmc-forward --allow-thinned -o next", "gsmc-backward next"},
        {"gsmc-backward -o next", "pairs-view --header next"},
        {"pairs-view --header"},
        {"pairs-view --shape-rate"},
        {"pairs-view --npy --pair-labels pairs --position-labels positions"},
        {"tmrca-segments --older 20000 --min-cm 0"},
        {"pairs-view --breakpoint-rate 10G"},
        {"datevar"},
        {"datevar --rule paper -O vcf"},
        {"datevar --partial -o next", "pairs-view --header next"},
        {"tmrca-scan --probabilities --recent 500,20000 --rank"},
        {"tmrca-scan --window 20G --step 10G --min-callable 0 --peaks"},
        {"tmrca-tree -p chr1:2000 --matrix matrix"},
        {"tmrca-segments --younger 20000 --min-cm 0"},
        {"tmrca-arg --text -o trees"},
        {"tmrca-history --allow-thinned"},
        {"selectvar"}};
    run_on_parts(input, ways[input.way % COUNT_OF(ways)]);
}

void fuzz_summary(struct input input)
{
    static const char *const ways[][2] = {
        {"datevar"},        {"datevar --rule paper -O vcf"}, {"datevar --partial"},
        {"tmrca-scan"},     {"tmrca-scan --rank --peaks"},   {"tmrca-scan --partial"},
        {"tmrca-segments"}, {"tmrca-arg --text -o trees"}};
    run_on_parts(input, ways[input.way % COUNT_OF(ways)]);
}
