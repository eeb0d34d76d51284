// Registering objects and attaching their components.
#include "scene/scene.h"

#include "schema/stored.h"
#include "schema/type.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_BINDERS = (1 << 15) - 1, FETCH_GROUP = 32 };

// ---- Components ---------------------------------------------------------------------------------

static svs_status check_component(const svs_component *component, svs_error *error) {
    if (!component || !component->name)
        return svs_fail(error, SVS_MISUSE, "a component has no name");
    const bool calls = component->snapshot || component->restore;
    const bool is_struct = component->value.type && component->value.data && !component->value.row;
    const bool sound =
        component->value.type || component->value.data
            ? is_struct && !calls
            : component->type && (!calls || (component->snapshot && component->restore));
    if (sound) return SVS_OK;
    return svs_fail(error, SVS_MISUSE,
                    "component \"%s\" needs a `value`, or a `type` with both `snapshot` and "
                    "`restore`, or a `type` alone",
                    component->name);
}

static const svs_type *component_type(const svs_component *component) {
    return component->value.type ? component->value.type : component->type;
}

static bool binder_fits(const scene_binder *binder, const svs_component *component) {
    return binder->type == component_type(component) && binder->snapshot == component->snapshot &&
           binder->restore == component->restore && binder->replace == component->replace &&
           binder->is_struct == (component->value.data != nullptr);
}

static svs_status add_binder(svs_scene *scene, scene_column *column, const svs_component *component,
                             svs_error *error) {
    const svs_type *type = component_type(component);
    uint64_t fingerprint;
    TRY(svs__fingerprint(type, &scene->allocator, &fingerprint, error));
    if (fingerprint != column->fingerprint) {
        char old[64];
        char label[64];
        return svs_fail(error, SVS_MISUSE,
                        "component \"%s\" is a %s here and a different %s elsewhere in scene "
                        "\"%s\"; give each type a component name of its own",
                        column->name, svs__type_label(type, label),
                        svs__type_label(column->type, old), scene->name);
    }
    if (column->binders.count == MOST_BINDERS) {
        return svs_fail(error, SVS_TOO_LARGE,
                        "component \"%s\" has more than %d different types or callbacks; let "
                        "objects share them",
                        column->name, MOST_BINDERS);
    }
    if (!LIST_RESERVE(&scene->allocator, &column->binders, 1)) return svs__no_memory(error);
    scene_binder *binder = &column->binders.items[column->binders.count++];
    *binder = (scene_binder){.type = type,
                             .snapshot = component->snapshot,
                             .restore = component->restore,
                             .is_struct = component->value.data != nullptr,
                             .replace = component->replace};
    binder->is_flat = svs__plan_flat_copy(type, column->type, &binder->plan);
    return SVS_OK;
}

// Sets `*origin` only if there was state to restore.
static svs_status attach(svs_scene *scene, uint32_t object, const svs_component *component,
                         svs_origin *origin, svs_error *error) {
    TRY(check_component(component, error));
    size_t index;
    TRY(svs__need_column(scene, component->name, component_type(component), nullptr, &index,
                         error));
    scene_column *column = &scene->columns.items[index];
    size_t binder = 0;
    while (binder < column->binders.count &&
           !binder_fits(&column->binders.items[binder], component))
        binder++;
    if (binder == column->binders.count) TRY(add_binder(scene, column, component, error));

    const uint32_t number = svs__need_link(scene, object, index);
    if (!number) return svs__no_memory(error);
    scene_link *link = svs__link(scene, number);
    if (link->binder) {
        return svs_fail(error, SVS_EXISTS, "object \"%s\" has a component \"%s\" already",
                        svs__object(scene, object)->path, component->name);
    }
    link->binder = (binder + 1) & MOST_BINDERS;
    link->data = component->value.data ? component->value.data : component->context;
    link->restored = false;
    if (!link->row) return SVS_OK;

    const svs_status status = svs__restore_link(scene, number, error);
    if (status == SVS_OK)
        *origin = SVS_RESTORED;
    else
        link->binder = 0;
    return status;
}

svs_status svs_object_attach(svs_scene *scene, svs_object handle, const svs_component *component,
                             svs_origin *origin, svs_error *error) {
    uint32_t object;
    TRY(svs__check_object(scene, handle, &object, error));
    svs_origin found = SVS_FRESH;
    TRY(attach(scene, object, component, &found, error));
    if (origin) *origin = found;
    return SVS_OK;
}

static svs_status find_attached(svs_scene *scene, svs_object handle, const char *component,
                                uint32_t *link, svs_error *error) {
    uint32_t object;
    TRY(svs__check_object(scene, handle, &object, error));
    if (!component) return svs_fail(error, SVS_MISUSE, "the component's name is null");
    *link = svs__find_link(scene, object, svs__find_column(scene, component));
    if (*link && svs__link(scene, *link)->binder) return SVS_OK;
    return svs_fail(error, SVS_MISUSE, "object \"%s\" has no component \"%s\" attached",
                    svs__object(scene, object)->path, component);
}

