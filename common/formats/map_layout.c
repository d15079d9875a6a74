#include "formats/map_layout.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/number.h"

const struct map_scale CENTIMORGANS = {"cM", 0.01}, MORGANS = {"Morgans", 1},
                       CM_PER_MB = {"cM/Mb", 1e-8}, CM_PER_KB = {"cM/kb", 1e-5},
                       MORGANS_PER_BP = {"rates per bp", 1};

enum meaning { NOTHING, CONTIG, POSITION, START, END, RATE, RHO, DISTANCE, MEANINGS };

/* A heading's letters, in lower case: "Rate(cM/Mb)", "cM_per_Mb" and R's "cM.Mb" all hold "cm". */
struct letters {
    char text[64];
};

static struct letters letters_of(const char *heading)
{
    struct letters letters = {0};
    for (size_t count = 0; *heading && count + 1 < sizeof letters.text; heading++)
        if (isalpha((unsigned char)*heading)) letters.text[count++] = (char)tolower(*heading);
    return letters;
}

/* Does the heading hold one of the words, which | separates? ^ and $ tie a word to its ends. */
static bool mentions(const char *heading, const char *words)
{
    char text[sizeof(struct letters) + 2];
    stpcpy(stpcpy(stpcpy(text, "^"), letters_of(heading).text), "$");
    for (;; words++) {
        size_t length = strcspn(words, "|");
        if (memmem(text, strlen(text), words, length)) return true;
        if (!*(words += length)) return false;
    }
}

static enum meaning meaning_of(const char *heading)
{
    if (mentions(heading, "^rho|rho$|^ner") && !mentions(heading, "pyrho|cm")) return RHO;
    if (mentions(
            heading,
            "rate|cmmb|permb|cmkb|perkb|perbp|^r$|^rec$|^recomb$|^value$|^mu$|^factor$|^relative"))
        return RATE;
    if (mentions(heading, "cm|map|morgan|gpos|genetic")) return DISTANCE;
    if (mentions(heading, "start|begin|^left|^from$")) return START;
    if (mentions(heading, "^end|end$|stop|^right|^to$")) return END;
    if (mentions(heading, "pos|bp")) return POSITION;
    return mentions(heading, "chr|contig|scaffold|^seqname") ? CONTIG : NOTHING;
}

struct headings {
    size_t column[MEANINGS], found[MEANINGS];
};

static struct headings headings_of(const struct table *table)
{
    struct headings headings = {0};
    for (size_t i = 0; i < table->count; i++) {
        enum meaning meaning = meaning_of(table->fields[i]);
        headings.column[meaning] = i;
        headings.found[meaning]++;
    }
    for (int meaning = 0; meaning < MEANINGS; meaning++)
        if (headings.found[meaning] != 1) headings.column[meaning] = NO_COLUMN;
    return headings;
}

static bool is_header(const struct table *table, const void *unused)
{
    (void)unused;
    struct headings h = headings_of(table);
    return table_is_heading(table) && table->count + 1 >= table->usual.fields &&
           (h.found[POSITION] || h.found[START]) &&
           (h.found[DISTANCE] || h.found[RATE] || h.found[RHO]);
}

static const char *name_of(const struct map_layout *layout, const struct table *header)
{
    if (layout->end != NO_COLUMN)
        return table_find(header, "cMperMb") >= 0      ? "deCODE"
               : table_find(header, "recombRate") >= 0 ? "ReLERNN"
                                                       : "interval";
    if (layout->contig == NO_COLUMN) return "IMPUTE";
    if (layout->rate == NO_COLUMN) return "SHAPEIT";
    return mentions(header->fields[layout->rate], "combined") ? "Eagle" : "HapMap";
}

static void read_units(struct map_layout *layout, const struct table *header)
{
    const char *rate = layout->rate == NO_COLUMN ? "" : header->fields[layout->rate];
    const char *distance = layout->distance == NO_COLUMN ? "" : header->fields[layout->distance];
    if (mentions(rate, "cmmb|cmpermb")) layout->rate_unit = &CM_PER_MB;
    if (mentions(rate, "cmkb|cmperkb")) layout->rate_unit = &CM_PER_KB;
    if (strcasestr(distance, "(M)") ||
        (mentions(distance, "morgan") && !mentions(distance, "centi")))
        layout->distance_unit = &MORGANS;
}

