/* The pair channels of the sequence and array sets. */
#include "stream/codes.h"
#include "tmrca/cnn/channels.h"

enum { PIECE = 512 }; /* sites worked on at a time */
#define LONGEST_RUN 1e4F

/* The sites at which a pair has one genotype: the last before a piece, those in it, and the first
 * after it. -1 and the number of sites stand for none. */
struct marks {
    int32_t at[PIECE + 2];
    size_t count; /* in the piece; they start at at[1] */
};

struct piece {
    const struct panel *panel;
    struct pair pair;
    struct span span;
    struct sheet to; /* indexed by site - span.first */
    struct marks differ, share;
};

static uint64_t span_mask(struct span span, size_t word)
{
    uint64_t mask = word == span.first / 64 ? UINT64_MAX << span.first % 64 : UINT64_MAX;
    return word == span.end / 64 ? mask & (((uint64_t)1 << span.end % 64) - 1) : mask;
}

static void add_marks(struct marks *marks, uint64_t bits, size_t word)
{
    for (; bits; bits &= bits - 1)
        marks->at[++marks->count] = (int32_t)(64 * word) + __builtin_ctzll(bits);
}

static void start_marks(struct marks *marks, const struct piece *piece, bool shared)
{
    marks->count = 0;
    marks->at[0] =
        (int32_t)last_carried(piece->panel->chunk, piece->pair, shared, piece->span.first);
}

static void end_marks(struct marks *marks, const struct piece *piece, bool shared)
{
    marks->at[marks->count + 1] =
        (int32_t)next_carried(piece->panel->chunk, piece->pair, shared, piece->span.end);
}

static void find_marks(struct piece *piece)
{
    start_marks(&piece->differ, piece, false);
    start_marks(&piece->share, piece, true);
    for (size_t word = piece->span.first / 64; 64 * word < piece->span.end; word++) {
        struct calls calls = calls_at(piece->panel->chunk, piece->pair, word);
        add_marks(&piece->differ, calls.differ & span_mask(piece->span, word), word);
        add_marks(&piece->share, calls.share & span_mask(piece->span, word), word);
    }
    end_marks(&piece->differ, piece, false);
    end_marks(&piece->share, piece, true);
}

static void write_dosages(const struct piece *piece)
{
    const struct chunk *chunk = piece->panel->chunk;
    const uint8_t *dosages = chunk->dosages + piece->span.first;
    const uint8_t *first = dosages + (size_t)piece->pair.a * chunk->site_count;
    const uint8_t *second = dosages + (size_t)piece->pair.b * chunk->site_count;
    float *restrict neither = line_of(piece->to, PAIR_NEITHER);
    float *restrict one = line_of(piece->to, PAIR_XOR), *restrict both =
                                                            line_of(piece->to, PAIR_AND);
    for (size_t i = 0; i < piece->span.end - piece->span.first; i++) {
        float a = (float)first[i] / 255, b = (float)second[i] / 255;
        neither[i] = (1 - a) * (1 - b);
        one[i] = a + b - 2 * a * b;
        both[i] = a * b;
    }
}

static void write_gates(const struct piece *piece)
{
    const struct chunk *chunk = piece->panel->chunk;
    size_t first = piece->span.first, count = piece->span.end - first;
    float *neither = line_of(piece->to, PAIR_NEITHER);
    const struct marks *marks[] = {&piece->differ, &piece->share};
    for (size_t i = 0; i < count; i++) neither[i] = 1;
    for (size_t g = 0; g < COUNT_OF(marks); g++) {
        float *gate = memset(line_of(piece->to, PAIR_XOR + g), 0, count * sizeof(float));
        for (size_t m = 1; m <= marks[g]->count; m++) {
            gate[(size_t)marks[g]->at[m] - first] = 1;
            neither[(size_t)marks[g]->at[m] - first] = 0;
        }
    }
    if (chunk->dosages) write_dosages(piece);
    for (size_t word = first / 64; chunk->missing && 64 * word < piece->span.end; word++) {
        uint64_t bits = calls_at(chunk, piece->pair, word).missing & span_mask(piece->span, word);
        for (; bits; bits &= bits - 1)
            for (size_t g = PAIR_NEITHER; g <= PAIR_AND; g++)
                line_of(piece->to, g)[64 * word + (size_t)__builtin_ctzll(bits) - first] = 0;
    }
}

