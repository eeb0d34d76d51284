// The *spine* of a value is what can be reached from its root one value at a time. Every chunk
// holds all of it. A long sequence or text in the spine is a *stream*, which a patch may store as
// edits to the stream in the chunk before.
#pragma once

#include "base/hash.h"
#include "codec/row_hash.h"
#include "codec/text.h"

/// In the spine, a sequence or a text starts with a signed varint: its count, or one of these.
enum : int64_t {
    FORM_STREAM = -1,
    FORM_ONE_BY_ONE = -2, ///< Less the count. The elements stay in the spine.
};

/// The hash of a chunk's bytes apart from its first and its streams' bodies.
typedef struct spine_hasher {
    uint64_t hash;
    size_t from;
} spine_hasher;

static inline void svs__hash_spine(spine_hasher *spine, const void *chunk, size_t until) {
    spine->hash = svs__hash((const char *)chunk + spine->from, until - spine->from, spine->hash);
}

/// What a patch adds to the time of a load, in the terms of bytes to decode. Each shift is carried
/// through every older chunk.
static inline uint64_t svs__shift_cost(size_t shifts, size_t older_chunks) {
    return UINT64_C(8) * shifts * older_chunks;
}
