// The tool on slots that a game wrote.
#include "cli/tool.h"

#include <savestone/json.h>
#include <savestone/savestone.h>
#include <savestone/slots.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Stack {
    int32_t item;
    uint8_t count;
} Stack;

typedef struct Player {
    char name[16];
    int32_t gold;
    Stack bag[2];
} Player;

typedef struct Renamed {
    char name[16];
    int64_t coins;
    Stack bag[2];
} Renamed;
typedef Renamed Forgotten;

SVS_STRUCT(Stack, SVS_FIELD(item), SVS_FIELD(count));
SVS_STRUCT(Player, SVS_FIELD(name), SVS_FIELD(gold), SVS_FIELD_OF(bag, Stack));
SVS_STRUCT(Renamed, SVS_FIELD(name), SVS_FIELD(coins, .was = "gold"), SVS_FIELD_OF(bag, Stack));
SVS_STRUCT(Forgotten, SVS_FIELD(name), SVS_FIELD(coins), SVS_FIELD_OF(bag, Stack));

static svs_store *game;
static svs_slot *slot;

static void save_gold(int32_t gold, bool snapshot) {
    Player player = {"Ada", gold, {{7, 1}, {8, 2}}};
    ASSERT_OK(svs_put(slot, "player", SVS_AS(Player, &player), &test_error));
    ASSERT_OK(svs_save(slot, &(svs_save_options){.snapshot = snapshot}, &test_error));
}

static void start_game(void) {
    game = svs_store_open(&(svs_store_options){.folder = "saves", .version = 3, .keep = 9},
                          &test_error);
    slot = svs_slot_open(game, "a", &test_error);
    assert_non_null(slot);
}

static int quit_game(void **) {
    svs_store_close(game);
    game = nullptr;
    return 0;
}

/// Leaves saves/a.sav with 10 gold in generation 1, 20 in 2, and 30 in the snapshot 3.
static int play(void **) {
    enter_scratch_folder();
    start_game();
    const svs_summary summary = {.title = "Ada\033[2J\xC2\x9B",
                                 .play_seconds = 3725,
                                 .fields = &(svs_custom_field){"level", "4"},
                                 .field_count = 1};
    ASSERT_OK(svs_put_summary(slot, &summary, &test_error));
    ASSERT_OK(svs_put_int(slot, "scene/town.v2", 5, &test_error));
    for (int32_t i = 1; i <= 3; i++) save_gold(10 * i, i == 3);
    return quit_game(nullptr);
}

static const char *shell(const char *command) {
    return check_run(run_program((const char *[]){"sh", "-c", command, nullptr}, nullptr, nullptr),
                     0, "", __FILE__, __LINE__)
        .out;
}

TEST(get_follows_a_path_from_the_entry) {
    assert_string_equal(TOOL_OK("get", "saves/a.sav", "player.bag[1].count"), "2\n");
    assert_string_equal(TOOL_OK("get", "saves/a.sav@1", "player.gold"), "10\n");
    assert_string_equal(TOOL_OK("get", "saves/a.sav", "scene/town.v2"), "5\n");
    assert_string_equal(TOOL_OK("get", "saves/a.sav", "[\"scene/town.v2\"]"), "5\n");
    TOOL_FAILS(1, "saves/a.sav: player.bag", "get", "saves/a.sav", "player.bag[2]");
    TOOL_FAILS(1, "no entry \"hero\"", "get", "saves/a.sav", "hero.gold");
    TOOL_FAILS(1, "generation 8", "get", "saves/a.sav@8", "player");
}

TEST(set_keeps_the_type_version_summary_and_history) {
    TOOL_FAILS(1, "player.bag[0].count", "set", "saves/a.sav", "player.bag[0].count", "256");
    TOOL_FAILS(1, "needs quotes", "set", "saves/a.sav", "player.name", "Bob");
    for (int i = 0; i < 3; i++) TOOL_OK("set", "saves/a.sav", "player.gold", "-5");
    assert_string_equal(TOOL_OK("get", "saves/a.sav@1", "player.gold"), "10\n");
    start_game();
    Player player;
    ASSERT_OK(svs_get(slot, "player", SVS_AS(Player, &player), &test_error));
    assert_int_equal(player.gold, -5);
    assert_int_equal(svs_slot_info(slot)->generation, 6);
    assert_string_equal(svs_summary_field(&svs_slot_info(slot)->summary, "level"), "4");
}

TEST(a_running_game_can_be_read_but_not_changed) {
    start_game();
    assert_string_equal(TOOL_OK("get", "saves/a.sav", "player.gold"), "30\n");
    TOOL_FAILS(1, "saves/a.sav", "set", "saves/a.sav", "player.gold", "1");
    save_gold(40, false);
}

