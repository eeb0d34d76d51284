// A scene in memory is a table. It has an *object* for each path that it has heard of, and a
// *column* for each component that it has needed, whose rows are the entry's own value. A *link*
// joins an object to its row in a column and, while attached, to the game's memory.
//
// Entries are read when first needed and put only when they have changed, which is how state that
// the game never asks for survives.
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "save/observer.h"
#include "scene/flat_copy.h"

#include <savestone/scene.h>

/// Objects, links and rows are numbered from 1, so that 0 can mean none.
enum : uint32_t { MOST_SCENE_ITEMS = (1U << 30) - 1 };

/// Placed objects have this bit and a hash of their place; spawned ones count up from 1.
static constexpr svs_id PLACED_ID_BIT = 1ULL << 63;

/// The roster of a scene's spawned and vanished objects is stored as if it were this component.
#define SCENE_ROSTER "#objects"
#define SCENE_PREFIX "scene/"

typedef enum object_fate : uint8_t {
    FATE_PLACED,
    FATE_SPAWNED,
    FATE_DESTROYED,
    FATE_MOVED,
    FATE_UNUSED, ///< A spawned object that is gone. Its place waits for the next one.
} object_fate;

typedef struct scene_object {
    svs_id id;
    char *path; ///< For a spawned object "#" and its id, in a buffer that is reused with the place.
    const char *prefab;
    void *owner;
    uint32_t path_size;
    uint32_t ticket;     ///< The upper half of its handle; 0 unless it is registered.
    uint32_t first_link; ///< In an unused place, the next unused place.
    object_fate fate;
    bool came_back; ///< This scene placed it, it moved out, and now it is here as a spawned object.
} scene_object;

/// What the links of like components share.
typedef struct scene_binder {
    const svs_type *type;
    svs_status (*snapshot)(void *context, svs_snapshot *snapshot, svs_error *error);
    svs_status (*restore)(void *context, const void *state, svs_error *error);
    bool is_struct;
    bool replace;
    bool is_flat;
    flat_copy plan;
} scene_binder;

typedef struct scene_link {
    void *data; ///< The struct, or the context of the callbacks.
    uint32_t object;
    uint32_t row;  ///< 0 until there is state.
    uint32_t next; ///< Of the same object, or among the unused links.
    uint16_t column;
    uint16_t binder : 15;  ///< In the column, from 1; 0 while detached.
    uint16_t restored : 1; ///< The struct's lists came from the store's allocator.
} scene_link;

/// The start of each row. The state follows.
typedef struct scene_row {
    const char *path;
    uint32_t path_size;
    uint32_t link : 30;
    uint32_t on_heap : 1; ///< Its state's lists are not in the scene's arena.
    uint32_t dropped : 1;
} scene_row;

typedef struct scene_column {
    const char *name;
    const char *key;
    const svs_type *type;
    /// Set while no component has given today's type, and the stored one stands in for it.
    svs_schema *stored;
    svs_schema *schema; ///< Its root is the entry's type, which describes `rows`.
    uint64_t fingerprint;
    size_t row_size;
    size_t state_offset;
    svs_list rows;
    size_t capacity; ///< 0 while the rows are in the arena.
    size_t dropped;
    uint32_t first_link; ///< Of its first row when it was read. Only a hint.
    bool owns_memory;
    bool has_foreign;
    bool changed;
    LIST_OF(scene_binder) binders;
} scene_column;

/// A registered object that has a `resolve` callback.
typedef struct scene_resolver {
    svs_object object;
    svs_status (*resolve)(void *owner, svs_scene *scene, svs_error *error);
} scene_resolver;

typedef LIST_OF(scene_resolver) scene_resolvers;

/// What the scenes of one slot share.
typedef struct scene_world {
    slot_observer observer;
    svs_slot *slot;
    const svs_allocator *allocator;
    LIST_OF(svs_scene *) scenes;
    svs_id next_id; ///< 0 until a scene is read.
    bool next_id_changed;
    uint32_t last_ticket;
    bool copying; ///< A snapshot or restore callback is running.
    bool missed;  ///< svs_scene_find has come up empty.
} scene_world;

struct svs_scene {
    scene_world *world; ///< Null once the scene is stale.
    svs_allocator allocator;
    svs_arena *arena;
    const char *name;
    uint64_t name_hash;
    svs_scene_options options;
    bool open;        ///< If not, the world keeps it only until it has been staged.
    unsigned calling; ///< How many of its callbacks are running.

