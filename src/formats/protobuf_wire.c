// Records on the wire, and finding the fields and enum members that they mean.
#include "base/error.h"
#include "base/memory.h"
#include "formats/protobuf.h"
#include "value/number.h"

#include <inttypes.h>
#include <stdlib.h>

const pb_type_facts svs__pb_types[PB_SINT64 + 1] = {
    [PB_DOUBLE] = {"double", PB_WIRE_64, SVS_F64, false},
    [PB_FLOAT] = {"float", PB_WIRE_32, SVS_F32, false},
    [PB_INT64] = {"int64", PB_WIRE_VARINT, SVS_I64, false},
    [PB_UINT64] = {"uint64", PB_WIRE_VARINT, SVS_U64, false},
    [PB_INT32] = {"int32", PB_WIRE_VARINT, SVS_I32, false},
    [PB_FIXED64] = {"fixed64", PB_WIRE_64, SVS_U64, false},
    [PB_FIXED32] = {"fixed32", PB_WIRE_32, SVS_U32, false},
    [PB_BOOL] = {"bool", PB_WIRE_VARINT, SVS_BOOL, false},
    [PB_STRING] = {"string", PB_WIRE_SIZED, SVS_STRING, false},
    [PB_GROUP] = {"group", PB_WIRE_GROUP, SVS_STRUCT, false},
    [PB_MESSAGE] = {"message", PB_WIRE_SIZED, SVS_STRUCT, false},
    [PB_BYTES] = {"bytes", PB_WIRE_SIZED, SVS_BYTES, false},
    [PB_UINT32] = {"uint32", PB_WIRE_VARINT, SVS_U32, false},
    [PB_ENUM] = {"enum", PB_WIRE_VARINT, SVS_I32, false},
    [PB_SFIXED32] = {"sfixed32", PB_WIRE_32, SVS_I32, false},
    [PB_SFIXED64] = {"sfixed64", PB_WIRE_64, SVS_I64, false},
    [PB_SINT32] = {"sint32", PB_WIRE_VARINT, SVS_I32, true},
    [PB_SINT64] = {"sint64", PB_WIRE_VARINT, SVS_I64, true},
};

// A group has no size, so each level of groups scans those inside it again. This bounds that.
enum { PB_DEEPEST_GROUP = 32 };

static svs_status not_protobuf(svs_error *error, const char *why) {
    return svs_fail(error, SVS_SYNTAX, "%s; the data is cut short, damaged or not binary protobuf",
                    why);
}

// Of a group, this reads only the tag that starts or ends it.
static svs_status read_flat_record(byte_reader *reader, pb_record *record, svs_error *error) {
    const uint64_t tag = svs__read_varint(reader);
    *record = (pb_record){.number = (uint32_t)(tag >> 3), .wire = (pb_wire)(tag & 7)};
    if (record->number == 0 || tag > UINT32_MAX || record->wire > PB_WIRE_32) {
        return not_protobuf(error, "a field has an impossible tag");
    }
    if (record->wire == PB_WIRE_SIZED) {
        record->payload = svs__read_sized(reader);
    } else if (record->wire != PB_WIRE_GROUP && record->wire != PB_WIRE_GROUP_END) {
        record->bits = svs__pb_number(reader, record->wire);
    }
    return reader->failed ? not_protobuf(error, "a field runs past the end of its message")
                          : SVS_OK;
}

[[gnu::noinline]] static svs_status read_group(byte_reader *reader, pb_record *group,
                                               svs_error *error) {
    uint32_t open[PB_DEEPEST_GROUP] = {group->number};
    const uint8_t *start = reader->next;
    for (size_t depth = 1; depth > 0;) {
        if (!reader->left) return not_protobuf(error, "a group never ends");
        group->payload = (svs_span){start, (size_t)(reader->next - start)};
        pb_record inner;
        TRY(read_flat_record(reader, &inner, error));
        if (inner.wire == PB_WIRE_GROUP_END && open[--depth] != inner.number) {
            return not_protobuf(error, "a group ends with the tag of another");
        }
        if (inner.wire != PB_WIRE_GROUP) continue;
        if (depth == PB_DEEPEST_GROUP) {
            return svs_fail(error, SVS_TOO_LARGE, "groups are nested more than %d deep",
                            PB_DEEPEST_GROUP);
        }
        open[depth++] = inner.number;
    }
    return SVS_OK;
}

svs_status svs__pb_record(byte_reader *reader, pb_record *record, svs_error *error) {
    TRY(read_flat_record(reader, record, error));
    if (record->wire == PB_WIRE_GROUP_END) return not_protobuf(error, "a group never starts");
    return record->wire == PB_WIRE_GROUP ? read_group(reader, record, error) : SVS_OK;
}

svs_status svs__pb_count_packed(svs_span payload, pb_wire wire, size_t *count, svs_error *error) {
    bool whole;
    if (wire == PB_WIRE_VARINT) {
        byte_reader reader = svs__reader(payload);
        for (*count = 0; reader.left; ++*count) svs__read_varint(&reader);
        whole = !reader.failed;
    } else {
        const size_t width = wire == PB_WIRE_32 ? 4 : 8;
        *count = payload.size / width;
        whole = payload.size % width == 0;
    }
    return whole ? SVS_OK : not_protobuf(error, "a packed field ends inside a number");
}

