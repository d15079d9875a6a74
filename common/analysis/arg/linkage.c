#include "analysis/arg/linkage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/random.h"

enum { NEIGHBOURS = 2 };      /* on each side, in each order */
enum { PATIENT_ROUNDS = 64 }; /* after these no join waits, or the cost could be quadratic */

/* A cluster's best link in this round. */
struct offer {
    float cost;
    uint32_t link;
};

struct linkage_scratch {
    uint32_t *opened, opened_count;
    uint32_t *live[2], live_count; /* the leaves that stand for the clusters, in each order */
    uint32_t *cluster_of;          /* by such a leaf; NO_INDEX for other leaves */
    struct offer *offers;          /* by node */

    struct link *links; /* of this rebuilding; the first `judged` have costs */
    size_t link_count, link_capacity, judged;
    uint32_t *known, known_mask; /* a cache of indices in `links`, by a hash of their nodes */
    uint32_t *candidates, candidate_count; /* of this round; one may repeat */

    link_features_fn *features;
    mlp_row *values;
};

static struct linkage_scratch *scratch_new(uint32_t leaves)
{
    struct linkage_scratch *scratch = NEW(struct linkage_scratch, 1);
    uint32_t cached = 4096;
    while (cached < 4 * leaves) cached *= 2;
    *scratch = (struct linkage_scratch){
        .opened = NEW(uint32_t, leaves),
        .live = {NEW(uint32_t, leaves + 1), NEW(uint32_t, leaves + 1)},
        .cluster_of = NEW(uint32_t, leaves),
        .offers = NEW(struct offer, 2 * (size_t)leaves),
        .known = NEW(uint32_t, cached),
        .known_mask = cached - 1,
        .candidates = NEW(uint32_t, (2 * NEIGHBOURS + 1) * (size_t)leaves),
        .features = ISA_SELECT(link_features, isa_chosen()),
        .values = xaligned(mlp_units(&LINK_NETWORK), sizeof(mlp_row)),
    };
    memset(scratch->values, 0, LINK_FEATURES * sizeof(mlp_row));
    memset(scratch->cluster_of, 0xFF, leaves * sizeof *scratch->cluster_of);
    return scratch;
}

void linkage_init(struct linkage *linkage, uint32_t leaves)
{
    const float leaf_log_time = -10, leaf_log_odds = 5, leaf_match = 3000;
    uint32_t count = 2 * leaves - 1;
    *linkage = (struct linkage){.leaves = leaves,
                                .root = count - 1,
                                .nodes = NEW(struct linked_node, count),
                                .clusters = NEW(struct cluster, count),
                                .next_leaf = NEW(uint32_t, leaves),
                                .joined = NEW(uint32_t, leaves),
                                .weights = link_weights(),
                                .scratch = scratch_new(leaves)};
    for (uint32_t node = 0; node < count; node++) {
        uint32_t first = node < leaves ? NO_INDEX : 2 * (node - leaves);
        linkage->nodes[node] = (struct linked_node){
            .parent = node == linkage->root ? NO_INDEX : leaves + node / 2,
            .children = {first, first | 1},
            .first_leaf = node,
            .last_leaf = node,
        };
        linkage->clusters[node] =
            (struct cluster){1,
                             node,
                             {[LINK_LOG_TIME] = leaf_log_time, [LINK_LOG_ODDS] = leaf_log_odds},
                             leaf_match,
                             0};
    }
    for (uint32_t node = leaves; node < count; node++) linkage_open(linkage, node);
}

void linkage_free(struct linkage *linkage)
{
    struct linkage_scratch *scratch = linkage->scratch;
    FREE_ALL(scratch->opened, scratch->live[LEFT], scratch->live[RIGHT], scratch->cluster_of,
             scratch->offers, scratch->links, scratch->known, scratch->candidates, scratch->values);
    FREE_ALL(linkage->nodes, linkage->clusters, linkage->next_leaf, linkage->joined, scratch);
    *linkage = (struct linkage){0};
}

void linkage_open(struct linkage *linkage, uint32_t node)
{
    if (node < linkage->leaves) node = linkage->nodes[node].parent;
    for (; node != NO_INDEX && !linkage->nodes[node].open; node = linkage->nodes[node].parent) {
        linkage->nodes[node].open = true;
        linkage->scratch->opened[linkage->scratch->opened_count++] = node;
    }
}

static void make_cluster(struct linkage *linkage, const struct nesting *nesting, uint32_t node)
{
    const struct cluster *cluster = &linkage->clusters[node];
    uint8_t clade = nesting->of_leaf[cluster->leaf];
    while (clade && nesting->sizes[clade] <= cluster->size) clade = nesting->parents[clade];
    linkage->nodes[node].clade = clade;
    linkage->scratch->cluster_of[cluster->leaf] = node;
}

/* Copy those of `count` leaves that stand for clusters to the live ones, in each order. */
static void keep_live(struct linkage_scratch *scratch, const uint32_t *const orders[2],
                      uint32_t count)
{
    for (int side = LEFT; side <= RIGHT; side++) {
        uint32_t kept = 0, *live = scratch->live[side];
        const uint32_t *order = orders[side], *cluster_of = scratch->cluster_of;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t leaf = live[kept] = order[i];
            kept += cluster_of[leaf] != NO_INDEX;
        }
        scratch->live_count = kept;
    }
}

