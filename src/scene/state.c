// Copying state between the game's components and their rows.
#include "scene/scene.h"

#include "value/access.h"

struct svs_snapshot {
    svs_scene *scene;
    uint32_t link;
};

// Names the place as the tool would: scene/chest/cave.objects["chest 1"].state
static svs_status in_link(svs_status status, const svs_scene *scene, uint32_t number,
                          svs_error *error) {
    if (status == SVS_OK) return SVS_OK;
    const scene_link *link = svs__link(scene, number);
    svs__in_field(status, "state", error);
    svs__in_field(status, svs__object(scene, link->object)->path, error);
    svs__in_field(status, "objects", error);
    return svs__in_field(status, scene->columns.items[link->column].key, error);
}

static scene_column *link_column(const svs_scene *scene, const scene_link *link) {
    return &scene->columns.items[link->column];
}

static const scene_binder *link_binder(const svs_scene *scene, const scene_link *link) {
    return link->binder ? &link_column(scene, link)->binders.items[link->binder - 1] : nullptr;
}

static svs_status copy_state(const svs_scene *scene, const flat_copy *plan, svs_value from,
                             svs_value to, bool replace, svs_error *error) {
    if (plan) {
        const bool copied = svs__flat_copy(plan, from.data, to.data, &scene->allocator, replace);
        return copied ? SVS_OK : svs__no_memory(error);
    }
    const svs_read_options options = {.allocator = &scene->allocator,
                                      .limits = *svs__slot_limits(scene->world->slot),
                                      .replace = replace};
    return svs_copy(from, to, &options, error);
}

// ---- Into a row ---------------------------------------------------------------------------------

// Either copy checks the value, so that no row ever holds what would make every later save fail.
static svs_status state_into_row(svs_scene *scene, uint32_t number, svs_value state,
                                 svs_error *error) {
    scene_link *link = svs__link(scene, number);
    scene_column *column = link_column(scene, link);
    const scene_binder *binder = link_binder(scene, link);
    const flat_copy *plan =
        binder && binder->is_flat && state.type == binder->type ? &binder->plan : nullptr;
    const bool is_new = !link->row;
    if (!is_new) {
        const svs_value old = svs__row_state(column, link->row);
        if (plan ? svs__flat_same(plan, state.data, old.data) : svs_equal(state, old))
            return SVS_OK;
    }
    if (plan && !svs__flat_valid(plan, state.data)) plan = nullptr; // The general copy says why.
    if (is_new && !svs__add_row(scene, number)) return svs__no_memory(error);

    scene_row *row = svs__row(column, link->row);
    const svs_status status =
        copy_state(scene, plan, state, svs__row_state(column, link->row), row->on_heap, error);
    if (status == SVS_OK) {
        row->on_heap = column->owns_memory;
        column->changed = true;
    } else if (is_new) {
        svs__drop_row(scene, link);
    }
    return status;
}

svs_status svs__write_state(svs_scene *scene, uint32_t link, svs_value state, svs_error *error) {
    if (!state.type || !state.data) return svs_fail(error, SVS_MISUSE, "the state is null");
    return in_link(state_into_row(scene, link, state, error), scene, link, error);
}

svs_status svs_snapshot_put(svs_snapshot *snapshot, svs_value state, svs_error *error) {
    if (!snapshot || !state.type || !state.data) {
        return svs_fail(error, SVS_MISUSE, "svs_snapshot_put needs a snapshot and a state");
    }
    if (!snapshot->scene->world) return SVS_OK;
    return state_into_row(snapshot->scene, snapshot->link, state, error);
}

// ---- To and from the game -----------------------------------------------------------------------

static svs_status call_component(svs_scene *scene, uint32_t number, bool restore,
                                 svs_error *error) {
    const scene_link *link = svs__link(scene, number);
    const scene_binder *binder = link_binder(scene, link);
    scene_world *world = scene->world;
    svs_error cause;
    cause.status = SVS_OK;
    scene->calling++;
    world->copying = true;
    svs_status status;
    if (restore) {
        const svs_value state = svs__row_state(link_column(scene, link), link->row);
        status = binder->restore(link->data, state.data, &cause);
    } else {
        status = binder->snapshot(link->data, &(svs_snapshot){scene, number}, &cause);
    }
    world->copying = false;
    scene->calling--;
    TRY(svs__callback_result(status, &cause, error));
    return svs__check_scene(scene, error);
}

svs_status svs__snapshot_link(svs_scene *scene, uint32_t number, svs_error *error) {
    const scene_link *link = svs__link(scene, number);
    const scene_binder *binder = link_binder(scene, link);
    svs_status status = SVS_OK;
    if (binder && binder->is_struct) {
        status = state_into_row(scene, number, (svs_value){binder->type, link->data, 0}, error);
    } else if (binder && binder->snapshot) {
        status = call_component(scene, number, false, error);
    }
    return in_link(status, scene, number, error);
}

static svs_status restore_struct(const svs_scene *scene, scene_link *link, svs_error *error) {
    const scene_binder *binder = link_binder(scene, link);
    const svs_value state = svs__row_state(link_column(scene, link), link->row);
    TRY(copy_state(scene, binder->is_flat ? &binder->plan : nullptr, state,
                   (svs_value){binder->type, link->data, 0}, binder->replace || link->restored,
                   error));
    link->restored = true;
    return SVS_OK;
}

svs_status svs__restore_link(svs_scene *scene, uint32_t number, svs_error *error) {
    scene_link *link = svs__link(scene, number);
    const scene_binder *binder = link_binder(scene, link);
    if (!binder || !link->row) return SVS_OK;
    svs_status status = SVS_OK;
    if (binder->is_struct) {
        status = restore_struct(scene, link, error);
    } else if (binder->restore) {
        status = call_component(scene, number, true, error);
    }
    return in_link(status, scene, number, error);
}
