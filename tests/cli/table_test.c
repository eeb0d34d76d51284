#include "tool.h"

#include <sys/stat.h>

static const char items[] = "id,name,price,weight,rare\n"
                            "1,Sword,120,0.1,true\n"
                            "2,鉄の盾,85,,false\n"
                            "30,\"Bow, long\",9,2.5,false\n";

static void enter_game_folder(void) {
    enter_scratch_folder();
    assert_int_equal(mkdir("tables", 0777), 0);
    write_text("tables/items.csv", items);
    write_text("tables/wild monsters.csv", "id,name,loot\n007,Rat,30\n7,Ogre,1\n");
}

#define PRINTS(text, ...) assert_string_equal(TOOL_OK("table", __VA_ARGS__), text)

TEST(cat_prints_json_unless_asked_for_csv_or_text) {
    enter_game_folder();
    PRINTS("[\n  {\"id\": \"007\", \"name\": \"Rat\", \"loot\": 30},\n"
           "  {\"id\": \"7\", \"name\": \"Ogre\", \"loot\": 1}\n]\n",
           "cat", "tables/wild monsters.csv");
    PRINTS(items, "cat", "tables/items.csv", "--format", "csv");
    PRINTS("id  name       price  weight  rare\n"
           "--  ---------  -----  ------  -----\n"
           " 1  Sword        120     0.1  true\n"
           " 2  鉄の盾        85          false\n"
           "30  Bow, long      9     2.5  false\n",
           "cat", "tables/items.csv", "--format", "text");
    write_text("none.csv", "id,name\n");
    PRINTS("[]\n", "cat", "none.csv");
    PRINTS("id,name\n", "cat", "none.csv", "--format", "csv");
}

TEST(text_cannot_drive_a_terminal_or_a_spreadsheet) {
    enter_scratch_folder();
    write_text("a.csv", "id,say\n1,\"\x1b[2J\nhi\"\n2,=1+1\n");
    ASSERT_CONTAINS(TOOL_OK("table", "cat", "a.csv", "--format", "text"), " 1  \\u001b[2J\\nhi\n");
    ASSERT_CONTAINS(TOOL_OK("table", "cat", "a.csv", "--format", "csv"), "2,'=1+1\n");
}

TEST(the_text_option_leaves_cells_as_written_and_needs_no_key) {
    enter_scratch_folder();
    write_text("a.csv", "a,b\n1,1.50\n1,\n");
    TOOL_FAILS(1, "a.csv:3", "table", "cat", "a.csv");
    PRINTS("[\n  {\"a\": \"1\", \"b\": \"1.50\"},\n  {\"a\": \"1\", \"b\": \"\"}\n]\n", "cat",
           "a.csv", "--text");
}

TEST(get_prints_a_row_or_a_cell) {
    enter_game_folder();
    PRINTS("{\"id\": 2, \"name\": \"鉄の盾\", \"price\": 85, \"weight\": null, \"rare\": false}\n",
           "get", "tables/items.csv", "2");
    PRINTS("\"Bow, long\"\n", "get", "tables/items.csv", "30", "name");
    PRINTS("Bow, long\n", "get", "tables/items.csv", "30", "name", "--format", "text");
    PRINTS("120\n", "get", "tables/items.csv", "Sword,1", "price", "--key", "name,id");
    TOOL_FAILS(1, "99", "table", "get", "tables/items.csv", "99");
    TOOL_FAILS(1, "colour", "table", "get", "tables/items.csv", "1", "colour");
}

TEST(layout_options_reach_the_loader) {
    enter_scratch_folder();
    write_text("a.csv",
               "Loot;;\nid;drops;name\nint;list<int>;string\nx;y;z\n1;5;caf\xE9\n;6;\n#2;7;\n");
    PRINTS("{\"id\": 1, \"drops\": [5,6], \"name\": \"café\"}\n", "get", "a.csv", "1",
           "--names-row", "2", "--types-row", "3", "--data-row", "5", "--comment", "#",
           "--continuation", "--encoding", "windows-1252", "--separator", ";");
}

TEST(the_manifest_beside_a_file_applies_and_options_win_over_it) {
    enter_game_folder();
    write_text("tables/tables.json", "{\"tables\": {\"items\": {\"key\": \"name\"}}}");
    PRINTS("120\n", "get", "tables/items.csv", "Sword", "price");
    PRINTS("85\n", "get", "tables/items.csv", "2", "price", "--key", "id");
    PRINTS("9\n", "get", "tables", "Bow, long", "price", "--table", "items");
}

TEST(a_table_can_come_from_standard_input) {
    enter_game_folder();
    const char *const words[] = {(TOOL_PATH), "table", "get", "-", "30", "price", nullptr};
    assert_string_equal(run_program(words, "tables/items.csv", nullptr).out, "9\n");
}

TEST(a_workbook_is_read_by_sheet) {
    const test_path book = sample_path("xlsx/bakingsheet/Others.xlsx");
    ASSERT_CONTAINS(TOOL_OK("table", "cat", book.text, "--sheet", "Monsters", "--text"),
                    "2020-10-31T23:59:59");
    TOOL_FAILS(1, "Dungeons", "table", "cat", book.text, "--sheet", "Dragons");
}

