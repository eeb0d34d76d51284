#include "value/parts.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/memory.h"
#include "value/any.h"
#include "value/scalar.h"

const svs_field *svs__value_field(const svs_type *map) {
    if (map->element->field_count != 2 || strcmp(map->key, "value") == 0) return nullptr;
    return svs__field_named(map->element, "value", strlen("value"));
}

[[gnu::noinline]] svs_status svs__in_name(svs_status status, svs_span name, svs_error *error) {
    if (status == SVS_OK || !error) return status;
    char copy[sizeof error->path] = {};
    if (name.size) memcpy(copy, name.data, svs__min(name.size, sizeof copy - 1));
    return svs__in_field(status, copy, error);
}

svs_status svs__key_text(svs_value key, char room[static NUMBER_TEXT_ROOM], svs_span *text,
                         svs_error *error) {
    if (key.type->kind == SVS_ENUM) {
        const int64_t tag = svs__load_integer(key.type, key.data);
        TRY(svs__check_tag(key.type, tag, error));
        const char *name = svs__field_tagged(key.type, tag)->name;
        *text = (svs_span){name, strlen(name)};
    } else if (svs__is_text(key.type->kind)) {
        TRY(svs__read_text(key, text, error));
        if (!text->data) text->data = "";
    } else {
        *text = (svs_span){room, svs__print_scalar(key.type->kind, key.data, room)};
    }
    return SVS_OK;
}

// ---- Keys are unique ----------------------------------------------------------------------------

static svs_status key_bytes(svs_value key, svs_span *bytes, svs_error *error) {
    if (svs__is_text(key.type->kind)) return svs__read_text(key, bytes, error);
    *bytes = (svs_span){key.data, key.type->size};
    return SVS_OK;
}

static svs_status refuse_repeated_key(svs_value key, size_t first, size_t second,
                                      svs_error *error) {
    char room[NUMBER_TEXT_ROOM];
    svs_span text;
    TRY(svs__key_text(key, room, &text, error));
    return svs_fail(error, SVS_MISMATCH, "has the key \"%.*s\" twice, in elements %zu and %zu",
                    (int)svs__min(text.size, 80), (const char *)text.data, first, second);
}

static svs_status find_repeated_key(const sequence *s, const svs_field *field, hash_map *seen,
                                    svs_error *error) {
    if (!svs__map_reserve(seen, s->count)) return svs__no_memory(error);
    for (size_t i = 0; i < s->count; i++) {
        const svs_value key = svs__field(svs__element(s, i), field);
        svs_span bytes;
        bool added;
        TRY(key_bytes(key, &bytes, error));
        map_entry *entry = svs__map_insert(seen, bytes.data, bytes.size, &added);
        if (!entry) return svs__no_memory(error);
        if (!added) return refuse_repeated_key(key, (size_t)entry->number, i, error);
        entry->number = i;
    }
    return SVS_OK;
}

// Ids usually count up, which proves them distinct with no table.
static bool keys_ascend(const sequence *s, const svs_field *field) {
    if (svs__is_text(field->type->kind)) return false;
    int64_t last = 0;
    for (size_t i = 0; i < s->count; i++) {
        const int64_t key =
            svs__load_integer(field->type, svs__field(svs__element(s, i), field).data);
        if (i && key <= last) return false;
        last = key;
    }
    return true;
}

// Distinct hashes prove the keys distinct. Four bytes a key, fetched ahead in batches, stay in the
// cache where a table of the keys themselves would miss it for each one.
static bool key_hashes_differ(const sequence *s, const svs_field *field, uint32_t *seen,
                              size_t capacity) {
    enum { BATCH = 32 };
    bool differ = true;
    for (size_t first = 0; differ && first < s->count; first += BATCH) {
        const size_t count = svs__min(BATCH, s->count - first);
        uint64_t hashes[BATCH];
        for (size_t i = 0; differ && i < count; i++) {
            svs_span bytes = {};
            const svs_value key = svs__field(svs__element(s, first + i), field);
            differ = key_bytes(key, &bytes, nullptr) == SVS_OK;
            hashes[i] = svs__hash(bytes.data, bytes.size, (uintptr_t)seen);
            __builtin_prefetch(&seen[hashes[i] & (capacity - 1)], 1);
        }
        for (size_t i = 0; differ && i < count; i++) {
            const uint32_t tag = (uint32_t)(hashes[i] >> 32) | 1;
            size_t at = (size_t)hashes[i] & (capacity - 1);
            while (seen[at] && seen[at] != tag) at = (at + 1) & (capacity - 1);
            differ = !seen[at];
            seen[at] = tag;
        }
    }
    return differ;
}

