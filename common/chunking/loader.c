#include "chunking/loader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/order.h"
#include "formats/regions.h"
#include "popgen/history.h"

enum { SEEK_COST = 64 }; /* in records */
enum { FILL_STEP = 256, LEAST_MARGIN = 1 << 16, MOST_TEXT = 1 << 30 };

struct wanted_contig {
    const char *name;
    uint64_t place;
};

/* The number of a contig among the regions', or -1. */
static int region_number(const struct loader *loader, const char *contig)
{
    int number = contigs_find(&loader->regions->contigs, contig);
    if (number < 0) return -1;
    /* Where a file has both chr1 and 1, or both X and 23, each stands only for itself. */
    const char *asked = loader->regions->contigs.list.items[number];
    return strcmp(asked, contig) != 0 && names_find(&loader->file->contigs, asked) >= 0 ? -1
                                                                                        : number;
}

static int by_place(const void *first, const void *second)
{
    const struct wanted_contig *a = first, *b = second;
    return COMPARE(a->place, b->place);
}

/* Is the contig wanted? Ask of each in the file's order. */
static bool admit(struct loader *loader, const char *contig)
{
    for (size_t i = 0; !loader->run_end && i < loader->runs->count; i += 2)
        if (!strcmp(loader->runs->items[i], contig)) loader->run_end = loader->runs->items[i + 1];
    if (loader->run_end) {
        struct intervals *targets = bed_add_contig(loader->regions, contig);
        targets->count = 0;
        intervals_add(targets, WHOLE_CONTIG);
        if (!strcmp(loader->run_end, contig)) loader->run_end = NULL;
    }
    return region_number(loader, contig) >= 0;
}

/* A header may list contigs in another order than their records have. */
void loader_start(struct loader *loader, const char *path)
{
    loader->indexed = loader->regions && variant_file_load_index(loader->file, path);
    if (!loader->indexed) return;
    const struct strings *contigs = &loader->file->contigs.list;
    struct wanted_contig *wanted = loader->wanted = NEW(struct wanted_contig, contigs->count);
    size_t count = 0;
    for (size_t i = 0; i < contigs->count; i++) {
        const char *name = contigs->items[i];
        bool named = region_number(loader, name) >= 0;
        if (!named && !loader->runs->count) continue;
        wanted[count] = (struct wanted_contig){name, variant_file_place(loader->file, name)};
        count += named || wanted[count].place != UINT64_MAX;
    }
    qsort(wanted, count, sizeof *wanted, by_place);
    for (size_t i = 0; i < count; i++)
        if (admit(loader, wanted[i].name)) wanted[loader->wanted_count++] = wanted[i];
}

void loader_free(struct loader *loader)
{
    names_free(&loader->found);
    calling_free(&loader->calling);
    free(loader->wanted);
    free(loader->target_met);
}

/* Have the next record of the current contig at hand: 1, or 0 if there is none, or -1. */
static int next_record(struct loader *loader)
{
    int got = lookahead_peek(loader->ahead);
    if (got <= 0 || loader->ahead->contig != loader->contig) return MIN(got, 0);
    if (!loader->records.end) loader->records.start = loader->ahead->position;
    loader->records.end = loader->ahead->position + 1;
    return 1;
}

static int skip_contig(struct loader *loader)
{
    int got;
    while ((got = next_record(loader)) > 0) lookahead_skip(loader->ahead);
    return got;
}

static int seek(struct loader *loader, int64_t position)
{
    bool there = loader->at_contig_start && position == 0;
    loader->at_contig_start = false;
    loader->records = (struct interval){0};
    return there ? 1 : lookahead_seek(loader->ahead, loader->contig, position);
}

