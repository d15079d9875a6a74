#include "stream/reader.h"

#include <string.h>

#include <libdeflate.h>

#include "base/overwrite.h"
#include "base/source.h"
#include "stream/codec.h"
#include "stream/replaced.h"

enum { READ_STEP = 1 << 22, MOST_EXTRA = 1 << 28 };

static int damaged(const struct reader *reader, const char *why)
{
    return fail("%s is damaged: %s", reader->name, why);
}

static ssize_t read_summed(struct reader *reader, void *to, size_t size)
{
    ssize_t got = source_read(reader->source, to, size);
    if (got > 0 && reader->summing) reader->crc = libdeflate_crc32(reader->crc, to, (size_t)got);
    return got;
}

static int read_exactly(struct reader *reader, void *to, size_t size)
{
    ssize_t got = read_summed(reader, to, size);
    if (got < 0) return -1;
    if ((size_t)got == size) return 0;
    return fail("%s is truncated: the stage that wrote it did not finish", reader->name);
}

/* Memory grows only as bytes arrive, so a false length costs nothing. */
static int read_onto(struct reader *reader, struct bytes *bytes, size_t size)
{
    do {
        size_t step = MIN(size, READ_STEP);
        RESERVE(bytes->data, bytes->capacity, bytes->size + step);
        if (read_exactly(reader, bytes->data + bytes->size, step) < 0) return -1;
        bytes->size += step;
        size -= step;
    } while (size);
    return 0;
}

static bool is_type(const struct frame *frame, const char *type)
{
    return !memcmp(frame->type, type, sizeof frame->type);
}

static int verify(struct reader *reader, const uint8_t *payload, uint32_t crc)
{
    struct checksum sum;
    memcpy(&sum, payload, sizeof sum);
    if (sum.stages != reader->stages) return 0;
    reader->verified = reader->summing && sum.crc == crc;
    return reader->verified ? 0 : damaged(reader, "it does not match its checksum");
}

/* Act on an optional record of the reader's own, or set it aside. `crc` is of what precedes it. */
static int read_optional(struct reader *reader, const struct frame *frame, uint32_t crc)
{
    size_t start = reader->extra.size;
    if (start + frame->size > MOST_EXTRA)
        return damaged(reader, "over 256 MiB of optional records in a row");
    bytes_append(&reader->extra, frame, sizeof *frame);
    if (read_onto(reader, &reader->extra, frame->size) < 0) return -1;
    const uint8_t *payload = reader->extra.data + start + sizeof *frame;
    int result = 0;
    if (is_type(frame, INPUTS_RECORD))
        result = declare_input_keys(payload, frame->size);
    else if (is_type(frame, SEAL_RECORD) && frame->size == sizeof reader->sealed_stages)
        memcpy(&reader->sealed_stages, payload, frame->size);
    else if (is_type(frame, CHECKSUM_RECORD) && frame->size == sizeof(struct checksum))
        result = verify(reader, payload, crc);
    else
        return 0;
    reader->extra.size = start;
    return result;
}

/* The frame of the next required record. */
static int read_frame(struct reader *reader, struct frame *frame)
{
    for (reader->verified = false;;) {
        uint32_t crc = reader->crc;
        if (read_exactly(reader, frame, sizeof *frame) < 0) return -1;
        if (frame->size > MOST_RECORD_SIZE) return damaged(reader, "a record is over 2 GiB");
        if (frame->type[0] < 'a' || frame->type[0] > 'z') return 0;
        if (read_optional(reader, frame, crc) < 0) return -1;
    }
}

static void hand_over_extra(struct reader *reader, struct bytes *to)
{
    bytes_append(to, reader->extra.data, reader->extra.size);
    reader->extra.size = 0;
}

static int expect_type(const struct reader *reader, const struct frame *frame, const char *type)
{
    if (is_type(frame, type)) return 0;
    return fail("%s is damaged: a %s record was expected", reader->name, type);
}

/* Read the payload that `frame` announces into codec->bytes, ready for decoding. */
static int read_payload(struct reader *reader, const struct frame *frame, struct codec *codec,
                        struct bytes *bytes)
{
    *codec = (struct codec){
        .bytes = bytes, .reading = true, .old = reader->old, .broken = codec->broken};
    bytes->size = 0;
    return read_onto(reader, bytes, frame->size);
}

static int read_record(struct reader *reader, const char *type, struct codec *codec,
                       struct bytes *bytes)
{
    struct frame frame;
    if (read_frame(reader, &frame) < 0 || expect_type(reader, &frame, type) < 0) return -1;
    return read_payload(reader, &frame, codec, bytes);
}

