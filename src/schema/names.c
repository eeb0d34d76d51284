#include "schema/names.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

bool svs__next_name(const char **list, svs_span *name) {
    if (!*list) return false;
    const char *start = *list + strspn(*list, ", ");
    size_t size = strcspn(start, ",");
    *list = start + size;
    while (size > 0 && start[size - 1] == ' ') size--;
    *name = (svs_span){start, size};
    return size > 0;
}

static svs_status index_name(hash_map *names, svs_span name, const svs_field *field,
                             svs_error *error) {
    bool added;
    map_entry *entry = svs__map_insert(names, name.data, name.size, &added);
    if (!entry) return svs__no_memory(error);
    if (!added) {
        return svs_fail(error, SVS_MISUSE,
                        "the name \"%.*s\" is used twice, counting earlier and removed names. To "
                        "give an old name a new meaning, use a migration step",
                        (int)svs__min(name.size, 100), (const char *)name.data);
    }
    entry->pointer = (void *)field;
    return SVS_OK;
}

static svs_status index_name_list(hash_map *names, const char *list, const svs_field *field,
                                  svs_error *error) {
    for (svs_span name; svs__next_name(&list, &name);) TRY(index_name(names, name, field, error));
    return SVS_OK;
}

svs_status svs__index_names(const svs_type *type, hash_map *names, svs_error *error) {
    if (!svs__map_reserve(names, type->field_count)) return svs__no_memory(error);
    for (size_t i = 0; i < type->field_count; i++) {
        const svs_field *field = &type->fields[i];
        if (!field->name) return svs_fail(error, SVS_MISUSE, "field %zu has no name", i);
        TRY(index_name(names, (svs_span){field->name, strlen(field->name)}, field, error));
        TRY(index_name_list(names, field->was, field, error));
    }
    return index_name_list(names, type->removed, nullptr, error);
}
