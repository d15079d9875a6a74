/* The towers' inputs for a pass's windows. The pair channels come from two scans along the sites,
 * one from each side, which remember the last sites that the pair carried. */

#define LONGEST_RUN 1e4f

/* As in site_inputs.h. */
INLINE lanes quarter_log2(lanes x)
{
    lanes fraction = to_lanes(as_bits(x) & 0x7FFFFF) * 0x1p-23f;
    return (to_lanes(as_bits(x) - 0x3F800000) * 0x1p-23f + 0.3466f * fraction * (1 - fraction)) / 4;
}

/* A site that the pair carries, or -1; and the bits below, with its count of carriers above them.
 */
struct carried {
    ints site, facts;
};
enum { BY_FIRST = 1, BY_BOTH = 2, POLARISED = 4, FACT_BITS = 3 };

struct scan {
    lanes theta, rho; /* from the last difference, or the chunk's end, to the next site */
    lanes fewest;     /* carriers of an allele that the pair has shared since then */
    struct carried differing, shared;
};

INLINE void remember(struct carried *carried, ints where, int s, ints facts)
{
    carried->site = where ? (ints)s : carried->site;
    carried->facts = where ? facts : carried->facts;
}

INLINE void scan_site(struct scan *scan, struct pairs *pairs, int s, int ahead)
{
    global const struct site_record *here = ARRAY(pairs, struct site_record, site_records) + s;
    global const struct site_record *gap = here + (ahead > 0);
    load_word(pairs, s >> 5);
    ints differ = AT_SITE(DIFFERING(pairs), s), share = AT_SITE(SHARED(pairs), s);
    ints facts = (int)here->carriers << FACT_BITS | (int)here->polarised * POLARISED;
    facts = share ? facts | BY_BOTH : AT_SITE(pairs->first, s) ? facts | BY_FIRST : facts;
    remember(&scan->differing, differ, s, facts);
    remember(&scan->shared, share, s, facts);
    scan->theta = (differ ? (lanes)0 : scan->theta) + gap->theta_gap;
    scan->rho = (differ ? (lanes)0 : scan->rho) + gap->rho_gap;
    scan->fewest = share ? lesser(scan->fewest, here->carriers) : scan->fewest;
    scan->fewest = differ ? (lanes)pairs->image.compared : scan->fewest;
}

/* The state of a scan that has come to the gap before site `gap`. It starts as far away as it takes
 * for every pair to have had a difference and, for links, a shared allele. */
INLINE struct scan scan_up_to(struct pairs *pairs, int gap, int ahead, bool linking)
{
    int sites = pairs->image.sites, last = ahead > 0 ? gap - 1 : gap, word = last >> 5;
    struct scan scan = {0, 0, pairs->image.compared, {-1, 0}, {-1, 0}};
    if (last < 0 || last >= sites) return scan;
    ints differed = 0, shared = !linking;
    int runs_from = word;
    while (word != (ahead > 0 ? 0 : (sites - 1) >> 5) && any_lane(differed == 0 | shared == 0)) {
        load_word(pairs, word -= ahead);
        if (any_lane(differed == 0)) runs_from = word;
        differed |= DIFFERING(pairs);
        shared |= SHARED(pairs);
    }
    for (; (word - (last >> 5)) * ahead <= 0; word += ahead) {
        load_word(pairs, word);
        if ((word - runs_from) * ahead < 0 && !any_lane(SHARED(pairs) != 0)) continue;
        int low = max(32 * word, ahead > 0 ? 0 : last);
        int high = min(32 * word + 31, ahead > 0 ? last : sites - 1);
        for (int i = 0; i <= high - low; i++)
            scan_site(&scan, pairs, ahead > 0 ? low + i : high - i, ahead);
    }
    return scan;
}

