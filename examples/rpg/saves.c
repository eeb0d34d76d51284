// The hero is one entry, bound to the slot. Each area is a scene, and each thing in it an object.
#include "game.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

SVS_ENUM(AreaId, VILLAGE, FOREST, MINE, LAIR);
SVS_STRUCT(Stack, SVS_FIELD(item, .row_of = "items"), SVS_FIELD(count));
SVS_STRUCT(Hero, SVS_FIELD_OF(area, AreaId), SVS_FIELD(x), SVS_FIELD(y), SVS_FIELD(level),
           SVS_FIELD(exp), SVS_FIELD(hp), SVS_FIELD(turns), SVS_FIELD(luck),
           SVS_LIST(bag, bag_count, Stack));

SVS_ENUM(ThingKind, MONSTER, CHEST, LOOT, DOG);
SVS_STRUCT(Thing, SVS_FIELD_OF(kind, ThingKind), SVS_FIELD(x), SVS_FIELD(y), SVS_FIELD(hp),
           SVS_FIELD(monster, .row_of = "monsters"), SVS_FIELD(item, .row_of = "items"),
           SVS_FIELD(tame));

// ---- Things -------------------------------------------------------------------------------------

// Registering overwrites `thing` with its saved state, if it has any.
static svs_status add_thing(Game *game, Thing thing, svs_object_options object, svs_error *error) {
    Thing *place = game->things;
    while (place < game->things + MOST_THINGS && place->object) place++;
    if (place == game->things + MOST_THINGS)
        return svs_fail(error, SVS_TOO_LARGE, "the area is full");

    *place = thing;
    object.components = &(svs_component){.name = "thing", .value = SVS_AS(Thing, place)};
    object.component_count = 1;
    svs_registration found = {};
    const svs_status status = svs_scene_register(game->scene, &object, &found, error);
    place->object = found.object; // 0 for one that was destroyed, which leaves the place free.
    return status;
}

bool spawn_thing(Game *game, Thing thing) {
    return add_thing(game, thing, (svs_object_options){.prefab = "thing"}, &game->error) == SVS_OK;
}

bool destroy_thing(Game *game, Thing *thing) {
    if (svs_object_destroy(game->scene, thing->object, &game->error) != SVS_OK) return false;
    thing->object = 0;
    return true;
}

static svs_status respawn(void *game, [[maybe_unused]] svs_scene *scene, const svs_spawn *spawn,
                          svs_error *error) {
    return add_thing(game, (Thing){}, (svs_object_options){.id = spawn->id}, error);
}

// ---- Areas --------------------------------------------------------------------------------------

static bool leave_area(Game *game) {
    const svs_status status = svs_scene_close(game->scene, &game->error);
    game->scene = nullptr;
    memset(game->things, 0, sizeof game->things);
    return status == SVS_OK;
}

static bool enter_area(Game *game) {
    if (!leave_area(game)) return false;
    const svs_scene_options options = {.spawn = respawn, .context = game};
    game->scene = svs_scene_open(game->slot, areas[game->hero.area].name, &options, &game->error);
    if (!game->scene) return false;

    for (int y = 0; y < MAP_HEIGHT; y++) {
        for (int x = 0; x < MAP_WIDTH; x++) {
            Thing thing;
            if (!thing_on_map(game, x, y, &thing)) continue;
            char path[32];
            snprintf(path, sizeof path, "%d,%d", x, y);
            const svs_object_options object = {.path = path};
            if (add_thing(game, thing, object, &game->error) != SVS_OK) return false;
        }
    }
    return svs_scene_restore(game->scene, 0, nullptr, &game->error) == SVS_OK;
}

bool travel(Game *game, AreaId to) {
    const char gate = to > game->hero.area ? '<' : '>';
    game->hero.area = to;
    stand_by(game, gate);
    for (Thing *dog = game->things; dog < game->things + MOST_THINGS; dog++) {
        if (!dog->object || !dog->tame) continue;
        dog->x = game->hero.x;
        dog->y = game->hero.y + 1;
        if (svs_object_move(game->scene, dog->object, areas[to].name, "thing", &game->error) !=
            SVS_OK) {
            return false;
        }
    }
    return enter_area(game);
}

