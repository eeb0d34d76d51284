// Filling described values from JSON items, as we and other serializers write them.
#include "base/error.h"
#include "schema/match.h"
#include "value/any.h"
#include "value/json_scan.h"
#include "value/parts.h"
#include "value/scalar.h"

// Numbers and bools are most of what is read, so they skip the general path.
static inline svs_status fill_part(json_scanner *s, const json_item *item, svs_value blank) {
    const svs_kind kind = blank.type->kind;
    if (kind == SVS_BOOL && item->any.kind == SVS_ANY_BOOL) {
        *(bool *)blank.data = item->any.boolean;
        return SVS_OK;
    }
    if (!item->is_decimal || !svs__is_scalar(kind)) return svs__fill_from_item(s, item, blank);
    return svs__at_item(svs__store_decimal(&item->decimal, kind, blank.data, s->f->error), s, item);
}

// ---- Structs ------------------------------------------------------------------------------------

typedef struct struct_filling {
    svs_value blank;
    uint64_t *filled;     ///< A bit for each field.
    const svs_field *key; ///< Of a map's element: filled already, from outside the object.
} struct_filling;

static bool is_named(const svs_field *field, svs_span key) {
    const char *text = key.data;
    for (size_t i = 0; i < key.size; i++) {
        if (!text[i] || field->name[i] != text[i]) return false;
    }
    return field->name[key.size] == '\0';
}

[[gnu::noinline]] static svs_status refuse_key(const svs_type *type, svs_error *error) {
    char label[64];
    return svs_fail(error, SVS_MISMATCH,
                    "%s has no such field; add it, name it in another field's .was, or declare it "
                    "removed",
                    svs__type_label(type, label));
}

static svs_status find_field(const filling *f, const svs_type *type, svs_span key,
                             const svs_field **field) {
    TRY(svs__match_loosely(type, key, field, f->error));
    if (*field || f->subset || svs__names_include(type->removed, key.data, key.size) ||
        svs__names_include_loosely(type->removed, key)) {
        return SVS_OK;
    }
    return refuse_key(type, f->error);
}

// A dictionary's values often repeat their key.
[[gnu::noinline]] static svs_status check_repeated_key(json_scanner *s, const json_item *item,
                                                       svs_value key) {
    filling *f = s->f;
    const svs_value inner = {.type = key.type,
                             .data = svs__allocate_zeroed(f->scratch, 1, key.type->size)};
    if (!inner.data) return svs__no_memory(f->error);
    svs__construct(inner);
    svs_status status = svs__fill_from_item(s, item, inner);
    if (status == SVS_OK && !svs_equal(inner, key)) {
        status = svs_fail(f->error, SVS_MISMATCH, "differs from the key that its object is under");
    }
    svs__destroy(inner, f->allocator);
    svs__release(f->scratch, inner.data);
    return status;
}

static svs_status fill_field(json_scanner *s, const json_item *item, const svs_field *field,
                             const struct_filling *into) {
    if (!field) return svs__json_skip(s, item);
    const svs_value blank = svs__field(into->blank, field);
    if (field == into->key) return check_repeated_key(s, item, blank);
    const size_t index = (size_t)(field - into->blank.type->fields);
    const uint64_t bit = UINT64_C(1) << (index % 64);
    if (into->filled[index / 64] & bit) {
        return svs_fail(s->f->error, SVS_MISMATCH, "is a second value for the field %s; keep one",
                        field->name);
    }
    into->filled[index / 64] |= bit;
    return fill_part(s, item, blank);
}

