/* Command lines. A tool describes its options in a table, which also makes its --help.
 * Every tool gets --help, --version and -t/--threads. Misuse exits with status 2. */
#ifndef COALPIPE_BASE_CLI_H
#define COALPIPE_BASE_CLI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/memory.h"

#define COALPIPE_VERSION "0.3.0"

enum cli_type {
    CLI_IS_FLAG,
    CLI_IS_TEXT,
    CLI_IS_OUTPUT,
    CLI_IS_LIST,
    CLI_IS_INT,
    CLI_IS_REAL,
    CLI_IS_CHOICE
};

struct cli_option {
    char letter; /* 0 for none */
    const char *name, *argument, *help;
    enum cli_type type;
    union {
        bool *flag;
        const char **text;
        struct strings *list; /* the option may repeat; the caller frees the list */
        int64_t *integer;     /* 1e5, 100k and 2Mb are read too */
        double *real;
        int *choice; /* index into `argument`, which is spelt "one|two|three" */
    } to;
    double min, max;
};

// clang-format off
#define CLI_FLAG(letter, name, to, help) {letter, name, NULL, help, CLI_IS_FLAG, {.flag = (to)}, 0, 0}
#define CLI_TEXT(letter, name, argument, to, help) \
    {letter, name, argument, help, CLI_IS_TEXT, {.text = (to)}, 0, 0}
#define CLI_OUTPUT_FILE(letter, name, argument, to, help) \
    {letter, name, argument, help, CLI_IS_OUTPUT, {.text = (to)}, 0, 0}
#define CLI_LIST(letter, name, argument, to, help) \
    {letter, name, argument, help, CLI_IS_LIST, {.list = (to)}, 0, 0}
#define CLI_INT(letter, name, argument, to, min, max, help) \
    {letter, name, argument, help, CLI_IS_INT, {.integer = (to)}, min, max}
#define CLI_REAL(letter, name, argument, to, min, max, help) \
    {letter, name, argument, help, CLI_IS_REAL, {.real = (to)}, min, max}
#define CLI_CHOICE(letter, name, choices, to, help) \
    {letter, name, choices, help, CLI_IS_CHOICE, {.choice = (to)}, 0, 0}
#define CLI_END {0}
// clang-format on

#define CLI_OUTPUT(to)                                                                             \
    CLI_OUTPUT_FILE('o', "output", "FILE", to, "write here; .gz and .zst compress")
#define CLI_GENERATION_TIME(to)                                                                    \
    CLI_REAL(0, "generation-time", "YEARS", to, 1e-6, 1e4, "print times in years")

enum { CLI_ANY_NUMBER = -1 };

struct cli_tool {
    const char *name, *operands, *summary;
    int most_operands; /* or CLI_ANY_NUMBER */
    const struct cli_option *options;
};

struct cli_args {
    int threads;
    size_t count; /* of operands; a tool that takes some and is given none gets one, "-" */
    const char *const *operands;
    const char *command; /* the whole command line, quoted for a shell */
};

/* Parse the command line and prepare the process: the name in messages, and SIGPIPE. Values keep
 * their defaults unless given; only a list takes several different values. Operands are declared as
 * inputs, and standard output and every CLI_OUTPUT_FILE as outputs; see overwrite.h. */
struct cli_args cli_parse(const struct cli_tool *tool, int argc, char **argv);

_Noreturn void cli_misuse(const char *format, ...) PRINTF_LIKE(1);

/* The exit status for a function's result of 0 or -1. */
static inline int cli_status(int result)
{
    return result < 0 ? 1 : 0;
}

#endif
