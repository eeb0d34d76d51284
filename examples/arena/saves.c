// Everything about saving. The run is one entry of the slot, and each area is a scene.
#include "saves.h"

#include "game.h"

#include <savestone/savestone.h>
#include <stdio.h>

SVS_STRUCT(Vector, SVS_FIELD(x), SVS_FIELD(y));
SVS_ENUM(Area, COURTYARD, CRYPT);
SVS_ENUM(Breed, CRAWLER, WISP, BRUTE);
SVS_ENUM(Life, ALIVE, DYING);
SVS_STRUCT(Player, SVS_FIELD_OF(position, Vector), SVS_FIELD(facing), SVS_FIELD(health),
           SVS_FIELD(reload));
SVS_STRUCT(Enemy, SVS_FIELD_OF(breed, Breed), SVS_FIELD_OF(life, Life),
           SVS_FIELD_OF(position, Vector), SVS_FIELD(facing), SVS_FIELD(health), SVS_FIELD(timer));
SVS_STRUCT(Prop, SVS_FIELD(health)); // The rest is the level's, so a designer may still move it.
SVS_STRUCT(Bolt, SVS_FIELD_OF(position, Vector), SVS_FIELD(angle));
SVS_STRUCT(Run, SVS_FIELD_OF(area, Area), SVS_FIELD_OF(player, Player),
           SVS_LIST(bolts, bolt_count, Bolt), SVS_FIELD(score), SVS_FIELD(nests_burnt),
           SVS_FIELD(seconds), SVS_FIELD(next_spawn), SVS_FIELD(dice));

static svs_store *store;
static svs_slot *slot;
static svs_scene *scene;
static svs_object enemy_objects[MOST_ENEMIES], prop_objects[MOST_PROPS];
static bool held, exiting;
static uint32_t unanswered; // Saves that were asked for and have not ended.
static svs_error failure;

static bool succeeded(svs_status status) {
    if (status != SVS_OK) canvas_say(failure.message);
    return status == SVS_OK;
}

// For calls that change the slot at once and then save it, which in a browser ends in an event.
static bool started(svs_status status) {
    unanswered += status == SVS_PENDING;
    return status == SVS_PENDING || succeeded(status);
}

// ---- Scenes -------------------------------------------------------------------------------------

static svs_status register_enemy(Enemy *enemy, svs_id id, svs_error *error) {
    const svs_component body = {.name = "enemy", .value = SVS_AS(Enemy, enemy)};
    const svs_object_options object = {
        .prefab = "enemy", .id = id, .components = &body, .component_count = 1};
    svs_registration found = {};
    const svs_status status = svs_scene_register(scene, &object, &found, error);
    enemy_objects[enemy - world.enemies] = found.object;
    return status;
}

static svs_status register_prop(Prop *prop) {
    const svs_component state = {.name = "prop", .value = SVS_AS(Prop, prop)};
    const svs_object_options object = {
        .path = prop->name, .components = &state, .component_count = 1};
    svs_registration found = {};
    const svs_status status = svs_scene_register(scene, &object, &found, &failure);
    prop_objects[prop - world.props] = found.object;
    if (found.origin == SVS_DESTROYED) prop->name = nullptr;
    return status;
}

static svs_status respawn([[maybe_unused]] void *context, [[maybe_unused]] svs_scene *into,
                          const svs_spawn *spawn, svs_error *error) {
    Enemy *enemy = make_enemy();
    return enemy ? register_enemy(enemy, spawn->id, error) : SVS_OK;
}

static svs_status enter_area(void) {
    svs_status status = svs_scene_close(scene, &failure);
    scene = nullptr;
    if (status != SVS_OK) return status;
    build_area();
    scene = svs_scene_open(slot, area_name(world.run.area), &(svs_scene_options){.spawn = respawn},
                           &failure);
    if (!scene) return failure.status;
    for (size_t i = 0; status == SVS_OK && i < MOST_PROPS; i++)
        if (world.props[i].name) status = register_prop(&world.props[i]);
    return status == SVS_OK ? svs_scene_restore(scene, 0, nullptr, &failure) : status;
}

void on_enemy_spawned(Enemy *enemy) { succeeded(register_enemy(enemy, 0, &failure)); }

