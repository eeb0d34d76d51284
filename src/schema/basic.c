// The types that the library itself defines, `any` among them.
#include "base/memory.h"
#include "schema/type.h"

#include <savestone/describe.h>

static const svs_type bytes_type = {
    .kind = SVS_BYTES,
    .layout = SVS_POINTER,
    .size = sizeof(svs_text),
    .count_offset = offsetof(svs_text, size),
    .count_size = sizeof(size_t),
};

static const svs_field any_member_fields[] = {
    {.name = "key", .type = SVS_TYPE(svs_text), .offset = offsetof(svs_any_member, key)},
    {.name = "value", .type = SVS_TYPE(svs_any), .offset = offsetof(svs_any_member, value)},
};

static const svs_type any_member_type = {
    .kind = SVS_STRUCT,
    .size = sizeof(svs_any_member),
    .fields = any_member_fields,
    .field_count = COUNT_OF(any_member_fields),
    .cache = &(svs_type_cache){},
};

#define ANY_LIST_OF(element_type)                                                                  \
    &(const svs_type){.kind = SVS_LIST,                                                            \
                      .layout = SVS_POINTER,                                                       \
                      .size = sizeof(svs_list),                                                    \
                      .count_offset = offsetof(svs_list, count),                                   \
                      .count_size = sizeof(size_t),                                                \
                      .element = (element_type)}

#define ANY_CASE(label, its_tag, ...)                                                              \
    {.name = (label), .tag = (its_tag), .offset = offsetof(svs_any, list), .type = __VA_ARGS__}

static const svs_field any_cases[] = {
    ANY_CASE("null", SVS_ANY_NULL, nullptr),
    ANY_CASE("bool", SVS_ANY_BOOL, SVS_TYPE(bool)),
    ANY_CASE("int", SVS_ANY_INT, SVS_TYPE(int64_t)),
    ANY_CASE("uint", SVS_ANY_UINT, SVS_TYPE(uint64_t)),
    ANY_CASE("float", SVS_ANY_FLOAT, SVS_TYPE(double)),
    ANY_CASE("string", SVS_ANY_STRING, SVS_TYPE(svs_text)),
    ANY_CASE("bytes", SVS_ANY_BYTES, &bytes_type),
    ANY_CASE("list", SVS_ANY_LIST, ANY_LIST_OF(SVS_TYPE(svs_any))),
    ANY_CASE("object", SVS_ANY_OBJECT, ANY_LIST_OF(&any_member_type)),
};

static const svs_type any_union = {
    .kind = SVS_UNION,
    .name = "any",
    .size = sizeof(svs_any),
    .count_offset = offsetof(svs_any, kind),
    .count_size = sizeof(svs_any_kind),
    .fields = any_cases,
    .field_count = COUNT_OF(any_cases),
    .cache = &(svs_type_cache){},
};

const svs_type *svs__concrete(const svs_type *type) {
    return type->kind == SVS_ANY ? &any_union : type;
}

static const struct {
    const char *name;
    const svs_type *type;
} kinds[] = {
    [SVS_BOOL] = {"bool", SVS_TYPE(bool)},
    [SVS_I8] = {"i8", SVS_TYPE(int8_t)},
    [SVS_I16] = {"i16", SVS_TYPE(int16_t)},
    [SVS_I32] = {"i32", SVS_TYPE(int32_t)},
    [SVS_I64] = {"i64", SVS_TYPE(int64_t)},
    [SVS_U8] = {"u8", SVS_TYPE(uint8_t)},
    [SVS_U16] = {"u16", SVS_TYPE(uint16_t)},
    [SVS_U32] = {"u32", SVS_TYPE(uint32_t)},
    [SVS_U64] = {"u64", SVS_TYPE(uint64_t)},
    [SVS_F32] = {"f32", SVS_TYPE(float)},
    [SVS_F64] = {"f64", SVS_TYPE(double)},
    [SVS_STRING] = {"string", SVS_TYPE(svs_text)},
    [SVS_BYTES] = {"bytes", &bytes_type},
    [SVS_ENUM] = {"enum", nullptr},
    [SVS_FLAGS] = {"flags", nullptr},
    [SVS_STRUCT] = {"struct", nullptr},
    [SVS_ARRAY] = {"array", nullptr},
    [SVS_LIST] = {"list", nullptr},
    [SVS_MAP] = {"map", nullptr},
    [SVS_OPTIONAL] = {"optional", nullptr},
    [SVS_UNION] = {"union", nullptr},
    [SVS_ANY] = {"any", SVS_TYPE(svs_any)},
};

const svs_type *svs_basic_type(svs_kind kind) {
    return kind < COUNT_OF(kinds) ? kinds[kind].type : nullptr;
}

const char *svs_kind_name(svs_kind kind) {
    return kind < COUNT_OF(kinds) ? kinds[kind].name : nullptr;
}