    LIST_OF(scene_object) objects;
    uint32_t unused_object;
    uint32_t last_registered;
    bool out_of_order; ///< That one did not follow the one before it.
    uint32_t
        *index; ///< By id: the upper bits of its hash, then `index_bits` of the object's number.
    unsigned index_bits;
    uint32_t indexed; ///< How many objects it covers. With none, its memory is not even cleared.
    hash_map prefabs;
    bool roster_changed;

    LIST_OF(scene_column) columns;
    bool has_all_columns;
    LIST_OF(scene_link) links;
    uint32_t unused_link;

    bool restoring; ///< svs_scene_restore has begun and not finished.
    LIST_OF(svs_id) to_spawn;
    size_t spawned;
    scene_resolvers to_resolve;
    size_t resolved;
    scene_resolvers unresolved;
    uint32_t unresolved_at; ///< The world's last ticket when the first of them missed.
};

// These addresses hold until something of their kind is added.

static inline scene_object *svs__object(const svs_scene *scene, uint32_t number) {
    return &scene->objects.items[number - 1];
}

static inline scene_link *svs__link(const svs_scene *scene, uint32_t number) {
    return &scene->links.items[number - 1];
}

static inline scene_row *svs__row(const scene_column *column, size_t number) {
    return (void *)((char *)column->rows.items + ((number - 1) * column->row_size));
}

static inline svs_value svs__row_state(const scene_column *column, size_t number) {
    return (svs_value){column->type, (char *)svs__row(column, number) + column->state_offset, 0};
}

// ---- scene.c ------------------------------------------------------------------------------------

/// Fails with SVS_MISUSE unless the scene may be changed now.
[[nodiscard]] svs_status svs__check_scene(const svs_scene *scene, svs_error *error);
/// The slot's world, which is made if need be.
[[nodiscard]] svs_status svs__scene_world(svs_slot *slot, scene_world **found, svs_error *error);
/// Null unless the scene is in memory.
svs_scene *svs__loaded_scene(const scene_world *world, const char *name);
/// The scene, open or not.
[[nodiscard]] svs_status svs__load_scene(scene_world *world, const char *name, svs_scene **loaded,
                                         svs_error *error);
/// Makes an open scene stale, and frees another.
void svs__retire_scene(svs_scene *scene);
/// Puts what has changed in each scene's rows and roster, without taking snapshots.
[[nodiscard]] svs_status svs__stage_scenes(scene_world *world, svs_error *error);
/// Passes on a callback's result. `cause` is the error that it was given, with its status cleared.
svs_status svs__callback_result(svs_status status, const svs_error *cause, svs_error *error);

// ---- keys.c -------------------------------------------------------------------------------------

/// `scene/COMPONENT/SCENE`, or null if out of memory.
[[nodiscard]] char *svs__scene_key(const svs_allocator *allocator, svs_span component,
                                   const char *scene);

typedef svs_status scene_entry_visitor(void *context, const char *key, svs_span component,
                                       svs_error *error);
/// Visits each of a scene's component entries, without looking at those of other scenes.
[[nodiscard]] svs_status svs__each_component(const scene_world *world, const char *scene,
                                             scene_entry_visitor *visit, void *context,
                                             svs_error *error);

// ---- objects.c ----------------------------------------------------------------------------------

/// The id that a path stands for in this scene.
svs_id svs__path_id(const svs_scene *scene, svs_span path);
/// Whether the path is a spawned object's, and if so its id.
bool svs__is_spawn_path(svs_span path, svs_id *id);
uint32_t svs__find_object(svs_scene *scene, svs_id id);
/// Out of order, each step from an id to its state misses the cache. These two start the loads.
void svs__fetch_index(const svs_scene *scene, svs_id id);
void svs__fetch_object(const svs_scene *scene, svs_id id);

/// svs__find_object, but it tries the object `likely` first. A level registers its objects in the
/// same order on each visit, and every column has them in that order, so the index is seldom
/// needed.
static inline uint32_t svs__guess_object(svs_scene *scene, svs_id id, uint32_t likely) {
    const scene_object *object =
        likely <= scene->objects.count ? svs__object(scene, likely) : nullptr;
    if (object && object->id == id && object->fate != FATE_UNUSED) return likely;
    svs__fetch_object(scene, id);
    return svs__find_object(scene, id);
}

