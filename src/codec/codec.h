// Values to and from chunks of bit-packed columns. docs/format-values.md describes the bytes.
//
// A stored value is a type (see schema/stored.h) and a *chain*: one base chunk, then the patches
// made since, oldest first. Chunks hold no type and no checksum.
#pragma once

#include "base/bytes.h"
#include "base/memory.h"
#include "value/lifetime.h"

/// A chain is never longer than this, its base included.
enum { LONGEST_CHAIN = 64 };

typedef struct tracked_stream tracked_stream;

/// What the next encoding of an entry needs to know about its chain: 8 bytes a row. It starts
/// zeroed but for `allocator`, and its other members belong to the codec.
///
/// It must describe the chain that the next patch will be added to. So whenever the chain changes
/// in another way (a revert, a restore, a removal, a chunk that could not be staged), call
/// svs__forget_chain. A failed save changes nothing, as long as the staged chunks are kept.
typedef struct chain_tracker {
    const svs_allocator *allocator;
    uint64_t fingerprint;
    uint64_t spine_hash;
    uint64_t base_size;
    uint64_t patch_cost;
    uint64_t charged_bytes;
    uint64_t charged_elements;
    uint32_t length; ///< Of the chain; 0 if nothing is known, and then the next chunk is a base.
    LIST_OF(tracked_stream) streams;
} chain_tracker;

/// Frees the tracker's memory and leaves it empty and usable.
void svs__forget_chain(chain_tracker *tracker);

// ---- Encoding -----------------------------------------------------------------------------------

/// The game's promise that, since the tracker last saw `list`, no element changed or moved but
/// these, apart from elements added or removed at its end. It saves scanning the others.
typedef struct changed_rows {
    svs_value list;     ///< A list, array, map or bytes inside the value, as svs_at gives it.
    const size_t *rows; ///< In any order. One past the end of the list is SVS_MISUSE.
    size_t count;
} changed_rows;

typedef struct encode_options {
    const svs_allocator *scratch; ///< For working memory.
    const svs_limits *limits;     ///< May be null.
    chain_tracker *tracker;       ///< If null, the chunk is a base and no rows are hashed.
    const changed_rows *changes;
    size_t change_count;
} encode_options;

typedef enum chunk_kind : uint8_t {
    CHUNK_BASE,      ///< It replaces the whole chain. A new type always gives one.
    CHUNK_PATCH,     ///< It goes at the end of the chain.
    CHUNK_UNCHANGED, ///< The chain already holds this value, and nothing was appended.
} chunk_kind;

/// Checks the value's type, appends one chunk and brings the tracker up to date. `kind` may be null
/// without a tracker. On failure nothing is appended and the tracker is left empty. The caller
/// finishes the writer. An unnamed enum value or flag bit, or a repeated map key, is SVS_MISUSE.
[[nodiscard]] svs_status svs__encode(svs_value value, const encode_options *options,
                                     byte_writer *writer, chunk_kind *kind, svs_error *error);

// ---- Decoding -----------------------------------------------------------------------------------

typedef struct stored_value {
    /// The type that it was written with, as svs__read_type gives it. Pass null if that has the
    /// fingerprint of the type being filled: then the stored type need not even be read.
    const svs_type *type;
    const svs_span *chunks;
    size_t chunk_count;
    /// If set, and empty, and `type` is null, a successful decoding fills it, so that the next
    /// encoding can be a patch. That costs one scan of the rows.
    chain_tracker *tracker;
} stored_value;

/// A fill_function for svs__fill and svs__fill_document, whose context is a stored_value. What it
/// fills never points into the chunks. Bad bytes are SVS_DAMAGED.
[[nodiscard]] svs_status svs__decode(filling *f, svs_value blank, void *stored);
