#include "base/text.h"

#include <stdbool.h>

static size_t digits_at(const char *text)
{
    return strspn(text, "0123456789");
}

int compare_numbered(const char *a, const char *b)
{
    size_t same = 0, number = 0; /* where the digits before the first difference start */
    for (; a[same] && a[same] == b[same]; same++)
        if (a[same] < '0' || a[same] > '9') number = same + 1;

    size_t in_a = digits_at(a + number), in_b = digits_at(b + number), shared = same - number;
    if (in_a && in_b && in_a != in_b) {
        bool whole = a[number] != '0' && b[number] != '0';
        bool only_zeros = shared && strspn(a + number, "0") >= shared;
        if (whole) return in_a < in_b ? -1 : 1;
        if (only_zeros && (in_a == shared || in_b == shared)) return in_a < in_b ? 1 : -1;
    }
    return strcmp(a + same, b + same);
}
