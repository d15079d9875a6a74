#include "analysis/tree/newick.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "stream/header.h"

struct newick {
    const struct tree *tree;
    const char *const *names;
    struct bytes text;
};

static void put(struct newick *newick, const char *text)
{
    bytes_append(&newick->text, text, strlen(text));
}

/* Without quotes, Newick's underscore stands for a blank. */
static void put_name(struct newick *newick, const char *name)
{
    const char *quote = strpbrk(name, "_ \t()[]{}'\":;,=\\") ? "'" : "";
    put(newick, quote);
    for (; *name; name++)
        bytes_append(&newick->text, *name == '\'' ? "''" : name, 1 + (*name == '\''));
    put(newick, quote);
}

/* Times are rounded, to six digits, before they are subtracted: all leaves then lie at one depth.
 */
static double rounded_time(const struct tree *tree, uint32_t node)
{
    double time = tree_time(tree, node);
    if (time == 0) return 0;
    double unit = pow(10, floor(log10(time)) - 5);
    return round(time / unit) * unit;
}

/* The subtree, as one or more of the children of a node at `above`. */
static void put_children(struct newick *newick, uint32_t node, double above)
{
    const struct tree *tree = newick->tree;
    double time = rounded_time(tree, node);
    bool apart = time < above;
    if (node < tree->leaves) {
        put_name(newick, newick->names[node]);
    } else {
        put(newick, apart ? "(" : "");
        put_children(newick, tree->joins[node - tree->leaves].left, time);
        put(newick, ",");
        put_children(newick, tree->joins[node - tree->leaves].right, time);
        put(newick, apart ? ")" : "");
    }
    char length[32];
    snprintf(length, sizeof length, ":%.9g", above - time);
    put(newick, apart ? length : "");
}

char *newick_text(const struct tree *tree, const char *const *leaf_names)
{
    struct newick newick = {.tree = tree, .names = leaf_names};
    put(&newick, "(");
    put_children(&newick, tree_root(tree), rounded_time(tree, tree_root(tree)));
    bytes_append(&newick.text, ");", sizeof ");");
    return (char *)newick.text.data;
}
