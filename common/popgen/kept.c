#include "popgen/kept.h"

double kept_share(struct kept kept, double minor_count)
{
    if (!kept.count) return 1;
    uint32_t next = 0;
    while (next < kept.count && kept.knots[next].count <= minor_count) next++;
    if (!next) return kept.knots[0].share;
    struct kept_knot before = kept.knots[next - 1], after = {before.count + 1, 1};
    if (next < kept.count) after = kept.knots[next];
    double along = MIN((minor_count - before.count) / (after.count - before.count), 1);
    return before.share + along * (after.share - before.share);
}

double kept_deficit(struct kept kept)
{
    double sum = 0;
    for (uint32_t k = 1; kept.count && k <= kept.knots[kept.count - 1].count + 1; k++)
        sum += 1 - kept_share(kept, k);
    return sum;
}