static svs_status fill_members(json_scanner *s, const json_item *object,
                               const struct_filling *into) {
    filling *f = s->f;
    const svs_type *type = into->blank.type;
    const size_t count = svs__item_count(object);
    size_t likely = 0;
    size_t given = 0;
    for (size_t i = 0; i < count; i++) {
        json_item item;
        svs_span key;
        TRY(svs__json_member(s, object, i, &key, &item));
        if (likely < type->field_count && &type->fields[likely] == into->key) likely++;
        const svs_field *field = likely < type->field_count ? &type->fields[likely] : nullptr;
        svs_status status =
            field && is_named(field, key) ? SVS_OK : find_field(f, type, key, &field);
        if (status == SVS_OK) status = fill_field(s, &item, field, into);
        if (status != SVS_OK) return svs__in_name(svs__at_item(status, s, &item), key, f->error);
        given += field && field != into->key;
        if (field) likely = (size_t)(field - type->fields) + 1;
    }
    for (size_t i = 0; given < type->field_count && i < type->field_count; i++) {
        const svs_field *field = &type->fields[i];
        if ((into->filled[i / 64] >> (i % 64)) & 1 || field == into->key) continue;
        TRY(svs__in_field(svs__fill_initial(f, field, svs__field(into->blank, field)), field->name,
                          f->error));
    }
    return svs__json_close(s, object);
}

static svs_status fill_struct(json_scanner *s, const json_item *object, svs_value blank,
                              const svs_field *key) {
    uint64_t few = 0;
    const size_t words = (blank.type->field_count / 64) + 1;
    const struct_filling into = {
        .blank = blank,
        .filled = words == 1 ? &few : svs__allocate_zeroed(s->f->scratch, words, sizeof few),
        .key = key,
    };
    if (!into.filled) return svs__no_memory(s->f->error);
    const svs_status status = fill_members(s, object, &into);
    if (words > 1) svs__release(s->f->scratch, into.filled);
    return status;
}

// ---- Sequences ----------------------------------------------------------------------------------

// Where an element has one field beside its key, a dictionary may hold just that field's value.
static const svs_field *bare_field(const svs_type *map, const svs_field *key,
                                   const json_item *item) {
    const svs_field *single = svs__value_field(map);
    if (single || map->element->field_count != 2 || item->any.kind == SVS_ANY_OBJECT) return single;
    return &map->element->fields[key == map->element->fields];
}

svs_status svs__fill_keyed(json_scanner *s, const json_item *item, const svs_type *map,
                           svs_span key, svs_value blank) {
    const svs_field *key_field = svs__key_field(map);
    TRY(svs__fill_from_text(s->f, key, svs__field(blank, key_field)));
    const svs_field *bare = bare_field(map, key_field, item);
    if (bare) return fill_part(s, item, svs__field(blank, bare));
    if (item->any.kind != SVS_ANY_OBJECT) return svs__refuse_item(item, blank.type, s->f->error);
    TRY(svs__enter(&s->f->budget, s->f->error));
    const svs_status status = fill_struct(s, item, blank, key_field);
    svs__leave(&s->f->budget);
    return status;
}

static svs_status fill_from_dictionary(json_scanner *s, const json_item *object,
                                       const sequence *to) {
    for (size_t i = 0; i < to->count; i++) {
        json_item item;
        svs_span key;
        TRY(svs__json_member(s, object, i, &key, &item));
        const svs_status status =
            svs__fill_keyed(s, &item, to->container.type, key, svs__element(to, i));
        if (status != SVS_OK) return svs__in_name(svs__at_item(status, s, &item), key, s->f->error);
    }
    return SVS_OK;
}

static svs_status fill_from_vector(json_scanner *s, const json_item *object, const sequence *to) {
    static const char axes[] = "xyzwrgba";
    const size_t count = svs__item_count(object);
    unsigned seen = 0;
    for (size_t i = 0; i < count; i++) {
        json_item item;
        svs_span key;
        TRY(svs__json_member(s, object, i, &key, &item));
        const char letter = (char)(key.size == 1 ? *(const char *)key.data | 0x20 : '?');
        const char *axis = strchr(axes, letter);
        const size_t index = axis ? (size_t)(axis - axes) : 0;
        const unsigned allowed = (index < 4 ? 0x0FU : 0xF0U) & ~(1U << index);
        if (!axis || index % 4 >= count || (seen & ~allowed)) {
            return svs_fail(s->f->error, SVS_MISMATCH,
                            "expected an array, or a vector such as {x,y,z} or {r,g,b,a}, not an "
                            "object with the key \"%.*s\"",
                            (int)svs__min(key.size, 60), (const char *)key.data);
        }
        seen |= 1U << index;
        TRY(svs__in_name(fill_part(s, &item, svs__element(to, index % 4)), key, s->f->error));
    }
    return SVS_OK;
}

