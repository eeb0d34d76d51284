#include "value/any.h"

#include "base/error.h"
#include "base/memory.h"
#include "value/parts.h"
#include "value/scalar.h"

svs_status svs__own_text(filling *f, svs_span text, svs_text *copy) {
    TRY(svs__charge_bytes(&f->budget, text.size, f->error));
    char *data = svs__copy_bytes(f->allocator, text.data, text.size);
    if (!data) return svs__no_memory(f->error);
    *copy = (svs_text){data, text.size};
    return SVS_OK;
}

svs_status svs__make_any_text(filling *f, svs_any_kind kind, svs_span text, svs_any *any) {
    TRY(svs__own_text(f, text, &any->text));
    any->kind = kind;
    return SVS_OK;
}

svs_status svs__make_any_container(filling *f, svs_any_kind kind, size_t count, svs_any *any) {
    const size_t size = kind == SVS_ANY_LIST ? sizeof(svs_any) : sizeof(svs_any_member);
    TRY(svs__charge_elements(&f->budget, count, size, f->error));
    void *parts = count ? svs__allocate_zeroed(f->allocator, count, size) : nullptr;
    if (count && !parts) return svs__no_memory(f->error);
    *any = kind == SVS_ANY_LIST ? (svs_any){.kind = kind, .list = {parts, count}}
                                : (svs_any){.kind = kind, .object = {parts, count}};
    return SVS_OK;
}

static svs_status name_to_any(filling *f, const svs_field *member, svs_any *any) {
    const svs_span name = {member->name, strlen(member->name)};
    return svs__make_any_text(f, SVS_ANY_STRING, name, any);
}

static svs_status members_to_any(filling *f, svs_value from, svs_any *any) {
    const int64_t tag = svs__load_integer(from.type, from.data);
    TRY(svs__check_tag(from.type, tag, f->error));
    if (from.type->kind == SVS_ENUM) return name_to_any(f, svs__field_tagged(from.type, tag), any);
    size_t count = 0;
    for (flag_cursor cursor = {}; svs__next_flag(from.type, tag, &cursor);) count++;
    TRY(svs__make_any_container(f, SVS_ANY_LIST, count, any));
    flag_cursor cursor = {};
    for (size_t i = 0; i < count; i++) {
        TRY(name_to_any(f, svs__next_flag(from.type, tag, &cursor), &any->list.items[i]));
    }
    return SVS_OK;
}

static svs_status leaf_to_any(filling *f, svs_value from, svs_any *any) {
    if (!from.type) return SVS_OK;
    const svs_kind kind = from.type->kind;
    if (svs__has_members(kind)) return members_to_any(f, from, any);
    if (svs__is_text(kind)) {
        svs_span text;
        TRY(svs__read_text(from, &text, f->error));
        if (!text.data) return SVS_OK;
        return svs__make_any_text(f, kind == SVS_STRING ? SVS_ANY_STRING : SVS_ANY_BYTES, text,
                                  any);
    }
    if (svs__is_float(kind)) {
        any->kind = SVS_ANY_FLOAT;
        return svs__convert_scalar(kind, from.data, SVS_F64, &any->real, f->error);
    }
    const int64_t number = svs__load_integer(from.type, from.data);
    *any = kind == SVS_BOOL  ? (svs_any){.kind = SVS_ANY_BOOL, .boolean = number != 0}
           : kind == SVS_U64 ? svs__any_from_u64((uint64_t)number)
                             : (svs_any){.kind = SVS_ANY_INT, .integer = number};
    return SVS_OK;
}

static svs_status value_to_any(filling *f, svs_value from, const svs_field *omitted, svs_any *any);

[[gnu::noinline]] static svs_status copy_part_name(filling *f, const value_parts *parts,
                                                   size_t index, svs_text *copy) {
    char room[NUMBER_TEXT_ROOM];
    svs_span name;
    TRY(svs__part_name(parts, index, room, &name, f->error));
    return svs__own_text(f, name, copy);
}

// `omitted` is the key of a map's element, which the object around it holds already.
static svs_status named_to_any(filling *f, const value_parts *parts, const svs_field *omitted,
                               svs_any *any) {
    const svs_type *type = parts->value.type;
    if (type->kind == SVS_UNION && !parts->payload.type) return name_to_any(f, parts->key, any);
    TRY(svs__make_any_container(f, SVS_ANY_OBJECT, parts->count - (omitted != nullptr), any));
    const svs_field *key = type->kind == SVS_MAP && !parts->single ? parts->key : nullptr;
    svs_any_member *member = any->object.members;
    for (size_t i = 0; i < parts->count; i++) {
        if (omitted && omitted == &type->fields[i]) continue;
        TRY(copy_part_name(f, parts, i, &member->key));
        TRY(svs__in_field(value_to_any(f, svs__part(parts, i), key, &member->value),
                          member->key.data, f->error));
        member++;
    }
    return SVS_OK;
}

static svs_status indexed_to_any(filling *f, const value_parts *parts, svs_any *any) {
    TRY(svs__make_any_container(f, SVS_ANY_LIST, parts->count, any));
    for (size_t i = 0; i < parts->count; i++) {
        TRY(svs__in_element(value_to_any(f, svs__part(parts, i), nullptr, &any->list.items[i]), i,
                            f->error));
    }
    return SVS_OK;
}

static svs_status value_to_any(filling *f, svs_value from, const svs_field *omitted, svs_any *any) {
    value_parts parts;
    TRY(svs__open_parts(from, &parts, &f->budget, f->error));
    if (parts.form == PARTS_NONE) return leaf_to_any(f, parts.value, any);
    svs_status status = svs__enter(&f->budget, f->error);
    if (status == SVS_OK) {
        status = parts.form == PARTS_NAMED ? named_to_any(f, &parts, omitted, any)
                                           : indexed_to_any(f, &parts, any);
        svs__leave(&f->budget);
    }
    svs__close_parts(&parts);
    return status;
}

svs_status svs__convert_to_any(filling *f, svs_value from, svs_any *blank) {
    return value_to_any(f, from, nullptr, blank);
}
