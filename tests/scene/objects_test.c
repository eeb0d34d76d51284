// Placed objects and their components.
#include "fixture.h"

static Purse purse_of(int32_t coin) {
    Purse purse = {.coins = malloc(sizeof coin), .count = 1};
    purse.coins[0] = coin;
    return purse;
}

// Saves a cave whose "troll" has 7 hp and one coin of 5, and restarts.
static game game_with_troll(void) {
    game g = game_start();
    svs_scene *cave = enter(&g, "cave");
    Body body = {.hp = 7, .mood = ANGRY, .name = "Ugg"};
    Purse purse = purse_of(5);
    assert_int_equal(REGISTER(cave, .path = "troll", WITH(BODY(&body), PURSE(&purse))).origin,
                     SVS_FRESH);
    game_save(&g);
    leave(cave);
    free(purse.coins);
    game_restart(&g);
    return g;
}

TEST(registering_restores_described_members_and_no_others) {
    game g = game_with_troll();
    svs_scene *cave = enter(&g, "cave");
    Body body = {.sprite = &g};
    Purse purse = {};
    const svs_registration troll =
        REGISTER(cave, .path = "troll", WITH(BODY(&body), PURSE(&purse)));
    assert_int_equal(troll.origin, SVS_RESTORED);
    assert_int_equal(troll.id, svs_placed_id("cave", "troll"));
    assert_true(body.hp == 7 && body.mood == ANGRY && body.sprite == &g);
    assert_string_equal(body.name, "Ugg");
    assert_true(purse.count == 1 && purse.coins[0] == 5);
    leave(cave);
    free(purse.coins);
    game_end(&g);
}

TEST(entries_have_the_documented_shape) {
    game g = game_with_troll();
    assert_string_equal(entry_json(&g, "scene/body/cave"),
                        "{'objects':{'troll':{'state':{'hp':7,'mood':'ANGRY','name':'Ugg'}}}}");
    assert_false(svs_has(g.slot, "scene/#objects/cave"));
    game_end(&g);
}

// Saved references hold these numbers, so they are part of the format.
TEST(placed_ids_never_change) {
    assert_int_equal(svs_placed_id("cave", "troll"), 0x98C8C12EB2AC37D5);
    assert_int_not_equal(svs_placed_id("a", "bc"), svs_placed_id("ab", "c"));
}

TEST(state_that_nobody_registers_is_kept) {
    game g = game_with_troll();
    svs_scene *cave = enter(&g, "cave");
    Body bat = {.hp = 1};
    REGISTER(cave, .path = "bat", WITH(BODY(&bat)));
    game_save(&g);

    Body late = {};
    const svs_registration troll = REGISTER(cave, .path = "troll", WITH(BODY(&late)));
    assert_int_equal(late.hp, 7);
    late.hp = 6;
    game_save(&g);

    Purse purse = {};
    svs_origin origin;
    ASSERT_OK(svs_object_attach(cave, troll.object, &PURSE(&purse), &origin, &test_error));
    assert_true(origin == SVS_RESTORED && purse.coins[0] == 5);
    leave(cave);
    free(purse.coins);
    game_end(&g);
}

TEST(unregistering_keeps_the_last_state_and_lets_go) {
    game g = game_start();
    svs_scene *cave = enter(&g, "cave");
    Body *body = calloc(1, sizeof *body);
    const svs_object bat = REGISTER(cave, .path = "bat", WITH(BODY(body))).object;
    body->hp = 3;
    ASSERT_OK(svs_object_unregister(cave, bat, &test_error));
    free(body);
    game_save(&g);

    Body again = {};
    assert_int_equal(REGISTER(cave, .path = "bat", WITH(BODY(&again))).origin, SVS_RESTORED);
    assert_int_equal(again.hp, 3);
    leave(cave);
    game_end(&g);
}

TEST(a_destroyed_object_stays_gone_and_drops_components_that_were_not_attached) {
    game g = game_with_troll();
    svs_scene *cave = enter(&g, "cave");
    Body body = {};
    const svs_object troll = REGISTER(cave, .path = "troll", WITH(BODY(&body))).object;
    ASSERT_OK(svs_object_destroy(cave, troll, &test_error));
    leave(cave);
    game_save(&g);
    game_restart(&g);

    assert_false(svs_has(g.slot, "scene/body/cave") || svs_has(g.slot, "scene/purse/cave"));
    assert_string_equal(entry_json(&g, "scene/#objects/cave"),
                        "{'spawned':{},'destroyed':['troll'],'moved':[]}");
    cave = enter(&g, "cave");
    const svs_registration gone = REGISTER(cave, .path = "troll", WITH(BODY(&body)));
    assert_true(gone.origin == SVS_DESTROYED && gone.object == 0);
    leave(cave);
    game_end(&g);
}

