#include "input/cores.h"

enum { READ_AHEAD = 1024 };

static uint32_t sites_in(const struct stretch *stretch, struct interval where)
{
    return stretch_site_from(stretch, where.end) - stretch_site_from(stretch, where.start);
}

/* Read until `where` has `wanted` sites, or all that it will have. */
static int read_into(struct loader *loader, struct stretch *stretch, struct interval where,
                     uint32_t wanted)
{
    while (!stretch->ended && stretch->span.end <= where.end && sites_in(stretch, where) < wanted) {
        if (loader_fill(loader, stretch, stretch->site_count + READ_AHEAD) < 0) return -1;
        if (stretch->span.end < where.start) stretch_drop(stretch, flank_most_needed(loader->rule));
    }
    return 0;
}

/* Where a core that may take all of `room` ends. What is little more than one core is halved. */
static int64_t core_end(const struct stretch *stretch, struct interval room,
                        const struct core_rule *rule, const struct border_rule *borders)
{
    room.end = MIN(room.end, ploidy_next_change(&stretch->ploidy, room.start));
    room.end = MIN(room.end, border_after(borders, stretch, room.start));
    uint32_t first = stretch_site_from(stretch, room.start), left = sites_in(stretch, room);
    if (left > rule->most_sites) {
        uint32_t taken =
            left < rule->most_sites + rule->most_sites / 4 ? left / 2 : rule->most_sites;
        room.end = MAX(stretch->sites[first + taken].position, stretch->sites[first].position + 1);
    }
    struct interval extent = stretch_extent(stretch);
    int64_t grid_end = MAX(room.start, extent.start) + (int64_t)rule->stride * MOST_CORE;
    return rule->stride && grid_end < extent.end ? MIN(room.end, grid_end) : room.end;
}

/* Narrow a core at the contig's ends to its variants and its observed sequence. */
static struct interval trimmed(const struct stretch *stretch, struct interval core)
{
    struct interval data =
        stretch->span.end ? stretch_extent(stretch) : (struct interval){MOST_POSITION, 0};
    uint32_t first = stretch_variant_from(stretch, core.start);
    uint32_t end = stretch_variant_from(stretch, core.end);
    if (first < end) {
        data.start = MIN(data.start, stretch->variants[first].position);
        data.end = MAX(data.end, stretch->variants[end - 1].position + 1);
    }
    return interval_overlap(core, data);
}

/* The part of a target that is not yet served; empty if there is none. */
static struct interval target_left(const struct stretch *stretch)
{
    uint32_t number = intervals_from(&stretch->targets, stretch->served);
    if (number == stretch->targets.count) return (struct interval){0};
    struct interval target = stretch->targets.items[number];
    return (struct interval){MAX(target.start, stretch->served), target.end};
}

int core_next(struct cut *cut, struct stretch *stretch, struct loader *loader,
              const struct core_rule *rule)
{
    for (struct interval target; (target = target_left(stretch)).end;) {
        struct interval room =
            stretch->aligned ? (struct interval){stretch->cut, MOST_POSITION} : target;
        stretch->cut = room.start;
        stretch_drop(stretch, flank_most_needed(loader->rule));
        uint32_t wanted = rule->most_sites + rule->most_sites / 4 + READ_AHEAD;
        if (read_into(loader, stretch, room, wanted) < 0) return -1;
        room.end = core_end(stretch, room, rule, loader->borders);
        stretch->served = MIN(room.end, target.end);
        if (stretch->served == room.end) stretch->cut = room.end;
        if (room.end <= target.start) continue;
        while (!flank_right(loader->rule, stretch, room.end, &cut->end_site) && !stretch->ended)
            if (loader_fill(loader, stretch, stretch->site_count + READ_AHEAD) < 0) return -1;
        flank_left(loader->rule, stretch, room.start, &cut->first_site);
        cut->core = trimmed(stretch, interval_overlap(room, target));
        if (cut->core.start < cut->core.end) return 1;
    }
    return loader_finish(loader, stretch);
}
