#include "stream/codec.h"

#include <stdlib.h>
#include <string.h>

/* The next `size` bytes of the payload being read, or NULL. */
static const uint8_t *take(struct codec *codec, size_t size)
{
    if (!codec->broken && size > codec->bytes->size - codec->at) codec->broken = WRONG_LENGTH;
    if (codec->broken) return NULL;
    codec->at += size;
    return codec->bytes->data + codec->at - size;
}

static void give(struct codec *codec, const void *data, size_t size)
{
    if (codec->bytes) bytes_append(codec->bytes, data, size);
    if (codec->send && size) codec->send(codec->receiver, data, size);
    codec->at += size;
}

static void field(struct codec *codec, void *value, size_t size)
{
    const uint8_t *from = codec->reading ? take(codec, size) : NULL;
    if (from) memcpy(value, from, size);
    if (!codec->reading) give(codec, value, size);
}
#define FIELD(value) field(codec, &(value), sizeof(value))

/* Elements with no count of their own. What is read has a zero byte after it. */
static void *block(struct codec *codec, void *data, size_t size)
{
    if (!codec->reading) {
        give(codec, data, size);
        return data;
    }
    const uint8_t *from = take(codec, size);
    if (!from) return NULL;
    uint8_t *copy = xrealloc(data, size + 1, 1);
    copy[size] = 0;
    return memcpy(copy, from, size);
}
#define ARRAY(array, count) (FIELD(count), (array) = block(codec, array, (count) * sizeof *(array)))

/* A block that may be left out: a byte says whether it is there. */
static void *optional_block(struct codec *codec, void *data, size_t size)
{
    uint8_t there = data != NULL;
    FIELD(there);
    return there ? block(codec, data, size) : NULL;
}

static void string(struct codec *codec, char **text)
{
    uint32_t length = *text ? (uint32_t)strlen(*text) : 0;
    ARRAY(*text, length);
}

static void strings(struct codec *codec, struct strings *list)
{
    uint32_t count = (uint32_t)list->count;
    FIELD(count);
    if (codec->reading && count > MOST_SAMPLES) codec->broken = "a list has over 1,048,576 names";
    for (uint32_t i = 0; i < count && !codec->broken; i++) {
        if (codec->reading) PUSH(list->items, list->count, list->capacity, NULL);
        string(codec, &list->items[i]);
    }
}

static void blob(struct codec *codec, struct bytes *bytes)
{
    uint32_t size = (uint32_t)bytes->size;
    ARRAY(bytes->data, size);
    if (codec->reading && !codec->broken) bytes->size = bytes->capacity = size;
}

void codec_head(struct codec *codec, struct header *header)
{
    FIELD(header->content);
    FIELD(header->planes);
    string(codec, &header->method);
    blob(codec, &header->model);
    FIELD(header->mu);
    FIELD(header->ne);
    ARRAY(header->history, header->epochs);
    strings(codec, &header->samples);
    FIELD(header->pair_choice);
    FIELD(header->pair_digest);
    FIELD(header->stride);
    FIELD(header->at_sites);
    if (codec->old) return;
    size_t samples = header->samples.count;
    strings(codec, &header->populations.names);
    header->populations.of_sample =
        optional_block(codec, header->populations.of_sample, samples * sizeof(uint32_t));
    header->sample_ages = optional_block(codec, header->sample_ages, samples * sizeof(double));
}

void codec_part(struct codec *codec, struct header *header)
{
    FIELD(header->shards);
    ARRAY(header->held, header->held_count);
    string(codec, &header->region);
    strings(codec, &header->commands);
    if (codec->old) return;
    FIELD(header->assumptions);
    FIELD(header->design);
    ARRAY(header->kept, header->kept_count);
    FIELD(header->wrong_ancestral);
}

void codec_chunk(struct codec *codec, struct chunk *chunk)
{
    string(codec, &chunk->contig);
    FIELD(chunk->core);
    FIELD(chunk->pair_count);
}

static void alleles(struct codec *codec, struct genotypes *genotypes, uint32_t haplotypes)
{
    if (codec->reading) *genotypes = genotypes_for(haplotypes);
    FIELD(genotypes->count);
    if (!genotypes->count) return;
    genotypes->starts =
        block(codec, genotypes->starts, ((size_t)genotypes->count + 1) * sizeof *genotypes->starts);
    if (codec->broken) return;
    struct allele_start end = genotypes->starts[genotypes->count];
    size_t size = end.row * genotypes->words * sizeof(uint64_t);
    genotypes->listed = block(codec, genotypes->listed, end.listed * sizeof *genotypes->listed);
    genotypes->carriers = block(codec, genotypes->carriers, size);
    genotypes->missing = optional_block(codec, genotypes->missing, size);
}

/* Version 1 has a row for each haplotype, and decodes all of its flanks. */
static void old_planes(struct codec *codec, struct chunk *chunk, uint32_t haplotypes)
{
    size_t size = haplotypes * chunk_words(chunk) * sizeof(uint64_t);
    chunk->carriers = block(codec, NULL, size);
    chunk->missing = optional_block(codec, NULL, size);
    chunk->frame = WHOLE_CONTIG;
    if (!codec->broken && chunk->site_count <= MOST_SITES) chunk_condense(chunk, haplotypes);
}

void codec_data(struct codec *codec, struct chunk *chunk, uint32_t haplotypes)
{
    ARRAY(chunk->knots, chunk->knot_count);
    ARRAY(chunk->callable, chunk->callable_count);
    ARRAY(chunk->sample_gaps, chunk->sample_gap_count);
    ARRAY(chunk->sites, chunk->site_count);
    ARRAY(chunk->points, chunk->point_count);
    ARRAY(chunk->variants, chunk->variant_count);
    ARRAY(chunk->text, chunk->text_size);
    chunk->present = block(codec, chunk->present, haplotypes);
    if (codec->old) {
        old_planes(codec, chunk, haplotypes);
    } else {
        alleles(codec, &chunk->genotypes, haplotypes);
        alleles(codec, &chunk->indels, haplotypes);
        ARRAY(chunk->mutability, chunk->mutability_count);
        FIELD(chunk->frame);
    }
    chunk->dosages = optional_block(codec, chunk->dosages, (size_t)haplotypes * chunk->site_count);
}

void codec_result(struct codec *codec, struct chunk *chunk)
{
    FIELD(chunk->row_count);
    if (chunk->row_count)
        chunk->rows = block(codec, chunk->rows, chunk->point_count * sizeof *chunk->rows);
    blob(codec, &chunk->summary);
}

size_t stored_planes(const struct header *header, const struct batch *batch, uint32_t rows,
                     struct iovec planes[MOST_PLANES])
{
    size_t count = 0, cells = (size_t)rows * batch->count;
    if (header->content != CONTENT_TMRCAS) return 0;
    planes[count++] = (struct iovec){batch->mean, cells * sizeof *batch->mean};
    if (header->planes & PLANE_SHAPE) planes[count++] = (struct iovec){batch->shape, cells};
    if (header->planes & PLANE_BREAKPOINT)
        planes[count++] = (struct iovec){batch->breakpoint, cells};
    return count;
}