TEST(detaching_keeps_or_forgets_a_component) {
    game g = game_with_troll();
    svs_scene *cave = enter(&g, "cave");
    Body body = {};
    Purse purse = {};
    const svs_object troll =
        REGISTER(cave, .path = "troll", WITH(BODY(&body), PURSE(&purse))).object;
    body.hp = 2;
    ASSERT_OK(svs_object_detach(cave, troll, "body", false, &test_error));
    ASSERT_OK(svs_object_detach(cave, troll, "purse", true, &test_error));
    ASSERT_FAILS(svs_object_detach(cave, troll, "purse", true, &test_error), SVS_MISUSE,
                 "no component");
    body.hp = 99;
    free(purse.coins);
    leave(cave);
    ASSERT_CONTAINS(entry_json(&g, "scene/body/cave"), "'hp':2,");
    assert_false(svs_has(g.slot, "scene/purse/cave"));
    game_end(&g);
}

TEST(replace_frees_what_the_level_put_in_a_component) {
    game g = game_with_troll();
    svs_scene *cave = enter(&g, "cave");
    Purse purse = purse_of(100);
    svs_component component = PURSE(&purse);
    component.replace = true;
    REGISTER(cave, .path = "troll", WITH(component));
    assert_int_equal(purse.coins[0], 5);
    leave(cave);
    free(purse.coins);
    game_end(&g);
}

TEST(an_unchanged_scene_writes_nothing) {
    game g = game_with_troll();
    svs_scene *cave = enter(&g, "cave");
    Body body = {};
    Purse purse = {};
    REGISTER(cave, .path = "troll", WITH(BODY(&body), PURSE(&purse)));
    const uint64_t generation = svs_slot_info(g.slot)->generation;
    ASSERT_OK(svs_autosave_start(g.slot, nullptr, &test_error));
    ASSERT_OK(svs_store_flush(g.store, &test_error));
    assert_int_equal(svs_slot_info(g.slot)->generation, generation);

    purse.coins[0]++;
    ASSERT_OK(svs_store_flush(g.store, &test_error));
    assert_int_equal(svs_slot_info(g.slot)->generation, generation + 1);
    leave(cave);
    free(purse.coins);
    game_end(&g);
}

// ---- Callbacks, and components that the game copies itself
// ---------------------------------------

typedef struct {
    int hp;
    bool broken;
    svs_scene *meddles_with;
} Hidden;

static svs_status snapshot_hidden(void *context, svs_snapshot *snapshot, svs_error *error) {
    const Hidden *hidden = context;
    if (hidden->broken) return svs_fail(error, SVS_MISMATCH, "the troll is inside out");
    if (hidden->meddles_with) return svs_scene_close(hidden->meddles_with, error);
    return svs_snapshot_put(snapshot, SVS_AS(Body, &(Body){.hp = hidden->hp}), error);
}

static svs_status restore_hidden(void *context, const void *saved,
                                 [[maybe_unused]] svs_error *error) {
    Hidden *hidden = context;
    hidden->hp = ((const Body *)saved)->hp;
    return hidden->broken ? SVS_UNSUPPORTED : SVS_OK;
}

static svs_component hidden_body(Hidden *hidden) {
    return (svs_component){.name = "body",
                           .type = SVS_TYPE(Body),
                           .snapshot = snapshot_hidden,
                           .restore = restore_hidden,
                           .context = hidden};
}

TEST(callbacks_restore_and_snapshot) {
    game g = game_with_troll();
    svs_scene *cave = enter(&g, "cave");
    Hidden hidden = {};
    REGISTER(cave, .path = "troll", WITH(hidden_body(&hidden)));
    assert_int_equal(hidden.hp, 7);
    hidden.hp = 4;
    game_save(&g);
    ASSERT_CONTAINS(entry_json(&g, "scene/body/cave"), "'hp':4,");

    hidden.meddles_with = cave;
    ASSERT_FAILS(svs_save(g.slot, nullptr, &test_error), SVS_MISUSE, "its own callback");
    hidden.meddles_with = nullptr;
    leave(cave);
    game_end(&g);
}

