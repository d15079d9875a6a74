#include "stream/origin.h"

#include <string.h>

#include "stream/codec.h"

static const struct frame PARTITION = {{'p', 'l', 'a', 'n'}, sizeof(struct partition_record)};
static const struct frame ORIGIN = {{'o', 'r', 'i', 'g'}, sizeof(struct origin_record)};

static void add(struct bytes *extra, const struct frame *frame, const void *record)
{
    bytes_append(extra, frame, sizeof *frame);
    bytes_append(extra, record, frame->size);
}

/* The reader has checked the framing. A later release may lengthen a record. */
static bool next(const struct bytes *extra, size_t *at, const struct frame *wanted, void *record)
{
    while (*at < extra->size) {
        struct frame frame;
        memcpy(&frame, extra->data + *at, sizeof frame);
        const uint8_t *payload = extra->data + *at + sizeof frame;
        *at += sizeof frame + frame.size;
        if (memcmp(frame.type, wanted->type, sizeof frame.type) != 0 || frame.size < wanted->size)
            continue;
        memcpy(record, payload, wanted->size);
        return true;
    }
    return false;
}

void partition_record_add(struct bytes *extra, const struct partition_record *record)
{
    add(extra, &PARTITION, record);
}

void origin_record_add(struct bytes *extra, const struct origin_record *record)
{
    add(extra, &ORIGIN, record);
}

bool partition_record_next(const struct bytes *extra, size_t *at, struct partition_record *record)
{
    return next(extra, at, &PARTITION, record);
}

bool origin_record_find(const struct bytes *extra, struct origin_record *record)
{
    return next(extra, &(size_t){0}, &ORIGIN, record);
}

bool origin_precedes(const struct origin_record *a, const struct origin_record *b)
{
    return a->inputs.variants == b->inputs.variants && a->unit == b->unit && a->place < b->place;
}

static const char *difference(const struct inputs *a, const struct inputs *b)
{
    if (a->variants && b->variants && a->variants != b->variants)
        return "variant files, or copies that differ in their header or compression";
    if (a->map != b->map) return "genetic maps or recombination rates";
    if (a->masks != b->masks) return "masks";
    if (a->options != b->options) return "--ancestral, --keep-gaps, --dosages or --chunk-sites";
    return NULL;
}

int inputs_expect_same(const struct inputs *a, const char *a_name, const struct inputs *b,
                       const char *b_name)
{
    const char *what = difference(a, b);
    if (!what) return 0;
    return fail("%s and %s are not parts of one job: vcf2pairs was given different %s", a_name,
                b_name, what);
}