void on_enemy_gone(Enemy *enemy) {
    succeeded(svs_object_destroy(scene, enemy_objects[enemy - world.enemies], &failure));
}

void on_prop_gone(Prop *prop) {
    succeeded(svs_object_destroy(scene, prop_objects[prop - world.props], &failure));
    if (prop->kind == NEST) svs_autosave_now(slot);
}

void on_gate_crossed(void) {
    if (succeeded(enter_area())) svs_autosave_now(slot);
}

// ---- Starting, loading and saving ---------------------------------------------------------------

static svs_status put_summary(svs_slot *into, [[maybe_unused]] void *context, svs_error *error) {
    const Run *run = &world.run;
    char title[96];
    snprintf(title, sizeof title, "%s · score %d · enemies %d · %d:%02d", area_name(run->area),
             run->score, count_enemies(), (int)run->seconds / 60, (int)run->seconds % 60);
    const svs_summary summary = {
        .title = title, .scene = area_name(run->area), .play_seconds = run->seconds};
    return svs_put_summary(into, &summary, error);
}

// Makes the world what the slot holds.
static bool read_world(void) {
    start_run();
    const svs_value run = SVS_AS(Run, &world.run);
    const svs_status got = svs_get(slot, "run", run, &failure);
    const svs_autosave_options autosave = {.interval = 5, .collect = put_summary};
    return (got == SVS_ABSENT || succeeded(got)) && succeeded(enter_area()) &&
           succeeded(svs_bind(slot, "run", run, &failure)) &&
           succeeded(svs_autosave_start(slot, &autosave, &failure));
}

bool new_game(void) {
    if (!started(svs_slot_new_game(slot, &failure)) || !read_world()) return false;
    svs_autosave_now(slot);
    return true;
}

bool load_last_save(void) { return succeeded(svs_slot_revert(slot, &failure)) && read_world(); }

bool load_checkpoint(void) {
    return started(svs_slot_restore_stable(slot, &failure)) && read_world();
}

bool save_game(void) {
    exiting = succeeded(svs_save_async(slot, nullptr, &failure));
    unanswered += exiting;
    return exiting;
}

void allow_autosave(bool allowed) {
    if (allowed && held) svs_autosave_release(slot);
    if (!allowed && !held) svs_autosave_hold(slot);
    held = !allowed;
}

void flush_saves(void) {
    const svs_status status = store ? svs_store_flush(store, &failure) : SVS_OK;
    if (status != SVS_PENDING) succeeded(status);
}

const char *last_save(void) {
    return svs_has(slot, "run") ? svs_slot_info(slot)->summary.title : nullptr;
}

// ---- The store ----------------------------------------------------------------------------------

void open_saves(bool anew) {
    svs_slot_close(slot);
    held = false;
    if (!store) store = svs_store_open(&(svs_store_options){.game = "Arena"}, &failure);
    const svs_slot_options options = {.new_game = anew};
    slot = store ? svs_slot_open_async(store, "arena", &options, &failure) : nullptr;
    if (!slot) canvas_say(failure.message);
}

static News end_of_save(const svs_event *event) {
    unanswered -= event->requests;
    if (!exiting || unanswered > 0) return NO_NEWS;
    exiting = false;
    return event->status == SVS_OK ? SAVE_DONE : SAVE_FAILED;
}

static News news_of(const svs_event *event) {
    char text[160];
    if (event->error) canvas_say(event->error->message);
    switch (event->kind) {
    case SVS_EVENT_OPENED:
        if (event->status == SVS_DAMAGED || event->status == SVS_NEWER) return SAVES_UNREADABLE;
        return event->status == SVS_OK ? SAVES_READY : SAVES_OUT_OF_REACH;
    case SVS_EVENT_SAVED:
        snprintf(text, sizeof text, "%s: %s", event->stable ? "Checkpoint saved" : "Autosaved",
                 svs_slot_info(slot)->summary.title);
        if (*svs_slot_info(slot)->summary.title) canvas_say(text);
        return end_of_save(event);
    case SVS_EVENT_SAVE_FAILED: return end_of_save(event);
    default: return NO_NEWS;
    }
}

News poll_saves(void) {
    News news = NO_NEWS;
    for (svs_event event; news == NO_NEWS && store && svs_store_poll(store, &event);)
        news = news_of(&event);
    return news;
}
