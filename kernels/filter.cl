/* The default filter over a whole chunk, for one window's pairs. Only its two passes are serial.
 *
 * `work` holds, for each block of pairs and each step, the evidence and then the belief with which
 * each pass enters the step. */

#define BELIEF_TERMS 2
#define WORK_TERMS (SITE_TERMS + DIRECTIONS * BELIEF_TERMS)
#define WORK(pairs, k, term)                                                                       \
    (work + (((long)GROUP(0) * (pairs).image.steps + (k)) * WORK_TERMS + (term)) * STRIDE +        \
     ITEM * VEC)
#define ENTERING(direction) (SITE_TERMS + (direction)*BELIEF_TERMS)
#define STEPS_AHEAD 8 /* a pass loads this many steps at once, and so waits for memory less */

INLINE struct evidence load_evidence(global const float *from)
{
    return (struct evidence){load(from + ADD_SHAPE * STRIDE), load(from + ADD_RATE * STRIDE),
                             load(from + ADD_SHOCK * STRIDE)};
}

INLINE struct belief load_belief(global const float *from)
{
    return (struct belief){load(from), load(from + STRIDE)};
}

/* The share of a step's sequence in which both haplotypes are observed; see filter/probes.h. */
INLINE lanes observed_share(const struct pairs *pairs, int k)
{
    if (!pairs->image.hidden) return 1;
    global const int *word = ARRAY(pairs, int, hidden) + k * PROBES / 32;
    int words = pairs->image.hidden_words;
    ints hidden = gather(word, pairs->a * words) | gather(word, pairs->b * words);
    lanes share = 0;
    FOR_UNROLLED (int i = 0; i < PROBES; i++) {
        lanes part = ARRAY(pairs, float, probe_shares)[k * PROBES + i];
        share += AT_SITE(hidden, k * PROBES + i) ? (lanes)0 : part;
    }
    return share;
}

KERNEL filter_evidence(global const int *images, global const struct window *window, int count,
                       global float *work)
{
    if (PAIR_IN(GROUP(0)) >= count) return;
    struct pairs pairs = pairs_from(images, window, PAIR_IN(GROUP(0)));
    global const int *sites = ARRAY(&pairs, int, step_sites);
    FOR_BINS (k, pairs.image.steps, 1) {
        float exposure = ARRAY(&pairs, struct step_coefficients, at_steps)[k].exposure;
        struct evidence sum = {0, exposure * observed_share(&pairs, k), 0};
        for (int s = sites[k], last = sites[k + 1]; s < last; s++) {
            global const float *adds = ARRAY(&pairs, struct site_coefficients, at_sites)[s].adds;
            load_word(&pairs, s >> 5);
            lanes differ = one_if(AT_SITE(DIFFERING(&pairs), s));
            sum.shape += differ * adds[ADD_SHAPE];
            sum.shock += differ * adds[ADD_SHOCK];
            sum.rate += one_if(AT_SITE(SHARED(&pairs), s)) * adds[ADD_RATE];
        }
        store(sum.shape, WORK(pairs, k, ADD_SHAPE));
        store(sum.rate, WORK(pairs, k, ADD_RATE));
        store(sum.shock, WORK(pairs, k, ADD_SHOCK));
    }
}

/* Grid: blocks of pairs, directions. */
KERNEL filter_pass(global const int *images, global const struct window *window, int count,
                   global float *work)
{
    if (PAIR_IN(GROUP(0)) >= count) return;
    struct pairs pairs = pairs_from(images, window, PAIR_IN(GROUP(0)));
    global const struct step_coefficients *at = ARRAY(&pairs, struct step_coefficients, at_steps);
    int direction = GROUP(1), ahead = direction == FORWARD ? 1 : -1;
    int first = pairs.image.first_step, end = pairs.image.end_step;
    int origin = direction == FORWARD ? 0 : pairs.image.steps - 1;
    int steps = direction == FORWARD ? end : pairs.image.steps - first;
    lanes jump[JUMP_TERMS];
    FOR_UNROLLED (int j = 0; j < JUMP_TERMS; j++) jump[j] = at[origin].jump[direction][j];
    struct belief belief = cell_rest(jump);
    for (int done = 0; done < steps; done += STEPS_AHEAD) {
        struct evidence evidence[STEPS_AHEAD];
        float jumps[STEPS_AHEAD][JUMP_TERMS];
        FOR_UNROLLED (int i = 0; i < STEPS_AHEAD; i++) {
            int k = origin + ahead * min(done + i, steps - 1);
            evidence[i] = load_evidence(WORK(pairs, k, 0));
            FOR_UNROLLED (int j = 0; j < JUMP_TERMS; j++) jumps[i][j] = at[k].jump[direction][j];
        }
        FOR_UNROLLED (int i = 0; i < STEPS_AHEAD; i++) {
            int k = origin + ahead * (done + i);
            FOR_UNROLLED (int j = 0; j < JUMP_TERMS; j++) jump[j] = jumps[i][j];
            struct belief entering = cell_jump(belief, evidence[i], jump);
            belief = cell_observe(entering, evidence[i]);
            if (k < first || k >= end) continue;
            store(entering.alpha, WORK(pairs, k, ENTERING(direction)));
            store(entering.beta, WORK(pairs, k, ENTERING(direction) + 1));
        }
    }
}

/* The window's pairs must have consecutive columns. */
KERNEL filter_combine(global const int *images, global const struct window *window, int count,
                      global const float *work, global int *posteriors)
{
    int pair = PAIR_IN(GROUP(0));
    if (pair >= count) return;
    struct pairs pairs = pairs_from(images, window, pair);
    lanes weights[HEAD_WEIGHTS], bias[HEAD_BIASES];
    FOR_UNROLLED (int i = 0; i < HEAD_WEIGHTS; i++)
        weights[i] = ARRAY(&pairs, float, head_weights)[i];
    FOR_BINS (i, pairs.image.end_step - pairs.image.first_step, 1) {
        int k = pairs.image.first_step + i;
        FOR_UNROLLED (int j = 0; j < HEAD_BIASES; j++)
            bias[j] = ARRAY(&pairs, struct step_coefficients, at_steps)[k].bias[j];
        struct posterior posterior = cell_combine(load_belief(WORK(pairs, k, ENTERING(FORWARD))),
                                                  load_belief(WORK(pairs, k, ENTERING(BACKWARD))),
                                                  load_evidence(WORK(pairs, k, 0)), bias, weights);
        store(
            pack_codes(encode(posterior.log_mean, pairs.image.log_time_unit, posterior.log_shape)),
            posteriors + posteriors_at(&pairs, window, k) + window->column[pair]);
    }
}
