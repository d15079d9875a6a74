#include "tmrca/gamma/coefficients.h"

#include "base/rough.h"

enum { WIDTH = 32 };

const struct mlp step_network = {3,
                                 {CONTEXT_FEATURES + ENTRY_FEATURES, WIDTH, WIDTH, STEP_OUTPUTS}};
const struct mlp site_network = {3, {CONTEXT_FEATURES + SITE_FEATURES, WIDTH, WIDTH, SITE_TERMS}};

size_t gamma_constant_count(void)
{
    return site_network_offset() + mlp_parameters(&site_network);
}

static void put_inputs(mlp_row *values, size_t example, const float *context, const float *own,
                       size_t own_count)
{
    for (size_t f = 0; f < CONTEXT_FEATURES; f++) values[f][example] = context[f];
    for (size_t f = 0; f < own_count; f++) values[CONTEXT_FEATURES + f][example] = own[f];
}

static mlp_row *run_step_network(const float *constants, const struct step_features *steps,
                                 size_t count, enum direction direction, mlp_row *values)
{
    for (size_t i = 0; i < count; i++)
        put_inputs(values, i, steps[i].context, steps[i].entry[direction], ENTRY_FEATURES);
    mlp_forward(&step_network, constants + HEAD_WEIGHTS, values);
    return values + mlp_first_output(&step_network);
}

/* The networks saw no gap as long as a centromere. Deep in one, the filter is a plain one, with the
 * head's units silent. */
static void make_plain(mlp_row *outputs, size_t example)
{
    for (int j = 0; j < STEP_OUTPUTS; j++)
        outputs[j][example] = j >= STEP_BIAS && j < STEP_BIAS + HEAD_UNITS ? -100 : 0;
}

/* The networks give each positive coefficient as octaves above a plain gamma filter's: equation 9
 * of coalpipe-methods(7). */
void step_coefficients(const float *constants, const struct features *features, size_t first,
                       size_t count, mlp_row *values, struct step_coefficients *out)
{
    const struct step_features *steps = features->steps + first;
    mlp_row *passes[DIRECTIONS] = {
        run_step_network(constants, steps, count, FORWARD, values),
        run_step_network(constants, steps, count, BACKWARD, values + mlp_units(&step_network))};
    for (size_t i = 0; i < count; i++) {
        for (int d = 0; d < DIRECTIONS; d++) {
            if (steps[i].in_gap) make_plain(passes[d], i);
            float rho = steps[i].rho[d] + 0x1p-10F;
            const float plain[JUMP_TERMS] = {rho / 8, rho / 2, 0.125F, 1, 1};
            for (int j = 0; j < JUMP_TERMS; j++)
                out[i].jump[d][j] = plain[j] * rough_exp2(passes[d][j][i]);
        }
        float octaves = passes[FORWARD][STEP_EXPOSURE][i] + passes[BACKWARD][STEP_EXPOSURE][i];
        out[i].exposure = steps[i].theta * rough_exp2(octaves);
        for (int j = STEP_BIAS; j < STEP_OUTPUTS; j++)
            out[i].bias[j - STEP_BIAS] = passes[FORWARD][j][i] + passes[BACKWARD][j][i];
    }
}

void site_coefficients(const float *constants, const struct features *features, size_t first,
                       size_t count, mlp_row *values, struct site_coefficients *out)
{
    static const float plain[SITE_TERMS] = {1, 0.25F, 0.25F};
    const struct site_features *sites = features->sites + first;
    for (size_t i = 0; i < count; i++)
        put_inputs(values, i, features->steps[sites[i].step].context, sites[i].features,
                   SITE_FEATURES);
    mlp_forward(&site_network, constants + site_network_offset(), values);
    mlp_row *outputs = values + mlp_first_output(&site_network);
    for (size_t i = 0; i < count; i++)
        for (int j = 0; j < SITE_TERMS; j++) out[i].adds[j] = plain[j] * rough_exp2(outputs[j][i]);
}