svs_status svs_object_detach(svs_scene *scene, svs_object object, const char *component,
                             bool forget, svs_error *error) {
    if (svs_scene_is_stale(scene)) return SVS_OK;
    uint32_t link = 0;
    TRY(find_attached(scene, object, component, &link, error));
    const svs_status status = forget ? SVS_OK : svs__snapshot_link(scene, link, error);
    if (forget) svs__drop_row(scene, svs__link(scene, link));
    svs__link(scene, link)->binder = 0;
    return status;
}

svs_status svs_object_put(svs_scene *scene, svs_object object, const char *component,
                          svs_value state, svs_error *error) {
    uint32_t number = 0;
    TRY(find_attached(scene, object, component, &number, error));
    const scene_link *link = svs__link(scene, number);
    const scene_binder *binder =
        &scene->columns.items[link->column].binders.items[link->binder - 1];
    if (!binder->is_struct && !binder->snapshot)
        return svs__write_state(scene, number, state, error);
    return svs_fail(error, SVS_MISUSE,
                    "component \"%s\" is read at each save, which would undo this; change the "
                    "object itself",
                    component);
}

svs_status svs_object_get(svs_scene *scene, svs_object object, const char *component,
                          svs_value *state, svs_error *error) {
    uint32_t number = 0;
    TRY(find_attached(scene, object, component, &number, error));
    if (!state) return svs_fail(error, SVS_MISUSE, "`state` is null");
    const scene_link *link = svs__link(scene, number);
    if (!link->row) return svs_fail(error, SVS_ABSENT, "component \"%s\" has no state", component);
    *state = svs__row_state(&scene->columns.items[link->column], link->row);
    return SVS_OK;
}

// ---- Finding the object to register -------------------------------------------------------------

// Out of order, a guess would only be one more miss of the cache.
static uint32_t likely_next(const svs_scene *scene) {
    return scene->out_of_order ? UINT32_MAX : scene->last_registered + 1;
}

// Gives 0 for one that has vanished.
static svs_status take_placed(svs_scene *scene, const char *text, svs_id *id, uint32_t *number,
                              svs_error *error) {
    svs_span path = {text, strlen(text)};
    if (svs__is_spawn_path(path, id)) {
        return svs_fail(
            error, SVS_MISUSE,
            "\"%s\" cannot be a path: '#' and a number is how spawned objects are saved", text);
    }
    *id = svs__path_id(scene, path);
    *number = svs__guess_object(scene, *id, likely_next(scene));
    if (!*number) {
        path.data = svs__copy_bytes(svs_arena_allocator(scene->arena), text, path.size);
        *number = path.data ? svs__add_placed(scene, *id, path) : 0;
        return *number ? SVS_OK : svs__no_memory(error);
    }
    if (svs__object(scene, *number)->fate != FATE_PLACED) *number = 0;
    return SVS_OK;
}

static svs_status take_saved_spawn(svs_scene *scene, svs_id id, uint32_t *number,
                                   svs_error *error) {
    *number = svs__guess_object(scene, id, likely_next(scene));
    if (*number && svs__object(scene, *number)->fate == FATE_SPAWNED) return SVS_OK;
    return svs_fail(error, SVS_ABSENT, "scene \"%s\" has no spawned object with the id %" PRIu64,
                    scene->name, id);
}

static svs_status take_new_spawn(svs_scene *scene, const char *prefab, svs_id *id, uint32_t *number,
                                 svs_error *error) {
    scene_world *world = scene->world;
    *id = world->next_id;
    if (*id >= PLACED_ID_BIT - 1) return svs_fail(error, SVS_TOO_LARGE, "the slot is out of ids");
    *number = svs__add_spawned(scene, *id, prefab);
    if (!*number) return svs__no_memory(error);
    world->next_id++;
    world->next_id_changed = true;
    scene->roster_changed = true;
    return SVS_OK;
}

static svs_status claim_object(svs_scene *scene, const svs_object_options *options, svs_id *id,
                               uint32_t *number, svs_error *error) {
    if (!options->path == !(options->prefab || options->id)) {
        return svs_fail(error, SVS_MISUSE, "an object needs one of `path`, `prefab` and `id`");
    }
    if (options->path) return take_placed(scene, options->path, id, number, error);
    if (!options->id) return take_new_spawn(scene, options->prefab, id, number, error);
    *id = options->id;
    return take_saved_spawn(scene, *id, number, error);
}

// ---- Registering --------------------------------------------------------------------------------

void svs__let_go(svs_scene *scene, uint32_t number) {
    scene_object *object = svs__object(scene, number);
    object->ticket = 0;
    object->owner = nullptr;
    for (uint32_t link = object->first_link; link; link = svs__link(scene, link)->next) {
        svs__link(scene, link)->binder = 0;
    }
}

