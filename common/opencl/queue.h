/* One thread's work on a device: kernels in order on one OpenCL queue, and uploads on another, so
 * that they overlap. The queue owns its buffers.
 *
 * An error is reported once and sticks: later calls do nothing, and those that wait return -1. So
 * the others need no check of their own. */
#ifndef COALPIPE_OPENCL_QUEUE_H
#define COALPIPE_OPENCL_QUEUE_H

#include "opencl/device.h"

struct queue;

/* `team` is the size of every work-group. */
NEVER_NULL struct queue *queue_open(const struct device *device, size_t team);
void queue_close(struct queue *queue);
/* Wait for everything. */
int queue_finish(struct queue *queue);

/* Sizes and offsets count 4-byte words. A new buffer holds zeros. */
cl_mem queue_buffer(struct queue *queue, size_t words);
void queue_clear(struct queue *queue, cl_mem buffer, size_t words);
/* These two wait. */
void queue_write(struct queue *queue, cl_mem buffer, size_t offset, size_t words, const void *from);
int queue_read(struct queue *queue, cl_mem buffer, size_t offset, size_t words, void *to);

/* A buffer with a copy of part of it in pinned host memory, for transfers that do not wait. */
struct mirror {
    cl_mem buffer;
    float *host; /* NULL after an error */
    size_t offset;
};
struct mirror queue_mirror(struct queue *queue, size_t offset, size_t words, size_t spare);
/* Later kernels wait for the upload, but it does not wait for earlier ones. */
void queue_upload(struct queue *queue, const struct mirror *mirror, size_t words);
/* The download follows earlier kernels. Pass *done to queue_await, which clears it. */
void queue_download(struct queue *queue, const struct mirror *mirror, size_t words, cl_event *done);
/* Move *done on, to after the kernels launched since. */
void queue_mark(struct queue *queue, cl_event *done);
int queue_await(struct queue *queue, cl_event *done);

struct argument {
    size_t size;
    union {
        cl_mem buffer;
        cl_int integer;
        cl_float real;
    } value;
};
#define ARG_BUFFER(x) ((struct argument){sizeof(cl_mem), {.buffer = (x)}})
#define ARG_INT(x) ((struct argument){sizeof(cl_int), {.integer = (cl_int)(x)}})
#define ARG_REAL(x) ((struct argument){sizeof(cl_float), {.real = (cl_float)(x)}})

/* Work-groups along each axis. */
struct grid {
    size_t x, y, z;
};

/* `name` must outlive the queue. The arguments end with one of size 0. */
void queue_launch(struct queue *queue, const char *name, struct grid grid,
                  const struct argument *arguments);
#define LAUNCH(queue, name, grid, ...)                                                             \
    queue_launch(queue, name, grid, (const struct argument[]){__VA_ARGS__, {0}})

#endif