static int refuse_empty(struct loader *loader, struct interval target)
{
    int got = loader->indexed ? seek(loader, 0) : 1;
    if (got < 0 || (got > 0 && skip_contig(loader) < 0)) return -1;
    char *region = region_text(loader->contig, target);
    if (loader->records.end)
        report_error("%s has no records in the region %s; its data there run from %lld to %lld",
                     loader->file->name, region, (long long)loader->records.start + 1,
                     (long long)loader->records.end);
    else
        report_error("%s has no records in the region %s, or anywhere on that contig",
                     loader->file->name, region);
    free(region);
    return -1;
}

static int end_buffer(struct loader *loader, struct contig_buffer *buffer)
{
    locus_finish(loader->locus, buffer);
    coverage_finish(&buffer->coverage, buffer->from_start, buffer->site_count, buffer->span);
    buffer->ended = true;
    for (uint32_t i = 0; i < buffer->targets.count; i++)
        if (!loader->target_met[i]) return refuse_empty(loader, buffer->targets.items[i]);
    return 0;
}

static int add_record(struct loader *loader, struct contig_buffer *buffer)
{
    struct record *record = lookahead_take(loader->ahead);
    if (!record) return -1;
    int64_t position = record->position;
    uint32_t target = intervals_from(&buffer->targets, position);
    if (target < buffer->targets.count && buffer->targets.items[target].start < record->end)
        loader->target_met[target] = true;
    if (loader->ancestral && record->allele_count > 1) {
        int base = ancestral_base(loader->ancestral, position);
        if (base < 0) return -1;
        loader->ancestral_text[0] = (char)base;
        record->ancestral = loader->ancestral_text;
    }
    calling_add(&loader->calling, record);
    bool doubled = 2 * loader->ahead->doubling.count > loader->ahead->doubling.samples;
    if (loader->file->sketching)
        loader->file->sketching = panel_preview_add(loader->panel, buffer, record, doubled);
    locus_add(loader->locus, buffer, record, lookahead_moves_on(loader->ahead, record));
    uint32_t sites = buffer->site_count, most = MOST_SITES_AT_POSITION - BASES;
    if (sites >= most && buffer->sites[sites - most].position == position)
        return fail("%s, %s:%lld: over %u mutations at one position", loader->file->name,
                    record->contig, (long long)position + 1, most);
    if (buffer->text.size < MOST_TEXT && buffer->variant_count < MOST_TEXT / sizeof(struct variant))
        return 0;
    return fail(
        "%s, %s:%lld: the alleles that are not sites pass the limit of 1 GB a chunk: remove "
        "the monomorphic ones, as with bcftools view -c1",
        loader->file->name, record->contig, (long long)position + 1);
}

static bool has_last_flank(const struct loader *loader, const struct contig_buffer *buffer)
{
    int64_t last = buffer->targets.items[buffer->targets.count - 1].end;
    uint32_t end;
    if (buffer->aligned) return false; /* core_next reads what it needs, and then stops */
    return buffer->span.end > last && flank_right(loader->rule, buffer, last, &end);
}

int loader_fill(struct loader *loader, struct contig_buffer *buffer, uint32_t sites)
{
    while (!buffer->ended && buffer->site_count < sites) {
        uint32_t goal = MIN(sites, buffer->site_count + FILL_STEP);
        int got = 1;
        while (buffer->site_count < goal && (got = next_record(loader)) > 0)
            if (add_record(loader, buffer) < 0) return -1;
        if (got < 0) return -1;
        if (got == 0 || has_last_flank(loader, buffer)) return end_buffer(loader, buffer);
    }
    return 0;
}

int loader_finish(struct loader *loader, struct contig_buffer *buffer)
{
    if (!buffer->aligned) return loader_fill(loader, buffer, UINT32_MAX);
    return buffer->ended ? 0 : end_buffer(loader, buffer);
}

/* Reading from a border costs a small region several times what its own flanks do. */
static bool aligns(const struct loader *loader, const struct intervals *targets)
{
    return targets && loader->borders->spacing &&
           (loader->aligns_lookups || !is_lookup(loader->borders, targets));
}

