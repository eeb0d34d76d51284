#include "value/schema_records.h"

#include "base/memory.h"

#include <savestone/describe.h>
#include <string.h>

#define RECORD_KEY(label, Record, member, T)                                                       \
    {.name = (label), .offset = offsetof(Record, member), .type = (T)}
#define FIELD_KEY(member, T) RECORD_KEY(#member, field_record, field.member, SVS_TYPE(T))
#define TYPE_KEY(member, T) RECORD_KEY(#member, type_record, type.member, SVS_TYPE(T))
#define RECORD_TYPE(label, Record, keys)                                                           \
    {                                                                                              \
        .kind = SVS_STRUCT, .name = (label), .size = sizeof(Record), .fields = (keys),             \
        .field_count = COUNT_OF(keys), .cache = &(svs_type_cache) {}                               \
    }

static const svs_field wire_members[] = {
    {.name = "varint", .tag = SVS_VARINT},
    {.name = "zigzag", .tag = SVS_ZIGZAG},
    {.name = "fixed", .tag = SVS_FIXED},
};

static const svs_type wire_record_type = {
    .kind = SVS_ENUM,
    .name = "wire",
    .size = sizeof(svs_wire),
    .element = SVS_TYPE(uint8_t),
    .fields = wire_members,
    .field_count = COUNT_OF(wire_members),
};

static const svs_field field_record_keys[] = {
    FIELD_KEY(name, svs_string),
    RECORD_KEY("type", field_record, type, SVS_TYPE(svs_any)),
    FIELD_KEY(tag, int64_t),
    FIELD_KEY(was, svs_string),
    FIELD_KEY(initial, svs_string),
    FIELD_KEY(row_of, svs_string),
    FIELD_KEY(none, svs_string),
    FIELD_KEY(min, svs_string),
    FIELD_KEY(max, svs_string),
    FIELD_KEY(number, uint32_t),
    RECORD_KEY("wire", field_record, field.wire, &wire_record_type),
    FIELD_KEY(required, bool),
    FIELD_KEY(unique, bool),
};

static const svs_field type_record_keys[] = {
    RECORD_KEY("kind", type_record, kind, SVS_TYPE(svs_string)),
    RECORD_KEY("element", type_record, element, SVS_TYPE(svs_any)),
    TYPE_KEY(limit, size_t),
    TYPE_KEY(key, svs_string),
    TYPE_KEY(nullable, bool),
    TYPE_KEY(removed, svs_string),
    RECORD_KEY("fields", type_record, fields, SVS_TYPE(svs_any)),
};

static const svs_field schema_record_keys[] = {
    RECORD_KEY("version", schema_record, version, SVS_TYPE(uint32_t)),
    RECORD_KEY("type", schema_record, type, SVS_TYPE(svs_any)),
    RECORD_KEY("entries", schema_record, entries, SVS_TYPE(svs_any)),
    RECORD_KEY("definitions", schema_record, definitions, SVS_TYPE(svs_any)),
};

const svs_type svs__field_record = RECORD_TYPE("a field", field_record, field_record_keys);
const svs_type svs__type_record = RECORD_TYPE("a type", type_record, type_record_keys);
const svs_type svs__schema_record = RECORD_TYPE("a schema", schema_record, schema_record_keys);

svs_kind svs__kind_named(const char *name) {
    for (svs_kind kind = SVS_BOOL; name && svs_kind_name(kind); kind++) {
        if (strcmp(name, svs_kind_name(kind)) == 0) return kind;
    }
    return 0;
}
