// The elements of a batch of sequences, put end to end and handed out as batches of their own.
#pragma once

#include "codec/batch.h"

typedef struct spans {
    const batch *parents;
    const svs_type *element; ///< Concrete.
    uint32_t *counts;
    char **firsts;    ///< As sequence.first, or its `addresses`. Null for a row that is not wanted.
    sequence *opened; ///< One for each parent, unless they are all of a plain layout.
    size_t opened_count;
    uint64_t total;
    uint32_t most;
    char *joined; ///< Set if all the elements lie end to end, from here.
    /// Set before svs__write_spans to ask that one parent's elements be left dirty, and still set
    /// if they were. The caller zeroes each block just before filling it, while it is in the cache.
    bool dirty;
    bool as_stored; ///< Set before svs__write_spans if the type has not changed.
    bool scattered; ///< `firsts` holds arrays of addresses.

    uint64_t done; ///< How many elements came before the current batch.
    uint64_t next;
    size_t parent;
    uint32_t index;
    char **at;
    uint32_t *rows; ///< If set, each element's index in its parent.
} spans;

/// What one level of a walk keeps while it is inside the next. It is in scratch memory rather than
/// on the call stack, which a deeply nested value could otherwise exhaust.
typedef struct walk_level {
    scratch_mark outside;
    batch part;
    union {
        spans spans;
        case_groups groups;
    };
} walk_level;

/// Goes one level down. limits.depth counts only sequences; this also bounds what lies between.
[[nodiscard]] svs_status svs__descend(batch_walker *w, walk_level **level);

static inline svs_status svs__ascend(batch_walker *w, const walk_level *level, svs_status status) {
    w->scratch = level->outside;
    w->frames_left++;
    return status;
}

static inline bool svs__is_unrolled(const svs_type *type) {
    return type->kind == SVS_ARRAY && type->limit <= LONGEST_UNROLLED;
}

/// Element `index` of each array of a batch, if they are in place.
void svs__array_part(const batch *b, size_t index, batch *part);

/// Takes `counts` and `firsts` from the walker's scratch memory.
[[nodiscard]] svs_status svs__start_spans(batch_walker *w, const batch *parents, spans *s);

/// Sets `total` and `most` from `counts`.
void svs__add_up_counts(spans *s);

/// Finds the elements of existing values. Call svs__end_reading_spans, even after a failure.
[[nodiscard]] svs_status svs__read_spans(batch_walker *w, const batch *parents, spans *s);
void svs__end_reading_spans(spans *s);

/// Gives the wanted parents blank elements, as many as `counts` says, and charges them. Call
/// svs__end_writing_spans, even after a failure.
[[nodiscard]] svs_status svs__write_spans(batch_walker *w, filling *f, spans *s);
/// Makes the one dirty parent fit to be destroyed, when only `count` elements were zeroed.
void svs__keep_clean_elements(spans *s, uint32_t count);
/// Gives a longer array its defaults, and checks the keys of a map. Returns `filled`, or a failure.
[[nodiscard]] svs_status svs__end_writing_spans(batch_walker *w, filling *f, spans *s,
                                                svs_status filled);

/// The bytes that the budget is charged for each element of a sequence of this type.
size_t svs__element_cost(const svs_type *type);

/// Parent `i` as a sequence.
sequence svs__span_sequence(const spans *s, size_t i);

/// Makes ready for svs__next_elements.
[[nodiscard]] svs_status svs__start_elements(batch_walker *w, spans *s, bool with_rows);
/// The next BLOCK_ROWS elements, or as many as are left. False if there are none.
bool svs__next_elements(spans *s, batch *elements);
/// Turns a failure in the current batch of elements into one of their parent.
svs_status svs__blame_parent(batch_walker *w, const spans *s, svs_status status);

/// Element `index` of each parent, where all have one.
[[nodiscard]] svs_status svs__nth_elements(batch_walker *w, spans *s, size_t index,
                                           batch *elements);

/// Rows of one sequence: a range, or a choice whose addresses are put in `at`.
batch svs__row_range(const sequence *s, size_t first, size_t count, uint64_t path);
batch svs__row_choice(const sequence *s, const uint32_t *rows, size_t count, uint64_t path,
                      char **at);
