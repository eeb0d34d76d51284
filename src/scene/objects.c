// A scene's objects, and their index. A path stands for an id, so one index serves both.
#include "scene/scene.h"

#include "base/hash.h"

#include <stdckdint.h>
#include <string.h>

enum { SPAWN_PATH_ROOM = sizeof "#18446744073709551615" };

// ---- Ids ----------------------------------------------------------------------------------------

bool svs__is_spawn_path(svs_span path, svs_id *id) {
    const char *text = path.data;
    if (path.size < 2 || text[0] != '#' || text[1] == '0') return false;
    *id = 0;
    for (size_t i = 1; i < path.size; i++) {
        if (text[i] < '0' || text[i] > '9') return false;
        if (ckd_mul(id, *id, 10) || ckd_add(id, *id, text[i] - '0')) return false;
    }
    return true;
}

static uint32_t write_spawn_path(svs_id id, char path[static SPAWN_PATH_ROOM]) {
    uint32_t size = 1;
    for (svs_id rest = id; rest > 0; rest /= 10) size++;
    path[0] = '#';
    path[size] = 0;
    for (uint32_t i = size - 1; i > 0; i--, id /= 10) path[i] = (char)('0' + (id % 10));
    return size;
}

static svs_id placed_id(uint64_t scene_hash, svs_span path) {
    return svs__hash(path.data, path.size, scene_hash) | PLACED_ID_BIT;
}

svs_id svs_placed_id(const char *scene, const char *path) {
    if (!scene || !path) return 0;
    return placed_id(svs__hash(scene, strlen(scene), 0), (svs_span){path, strlen(path)});
}

svs_id svs__path_id(const svs_scene *scene, svs_span path) {
    svs_id id;
    return svs__is_spawn_path(path, &id) ? id : placed_id(scene->name_hash, path);
}

// ---- The index ----------------------------------------------------------------------------------

// The scene's address is mixed in, so that a file cannot bring ids that collide.
static uint32_t hash_id(const svs_scene *scene, svs_id id) {
    uint64_t mixed = (id ^ (uintptr_t)scene) * 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93;
    return (uint32_t)(mixed >> 32);
}

static uint32_t index_mask(const svs_scene *scene) { return (1U << scene->index_bits) - 1; }

// From `place` on, the first that is empty or has this hash's upper bits.
static uint32_t next_candidate(const svs_scene *scene, uint32_t hash, uint32_t place) {
    const uint32_t mask = index_mask(scene);
    while (scene->index[place & mask] && (scene->index[place & mask] ^ hash) > mask) place++;
    return place & mask;
}

// The id's place in the index, or the empty one where it belongs.
static uint32_t probe_index(const svs_scene *scene, svs_id id) {
    const uint32_t hash = hash_id(scene, id);
    for (uint32_t place = hash;; place++) {
        place = next_candidate(scene, hash, place);
        const uint32_t object = scene->index[place] & index_mask(scene);
        if (!object || svs__object(scene, object)->id == id) return place;
    }
}

static void index_object(svs_scene *scene, uint32_t object) {
    const svs_id id = svs__object(scene, object)->id;
    scene->index[probe_index(scene, id)] = (hash_id(scene, id) & ~index_mask(scene)) | object;
}

// Later entries shift back into the hole, so that no probe ends early.
static void unindex_object(svs_scene *scene, svs_id id) {
    const uint32_t mask = index_mask(scene);
    uint32_t hole = probe_index(scene, id);
    for (uint32_t i = (hole + 1) & mask; scene->index[i]; i = (i + 1) & mask) {
        const uint32_t home = hash_id(scene, svs__object(scene, scene->index[i] & mask)->id);
        if (((i - home) & mask) < ((i - hole) & mask)) continue;
        scene->index[hole] = scene->index[i];
        hole = i;
    }
    scene->index[hole] = 0;
}

// Objects enter the index only when a search needs them, in a loop that can fetch ahead.
static void update_index(svs_scene *scene) {
    enum { AHEAD = 16 };
    if (scene->indexed == 0)
        memset(scene->index, 0, ((size_t)index_mask(scene) + 1) * sizeof *scene->index);
    for (uint32_t object = scene->indexed + 1; object <= scene->objects.count; object++) {
        if (object + AHEAD <= scene->objects.count) {
            const uint32_t hash = hash_id(scene, svs__object(scene, object + AHEAD)->id);
            __builtin_prefetch(&scene->index[hash & index_mask(scene)], 1);
        }
        if (svs__object(scene, object)->fate != FATE_UNUSED) index_object(scene, object);
    }
    scene->indexed = (uint32_t)scene->objects.count;
}

uint32_t svs__find_object(svs_scene *scene, svs_id id) {
    if (scene->objects.count == 0) return 0;
    if (scene->indexed < scene->objects.count) update_index(scene);
    return scene->index[probe_index(scene, id)] & index_mask(scene);
}

void svs__fetch_index(const svs_scene *scene, svs_id id) {
    if (scene->indexed) __builtin_prefetch(&scene->index[hash_id(scene, id) & index_mask(scene)]);
}