/* Start a buffer at the record at hand, which is no later than the first at `from`, or else leave
 * it empty. Read up to its first cut: at `border` if it is aligned, and otherwise at its first
 * target. */
static int begin_buffer(struct loader *loader, const struct intervals *targets, int64_t from,
                        int64_t border, bool empty, struct contig_buffer **made)
{
    uint32_t samples = loader->file->choice.count;
    struct contig_buffer *buffer = *made = buffer_new(loader->contig, targets, samples);
    coverage_init(&buffer->coverage, loader->masks, loader->contig, samples,
                  variant_file_length(loader->file, loader->contig), loader->keep_gaps);
    buffer->from_start = from == 0;
    buffer->aligned = aligns(loader, targets);
    if (buffer->aligned) buffer->cut = border;
    buffer->place = loader->indexed ? loader->wanted[loader->next_wanted - 1].place
                                    : (uint64_t)names_find(&loader->file->met, loader->contig);
    if (!loader->first_contig) loader->first_contig = loader->contig;
    buffer->map = rates_map(loader->rates, loader->contig);
    buffer->mutability = rates_mutability(loader->rates, loader->contig);
    if (loader->ancestral) ancestral_select(loader->ancestral, loader->contig);
    loader->locus->open = false;
    free(loader->target_met);
    loader->target_met = NEW(bool, buffer->targets.count);
    if (empty) return end_buffer(loader, buffer);
    while (!buffer->ended && buffer->span.end <= buffer->cut) {
        buffer_drop(buffer, flank_most_needed(loader->rule));
        if (loader_fill(loader, buffer, buffer->site_count + FILL_STEP) < 0) return -1;
    }
    return 0;
}

/* A first guess at how far before `start` the left flank begins. */
static int64_t likely_margin(const struct loader *loader, int64_t start, bool lookup)
{
    if (isinf(loader->rule->morgans)) return LEAST_MARGIN;
    const struct contig_map *map = rates_map(loader->rates, loader->contig);
    double origin = contig_map_morgans(map, start);
    double most =
        2 * loader->rule->most_sites / population_scaled(loader->rates->ne, loader->rates->mu);
    int64_t margin = LEAST_MARGIN;
    while (margin < start && (double)margin < most / 16 &&
           origin - contig_map_morgans(map, start - margin) <
               1.25 * flank_morgans(loader->rule, lookup))
        margin += margin / 4;
    return margin;
}

/* Start further and further back, until the flank is the one that the whole contig would give. */
static int begin_with_flank(struct loader *loader, const struct intervals *targets, int64_t start,
                            struct contig_buffer **buffer)
{
    for (int64_t margin = likely_margin(loader, start, !aligns(loader, targets));; margin *= 4) {
        int64_t from = MAX(start - margin, 0);
        int got = seek(loader, from);
        if (got < 0 || begin_buffer(loader, targets, from, start, got == 0, buffer) < 0) return -1;
        uint32_t first;
        if (margin >= start || flank_left(loader->rule, *buffer, start, &first)) return 1;
        buffer_free(*buffer);
        *buffer = NULL;
    }
}

/* Likewise until a border is found, or the contig's start. */
static int begin_by_index(struct loader *loader, const struct intervals *targets,
                          struct contig_buffer **buffer)
{
    int64_t start = targets->items[0].start, spacing = loader->borders->spacing;
    if (!aligns(loader, targets)) return begin_with_flank(loader, targets, start, buffer);
    for (int64_t back = 0;; back += back + 1) {
        int64_t border = MAX(start / spacing - back, 0) * spacing;
        if (begin_with_flank(loader, targets, border, buffer) < 0) return -1;
        if (border == 0 || is_border(loader->borders, *buffer, border)) return 1;
        buffer_free(*buffer);
        *buffer = NULL;
    }
}

