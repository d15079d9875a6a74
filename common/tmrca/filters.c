#include "tmrca/filters.h"

#include <string.h>

#include "tmrca/flow/model.h"
#include "tmrca/gamma/prepared.h"

const struct filter_model *const filter_models[] = {&gamma_model, &flow_model, NULL};

int filter_resume(struct filter *filter, const struct header *header)
{
    for (const struct filter_model *const *model = filter_models; *model; model++)
        if (!strcmp((*model)->name, header->method))
            return filter_open(filter, *model, header, &header->model);
    *filter = (struct filter){0};
    return fail("the checkpoints are from the model \"%s\", which this release lacks",
                header->method);
}
