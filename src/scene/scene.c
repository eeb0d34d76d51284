// Opening and closing scenes, and keeping them in step with their slot.
#include "scene/scene.h"

#include "base/hash.h"

#include <savestone/value.h>
#include <string.h>

#define NEXT_ID_KEY SCENE_PREFIX "#next_id"

svs_status svs__callback_result(svs_status status, const svs_error *cause, svs_error *error) {
    if (status == SVS_OK || !error) return status;
    if (cause->status == SVS_OK) {
        return svs_fail(error, status, "the game's callback failed: %s", svs_status_name(status));
    }
    *error = *cause;
    return error->status = status;
}

static svs_status check_not_copying(const scene_world *world, svs_error *error) {
    if (!world->copying) return SVS_OK;
    return svs_fail(error, SVS_MISUSE,
                    "a snapshot or restore callback may not change a scene or save its slot; do "
                    "that in `spawn` or `resolve`, or after the call");
}

svs_status svs__check_scene(const svs_scene *scene, svs_error *error) {
    if (!scene) return svs_fail(error, SVS_MISUSE, "the scene is null");
    if (scene->world) return check_not_copying(scene->world, error);
    return svs_fail(error, SVS_MISUSE,
                    "scene \"%s\" is stale: it was reset, or its slot was reverted, restored, "
                    "started anew or closed. Close it and open it again",
                    scene->name);
}

bool svs_scene_is_stale(const svs_scene *scene) { return scene && !scene->world; }

// ---- Scenes in memory ---------------------------------------------------------------------------

static void free_scene(svs_scene *scene) {
    const svs_allocator allocator = scene->allocator;
    for (size_t i = 0; i < scene->columns.count; i++) {
        svs__free_column(scene, &scene->columns.items[i]);
    }
    svs__map_free(&scene->prefabs);
    const void *blocks[] = {scene->objects.items,   scene->index,          scene->columns.items,
                            scene->links.items,     scene->to_spawn.items, scene->to_resolve.items,
                            scene->unresolved.items};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) svs__release(&allocator, blocks[i]);
    svs_arena_destroy(scene->arena);
    svs__release(&allocator, scene);
}

void svs__retire_scene(svs_scene *scene) {
    scene_world *world = scene->world;
    size_t kept = 0;
    for (size_t i = 0; i < world->scenes.count; i++) {
        if (world->scenes.items[i] != scene) world->scenes.items[kept++] = world->scenes.items[i];
    }
    world->scenes.count = kept;
    scene->world = nullptr;
    if (!scene->open) free_scene(scene);
}

svs_scene *svs__loaded_scene(const scene_world *world, const char *name) {
    for (size_t i = 0; i < world->scenes.count; i++) {
        if (strcmp(world->scenes.items[i]->name, name) == 0) return world->scenes.items[i];
    }
    return nullptr;
}

static svs_status read_next_id(scene_world *world, svs_error *error) {
    if (world->next_id) return SVS_OK;
    int64_t stored = 1;
    if (svs_has(world->slot, NEXT_ID_KEY)) {
        TRY(svs_get_int(world->slot, NEXT_ID_KEY, &stored, error));
    }
    world->next_id = stored > 0 ? (svs_id)stored : 1;
    return SVS_OK;
}

svs_status svs__load_scene(scene_world *world, const char *name, svs_scene **loaded,
                           svs_error *error) {
    *loaded = svs__loaded_scene(world, name);
    if (*loaded) return SVS_OK;
    TRY(read_next_id(world, error));
    if (!LIST_RESERVE(world->allocator, &world->scenes, 1)) return svs__no_memory(error);
    svs_scene *scene = svs__allocate(world->allocator, sizeof *scene);
    if (!scene) return svs__no_memory(error);
    *scene = (svs_scene){
        .world = world,
        .allocator = svs__allocator_or_default(world->allocator),
        .arena = svs_arena_create(world->allocator),
        .name_hash = svs__hash(name, strlen(name), 0),
        .prefabs = {.allocator = &scene->allocator},
    };
    if (scene->arena) scene->name = svs__copy_string(svs_arena_allocator(scene->arena), name);
    const svs_status status = scene->name ? svs__load_roster(scene, error) : svs__no_memory(error);
    if (status != SVS_OK) {
        free_scene(scene);
        return status;
    }
    *loaded = world->scenes.items[world->scenes.count++] = scene;
    return SVS_OK;
}

// ---- Staging ------------------------------------------------------------------------------------

static svs_status stage_scene(svs_scene *scene, svs_error *error) {
    scene_world *world = scene->world;
    if (world->next_id_changed) {
        TRY(svs_put_int(world->slot, NEXT_ID_KEY, (int64_t)world->next_id, error));
        world->next_id_changed = false;
    }
    TRY(svs__stage_roster(scene, error));
    for (size_t i = 0; i < scene->columns.count; i++) {
        TRY(svs__stage_column(scene, &scene->columns.items[i], error));
    }
    return SVS_OK;
}

// What cannot be staged stays in memory and fails the next save too, so a save never holds half a
// scene, or an object that has left one scene and not arrived in the other.
static svs_status stage_scenes(scene_world *world, bool open_too, svs_error *error) {
    for (size_t i = world->scenes.count; i-- > 0;) {
        svs_scene *scene = world->scenes.items[i];
        if (scene->open && !open_too) continue;
        TRY(stage_scene(scene, error));
        if (!scene->open) svs__retire_scene(scene);
    }
    return SVS_OK;
}