TEST(a_component_that_fails_to_restore_is_not_overwritten) {
    game g = game_with_troll();
    svs_scene *cave = enter(&g, "cave");
    Hidden hidden = {.broken = true};
    svs_registration found;
    ASSERT_FAILS(TRY_REGISTER(cave, &found, .path = "troll", WITH(hidden_body(&hidden))),
                 SVS_UNSUPPORTED, "objects.troll.state");

    // The purse's type has changed in a way that nothing declares.
    Body wrong = {};
    const svs_component as_purse = {.name = "purse", .value = SVS_AS(Body, &wrong)};
    ASSERT_FAILS(TRY_REGISTER(cave, &found, .path = "bat", WITH(as_purse)), SVS_MISMATCH, "coins");
    game_save(&g);
    leave(cave);
    ASSERT_CONTAINS(entry_json(&g, "scene/body/cave"), "'hp':7,");
    ASSERT_CONTAINS(entry_json(&g, "scene/purse/cave"), "[5]");
    game_end(&g);
}

TEST(a_bad_component_fails_the_save_and_costs_no_other_its_state) {
    game g = game_with_troll();
    svs_scene *cave = enter(&g, "cave");
    Body troll = {};
    Body bat = {};
    Body rat = {};
    Hidden imp = {.broken = true};
    REGISTER(cave, .path = "troll", WITH(BODY(&troll)));
    REGISTER(cave, .path = "rat", WITH(BODY(&rat)));
    REGISTER(cave, .path = "imp", WITH(hidden_body(&imp)));
    REGISTER(cave, .path = "bat", WITH(BODY(&bat)));
    memcpy(&troll.mood, &(int){42}, sizeof troll.mood);
    memset(rat.name, 'x', sizeof rat.name);
    bat.hp = 3;
    assert_int_not_equal(svs_save(g.slot, nullptr, &test_error), SVS_OK);
    ASSERT_CONTAINS(test_error.message, "objects.troll.state.mood");
    assert_int_not_equal(svs_scene_close(cave, &test_error), SVS_OK);

    game_save(&g);
    assert_string_equal(entry_json(&g, "scene/body/cave"),
                        "{'objects':{'troll':{'state':{'hp':7,'mood':'ANGRY','name':'Ugg'}},"
                        "'bat':{'state':{'hp':3,'mood':'CALM','name':''}}}}");
    game_end(&g);
}

TEST(a_binding_uses_a_run_time_type_and_flat_bytes) {
    game g = game_with_troll();
    svs_schema *schema = svs_schema_create(nullptr);
    const svs_type coins = {.kind = SVS_LIST, .element = svs_basic_type(SVS_I32)};
    svs_type *purse = svs_schema_add(schema, &(svs_type){.kind = SVS_STRUCT});
    svs_schema_add_field(schema, purse,
                         &(svs_field){.name = "coins", .type = svs_schema_add(schema, &coins)});
    ASSERT_OK(svs_schema_finish(schema, purse, &test_error));

    svs_scene *cave = enter(&g, "cave");
    const svs_component component = {.name = "purse", .type = purse};
    const svs_object troll = REGISTER(cave, .path = "troll", WITH(component)).object;
    const svs_object bat = REGISTER(cave, .path = "bat", WITH(component)).object;
    svs_value saved;
    ASSERT_FAILS(svs_object_get(cave, bat, "purse", &saved, &test_error), SVS_ABSENT, "no state");
    ASSERT_OK(svs_object_get(cave, troll, "purse", &saved, &test_error));
    svs_buffer flat = {};
    ASSERT_OK(svs_flat_write(saved, nullptr, &flat, &test_error));
    assert_memory_equal(flat.data, "\1\0\0\0\5\0\0\0", 8);

    flat.data[4] = 9;
    svs_document *document;
    ASSERT_OK(
        svs_flat_import((svs_span){flat.data, flat.size}, purse, nullptr, &document, &test_error));
    ASSERT_OK(svs_object_put(cave, bat, "purse", svs_document_value(document), &test_error));
    svs_document_destroy(document);
    svs_buffer_free(&flat);
    leave(cave);
    assert_string_equal(
        entry_json(&g, "scene/purse/cave"),
        "{'objects':{'troll':{'state':{'coins':[5]}},'bat':{'state':{'coins':[9]}}}}");
    game_end(&g);
    svs_schema_destroy(schema);
}

// ---- Mistakes -----------------------------------------------------------------------------------

TEST(a_name_registered_twice_is_an_error) {
    game g = game_start();
    svs_scene *cave = enter(&g, "cave");
    Body a = {.hp = 1};
    Body b = {.hp = 2};
    svs_registration found;
    REGISTER(cave, .path = "bat", WITH(BODY(&a)));
    ASSERT_FAILS(TRY_REGISTER(cave, &found, .path = "bat", WITH(BODY(&b))), SVS_EXISTS,
                 "registered twice");
    ASSERT_FAILS(TRY_REGISTER(cave, &found, .path = "rat", WITH(BODY(&b), BODY(&b))), SVS_EXISTS,
                 "already");
    assert_null(svs_scene_open(g.slot, "cave", nullptr, &test_error));
    assert_int_equal(test_error.status, SVS_EXISTS);
    leave(cave);
    assert_string_equal(entry_json(&g, "scene/body/cave"),
                        "{'objects':{'bat':{'state':{'hp':1,'mood':'CALM','name':''}}}}");
    game_end(&g);
}