static svs_status fill_elements(json_scanner *s, const json_item *item, const sequence *to) {
    filling *f = s->f;
    const size_t count = svs__item_count(item);
    if (item->any.kind == SVS_ANY_OBJECT) {
        TRY(to->container.type->kind == SVS_MAP ? fill_from_dictionary(s, item, to)
                                                : fill_from_vector(s, item, to));
    } else {
        for (size_t i = 0; i < count; i++) {
            json_item element;
            svs_status status = svs__json_element(s, item, i, &element);
            if (status == SVS_OK) status = fill_part(s, &element, svs__element(to, i));
            if (status != SVS_OK) return svs__in_element(status, i, f->error);
        }
    }
    for (size_t i = count; i < to->count; i++) {
        TRY(svs__in_element(svs__fill_default(f, svs__element(to, i)), i, f->error));
    }
    TRY(svs__json_close(s, item));
    return svs__check_keys(to, f->scratch, f->error);
}

static svs_status fill_sequence(json_scanner *s, const json_item *item, svs_value blank) {
    filling *f = s->f;
    const bool is_optional = blank.type->kind == SVS_OPTIONAL;
    const size_t count = is_optional ? 1 : svs__item_count(item);
    sequence to;
    TRY(svs__write_sequence(blank, count, f->allocator, &f->budget, &to, f->error));
    const svs_status status =
        is_optional ? fill_part(s, item, svs__element(&to, 0)) : fill_elements(s, item, &to);
    return svs__end_writing(&to, status, f->error);
}

// Some serializers write bytes as an array of numbers.
[[gnu::noinline]] static svs_status fill_bytes(json_scanner *s, const json_item *list,
                                               svs_value blank) {
    filling *f = s->f;
    const size_t count = svs__item_count(list);
    uint8_t *bytes = svs__allocate(f->scratch, count);
    svs_status status = bytes ? SVS_OK : svs__no_memory(f->error);
    for (size_t i = 0; status == SVS_OK && i < count; i++) {
        json_item item;
        status = svs__json_element(s, list, i, &item);
        const svs_value byte = {.type = svs_basic_type(SVS_U8), .data = bytes + i};
        if (status == SVS_OK) status = svs__in_element(fill_part(s, &item, byte), i, f->error);
    }
    if (status == SVS_OK) {
        status =
            svs__write_text(blank, (svs_span){bytes, count}, f->allocator, &f->budget, f->error);
    }
    svs__release(f->scratch, bytes);
    return status == SVS_OK ? svs__json_close(s, list) : status;
}

// ---- Flags and unions ---------------------------------------------------------------------------

[[gnu::noinline]] static svs_status fill_flags(json_scanner *s, const json_item *list,
                                               svs_value blank) {
    uint64_t all = 0;
    for (size_t i = 0; i < svs__item_count(list); i++) {
        json_item item;
        uint64_t bits = 0;
        TRY(svs__json_element(s, list, i, &item));
        const svs_status status =
            svs__fill_leaf(s->f, &item, (svs_value){.type = blank.type, .data = &bits});
        TRY(svs__in_element(svs__at_item(status, s, &item), i, s->f->error));
        all |= bits;
    }
    svs__store_bits(blank.data, blank.type->size, all);
    return svs__json_close(s, list);
}

// `item` is null where only the case's name was given.
static svs_status fill_case(json_scanner *s, svs_span name, const json_item *item,
                            svs_value blank) {
    filling *f = s->f;
    const svs_field *chosen;
    svs_value payload;
    TRY(svs__match_loosely(blank.type, name, &chosen, f->error));
    if (!chosen) {
        return svs_fail(f->error, SVS_MISMATCH, "\"%.*s\" is no case of this union",
                        (int)svs__min(name.size, 60), (const char *)name.data);
    }
    TRY(svs__write_case(blank, chosen, &payload, f->error));
    svs_status status = SVS_OK;
    if (payload.type) {
        status = item ? fill_part(s, item, payload) : svs__fill_initial(f, chosen, payload);
    } else if (item && item->any.kind != SVS_ANY_NULL) {
        status = svs_fail(f->error, SVS_MISMATCH, "this case holds nothing, so it must be null");
    }
    return svs__in_field(status, chosen->name, f->error);
}

