// Reading a component's entry into a column, and putting it back.
#include "scene/scene.h"

#include "schema/stored.h"
#include "value/lifetime.h"

// ---- The entry's type ---------------------------------------------------------------------------

static size_t round_up_to(size_t size, size_t multiple) {
    return (size + multiple - 1) / multiple * multiple;
}

// Describes `column->rows` as struct { objects: map of { path, state } }.
static svs_status describe_column(const svs_scene *scene, scene_column *column, svs_error *error) {
    TRY(svs__fingerprint(column->type, &scene->allocator, &column->fingerprint, error));
    const type_traits traits = svs__traits(column->type);
    column->has_foreign = traits & TYPE_HAS_FOREIGN;
    column->owns_memory = traits & TYPE_OWNS_MEMORY;
    const size_t alignment = column->type->size % 16 == 0 ? 16 : 8;
    column->state_offset = round_up_to(sizeof(scene_row), alignment);
    column->row_size = round_up_to(column->state_offset + column->type->size, alignment);

    svs_schema *schema = column->schema = svs_schema_create(&scene->allocator);
    if (!schema) return svs__no_memory(error);
    const svs_type path = {.kind = SVS_STRING,
                           .layout = SVS_POINTER,
                           .size = sizeof(scene_row),
                           .count_offset = offsetof(scene_row, path_size),
                           .count_size = sizeof(uint32_t)};
    const svs_field fields[] = {
        {.name = "path", .type = svs_schema_add(schema, &path)},
        {.name = "state", .type = column->type, .offset = column->state_offset},
    };
    const svs_type row = {.kind = SVS_STRUCT,
                          .size = column->row_size,
                          .fields = fields,
                          .field_count = COUNT_OF(fields)};
    const svs_type rows = {.kind = SVS_MAP, .element = svs_schema_add(schema, &row), .key = "path"};
    const svs_field objects = {.name = "objects", .type = svs_schema_add(schema, &rows)};
    const svs_type entry = {.kind = SVS_STRUCT, .fields = &objects, .field_count = 1};
    return svs_schema_finish(schema, svs_schema_add(schema, &entry), error);
}

static svs_value column_value(scene_column *column) {
    return (svs_value){.type = svs_schema_root(column->schema), .data = &column->rows};
}

static const svs_type *field_type(const svs_type *type, const char *name) {
    if (!type || type->kind != SVS_STRUCT) return nullptr;
    const svs_field *field = svs__field_named(type, name, strlen(name));
    return field ? field->type : nullptr;
}

static svs_status use_stored_type(const svs_scene *scene, scene_column *column, svs_error *error) {
    TRY(svs__entry_type(scene->world->slot, column->key, &column->stored, error));
    const svs_type *objects = field_type(svs_schema_root(column->stored), "objects");
    column->type = objects ? field_type(objects->element, "state") : nullptr;
    if (column->type) return SVS_OK;
    svs_fail(error, SVS_MISMATCH,
             "this is no scene's component: it needs a map `objects` of `path` and `state`");
    return svs__in_field(SVS_MISMATCH, column->key, error);
}

static svs_status use_copy_of_type(const svs_scene *scene, scene_column *column,
                                   const svs_type *type, svs_error *error) {
    filling f = svs__filling(&(svs_read_options){.allocator = &scene->allocator}, error);
    TRY(svs__copy_type(&f, type, &column->stored));
    column->type = svs_schema_root(column->stored);
    return SVS_OK;
}

// ---- Reading ------------------------------------------------------------------------------------

// Finds or adds each row's object and link. No link leads to the rows yet, so this may fail.
static svs_status find_row_owners(svs_scene *scene, scene_column *column, size_t index,
                                  svs_error *error) {
    const size_t count = column->rows.count;
    for (size_t i = 1; i <= count; i++) {
        scene_row *row = svs__row(column, i);
        *row = (scene_row){.path = row->path ? row->path : "", .path_size = row->path_size};
    }
    if (!svs__reserve_objects(scene, count - svs__min(count, scene->objects.count)) ||
        !LIST_RESERVE(&scene->allocator, &scene->links, count)) {
        return svs__no_memory(error);
    }
    // The keys of a map differ, so the first column of a scene need not look for its objects.
    const bool all_new = scene->objects.count == 0;
    column->first_link = (uint32_t)scene->links.count + 1;
    uint32_t object = 0;
    for (size_t i = 1; i <= count; i++) {
        scene_row *row = svs__row(column, i);
        const svs_span path = {row->path, row->path_size};
        const svs_id id = svs__path_id(scene, path);
        object = all_new ? 0 : svs__guess_object(scene, id, object + 1);
        // State whose spawned object the roster lacks is kept, with no owner.
        svs_id spawned;
        if (!object && svs__is_spawn_path(path, &spawned)) continue;
        if (!object) object = svs__add_placed(scene, id, path);
        const uint32_t link = object ? svs__need_link(scene, object, index) : 0;
        if (!link) return svs__no_memory(error);
        row->link = link & MOST_SCENE_ITEMS;
    }
    return SVS_OK;
}

static void link_rows(svs_scene *scene, const scene_column *column) {
    for (uint32_t i = 1; i <= column->rows.count; i++) {
        scene_row *row = svs__row(column, i);
        if (!row->link) continue;
        scene_link *link = svs__link(scene, row->link);
        if (link->row)
            row->link = 0; // A second path with the same id is kept, with no owner.
        else
            link->row = i;
    }
}

