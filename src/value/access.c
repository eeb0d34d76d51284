#include "value/access.h"

#include "base/error.h"
#include "base/memory.h"
#include "value/lifetime.h"

#include <inttypes.h>

static char *contents_of(svs_value value) {
    char *data = (char *)value.data + value.type->data_offset;
    if (value.type->layout == SVS_POINTER) memcpy((void *)&data, data, sizeof(void *));
    return data;
}

static uint64_t load_count(svs_value value) {
    return svs__load_bits((char *)value.data + value.type->count_offset, value.type->count_size);
}

static void store_count(svs_value value, uint64_t count) {
    const svs_type *type = value.type;
    char *data = value.data;
    if (type->count_size) svs__store_bits(data + type->count_offset, type->count_size, count);
    if (type->capacity_size) {
        svs__store_bits(data + type->capacity_offset, type->capacity_size, count);
    }
}

static void store_pointer(void *base, size_t offset, const void *pointer) {
    memcpy((char *)base + offset, (const void *)&pointer, sizeof pointer);
}

// A description does not say whether a count is signed. Wide ones are taken to be, so that a
// negative count is caught; the macros give narrow signed ones a limit.
static uint64_t most_in_count(size_t size) {
    if (size == 1) return UINT8_MAX;
    if (size == 2) return UINT16_MAX;
    return size == 4 ? INT32_MAX : PTRDIFF_MAX;
}

static uint64_t most_elements(const svs_type *type) {
    if (type->kind == SVS_OPTIONAL) return 1;
    uint64_t most = most_in_count(type->count_size);
    if (most_in_count(type->capacity_size) < most) most = most_in_count(type->capacity_size);
    return type->limit && type->limit < most ? type->limit : most;
}

static svs_status read_count(svs_value value, size_t *count, svs_error *error) {
    const svs_type *type = value.type;
    const uint64_t bits = load_count(value);
    if (bits <= most_elements(type)) {
        *count = (size_t)bits;
        return SVS_OK;
    }
    if (bits > most_in_count(type->count_size)) {
        return svs_fail(error, SVS_MISUSE, "its count is negative");
    }
    return svs_fail(error, SVS_MISUSE, "its count is %" PRIu64 ", but it holds at most %" PRIu64,
                    bits, most_elements(type));
}

static svs_status refuse_null(size_t count, svs_error *error) {
    return svs_fail(error, SVS_MISUSE, "its count is %zu, but its pointer is null", count);
}

static svs_status check_room(const svs_type *type, size_t count, svs_error *error) {
    if (count <= most_elements(type)) return SVS_OK;
    return svs_fail(error, SVS_MISMATCH, "has %zu %s, but there is room for %" PRIu64, count,
                    svs__is_text(type->kind) ? "bytes" : "elements", most_elements(type));
}

// ---- Sequences ----------------------------------------------------------------------------------

static svs_status read_foreign(sequence *s, svs_error *error) {
    const svs_hooks *hooks = s->container.type->hooks;
    const size_t count = hooks->count(s->container.data);
    if (count == 0) return SVS_OK;
    void *elements = hooks->read(s->container.data);
    if (!elements) return svs__no_memory(error);
    s->count = count;
    if (hooks->end_read) {
        s->addresses = elements;
    } else {
        s->first = elements;
    }
    return SVS_OK;
}

static svs_status read_parallel(sequence *s, svs_error *error) {
    const svs_type *row = s->container.type->element;
    TRY(read_count(s->container, &s->count, error));
    s->first = s->container.data;
    for (size_t i = 0; s->count && i < row->field_count; i++) {
        const svs_field *column = &row->fields[i];
        if (!column->indirect || svs__load_bits(s->first + column->offset, sizeof(void *)))
            continue;
        return svs__in_field(refuse_null(s->count, error), column->name, error);
    }
    return SVS_OK;
}

svs_status svs__read_sequence(svs_value value, sequence *s, svs_error *error) {
    const svs_type *type = value.type;
    *s = (sequence){.container = value};
    if (type->layout == SVS_FOREIGN) return read_foreign(s, error);
    if (type->layout == SVS_PARALLEL) return read_parallel(s, error);
    s->first = contents_of(value);
    if (type->kind == SVS_ARRAY) {
        s->count = type->limit;
    } else if (type->kind == SVS_OPTIONAL) {
        s->count = type->count_size ? load_count(value) != 0 : s->first != nullptr;
    } else {
        TRY(read_count(value, &s->count, error));
    }
    return s->count && !s->first ? refuse_null(s->count, error) : SVS_OK;
}