[[gnu::noinline]] static svs_status fill_union(json_scanner *s, const json_item *item,
                                               svs_value blank) {
    if (item->any.kind == SVS_ANY_STRING) {
        return fill_case(s, (svs_span){item->any.text.data, item->any.text.size}, nullptr, blank);
    }
    if (item->any.kind != SVS_ANY_OBJECT || item->any.object.count != 1) {
        return svs_fail(s->f->error, SVS_MISMATCH,
                        "expected the name of a case, or an object with that as its only key");
    }
    json_item held;
    svs_span name;
    TRY(svs__json_member(s, item, 0, &name, &held));
    TRY(fill_case(s, name, &held, blank));
    return svs__json_close(s, item);
}

// ---- Any value ----------------------------------------------------------------------------------

static svs_status fill_nested(json_scanner *s, const json_item *item, svs_value blank) {
    const svs_kind kind = blank.type->kind;
    const bool is_list = item->any.kind == SVS_ANY_LIST;
    if (svs__is_sequence(kind)) return fill_sequence(s, item, blank);
    if (kind == SVS_UNION) return fill_union(s, item, blank);
    // Lua and PHP write an empty object as an empty array.
    if (kind == SVS_STRUCT && (!is_list || item->any.list.count == 0)) {
        return fill_struct(s, item, blank, nullptr);
    }
    if (kind == SVS_FLAGS && is_list) return fill_flags(s, item, blank);
    if (kind == SVS_BYTES && is_list) return fill_bytes(s, item, blank);
    return svs__refuse_item(item, blank.type, s->f->error);
}

svs_status svs__fill_from_item(json_scanner *s, const json_item *item, svs_value blank) {
    filling *f = s->f;
    const svs_kind kind = blank.type->kind;
    if (kind == SVS_ANY) return svs__fill_any_from_item(s, item, blank.data);
    if (kind == SVS_OPTIONAL && item->any.kind == SVS_ANY_NULL) return SVS_OK;
    if (item->any.kind < SVS_ANY_LIST && kind != SVS_OPTIONAL && kind != SVS_UNION) {
        return svs__at_item(svs__fill_leaf(f, item, blank), s, item);
    }
    TRY(svs__at_item(svs__enter(&f->budget, f->error), s, item));
    const svs_status status = fill_nested(s, item, blank);
    svs__leave(&f->budget);
    return svs__at_item(status, s, item);
}

static svs_status fill_consumer(json_scanner *s, const json_item *item, void *blank) {
    return svs__fill_from_item(s, item, *(const svs_value *)blank);
}

svs_status svs__fill_from_json(filling *f, svs_span json, svs_value blank) {
    return svs__scan_json(f, json, fill_consumer, &blank);
}

svs_status svs__fill_from_any(filling *f, const svs_any *any, svs_value blank) {
    json_scanner s = {.f = f};
    json_item item;
    TRY(svs__json_from_any(&s, any, &item));
    return svs__fill_from_item(&s, &item, blank);
}

svs_status svs__fill_from_text(filling *f, svs_span text, svs_value blank) {
    const svs_type *type = blank.type;
    if (type->kind == SVS_OPTIONAL && text.size == 0) return SVS_OK;
    for (int i = 0; i < DEEPEST_TYPE && type->kind == SVS_OPTIONAL; i++) type = type->element;
    const char *first = text.size ? text.data : "";
    const bool is_name = type->kind == SVS_UNION && *first != '{' && *first != '"';
    if (type->kind >= SVS_STRUCT && type->kind != SVS_ANY && !is_name) {
        return svs__fill_from_json(f, text, blank);
    }
    const svs_any string = {.kind = SVS_ANY_STRING, .text = {(char *)text.data, text.size}};
    return svs__fill_from_any(f, &string, blank);
}