TEST(wrong_usage_exits_with_2) {
    enter_game_folder();
    TOOL_FAILS(2, "json, csv or text", "table", "cat", "tables/items.csv", "--format", "xml");
    TOOL_FAILS(2, "names-row", "table", "cat", "tables/items.csv", "--names-row", "0");
    TOOL_FAILS(2, "no dialect", "table", "cat", "tables/items.csv", "--dialect", "mine");
    TOOL_FAILS(2, "is a folder", "table", "cat", "tables");
    TOOL_FAILS(2, "-o FILE", "table", "pack", "tables");
    TOOL_FAILS(2, "cannot be a pack", "table", "pack", "tables", "-o", "tables/items.csv");
    TOOL_FAILS(1, "gone.csv", "table", "cat", "gone.csv");
    TOOL_FAILS(1, "gone", "table", "check", "gone");
}

TEST(check_lists_every_fault_and_pack_then_writes_nothing) {
    enter_game_folder();
    PRINTS("2 tables, 5 rows, no faults\n", "check", "tables");
    write_text("tables/a.csv", "id,x\n1,2\n1,3\n");
    write_text("tables/b.csv", "id,x\n1,2\n2,3,4\n");
    const tool_run run = TOOL_FAILS(1, "tables has 2 faults", "table", "check", "tables");
    ASSERT_CONTAINS(run.err, "a.csv:3");
    ASSERT_CONTAINS(run.err, "b.csv:3");
    TOOL_FAILS(1, "a.csv:3", "table", "pack", "tables", "-o", "game.pack");
    assert_false(file_exists("game.pack"));
}

TEST(a_pack_reads_as_its_folder_does) {
    enter_game_folder();
    ASSERT_CONTAINS(TOOL_OK("table", "pack", "tables", "-o", "game.pack"), "2 tables");
    TOOL_FAILS(2, "add --table NAME", "table", "cat", "game.pack");
    PRINTS(items, "cat", "game.pack", "--table", "items", "--format", "csv");
    PRINTS("n\n214\n", "query", "game.pack", "SELECT sum(price) n FROM items", "--format", "csv");
    PRINTS("2 tables, 5 rows, no faults\n", "check", "game.pack");
}

TEST(query_joins_tables_and_keeps_their_types) {
    enter_game_folder();
    PRINTS("[\n  {\"id\": \"7\", \"name\": \"Ogre\", \"name_2\": \"Sword\", \"rare\": true, "
           "\"weight\": 0.1}\n]\n",
           "query", "tables",
           ("SELECT m.id, m.name, i.name, rare, weight FROM \"Wild Monsters\" m "
            "JOIN items i ON i.id = m.loot WHERE m.id = 7;"));
    PRINTS("id\n2\n", "query", "tables", "select id from items where weight is null", "--format",
           "csv");
    PRINTS("name\nitems\nwild monsters\n", "query", "tables", "select name from sqlite_schema",
           "--format", "csv");
}

TEST(query_sees_lists_as_json_and_loses_no_digits) {
    enter_scratch_folder();
    write_text("t.csv", "id,drops,chance,\"a\"\"); b\"\nu64,list<int>,f32,string\n"
                        "18446744073709551615,\"[4,5]\",0.1,x\n");
    PRINTS("[\n  {\"id\": \"18446744073709551615\", \"drops\": [4,5], \"a\\\"); b\": \"x\"}\n]\n",
           "query", ".",
           ("SELECT t.id, drops, \"a\"\"); b\" FROM t, json_each(drops) WHERE value = 5 AND chance "
            "= 0.1"),
           "--types-row", "2");
}

TEST(query_only_reads) {
    enter_game_folder();
    static const char *const refused[] = {
        "DELETE FROM items RETURNING id", "ATTACH 'other.db' AS other", "VACUUM INTO 'other.db'",
        "PRAGMA temp_store = 1",          "SELECT 1; DROP TABLE items", "",
    };
    for (size_t i = 0; i < sizeof refused / sizeof *refused; i++) {
        TOOL_FAILS(1, "give one SELECT", "table", "query", "tables", refused[i]);
    }
    assert_false(file_exists("other.db"));
}

TEST(a_failed_query_says_what_there_is) {
    enter_game_folder();
    TOOL_FAILS(1, "the tables are \"items\", \"wild monsters\"", "table", "query", "tables",
               "SELECT * FROM item");
    TOOL_FAILS(1, "single quotes", "table", "query", "tables",
               "SELECT * FROM items WHERE name = \"Sword\"");
    write_text("tables/price.csv", "id\n1\n1\n");
    TOOL_FAILS(1, "price.csv:3", "table", "query", "tables", "SELECT * FROM price");
    PRINTS("m\n120\n", "query", "tables", "SELECT max(price) m FROM items", "--format", "csv");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cat_prints_json_unless_asked_for_csv_or_text),
        cmocka_unit_test(text_cannot_drive_a_terminal_or_a_spreadsheet),
        cmocka_unit_test(the_text_option_leaves_cells_as_written_and_needs_no_key),
        cmocka_unit_test(get_prints_a_row_or_a_cell),
        cmocka_unit_test(layout_options_reach_the_loader),
        cmocka_unit_test(the_manifest_beside_a_file_applies_and_options_win_over_it),
        cmocka_unit_test(a_table_can_come_from_standard_input),
        cmocka_unit_test(a_workbook_is_read_by_sheet),
        cmocka_unit_test(wrong_usage_exits_with_2),
        cmocka_unit_test(check_lists_every_fault_and_pack_then_writes_nothing),
        cmocka_unit_test(a_pack_reads_as_its_folder_does),
        cmocka_unit_test(query_joins_tables_and_keeps_their_types),
        cmocka_unit_test(query_sees_lists_as_json_and_loses_no_digits),
        cmocka_unit_test(query_only_reads),
        cmocka_unit_test(a_failed_query_says_what_there_is),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
