// An arena game with spawned enemies, which was written with no thought of saving.
#include "process.h"

#include <stdlib.h>

// ---- The game as it was -------------------------------------------------------------------------

typedef struct {
    float x, y, z;
} Vector3;
typedef enum { ALIVE, DYING } Life;

typedef struct {
    Vector3 position;
    int health;
    void *mesh;
} Player;

// Its damage can only be reached through these two functions.
typedef struct {
    int cracks;
} Building;
static int building_health(const Building *building) { return 1000 - building->cracks; }
static void set_building_health(Building *building, int health) {
    building->cracks = 1000 - health;
}

typedef struct Enemy {
    Vector3 position;
    Life life;
    struct Enemy *next;
} Enemy;

static Player player;
static Building building;
static Enemy *enemies;

static Enemy *make_enemy(float x) {
    Enemy *enemy = malloc(sizeof *enemy);
    *enemy = (Enemy){.position.x = x, .next = enemies};
    return enemies = enemy;
}

static void free_newest_enemy(void) {
    Enemy *gone = enemies;
    enemies = gone->next;
    free(gone);
}

static void reset_arena(void) {
    while (enemies) free_newest_enemy();
    player = (Player){.health = 100, .mesh = &building};
    building = (Building){};
}

// ---- Saving, added later ------------------------------------------------------------------------

SVS_STRUCT(Vector3, SVS_FIELD(x), SVS_FIELD(y), SVS_FIELD(z));
SVS_ENUM(Life, ALIVE, DYING);
SVS_STRUCT(Player, SVS_FIELD_OF(position, Vector3), SVS_FIELD(health));
SVS_STRUCT(Enemy, SVS_FIELD_OF(position, Vector3), SVS_FIELD_OF(life, Life));

static svs_store *store;
static svs_slot *slot;
static svs_scene *arena;
static svs_registration newest;

static svs_status add(svs_scene *scene, svs_object_options object, svs_component component,
                      svs_error *error) {
    object.components = &component;
    object.component_count = 1;
    return svs_scene_register(scene, &object, &newest, error);
}

static svs_status snapshot_building(void *context, svs_snapshot *snapshot, svs_error *error) {
    return svs_snapshot_put(snapshot, SVS_AS(int, &(int){building_health(context)}), error);
}

static svs_status restore_building(void *context, const void *health,
                                   [[maybe_unused]] svs_error *error) {
    set_building_health(context, *(const int *)health);
    return SVS_OK;
}

static svs_status add_building(svs_scene *scene, Building *it, svs_error *error) {
    const svs_component health = {.name = "health",
                                  .type = SVS_TYPE(int),
                                  .snapshot = snapshot_building,
                                  .restore = restore_building,
                                  .context = it};
    return add(scene, (svs_object_options){.path = "building"}, health, error);
}

static svs_status add_player(svs_scene *scene, Player *it, svs_error *error) {
    return add(scene, (svs_object_options){.path = "player"},
               (svs_component){.name = "player", .value = SVS_AS(Player, it)}, error);
}

static svs_status add_enemy(svs_scene *scene, Enemy *it, svs_id id, svs_error *error) {
    return add(scene, (svs_object_options){.prefab = "enemy", .id = id},
               (svs_component){.name = "enemy", .value = SVS_AS(Enemy, it)}, error);
}

static svs_status respawn([[maybe_unused]] void *context, svs_scene *scene, const svs_spawn *spawn,
                          svs_error *error) {
    return add_enemy(scene, make_enemy(0), spawn->id, error);
}

static void enter_arena(void) {
    ASSERT_OK(svs_scene_close(arena, &test_error));
    reset_arena();
    arena = svs_scene_open(slot, "arena", &(svs_scene_options){.spawn = respawn}, &test_error);
    ASSERT_OK(add_player(arena, &player, &test_error));
    ASSERT_OK(svs_scene_restore(arena, 0, nullptr, &test_error));
}

typedef struct {
    Player player;
    int building_health;
    Enemy enemies[64];
    size_t enemy_count;
} OldSave;
SVS_STRUCT(OldSave, SVS_FIELD_OF(player, Player), SVS_FIELD(building_health),
           SVS_LIST(enemies, enemy_count, Enemy));

static svs_status import_shipped(svs_slot *into, uint32_t *version, void *, svs_error *error) {
    OldSave old;
    svs_status status = svs_legacy_json(into, nullptr, "save.json", SVS_AS(OldSave, &old), error);
    if (status != SVS_OK) return status;
    svs_scene *scene = svs_scene_open(into, "arena", nullptr, error);
    if (!scene) return error->status;
    set_building_health(&building, old.building_health);
    status = add_player(scene, &old.player, error);
    if (status == SVS_OK) status = add_building(scene, &building, error);
    for (size_t i = 0; !status && i < old.enemy_count; i++)
        status = add_enemy(scene, &old.enemies[i], 0, error);
    const svs_status closed = svs_scene_close(scene, status ? nullptr : error);
    *version = 1;
    return status ? status : closed;
}

