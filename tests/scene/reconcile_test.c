// Saves whose table rows are renamed, removed and brought back.
#include "fixture.h"

#include <math.h>
#include <stdio.h>

typedef struct {
    int32_t item, count;
} Stack;

typedef struct {
    char skill[8];
    uint8_t rank;
} Skill;

typedef struct {
    int32_t weapon;
    int32_t hotbar[2];
    Stack bag[3];
    size_t bag_count;
    Skill skills[4];
    size_t skill_count;
    int32_t seen[4];
    size_t seen_count;
} Hero;

SVS_STRUCT(Stack, SVS_FIELD(item, .row_of = "items", .none = "0"), SVS_FIELD(count));
SVS_STRUCT(Skill, SVS_FIELD(skill, .row_of = "skills"), SVS_FIELD(rank));
SVS_STRUCT(Hero, SVS_FIELD(weapon, .row_of = "items", .none = "-1"),
           SVS_FIELD(hotbar, .row_of = "items", .none = "0"), SVS_LIST(bag, bag_count, Stack),
           SVS_MAP(skills, skill_count, Skill, skill),
           SVS_LIST(seen, seen_count, int32_t, .row_of = "items"));

// The tables are a string such as "1 2 7>3": rows, and old ids with their new ones.
static svs_status resolve(void *context, const char *table, const svs_any *id, svs_any *current,
                          svs_error *error) {
    if (!context) return svs_fail(error, SVS_ABSENT, "there is no table %s", table);
    char wanted[32];
    if (id->kind == SVS_ANY_STRING)
        snprintf(wanted, sizeof wanted, "%.*s", (int)id->text.size, id->text.data);
    else
        snprintf(wanted, sizeof wanted, "%lld", (long long)id->integer);
    for (char *row = context; *row; row += strcspn(row, " "), row += *row == ' ') {
        const size_t size = strcspn(row, " >");
        if (size != strlen(wanted) || memcmp(row, wanted, size) != 0) continue;
        char *today = row[size] == '>' ? row + size + 1 : row;
        *current = (svs_any){.kind = SVS_ANY_STRING, .text = {today, strcspn(today, " ")}};
    }
    return SVS_OK;
}

// Gives the notes, one a line.
static const char *reconcile(const game *g, const char *tables) {
    static char text[2048];
    static const char *const kinds[] = {[SVS_NOTE_ROW_RENAMED] = "renamed",
                                        [SVS_NOTE_SET_ASIDE] = "aside",
                                        [SVS_NOTE_RETURNED] = "returned",
                                        [SVS_NOTE_ROW_MISSING] = "missing",
                                        [SVS_NOTE_WARNING] = "waits"};
    svs_report *report = svs_report_create(nullptr);
    ASSERT_OK(svs_slot_reconcile(g->slot, resolve, (char *)tables, report, &test_error));
    text[0] = 0;
    for (size_t i = 0; i < svs_report_count(report); i++) {
        const svs_note *note = svs_report_at(report, i);
        const size_t used = strlen(text);
        snprintf(text + used, sizeof text - used, "%s %s\n", kinds[note->kind], note->path);
    }
    svs_report_destroy(report);
    return text;
}

static void put_hero(const game *g, Hero hero) {
    ASSERT_OK(svs_put(g->slot, "hero", SVS_AS(Hero, &hero), &test_error));
}

static Hero get_hero(const game *g) {
    Hero hero = {};
    ASSERT_OK(svs_get(g->slot, "hero", SVS_AS(Hero, &hero), &test_error));
    return hero;
}

static game game_with_modded_bag(void) {
    game g = game_start();
    put_hero(&g, (Hero){.weapon = -1, .bag = {{1, 10}, {900, 20}, {2, 30}}, .bag_count = 3});
    return g;
}

TEST(v3_a_removed_mods_items_are_reported_and_come_back_with_it) {
    game g = game_with_modded_bag();
    svs_report *report = svs_report_create(nullptr);
    ASSERT_OK(svs_slot_reconcile(g.slot, resolve, "1 2", report, &test_error));
    assert_string_equal(svs_report_at(report, 0)->message,
                        "slot.sav: hero.bag[1]: row 900 of table \"items\" is gone, so this is set "
                        "aside until it comes back");
    svs_report_destroy(report);
    Hero hero = get_hero(&g);
    assert_true(hero.bag_count == 2 && hero.bag[1].item == 2);
    assert_string_equal(
        entry_json(&g, SVS_SET_ASIDE_KEY),
        "{'elements':[{'entry':'hero','list':['bag'],'element':{'item':900,'count':20}}]}");
    put_hero(&g, hero);
    game_save(&g);
    game_restart(&g);

    assert_string_equal(reconcile(&g, "1 2"), "");
    assert_string_equal(reconcile(&g, "1 2 900"), "returned hero.bag\n");
    hero = get_hero(&g);
    assert_true(hero.bag_count == 3 && hero.bag[2].item == 900 && hero.bag[2].count == 20);
    assert_false(svs_has(g.slot, SVS_SET_ASIDE_KEY));
    game_end(&g);
}

