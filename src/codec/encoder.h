#pragma once

#include "codec/spine.h"

typedef struct chunk_encoder {
    const encode_options *options;
    byte_writer *writer;
    size_t start; ///< Of the chunk in the writer.
    load_budget budget;
    text_writer *texts;
    unsigned one_by_one_left;
    unsigned one_by_one_depth;
    unsigned streams_left;

    chain_tracker *before; ///< Null without a tracker.
    chain_tracker after;
    size_t next_before; ///< Where in `before` the next stream most likely is.
    bool hashes_known;  ///< `before` is of this very value, which is being written again as a base.
    spine_hasher spine;
    size_t unchanged_streams;
    uint64_t reused_size; ///< The `full_size` of the streams that copy from the chunk before.
    size_t shifts;

    batch_walker walker;
} chunk_encoder;

static inline size_t svs__chunk_size(const chunk_encoder *e) {
    return e->writer->buffer->size - e->start;
}

static inline void svs__hash_spine_so_far(chunk_encoder *e) {
    if (!e->before || e->writer->failed) return;
    svs__hash_spine(&e->spine, e->writer->buffer->data + e->start, svs__chunk_size(e));
}

[[nodiscard]] svs_status svs__encode_batch(chunk_encoder *e, const batch *b);
/// Writes the body of a stream. `value` is the sequence or text whose rows these are.
[[nodiscard]] svs_status svs__encode_stream(chunk_encoder *e, svs_value value, const sequence *rows,
                                            uint64_t path);
/// Refuses a map that has a key twice.
[[nodiscard]] svs_status svs__check_saved_keys(chunk_encoder *e, const sequence *s);
