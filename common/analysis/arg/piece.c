#include "analysis/arg/piece.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct piece_lead {
    uint64_t digest, blocks, joins;
    uint32_t leaves, inherited;
};

void piece_free(struct piece *piece)
{
    FREE_ALL(piece->blocks, piece->joins);
    *piece = (struct piece){0};
}

void piece_encode(const struct piece *piece, struct bytes *payload)
{
    struct piece_lead lead = {piece->digest, piece->block_count, piece->join_count, piece->leaves,
                              piece->inherited};
    bytes_append(payload, &lead, sizeof lead);
    bytes_append(payload, piece->blocks, piece->block_count * sizeof *piece->blocks);
    bytes_append(payload, piece->joins, piece->join_count * sizeof *piece->joins);
}

static void append(struct piece *piece, const void *blocks, size_t block_count, const void *joins,
                   size_t join_count)
{
    RESERVE(piece->blocks, piece->block_capacity, piece->block_count + block_count + 1);
    RESERVE(piece->joins, piece->join_capacity, piece->join_count + join_count + 1);
    memcpy(piece->blocks + piece->block_count, blocks, block_count * sizeof *piece->blocks);
    if (join_count)
        memcpy(piece->joins + piece->join_count, joins, join_count * sizeof *piece->joins);
    piece->block_count += block_count;
    piece->join_count += join_count;
}

static bool is_sound(const struct piece *piece)
{
    const float most = 1e12F;
    size_t joins = 0;
    for (const struct piece_block *block = piece->blocks;
         block < piece->blocks + piece->block_count; block++) {
        if (block > piece->blocks && block->where.start != block[-1].where.end) return false;
        if (block->where.start >= block->where.end || !(block->weight > 0 && block->weight < most))
            return false;
        joins += block->join_count;
    }
    for (size_t j = 0; j < piece->join_count; j++) {
        if (!(piece->joins[j].mean >= 0 && piece->joins[j].mean < most)) return false;
        for (int k = 0; k < LINK_OUTPUTS; k++)
            if (!(fabsf(piece->joins[j].link[k]) <= MOST_LINK_OUTPUT)) return false;
    }
    return joins == piece->join_count && piece->inherited <= piece->blocks->join_count &&
           piece->blocks->join_count == MAX(piece->leaves, 1) - 1;
}

bool piece_decode(struct piece *piece, const struct bytes *payload)
{
    struct piece_lead lead;
    if (payload->size < sizeof lead) return false;
    memcpy(&lead, payload->data, sizeof lead);
    size_t block_bytes = lead.blocks * sizeof *piece->blocks;
    if (!lead.blocks || lead.blocks > payload->size || lead.joins > payload->size ||
        payload->size != sizeof lead + block_bytes + lead.joins * sizeof *piece->joins)
        return false;
    *piece = (struct piece){lead.digest, lead.leaves, .inherited = lead.inherited};
    const uint8_t *blocks = payload->data + sizeof lead;
    append(piece, blocks, lead.blocks, blocks + block_bytes, lead.joins);
    return is_sound(piece);
}

bool piece_extend(struct piece *piece, const struct piece *next)
{
    if (piece->digest != next->digest || piece->leaves != next->leaves) return false;
    struct piece_block *last = &piece->blocks[piece->block_count - 1], first = next->blocks[0];
    const struct piece_join *rebuilt = next->joins + next->inherited;
    first.join_count -= next->inherited;
    if (last->where.end == first.where.start) {
        append(piece, &first, 1, rebuilt, first.join_count);
    } else if (last->where.end != first.where.end || last->join_count < first.join_count) {
        return false;
    } else if (first.remoteness < last->remoteness && first.join_count) {
        last->remoteness = first.remoteness;
        memcpy(piece->joins + piece->join_count - first.join_count, rebuilt,
               first.join_count * sizeof *rebuilt);
    }
    size_t skipped = next->blocks->join_count;
    append(piece, next->blocks + 1, next->block_count - 1, next->joins + skipped,
           next->join_count - skipped);
    return true;
}
