/* Reading a chunk's image, for kernels that walk along it with a pair in each lane. Their grid is
 * blocks of STRIDE pairs, spans of BIN_SPAN bins, steps or rows, and windows. */

#define PAIR_IN(block) ((block)*STRIDE + ITEM * VEC)
#define SPAN_START (GROUP(1) * BIN_SPAN)
#define SPAN_END(length) min(SPAN_START + BIN_SPAN, length)
#define FOR_BINS(i, length, by) for (int i = SPAN_START, end = SPAN_END(length); i < end; i += (by))

/* A work-item's pairs in a chunk, with their calls at the 32 sites of one word. */
struct pairs {
    global const int *words;
    struct image image;
    ints a, b;
    int word;
    ints first, second, missing;
};

#define ARRAY(pairs, type, name) ((global const type *)((pairs)->words + (pairs)->image.name))

INLINE struct pairs pairs_from(global const int *images, global const struct window *window,
                               int pair)
{
    struct pairs pairs;
    pairs.words = images + (long)window->image * PLACE_WORDS;
    pairs.image = *(global const struct image *)pairs.words;
    pairs.a = load(window->a + pair);
    pairs.b = load(window->b + pair);
    pairs.word = -1;
    pairs.first = pairs.second = pairs.missing = 0;
    return pairs;
}

INLINE void load_word(struct pairs *pairs, int word)
{
    if (word == pairs->word) return;
    ints a = pairs->a * pairs->image.haplotype_words, b = pairs->b * pairs->image.haplotype_words;
    global const int *carriers = ARRAY(pairs, int, carriers) + word;
    global const int *missing = ARRAY(pairs, int, missing) + word;
    pairs->word = word;
    pairs->first = gather(carriers, a);
    pairs->second = gather(carriers, b);
    if (pairs->image.missing) pairs->missing = gather(missing, a) | gather(missing, b);
}

/* The word's sites at which one haplotype carries the allele and both have a call; and both do. */
#define DIFFERING(pairs) (((pairs)->first ^ (pairs)->second) & ~(pairs)->missing)
#define SHARED(pairs) ((pairs)->first & (pairs)->second)
#define AT_SITE(bits, s) (((bits) & (int)(1U << ((s)&31))) != 0)

INLINE lanes dosages_at(const struct pairs *pairs, ints haplotypes, int s)
{
    int values[VEC];
    store(haplotypes, values);
    FOR_UNROLLED (int i = 0; i < VEC; i++)
        values[i] = ARRAY(pairs, uchar, dosages)[(long)values[i] * pairs->image.sites + s];
    return to_lanes(load(values)) / 255;
}

INLINE void alleles_at(struct pairs *pairs, int s, lanes alleles[2])
{
    load_word(pairs, s >> 5);
    alleles[0] = one_if(AT_SITE(pairs->first, s));
    alleles[1] = one_if(AT_SITE(pairs->second, s));
    if (!pairs->image.dosages) return;
    alleles[0] = dosages_at(pairs, pairs->a, s);
    alleles[1] = dosages_at(pairs, pairs->b, s);
}

INLINE void ages_of(const struct pairs *pairs, lanes ages[2])
{
    ages[0] = ages[1] = 0;
    if (!pairs->image.ages) return;
    ages[0] = gather_floats(ARRAY(pairs, float, ages), pairs->a);
    ages[1] = gather_floats(ARRAY(pairs, float, ages), pairs->b);
}

/* A bin outside the chunk has no sites. */
struct bin {
    int first, end;
};

INLINE struct bin bin_at(const struct pairs *pairs, int bin)
{
    global const int *sites = ARRAY(pairs, int, bin_sites);
    int bins = pairs->image.bins;
    return (struct bin){sites[clamp(bin, 0, bins)], sites[clamp(bin + 1, 0, bins)]};
}

/* The pair's genotype at a site of a bin: no copy of the allele, one, or two. They are fractions
 * for dosages, and all zero for a missing call. The first is shared among the bin's sites, so that
 * its sum does not grow with the sample. */
