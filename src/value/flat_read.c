#include "base/error.h"
#include "base/memory.h"
#include "value/any.h"
#include "value/scalar.h"

#include <savestone/flat.h>

typedef struct flat_reader {
    byte_reader in;
    filling *f;
    LIST_OF(svs_span) keys; ///< Those that were spelled out so far.
} flat_reader;

static svs_status take_value(flat_reader *r, svs_value blank);

[[gnu::cold]] static svs_status refuse_flat(const flat_reader *r, const char *fault) {
    return svs_fail(r->f->error, SVS_DAMAGED, "the flat value %s",
                    r->in.failed ? "ends too early" : fault);
}

static inline svs_status take_bool(flat_reader *r, bool *value) {
    const uint8_t byte = svs__read_byte(&r->in);
    if (byte > 1 || r->in.failed) return refuse_flat(r, "has a bool that is neither 0 nor 1");
    *value = byte;
    return SVS_OK;
}

static svs_status take_text(flat_reader *r, bool nullable, svs_span *text) {
    const uint32_t size = svs__read32(&r->in);
    *text = (svs_span){};
    if (size == UINT32_MAX) return nullable ? SVS_OK : refuse_flat(r, "has a null that may not be");
    *text = (svs_span){svs__read(&r->in, size), size};
    return r->in.failed ? refuse_flat(r, "") : SVS_OK;
}

static bool takes_bytes(const svs_type *type) {
    if (type->kind == SVS_ARRAY) return takes_bytes(type->element);
    for (size_t i = 0; type->kind == SVS_STRUCT && i < type->field_count; i++) {
        if (takes_bytes(type->fields[i].type)) return true;
    }
    return type->kind != SVS_STRUCT;
}

// A false count is refused before anything is allocated for it.
static svs_status take_count(flat_reader *r, const svs_type *element, size_t *count) {
    *count = svs__read32(&r->in);
    r->in.failed |= *count > r->in.left && takes_bytes(element);
    return r->in.failed ? refuse_flat(r, "") : SVS_OK;
}

// ---- `any` --------------------------------------------------------------------------------------

static svs_status take_key(flat_reader *r, svs_text *key) {
    const uint32_t code = svs__read32(&r->in);
    if (code % 2) {
        if (code / 2 >= r->keys.count) return refuse_flat(r, "repeats a key that it never had");
        return svs__own_text(r->f, r->keys.items[code / 2], key);
    }
    const svs_span text = {svs__read(&r->in, code / 2), code / 2};
    if (r->in.failed) return refuse_flat(r, "");
    if (!LIST_PUSH(r->f->scratch, &r->keys, text)) return svs__no_memory(r->f->error);
    return svs__own_text(r->f, text, key);
}

static svs_status take_any(flat_reader *r, svs_any *any);

static svs_status take_any_parts(flat_reader *r, svs_any_kind kind, svs_any *any) {
    size_t count;
    TRY(take_count(r, svs_basic_type(SVS_ANY), &count));
    TRY(svs__make_any_container(r->f, kind, count, any));
    for (size_t i = 0; i < count; i++) {
        svs_any_member *member = kind == SVS_ANY_OBJECT ? &any->object.members[i] : nullptr;
        if (member) TRY(take_key(r, &member->key));
        const svs_status status = take_any(r, member ? &member->value : &any->list.items[i]);
        if (status == SVS_OK) continue;
        return member ? svs__in_field(status, member->key.data, r->f->error)
                      : svs__in_element(status, i, r->f->error);
    }
    return SVS_OK;
}

static svs_status take_any(flat_reader *r, svs_any *any) {
    const svs_any_kind kind = svs__read_byte(&r->in);
    if (kind > SVS_ANY_OBJECT) return refuse_flat(r, "has an `any` of no known kind");
    if (kind >= SVS_ANY_LIST) {
        TRY(svs__enter(&r->f->budget, r->f->error));
        const svs_status status = take_any_parts(r, kind, any);
        svs__leave(&r->f->budget);
        return status;
    }
    if (kind >= SVS_ANY_STRING) {
        svs_span text;
        TRY(take_text(r, false, &text));
        return svs__make_any_text(r->f, kind, text, any);
    }
    any->kind = kind;
    if (kind == SVS_ANY_BOOL) return take_bool(r, &any->boolean);
    if (kind != SVS_ANY_NULL) any->unsigned_integer = svs__read64(&r->in);
    if (kind == SVS_ANY_UINT) *any = svs__any_from_u64(any->unsigned_integer);
    return r->in.failed ? refuse_flat(r, "") : SVS_OK;
}

// ---- Described values ---------------------------------------------------------------------------

