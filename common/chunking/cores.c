#include "chunking/cores.h"

enum { READ_AHEAD = 1024 };

static uint32_t sites_in(const struct contig_buffer *buffer, struct interval where)
{
    return buffer_site_from(buffer, where.end) - buffer_site_from(buffer, where.start);
}

/* Read until `where` has `wanted` sites, or all that it will have. */
static int read_into(struct loader *loader, struct contig_buffer *buffer, struct interval where,
                     uint32_t wanted)
{
    while (!buffer->ended && buffer->span.end <= where.end && sites_in(buffer, where) < wanted) {
        if (loader_fill(loader, buffer, buffer->site_count + READ_AHEAD) < 0) return -1;
        if (buffer->span.end < where.start) buffer_drop(buffer, flank_most_needed(loader->rule));
    }
    return 0;
}

/* Where a core that may take all of `room` ends. What is little more than one core is halved. */
static int64_t core_end(const struct contig_buffer *buffer, struct interval room,
                        const struct core_rule *rule, const struct border_rule *borders)
{
    room.end = MIN(room.end, ploidy_next_change(&buffer->ploidy, room.start));
    room.end = MIN(room.end, border_after(borders, buffer, room.start));
    uint32_t first = buffer_site_from(buffer, room.start), left = sites_in(buffer, room);
    if (left > rule->most_sites) {
        uint32_t taken =
            left < rule->most_sites + rule->most_sites / 4 ? left / 2 : rule->most_sites;
        room.end = MAX(buffer->sites[first + taken].position, buffer->sites[first].position + 1);
    }
    struct interval extent = buffer_extent(buffer);
    int64_t grid_end = MAX(room.start, extent.start) + (int64_t)rule->stride * MOST_CORE;
    return rule->stride && grid_end < extent.end ? MIN(room.end, grid_end) : room.end;
}

/* Narrow a core at the contig's ends to its variants and its observed sequence. */
static struct interval trimmed(const struct contig_buffer *buffer, struct interval core)
{
    struct interval data =
        buffer->span.end ? buffer_extent(buffer) : (struct interval){MOST_POSITION, 0};
    uint32_t first = buffer_variant_from(buffer, core.start);
    uint32_t end = buffer_variant_from(buffer, core.end);
    if (first < end) {
        data.start = MIN(data.start, buffer->variants[first].position);
        data.end = MAX(data.end, buffer->variants[end - 1].position + 1);
    }
    return interval_overlap(core, data);
}

/* The part of a target that is not yet served; empty if there is none. */
static struct interval target_left(const struct contig_buffer *buffer)
{
    uint32_t number = intervals_from(&buffer->targets, buffer->served);
    if (number == buffer->targets.count) return (struct interval){0};
    struct interval target = buffer->targets.items[number];
    return (struct interval){MAX(target.start, buffer->served), target.end};
}

int core_next(struct cut *cut, struct contig_buffer *buffer, struct loader *loader,
              const struct core_rule *rule)
{
    for (struct interval target; (target = target_left(buffer)).end;) {
        struct interval room =
            buffer->aligned ? (struct interval){buffer->cut, MOST_POSITION} : target;
        buffer->cut = room.start;
        buffer_drop(buffer, flank_most_needed(loader->rule));
        uint32_t wanted = rule->most_sites + rule->most_sites / 4 + READ_AHEAD;
        if (read_into(loader, buffer, room, wanted) < 0) return -1;
        room.end = core_end(buffer, room, rule, loader->borders);
        buffer->served = MIN(room.end, target.end);
        if (buffer->served == room.end) buffer->cut = room.end;
        if (room.end <= target.start) continue;
        while (!flank_right(loader->rule, buffer, room.end, &cut->end_site) && !buffer->ended)
            if (loader_fill(loader, buffer, buffer->site_count + READ_AHEAD) < 0) return -1;
        flank_left(loader->rule, buffer, room.start, &cut->first_site);
        cut->frame = buffer->has_regions && !buffer->aligned ? WHOLE_CONTIG : room;
        cut->core = trimmed(buffer, interval_overlap(room, target));
        if (cut->core.start < cut->core.end) return 1;
    }
    return loader_finish(loader, buffer);
}
