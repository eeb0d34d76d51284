/// Scenes: objects that keep their state while the player is elsewhere, and across restarts.
///
///     svs_scene *cave = svs_scene_open(slot, "cave", nullptr, &error);
///
///     svs_registration found;
///     svs_scene_register(cave, &(svs_object_options){
///         .path = "chest 1",
///         .components = &(svs_component){.name = "chest", .value = SVS_AS(Chest, &chest)},
///         .component_count = 1}, &found, &error);            // `chest` is restored now
///     if (found.origin == SVS_DESTROYED) remove_from_level(&chest);
///
///     chest.open = true;
///     svs_save(slot, nullptr, &error);                       // takes in every open scene
///     svs_scene_close(cave, &error);                         // keeps the state for the next visit
///
/// Saved state that no object asks for is kept. Use a scene on the thread that uses its slot. The
/// types of components must last until both the scene and the slot are closed.
///
/// A component is saved in the entry `scene/COMPONENT/SCENE`: a struct whose field `objects` is a
/// map of {`path`, `state`}. So svs_amend_each with "scene/chest/" migrates every scene's chests.
#ifndef SAVESTONE_SCENE_H
#define SAVESTONE_SCENE_H

#include <savestone/store.h>

typedef struct svs_scene svs_scene;

/// Names one object of a slot for good, even if it moves: what to save as a reference. 0 is none.
typedef uint64_t svs_id;

/// A handle for one registration; 0 is none. One that has ended is refused with SVS_MISUSE.
typedef uint64_t svs_object;

// ---- Opening and closing ------------------------------------------------------------------------

/// A spawned object that is saved and not yet re-created.
typedef struct svs_spawn {
    const char *prefab; ///< Lasts until the scene is closed.
    svs_id id;
} svs_spawn;

typedef struct svs_scene_options {
    /// For svs_scene_restore: makes the object and registers it with `spawn->id`. An object that
    /// it leaves unregistered, such as a removed mod's, stays saved.
    svs_status (*spawn)(void *context, svs_scene *scene, const svs_spawn *spawn, svs_error *error);
    void *context;
    const void *reserved[4];
} svs_scene_options;

/// Several scenes may be open, but each only once (SVS_EXISTS). Any name will do.
SVS_CHECKED_API svs_scene *svs_scene_open(svs_slot *slot, const char *name,
                                          const svs_scene_options *options, svs_error *error);

/// Unregisters the objects that are left, so their memory must still be there, and stages the scene
/// for the next save. Unless called from one of its own callbacks, it closes the scene even on
/// failure: a component that could not be read keeps its earlier state. Accepts null.
SVS_API svs_status svs_scene_close(svs_scene *scene, svs_error *error);

/// Whether the slot was reverted, restored, started anew or closed, or the scene reset, since it
/// was opened. A stale scene never reads its objects or writes anything: unregistering, detaching,
/// destroying and closing do nothing and succeed, and other calls are SVS_MISUSE.
SVS_API bool svs_scene_is_stale(const svs_scene *scene);

/// Forgets a scene's state, so that its objects are fresh again and its spawned ones gone. Objects
/// that moved out and still exist stay where they are. If the scene is open it becomes stale.
SVS_CHECKED_API svs_status svs_scene_reset(svs_slot *slot, const char *name, svs_error *error);

// ---- Registering --------------------------------------------------------------------------------

/// Where a snapshot callback puts its state.
typedef struct svs_snapshot svs_snapshot;
SVS_CHECKED_API svs_status svs_snapshot_put(svs_snapshot *snapshot, svs_value state,
                                            svs_error *error);

/// A part of an object's state, in one of three forms:
/// - `value`: a struct that stays in place while it is registered, and is read at each save.
/// - `type`, `snapshot` and `restore`: callbacks, which may not change the scene or save the slot.
/// - `type` alone: the game calls svs_object_put and svs_object_get when it likes.
typedef struct svs_component {
    const char *name; ///< Stands for one type. It may not hold '/' or start with '#'.
    svs_value value;
    const svs_type *type;
    svs_status (*snapshot)(void *context, svs_snapshot *snapshot, svs_error *error);
    /// `state` is a value of `type`, lent for the call. Not called if nothing is saved.
    svs_status (*restore)(void *context, const void *state, svs_error *error);
    void *context;
    /// Restoring `value` frees the lists and strings that it held, as svs_reload does. Otherwise it
    /// overwrites them, as svs_get does.
    bool replace;
    const void *reserved[2];
} svs_component;

