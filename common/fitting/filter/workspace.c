#include "fitting/filter/workspace.h"

#include <stdlib.h>
#include <string.h>

struct workspace *workspace_new(void)
{
    struct workspace *work = memset(xaligned(1, sizeof *work), 0, sizeof *work);
    enum isa isa = isa_chosen();
    size_t units = mlp_units(&step_network);
    work->kernels = ISA_SELECT(graph_kernels, isa);
    work->step_units = NEW(mlp_row, units * DIRECTIONS * (WINDOW_STEPS / MLP_BLOCK));
    work->unit_derivatives = NEW(mlp_row, MAX(units, mlp_units(&site_network)));
    record_pass(&work->pass);
    record_loss(&work->loss);
    return work;
}

static void free_sites(struct workspace *work)
{
    free(work->sites);
    free(work->site_derivatives);
    free(work->site_units);
}

void workspace_reserve(struct workspace *work, size_t sites)
{
    if (sites <= work->site_room) return;
    free_sites(work);
    work->site_room = sites;
    work->sites = NEW(struct site_coefficients, sites);
    work->site_derivatives = NEW(struct site_coefficients, sites);
    work->site_units = NEW(mlp_row, (sites / MLP_BLOCK + 1) * mlp_units(&site_network));
}

void workspace_free(struct workspace *work)
{
    free_sites(work);
    free(work->step_units);
    free(work->unit_derivatives);
    free(work);
}
