// Spawned objects, references, and moving between scenes.
#include "fixture.h"

#include <stdio.h>

typedef struct {
    uint64_t target;
} Aim;

SVS_STRUCT(Aim, SVS_FIELD(target));

typedef struct Actor {
    Body body;
    Aim aim;
    struct Actor *target;
    svs_registration as;
    struct level *level;
} Actor;

typedef struct level {
    svs_scene *scene;
    Actor actors[64];
    size_t count;
    char log[256];
    int64_t milliseconds;
} level;

static void note(level *l, const char *what, const Actor *actor) {
    const size_t used = strlen(l->log);
    snprintf(l->log + used, sizeof l->log - used, "%s%d ", what, actor->body.hp);
    l->milliseconds++;
}

static svs_status resolve_actor(void *owner, svs_scene *scene, [[maybe_unused]] svs_error *error) {
    Actor *actor = owner;
    actor->target = svs_scene_find(scene, actor->aim.target);
    note(actor->level, "r", actor);
    return SVS_OK;
}

static Actor *add_actor(level *l, const char *path, const char *prefab, svs_id id, int hp) {
    Actor *actor = &l->actors[l->count++];
    *actor = (Actor){.body.hp = hp, .level = l};
    actor->as =
        REGISTER(l->scene, .path = path, .prefab = prefab, .id = id, .owner = actor,
                 .resolve = resolve_actor,
                 WITH(BODY(&actor->body), {.name = "aim", .value = SVS_AS(Aim, &actor->aim)}));
    return actor;
}

static Actor *place(level *l, const char *path, int hp) {
    return add_actor(l, path, nullptr, 0, hp);
}
static Actor *spawn(level *l, const char *prefab, int hp) {
    return add_actor(l, nullptr, prefab, 0, hp);
}

static svs_status respawn(void *context, [[maybe_unused]] svs_scene *scene, const svs_spawn *saved,
                          svs_error *error) {
    if (strcmp(saved->prefab, "modded") == 0) return SVS_OK;
    if (strcmp(saved->prefab, "cursed") == 0) return svs_fail(error, SVS_ABSENT, "no such prefab");
    note(context, saved->prefab, add_actor(context, nullptr, nullptr, saved->id, 0));
    return SVS_OK;
}

static void open_level(level *l, const game *g, const char *name) {
    *l = (level){};
    l->scene = svs_scene_open(g->slot, name, &(svs_scene_options){.spawn = respawn, .context = l},
                              &test_error);
    assert_non_null(l->scene);
}

static void restore(level *l) { ASSERT_OK(svs_scene_restore(l->scene, 0, nullptr, &test_error)); }

static void save_and_come_back(level *l, game *g, const char *name) {
    leave(l->scene);
    game_save(g);
    game_restart(g);
    open_level(l, g, name);
}

static void move(level *l, const Actor *actor, const char *to, const char *prefab) {
    ASSERT_OK(svs_object_move(l->scene, actor->as.object, to, prefab, &test_error));
}

TEST(spawned_objects_come_back_oldest_first_and_then_resolve) {
    game g = game_start();
    level l;
    open_level(&l, &g, "arena");
    const Actor *first = spawn(&l, "bat", 1);
    spawn(&l, "rat", 2);
    place(&l, "boss", 9);
    ASSERT_OK(svs_object_destroy(l.scene, first->as.object, &test_error));
    const svs_id newest = spawn(&l, "imp", 3)->as.id;

    save_and_come_back(&l, &g, "arena");
    place(&l, "boss", 0);
    restore(&l);
    assert_string_equal(l.log, "rat2 imp3 r9 r2 r3 ");
    assert_int_equal(l.actors[2].as.id, newest);
    leave(l.scene);
    game_end(&g);
}

