// What the protobuf files share. A pb_message says what is on the wire, and comes from a descriptor
// set or from a struct's field numbers. A pb_binding ties it to the type that holds the data, so
// one reader and one writer serve both.
#pragma once

#include "base/bytes.h"
#include "base/map.h"

#include <savestone/protobuf.h>

// ---- Records ------------------------------------------------------------------------------------

typedef enum pb_wire : uint8_t {
    PB_WIRE_VARINT = 0,
    PB_WIRE_64 = 1,
    PB_WIRE_SIZED = 2,
    PB_WIRE_GROUP = 3,
    PB_WIRE_GROUP_END = 4,
    PB_WIRE_32 = 5,
} pb_wire;

enum { PB_LAST_NUMBER = (1 << 29) - 1 };

/// One occurrence of a field.
typedef struct pb_record {
    uint32_t number;
    pb_wire wire;
    uint64_t bits;    ///< Of a varint or a fixed-size number.
    svs_span payload; ///< Of a sized record or a group.
} pb_record;

/// Reads the next record of a reader that has bytes left.
[[nodiscard]] svs_status svs__pb_record(byte_reader *reader, pb_record *record, svs_error *error);

/// Reads a varint or a fixed-size number.
static inline uint64_t svs__pb_number(byte_reader *reader, pb_wire wire) {
    if (wire == PB_WIRE_VARINT) return svs__read_varint(reader);
    return wire == PB_WIRE_32 ? svs__read32(reader) : svs__read64(reader);
}

/// How many numbers a packed payload holds. Fails if it ends inside one.
[[nodiscard]] svs_status svs__pb_count_packed(svs_span payload, pb_wire wire, size_t *count,
                                              svs_error *error);

// ---- Messages -----------------------------------------------------------------------------------

/// Numbered as in FieldDescriptorProto.
typedef enum pb_type : uint8_t {
    PB_DOUBLE = 1,
    PB_FLOAT,
    PB_INT64,
    PB_UINT64,
    PB_INT32,
    PB_FIXED64,
    PB_FIXED32,
    PB_BOOL,
    PB_STRING,
    PB_GROUP,
    PB_MESSAGE,
    PB_BYTES,
    PB_UINT32,
    PB_ENUM,
    PB_SFIXED32,
    PB_SFIXED64,
    PB_SINT32,
    PB_SINT64,
} pb_type;

typedef struct pb_type_facts {
    const char *name;
    pb_wire wire;
    svs_kind kind; ///< That holds each of its values.
    bool zigzag;
} pb_type_facts;

extern const pb_type_facts svs__pb_types[PB_SINT64 + 1];

static inline bool svs__pb_packs(pb_type type) {
    const pb_wire wire = svs__pb_types[type].wire;
    return wire != PB_WIRE_SIZED && wire != PB_WIRE_GROUP;
}

/// Finds things by name, or failing that by the name in another case style.
typedef struct pb_names {
    hash_map exact;
    hash_map loose; ///< A null pointer marks a name that several things share.
} pb_names;

/// Borrows `name`. The maps' allocator must be an arena's. False if out of memory.
[[nodiscard]] bool svs__pb_add_name(pb_names *names, const char *name, const void *thing);
const void *svs__pb_named(const pb_names *names, svs_span name);

typedef struct pb_member {
    const char *name;
    int32_t number;
} pb_member;

typedef struct pb_enum {
    const char *name;
    const pb_member *members; ///< At least one, in the order declared; the first is the default.
    size_t member_count;
    pb_names names;
    hash_map numbers; ///< From an int32_t to its first pb_member.
    bool closed;      ///< A number without a name makes an unknown field.
} pb_enum;

/// The number that a name stands for; "7" stands for 7.
bool svs__pb_enum_number(const pb_enum *enumeration, svs_span name, int32_t *number);

typedef struct pb_message pb_message;

