/* Pages that are lent to a pipe must reach its reader unchanged, however slow that is. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/pipe.h"
#include "base/random.h"
#include "support/unit.h"

enum { WORDS = 1 << 21, LONGEST_WRITE = 3 << 19 };

/* Exits with whether any pages were lent. */
static _Noreturn void write_counting(int fd)
{
    uint32_t *words = NEW(uint32_t, WORDS);
    for (uint32_t i = 0; i < WORDS; i++) words[i] = i;
    struct pipe_pages pages = {0};
    struct random random = {1};
    pipe_widen(fd);
    for (size_t done = 0, all = WORDS * sizeof *words; done < all;) {
        size_t most = 1 + (random_below(&random, LONGEST_WRITE) >> random_below(&random, 8));
        size_t size = MIN(most, all - done);
        char *from = (char *)words + done;
        const struct iovec parts[] = {{from, size / 3}, {from + size / 3, size - size / 3}};
        ssize_t sent = pipe_writev(&pages, fd, parts, COUNT_OF(parts));
        if (sent <= 0) _exit(2);
        done += (size_t)sent;
    }
    bool lent = pages.ring != NULL;
    pipe_pages_free(&pages);
    _exit(lent);
}

static bool lends_and_arrives_whole(bool promised)
{
    int ends[2], status;
    assert_int_equal(pipe(ends), 0);
    pid_t writer = fork();
    if (!writer) write_counting(ends[1]);
    close(ends[1]);
    if (promised) pipe_promise_to_copy(ends[0]);
    uint32_t *words = NEW(uint32_t, WORDS + 1), wrong = 0;
    size_t done = 0;
    for (ssize_t got = 1; got > 0; done += (size_t)MAX(got, 0)) {
        usleep(100); /* so that the pipe is full */
        got = read(ends[0], (char *)words + done, MIN(40009, (WORDS + 1) * sizeof *words - done));
    }
    for (uint32_t i = 0; i < WORDS; i++) wrong += words[i] != i;
    free(words);
    close(ends[0]);
    assert_int_equal(done, WORDS * sizeof *words);
    assert_int_equal(wrong, 0);
    assert_true(waitpid(writer, &status, 0) == writer && WIFEXITED(status));
    assert_in_range(WEXITSTATUS(status), 0, 1);
    return WEXITSTATUS(status);
}

static void pages_are_lent_only_to_a_reader_that_copies_them(void **state)
{
    (void)state;
    assert_false(lends_and_arrives_whole(false));
    if (!lends_and_arrives_whole(true)) skip(); /* this system has no such loans */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pages_are_lent_only_to_a_reader_that_copies_them)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
