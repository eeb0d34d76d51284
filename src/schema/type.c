#include "schema/type.h"

#include "schema/cache.h"

#include <stdio.h>
#include <string.h>

enum { TRAITS_KNOWN = 0x100 };

static unsigned traits_of_fields(const svs_type *type) {
    unsigned traits = 0;
    size_t gapless_size = 0;
    for (size_t i = 0; i < type->field_count; i++) {
        const svs_field *field = &type->fields[i];
        if (field->indirect) {
            traits |= TYPE_OWNS_MEMORY;
        } else if (field->type) {
            const type_traits inner = svs__traits(field->type);
            traits |= inner & ~(unsigned)TYPE_IS_GAPLESS;
            if (inner & TYPE_IS_GAPLESS) gapless_size += field->type->size;
        }
        if (field->initial) traits |= TYPE_HAS_INITIAL;
    }
    const bool whole = type->kind == SVS_STRUCT && type->layout == SVS_INLINE;
    return whole && gapless_size == type->size ? traits | TYPE_IS_GAPLESS : traits;
}

static unsigned work_out_traits(const svs_type *type) {
    if (type->layout == SVS_FOREIGN) return TYPE_OWNS_MEMORY | TYPE_HAS_FOREIGN;
    if (type->layout == SVS_POINTER || type->kind == SVS_ANY) return TYPE_OWNS_MEMORY;
    if (type->kind == SVS_STRUCT || type->kind == SVS_UNION) return traits_of_fields(type);
    if (svs__is_text(type->kind)) return 0;
    if (!svs__is_sequence(type->kind)) return TYPE_IS_GAPLESS;
    const unsigned inner = svs__traits(type->element);
    const bool whole = type->kind == SVS_ARRAY && type->size == type->limit * type->element->size;
    return whole ? inner : inner & ~(unsigned)TYPE_IS_GAPLESS;
}

type_traits svs__traits(const svs_type *type) {
    uint64_t traits = svs__recall(type, CACHED_TRAITS);
    if (!traits) {
        traits = work_out_traits(type) | TRAITS_KNOWN;
        svs__remember(type, CACHED_TRAITS, traits);
    }
    return (type_traits)(traits & 0xFF);
}

const svs_field *svs__field_named(const svs_type *type, const char *name, size_t size) {
    for (size_t i = 0; i < type->field_count; i++) {
        const char *candidate = type->fields[i].name;
        if (strnlen(candidate, size + 1) == size && memcmp(candidate, name, size) == 0) {
            return &type->fields[i];
        }
    }
    return nullptr;
}

const svs_field *svs__field_tagged(const svs_type *type, int64_t tag) {
    if (type->field_count == 0) return nullptr;
    const uint64_t guess = (uint64_t)tag - (uint64_t)type->fields[0].tag;
    if (guess < type->field_count && type->fields[guess].tag == tag) return &type->fields[guess];
    for (size_t i = 0; i < type->field_count; i++) {
        if (type->fields[i].tag == tag) return &type->fields[i];
    }
    return nullptr;
}

const svs_field *svs__key_field(const svs_type *map) {
    return svs__field_named(map->element, map->key, strlen(map->key));
}

const char *svs__type_label(const svs_type *type, char label[static 64]) {
    size_t used = 0;
    for (; svs__is_sequence(type->kind) && used < 40; type = type->element) {
        used += (size_t)snprintf(label + used, 64 - used, "%s%s", svs_kind_name(type->kind),
                                 type->kind == SVS_OPTIONAL ? " " : " of ");
    }
    const bool named = type->name && *type->name && !svs__is_sequence(type->kind);
    snprintf(label + used, 64 - used, "%s", named ? type->name : svs_kind_name(type->kind));
    return label;
}
