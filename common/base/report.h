/* Messages for the user, on stderr, as "program: message".
 * Whoever detects an error reports it, once, and returns -1 or NULL; callers only pass that on. */
#ifndef COALPIPE_BASE_REPORT_H
#define COALPIPE_BASE_REPORT_H

#include <stdbool.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

void report_set_program(const char *name);
const char *report_program(void);

/* In these and in `fail`, and nowhere else, %m stands for the text of errno. */
void report_error(const char *format, ...) PRINTF_LIKE(1);
void report_warning(const char *format, ...) PRINTF_LIKE(1);
void report_note(const char *format, ...) PRINTF_LIKE(1);

/* Drop this thread's messages, while it tries something whose failure is no error. */
void report_mute(bool mute);

/* Report an error and yield -1: `return fail("%s is empty", path);` */
#define fail(...) (report_error(__VA_ARGS__), -1)

/* If stderr is a terminal, draw a bar that is `fraction` full, at most a few times a second.
 * Any message, and the end of the program, erases it. */
void report_progress(const char *label, double fraction);

#endif
