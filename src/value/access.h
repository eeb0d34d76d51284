// The one place that knows how each svs_layout sits in memory. Whatever walks values goes through
// it, or, for speed, specializes the plain layouts and comes here for the rest. Types are checked.
//
// A value is *blank* when its memory was zeroed and then given to svs__construct. Writers take a
// blank value and keep it fit for svs__destroy at every step, so a failure needs no other undoing.
#pragma once

#include "base/budget.h"
#include "schema/type.h"

#include <savestone/value.h>
#include <string.h>

// ---- Integers and fields ------------------------------------------------------------------------

/// An integer of 1, 2, 4 or 8 bytes, zero-extended.
static inline uint64_t svs__load_bits(const void *data, size_t size) {
    uint64_t bits = 0;
    switch (size) {
    case 1: memcpy(&bits, data, 1); break;
    case 2: memcpy(&bits, data, 2); break;
    case 4: memcpy(&bits, data, 4); break;
    default: memcpy(&bits, data, 8);
    }
    return bits;
}

static inline void svs__store_bits(void *data, size_t size, uint64_t bits) {
    switch (size) {
    case 1: memcpy(data, &bits, 1); break;
    case 2: memcpy(data, &bits, 2); break;
    case 4: memcpy(data, &bits, 4); break;
    default: memcpy(data, &bits, 8);
    }
}

/// An integer, enum or flags value, extended by its type's sign; comparable with svs_field.tag.
static inline int64_t svs__load_integer(const svs_type *type, const void *data) {
    const svs_kind kind = svs__has_members(type->kind) ? type->element->kind : type->kind;
    const size_t spare = svs__is_signed(kind) ? 64 - (8 * type->size) : 0;
    return (int64_t)(svs__load_bits(data, type->size) << spare) >> spare;
}

static inline svs_value svs__any_value(const svs_any *any) {
    return (svs_value){.type = svs_basic_type(SVS_ANY), .data = (void *)any};
}

static inline svs_value svs__field(svs_value parent, const svs_field *field) {
    char *data = (char *)parent.data + field->offset;
    if (field->indirect) memcpy((void *)&data, data, sizeof(void *));
    return (svs_value){.type = field->type, .data = data + (parent.row * field->type->size)};
}

// ---- Arrays, lists, maps and optionals ----------------------------------------------------------

typedef struct sequence {
    svs_value container;
    size_t count;
    char *first;      ///< Of contiguous elements; for parallel arrays, the container's memory.
    void **addresses; ///< Instead of `first`, for a foreign container that is not contiguous.
} sequence;

/// Whether a type is the element of parallel arrays.
static inline bool svs__is_row(const svs_type *type) {
    return type->kind == SVS_STRUCT && type->layout == SVS_PARALLEL;
}

static inline svs_value svs__element(const sequence *s, size_t index) {
    const svs_type *type = s->container.type->element;
    if (svs__is_row(type)) return (svs_value){type, s->first, index};
    if (s->addresses) return (svs_value){.type = type, .data = s->addresses[index]};
    return (svs_value){.type = type, .data = s->first + (index * type->size)};
}

/// The size of an array of integers or floats, whose memory is just those; 0 for any other type.
static inline size_t svs__number_array_size(const svs_type *type) {
    if (type->kind != SVS_ARRAY) return 0;
    const svs_type *element = type->element;
    return svs__is_scalar(element->kind) && element->kind != SVS_BOOL ? type->limit * element->size
                                                                      : 0;
}

/// How many elements an array, or a list or optional that is not behind a pointer, has room for.
static inline size_t svs__room_in_place(const svs_type *type) {
    return type->kind == SVS_OPTIONAL ? 1 : type->limit;
}

/// Fails with SVS_MISUSE if the game's count is negative, past the limit or has a null pointer.
/// Pair each success with svs__end_reading.
[[nodiscard]] svs_status svs__read_sequence(svs_value value, sequence *s, svs_error *error);
void svs__end_reading(sequence *s);

/// Gives a blank value `count` blank, contiguous or parallel elements, and charges them. Fails with
/// SVS_MISMATCH if they do not fit. An array keeps its length in `s->count`; the caller gives the
/// elements past `count` their defaults. An empty list gets a null pointer.
[[nodiscard]] svs_status svs__write_sequence(svs_value value, size_t count,
                                             const svs_allocator *allocator, load_budget *budget,
                                             sequence *s, svs_error *error);
/// Must follow each success of the above, once the elements are filled or filling them has failed.
/// Returns `filled`, or its own failure.
[[nodiscard]] svs_status svs__end_writing(sequence *s, svs_status filled, svs_error *error);

// ---- Strings and bytes --------------------------------------------------------------------------

/// `text->data` is null only for a nullable string that is null. Fails with SVS_MISUSE for a
/// `char[N]` with no zero in it, or a bad count.
[[nodiscard]] svs_status svs__read_text(svs_value value, svs_span *text, svs_error *error);
/// Fills a blank value and charges it. Null `text.data` makes a nullable string null, and others
/// empty. Fails with SVS_MISMATCH if it is too long, or has a zero byte that would end it early.
[[nodiscard]] svs_status svs__write_text(svs_value value, svs_span text,
                                         const svs_allocator *allocator, load_budget *budget,
                                         svs_error *error);

// ---- Unions, and `any` through svs__concrete ----------------------------------------------------

/// `payload->type` is null for a case that holds nothing. Fails with SVS_MISUSE for an unknown tag.
[[nodiscard]] svs_status svs__read_case(svs_value value, const svs_field **chosen,
                                        svs_value *payload, svs_error *error);
/// Makes a blank union hold `chosen`, and gives its blank payload.
[[nodiscard]] svs_status svs__write_case(svs_value value, const svs_field *chosen,
                                         svs_value *payload, svs_error *error);