[[nodiscard]] bool svs__reserve_objects(svs_scene *scene, size_t extra);
/// Adds an object whose id the scene lacks. `path` must last as long as the scene. Like the next,
/// it gives 0 if out of memory.
[[nodiscard]] uint32_t svs__add_placed(svs_scene *scene, svs_id id, svs_span path);
/// The scene may have the id only as an object that has moved out.
[[nodiscard]] uint32_t svs__add_spawned(svs_scene *scene, svs_id id, const char *prefab);
/// Drops an object's state. A placed one is remembered with `fate`; a spawned one is forgotten.
void svs__remove_object(svs_scene *scene, uint32_t number, object_fate fate);
/// The registered object that a handle stands for, or 0.
uint32_t svs__registered(const svs_scene *scene, svs_object handle);
/// The same after svs__check_scene, failing with SVS_MISUSE.
[[nodiscard]] svs_status svs__check_object(const svs_scene *scene, svs_object handle,
                                           uint32_t *object, svs_error *error);

// ---- roster.c -----------------------------------------------------------------------------------

/// Sorts items that start with an svs_id.
void svs__sort_by_id(void *items, size_t count, size_t size);
[[nodiscard]] svs_status svs__load_roster(svs_scene *scene, svs_error *error);
[[nodiscard]] svs_status svs__stage_roster(svs_scene *scene, svs_error *error);
/// Leaves in a scene's stored roster only the objects that moved out and still exist.
[[nodiscard]] svs_status svs__reset_roster(scene_world *world, const char *name, svs_error *error);

// ---- column.c -----------------------------------------------------------------------------------

/// The index of a column that is in memory, or the number of columns.
size_t svs__find_column(const svs_scene *scene, const char *name);
/// Finds or reads a column. With a null `type` the stored type will do, or if nothing is stored,
/// `fallback`, of which it keeps a copy.
[[nodiscard]] svs_status svs__need_column(svs_scene *scene, const char *name, const svs_type *type,
                                          const svs_type *fallback, size_t *index,
                                          svs_error *error);
[[nodiscard]] svs_status svs__need_all_columns(svs_scene *scene, svs_error *error);
/// Reads a column's entry again, as `type`. On failure the column is as it was.
[[nodiscard]] svs_status svs__reload_column(svs_scene *scene, size_t index, const svs_type *type,
                                            svs_error *error);
[[nodiscard]] svs_status svs__stage_column(svs_scene *scene, scene_column *column,
                                           svs_error *error);
void svs__free_column(svs_scene *scene, scene_column *column);

// ---- rows.c -------------------------------------------------------------------------------------

uint32_t svs__find_link(const svs_scene *scene, uint32_t object, size_t column);
/// Finds the link, or adds it after the object's others. 0 if out of memory.
[[nodiscard]] uint32_t svs__need_link(svs_scene *scene, uint32_t object, size_t column);
/// Drops the rows and links of an object.
void svs__drop_links(svs_scene *scene, uint32_t object);
/// Gives a link a blank row.
[[nodiscard]] bool svs__add_row(svs_scene *scene, uint32_t number);
void svs__drop_row(svs_scene *scene, scene_link *link);
/// Closes the gaps that dropped rows left, keeping the order so that patches stay small.
void svs__compact_rows(svs_scene *scene, scene_column *column);
void svs__free_rows(svs_scene *scene, scene_column *column);

// ---- state.c ------------------------------------------------------------------------------------

/// Copies `state` into the link's row. On failure the row is as it was.
[[nodiscard]] svs_status svs__write_state(svs_scene *scene, uint32_t link, svs_value state,
                                          svs_error *error);
/// These copy between a link's row and the game's component, and do nothing if it is detached.
[[nodiscard]] svs_status svs__snapshot_link(svs_scene *scene, uint32_t number, svs_error *error);
[[nodiscard]] svs_status svs__restore_link(svs_scene *scene, uint32_t number, svs_error *error);

// ---- register.c ---------------------------------------------------------------------------------

/// Takes a snapshot of each component, even after one has failed, and gives the first failure.
[[nodiscard]] svs_status svs__snapshot_object(svs_scene *scene, uint32_t object, svs_error *error);
/// Ends a registration without reading the object.
void svs__let_go(svs_scene *scene, uint32_t number);

// ---- restore.c ----------------------------------------------------------------------------------

/// Makes room for one more, first by dropping those whose objects are gone.
[[nodiscard]] bool svs__reserve_resolver(svs_scene *scene);
/// Lists every spawned object as still to be re-created.
[[nodiscard]] svs_status svs__list_spawns(svs_scene *scene, svs_error *error);
