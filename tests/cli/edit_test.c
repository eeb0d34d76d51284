// Changing a game's save with the tool, so that the game still loads it.
#include "cli/tool.h"

#include <savestone/savestone.h>
#include <unistd.h>

typedef enum { WARRIOR, MAGE } Job;
typedef struct {
    int32_t item, count;
} Stack;
typedef struct {
    int32_t id;
    float time;
} Stage;
typedef struct {
    Job job;
    float pos[2];
    Stack bag[3];
    Stage stages[3];
    int bag_count, stage_count;
} Player;

SVS_ENUM(Job, WARRIOR, MAGE);
SVS_STRUCT(Stack, SVS_FIELD(item), SVS_FIELD(count, .initial = "1"));
SVS_STRUCT(Stage, SVS_FIELD(id), SVS_FIELD(time));
SVS_STRUCT(Player, SVS_FIELD_OF(job, Job), SVS_FIELD(pos), SVS_LIST(bag, bag_count, Stack),
           SVS_MAP(stages, stage_count, Stage, id));

static svs_store *game;

static svs_slot *start_game(const char *name) {
    game = svs_store_open(&(svs_store_options){.folder = "saves"}, &test_error);
    svs_slot *slot = svs_slot_open(game, name, &test_error);
    assert_non_null(slot);
    return slot;
}