/* How many carry both site `s` and each of its neighbours, in the lanes where `carried`. */
INLINE void count_shared(const struct pairs *pairs, int s, ints carried, const struct scan *before,
                         lanes both[2])
{
    int sites[2][VEC], counts[2][VEC], wanted[VEC], lanes_wanted[VEC], count = 0;
    int words = pairs->image.column_words;
    global const ulong *columns = ARRAY(pairs, ulong, columns), *here = columns + s * words;
    store(carried ? (ints)1 : (ints)0, wanted);
    store(max(before->differing.site, 0), sites[0]);
    store(max(before->shared.site, 0), sites[1]);
    store((ints)0, counts[0]);
    store((ints)0, counts[1]);
    FOR_UNROLLED (int i = 0; i < VEC; i++) {
        lanes_wanted[count] = i;
        count += wanted[i];
    }
    for (int n = 0; n < count; n++) {
        int i = lanes_wanted[n], first = 0, second = 0;
        for (int w = 0; w < words; w++) {
            first += (int)popcount(here[w] & columns[sites[0][i] * words + w]);
            second += (int)popcount(here[w] & columns[sites[1][i] * words + w]);
        }
        counts[0][i] = first;
        counts[1][i] = second;
    }
    both[0] = to_lanes(load(counts[0]));
    both[1] = to_lanes(load(counts[1]));
}

/* The counts of two sites' carriers. */
struct gametes {
    lanes both, here, there, all;
};

/* How common a gamete is, against the most that its two alleles allow: a haplotype that has
 * recombined between the sites lately is in a rare one. */
INLINE lanes commonness(struct gametes count, ints at_here, ints at_there)
{
    lanes with_here = at_there ? count.both : count.here - count.both;
    lanes like_there = at_there ? count.there : count.all - count.there;
    lanes like_here = at_here ? count.here : count.all - count.here;
    lanes gamete = at_here ? with_here : like_there - with_here;
    return 2 * quarter_log2((gamete + 0.5f) / (lesser(like_here, like_there) + 0.5f));
}

/* "The carrier" is a haplotype of the pair that carries the own site; of two that do, one that
 * carries the neighbour. If both sites are polarised, the root is one more that carries neither. */
INLINE void link(struct carried own, struct carried neighbour, lanes both, float all,
                 lanes block[LINK_CHANNELS][BLOCK], int i)
{
    lanes here = to_lanes(own.facts >> FACT_BITS), there = to_lanes(neighbour.facts >> FACT_BITS);
    struct gametes count = {both, here, there, all};
    lanes root = one_if((own.facts & neighbour.facts & POLARISED) != 0);
    lanes rarest =
        lesser(lesser(both, all - here - there + both + root), lesser(here, there) - both);
    lanes spread = here * (all - here) * there * (all - there) + 1e-6f;
    ints shared_here = (own.facts & BY_BOTH) != 0, shared_there = (neighbour.facts & BY_BOTH) != 0;
    ints same = shared_here | shared_there | ((own.facts ^ neighbour.facts) & BY_FIRST) == 0;
    ints linked = own.site >= 0 & neighbour.site >= 0;
    lanes values[LINK_CHANNELS] = {quarter_log2(1 + 3 * rarest), commonness(count, linked, same),
                                   commonness(count, shared_here, shared_there | !same),
                                   (both * all - here * there) / sqrt(spread)};
    FOR_UNROLLED (int c = 0; c < LINK_CHANNELS; c++) block[c][i] = linked ? values[c] : (lanes)0;
}

/* What each scan gives, and the channels that these go to from the left and from the right. */
enum { SCAN_THETA, SCAN_RHO, SCAN_RAREST, SCAN_XOR, SCAN_AND = SCAN_XOR + LINK_CHANNELS };
enum { SCAN_CHANNELS = SCAN_AND + LINK_CHANNELS };

INLINE int scanned_channel(int c, int ahead)
{
    int side = ahead < 0;
    if (c == SCAN_RAREST) return PAIR_RAREST_SHARED;
    if (c < SCAN_RAREST) return (c == SCAN_THETA ? PAIR_THETA_LEFT : PAIR_RHO_LEFT) + side;
    int first = (c < SCAN_AND ? LINK_LAST_XOR : LINK_LAST_AND) + side;
    return PAIR_LINKS + first * LINK_CHANNELS + (c - SCAN_XOR) % LINK_CHANNELS;
}