[[gnu::always_inline]] static inline svs_status take_part(flat_reader *r, svs_value blank) {
    const svs_type *type = blank.type;
    if (!svs__is_scalar(type->kind)) {
        const size_t size = svs__number_array_size(type);
        if (!size) return take_value(r, blank);
        const uint8_t *numbers = svs__read(&r->in, size);
        if (!numbers) return refuse_flat(r, "");
        memcpy((char *)blank.data + type->data_offset, numbers, size);
        return SVS_OK;
    }
    if (type->kind == SVS_BOOL) return take_bool(r, blank.data);
    const uint8_t *bytes = svs__read(&r->in, type->size);
    if (!bytes) return refuse_flat(r, "");
    svs__store_bits(blank.data, type->size, svs__load_bits(bytes, type->size));
    return SVS_OK;
}

[[gnu::always_inline]] static inline svs_status take_fields(flat_reader *r, svs_value blank) {
    for (size_t i = 0; i < blank.type->field_count; i++) {
        const svs_field *field = &blank.type->fields[i];
        const svs_status status = take_part(r, svs__field(blank, field));
        if (status != SVS_OK) return svs__in_field(status, field->name, r->f->error);
    }
    return SVS_OK;
}

static svs_status take_case(flat_reader *r, svs_value blank) {
    const uint32_t index = svs__read32(&r->in);
    if (r->in.failed || index >= blank.type->field_count) {
        return refuse_flat(r, "has a case that the union does not");
    }
    const svs_field *chosen = &blank.type->fields[index];
    svs_value payload;
    TRY(svs__write_case(blank, chosen, &payload, r->f->error));
    return payload.type ? svs__in_field(take_part(r, payload), chosen->name, r->f->error) : SVS_OK;
}

static svs_status take_elements(flat_reader *r, const sequence *s) {
    const svs_type *type = s->container.type;
    const svs_type *element = type->element;
    if (s->count && svs__is_scalar(element->kind) && element->kind != SVS_BOOL) {
        const uint8_t *bytes = svs__read(&r->in, s->count * element->size);
        if (!bytes) return refuse_flat(r, "");
        memcpy(s->first, bytes, s->count * element->size);
        return SVS_OK;
    }
    // Rows are read from here, which saves each a call and a level of its own.
    const bool is_row = element->kind == SVS_STRUCT && type->kind != SVS_OPTIONAL;
    for (size_t i = 0; i < s->count; i++) {
        const svs_value blank = svs__element(s, i);
        const svs_status status = is_row ? take_fields(r, blank) : take_part(r, blank);
        if (status == SVS_OK) continue;
        return type->kind == SVS_OPTIONAL ? status : svs__in_element(status, i, r->f->error);
    }
    return type->kind == SVS_MAP ? svs__check_keys(s, r->f->scratch, r->f->error) : SVS_OK;
}

static svs_status take_sequence(flat_reader *r, svs_value blank) {
    filling *f = r->f;
    size_t count = 0;
    if (blank.type->kind == SVS_OPTIONAL) {
        bool present = false;
        TRY(take_bool(r, &present));
        count = present;
    } else if (blank.type->kind != SVS_ARRAY) {
        TRY(take_count(r, blank.type->element, &count));
    }
    sequence s;
    TRY(svs__write_sequence(blank, count, f->allocator, &f->budget, &s, f->error));
    return svs__end_writing(&s, take_elements(r, &s), f->error);
}

static svs_status take_value(flat_reader *r, svs_value blank) {
    filling *f = r->f;
    const svs_type *type = blank.type;
    if (type->kind == SVS_ANY) return take_any(r, blank.data);
    if (svs__is_text(type->kind)) {
        svs_span text;
        TRY(take_text(r, type->nullable, &text));
        return svs__write_text(blank, text, f->allocator, &f->budget, f->error);
    }
    if (svs__has_members(type->kind)) {
        TRY(take_part(r, (svs_value){.type = type->element, .data = blank.data}));
        return svs__check_tag(type, svs__load_integer(type, blank.data), f->error);
    }
    TRY(svs__enter(&f->budget, f->error));
    const svs_status status = type->kind == SVS_STRUCT  ? take_fields(r, blank)
                              : type->kind == SVS_UNION ? take_case(r, blank)
                                                        : take_sequence(r, blank);
    svs__leave(&f->budget);
    return status;
}

static svs_status fill_from_flat(filling *f, svs_value blank, void *context) {
    const svs_span *flat = context;
    flat_reader r = {.in = svs__reader(flat->data ? *flat : (svs_span){}), .f = f};
    const svs_status status = take_part(&r, blank);
    svs__release(f->scratch, r.keys.items);
    return status == SVS_OK && r.in.left ? refuse_flat(&r, "has bytes after its end") : status;
}

svs_status svs_flat_read(svs_span flat, svs_value out, const svs_read_options *options,
                         svs_error *error) {
    return svs__fill(out, options, fill_from_flat, &flat, error);
}

svs_status svs_flat_import(svs_span flat, const svs_type *type, const svs_read_options *options,
                           svs_document **document, svs_error *error) {
    return svs__fill_document_of(type, options, fill_from_flat, &flat, document, error);
}
