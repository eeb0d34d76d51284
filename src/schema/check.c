// Whether a description is sound. Everything above this layer relies on what is checked here.
#include "base/error.h"
#include "schema/cache.h"
#include "schema/extent.h"
#include "schema/graph.h"
#include "schema/names.h"

static svs_status require(bool condition, const char *otherwise, svs_error *error) {
    return condition ? SVS_OK : svs_fail(error, SVS_MISUSE, "%s", otherwise);
}

// ---- One level of a type ------------------------------------------------------------------------

static bool is_integer_size(size_t size) {
    return size == 1 || size == 2 || size == 4 || size == 8;
}

static bool has_all_hooks(const svs_hooks *hooks) {
    return hooks && hooks->construct && hooks->destroy && hooks->move && hooks->count &&
           hooks->read && hooks->write;
}

static bool layout_suits_kind(const svs_type *type) {
    const svs_kind kind = type->kind;
    const bool varies = svs__is_text(kind) || (svs__is_sequence(kind) && kind != SVS_ARRAY);
    const bool counted = is_integer_size(type->count_size);
    switch (type->layout) {
    case SVS_INLINE:
        if (kind == SVS_UNION || kind == SVS_OPTIONAL) return counted;
        if (kind == SVS_STRING && type->count_size == 0) return type->limit > 0;
        if (varies) return counted && type->limit > 0;
        return type->count_size == 0 && (kind != SVS_ARRAY || type->limit > 0);
    case SVS_POINTER:
        if (type->count_size == 0) return kind == SVS_STRING || kind == SVS_OPTIONAL;
        return varies && counted;
    case SVS_PARALLEL: return kind == SVS_STRUCT || (kind == SVS_LIST && counted);
    case SVS_FOREIGN: return (varies || kind == SVS_UNION) && has_all_hooks(type->hooks);
    }
    return false;
}

static svs_status check_key(const svs_type *map, svs_error *error) {
    const bool keyed = map->key && map->element->kind == SVS_STRUCT;
    const svs_field *key = keyed ? svs__key_field(map) : nullptr;
    TRY(require(key, "the key of a map must be a described field of its element", error));
    const svs_kind kind = key->type->kind;
    return require(svs__is_integer(kind) || kind == SVS_ENUM || kind == SVS_STRING,
                   "the key of a map must be an integer, an enum or a string", error);
}

static bool is_parallel_row(const svs_type *type) {
    return type->kind == SVS_STRUCT && type->layout == SVS_PARALLEL;
}

static svs_status check_element(const svs_type *type, svs_error *error) {
    const svs_type *element = type->element;
    TRY(require((type->layout == SVS_PARALLEL) == is_parallel_row(element),
                "a parallel list and a parallel struct go only with each other", error));
    for (size_t i = 0; type->layout == SVS_PARALLEL && i < element->field_count; i++) {
        TRY(require(element->fields[i].indirect || type->limit,
                    "parallel arrays that are in place need a limit", error));
    }
    return type->kind == SVS_MAP ? check_key(type, error) : SVS_OK;
}

static svs_status check_level(const svs_type *type, const svs_allocator *allocator,
                              svs_error *error) {
    const svs_kind kind = type->kind;
    TRY(require(type->size > 0, "the type has no size; was svs_schema_finish called?", error));
    TRY(require(layout_suits_kind(type),
                "the layout, count, limit or hooks do not suit this kind of type", error));
    TRY(require(!type->capacity_size || is_integer_size(type->capacity_size),
                "a capacity must have 1, 2, 4 or 8 bytes", error));
    TRY(require(!type->nullable || (kind == SVS_STRING && type->layout == SVS_POINTER),
                "only a string behind a pointer can be nullable", error));
    if (svs__is_scalar(kind) || kind == SVS_ANY) {
        return require(type->size == svs_basic_type(kind)->size, "the size does not suit the kind",
                       error);
    }
    if (svs__is_sequence(kind)) TRY(check_element(type, error));
    return svs__check_extent(type, allocator, error);
}

// Down to the next definition, which has its own turn.
static svs_status check_levels(const svs_type *type, const svs_allocator *allocator,
                               svs_error *error) {
    TRY(require(!is_parallel_row(type), "a parallel struct belongs in a parallel list", error));
    for (; !svs__is_definition(type->kind); type = type->element) {
        TRY(check_level(type, allocator, error));
        if (!svs__is_sequence(type->kind)) break;
    }
    return SVS_OK;
}

// ---- Definitions --------------------------------------------------------------------------------

static bool tag_fits(int64_t tag, svs_kind kind) {
    const size_t bits = 8 * svs_basic_type(kind)->size;
    if (bits == 64) return true;
    const int64_t least = svs__is_signed(kind) ? -(INT64_C(1) << (bits - 1)) : 0;
    return tag >= least && tag < least + (INT64_C(1) << bits);
}

static svs_status check_field(const svs_type *type, const svs_field *field,
                              const svs_allocator *allocator, svs_error *error) {
    TRY(require(field->wire <= SVS_FIXED, "its wire format is unknown", error));
    TRY(require(!field->indirect || is_parallel_row(type),
                "only a field of a parallel struct can be indirect", error));
    if (svs__has_members(type->kind)) {
        TRY(require(!field->type, "a member has no type", error));
        return require(tag_fits(field->tag, type->element->kind), "its value does not fit", error);
    }
    return field->type ? check_levels(field->type, allocator, error) : SVS_OK;
}

