#include "base/npy.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <htslib/hts_endian.h>

#include "base/memory.h"
#include "base/overwrite.h"

static const char MAGIC[] = "\223NUMPY";
enum { MAGIC_SIZE = sizeof MAGIC - 1, VERSION_SIZE = 2, WRITTEN_HEADER_SIZE = 128 };

void npy_write_header(struct output *out, uint64_t rows, uint64_t columns)
{
    enum { TEXT_SIZE = WRITTEN_HEADER_SIZE - MAGIC_SIZE - VERSION_SIZE - 2 };
    const uint8_t version_and_size[] = {1, 0, TEXT_SIZE, 0};
    char *text =
        xformat("{'descr': '<f4', 'fortran_order': False, 'shape': (%" PRIu64 ", %" PRIu64 "), }",
                rows, columns);
    output_write(out, MAGIC, MAGIC_SIZE);
    output_write(out, version_and_size, sizeof version_and_size);
    output_printf(out, "%-*s\n", TEXT_SIZE - 1, text);
    free(text);
}

static int map_file(struct npy *npy, const char *path)
{
    if (declare_input(path) < 0) return -1;
    struct stat status;
    int fd = open(path, O_RDONLY), result = 0;
    if (fd < 0) return fail("cannot read %s: %m", path);
    if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size < 12)
        result = fail("%s is not a .npy file on disk", path);
    if (result == 0) {
        npy->size = (size_t)status.st_size;
        void *mapping = mmap(NULL, npy->size, PROT_READ, MAP_PRIVATE, fd, 0);
        if (mapping == MAP_FAILED) result = fail("cannot read %s: %m", path);
        if (result == 0) npy->mapping = mapping;
    }
    close(fd);
    return result;
}

/* What follows the key's colon in the header's dictionary, or "". */
static const char *entry(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found ? found + strlen(key) + strspn(found + strlen(key), "'\": ") : "";
}

static bool read_shape(const char *text, size_t *rows, size_t *columns)
{
    char *end;
    if (*text != '(') return false;
    *rows = strtoull(text + 1, &end, 10);
    if (*end != ',') return false;
    *columns = strtoull(end + 1, &end, 10);
    return end[strspn(end, ", ")] == ')' && *rows && *columns;
}

static int read_dictionary(struct npy *npy, const char *text, size_t data_size, const char *path)
{
    const char *type = entry(text, "descr");
    if (strncmp(type, "<f4", 3) != 0 && strncmp(type, "<f8", 3) != 0)
        return fail("%s holds neither float32 nor float64: save it with .astype(float)", path);
    if (!read_shape(entry(text, "shape"), &npy->rows, &npy->columns))
        return fail("%s is not an array of pairs by positions", path);
    npy->item_size = (size_t)(type[2] - '0');
    if (data_size / npy->item_size / npy->rows < npy->columns) return fail("%s is truncated", path);
    bool by_columns = *entry(text, "fortran_order") == 'T';
    npy->row_step = npy->item_size * (by_columns ? 1 : npy->columns);
    npy->column_step = npy->item_size * (by_columns ? npy->rows : 1);
    return 0;
}

int npy_open(struct npy *npy, const char *path)
{
    *npy = (struct npy){0};
    if (map_file(npy, path) < 0) return -1;
    const uint8_t *file = npy->mapping, *size_field = file + MAGIC_SIZE + VERSION_SIZE;
    if (memcmp(file, MAGIC, MAGIC_SIZE) != 0) return fail("%s is not a .npy file", path);
    bool first_version = file[MAGIC_SIZE] == 1;
    size_t text_size = first_version ? le_to_u16(size_field) : le_to_u32(size_field);
    const uint8_t *text = size_field + (first_version ? 2 : 4);
    size_t left = npy->size - (size_t)(text - file);
    if (text_size > left) return fail("%s is truncated", path);
    npy->values = text + text_size;
    char *copy = xformat("%.*s", (int)MIN(text_size, UINT16_MAX), (const char *)text);
    int result = read_dictionary(npy, copy, left - text_size, path);
    free(copy);
    return result;
}

void npy_close(struct npy *npy)
{
    if (npy->mapping) munmap(npy->mapping, npy->size);
    *npy = (struct npy){0};
}

double npy_value(const struct npy *npy, size_t row, size_t column)
{
    const uint8_t *at = npy->values + row * npy->row_step + column * npy->column_step;
    return npy->item_size == sizeof(float) ? le_to_float(at) : le_to_double(at);
}