INLINE void scan_bin(struct scan *scan, struct pairs *pairs, struct bin bin, int ahead,
                     bool linking, lanes block[SCAN_CHANNELS][BLOCK], int i)
{
    struct scan before = *scan;
    float all = pairs->image.compared, inside = bin.first < bin.end;
    for (int n = 0; n < bin.end - bin.first; n++)
        scan_site(scan, pairs, ahead > 0 ? bin.first + n : bin.end - 1 - n, ahead);
    block[SCAN_THETA][i] = inside * quarter_log2(lesser(before.theta, LONGEST_RUN) + 0.03f);
    block[SCAN_RHO][i] = inside * quarter_log2(lesser(before.rho, LONGEST_RUN) + 0.03f);
    block[SCAN_RAREST][i] = inside * one_if(scan->differing.site == before.differing.site) *
                            quarter_log2((scan->fewest + 1) / (all + 1));
    if (!linking) return;
    struct carried own = {-1, 0};
    lanes both[2];
    remember(&own, scan->differing.site != before.differing.site, bin.first, scan->differing.facts);
    remember(&own, scan->shared.site != before.shared.site, bin.first, scan->shared.facts);
    count_shared(pairs, bin.first, own.site >= 0, &before, both);
    link(own, before.differing, both[0], all, block + SCAN_XOR, i);
    link(own, before.shared, both[1], all, block + SCAN_AND, i);
}

/* A work-item's lines of a tensor, from the first channel of its first pair. */
struct lines {
    global float *first;
    long apart;
    int pitch, rows;
};

INLINE struct lines lines_from(global float *x, int channels, int per_window, int pair, int pitch)
{
    return (struct lines){LINE(x, (GROUP(2) * per_window + pair) * channels),
                          (long)channels * pitch, pitch, per_window - pair};
}

INLINE void write_channel(const lanes block[BLOCK], struct lines to, int c, int start,
                          enum merging merging)
{
    write_block(block, to.first + (long)c * to.pitch + start, to.apart, to.rows, merging);
}

INLINE void scan_span(struct pairs *pairs, int first_bin, int length, int ahead, bool linking,
                      struct lines to)
{
    int start = SPAN_START, blocks = (SPAN_END(length) - start + BLOCK - 1) / BLOCK;
    int edge = first_bin + start + (ahead > 0 ? 0 : blocks * BLOCK);
    struct scan scan = scan_up_to(pairs, bin_at(pairs, edge).first, ahead, linking);
    for (int b = 0; b < blocks; b++) {
        lanes block[SCAN_CHANNELS][BLOCK];
        int at = start + BLOCK * (ahead > 0 ? b : blocks - 1 - b);
#pragma nounroll
        for (int n = 0; n < BLOCK; n++) {
            int i = ahead > 0 ? n : BLOCK - 1 - n;
            scan_bin(&scan, pairs, bin_at(pairs, first_bin + at + i), ahead, linking, block, i);
        }
#pragma nounroll
        for (int c = 0; c < (linking ? SCAN_CHANNELS : SCAN_XOR); c++)
            write_channel(block[c], to, scanned_channel(c, ahead), at,
                          c == SCAN_RAREST && ahead < 0 ? LOWERING : REPLACING);
    }
}

/* The channels that need no scan: those before the scans', and those of the second edition. */
enum { LOCAL_ADDED = PAIR_THETA_LEFT, LOCAL_CHANNELS = LOCAL_ADDED + ADDED_CHANNELS };