TEST(an_element_waits_until_there_is_room) {
    game g = game_with_modded_bag();
    reconcile(&g, "1 2");
    put_hero(&g, (Hero){.weapon = -1, .bag = {{1, 1}, {1, 2}, {2, 3}}, .bag_count = 3});
    assert_string_equal(reconcile(&g, "1 2 900"), "waits hero.bag\n");
    assert_string_equal(reconcile(&g, "1 900>901 901"),
                        "aside hero.bag[2]\nreturned hero.bag\nrenamed hero.bag[2].item\n");
    assert_int_equal(get_hero(&g).bag[2].item, 901);
    game_end(&g);
}

TEST(renamed_ids_are_followed_and_others_outside_lists_are_kept) {
    game g = game_start();
    put_hero(&g, (Hero){.weapon = 5,
                        .hotbar = {7, 0},
                        .bag = {{0, 0}, {7, 1}},
                        .bag_count = 2,
                        .skills = {{"fire", 2}},
                        .skill_count = 1,
                        .seen = {5, 7},
                        .seen_count = 2});
    assert_string_equal(
        reconcile(&g, "7>8 8 fire>flame flame"),
        "missing hero.weapon\nrenamed hero.hotbar[0]\nrenamed hero.bag[1].item\n"
        "renamed hero.skills.fire.skill\naside hero.seen[0]\nrenamed hero.seen[0]\n");
    assert_string_equal(
        entry_json(&g, "hero"),
        "{'weapon':5,'hotbar':[8,0],'bag':[{'item':0,'count':0},{'item':8,'count':1}],"
        "'skills':{'flame':{'rank':2}},'seen':[8]}");
    game_end(&g);
}

typedef struct {
    char name[8];
    int32_t weapon;
    Stack bag[2];
    size_t bag_count;
} Member;
typedef struct {
    int32_t cell, item;
} Cell, Loot;
typedef struct {
    Stack stack;
    int32_t gem;
} Socketed;

typedef struct {
    Member party[1], guests[1];
    Cell grid[1];
    Loot loot[1];
    Socketed worn[2];
    size_t counts[5];
} Camp;

SVS_STRUCT(Member, SVS_FIELD(name), SVS_FIELD(weapon, .row_of = "items"),
           SVS_LIST(bag, bag_count, Stack));
SVS_STRUCT(Cell, SVS_FIELD(cell), SVS_FIELD(item, .row_of = "items"));
SVS_STRUCT(Loot, SVS_FIELD(cell), SVS_FIELD(item, .row_of = "items", .required = true));
SVS_STRUCT(Socketed, SVS_FIELD_OF(stack, Stack), SVS_FIELD(gem, .row_of = "items"));
SVS_STRUCT(Camp, SVS_LIST(party, counts[0], Member), SVS_MAP(guests, counts[1], Member, name),
           SVS_MAP(grid, counts[2], Cell, cell), SVS_LIST(loot, counts[3], Loot),
           SVS_LIST(worn, counts[4], Socketed));

TEST(v3_only_what_stands_for_a_row_leaves_with_it) {
    game g = game_start();
    Camp camp = {.party = {{"Ada", 900, {{900, 1}, {1, 1}}, 2}},
                 .guests = {{.name = "Bo", .weapon = 900}},
                 .grid = {{4, 900}},
                 .loot = {{4, 900}},
                 .worn = {{{1, 1}, 900}, {{900, 1}, 1}},
                 .counts = {1, 1, 1, 1, 2}};
    ASSERT_OK(svs_put(g.slot, "camp", SVS_AS(Camp, &camp), &test_error));
    assert_string_equal(reconcile(&g, "1"),
                        "missing camp.party[0].weapon\naside camp.party[0].bag[0]\n"
                        "missing camp.guests.Bo.weapon\naside camp.grid.4\naside camp.loot[0]\n"
                        "aside camp.worn[1]\nmissing camp.worn[0].gem\n");
    game_end(&g);
}