void svs__end_reading(sequence *s) {
    if (s->addresses) s->container.type->hooks->end_read((void *)s->addresses);
    s->addresses = nullptr;
}

static char *new_elements(const svs_type *type, size_t count, const svs_allocator *allocator) {
    char *first = svs__allocate_zeroed(allocator, count, type->size);
    if (!first || svs__is_scalar(type->kind) || !(svs__traits(type) & TYPE_HAS_FOREIGN)) {
        return first;
    }
    for (size_t i = 0; i < count; i++) {
        svs__construct((svs_value){.type = type, .data = first + (i * type->size)});
    }
    return first;
}

static svs_status write_foreign(sequence *s, svs_error *error) {
    const svs_type *element = s->container.type->element;
    s->first = s->container.type->hooks->write(s->container.data, s->count);
    if (s->count == 0) return SVS_OK;
    if (!s->first) return svs__no_memory(error);
    if (svs__traits(element) & TYPE_IS_GAPLESS) {
        memset(s->first, 0, s->count * element->size);
    } else {
        for (size_t i = 0; i < s->count; i++) svs__make_blank(svs__element(s, i));
    }
    return SVS_OK;
}

// The count is set first: destroying skips the columns that are still null.
static svs_status write_parallel(sequence *s, const svs_allocator *allocator, load_budget *budget,
                                 svs_error *error) {
    const svs_type *row = s->container.type->element;
    TRY(svs__charge_elements(budget, s->count, 0, error));
    s->first = s->container.data;
    store_count(s->container, s->count);
    for (size_t i = 0; s->count && i < row->field_count; i++) {
        const svs_field *column = &row->fields[i];
        if (!column->indirect) continue;
        budget->elements += s->count; // Rows were counted above; only this column's bytes are new.
        TRY(svs__charge_elements(budget, s->count, column->type->size, error));
        const char *cells = new_elements(column->type, s->count, allocator);
        if (!cells) return svs__no_memory(error);
        store_pointer(s->first, column->offset, cells);
    }
    return SVS_OK;
}

svs_status svs__write_sequence(svs_value value, size_t count, const svs_allocator *allocator,
                               load_budget *budget, sequence *s, svs_error *error) {
    const svs_type *type = value.type;
    TRY(check_room(type, count, error));
    if (type->kind == SVS_ARRAY) count = type->limit;
    *s = (sequence){.container = value, .count = count};
    if (type->layout == SVS_PARALLEL) return write_parallel(s, allocator, budget, error);
    const size_t size = type->layout == SVS_INLINE ? 0 : type->element->size;
    TRY(svs__charge_elements(budget, count, size, error));
    if (type->layout == SVS_FOREIGN) return write_foreign(s, error);
    if (type->layout == SVS_INLINE) {
        s->first = contents_of(value);
    } else if (count) {
        s->first = new_elements(type->element, count, allocator);
        if (!s->first) return svs__no_memory(error);
        store_pointer(value.data, type->data_offset, s->first);
    }
    store_count(value, count);
    return SVS_OK;
}

svs_status svs__end_writing(sequence *s, svs_status filled, svs_error *error) {
    const svs_type *type = s->container.type;
    if (type->layout != SVS_FOREIGN || !type->hooks->end_write || s->count == 0) return filled;
    const bool moved = type->hooks->end_write(s->container.data, s->first, s->count);
    return moved || filled != SVS_OK ? filled : svs__no_memory(error);
}

// ---- Text ---------------------------------------------------------------------------------------

svs_status svs__read_text(svs_value value, svs_span *text, svs_error *error) {
    const svs_type *type = value.type;
    if (type->layout == SVS_FOREIGN) {
        const size_t size = type->hooks->count(value.data);
        *text = (svs_span){size ? type->hooks->read(value.data) : "", size};
        return text->data ? SVS_OK : svs__no_memory(error);
    }
    const char *data = contents_of(value);
    size_t size = 0;
    if (type->count_size) {
        TRY(read_count(value, &size, error));
        if (size && !data) return refuse_null(size, error);
    } else if (type->layout == SVS_POINTER) {
        size = data ? strlen(data) : 0;
    } else if (type->kind == SVS_BYTES) {
        size = type->limit;
    } else {
        const char *end = memchr(data, 0, type->limit + 1);
        if (!end) {
            return svs_fail(error, SVS_MISUSE,
                            "the text fills all %zu bytes, with no zero to end it",
                            type->limit + 1);
        }
        size = (size_t)(end - data);
    }
    *text = (svs_span){data || type->nullable ? data : "", size};
    return SVS_OK;
}

