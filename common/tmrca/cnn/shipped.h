/* The models and architectures that are built into the programs. */
#ifndef COALPIPE_TMRCA_CNN_SHIPPED_H
#define COALPIPE_TMRCA_CNN_SHIPPED_H

#include <stddef.h>

#include "tmrca/cnn/network.h"

/* The file of the model `sequence`, `array` or `imputed`; NULL for any other name. */
const char *shipped_model(const char *name, size_t *size);

/* `name` is `sequence`, `array`, `published`, `published-haplotypes`, or a path. `dilation` is that
 * of the published network's first layer. */
int shipped_architecture(struct network *network, const char *name, size_t dilation);

#endif
