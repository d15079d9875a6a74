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
    void *mapped;
};

struct queue {
    const struct device *device;
    cl_command_queue work, uploads;
    size_t team;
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

struct queue *queue_open(const struct device *device, size_t team)
{
    struct queue *queue = NEW(struct queue, 1);
    cl_int status;
    *queue = (struct queue){.device = device, .team = team};
    queue->work = clCreateCommandQueue(device->context, device->id, 0, &status);
    if (succeeded(queue, status, "making a queue"))
        queue->uploads = clCreateCommandQueue(device->context, device->id, 0, &status);
    succeeded(queue, status, "making a queue");
    return queue;
}

void queue_close(struct queue *queue)
{
    if (!queue) return;
    if (queue->uploads) clFinish(queue->uploads);
    for (size_t i = 0; i < queue->buffer_count; i++) {
        struct owned_buffer *owned = &queue->buffers[i];
        if (owned->mapped)
            clEnqueueUnmapMemObject(queue->work, owned->buffer, owned->mapped, 0, NULL, NULL);
    }
    if (queue->work) clFinish(queue->work);
    for (size_t i = 0; i < queue->buffer_count; i++) clReleaseMemObject(queue->buffers[i].buffer);
    for (size_t i = 0; i < queue->kernel_count; i++) clReleaseKernel(queue->kernels[i].kernel);
    if (queue->uploads) clReleaseCommandQueue(queue->uploads);
    if (queue->work) clReleaseCommandQueue(queue->work);
    free(queue->buffers);
    free(queue->kernels);
    free(queue);
}

int queue_finish(struct queue *queue)
{
    return !queue->failed && succeeded(queue, clFinish(queue->work), "running kernels") ? 0 : -1;
}

static struct owned_buffer *allocate(struct queue *queue, size_t words, cl_mem_flags flags)
{
    if (queue->failed) return NULL;
    cl_int status;
    struct owned_buffer owned = {
        .buffer = clCreateBuffer(queue->device->context, flags, words * WORD, NULL, &status)};
    if (!succeeded(queue, status, "making a buffer")) return NULL;
    PUSH(queue->buffers, queue->buffer_count, queue->buffer_capacity, owned);
    return &queue->buffers[queue->buffer_count - 1];
}

cl_mem queue_buffer(struct queue *queue, size_t words)
{
    words = MAX(words, 1);
    struct owned_buffer *owned = allocate(queue, words, CL_MEM_READ_WRITE);
    if (!owned) return NULL;
    queue_clear(queue, owned->buffer, words);
    return owned->buffer;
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
    if (queue->failed) return -1;
    cl_int status = clEnqueueReadBuffer(queue->work, buffer, CL_TRUE, offset * WORD, words * WORD,
                                        to, 0, NULL, NULL);
    return succeeded(queue, status, "reading a buffer") ? 0 : -1;
}

struct mirror queue_mirror(struct queue *queue, size_t offset, size_t words, size_t spare)
{
    struct mirror mirror = {queue_buffer(queue, offset + words + spare), NULL, offset};
    words = MAX(words, 1);
    struct owned_buffer *pinned = allocate(queue, words, CL_MEM_ALLOC_HOST_PTR);
    if (!pinned) return mirror;
    cl_int status;
    /* Mapping waits for the buffer to be cleared, so no upload can overtake that. */
    pinned->mapped =
        clEnqueueMapBuffer(queue->work, pinned->buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                           words * WORD, 0, NULL, NULL, &status);
    if (succeeded(queue, status, "mapping a buffer"))
        mirror.host = memset(pinned->mapped, 0, words * WORD);
    return mirror;
}

void queue_upload(struct queue *queue, const struct mirror *mirror, size_t words)
{
    if (queue->failed || !words) return;
    cl_event done;
    cl_int status =
        clEnqueueWriteBuffer(queue->uploads, mirror->buffer, CL_FALSE, mirror->offset * WORD,
                             words * WORD, mirror->host, 0, NULL, &done);
    if (!succeeded(queue, status, "uploading")) return;
    succeeded(queue, clFlush(queue->uploads), "uploading");
    succeeded(queue, clEnqueueBarrierWithWaitList(queue->work, 1, &done, NULL), "uploading");
    clReleaseEvent(done);
}

void queue_download(struct queue *queue, const struct mirror *mirror, size_t words, cl_event *done)
{
    if (queue->failed) return;
    cl_int status =
        clEnqueueReadBuffer(queue->work, mirror->buffer, CL_FALSE, mirror->offset * WORD,
                            words * WORD, mirror->host, 0, NULL, done);
    if (succeeded(queue, status, "downloading"))
        succeeded(queue, clFlush(queue->work), "downloading");
}

void queue_mark(struct queue *queue, cl_event *done)
{
    if (*done) clReleaseEvent(*done);
    *done = NULL;
    if (!queue->failed && succeeded(queue, clEnqueueMarkerWithWaitList(queue->work, 0, NULL, done),
                                    "running kernels"))
        succeeded(queue, clFlush(queue->work), "running kernels");
}

int queue_await(struct queue *queue, cl_event *done)
{
    if (*done) {
        succeeded(queue, clWaitForEvents(1, done), "running kernels");
        clReleaseEvent(*done);
        *done = NULL;
    }
    return queue->failed ? -1 : 0;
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
    size_t team[] = {queue->team, 1, 1}, all[] = {grid.x * queue->team, grid.y, grid.z};
    cl_int status = clEnqueueNDRangeKernel(queue->work, kernel, 3, NULL, all, team, 0, NULL, NULL);
    succeeded(queue, status, name);
}