TEST(v3_elements_that_may_be_null_leave_and_return) {
    static const char type[] =
        "{'type':'Bag','definitions':{"
        "'Bag':{'kind':'struct','fields':["
        "{'name':'list','type':{'kind':'list','element':{'kind':'optional','element':'Stack'}}},"
        "{'name':'worn','type':{'kind':'map','key':'key','element':'Pair'}}]},"
        "'Pair':{'kind':'struct','fields':[{'name':'key','type':'string'},"
        "{'name':'value','type':{'kind':'optional','element':'Stack'}}]},"
        "'Stack':{'kind':'struct','fields':[{'name':'item','type':'i32','row_of':'items'}]}}}";
    static const char bag[] = "{\"list\":[null,{\"item\":900}],\"worn\":{\"head\":{\"item\":900}}}";
    char json[sizeof type];
    for (size_t i = 0; i < sizeof type; i++) json[i] = type[i] == '\'' ? '"' : type[i];
    svs_schema *schema;
    ASSERT_OK(svs_schema_from_json((svs_span){json, strlen(json)}, nullptr, &schema, &test_error));
    game g = game_start();
    ASSERT_OK(svs_put_json(g.slot, "bag", svs_schema_root(schema), (svs_span){bag, strlen(bag)},
                           &test_error));
    assert_string_equal(reconcile(&g, "1"), "aside bag.list[1]\naside bag.worn.head\n");
    reconcile(&g, "900");
    assert_string_equal(entry_json(&g, "bag"),
                        "{'list':[null,{'item':900}],'worn':{'head':{'item':900}}}");
    game_end(&g);
    svs_schema_destroy(schema);
}

TEST(a_rename_never_doubles_a_map_key_or_cuts_an_id) {
    game g = game_start();
    put_hero(
        &g,
        (Hero){.weapon = -1, .skills = {{"ice", 1}, {"frost", 2}, {"zap", 3}}, .skill_count = 3});
    const char *tables = "ice>frost frost zap>thunderbolt";
    assert_string_equal(reconcile(&g, tables), "aside hero.skills.ice\naside hero.skills.zap\n");
    assert_string_equal(reconcile(&g, tables), "waits hero.skills\n");
    reconcile(&g, "ice frost zap");
    ASSERT_CONTAINS(entry_json(&g, "hero"),
                    "{'frost':{'rank':2},'ice':{'rank':1},'zap':{'rank':3}}");
    game_end(&g);
}

TEST(a_missing_table_is_an_error_and_changes_nothing) {
    game g = game_with_modded_bag();
    ASSERT_FAILS(svs_slot_reconcile(g.slot, resolve, nullptr, nullptr, &test_error), SVS_ABSENT,
                 "hero.bag[0]: its id cannot be checked against table \"items\"");
    assert_int_equal(get_hero(&g).bag_count, 3);
    game_end(&g);
}

typedef struct {
    int64_t item, amount;
    float wear;
} NewStack;

typedef struct {
    NewStack inventory[8];
    size_t count;
} NewHero;

SVS_STRUCT(NewStack, SVS_FIELD(item, .row_of = "items"), SVS_FIELD(amount, .was = "count"),
           SVS_FIELD(wear, .initial = "0.5"));
SVS_STRUCT(NewHero, SVS_LIST(inventory, count, NewStack, .was = "bag"));

TEST(an_element_returns_after_its_list_and_type_have_changed) {
    game g = game_with_modded_bag();
    reconcile(&g, "1 2");
    ASSERT_OK(svs_put(g.slot, "hero", SVS_AS(NewHero, &(NewHero){}), &test_error));
    assert_string_equal(reconcile(&g, "900"), "returned hero.inventory\n");
    assert_string_equal(entry_json(&g, "hero"),
                        "{'inventory':[{'item':900,'amount':20,'wear':0.5}]}");
    game_end(&g);
}

typedef struct Box {
    int32_t item;
    float weight;
    uint64_t seed;
    Mood mood;
    char *label;
    uint8_t runes[4];
    size_t rune_count;
    Skill skills[2];
    size_t skill_count;
    struct Box *inside;
    size_t inside_count;
} Box;

SVS_STRUCT(Box, SVS_FIELD(item, .row_of = "items"), SVS_FIELD(weight), SVS_FIELD(seed),
           SVS_FIELD_OF(mood, Mood), SVS_FIELD(label), SVS_BYTES(runes, rune_count),
           SVS_MAP(skills, skill_count, Skill, skill), SVS_LIST(inside, inside_count, Box));

