// The checked conversion from one described value to another.
#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "schema/match.h"
#include "value/lifetime.h"
#include "value/scalar.h"

/// How the fields, cases or members of one type meet those of another.
typedef struct field_pairing {
    const svs_type *types[2];
    bool *fed; ///< For each of the second struct's fields, whether the first has it.
    const svs_field *targets[];
} field_pairing;

typedef struct conversion {
    filling *f;
    hash_map pairings; ///< By `types`, so that a long list is matched once.
} conversion;

static svs_status convert_value(conversion *c, svs_value from, svs_value to);

static svs_status match_pairing(const filling *f, field_pairing *pairing) {
    const svs_type *from = pairing->types[0];
    const svs_type *to = pairing->types[1];
    if (from->kind != SVS_STRUCT) {
        return svs__match_members(from, to, f->scratch, pairing->targets, f->error);
    }
    TRY(svs__match_fields(from, to, f->subset, f->scratch, pairing->targets, f->error));
    for (size_t i = 0; i < from->field_count; i++) {
        if (pairing->targets[i]) pairing->fed[pairing->targets[i] - to->fields] = true;
    }
    return SVS_OK;
}

// Gives null for a type and itself.
static svs_status pair_up(conversion *c, const svs_type *from, const svs_type *to,
                          const field_pairing **result) {
    *result = nullptr;
    if (from == to) return SVS_OK;
    const svs_type *types[2] = {from, to};
    map_entry *entry = svs__map_find(&c->pairings, (const void *)types, sizeof types);
    if (entry) {
        *result = entry->pointer;
        return SVS_OK;
    }
    if (!svs__map_reserve(&c->pairings, 1)) return svs__no_memory(c->f->error);
    const size_t size = sizeof(field_pairing) + (from->field_count * sizeof(const svs_field *));
    field_pairing *pairing = svs__allocate_zeroed(c->f->scratch, 1, size + to->field_count);
    if (!pairing) return svs__no_memory(c->f->error);
    *pairing = (field_pairing){.types = {from, to}, .fed = (bool *)pairing + size};
    bool added;
    entry = svs__map_insert(&c->pairings, (const void *)pairing->types, sizeof types, &added);
    entry->pointer = pairing;
    *result = pairing;
    return match_pairing(c->f, pairing);
}

static svs_status target_of(conversion *c, const svs_type *from, const svs_field *member,
                            const svs_type *to, const svs_field **target) {
    const field_pairing *pairing;
    TRY(pair_up(c, from, to, &pairing));
    *target = pairing ? pairing->targets[member - from->fields] : member;
    return *target ? SVS_OK : svs__refuse_member(to, member->name, c->f->error);
}

static svs_status convert_members(conversion *c, svs_value from, svs_value to) {
    const int64_t tag = svs__load_integer(from.type, from.data);
    TRY(svs__check_tag(from.type, tag, c->f->error));
    const svs_field *target;
    uint64_t bits = 0;
    if (from.type->kind == SVS_ENUM) {
        TRY(target_of(c, from.type, svs__field_tagged(from.type, tag), to.type, &target));
        bits = (uint64_t)target->tag;
    } else {
        flag_cursor cursor = {};
        for (const svs_field *flag; (flag = svs__next_flag(from.type, tag, &cursor));) {
            TRY(target_of(c, from.type, flag, to.type, &target));
            bits |= (uint64_t)target->tag;
        }
    }
    svs__store_bits(to.data, to.type->size, bits);
    return SVS_OK;
}

static svs_status convert_fields(conversion *c, svs_value from, svs_value to) {
    const field_pairing *pairing;
    TRY(pair_up(c, from.type, to.type, &pairing));
    for (size_t i = 0; i < from.type->field_count; i++) {
        const svs_field *field = &from.type->fields[i];
        const svs_field *target = pairing ? pairing->targets[i] : field;
        if (!target) continue;
        const svs_status status = convert_value(c, svs__field(from, field), svs__field(to, target));
        if (status != SVS_OK) return svs__in_field(status, target->name, c->f->error);
    }
    for (size_t i = 0; pairing && i < to.type->field_count; i++) {
        const svs_field *field = &to.type->fields[i];
        if (pairing->fed[i]) continue;
        TRY(svs__in_field(svs__fill_initial(c->f, field, svs__field(to, field)), field->name,
                          c->f->error));
    }
    return SVS_OK;
}