TEST(unsound_registrations_are_refused) {
    game g = game_start();
    svs_scene *cave = enter(&g, "cave");
    Body body = {};
    Purse purse = {};
    svs_registration found;
    const svs_object bat = REGISTER(cave, .path = "bat", WITH(BODY(&body))).object;
    ASSERT_FAILS(TRY_REGISTER(cave, &found, .owner = &g), SVS_MISUSE, "one of");
    ASSERT_FAILS(TRY_REGISTER(cave, &found, .path = "a", .prefab = "b"), SVS_MISUSE, "one of");
    ASSERT_FAILS(TRY_REGISTER(cave, &found, .path = "#12"), SVS_MISUSE, "cannot be a path");
    ASSERT_FAILS(TRY_REGISTER(cave, &found, .id = 12), SVS_ABSENT, "no spawned object");
    const struct {
        svs_component component;
        const char *words;
    } cases[] = {
        {{.value = SVS_AS(Body, &body)}, "no name"},
        {{.name = "body"}, "needs a `value`"},
        {{.name = "body", .type = SVS_TYPE(Body), .restore = restore_hidden}, "both"},
        {{.name = "a/b", .value = SVS_AS(Body, &body)}, "cannot name"},
        {{.name = "#objects", .value = SVS_AS(Body, &body)}, "cannot name"},
        {{.name = "body", .value = SVS_AS(Purse, &purse)}, "name of its own"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ASSERT_FAILS(TRY_REGISTER(cave, &found, .prefab = "rat", WITH(cases[i].component)),
                     SVS_MISUSE, cases[i].words);
    }
    ASSERT_FAILS(svs_object_put(cave, bat, "body", SVS_AS(Body, &body), &test_error), SVS_MISUSE,
                 "would undo");
    leave(cave);
    assert_false(svs_has(g.slot, "scene/#objects/cave"));
    game_end(&g);
}

TEST(stale_handles_are_caught) {
    game g = game_start();
    svs_scene *cave = enter(&g, "cave");
    svs_scene *town = enter(&g, "town");
    const svs_object old = REGISTER(cave, .prefab = "bat").object;
    const svs_object elsewhere = REGISTER(town, .prefab = "cat").object;
    ASSERT_OK(svs_object_destroy(cave, old, &test_error));
    const svs_object current = REGISTER(cave, .prefab = "rat").object;
    const svs_object wrong[] = {0, old, elsewhere, current + 1, UINT64_MAX};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++) {
        ASSERT_FAILS(svs_object_destroy(cave, wrong[i], &test_error), SVS_MISUSE, "not registered");
    }
    ASSERT_OK(svs_object_unregister(cave, current, &test_error));
    leave(cave);
    leave(town);
    game_end(&g);
}

// ---- Going back ---------------------------------------------------------------------------------

static svs_status reset_cave(svs_slot *slot, svs_error *error) {
    return svs_scene_reset(slot, "cave", error);
}

TEST(going_back_makes_open_scenes_stale_so_that_they_write_nothing) {
    svs_status (*const ways[])(svs_slot *, svs_error *) = {svs_slot_revert, svs_slot_restore_stable,
                                                           svs_slot_new_game, reset_cave};
    for (size_t way = 0; way < 4; way++) {
        game g = game_with_troll();
        svs_scene *old = enter(&g, "cave");
        Body *body = calloc(1, sizeof *body);
        const svs_object troll = REGISTER(old, .path = "troll", WITH(BODY(body))).object;
        body->hp = 0;
        ASSERT_OK(ways[way](g.slot, &test_error));
        free(body);
        assert_true(svs_scene_is_stale(old));
        svs_registration found;
        ASSERT_FAILS(TRY_REGISTER(old, &found, .path = "bat"), SVS_MISUSE, "stale");

        svs_scene *cave = enter(&g, "cave");
        ASSERT_OK(svs_object_unregister(old, troll, &test_error));
        ASSERT_OK(svs_object_destroy(old, troll, &test_error));
        leave(old);
        game_save(&g);
        Body again = {.hp = 50};
        REGISTER(cave, .path = "troll", WITH(BODY(&again)));
        assert_int_equal(again.hp, way < 2 ? 7 : 50);
        game_end(&g);
        assert_true(svs_scene_is_stale(cave));
        leave(cave);
    }
}

