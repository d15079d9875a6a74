#include "analysis/ldsc/files.h"

#include <glob.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <htslib/kstring.h>

#include "base/overwrite.h"
#include "base/text.h"

char *name_for_chromosome(const char *pattern, const char *chromosome)
{
    kstring_t name = KS_INITIALIZE;
    for (; *pattern; pattern++) {
        if (*pattern == '@' && *chromosome)
            kputs(chromosome, &name);
        else
            kputc(*pattern, &name);
    }
    return name.s ? name.s : xstrdup("");
}

char *chromosome_pattern(const char *prefix)
{
    return xformat("%s%s", prefix, strchr(prefix, '@') ? "" : "@");
}

/* ldsc reads .bz2 too. Such a file is found, so that opening it says what to do. */
static char *existing_file(const char *pattern, const char *chromosome, const char *suffix)
{
    static const char *const endings[] = {".gz", "", ".zst", ".bz2"};
    char *prefix = name_for_chromosome(pattern, chromosome), *path = NULL;
    for (size_t i = 0; !path && i < COUNT_OF(endings); i++) {
        path = xformat("%s%s%s", prefix, suffix, endings[i]);
        if (access(path, F_OK) == 0) break;
        free(path);
        path = NULL;
    }
    free(prefix);
    return path;
}

char *find_file(const char *pattern, const char *chromosome, const char *suffix)
{
    char *path = existing_file(pattern, chromosome, suffix);
    if (path) return path;
    char *prefix = name_for_chromosome(pattern, chromosome);
    report_error("cannot find %s%s, plain or with .gz", prefix, suffix);
    free(prefix);
    return NULL;
}

/* A shell pattern for all that `pattern` can name, and more. */
static char *wildcard_of(const char *pattern)
{
    kstring_t wildcard = KS_INITIALIZE;
    for (; *pattern; pattern++) {
        if (strchr("*?[\\", *pattern)) kputc('\\', &wildcard);
        kputc(*pattern == '@' ? '*' : *pattern, &wildcard);
    }
    kputc('*', &wildcard);
    return wildcard.s;
}

/* Add the text that stands for @ in `path`, if there is any. */
static void add_candidate(const char *pattern, const char *suffix, const char *path,
                          struct strings *candidates)
{
    const char *start = path + strcspn(pattern, "@");
    for (size_t length = 1; length <= strcspn(start, "/"); length++) {
        char *name = xformat("%.*s", (int)length, start);
        char *file = existing_file(pattern, name, suffix);
        if (file && !strcmp(file, path)) strings_add(candidates, name);
        free(file);
        free(name);
    }
}

static void list_candidates(const char *pattern, const char *suffix, struct strings *candidates)
{
    glob_t paths = {0};
    char *wildcard = wildcard_of(pattern);
    if (glob(wildcard, 0, NULL, &paths) == 0)
        for (size_t i = 0; i < paths.gl_pathc; i++)
            add_candidate(pattern, suffix, paths.gl_pathv[i], candidates);
    globfree(&paths);
    free(wildcard);
}

static bool matches(const char *expression, const char *text)
{
    regex_t compiled;
    if (regcomp(&compiled, expression, REG_EXTENDED | REG_NOSUB) != 0) return false;
    bool match = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return match;
}

static int compare_naturally(const void *a, const void *b)
{
    return compare_numbered(*(char *const *)a, *(char *const *)b);
}

/* Neighbours such as 6_old or "all" would count SNPs twice, so a name must look like a
 * chromosome's. Names such as scaffold_12 count only where there are no usual ones. */
static void keep_chromosomes(const struct strings *candidates, struct strings *found)
{
    static const char *const forms[] = {"^(chr|Chr)?([0-9]+[A-Za-z]?|[IVX]+|[YZW]|XY|MT?)$",
                                        "^[A-Za-z]+[_-]?[0-9]+(\\.[0-9]+)?$"};
    const char *form = forms[1];
    for (size_t i = 0; i < candidates->count; i++)
        if (matches(forms[0], candidates->items[i])) form = forms[0];
    for (size_t i = 0; i < candidates->count; i++) {
        const char *name = candidates->items[i];
        if (matches(form, name))
            strings_add(found, name);
        else
            report_note("\"%s\" is not taken for a chromosome, and its files are left out", name);
    }
}

int find_chromosomes(const char *pattern, const char *suffix, struct strings *found)
{
    if (!strchr(pattern, '@')) {
        strings_add(found, "");
        return 0;
    }
    struct strings candidates = {0};
    list_candidates(pattern, suffix, &candidates);
    keep_chromosomes(&candidates, found);
    strings_free(&candidates);
    if (!found->count)
        return fail("cannot find %s%s, plain or with .gz, for any chromosome @", pattern, suffix);
    qsort(found->items, found->count, sizeof(char *), compare_naturally);
    return 0;
}

int declare_suffixed(const char *prefix, const char *suffix)
{
    char *path = xformat("%s%s", prefix, suffix);
    int result = declare_output(path);
    free(path);
    return result;
}

struct output *open_suffixed(const char *prefix, const char *suffix)
{
    char *path = xformat("%s%s", prefix, suffix);
    struct output *out = output_open(path, OUTPUT_TEXT);
    free(path);
    return out;
}
