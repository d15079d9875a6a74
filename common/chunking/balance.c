#include "chunking/balance.h"

#include <stdlib.h>
#include <string.h>

#include <libdeflate.h>

#include "formats/regions.h"

/* Marks inside contigs are thinned to stay near this number. */
enum { MOST_MARKS = 1 << 20 };
/* More contigs than this in a line are given as a run, so that it fits in a command. */
enum { MOST_NAMED = 200 };

void balance_free(struct balance *balance)
{
    strings_free(&balance->contigs);
    free(balance->marks);
    *balance = (struct balance){0};
}

static bool is_due(const struct balance *balance, const struct balance_mark *mark)
{
    return mark->position == 0 || mark->sites_before % ((uint64_t)1 << balance->thinning) == 0;
}

static void add_mark(struct balance *balance, int64_t position)
{
    struct balance_mark mark = {(uint32_t)balance->contigs.count - 1, position, balance->sites};
    if (is_due(balance, &mark)) PUSH(balance->marks, balance->count, balance->capacity, mark);
    if (balance->count < MOST_MARKS + balance->contigs.count) return;
    size_t kept = 0;
    balance->thinning++;
    for (size_t i = 0; i < balance->count; i++)
        if (is_due(balance, &balance->marks[i])) balance->marks[kept++] = balance->marks[i];
    balance->count = kept;
}

void balance_add(struct balance *balance, const struct chunk *chunk)
{
    struct strings *contigs = &balance->contigs;
    if (!contigs->count || strcmp(contigs->items[contigs->count - 1], chunk->contig) != 0) {
        strings_add(contigs, chunk->contig);
        add_mark(balance, 0);
    }
    uint32_t s = FIRST_FROM(chunk->sites, chunk->site_count, chunk->core.start);
    for (; s < chunk->site_count && chunk->sites[s].position < chunk->core.end; s++) {
        const struct site *site = &chunk->sites[s];
        if (s && site[-1].position < site->position) add_mark(balance, site->position);
        balance->sites++;
    }
}

/* A line's regions, each with a comma: from a mark up to another, or to the end if that is NULL. */
static void add_line(const struct balance *balance, const struct balance_mark *from,
                     const struct balance_mark *to, struct strings *lines)
{
    struct bytes line = {0};
    size_t end = to ? to->contig + (to->position > 0) : balance->contigs.count;
    for (size_t contig = from->contig; contig < end; contig++) {
        struct interval where = WHOLE_CONTIG;
        if (contig == from->contig) where.start = from->position;
        if (to && contig == to->contig) where.end = to->position;
        char *const *names = balance->contigs.items;
        bool run = end - from->contig > MOST_NAMED && contig == from->contig + 1;
        char *text = run ? xformat("{%s}..{%s}", names[contig], names[end - 2])
                         : region_text(names[contig], where);
        if (run) contig = end - 2;
        bytes_append(&line, text, strlen(text));
        bytes_append(&line, ",", 1);
        free(text);
    }
    bytes_append(&line, "", 1);
    strings_take(lines, (char *)line.data);
}

static struct strings divide(const struct balance *balance, uint64_t parts)
{
    struct strings lines = {0};
    const struct balance_mark *from = balance->marks;
    double share = (double)balance->sites / (double)parts;
    for (size_t i = 1; i < balance->count && lines.count + 1 < parts; i++) {
        const struct balance_mark *mark = &balance->marks[i];
        bool leaves_sites =
            from->sites_before < mark->sites_before && mark->sites_before < balance->sites;
        if (!leaves_sites || (double)mark->sites_before < share * (double)(lines.count + 1))
            continue;
        add_line(balance, from, mark, &lines);
        from = mark;
    }
    if (from) add_line(balance, from, NULL, &lines);
    return lines;
}

void balance_print(const struct balance *balance, uint64_t parts, struct output *out)
{
    struct strings lines = divide(balance, parts);
    struct partition_part part = {.count = (uint32_t)lines.count};
    for (size_t i = 0; i < lines.count; i++)
        part.partition =
            libdeflate_crc32(part.partition, lines.items[i], strlen(lines.items[i]) + 1);
    for (part.number = 1; part.number <= part.count; part.number++) {
        char *label = region_label(part);
        output_printf(out, "%s%s\n", lines.items[part.number - 1], label);
        free(label);
    }
    strings_free(&lines);
}