TEST(a_reset_touches_only_its_own_scene) {
    const char *names[] = {"a", "a/b", "", "res://a.tscn", "\xE6\xB4\x9E"};
    game g = game_start();
    for (size_t i = 0; i < 5; i++) {
        svs_scene *scene = enter(&g, names[i]);
        Body body = {.hp = 1};
        REGISTER(scene, .path = "x", WITH(BODY(&body), PURSE(&(Purse){})));
        leave(scene);
    }
    for (size_t reset = 0; reset < 5; reset++) {
        ASSERT_OK(svs_scene_reset(g.slot, names[reset], &test_error));
        size_t left = 0;
        for (const char *key = nullptr; (key = svs_next_key(g.slot, nullptr, key));) left++;
        assert_int_equal(left, 2 * (4 - reset));
    }
    game_end(&g);
}

// ---- Updates ------------------------------------------------------------------------------------

typedef struct {
    int64_t health;
    float speed;
} NewBody;

typedef struct {
    char *path;
    struct health_only {
        int32_t hp;
    } state;
} BodyRow;
typedef struct health_only HealthOnly;

typedef struct {
    BodyRow *objects;
    size_t count;
} Bodies;

SVS_STRUCT(NewBody, SVS_FIELD(health, .was = "hp"), SVS_FIELD(speed, .initial = "1.5"),
           SVS_REMOVED(mood), SVS_REMOVED(name));
SVS_STRUCT(HealthOnly, SVS_FIELD(hp));
SVS_STRUCT(BodyRow, SVS_FIELD(path), SVS_FIELD_OF(state, HealthOnly));
SVS_STRUCT(Bodies, SVS_MAP(objects, count, BodyRow, path));

static svs_status multiply_hp([[maybe_unused]] const char *key, void *value,
                              [[maybe_unused]] void *context, [[maybe_unused]] svs_error *error) {
    const Bodies *bodies = value;
    for (size_t i = 0; i < bodies->count; i++) bodies->objects[i].state.hp *= 10;
    return SVS_OK;
}

static svs_status migrate_bodies(svs_slot *slot, void *context, svs_error *error) {
    return svs_amend_each(slot, "scene/body/", SVS_TYPE(Bodies), multiply_hp, context, error);
}

TEST(unloaded_scenes_migrate_and_match_a_changed_type) {
    game g = game_with_troll();
    g.options = (svs_store_options){
        .version = 2, .steps = &(svs_step){.from = 1, .run = migrate_bodies}, .step_count = 1};
    game_restart(&g);
    svs_scene *cave = enter(&g, "cave");
    // Destroying reads the bodies with their stored type, before today's is known.
    ASSERT_OK(svs_object_destroy(cave, REGISTER(cave, .path = "rock").object, &test_error));
    NewBody body = {};
    REGISTER(cave, .path = "troll", WITH({.name = "body", .value = SVS_AS(NewBody, &body)}));
    assert_true(body.health == 70 && body.speed == 1.5F);
    leave(cave);
    game_end(&g);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(registering_restores_described_members_and_no_others),
        cmocka_unit_test(entries_have_the_documented_shape),
        cmocka_unit_test(placed_ids_never_change),
        cmocka_unit_test(state_that_nobody_registers_is_kept),
        cmocka_unit_test(unregistering_keeps_the_last_state_and_lets_go),
        cmocka_unit_test(a_destroyed_object_stays_gone_and_drops_components_that_were_not_attached),
        cmocka_unit_test(detaching_keeps_or_forgets_a_component),
        cmocka_unit_test(replace_frees_what_the_level_put_in_a_component),
        cmocka_unit_test(an_unchanged_scene_writes_nothing),
        cmocka_unit_test(callbacks_restore_and_snapshot),
        cmocka_unit_test(a_component_that_fails_to_restore_is_not_overwritten),
        cmocka_unit_test(a_bad_component_fails_the_save_and_costs_no_other_its_state),
        cmocka_unit_test(a_binding_uses_a_run_time_type_and_flat_bytes),
        cmocka_unit_test(a_name_registered_twice_is_an_error),
        cmocka_unit_test(unsound_registrations_are_refused),
        cmocka_unit_test(stale_handles_are_caught),
        cmocka_unit_test(going_back_makes_open_scenes_stale_so_that_they_write_nothing),
        cmocka_unit_test(a_reset_touches_only_its_own_scene),
        cmocka_unit_test(unloaded_scenes_migrate_and_match_a_changed_type),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
