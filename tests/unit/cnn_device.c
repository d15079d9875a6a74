/* The choice of a device, among made-up ones: this file stands in for the OpenCL loader. */
#include <string.h>

#include "opencl/device.h"
#include "support/unit.h"

static const struct made_up {
    cl_device_type type;
    cl_bool available;
} DEVICES[] = {{CL_DEVICE_TYPE_ACCELERATOR, CL_TRUE},
               {CL_DEVICE_TYPE_GPU, CL_FALSE},
               {CL_DEVICE_TYPE_CPU, CL_TRUE},
               {CL_DEVICE_TYPE_GPU, CL_TRUE}};
static cl_uint present;

// NOLINTBEGIN(readability-*): the loader's own signatures
cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    (void)room;
    *platforms = NULL;
    *count = 1;
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids,
                      cl_uint *count)
{
    (void)platform, (void)type, (void)room;
    for (*count = 0; *count < present; ++*count) ids[*count] = (cl_device_id)&DEVICES[*count];
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id id, cl_device_info what, size_t size, void *to, size_t *used)
{
    (void)used;
    const struct made_up *device = (const struct made_up *)id;
    if (what == CL_DEVICE_TYPE) memcpy(to, &device->type, size);
    if (what == CL_DEVICE_AVAILABLE) memcpy(to, &device->available, size);
    return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *ids,
                           void (*notify)(const char *, const void *, size_t, void *), void *data,
                           cl_int *status)
{
    (void)properties, (void)count, (void)ids, (void)notify, (void)data;
    *status = CL_SUCCESS;
    return NULL;
}
// NOLINTEND(readability-*)

/* Among the first `count` devices; -1 for none. */
static ptrdiff_t chosen(cl_uint count, const char *choice)
{
    struct device device;
    present = count;
    if (device_open(&device, choice, 1) < 0) return -1;
    return (const struct made_up *)device.id - DEVICES;
}

static void a_gpu_or_else_a_processor(void **state)
{
    (void)state;
    assert_int_equal(chosen(4, NULL), 3);
    assert_int_equal(chosen(3, NULL), 2);
    assert_int_equal(chosen(2, NULL), -1);
    assert_int_equal(chosen(3, "gpu"), -1);
    assert_int_equal(chosen(4, "cpu"), 2);
    assert_int_equal(chosen(4, "0"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_gpu_or_else_a_processor)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
