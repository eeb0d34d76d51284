// Finding the rows of a stream that changed, by a 64-bit hash of each row's described fields.
// Hashes are never stored, so they are free to differ between builds.
#pragma once

#include "codec/codec.h"
#include "codec/spans.h"

enum { SAMPLED_ROWS = 16 };

struct tracked_stream {
    uint64_t path;
    uint64_t offset;    ///< Of its body in the newest chunk.
    uint64_t full_size; ///< Of its body, when that last held every row.
    uint64_t *hashes;   ///< One for each unit.
    uint32_t count;     ///< Of rows.
    uint32_t unit;      ///< How many rows share a hash: several, if they are very small.
    /// How many puts in a row found every row changed. Hashing such a stream is wasted, so after a
    /// few `hashes` holds only a sample, until that shows some rows staying as they were.
    uint32_t upheavals;
    bool sampled;
    uint64_t body_hash; ///< If `sampled`.
};

static inline size_t svs__unit_count(const tracked_stream *stream) {
    return ((size_t)stream->count + stream->unit - 1) / stream->unit;
}

/// A text as a sequence of u8.
sequence svs__text_rows(svs_span text);

/// Null if out of memory.
[[nodiscard]] tracked_stream *svs__track_stream(chain_tracker *tracker, uint64_t path,
                                                size_t offset);
/// Sets `count` and `unit`, and allocates `hashes`. False if out of memory.
[[nodiscard]] bool svs__start_hashes(const svs_allocator *allocator, const sequence *rows,
                                     tracked_stream *stream);
/// Hashes the units from `first` up to `end`. A failure names the row.
[[nodiscard]] svs_status svs__hash_units(batch_walker *w, const sequence *rows,
                                         tracked_stream *stream, size_t first, size_t end);
/// Hashes the units that hold these rows, which exist.
[[nodiscard]] svs_status svs__hash_chosen(batch_walker *w, const sequence *rows,
                                          tracked_stream *stream, const size_t *chosen,
                                          size_t count);

/// Hashes evenly spaced rows among the first `count`, of a stream whose unit is one row.
[[nodiscard]] svs_status svs__hash_sample(batch_walker *w, const sequence *rows, size_t count,
                                          uint64_t sample[static SAMPLED_ROWS]);
/// Whether some row of the sample is anywhere in `old`.
bool svs__sample_survives(const uint64_t sample[static SAMPLED_ROWS], const tracked_stream *old);

/// Copy rows of the old version, drop the ones after those, then insert new ones.
typedef struct row_edit {
    uint32_t copy, drop, insert;
} row_edit;

typedef struct edit_script {
    LIST_OF(row_edit) edits;
    size_t copied;
    size_t inserted;
    size_t shifts; ///< Edits that move the rows after them.
} edit_script;

/// Appends to a zeroed script, in linear time. Gives up, leaving `copied` 0, once more than
/// `most_inserted` rows are new. False if out of memory.
[[nodiscard]] bool svs__diff_rows(const svs_allocator *allocator, const tracked_stream *before,
                                  const tracked_stream *after, size_t most_inserted,
                                  edit_script *script);
