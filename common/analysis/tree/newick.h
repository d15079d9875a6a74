/* Trees in Newick notation. */
#ifndef COALPIPE_ANALYSIS_TREE_NEWICK_H
#define COALPIPE_ANALYSIS_TREE_NEWICK_H

#include "analysis/tree/upgma.h"

/* Joins at the same time become one node. The caller frees the text. */
char *newick_text(const struct tree *tree, const char *const *leaf_names);

#endif
