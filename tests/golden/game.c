#include "golden/game.h"

#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>

Everything golden_everything(void) {
    static const char json[] =
        "{\"alive\":true,\"letter\":-3,\"big\":-9223372036854775808,\"real\":-0.0,\"name\":\"Zoë\","
        "\"nickname\":null,\"note\":\"a\\u0000b\",\"extra\":{\"k\":[null,true,1,2.5,\"s\","
        "18446744073709551615]},\"pos\":[0.1,Infinity,1e-45],\"grid\":[[1,2,3,4],[5,6,7,255]],"
        "\"lines\":[\"a\",\"\",\"1234567\"],\"job\":\"MAGE\",\"party\":[\"MAGE\",\"WARRIOR\"],"
        "\"status\":[\"POISONED\",\"ASLEEP\"],\"id\":18446744073709551615,"
        "\"bag\":[{\"item\":7,\"count\":2}],\"friends\":[\"Bo\"],\"words\":[\"x\",null],"
        "\"stock\":{\"3\":{\"count\":4}},\"blob\":\"AP8Q\",\"timer\":2.5,"
        "\"tree\":{\"children\":[{\"next\":{}}]},\"sparks\":[{\"xs\":1.5,\"jobs\":\"MAGE\"}],"
        "\"shape\":{\"PATH\":[[1,2,3]]}}";
    Everything all = {};
    ASSERT_OK(svs_json_read((svs_span){json, sizeof json - 1}, SVS_AS(Everything, &all), nullptr,
                            &test_error));
    return all;
}

Army golden_army(unsigned generation) {
    Army army = {calloc(UNITS, sizeof(Unit)), 0};
    uint64_t seed = 1;
    for (unsigned i = 0; i < UNITS; i++) {
        Unit unit = {.id = 1000 + (3 * i), .x = (float)(i % 7) / 4, .job = i % 5 ? WARRIOR : MAGE};
        unit.hp = (int16_t)((int)random_below(&seed, 200) - 50);
        snprintf(unit.name, sizeof unit.name, "unit %u", i % 40);
        if (i % 500 < generation) unit.hp = -999;
        if (i % 7001 >= generation) army.units[army.unit_count++] = unit;
    }
    return army;
}

svs_store *golden_store(const char *folder, const char *variant, bool read_only, svs_key **key) {
    static const char secret[] = "a key for the golden files only.";
    const bool encrypted = strcmp(variant, "encrypted") == 0;
    *key = encrypted ? svs_key_create(secret, SVS_KEY_SIZE, nullptr, &test_error) : nullptr;
    const svs_store_options options = {.folder = folder,
                                       .compress = strcmp(variant, "compressed") == 0,
                                       .encryption = {.key = *key},
                                       .read_only = read_only};
    return svs_store_open(&options, &test_error);
}

static void write_scene(svs_slot *slot) {
    svs_scene *cave = svs_scene_open(slot, "cave", nullptr, &test_error);
    Stack loot = {7, 2};
    const svs_component component = {.name = "loot", .value = SVS_AS(Stack, &loot)};
    const svs_object_options objects[] = {{.path = "chest"}, {.prefab = "bat"}, {.path = "urn"}};
    svs_registration made;
    for (size_t i = 0; i < 3; i++) {
        svs_object_options options = objects[i];
        options.components = &component;
        options.component_count = 1;
        ASSERT_OK(svs_scene_register(cave, &options, &made, &test_error));
    }
    ASSERT_OK(svs_object_destroy(cave, made.object, &test_error));
    ASSERT_OK(svs_scene_close(cave, &test_error));
}

static void write_slot(const char *folder, const char *variant, const Everything *all) {
    svs_key *key;
    svs_store *store = golden_store(folder, variant, false, &key);
    svs_slot *slot = svs_slot_open(store, variant, &test_error);
    const svs_summary summary = {
        "Harbour", "cave", 90.5, &(svs_custom_field){"level", "12"}, 1, {"\x89PNG", 4}, {}};
    ASSERT_OK(svs_put_summary(slot, &summary, &test_error));
    ASSERT_OK(svs_put(slot, "all", SVS_AS(Everything, all), &test_error));
    write_scene(slot);
    for (unsigned generation = 1; generation <= GENERATIONS; generation++) {
        Army army = golden_army(generation);
        ASSERT_OK(svs_put(slot, "army", SVS_AS(Army, &army), &test_error));
        ASSERT_OK(svs_save(slot, &(svs_save_options){.snapshot = generation % 2}, &test_error));
        svs_free(SVS_AS(Army, &army), nullptr);
    }
    svs_store_close(store);
    svs_key_destroy(key);
}

static void write_pack(const char *folder) {
    static const char items[] =
        "id,name,price,weight,tags\n7,Sword,50,1.5,a|b\n9,\"Bow, long\",,0.25,\n";
    const test_path tables = scratch_folder();
    write_file(path_join(tables.text, "items.csv").text, items, sizeof items - 1);
    svs_tables *set = svs_tables_open(&(svs_tables_options){.folder = tables.text}, &test_error);
    svs_buffer pack = {};
    ASSERT_OK(svs_tables_pack(set, &pack, &test_error));
    write_file(path_join(folder, "tables.pack").text, pack.data, pack.size);
    svs_buffer_free(&pack);
    svs_tables_close(set);
}

void golden_write(const char *folder) {
    Everything all = golden_everything();
    write_slot(folder, "plain", &all);
    write_slot(folder, "compressed", &all);
    write_slot(folder, "encrypted", &all);
    write_pack(folder);
    svs_buffer bytes = {};
    ASSERT_OK(svs_to_bytes(SVS_AS(Everything, &all), &(svs_bytes_options){.compression = 3}, &bytes,
                           &test_error));
    write_file(path_join(folder, "everything.bytes").text, bytes.data, bytes.size);
    svs_buffer_free(&bytes);
    svs_free(SVS_AS(Everything, &all), nullptr);
}
