/* Both passes go word by word, with the leaves in the order of a positional Burrows-Wheeler
 * transform: those side by side have the longest matches that end before the word. */
#include "analysis/arg/calls.h"

#include <stdlib.h>
#include <string.h>

enum { DONORS = 6, RELATIVES = 2 }; /* neighbours on each side, for imputing and for correcting */
enum { MOST_SUPPORT = 512 };        /* sites that are looked at on each side of an allele */

struct pass {
    struct panel *panel;
    uint64_t
        *shared; /* the sites that say who is related: not singletons, whose phase is a guess */
    uint32_t *order, *spare;
    uint64_t *symbols; /* by leaf: the current word's shared sites */
    size_t word;
    uint64_t *agreeing; /* scratch: words of a column, and which they are */
    uint32_t *agreeing_at;
};

static struct pass pass_new(struct panel *panel, const struct site *sites)
{
    struct pass pass = {.panel = panel,
                        .shared = NEW(uint64_t, panel->row_words),
                        .order = NEW(uint32_t, panel->leaves),
                        .spare = NEW(uint32_t, panel->leaves),
                        .symbols = NEW(uint64_t, panel->leaves),
                        .agreeing = NEW(uint64_t, panel->column_words),
                        .agreeing_at = NEW(uint32_t, panel->column_words)};
    for (uint32_t leaf = 0; leaf < panel->leaves; leaf++) pass.order[leaf] = leaf;
    for (uint32_t s = 0; s < panel->sites; s++)
        if (sites[s].count > 1) bits_set(pass.shared, s);
    return pass;
}

static void pass_free(struct pass *pass)
{
    FREE_ALL(pass->shared, pass->order, pass->spare, pass->symbols, pass->agreeing,
             pass->agreeing_at);
}

static void load_symbols(struct pass *pass)
{
    for (uint32_t leaf = 0; leaf < pass->panel->leaves; leaf++)
        pass->symbols[leaf] = panel_row(pass->panel, leaf)[pass->word] & pass->shared[pass->word];
}

/* A stable sort, by the last site at which any of them differ and then by the others. */
static void sort_by_symbol(struct pass *pass, uint32_t *leaves, uint32_t count)
{
    while (count > 1) {
        uint64_t differing = 0;
        for (uint32_t i = 1; i < count; i++)
            differing |= pass->symbols[leaves[i]] ^ pass->symbols[leaves[0]];
        if (!differing) return;
        uint32_t bit = 63 - (uint32_t)__builtin_clzll(differing), zeros = 0;
        for (uint32_t i = 0; i < count; i++) {
            uint32_t leaf = leaves[i];
            leaves[zeros] = pass->spare[i - zeros] = leaf;
            zeros += !(pass->symbols[leaf] >> bit & 1);
        }
        memcpy(leaves + zeros, pass->spare, (count - zeros) * sizeof *leaves);
        sort_by_symbol(pass, leaves + zeros, count - zeros);
        count = zeros;
    }
}

/* The i-th nearest leaf to the one at `rank`, from each side in turn; NO_INDEX beyond an end. */
static uint32_t neighbour(const struct pass *pass, uint32_t rank, uint32_t i)
{
    uint32_t other = i % 2 ? rank + i / 2 + 1 : rank - i / 2 - 1;
    return other < pass->panel->leaves ? pass->order[other] : NO_INDEX;
}

/* The shared sites in this word and the two beside it at which both have calls, and differ. */
static uint32_t mismatches(const struct pass *pass, const uint64_t *missing, uint32_t a, uint32_t b)
{
    size_t words = pass->panel->row_words, first = pass->word - (pass->word > 0), count = 0;
    const uint64_t *rows = pass->panel->rows;
    uint64_t differing[3];
    for (size_t w = first; w < MIN(pass->word + 2, words); w++)
        differing[count++] = (rows[a * words + w] ^ rows[b * words + w]) & pass->shared[w] &
                             ~(missing[a * words + w] | missing[b * words + w]);
    return bits_count(differing, count);
}