static svs_status read_column_entry(svs_scene *scene, scene_column *column, size_t index,
                                    svs_error *error) {
    TRY(describe_column(scene, column, error));
    svs_slot *slot = scene->world->slot;
    if (!svs_has(slot, column->key)) return SVS_OK;
    const svs_read_options options = {.allocator = svs_arena_allocator(scene->arena)};
    TRY(svs_get_with(slot, column->key, column_value(column), &options, error));
    return find_row_owners(scene, column, index, error);
}

void svs__free_column(svs_scene *scene, scene_column *column) {
    svs__free_rows(scene, column);
    svs__release(&scene->allocator, column->binders.items);
    svs_schema_destroy(column->schema);
    svs_schema_destroy(column->stored);
}

static svs_status choose_type(const svs_scene *scene, scene_column *column,
                              const svs_type *fallback, svs_error *error) {
    if (column->type) return SVS_OK;
    if (fallback && !svs_has(scene->world->slot, column->key)) {
        return use_copy_of_type(scene, column, fallback, error);
    }
    return use_stored_type(scene, column, error);
}

static svs_status add_column(svs_scene *scene, const char *name, const svs_type *type,
                             const svs_type *fallback, svs_error *error) {
    if (!name[0] || name[0] == '#' || strchr(name, '/')) {
        return svs_fail(error, SVS_MISUSE,
                        "\"%s\" cannot name a component: it may not be empty, start with '#' or "
                        "hold '/'",
                        name);
    }
    if (scene->columns.count == UINT16_MAX) {
        return svs_fail(error, SVS_TOO_LARGE, "a scene has at most %d components", UINT16_MAX);
    }
    const svs_allocator *arena = svs_arena_allocator(scene->arena);
    scene_column column = {
        .name = svs__copy_string(arena, name),
        .key = svs__scene_key(arena, (svs_span){name, strlen(name)}, scene->name),
        .type = type,
    };
    if (!column.name || !column.key || !LIST_RESERVE(&scene->allocator, &scene->columns, 1)) {
        return svs__no_memory(error);
    }
    svs_status status = choose_type(scene, &column, fallback, error);
    if (status == SVS_OK) status = read_column_entry(scene, &column, scene->columns.count, error);
    if (status != SVS_OK) {
        svs__free_column(scene, &column);
        return status;
    }
    link_rows(scene, &column);
    scene->columns.items[scene->columns.count++] = column;
    return SVS_OK;
}

svs_status svs__reload_column(svs_scene *scene, size_t index, const svs_type *type,
                              svs_error *error) {
    scene_column *old = &scene->columns.items[index];
    scene_column column = {.name = old->name, .key = old->key, .type = type};
    const svs_status status = read_column_entry(scene, &column, index, error);
    if (status != SVS_OK) {
        svs__free_column(scene, &column);
        return status;
    }
    for (size_t i = 0; i < scene->links.count; i++) {
        if (scene->links.items[i].column == index) scene->links.items[i].row = 0;
    }
    link_rows(scene, &column);
    if (type == old->type) {
        column.binders = old->binders;
        column.stored = old->stored;
        old->binders.items = nullptr;
        old->stored = nullptr;
    }
    svs__free_column(scene, old);
    *old = column;
    return SVS_OK;
}

size_t svs__find_column(const svs_scene *scene, const char *name) {
    size_t i = 0;
    while (i < scene->columns.count && strcmp(scene->columns.items[i].name, name) != 0) i++;
    return i;
}

svs_status svs__need_column(svs_scene *scene, const char *name, const svs_type *type,
                            const svs_type *fallback, size_t *index, svs_error *error) {
    *index = svs__find_column(scene, name);
    if (*index == scene->columns.count) return add_column(scene, name, type, fallback, error);
    scene_column *column = &scene->columns.items[*index];
    if (!type || !column->stored) return SVS_OK;
    // Going through the entry matches the stored type to today's exactly as any load does.
    TRY(svs__stage_column(scene, column, error));
    return svs__reload_column(scene, *index, type, error);
}

static svs_status need_stored_column(void *context, [[maybe_unused]] const char *key,
                                     svs_span component, svs_error *error) {
    svs_scene *scene = context;
    char *name = svs__copy_bytes(&scene->allocator, component.data, component.size);
    if (!name) return svs__no_memory(error);
    size_t index;
    const svs_status status = svs__need_column(scene, name, nullptr, nullptr, &index, error);
    svs__release(&scene->allocator, name);
    return status;
}

svs_status svs__need_all_columns(svs_scene *scene, svs_error *error) {
    if (scene->has_all_columns) return SVS_OK;
    TRY(svs__each_component(scene->world, scene->name, need_stored_column, scene, error));
    scene->has_all_columns = true;
    return SVS_OK;
}

// ---- Putting ------------------------------------------------------------------------------------

svs_status svs__stage_column(svs_scene *scene, scene_column *column, svs_error *error) {
    if (!column->changed) return SVS_OK;
    svs__compact_rows(scene, column);
    svs_slot *slot = scene->world->slot;
    TRY(column->rows.count ? svs_put(slot, column->key, column_value(column), error)
                           : svs_remove(slot, column->key, error));
    column->changed = false;
    return SVS_OK;
}
