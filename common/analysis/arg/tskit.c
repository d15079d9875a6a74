#include "analysis/arg/tskit.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/embed.h"

extern char **environ; // NOLINT: not every system declares it

EMBED(arg_script, "common/analysis/arg/write_trees.py");

const char *tskit_python(void)
{
    const char *named = getenv("COALPIPE_PYTHON");
    return named && *named ? named : "python3";
}

/* Returns this process's end of a pipe, or NULL; *far is the other end. */
static FILE *open_pipe(bool writing, int *far)
{
    int ends[2];
    if (pipe(ends) < 0) return NULL;
    for (int k = 0; k < 2; k++) fcntl(ends[k], F_SETFD, FD_CLOEXEC);
    *far = ends[!writing];
    FILE *near = fdopen(ends[writing], writing ? "w" : "r");
    if (!near) close(ends[writing]);
    return near;
}

bool tskit_start(struct tskit *tskit)
{
    int input = -1, output = -1;
    *tskit = (struct tskit){0, open_pipe(true, &input), open_pipe(false, &output)};
    char *const words[] = {(char *)tskit_python(), "-c", (char *)arg_script, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (!tskit->requests || !tskit->replies ||
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) ||
        posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO) ||
        posix_spawnp(&tskit->process, words[0], &actions, NULL, words, environ))
        tskit->process = 0;
    posix_spawn_file_actions_destroy(&actions);
    close(input);
    close(output);
    char greeting[sizeof "tskit\n"];
    if (tskit->process && fgets(greeting, sizeof greeting, tskit->replies) &&
        !strcmp(greeting, "tskit\n"))
        return true;
    tskit_stop(tskit);
    return false;
}

void tskit_stop(struct tskit *tskit)
{
    if (tskit->requests) fclose(tskit->requests);
    if (tskit->replies) fclose(tskit->replies);
    if (tskit->process) waitpid(tskit->process, NULL, 0);
    *tskit = (struct tskit){0};
}

/* A failure shows when the reply does not come. */
static void send_part(struct tskit *tskit, const void *data, uint64_t size)
{
    fwrite(&size, sizeof size, 1, tskit->requests);
    if (size) fwrite(data, 1, size, tskit->requests);
}
#define SEND(array, count) send_part(tskit, array, (count) * sizeof *(array))

static void send_metadata(struct tskit *tskit, const struct metadata *metadata)
{
    SEND(metadata->text.data, metadata->text.size);
    SEND(metadata->ends, metadata->count);
}

static void send_tables(struct tskit *tskit, const struct tables *tables)
{
    void (*handler)(int) = signal(SIGPIPE, SIG_IGN);
    SEND(&tables->length, 1);
    SEND(tables->of_contig.data, tables->of_contig.size);
    SEND(tables->provenance.data, tables->provenance.size);
    send_metadata(tskit, &tables->populations);
    send_metadata(tskit, &tables->individuals);
    SEND(tables->nodes, tables->node_count);
    SEND(tables->edges, tables->edge_count);
    SEND(tables->sites, tables->site_count);
    send_metadata(tskit, &tables->of_sites);
    SEND(tables->mutations, tables->mutation_count);
    fflush(tskit->requests);
    signal(SIGPIPE, handler);
}

int tskit_write(struct tskit *tskit, const struct tables *tables, struct output *out)
{
    send_tables(tskit, tables);
    uint64_t left;
    bool whole = fread(&left, sizeof left, 1, tskit->replies) == 1;
    for (char buffer[1 << 16]; whole && left;) {
        size_t size = MIN(left, sizeof buffer);
        whole = fread(buffer, size, 1, tskit->replies) == 1;
        output_write(out, buffer, whole ? size : 0);
        left -= size;
    }
    return whole
               ? 0
               : fail("tskit did not write the trees of %s; --text needs no tskit", tables->contig);
}