INLINE void gates_at(struct pairs *pairs, struct bin bin, int s, lanes gates[GATES])
{
    lanes alleles[2];
    alleles_at(pairs, s, alleles);
    lanes both = alleles[0] * alleles[1];
    gates[PAIR_NEITHER] = (1 - alleles[0]) * (1 - alleles[1]) * (1.0f / (bin.end - bin.first));
    gates[PAIR_XOR] = alleles[0] + alleles[1] - 2 * both;
    gates[PAIR_AND] = both;
    FOR_UNROLLED (int g = 0; g < GATES; g++)
        gates[g] = AT_SITE(pairs->missing, s) ? (lanes)0 : gates[g];
}

/* A posterior as the stream codes it; see stream/codes.h. */
struct codes {
    lanes mean, shape;
};

/* NaN gives `least`. */
INLINE lanes round_within(lanes value, float least, float most)
{
    return to_lanes(to_ints(lesser(greater(value, least), most) + 0.5f));
}

INLINE struct codes round_codes(lanes mean, lanes shape)
{
    return (struct codes){round_within(mean / MEAN_GRAIN, 1, MEAN_CODES / MEAN_GRAIN - 1) *
                              MEAN_GRAIN,
                          round_within(shape, 0, SHAPE_CODES - 1)};
}

/* From the base-2 logarithms of the mean, of its unit in generations, and of the shape. */
INLINE struct codes encode(lanes log_mean, float log_unit, lanes log_shape)
{
    return round_codes((log_mean + (log_unit + MEAN_OFFSET)) * MEAN_PER_OCTAVE,
                       (log_shape + SHAPE_OFFSET) * SHAPE_PER_OCTAVE);
}

/* As in layout.h. */
INLINE ints pack_codes(struct codes codes)
{
    return (to_ints(codes.mean / MEAN_GRAIN) << SHAPE_BITS | to_ints(codes.shape)) << CHANCE_BITS;
}

INLINE struct codes unpack_codes(ints word)
{
    ints grains = word >> (CHANCE_BITS + SHAPE_BITS) & (MEAN_CODES / MEAN_GRAIN - 1);
    return (struct codes){to_lanes(grains) * MEAN_GRAIN,
                          to_lanes(word >> CHANCE_BITS & (SHAPE_CODES - 1))};
}

INLINE long posteriors_at(const struct pairs *pairs, global const struct window *window, int step)
{
    int first = pairs->image.first_step;
    long row = clamp(step, first, pairs->image.end_step - 1) - first;
    return (long)window->posteriors * PLACE_WORDS + row * window->columns;
}

INLINE struct codes filter_codes(const struct pairs *pairs, global const struct window *window,
                                 global const int *posteriors, int pair, int step)
{
    return unpack_codes(
        gather(posteriors + posteriors_at(pairs, window, step), load(window->column + pair)));
}

/* Tensors have bins in their lanes, so values for BLOCK bins are gathered and then transposed. */
#define BLOCK (VEC == 1 ? 4 : VEC)
#if VEC == 1
typedef float4 block_line;
#else
typedef lanes block_line;
#endif

enum merging { REPLACING, ADDING, LOWERING };

INLINE void transpose(const lanes block[BLOCK], block_line lines[VEC])
{
#if VEC == 1
    lines[0] = (float4)(block[0], block[1], block[2], block[3]);
#else
    FOR_UNROLLED (int i = 0; i < VEC; i++) lines[i] = block[i];
    FOR_UNROLLED (int bit = 1; bit < VEC; bit *= 2) {
        lanes dealt[VEC];
        FOR_UNROLLED (int i = 0; i < VEC / 2; i++) {
            dealt[i] = (lanes)(lines[2 * i].even, lines[2 * i + 1].even);
            dealt[i + VEC / 2] = (lanes)(lines[2 * i].odd, lines[2 * i + 1].odd);
        }
        FOR_UNROLLED (int i = 0; i < VEC; i++) lines[i] = dealt[i];
    }
#endif
}

/* Put the first `rows` lanes of a block in lines that lie `apart`, from `to`, which is aligned. */
INLINE void write_block(const lanes block[BLOCK], global float *to, long apart, int rows,
                        enum merging merging)
{
    block_line lines[VEC];
    transpose(block, lines);
    FOR_UNROLLED (int i = 0; i < VEC; i++) {
        global block_line *line = (global block_line *)(to + i * apart);
        if (i >= rows) continue;
        if (merging == ADDING) lines[i] += *line;
        if (merging == LOWERING) lines[i] = lines[i] < *line ? lines[i] : *line;
        *line = lines[i];
    }
}
