/* OpenCL devices, found through the ICD loader, and programs built for them. */
#ifndef COALPIPE_OPENCL_DEVICE_H
#define COALPIPE_OPENCL_DEVICE_H

#include <stdbool.h>

#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#define CL_SILENCE_DEPRECATION
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#include "base/cli.h"

#define CLI_DEVICE(choice, list)                                                                   \
    CLI_TEXT(0, "device", "WHICH", choice,                                                         \
             "cpu, gpu, a number or part of a name [gpu, else cpu]"),                              \
        CLI_FLAG(0, "list-devices", list, "list the OpenCL devices and stop")

enum device_type { DEVICE_GPU, DEVICE_CPU, DEVICE_OTHER };

struct device {
    cl_device_id id;
    cl_context context;
    cl_program program;
    char name[256];
    enum device_type type;
    bool usable;      /* available, and with a compiler */
    int vector_width; /* floats in a native vector */
};

/* Print a table of the devices on standard output. */
int device_list(void);

/* `choice` is as in CLI_DEVICE, or NULL. A processor uses `threads` cores, if this is the process's
 * first call to OpenCL. Close the device even if opening fails. */
int device_open(struct device *device, const char *choice, int threads);
void device_close(struct device *device);

/* Build the device's one program. The driver keeps what it compiles in its own cache. */
int device_build(struct device *device, const char **sources, size_t count, const char *options);

/* 0 if `status` is success; else report that `what` failed, and -1. */
int opencl_check(cl_int status, const char *what);

#endif
