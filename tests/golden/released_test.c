#include "golden/game.h"
#include "support/test.h"

static void check_everything(Everything *loaded) {
    Everything expected = golden_everything();
    assert_true(svs_equal(SVS_AS(Everything, loaded), SVS_AS(Everything, &expected)));
    svs_free(SVS_AS(Everything, loaded), nullptr);
    svs_free(SVS_AS(Everything, &expected), nullptr);
}

static void check_scene(svs_slot *slot) {
    svs_scene *cave = svs_scene_open(slot, "cave", nullptr, &test_error);
    Stack loot = {};
    const svs_component component = {.name = "loot", .value = SVS_AS(Stack, &loot)};
    svs_object_options options = {.path = "urn", .components = &component, .component_count = 1};
    svs_registration found;
    ASSERT_OK(svs_scene_register(cave, &options, &found, &test_error));
    assert_int_equal(found.origin, SVS_DESTROYED);
    options.path = "chest";
    ASSERT_OK(svs_scene_register(cave, &options, &found, &test_error));
    assert_true(found.origin == SVS_RESTORED && loot.item == 7 && loot.count == 2);
    svs_spawn spawn;
    assert_true(svs_scene_next_spawn(cave, &spawn));
    assert_string_equal(spawn.prefab, "bat");
    ASSERT_OK(svs_scene_close(cave, &test_error));
}

static void check_generation(svs_store *store, const char *name, unsigned generation) {
    svs_slot *slot =
        svs_slot_open_with(store, name, &(svs_slot_options){.generation = generation}, &test_error);
    assert_non_null(slot);
    const svs_save_info *info = svs_slot_info(slot);
    assert_int_equal(info->stable, generation % 2 == 0);
    assert_string_equal(info->summary.title, "Harbour");
    assert_string_equal(svs_summary_field(&info->summary, "level"), "12");
    assert_true(info->summary.play_seconds == 90.5 && info->summary.thumbnail.size == 4);

    Army army;
    Army expected = golden_army(generation);
    ASSERT_OK(svs_get(slot, "army", SVS_AS(Army, &army), &test_error));
    assert_true(svs_equal(SVS_AS(Army, &army), SVS_AS(Army, &expected)));
    svs_free(SVS_AS(Army, &army), nullptr);
    svs_free(SVS_AS(Army, &expected), nullptr);

    Everything all;
    ASSERT_OK(svs_get(slot, "all", SVS_AS(Everything, &all), &test_error));
    check_everything(&all);
    check_scene(slot);
    svs_slot_close(slot);
}

static void check_pack(const char *path) {
    svs_tables *set = svs_tables_open(&(svs_tables_options){.pack = path}, &test_error);
    svs_table *items = set ? svs_tables_get(set, "items", &test_error) : nullptr;
    assert_non_null(items);
    svs_buffer json = {};
    ASSERT_OK(svs_json_write(svs_table_value(items), nullptr, &json, &test_error));
    assert_string_equal(
        json.data,
        "[{\"id\":7,\"name\":\"Sword\",\"price\":50,\"weight\":1.5,\"tags\":\"a|b\"},"
        "{\"id\":9,\"name\":\"Bow, long\",\"price\":null,\"weight\":0.25,\"tags\":\"\"}]");
    svs_buffer_free(&json);
    svs_table_release(items);
    svs_tables_close(set);
}

static void check_files(const char *folder) {
    static const char *const variants[] = {"plain", "compressed", "encrypted"};
    for (size_t i = 0; i < 3; i++) {
        svs_key *key;
        svs_store *store = golden_store(folder, variants[i], true, &key);
        for (unsigned generation = 1; generation <= GENERATIONS; generation++) {
            check_generation(store, variants[i], generation);
        }
        svs_store_close(store);
        svs_key_destroy(key);
    }
    check_pack(path_join(folder, "tables.pack").text);

    svs_buffer bytes = read_file(path_join(folder, "everything.bytes").text);
    Everything all;
    ASSERT_OK(svs_from_bytes((svs_span){bytes.data, bytes.size}, SVS_AS(Everything, &all), nullptr,
                             &test_error));
    check_everything(&all);
    svs_buffer_free(&bytes);
}

TEST(files_of_version_0_1_open_to_the_same_values) {
    check_files(SOURCE_FOLDER "/tests/golden/files/0.1");
}

TEST(files_written_today_open_to_the_same_values) {
    const test_path folder = scratch_folder();
    golden_write(folder.text);
    check_files(folder.text);
}

// Given a folder, this program writes the files of a new format there instead of testing.
int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_of_version_0_1_open_to_the_same_values),
        cmocka_unit_test(files_written_today_open_to_the_same_values),
    };
    if (count == 1) return cmocka_run_group_tests(tests, nullptr, nullptr);
    golden_write(arguments[1]);
    return 0;
}
