// A scene's roster: what the level itself cannot know, namely which objects were spawned and which
// of its own are gone. A scene in which neither has happened has none.
#include "scene/scene.h"

#include <savestone/describe.h>
#include <stdlib.h>
#include <string.h>

typedef struct roster_spawn {
    uint64_t id;
    char *prefab;
} roster_spawn;

typedef struct scene_roster {
    roster_spawn *spawned;
    size_t spawned_count;
    svs_string *destroyed; ///< Paths.
    size_t destroyed_count;
    uint64_t *moved; ///< Ids.
    size_t moved_count;
} scene_roster;

SVS_STRUCT(roster_spawn, SVS_FIELD(id), SVS_FIELD(prefab));
SVS_STRUCT(scene_roster, SVS_MAP(spawned, spawned_count, roster_spawn, id),
           SVS_LIST(destroyed, destroyed_count, svs_string),
           SVS_LIST(moved, moved_count, uint64_t));

static char *roster_key(const svs_allocator *allocator, const char *scene) {
    return svs__scene_key(allocator, (svs_span){SCENE_ROSTER, strlen(SCENE_ROSTER)}, scene);
}

static svs_status get_roster(svs_slot *slot, const char *key, svs_arena *arena,
                             scene_roster *roster, svs_error *error) {
    *roster = (scene_roster){};
    if (!key) return svs__no_memory(error);
    if (!svs_has(slot, key)) return SVS_OK;
    const svs_read_options options = {.allocator = svs_arena_allocator(arena)};
    return svs_get_with(slot, key, SVS_AS(scene_roster, roster), &options, error);
}

static svs_status put_roster(svs_slot *slot, const char *key, scene_roster *roster,
                             svs_error *error) {
    if (!key) return svs__no_memory(error);
    if (roster->spawned_count + roster->destroyed_count + roster->moved_count == 0) {
        return svs_remove(slot, key, error);
    }
    return svs_put(slot, key, SVS_AS(scene_roster, roster), error);
}

// ---- Loading ------------------------------------------------------------------------------------

static bool add_vanished(svs_scene *scene, svs_id id, const char *path, object_fate fate) {
    if (svs__find_object(scene, id)) return true;
    const uint32_t object = svs__add_placed(scene, id, (svs_span){path, strlen(path)});
    if (object) svs__object(scene, object)->fate = fate;
    return object != 0;
}

static bool add_listed_objects(svs_scene *scene, const scene_roster *roster) {
    if (!svs__reserve_objects(scene, roster->spawned_count + roster->destroyed_count)) return false;
    for (size_t i = 0; i < roster->moved_count; i++) {
        if (!add_vanished(scene, roster->moved[i] | PLACED_ID_BIT, "", FATE_MOVED)) return false;
    }
    for (size_t i = 0; i < roster->destroyed_count; i++) {
        const char *path = roster->destroyed[i] ? roster->destroyed[i] : "";
        if (!add_vanished(scene, svs_placed_id(scene->name, path), path, FATE_DESTROYED)) {
            return false;
        }
    }
    for (size_t i = 0; i < roster->spawned_count; i++) {
        const roster_spawn spawn = roster->spawned[i];
        if (!svs__add_spawned(scene, spawn.id, spawn.prefab ? spawn.prefab : "")) return false;
        // A migration step may have added objects without moving the counter.
        if (!(spawn.id & PLACED_ID_BIT) && spawn.id >= scene->world->next_id) {
            scene->world->next_id = spawn.id + 1;
        }
    }
    return true;
}

svs_status svs__load_roster(svs_scene *scene, svs_error *error) {
    const char *key = roster_key(svs_arena_allocator(scene->arena), scene->name);
    scene_roster roster;
    TRY(get_roster(scene->world->slot, key, scene->arena, &roster, error));
    for (size_t i = 0; i < roster.spawned_count; i++) {
        if (roster.spawned[i].id != 0) continue;
        svs_fail(error, SVS_MISMATCH, "a spawned object has the id 0, but ids count from 1");
        return svs__in_field(SVS_MISMATCH, key, error);
    }
    return add_listed_objects(scene, &roster) ? SVS_OK : svs__no_memory(error);
}

// ---- Staging ------------------------------------------------------------------------------------

