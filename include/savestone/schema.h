/// Types: descriptions of the memory that a game already has.
///
/// Most games write them with the macros of <savestone/describe.h>. This header holds what those
/// macros make, for tools, bindings and engines with reflection of their own.
#ifndef SAVESTONE_SCHEMA_H
#define SAVESTONE_SCHEMA_H

#include <savestone/base.h>

/// What a value means, and so what is stored. The numbers are part of the file format.
typedef enum svs_kind : uint8_t {
    SVS_BOOL = 1,
    SVS_I8 = 2,
    SVS_I16 = 3,
    SVS_I32 = 4,
    SVS_I64 = 5,
    SVS_U8 = 6,
    SVS_U16 = 7,
    SVS_U32 = 8,
    SVS_U64 = 9,
    SVS_F32 = 10,
    SVS_F64 = 11,
    SVS_STRING = 12,
    SVS_BYTES = 13,
    SVS_ENUM = 14,     ///< An integer of type `element` that equals one of `fields`.
    SVS_FLAGS = 15,    ///< An integer of type `element` that is a union of `fields`.
    SVS_STRUCT = 16,   ///< All of `fields`.
    SVS_ARRAY = 17,    ///< Exactly `limit` of `element`.
    SVS_LIST = 18,     ///< Any number of `element`.
    SVS_MAP = 19,      ///< A list of structs that differ in their field `key`.
    SVS_OPTIONAL = 20, ///< None or one of `element`.
    SVS_UNION = 21,    ///< One of `fields`.
    SVS_ANY = 22,      ///< An svs_any.
} svs_kind;

/// How a value sits in memory. It is never stored, so it can change freely between versions.
typedef enum svs_layout : uint8_t {
    /// In place, at `data_offset`: `char[N]`, `T[N]`, `T[N]` with a count, `T` with a flag.
    SVS_INLINE = 0,
    /// Behind the pointer at `data_offset`. Without a count, a string ends at its zero byte and an
    /// optional is none when the pointer is null.
    SVS_POINTER = 1,
    /// A list, and its element struct, whose fields each have an array of their own. Each field's
    /// `offset` is that of its array, or of the pointer to it, beside the list's count.
    SVS_PARALLEL = 2,
    /// A container that only its `hooks` may touch.
    SVS_FOREIGN = 3,
} svs_layout;

/// How protobuf writes an integer field.
typedef enum svs_wire : uint8_t {
    SVS_VARINT = 0, ///< int32, int64, uint32, uint64
    SVS_ZIGZAG = 1, ///< sint32, sint64
    SVS_FIXED = 2,  ///< fixed32, fixed64, sfixed32, sfixed64
} svs_wire;

typedef struct svs_type svs_type;

/// A field of a struct, a case of a union, or a member of an enum or of flags.
typedef struct svs_field {
    const char *name;
    const svs_type *type; ///< Null for a member, and for a case that holds nothing.
    size_t offset;        ///< From the start of the struct's or the union's memory.
    int64_t tag;          ///< A member's value, or the tag that selects a case.

    const char *was;     ///< Earlier names, separated by commas: "coins, money".
    const char *initial; ///< JSON for when stored data lacks the field. Null means zero.
    const char *row_of;  ///< The table whose ids this field, or each of its elements, holds.
    const char *none;    ///< JSON for the id that means "no row".
    const char *min;     ///< JSON for the least value that a table may hold here.
    const char *max;     ///< JSON for the greatest.
    uint32_t number;     ///< The protobuf field number.
    svs_wire wire;
    bool required; ///< A table's cell may not be empty.
    bool unique;   ///< No two rows of a table may be equal here.
    bool indirect; ///< In a parallel struct: `offset` is that of a pointer to the array.
    const void *reserved[2];
} svs_field;

/// Access to a foreign string, bytes, list, map, optional or union. Hooks run only inside the
/// game's own calls, and must not throw. The container is never moved with memcpy.
typedef struct svs_hooks {
    /// Makes an empty container in zeroed memory.
    void (*construct)(void *container);
    void (*destroy)(void *container);
    /// Replaces the contents of `to` with those of `from`, which will only be destroyed.
    void (*move)(void *to, void *from);
    /// The number of elements or bytes; for a union, the index of the case that it holds.
    size_t (*count)(const void *container);
    /// The first of the contiguous elements; for a union, what it holds. If `end_read` is set, this
    /// instead gives a new array of the elements' addresses, in an order that depends only on their
    /// values, or null if out of memory. Not called for an empty container.
    void *(*read)(const void *container);
    void (*end_read)(void *addresses);
    /// Replaces the contents with `count` contiguous, constructed elements and gives the first, or
    /// null if out of memory (the result is ignored for none). For a union, `count` is a case
    /// index.
    void *(*write)(void *container, size_t count);
    /// If set, `write` only lent the elements: this moves them into the container and frees them.
    /// False if out of memory.
    bool (*end_write)(void *container, void *elements, size_t count);
} svs_hooks;

/// Where the library remembers what it has worked out about a type. Starts zeroed.
typedef struct svs_type_cache {
    uint64_t words[4];
} svs_type_cache;

/// Types never change once they are in use, so any thread may share them. They may be recursive.
struct svs_type {
    svs_kind kind;
    svs_layout layout;
    bool nullable;         ///< A string behind a pointer, for which null differs from "".
    uint8_t count_size;    ///< Of the integer at `count_offset`; 0 if there is none.
    uint8_t capacity_size; ///< Of the integer at `capacity_offset`; 0 if there is none.
    const char *name;      ///< For messages; may be null. Matching ignores it.

    /// The size of the memory that a value of this type views. The offsets below count from its
    /// start, so a list whose pointer and count are two members views the whole struct around them.
    size_t size;
    size_t data_offset;
    size_t count_offset;    ///< A count, an optional's flag, or a union's tag.
    size_t capacity_offset; ///< Set to the count whenever the elements are allocated.

