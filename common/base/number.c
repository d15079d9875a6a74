#include "base/number.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/text.h"

static const double TENS[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                              1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};

/* The end of the number that starts `text`, or NULL. */
static const char *leading_real(const char *text, double *value)
{
    char *end;
    *value = strtod(text, &end);
    return end > text && isfinite(*value) && !strpbrk(text, "xX") ? end : NULL;
}

/* Most numbers in tables are plain decimals of at most 15 digits. Both the digits and their power
 * of ten are then exact, so one division gives what strtod would, several times sooner. */
static bool parse_short_decimal(const char *text, double *value)
{

    bool negative = *text == '-';
    int64_t digits = 0;
    int count = 0, point = -1;
    for (text += negative; *text; text++) {
        if (*text == '.' && point < 0) {
            point = count;
            continue;
        }
        if (*text < '0' || *text > '9' || ++count == COUNT_OF(TENS)) return false;
        digits = 10 * digits + (*text - '0');
    }
    *value = (negative ? -(double)digits : (double)digits) / TENS[point < 0 ? 0 : count - point];
    return count > 0;
}

bool parse_real(const char *text, double *value)
{
    if (parse_short_decimal(text, value)) return true;
    const char *end = leading_real(text, value);
    return end && !*end;
}

bool parse_integer(const char *text, int64_t *value)
{
    char *end;
    double real;
    size_t digits = 0;
    for (*value = 0; digits < 18 && text[digits] >= '0' && text[digits] <= '9'; digits++)
        *value = 10 * *value + (text[digits] - '0');
    if (digits && !text[digits]) return true; /* as most are, and far sooner than by strtoll */
    *value = strtoll(text, &end, 10);
    if (end > text && !*end) return *value > INT64_MIN && *value < INT64_MAX;
    if (!parse_real(text, &real) || real != floor(real) || fabs(real) > 0x1p53) return false;
    *value = (int64_t)real;
    return true;
}

bool parse_quantity(const char *text, double *value)
{
    static const struct {
        const char *suffix;
        double scale;
    } units[] = {{"", 1},    {"bp", 1},   {"k", 1e3}, {"kb", 1e3},
                 {"M", 1e6}, {"Mb", 1e6}, {"G", 1e9}, {"Gb", 1e9}};
    const char *end = leading_real(text, value);
    for (size_t i = 0; end && i < COUNT_OF(units); i++) {
        if (strcasecmp(end, units[i].suffix) != 0) continue;
        *value *= units[i].scale;
        return true;
    }
    return false;
}

size_t parse_pairs(const char *text, double (*pairs)[2], size_t most)
{
    for (size_t count = 0; count < most; text++) {
        text = leading_real(text, &pairs[count][0]);
        text = text && *text == ':' ? leading_real(text + 1, &pairs[count++][1]) : NULL;
        if (!text || *text != ',') return text && !*text ? count : 0;
    }
    return 0;
}

char *pairs_text(double (*pairs)[2], size_t count)
{
    char *text = NEW(char, 2 * count * sizeof(struct exact_text) + 1), *end = text;
    for (size_t i = 0; i < count; i++)
        end += sprintf(end, "%s%s:%s", i ? "," : "", exact_text(pairs[i][0]).text,
                       exact_text(pairs[i][1]).text);
    return text;
}

double round_to_digits(double value, int digits)
{
    char text[NUMBER_WIDTH];
    snprintf(text, sizeof text, "%.*g", digits, value);
    return strtod(text, NULL);
}

bool floats_are_finite(const void *floats, size_t count)
{
    int faults = 0;
    for (size_t i = 0; i < count; i++) {
        float value;
        memcpy(&value, (const char *)floats + i * sizeof value, sizeof value);
        faults |= !isfinite(value);
    }
    return !faults;
}

/* `digits` with a point before its last `decimals` places. */
static char *format_scaled(char *to, uint64_t digits, int decimals)
{
    char text[NUMBER_WIDTH], *end = text + sizeof text, *start = end;
    for (int place = 0; digits || place <= decimals; place++, digits /= 10) {
        if (decimals && place == decimals) *--start = '.';
        *--start = (char)('0' + digits % 10);
    }
    return put_text(to, start, (size_t)(end - start));
}

char *format_integer(char *to, int64_t value)
{
    if (value < 0) *to++ = '-';
    return format_scaled(to, value < 0 ? -(uint64_t)value : (uint64_t)value, 0);
}

char *format_real(char *to, double value)
{
    double size = fabs(value);
    if (!isfinite(value)) return put_text(to, "NA", 2);
    if (size == 0) return format_integer(to, 0);
    if (size < 1e-4 || size >= 1e15) return to + snprintf(to, NUMBER_WIDTH, "%.5g", value);
    int decimals = 0;
    for (; size < 1e4; decimals++) size *= 10;
    uint64_t digits = (uint64_t)llround(size);
    for (; decimals && digits % 10 == 0; decimals--) digits /= 10;
    if (value < 0) *to++ = '-';
    return format_scaled(to, digits, decimals);
}

char *format_fixed(char *to, double value, int decimals)
{
    double scaled = fabs(value) * TENS[decimals];
    if (!(scaled < 1e15)) {
        int length = snprintf(to, FIXED_WIDTH, "%.*f", decimals, value);
        return to + MIN(length, FIXED_WIDTH - 1);
    }
    uint64_t digits = (uint64_t)llrint(scaled);
    int whole = 1;
    while (whole + decimals < 16 && (double)digits >= TENS[whole + decimals]) whole++;
    *to = '-';
    to += value < 0;
    char *end = to + whole + 1 + decimals, *next = end;
    for (int i = 0; i < decimals; i++, digits /= 10) *--next = (char)('0' + digits % 10);
    *--next = '.';
    for (; next > to; digits /= 10) *--next = (char)('0' + digits % 10);
    return end;
}

struct exact_text exact_text(double value)
{
    struct exact_text cell = {"NA"};
    for (int digits = 15; isfinite(value) && digits <= 17; digits++) {
        snprintf(cell.text, sizeof cell.text, "%.*g", digits, value);
        if (strtod(cell.text, NULL) == value) break;
    }
    return cell;
}