// ---- Slots --------------------------------------------------------------------------------------

static void say_notes(Game *game, const svs_report *report) {
    for (size_t i = 0; i < svs_report_count(report); i++) {
        say(game, "%s", svs_report_at(report, i)->message);
    }
}

bool reconcile(Game *game) {
    svs_report *report = svs_report_create(nullptr);
    const svs_status status =
        svs_slot_reconcile(game->slot, svs_tables_resolve, game->tables, report, &game->error);
    say_notes(game, report);
    svs_report_destroy(report);
    return status == SVS_OK;
}

// Runs before each save, to fill in what the load menu shows.
static svs_status put_summary(svs_slot *slot, void *context, svs_error *error) {
    const Hero *hero = &((const Game *)context)->hero;
    char title[48];
    snprintf(title, sizeof title, "Level %d, turn %d", hero->level, hero->turns);
    return svs_put_summary(slot, &(svs_summary){.title = title, .scene = areas[hero->area].name},
                           error);
}

static void show_save(Game *game, uint64_t generation, bool stable) {
    snprintf(game->save_status, sizeof game->save_status, "%s %" PRIu64,
             stable ? "stable save" : "snapshot", generation);
}

static bool read_slot(Game *game) {
    const svs_value hero = SVS_AS(Hero, &game->hero);
    const svs_status status = svs_get(game->slot, "hero", hero, &game->error);
    if (status != SVS_OK && status != SVS_ABSENT) return false;
    if (status == SVS_ABSENT) {
        new_hero(game);
        save_soon(game);
    }
    show_save(game, svs_slot_info(game->slot)->generation, svs_slot_info(game->slot)->stable);
    return reconcile(game) && enter_area(game);
}

static bool start_autosave(Game *game) {
    const svs_autosave_options options = {.interval = 15, .collect = put_summary, .context = game};
    return svs_bind(game->slot, "hero", SVS_AS(Hero, &game->hero), &game->error) == SVS_OK &&
           svs_autosave_start(game->slot, &options, &game->error) == SVS_OK;
}

static void close_slot(Game *game) {
    svs_slot_close(game->slot); // First, so that the scene is stale and closes without a write.
    game->slot = nullptr;
    leave_area(game);
}

bool load_game(Game *game, const char *name) {
    memset(game->log, 0, sizeof game->log);
    game->slot = svs_slot_open(game->store, name, &game->error);
    if (!game->slot) return false;
    say_notes(game, svs_slot_report(game->slot)); // Such as a recovery.
    if (start_autosave(game) && read_slot(game)) return true;
    close_slot(game);
    return false;
}

bool leave_game(Game *game) {
    // A hero who has fallen, or whose area failed to load, is not worth a snapshot.
    if (game->hero.hp <= 0 || !game->scene) svs_autosave_hold(game->slot);
    if (svs_store_flush(game->store, &game->error) != SVS_OK) return false;
    svs_store_poll(game->store, nullptr);
    close_slot(game);
    return true;
}

void save_soon(Game *game) { svs_autosave_now(game->slot); }

bool save_now(Game *game) {
    if (game->hero.hp <= 0) return true;
    if (svs_save(game->slot, nullptr, &game->error) != SVS_OK) return false;
    say(game, "Saved.");
    return true;
}

bool restore_stable(Game *game) {
    if (svs_slot_restore_stable(game->slot, &game->error) != SVS_OK) return false;
    say(game, "You wake at your last stable save.");
    return read_slot(game);
}

bool watch_saves(Game *game) {
    // Autosave runs only here, so a fallen hero is never saved.
    if (game->hero.hp <= 0) return false;
    bool news = false;
    for (svs_event event; svs_store_poll(game->store, &event); news = true) {
        if (event.kind == SVS_EVENT_SAVED) show_save(game, event.generation, event.stable);
        if (event.kind == SVS_EVENT_SAVE_FAILED) say(game, "Not saved: %s", event.error->message);
    }
    return news;
}
