// The inside of a chunk, for the journal alone.
#pragma once

#include "journal/chunk.h"

#include <stdatomic.h>

struct journal_chunk {
    atomic_size_t references;
    svs_allocator allocator;
    svs_span bytes;
    void *block;          ///< Freed with the chunk, or null.
    journal_chunk *whole; ///< The chunk that `bytes` is a part of, or null.
    /// If not 0, `bytes` is a zstd frame of this many. Such a chunk has not left its journal yet.
    size_t unpacked_size;
    _Atomic(const void *) claimant; ///< The holdings that `held` belongs to, or null.
    struct held_chunk *held;
    bool in_batch;   ///< This struct is itself a part of `whole`.
    bool was_packed; ///< So a tool that is not told to compress keeps a slot compressed.
};

/// A part of `whole`, which it keeps alive. Null if out of memory.
[[nodiscard]] journal_chunk *svs__chunk_part(journal_chunk *whole, svs_span bytes);
/// Room for `count` parts of `whole` in one allocation. Null if out of memory.
[[nodiscard]] journal_chunk *svs__chunk_batch(journal_chunk *whole, size_t count);
/// As svs__chunk_part, in one of a batch's places.
journal_chunk *svs__chunk_in_batch(journal_chunk *batch, size_t index, svs_span bytes);
/// Replaces a zstd frame with its contents.
[[nodiscard]] svs_status svs__chunk_unpack(journal_chunk *chunk, svs_error *error);

static inline size_t svs__chunk_plain_size(const journal_chunk *chunk) {
    return chunk->unpacked_size ? chunk->unpacked_size : chunk->bytes.size;
}
