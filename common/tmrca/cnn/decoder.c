#include "tmrca/cnn/decoder.h"

#include <stdlib.h>
#include <string.h>

#include "popgen/thinned.h"

/* The share of a genome's differences that any array could see. */
#define DENSEST_ARRAY 0.6

static bool refines(const struct decoder *decoder)
{
    return decoder->model.network.inputs->baseline >= 0;
}

int decoder_open(struct decoder *decoder, struct decoder_options options, struct reader *reader,
                 const char *path, int threads)
{
    *decoder = (struct decoder){.options = options, .header = &reader->header, .threads = threads};
    decoder->workers = NEW(struct decoder_worker, (size_t)threads);
    *reader = (struct reader){0};
    if (model_load(&decoder->model, options.model ? options.model : "sequence") < 0 ||
        kernels_open(&decoder->kernels, options.device, threads) < 0 ||
        reader_open(reader, path) < 0)
        return -1;
    if (decoder->model.progress.state)
        report_warning("%s is a checkpoint: its training has not finished", options.model);
    if (reader->header.content != CONTENT_PAIRS &&
        header_expect(&reader->header, CONTENT_TMRCAS, reader->name) < 0)
        return -1;
    if (!refines(decoder)) return 0;
    return guide_open(&decoder->guide, &reader->header, &decoder->model.filter);
}

void decoder_close(struct decoder *decoder)
{
    for (int i = 0; i < decoder->threads; i++) {
        predictor_close(&decoder->workers[i].predictor);
        batch_free(&decoder->workers[i].tile);
        free(decoder->workers[i].memory);
    }
    free(decoder->workers);
    free(decoder->anchors.at);
    panel_free(&decoder->panel);
    guide_close(&decoder->guide);
    kernels_close(&decoder->kernels);
    model_free(&decoder->model);
}

/* A model that the user names as a file may have been trained on anything. */
static int check_data(struct decoder *decoder, const struct chunk *chunk)
{
    const char *model = decoder->options.model;
    if (!model && chunk->dosages)
        return fail("the stream holds dosages: decode them with --model imputed");
    bool for_sequence = !model || strcmp(model, "sequence") == 0;
    if (for_sequence && !decoder->options.allow_thinned &&
        chunk_looks_thinned(decoder->header, chunk))
        return fail("contig %s looks like SNP-array or otherwise thinned data. Use --model array "
                    "or --model imputed, or --allow-thinned to decode it as sequence all the same",
                    chunk->contig);
    struct scope scope = scope_of_chunk(decoder->header, chunk);
    if (model && strcmp(model, "array") == 0 && scope.most[TRAIT_DIVERSITY] > DENSEST_ARRAY)
        return fail("contig %s has the diversity of sequence for an Ne of %.0f. An array does not "
                    "show its population's size: give vcf2pairs --ne or --demography. For "
                    "sequence, leave out --model array",
                    chunk->contig, decoder->header->ne);
    scope_warn(&decoder->model.scope, decoder->model.network.inputs, &scope, chunk->contig,
               &decoder->warned);
    return 0;
}

int decoder_begin_chunk(struct decoder *decoder, const struct chunk *chunk)
{
    if (check_data(decoder, chunk) < 0) return -1;
    decoder->chunks++;
    panel_build(&decoder->panel, decoder->model.network.inputs, decoder->header, chunk);
    anchors_place(&decoder->anchors, decoder->header, &decoder->panel);
    if (refines(decoder)) guide_begin_chunk(&decoder->guide, chunk);
    return 0;
}

static int prepare_worker(struct decoder *decoder, struct decoder_worker *worker)
{
    enum { BYTES_PER_SITE = 8 };
    size_t pitch = (decoder->panel.sites / 64 + 1) * 64;
    size_t block = pitch * BYTES_PER_SITE + 64; /* pairs fall in different cache sets */
    free(worker->memory);
    worker->memory = xaligned(BATCH_PAIRS, block);
    for (size_t i = 0; i < BATCH_PAIRS; i++) {
        uint8_t *bytes = worker->memory + i * block;
        uint16_t *words = (uint16_t *)(bytes + 2 * pitch);
        worker->tracks[i] = (struct track){.mean = words, .shape = bytes};
        worker->estimates[i] = (struct estimate){words + pitch, words + 2 * pitch, bytes + pitch};
    }
    bool first = !worker->chunk;
    worker->chunk = decoder->chunks;
    predictor_forget(&worker->predictor);
    if (!first) return 0;
    return predictor_open(&worker->predictor, &decoder->kernels, &decoder->model,
                          (size_t)decoder->options.tile);
}

int decoder_run(struct decoder *decoder, int index, struct batch *batch)
{
    struct decoder_worker *worker = &decoder->workers[index];
    struct findings findings = {worker->estimates, NULL, NULL};
    if (worker->chunk != decoder->chunks && prepare_worker(decoder, worker) < 0) return -1;
    for (size_t i = 0; i < batch->count; i++) worker->tracks[i].pair = batch->pairs[i];
    if (refines(decoder)) {
        guide_tracks(&decoder->guide, worker->tracks, batch->count, &worker->tile);
        findings = (struct findings){worker->estimates, &decoder->guide, &worker->tile};
    }
    if (predictor_run(&worker->predictor, &decoder->panel, decoder->anchors.span, worker->tracks,
                      worker->estimates, batch->count) < 0)
        return -1;
    points_fill(&decoder->anchors, &findings, batch);
    return 0;
}
