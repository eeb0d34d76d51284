// Types made at run time, and the layout that they get when they bring none.
#include "schema/builder.h"

#include "base/error.h"
#include "schema/graph.h"

#include <stdckdint.h>
#include <string.h>

struct svs_schema {
    svs_allocator parent;
    svs_arena *arena;
    const svs_type *root;
    bool out_of_memory;
};

typedef struct built_type {
    svs_type type;
    svs_type_cache cache;
    LIST_OF(svs_field) fields;
    size_t alignment; // Known if the builder laid the type out.
} built_type;

// Null for a type that was not made by svs_schema_add.
static built_type *as_built(const svs_type *type) {
    const bool built = (uintptr_t)type->cache == (uintptr_t)type + offsetof(built_type, cache);
    return built && type->reserved[0] == type ? (built_type *)type : nullptr;
}

svs_schema *svs_schema_create(const svs_allocator *allocator) {
    svs_arena *arena = svs_arena_create(allocator);
    svs_schema *schema =
        arena ? svs__allocate(svs_arena_allocator(arena), sizeof *schema) : nullptr;
    if (!schema) {
        svs_arena_destroy(arena);
        return nullptr;
    }
    *schema = (svs_schema){.parent = svs__allocator_or_default(allocator), .arena = arena};
    return schema;
}

void svs_schema_destroy(svs_schema *schema) {
    if (schema) svs_arena_destroy(schema->arena);
}

const svs_type *svs_schema_root(const svs_schema *schema) {
    return schema ? schema->root : nullptr;
}

static void own_strings(svs_schema *schema, const char **const *strings, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!*strings[i]) continue;
        *strings[i] = svs__copy_string(svs_arena_allocator(schema->arena), *strings[i]);
        if (!*strings[i]) schema->out_of_memory = true;
    }
}

void svs__schema_own_names(svs_schema *schema, svs_type *type) {
    const char **strings[] = {&type->name, &type->key, &type->removed};
    own_strings(schema, strings, COUNT_OF(strings));
}

svs_type *svs_schema_add(svs_schema *schema, const svs_type *type) {
    if (!schema || !type) return nullptr;
    built_type *built = svs__allocate(svs_arena_allocator(schema->arena), sizeof *built);
    if (!built) {
        schema->out_of_memory = true;
        return nullptr;
    }
    *built = (built_type){.type = *type};
    svs_type *copy = &built->type;
    copy->cache = &built->cache;
    copy->reserved[0] = copy;
    copy->fields = nullptr;
    copy->field_count = 0;
    svs__schema_own_names(schema, copy);
    for (size_t i = 0; type->fields && i < type->field_count; i++) {
        svs_schema_add_field(schema, copy, &type->fields[i]);
    }
    return copy;
}

void svs_schema_add_field(svs_schema *schema, svs_type *type, const svs_field *field) {
    built_type *built = schema && type && field ? as_built(type) : nullptr;
    if (!built) return;
    svs_field copy = *field;
    const char **strings[] = {&copy.name, &copy.was, &copy.initial, &copy.row_of,
                              &copy.none, &copy.min, &copy.max};
    own_strings(schema, strings, COUNT_OF(strings));
    if (!LIST_PUSH(svs_arena_allocator(schema->arena), &built->fields, copy)) {
        schema->out_of_memory = true;
    }
    type->fields = built->fields.items;
    type->field_count = built->fields.count;
}

// ---- Layout -------------------------------------------------------------------------------------

enum : size_t { LARGEST_VALUE = INT32_MAX };

static size_t alignment_of(const svs_type *type) {
    const built_type *built = as_built(type);
    if (built && built->alignment) return built->alignment;
    // A size is a multiple of the alignment, so its lowest bit is always enough.
    const size_t enough = svs__max(1, type->size & (0 - type->size));
    const bool of_pointers = type->layout == SVS_POINTER;
    return svs__min(enough, of_pointers ? alignof(void *) : alignof(max_align_t));
}

static uint64_t round_up(uint64_t size, size_t alignment) {
    return (size + alignment - 1) / alignment * alignment;
}

static svs_status set_size(built_type *built, uint64_t size, size_t alignment, svs_error *error) {
    if (size > LARGEST_VALUE) {
        return svs_fail(error, SVS_TOO_LARGE, "one value of this type would take over 2 GiB");
    }
    built->type.size = (size_t)round_up(size ? size : 1, alignment);
    built->alignment = alignment;
    return SVS_OK;
}

static svs_status lay_out(const svs_type *type, unsigned room, svs_error *error);

