// Re-creating spawned objects and resolving references, at once or a little in each frame.
#include "scene/scene.h"

// ---- Spawned objects ----------------------------------------------------------------------------

svs_status svs__list_spawns(svs_scene *scene, svs_error *error) {
    scene->to_spawn.count = scene->spawned = 0;
    for (size_t i = 0; i < scene->objects.count; i++) {
        const scene_object *object = &scene->objects.items[i];
        if (object->fate != FATE_SPAWNED) continue;
        if (!LIST_PUSH(&scene->allocator, &scene->to_spawn, object->id)) {
            return svs__no_memory(error);
        }
    }
    svs__sort_by_id(scene->to_spawn.items, scene->to_spawn.count, sizeof(svs_id));
    return SVS_OK;
}

bool svs_scene_next_spawn(svs_scene *scene, svs_spawn *spawn) {
    if (!scene || !scene->world || !spawn) return false;
    while (scene->spawned < scene->to_spawn.count) {
        const svs_id id = scene->to_spawn.items[scene->spawned++];
        const uint32_t number = svs__guess_object(scene, id, scene->last_registered + 1);
        const scene_object *object = number ? svs__object(scene, number) : nullptr;
        if (!object || object->fate != FATE_SPAWNED || object->ticket) continue;
        *spawn = (svs_spawn){.prefab = object->prefab, .id = id};
        return true;
    }
    return false;
}

static svs_status spawn_next(svs_scene *scene, svs_error *cause) {
    svs_spawn spawn;
    if (!svs_scene_next_spawn(scene, &spawn)) return SVS_OK;
    if (scene->options.spawn)
        return scene->options.spawn(scene->options.context, scene, &spawn, cause);
    scene->spawned--;
    return svs_fail(cause, SVS_MISUSE,
                    "scene \"%s\" has a spawned \"%s\" to re-create; give svs_scene_open a `spawn` "
                    "callback, or use svs_scene_next_spawn first",
                    scene->name, spawn.prefab);
}

// ---- References ---------------------------------------------------------------------------------

static const scene_object *registered_in(svs_scene *scene, svs_id id) {
    const uint32_t number = svs__find_object(scene, id);
    return number && svs__object(scene, number)->ticket ? svs__object(scene, number) : nullptr;
}

void *svs_scene_find(svs_scene *scene, svs_id id) {
    if (!scene || !scene->world || !id) return nullptr;
    scene_world *world = scene->world;
    const scene_object *object = registered_in(scene, id);
    for (size_t i = 0; !object && i < world->scenes.count; i++) {
        if (world->scenes.items[i] != scene) object = registered_in(world->scenes.items[i], id);
    }
    if (!object) world->missed = true;
    return object ? object->owner : nullptr;
}

// Drops the first `done`, and those whose objects are gone.
static void prune_resolvers(const svs_scene *scene, scene_resolvers *list, size_t done) {
    size_t kept = 0;
    for (size_t i = done; i < list->count; i++) {
        if (svs__registered(scene, list->items[i].object)) list->items[kept++] = list->items[i];
    }
    list->count = kept;
}

bool svs__reserve_resolver(svs_scene *scene) {
    scene_resolvers *list = &scene->to_resolve;
    if (list->count < list->capacity) return true;
    prune_resolvers(scene, list, scene->resolved);
    scene->resolved = 0;
    return LIST_RESERVE(&scene->allocator, list, list->count + 1);
}

static svs_status resolve_next(svs_scene *scene, svs_error *cause) {
    if (!LIST_RESERVE(&scene->allocator, &scene->unresolved, 1)) return svs__no_memory(cause);
    const scene_resolver next = scene->to_resolve.items[scene->resolved++];
    const uint32_t object = svs__registered(scene, next.object);
    if (!object) return SVS_OK;

    scene_world *world = scene->world;
    const uint32_t ticket = world->last_ticket;
    world->missed = false;
    const svs_status status = next.resolve(svs__object(scene, object)->owner, scene, cause);
    if (scene->world && world->missed) {
        if (scene->unresolved.count == 0) scene->unresolved_at = ticket;
        scene->unresolved.items[scene->unresolved.count++] = next;
    }
    return status;
}

// Those that looked for an object in vain go first, as they registered first.
static bool retry_unresolved(svs_scene *scene) {
    scene_resolvers *again = &scene->unresolved;
    if (again->count == 0) return true;
    const bool more_objects =
        scene->unresolved_at != scene->world->last_ticket || scene->spawned < scene->to_spawn.count;
    if (!more_objects) return true;

    scene_resolvers *waiting = &scene->to_resolve;
    if (!LIST_RESERVE(&scene->allocator, again, waiting->count)) return false;
    for (size_t i = scene->resolved; i < waiting->count; i++) {
        again->items[again->count++] = waiting->items[i];
    }
    const scene_resolvers emptied = {.items = waiting->items, .capacity = waiting->capacity};
    *waiting = *again;
    *again = emptied;
    scene->resolved = 0;
    return true;
}

// ---- Restoring ----------------------------------------------------------------------------------

static bool has_work(const svs_scene *scene) {
    return scene->spawned < scene->to_spawn.count || scene->resolved < scene->to_resolve.count;
}

static svs_status restore_next(svs_scene *scene, svs_error *error) {
    svs_error cause;
    cause.status = SVS_OK;
    scene->calling++;
    const svs_status status = scene->spawned < scene->to_spawn.count ? spawn_next(scene, &cause)
                                                                     : resolve_next(scene, &cause);
    scene->calling--;
    TRY(svs__callback_result(status, &cause, error));
    return svs__check_scene(scene, error);
}

// How many will need resolving is known only once all are spawned, so each phase has a fixed share.
static float share_done(const svs_scene *scene) {
    const float spawning = scene->to_spawn.count ? 0.9F : 0;
    if (scene->spawned < scene->to_spawn.count) {
        return spawning * (float)scene->spawned / (float)scene->to_spawn.count;
    }
    return spawning +
           ((0.99F - spawning) * (float)scene->resolved / (float)scene->to_resolve.count);
}

svs_status svs_scene_restore(svs_scene *scene, uint32_t microseconds, float *progress,
                             svs_error *error) {
    TRY(svs__check_scene(scene, error));
    if (scene->calling) {
        return svs_fail(error, SVS_MISUSE, "scene \"%s\" cannot be restored by its own callback",
                        scene->name);
    }
    if (!scene->restoring && !retry_unresolved(scene)) return svs__no_memory(error);
    scene->restoring = true;

    const svs_slot *slot = scene->world->slot;
    const int64_t deadline = svs__slot_ticks(slot) + ((int64_t)microseconds * 1000);
    while (has_work(scene)) {
        TRY(restore_next(scene, error));
        if (!microseconds || !has_work(scene) || svs__slot_ticks(slot) < deadline) continue;
        if (progress) *progress = share_done(scene);
        return SVS_PENDING;
    }
    scene->restoring = false;
    scene->to_spawn.count = scene->spawned = 0;
    scene->to_resolve.count = scene->resolved = 0;
    if (progress) *progress = 1;
    return SVS_OK;
}