static int from_header(struct map_layout *layout, const struct table *table)
{
    struct headings h = headings_of(table);
    const size_t *at = h.column;
    bool intervals = at[START] != NO_COLUMN && at[END] != NO_COLUMN &&
                     (at[POSITION] == NO_COLUMN || at[DISTANCE] == NO_COLUMN);
    *layout =
        (struct map_layout){.contig = at[CONTIG],
                            .position = intervals || !h.found[POSITION] ? at[START] : at[POSITION],
                            .end = intervals ? at[END] : NO_COLUMN,
                            .distance = intervals ? NO_COLUMN : at[DISTANCE],
                            .rate = at[RATE],
                            .columns = table->count};
    if (layout->position == NO_COLUMN || h.found[CONTIG] > 1 ||
        (layout->distance == NO_COLUMN && (h.found[RATE] > 1 || (!intervals && h.found[DISTANCE]))))
        return table_fail(table, "several columns could be meant: keep one contig, one position, "
                                 "and one genetic position or rate");
    if (layout->distance == NO_COLUMN && layout->rate == NO_COLUMN)
        return table_fail(table, h.found[RHO]
                                     ? "rho depends on Ne: divide it by 4 Ne, and call it \"rate\""
                                     : "intervals need a rate: give one, or head the column of "
                                       "positions that the cM belong to \"pos\"");
    if (mentions(table->fields[layout->position], "kb$|mb$|kbp$|mbp$"))
        return table_fail(table, "positions must be in bp");
    layout->name = name_of(layout, table);
    read_units(layout, table);
    return 0;
}

/* IMPUTE's own files sometimes have a first column of contigs that the header leaves out. */
static void add_contig_column(struct map_layout *layout)
{
    size_t *columns[] = {&layout->position, &layout->end, &layout->distance, &layout->rate};
    for (size_t i = 0; i < COUNT_OF(columns); i++) *columns[i] += *columns[i] != NO_COLUMN;
    layout->contig = 0;
    layout->columns++;
}

/* Do the coming rows end with a start, a greater end and a value, and do the starts move? */
static bool has_intervals(struct table *table)
{
    struct table_place place = table_place(table);
    int64_t start = 0, end, first = 0, rows = 0, empty = 0;
    bool sound = true, moves = false;
    size_t width = 0;
    for (; sound && table_peek(table) > 0; rows++) {
        if (!rows) width = table->cells;
        sound = (width == 3 || width == 4) && table->cells == width &&
                parse_integer(table->fields[width - 3], &start) &&
                parse_integer(table->fields[width - 2], &end) && end >= start;
        if (!sound) break;
        if (!rows) first = start;
        moves |= start != first || (width == 4 && start == 0 && end > 1000);
        empty += end == start;
    }
    table_go_back(table, place);
    return sound && 2 * empty < rows && (moves || rows == 1);
}

/* PLINK's rows are: contig, ID, genetic position, position, and in a .bim file two alleles. */
static bool is_plink(const struct table *table)
{
    int64_t position, id;
    if (table->count != 4 && table->count != 6) return false;
    if (!parse_integer(table->fields[3], &position)) return false;
    /* HapMap's rows, without their header, have a position second and start from 0 cM. */
    return !parse_integer(table->fields[1], &id) || position >= MAX(id, 1);
}

static int from_rows(struct map_layout *layout, struct table *table)
{
    struct table_place place;
    int got;
    do place = table_place(table);
    while ((got = table_peek(table)) > 0 &&
           (table_is_heading(table) || !strcasecmp(table->fields[0], "track") ||
            !strcasecmp(table->fields[0], "browser")));
    if (got <= 0) return got < 0 ? -1 : fail("%s has no rows of a genetic map", table->name);
    table_go_back(table, place);
    bool intervals = has_intervals(table);
    table_peek(table);
    if (intervals && table->cells == 3)
        *layout = (struct map_layout){"pyrho", NO_COLUMN, 0, 1, NO_COLUMN, 2, .columns = 3};
    else if (intervals)
        *layout = (struct map_layout){"bedGraph", 0, 1, 2, NO_COLUMN, 3, .columns = 4};
    else if (is_plink(table))
        *layout =
            (struct map_layout){"PLINK", 0, 3, NO_COLUMN, 2, NO_COLUMN, .columns = table->count};
    else
        return table_fail(
            table,
            "not a PLINK, pyrho or bedGraph map, and no header says what the columns "
            "hold: start the file with one such as \"pos chr cM\" or \"chr start end "
            "rate\"%s",
            strchr(table->fields[table->count - 1], ',') ? ", and write decimal points" : "");
    table_go_back(table, place);
    return 0;
}

int map_layout_find(struct map_layout *layout, struct table *table)
{
    int got = table_seek_header(table, is_header, NULL);
    if (got <= 0) return got < 0 ? -1 : from_rows(layout, table);
    if (from_header(layout, table) < 0) return -1;
    if (layout->contig == NO_COLUMN && layout->columns == 3 && table->usual.fields == 4 &&
        !table->has_row_numbers)
        add_contig_column(layout);
    return 0;
}

bool map_layout_is_header(const struct map_layout *layout, const struct table *table)
{
    if (layout->position >= table->count || *table->fields[layout->position] <= '9') return false;
    enum meaning meaning = meaning_of(table->fields[layout->position]);
    return meaning == POSITION || meaning == START;
}