TEST(nested_elements_come_back_exactly) {
    game g = game_start();
    Box gem = {.item = 3,
               .weight = NAN,
               .seed = UINT64_MAX,
               .mood = ANGRY,
               .label = "",
               .runes = {0, 255},
               .rune_count = 2,
               .skills = {{"ice", 9}},
               .skill_count = 1};
    Box pouch = {.item = 2, .weight = -0.0F, .inside = &gem, .inside_count = 1};
    Box pack = {.item = 1, .weight = 0.1F, .inside = &pouch, .inside_count = 1};
    ASSERT_OK(svs_put(g.slot, "pack", SVS_AS(Box, &pack), &test_error));
    assert_string_equal(reconcile(&g, "1 2"), "aside pack.inside[0].inside[0]\n");
    assert_string_equal(reconcile(&g, "1"), "aside pack.inside[0]\n");
    game_save(&g);
    game_restart(&g);
    assert_string_equal(reconcile(&g, "1 2 3 ice"),
                        "returned pack.inside\nreturned pack.inside[0].inside\n");
    Box back;
    ASSERT_OK(svs_get(g.slot, "pack", SVS_AS(Box, &back), &test_error));
    assert_true(svs_equal(SVS_AS(Box, &back), SVS_AS(Box, &pack)));
    svs_free(SVS_AS(Box, &back), nullptr);
    game_end(&g);
}

TEST(bound_structs_and_scenes_follow_and_no_object_is_removed) {
    game g = game_with_modded_bag();
    Hero bound = get_hero(&g);
    ASSERT_OK(svs_bind(g.slot, "hero", SVS_AS(Hero, &bound), &test_error));
    svs_scene *scenes[] = {enter(&g, "cave"), enter(&g, "town")};
    Box chests[2];
    for (size_t i = 0; i < 2; i++) {
        chests[i] = (Box){.item = 77, .inside = calloc(1, sizeof(Box)), .inside_count = 1};
        chests[i].inside->item = 900;
        REGISTER(scenes[i], .path = "chest",
                 WITH({.name = "box", .value = SVS_AS(Box, &chests[i]), .replace = true}));
    }
    leave(scenes[1]);

    ASSERT_CONTAINS(reconcile(&g, "1 2"), "missing scene/box/town.objects.chest.state.item");
    assert_true(bound.bag_count == 2 && chests[0].inside_count == 0 && chests[0].item == 77);
    ASSERT_CONTAINS(entry_json(&g, "scene/box/town"), "'inside':[]");
    game_save(&g);
    reconcile(&g, "1 2 900");
    assert_true(bound.bag_count == 3 && chests[0].inside_count == 1);
    ASSERT_CONTAINS(entry_json(&g, "scene/box/town"), "'item':900");
    leave(scenes[0]);
    for (size_t i = 0; i < 2; i++) svs_free(SVS_AS(Box, &chests[i]), nullptr);
    game_end(&g);
}

TEST(running_out_of_memory_changes_everything_or_nothing) {
    test_allocator counter;
    game g = game_start();
    g.options.allocator = test_allocator_start(&counter, 0);
    game_restart(&g);
    put_hero(&g, (Hero){.weapon = 7,
                        .bag = {{900, 1}, {2, 2}},
                        .bag_count = 2,
                        .skills = {{"ice", 1}},
                        .skill_count = 1});
    reconcile(&g, "7 2 ice");
    game_save(&g);
    for (size_t fail_at = 1, failed = true; failed; fail_at++) {
        counter.fail_at = counter.allocations + fail_at;
        const svs_status status =
            svs_slot_reconcile(g.slot, resolve, "7>8 8 900 ice>snow snow", nullptr, &test_error);
        failed = counter.allocations >= counter.fail_at;
        counter.fail_at = 0;
        assert_true(status == SVS_OK || (failed && status == SVS_NO_MEMORY));
        const Hero hero = get_hero(&g);
        assert_true(hero.bag_count == 1 && hero.weapon == (status == SVS_OK ? 8 : 7));
        ASSERT_CONTAINS(entry_json(&g, SVS_SET_ASIDE_KEY),
                        status == SVS_OK ? "'item':2," : "'item':900,");
        ASSERT_OK(svs_slot_revert(g.slot, &test_error));
    }
    game_end(&g);
    assert_int_equal(counter.live, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(v3_a_removed_mods_items_are_reported_and_come_back_with_it),
        cmocka_unit_test(an_element_waits_until_there_is_room),
        cmocka_unit_test(renamed_ids_are_followed_and_others_outside_lists_are_kept),
        cmocka_unit_test(v3_only_what_stands_for_a_row_leaves_with_it),
        cmocka_unit_test(v3_elements_that_may_be_null_leave_and_return),
        cmocka_unit_test(a_rename_never_doubles_a_map_key_or_cuts_an_id),
        cmocka_unit_test(a_missing_table_is_an_error_and_changes_nothing),
        cmocka_unit_test(an_element_returns_after_its_list_and_type_have_changed),
        cmocka_unit_test(nested_elements_come_back_exactly),
        cmocka_unit_test(bound_structs_and_scenes_follow_and_no_object_is_removed),
        cmocka_unit_test(running_out_of_memory_changes_everything_or_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
