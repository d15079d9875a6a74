#include "tmrca/cnn/kernels.h"

#include <stdlib.h>
#include <string.h>

#include "base/embed.h"

EMBED(lanes_source, "kernels/lanes.cl");
EMBED(conv_source, "kernels/conv.cl");
EMBED(norm_source, "kernels/norm.cl");
EMBED(pick_source, "kernels/pick.cl");
EMBED(loss_source, "kernels/loss.cl");
EMBED(adam_source, "kernels/adam.cl");
EMBED(muon_source, "kernels/muon.cl");

/* A processor's blocks fill its vector registers: 16 of them, or 32 with AVX-512. A span is a
 * multiple of vector * team * conv_steps. */
static const struct kernel_shape SHAPES[] = {
    {"simd4", 4, 1, 1536, 4, 3, 4, 2},
    {"simd8", 8, 1, 1536, 4, 3, 4, 2},
    {"simd16", 16, 1, 1536, 8, 3, 4, 4},
    {"gpu", 1, 64, 256, 16, 4, 8, 8},
};

static const struct kernel_shape *choose_shape(const struct device *device)
{
    const char *name = getenv("COALPIPE_KERNELS");
    if (!name || !*name) {
        int width = device->vector_width;
        name = device->type != DEVICE_CPU ? "gpu"
               : width >= 16              ? "simd16"
               : width >= 8               ? "simd8"
                                          : "simd4";
    }
    for (size_t i = 0; i < COUNT_OF(SHAPES); i++)
        if (strcmp(SHAPES[i].name, name) == 0) return &SHAPES[i];
    report_error("COALPIPE_KERNELS must be simd4, simd8, simd16 or gpu, not '%s'", name);
    return NULL;
}

int kernels_open(struct kernels *kernels, const char *device, int threads)
{
    if (device_open(&kernels->device, device, threads) < 0) return -1;
    const struct kernel_shape *shape = kernels->shape = choose_shape(&kernels->device);
    if (!shape) return -1;
    const char *sources[] = {lanes_source, conv_source, norm_source, pick_source,
                             loss_source,  adam_source, muon_source};
    char *options = xformat("-w -cl-std=CL1.2 -cl-mad-enable -cl-denorms-are-zero -DVEC=%zu "
                            "-DTEAM=%zu -DSPAN=%zu -DCONV_OUTS=%zu -DCONV_STEPS=%zu "
                            "-DGRAD_OUTS=%zu -DGRAD_TAPS=%zu",
                            shape->vector, shape->team, shape->span, shape->conv_outs,
                            shape->conv_steps, shape->grad_outs, shape->grad_taps);
    int result = device_build(&kernels->device, sources, COUNT_OF(sources), options);
    free(options);
    return result;
}

void kernels_close(struct kernels *kernels)
{
    device_close(&kernels->device);
}
