/* The network's kernels, built in the shape that suits a device; see kernels/lanes.cl. */
#ifndef COALPIPE_TMRCA_CNN_KERNELS_H
#define COALPIPE_TMRCA_CNN_KERNELS_H

#include "opencl/device.h"

struct kernel_shape {
    const char *name;
    size_t vector, group_size, span, bin_span;
    size_t conv_outs, conv_steps, grad_outs, grad_taps;
};

struct kernels {
    struct device device;
    const struct kernel_shape *shape;
};

/* As device_open. The environment variable COALPIPE_KERNELS may name another shape than the
 * device's own: simd4, simd8, simd16 or gpu. Close the kernels even if opening fails. */
int kernels_open(struct kernels *kernels, const char *device, int threads);
void kernels_close(struct kernels *kernels);

#endif
