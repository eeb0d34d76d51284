// Chunks and streams on the way out: what to write as a patch, and when to start a new base.
#include "codec/encoder.h"

#include "schema/stored.h"

enum {
    MOST_STREAMS = 4096,
    MOST_SEQUENCES_ONE_BY_ONE = 64,
    /// A patch of something smaller would cost as much to keep track of as it saves.
    SMALLEST_PATCHED_BASE = 1024,
    /// After this many rows, their size foretells the stream's.
    ROWS_BEFORE_RESERVING = 16 * BLOCK_ROWS,
};

static size_t chunk_size(const chunk_encoder *e) { return e->writer->buffer->size - e->start; }

static void hash_spine_so_far(chunk_encoder *e) {
    if (!e->before || e->writer->failed) return;
    svs__hash_spine(&e->spine, e->writer->buffer->data + e->start, chunk_size(e));
}

// ---- Streams ------------------------------------------------------------------------------------

static bool is_blob(const sequence *rows) { return rows->container.type->kind == SVS_BYTES; }

static svs_status charge_rows(chunk_encoder *e, const sequence *rows, size_t count) {
    if (is_blob(rows)) return svs__charge_bytes(&e->budget, count, e->walker.error);
    return svs__charge_elements(&e->budget, count, svs__element_cost(rows->container.type),
                                e->walker.error);
}

static svs_status encode_rows(chunk_encoder *e, const batch *rows) {
    return svs__blame_row(&e->walker, rows, svs__encode_batch(e, rows));
}

/// Growing once to about the right size avoids both copying and the waste of doubling.
static void reserve_for_rest(chunk_encoder *e, size_t written, size_t rows_left) {
    const uint64_t expected = (uint64_t)written * rows_left / ROWS_BEFORE_RESERVING;
    svs_buffer *buffer = e->writer->buffer;
    const uint64_t wanted = buffer->size + expected + (expected / 8) + 4096;
    if (buffer->size + expected <= buffer->capacity || wanted > e->budget.limits.bytes) return;
    char *data = svs__reallocate(&buffer->allocator, buffer->data, buffer->size, (size_t)wanted);
    if (!data) {
        e->writer->failed = true;
        return;
    }
    buffer->data = data;
    buffer->capacity = (size_t)wanted;
}

/// Hashes each block too, if `unhashed` is set, while its rows are in the cache.
static svs_status write_every_row(chunk_encoder *e, const sequence *rows, uint64_t path,
                                  tracked_stream *unhashed) {
    TRY(charge_rows(e, rows, rows->count));
    svs__write_varint(e->writer, 0);
    const size_t step = is_blob(rows) ? 256 * BLOCK_ROWS : BLOCK_ROWS;
    const size_t start = chunk_size(e);
    if (is_blob(rows)) (void)svs__write_room(e->writer, rows->count + 4096);
    for (size_t first = 0; first < rows->count && !e->writer->failed; first += step) {
        const size_t count = svs__min(rows->count - first, step);
        if (is_blob(rows)) {
            svs__write(e->writer, rows->first + first, count);
        } else {
            if (first == ROWS_BEFORE_RESERVING) {
                reserve_for_rest(e, chunk_size(e) - start, rows->count - first);
            }
            const batch b = svs__row_range(rows, first, count, path);
            svs__expect_next_rows(&e->walker, &b);
            TRY(encode_rows(e, &b));
        }
        if (!unhashed) continue;
        const size_t end = (first + count + unhashed->unit - 1) / unhashed->unit;
        TRY(svs__hash_units(&e->walker, rows, unhashed, first / unhashed->unit, end));
    }
    return SVS_OK;
}

static svs_status write_inserted_rows(chunk_encoder *e, const sequence *rows, uint64_t path,
                                      const edit_script *script) {
    uint32_t *chosen = svs__scratch(&e->walker, BLOCK_ROWS * sizeof *chosen);
    char **at = (char **)svs__scratch(&e->walker, BLOCK_ROWS * sizeof *at);
    if (!chosen || !at) return svs__no_memory(e->walker.error);
    size_t count = 0;
    size_t left = script->inserted;
    uint32_t row = 0;
    for (size_t i = 0; i < script->edits.count; i++) {
        const row_edit edit = script->edits.items[i];
        row += edit.copy;
        if (is_blob(rows)) {
            svs__write(e->writer, rows->first + row, edit.insert);
            row += edit.insert;
            continue;
        }
        for (const uint32_t end = row + edit.insert; row < end; row++) {
            chosen[count++] = row;
            if (--left && count < BLOCK_ROWS) continue;
            const batch b = svs__row_choice(rows, chosen, count, path, at);
            TRY(encode_rows(e, &b));
            count = 0;
        }
    }
    return SVS_OK;
}

static svs_status write_edits(chunk_encoder *e, const sequence *rows, uint64_t path,
                              const tracked_stream *old, const edit_script *script) {
    TRY(charge_rows(e, rows, script->inserted));
    svs__write_varint(e->writer, old->offset);
    svs__write_varint(e->writer, script->edits.count);
    for (size_t i = 0; i < script->edits.count; i++) {
        svs__write_varint(e->writer, script->edits.items[i].copy);
        svs__write_varint(e->writer, script->edits.items[i].drop);
        svs__write_varint(e->writer, script->edits.items[i].insert);
    }
    e->unchanged_streams += script->copied == old->count && script->inserted == 0;
    e->reused_size += old->full_size;
    e->shifts += script->shifts;
    return write_inserted_rows(e, rows, path, script);
}