uint64_t svs__pb_encode_bits(pb_type type, const void *scalar) {
    uint64_t bits;
    switch (svs__pb_types[type].kind) {
    case SVS_BOOL: return *(const uint8_t *)scalar != 0;
    case SVS_U32:
    case SVS_F32: return svs__load32(scalar);
    case SVS_I32: bits = (uint64_t)(int32_t)svs__load32(scalar); break;
    default: bits = svs__load64(scalar);
    }
    return svs__pb_types[type].zigzag ? svs__zigzag((int64_t)bits) : bits;
}

// ---- Names --------------------------------------------------------------------------------------

enum { PB_LONGEST_LOOSE_NAME = 128 };

// The name in lower case and without separators. Empty if it is too long.
static size_t fold_pb_name(svs_span name, char folded[static PB_LONGEST_LOOSE_NAME]) {
    if (name.size > PB_LONGEST_LOOSE_NAME) return 0;
    size_t size = 0;
    for (size_t i = 0; i < name.size; i++) {
        const char c = ((const char *)name.data)[i];
        if (c == '_' || c == '-' || c == ' ') continue;
        folded[size++] = (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
    }
    return size;
}

bool svs__pb_add_name(pb_names *names, const char *name, const void *thing) {
    bool added;
    map_entry *entry = svs__map_insert(&names->exact, name, strlen(name), &added);
    if (!entry) return false;
    if (added) entry->pointer = (void *)thing;

    char folded[PB_LONGEST_LOOSE_NAME];
    const size_t size = fold_pb_name((svs_span){name, strlen(name)}, folded);
    if (size == 0) return true;
    const char *key = svs__copy_bytes(names->loose.allocator, folded, size);
    entry = key ? svs__map_insert(&names->loose, key, size, &added) : nullptr;
    if (!entry) return false;
    entry->pointer = added || entry->pointer == thing ? (void *)thing : nullptr;
    return true;
}

const void *svs__pb_named(const pb_names *names, svs_span name) {
    if (name.size == 0) return nullptr;
    const map_entry *entry = svs__map_find(&names->exact, name.data, name.size);
    char folded[PB_LONGEST_LOOSE_NAME];
    if (!entry) entry = svs__map_find(&names->loose, folded, fold_pb_name(name, folded));
    return entry ? entry->pointer : nullptr;
}

bool svs__pb_enum_number(const pb_enum *enumeration, svs_span name, int32_t *number) {
    int64_t wide;
    if (name.size && svs__parse_i64(name.data, name.size, &wide)) {
        *number = (int32_t)wide;
        return *number == wide;
    }
    const pb_member *member = svs__pb_named(&enumeration->names, name);
    if (member) *number = member->number;
    return member != nullptr;
}

// ---- Numbers ------------------------------------------------------------------------------------

static int compare_pb_fields(const void *a, const void *b) {
    const uint32_t first = ((const pb_field *)a)->number;
    const uint32_t second = ((const pb_field *)b)->number;
    return (first > second) - (first < second);
}

svs_status svs__pb_sort_fields(pb_message *message, svs_status status, svs_error *error) {
    qsort(message->fields, message->field_count, sizeof(pb_field), compare_pb_fields);
    for (size_t i = 0; i < message->field_count; i++) {
        const pb_field *field = &message->fields[i];
        if (field->number == 0 || field->number > PB_LAST_NUMBER) {
            return svs_fail(error, status, "%s.%s has the number %" PRIu32 "; use 1 to %d",
                            message->name, field->name, field->number, PB_LAST_NUMBER);
        }
        if (i > 0 && field[-1].number == field->number) {
            return svs_fail(error, status, "%s gives the number %" PRIu32 " to both %s and %s",
                            message->name, field->number, field[-1].name, field->name);
        }
    }
    return SVS_OK;
}

const pb_field *svs__pb_numbered(const pb_message *message, uint32_t number) {
    if (number - 1 < message->field_count && message->fields[number - 1].number == number) {
        return &message->fields[number - 1];
    }
    return bsearch(&(pb_field){.number = number}, message->fields, message->field_count,
                   sizeof(pb_field), compare_pb_fields);
}

const pb_field *svs__pb_field_of(const pb_message *message, const pb_record *record) {
    const pb_field *field = svs__pb_numbered(message, record->number);
    if (!field) return nullptr;
    if (record->wire != svs__pb_types[field->type].wire) {
        const bool is_packed =
            field->repeated && record->wire == PB_WIRE_SIZED && svs__pb_packs(field->type);
        return is_packed ? field : nullptr;
    }
    // In a packed field or a map, a closed enum's unnamed number stays in its place instead.
    if (!field->enumeration || !field->enumeration->closed || message->is_entry) return field;
    const int32_t number = (int32_t)record->bits;
    return svs__map_find(&field->enumeration->numbers, &number, sizeof number) ? field : nullptr;
}
