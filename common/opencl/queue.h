/* One thread's work on a device: kernels and transfers, in order. The queue owns its buffers.
 * Other queues may read one, once its owner has finished with it.
 *
 * An error is reported once and sticks: later calls do nothing, and those that wait return -1. So
 * the others need no check of their own. */
#ifndef COALPIPE_OPENCL_QUEUE_H
#define COALPIPE_OPENCL_QUEUE_H

#include "opencl/device.h"

struct queue;

/* `group_size` is that of every work-group. */
NEVER_NULL struct queue *queue_open(const struct device *device, size_t group_size);
void queue_close(struct queue *queue);
/* Wait for everything. */
int queue_finish(struct queue *queue);

/* Sizes and offsets count 4-byte words. A new buffer holds zeros. */
cl_mem queue_buffer(struct queue *queue, size_t words);
/* Unless *buffer has room for this many words, replace it with one that is not cleared, and say so.
 * It starts as NULL. */
bool queue_reserve(struct queue *queue, cl_mem *buffer, size_t words);
void queue_clear(struct queue *queue, cl_mem buffer, size_t words);
/* These two wait. */
void queue_write(struct queue *queue, cl_mem buffer, size_t offset, size_t words, const void *from);
int queue_read(struct queue *queue, cl_mem buffer, size_t offset, size_t words, void *to);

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