static int expect_decoded(const struct reader *reader, const struct codec *codec)
{
    if (codec->broken) return damaged(reader, codec->broken);
    return codec->at == codec->bytes->size ? 0 : damaged(reader, WRONG_LENGTH);
}

static int read_magic(struct reader *reader)
{
    char magic[MAGIC_SIZE];
    uint32_t version;
    ssize_t got = read_summed(reader, magic, sizeof magic);
    if (got < 0) return -1;
    if (got == 0) return fail("%s is empty: the stage before wrote nothing", reader->name);
    if (memcmp(magic, STREAM_MAGIC, (size_t)got) != 0)
        return fail("%s is not a coalpipe stream: vcf2pairs makes one from a VCF", reader->name);
    if (read_exactly(reader, &version, sizeof version) < 0) return -1;
    reader->old = version == 1;
    if (version >= 1 && version <= STREAM_VERSION) return 0;
    return fail("%s has format version %u, and this release reads up to %d", reader->name, version,
                STREAM_VERSION);
}

static bool sound_size(double size)
{
    return size >= 1e-3 && size <= 1e15;
}

static bool sound_samples(const struct header *h)
{
    const struct populations *populations = &h->populations;
    if (populations->names.count > MOST_POPULATIONS ||
        !populations->names.count != !populations->of_sample)
        return false;
    for (size_t s = 0; s < h->samples.count; s++) {
        uint32_t population = populations->of_sample ? populations->of_sample[s] : NO_INDEX;
        double age = haplotype_age(h, 2 * (uint32_t)s);
        if ((population != NO_INDEX && population >= populations->names.count) ||
            !(age >= 0 && age <= 1e7))
            return false;
    }
    return true;
}

static bool is_share(double value)
{
    return value >= 0 && value <= 1;
}

static bool sound_ascertainment(const struct header *h)
{
    return h->design < DESIGNS && kept_knots_are_sound(h->kept, h->kept_count) &&
           is_share(2 * h->wrong_ancestral[0]) && is_share(2 * h->wrong_ancestral[1]);
}

static const char *header_fault(const struct header *h)
{
    if (h->content >= CONTENTS || h->planes > (PLANE_SHAPE | PLANE_BREAKPOINT) ||
        h->pair_choice >= PAIR_CHOICES || h->at_sites > 1 || h->assumptions >= ASSUMPTIONS)
        return "unknown kind of content";
    if (!h->samples.count || h->samples.count > MOST_SAMPLES) return "bad number of samples";
    if (!(h->mu >= 1e-30 && h->mu <= 1) || !sound_size(h->ne)) return "bad rates";
    if (!h->epochs || h->epochs > MOST_EPOCHS || h->history[0].generation != 0)
        return "bad history";
    for (const struct epoch *e = h->history; e < h->history + h->epochs; e++) {
        bool ascends = e == h->history || e->generation > e[-1].generation;
        if (!ascends || !(e->generation < 1e18) || !sound_size(e->size)) return "bad history";
    }
    if (!sound_samples(h)) return "bad populations or ages";
    if (!sound_ascertainment(h)) return "bad ascertainment";
    if (h->shards > MOST_SHARDS || !h->held_count) return "bad shards";
    for (uint32_t i = 0; i < h->held_count; i++)
        if (h->held[i] >= h->shards || (i && h->held[i] <= h->held[i - 1])) return "bad shards";
    return NULL;
}

int reader_start(struct reader *reader, const char *path)
{
    *reader = (struct reader){.name = xstrdup(strcmp(path, "-") ? path : "standard input"),
                              .summing = true,
                              .sealed_stages = UINT32_MAX};
    if (!(reader->source = source_open(path, reader->name)) || read_magic(reader) < 0) return -1;
    struct codec codec = {0};
    if (read_record(reader, "HEAD", &codec, &reader->head) < 0) return -1;
    codec_head(&codec, &reader->header);
    if (expect_decoded(reader, &codec) < 0) return -1;
    if (read_record(reader, "PART", &codec, &reader->payload) < 0) return -1;
    codec_part(&codec, &reader->header);
    if (expect_decoded(reader, &codec) < 0) return -1;
    hand_over_extra(reader, &reader->header.extra);
    reader->stages = (uint32_t)reader->header.commands.count;
    reader->summing = reader->sealed_stages == reader->stages;
    const char *fault = header_fault(&reader->header);
    return fault ? damaged(reader, fault) : 0;
}

int reader_open(struct reader *reader, const char *path)
{
    if (reader_start(reader, path) < 0) return -1;
    return expect_streams_spared(&(const struct reader *){reader}, 1, false);
}

int reader_open_for(struct reader *reader, const char *path, enum content wanted)
{
    return reader_open(reader, path) < 0 ? -1
                                         : header_expect(&reader->header, wanted, reader->name);
}