static tracked_stream *stream_before(chunk_encoder *e, uint64_t path) {
    const size_t count = e->before->streams.count;
    for (size_t tries = 0; tries < count; tries++) {
        tracked_stream *old = &e->before->streams.items[e->next_before++ % count];
        if (old->path == path) return old;
    }
    return nullptr;
}

static const changed_rows *changes_told(const encode_options *options, svs_value value) {
    for (size_t i = 0; i < options->change_count; i++) {
        const svs_value list = options->changes[i].list;
        if (list.data == value.data && list.type == value.type) return &options->changes[i];
    }
    return nullptr;
}

static svs_status hash_again(chunk_encoder *e, svs_value value, const sequence *rows,
                             const tracked_stream *old, tracked_stream *stream) {
    const size_t units = svs__unit_count(stream);
    const changed_rows *told = changes_told(e->options, value);
    if (!told) return svs__hash_units(&e->walker, rows, stream, 0, units);
    const size_t kept = svs__min(old->count, stream->count) / stream->unit;
    memcpy(stream->hashes, old->hashes, kept * sizeof *stream->hashes);
    TRY(svs__hash_units(&e->walker, rows, stream, kept, units));
    for (const changed_rows *end = e->options->changes + e->options->change_count; told < end;
         told++) {
        if (told->list.data != value.data || told->list.type != value.type) continue;
        for (size_t i = 0; i < told->count; i++) {
            if (told->rows[i] < rows->count) continue;
            return svs_fail(e->walker.error, SVS_MISUSE,
                            "element %zu is said to have changed, but there are only %zu",
                            told->rows[i], rows->count);
        }
        TRY(svs__hash_chosen(&e->walker, rows, stream, told->rows, told->count));
    }
    return SVS_OK;
}

/// Writes the edits from `old`, unless so much changed that `*patched` is left false.
static svs_status try_edits(chunk_encoder *e, const sequence *rows, const tracked_stream *old,
                            const tracked_stream *stream, bool *patched) {
    edit_script script = {};
    svs_status status = SVS_OK;
    if (!svs__diff_rows(e->walker.allocator, old, stream, rows->count / 3, &script)) {
        status = svs__no_memory(e->walker.error);
    } else if (script.copied > old->count / 2) {
        *patched = true;
        if (script.inserted) status = svs__check_saved_keys(e, rows);
        if (status == SVS_OK) status = write_edits(e, rows, stream->path, old, &script);
    }
    svs__release(e->walker.allocator, script.edits.items);
    return status;
}

static svs_status write_tracked_stream(chunk_encoder *e, svs_value value, const sequence *rows,
                                       uint64_t path, size_t offset) {
    const svs_allocator *allocator = e->after.allocator;
    tracked_stream *stream = svs__track_stream(&e->after, path, offset);
    if (!stream) return svs__no_memory(e->walker.error);
    tracked_stream *old = stream_before(e, path);
    if (old && e->hashes_known && old->count == rows->count) {
        *stream = *old;
        stream->offset = offset;
        old->hashes = nullptr;
    } else {
        if (!svs__start_hashes(allocator, rows, stream)) return svs__no_memory(e->walker.error);
        if (old && (e->hashes_known || old->unit != stream->unit)) old = nullptr;
        if (old) {
            bool patched = false;
            stream->full_size = old->full_size;
            TRY(hash_again(e, value, rows, old, stream));
            TRY(try_edits(e, rows, old, stream, &patched));
            if (patched) return SVS_OK;
        }
    }
    TRY(svs__check_saved_keys(e, rows));
    TRY(write_every_row(e, rows, path, old ? nullptr : stream));
    stream->full_size = chunk_size(e) - offset;
    return SVS_OK;
}

svs_status svs__encode_stream(chunk_encoder *e, svs_value value, const sequence *rows,
                              uint64_t path) {
    hash_spine_so_far(e);
    const size_t offset = chunk_size(e);
    text_writer *spine_texts = e->texts;
    text_writer texts = {};
    e->texts = &texts;
    e->streams_left--;
    svs__write_varint(e->writer, rows->count);
    svs_status status;
    if (e->before) {
        status = write_tracked_stream(e, value, rows, path, offset);
    } else {
        status = svs__check_saved_keys(e, rows);
        if (status == SVS_OK) status = write_every_row(e, rows, path, nullptr);
    }
    svs__end_texts(&e->walker, &texts);
    e->texts = spine_texts;
    e->spine.from = chunk_size(e);
    e->walker.culprit = 0; // The stream is the only value of its batch.
    return status;
}

// ---- Chunks -------------------------------------------------------------------------------------

/// One try at the chunk, which replaces any earlier one.
static svs_status write_chunk(chunk_encoder *e, svs_value value, svs_error *error) {
    text_writer texts = {};
    e->writer->buffer->size = e->start;
    e->budget = svs__budget(e->options->limits);
    e->texts = &texts;
    e->one_by_one_left = MOST_SEQUENCES_ONE_BY_ONE;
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
    hash_spine_so_far(e);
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
    const uint64_t cost = chunk_size(e) + svs__shift_cost(e->shifts, before->length);
    after->length = before->length + 1;
    after->base_size = before->base_size;
    after->patch_cost = before->patch_cost + cost;
    // Rows that were replaced stay charged, so this is at least what a reader will be charged.
    after->charged_bytes += before->charged_bytes;
    after->charged_elements += before->charged_elements;
    return after->length <= LONGEST_CHAIN && before->base_size >= SMALLEST_PATCHED_BASE &&
           before->patch_cost <= before->base_size / 4 && e->reused_size > before->base_size / 2 &&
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
    e->after.base_size = chunk_size(e);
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