static svs_status check_distinct(hash_map *seen, const void *key, size_t size,
                                 const char *otherwise, svs_error *error) {
    bool added;
    if (!svs__map_insert(seen, key, size, &added)) return svs__no_memory(error);
    return require(added, otherwise, error);
}

static svs_status check_identity(const svs_type *type, const svs_field *field, hash_map *seen,
                                 svs_error *error) {
    if (field->number) {
        TRY(check_distinct(seen, &field->number, sizeof field->number,
                           "another field has the same number", error));
    }
    if (type->kind != SVS_UNION || type->layout == SVS_FOREIGN) return SVS_OK;
    return check_distinct(seen, &field->tag, sizeof field->tag, "another case has the same tag",
                          error);
}

static svs_status check_names(const svs_type *type, const svs_allocator *allocator,
                              svs_error *error) {
    hash_map names = {.allocator = allocator};
    const svs_status status = svs__index_names(type, &names, error);
    svs__map_free(&names);
    return status;
}

static svs_status check_whole(const svs_type *type, const svs_allocator *allocator,
                              svs_error *error) {
    const svs_type *integer = type->element;
    TRY(require(!svs__has_members(type->kind) ||
                    (integer && svs__is_integer(integer->kind) && integer->size == type->size &&
                     svs_basic_type(integer->kind)->size == type->size),
                "the element of an enum or of flags must be an integer of the same size", error));
    TRY(require(type->kind != SVS_UNION || type->field_count, "a union needs a case", error));
    return check_level(type, allocator, error);
}

static svs_status check_definition(const svs_type *type, const svs_allocator *allocator,
                                   svs_error *error) {
    TRY(svs__in_definition(check_whole(type, allocator, error), type, nullptr, error));
    hash_map seen = {.allocator = allocator};
    svs_status status = SVS_OK;
    for (size_t i = 0; i < type->field_count && status == SVS_OK; i++) {
        const svs_field *field = &type->fields[i];
        status = check_field(type, field, allocator, error);
        if (status == SVS_OK) status = check_identity(type, field, &seen, error);
        svs__in_definition(status, type, field, error);
    }
    svs__map_free(&seen);
    return status;
}

// ---- Nesting in place ---------------------------------------------------------------------------

// How many levels lie inside the type's own memory, counting no further than `room`. A type that
// holds itself in place runs out of room. `heights` remembers those of the definitions.
static unsigned height_in_place(const type_graph *graph, uint16_t *heights, const svs_type *type,
                                unsigned room) {
    if (room == 0) return 1;
    if (type->layout == SVS_POINTER || type->layout == SVS_FOREIGN) return 1;
    if (svs__is_sequence(type->kind)) {
        return 1 + height_in_place(graph, heights, type->element, room - 1);
    }
    if (type->kind != SVS_STRUCT && type->kind != SVS_UNION) return 1;
    uint16_t *known = &heights[svs__graph_index(graph, type)];
    if (*known) return *known;
    size_t inner = 0;
    for (size_t i = 0; i < type->field_count && inner < room; i++) {
        const svs_field *field = &type->fields[i];
        if (!field->type || field->indirect) continue;
        inner = svs__max(inner, height_in_place(graph, heights, field->type, room - 1));
    }
    return *known = (uint16_t)(inner + 1);
}

static svs_status check_nesting(const type_graph *graph, const svs_allocator *allocator,
                                svs_error *error) {
    if (graph->definitions.count == 0) return SVS_OK;
    uint16_t *heights = svs__allocate_zeroed(allocator, graph->definitions.count, sizeof *heights);
    if (!heights) return svs__no_memory(error);
    svs_status status = SVS_OK;
    for (size_t i = 0; i < graph->definitions.count && status == SVS_OK; i++) {
        const svs_type *type = graph->definitions.items[i];
        if (height_in_place(graph, heights, type, DEEPEST_TYPE) <= DEEPEST_TYPE) continue;
        status = svs__in_definition(svs__refuse_nesting(error), type, nullptr, error);
    }
    svs__release(allocator, heights);
    return status;
}

// ---- The whole graph ----------------------------------------------------------------------------

static svs_status check_graph(const type_graph *graph, const svs_type *root,
                              const svs_allocator *allocator, svs_error *error) {
    TRY(check_nesting(graph, allocator, error));
    // Names come first, since the other checks look fields up and quote them.
    for (size_t i = 0; i < graph->definitions.count; i++) {
        const svs_type *type = graph->definitions.items[i];
        TRY(svs__in_definition(check_names(type, allocator, error), type, nullptr, error));
    }
    for (size_t i = 0; i < graph->definitions.count; i++) {
        TRY(check_definition(graph->definitions.items[i], allocator, error));
    }
    // One element of parallel arrays can be read by itself, through its svs_value.
    return is_parallel_row(root) ? SVS_OK : check_levels(root, allocator, error);
}

svs_status svs__type_check(const svs_type *type, const svs_allocator *allocator, svs_error *error) {
    if (type && svs__recall(type, CACHED_CHECK)) return SVS_OK;
    type_graph graph;
    svs_status status = svs__graph_collect(&graph, type, allocator, error);
    if (status == SVS_OK) status = check_graph(&graph, type, allocator, error);
    if (status == SVS_OK) svs__remember(type, CACHED_CHECK, true);
    for (size_t i = 0; status == SVS_OK && i < graph.definitions.count; i++) {
        svs__remember(graph.definitions.items[i], CACHED_CHECK, true);
    }
    svs__graph_free(&graph);
    return status;
}

svs_status svs_type_check(const svs_type *type, svs_error *error) {
    return svs__type_check(type, nullptr, error);
}