/* Each call comes from the most similar neighbour that has one. Failing those, it is the allele
 * that the stream did not mark. */
static void impute_word(struct pass *pass, const uint64_t *missing, uint32_t rank)
{
    const struct panel *panel = pass->panel;
    uint32_t leaf = pass->order[rank], donors[2 * DONORS], costs[2 * DONORS], count = 0;
    uint64_t wanted = missing[leaf * panel->row_words + pass->word] & pass->shared[pass->word];
    for (uint32_t i = 0; wanted && i < 2 * DONORS; i++) {
        uint32_t other = neighbour(pass, rank, i), at = count;
        if (other == NO_INDEX) continue;
        uint32_t cost = mismatches(pass, missing, leaf, other);
        for (count++; at && costs[at - 1] > cost; at--)
            donors[at] = donors[at - 1], costs[at] = costs[at - 1];
        donors[at] = other;
        costs[at] = cost;
    }
    uint64_t *calls = panel_row(panel, leaf) + pass->word;
    for (uint32_t i = 0; wanted && i < count; i++) {
        uint64_t given = wanted & ~missing[donors[i] * panel->row_words + pass->word];
        *calls ^= (*calls ^ panel_row(panel, donors[i])[pass->word]) & given;
        wanted ^= given;
    }
}

void calls_impute(struct panel *panel, const struct site *sites, const uint64_t *missing)
{
    struct pass pass = pass_new(panel, sites);
    for (; pass.word < panel->row_words; pass.word++) {
        for (uint32_t rank = 0; rank < panel->leaves; rank++) impute_word(&pass, missing, rank);
        load_symbols(&pass);
        sort_by_symbol(&pass, pass.order, panel->leaves);
    }
    pass_free(&pass);
}

/* The first shared site beyond `site` at which two leaves differ, going by `step`; else `limit`. */
static uint32_t match_end(const struct pass *pass, uint32_t a, uint32_t b, uint32_t site, int step,
                          uint32_t limit)
{
    const uint64_t *row_a = panel_row(pass->panel, a), *row_b = panel_row(pass->panel, b);
    uint64_t beyond = step > 0 ? UINT64_MAX << 1 << site % 64 : ~(UINT64_MAX << site % 64);
    for (uint32_t w = site / 64;; w += (uint32_t)step, beyond = UINT64_MAX) {
        uint64_t bits = (row_a[w] ^ row_b[w]) & pass->shared[w] & beyond;
        if (bits && step > 0) return MIN(64 * w + (uint32_t)__builtin_ctzll(bits), limit);
        if (bits) return MAX(64 * w + 63 - (uint32_t)__builtin_clzll(bits), limit);
        if (w == limit / 64) return limit;
    }
}

static uint32_t site_at(const struct panel *panel, uint32_t site, int step, uint32_t sites)
{
    return step > 0 ? MIN(site + sites, panel->sites - 1) : site - MIN(sites, site);
}

/* The site up to which another haplotype must match, to speak for an allele that a relative lacks:
 * a share of the way to where the relative's match ends. */
static uint32_t support_limit(const struct pass *pass, uint32_t leaf, uint32_t relative,
                              uint32_t site, int step)
{
    const double share = 0.35, margin = 0.1;
    const struct panel *panel = pass->panel;
    uint32_t end =
        match_end(pass, leaf, relative, site, step, site_at(panel, site, step, 4 * MOST_SUPPORT));
    double here = panel_distance(panel, site);
    double length = share * step * (panel_distance(panel, end) - here) - margin;
    uint32_t sites = 0;
    for (uint32_t more = MOST_SUPPORT / 2; more; more /= 2)
        if (step * (panel_distance(panel, site_at(panel, site, step, sites + more)) - here) <
            length)
            sites += more;
    return site_at(panel, site, step, sites);
}

