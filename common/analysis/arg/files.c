#include "analysis/arg/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "analysis/arg/text.h"
#include "base/staged_file.h"

static const char TREES[] = ".trees", NOWHERE[] = "/dev/null";

/* Where .trees starts in the last part of the path, or else its end. */
static const char *suffix_of(const char *path)
{
    const char *slash = strrchr(path, '/'), *suffix = path + strlen(path);
    for (const char *at = slash ? slash : path; (at = strstr(at, TREES)); at++) suffix = at;
    return suffix;
}

/* As in a URL, so that no contig's name is a path, or is taken for another's. */
static void append_escaped(struct bytes *name, const char *contig)
{
    for (; *contig; contig++) {
        char escaped[sizeof "%FF"] = {*contig};
        if (!isalnum((uint8_t)*contig) && !strchr("._-", *contig))
            snprintf(escaped, sizeof escaped, "%%%02X", (uint8_t)*contig);
        bytes_append(name, escaped, strlen(escaped));
    }
}

/* STEM[.CONTIG].trees, or STEM[.CONTIG].TABLE.txt, with whatever followed .trees. */
static char *file_name(const char *path, const char *contig, const char *table)
{
    if (!strcmp(path, NOWHERE)) return xstrdup(path);
    const char *suffix = suffix_of(path);
    struct bytes stem = {0};
    bytes_append(&stem, path, (size_t)(suffix - path));
    if (contig) {
        bytes_append(&stem, ".", 1);
        append_escaped(&stem, contig);
    }
    bytes_append(&stem, "", 1);
    char *name =
        table ? xformat("%s.%s.txt%s", stem.data, table, *suffix ? suffix + strlen(TREES) : "")
              : xformat("%s%s", stem.data, suffix);
    free(stem.data);
    return name;
}

/* Can no file be put beside it? Standard output may be a regular file under another name. */
static bool is_stream(const char *path)
{
    struct stat status;
    if (!strcmp(path, "-") || !strcmp(path, "/dev/stdout") || strstr(path, "/dev/fd/") == path)
        return true;
    return strcmp(path, NOWHERE) != 0 && stat(path, &status) == 0 && !S_ISREG(status.st_mode);
}

int arg_files_open(struct arg_files *files, const char *path, bool as_text)
{
    if (!path) path = "-";
    staged_group_begin();
    *files = (struct arg_files){.path = path, .is_stream = is_stream(path)};
    if (as_text)
        return files->is_stream ? fail("text tables are several files: name them with -o") : 0;
    if (tskit_start(&files->tskit)) return 0;
    if (files->is_stream)
        return fail("%s cannot import tskit: run \"pip install tskit\", or give -o FILE for its "
                    "text tables",
                    tskit_python());
    char *name = file_name(path, NULL, "*");
    report_warning("%s cannot import tskit, so its text tables are written instead, as %s; for a "
                   ".trees file, run \"pip install tskit\"",
                   tskit_python(), name);
    free(name);
    return 0;
}

static int write_text(const char *path, const char *contig, const struct tables *tables)
{
    int result = 0;
    for (size_t t = 0; result == 0 && t < TEXT_TABLE_COUNT; t++) {
        char *name = file_name(path, contig, TEXT_TABLES[t].name);
        struct output *out = output_open(name, OUTPUT_TEXT);
        if (out) TEXT_TABLES[t].write(out, tables);
        result = output_close(out, 0);
        free(name);
    }
    return result;
}

int arg_files_write(struct arg_files *files, const struct tables *tables, bool several)
{
    if (several && files->is_stream)
        return fail(
            "there are several contigs, and each needs a file: name them with -o, or choose "
            "one with vcf2pairs -r");
    const char *contig = several ? tables->contig : NULL;
    if (!files->tskit.process) return write_text(files->path, contig, tables);
    char *name = file_name(files->path, contig, NULL);
    struct output *out = output_open(name, OUTPUT_BINARY);
    int result = output_close(out, out ? tskit_write(&files->tskit, tables, out) : -1);
    free(name);
    return result;
}

int arg_files_close(struct arg_files *files, int result)
{
    tskit_stop(&files->tskit);
    return staged_group_finish(result);
}