static svs_status convert_case(conversion *c, svs_value from, svs_value to) {
    svs_error *error = c->f->error;
    const svs_field *chosen;
    const svs_field *target;
    svs_value held;
    svs_value payload;
    TRY(svs__read_case(from, &chosen, &held, error));
    TRY(target_of(c, from.type, chosen, to.type, &target));
    TRY(svs__write_case(to, target, &payload, error));
    svs_status status = SVS_OK;
    if (payload.type) {
        status =
            held.type ? convert_value(c, held, payload) : svs__fill_initial(c->f, target, payload);
    } else if (held.type) {
        status = svs_fail(error, SVS_MISMATCH, "holds a value, but this case now holds nothing");
    }
    return svs__in_field(status, target->name, error);
}

static svs_status copy_elements(conversion *c, const sequence *from, const sequence *to) {
    const svs_type *element = to->container.type->element;
    size_t i = 0;
    if (from->count && element == from->container.type->element && !from->addresses &&
        element->layout != SVS_PARALLEL && (svs__traits(element) & TYPE_IS_GAPLESS)) {
        i = from->count;
        memcpy(to->first, from->first, i * element->size);
    }
    for (; i < to->count; i++) {
        const svs_value blank = svs__element(to, i);
        const svs_status status = i < from->count ? convert_value(c, svs__element(from, i), blank)
                                                  : svs__fill_default(c->f, blank);
        if (status == SVS_OK) continue;
        if (to->container.type->kind == SVS_OPTIONAL) return status;
        return svs__in_element(status, i, c->f->error);
    }
    return svs__check_keys(to, c->f->scratch, c->f->error);
}

static svs_status write_elements(conversion *c, const sequence *from, svs_value to) {
    filling *f = c->f;
    sequence s;
    TRY(svs__write_sequence(to, from->count, f->allocator, &f->budget, &s, f->error));
    return svs__end_writing(&s, copy_elements(c, from, &s), f->error);
}

static svs_status convert_elements(conversion *c, svs_value from, svs_value to) {
    sequence s;
    TRY(svs__read_sequence(from, &s, c->f->error));
    const svs_status status = write_elements(c, &s, to);
    svs__end_reading(&s);
    return status;
}

static svs_status wrap_in_optional(conversion *c, svs_value from, svs_value to) {
    filling *f = c->f;
    if (from.type->nullable) {
        svs_span text;
        TRY(svs__read_text(from, &text, f->error));
        if (!text.data) return SVS_OK;
    }
    sequence s;
    TRY(svs__write_sequence(to, 1, f->allocator, &f->budget, &s, f->error));
    return svs__end_writing(&s, convert_value(c, from, svs__element(&s, 0)), f->error);
}

static svs_status unwrap_optional(conversion *c, svs_value from, svs_value to) {
    filling *f = c->f;
    sequence s;
    TRY(svs__read_sequence(from, &s, f->error));
    const svs_kind kind = to.type->kind;
    svs_status status = SVS_OK;
    if (s.count) {
        status = convert_value(c, svs__element(&s, 0), to);
    } else if (svs__is_text(kind)) {
        status = svs__write_text(to, (svs_span){}, f->allocator, &f->budget, f->error);
    } else if (kind != SVS_LIST && kind != SVS_MAP) {
        status = svs_fail(f->error, SVS_MISMATCH, "is none, but the type is no longer optional");
    }
    svs__end_reading(&s);
    return status;
}

static svs_status bytes_to_list(filling *f, svs_value from, svs_value to) {
    svs_span bytes;
    sequence s;
    TRY(svs__read_text(from, &bytes, f->error));
    TRY(svs__write_sequence(to, bytes.size, f->allocator, &f->budget, &s, f->error));
    if (bytes.size) memcpy(s.first, bytes.data, bytes.size);
    return svs__end_writing(&s, SVS_OK, f->error);
}

