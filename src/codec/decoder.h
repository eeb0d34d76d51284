#pragma once

#include "base/map.h"
#include "codec/spine.h"

typedef struct chunk_decoder {
    filling *f;
    const stored_value *stored;
    byte_reader *reader;
    text_dictionary *dictionary;
    /// Of the chunks before the newest. Each of their bytes may be read only once.
    uint64_t older_bytes_left;

    hash_map plans;         ///< From a pair of types to its field_plan.
    svs_arena *temporaries; ///< Values decoded as stored, to be converted.
    load_budget temporary_budget;

    chain_tracker *tracker; ///< Null unless it is to be filled.
    spine_hasher spine;

    batch_walker walker;
} chunk_decoder;

/// Reads a batch of type `stored`, which is concrete, into the blank values of `b`.
[[nodiscard]] svs_status svs__decode_batch(chunk_decoder *d, const svs_type *stored,
                                           const batch *b);
/// Reads past a batch like `b`.
[[nodiscard]] svs_status svs__skip_batch(chunk_decoder *d, const svs_type *stored, const batch *b);

/// Reads a stream into the one sequence of `s`. Its count has been read; before that, the reader
/// had `left` bytes.
[[nodiscard]] svs_status svs__decode_row_stream(chunk_decoder *d, const svs_type *stored, spans *s,
                                                size_t left);
/// Reads a stream, from its count on, into the one text of `b`.
[[nodiscard]] svs_status svs__decode_text_stream(chunk_decoder *d, const batch *b);

// ---- Older layouts ------------------------------------------------------------------------------

/// How the fields, cases or members of a stored type meet today's. Made once for each load.
typedef struct field_plan {
    const svs_type *pair[2];
    bool same_tags;             ///< Every stored member is still there, with the same value.
    bool *is_stored;            ///< For each of today's fields.
    const svs_field *targets[]; ///< For each stored one; null if it is gone.
} field_plan;

[[nodiscard]] svs_status svs__plan_fields(chunk_decoder *d, const svs_type *stored,
                                          const svs_type *today, const field_plan **plan);
void svs__free_plans(chunk_decoder *d);

/// Whether the columns of `stored` can go straight into `today`, looking at the outermost level.
bool svs__decodes_directly(const svs_type *stored, const svs_type *today);
/// For the other pairs: decodes as stored, and converts each value.
[[nodiscard]] svs_status svs__decode_and_convert(chunk_decoder *d, const svs_type *stored,
                                                 const batch *b);
/// Turns the numbers in the walker's columns from the stored type into that of `b`.
[[nodiscard]] svs_status svs__adapt_numbers(chunk_decoder *d, const svs_type *stored,
                                            const batch *b);
/// Gives each struct of `b` the initial values of the fields that were not stored.
[[nodiscard]] svs_status svs__fill_new_fields(chunk_decoder *d, const field_plan *plan,
                                              const batch *b);