TEST(the_id_of_a_destroyed_object_is_never_given_again) {
    game g = game_start();
    level l;
    open_level(&l, &g, "arena");
    const svs_registration old = spawn(&l, "bat", 1)->as;
    ASSERT_OK(svs_object_destroy(l.scene, old.object, &test_error));
    save_and_come_back(&l, &g, "town");
    assert_true(spawn(&l, "cat", 1)->as.id > old.id);
    leave(l.scene);
    game_end(&g);
}

TEST(v4_references_resolve_in_cycles_and_to_later_objects_and_to_null) {
    game g = game_start();
    level l;
    open_level(&l, &g, "arena");
    Actor *guard = place(&l, "guard", 1);
    Actor *thief = spawn(&l, "thief", 2);
    Actor *hunter = spawn(&l, "hunter", 3);
    Actor *prey = spawn(&l, "prey", 4);
    Actor *scout = spawn(&l, "scout", 5);
    guard->aim.target = thief->as.id;
    thief->aim.target = guard->as.id;
    hunter->aim.target = prey->as.id;
    scout->aim.target = svs_placed_id("tower", "beacon");
    ASSERT_OK(svs_object_destroy(l.scene, prey->as.object, &test_error));

    save_and_come_back(&l, &g, "arena");
    guard = place(&l, "guard", 0);
    restore(&l);
    thief = &l.actors[1];
    hunter = &l.actors[2];
    scout = &l.actors[3];
    assert_true(guard->target == thief && thief->target == guard);
    assert_true(!hunter->target && !scout->target);

    l.log[0] = 0;
    restore(&l);
    assert_string_equal(l.log, "");
    level tower;
    open_level(&tower, &g, "tower");
    const Actor *beacon = place(&tower, "beacon", 6);
    restore(&l);
    assert_string_equal(l.log, "r3 r5 ");
    assert_true(!hunter->target && scout->target == beacon);
    leave(tower.scene);
    leave(l.scene);
    game_end(&g);
}

TEST(objects_that_cannot_be_made_stay_saved) {
    game g = game_start();
    level l;
    open_level(&l, &g, "arena");
    spawn(&l, "modded", 1);
    spawn(&l, "cursed", 2);
    spawn(&l, "bat", 3);
    save_and_come_back(&l, &g, "arena");
    ASSERT_FAILS(svs_scene_restore(l.scene, 0, nullptr, &test_error), SVS_ABSENT, "no such prefab");
    restore(&l);
    assert_string_equal(l.log, "bat3 r3 ");
    l.actors[0].body.hp = 4;
    leave(l.scene);

    l = (level){.scene = enter(&g, "arena")};
    ASSERT_FAILS(svs_scene_restore(l.scene, 0, nullptr, &test_error), SVS_MISUSE,
                 "`spawn` callback");
    for (svs_spawn saved; svs_scene_next_spawn(l.scene, &saved);) {
        note(&l, saved.prefab, add_actor(&l, nullptr, nullptr, saved.id, 0));
    }
    restore(&l);
    assert_string_equal(l.log, "modded1 cursed2 bat4 r1 r2 r4 ");
    leave(l.scene);
    game_end(&g);
}

static int64_t level_clock(void *context) { return ((level *)context)->milliseconds; }

TEST(a_restore_spreads_over_frames_and_may_be_saved_half_way) {
    game g = game_start();
    level l;
    open_level(&l, &g, "arena");
    for (int i = 1; i <= 20; i++) spawn(&l, "bat", i);
    g.options = (svs_store_options){.clock = level_clock, .context = &l};
    save_and_come_back(&l, &g, "arena");

    float progress = 0;
    int frames = 0;
    for (svs_status status = SVS_PENDING; status == SVS_PENDING; frames++) {
        const float before = progress;
        status = svs_scene_restore(l.scene, 4000, &progress, &test_error);
        assert_true(progress > before && (progress == 1) == (status == SVS_OK));
        game_save(&g);
    }
    assert_int_equal(frames, 10); // 40 callbacks of a millisecond each.
    for (int i = 0; i < 20; i++) assert_int_equal(l.actors[i].body.hp, i + 1);
    leave(l.scene);
    game_end(&g);
}

