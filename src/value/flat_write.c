#include "base/error.h"
#include "base/map.h"
#include "value/any.h"
#include "value/parts.h"
#include "value/scalar.h"

#include <savestone/flat.h>

typedef struct flat_writer {
    byte_writer out;
    load_budget budget;
    hash_map keys; ///< Each key of an object that was spelled out, to its number.
    svs_error *error;
} flat_writer;

static svs_status put_value(flat_writer *w, svs_value value);

static svs_status put_count(flat_writer *w, size_t count) {
    TRY(svs__charge_elements(&w->budget, count, 0, w->error));
    if (count >= UINT32_MAX) {
        return svs_fail(w->error, SVS_TOO_LARGE, "is too long for the flat form");
    }
    svs__write32(&w->out, (uint32_t)count);
    return SVS_OK;
}

static svs_status put_text(flat_writer *w, svs_span text) {
    if (text.size >= UINT32_MAX) return svs__charge_bytes(&w->budget, UINT64_MAX, w->error);
    svs__write32(&w->out, text.data ? (uint32_t)text.size : UINT32_MAX);
    svs__write(&w->out, text.data, text.size);
    return SVS_OK;
}

// Also where a writer that has failed, or has outgrown the limit, stops.
static svs_status enter_flat_level(flat_writer *w) {
    if (w->out.failed) return svs__no_memory(w->error);
    const size_t size = w->out.buffer->size;
    if (size > w->budget.bytes) return svs__charge_bytes(&w->budget, size, w->error);
    return svs__enter(&w->budget, w->error);
}

// ---- `any` --------------------------------------------------------------------------------------

static svs_status put_key(flat_writer *w, svs_text key) {
    if (!key.data) key.size = 0;
    if (key.size > INT32_MAX) return svs__charge_bytes(&w->budget, UINT64_MAX, w->error);
    bool added;
    map_entry *entry = svs__map_insert(&w->keys, key.data, key.size, &added);
    if (!entry) return svs__no_memory(w->error);
    if (added) entry->number = w->keys.count - 1;
    svs__write32(&w->out, (uint32_t)(added ? 2 * key.size : (2 * entry->number) + 1));
    if (added) svs__write(&w->out, key.data, key.size);
    return SVS_OK;
}

static svs_status put_any(flat_writer *w, const svs_any *any);

static svs_status put_any_parts(flat_writer *w, const svs_any *any) {
    const bool is_list = any->kind == SVS_ANY_LIST;
    const size_t count = is_list ? any->list.count : any->object.count;
    TRY(put_count(w, count));
    for (size_t i = 0; i < count; i++) {
        if (!is_list) TRY(put_key(w, any->object.members[i].key));
        const svs_status status =
            put_any(w, is_list ? &any->list.items[i] : &any->object.members[i].value);
        if (status == SVS_OK) continue;
        if (is_list) return svs__in_element(status, i, w->error);
        const svs_text key = any->object.members[i].key;
        return svs__in_name(status, (svs_span){key.data, key.data ? key.size : 0}, w->error);
    }
    return SVS_OK;
}

static svs_status put_any(flat_writer *w, const svs_any *any) {
    TRY(svs__check_any(any, w->error));
    svs__write_byte(&w->out, (uint8_t)any->kind);
    if (any->kind == SVS_ANY_NULL) return SVS_OK;
    if (any->kind == SVS_ANY_BOOL) {
        svs__write_byte(&w->out, any->boolean);
        return SVS_OK;
    }
    if (any->kind < SVS_ANY_STRING) {
        svs__write64(&w->out, any->unsigned_integer);
        return SVS_OK;
    }
    if (any->kind < SVS_ANY_LIST) {
        return put_text(w, (svs_span){any->text.data ? any->text.data : "", any->text.size});
    }
    TRY(enter_flat_level(w));
    const svs_status status = put_any_parts(w, any);
    svs__leave(&w->budget);
    return status;
}

// ---- Described values ---------------------------------------------------------------------------

