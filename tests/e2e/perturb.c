/* perturb PROGRAM WEIGHTS...: print the program, with every number of those embedded files changed
 * by a few percent. The first four bytes of each stay, since they may be a layout's number. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *read_whole(const char *path, size_t *size)
{
    enum { MOST = 1 << 27 };
    FILE *file = fopen(path, "rb");
    char *data = malloc(MOST);
    if (!file || !data) abort();
    *size = fread(data, 1, MOST, file);
    fclose(file);
    return data;
}

int main(int argc, char **argv)
{
    size_t size, length;
    char *program = read_whole(argv[1], &size);
    for (int i = 2; i < argc; i++) {
        char *weights = read_whole(argv[i], &length);
        char *found = memmem(program, size, weights, length);
        for (size_t at = sizeof(float); found && at < length; at += sizeof(float)) {
            float weight;
            memcpy(&weight, found + at, sizeof weight);
            weight *= at % 3 ? 1.04F : 0.92F;
            memcpy(found + at, &weight, sizeof weight);
        }
        free(weights);
    }
    size_t written = fwrite(program, 1, size, stdout);
    free(program);
    return written != size;
}