static void start(const char *folder) {
    slot = open_slot((svs_store_options){.legacy = import_shipped}, folder, "arena", &store);
    enter_arena();
}

static void save_and_exit(void) {
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    ASSERT_OK(svs_scene_close(arena, &test_error));
    svs_store_close(store);
    reset_arena();
}

// ---- Playing it ---------------------------------------------------------------------------------

static void fight(const char *folder) {
    start(folder);
    assert_true(player.health == 100 && !enemies);
    ASSERT_OK(add_building(arena, &building, &test_error));
    assert_int_equal(building_health(&building), 1000);
    for (int i = 1; i <= 3; i++) ASSERT_OK(add_enemy(arena, make_enemy((float)i), 0, &test_error));
    ASSERT_OK(svs_object_destroy(arena, newest.object, &test_error));
    free_newest_enemy();
    enemies->life = DYING;
    player.position.z = 4.5F;
    player.health = 60;
    building.cracks = 250;
    save_and_exit();
}

static void expect_the_fight(void) {
    assert_true(player.health == 60 && player.position.z == 4.5F && player.mesh == &building);
    assert_true(enemies->position.x == 2 && enemies->life == DYING);
    assert_true(enemies->next->position.x == 1 && enemies->next->life == ALIVE);
    assert_null(enemies->next->next);
}

static void continue_the_fight(const char *folder) {
    start(folder);
    expect_the_fight();
    ASSERT_OK(svs_save(slot, nullptr, &test_error)); // The building has not streamed in yet.
    ASSERT_OK(add_building(arena, &building, &test_error));
    assert_int_equal(building_health(&building), 750);
    save_and_exit();
}

TEST(continuing_restores_placed_spawned_and_late_objects) {
    const test_path folder = scratch_folder();
    play(fight, folder.text);
    play(continue_the_fight, folder.text);
    play(continue_the_fight, folder.text);
}

static void die_and_reload(const char *folder) {
    start(folder);
    ASSERT_OK(add_enemy(arena, make_enemy(9), 0, &test_error));
    player.health = 0;
    ASSERT_OK(svs_slot_revert(slot, &test_error));
    enter_arena();
    expect_the_fight();
    save_and_exit();
}

TEST(dying_and_reloading_gives_the_last_save) {
    const test_path folder = scratch_folder();
    play(fight, folder.text);
    play(die_and_reload, folder.text);
    play(continue_the_fight, folder.text);
}

static void lose_the_building(const char *folder) {
    start(folder);
    ASSERT_OK(add_building(arena, &building, &test_error));
    ASSERT_OK(svs_object_destroy(arena, newest.object, &test_error));
    save_and_exit();
}

static void see_the_ruin_and_start_anew(const char *folder) {
    start(folder);
    ASSERT_OK(add_building(arena, &building, &test_error));
    assert_int_equal(newest.origin, SVS_DESTROYED);
    ASSERT_OK(svs_slot_new_game(slot, &test_error));
    enter_arena();
    assert_true(player.health == 100 && !enemies);
    save_and_exit();
}

TEST(what_was_destroyed_stays_gone_until_a_new_game) {
    const test_path folder = scratch_folder();
    play(fight, folder.text);
    play(lose_the_building, folder.text);
    play(see_the_ruin_and_start_anew, folder.text);
    play(fight, folder.text);
}

static void read_as_json(const char *folder) {
    slot = open_slot((svs_store_options){.read_only = true}, folder, "arena", &store);
    svs_document *document;
    svs_buffer json = {};
    ASSERT_OK(svs_get_document(slot, "scene/enemy/arena", &document, &test_error));
    ASSERT_OK(svs_json_write(svs_document_value(document), nullptr, &json, &test_error));
    ASSERT_CONTAINS(json.data, "\"#2\":{\"state\":{\"position\":{\"x\":2");
    ASSERT_CONTAINS(json.data, "\"life\":\"DYING\"");
    svs_buffer_free(&json);
    svs_document_destroy(document);
    svs_store_close(store);
}

TEST(the_save_can_be_read_as_json) {
    const test_path folder = scratch_folder();
    play(fight, folder.text);
    play(read_as_json, folder.text);
}

TEST(a_shipped_unity_save_is_imported) {
    const test_path folder = scratch_folder();
    write_text(
        folder.text, "save.json",
        "{\"player\":{\"position\":{\"x\":0.10000000149011612,\"y\":0.0,\"z\":4.5},\"health\":60},"
        "\"buildingHealth\":750,\"enemies\":[{\"position\":{\"x\":1.0,\"y\":0.0,\"z\":0.0},"
        "\"life\":0},"
        "{\"position\":{\"x\":2.0,\"y\":0.0,\"z\":0.0},\"life\":1}]}");
    play(continue_the_fight, folder.text);
    play(continue_the_fight, folder.text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(continuing_restores_placed_spawned_and_late_objects),
        cmocka_unit_test(dying_and_reloading_gives_the_last_save),
        cmocka_unit_test(what_was_destroyed_stays_gone_until_a_new_game),
        cmocka_unit_test(the_save_can_be_read_as_json),
        cmocka_unit_test(a_shipped_unity_save_is_imported),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