    /// An array's length; otherwise the most elements or bytes (without a string's zero) that fit.
    /// 0 means no limit.
    size_t limit;
    const svs_type *element;
    const svs_field *fields;
    size_t field_count;
    const char *key;     ///< The name of a map's key in `element`: an integer, enum or string.
    const char *removed; ///< Names of fields that old data may have and that are dropped: "a, b".
    const svs_hooks *hooks;
    svs_type_cache *cache; ///< May be null, at the cost of checking the type at each use.
    const void *reserved[2];
};

/// A typed view of memory. It owns nothing. Make one with SVS_AS.
typedef struct svs_value {
    const svs_type *type;
    void *data;
    size_t row; ///< Which element of parallel arrays this is; otherwise 0.
} svs_value;

/// A string that may hold zero bytes, or bytes. What the library allocates ends in an extra zero.
typedef struct svs_text {
    char *data;
    size_t size;
} svs_text;

/// The memory of a list or a map that the builder laid out.
typedef struct svs_list {
    void *items;
    size_t count;
} svs_list;

/// The numbers are part of the file format.
typedef enum svs_any_kind : int32_t {
    SVS_ANY_NULL = 0,
    SVS_ANY_BOOL = 1,
    SVS_ANY_INT = 2,
    SVS_ANY_UINT = 3, ///< Only for what SVS_ANY_INT cannot hold.
    SVS_ANY_FLOAT = 4,
    SVS_ANY_STRING = 5,
    SVS_ANY_BYTES = 6,
    SVS_ANY_LIST = 7,
    SVS_ANY_OBJECT = 8,
} svs_any_kind;

typedef struct svs_any svs_any;
typedef struct svs_any_member svs_any_member;

typedef struct svs_any_list {
    svs_any *items;
    size_t count;
} svs_any_list;

/// Members keep their order.
typedef struct svs_any_object {
    svs_any_member *members;
    size_t count;
} svs_any_object;

/// A value whose shape is known only at run time. Zeroed, it is null.
struct svs_any {
    svs_any_kind kind;
    union {
        bool boolean;
        int64_t integer;
        uint64_t unsigned_integer;
        double real;
        svs_text text; ///< For a string and for bytes.
        svs_any_list list;
        svs_any_object object;
    };
};

struct svs_any_member {
    svs_text key;
    svs_any value;
};

/// The ready-made type for a bool, an integer, a float, a string or bytes (both as an svs_text), or
/// an svs_any. Null for the other kinds.
SVS_API const svs_type *svs_basic_type(svs_kind kind);

/// The kind's name in a schema's JSON, such as "i32" or "list". Null if it is no kind.
SVS_API const char *svs_kind_name(svs_kind kind);

/// Fails with SVS_MISUSE, naming the field, if the description is not sound. Every call that takes
/// a type does this itself.
SVS_CHECKED_API svs_status svs_type_check(const svs_type *type, svs_error *error);

/// Replaces the contents of `bytes` with the type as a file stores it. Types that mean the same
/// give the same bytes, whatever their layout, so these can be the key of a cache.
SVS_CHECKED_API svs_status svs_type_to_bytes(const svs_type *type, svs_buffer *bytes,
                                             svs_error *error);

// ---- Types made at run time ---------------------------------------------------------------------

/// Owns types that were made at run time. Destroy it after the last use of any of them.
///
///     svs_schema *schema = svs_schema_create(nullptr);
///     svs_type *node = svs_schema_add(schema, &(svs_type){.kind = SVS_STRUCT, .name = "Node"});
///     svs_type *list = svs_schema_add(schema, &(svs_type){.kind = SVS_LIST, .element = node});
///     svs_schema_add_field(schema, node, &(svs_field){.name = "children", .type = list});
///     if (svs_schema_finish(schema, node, &error) != SVS_OK) ...
///
/// A failure in any step is remembered and reported by svs_schema_finish, and each step accepts the
/// null that an earlier one gave.
typedef struct svs_schema svs_schema;

SVS_CHECKED_API svs_schema *svs_schema_create(const svs_allocator *allocator);
SVS_API void svs_schema_destroy(svs_schema *schema);

/// Adds a copy of `type`, with its strings and fields; `element` may be set until the finish.
/// With a `size`, the type describes existing memory. With none it is laid out as C would: strings
/// and bytes as svs_text, lists and maps as svs_list, an optional as a pointer, and a union as an
/// int32_t that holds the case's index, followed by the cases.
SVS_API svs_type *svs_schema_add(svs_schema *schema, const svs_type *type);
/// Appends a copy of a field, case or member to a type from svs_schema_add.
SVS_API void svs_schema_add_field(svs_schema *schema, svs_type *type, const svs_field *field);
/// Lays out and checks `root` and all that it uses. They may be used only after this succeeds.
SVS_CHECKED_API svs_status svs_schema_finish(svs_schema *schema, const svs_type *root,
                                             svs_error *error);
/// The `root` of the last successful svs_schema_finish, or null.
SVS_API const svs_type *svs_schema_root(const svs_schema *schema);

// ---- Will old data load? ------------------------------------------------------------------------

/// Compares the type that data was stored with to today's, by the rules that loading follows. Each
/// change becomes a note in `report` (which may be null) whose path starts with `name` (likewise):
/// SVS_NOTE_SAFE_CHANGE, or SVS_NOTE_FAULT with what to declare. Fails with SVS_MISMATCH if some
/// stored value could be refused.
SVS_CHECKED_API svs_status svs_type_compare(const svs_type *stored, const svs_type *today,
                                            const char *name, svs_report *report, svs_error *error);

#endif // layer: schema
