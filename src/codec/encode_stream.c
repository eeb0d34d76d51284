// A stream on the way out: every row, or the edits to its version in the chunk before.
#include "codec/encoder.h"

enum {
    /// After this many rows, their size foretells the stream's.
    ROWS_BEFORE_RESERVING = 16 * BLOCK_ROWS,
    FEWEST_ROWS_TO_SAMPLE = 8 * BLOCK_ROWS,
    UPHEAVALS_BEFORE_SAMPLING = 3,
};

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
    const size_t start = svs__chunk_size(e);
    if (is_blob(rows)) (void)svs__write_room(e->writer, rows->count + 4096);
    for (size_t first = 0; first < rows->count && !e->writer->failed; first += step) {
        const size_t count = svs__min(rows->count - first, step);
        if (is_blob(rows)) {
            svs__write(e->writer, rows->first + first, count);
        } else {
            if (first == ROWS_BEFORE_RESERVING) {
                reserve_for_rest(e, svs__chunk_size(e) - start, rows->count - first);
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

static svs_status write_whole(chunk_encoder *e, const sequence *rows, tracked_stream *stream,
                              bool hashing) {
    TRY(svs__check_saved_keys(e, rows));
    TRY(write_every_row(e, rows, stream->path, hashing ? stream : nullptr));
    stream->full_size = svs__chunk_size(e) - stream->offset;
    return e->writer->failed ? svs__no_memory(e->walker.error) : SVS_OK;
}

static uint64_t hash_body(const chunk_encoder *e, const tracked_stream *stream) {
    const char *body = e->writer->buffer->data + e->start + stream->offset;
    return svs__hash(body, (size_t)stream->full_size, 0);
}

/// Writes a stream that cannot be patched: every row changed, or `old` has only a sample.
static svs_status write_after_upheaval(chunk_encoder *e, const sequence *rows, tracked_stream *old,
                                       tracked_stream *stream) {
    // Rows that shift look changed to a sample alone, so now and then all are hashed again.
    stream->sampled = stream->upheavals >= UPHEAVALS_BEFORE_SAMPLING && stream->upheavals % 16;
    TRY(write_whole(e, rows, stream, !stream->sampled));
    if (stream->sampled) {
        stream->body_hash = hash_body(e, stream);
        return svs__hash_sample(&e->walker, rows, rows->count, stream->hashes);
    }
    if (old->sampled && old->count == stream->count && old->body_hash == hash_body(e, stream)) {
        e->unchanged_streams++;
        memcpy(old->hashes, stream->hashes, stream->count * sizeof *old->hashes);
        old->sampled = false;
        old->upheavals = 0;
    }
    return SVS_OK;
}

static svs_status write_next_version(chunk_encoder *e, svs_value value, const sequence *rows,
                                     tracked_stream *old, tracked_stream *stream) {
    const size_t common = svs__min(old->count, stream->count);
    if (stream->unit == 1 && common >= FEWEST_ROWS_TO_SAMPLE && !changes_told(e->options, value)) {
        uint64_t sample[SAMPLED_ROWS];
        TRY(svs__hash_sample(&e->walker, rows, common, sample));
        if (!svs__sample_survives(sample, old)) stream->upheavals = old->upheavals + 1;
    }
    // A sample can be unlucky, so the first time it only gives a warning.
    if (old->sampled || stream->upheavals > 1) return write_after_upheaval(e, rows, old, stream);
    bool patched = false;
    stream->full_size = old->full_size;
    TRY(hash_again(e, value, rows, old, stream));
    TRY(try_edits(e, rows, old, stream, &patched));
    if (patched) stream->upheavals = 0;
    return patched ? SVS_OK : write_whole(e, rows, stream, false);
}

static svs_status write_tracked_stream(chunk_encoder *e, svs_value value, const sequence *rows,
                                       uint64_t path, size_t offset) {
    tracked_stream *stream = svs__track_stream(&e->after, path, offset);
    if (!stream) return svs__no_memory(e->walker.error);
    tracked_stream *old = stream_before(e, path);
    if (old && e->hashes_known && old->count == rows->count) {
        *stream = *old;
        stream->offset = offset;
        old->hashes = nullptr;
        return write_whole(e, rows, stream, false);
    }
    if (!svs__start_hashes(e->after.allocator, rows, stream))
        return svs__no_memory(e->walker.error);
    if (!old || e->hashes_known || old->unit != stream->unit)
        return write_whole(e, rows, stream, true);
    return write_next_version(e, value, rows, old, stream);
}

svs_status svs__encode_stream(chunk_encoder *e, svs_value value, const sequence *rows,
                              uint64_t path) {
    svs__hash_spine_so_far(e);
    const size_t offset = svs__chunk_size(e);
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
    e->spine.from = svs__chunk_size(e);
    e->walker.culprit = 0; // The stream is the only value of its batch.
    return status;
}
