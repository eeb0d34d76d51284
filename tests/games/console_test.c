// A console RPG whose bag points into an item table.
#include "process.h"

#include <sys/stat.h>
#include <unistd.h>

// ---- The game -----------------------------------------------------------------------------------

typedef enum { WARRIOR, MAGE, THIEF } Job;

typedef struct {
    int32_t item_id, quantity;
    bool equipped;
} Slot;

typedef struct {
    Job job;
    int32_t level, exp, hp, max_hp, mp, max_mp, attack, defence, gold;
    Slot inventory[20];
    int slot_count;
} Hero;

SVS_ENUM(Job, WARRIOR, MAGE, THIEF);
SVS_STRUCT(Slot, SVS_FIELD(item_id, .row_of = "items"), SVS_FIELD(quantity), SVS_FIELD(equipped));
SVS_STRUCT(Hero, SVS_FIELD_OF(job, Job), SVS_FIELD(level), SVS_FIELD(exp), SVS_FIELD(hp),
           SVS_FIELD(max_hp), SVS_FIELD(mp), SVS_FIELD(max_mp), SVS_FIELD(attack),
           SVS_FIELD(defence), SVS_FIELD(gold), SVS_LIST(inventory, slot_count, Slot));

static svs_status import_shipped(svs_slot *slot, uint32_t *version, void *, svs_error *error) {
    *version = 1;
    Hero old;
    const svs_status status =
        svs_legacy_json(slot, nullptr, "SaveData.json", SVS_AS(Hero, &old), error);
    return status ? status : svs_put(slot, "hero", SVS_AS(Hero, &old), error);
}

static svs_store *store;
static svs_slot *slot;
static svs_tables *tables;
static Hero hero;
static int64_t attack_bonus;

static svs_status equip(svs_error *error) {
    svs_table *items = svs_tables_get(tables, "items", error);
    if (!items) return error->status;
    for (const Slot *held = hero.inventory; held < hero.inventory + hero.slot_count; held++) {
        const int32_t row = svs_table_find(items, held->item_id);
        if (held->equipped)
            attack_bonus += svs_table_int(items, row, svs_table_column(items, "attack"), 0);
    }
    svs_table_release(items);
    return SVS_OK;
}

static svs_status load(const char *folder, svs_error *error) {
    const svs_store_options options = {.folder = folder, .legacy = import_shipped};
    store = svs_store_open(&options, error);
    slot = store ? svs_slot_open(store, "hero", error) : nullptr;
    tables = slot ? svs_tables_open(&(svs_tables_options){.folder = folder}, error) : nullptr;
    if (!tables) return error->status;
    svs_status status = svs_slot_reconcile(slot, svs_tables_resolve, tables, nullptr, error);
    if (status == SVS_OK) status = svs_get(slot, "hero", SVS_AS(Hero, &hero), error);
    return status == SVS_OK ? equip(error) : status;
}