svs_status svs__stage_scenes(scene_world *world, svs_error *error) {
    return stage_scenes(world, true, error);
}

// Goes on after a failure, so that one bad component costs no other its state.
static svs_status snapshot_scene(svs_scene *scene, svs_error *error) {
    svs_status first = SVS_OK;
    for (uint32_t link = 1; link <= scene->links.count && scene->world; link++) {
        const svs_status status =
            svs__snapshot_link(scene, link, first == SVS_OK ? error : nullptr);
        if (first == SVS_OK) first = status;
    }
    return first;
}

// ---- Following the slot -------------------------------------------------------------------------

static svs_status collect_scenes(slot_observer *observer, svs_error *error) {
    scene_world *world = (scene_world *)observer;
    TRY(check_not_copying(world, error));
    for (size_t i = 0; i < world->scenes.count; i++) {
        if (world->scenes.items[i]->open) TRY(snapshot_scene(world->scenes.items[i], error));
    }
    return svs__stage_scenes(world, error);
}

static void forget_scenes(slot_observer *observer) {
    scene_world *world = (scene_world *)observer;
    while (world->scenes.count) svs__retire_scene(world->scenes.items[world->scenes.count - 1]);
    world->next_id = 0;
    world->next_id_changed = false;
}

static svs_status refresh_column(svs_scene *scene, size_t index, svs_error *error) {
    TRY(svs__reload_column(scene, index, scene->columns.items[index].type, error));
    const scene_column *column = &scene->columns.items[index];
    for (uint32_t number = 1; number <= scene->links.count; number++) {
        const scene_link *link = svs__link(scene, number);
        if (link->column != index || !link->binder || !link->row) continue;
        const scene_binder *binder = &column->binders.items[link->binder - 1];
        const svs_value live = {binder->type, link->data, 0};
        if (binder->is_struct && svs_equal(live, svs__row_state(column, link->row))) continue;
        TRY(svs__restore_link(scene, number, error));
    }
    return SVS_OK;
}

static svs_status follow_rewrite(slot_observer *observer, const char *key, svs_error *error) {
    const scene_world *world = (scene_world *)observer;
    for (size_t i = 0; i < world->scenes.count; i++) {
        svs_scene *scene = world->scenes.items[i];
        for (size_t column = 0; column < scene->columns.count; column++) {
            if (strcmp(scene->columns.items[column].key, key) != 0) continue;
            const svs_status status = refresh_column(scene, column, error);
            // Objects that still hold the old state must not write it back.
            if (status != SVS_OK && scene->world) svs__retire_scene(scene);
            return svs__add_cause(status, error, ". Close the scene and open it again");
        }
    }
    return SVS_OK;
}

static void close_world(slot_observer *observer) {
    scene_world *world = (scene_world *)observer;
    forget_scenes(observer);
    svs__release(world->allocator, (void *)world->scenes.items);
    svs__release(world->allocator, world);
}

svs_status svs__scene_world(svs_slot *slot, scene_world **found, svs_error *error) {
    TRY(svs__slot_check(slot, error));
    scene_world *world = *found = (scene_world *)svs__slot_observer(slot, close_world);
    if (world) return check_not_copying(world, error);
    world = *found = svs__allocate(svs__slot_allocator(slot), sizeof *world);
    if (!world) return svs__no_memory(error);
    *world = (scene_world){
        .observer = {.collect = collect_scenes,
                     .reset = forget_scenes,
                     .rewritten = follow_rewrite,
                     .close = close_world},
        .slot = slot,
        .allocator = svs__slot_allocator(slot),
    };
    svs__slot_observe(slot, &world->observer);
    return SVS_OK;
}

// ---- Opening and closing ------------------------------------------------------------------------

static svs_status open_scene(svs_slot *slot, const char *name, svs_scene **scene,
                             svs_error *error) {
    if (!name) return svs_fail(error, SVS_MISUSE, "the scene's name is null");
    scene_world *world;
    TRY(svs__scene_world(slot, &world, error));
    TRY(svs__load_scene(world, name, scene, error));
    if ((*scene)->open) return svs_fail(error, SVS_EXISTS, "scene \"%s\" is open already", name);
    return svs__list_spawns(*scene, error);
}

svs_scene *svs_scene_open(svs_slot *slot, const char *name, const svs_scene_options *options,
                          svs_error *error) {
    svs_scene *scene = nullptr;
    if (open_scene(slot, name, &scene, error) != SVS_OK) return nullptr;
    scene->open = true;
    scene->options = options ? *options : (svs_scene_options){};
    return scene;
}

svs_status svs_scene_close(svs_scene *scene, svs_error *error) {
    if (!scene) return SVS_OK;
    if (scene->calling) {
        return svs_fail(error, SVS_MISUSE, "scene \"%s\" cannot be closed by its own callback",
                        scene->name);
    }
    if (scene->world) TRY(check_not_copying(scene->world, error));
    const svs_status read = snapshot_scene(scene, error);
    scene_world *world = scene->world;
    if (!world) {
        free_scene(scene);
        return SVS_OK;
    }
    for (uint32_t object = 1; object <= scene->objects.count; object++) {
        if (svs__object(scene, object)->ticket) svs__let_go(scene, object);
    }
    scene->open = false;
    const svs_status staged = stage_scenes(world, false, read == SVS_OK ? error : nullptr);
    return read == SVS_OK ? staged : read;
}
