// Filling numbers, text and `any` from JSON items.
#include "base/error.h"
#include "value/any.h"
#include "value/json_scan.h"
#include "value/scalar.h"
#include "value/text.h"

#include <float.h>
#include <math.h>

[[gnu::noinline]] svs_status svs__refuse_item(const json_item *item, const svs_type *type,
                                              svs_error *error) {
    static const char *const found[] = {"null",     "a bool", "a number", "a number", "a number",
                                        "a string", "bytes",  "an array", "an object"};
    char label[64];
    return svs_fail(error, SVS_MISMATCH, "expected %s, not %s", svs__type_label(type, label),
                    found[item->any.kind]);
}

// An `any` has one kind of float, so it says nothing about the precision that was meant.
static double nearest_for(svs_kind kind, double number) {
    constexpr double rounds_to_infinity = 0x1.ffffffp127;
    if (kind != SVS_F32 || !(fabs(number) < rounds_to_infinity)) return number;
    return fabs(number) > FLT_MAX ? copysign(FLT_MAX, number) : (float)number;
}

static svs_status store_item(const json_item *item, const svs_type *type, void *to,
                             svs_error *error) {
    const svs_any *any = &item->any;
    const svs_kind kind = type->kind;
    if (item->is_decimal) return svs__store_decimal(&item->decimal, kind, to, error);
    switch (any->kind) {
    case SVS_ANY_BOOL: return svs__store_u64(any->boolean, kind, to, error);
    case SVS_ANY_INT: return svs__store_i64(any->integer, kind, to, error);
    case SVS_ANY_UINT: return svs__store_u64(any->unsigned_integer, kind, to, error);
    case SVS_ANY_FLOAT: return svs__store_f64(nearest_for(kind, any->real), kind, to, error);
    default: return svs__refuse_item(item, type, error);
    }
}

static svs_status store_member_number(const json_item *item, svs_value blank, svs_error *error) {
    const svs_any_kind kind = item->any.kind;
    if (kind < SVS_ANY_INT || kind > SVS_ANY_FLOAT)
        return svs__refuse_item(item, blank.type, error);
    uint64_t bits = 0;
    TRY(store_item(item, blank.type->element, &bits, error));
    return svs__store_tag(svs__load_integer(blank.type, &bits), blank.type, blank.data, error);
}

[[gnu::noinline]] static svs_status fill_from_base64(filling *f, svs_span text, svs_value blank) {
    svs_buffer buffer = {.allocator = svs__allocator_or_default(f->scratch)};
    byte_writer writer = svs__writer(&buffer);
    svs_status status = svs__read_base64(&writer, text)
                            ? svs__writer_finish(&writer, f->error)
                            : svs_fail(f->error, SVS_MISMATCH, "expected bytes in base64");
    svs_text bytes = {buffer.data, buffer.size};
    const svs_value from = {.type = svs_basic_type(SVS_BYTES), .data = &bytes};
    if (status == SVS_OK) status = svs__convert(f, from, blank);
    svs_buffer_free(&buffer);
    return status;
}

static bool holds_bytes(const svs_type *type) {
    return type->kind == SVS_BYTES ||
           ((type->kind == SVS_ARRAY || type->kind == SVS_LIST) && type->element->kind == SVS_U8);
}

svs_status svs__fill_leaf(filling *f, const json_item *item, svs_value blank) {
    const svs_type *type = blank.type;
    const svs_any *any = &item->any;
    if (any->kind == SVS_ANY_STRING) {
        const svs_span text = {any->text.data, any->text.size};
        if (type->kind == SVS_STRING) {
            return svs__write_text(blank, text, f->allocator, &f->budget, f->error);
        }
        if (holds_bytes(type)) return fill_from_base64(f, text, blank);
        if (svs__is_scalar(type->kind) || svs__has_members(type->kind)) {
            return svs__store_text(text, type, blank.data, f->error);
        }
    } else if (svs__is_scalar(type->kind)) {
        return store_item(item, type, blank.data, f->error);
    } else if (svs__has_members(type->kind)) {
        return store_member_number(item, blank, f->error);
    } else if (any->kind == SVS_ANY_BYTES) {
        const svs_value from = {.type = svs_basic_type(SVS_BYTES), .data = (void *)&any->text};
        return svs__convert(f, from, blank);
    } else if (any->kind == SVS_ANY_NULL) {
        if (type->kind == SVS_LIST || type->kind == SVS_MAP) return SVS_OK;
        if (svs__is_text(type->kind)) {
            return svs__write_text(blank, (svs_span){}, f->allocator, &f->budget, f->error);
        }
    }
    return svs__refuse_item(item, type, f->error);
}

static svs_status any_from_decimal(const decimal_number *number, svs_any *any, svs_error *error) {
    // No integer keeps the sign of -0.
    if (!number->plain || (number->negative && number->digits == 0)) {
        any->kind = SVS_ANY_FLOAT;
        return svs__store_decimal(number, SVS_F64, &any->real, error);
    }
    if (number->exponent || (number->negative && number->digits - 1 > INT64_MAX)) {
        return svs_fail(error, SVS_MISMATCH,
                        "the integer %.*s needs more than 64 bits; put it in quotes to keep it as "
                        "text, or end it in .0 for the nearest float",
                        (int)svs__min(number->size, 60), number->text);
    }
    *any = number->negative
               ? (svs_any){.kind = SVS_ANY_INT, .integer = (int64_t)(0 - number->digits)}
               : svs__any_from_u64(number->digits);
    return SVS_OK;
}

static svs_status fill_any_parts(json_scanner *s, const json_item *item, svs_any *any) {
    filling *f = s->f;
    const size_t count = svs__item_count(item);
    TRY(svs__make_any_container(f, item->any.kind, count, any));
    for (size_t i = 0; i < count; i++) {
        json_item part;
        svs_span key;
        if (any->kind == SVS_ANY_LIST) {
            TRY(svs__json_element(s, item, i, &part));
            const svs_status status = svs__fill_any_from_item(s, &part, &any->list.items[i]);
            if (status != SVS_OK) return svs__in_element(status, i, f->error);
        } else {
            svs_any_member *member = &any->object.members[i];
            TRY(svs__json_member(s, item, i, &key, &part));
            TRY(svs__own_text(f, key, &member->key));
            const svs_status status = svs__fill_any_from_item(s, &part, &member->value);
            if (status != SVS_OK) return svs__in_field(status, member->key.data, f->error);
        }
    }
    return svs__json_close(s, item);
}

svs_status svs__fill_any_from_item(json_scanner *s, const json_item *item, svs_any *blank) {
    filling *f = s->f;
    const svs_any *any = &item->any;
    svs_status status = SVS_OK;
    if (item->is_decimal) {
        status = any_from_decimal(&item->decimal, blank, f->error);
    } else if (any->kind < SVS_ANY_STRING) {
        *blank = *any;
    } else if (any->kind < SVS_ANY_LIST) {
        status =
            svs__make_any_text(f, any->kind, (svs_span){any->text.data, any->text.size}, blank);
    } else {
        status = svs__enter(&f->budget, f->error);
        if (status == SVS_OK) {
            status = fill_any_parts(s, item, blank);
            svs__leave(&f->budget);
        }
    }
    return svs__at_item(status, s, item);
}
