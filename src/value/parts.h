// A value seen as JSON sees it: a leaf, or parts that have names or indexes. It hides the
// difference between described values and `any` from the walks that need not be the fastest.
#pragma once

#include "value/access.h"
#include "value/number.h"

typedef enum parts_form : uint8_t {
    PARTS_NONE,    ///< A number, text, an enum, flags, or null.
    PARTS_NAMED,   ///< A struct, a map, a union's one case, or an object.
    PARTS_INDEXED, ///< An array or a list.
} parts_form;

typedef struct value_parts {
    parts_form form;
    size_t count;
    /// What was opened, past any optionals and leaves of `any`. Its type is null for null.
    svs_value value;
    sequence elements;
    const svs_field *key;    ///< Of a map; or a union's case.
    const svs_field *single; ///< See svs__value_field.
    svs_value payload;
} value_parts;

/// Pair each success with svs__close_parts. A value with a null type opens as null.
[[nodiscard]] svs_status svs__open_parts(svs_value value, value_parts *parts, load_budget *budget,
                                         svs_error *error);
static inline void svs__close_parts(value_parts *parts) { svs__end_reading(&parts->elements); }

/// Its type is null for a case that holds nothing.
svs_value svs__part(const value_parts *parts, size_t index);
/// The name may point into `room`.
[[nodiscard]] svs_status svs__part_name(const value_parts *parts, size_t index,
                                        char room[static NUMBER_TEXT_ROOM], svs_span *name,
                                        svs_error *error);

/// A map's key as text, which may point into `room`.
[[nodiscard]] svs_status svs__key_text(svs_value key, char room[static NUMBER_TEXT_ROOM],
                                       svs_span *text, svs_error *error);
/// The field `value` of a map whose elements have only that and their key; otherwise null. JSON and
/// paths take that field for the element.
const svs_field *svs__value_field(const svs_type *map);

/// svs__in_field for a name that has no zero byte after it.
svs_status svs__in_name(svs_status status, svs_span name, svs_error *error);

/// Where a path led.
typedef struct path_target {
    svs_value part;
    const svs_type *map; ///< Set if the part is a map's whole element.
    bool is_key;         ///< The part is the key of a map's element.
} path_target;

[[nodiscard]] svs_status svs__follow_path(svs_value value, const char *path, path_target *target,
                                          svs_error *error);
