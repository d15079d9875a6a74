#include "analysis/history/choose.h"
#include "simd/lanes.h"

typedef uint8_t octets __attribute__((vector_size(sizeof(words)), aligned(1), may_alias));

longest_runs ISA_NAME(find_longest_runs);

void ISA_NAME(find_longest_runs)(const struct signature *one, const struct signature *others,
                                 uint32_t count, uint64_t counted, uint8_t *runs)
{
    for (uint32_t i = 0; i < count; i++) {
        uint64_t same = 0;
        for (size_t at = 0; at < SIGNATURE_PARTS; at += sizeof(octets)) {
            octets a = *(const octets *)&one->parts[at], b = *(const octets *)&others[i].parts[at];
            same |= lanes_top_bits((words)(a == b)) << at;
        }
        same &= counted;
        /* By bisection, without branches: `spans` mark where a run of 1, 2, 4... parts starts. */
        uint64_t spans[6] = {same}, starts = UINT64_MAX;
        for (int bit = 1; bit < 6; bit++)
            spans[bit] = spans[bit - 1] & spans[bit - 1] >> (1 << (bit - 1));
        int run = 0;
        for (int bit = 5; bit >= 0; bit--) {
            uint64_t longer = starts & spans[bit] >> run;
            starts = longer ? longer : starts;
            run |= (longer != 0) << bit;
        }
        runs[i] = (uint8_t)run;
    }
}
