/* A model at work on a stream: what cnn-tmrca and cnn-explain share. */
#ifndef COALPIPE_TMRCA_CNN_DECODER_H
#define COALPIPE_TMRCA_CNN_DECODER_H

#include "stream/reader.h"
#include "tmrca/cnn/points.h"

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

/* One thread's state. After decoder_run it holds the batch's tracks and estimates. */
struct decoder_worker {
    struct predictor predictor;
    struct track tracks[BATCH_PAIRS];
    struct estimate estimates[BATCH_PAIRS];
    struct batch tile;
    uint8_t *memory;
    uint64_t chunk; /* the number of the one that it is set up for */
};

struct decoder {
    struct decoder_options options;
    const struct header *header;
    struct model model;
    struct kernels kernels;
    struct guide guide;
    struct panel panel;
    struct anchors anchors;
    struct decoder_worker *workers;
    int threads;
    uint64_t chunks;
    unsigned warned;
};

/* Open the stream at `path`, which holds pairs or TMRCAs, and get ready for it. Close the decoder
 * and the reader even if opening fails. */
int decoder_open(struct decoder *decoder, struct decoder_options options, struct reader *reader,
                 const char *path, int threads);
void decoder_close(struct decoder *decoder);

/* Borrows the chunk until the next. */
int decoder_begin_chunk(struct decoder *decoder, const struct chunk *chunk);
/* Fill the batch's planes, with a row for each point. Workers may call this at once. */
int decoder_run(struct decoder *decoder, int worker, struct batch *batch);

#endif