static svs_status attach_all(svs_scene *scene, uint32_t object, const svs_object_options *options,
                             svs_origin *origin, svs_error *error) {
    for (size_t i = 0; i < options->component_count; i++) {
        const svs_status status = attach(scene, object, &options->components[i], origin, error);
        if (status == SVS_OK) continue;
        svs__let_go(scene, object);
        if (!options->path && !options->id) svs__remove_object(scene, object, FATE_DESTROYED);
        return status;
    }
    return SVS_OK;
}

// Tickets count up across all scenes of the slot, so no handle means anything in another.
static svs_object issue_handle(svs_scene *scene, uint32_t object) {
    scene_world *world = scene->world;
    if (++world->last_ticket == 0) world->last_ticket++;
    svs__object(scene, object)->ticket = world->last_ticket;
    scene->out_of_order = object != scene->last_registered + 1;
    scene->last_registered = object;
    return ((svs_object)world->last_ticket << 32) | object;
}

static void fetch_components(const svs_object_options *options) {
    for (size_t i = 0; i < options->component_count; i++)
        __builtin_prefetch(options->components[i].value.data, 1);
}

svs_status svs_scene_register(svs_scene *scene, const svs_object_options *options,
                              svs_registration *registration, svs_error *error) {
    TRY(svs__check_scene(scene, error));
    if (!options || !registration || (options->component_count && !options->components)) {
        return svs_fail(error, SVS_MISUSE, "the options, components or registration are null");
    }
    if (options->resolve && !svs__reserve_resolver(scene)) return svs__no_memory(error);
    if (scene->out_of_order) fetch_components(options);
    svs_registration result = {.origin = options->id ? SVS_RESTORED : SVS_FRESH};
    uint32_t object = 0;
    TRY(claim_object(scene, options, &result.id, &object, error));
    if (!object) {
        *registration = (svs_registration){.id = result.id, .origin = SVS_DESTROYED};
        return SVS_OK;
    }
    if (svs__object(scene, object)->ticket) {
        return svs_fail(error, SVS_EXISTS,
                        "\"%s\" is registered twice in scene \"%s\"; each object needs a path of "
                        "its own",
                        svs__object(scene, object)->path, scene->name);
    }
    TRY(attach_all(scene, object, options, &result.origin, error));

    result.object = issue_handle(scene, object);
    svs__object(scene, object)->owner = options->owner;
    if (options->resolve) {
        const scene_resolver resolver = {result.object, options->resolve};
        scene->to_resolve.items[scene->to_resolve.count++] = resolver;
    }
    *registration = result;
    return SVS_OK;
}

// Each pass starts the loads that the next one needs, for the whole group at once.
static void fetch_group(const svs_scene *scene, const svs_object_options *objects, size_t count) {
    svs_id ids[FETCH_GROUP];
    for (size_t i = 0; i < count; i++) __builtin_prefetch(objects[i].path);
    for (size_t i = 0; i < count; i++) {
        const char *path = objects[i].path;
        ids[i] = path ? svs__path_id(scene, (svs_span){path, strlen(path)}) : objects[i].id;
        svs__fetch_index(scene, ids[i]);
    }
    for (size_t i = 0; i < count; i++) {
        svs__fetch_object(scene, ids[i]);
        if (objects[i].components) fetch_components(&objects[i]);
    }
}

svs_status svs_scene_register_all(svs_scene *scene, const svs_object_options *objects, size_t count,
                                  svs_registration *registrations, svs_error *error) {
    TRY(svs__check_scene(scene, error));
    if (count && (!objects || !registrations)) {
        return svs_fail(error, SVS_MISUSE, "the objects or the registrations are null");
    }
    for (size_t i = 0; i < count; i++) registrations[i] = (svs_registration){};
    for (size_t i = 0; i < count; i++) {
        if (i % FETCH_GROUP == 0 && scene->out_of_order)
            fetch_group(scene, objects + i, svs__min(count - i, FETCH_GROUP));
        TRY(svs_scene_register(scene, &objects[i], &registrations[i], error));
    }
    return SVS_OK;
}

svs_status svs__snapshot_object(svs_scene *scene, uint32_t object, svs_error *error) {
    svs_status first = SVS_OK;
    uint32_t link = svs__object(scene, object)->first_link;
    for (; link && scene->world; link = svs__link(scene, link)->next) {
        const svs_status status =
            svs__snapshot_link(scene, link, first == SVS_OK ? error : nullptr);
        if (first == SVS_OK) first = status;
    }
    return first;
}

svs_status svs_object_unregister(svs_scene *scene, svs_object handle, svs_error *error) {
    if (svs_scene_is_stale(scene)) return SVS_OK;
    uint32_t object;
    TRY(svs__check_object(scene, handle, &object, error));
    const svs_status status = svs__snapshot_object(scene, object, error);
    svs__let_go(scene, object);
    return status;
}