// With null arrays it only counts.
static void list_objects(const svs_scene *scene, scene_roster *roster) {
    roster->spawned_count = roster->destroyed_count = roster->moved_count = 0;
    for (size_t i = 0; i < scene->objects.count; i++) {
        const scene_object *object = &scene->objects.items[i];
        if (object->fate == FATE_SPAWNED) {
            const roster_spawn spawn = {object->id, (char *)object->prefab};
            if (roster->spawned) roster->spawned[roster->spawned_count] = spawn;
            roster->spawned_count++;
        }
        if (object->fate == FATE_DESTROYED) {
            if (roster->destroyed) roster->destroyed[roster->destroyed_count] = object->path;
            roster->destroyed_count++;
        }
        if (object->fate == FATE_MOVED || object->came_back) {
            if (roster->moved) roster->moved[roster->moved_count] = object->id;
            roster->moved_count++;
        }
    }
}

static int compare_ids(const void *a, const void *b) {
    const svs_id *x = a;
    const svs_id *y = b;
    return (*x > *y) - (*x < *y);
}

void svs__sort_by_id(void *items, size_t count, size_t size) {
    for (size_t i = 1; i < count; i++) {
        const char *item = (const char *)items + (i * size);
        if (compare_ids(item - size, item) <= 0) continue;
        qsort(items, count, size, compare_ids);
        return;
    }
}

static svs_status stage_roster(svs_scene *scene, const svs_allocator *arena, svs_error *error) {
    scene_roster roster = {};
    list_objects(scene, &roster);
    roster.spawned = svs__allocate(arena, roster.spawned_count * sizeof *roster.spawned);
    roster.destroyed = svs__allocate(arena, roster.destroyed_count * sizeof *roster.destroyed);
    roster.moved = svs__allocate(arena, roster.moved_count * sizeof *roster.moved);
    if (!roster.spawned || !roster.destroyed || !roster.moved) return svs__no_memory(error);
    list_objects(scene, &roster);
    svs__sort_by_id(roster.spawned, roster.spawned_count, sizeof *roster.spawned);
    return put_roster(scene->world->slot, roster_key(arena, scene->name), &roster, error);
}

svs_status svs__stage_roster(svs_scene *scene, svs_error *error) {
    if (!scene->roster_changed) return SVS_OK;
    svs_arena *arena = svs_arena_create(&scene->allocator);
    if (!arena) return svs__no_memory(error);
    const svs_status status = stage_roster(scene, svs_arena_allocator(arena), error);
    svs_arena_destroy(arena);
    scene->roster_changed = status != SVS_OK;
    return status;
}

// ---- Resetting ----------------------------------------------------------------------------------

// Gathers the ids of placed objects that live in another scene than `own_key`'s.
static svs_status find_travellers(svs_slot *slot, const char *own_key, svs_arena *arena,
                                  hash_map *ids, svs_error *error) {
    const char *key = nullptr;
    while ((key = svs_next_key(slot, SCENE_PREFIX SCENE_ROSTER "/", key))) {
        if (strcmp(key, own_key) == 0) continue;
        scene_roster roster;
        TRY(get_roster(slot, key, arena, &roster, error));
        for (size_t i = 0; i < roster.spawned_count; i++) {
            const svs_id *id = &roster.spawned[i].id;
            bool added;
            if ((*id & PLACED_ID_BIT) && !svs__map_insert(ids, id, sizeof *id, &added)) {
                return svs__no_memory(error);
            }
        }
    }
    return SVS_OK;
}

static svs_status reset_roster(svs_slot *slot, const char *name, svs_arena *arena,
                               svs_error *error) {
    const char *key = roster_key(svs_arena_allocator(arena), name);
    scene_roster old;
    TRY(get_roster(slot, key, arena, &old, error));
    hash_map travellers = {.allocator = svs_arena_allocator(arena)};
    if (old.moved_count) TRY(find_travellers(slot, key, arena, &travellers, error));

    scene_roster roster = {.moved = old.moved};
    for (size_t i = 0; i < old.moved_count; i++) {
        const svs_id id = old.moved[i];
        if (svs__map_find(&travellers, &id, sizeof id)) roster.moved[roster.moved_count++] = id;
    }
    return put_roster(slot, key, &roster, error);
}

svs_status svs__reset_roster(scene_world *world, const char *name, svs_error *error) {
    svs_arena *arena = svs_arena_create(world->allocator);
    if (!arena) return svs__no_memory(error);
    const svs_status status = reset_roster(world->slot, name, arena, error);
    svs_arena_destroy(arena);
    return status;
}
