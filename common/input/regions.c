#include "input/regions.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/number.h"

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

static bool parse_region(struct bed *regions, char *text, const struct names *known)
{
    struct interval where = WHOLE_CONTIG;
    char *colon = names_find(known, text) < 0 ? strrchr(text, ':') : NULL;
    char *brace = *text == '{' ? strchr(text, '}') : NULL;
    if (brace) {
        if (brace[1] && brace[1] != ':') return false;
        colon = brace[1] ? brace + 1 : NULL;
        *brace = 0;
        text++;
    }
    if (colon) *colon = 0;
    if (!*text || (colon && !parse_range(colon + 1, &where))) return false;
    intervals_add(bed_add_contig(regions, text), where);
    return true;
}

/* Does the comma at `text` come before a group of three digits in a number? */
static bool separates_thousands(const char *text)
{
    return isdigit((unsigned char)text[-1]) && strspn(text + 1, "0123456789") == 3 &&
           strchr(",-", text[4]);
}

char *region_label(struct plan_part part)
{
    return xformat("@%uof%u.%08x", part.number, part.count, part.plan);
}

/* The length of the comma and label that `text` starts with, or 0. */
static int read_label(const char *text, struct plan_part *part)
{
    char start[sizeof ",@123456789of123456789.12345678"] = ""; /* sscanf measures all its input */
    memcpy(start, text, strnlen(text, sizeof start - 1));
    int end = 0;
    // NOLINTNEXTLINE(cert-err34-c): the widths rule out overflow
    sscanf(start, ",@%9uof%9u.%8x%n", &part->number, &part->count, &part->plan, &end);
    return end && strchr(",", text[end]) && part->number && part->number <= part->count ? end : 0;
}

bool regions_next_part(const char **text, struct plan_part *part)
{
    for (const char *comma = *text; (comma = strchr(comma, ',')); comma++) {
        int length = read_label(comma, part);
        *text = comma + length;
        if (length) return true;
    }
    return false;
}

int regions_parse(struct bed *regions, const char *text, const struct names *known)
{
    char *one = xstrdup(text), *end = one;
    bool sound = true, in_range = false;
    for (const char *c = text; sound; c++) {
        const char *brace = end == one && *c == '{' ? strchr(c, '}') : NULL;
        for (; brace && c < brace; c++) *end++ = *c;
        in_range |= *c == ':';
        if (*c == ' ' || (*c == ',' && in_range && separates_thousands(c))) continue;
        if (*c && *c != ',') {
            *end++ = *c;
            continue;
        }
        *end = 0;
        sound = parse_region(regions, one, known);
        end = one;
        in_range = false;
        c += read_label(c, &(struct plan_part){0});
        if (!*c) break;
    }
    free(one);
    bed_tidy(regions);
    if (sound) return 0;
    return fail("\"%s\" is not a region: write CONTIG or CONTIG:FROM-TO, with FROM <= TO", text);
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