static svs_status write_foreign_text(svs_value value, svs_span text, svs_error *error) {
    sequence s = {.container = value, .count = text.size};
    s.first = value.type->hooks->write(value.data, text.size);
    if (text.size == 0) return SVS_OK;
    if (!s.first) return svs__no_memory(error);
    memcpy(s.first, text.data, text.size);
    return svs__end_writing(&s, SVS_OK, error);
}

svs_status svs__write_text(svs_value value, svs_span text, const svs_allocator *allocator,
                           load_budget *budget, svs_error *error) {
    const svs_type *type = value.type;
    if (!text.data && type->nullable) return SVS_OK;
    if (!text.data) text = (svs_span){"", 0};
    TRY(check_room(type, text.size, error));
    if (type->layout != SVS_INLINE) TRY(svs__charge_bytes(budget, text.size, error));
    if (type->layout == SVS_FOREIGN) return write_foreign_text(value, text, error);
    if (type->kind == SVS_STRING && !type->count_size && memchr(text.data, 0, text.size)) {
        return svs_fail(error, SVS_MISMATCH,
                        "has a zero byte, which would end a C string early; use svs_text");
    }
    if (type->layout == SVS_INLINE) {
        memcpy(contents_of(value), text.data, text.size);
    } else if (text.size || type->kind == SVS_STRING) {
        const char *copy = svs__copy_bytes(allocator, text.data, text.size);
        if (!copy) return svs__no_memory(error);
        store_pointer(value.data, type->data_offset, copy);
    }
    store_count(value, text.size);
    return SVS_OK;
}

// ---- Unions -------------------------------------------------------------------------------------

static svs_value payload_of(svs_value value, const svs_field *chosen) {
    return (svs_value){.type = chosen->type, .data = (char *)value.data + chosen->offset};
}

svs_status svs__read_case(svs_value value, const svs_field **chosen, svs_value *payload,
                          svs_error *error) {
    const svs_type *type = svs__concrete(value.type);
    value.type = type;
    if (type->layout == SVS_FOREIGN) {
        const size_t index = type->hooks->count(value.data);
        if (index >= type->field_count) return svs_fail(error, SVS_MISUSE, "it holds no case");
        *chosen = &type->fields[index];
        *payload = (svs_value){.type = (*chosen)->type};
        if (payload->type) payload->data = type->hooks->read(value.data);
        return SVS_OK;
    }
    const uint64_t bits = load_count(value);
    const size_t spare = 64 - (8 * (size_t)type->count_size);
    const int64_t tag = (int64_t)(bits << spare) >> spare;
    *chosen = svs__field_tagged(type, tag);
    if (!*chosen) *chosen = svs__field_tagged(type, (int64_t)bits);
    if (!*chosen) {
        return svs_fail(error, SVS_MISUSE, "its tag is %" PRId64 ", which selects no case", tag);
    }
    *payload = payload_of(value, *chosen);
    return SVS_OK;
}

svs_status svs__write_case(svs_value value, const svs_field *chosen, svs_value *payload,
                           svs_error *error) {
    const svs_type *type = svs__concrete(value.type);
    value.type = type;
    if (type->layout == SVS_FOREIGN) {
        void *data = type->hooks->write(value.data, (size_t)(chosen - type->fields));
        *payload = (svs_value){.type = chosen->type, .data = data};
        if (!chosen->type) return SVS_OK;
        if (!data) return svs__no_memory(error);
        svs__make_blank(*payload);
        return SVS_OK;
    }
    // A blank union holds the blank case with tag 0, whose containers must make way.
    const bool has_foreign = svs__traits(type) & TYPE_HAS_FOREIGN;
    if (has_foreign) svs__destroy(value, nullptr);
    store_count(value, (uint64_t)chosen->tag);
    *payload = payload_of(value, chosen);
    if (has_foreign) svs__construct(value);
    return SVS_OK;
}
