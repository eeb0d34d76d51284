// What encoding, hashing and decoding share. Each walks a type once for a whole batch of values, so
// that the work on a field is one tight loop over the rows.
#pragma once

#include "base/error.h"
#include "base/memory.h"
#include "codec/column.h"
#include "value/lifetime.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/// An array of up to this many elements is stored like a struct: a column for each.
enum { LONGEST_UNROLLED = 16 };

/// Stands for a row that is not wanted.
static constexpr uint32_t NO_ROW = UINT32_MAX;

/// Up to BLOCK_ROWS values of one type, evenly spaced or each with an address.
typedef struct batch {
    const svs_type *type;
    size_t count;
    char *base;
    size_t stride;
    /// If set, the values are at `offset` from these instead. While decoding, null stands for a row
    /// that is in the bytes and is not wanted: a later patch replaced it, or its field is removed.
    char *const *at;
    size_t offset;
    const uint32_t *rows; ///< Each value's index in its sequence, if not counted from `first_row`.
    size_t first_row;
    uint64_t path; ///< A hash of the way from the root, which names a column or a stream.
    bool in_spine; ///< A single value outside every stream, whose sequences may become streams.
} batch;

static inline char *svs__address(const batch *b, size_t i) {
    if (!b->at) return b->base + (i * b->stride);
    return b->at[i] ? b->at[i] + b->offset : nullptr;
}

svs_value svs__batch_value(const batch *b, size_t i);

static inline batch svs__root_batch(svs_value value) {
    return (batch){.type = svs__concrete(value.type),
                   .count = 1,
                   .base = value.data,
                   .first_row = value.row,
                   .in_spine = true};
}

static inline uint64_t svs__next_path(uint64_t path, size_t step) {
    path = (path + step + 1) * UINT64_C(0x9E3779B97F4A7C15);
    return path ^ (path >> 29);
}

/// The part of type `type` that lies `offset` into each value, and is its part number `step`.
static inline batch svs__part_batch(const batch *b, const svs_type *type, size_t offset,
                                    size_t step) {
    batch part = *b;
    part.type = type->kind == SVS_ANY ? svs__concrete(type) : type;
    part.offset += offset;
    if (!b->at) part.base += offset;
    part.path = svs__next_path(b->path, step);
    return part;
}

// ---- The state of a walk ------------------------------------------------------------------------

/// Strings or bytes. `data` is null only for a nullable string that is null.
typedef struct text_column {
    const char *data[BLOCK_ROWS];
    column_values sizes;
} text_column;

typedef struct scratch_page {
    struct scratch_page *next;
    char *end;
} scratch_page;

/// A place in a stack of working memory. Assign a saved one to free all that was taken since.
typedef struct scratch_mark {
    scratch_page *page;
    char *top;
} scratch_mark;

/// Memory that the next block of rows is likely to need.
typedef struct expected_memory {
    uintptr_t next, end;
} expected_memory;

typedef struct batch_walker {
    const svs_allocator *allocator;
    svs_error *error;
    load_budget *budget;
    uint64_t frames_left;
    /// After a failure, the row at fault in the batch that is being left. Until then it is 0.
    size_t culprit;
    scratch_mark scratch;
    expected_memory rows_ahead, elements_ahead;
    column_values low, high; ///< For steps that call no others.
    text_column texts;       ///< Likewise.
    uint16_t member_guesses[256];
    scratch_page first_page;
    alignas(8) char first_bytes[4096];
} batch_walker;

void svs__start_walk(batch_walker *w, const svs_allocator *allocator, load_budget *budget,
                     svs_error *error);
void svs__end_walk(batch_walker *w);
/// Aligned to 8 bytes. Null if out of memory.
[[nodiscard]] void *svs__scratch(batch_walker *w, size_t size);

static inline void svs__expect_next_rows(batch_walker *w, const batch *b) {
    const uintptr_t size = b->count * b->stride;
    w->rows_ahead = (expected_memory){(uintptr_t)b->base + size, (uintptr_t)b->base + (2 * size)};
}

static inline void svs__fetch_some(expected_memory *memory, size_t size) {
    const uintptr_t end = svs__min(memory->end, memory->next + size);
    uintptr_t next = memory->next;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be past the end of the rows.
    for (; next < end; next += 64) __builtin_prefetch((const void *)next, 0, 2);
    memory->next = next;
}

/// The first column of a block would wait for memory, and the others would leave it idle. So each
/// step fetches a share of the next block, in proportion to its `effort`.
static inline void svs__fetch_ahead(batch_walker *w, size_t effort) {
    svs__fetch_some(&w->rows_ahead, effort * 1024);
    svs__fetch_some(&w->elements_ahead, effort * 1024);
}

static inline svs_status svs__blame(batch_walker *w, size_t row, svs_status status) {
    if (status != SVS_OK) w->culprit = row;
    return status;
}

/// Names the row at fault, in a batch of rows of one sequence.
svs_status svs__blame_row(batch_walker *w, const batch *rows, svs_status status);