/// Set one of `path`, `prefab` and `id`.
typedef struct svs_object_options {
    const char *path;   ///< For an object that the level places: unique in its scene.
    const char *prefab; ///< For a new spawned object: what to re-create it from.
    svs_id id;          ///< For a spawned object that is saved. `prefab` is then ignored.
    const svs_component *components;
    size_t component_count;
    void *owner; ///< The game's own object, for svs_scene_find and `resolve`.
    /// Turns saved ids into pointers with svs_scene_find. svs_scene_restore calls it once all
    /// objects exist, and again when more have registered if it looked for one in vain.
    svs_status (*resolve)(void *owner, svs_scene *scene, svs_error *error);
    const void *reserved[3];
} svs_object_options;

/// The numbers never change.
typedef enum svs_origin : int32_t {
    SVS_FRESH = 0,     ///< Nothing is saved for these components, which are untouched.
    SVS_RESTORED = 1,  ///< The components that have saved state now hold it.
    SVS_DESTROYED = 2, ///< It was destroyed or moved away. It is not registered: remove it.
} svs_origin;

typedef struct svs_registration {
    svs_object object;
    svs_id id;
    svs_origin origin;
} svs_registration;

/// Restores the components at once, in the order given, however late the call. SVS_EXISTS if the
/// object is registered already. After a failure it is not registered, so its saved state is safe.
SVS_CHECKED_API svs_status svs_scene_register(svs_scene *scene, const svs_object_options *options,
                                              svs_registration *registration, svs_error *error);

/// svs_scene_register for each of `count` objects, which is faster where a large scene's objects
/// come in another order than on the last visit. It stops at a failure, and leaves the
/// registrations from there on zero.
SVS_CHECKED_API svs_status svs_scene_register_all(svs_scene *scene,
                                                  const svs_object_options *objects, size_t count,
                                                  svs_registration *registrations,
                                                  svs_error *error);

/// Keeps the object's state as it is now, and lets go of its memory even on failure.
SVS_API svs_status svs_object_unregister(svs_scene *scene, svs_object object, svs_error *error);

/// Unregisters the object and drops its state. It stays gone. On failure nothing has changed.
SVS_CHECKED_API svs_status svs_object_destroy(svs_scene *scene, svs_object object,
                                              svs_error *error);

/// Unregisters the object and moves it, with its id and all its state, to another scene, open or
/// not. There it is a spawned object to re-create from `prefab`; null keeps the one that it has.
/// On failure it has not moved.
SVS_CHECKED_API svs_status svs_object_move(svs_scene *scene, svs_object object, const char *to,
                                           const char *prefab, svs_error *error);

// ---- Single components --------------------------------------------------------------------------

/// Adds a component to a registered object and restores it. `origin` may be null.
SVS_CHECKED_API svs_status svs_object_attach(svs_scene *scene, svs_object object,
                                             const svs_component *component, svs_origin *origin,
                                             svs_error *error);
/// Lets go of a component, and either keeps its state as it is now or, with `forget`, drops it.
SVS_API svs_status svs_object_detach(svs_scene *scene, svs_object object, const char *component,
                                     bool forget, svs_error *error);

/// Copies `state` into an attached component that has only a type.
SVS_CHECKED_API svs_status svs_object_put(svs_scene *scene, svs_object object,
                                          const char *component, svs_value state, svs_error *error);
/// Views the state that an attached component last had, or gives SVS_ABSENT. Read it, or copy it
/// with svs_copy, before the next call on the scene or its slot.
SVS_CHECKED_API svs_status svs_object_get(svs_scene *scene, svs_object object,
                                          const char *component, svs_value *state,
                                          svs_error *error);

// ---- Spawned objects and references -------------------------------------------------------------

/// Call it once the placed objects are registered. It re-creates the spawned objects, oldest first,
/// and then calls each `resolve` in the order of registration.
///
/// With `microseconds` above zero it stops when they are used up and gives SVS_PENDING: call it
/// again next frame. `progress` (which may be null) rises from 0 to 1. Saving meanwhile is safe.
/// A callback's failure is returned, and the next call goes on with the next object.
SVS_CHECKED_API svs_status svs_scene_restore(svs_scene *scene, uint32_t microseconds,
                                             float *progress, svs_error *error);

/// Instead of the `spawn` callback: gives each saved spawned object once, then false.
SVS_API bool svs_scene_next_spawn(svs_scene *scene, svs_spawn *spawn);

/// The `owner` of a registered object, in this scene or another open one. Null for one that is
/// destroyed or not registered.
SVS_API void *svs_scene_find(svs_scene *scene, svs_id id);

/// The id of the object that a scene places at `path`, whether or not either is loaded.
SVS_API svs_id svs_placed_id(const char *scene, const char *path);

#endif // layer: scene