[[gnu::always_inline]] static inline svs_status put_part(flat_writer *w, svs_value value) {
    const svs_type *type = value.type;
    if (!svs__is_scalar(type->kind)) {
        const size_t size = svs__number_array_size(type);
        if (!size) return put_value(w, value);
        svs__write(&w->out, (char *)value.data + type->data_offset, size);
        return SVS_OK;
    }
    char *room = svs__write_room(&w->out, sizeof(uint64_t));
    if (!room) return svs__no_memory(w->error);
    const uint64_t bits = svs__load_bits(value.data, type->size);
    svs__store64(room, type->kind == SVS_BOOL ? bits != 0 : bits);
    w->out.buffer->size += type->size;
    return SVS_OK;
}

[[gnu::always_inline]] static inline svs_status put_fields(flat_writer *w, svs_value value) {
    for (size_t i = 0; i < value.type->field_count; i++) {
        const svs_field *field = &value.type->fields[i];
        const svs_status status = put_part(w, svs__field(value, field));
        if (status != SVS_OK) return svs__in_field(status, field->name, w->error);
    }
    return SVS_OK;
}

static svs_status put_case(flat_writer *w, svs_value value) {
    const svs_field *chosen;
    svs_value payload;
    TRY(svs__read_case(value, &chosen, &payload, w->error));
    svs__write32(&w->out, (uint32_t)(chosen - value.type->fields));
    return payload.type ? svs__in_field(put_part(w, payload), chosen->name, w->error) : SVS_OK;
}

static svs_status put_elements(flat_writer *w, const sequence *s) {
    const svs_type *type = s->container.type;
    if (type->kind == SVS_OPTIONAL) {
        svs__write_byte(&w->out, (uint8_t)s->count);
        return s->count ? put_part(w, svs__element(s, 0)) : SVS_OK;
    }
    if (type->kind != SVS_ARRAY) TRY(put_count(w, s->count));
    const svs_kind kind = type->element->kind;
    if (svs__is_scalar(kind) && kind != SVS_BOOL && !s->addresses) {
        svs__write(&w->out, s->first, s->count * type->element->size);
        return SVS_OK;
    }
    if (type->kind == SVS_MAP) TRY(svs__check_keys(s, w->keys.allocator, w->error));
    // Rows are written from here, which saves each a call and a level of its own.
    for (size_t i = 0; i < s->count; i++) {
        const svs_value element = svs__element(s, i);
        const svs_status status =
            kind == SVS_STRUCT ? put_fields(w, element) : put_part(w, element);
        if (status != SVS_OK) return svs__in_element(status, i, w->error);
    }
    return SVS_OK;
}

static svs_status put_sequence(flat_writer *w, svs_value value) {
    sequence s;
    TRY(svs__read_sequence(value, &s, w->error));
    const svs_status status = put_elements(w, &s);
    svs__end_reading(&s);
    return status;
}

static svs_status put_value(flat_writer *w, svs_value value) {
    const svs_type *type = value.type;
    if (type->kind == SVS_ANY) return put_any(w, value.data);
    if (svs__is_text(type->kind)) {
        svs_span text;
        TRY(svs__read_text(value, &text, w->error));
        return put_text(w, text);
    }
    if (svs__has_members(type->kind)) {
        TRY(svs__check_tag(type, svs__load_integer(type, value.data), w->error));
        return put_part(w, (svs_value){.type = type->element, .data = value.data});
    }
    TRY(enter_flat_level(w));
    const svs_status status = type->kind == SVS_STRUCT  ? put_fields(w, value)
                              : type->kind == SVS_UNION ? put_case(w, value)
                                                        : put_sequence(w, value);
    svs__leave(&w->budget);
    return status;
}

svs_status svs_flat_write(svs_value value, const svs_limits *limits, svs_buffer *flat,
                          svs_error *error) {
    if (!flat) return svs_fail(error, SVS_MISUSE, "the buffer is null");
    flat_writer w = {
        .out = svs__writer(flat),
        .budget = svs__budget(limits),
        .keys = {.allocator = &flat->allocator},
        .error = error,
    };
    svs_status status = svs__check_value(value, &flat->allocator, error);
    if (status == SVS_OK) status = put_part(&w, value);
    svs__map_free(&w.keys);
    return svs__finish_output(&w.out, status, &w.budget, error);
}
