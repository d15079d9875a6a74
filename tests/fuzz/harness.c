#include <fcntl.h>
#include <ftw.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/overwrite.h"
#include "fuzz/targets.h"

static const struct target {
    const char *option;
    fuzz_target *run;
} TARGETS[] = {{"--target=stream", fuzz_stream}, {"--target=summary", fuzz_summary},
               {"--target=model", fuzz_model},   {"--target=flow", fuzz_flow},
               {"--target=map", fuzz_map},       {"--target=history", fuzz_history},
               {"--target=plink", fuzz_plink},   {"--target=ldsc", fuzz_ldsc},
               {"--target=vcf", fuzz_vcf}};

static fuzz_target *chosen;
static char *folder;
static int home; /* the folder that libFuzzer's paths start from */

void insisted(const char *condition)
{
    report_error("this does not hold: %s", condition);
    abort();
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    for (int i = 1; i < *argc; i++)
        for (size_t t = 0; t < COUNT_OF(TARGETS); t++)
            if (!strcmp((*argv)[i], TARGETS[t].option)) chosen = TARGETS[t].run;
    if (!chosen) {
        report_error("choose a target, as in %s", TARGETS[0].option);
        exit(2);
    }
    const char *temporary = getenv("TMPDIR");
    folder = xformat("%s/coalpipe-fuzz-XXXXXX", temporary ? temporary : P_tmpdir);
    home = open(".", O_RDONLY | O_DIRECTORY);
    INSIST(home >= 0 && mkdtemp(folder));
    atexit(remove_folder);
    return 0;
}

bool target_reads_streams(void)
{
    return chosen == fuzz_stream || chosen == fuzz_summary;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size) return 0;
    INSIST(chdir(folder) == 0);
    chosen((struct input){data[0], data + 1, size - 1});
    INSIST(fchdir(home) == 0);
    return 0;
}

void write_file(const char *name, const void *data, size_t size)
{
    unlink(name); /* some file systems flush a file that is truncated and written again */
    int fd = open(name, O_WRONLY | O_CREAT, 0600);
    INSIST(fd >= 0 && write(fd, data, size) == (ssize_t)size && close(fd) == 0);
}

size_t write_parts(struct input input, const char *const *names, size_t count)
{
    const uint8_t *at = input.data, *end = at + input.size;
    size_t parts = 1;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *mark =
            i + 1 < count ? memmem(at, (size_t)(end - at), PART_MARK, strlen(PART_MARK)) : NULL;
        write_file(names[i], at, (size_t)((mark ? mark : end) - at));
        at = mark ? mark + strlen(PART_MARK) : end;
        parts += mark != NULL;
    }
    return parts;
}

/* build.mk renames each tool's main. */
typedef int tool_main(int argc, char **argv);
tool_main main_vcf2pairs, main_gsmc_forward, main_gsmc_backward, main_datevar, main_tmrca_scan,
    main_tmrca_tree, main_pairs_view, main_ldsc_annot, main_ldsc_score, main_ldsc_h2,
    main_tmrca_segments, main_tmrca_arg, main_tmrca_history, main_selectvar;

static tool_main *tool_called(const char *name)
{
    static const struct {
        const char *name;
        tool_main *run;
    } tools[] = {{"vcf2pairs", main_vcf2pairs},           {"gsmc-forward", main_gsmc_forward},
                 {"gsmc-backward", main_gsmc_backward},   {"datevar", main_datevar},
                 {"tmrca-scan", main_tmrca_scan},         {"tmrca-tree", main_tmrca_tree},
                 {"pairs-view", main_pairs_view},         {"ldsc-annot", main_ldsc_annot},
                 {"ldsc-score", main_ldsc_score},         {"ldsc-h2", main_ldsc_h2},
                 {"tmrca-segments", main_tmrca_segments}, {"tmrca-arg", main_tmrca_arg},
                 {"tmrca-history", main_tmrca_history},   {"selectvar", main_selectvar}};
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (!strcmp(tools[i].name, name)) return tools[i].run;
    insisted("the tool is linked");
}

bool tool_succeeds(const char *command)
{
    enum { MOST_WORDS = 32 };
    char *text = xstrdup(command), *words[MOST_WORDS + 1] = {0}, *rest = text;
    int count = 0;
    do words[count++] = strsep(&rest, " ");
    while (rest && count < MOST_WORDS);

    unlink("out");
    int saved = dup(STDOUT_FILENO), out = open("out", O_WRONLY | O_CREAT, 0600);
    INSIST(saved >= 0 && out >= 0 && dup2(out, STDOUT_FILENO) >= 0 && close(out) == 0);
    optind = 0; /* getopt starts afresh */
    int status = tool_called(words[0])(count, words);
    forget_declared_files();
    INSIST(dup2(saved, STDOUT_FILENO) >= 0 && close(saved) == 0);
    free(text);
    return status == 0;
}

bool printed_non_finite(void)
{
    FILE *out = fopen("out", "r");
    INSIST(out);
    bool found = false;
    for (char field[8]; !found && fscanf(out, "%7s", field) == 1;) {
        const char *size = field + (*field == '-');
        found = !strcmp(size, "NA") || !strcmp(size, "nan") || !strcmp(size, "inf");
    }
    fclose(out);
    return found;
}