// Most objects have the same number in every column, so nothing here waits for anything else.
void svs__fetch_object(const svs_scene *scene, svs_id id) {
    if (!scene->indexed) return;
    const uint32_t hash = hash_id(scene, id);
    const uint32_t object = scene->index[next_candidate(scene, hash, hash)] & index_mask(scene);
    if (!object) return;
    __builtin_prefetch(svs__object(scene, object));
    __builtin_prefetch(&svs__object(scene, object)->fate);
    for (size_t i = 0; i < svs__min(scene->columns.count, 4); i++) {
        const scene_column *column = &scene->columns.items[i];
        const uint32_t link = column->first_link + object - 1;
        if (object > column->rows.count || !link || link > scene->links.count) continue;
        __builtin_prefetch(svs__link(scene, link));
        __builtin_prefetch(svs__row_state(column, object).data);
        __builtin_prefetch((char *)svs__row(column, object) + column->row_size - 1);
    }
}

bool svs__reserve_objects(svs_scene *scene, size_t extra) {
    if (extra > MOST_SCENE_ITEMS - scene->objects.count) return false;
    const size_t wanted = scene->objects.count + extra;
    if (wanted > scene->objects.capacity &&
        !LIST_RESERVE(&scene->allocator, &scene->objects, extra)) {
        return false;
    }
    const size_t needed = wanted / 3 * 4;
    if (scene->index && needed + 4 < index_mask(scene)) return true;

    unsigned bits = 5;
    while (((size_t)1 << bits) <= needed + 5) bits++;
    size_t size;
    if (ckd_mul(&size, (size_t)1 << bits, sizeof *scene->index)) return false;
    uint32_t *index = svs__allocate(&scene->allocator, size);
    if (!index) return false;
    svs__release(&scene->allocator, scene->index);
    scene->index = index;
    scene->index_bits = bits;
    scene->indexed = 0;
    return true;
}

// ---- Adding and removing ------------------------------------------------------------------------

uint32_t svs__add_placed(svs_scene *scene, svs_id id, svs_span path) {
    if (path.size > UINT32_MAX || !svs__reserve_objects(scene, 1)) return 0;
    scene->objects.items[scene->objects.count++] =
        (scene_object){.id = id, .path = (char *)path.data, .path_size = (uint32_t)path.size};
    return (uint32_t)scene->objects.count;
}

static const char *intern_prefab(svs_scene *scene, const char *prefab) {
    const size_t size = strlen(prefab);
    const map_entry *known = svs__map_find(&scene->prefabs, prefab, size);
    if (known) return known->key;
    const char *copy = svs__copy_bytes(svs_arena_allocator(scene->arena), prefab, size);
    bool added;
    return copy && svs__map_insert(&scene->prefabs, copy, size, &added) ? copy : nullptr;
}

static char *new_spawn_path(svs_scene *scene) {
    return svs__allocate(svs_arena_allocator(scene->arena), SPAWN_PATH_ROOM);
}

// Reusing places and their paths keeps a scene that spawns bullets for hours from growing.
static uint32_t take_spawn_place(svs_scene *scene) {
    const uint32_t unused = scene->unused_object;
    if (unused) {
        scene->unused_object = svs__object(scene, unused)->first_link;
        return unused;
    }
    char *path = new_spawn_path(scene);
    if (!path || !svs__reserve_objects(scene, 1)) return 0;
    scene->objects.items[scene->objects.count++] = (scene_object){.path = path};
    return (uint32_t)scene->objects.count;
}

uint32_t svs__add_spawned(svs_scene *scene, svs_id id, const char *prefab) {
    prefab = intern_prefab(scene, prefab);
    if (!prefab) return 0;
    const uint32_t home = id & PLACED_ID_BIT ? svs__find_object(scene, id) : 0;
    const uint32_t number = home ? home : take_spawn_place(scene);
    if (!number) return 0;
    scene_object *object = svs__object(scene, number);
    char *path = home ? new_spawn_path(scene) : object->path;
    if (!path) return 0;
    *object = (scene_object){.id = id,
                             .path = path,
                             .path_size = write_spawn_path(id, path),
                             .prefab = prefab,
                             .fate = FATE_SPAWNED,
                             .came_back = home != 0};
    if (number <= scene->indexed) index_object(scene, number);
    return number;
}

void svs__remove_object(svs_scene *scene, uint32_t number, object_fate fate) {
    svs__drop_links(scene, number);
    scene_object *object = svs__object(scene, number);
    object->ticket = 0;
    object->owner = nullptr;
    scene->roster_changed = true;
    if (object->fate != FATE_SPAWNED || object->came_back) {
        object->fate = object->came_back ? FATE_MOVED : fate;
        object->came_back = false;
        return;
    }
    if (number <= scene->indexed) unindex_object(scene, object->id);
    object->fate = FATE_UNUSED;
    object->first_link = scene->unused_object;
    scene->unused_object = number;
}

// ---- Handles ------------------------------------------------------------------------------------

uint32_t svs__registered(const svs_scene *scene, svs_object handle) {
    const uint32_t object = (uint32_t)handle;
    const uint32_t ticket = (uint32_t)(handle >> 32);
    if (!object || !ticket || object > scene->objects.count) return 0;
    return svs__object(scene, object)->ticket == ticket ? object : 0;
}

svs_status svs__check_object(const svs_scene *scene, svs_object handle, uint32_t *object,
                             svs_error *error) {
    TRY(svs__check_scene(scene, error));
    *object = svs__registered(scene, handle);
    if (*object) return SVS_OK;
    return svs_fail(error, SVS_MISUSE,
                    "this object is not registered in scene \"%s\": it was unregistered, destroyed "
                    "or moved, or its handle is from another scene",
                    scene->name);
}