// ---- Moving -------------------------------------------------------------------------------------

TEST(an_object_moves_with_its_id_and_components_that_are_not_attached) {
    game g = game_start();
    level l;
    open_level(&l, &g, "town");
    const svs_registration dog = place(&l, "dog", 5)->as;
    Purse purse = {.coins = (int32_t[]){8}, .count = 1};
    ASSERT_OK(svs_object_attach(l.scene, dog.object, &PURSE(&purse), nullptr, &test_error));
    save_and_come_back(&l, &g, "town");

    Actor *actor = place(&l, "dog", 0);
    actor->body.hp = 6;
    ASSERT_FAILS(svs_object_move(l.scene, actor->as.object, "cave", nullptr, &test_error),
                 SVS_MISUSE, "needs a prefab");
    ASSERT_FAILS(svs_object_move(l.scene, actor->as.object, "town", "dog", &test_error), SVS_MISUSE,
                 "another scene");
    move(&l, actor, "cave", "dog");
    save_and_come_back(&l, &g, "town");
    assert_int_equal(place(&l, "dog", 0)->as.origin, SVS_DESTROYED);

    save_and_come_back(&l, &g, "cave");
    restore(&l);
    assert_string_equal(l.log, "dog6 r6 ");
    assert_int_equal(l.actors[0].as.id, dog.id);
    ASSERT_OK(
        svs_object_attach(l.scene, l.actors[0].as.object, &PURSE(&purse), nullptr, &test_error));
    assert_int_equal(purse.coins[0], 8);
    assert_false(svs_has(g.slot, "scene/purse/town"));
    leave(l.scene);
    free(purse.coins);
    game_end(&g);
}

TEST(an_object_that_comes_home_exists_once) {
    game g = game_start();
    level town;
    level cave;
    open_level(&town, &g, "town");
    open_level(&cave, &g, "cave");
    move(&town, place(&town, "dog", 5), "cave", "dog");
    restore(&cave);
    move(&cave, &cave.actors[0], "town", nullptr);
    leave(cave.scene);

    save_and_come_back(&town, &g, "town");
    assert_int_equal(place(&town, "dog", 0)->as.origin, SVS_DESTROYED);
    restore(&town);
    assert_string_equal(town.log, "dog5 r5 ");
    ASSERT_OK(svs_object_destroy(town.scene, town.actors[1].as.object, &test_error));

    save_and_come_back(&town, &g, "town");
    assert_int_equal(place(&town, "dog", 0)->as.origin, SVS_DESTROYED);
    restore(&town);
    assert_string_equal(town.log, "");
    leave(town.scene);
    game_end(&g);
}

TEST(a_reset_brings_an_object_back_only_if_it_exists_nowhere_else) {
    game g = game_start();
    level l;
    open_level(&l, &g, "town");
    move(&l, place(&l, "dog", 5), "cave", "dog");
    ASSERT_OK(svs_scene_reset(g.slot, "town", &test_error));
    save_and_come_back(&l, &g, "town");
    assert_int_equal(place(&l, "dog", 0)->as.origin, SVS_DESTROYED);

    ASSERT_OK(svs_scene_reset(g.slot, "cave", &test_error));
    ASSERT_OK(svs_scene_reset(g.slot, "town", &test_error));
    save_and_come_back(&l, &g, "town");
    assert_int_equal(place(&l, "dog", 0)->as.origin, SVS_FRESH);
    leave(l.scene);
    game_end(&g);
}

