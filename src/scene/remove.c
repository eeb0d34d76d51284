// The ways in which objects leave a scene: destroyed, moved, or all at once by a reset.
#include "scene/scene.h"

#include <string.h>

svs_status svs_object_destroy(svs_scene *scene, svs_object handle, svs_error *error) {
    if (svs_scene_is_stale(scene)) return SVS_OK;
    uint32_t object;
    TRY(svs__check_object(scene, handle, &object, error));
    TRY(svs__need_all_columns(scene, error));
    svs__remove_object(scene, object, FATE_DESTROYED);
    return SVS_OK;
}

// ---- Moving -------------------------------------------------------------------------------------

static svs_status carry_state(const scene_column *column, uint32_t row, svs_scene *to,
                              uint32_t arrival, svs_error *error) {
    size_t index;
    const svs_type *today = column->stored ? nullptr : column->type;
    TRY(svs__need_column(to, column->name, today, column->type, &index, error));
    // Neither of two old types knows the renames and initial values that lead to the other.
    const scene_column *target = &to->columns.items[index];
    if (target->stored && target->fingerprint != column->fingerprint) {
        return svs_fail(error, SVS_MISMATCH,
                        "the two scenes saved component \"%s\" with different types; attach it to "
                        "the object before the move, so that today's type is known",
                        column->name);
    }
    const uint32_t link = svs__need_link(to, arrival, index);
    if (!link) return svs__no_memory(error);
    return svs__write_state(to, link, svs__row_state(column, row), error);
}

static svs_status arrive(svs_scene *from, uint32_t object, svs_scene *to, const char *prefab,
                         svs_error *error) {
    const svs_id id = svs__object(from, object)->id;
    const uint32_t twin = svs__find_object(to, id);
    if (twin && svs__object(to, twin)->fate != FATE_MOVED) {
        return svs_fail(error, SVS_EXISTS, "scene \"%s\" has an object with this id already",
                        to->name);
    }
    if (!LIST_RESERVE(&to->allocator, &to->to_spawn, 1)) return svs__no_memory(error);
    const uint32_t arrival = svs__add_spawned(to, id, prefab);
    if (!arrival) return svs__no_memory(error);

    uint32_t number = svs__object(from, object)->first_link;
    for (; number; number = svs__link(from, number)->next) {
        const scene_link *link = svs__link(from, number);
        if (!link->row) continue;
        const svs_status status =
            carry_state(&from->columns.items[link->column], link->row, to, arrival, error);
        if (status == SVS_OK) continue;
        svs__remove_object(to, arrival, FATE_MOVED);
        return status;
    }
    to->to_spawn.items[to->to_spawn.count++] = id;
    to->roster_changed = true;
    return SVS_OK;
}

svs_status svs_object_move(svs_scene *scene, svs_object handle, const char *to, const char *prefab,
                           svs_error *error) {
    uint32_t object;
    TRY(svs__check_object(scene, handle, &object, error));
    if (!to || strcmp(to, scene->name) == 0) {
        return svs_fail(error, SVS_MISUSE, "an object must move to another scene than \"%s\"",
                        scene->name);
    }
    if (!prefab) prefab = svs__object(scene, object)->prefab;
    if (!prefab) {
        return svs_fail(error, SVS_MISUSE,
                        "scene \"%s\" does not place \"%s\", so the move needs a prefab to "
                        "re-create it from",
                        to, svs__object(scene, object)->path);
    }
    TRY(svs__need_all_columns(scene, error));
    TRY(svs__snapshot_object(scene, object, error));
    svs_scene *target;
    TRY(svs__load_scene(scene->world, to, &target, error));
    TRY(arrive(scene, object, target, prefab, error));
    svs__remove_object(scene, object, FATE_MOVED);
    return SVS_OK;
}

// ---- Resetting ----------------------------------------------------------------------------------

static svs_status remove_entry(void *slot, const char *key, [[maybe_unused]] svs_span component,
                               svs_error *error) {
    return svs_remove(slot, key, error);
}

svs_status svs_scene_reset(svs_slot *slot, const char *name, svs_error *error) {
    if (!name) return svs_fail(error, SVS_MISUSE, "the scene's name is null");
    scene_world *world;
    TRY(svs__scene_world(slot, &world, error));
    // The rosters must say where each object is now.
    TRY(svs__stage_scenes(world, error));

    const size_t group = svs__slot_begin_group(slot);
    svs_status status = svs__each_component(world, name, remove_entry, slot, error);
    if (status == SVS_OK) status = svs__reset_roster(world, name, error);
    TRY(svs__slot_end_group(slot, group, status));

    svs_scene *scene = svs__loaded_scene(world, name);
    if (scene) svs__retire_scene(scene);
    return SVS_OK;
}