TEST(info_and_history_show_the_slot_and_no_control_character) {
    const char *info = TOOL_OK("info", "saves/a.sav");
    ASSERT_CONTAINS(info, "generation  3 (snapshot)\nversion     3\n");
    ASSERT_CONTAINS(info, "title       Ada\\u001b[2J\\u009b\nplayed      1:02:05\nlevel       4\n");
    ASSERT_CONTAINS(info, "  player\n");
    ASSERT_CONTAINS(TOOL_OK("history", "saves/a.sav"), "stable  Ada\\u001b");

    write_text("info.json", TOOL_OK("info", "saves/a.sav", "--json"));
    write_text("history.json", TOOL_OK("history", "saves/a.sav", "--json"));
    TOOL_OK("import", "info.json", "b.sav", "--entry", "info");
    TOOL_OK("import", "history.json", "b.sav", "--entry", "history");
    assert_string_equal(TOOL_OK("get", "b.sav", "info.entries[0].key"), "\"player\"\n");
    assert_string_equal(TOOL_OK("get", "b.sav", "history[0].stable"), "false\n");
    assert_string_equal(TOOL_OK("get", "b.sav", "history[2].generation"), "1\n");
}

TEST(diff_lists_changed_values_and_entries) {
    assert_string_equal(TOOL_OK("diff", "saves/a.sav@3", "saves/a.sav"), "");
    write_text("new.json", "[1]");
    TOOL_OK("import", "new.json", "saves/a.sav");
    assert_string_equal(TOOL_OK("diff", "saves/a.sav@1", "saves/a.sav"),
                        "main: added [1]\nplayer.gold: 10 -> 30\n");
    assert_string_equal(TOOL_OK("diff", "saves/a.sav", "saves/a.sav@3"), "main: removed [1]\n");
}

TEST(restore_makes_an_older_generation_the_newest) {
    ASSERT_CONTAINS(TOOL_OK("restore", "saves/a.sav", "--stable"), "generation 4");
    assert_string_equal(TOOL_OK("get", "saves/a.sav", "player.gold"), "20\n");
    TOOL_OK("restore", "saves/a.sav", "--generation", "1");
    assert_string_equal(TOOL_OK("get", "saves/a.sav", "player.gold"), "10\n");
    TOOL_FAILS(1, "generation 9", "restore", "saves/a.sav", "--generation", "9");
}

TEST(commands_that_read_change_no_file_even_of_a_damaged_slot) {
    static const char snapshot[] = "ls -lAR --full-time .; cksum saves/*";
    shell("rm -f saves/*.lock; truncate -s 100 saves/a.sav");
    char *before = strdup(shell(snapshot));
    TOOL_FAILS(0, "warning: ", "export", "saves/a.sav");
    TOOL_OK("get", "saves/a.sav", "player");
    TOOL_OK("info", "saves/a.sav");
    TOOL_OK("history", "saves/a.sav");
    TOOL_OK("diff", "saves/a.sav@1", "saves/a.sav");
    TOOL_OK("check", "saves/a.sav", "saves/a.sav");
    TOOL_FAILS(1, "savestone repair", "verify", "saves/a.sav");
    TOOL_FAILS(1, "typo/a.sav", "info", "typo/a.sav");
    TOOL_FAILS(1, "typo/a.sav", "set", "typo/a.sav", "player.gold", "1");
    TOOL_FAILS(1, "typo/a.sav", "repair", "typo/a.sav");
    assert_string_equal(shell(snapshot), before);
    free(before);
}

TEST(verify_finds_damage_in_either_file_and_repair_mends_it) {
    static const char *const harms[] = {"rm saves/a.sav", "rm saves/a.sav.bak", "echo >saves/a.sav",
                                        "truncate -s -1 saves/a.sav.bak"};
    for (size_t i = 0; i < 4; i++) {
        shell(harms[i]);
        TOOL_FAILS(1, i % 2 ? "a.sav.bak" : "a.sav:", "verify", "saves/a.sav");
        TOOL_OK("repair", "saves/a.sav");
        TOOL_OK("verify", "saves/a.sav");
        assert_string_equal(TOOL_OK("get", "saves/a.sav", "player.gold"), "30\n");
    }
    ASSERT_CONTAINS(shell("ls saves"), "aside");
}

TEST(d12_a_slot_with_both_files_unreadable_is_not_overwritten) {
    shell("echo one >saves/a.sav; echo two >saves/a.sav.bak; echo 1 >new.json");
    TOOL_FAILS(1, "saves/a.sav", "import", "new.json", "saves/a.sav");
    TOOL_FAILS(1, "saves/a.sav", "repair", "saves/a.sav");
    assert_string_equal(shell("cat saves/a.sav saves/a.sav.bak"), "one\ntwo\n");
}

TEST(d14_a_file_from_another_machine_is_a_conflict_to_resolve) {
    shell("cp -r saves other");
    TOOL_OK("set", "saves/a.sav", "player.gold", "1");
    TOOL_OK("set", "other/a.sav", "player.gold", "2");
    TOOL_FAILS(1, "no conflict", "resolve", "saves/a.sav", "--keep", "other");
    shell("cp other/a.sav saves/");
    TOOL_OK("repair", "saves/a.sav");
    ASSERT_CONTAINS(TOOL_OK("info", "saves/a.sav"), "  other    generation 4");
    TOOL_OK("resolve", "saves/a.sav", "--keep", "other");
    assert_string_equal(TOOL_OK("get", "saves/a.sav", "player.gold"), "1\n");
    assert_null(strstr(TOOL_OK("info", "saves/a.sav"), "conflict"));
}

