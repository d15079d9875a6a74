/* Walking along the trees of a piece, whose joins are not trusted. */
#ifndef COALPIPE_ANALYSIS_ARG_REPLAY_H
#define COALPIPE_ANALYSIS_ARG_REPLAY_H

#include "analysis/arg/piece.h"

struct replay {
    const struct piece *piece;
    size_t blocks_done, joins_done;
    const struct piece_block *block; /* the current one, and its joins */
    const struct piece_join *joins;

    uint32_t root, *parents, (*children)[2]; /* by node; NO_INDEX for none */
    uint8_t *states;
};

/* Borrows the piece. */
void replay_init(struct replay *replay, const struct piece *piece);
void replay_free(struct replay *replay);

/* Move to the next block. False after the last, or if its joins make no tree. */
bool replay_next(struct replay *replay);

/* Do the joins of every block make a tree? */
bool piece_has_trees(const struct piece *piece);

#endif
