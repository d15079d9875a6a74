#include "base/report.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };
static const double BAR_INTERVAL = 0.25; /* seconds */
static const char ERASE_LINE[] = "\r\033[K";

static const char *program = "coalpipe";
static pthread_mutex_t printing = PTHREAD_MUTEX_INITIALIZER;
static bool bar_shown; /* guarded by `printing` */
static _Thread_local bool muted;

/* Also at exit. */
__attribute__((destructor)) static void erase_bar(void)
{
    if (bar_shown) fputs(ERASE_LINE, stderr);
    bar_shown = false;
}

void report_set_program(const char *name)
{
    program = name;
}

const char *report_program(void)
{
    return program;
}

void report_mute(bool mute)
{
    muted = mute;
}

/* Not every printf knows %m. A format may have one. */
static const char *with_reason(const char *format, char *room, size_t size)
{
    for (const char *at = format; (at = strchr(at, '%')) && at[1]; at += 2) {
        if (at[1] != 'm') continue;
        snprintf(room, size, "%.*s%s%s", (int)(at - format), format, strerror(errno), at + 2);
        return room;
    }
    return format;
}

/* One write a message, so that the stages of a pipe do not interleave theirs. Control characters
 * from a file must not reach the terminal. */
static void report(const char *kind, const char *format, va_list arguments)
{
    if (muted) return;
    char text[2048], full_format[2048];
    vsnprintf(text, sizeof text, with_reason(format, full_format, sizeof full_format), arguments);
    for (char *c = text; *c; c++)
        if ((unsigned char)*c < ' ' && *c != '\n' && *c != '\t') *c = '?';
    pthread_mutex_lock(&printing);
    erase_bar();
    fprintf(stderr, "%s: %s%s\n", program, kind, text);
    pthread_mutex_unlock(&printing);
}

#define DEFINE_REPORTER(name, kind)                                                                \
    void name(const char *format, ...)                                                             \
    {                                                                                              \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        report(kind, format, arguments);                                                           \
        va_end(arguments);                                                                         \
    }
DEFINE_REPORTER(report_error, "error: ")
DEFINE_REPORTER(report_warning, "warning: ")
DEFINE_REPORTER(report_note, "")

void report_progress(const char *label, double fraction)
{
    static double next_draw;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + 1e-9 * (double)clock.tv_nsec;

    pthread_mutex_lock(&printing);
    if (now >= next_draw) {
        /* The first call only starts the clock: short runs draw nothing. */
        if (next_draw > 0 && isatty(STDERR_FILENO)) {
            char bar[BAR_WIDTH + 1] = {0};
            fraction = fmin(fmax(fraction, 0), 1);
            for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i + 0.5 < fraction * BAR_WIDTH ? '#' : '.';
            fprintf(stderr, "%s%s [%s] %3.0f%% %.40s", ERASE_LINE, program, bar, 100 * fraction,
                    label);
            bar_shown = true;
        }
        next_draw = now + BAR_INTERVAL;
    }
    pthread_mutex_unlock(&printing);
}
