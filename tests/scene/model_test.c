// Random play against a plain model of what each scene should hold, with and without failing
// allocations.
#include "fixture.h"

#include <stdio.h>

enum { SCENES = 3, PLACED = 6, MOST_THINGS = 200 };

static const char *const scene_names[SCENES] = {"town", "cave", "cave/deep"};

typedef struct thing {
    svs_id id;
    int scene; // -1 once destroyed.
    bool spawned;
    bool has_state;
    int32_t hp; // Also its purse's one coin.
} thing;

typedef struct model {
    thing things[MOST_THINGS];
    int count;
} model;

typedef struct live_thing {
    svs_object object;
    Body body;
    Purse purse;
} live_thing;

typedef struct play {
    game g;
    const svs_allocator *allocator;
    model now, saved;
    svs_scene *scenes[SCENES];
    live_thing live[MOST_THINGS];
    uint64_t seed;
} play;

static int pick(play *p, int bound) { return (int)random_below(&p->seed, (size_t)bound); }

static void drop_live(play *p, int i) {
    svs_free(SVS_AS(Purse, &p->live[i].purse), p->allocator);
    p->live[i] = (live_thing){};
}

static void drop_scene(play *p, int scene) {
    for (int i = 0; i < p->now.count; i++) {
        if (p->now.things[i].scene == scene) drop_live(p, i);
    }
    p->scenes[scene] = nullptr;
}

static svs_status register_thing(play *p, int scene, int i, svs_registration *found) {
    const thing *t = &p->now.things[i];
    const bool by_path = i < SCENES * PLACED && !(t->spawned && t->scene == scene);
    char path[24];
    snprintf(path, sizeof path, "thing %d", i);
    live_thing *live = &p->live[i];
    const svs_status status = TRY_REGISTER(
        p->scenes[scene], found, .path = by_path ? path : nullptr, .id = by_path ? 0 : t->id,
        .prefab = by_path ? nullptr : "thing", WITH(BODY(&live->body), PURSE(&live->purse)));
    if (status == SVS_OK)
        live->object = found->object;
    else
        drop_live(p, i);
    return status;
}

static void check_thing(play *p, int scene, int i) {
    thing *t = &p->now.things[i];
    const bool home = i / PLACED == scene;
    if (p->live[i].object || (t->scene != scene && !home)) return;
    svs_registration found;
    if (register_thing(p, scene, i, &found) != SVS_OK) return;
    assert_int_equal(found.id, t->id);
    assert_int_equal(found.origin, t->scene != scene ? SVS_DESTROYED
                                   : t->has_state    ? SVS_RESTORED
                                                     : SVS_FRESH);
    if (t->scene != scene) return;
    const live_thing *live = &p->live[i];
    assert_int_equal(live->body.hp, t->hp);
    assert_int_equal(live->purse.count ? live->purse.coins[0] : 0, t->hp);
    t->has_state = true;
}

static void spawn_thing(play *p, int scene) {
    if (p->now.count == MOST_THINGS) return;
    const int i = p->now.count;
    p->now.things[i] = (thing){.scene = scene, .spawned = true, .has_state = true};
    svs_registration found;
    if (register_thing(p, scene, i, &found) != SVS_OK) return;
    p->now.things[p->now.count++].id = found.id;
}

static void change_thing(play *p, int i) {
    const int32_t hp = 1 + pick(p, 1000);
    const svs_read_options options = {.allocator = p->allocator, .replace = true};
    const Purse purse = {.coins = (int32_t[]){hp, hp}, .count = 1 + (size_t)(hp % 2)};
    if (svs_copy(SVS_AS(Purse, (Purse *)&purse), SVS_AS(Purse, &p->live[i].purse), &options,
                 nullptr) == SVS_OK) {
        p->now.things[i].hp = p->live[i].body.hp = hp;
    }
}

// False if a component's last state could not be kept, which the model cannot follow.
static bool act_on_thing(play *p, int i) {
    thing *t = &p->now.things[i];
    if (!p->live[i].object) return true;
    svs_scene *scene = p->scenes[t->scene];
    const int to = (t->scene + 1 + pick(p, SCENES - 1)) % SCENES;
    switch (pick(p, 6)) {
    case 0:
        if (svs_object_destroy(scene, p->live[i].object, &test_error) != SVS_OK) return true;
        t->scene = -1;
        break;
    case 1:
        if (svs_object_move(scene, p->live[i].object, scene_names[to], "thing", &test_error) !=
            SVS_OK)
            return true;
        t->scene = to;
        t->spawned = true;
        break;
    case 2:
        if (svs_object_unregister(scene, p->live[i].object, &test_error) != SVS_OK) return false;
        break;
    default: change_thing(p, i); return true;
    }
    drop_live(p, i);
    return true;
}