void reader_close(struct reader *reader)
{
    source_close(reader->source);
    header_free(&reader->header);
    FREE_ALL(reader->name, reader->extra.data, reader->head.data, reader->data.data,
             reader->result.data, reader->payload.data);
    *reader = (struct reader){0};
}

/* Reading on to the last byte also makes zstd verify its checksum. */
static int read_end(struct reader *reader, const struct frame *frame)
{
    uint64_t chunks;
    if (frame->size != sizeof chunks) return damaged(reader, "bad end record");
    if (read_exactly(reader, &chunks, sizeof chunks) < 0) return -1;
    if (chunks != reader->chunks) return damaged(reader, "a chunk is missing");
    if (reader->summing && !reader->verified) return damaged(reader, "its checksum is missing");
    char more;
    ssize_t got = source_read(reader->source, &more, 1);
    if (got <= 0) return (int)got;
    return fail("%s goes on after its end: give several streams as several files", reader->name);
}

int reader_chunk_start(struct reader *reader, struct chunk *chunk)
{
    struct frame frame;
    struct codec codec = {0};
    chunk_free(chunk);
    if (read_frame(reader, &frame) < 0) return -1;
    if (is_type(&frame, "DONE")) return read_end(reader, &frame);
    if (expect_type(reader, &frame, "CHNK") < 0 ||
        read_payload(reader, &frame, &codec, &reader->payload) < 0)
        return -1;
    codec_chunk(&codec, chunk);
    reader->pairs_left = chunk->pair_count;
    reader->chunks++;
    return expect_decoded(reader, &codec) < 0 ? -1 : 1;
}

int reader_chunk_rest(struct reader *reader, struct chunk *chunk)
{
    struct codec codec = {0};
    if (read_record(reader, "DATA", &codec, &reader->data) < 0) return -1;
    codec_data(&codec, chunk, header_haplotypes(&reader->header));
    if (expect_decoded(reader, &codec) < 0) return -1;
    if (read_record(reader, "RSLT", &codec, &reader->result) < 0) return -1;
    codec_result(&codec, chunk);
    if (expect_decoded(reader, &codec) < 0) return -1;
    hand_over_extra(reader, &chunk->extra);
    const char *fault = chunk_fault(chunk, &reader->header);
    if (fault) return damaged(reader, fault);
    if (!reader->sparse) chunk_expand(chunk);
    return 0;
}

int reader_chunk(struct reader *reader, struct chunk *chunk)
{
    int got = reader_chunk_start(reader, chunk);
    if (got <= 0) return got;
    return reader_chunk_rest(reader, chunk) < 0 ? -1 : 1;
}

static int read_pairs(struct reader *reader, const struct chunk *chunk, struct batch *batch)
{
    uint32_t haplotypes = header_haplotypes(&reader->header);
    if (read_exactly(reader, batch->pairs, batch->count * sizeof *batch->pairs) < 0) return -1;
    for (const struct pair *p = batch->pairs; p < batch->pairs + batch->count; p++)
        if (p->a == p->b || MAX(p->a, p->b) >= haplotypes || !chunk->present[p->a] ||
            !chunk->present[p->b])
            return damaged(reader, "bad pair");
    return 0;
}

int reader_batch(struct reader *reader, const struct chunk *chunk, struct batch *batch)
{
    if (!reader->pairs_left) return 0;
    struct frame frame;
    struct batch_lead lead;
    if (read_frame(reader, &frame) < 0 || expect_type(reader, &frame, "BTCH") < 0 ||
        read_exactly(reader, &lead, sizeof lead) < 0)
        return -1;
    if (!lead.count || lead.count > MIN(BATCH_PAIRS, reader->pairs_left) || lead.role > ROLE_NEAR)
        return damaged(reader, "bad batch");
    reader->pairs_left -= lead.count;
    batch->count = lead.count;
    batch->role = lead.role;
    batch->checkpoints.size = batch->extra.size = 0;
    hand_over_extra(reader, &batch->extra);

    struct iovec planes[MOST_PLANES];
    batch_reserve(batch, chunk->row_count);
    size_t count = stored_planes(&reader->header, batch, chunk->row_count, planes);
    size_t size = sizeof lead + lead.count * sizeof *batch->pairs + lead.checkpoint_size;
    for (size_t i = 0; i < count; i++) size += planes[i].iov_len;
    if (size != frame.size) return damaged(reader, "a batch's length does not fit its contents");

    if (read_pairs(reader, chunk, batch) < 0 ||
        read_onto(reader, &batch->checkpoints, lead.checkpoint_size) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        if (read_exactly(reader, planes[i].iov_base, planes[i].iov_len) < 0) return -1;
    return 1;
}
