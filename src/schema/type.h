// Facts about types. Except for svs__type_check, all take types that have passed it.
#pragma once

#include <savestone/schema.h>

/// The most distinct types that one root may use, and the deepest that they may nest in each other.
enum { MOST_TYPES = 1 << 16, DEEPEST_TYPE = 256 };

/// svs_type_check, with working memory from `allocator`. A type with a cache pays only once.
[[nodiscard]] svs_status svs__type_check(const svs_type *type, const svs_allocator *allocator,
                                         svs_error *error);

static inline bool svs__is_signed(svs_kind kind) { return kind >= SVS_I8 && kind <= SVS_I64; }
static inline bool svs__is_integer(svs_kind kind) { return kind >= SVS_I8 && kind <= SVS_U64; }
static inline bool svs__is_float(svs_kind kind) { return kind == SVS_F32 || kind == SVS_F64; }
/// A bool, an integer or a float.
static inline bool svs__is_scalar(svs_kind kind) { return kind >= SVS_BOOL && kind <= SVS_F64; }
static inline bool svs__is_text(svs_kind kind) { return kind == SVS_STRING || kind == SVS_BYTES; }
static inline bool svs__has_members(svs_kind kind) { return kind == SVS_ENUM || kind == SVS_FLAGS; }
/// An array, list, map or optional: some number of `element`.
static inline bool svs__is_sequence(svs_kind kind) {
    return kind >= SVS_ARRAY && kind <= SVS_OPTIONAL;
}

/// An `any` is in memory, and in a file, an ordinary recursive union whose tags are svs_any_kind.
/// Gives that union for an `any`, and every other type unchanged.
const svs_type *svs__concrete(const svs_type *type);

typedef enum type_traits : uint8_t {
    /// It has pointers or foreign containers, so freeing and copying must look inside.
    TYPE_OWNS_MEMORY = 1,
    /// It has foreign containers in place, so zeroed memory is not yet a value and memcpy is wrong.
    TYPE_HAS_FOREIGN = 2,
    /// Every byte is described and nothing is owned, so memcpy copies it and memcmp compares it.
    TYPE_IS_GAPLESS = 4,
    /// A field in place has an `initial`, so its default value is not all zeros.
    TYPE_HAS_INITIAL = 8,
} type_traits;

type_traits svs__traits(const svs_type *type);

/// The field, case or member that has this name today, or null.
const svs_field *svs__field_named(const svs_type *type, const char *name, size_t size);
/// The member or case with this tag (of aliases, always the same one), or null. Constant time where
/// the tags are consecutive.
const svs_field *svs__field_tagged(const svs_type *type, int64_t tag);
/// The field of a map's element that is its key.
const svs_field *svs__key_field(const svs_type *map);

/// Words for a message: "i32", "Player", "list of Stack". Returns `label`.
const char *svs__type_label(const svs_type *type, char label[static 64]);