INLINE void describe_bin(struct pairs *pairs, global const struct window *window,
                         global const int *posteriors, int pair, int index, const lanes ages[2],
                         lanes values[LOCAL_CHANNELS])
{
    struct bin bin = bin_at(pairs, index);
    FOR_UNROLLED (int c = 0; c < LOCAL_CHANNELS; c++) values[c] = 0;
    if (bin.first == bin.end) return;
    for (int s = bin.first; s < bin.end; s++) {
        lanes gates[GATES];
        gates_at(pairs, bin, s, gates);
        FOR_UNROLLED (int g = 0; g < GATES; g++) values[g] += gates[g];
    }
    FOR_UNROLLED (int c = 0; c < BIN_CHANNELS; c++)
        values[LOCAL_ADDED + c] = ARRAY(pairs, float, bin_inputs)[index * BIN_CHANNELS + c];
    values[LOCAL_ADDED + ADDED_AGE] = quarter_log2(1 + 50 * (ages[0] + ages[1]));
    values[LOCAL_ADDED + ADDED_AGE_GAP] = quarter_log2(1 + 50 * fabs(ages[0] - ages[1]));
    if (!pairs->image.steps) return;
    struct codes codes =
        filter_codes(pairs, window, posteriors, pair, ARRAY(pairs, int, bin_steps)[index]);
    values[PAIR_FILTER_MEAN] =
        M_LN2_F * (codes.mean / MEAN_PER_OCTAVE - (MEAN_OFFSET + pairs->image.log_time_unit));
    values[PAIR_FILTER_SHAPE] = codes.shape / SHAPE_PER_OCTAVE - (SHAPE_OFFSET + 2);
}

INLINE void pair_inputs(global const int *images, global const struct window *windows,
                        int per_window, global const int *posteriors, global float *x, int inputs,
                        int length, int pitch, bool linking)
{
    int first_added = linking ? PAIR_LINKS_END : PAIR_LINKS;
    global const struct window *window = windows + GROUP(2);
    int pair = PAIR_IN(GROUP(0)), first_bin = window->first_bin;
    if (pair >= per_window) return;
    struct pairs pairs = pairs_from(images, window, pair);
    struct lines to = lines_from(x, inputs, per_window, pair, pitch);
    lanes ages[2];
    ages_of(&pairs, ages);
    FOR_BINS (start, length, BLOCK) {
        lanes block[LOCAL_CHANNELS][BLOCK], values[LOCAL_CHANNELS];
#pragma nounroll
        for (int i = 0; i < BLOCK; i++) {
            describe_bin(&pairs, window, posteriors, pair, first_bin + start + i, ages, values);
            FOR_UNROLLED (int c = 0; c < LOCAL_CHANNELS; c++) block[c][i] = values[c];
        }
#pragma nounroll
        for (int c = 0; c < LOCAL_ADDED + inputs - first_added; c++)
            write_channel(block[c], to, c < LOCAL_ADDED ? c : c - LOCAL_ADDED + first_added, start,
                          REPLACING);
    }
#pragma nounroll
    for (int ahead = 1; ahead >= -1; ahead -= 2)
        scan_span(&pairs, first_bin, length, ahead, linking, to);
}

KERNEL inputs_by_site(global const int *images, global const struct window *windows, int per_window,
                      global const int *posteriors, global float *x, int inputs, int length,
                      int pitch)
{
    pair_inputs(images, windows, per_window, posteriors, x, inputs, length, pitch, true);
}

KERNEL inputs_by_step(global const int *images, global const struct window *windows, int per_window,
                      global const int *posteriors, global float *x, int inputs, int length,
                      int pitch)
{
    pair_inputs(images, windows, per_window, posteriors, x, inputs, length, pitch, false);
}

/* Every site of a run without differences gets the whole run's length: each scan adds the number of
 * sites back to the last difference, and the forward one the site itself. */
