/* A model at work on a stream: what cnn-tmrca and cnn-explain share. */
#ifndef COALPIPE_TMRCA_CNN_DECODER_H
#define COALPIPE_TMRCA_CNN_DECODER_H

#include "stream/reader.h"
#include "tmrca/cnn/engine.h"
#include "tmrca/cnn/model.h"
#include "tmrca/cnn/panel.h"

struct decoder_options {
    const char *model; /* NULL for `sequence` */
    const char *device;
    bool list_devices, allow_thinned;
    int64_t tile;
};

#define CLI_DECODER(options)                                                                       \
    CLI_TEXT('m', "model", "MODEL", &(options)->model,                                             \
             "sequence (default), array, imputed, or a file from cnn-train"),                      \
        CLI_DEVICE(&(options)->device, &(options)->list_devices),                                  \
        CLI_FLAG(0, "allow-thinned", &(options)->allow_thinned,                                    \
                 "take data that look like an array for sequence")

/* One thread's state. */
struct decoder_worker {
    struct engine engine;
    cl_mem means, shapes, breakpoints, not_a_number;
};

/* The first worker's engine holds the chunk's image and embeddings, which the others borrow. */
struct decoder {
    struct decoder_options options;
    const struct header *header;
    const struct chunk *chunk;
    struct model model;
    struct kernels kernels;
    float *filter; /* its constants */
    struct panel panel;
    size_t tile, pass_pairs; /* the most bins and pairs in a pass */
    struct decoder_worker *workers;
    int threads;
    unsigned warned;
};

/* Open the stream at `path`, which holds pairs or TMRCAs, and get ready for it. Close the decoder
 * and the reader even if opening fails. */
int decoder_open(struct decoder *decoder, struct decoder_options options, struct reader *reader,
                 const char *path, int threads);
void decoder_close(struct decoder *decoder);

/* Borrows the chunk until the next. */
int decoder_begin_chunk(struct decoder *decoder, const struct chunk *chunk);
/* Give the chunk the decoder's rows, for writing its tiles. */
void decoder_set_rows(const struct decoder *decoder, struct chunk *chunk);
/* Fill the batch's planes. Workers may call this at once. */
int decoder_run(struct decoder *decoder, int worker, struct batch *batch);

/* Start a pass over some pairs in any engine, and run the filter for them if the model uses it. */
int decoder_begin_pairs(const struct decoder *decoder, struct engine *engine, struct window *window,
                        const struct pair *pairs, size_t count);

#endif