static uint32_t link_hash(uint32_t a, uint32_t b)
{
    return (uint32_t)random_mix((uint64_t)a << 32 | b);
}

static void propose(struct linkage *linkage, uint32_t a, uint32_t b, uint32_t clade_size)
{
    struct linkage_scratch *scratch = linkage->scratch;
    uint64_t key_a = (uint64_t)linkage->clusters[a].size << 32 | a;
    uint64_t key_b = (uint64_t)linkage->clusters[b].size << 32 | b;
    a = (uint32_t)MIN(key_a, key_b);
    b = (uint32_t)MAX(key_a, key_b);
    uint32_t *known = &scratch->known[link_hash(a, b) & scratch->known_mask];
    if (*known >= scratch->link_count || scratch->links[*known].a != a ||
        scratch->links[*known].b != b) {
        *known = (uint32_t)scratch->link_count;
        if (scratch->link_count == scratch->link_capacity)
            RESERVE(scratch->links, scratch->link_capacity, scratch->link_count + 1);
        scratch->links[scratch->link_count++] =
            (struct link){.a = a, .b = b, .clade_size = clade_size};
    }
    scratch->candidates[scratch->candidate_count++] = *known;
}

static uint32_t sibling_of(const struct linkage *linkage, uint32_t node)
{
    const uint32_t *children = linkage->nodes[linkage->nodes[node].parent].children;
    return children[0] ^ children[1] ^ node;
}

/* Within its clade, a cluster is offered its neighbours in both orders, and its sibling. */
static void propose_links(struct linkage *linkage, const struct nesting *nesting)
{
    struct linkage_scratch *scratch = linkage->scratch;
    const struct linked_node *nodes = linkage->nodes;
    scratch->candidate_count = 0;
    for (int side = LEFT; side <= RIGHT; side++) {
        uint32_t before[MOST_CLADES + 1][NEIGHBOURS];
        memset(before, 0xFF, nesting->count * sizeof *before);
        for (uint32_t i = 0; i < scratch->live_count; i++) {
            uint32_t node = scratch->cluster_of[scratch->live[side][i]];
            uint32_t *last = before[nodes[node].clade], size = nesting->sizes[nodes[node].clade];
            for (int k = 0; k < NEIGHBOURS && last[k] != NO_INDEX; k++)
                propose(linkage, node, last[k], size);
            for (int k = NEIGHBOURS - 1; k; k--) last[k] = last[k - 1];
            last[0] = node;
            if (side == RIGHT) continue;
            uint32_t sibling = sibling_of(linkage, node);
            if (sibling < node && !nodes[sibling].open && nodes[sibling].clade == nodes[node].clade)
                propose(linkage, node, sibling, size);
            scratch->offers[node] = (struct offer){INFINITY, NO_INDEX};
        }
    }
}

/* Young joins come first, and among those of like age, the likely clades and the small ones. A
 * change of tree costs edges, and gains least where no clade is likely: there the bonus is full. */
static void set_cost(struct link *link, float log_size)
{
    const float harm_weight = 0.2F, odds_weight = 0.25F, size_weight = 0.1F, full_bonus = 0.3F;
    float log_odds = link->outputs[LINK_LOG_ODDS];
    link->cost = link->outputs[LINK_LOG_TIME] + harm_weight * link->outputs[LINK_LOG_HARM] -
                 odds_weight * log_odds + size_weight * log_size;
    /* Among identical haplotypes, equal costs would let only one pair join in a round. */
    link->cost += 0x1p-18F * (float)(link_hash(link->a, link->b) & 0xFF);
    link->bonus = full_bonus * MIN(MAX(0.5F - 0.2F * log_odds, 0), 1);
}

static void judge_links(struct linkage *linkage, const struct focus *focus)
{
    struct linkage_scratch *scratch = linkage->scratch;
    mlp_row *outputs = scratch->values + mlp_first_output(&LINK_NETWORK);
    while (scratch->judged < scratch->link_count) {
        struct link *links = scratch->links + scratch->judged;
        size_t count = MIN(scratch->link_count - scratch->judged, MLP_BLOCK);
        scratch->features(focus, linkage->clusters, links, count, scratch->values);
        if (linkage->watch) linkage->watch(linkage->context, links, count, scratch->values);
        mlp_forward(&LINK_NETWORK, linkage->weights, scratch->values);
        for (size_t i = 0; i < count; i++) {
            for (int k = 0; k < LINK_OUTPUTS; k++)
                links[i].outputs[k] = MIN(MAX(outputs[k][i], -MOST_LINK_OUTPUT), MOST_LINK_OUTPUT);
            set_cost(&links[i], scratch->values[LINK_LOG_LARGER][i]);
        }
        scratch->judged += count;
    }
}