static svs_status list_to_bytes(filling *f, svs_value from, svs_value to) {
    sequence s;
    TRY(svs__read_sequence(from, &s, f->error));
    char *gathered = s.addresses ? svs__allocate(f->scratch, s.count) : nullptr;
    for (size_t i = 0; gathered && i < s.count; i++) gathered[i] = *(char *)s.addresses[i];
    const svs_span bytes = {s.addresses ? gathered : s.first, s.count};
    const svs_status status = s.addresses && !gathered
                                  ? svs__no_memory(f->error)
                                  : svs__write_text(to, bytes, f->allocator, &f->budget, f->error);
    svs__release(f->scratch, gathered);
    svs__end_reading(&s);
    return status;
}

static svs_status convert_text(filling *f, svs_value from, svs_value to) {
    svs_span text;
    TRY(svs__read_text(from, &text, f->error));
    return svs__write_text(to, text, f->allocator, &f->budget, f->error);
}

static svs_status convert_by_name(filling *f, svs_value from, svs_value to) {
    if (from.type->kind == SVS_ENUM) {
        const int64_t tag = svs__load_integer(from.type, from.data);
        TRY(svs__check_tag(from.type, tag, f->error));
        const char *name = svs__field_tagged(from.type, tag)->name;
        return svs__write_text(to, (svs_span){name, strlen(name)}, f->allocator, &f->budget,
                               f->error);
    }
    svs_span text;
    TRY(svs__read_text(from, &text, f->error));
    // As leniently as from JSON, since such a string has most likely been imported from it.
    return svs__store_text(text.data ? text : (svs_span){"", 0}, to.type, to.data, f->error);
}

static svs_status convert_nested(conversion *c, match_rule rule, svs_value from, svs_value to) {
    switch (rule) {
    case MATCH_FIELDS: return convert_fields(c, from, to);
    case MATCH_CASES: return convert_case(c, from, to);
    case MATCH_ELEMENTS: return convert_elements(c, from, to);
    case MATCH_WRAP: return wrap_in_optional(c, from, to);
    default: return unwrap_optional(c, from, to);
    }
}

static svs_status convert_value(conversion *c, svs_value from, svs_value to) {
    filling *f = c->f;
    const svs_kind kind = from.type->kind;
    if (kind == to.type->kind && svs__is_scalar(kind)) {
        svs__store_bits(to.data, to.type->size, svs__load_bits(from.data, to.type->size));
        return SVS_OK;
    }
    const match_rule rule = svs__match(from.type, to.type);
    switch (rule) {
    case MATCH_NEVER: return svs__refuse_match(from.type, to.type, f->error);
    case MATCH_NUMBER:
        return svs__convert_scalar(kind, from.data, to.type->kind, to.data, f->error);
    case MATCH_TEXT: return convert_text(f, from, to);
    case MATCH_MEMBERS: return convert_members(c, from, to);
    case MATCH_BY_NAME: return convert_by_name(f, from, to);
    case MATCH_BYTE_LIST:
        return svs__is_text(kind) ? bytes_to_list(f, from, to) : list_to_bytes(f, from, to);
    case MATCH_ANY:
        return kind == SVS_ANY ? svs__fill_from_any(f, from.data, to)
                               : svs__convert_to_any(f, from, to.data);
    default: break;
    }
    TRY(svs__enter(&f->budget, f->error));
    const svs_status status = convert_nested(c, rule, from, to);
    svs__leave(&f->budget);
    return status;
}

svs_status svs__convert(filling *f, svs_value from, svs_value blank) {
    conversion c = {.f = f, .pairings = {.allocator = f->scratch}};
    const svs_status status = convert_value(&c, from, blank);
    if (!c.pairings.entries) return status;
    for (size_t i = 0; i < c.pairings.capacity; i++) {
        if (c.pairings.entries[i].key) svs__release(f->scratch, c.pairings.entries[i].pointer);
    }
    svs__map_free(&c.pairings);
    return status;
}

svs_status svs__fill_with_copy(filling *f, svs_value blank, void *context) {
    return svs__convert(f, *(const svs_value *)context, blank);
}

svs_status svs_copy(svs_value from, svs_value out, const svs_read_options *options,
                    svs_error *error) {
    TRY(svs__check_value(from, options ? options->allocator : nullptr, error));
    return svs__fill(out, options, svs__fill_with_copy, &from, error);
}