TEST(an_encrypted_slot_needs_its_key_to_be_read_but_not_to_be_mended) {
    write_text("key", "0123456789abcdef0123456789abcdef");
    write_text("wrong", "fedcba9876543210fedcba9876543210");
    write_text("typed", "0123456789abcdef0123456789abcdef\n");
    write_text("in.json", "\"secret\"");
    TOOL_FAILS(1, "exactly 32 raw bytes", "import", "in.json", "e.sav", "--key-file", "typed");
    TOOL_OK("import", "in.json", "e.sav", "--key-file", "key", "--game-version", "7");
    ASSERT_CONTAINS(TOOL_OK("info", "e.sav", "--key-file", "key"), "version     7");
    TOOL_FAILS(1, "--key-file", "export", "e.sav");
    TOOL_FAILS(1, "--key-file", "import", "in.json", "e.sav");
    TOOL_FAILS(1, "key", "export", "e.sav", "--key-file", "wrong");
    shell("! grep -q secret e.sav && rm e.sav");
    TOOL_OK("repair", "e.sav");
    TOOL_OK("verify", "e.sav");
    assert_string_equal(TOOL_OK("get", "e.sav", "main", "--key-file", "key"), "\"secret\"\n");
}

TEST(a_plain_slot_is_encrypted_only_when_asked) {
    write_text("key", "0123456789abcdef0123456789abcdef");
    TOOL_FAILS(1, "--accept-plaintext", "set", "saves/a.sav", "player.gold", "1", "--key-file",
               "key");
    TOOL_OK("set", "saves/a.sav", "player.gold", "1", "--key-file", "key", "--accept-plaintext");
    shell("! grep -q Ada saves/a.sav saves/a.sav.bak");
    assert_string_equal(TOOL_OK("get", "saves/a.sav@1", "player.gold", "--key-file", "key"),
                        "10\n");
}

static void dump(const char *path, uint32_t version, const char *key, const svs_type *type) {
    svs_buffer json = {};
    ASSERT_OK(svs_schema_dump(version, &(svs_entry_type){key, type}, 1, &json, &test_error));
    write_file(path, json.data, json.size);
    svs_buffer_free(&json);
}

TEST(check_tells_safe_changes_from_those_that_lose_data) {
    dump("old.json", 3, "player", SVS_TYPE(Player));
    dump("renamed.json", 3, "player", SVS_TYPE(Renamed));
    dump("forgotten.json", 4, "player", SVS_TYPE(Forgotten));
    dump("moved.json", 3, "hero", SVS_TYPE(Player));
    dump("earlier.json", 2, "player", SVS_TYPE(Player));
    ASSERT_CONTAINS(TOOL_OK("check", "old.json", "renamed.json"), "safe    player.coins");
    TOOL_OK("check", "saves/a.sav", "renamed.json");
    ASSERT_CONTAINS(TOOL_FAILS(1, "--except", "check", "saves/a.sav", "forgotten.json").out,
                    "BREAKS  player.gold");
    TOOL_OK("check", "old.json", "forgotten.json", "--except", "quests,player");
    ASSERT_CONTAINS(TOOL_FAILS(1, "1 change", "check", "old.json", "moved.json").out,
                    "no longer read");
    TOOL_FAILS(1, "1 change", "check", "old.json", "earlier.json");
    write_text("save.json", "{\"gold\": 1}");
    TOOL_FAILS(1, "svs_schema_dump", "check", "old.json", "save.json");
}

#define AFTER_PLAY(name) cmocka_unit_test_setup_teardown(name, play, quit_game)

int main(void) {
    const struct CMUnitTest tests[] = {
        AFTER_PLAY(get_follows_a_path_from_the_entry),
        AFTER_PLAY(set_keeps_the_type_version_summary_and_history),
        AFTER_PLAY(a_running_game_can_be_read_but_not_changed),
        AFTER_PLAY(info_and_history_show_the_slot_and_no_control_character),
        AFTER_PLAY(diff_lists_changed_values_and_entries),
        AFTER_PLAY(restore_makes_an_older_generation_the_newest),
        AFTER_PLAY(commands_that_read_change_no_file_even_of_a_damaged_slot),
        AFTER_PLAY(verify_finds_damage_in_either_file_and_repair_mends_it),
        AFTER_PLAY(d12_a_slot_with_both_files_unreadable_is_not_overwritten),
        AFTER_PLAY(d14_a_file_from_another_machine_is_a_conflict_to_resolve),
        AFTER_PLAY(an_encrypted_slot_needs_its_key_to_be_read_but_not_to_be_mended),
        AFTER_PLAY(a_plain_slot_is_encrypted_only_when_asked),
        AFTER_PLAY(check_tells_safe_changes_from_those_that_lose_data),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