static svs_status lay_out_fields(built_type *built, unsigned room, svs_error *error) {
    const bool is_union = built->type.kind == SVS_UNION;
    size_t alignment = is_union ? alignof(int32_t) : 1;
    for (size_t i = 0; i < built->fields.count; i++) {
        const svs_type *inner = built->fields.items[i].type;
        if (!inner) continue;
        TRY(lay_out(inner, room, error));
        alignment = svs__max(alignment, alignment_of(inner));
    }
    uint64_t size = is_union ? sizeof(int32_t) : 0;
    for (size_t i = 0; i < built->fields.count; i++) {
        svs_field *field = &built->fields.items[i];
        if (is_union) field->tag = (int64_t)i;
        if (!field->type) continue;
        const uint64_t offset = is_union ? alignment : round_up(size, alignment_of(field->type));
        field->offset = (size_t)offset;
        if (offset + field->type->size > size) size = offset + field->type->size;
    }
    built->type.count_size = is_union ? sizeof(int32_t) : 0;
    return set_size(built, size, alignment, error);
}

static svs_status lay_out_array(built_type *built, unsigned room, svs_error *error) {
    const svs_type *element = built->type.element;
    TRY(lay_out(element, room, error));
    uint64_t size;
    if (ckd_mul(&size, built->type.limit, element->size)) size = UINT64_MAX;
    return set_size(built, size, alignment_of(element), error);
}

static svs_status lay_out_pointer(built_type *built, svs_error *error) {
    static_assert(offsetof(svs_list, count) == offsetof(svs_text, size));
    svs_type *type = &built->type;
    type->layout = SVS_POINTER;
    if (type->kind == SVS_OPTIONAL) return set_size(built, sizeof(void *), alignof(void *), error);
    type->count_offset = offsetof(svs_list, count);
    type->count_size = sizeof(size_t);
    return set_size(built, sizeof(svs_list), alignof(svs_list), error);
}

// Lays out a type and what it holds in place.
static svs_status lay_out(const svs_type *type, unsigned room, svs_error *error) {
    built_type *built = as_built(type);
    if (!built || type->size) return SVS_OK;
    if (room == 0) return svs__refuse_nesting(error);
    const svs_kind kind = type->kind;
    if (kind == SVS_STRUCT || kind == SVS_UNION) return lay_out_fields(built, room - 1, error);
    if (kind == SVS_ARRAY) return lay_out_array(built, room - 1, error);
    if (svs__is_text(kind) || svs__is_sequence(kind)) return lay_out_pointer(built, error);
    if (svs__has_members(kind) && !type->element) {
        built->type.element = svs_basic_type(kind == SVS_ENUM ? SVS_I32 : SVS_U32);
    }
    if (svs__has_members(kind) && !svs__is_integer(type->element->kind)) {
        return svs_fail(error, SVS_MISUSE, "the element of an enum or of flags must be an integer");
    }
    if (svs__has_members(kind)) TRY(lay_out(type->element, room - 1, error));
    const svs_type *basic = svs_basic_type(svs__has_members(kind) ? type->element->kind : kind);
    return set_size(built, basic->size, svs__min(basic->size, alignof(svs_any)), error);
}

// Also reaches the elements that lie behind pointers.
static svs_status lay_out_levels(const svs_type *type, svs_error *error) {
    for (; type; type = svs__is_sequence(type->kind) ? type->element : nullptr) {
        TRY(lay_out(type, DEEPEST_TYPE, error));
    }
    return SVS_OK;
}

static svs_status lay_out_graph(const type_graph *graph, const svs_type *root, svs_error *error) {
    for (size_t i = 0; i < graph->definitions.count; i++) {
        const svs_type *type = graph->definitions.items[i];
        TRY(svs__in_definition(lay_out_levels(type, error), type, nullptr, error));
        for (size_t j = 0; !svs__has_members(type->kind) && j < type->field_count; j++) {
            const svs_field *field = &type->fields[j];
            TRY(svs__in_definition(lay_out_levels(field->type, error), type, field, error));
        }
    }
    return lay_out_levels(root, error);
}

svs_status svs_schema_finish(svs_schema *schema, const svs_type *root, svs_error *error) {
    if (!schema || schema->out_of_memory) return svs__no_memory(error);
    type_graph graph;
    svs_status status = svs__graph_collect(&graph, root, &schema->parent, error);
    if (status == SVS_OK) status = lay_out_graph(&graph, root, error);
    svs__graph_free(&graph);
    TRY(status);
    TRY(svs__type_check(root, &schema->parent, error));
    schema->root = root;
    return SVS_OK;
}
