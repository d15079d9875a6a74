/* Apart from overwrite.c, so that libcoalpipe needs no reader of tables. */
#include <string.h>
#include <sys/stat.h>

#include "base/overwrite.h"
#include "base/table.h"

/* Empty if the file is not a table on disk, or has the column `unwanted`. */
static struct strings first_row(const char *path, const char *unwanted)
{
    struct strings row = {0};
    struct stat file;
    if (!path || !strcmp(path, "-") || stat(path, &file) < 0 || !S_ISREG(file.st_mode)) return row;
    struct table table;
    reading_own_output(true);
    report_mute(true);
    if (table_open(&table, path) == 0 && table_next(&table) > 0 && table_find(&table, unwanted) < 0)
        for (size_t i = 0; i < table.count; i++) strings_add(&row, table.fields[i]);
    table_close(&table);
    report_mute(false);
    reading_own_output(false);
    return row;
}

int expect_unlike_tables(const char *output, const char *const *inputs, size_t count,
                         const char *own_column)
{
    struct strings header = first_row(output, own_column);
    int result = 0;
    for (size_t i = 0; header.count && result == 0 && i < count; i++) {
        struct strings other = first_row(inputs[i], own_column);
        if (strings_equal(&header, &other))
            result = fail("will not overwrite %s: it is a table like the input %s; " FORGOTTEN_NAME,
                          output, inputs[i]);
        strings_free(&other);
    }
    strings_free(&header);
    return result;
}
