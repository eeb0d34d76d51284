/// Macros that describe a game's structs. Write them at file scope, in a header or a source
/// file, after the structs. Members that are left out are never read or written.
///
///     typedef enum { WARRIOR, MAGE } Job;
///     typedef struct { int32_t item, count; } Stack;
///     typedef struct {
///         char name[24];
///         Job job;
///         int32_t level, gold;
///         Stack *bag;
///         size_t bag_count;
///     } Player;
///
///     SVS_ENUM(Job, WARRIOR, MAGE);
///     SVS_STRUCT(Stack, SVS_FIELD(item, .row_of = "items"), SVS_FIELD(count));
///     SVS_STRUCT(Player, SVS_FIELD(name), SVS_FIELD_OF(job, Job), SVS_FIELD(level, .initial =
///     "1"),
///                SVS_FIELD(gold, .was = "coins"), SVS_LIST(bag, bag_count, Stack));
///
///     svs_put(slot, "player", SVS_AS(Player, &player), &error);
///
/// Each field macro ends in optional members of svs_field, such as `.was` and `.initial`.
///
/// Where a macro takes a type name, it is one word: one that was described, or `bool`, `char`,
/// `short`, `int`, `unsigned`, `long`, `float`, `double`, `size_t`, `int8_t` to `uint64_t`,
/// `svs_string` (a `char *`), `svs_text` or `svs_any`. SVS_TYPEDEF adds more.
///
/// A byte that holds an enum needs a name of its own: `typedef uint8_t JobByte;` and
/// `SVS_ENUM(JobByte, WARRIOR, MAGE);`. For C++, include <savestone/savestone.h> or its .hpp.
#ifndef SAVESTONE_DESCRIBE_H
#define SAVESTONE_DESCRIBE_H

#include <savestone/schema.h>

/// A zero-terminated string that may be null.
typedef char *svs_string;

#ifndef __cplusplus
#include <savestone/detail/describe.h>
#endif

// ---- Using a description ------------------------------------------------------------------------

/// The svs_value for a pointer to a `T`. A pointer to anything else does not compile.
#define SVS_AS(T, ...) SVS__AS(T, &svs_type_##T, (__VA_ARGS__))

/// The `const svs_type *` for `T`.
#define SVS_TYPE(T) SVS__TYPE(T, svs_type_##T)

// ---- Types --------------------------------------------------------------------------------------

/// A struct, by its fields.
#define SVS_STRUCT(T, ...) SVS__STRUCT(T, svs_type_##T, #T, __VA_ARGS__)

/// An enum, by its constants. They are saved by name, so their numbers may change.
#define SVS_ENUM(T, ...) SVS__ENUM(T, svs_type_##T, #T, SVS_ENUM, __VA_ARGS__)

/// An enum or an integer that holds a set of bits, by its constants. Also saved by name.
#define SVS_FLAGS(T, ...) SVS__ENUM(T, svs_type_##T, #T, SVS_FLAGS, __VA_ARGS__)

/// A constant in SVS_ENUM or SVS_FLAGS that has options, `SVS_MEMBER(MAGE, .was = "WIZARD")`, or
/// that is a macro.
#define SVS_MEMBER(constant, ...) (#constant, constant, __VA_ARGS__)

/// A typedef of what SVS_FIELD accepts, such as `typedef char Name[24];` or `typedef float
/// Vec3[3];`
#define SVS_TYPEDEF(T) SVS__TYPEDEF(T, svs_type_##T)

/// Lets a struct be used before it is described, for types that refer to each other.
#define SVS_DECLARE(T) SVS__DECLARE(svs_type_##T)

// ---- Fields -------------------------------------------------------------------------------------

/// A bool, a number, `char[N]`, `char *`, an svs_text or svs_any, or a 1-D or 2-D array of those.
#define SVS_FIELD(member, ...) (SVS__FIELD, #member, member, __VA_ARGS__)

/// A member of a described type `T`, or a 1-D or 2-D array of `T`.
#define SVS_FIELD_OF(member, T, ...) (SVS__FIELD_OF, #member, member, T, &svs_type_##T, __VA_ARGS__)

/// `count` of `T`, behind a pointer or in an array.
#define SVS_LIST(member, count, T, ...)                                                            \
    (SVS__LIST, #member, member, count, T, &svs_type_##T, (.kind = SVS_LIST), __VA_ARGS__)

/// A list behind a pointer, beside the capacity of its allocation, which a load keeps right.
#define SVS_VECTOR(member, count, capacity, T, ...)                                                \
    (SVS__VECTOR, #member, member, count, capacity, T, &svs_type_##T, __VA_ARGS__)

/// A list of structs `T` in which no two have the same `key_field`. Paths and JSON go by that key.
#define SVS_MAP(member, count, T, key_field, ...)                                                  \
    (SVS__MAP, #member, member, count, T, &svs_type_##T, key_field, __VA_ARGS__)

/// `size` raw bytes, behind a pointer or in an array.
#define SVS_BYTES(member, size, ...) (SVS__BYTES, #member, member, size, __VA_ARGS__)

/// A pointer to one `T` that the struct owns, or null.
#define SVS_OPTIONAL(member, T, ...) (SVS__OPTIONAL, #member, member, T, &svs_type_##T, __VA_ARGS__)

/// A `T` that counts only while the bool `flag` is true.
#define SVS_OPTIONAL_IF(member, flag, T, ...)                                                      \
    (SVS__OPTIONAL_IF, #member, member, flag, T, &svs_type_##T, __VA_ARGS__)

/// Arrays or pointers that share a count, saved under `name` like a list of structs:
/// `SVS_PARALLEL(sparks, spark_count, (SVS_COLUMN(x, float), SVS_COLUMN(color, Color)))`
#define SVS_PARALLEL(name, count, columns, ...) (SVS__PARALLEL, #name, count, columns, __VA_ARGS__)
#define SVS_COLUMN(member, T, ...) (SVS__COLUMN, #member, member, T, &svs_type_##T, __VA_ARGS__)

/// Members of which the integer or enum `tag` selects one, saved under `name`. Each case is saved
/// by the name of its constant, and takes the options of its field: `SVS_UNION(shape, kind,
/// (SVS_CASE(BALL, SVS_FIELD(as.radius)), SVS_EMPTY_CASE(POINT)))`
#define SVS_UNION(name, tag, cases, ...) (SVS__UNION, #name, tag, cases, __VA_ARGS__)
#define SVS_CASE(constant, field) (SVS__CASE, #constant, constant, field)
#define SVS_EMPTY_CASE(constant, ...) (SVS__EMPTY_CASE, #constant, constant, __VA_ARGS__)

/// A field that old saves have and that the game no longer wants. Without this they fail to load,
/// so that a forgotten rename cannot lose data.
#define SVS_REMOVED(name) (SVS__REMOVED, #name)

#endif // layer: schema
