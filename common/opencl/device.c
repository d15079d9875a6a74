#include "opencl/device.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/output.h"

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64 };

static const char *const TYPE_NAMES[] = {"gpu", "cpu", "other"};

#define INSTALL_POCL                                                                               \
    "To run on the processor, install PoCL: the package is pocl-opencl-icd on Debian and Ubuntu, " \
    "and pocl on Fedora and conda-forge"
#define CACHE_ADVICE "cannot write under ~/.cache, set POCL_CACHE_DIR to a folder that it can"

struct devices {
    struct device all[MOST_DEVICES];
    size_t count;
};

#ifdef __SANITIZE_ADDRESS__
/* Drivers keep their compilers' memory until the process ends. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void)
{
    return "leak:libpocl\nleak:libLLVM\nleak:libclang\nleak:libhwloc\nleak:libOpenCL\n";
}

const char *__lsan_default_options(void);
const char *__lsan_default_options(void)
{
    return "print_suppressions=0";
}
#endif

int opencl_check(cl_int status, const char *what)
{
    switch (status) {
    case CL_SUCCESS: return 0;
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_RESOURCES:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE:
        return fail("OpenCL: %s: the device is out of memory (error %d)", what, status);
    default: return fail("OpenCL: %s failed with error %d", what, status);
    }
}

static void describe(struct device *device, cl_device_id id)
{
    cl_device_type type = 0;
    cl_uint width = 1;
    cl_bool available = CL_TRUE, compiles = CL_TRUE;
    *device = (struct device){.id = id};
    clGetDeviceInfo(id, CL_DEVICE_NAME, sizeof device->name - 1, device->name, NULL);
    clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, sizeof width, &width, NULL);
    clGetDeviceInfo(id, CL_DEVICE_AVAILABLE, sizeof available, &available, NULL);
    clGetDeviceInfo(id, CL_DEVICE_COMPILER_AVAILABLE, sizeof compiles, &compiles, NULL);
    device->type = type & CL_DEVICE_TYPE_GPU   ? DEVICE_GPU
                   : type & CL_DEVICE_TYPE_CPU ? DEVICE_CPU
                                               : DEVICE_OTHER;
    device->usable = available && compiles;
    device->vector_width = (int)width;
}

static int find_devices(struct devices *found)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    found->count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &count) != CL_SUCCESS) count = 0;
    for (size_t p = 0; p < MIN(count, MOST_PLATFORMS) && found->count < MOST_DEVICES; p++) {
        cl_device_id ids[MOST_DEVICES];
        cl_uint room = (cl_uint)(MOST_DEVICES - found->count), here = 0;
        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, room, ids, &here) != CL_SUCCESS)
            continue;
        for (size_t i = 0; i < MIN(here, room); i++) describe(&found->all[found->count++], ids[i]);
    }
    if (found->count) return 0;
    return fail("no OpenCL device was found. " INSTALL_POCL ". If it is installed but " CACHE_ADVICE
                "; or ulimit -v may be too low for it to load");
}

static bool matches(const struct device *device, size_t index, const char *choice)
{
    int64_t number;
    if (parse_integer(choice, &number)) return number == (int64_t)index;
    for (enum device_type type = DEVICE_GPU; type < DEVICE_OTHER; type++)
        if (strcasecmp(choice, TYPE_NAMES[type]) == 0)
            return device->type == type && device->usable;
    return strcasestr(device->name, choice) != NULL;
}

static const struct device *first_match(const struct devices *found, const char *choice)
{
    for (size_t i = 0; i < found->count; i++)
        if (matches(&found->all[i], i, choice)) return &found->all[i];
    return NULL;
}

/* Accelerators, such as emulators of FPGAs, are used only when they are asked for. */
static const struct device *choose(const struct devices *found, const char *choice)
{
    const struct device *device = first_match(found, choice ? choice : "gpu");
    return device || choice ? device : first_match(found, "cpu");
}

int device_list(void)
{
    struct devices found;
    if (find_devices(&found) < 0) return -1;
    struct output *out = output_open(NULL, OUTPUT_TEXT);
    if (!out) return -1;
    output_printf(out, "device\ttype\tdefault\tname\n");
    for (size_t i = 0; i < found.count; i++) {
        output_integer(out, (int64_t)i);
        output_text(out, TYPE_NAMES[found.all[i].type]);
        output_text(out, choose(&found, NULL) == &found.all[i] ? "yes" : "no");
        output_text(out, found.all[i].name);
        output_end_row(out);
    }
    return output_close(out, 0);
}

/* PoCL takes every core unless the environment says otherwise; version 4 renamed the variable. */
static void limit_cores(int threads)
{
    char *count = xformat("%d", threads);
    setenv("POCL_MAX_PTHREAD_COUNT", count, 0);
    setenv("POCL_CPU_MAX_CU_COUNT", count, 0);
    free(count);
}

int device_open(struct device *device, const char *choice, int threads)
{
    struct devices found;
    *device = (struct device){0};
    limit_cores(threads);
    if (find_devices(&found) < 0) return -1;
    const struct device *chosen = choose(&found, choice);
    if (!chosen && !choice)
        return fail("OpenCL has no usable GPU or processor; see --list-devices. " INSTALL_POCL
                    ". If it is installed but " CACHE_ADVICE);
    if (!chosen) return fail("no OpenCL device matches '%s'; see --list-devices", choice);
    *device = *chosen;
    cl_int status;
    device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &status);
    return opencl_check(status, "opening the device");
}

void device_close(struct device *device)
{
    if (device->program) clReleaseProgram(device->program);
    if (device->context) clReleaseContext(device->context);
    *device = (struct device){0};
}

int device_build(struct device *device, const char **sources, size_t count, const char *options)
{
    cl_int status;
    device->program =
        clCreateProgramWithSource(device->context, (cl_uint)count, sources, NULL, &status);
    if (opencl_check(status, "loading the kernels") < 0) return -1;
    status = clBuildProgram(device->program, 1, &device->id, options, NULL, NULL);
    if (status == CL_SUCCESS) return 0;
    size_t size = 0;
    clGetProgramBuildInfo(device->program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = NEW(char, size + 1);
    clGetProgramBuildInfo(device->program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    report_error("OpenCL: the kernels did not compile for %s (error %d). If the driver is PoCL "
                 "and " CACHE_ADVICE "\n%s",
                 device->name, status, log);
    free(log);
    return -1;
}