typedef struct pb_field {
    const char *name;
    uint32_t number;
    pb_type type;
    bool repeated;
    bool packed;
    bool required;
    bool has_presence; ///< Absent differs from zero.
    bool checks_utf8;
    uint32_t oneof;   ///< From 1; 0 if it is in none.
    pb_record absent; ///< What it reads as when the wire lacks it.
    /// These two are null in a message that was made from a struct.
    const pb_message *message;
    const pb_enum *enumeration;
} pb_field;

struct pb_message {
    const char *name;
    pb_field *fields; ///< In the order of their numbers.
    size_t field_count;
    uint32_t oneof_count;
    bool is_entry; ///< Of a map: the key is field 1 and the value field 2.
    pb_names names;
};

struct svs_proto {
    svs_arena *arena;
    const pb_message *root;
};

/// The field of a run-time type that keeps unknown fields as they were on the wire.
#define PB_UNKNOWN_FIELDS "$unknown"

static inline bool svs__pb_is_map(const pb_field *field) {
    return field->repeated && field->message && field->message->is_entry;
}

/// Sorts the fields. Fails with `status` if a number is out of range or used twice.
[[nodiscard]] svs_status svs__pb_sort_fields(pb_message *message, svs_status status,
                                             svs_error *error);
const pb_field *svs__pb_numbered(const pb_message *message, uint32_t number);
/// The field that a record belongs to, or null if protobuf counts it as an unknown field.
const pb_field *svs__pb_field_of(const pb_message *message, const pb_record *record);

/// What goes on the wire for a scalar in memory of the type's kind.
uint64_t svs__pb_encode_bits(pb_type type, const void *scalar);

// ---- Bindings -----------------------------------------------------------------------------------

typedef struct pb_binding pb_binding;

/// Where a struct holds one field of a message. Zeroed, it does not hold it.
typedef struct pb_link {
    const svs_field *field;
    const svs_field *choice; ///< The case, if `field` is a union.
    /// A map's value that has no field of its own, because its fields stand beside the key.
    bool beside_key;
    pb_binding *inner; ///< Remembers svs__pb_bind for what the field holds.
    hash_map members;  ///< From an int32_t on the wire to the svs_field of the struct's enum.
} pb_link;

struct pb_binding {
    const pb_message *message;
    const svs_type *type;
    const svs_field *key; ///< Of the map whose element this is; otherwise null.
    bool beside_key;      ///< It is the value of a map, and leaves `key` to the entry.
    pb_link *links;       ///< One for each field of the message.
    const svs_field *unknown_fields;
    const svs_field **spares; ///< The struct's fields that the message does not have.
    size_t spare_count;
    const svs_field **unions; ///< The struct's fields whose cases are linked.
    size_t union_count;
};

/// The bindings that one call has made.
typedef struct pb_binder {
    svs_arena *arena;
    hash_map known;
} pb_binder;

[[nodiscard]] svs_status svs__pb_binder_start(pb_binder *binder, const svs_allocator *allocator,
                                              svs_error *error);

/// Ties `wanted.type` to `wanted.message`, or to its own field numbers if that is null. Only the
/// first four members of `wanted` count.
[[nodiscard]] svs_status svs__pb_bind(pb_binder *binder, const pb_binding *wanted,
                                      pb_binding **binding, svs_error *error);

/// Sets `link->inner` for a message field whose values have `type`, inside `container`.
[[nodiscard]] svs_status svs__pb_bind_inner(pb_binder *binder, const pb_binding *outer,
                                            const pb_field *field, const svs_type *container,
                                            const svs_type *type, svs_error *error);

// ---- Reading ------------------------------------------------------------------------------------

typedef struct pb_input {
    svs_span bytes;
    const pb_message *message; ///< Null to go by the struct's field numbers.
} pb_input;

struct filling;
/// A fill_function whose context is a pb_input.
svs_status svs__pb_fill(struct filling *f, svs_value blank, void *input);