static void write_filter(const struct piece *piece, const struct track *track)
{
    float *restrict mean = line_of(piece->to, PAIR_FILTER_MEAN);
    float *restrict shape = line_of(piece->to, PAIR_FILTER_SHAPE);
    size_t first = piece->span.first, count = piece->span.end - first;
    if (piece->panel->set->baseline < 0) {
        memset(mean, 0, count * sizeof *mean);
        memset(shape, 0, count * sizeof *shape);
        return;
    }
    float origin = (float)(MEAN_OFFSET * M_LN2 + log(piece->panel->time_unit));
    const uint16_t *means = track->mean + first;
    const uint8_t *shapes = track->shape + first;
    for (size_t i = 0; i < count; i++) {
        mean[i] = (float)means[i] * (float)(M_LN2 / MEAN_PER_OCTAVE) - origin;
        shape[i] = (float)shapes[i] * (1.0F / SHAPE_PER_OCTAVE) - (SHAPE_OFFSET + 2);
    }
}

static void write_distances(float *restrict left, float *restrict right, const double *coordinates,
                            const int32_t *last, const int32_t *next, struct span span)
{
    for (size_t i = 0; i < span.end - span.first; i++) {
        left[i] = (float)(coordinates[span.first + i] - coordinates[last[i]]);
        right[i] = (float)(coordinates[next[i]] - coordinates[span.first + i]);
    }
    for (size_t i = 0; i < span.end - span.first; i++) {
        left[i] = squeeze(lesser(left[i], LONGEST_RUN) + 0.03F);
        right[i] = squeeze(lesser(right[i], LONGEST_RUN) + 0.03F);
    }
}

/* How far it is to the pair's nearest other difference on each side, or to the chunk's end. */
static void write_runs(const struct piece *piece)
{
    const struct panel *panel = piece->panel;
    const struct marks *differ = &piece->differ;
    int32_t last[PIECE] = {0}, next[PIECE] = {0}, final = (int32_t)panel->sites - 1;
    size_t passed = 0;
    for (size_t s = piece->span.first, i = 0; s < piece->span.end; s++, i++) {
        last[i] = MAX(differ->at[passed], 0);
        passed += (size_t)differ->at[passed + 1] == s;
        next[i] = MIN(differ->at[passed + 1], final);
    }
    write_distances(line_of(piece->to, PAIR_THETA_LEFT), line_of(piece->to, PAIR_THETA_RIGHT),
                    panel->mutation, last, next, piece->span);
    write_distances(line_of(piece->to, PAIR_RHO_LEFT), line_of(piece->to, PAIR_RHO_RIGHT),
                    panel->crossover, last, next, piece->span);
}

/* The frequency of the rarest allele that the pair shares in each run without differences. */
static void write_rarest(const struct piece *piece)
{
    const struct panel *panel = piece->panel;
    const struct marks *differ = &piece->differ;
    float *line = line_of(piece->to, PAIR_RAREST_SHARED), all = (float)panel->haplotypes;
    memset(line, 0, (piece->span.end - piece->span.first) * sizeof *line);
    size_t s = next_carried(panel->chunk, piece->pair, true, (size_t)differ->at[0] + 1);
    for (size_t run = 0; run <= differ->count; run++) {
        size_t start = (size_t)differ->at[run] + 1, end = (size_t)differ->at[run + 1];
        if (s >= end) continue;
        float fewest = all;
        for (; s < end; s = next_carried(panel->chunk, piece->pair, true, s + 1))
            fewest = lesser(fewest, panel->carriers[s]);
        float value = squeeze((fewest + 1) / (all + 1));
        for (size_t i = MAX(start, piece->span.first); i < MIN(end, piece->span.end); i++)
            line[i - piece->span.first] = value;
    }
}

/* The two-site tables of one kind of link. "The carrier" is a haplotype of the pair that carries
 * this site; of two that do, one that carries the neighbour. */
struct tables {
    size_t count;
    int32_t site[PIECE];
    float both[PIECE], here[PIECE], there[PIECE], root[PIECE];
    float carrier_there[PIECE], other_here[PIECE], other_there[PIECE];
};

