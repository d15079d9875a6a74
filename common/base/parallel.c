#include "base/parallel.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"

/* As is usual with glibc. Threads get 512 kB on macOS and 128 kB with musl. */
enum { STACK_SIZE = 8 << 20 };

struct worker {
    pthread_t thread;
    int index;
    void (*run)(void *shared, int index);
    void *shared;
};

static void *start_worker(void *argument)
{
    struct worker *worker = argument;
    worker->run(worker->shared, worker->index);
    return NULL;
}

/* Work is claimed dynamically, so if the system refuses a thread the others do its share.
 * Returns how many there were. */
static int run_workers(int threads, void (*run)(void *, int), void *shared)
{
    struct worker *workers = NEW(struct worker, (size_t)threads);
    pthread_attr_t stack;
    pthread_attr_init(&stack);
    pthread_attr_setstacksize(&stack, STACK_SIZE);
    int started = 1;
    for (; started < threads; started++) {
        workers[started] = (struct worker){.index = started, .run = run, .shared = shared};
        if (pthread_create(&workers[started].thread, &stack, start_worker, &workers[started]))
            break;
    }
    pthread_attr_destroy(&stack);
    run(shared, 0);
    for (int i = 1; i < started; i++) pthread_join(workers[i].thread, NULL);
    free(workers);
    return started;
}

static void do_nothing(void *shared, int worker)
{
    (void)shared, (void)worker;
}

int parallel_room(int threads)
{
    return run_workers(threads, do_nothing, NULL);
}

/* ThreadSanitizer sees a race only between items that are in hand at once, so under it no worker
 * may finish a short job before the others have started. */
static void let_others_claim(void)
{
#ifdef __SANITIZE_THREAD__
    usleep(1000);
#endif
}

struct pipeline_run {
    const struct pipeline *steps;
    void *context;
    pthread_mutex_t taking, handing_in;
    pthread_cond_t turn_passed;
    size_t taken, handed_in;
    bool drained;
    atomic_bool failed;
};

static void hand_in_turn(struct pipeline_run *run, int worker, size_t ticket)
{
    pthread_mutex_lock(&run->handing_in);
    while (run->handed_in != ticket) pthread_cond_wait(&run->turn_passed, &run->handing_in);
    if (!run->failed && run->steps->hand_in(run->context, worker) < 0) run->failed = true;
    run->handed_in++;
    pthread_cond_broadcast(&run->turn_passed);
    pthread_mutex_unlock(&run->handing_in);
}

static void run_pipeline(void *shared, int worker)
{
    struct pipeline_run *run = shared;
    for (;;) {
        pthread_mutex_lock(&run->taking);
        int got = run->drained || run->failed ? 0 : run->steps->take(run->context, worker);
        size_t ticket = run->taken++;
        if (got <= 0) run->drained = true;
        pthread_mutex_unlock(&run->taking);
        let_others_claim();

        if (got < 0 || (got > 0 && run->steps->work(run->context, worker) < 0)) run->failed = true;
        if (got <= 0) return;
        if (run->steps->hand_in) hand_in_turn(run, worker, ticket);
    }
}

int parallel_pipeline(int threads, const struct pipeline *steps, void *context)
{
    struct pipeline_run run = {.steps = steps,
                               .context = context,
                               .taking = PTHREAD_MUTEX_INITIALIZER,
                               .handing_in = PTHREAD_MUTEX_INITIALIZER,
                               .turn_passed = PTHREAD_COND_INITIALIZER};
    run_workers(threads, run_pipeline, &run);
    return run.failed ? -1 : 0;
}

struct loop {
    void (*body)(void *, int, size_t);
    void *context;
    size_t count;
    atomic_size_t next;
};

static void run_loop(void *shared, int worker)
{
    struct loop *loop = shared;
    for (size_t i; (i = loop->next++) < loop->count;) {
        let_others_claim();
        loop->body(loop->context, worker, i);
    }
}

void parallel_for(int threads, size_t count, void (*body)(void *, int, size_t), void *context)
{
    struct loop loop = {.body = body, .context = context, .count = count};
    run_workers((int)MIN((size_t)threads, count), run_loop, &loop);
}
