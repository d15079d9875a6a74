#include "analysis/history/gather.h"

#include <stdlib.h>

#include "analysis/history/choose.h"
#include "base/parallel.h"
#include "base/random.h"
#include "popgen/thinned.h"

enum { MOST_CROSSED_GROUPS = 32, MOST_MEMBERS = 4096, MOST_GROUP_MEMBERS = 1024 };
/* A step's 4·Ne·Morgans; or without a map, its 4·Ne·mutations. */
static const double STEP_RHO = 0.25, STEP_THETA = 0.25;
static const double ACROSS_EFFORT = 0.5;

struct gathering {
    struct gathered *gathered;
    const struct gather_options *options;
    const struct chunk *chunk;
    struct window *window;
    struct member_range *ranges; /* of each group */
    struct signature *signatures;
    char *contig;     /* the window's */
    uint8_t *present; /* likewise */
    uint64_t windows;
    double least_block_steps;
};

static int check_stream(const struct merge *merge)
{
    const struct header *header = merge->header;
    if (header_expect(header, CONTENT_PAIRS, merge->name) < 0) return -1;
    if (header->pair_choice != PAIRS_LISTED && header->pair_choice != PAIRS_AGAINST) return 0;
    return fail("this tool chooses its own pairs: give vcf2pairs neither --pairs nor --against, "
                "but -S for samples, --populations for groups, or --within for unphased data");
}

static int make_pairings(struct gathered *gathered, bool sizes_only)
{
    uint32_t groups = gathered->group_count;
    if (!groups) return fail("no sample is in a population");
    if (groups > 1 && !sizes_only && gathered->header->pair_choice == PAIRS_WITHIN) {
        report_note("cross-coalescence needs phase, and vcf2pairs was given --within: sizes only");
        sizes_only = true;
    }
    if (groups > MOST_CROSSED_GROUPS && !sizes_only)
        return fail("cross-coalescence is for up to %d populations, not %u: choose some with "
                    "vcf2pairs -S, or give --sizes-only",
                    MOST_CROSSED_GROUPS, groups);
    uint32_t across = sizes_only ? 0 : groups * (groups - 1) / 2;
    struct pairing *next = gathered->pairings = NEW(struct pairing, groups + across);
    for (uint32_t a = 0; a < groups; a++) *next++ = (struct pairing){.a = a, .b = a};
    for (uint32_t a = 0; across && a < groups; a++)
        for (uint32_t b = a + 1; b < groups; b++) *next++ = (struct pairing){.a = a, .b = b};
    gathered->pairing_count = groups + across;
    for (uint32_t p = 0; p < gathered->pairing_count; p++) {
        double effort = p < groups ? 1 : ACROSS_EFFORT;
        tracks_init(&gathered->pairings[p].tracks, effort,
                    effort / (groups + ACROSS_EFFORT * across));
    }
    return 0;
}

static void make_window(struct gathering *gathering)
{
    struct gathered *gathered = gathering->gathered;
    const struct header *header = gathered->header;
    gathered->step_morgans = STEP_RHO / population_scaled(header->ne, 1);
    if (header->assumptions & ASSUMED_RECOMBINATION)
        gathered->step_morgans = STEP_THETA / header_theta(header) * DEFAULT_REC;
    uint32_t members = MIN(header_haplotypes(header), MOST_MEMBERS);
    gathering->window =
        window_new(members, gathered->step_morgans,
                   (int64_t)fmin(fmax(MOST_EXPOSURE / header_theta(header), 1), 1e15));
    gathering->signatures = NEW(struct signature, members);
    gathering->ranges = NEW(struct member_range, gathered->group_count);
    gathering->present = NEW(uint8_t, header_haplotypes(header));
    gathering->least_block_steps = WINDOW_STEPS / 2.0;
}

/* How many haplotypes of a group are worth ranking in a window that starts here. */
static uint32_t members_wanted(const struct gathering *gathering, int64_t position)
{
    const struct chunk *chunk = gathering->chunk;
    int64_t end = chunk->callable_count ? chunk->callable[chunk->callable_count - 1].end : position;
    double morgans = chunk_morgans(chunk, end) - chunk_morgans(chunk, position);
    double share = fmin(morgans / gathering->gathered->step_morgans / WINDOW_STEPS * 4, 1);
    uint32_t wanted = (uint32_t)fmax(MOST_GROUP_MEMBERS * sqrt(fmax(share, 0)), 32);
    return MIN(wanted, MOST_MEMBERS / gathering->gathered->group_count);
}

/* A fair draw of each group's samples, in their order. */
static void choose_members(struct gathering *gathering, int64_t position)
{
    const struct chunk *chunk = gathering->chunk;
    struct window *window = gathering->window;
    struct random random = {gathering->windows};
    window_clear(window);
    for (uint32_t g = 0; g < gathering->gathered->group_count; g++) {
        const struct group *group = &gathering->gathered->groups[g];
        uint32_t wanted = members_wanted(gathering, position) / 2;
        gathering->ranges[g].first = window->member_count;
        for (uint32_t i = 0; i < group->sample_count && wanted; i++) {
            if (random_below(&random, group->sample_count - i) >= wanted) continue;
            wanted--;
            for (uint32_t h = 2 * group->samples[i]; h < 2 * group->samples[i] + 2; h++)
                if (chunk->present[h]) window->members[window->member_count++] = h;
        }
        gathering->ranges[g].end = window->member_count;
    }
    free(gathering->contig);
    gathering->contig = xstrdup(chunk->contig);
    memcpy(gathering->present, chunk->present, header_haplotypes(gathering->gathered->header));
}