svs_status svs__check_keys(const sequence *s, const svs_allocator *scratch, svs_error *error) {
    if (s->container.type->kind != SVS_MAP || s->count < 2) return SVS_OK;
    const svs_field *field = svs__key_field(s->container.type);
    if (keys_ascend(s, field)) return SVS_OK;
    size_t capacity = 16;
    while (capacity / 2 < s->count && capacity <= SIZE_MAX / 2) capacity *= 2;
    uint32_t *tags = svs__allocate_zeroed(scratch, capacity, sizeof *tags);
    if (!tags) return svs__no_memory(error);
    const bool differ = key_hashes_differ(s, field, tags, capacity);
    svs__release(scratch, tags);
    if (differ) return SVS_OK;
    hash_map seen = {.allocator = scratch};
    const svs_status status = find_repeated_key(s, field, &seen, error);
    svs__map_free(&seen);
    return status;
}

// ---- Parts --------------------------------------------------------------------------------------

static svs_status open_any(value_parts *parts, svs_error *error) {
    const svs_any *any = parts->value.data;
    if (any->kind != SVS_ANY_LIST && any->kind != SVS_ANY_OBJECT) {
        const svs_field *chosen;
        return svs__read_case(parts->value, &chosen, &parts->value, error);
    }
    const bool is_list = any->kind == SVS_ANY_LIST;
    parts->form = is_list ? PARTS_INDEXED : PARTS_NAMED;
    parts->count = is_list ? any->list.count : any->object.count;
    return svs__check_any(any, error);
}

static svs_status skip_optionals(svs_value *value, const load_budget *budget, svs_error *error) {
    for (uint32_t left = budget->depth; value->type && value->type->kind == SVS_OPTIONAL; left--) {
        if (left == 0) return svs__too_deep(budget, error);
        sequence s;
        TRY(svs__read_sequence(*value, &s, error));
        *value = s.count ? svs__element(&s, 0) : (svs_value){};
        svs__end_reading(&s);
    }
    return SVS_OK;
}

svs_status svs__open_parts(svs_value value, value_parts *parts, load_budget *budget,
                           svs_error *error) {
    TRY(skip_optionals(&value, budget, error));
    *parts = (value_parts){.value = value};
    if (!value.type) return SVS_OK;
    const svs_kind kind = value.type->kind;
    if (kind == SVS_ANY) return open_any(parts, error);
    if (kind == SVS_STRUCT) {
        parts->form = PARTS_NAMED;
        parts->count = value.type->field_count;
    } else if (kind == SVS_UNION) {
        parts->form = PARTS_NAMED;
        parts->count = 1;
        TRY(svs__read_case(value, &parts->key, &parts->payload, error));
    } else if (svs__is_sequence(kind)) {
        TRY(svs__read_sequence(value, &parts->elements, error));
        parts->form = kind == SVS_MAP ? PARTS_NAMED : PARTS_INDEXED;
        parts->count = parts->elements.count;
        if (kind == SVS_MAP) {
            parts->key = svs__key_field(value.type);
            parts->single = svs__value_field(value.type);
        }
    }
    return SVS_OK;
}

svs_value svs__part(const value_parts *parts, size_t index) {
    const svs_value value = parts->value;
    if (value.type->kind == SVS_STRUCT) return svs__field(value, &value.type->fields[index]);
    if (value.type->kind == SVS_UNION) return parts->payload;
    if (value.type->kind == SVS_ANY) {
        const svs_any *any = value.data;
        return svs__any_value(parts->form == PARTS_INDEXED ? &any->list.items[index]
                                                           : &any->object.members[index].value);
    }
    const svs_value element = svs__element(&parts->elements, index);
    return parts->single ? svs__field(element, parts->single) : element;
}

svs_status svs__part_name(const value_parts *parts, size_t index,
                          char room[static NUMBER_TEXT_ROOM], svs_span *name, svs_error *error) {
    const svs_type *type = parts->value.type;
    if (type->kind == SVS_MAP) {
        const svs_value key = svs__field(svs__element(&parts->elements, index), parts->key);
        return svs__key_text(key, room, name, error);
    }
    if (type->kind == SVS_ANY) {
        const svs_text key = ((const svs_any *)parts->value.data)->object.members[index].key;
        *name = key.data ? (svs_span){key.data, key.size} : (svs_span){"", 0};
        return SVS_OK;
    }
    const char *text = type->kind == SVS_UNION ? parts->key->name : type->fields[index].name;
    *name = (svs_span){text, strlen(text)};
    return SVS_OK;
}
