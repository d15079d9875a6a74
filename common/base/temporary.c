#include "base/temporary.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"

char *temporary_template(void)
{
    const char *folder = getenv("TMPDIR");
    return xformat("%s/coalpipe.XXXXXX", folder && *folder ? folder : P_tmpdir);
}

/* tmpfile ignores TMPDIR. */
FILE *temporary_open(void)
{
    char *path = temporary_template();
    int fd = mkstemp(path);
    FILE *file = fd >= 0 && unlink(path) == 0 ? fdopen(fd, "w+") : NULL;
    free(path);
    return file;
}
