#include "chunking/evidence/masks.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <libdeflate.h>

#include "base/bits.h"
#include "base/order.h"
#include "base/table.h"

static uint32_t digest_of(const struct mask *mask)
{
    const uint32_t role[] = {mask->kind, mask->sample};
    uint32_t digest = libdeflate_crc32(0, role, sizeof role);
    for (size_t c = 0; c < mask->bed.contigs.list.count; c++) {
        const char *name = mask->bed.contigs.list.items[c];
        const struct intervals *set = &mask->bed.sets[c];
        digest = libdeflate_crc32(digest, name, strlen(name) + 1);
        if (set->count)
            digest = libdeflate_crc32(digest, set->items, set->count * sizeof *set->items);
    }
    return digest;
}

/* There may be thousands of samples, each with a mask of the whole genome. */
static void pack_mask(struct mask *mask, const struct names *wanted)
{
    const struct strings *contigs = &mask->bed.contigs.list;
    mask->packed = NEW(struct bytes, contigs->count);
    for (size_t c = 0; !wanted && c < contigs->count; c++)
        mask->packed[c] = intervals_pack(&mask->bed.sets[c]);
    for (size_t i = 0; wanted && i < wanted->list.count; i++) {
        int c = contigs_find(&mask->bed.contigs, wanted->list.items[i]);
        if (c >= 0 && !mask->packed[c].data) mask->packed[c] = intervals_pack(&mask->bed.sets[c]);
    }
    for (size_t c = 0; c < contigs->count; c++) intervals_free(&mask->bed.sets[c]);
}

static int add_mask(struct masks *masks, struct mask role, const char *path)
{
    PUSH(masks->items, masks->count, masks->capacity, role);
    struct mask *mask = &masks->items[masks->count - 1];
    if (bed_read(&mask->bed, path) < 0) return -1;
    mask->digest = digest_of(mask);
    return 0;
}

/* A relative path is taken from the current directory, or else from the list's. */
static char *listed_path(const char *list, const char *path)
{
    const char *slash = strrchr(list, '/');
    if (*path == '/' || !slash || access(path, F_OK) == 0) return xstrdup(path);
    return xformat("%.*s/%s", (int)(slash - list), list, path);
}

static int read_listed_mask(struct masks *masks, const struct table *table,
                            const struct samples *samples, const struct names *wanted)
{
    if (table->count < 2) return table_fail(table, "a row needs a sample and its BED file");
    const char *name = table->fields[0];
    if (names_find(&samples->all, name) < 0)
        return is_sample_heading(name) ? 0
                                       : table_fail(table, "the VCF has no sample \"%s\"", name);
    int sample = names_find(&samples->chosen, name);
    if (sample < 0) return 0;
    char *path = listed_path(table->name, table->fields[1]);
    int result =
        add_mask(masks, (struct mask){.kind = MASK_OF_SAMPLE, .sample = (uint32_t)sample}, path);
    if (result == 0) pack_mask(&masks->items[masks->count - 1], wanted);
    free(path);
    return result;
}

int masks_read(struct masks *masks, const struct strings *include, const struct strings *exclude,
               const char *sample_list, const struct samples *samples, const struct names *wanted)
{
    for (size_t i = 0; i < include->count; i++)
        if (add_mask(masks, (struct mask){.kind = MASK_INCLUDE}, include->items[i]) < 0) return -1;
    for (size_t i = 0; i < exclude->count; i++)
        if (add_mask(masks, (struct mask){.kind = MASK_EXCLUDE}, exclude->items[i]) < 0) return -1;
    if (!sample_list) return 0;
    struct table table;
    int got = sample_table_open(&table, sample_list, &samples->all);
    while (got == 0 && (got = table_next(&table)) > 0)
        got = read_listed_mask(masks, &table, samples, wanted);
    table_close(&table);
    return got;
}

void masks_free(struct masks *masks)
{
    for (struct mask *mask = masks->items; mask != masks->items + masks->count; mask++) {
        for (size_t c = 0; mask->packed && c < mask->bed.contigs.list.count; c++)
            free(mask->packed[c].data);
        free(mask->packed);
        bed_free(&mask->bed);
    }
    free(masks->items);
    *masks = (struct masks){0};
}

/* There may be a file for each contig, so it is enough if one of a kind fits. */
static bool same_group(const struct mask *a, const struct mask *b)
{
    return a->kind == b->kind && a->sample == b->sample;
}

int masks_check_overlap(const struct masks *masks, const struct names *contigs,
                        const struct names *declared, const char *name)
{
    for (size_t i = 0; i < masks->count; i++) {
        const struct bed *bed = &masks->items[i].bed;
        bool fits = !bed->sets || contigs_shared(&bed->contigs, contigs) ||
                    contigs_shared(&bed->contigs, declared) > 1;
        for (size_t j = 0; !fits && j < masks->count; j++)
            fits = same_group(&masks->items[i], &masks->items[j]) &&
                   contigs_shared(&masks->items[j].bed.contigs, contigs);
        if (!fits)
            return fail("the mask %s (%s) shares no contig with %s (%s): give the mask for these "
                        "contigs, under the same names",
                        bed->name, names_in_brief(&bed->contigs).text, name,
                        names_in_brief(contigs).text);
    }
    return 0;
}

const struct names *masks_contigs(const struct masks *masks)
{
    for (size_t i = 0; i < masks->count; i++)
        if (masks->items[i].kind != MASK_EXCLUDE) return &masks->items[i].bed.contigs;
    return NULL;
}

/* What several files of callable sequence allow. Those that do not name the contig have no say,
 * unless none does. */