/* Does any other leaf match this one from `site` up to `limit`, going by `step`? */
static bool has_support(struct pass *pass, uint32_t leaf, uint32_t site, int step, uint32_t limit)
{
    const struct panel *panel = pass->panel;
    uint32_t words = (uint32_t)panel->column_words;
    for (uint32_t w = 0; w < words; w++) pass->agreeing[w] = UINT64_MAX, pass->agreeing_at[w] = w;
    pass->agreeing[words - 1] = last_word_mask(panel->leaves);
    pass->agreeing[leaf / 64] ^= (uint64_t)1 << leaf % 64;
    for (uint32_t s = site; words && s != limit; s += (uint32_t)step) {
        if (!bit_at(pass->shared, s)) continue;
        uint64_t invert = bit_at(panel_row(panel, leaf), s) ? 0 : UINT64_MAX;
        const uint64_t *column = panel_column(panel, s);
        uint32_t left = 0;
        for (uint32_t i = 0; i < words; i++) {
            uint32_t w = pass->agreeing_at[i];
            uint64_t bits = pass->agreeing[i] & (column[w] ^ invert);
            pass->agreeing[left] = bits;
            pass->agreeing_at[left] = w;
            left += bits != 0;
        }
        words = left;
    }
    return words;
}

/* A quick way to find that it has. */
static bool neighbour_supports(const struct pass *pass, uint32_t rank, uint32_t site, int step,
                               uint32_t limit)
{
    uint32_t leaf = pass->order[rank];
    for (uint32_t i = 0; i < 2 * DONORS; i++) {
        uint32_t other = neighbour(pass, rank, i);
        if (other != NO_INDEX && !((pass->symbols[leaf] ^ pass->symbols[other]) >> site % 64 & 1) &&
            match_end(pass, leaf, other, site, step, limit) == limit)
            return true;
    }
    return false;
}

/* The leaf's allele is suspect if a relative that lacks it matches much further, on both sides,
 * than any haplotype that has it. */
static bool is_error(struct pass *pass, uint32_t rank, uint32_t relative, uint32_t site)
{
    uint32_t leaf = pass->order[rank], limits[2];
    for (int k = 0; k < 2; k++) {
        limits[k] = support_limit(pass, leaf, relative, site, 2 * k - 1);
        if (limits[k] == site || neighbour_supports(pass, rank, site, 2 * k - 1, limits[k]))
            return false;
    }
    return !has_support(pass, leaf, site, -1, limits[0]) &&
           !has_support(pass, leaf, site, 1, limits[1]);
}

static void flip(struct pass *pass, uint32_t leaf, uint32_t site)
{
    struct panel *panel = pass->panel;
    panel->counts[site] += bit_at(panel_row(panel, leaf), site) ? UINT32_MAX : 1;
    panel_row(panel, leaf)[site / 64] ^= (uint64_t)1 << site % 64;
    panel_column(panel, site)[leaf / 64] ^= (uint64_t)1 << leaf % 64;
    pass->symbols[leaf] ^= (uint64_t)1 << site % 64;
}

static void correct_word(struct pass *pass, uint32_t rank)
{
    uint32_t leaf = pass->order[rank], relatives[2 * RELATIVES], count = 0;
    for (uint32_t i = 0; i < 2 * RELATIVES; i++) {
        uint32_t other = neighbour(pass, rank, i);
        if (other == NO_INDEX) continue;
        if (pass->symbols[leaf] == pass->symbols[other]) return;
        relatives[count++] = other;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint64_t differing = pass->symbols[leaf] ^ pass->symbols[relatives[i]];
        if (bits_count(&differing, 1) > 2) continue;
        EACH_BIT(site, differing, pass->word)
        if (pass->panel->counts[site] > 1 && is_error(pass, rank, relatives[i], (uint32_t)site))
            flip(pass, leaf, (uint32_t)site);
    }
}

void calls_correct(struct panel *panel, const struct site *sites)
{
    struct pass pass = pass_new(panel, sites);
    for (; pass.word < panel->row_words; pass.word++) {
        load_symbols(&pass);
        for (uint32_t rank = 0; rank < panel->leaves; rank++) correct_word(&pass, rank);
        sort_by_symbol(&pass, pass.order, panel->leaves);
    }
    pass_free(&pass);
}