/* The targets of the current contig, or NULL. */
static const struct intervals *find_targets(struct loader *loader)
{
    int number = region_number(loader, loader->contig);
    if (number < 0) return NULL;
    names_add(&loader->found, loader->regions->contigs.list.items[number]);
    return &loader->regions->sets[number];
}

static int next_by_index(struct loader *loader, struct contig_buffer **buffer)
{
    if (loader->next_wanted == loader->wanted_count) return 0;
    loader->contig = loader->wanted[loader->next_wanted++].name;
    /* Short contigs lie so close that reading on is faster than seeking. */
    int got;
    for (size_t left = loader->ahead->queue.count + SEEK_COST;
         (got = lookahead_peek(loader->ahead)) > 0 && loader->ahead->contig != loader->contig &&
         left;
         left--)
        lookahead_skip(loader->ahead);
    if (got < 0) return -1;
    loader->at_contig_start = got && loader->ahead->contig == loader->contig;
    return begin_by_index(loader, find_targets(loader), buffer);
}

static int next_in_order(struct loader *loader, struct contig_buffer **buffer)
{
    const struct bed *regions = loader->regions;
    /* A pipe is read to its end, so that the program which feeds it does not fail. */
    if (regions && loader->found.list.count == regions->contigs.list.count &&
        !loader->file->is_piped)
        return 0;
    for (;;) {
        int got = skip_contig(loader) < 0 ? -1 : lookahead_peek(loader->ahead);
        if (got <= 0) return got;
        loader->contig = loader->ahead->contig;
        loader->records = (struct interval){0};
        const struct intervals *targets =
            regions && admit(loader, loader->contig) ? find_targets(loader) : NULL;
        if (targets || !regions)
            return begin_buffer(loader, targets, 0, 0, false, buffer) < 0 ? -1 : 1;
    }
}

static int check_contigs_found(const struct loader *loader)
{
    for (size_t i = 0; loader->regions && i < loader->regions->contigs.list.count; i++) {
        const char *contig = loader->regions->contigs.list.items[i];
        const struct variant_file *file = loader->file;
        if (names_find(&loader->found, contig) < 0)
            return fail(
                "%s has no records in the region: it has none on contig %s, and its contigs "
                "are %s",
                file->name, contig,
                names_in_brief(loader->indexed ? &file->contigs : &file->met).text);
    }
    return 0;
}

int loader_next(struct loader *loader, struct contig_buffer **buffer)
{
    *buffer = NULL;
    if (loader->exhausted) return 0;
    int got = loader->indexed ? next_by_index(loader, buffer) : next_in_order(loader, buffer);
    if (got < 0) {
        buffer_free(*buffer);
        *buffer = NULL;
    }
    loader->exhausted = got == 0;
    return got == 0 ? check_contigs_found(loader) : got;
}

int64_t loader_unlisted_bp(const struct loader *loader)
{
    const struct variant_file *file = loader->file;
    const struct names *masked = masks_contigs(loader->masks);
    bool by_mask = masked && !variant_file_length(file, loader->first_contig);
    const struct names *order = by_mask ? masked : &file->contigs;
    int (*find)(const struct names *, const char *) = by_mask ? contigs_find : names_find;
    const struct names *read = loader->regions ? &loader->found : &file->met;
    bool *listed = NEW(bool, order->list.count);
    int first = INT32_MAX, last = -1;
    for (size_t i = 0, passed = 0; i < read->list.count; i++) {
        int number = find(order, read->list.items[i]);
        if (number >= 0) listed[number] = true;
        if (number >= 0 && !passed) first = MIN(first, number), last = MAX(last, number);
        passed |= !strcmp(read->list.items[i], loader->contig);
    }
    int64_t bp = 0;
    for (int i = first; i < last; i++)
        if (!listed[i])
            bp += unlisted_contig_bp(loader->masks, order->list.items[i], file->choice.count,
                                     variant_file_length(file, order->list.items[i]));
    free(listed);
    return bp;
}