static void play_in(const char *name) {
    svs_slot *slot = start_game(name);
    Player player = {.pos = {0.1F, 2},
                     .bag = {{7, 2}, {8, 3}},
                     .stages = {{101, 0.3F}},
                     .bag_count = 2,
                     .stage_count = 1};
    ASSERT_OK(svs_put(slot, "player", SVS_AS(Player, &player), &test_error));
    ASSERT_OK(svs_put(slot, "volume", SVS_AS(float, &(float){0.7F}), &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    svs_store_close(game);
}

static int play(void **) {
    enter_scratch_folder();
    play_in("a");
    return 0;
}

static Player load(void) {
    svs_slot *slot = start_game("a");
    Player player;
    float volume;
    ASSERT_OK(svs_get(slot, "player", SVS_AS(Player, &player), &test_error));
    ASSERT_OK(svs_get(slot, "volume", SVS_AS(float, &volume), &test_error));
    assert_true(volume == 0.7F && player.pos[0] == 0.1F);
    svs_store_close(game);
    return player;
}

TEST(an_exported_entry_is_edited_and_imported_with_the_games_type) {
    write_text("p.json",
               "{\"job\": \"MAGE\", \"pos\": [0.1, 5], \"stages\": {\"102\": {\"time\": 0.9}}}");
    assert_string_equal(
        TOOL_FAILS(0, "", "import", "p.json", "saves/a.sav", "--entry", "player").err, "");
    const Player player = load();
    assert_true(player.job == MAGE && player.stages[0].id == 102 && player.stages[0].time == 0.9F);

    write_text("p.json", "{\"job\": \"THIEF\"}");
    ASSERT_CONTAINS(TOOL_FAILS(0, "loses its stored type", "import", "p.json", "saves/a.sav",
                               "--entry", "player")
                        .err,
                    "p.json:1:9: job: \"THIEF\" is no member");
}

TEST(a_whole_export_is_imported_with_all) {
    write_text("all.json", TOOL_OK("export", "saves/a.sav"));
    TOOL_OK("set", "saves/a.sav", "player.job", "\"MAGE\"");
    TOOL_OK("import", "all.json", "saves/a.sav", "--all");
    assert_string_equal(TOOL_OK("diff", "saves/a.sav@1", "saves/a.sav"), "");
    assert_true(load().stages[0].time == 0.3F);
    TOOL_FAILS(0, "give --all", "import", "all.json", "saves/a.sav");
    TOOL_FAILS(2, "neither", "import", "all.json", "saves/a.sav", "--all", "--entry", "x");
    write_text("all.json", "[1]");
    TOOL_FAILS(1, "object of entries", "import", "all.json", "saves/a.sav", "--all");
    write_text("all.json", "{\"\": 1}");
    TOOL_FAILS(1, "cannot be empty", "import", "all.json", "saves/a.sav", "--all");
}

TEST(set_adds_elements_keys_and_entries_only_when_asked) {
    TOOL_FAILS(1, "give --add", "set", "saves/a.sav", "player.bag[2]", "{}");
    TOOL_FAILS(1, "[2] or [-]", "set", "saves/a.sav", "player.bag[3]", "{}", "--add");
    TOOL_OK("set", "saves/a.sav", "player.bag[-]", "{\"item\": 9}", "--add");
    TOOL_FAILS(1, "player.bag: has 4", "set", "saves/a.sav", "player.bag[3]", "{}", "--add");
    TOOL_OK("set", "saves/a.sav", "player.stages[102]", "{\"time\": 0.1}", "--add");
    TOOL_FAILS(1, "twice", "set", "saves/a.sav", "player.stages[0x65]", "{}", "--add");
    TOOL_FAILS(1, "Add that first", "set", "saves/a.sav", "player.stages[5].time", "1", "--add");
    TOOL_FAILS(1, "fixes", "set", "saves/a.sav", "player.mana", "1", "--add");
    TOOL_FAILS(1, "no list or map", "set", "saves/a.sav", "player.job.x", "1", "--add");
    TOOL_FAILS(1, "needs quotes", "set", "saves/a.sav", "player.stages[5]", "x", "--add");
    TOOL_FAILS(1, "needs quotes", "set", "saves/a.sav", "motto", "x", "--add");
    TOOL_OK("set", "saves/a.sav", "deaths", "3", "--add");
    assert_string_equal(TOOL_OK("get", "saves/a.sav", "deaths"), "3\n");
    const Player player = load();
    assert_true(player.bag_count == 3 && player.bag[2].item == 9 && player.bag[2].count == 1);
    assert_true(player.stages[0].time == 0.3F && player.stages[1].time == 0.1F);
}

TEST(remove_takes_elements_keys_and_entries_but_not_a_games_fields) {
    TOOL_OK("remove", "saves/a.sav", "player.bag[0]");
    TOOL_OK("remove", "saves/a.sav", "player.stages.101");
    TOOL_FAILS(1, "fixes", "remove", "saves/a.sav", "player.job");
    TOOL_FAILS(1, "fixes", "remove", "saves/a.sav", "player.pos[0]");
    TOOL_FAILS(1, "none is 1", "remove", "saves/a.sav", "player.bag[1]");
    const Player player = load();
    assert_true(player.bag_count == 1 && player.bag[0].item == 8 && player.stage_count == 0);
    TOOL_OK("remove", "saves/a.sav", "player");
    assert_string_equal(TOOL_OK("export", "saves/a.sav", "--compact"), "{\"volume\":0.7}\n");
}

TEST(imported_objects_gain_and_lose_keys) {
    write_text("in.json", "{\"flags\": {\"a\": true}, \"mixed\": [1, 2.0, {\"x\": 1}]}");
    TOOL_OK("import", "in.json", "b.sav");
    TOOL_FAILS(1, "It has a. To add it", "set", "b.sav", "main.flags.b", "1");
    TOOL_OK("set", "b.sav", "main.flags[\"door.\\\"1\\\"[\"]", "false", "--add");
    TOOL_OK("remove", "b.sav", "main.flags.a");
    TOOL_OK("set", "b.sav", "main.mixed[2].y", "[]", "--add");
    TOOL_OK("set", "b.sav", "main.top", "null", "--add");
    assert_string_equal(TOOL_OK("get", "b.sav", "main", "--compact"),
                        "{\"flags\":{\"door.\\\"1\\\"[\":false},\"mixed\":[1,2.0,{\"x\":1,\"y\":[]}"
                        "],\"top\":null}\n");
}

TEST(set_says_what_there_is_and_what_else_it_changed) {
    assert_string_equal(
        TOOL_FAILS(1, "", "set", "saves/a.sav", "player.bag[0].cuont", "1").err,
        "savestone: saves/a.sav: player.bag[0]: has no \"cuont\". It has item, count\n");
    assert_string_equal(TOOL_FAILS(1, "", "set", "saves/a.sav", "player", "{\"jbo\": 1}").err,
                        "savestone: saves/a.sav: player.jbo: Player has no such field\n");
    ASSERT_CONTAINS(TOOL_OK("set", "saves/a.sav", "player.bag[0]", "{\"count\": 2}"),
                    "player.bag[0].item: 7 -> 0\n");
    TOOL_OK("set", "saves/a.sav", "player.pos[1]", "-Infinity");
    assert_true(load().pos[1] < -1e38F);
}

TEST(d11_a_link_to_a_slot_shares_its_lock_and_its_mirror) {
    assert_int_equal(symlink("saves/a.sav", "link.sav"), 0);
    start_game("a");
    TOOL_FAILS(1, "already open", "set", "link.sav", "player.job", "1");
    svs_store_close(game);
    TOOL_OK("set", "link.sav", "player.job", "1");
    TOOL_OK("verify", "saves/a.sav");
    assert_false(file_exists("link.sav.bak"));
}

TEST(d6_list_shows_the_file_of_a_slot_with_an_odd_name) {
    play_in("Day 3: boss?");
    write_text("saves/bad.sav", "?");
    TOOL_FAILS(1, "savestone list", "info", "saves/Day 3: boss?.sav");
    const char *listing = TOOL_OK("list", "saves");
    assert_ptr_equal(strstr(listing, "+Day 3%3A boss%3F.sav  generation 1"), listing);
    ASSERT_CONTAINS(listing, "  damaged\n");
    ASSERT_CONTAINS(TOOL_OK("list", "saves", "--json"), "\"file\": \"a.sav\"");
    TOOL_FAILS(0, "holds no slot", "list", ".");
    TOOL_FAILS(1, "neither file loads", "verify", "saves/bad.sav");
}

TEST(mixed_up_operands_are_explained) {
    TOOL_FAILS(2, "The order is FILE SLOT", "import", "saves/a.sav", "p.json");
    TOOL_FAILS(2, "The order is SLOT PATH", "get", "player", "saves/a.sav");
    TOOL_FAILS(2, "--generation 1", "restore", "saves/a.sav@1");
    TOOL_FAILS(2, "not both", "export", "saves/a.sav@1", "--generation", "2");
    TOOL_FAILS(2, "STORE is the folder", "list", "saves/a.sav");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(an_exported_entry_is_edited_and_imported_with_the_games_type, play),
        cmocka_unit_test_setup(a_whole_export_is_imported_with_all, play),
        cmocka_unit_test_setup(set_adds_elements_keys_and_entries_only_when_asked, play),
        cmocka_unit_test_setup(remove_takes_elements_keys_and_entries_but_not_a_games_fields, play),
        cmocka_unit_test_setup(imported_objects_gain_and_lose_keys, play),
        cmocka_unit_test_setup(set_says_what_there_is_and_what_else_it_changed, play),
        cmocka_unit_test_setup(d11_a_link_to_a_slot_shares_its_lock_and_its_mirror, play),
        cmocka_unit_test_setup(d6_list_shows_the_file_of_a_slot_with_an_odd_name, play),
        cmocka_unit_test_setup(mixed_up_operands_are_explained, play),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