static void add_tables(struct tables *tables, const struct piece *piece, const struct marks *own,
                       const struct marks *others, bool ahead)
{
    const struct panel *panel = piece->panel;
    const uint64_t *first = chunk_bits(panel->chunk, panel->chunk->carriers, piece->pair.a);
    bool shared_here = own == &piece->share, shared_there = others == &piece->share;
    for (size_t m = 1, passed = 0; m <= own->count; m++) {
        int32_t s = own->at[m];
        while (others->at[passed + 1] < s + ahead) passed++;
        int32_t j = others->at[passed + ahead];
        if (j < 0 || (size_t)j == panel->sites) continue;
        size_t t = tables->count++;
        bool same =
            shared_here | shared_there | (bit_at(first, (size_t)s) == bit_at(first, (size_t)j));
        tables->site[t] = s - (int32_t)piece->span.first;
        tables->both[t] = (float)shared_carriers(panel, (size_t)s, (size_t)j);
        tables->here[t] = panel->carriers[s];
        tables->there[t] = panel->carriers[j];
        tables->root[t] = panel->polarised[s] * panel->polarised[j];
        tables->carrier_there[t] = same;
        tables->other_here[t] = shared_here;
        tables->other_there[t] = (float)(shared_there | !same);
    }
}

/* How common a gamete is, against the most that its two alleles allow: a haplotype that has
 * recombined between the sites lately is in a rare one. */
static inline float commonness(const struct tables *tables, size_t t, float all, float at_here,
                               float at_there)
{
    float here = tables->here[t], there = tables->there[t], both = tables->both[t];
    float with_here = at_there * both + (1 - at_there) * (here - both);
    float like_there = at_there * there + (1 - at_there) * (all - there);
    float like_here = at_here * here + (1 - at_here) * (all - here);
    float gamete = at_here * with_here + (1 - at_here) * (like_there - with_here);
    return 2 * squeeze((gamete + 0.5F) / (lesser(like_here, like_there) + 0.5F));
}

static void write_link(const struct piece *piece, enum link link)
{
    const struct marks *others = link >= LINK_LAST_AND ? &piece->share : &piece->differ;
    bool ahead = link == LINK_NEXT_XOR || link == LINK_NEXT_AND;
    float all = (float)piece->panel->haplotypes, values[LINK_CHANNELS][PIECE];
    struct tables tables;
    tables.count = 0;
    add_tables(&tables, piece, &piece->differ, others, ahead);
    add_tables(&tables, piece, &piece->share, others, ahead);
    for (size_t t = 0; t < tables.count; t++) {
        float both = tables.both[t], here = tables.here[t], there = tables.there[t];
        float spread = here * (all - here) * there * (all - there) + 1e-6F;
        values[LINK_CONFLICT][t] =
            squeeze(1 + 3 * rarest_gamete(both, here, there, all, tables.root[t]));
        values[LINK_CARRIER][t] = commonness(&tables, t, all, 1, tables.carrier_there[t]);
        values[LINK_OTHER][t] =
            commonness(&tables, t, all, tables.other_here[t], tables.other_there[t]);
        values[LINK_CORRELATION][t] = (both * all - here * there) / sqrtf(spread);
    }
    for (size_t c = 0; c < LINK_CHANNELS; c++) {
        float *line = line_of(piece->to, PAIR_LINKS + (size_t)link * LINK_CHANNELS + c);
        memset(line, 0, (piece->span.end - piece->span.first) * sizeof *line);
        for (size_t t = 0; t < tables.count; t++) line[tables.site[t]] = values[c][t];
    }
}

void ISA_NAME(pair_inputs)(const struct panel *panel, const struct track *track, struct span span,
                           struct sheet to)
{
    struct piece piece = {.panel = panel, .pair = track->pair, .to = to};
    for (size_t first = span.first; first < span.end; first += PIECE, piece.to.data += PIECE) {
        piece.span = (struct span){first, MIN(first + PIECE, span.end)};
        find_marks(&piece);
        write_gates(&piece);
        write_filter(&piece, track);
        write_runs(&piece);
        write_rarest(&piece);
        for (enum link link = 0; link < LINKS; link++) write_link(&piece, link);
    }
}
