#include "base/cli.h"

#include <getopt.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/overwrite.h"
#include "base/shell.h"

enum { MOST_OPTIONS = 96, FIRST_CODE = 256, HELP_COLUMN = 30, MOST_THREADS = 1024 };

void cli_misuse(const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    report_error("%s (see %s --help)", text, report_program());
    exit(2);
}

static _Noreturn void exit_after_printing(void)
{
    exit(fflush(stdout) == 0 ? 0 : cli_status(fail("cannot write standard output: %m")));
}

static void print_help(const struct cli_tool *tool, const struct cli_option *options, size_t count)
{
    printf("Usage: %s [OPTIONS] %s\n%s\n\n", tool->name, tool->operands, tool->summary);
    for (const struct cli_option *o = options; o < options + count; o++) {
        int width = o->letter ? printf("  -%c, ", o->letter) : printf("      ");
        width += printf("--%s %s", o->name, o->argument ? o->argument : "");
        if (width >= HELP_COLUMN) {
            putchar('\n');
            width = 0;
        }
        printf("%*s%s\n", HELP_COLUMN - width, "", o->help);
    }
    printf("\nThe manual is %s(1); coalpipe(7) is the tour.\n", tool->name);
}

static double number_in_range(const struct cli_option *option, const char *text)
{
    double value;
    bool whole = option->type == CLI_IS_INT;
    if (!parse_quantity(text, &value) || (whole && fabs(value - round(value)) > 1e-6))
        cli_misuse("--%s takes a %snumber, not \"%s\"", option->name, whole ? "whole " : "", text);
    if (value < option->min || value > option->max)
        cli_misuse("--%s must lie between %g and %g, not %s", option->name, option->min,
                   option->max, text);
    return value;
}

static int choice_index(const struct cli_option *option, const char *text)
{
    const char *choice = option->argument;
    for (int index = 0; *choice; index++) {
        size_t length = strcspn(choice, "|");
        if (strlen(text) == length && !strncmp(choice, text, length)) return index;
        choice += length + (choice[length] == '|');
    }
    cli_misuse("--%s takes one of %s, not \"%s\"", option->name, option->argument, text);
}

static void store(const struct cli_option *option, const char *text)
{
    switch (option->type) {
    case CLI_IS_FLAG: *option->to.flag = true; break;
    case CLI_IS_TEXT:
    case CLI_IS_OUTPUT: *option->to.text = text; break;
    case CLI_IS_LIST: strings_add(option->to.list, text); break;
    case CLI_IS_INT: *option->to.integer = llround(number_in_range(option, text)); break;
    case CLI_IS_REAL: *option->to.real = number_in_range(option, text); break;
    case CLI_IS_CHOICE: *option->to.choice = choice_index(option, text); break;
    }
}

/* Options from `vcf2pairs --estimate` may repeat a user's own, in another spelling. */
static bool same_value(const struct cli_option *option, const char *a, const char *b)
{
    if (option->type != CLI_IS_INT && option->type != CLI_IS_REAL) return !strcmp(a, b);
    return number_in_range(option, a) == number_in_range(option, b);
}

static void read_options(const struct cli_option *options, size_t count, int argc, char **argv)
{
    struct option longs[MOST_OPTIONS + 1] = {0};
    char shorts[2 * MOST_OPTIONS + 2] = ":", *next_short = shorts + 1;
    for (size_t i = 0; i < count; i++) {
        const struct cli_option *o = &options[i];
        int code = o->letter ? o->letter : FIRST_CODE + (int)i;
        longs[i] = (struct option){o->name, o->argument ? required_argument : no_argument, 0, code};
        if (o->letter) *next_short++ = o->letter;
        if (o->letter && o->argument) *next_short++ = ':';
    }
    const char *given[MOST_OPTIONS] = {0};
    for (int code; (code = getopt_long(argc, argv, shorts, longs, NULL)) != -1;) {
        size_t i = 0;
        while (i < count && longs[i].val != code) i++;
        if (code == ':') cli_misuse("%s needs a value", argv[optind - 1]);
        if (i == count && optopt > 0 && optopt < FIRST_CODE)
            cli_misuse("unknown option -%c", optopt);
        if (i == count) cli_misuse("unknown or ambiguous option %s", argv[optind - 1]);
        if (given[i] && options[i].type != CLI_IS_LIST &&
            !same_value(&options[i], given[i], optarg))
            cli_misuse("--%s is given twice, with different values", options[i].name);
        given[i] = options[i].argument ? optarg : NULL;
        store(&options[i], optarg);
    }
}

static int declare_files(const struct cli_option *options, char *const *operands)
{
    for (; *operands; operands++)
        if (declare_input(*operands) < 0) return -1;
    for (const struct cli_option *o = options; o->name; o++)
        if (o->type == CLI_IS_OUTPUT && declare_output(*o->to.text) < 0) return -1;
    return declare_output(NULL);
}

struct cli_args cli_parse(const struct cli_tool *tool, int argc, char **argv)
{
    static const char *const standard_input[] = {"-"};
    report_set_program(tool->name);
    signal(SIGPIPE, SIG_DFL); /* a parent may have ignored it, and `| head` must stay quiet */
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then an ordinary write error */
    reuse_freed_memory();
    const char *command = shell_command(tool->name, argc, argv);

    int64_t threads = 1;
    bool help = false, version = false;
    const struct cli_option common[] = {
        CLI_INT('t', "threads", "N", &threads, 1, MOST_THREADS, "threads to use (default 1)"),
        CLI_FLAG('h', "help", &help, "print this help"),
        CLI_FLAG(0, "version", &version, "print the version"),
    };
    struct cli_option options[MOST_OPTIONS];
    size_t count = 0;
    for (; tool->options[count].name; count++) options[count] = tool->options[count];
    for (size_t i = 0; i < COUNT_OF(common); i++) options[count++] = common[i];
    read_options(options, count, argc, argv);

    if (help) print_help(tool, options, count);
    if (version) printf("%s (coalpipe) %s\n", tool->name, COALPIPE_VERSION);
    if (help || version) exit_after_printing();

    int operands = argc - optind;
    if (tool->most_operands != CLI_ANY_NUMBER && operands > tool->most_operands)
        cli_misuse("unexpected argument \"%s\"", argv[optind + tool->most_operands]);
    if (declare_files(tool->options, argv + optind) < 0) exit(1);
    if (operands == 0 && tool->most_operands != 0)
        return (struct cli_args){(int)threads, 1, standard_input, command};
    return (struct cli_args){(int)threads, (size_t)operands, (const char *const *)argv + optind,
                             command};
}