static void save(void) {
    ASSERT_OK(svs_put(slot, "hero", SVS_AS(Hero, &hero), &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
}

static void quit(void) {
    svs_tables_close(tables);
    svs_store_close(store);
}

// ---- Playing it ---------------------------------------------------------------------------------

#define BASE_ITEMS "id,name,attack\n1,Potion,0\n2,Staff,5\n"
#define ALL_ITEMS BASE_ITEMS "900,Modded ring,20\n"

static void begin(const char *folder) {
    ASSERT_FAILS(load(folder, &test_error), SVS_ABSENT, "hero");
    hero = (Hero){.job = MAGE,
                  .level = 4,
                  .hp = 31,
                  .max_hp = 40,
                  .gold = 120,
                  .inventory = {{1, 3, false}, {900, 1, true}, {2, 1, true}},
                  .slot_count = 3};
    save();
    quit();
}

static void expect_everything(const char *folder) {
    ASSERT_OK(load(folder, &test_error));
    assert_true(hero.job == MAGE && hero.level == 4 && hero.max_hp == 40 && hero.gold == 120);
    assert_true(hero.slot_count == 3 && attack_bonus == 25);
    save();
    quit();
}

static void expect_no_ring(const char *folder) {
    ASSERT_OK(load(folder, &test_error));
    assert_true(hero.slot_count == 2 && attack_bonus == 5);
    save();
    quit();
}

static test_path folder_with_a_save(void) {
    const test_path folder = scratch_folder();
    write_text(folder.text, "items.csv", ALL_ITEMS);
    play(begin, folder.text);
    return folder;
}

TEST(v3_items_that_left_the_table_leave_the_bag_until_they_are_back) {
    const test_path folder = folder_with_a_save();
    play(expect_everything, folder.text);
    write_text(folder.text, "items.csv", BASE_ITEMS);
    play(expect_no_ring, folder.text);
    play(expect_no_ring, folder.text);
    write_text(folder.text, "items.csv",
               "id,name,attack,_was\n1,Potion,0,\n2,Staff,5,\n3,Ring,20,900\n");
    play(expect_everything, folder.text);
}

static void expect_no_table(const char *folder) {
    ASSERT_FAILS(load(folder, &test_error), SVS_ABSENT, "table \"items\"");
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    quit();
}

TEST(a_missing_item_table_does_not_empty_the_bag) {
    const test_path folder = folder_with_a_save();
    assert_int_equal(unlink(path_join(folder.text, "items.csv").text), 0);
    play(expect_no_table, folder.text);
    write_text(folder.text, "items.csv", ALL_ITEMS);
    play(expect_everything, folder.text);
}

#ifndef _WIN32 // Wine does not keep Windows' permissions.
static void expect_denied(const char *folder) {
    // Permissions do not stop root, so this step then runs as a user who has none.
    if (geteuid() == 0) assert_int_equal(setuid(65534), 0);
    ASSERT_FAILS(load(folder, &test_error), SVS_UNREACHABLE, "denied");
    quit();
    crash();
}
#endif

static void expect_garbled(const char *folder) {
    ASSERT_FAILS(load(folder, &test_error), SVS_DAMAGED, "hero.sav");
    quit();
}

TEST(a_missing_a_denied_and_a_garbled_save_are_three_results) {
    const test_path folder = folder_with_a_save();
#ifndef _WIN32
    assert_int_equal(chmod(folder.text, 0), 0);
    play(expect_denied, folder.text);
    assert_int_equal(chmod(folder.text, 0700), 0);
#endif
    play(expect_everything, folder.text);
    write_text(folder.text, "hero.sav", "garbled");
    write_text(folder.text, "hero.sav.bak", "garbled");
    play(expect_garbled, folder.text);
    play(expect_garbled, folder.text);
}

TEST(a_shipped_save_is_imported_and_reconciled) {
    const test_path folder = scratch_folder();
    write_text(folder.text, "items.csv", BASE_ITEMS);
    write_text(folder.text, "SaveData.json",
               "\xEF\xBB\xBF{\r\n"
               "  \"Job\": \"mAgE\", \"Level\": 4, \"Exp\": 90, \"Hp\": 31, \"MaxHp\": 40,\r\n"
               "  \"MP\": 8, \"MaxMP\": 12, \"Attack\": 3, \"Defence\": 2, \"Gold\": 120,\r\n"
               "  \"Inventory\": [\r\n"
               "    {\"ItemId\": 1, \"Quantity\": 3, \"Equipped\": false},\r\n"
               "    {\"ItemId\": 900, \"Quantity\": 1, \"Equipped\": true},\r\n"
               "    {\"ItemId\": 2, \"Quantity\": 1, \"Equipped\": true}\r\n"
               "  ]\r\n}");
    play(expect_no_ring, folder.text);
    write_text(folder.text, "items.csv", ALL_ITEMS);
    play(expect_everything, folder.text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(v3_items_that_left_the_table_leave_the_bag_until_they_are_back),
        cmocka_unit_test(a_missing_item_table_does_not_empty_the_bag),
        cmocka_unit_test(a_missing_a_denied_and_a_garbled_save_are_three_results),
        cmocka_unit_test(a_shipped_save_is_imported_and_reconciled),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
