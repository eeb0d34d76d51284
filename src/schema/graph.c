#include "schema/graph.h"

#include "base/error.h"

svs_status svs__in_definition(svs_status status, const svs_type *type, const svs_field *field,
                              svs_error *error) {
    if (status == SVS_OK) return SVS_OK;
    if (field && field->name) svs__in_field(status, field->name, error);
    return type->name && *type->name ? svs__in_field(status, type->name, error) : status;
}

/// Up to this many definitions are found by looking through them, which needs no memory.
enum { MOST_UNINDEXED = 24 };

size_t svs__graph_index(const type_graph *graph, const svs_type *definition) {
    const size_t count = graph->definitions.count;
    for (size_t i = 0; i < svs__min(count, MOST_UNINDEXED); i++) {
        if (graph->definitions.items[i] == definition) return i;
    }
    const map_entry *entry =
        svs__map_find(&graph->indexes, (const void *)&definition, sizeof(void *));
    return entry ? (size_t)entry->number : count;
}

static bool index_definition(type_graph *graph, const svs_type *type) {
    if (!graph->keys) graph->keys = svs_arena_create(graph->indexes.allocator);
    if (!graph->keys) return false;
    const char *key =
        svs__copy_bytes(svs_arena_allocator(graph->keys), (const void *)&type, sizeof(void *));
    bool added;
    map_entry *entry =
        key ? svs__map_insert(&graph->indexes, key, sizeof(void *), &added) : nullptr;
    if (entry) entry->number = graph->definitions.count;
    return entry != nullptr;
}

static svs_status add_definition(type_graph *graph, const svs_type *type, svs_error *error) {
    const size_t count = graph->definitions.count;
    if (svs__graph_index(graph, type) < count) return SVS_OK;
    if (count == MOST_TYPES) {
        return svs_fail(error, SVS_TOO_LARGE, "uses more than %d types", MOST_TYPES);
    }
    const bool added = (count < MOST_UNINDEXED || index_definition(graph, type)) &&
                       LIST_PUSH(graph->indexes.allocator, &graph->definitions, type);
    return added ? SVS_OK : svs__no_memory(error);
}

static svs_status follow_elements(type_graph *graph, const svs_type *type, svs_error *error) {
    for (int depth = 0; depth < DEEPEST_TYPE; depth++, type = type->element) {
        if (!type) return svs_fail(error, SVS_MISUSE, "a type is missing");
        if (!svs_kind_name(type->kind)) {
            return svs_fail(error, SVS_MISUSE, "the type is declared, but never described");
        }
        if (svs__is_definition(type->kind)) return add_definition(graph, type, error);
        if (!svs__is_sequence(type->kind)) return SVS_OK;
    }
    return svs_fail(error, SVS_TOO_LARGE,
                    "lists nest more than %d deep with no struct between them", DEEPEST_TYPE);
}

svs_status svs__graph_collect(type_graph *graph, const svs_type *root,
                              const svs_allocator *allocator, svs_error *error) {
    *graph = (type_graph){.indexes = {.allocator = allocator}};
    TRY(follow_elements(graph, root, error));
    for (size_t i = 0; i < graph->definitions.count; i++) {
        const svs_type *type = graph->definitions.items[i];
        if (type->field_count && !type->fields) {
            return svs__in_definition(svs_fail(error, SVS_MISUSE, "its fields are missing"), type,
                                      nullptr, error);
        }
        if (svs__has_members(type->kind)) continue;
        for (size_t j = 0; j < type->field_count; j++) {
            const svs_field *field = &type->fields[j];
            if (type->kind == SVS_UNION && !field->type) continue;
            TRY(svs__in_definition(follow_elements(graph, field->type, error), type, field, error));
        }
    }
    return SVS_OK;
}

void svs__graph_free(type_graph *graph) {
    svs__release(graph->indexes.allocator, (void *)graph->definitions.items);
    svs__map_free(&graph->indexes);
    svs_arena_destroy(graph->keys);
}

svs_status svs__refuse_nesting(svs_error *error) {
    return svs_fail(error, SVS_MISUSE,
                    "holds itself with no list or optional between, or nests more than %d deep",
                    DEEPEST_TYPE);
}