/* Ties go to the earlier link, so the best link of all is the best of both its clusters. */
static void make_offers(struct linkage *linkage)
{
    struct linkage_scratch *scratch = linkage->scratch;
    for (uint32_t i = 0; i < scratch->candidate_count; i++) {
        const struct link *link = &scratch->links[scratch->candidates[i]];
        bool siblings = linkage->nodes[link->a].parent == linkage->nodes[link->b].parent;
        struct offer offer = {link->cost - (siblings ? link->bonus : 0), scratch->candidates[i]};
        if (offer.cost < scratch->offers[link->a].cost) scratch->offers[link->a] = offer;
        if (offer.cost < scratch->offers[link->b].cost) scratch->offers[link->b] = offer;
    }
}

/* Put `node` where `old` is, below the parent of that. */
static void replace(struct linkage *linkage, uint32_t old, uint32_t node)
{
    uint32_t parent = linkage->nodes[node].parent = linkage->nodes[old].parent;
    if (parent == NO_INDEX)
        linkage->root = node;
    else
        linkage->nodes[parent].children[linkage->nodes[parent].children[1] == old] = node;
}

/* Make the clusters siblings, by moving the one whose place is in more doubt, or else the smaller.
 * Returns their parent. */
static uint32_t regraft(struct linkage *linkage, const struct link *link)
{
    struct linked_node *nodes = linkage->nodes;
    uint32_t moved = link->a, host = link->b;
    if (nodes[moved].parent == nodes[host].parent) return nodes[host].parent;
    if (nodes[nodes[host].parent].suspect && !nodes[nodes[moved].parent].suspect)
        moved = link->b, host = link->a;
    uint32_t parent = nodes[moved].parent;
    replace(linkage, parent, sibling_of(linkage, moved));
    replace(linkage, host, parent);
    nodes[host].parent = parent;
    return parent;
}

static void join(struct linkage *linkage, const struct nesting *nesting, const struct link *link)
{
    uint32_t node = regraft(linkage, link);
    const struct linked_node *a = &linkage->nodes[link->a], *b = &linkage->nodes[link->b];
    const struct cluster *small = &linkage->clusters[link->a], *large = &linkage->clusters[link->b];
    linkage->next_leaf[a->last_leaf] = b->first_leaf;
    linkage->nodes[node] = (struct linked_node){.parent = linkage->nodes[node].parent,
                                                .children = {link->a, link->b},
                                                .first_leaf = a->first_leaf,
                                                .last_leaf = b->last_leaf};
    linkage->clusters[node] = (struct cluster){small->size + large->size, large->leaf,
                                               .match = link->match, .ahead = link->ahead};
    memcpy(linkage->clusters[node].outputs, link->outputs, sizeof link->outputs);
    linkage->scratch->cluster_of[small->leaf] = NO_INDEX;
    make_cluster(linkage, nesting, node);
    linkage->joined[linkage->joined_count++] = node;
}

/* Clusters that are each other's best partners join if they are siblings already. Others wait until
 * no such link is much cheaper, since a better partner may not yet be whole. */
static void join_best(struct linkage *linkage, const struct nesting *nesting, int round)
{
    const float window = round < PATIENT_ROUNDS ? 0.4F : INFINITY;
    struct linkage_scratch *scratch = linkage->scratch;
    const struct linked_node *nodes = linkage->nodes;
    uint32_t mutual = 0;
    float least = INFINITY;
    for (uint32_t i = 0; i < scratch->live_count; i++) {
        uint32_t node = scratch->cluster_of[scratch->live[LEFT][i]];
        uint32_t best = scratch->offers[node].link;
        if (best == NO_INDEX || scratch->links[best].a != node ||
            scratch->offers[scratch->links[best].b].link != best)
            continue;
        scratch->candidates[mutual++] = best;
        least = MIN(least, scratch->links[best].cost);
    }
    for (uint32_t i = 0; i < mutual; i++) {
        const struct link *link = &scratch->links[scratch->candidates[i]];
        if (link->cost <= least + window || nodes[link->a].parent == nodes[link->b].parent)
            join(linkage, nesting, link);
    }
}

void linkage_rebuild(struct linkage *linkage, const struct focus *focus,
                     const struct nesting *nesting, const uint32_t *const orders[2])
{
    struct linkage_scratch *scratch = linkage->scratch;
    linkage_open(linkage, linkage->root);
    for (uint32_t i = 0; i < scratch->opened_count; i++)
        for (int k = 0; k < 2; k++) {
            uint32_t child = linkage->nodes[scratch->opened[i]].children[k];
            if (!linkage->nodes[child].open) make_cluster(linkage, nesting, child);
        }
    scratch->link_count = scratch->judged = linkage->joined_count = scratch->opened_count = 0;
    keep_live(scratch, orders, linkage->leaves);
    for (int round = 0; scratch->live_count > 1; round++) {
        propose_links(linkage, nesting);
        judge_links(linkage, focus);
        make_offers(linkage);
        join_best(linkage, nesting, round);
        keep_live(scratch, (const uint32_t *const *)scratch->live, scratch->live_count);
    }
    scratch->cluster_of[linkage->clusters[linkage->root].leaf] = NO_INDEX;
}
