#include "input/map_layout.h"

#include <string.h>
#include <strings.h>

#include "base/number.h"

enum meaning { MEANS_NOTHING, MEANS_CONTIG, MEANS_POSITION, MEANS_RATE, MEANS_DISTANCE, MEANINGS };

static enum meaning meaning_of(const char *heading)
{
    if (strcasestr(heading, "rate") || strcasestr(heading, "/Mb")) return MEANS_RATE;
    if (strcasestr(heading, "cM") || strcasestr(heading, "map") || strcasestr(heading, "morgan") ||
        strcasestr(heading, "gpos") || strcasestr(heading, "genetic"))
        return MEANS_DISTANCE;
    if (strcasestr(heading, "pos") || strcasestr(heading, "bp")) return MEANS_POSITION;
    if (strcasestr(heading, "chr") || strcasestr(heading, "contig")) return MEANS_CONTIG;
    return MEANS_NOTHING;
}

static bool from_header(struct map_layout *layout, const struct table *table)
{
    size_t column[MEANINGS] = {0}, found[MEANINGS] = {0};
    size_t first = !strcmp(table->fields[0], "#");
    for (size_t i = first; i < table->count; i++) {
        enum meaning meaning = meaning_of(table->fields[i]);
        column[meaning] = i - first;
        found[meaning]++;
    }
    if (found[MEANS_POSITION] != 1 || found[MEANS_DISTANCE] != 1) return false;
    const char *unit = table->fields[first + column[MEANS_DISTANCE]];
    bool morgans = strcasestr(unit, "(M)") || !strncasecmp(unit, "morgan", 6);
    *layout = (struct map_layout){.contig = found[MEANS_CONTIG] ? column[MEANS_CONTIG] : NO_COLUMN,
                                  .position = column[MEANS_POSITION],
                                  .distance = column[MEANS_DISTANCE],
                                  .columns = table->count - first,
                                  .unit = morgans ? MAP_UNIT_MORGANS : MAP_UNIT_CENTIMORGANS};
    if (!found[MEANS_CONTIG])
        layout->name = "IMPUTE";
    else if (!found[MEANS_RATE])
        layout->name = "SHAPEIT";
    else
        layout->name =
            strcasestr(table->fields[first + column[MEANS_RATE]], "COMBINED") ? "Eagle" : "HapMap";
    return true;
}

/* PLINK's rows are: contig, ID, genetic position, position, and in a .bim file two alleles. */
static bool from_first_row(struct map_layout *layout, const struct table *table)
{
    int64_t position, id;
    if (table->count != 4 && table->count != 6) return false;
    if (!parse_integer(table->fields[3], &position)) return false;
    /* HapMap's rows, without their header, have a position second and start from 0 cM. */
    if (parse_integer(table->fields[1], &id) && position < MAX(id, 1)) return false;
    *layout = (struct map_layout){"PLINK", 0, 3, 2, table->count, MAP_UNIT_GUESS};
    return true;
}

int map_layout_find(struct map_layout *layout, struct table *table)
{
    int got;
    bool headed = false;
    table->keep_comments = true;
    while ((got = table_next(table)) > 0) {
        if (table->fields[0][0] != '#' && !table_is_heading(table)) break;
        if (!headed || table->fields[0][0] != '#') headed |= from_header(layout, table);
    }
    table->keep_comments = false;
    if (got <= 0) return got < 0 ? -1 : fail("%s has no rows of a genetic map", table->name);
    /* IMPUTE's own files sometimes have a first column of contigs that the header leaves out. */
    if (headed && layout->contig == NO_COLUMN && layout->columns == 3 && table->count == 4)
        *layout = (struct map_layout){layout->name,         0, layout->position + 1,
                                      layout->distance + 1, 4, layout->unit};
    if ((headed && layout->columns == table->count) || from_first_row(layout, table)) return 0;
    return table_fail(table,
                      "not a PLINK map, and no header says which columns hold the position and "
                      "the cM: start the file with one such as \"pos chr cM\"%s",
                      strchr(table->fields[table->count - 1], ',') ? ", and write decimal points"
                                                                   : "");
}

bool map_layout_is_header(const struct map_layout *layout, const struct table *table)
{
    if (layout->position >= table->count) return false;
    const char *field = table->fields[layout->position];
    return *field > '9' && meaning_of(field) == MEANS_POSITION;
}
