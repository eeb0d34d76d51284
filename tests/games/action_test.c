// An action game whose levels remember what happened in them.
#include "process.h"

#include <stdio.h>

// ---- The game -----------------------------------------------------------------------------------

typedef enum { IDLE, MOVING, DEAD } State;

typedef struct {
    State state;
    int32_t hp;
    float position[3], rotation[3];
    bool active;
} Actor;

typedef struct {
    int32_t cell, item, count;
} Cell;

typedef struct {
    char scene[16];
    Actor player;
    Cell *bag;
    size_t bag_count;
} Global;

typedef struct {
    bool open, active;
} Chest;
typedef struct {
    int32_t number;
    float value;
} Timer;

typedef struct {
    float time_left;
    Timer timers[8];
    size_t timer_count;
} Clock;

SVS_ENUM(State, IDLE, MOVING, DEAD);
SVS_STRUCT(Actor, SVS_FIELD_OF(state, State, .number = 1),
           SVS_FIELD(hp, .number = 2, .initial = "100"), SVS_FIELD(position, .number = 3),
           SVS_FIELD(rotation, .number = 4), SVS_FIELD(active, .number = 5, .initial = "true"));
SVS_STRUCT(Cell, SVS_FIELD(cell), SVS_FIELD(item, .number = 1), SVS_FIELD(count, .number = 2));
SVS_STRUCT(Global, SVS_FIELD(scene, .number = 1, .initial = "\"village\""),
           SVS_FIELD_OF(player, Actor, .number = 2),
           SVS_MAP(bag, bag_count, Cell, cell, .number = 3));
SVS_STRUCT(Chest, SVS_FIELD(open, .number = 1), SVS_FIELD(active, .number = 2));
SVS_STRUCT(Timer, SVS_FIELD(number, .number = 1), SVS_FIELD(value, .number = 2));
SVS_STRUCT(Clock, SVS_FIELD(time_left), SVS_MAP(timers, timer_count, Timer, number));

static svs_store *store;
static svs_slot *slot;
static svs_scene *scene;
static Global global;
static Actor npcs[2];
static Chest chest;
static Clock level_clock;

static svs_status add(svs_scene *to, const char *path, const char *name, svs_value value,
                      svs_error *error) {
    const svs_component component = {.name = name, .value = value};
    const svs_object_options object = {
        .path = path, .components = &component, .component_count = 1};
    return svs_scene_register(to, &object, &(svs_registration){}, error);
}

static void enter(const char *name) {
    ASSERT_OK(svs_scene_close(scene, &test_error));
    npcs[0] = (Actor){.hp = 30, .active = true};
    npcs[1] = (Actor){.hp = 80}; // An ambush, inactive at first.
    chest = (Chest){.active = true};
    level_clock = (Clock){.time_left = 300};

    scene = svs_scene_open(slot, name, nullptr, &test_error);
    ASSERT_OK(add(scene, "guard", "actor", SVS_AS(Actor, &npcs[0]), &test_error));
    ASSERT_OK(add(scene, "ambush", "actor", SVS_AS(Actor, &npcs[1]), &test_error));
    ASSERT_OK(add(scene, "chest", "chest", SVS_AS(Chest, &chest), &test_error));
    ASSERT_OK(add(scene, "level", "clock", SVS_AS(Clock, &level_clock), &test_error));
    svs_status status = SVS_PENDING;
    while (status == SVS_PENDING) status = svs_scene_restore(scene, 2000, nullptr, &test_error);
    ASSERT_OK(status);
    memmove(global.scene, name, strlen(name) + 1);
}

static void load(void) {
    const svs_status status = svs_reload(slot, "global", SVS_AS(Global, &global), &test_error);
    const svs_read_options replace = {.replace = true};
    ASSERT_OK(status == SVS_ABSENT ? svs_default(SVS_AS(Global, &global), &replace, &test_error)
                                   : status);
    enter(global.scene);
}