static void choose_for_pairing(void *context, int worker, size_t index)
{
    (void)worker;
    const struct gathering *gathering = context;
    const struct gathered *gathered = gathering->gathered;
    struct pairing *pairing = &gathered->pairings[index];
    bool own = gathered->header->pair_choice == PAIRS_WITHIN ||
               gathered->groups[pairing->a].sample_count == 1;
    struct candidates candidates = {.window = gathering->window,
                                    .signatures = gathering->signatures,
                                    .a = gathering->ranges[pairing->a],
                                    .b = gathering->ranges[pairing->b],
                                    .own = own,
                                    .block = gathered->blocks,
                                    .theta = header_theta(gathered->header),
                                    .seed = random_mix(gathering->windows) + index};
    if (candidates.a.first < candidates.a.end && candidates.b.first < candidates.b.end)
        choose_tracks(&pairing->tracks, &candidates);
}

static void halve_blocks(struct gathering *gathering)
{
    struct gathered *gathered = gathering->gathered;
    for (uint32_t p = 0; p < gathered->pairing_count; p++) {
        struct tracks *tracks = &gathered->pairings[p].tracks;
        for (size_t t = 0; t < tracks->count; t++) tracks->items[t].block /= 2;
    }
    double *steps = gathered->block_steps;
    gathered->blocks /= 2;
    for (size_t b = 0; b < MOST_BLOCKS; b++)
        steps[b] = b < gathered->blocks ? steps[2 * b] + steps[2 * b + 1] : 0;
    gathering->least_block_steps *= 2;
}

static void end_block(struct gathering *gathering)
{
    struct gathered *gathered = gathering->gathered;
    if (++gathered->blocks == MOST_BLOCKS) halve_blocks(gathering);
}

static void end_window(struct gathering *gathering)
{
    struct gathered *gathered = gathering->gathered;
    struct window *window = gathering->window;
    if (!window->steps) return;
    window_signatures(window, gathering->signatures);
    parallel_for(gathering->options->threads, gathered->pairing_count, choose_for_pairing,
                 gathering);
    gathering->windows++;
    double *steps = &gathered->block_steps[gathered->blocks];
    if ((*steps += window->steps) >= gathering->least_block_steps) end_block(gathering);
    window_clear(window);
}

static void begin_group(void *context, int worker, size_t index)
{
    (void)worker;
    const struct gathering *gathering = context;
    group_begin_chunk(&gathering->gathered->groups[index], gathering->chunk);
}

static int add_chunk(struct gathering *gathering)
{
    const struct chunk *chunk = gathering->chunk;
    struct gathered *gathered = gathering->gathered;
    const struct header *header = gathered->header;
    if (!gathering->options->allow_thinned && chunk_looks_thinned(header, chunk))
        return fail("contig %s looks like SNP-array or otherwise thinned data, and a history needs "
                    "sequence. For exomes or RAD loci, give vcf2pairs the callable sequence by "
                    "--include. To go on all the same, give --allow-thinned",
                    chunk->contig);
    report_chunk_progress(chunk, 0);
    if (gathering->contig &&
        (strcmp(gathering->contig, chunk->contig) != 0 ||
         memcmp(gathering->present, chunk->present, header_haplotypes(header)) != 0))
        end_window(gathering);
    parallel_for(gathering->options->threads, gathered->group_count, begin_group, gathering);
    for (int64_t at = chunk->core.start, end; at < chunk->core.end; at = end) {
        if (!gathering->window->steps) choose_members(gathering, at);
        end = window_extend(gathering->window, chunk, at);
        for (uint32_t g = 0; g < gathered->group_count; g++)
            group_count(&gathered->groups[g], header, chunk, (struct interval){at, end});
        if (end < chunk->core.end) end_window(gathering);
    }
    return 0;
}

int gather(struct gathered *gathered, struct merge *merge, const struct gather_options *options)
{
    *gathered = (struct gathered){.header = merge->header};
    if (check_stream(merge) < 0) return -1;
    gathered->groups = groups_make(merge->header, &gathered->group_count);
    if (make_pairings(gathered, options->sizes_only) < 0) return -1;
    struct gathering gathering = {.gathered = gathered, .options = options, .chunk = &merge->chunk};
    make_window(&gathering);
    int got;
    while ((got = merge_chunk(merge)) > 0 && (got = add_chunk(&gathering)) == 0) continue;
    if (got == 0) end_window(&gathering);
    if (gathered->block_steps[gathered->blocks] > 0) end_block(&gathering);
    for (uint32_t p = 0; p < gathered->pairing_count; p++)
        tracks_sort(&gathered->pairings[p].tracks);
    for (uint32_t g = 0; g < gathered->group_count; g++)
        group_finish(&gathered->groups[g], merge->header);
    window_free(gathering.window);
    FREE_ALL(gathering.signatures, gathering.ranges, gathering.contig, gathering.present);
    return got;
}

void gathered_free(struct gathered *gathered)
{
    for (uint32_t g = 0; g < gathered->group_count; g++) group_free(&gathered->groups[g]);
    for (uint32_t p = 0; p < gathered->pairing_count; p++)
        tracks_free(&gathered->pairings[p].tracks);
    FREE_ALL(gathered->groups, gathered->pairings);
}