/// The field `field` of each struct, whose number among the stored fields is `step`.
[[nodiscard]] svs_status svs__field_batch(batch_walker *w, const batch *b, const svs_field *field,
                                          size_t step, batch *part);

/// svs__field_tagged, in constant time for most enums whose tags have gaps too.
const svs_field *svs__member_tagged(batch_walker *w, const svs_type *type, int64_t tag);

// ---- Numbers ------------------------------------------------------------------------------------

/// The kind of number that holds a scalar, an enum or flags.
static inline svs_kind svs__number_kind(const svs_type *type) {
    return svs__has_members(type->kind) ? type->element->kind : type->kind;
}

/// Reads the integer of `size` bytes at `offset` in each value. One of 8 bytes is split, so that it
/// equals `high * 2^32 + (int32_t)low`; for the others `high` is not used.
void svs__gather(const batch *b, size_t offset, size_t size, bool is_signed, uint32_t *low,
                 uint32_t *high);
/// The reverse, for the rows that are wanted.
void svs__scatter(const batch *b, size_t offset, size_t size, const uint32_t *low,
                  const uint32_t *high);

static inline uint64_t svs__join_halves(uint32_t low, uint32_t high) {
    return ((uint64_t)high << 32) + (uint64_t)(int32_t)low;
}

static inline uint32_t svs__high_half(uint64_t number) {
    return (uint32_t)((number + (UINT64_C(1) << 31)) >> 32);
}

/// Row `i` of the walker's columns, as a tag of the enum or flags `type`.
static inline int64_t svs__tag_at(const batch_walker *w, const svs_type *type, size_t i) {
    if (type->size == 8) return (int64_t)svs__join_halves(w->low[i], w->high[i]);
    return svs__is_signed(type->element->kind) ? (int64_t)(int32_t)w->low[i] : (int64_t)w->low[i];
}

/// The first row of the walker's columns that the enum or flags `type` has no name for; or `count`.
size_t svs__find_unnamed(batch_walker *w, const svs_type *type, size_t count);

// ---- Text ---------------------------------------------------------------------------------------

/// The N of a `char[N]` that two 16-byte moves cover, and that has no count; otherwise 0.
size_t svs__short_text_room(const svs_type *type);

/// The index of the first zero in `room` bytes, from 16 to 32; or `room`.
static inline size_t svs__short_text_size(const char *text, size_t room) {
#ifdef __SSE2__
    const __m128i head = _mm_loadu_si128((const void *)text);
    const __m128i tail = _mm_loadu_si128((const void *)(text + room - 16));
    const uint64_t head_zeros = (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(head, (__m128i){}));
    const uint64_t tail_zeros = (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(tail, (__m128i){}));
    return (size_t)__builtin_ctzll(head_zeros | ((tail_zeros | 0x10000) << (room - 16)));
#else
    return strnlen(text, room);
#endif
}

/// memcpy, without a call for the sizes that most names have.
static inline void svs__copy_text(char *to, const char *from, size_t size) {
    if (size - 4 > 12) {
        if (size) memcpy(to, from, size);
        return;
    }
    // Four moves, which overlap as needed, cover 4 to 16 bytes with no further branch.
    const size_t step = size / 8 * 4;
    const size_t last = size - 4;
    memcpy(to, from, 4);
    memcpy(to + step, from + step, 4);
    memcpy(to + last - step, from + last - step, 4);
    memcpy(to + last, from + last, 4);
}

typedef uint64_t text_lanes __attribute__((vector_size(16)));

/// The 16 bytes at `from`, with zeros after the first `keep`, which is from -16 to 32.
static inline text_lanes svs__load_prefix(const char *from, ptrdiff_t keep) {
    static const uint64_t window[8] = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
    text_lanes bytes;
    text_lanes mask;
    memcpy(&bytes, from, sizeof bytes);
    memcpy(&mask, (const char *)window + (32 - keep), sizeof mask);
    return bytes & mask;
}

/// Fills the walker's `texts`.
[[nodiscard]] svs_status svs__gather_text(batch_walker *w, const batch *b);

// ---- Unions -------------------------------------------------------------------------------------

/// The case that each union of a batch holds, and its payloads taken one case at a time.
typedef struct case_groups {
    uint32_t *cases;
    char **payloads;
    uint32_t next_case;
    uint32_t chosen;   ///< The case of the current group,
    uint32_t *members; ///< and its rows in the batch of unions.
    char **at;
} case_groups;

/// Takes the arrays from the walker's scratch memory, for the caller to fill.
[[nodiscard]] svs_status svs__start_cases(batch_walker *w, size_t count, case_groups *groups);
/// The same, filled from the values.
[[nodiscard]] svs_status svs__gather_cases(batch_walker *w, const batch *b, case_groups *groups);
/// Gives the payloads of the next case of `stored` that has some, all but their type. False if
/// none.
bool svs__next_case(const batch *b, const svs_type *stored, case_groups *groups, batch *payloads);
/// Turns a failure in the current group into one of its union.
svs_status svs__blame_case(batch_walker *w, const case_groups *groups, const svs_field *chosen,
                           svs_status status);