static void save(void) {
    ASSERT_OK(svs_put(slot, "global", SVS_AS(Global, &global), &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
}

static void quit(void) {
    ASSERT_OK(svs_scene_close(scene, &test_error));
    svs_free(SVS_AS(Global, &global), nullptr);
    svs_store_close(store);
}

// ---- Its shipped saves --------------------------------------------------------------------------

static svs_status read_message(svs_slot *into, const char *name, svs_value out, svs_error *error) {
    svs_buffer file = {};
    svs_status status = svs_legacy_read(into, nullptr, name, &file, error);
    if (status == SVS_OK) status = svs_protobuf_read(span_of(file), out, nullptr, nullptr, error);
    svs_buffer_free(&file);
    return status;
}

typedef struct {
    char name[16];
    Actor value;
} NamedActor;
typedef struct {
    char name[16];
    Chest value;
} NamedChest;
typedef struct {
    NamedActor npcs[8];
    NamedChest chests[8];
    size_t npc_count, chest_count;
    Clock clock;
} OldScene;
SVS_STRUCT(NamedActor, SVS_FIELD(name, .number = 1), SVS_FIELD_OF(value, Actor, .number = 2));
SVS_STRUCT(NamedChest, SVS_FIELD(name, .number = 1), SVS_FIELD_OF(value, Chest, .number = 2));
SVS_STRUCT(OldScene, SVS_MAP(npcs, npc_count, NamedActor, name, .number = 1),
           SVS_MAP(chests, chest_count, NamedChest, name, .number = 2),
           SVS_FIELD(clock.time_left, .number = 3),
           SVS_MAP(clock.timers, clock.timer_count, Timer, number, .number = 4));

static svs_status import_scene(svs_slot *into, const char *name, svs_error *error) {
    OldScene old;
    svs_status status = read_message(into, name, SVS_AS(OldScene, &old), error);
    if (status != SVS_OK) return status == SVS_ABSENT ? SVS_OK : status;
    svs_scene *level = svs_scene_open(into, name, nullptr, error);
    if (!level) return error->status;
    status = add(level, "level", "clock", SVS_AS(Clock, &old.clock), error);
    for (NamedActor *npc = old.npcs; !status && npc < old.npcs + old.npc_count; npc++)
        status = add(level, npc->name, "actor", SVS_AS(Actor, &npc->value), error);
    for (NamedChest *box = old.chests; !status && box < old.chests + old.chest_count; box++)
        status = add(level, box->name, "chest", SVS_AS(Chest, &box->value), error);
    const svs_status closed = svs_scene_close(level, status ? nullptr : error);
    return status ? status : closed;
}

static svs_status import_shipped(svs_slot *into, uint32_t *version, void *, svs_error *error) {
    Global old = {};
    svs_status status = read_message(into, "global", SVS_AS(Global, &old), error);
    if (status == SVS_OK) status = svs_put(into, "global", SVS_AS(Global, &old), error);
    if (status == SVS_OK) status = import_scene(into, "village", error);
    if (status == SVS_OK) status = import_scene(into, "crypt", error);
    svs_free(SVS_AS(Global, &old), nullptr);
    *version = 1;
    return status;
}

// Opens in the background behind a loading screen.
static void start(const char *folder) {
    store = svs_store_open(&(svs_store_options){.folder = folder, .legacy = import_shipped},
                           &test_error);
    slot = svs_slot_open_async(store, "1", nullptr, &test_error);
    assert_non_null(slot);
    float bar = 0;
    for (svs_event event = {}; event.kind != SVS_EVENT_OPENED;) {
        assert_true(svs_slot_progress(slot) >= bar);
        bar = svs_slot_progress(slot);
        if (svs_store_poll(store, &event)) assert_int_equal(event.status, SVS_OK);
    }
    assert_true(svs_slot_progress(slot) == 1);
    load();
}

// ---- Playing it ---------------------------------------------------------------------------------

static void expect_raided_village(void) {
    assert_true(npcs[0].state == DEAD && npcs[0].hp == 0 && !npcs[0].active && npcs[1].active);
    assert_true(chest.open && level_clock.time_left == 12.5F);
    assert_true(level_clock.timer_count == 1 && level_clock.timers[0].number == 7 &&
                level_clock.timers[0].value == 1.5F);
}

static void raid_the_village(const char *folder) {
    start(folder);
    ASSERT_FAILS(svs_store_find(store, "1", &test_error), SVS_ABSENT, "");
    assert_true(global.player.active && global.player.hp == 100);
    npcs[0] = (Actor){.state = DEAD};
    npcs[1].active = chest.open = true;
    level_clock = (Clock){.time_left = 12.5F, .timers = {{7, 1.5F}}, .timer_count = 1};
    const char bag[] = "{\"3\": {\"item\": 11, \"count\": 2}}";
    ASSERT_OK(svs_json_set(SVS_AS(Global, &global), "bag", (svs_span){bag, strlen(bag)}, nullptr,
                           &test_error));

    enter("crypt");
    assert_true(npcs[0].hp == 30 && !chest.open);
    enter("village");
    expect_raided_village();
    enter("crypt");
    save();
    ASSERT_OK(svs_store_find(store, "1", &test_error));
    ASSERT_FAILS(svs_store_find(store, "2", &test_error), SVS_ABSENT, "");
    crash();
}

static void return_to_the_village(const char *folder) {
    start(folder);
    assert_string_equal(global.scene, "crypt");
    assert_true(global.bag_count == 1 && global.bag[0].cell == 3 && global.bag[0].count == 2);
    assert_true(npcs[0].hp == 30 && !npcs[1].active);
    enter("village");
    expect_raided_village();
    quit();
}

TEST(dead_npcs_stay_dead_and_chests_open) {
    const test_path folder = scratch_folder();
    play(raid_the_village, folder.text);
    play(return_to_the_village, folder.text);
}

static void start_anew(const char *folder) {
    start(folder);
    ASSERT_OK(svs_slot_new_game(slot, &test_error));
    load();
    assert_true(global.bag_count == 0 && npcs[0].hp == 30 && !chest.open);
    for (int i = 0; i < 10; i++) {
        global.player.hp--;
        save();
    }
    quit();
}

static void bring_back_the_old_game(const char *folder) {
    start(folder);
    assert_int_equal(global.player.hp, 90);
    ASSERT_OK(svs_slot_restore_backup(slot, &test_error));
    quit();
}

TEST(a_new_game_keeps_the_old_one_as_a_backup) {
    const test_path folder = scratch_folder();
    play(raid_the_village, folder.text);
    play(start_anew, folder.text);
    play(bring_back_the_old_game, folder.text);
    play(return_to_the_village, folder.text);
}

TEST(a_record_turns_to_bytes_and_back_and_clones_deeply) {
    Global original = {
        .scene = "crypt", .player.position = {1, 2, 3}, .bag = &(Cell){3, 11, 2}, .bag_count = 1};
    Global copies[2];
    svs_buffer bytes = {};
    ASSERT_OK(svs_to_bytes(SVS_AS(Global, &original), nullptr, &bytes, &test_error));
    ASSERT_OK(svs_from_bytes(span_of(bytes), SVS_AS(Global, &copies[0]), nullptr, &test_error));
    ASSERT_OK(
        svs_copy(SVS_AS(Global, &original), SVS_AS(Global, &copies[1]), nullptr, &test_error));
    for (int i = 0; i < 2; i++) {
        assert_true(svs_equal(SVS_AS(Global, &copies[i]), SVS_AS(Global, &original)));
        assert_ptr_not_equal(copies[i].bag, original.bag);
        svs_free(SVS_AS(Global, &copies[i]), nullptr);
    }
    svs_buffer_free(&bytes);
}

static void expect_proto3_zeros(const char *folder) {
    start(folder);
    assert_true(global.player.hp == 55 && !global.player.active);
    assert_true(global.player.position[2] == 3 && global.player.rotation[0] == 0);
    quit();
}

TEST(shipped_protobuf_saves_are_imported) {
    // scene: "crypt" player { hp: 55 position: [1, 2, 3] }
    // bag { key: 3 value { item: 11 count: 2 } }
    static const char old_global[] = "\x0A\x05"
                                     "crypt"
                                     "\x12\x10\x10\x37\x1A\x0C\0\0\x80\x3F\0\0\0\x40\0\0\x40\x40"
                                     "\x1A\x08\x08\x03\x12\x04\x08\x0B\x10\x02";
    // npcs { key: "guard" value { state: DEAD } } npcs { key: "ambush" value { active: true } }
    // chests { key: "chest" value { open: true } } time_left: 12.5 timers { key: 7 value: 1.5 }
    static const char old_village[] = "\x0A\x0B\x0A\x05guard\x12\x02\x08\x02"
                                      "\x0A\x0C\x0A\x06"
                                      "ambush\x12\x02\x28\x01"
                                      "\x12\x0B\x0A\x05"
                                      "chest\x12\x02\x08\x01"
                                      "\x1D\0\0\x48\x41\x22\x07\x08\x07\x15\0\0\xC0\x3F";
    const test_path folder = scratch_folder();
    write_file(path_join(folder.text, "global").text, old_global, sizeof old_global - 1);
    write_file(path_join(folder.text, "village").text, old_village, sizeof old_village - 1);
    play(expect_proto3_zeros, folder.text);
    play(return_to_the_village, folder.text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(dead_npcs_stay_dead_and_chests_open),
        cmocka_unit_test(a_new_game_keeps_the_old_one_as_a_backup),
        cmocka_unit_test(a_record_turns_to_bytes_and_back_and_clones_deeply),
        cmocka_unit_test(shipped_protobuf_saves_are_imported),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
