// `savestone check` against what a load really does.
#include "cli/tool.h"
#include "codec/random.h"

#include <savestone/savestone.h>
#include <stdio.h>

static void dump(const char *path, uint32_t version, const svs_entry_type *entries, size_t count) {
    svs_buffer json = {};
    ASSERT_OK(svs_schema_dump(version, entries, count, &json, &test_error));
    write_file(path, json.data, json.size);
    svs_buffer_free(&json);
}

#define DUMP(path, version, ...)                                                                   \
    dump(path, version, (svs_entry_type[]){__VA_ARGS__},                                           \
         sizeof((svs_entry_type[]){__VA_ARGS__}) / sizeof(svs_entry_type))

// ---- Random updates -----------------------------------------------------------------------------

/// Whether a random value of `old` loads as `today`.
static bool a_value_loads(generator *g, svs_slot *slot, const svs_type *old,
                          const svs_type *today) {
    const svs_value value = random_value(g, old, 60);
    const svs_value loaded = empty_value(today);
    ASSERT_OK(svs_remove(slot, "e", &test_error));
    ASSERT_OK(svs_put(slot, "e", value, &test_error));
    const svs_status status = svs_get(slot, "e", loaded, &test_error);
    assert_true(status == SVS_OK || status == SVS_MISMATCH);
    value_destroy(value, nullptr);
    value_destroy(loaded, nullptr);
    return status == SVS_OK;
}

static svs_schema *through_a_dump(const svs_type *type) {
    svs_buffer json = {};
    svs_schema *schema;
    ASSERT_OK(svs_schema_dump(1, &(svs_entry_type){"e", type}, 1, &json, &test_error));
    ASSERT_OK(svs_schema_from_dump((svs_span){json.data, json.size}, nullptr, &(uint32_t){},
                                   &schema, &test_error));
    svs_buffer_free(&json);
    return schema;
}

static bool compares_safe(const svs_type *old, const svs_type *today) {
    svs_schema *dumps[] = {through_a_dump(old), through_a_dump(today)};
    const svs_status status = svs_type_compare(svs_schema_root(dumps[0]), svs_schema_root(dumps[1]),
                                               "", nullptr, nullptr);
    assert_int_equal(svs_type_compare(old, today, "", nullptr, nullptr), status);
    svs_schema_destroy(dumps[0]);
    svs_schema_destroy(dumps[1]);
    return status == SVS_OK;
}

TEST(a_change_is_called_safe_exactly_when_every_value_loads) {
    svs_backend *memory = svs_memory_backend(nullptr);
    svs_store *store = svs_store_open(&(svs_store_options){.backend = memory}, &test_error);
    size_t safe = 0, breaking = 0, shown = 0;
    for (uint64_t seed = 1; seed <= 300; seed++) {
        svs_slot *slot = svs_slot_open(store, "a", &test_error);
        generator g = generator_start(seed);
        const svs_type *old = random_type(&g), *today = edited_type(&g, old);
        const bool called_safe = compares_safe(old, today);
        bool loads = true;
        for (int i = 0; loads && i < (called_safe ? 3 : 40); i++)
            loads = a_value_loads(&g, slot, old, today);
        if (called_safe && !loads) fail_msg("seed %d: %s", (int)seed, test_error.message);
        safe += called_safe;
        breaking += !called_safe;
        shown += !loads;
        generator_end(&g);
        svs_slot_close(slot);
    }
    // Random values are short and hold no zero bytes, so they miss some refusals.
    assert_true(safe > 50 && breaking > 30 && shown * 3 >= breaking * 2);
    svs_store_close(store);
    svs_backend_destroy(memory);
}

static void save_random(generator *g, const char *name, const svs_type *type) {
    svs_store *store = svs_store_open(&(svs_store_options){.folder = "."}, &test_error);
    svs_slot *slot = svs_slot_open(store, name, &test_error);
    assert_true(a_value_loads(g, slot, type, type));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    svs_store_close(store);
}

TEST(slots_and_dumps_give_the_same_verdict) {
    enter_scratch_folder();
    for (uint64_t seed = 1; seed <= 12; seed++) {
        generator g = generator_start(seed);
        svs_type old = *random_type(&g);
        old.name = "Save";
        old.cache = nullptr;
        const svs_type *today = edited_type(&g, &old);
        const int verdict = !compares_safe(&old, today);
        DUMP("old.json", 1, {"e", &old});
        DUMP("new.json", 1, {"e", today});
        save_random(&g, "old", &old);
        save_random(&g, "new", today);
        for (int i = 0; i < 4; i++)
            TOOL_FAILS(verdict, "", "check", i & 1 ? "old.sav" : "old.json",
                       i & 2 ? "new.sav" : "new.json");
        generator_end(&g);
    }
}

