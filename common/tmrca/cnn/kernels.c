#include "tmrca/cnn/kernels.h"

#include <stdlib.h>
#include <string.h>

#include <htslib/kstring.h>

#include "base/embed.h"
#include "stream/codes.h"
#include "tmrca/filter/probes.h"

EMBED(layout_source, "common/tmrca/cnn/layout.h");
EMBED(terms_source, "common/tmrca/gamma/terms.h");
EMBED(cell_source, "common/tmrca/gamma/cell.h");
EMBED(lanes_source, "kernels/lanes.cl");
EMBED(image_source, "kernels/image.cl");
EMBED(cell_values_source, "kernels/cell_values.cl");
EMBED(filter_source, "kernels/filter.cl");
EMBED(inputs_source, "kernels/inputs.cl");
EMBED(rows_source, "kernels/rows.cl");
EMBED(conv_source, "kernels/conv.cl");
EMBED(norm_source, "kernels/norm.cl");
EMBED(pick_source, "kernels/pick.cl");
EMBED(loss_source, "kernels/loss.cl");
EMBED(adam_source, "kernels/adam.cl");
EMBED(muon_source, "kernels/muon.cl");

/* A processor's blocks fill its vector registers: 16 of them, or 32 with AVX-512. A span is a
 * multiple of vector * group_size * conv_steps, and a bin span of the vector and of 4. */
static const struct kernel_shape SHAPES[] = {
    {"simd4", 4, 1, 1536, 4096, 4, 3, 4, 2},
    {"simd8", 8, 1, 1536, 4096, 4, 3, 4, 2},
    {"simd16", 16, 1, 1536, 4096, 8, 3, 4, 4},
    {"gpu", 1, 64, 256, 16, 16, 4, 8, 8},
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

/* The caller frees them. */
static char *build_options(const struct kernel_shape *shape)
{
#define SAME(name)                                                                                 \
    {                                                                                              \
#name, name                                                                                \
    }
    const struct {
        const char *name;
        size_t value;
    } constants[] = {
        {"VEC", shape->vector},
        {"GROUP_SIZE", shape->group_size},
        {"SPAN", shape->span},
        {"BIN_SPAN", shape->bin_span},
        {"CONV_OUTS", shape->conv_outs},
        {"CONV_STEPS", shape->conv_steps},
        {"GRAD_OUTS", shape->grad_outs},
        {"GRAD_TAPS", shape->grad_taps},
        SAME(MEAN_PER_OCTAVE),
        SAME(MEAN_OFFSET),
        SAME(MEAN_CODES),
        SAME(MEAN_GRAIN),
        SAME(SHAPE_PER_OCTAVE),
        SAME(SHAPE_OFFSET),
        SAME(SHAPE_CODES),
        SAME(PROBES),
    };
    kstring_t options = KS_INITIALIZE;
    kputs("-w -cl-std=CL1.2 -cl-mad-enable -cl-denorms-are-zero", &options);
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        ksprintf(&options, " -D%s=%zu", constants[i].name, constants[i].value);
    return ks_release(&options);
}

int kernels_open(struct kernels *kernels, const char *device, int threads)
{
    if (device_open(&kernels->device, device, threads) < 0) return -1;
    if (!(kernels->shape = choose_shape(&kernels->device))) return -1;
    const char *sources[] = {layout_source,      terms_source, lanes_source,  image_source,
                             cell_values_source, cell_source,  filter_source, inputs_source,
                             conv_source,        norm_source,  pick_source,   loss_source,
                             rows_source,        adam_source,  muon_source};
    char *options = build_options(kernels->shape);
    int result = device_build(&kernels->device, sources, COUNT_OF(sources), options);
    free(options);
    return result;
}

void kernels_close(struct kernels *kernels)
{
    device_close(&kernels->device);
}