static void open_and_check_spawns(play *p, int scene) {
    p->scenes[scene] = svs_scene_open(p->g.slot, scene_names[scene], nullptr, &test_error);
    if (!p->scenes[scene]) return;
    int missing = 0;
    for (int i = 0; i < p->now.count; i++) {
        missing += p->now.things[i].spawned && p->now.things[i].scene == scene;
    }
    for (svs_spawn spawn; svs_scene_next_spawn(p->scenes[scene], &spawn);) missing--;
    assert_int_equal(missing, 0);
}

static void go_back_to_save(play *p) {
    while (svs_slot_revert(p->g.slot, &test_error) != SVS_OK) {
        assert_int_equal(test_error.status, SVS_NO_MEMORY);
    }
    for (int scene = 0; scene < SCENES; scene++) {
        leave(p->scenes[scene]);
        drop_scene(p, scene);
    }
    p->now = p->saved;
}

static bool take_turn(play *p) {
    const int scene = pick(p, SCENES);
    const int action = pick(p, 40);
    if (!p->scenes[scene]) {
        open_and_check_spawns(p, scene);
    } else if (action == 0) {
        go_back_to_save(p);
    } else if (action < 3) {
        while (svs_save(p->g.slot, nullptr, &test_error) != SVS_OK) {
            assert_int_equal(test_error.status, SVS_NO_MEMORY);
        }
        p->saved = p->now;
    } else if (action < 6) {
        const svs_status status = svs_scene_close(p->scenes[scene], &test_error);
        drop_scene(p, scene);
        return status == SVS_OK;
    } else if (action < 9) {
        spawn_thing(p, scene);
    } else if (action < 22) {
        for (int i = 0; i < 4; i++) check_thing(p, scene, pick(p, p->now.count));
    } else {
        return act_on_thing(p, pick(p, p->now.count));
    }
    return true;
}

static void check_everything(play *p) {
    for (int scene = 0; scene < SCENES; scene++) {
        if (!p->scenes[scene]) open_and_check_spawns(p, scene);
        for (int i = 0; i < p->now.count; i++) check_thing(p, scene, i);
    }
    for (int i = 0; i < p->now.count; i++) {
        assert_true((p->now.things[i].scene >= 0) == (p->live[i].object != 0));
    }
}

// Gives how many allocations the turns made.
static size_t run(uint64_t seed, int turns, size_t fail_at) {
    static play p;
    test_allocator counter;
    p = (play){
        .seed = seed, .allocator = test_allocator_start(&counter, 0), .now.count = SCENES * PLACED};
    for (int i = 0; i < p.now.count; i++) {
        char path[24];
        snprintf(path, sizeof path, "thing %d", i);
        p.now.things[i] =
            (thing){.id = svs_placed_id(scene_names[i / PLACED], path), .scene = i / PLACED};
    }
    p.saved = p.now;
    svs_backend *memory = svs_memory_backend(nullptr);
    const svs_store_options options = {
        .backend = memory, .allocator = p.allocator, .jobs.no_threads = true};
    p.g.store = svs_store_open(&options, &test_error);
    p.g.slot = svs_slot_open(p.g.store, "slot", &test_error);

    const size_t before = counter.allocations;
    counter.fail_at = fail_at ? before + fail_at : 0;
    for (int turn = 0; turn < turns; turn++) {
        if (take_turn(&p)) continue;
        assert_int_equal(test_error.status, SVS_NO_MEMORY);
        go_back_to_save(&p);
    }
    const size_t made = counter.allocations - before;
    counter.fail_at = 0;
    check_everything(&p);
    go_back_to_save(&p);
    check_everything(&p);
    go_back_to_save(&p);
    game_end(&p.g);
    svs_backend_destroy(memory);
    assert_int_equal(counter.live, 0);
    return made;
}

TEST(random_play_matches_the_model) {
    for (uint64_t seed = 1; seed <= 12; seed++) run(seed, 1500, 0);
}

TEST(each_allocation_may_fail_without_losing_or_doubling_an_object) {
    const size_t allocations = run(3, 70, 0);
    assert_true(allocations > 100);
    for (size_t fail_at = 1; fail_at <= allocations; fail_at++) run(3, 70, fail_at);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_play_matches_the_model),
        cmocka_unit_test(each_allocation_may_fail_without_losing_or_doubling_an_object),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