INLINE void measure_runs(struct pairs *pairs, int first_bin, int length, int ahead, struct lines to)
{
    int start = SPAN_START, blocks = (SPAN_END(length) - start + BLOCK - 1) / BLOCK;
    int edge = first_bin + start + (ahead > 0 ? 0 : blocks * BLOCK), sites = pairs->image.sites;
    struct scan scan = scan_up_to(pairs, bin_at(pairs, edge).first, ahead, false);
    for (int b = 0; b < blocks; b++) {
        lanes block[BLOCK];
        int at = start + BLOCK * (ahead > 0 ? b : blocks - 1 - b);
#pragma nounroll
        for (int n = 0; n < BLOCK; n++) {
            int i = ahead > 0 ? n : BLOCK - 1 - n, s = first_bin + at + i;
            block[i] = 0;
            if (s < 0 || s >= sites) continue;
            scan_site(&scan, pairs, s, ahead);
            ints last = scan.differing.site;
            block[i] = to_lanes(ahead > 0 ? s - last : max((last < 0 ? sites : last) - s - 1, 0));
        }
        write_channel(block, to, PUBLISHED_IBS, at, ahead > 0 ? REPLACING : ADDING);
    }
}

/* The six unscaled channels of Nait Saada et al. (2023). Each bin is one site. */
KERNEL published_inputs(global const int *images, global const struct window *windows,
                        int per_window, int as_haplotypes, global float *x, int inputs, int length,
                        int pitch)
{
    global const struct window *window = windows + GROUP(2);
    int pair = PAIR_IN(GROUP(0)), first_bin = window->first_bin;
    if (pair >= per_window) return;
    struct pairs pairs = pairs_from(images, window, pair);
    struct lines to = lines_from(x, inputs, per_window, pair, pitch);
    FOR_BINS (start, length, BLOCK) {
        lanes block[PUBLISHED_IBS][BLOCK], alleles[2];
#pragma nounroll
        for (int i = 0, s = first_bin + start; i < BLOCK; i++, s++) {
            FOR_UNROLLED (int c = 0; c < PUBLISHED_IBS; c++) block[c][i] = 0;
            if (s < 0 || s >= pairs.image.sites) continue;
            alleles_at(&pairs, s, alleles);
            lanes differ = one_if(AT_SITE(DIFFERING(&pairs), s));
            lanes share = one_if(AT_SITE(SHARED(&pairs), s));
            block[PUBLISHED_FIRST][i] = as_haplotypes ? alleles[0] : differ;
            block[PUBLISHED_SECOND][i] = as_haplotypes ? alleles[1] : share;
            FOR_UNROLLED (int c = 0; c < BIN_CHANNELS; c++)
                block[PUBLISHED_CENTIMORGANS + c][i] =
                    ARRAY(&pairs, float, bin_inputs)[s * BIN_CHANNELS + c];
        }
#pragma nounroll
        for (int c = 0; c < PUBLISHED_IBS; c++) write_channel(block[c], to, c, start, REPLACING);
    }
#pragma nounroll
    for (int ahead = 1; ahead >= -1; ahead -= 2) measure_runs(&pairs, first_bin, length, ahead, to);
}

/* Copy the site channels to the site tower. A window's sites fill rows of `outputs` sites, each
 * with the tower's margins. Grid: channels, spans, rows. */
KERNEL site_inputs(global const int *images, global const struct window *window, int windows,
                   int first_row, global float *x, int outputs, int length, int pitch)
{
    int row = first_row + GROUP(2);
    while (--windows && window[1].site_row <= row) window++;
    struct pairs chunk = pairs_from(images, window, 0);
    int count = chunk.image.described;
    int first = window->first_site + (row - window->site_row) * outputs - (length - outputs) / 2 -
                chunk.image.first_described;
    global const float *line =
        ARRAY(&chunk, float, site_inputs) + GROUP(0) * chunk.image.site_pitch;
    FOR_SPAN (s, length) {
        int at = first + s;
        lanes value = within(load(line + clamp(at, -VEC, count)), at, count);
        store(load(lane_numbers) < (float)-at ? (lanes)0 : value,
              LINE(x, GROUP(2) * GROUPS(0) + GROUP(0)) + s);
    }
}