struct allowed {
    bool limited, named;
    struct intervals set;
};

static void allow(struct allowed *allowed, const struct intervals *set)
{
    allowed->limited = true;
    if (!set) return;
    if (allowed->named)
        intervals_intersect(&allowed->set, set);
    else
        allowed->set = intervals_inside(set, WHOLE_CONTIG);
    allowed->named = true;
}

static struct intervals general_callable(const struct masks *masks, const char *contig)
{
    struct allowed allowed = {0};
    for (const struct mask *m = masks->items; m != masks->items + masks->count; m++)
        if (m->kind == MASK_INCLUDE) allow(&allowed, bed_find(&m->bed, contig));
    if (!allowed.limited) intervals_add(&allowed.set, WHOLE_CONTIG);
    for (const struct mask *m = masks->items; m != masks->items + masks->count; m++) {
        const struct intervals *set = m->kind == MASK_EXCLUDE ? bed_find(&m->bed, contig) : NULL;
        if (set) intervals_subtract(&allowed.set, set);
    }
    return allowed.set;
}

static struct intervals *sample_gaps(const struct contig_mask *mask, struct interval where)
{
    const struct masks *masks = mask->masks;
    struct allowed *allowed = NEW(struct allowed, mask->samples);
    for (const struct mask *m = masks->items; m != masks->items + masks->count; m++) {
        if (m->kind != MASK_OF_SAMPLE) continue;
        int number = contigs_find(&m->bed.contigs, mask->contig);
        struct intervals set = {0};
        if (number >= 0) set = intervals_unpack(&m->packed[number], where);
        allow(&allowed[m->sample], number < 0 ? NULL : &set);
        intervals_free(&set);
    }
    struct intervals *gaps = NEW(struct intervals, mask->samples);
    for (uint32_t s = 0; s < mask->samples; s++) {
        if (allowed[s].limited) gaps[s] = intervals_outside(&allowed[s].set, where);
        intervals_free(&allowed[s].set);
    }
    free(allowed);
    return gaps;
}

static void list_edges(struct contig_mask *mask, const struct intervals *gaps)
{
    size_t count = 0;
    for (uint32_t s = 0; s < mask->samples; s++) count += 2 * (size_t)gaps[s].count;
    mask->edges = xrealloc(mask->edges, count, sizeof *mask->edges);
    mask->edge_count = mask->edges_passed = 0;
    memset(mask->hidden, 0, words_for(2 * (size_t)mask->samples) * sizeof *mask->hidden);
    for (uint32_t s = 0; s < mask->samples; s++)
        for (uint32_t i = 0; i < gaps[s].count; i++) {
            mask->edges[mask->edge_count++] = (uint64_t)gaps[s].items[i].start * MOST_SAMPLES + s;
            mask->edges[mask->edge_count++] = (uint64_t)gaps[s].items[i].end * MOST_SAMPLES + s;
        }
    sort_keys(mask->edges, count);
}

static void drop_common_gaps(struct contig_mask *mask, const struct intervals *gaps)
{
    struct intervals common = intervals_inside(&gaps[0], WHOLE_CONTIG);
    for (uint32_t s = 1; s < mask->samples; s++) intervals_intersect(&common, &gaps[s]);
    intervals_subtract(&mask->callable, &common);
    intervals_free(&common);
}

/* Each step goes as far again, so the work is linear. */
void contig_mask_reach(struct contig_mask *mask, int64_t position)
{
    enum { MARGIN = 1 << 20 };
    struct interval *done = &mask->unpacked;
    if (!mask->gaps || position < done->end) return;
    if (!done->end) done->start = done->end = MAX(position - MARGIN, 0);
    struct interval more = {done->end,
                            MIN(position + MAX(position - done->start, MARGIN), MOST_POSITION)};
    struct intervals *gaps = sample_gaps(mask, more);
    list_edges(mask, gaps);
    drop_common_gaps(mask, gaps);
    for (uint32_t s = 0; s < mask->samples; s++) {
        for (uint32_t i = 0; i < gaps[s].count; i++)
            intervals_extend(&mask->gaps[s], gaps[s].items[i]);
        intervals_free(&gaps[s]);
    }
    free(gaps);
    done->end = more.end;
}

void contig_mask_init(struct contig_mask *mask, const struct masks *masks, const char *contig,
                      uint32_t samples)
{
    *mask = (struct contig_mask){.callable = general_callable(masks, contig),
                                 .samples = samples,
                                 .masks = masks,
                                 .contig = contig};
    if (!masks->count || masks->items[masks->count - 1].kind != MASK_OF_SAMPLE) return;
    mask->gaps = NEW(struct intervals, samples);
    mask->hidden = NEW(uint64_t, words_for(2 * (size_t)samples));
}

void contig_mask_free(struct contig_mask *mask)
{
    for (uint32_t s = 0; mask->gaps && s < mask->samples; s++) intervals_free(&mask->gaps[s]);
    intervals_free(&mask->callable);
    free(mask->gaps);
    free(mask->edges);
    free(mask->hidden);
    *mask = (struct contig_mask){0};
}

const uint64_t *contig_mask_hidden(struct contig_mask *mask, int64_t position)
{
    for (; mask->edges_passed < mask->edge_count; mask->edges_passed++) {
        uint64_t edge = mask->edges[mask->edges_passed], first = edge % MOST_SAMPLES * 2;
        if ((int64_t)(edge / MOST_SAMPLES) > position) break;
        mask->hidden[first / 64] ^= (uint64_t)3 << first % 64;
    }
    return mask->hidden;
}
