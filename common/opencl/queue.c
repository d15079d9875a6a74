#include "opencl/queue.h"

#include <stdlib.h>
#include <string.h>

enum { WORD = 4 };

struct named_kernel {
    const char *name;
    cl_kernel kernel;
};

struct owned_buffer {
    cl_mem buffer;
    size_t words;
};

struct queue {
    const struct device *device;
    cl_command_queue work;
    size_t group_size;
    bool failed;
    struct named_kernel *kernels;
    size_t kernel_count, kernel_capacity;
    struct owned_buffer *buffers;
    size_t buffer_count, buffer_capacity;
};

static bool succeeded(struct queue *queue, cl_int status, const char *what)
{
    if (!queue->failed && opencl_check(status, what) < 0) queue->failed = true;
    return !queue->failed;
}

struct queue *queue_open(const struct device *device, size_t group_size)
{
    struct queue *queue = NEW(struct queue, 1);
    cl_int status;
    *queue = (struct queue){.device = device, .group_size = group_size};
    queue->work = clCreateCommandQueue(device->context, device->id, 0, &status);
    succeeded(queue, status, "making a queue");
    return queue;
}

void queue_close(struct queue *queue)
{
    if (!queue) return;
    if (queue->work) clFinish(queue->work);
    for (size_t i = 0; i < queue->buffer_count; i++) clReleaseMemObject(queue->buffers[i].buffer);
    for (size_t i = 0; i < queue->kernel_count; i++) clReleaseKernel(queue->kernels[i].kernel);
    if (queue->work) clReleaseCommandQueue(queue->work);
    free(queue->buffers);
    free(queue->kernels);
    free(queue);
}

int queue_finish(struct queue *queue)
{
    return !queue->failed && succeeded(queue, clFinish(queue->work), "running kernels") ? 0 : -1;
}

/* A buffer that has grown once is likely to again, so it gets room to spare. OpenCL keeps a
 * released one for the commands that still use it. */
bool queue_reserve(struct queue *queue, cl_mem *buffer, size_t words)
{
    struct owned_buffer *old = queue->buffers, *end = old + queue->buffer_count;
    while (old != end && old->buffer != *buffer) old++;
    if (queue->failed || (old != end && old->words >= words)) return false;
    if (old != end) {
        clReleaseMemObject(old->buffer);
        *old = queue->buffers[--queue->buffer_count];
        words += words / 4;
    }
    cl_int status;
    words = MAX(words, 1);
    *buffer =
        clCreateBuffer(queue->device->context, CL_MEM_READ_WRITE, words * WORD, NULL, &status);
    if (!succeeded(queue, status, "making a buffer")) return false;
    PUSH(queue->buffers, queue->buffer_count, queue->buffer_capacity,
         (struct owned_buffer){*buffer, words});
    return true;
}

cl_mem queue_buffer(struct queue *queue, size_t words)
{
    cl_mem buffer = NULL;
    queue_reserve(queue, &buffer, words);
    queue_clear(queue, buffer, MAX(words, 1));
    return buffer;
}

void queue_clear(struct queue *queue, cl_mem buffer, size_t words)
{
    if (queue->failed) return;
    cl_float zero = 0;
    cl_int status =
        clEnqueueFillBuffer(queue->work, buffer, &zero, WORD, 0, words * WORD, 0, NULL, NULL);
    succeeded(queue, status, "clearing a buffer");
}

void queue_write(struct queue *queue, cl_mem buffer, size_t offset, size_t words, const void *from)
{
    if (queue->failed || !words) return;
    cl_int status = clEnqueueWriteBuffer(queue->work, buffer, CL_TRUE, offset * WORD, words * WORD,
                                         from, 0, NULL, NULL);
    succeeded(queue, status, "writing a buffer");
}

int queue_read(struct queue *queue, cl_mem buffer, size_t offset, size_t words, void *to)
{
    if (queue->failed || !words) return -queue->failed;
    cl_int status = clEnqueueReadBuffer(queue->work, buffer, CL_TRUE, offset * WORD, words * WORD,
                                        to, 0, NULL, NULL);
    return succeeded(queue, status, "reading a buffer") ? 0 : -1;
}

static cl_kernel find_kernel(struct queue *queue, const char *name)
{
    for (size_t i = 0; i < queue->kernel_count; i++)
        if (strcmp(queue->kernels[i].name, name) == 0) return queue->kernels[i].kernel;
    cl_int status;
    struct named_kernel made = {name, clCreateKernel(queue->device->program, name, &status)};
    if (!succeeded(queue, status, name)) return NULL;
    PUSH(queue->kernels, queue->kernel_count, queue->kernel_capacity, made);
    return made.kernel;
}

void queue_launch(struct queue *queue, const char *name, struct grid grid,
                  const struct argument *arguments)
{
    cl_kernel kernel = queue->failed ? NULL : find_kernel(queue, name);
    for (cl_uint i = 0; !queue->failed && arguments[i].size; i++)
        succeeded(queue, clSetKernelArg(kernel, i, arguments[i].size, &arguments[i].value), name);
    if (queue->failed) return;
    size_t group[] = {queue->group_size, 1, 1},
           all[] = {grid.x * queue->group_size, grid.y, grid.z};
    cl_int status = clEnqueueNDRangeKernel(queue->work, kernel, 3, NULL, all, group, 0, NULL, NULL);
    succeeded(queue, status, name);
}
