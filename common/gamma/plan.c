#include "gamma/plan.h"

#include <math.h>
#include <stdlib.h>

struct gamma_plan gamma_plan_new(const float *constants, const struct header *header,
                                 const struct chunk *chunk, uint32_t *rows, enum isa isa)
{
    struct gamma_plan plan = {.chunk = chunk, .constants = constants};
    plan.haplotypes = header_haplotypes(header);
    plan.log_unit = (float)log2(2 * header->ne);
    plan.steps = steps_lay_out(header, chunk, rows);
    plan.probes = probes_place(header, chunk, &plan.steps);
    size_t steps = plan.steps.count, sites = chunk->site_count;
    plan.at_steps = NEW(struct step_coefficients, steps);
    plan.at_sites = NEW(struct site_coefficients, sites);

    struct survey survey = survey_chunk(header, chunk, &plan.steps, isa);
    size_t units = MAX(DIRECTIONS * mlp_units(&step_network), mlp_units(&site_network));
    mlp_row *values = NEW(mlp_row, units);
    for (size_t k = 0; k < steps; k += MLP_BLOCK)
        step_coefficients(constants, &survey, k, MIN(MLP_BLOCK, steps - k), values,
                          plan.at_steps + k);
    for (size_t s = 0; s < sites; s += MLP_BLOCK)
        site_coefficients(constants, &survey, s, MIN(MLP_BLOCK, sites - s), values,
                          plan.at_sites + s);
    free(values);
    survey_free(&survey);
    plan.lookups = lookups_new(&plan.steps, &plan.probes, plan.at_steps, plan.at_sites);
    return plan;
}

void gamma_plan_free(struct gamma_plan *plan)
{
    free(plan->steps.at);
    probes_free(&plan->probes);
    free(plan->at_steps);
    free(plan->at_sites);
    lookups_free(&plan->lookups);
    *plan = (struct gamma_plan){0};
}
