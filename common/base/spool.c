#include "base/spool.h"

#include "base/report.h"
#include "base/temporary.h"

int spool_open(struct spool *spool)
{
    spool->file = temporary_open();
    return spool->file ? 0 : fail("cannot make a temporary file in TMPDIR: %m");
}

void spool_close(struct spool *spool)
{
    if (spool->file) fclose(spool->file);
    spool->file = NULL;
}

void spool_write(struct spool *spool, const void *bytes, size_t size)
{
    fwrite(bytes, 1, size, spool->file);
}

bool spool_read(struct spool *spool, void *bytes, size_t size)
{
    return fread(bytes, 1, size, spool->file) == size;
}

int spool_status(const struct spool *spool)
{
    return ferror(spool->file) ? fail("cannot use a temporary file in TMPDIR: %m") : 0;
}

int spool_rewind(struct spool *spool)
{
    if (fflush(spool->file) != 0 || ferror(spool->file)) return spool_status(spool);
    return fseek(spool->file, 0, SEEK_SET) == 0 ? 0 : fail("cannot reread a temporary file: %m");
}
