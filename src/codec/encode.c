// Chunks on the way out: whether to write nothing, a patch or a new base.
#include "codec/encoder.h"

#include "schema/stored.h"

enum {
    MOST_STREAMS = 4096,
    MOST_SEQUENCES_ONE_BY_ONE = 64,
    /// A patch of something smaller would cost as much to keep track of as it saves.
    SMALLEST_PATCHED_BASE = 1024,
};

/// One try at the chunk, which replaces any earlier one.
static svs_status write_chunk(chunk_encoder *e, svs_value value, svs_error *error) {
    text_writer texts = {};
    e->writer->buffer->size = e->start;
    e->budget = svs__budget(e->options->limits);
    e->texts = &texts;
    // Going one by one is slower, and only serves to let a patch reach the lists inside.
    e->one_by_one_left = e->before ? MOST_SEQUENCES_ONE_BY_ONE : 0;
    e->streams_left = MOST_STREAMS;
    e->spine = (spine_hasher){.from = 1};
    e->one_by_one_depth = 0;
    e->next_before = e->unchanged_streams = e->shifts = 0;
    e->reused_size = 0;
    svs__start_walk(&e->walker, e->options->scratch, &e->budget, error);
    svs__write_byte(e->writer, 0);
    const batch root = svs__root_batch(value);
    // A reader that has no struct for the value must allocate its root as well.
    svs_status status = svs__charge_bytes(&e->budget, value.type->size, error);
    if (status == SVS_OK) status = svs__encode_batch(e, &root);
    svs__hash_spine_so_far(e);
    svs__end_texts(&e->walker, &texts);
    svs__end_walk(&e->walker);
    e->texts = nullptr;
    e->after.spine_hash = e->spine.hash;
    e->after.charged_bytes = e->budget.limits.bytes - e->budget.bytes;
    e->after.charged_elements = e->budget.limits.elements - e->budget.elements;
    return status == SVS_OK && e->writer->failed ? svs__no_memory(error) : status;
}

static bool nothing_changed(const chunk_encoder *e) {
    const size_t streams = e->before->streams.count;
    return e->before->length && e->after.spine_hash == e->before->spine_hash &&
           e->after.streams.count == streams && e->unchanged_streams == streams;
}

/// Adds the chunk to the chain's costs, and says whether the chain is still worth keeping.
static bool extend_chain(chunk_encoder *e) {
    const chain_tracker *before = e->before;
    chain_tracker *after = &e->after;
    const uint64_t cost = svs__chunk_size(e) + svs__shift_cost(e->shifts, before->length);
    after->length = before->length + 1;
    after->base_size = before->base_size;
    after->patch_cost = before->patch_cost + cost;
    // Rows that were replaced stay charged, so this is at least what a reader will be charged.
    after->charged_bytes += before->charged_bytes;
    after->charged_elements += before->charged_elements;
    return after->length <= LONGEST_CHAIN && before->base_size >= SMALLEST_PATCHED_BASE &&
           before->patch_cost <= before->base_size / 6 && e->reused_size > before->base_size / 2 &&
           after->charged_bytes <= e->budget.limits.bytes &&
           after->charged_elements <= e->budget.limits.elements;
}

static void adopt_new_tracker(chunk_encoder *e) {
    svs__forget_chain(e->before);
    *e->before = e->after;
    e->after =
        (chain_tracker){.allocator = e->after.allocator, .fingerprint = e->after.fingerprint};
}

static svs_status write_tracked_chunk(chunk_encoder *e, svs_value value, chunk_kind *kind,
                                      svs_error *error) {
    if (e->before->fingerprint != e->after.fingerprint) svs__forget_chain(e->before);
    TRY(write_chunk(e, value, error));
    if (nothing_changed(e)) {
        *kind = CHUNK_UNCHANGED;
        e->writer->buffer->size = e->start;
        return SVS_OK;
    }
    if (e->reused_size && extend_chain(e)) {
        *kind = CHUNK_PATCH;
        e->writer->buffer->data[e->start] = (char)e->before->length;
        adopt_new_tracker(e);
        return SVS_OK;
    }
    if (e->reused_size) {
        adopt_new_tracker(e);
        e->hashes_known = true;
        TRY(write_chunk(e, value, error));
    }
    *kind = CHUNK_BASE;
    e->after.length = 1;
    e->after.base_size = svs__chunk_size(e);
    e->after.patch_cost = 0;
    adopt_new_tracker(e);
    return SVS_OK;
}

svs_status svs__encode(svs_value value, const encode_options *options, byte_writer *writer,
                       chunk_kind *kind, svs_error *error) {
    chunk_encoder e; // Too large to zero for each small entry.
    e.options = options;
    e.writer = writer;
    e.start = writer->buffer->size;
    e.before = options->tracker;
    e.after = (chain_tracker){.allocator = e.before ? e.before->allocator : nullptr};
    e.hashes_known = false;
    svs_status status = svs__check_value(value, options->scratch, error);
    if (status == SVS_OK && e.before) {
        status = svs__fingerprint(value.type, options->scratch, &e.after.fingerprint, error);
    }
    if (status == SVS_OK && e.before) {
        status = write_tracked_chunk(&e, value, kind, error);
    } else if (status == SVS_OK) {
        status = write_chunk(&e, value, error);
        if (kind) *kind = CHUNK_BASE;
    }
    svs__forget_chain(&e.after);
    if (status == SVS_OK) return SVS_OK;
    writer->buffer->size = e.start;
    if (e.before) svs__forget_chain(e.before);
    return status;
}