TEST(a_move_between_two_old_types_is_refused_and_loses_nothing) {
    game g = game_start();
    level l;
    open_level(&l, &g, "cave");
    REGISTER(l.scene, .path = "rock", WITH({.name = "purse", .value = SVS_AS(Aim, &(Aim){})}));
    save_and_come_back(&l, &g, "town");
    ASSERT_OK(svs_object_attach(l.scene, place(&l, "dog", 5)->as.object, &PURSE(&(Purse){}),
                                nullptr, &test_error));
    save_and_come_back(&l, &g, "town");

    const svs_object dog = place(&l, "dog", 0)->as.object;
    ASSERT_FAILS(svs_object_move(l.scene, dog, "cave", "dog", &test_error), SVS_MISMATCH,
                 "attach it");
    save_and_come_back(&l, &g, "town");
    assert_int_equal(place(&l, "dog", 0)->body.hp, 5);
    assert_false(svs_has(g.slot, "scene/#objects/cave") || svs_has(g.slot, "scene/body/cave"));
    leave(l.scene);
    game_end(&g);
}

TEST(spawning_and_destroying_for_hours_takes_no_more_memory) {
    test_allocator counter;
    game g = game_start();
    g.options.allocator = test_allocator_start(&counter, 0);
    game_restart(&g);
    level l;
    open_level(&l, &g, "arena");
    size_t warm = 0;
    for (int i = 0; i < 20000; i++) {
        l.count = 0;
        const svs_object bullet = spawn(&l, "bullet", i)->as.object;
        ASSERT_OK(svs_object_detach(l.scene, bullet, "body", false, &test_error));
        ASSERT_OK(svs_object_destroy(l.scene, bullet, &test_error));
        if (i == 100) warm = counter.allocations;
    }
    assert_int_equal(counter.allocations, warm);
    leave(l.scene);
    game_end(&g);
}

TEST(objects_register_together_in_any_order) {
    enum { COUNT = 100 };
    game g = game_start();
    static Body bodies[COUNT];
    static char paths[COUNT][8];
    static svs_component components[COUNT];
    static svs_object_options objects[COUNT];
    static svs_registration found[COUNT];
    for (size_t stride = 1; stride <= 37; stride += 36) {
        for (size_t i = 0; i < COUNT; i++) {
            const int number = (int)(i * stride % COUNT);
            bodies[i] = (Body){.hp = stride == 1 ? number : -1};
            snprintf(paths[i], sizeof paths[i], "%d", number);
            components[i] = BODY(&bodies[i]);
            objects[i] = (svs_object_options){
                .path = paths[i], .components = &components[i], .component_count = 1};
        }
        svs_scene *scene = enter(&g, "field");
        ASSERT_OK(svs_scene_register_all(scene, objects, COUNT, found, &test_error));
        for (size_t i = 0; i < COUNT; i++) {
            assert_int_equal(bodies[i].hp, i * stride % COUNT);
            assert_int_equal(found[i].origin, stride == 1 ? SVS_FRESH : SVS_RESTORED);
        }
        const svs_object_options more[] = {{.prefab = "bat"}, objects[0], {.path = "never"}};
        ASSERT_FAILS(svs_scene_register_all(scene, more, 3, found, &test_error), SVS_EXISTS,
                     "twice");
        assert_true(found[0].object && !found[1].object && !found[2].object);
        ASSERT_FAILS(svs_scene_register_all(scene, nullptr, 1, found, &test_error), SVS_MISUSE,
                     "null");
        leave(scene);
    }
    game_end(&g);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(objects_register_together_in_any_order),
        cmocka_unit_test(spawned_objects_come_back_oldest_first_and_then_resolve),
        cmocka_unit_test(the_id_of_a_destroyed_object_is_never_given_again),
        cmocka_unit_test(v4_references_resolve_in_cycles_and_to_later_objects_and_to_null),
        cmocka_unit_test(objects_that_cannot_be_made_stay_saved),
        cmocka_unit_test(a_restore_spreads_over_frames_and_may_be_saved_half_way),
        cmocka_unit_test(an_object_moves_with_its_id_and_components_that_are_not_attached),
        cmocka_unit_test(an_object_that_comes_home_exists_once),
        cmocka_unit_test(a_reset_brings_an_object_back_only_if_it_exists_nowhere_else),
        cmocka_unit_test(a_move_between_two_old_types_is_refused_and_loses_nothing),
        cmocka_unit_test(spawning_and_destroying_for_hours_takes_no_more_memory),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
