#include "formats/regions.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"

static bool parse_position(const char *text, int64_t *position)
{
    double value;
    if (!parse_quantity(text, &value) || value < 0 || value > (double)MOST_POSITION) return false;
    *position = llround(value);
    return fabs(value - (double)*position) < 1e-3;
}

static bool parse_range(char *text, struct interval *where)
{
    char *to = text, *from = strsep(&to, "-");
    *where = WHOLE_CONTIG;
    if (*from && !parse_position(from, &where->start)) return false;
    if (!to && *from) where->end = where->start;
    if (to && *to && !parse_position(to, &where->end)) return false;
    where->start = MAX(where->start - 1, 0);
    return where->start < where->end;
}

/* Does the comma at `text` come before a group of three digits in a number? */
static bool separates_thousands(const char *text)
{
    return isdigit((unsigned char)text[-1]) && strspn(text + 1, "0123456789") == 3 &&
           strchr(",-", text[4]);
}

char *region_label(struct partition_part part)
{
    return xformat("@%uof%u.%08x", part.number, part.count, part.partition);
}

/* The length of the comma and label that `text` starts with, or 0. */
static int read_label(const char *text, struct partition_part *part)
{
    char start[sizeof ",@123456789of123456789.12345678"] = ""; /* sscanf measures all its input */
    memcpy(start, text, strnlen(text, sizeof start - 1));
    int end = 0;
    // NOLINTNEXTLINE(cert-err34-c): the widths rule out overflow
    sscanf(start, ",@%9uof%9u.%8x%n", &part->number, &part->count, &part->partition, &end);
    return end && strchr(",", text[end]) && part->number && part->number <= part->count ? end : 0;
}

bool regions_next_part(const char **text, struct partition_part *part)
{
    for (const char *comma = *text; (comma = strchr(comma, ',')); comma++) {
        int length = read_label(comma, part);
        *text = comma + length;
        if (length) return true;
    }
    return false;
}

/* The length of the known name that `text` starts with, or 0. The longest wins, but one with a
 * comma only if no shorter one is known. */
static size_t known_length(const char *text, const struct names *known)
{
    enum { LONGEST = 255 };
    char name[LONGEST + 1];
    size_t found = 0;
    for (size_t i = 0; i <= LONGEST; i++) {
        name[i] = 0;
        if (strchr(":,", text[i]) && names_find(known, name) >= 0) found = i;
        if (!text[i] || (found && text[i] == ',')) break;
        name[i] = text[i];
    }
    return found;
}

/* Returns the contig at *text, which the caller frees, and moves past it. */
static char *read_contig(const char **text, const struct names *known)
{
    const char *start = *text + strspn(*text, " "), *end = start + known_length(start, known);
    bool braced = end == start && *start == '{';
    if (braced) {
        while (*end && !(*end == '}' && (strchr(":, ", end[1]) || !strncmp(end + 1, "..{", 3))))
            end++;
    } else if (end == start) {
        end += strcspn(start, ",");
        const char *colon = find_last(start, end, ':');
        for (end = colon ? colon : end; end > start && end[-1] == ' ';) end--;
    }
    braced = braced && *end;
    *text = end + braced + strspn(end + braced, " ");
    return xformat("%.*s", (int)(end - start) - braced, start + braced);
}

/* Read the range after a colon, without its blanks and thousands separators. */
static bool read_range(const char **text, struct interval *where)
{
    char range[4 * NUMBER_WIDTH], *end = range;
    for (++*text; **text && (**text != ',' || separates_thousands(*text)); ++*text) {
        if (end + 1 == range + sizeof range) return false;
        if (!strchr(" ,", **text)) *end++ = **text;
    }
    *end = 0;
    return parse_range(range, where);
}

static bool read_region(struct bed *regions, struct strings *runs, const char **text,
                        const struct names *known)
{
    struct interval where = WHOLE_CONTIG;
    char *contig = read_contig(text, known);
    bool sound = *contig && (**text != ':' || read_range(text, &where));
    if (sound) intervals_add(bed_add_contig(regions, contig), where);
    if (sound && runs && !strncmp(*text, "..{", 3)) {
        *text += 2;
        strings_add(runs, contig);
        strings_take(runs, read_contig(text, &(struct names){0}));
        intervals_add(bed_add_contig(regions, runs->items[runs->count - 1]), WHOLE_CONTIG);
    }
    free(contig);
    return sound && strchr(",", **text);
}

int regions_parse(struct bed *regions, struct strings *runs, const char *text,
                  const struct names *known)
{
    bool sound;
    for (const char *next = text; (sound = read_region(regions, runs, &next, known)); next++) {
        next += read_label(next, &(struct partition_part){0});
        if (!*next) break;
    }
    bed_tidy(regions);
    if (sound) return 0;
    return fail("\"%.200s\" is not a region: write CONTIG or CONTIG:FROM-TO, with FROM <= TO",
                text);
}

char *region_text(const char *contig, struct interval where)
{
    char range[sizeof ":-" + NUMBER_WIDTH + NUMBER_WIDTH] = "";
    if (where.end < MOST_POSITION)
        sprintf(range, ":%lld-%lld", (long long)where.start + 1, (long long)where.end);
    else if (where.start > 0 || strchr(contig, ':'))
        sprintf(range, ":%lld-", (long long)where.start + 1);
    return xformat(strpbrk(contig, ", {") ? "{%s}%s" : "%s%s", contig, range);
}
