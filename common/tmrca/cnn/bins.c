#include "tmrca/cnn/bins.h"

/* Site i of n goes to the place that holds (i + 1/2) / n. */
static void add_bin(struct site_bins *bins, uint32_t first, uint32_t size, uint32_t step)
{
    bins->sites[bins->count] = first;
    bins->steps[bins->count] = step;
    bins->parts[bins->count] = bins->part_count;
    for (uint32_t place = 0, i = 0; place < bins->slots; place++) {
        uint32_t end = (2 * size * (place + 1) + bins->slots - 1) / (2 * bins->slots);
        if (end == i) continue;
        bins->part_sites[bins->part_count] = first + i;
        bins->part_slots[bins->part_count++] = bins->count * bins->slots + place;
        i = end;
    }
    bins->count++;
}

struct site_bins site_bins_lay_out(const struct input_set *set, const struct chunk *chunk,
                                   const struct steps *steps)
{
    uint32_t sites = chunk->site_count;
    struct site_bins bins = {.sites = NEW(uint32_t, sites + 1),
                             .steps = NEW(uint32_t, sites),
                             .slots = (uint32_t)bin_slots(set),
                             .part_sites = NEW(uint32_t, sites + 1),
                             .part_slots = NEW(uint32_t, sites),
                             .parts = NEW(uint32_t, sites + 1)};
    for (uint32_t s = 0, k = 0, size; s < sites; s += size) {
        while (steps && steps->at[k + 1].first_site <= s) k++;
        size = steps && set->parts ? steps->at[k + 1].first_site - s : 1;
        add_bin(&bins, s, size, k);
    }
    bins.sites[bins.count] = bins.part_sites[bins.part_count] = sites;
    bins.parts[bins.count] = bins.part_count;
    return bins;
}

void site_bins_free(struct site_bins *bins)
{
    FREE_ALL(bins->sites, bins->steps, bins->part_sites, bins->part_slots, bins->parts);
    *bins = (struct site_bins){0};
}
