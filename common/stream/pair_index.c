#include "stream/pair_index.h"

#include "base/hash.h"
#include "base/random.h"

#define hash_key(key) ((khint_t)random_mix(key))

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
KHASH_INIT(numbers, uint64_t, uint32_t, 1, hash_key, kh_int64_hash_equal) // NOLINT: htslib's code
#pragma GCC diagnostic pop

uint32_t pair_index_add(struct pair_index *index, struct pair pair)
{
    if (!index->numbers) index->numbers = kh_init(numbers);
    khash_t(numbers) *numbers = index->numbers;
    int absent;
    khint_t k = kh_put(numbers, numbers, pair_key(pair), &absent);
    if (absent) {
        kh_val(numbers, k) = (uint32_t)index->count;
        PUSH(index->pairs, index->count, index->capacity, pair);
    }
    return kh_val(numbers, k);
}

uint32_t pair_index_find(const struct pair_index *index, struct pair pair)
{
    const khash_t(numbers) *numbers = index->numbers;
    if (!numbers) return NO_INDEX;
    khint_t k = kh_get(numbers, numbers, pair_key(pair));
    return k == kh_end(numbers) ? NO_INDEX : kh_val(numbers, k);
}

void pair_index_free(struct pair_index *index)
{
    kh_destroy(numbers, index->numbers);
    free(index->pairs);
    *index = (struct pair_index){0};
}