// ---- Particular cases ---------------------------------------------------------------------------

typedef struct {
    int32_t hp;
} Actor;
typedef struct {
    int8_t hp;
} Narrow;
typedef struct {
    int32_t health;
} Forgotten;
SVS_STRUCT(Actor, SVS_FIELD(hp));
SVS_STRUCT(Narrow, SVS_FIELD(hp));
SVS_STRUCT(Forgotten, SVS_FIELD(health));

TEST(imported_data_is_judged_by_loading_it) {
    enter_scratch_folder();
    DUMP("narrow.json", 1, {"main", SVS_TYPE(Narrow)});
    write_text("in.json", "{\"hp\": 100}");
    TOOL_OK("import", "in.json", "a.sav");
    ASSERT_CONTAINS(TOOL_OK("check", "a.sav", "narrow.json"), "the stored values fit");
    TOOL_OK("set", "a.sav", "main.hp", "300");
    ASSERT_CONTAINS(TOOL_FAILS(1, "1 change", "check", "a.sav", "narrow.json").out,
                    "stops at hp: 300");
}

static void save_scenes(const char *name, const char *const *scenes, svs_value actor) {
    svs_store *store = svs_store_open(&(svs_store_options){.folder = "."}, &test_error);
    svs_slot *slot = svs_slot_open(store, name, &test_error);
    for (; *scenes; scenes++) {
        svs_scene *scene = svs_scene_open(slot, *scenes, nullptr, &test_error);
        const svs_object_options bat = {.prefab = "bat",
                                        .components =
                                            &(svs_component){.name = "actor", .value = actor},
                                        .component_count = 1};
        ASSERT_OK(svs_scene_register(scene, &bat, &(svs_registration){}, &test_error));
        ASSERT_OK(svs_scene_close(scene, &test_error));
    }
    ASSERT_OK(svs_put(slot, "chunk/0,0", SVS_AS(Actor, &(Actor){}), &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    svs_store_close(store);
}

TEST(components_and_families_of_entries_are_checked) {
    enter_scratch_folder();
    save_scenes("old", (const char *[]){"cave", "town", nullptr}, SVS_AS(Actor, &(Actor){}));
    save_scenes("new", (const char *[]){"moon", nullptr}, SVS_AS(Forgotten, &(Forgotten){}));
    DUMP("same.json", 1, {"chunk/", SVS_TYPE(Actor)}, {"scene/actor/", SVS_TYPE(Actor)});
    DUMP("bad.json", 2, {"chunk/", SVS_TYPE(Actor)}, {"scene/actor/", SVS_TYPE(Narrow)});
    DUMP("renamed.json", 1, {"chunk/", SVS_TYPE(Actor)}, {"scene/body/", SVS_TYPE(Actor)});
    DUMP("silent.json", 1, {"chunk/", SVS_TYPE(Actor)});
    assert_string_equal(TOOL_OK("check", "old.sav", "same.json"),
                        "same.json loads the data of old.sav\n");
    TOOL_FAILS(1, "1 change", "check", "old.sav", "new.sav");
    TOOL_FAILS(1, "1 change", "check", "same.json", "new.sav");
    TOOL_FAILS(1, "1 change", "check", "old.sav", "bad.json");
    TOOL_FAILS(1, "1 change", "check", "old.sav", "renamed.json");
    TOOL_FAILS(1, "1 change", "check", "same.json", "silent.json");
    ASSERT_CONTAINS(TOOL_OK("check", "old.sav", "silent.json"), "unseen  scene/actor/:");
    ASSERT_CONTAINS(TOOL_OK("check", "old.sav", "bad.json", "--except", "scene/actor/"),
                    "needs steps from version 1 to 2");
    TOOL_FAILS(0, "no step runs", "check", "old.sav", "new.sav", "--except", "scene/");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_change_is_called_safe_exactly_when_every_value_loads),
        cmocka_unit_test(slots_and_dumps_give_the_same_verdict),
        cmocka_unit_test(imported_data_is_judged_by_loading_it),
        cmocka_unit_test(components_and_families_of_entries_are_checked),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
