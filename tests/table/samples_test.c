// Tables from other projects.
#include "table/helpers.h"

#include <savestone/xlsx.h>
#include <stdio.h>

static void check_counts(const char *name, svs_table_options options, int32_t rows,
                         int32_t columns) {
    options.workbooks = svs_xlsx_reader();
    svs_table *table = svs_table_load(sample_path(name).text, &options, &test_error);
    if (!table) fail_msg("%s", test_error.message);
    if (svs_table_row_count(table) != rows || svs_table_column_count(table) != columns) {
        fail_msg("%s %s: %d x %d", name, options.sheet ? options.sheet : "",
                 svs_table_row_count(table), svs_table_column_count(table));
    }
    svs_table_release(table);
}

TEST(text_tables_have_their_counts) {
    static const struct {
        const char *name;
        int32_t rows, columns;
        const char *key;
    } files[] = {
        {"pokeapi/pokemon.csv", 1351, 8, nullptr},
        {"pokeapi/pokemon_species.csv", 1025, 20, nullptr},
        {"pokeapi/pokemon_types.csv", 2116, 3, "pokemon_id,slot"},
        {"pokeapi/pokemon_stats.csv", 8106, 4, "pokemon_id,stat_id"},
        {"pokeapi/stats.csv", 9, 5, nullptr},
        {"pokeapi/types.csv", 21, 4, nullptr},
        {"pokeapi/items.csv", 2223, 6, nullptr},
        {"pokeapi/item_categories.csv", 54, 3, nullptr},
        {"pokeapi/moves.csv", 937, 15, nullptr},
        {"pokeapi/item_names.csv", 20113, 3, "item_id,local_language_id"},
        {"pokeapi/item_prose.csv", 1910, 4, "item_id,local_language_id"},
        {"pokeapi/encounters.csv", 117095, 7, nullptr},
        {"godot-translation/text.csv", 3, 5, nullptr},
        // Without the column of marks and the one of notes.
        {"starforce/Aircraft.txt", 2, 10, nullptr},
        {"starforce/Entity.txt", 14, 2, nullptr},
        {"starforce/Sound.txt", 5, 7, nullptr},
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        check_counts(files[i].name, (svs_table_options){.key = files[i].key}, files[i].rows,
                     files[i].columns);
    }
    // Five of its twelve columns make two lists.
    check_counts("gbk-tabtoy/Data.csv", (svs_table_options){.encoding = "gbk", .dialect = "tabtoy"},
                 2, 9);
}

TEST(workbooks_have_their_counts) {
    static const struct {
        const char *name, *sheet;
        int32_t data_rows, rows, columns; ///< Rows in the sheet, and with continuation rows joined.
    } sheets[] = {
        {"luban/item_system", "道具功能表", 2, 2, 4},
        {"luban/item_system", "通用道具表", 16, 16, 26},
        {"luban/level_info", "等级经验数值表", 100, 100, 5},
        {"luban/level_info", "等级奖励系数表", 7, 1, 2},
        {"luban/item_typed", "mixed", 3, 3, 9},
        {"bakingsheet/Heroes", "Heroes", 15, 3, 8},
        {"bakingsheet/Others", "Constants", 3, 3, 2},
        {"bakingsheet/Others", "Items", 5, 5, 3},
        {"bakingsheet/Others", "Monsters", 8, 5, 7},
        {"bakingsheet/Others", "Assets", 4, 4, 4},
        {"bakingsheet/BakingSheetTest", "Tests", 2, 2, 2},
        {"bakingsheet/BakingSheetTest", "Simple", 6, 6, 3},
        {"bakingsheet/BakingSheetTest", "Hero", 15, 3, 8},
        {"bakingsheet/BakingSheetTest", "$Samples2", 5, 5, 3},
    };
    for (size_t i = 0; i < sizeof sheets / sizeof *sheets; i++) {
        char name[64];
        snprintf(name, sizeof name, "xlsx/%s.xlsx", sheets[i].name);
        svs_table_options options = {.sheet = sheets[i].sheet,
                                     .dialect = *sheets[i].name == 'l' ? "luban" : "bakingsheet"};
        check_counts(name, options, sheets[i].rows, sheets[i].columns);
        options.text = true;
        check_counts(name, options, sheets[i].data_rows,
                     sheets[i].columns + (sheets[i].data_rows == 7));
    }
    check_counts("xlsx/luban/item_typed.xlsx", (svs_table_options){.sheet = "*"}, 9, 9);
}

TEST(a_folder_of_workbooks_is_a_table_for_each_sheet) {
    const test_path folder = sample_path("xlsx/bakingsheet");
    svs_tables *tables = svs_tables_open(
        &(svs_tables_options){
            folder.text, .defaults = {.dialect = "bakingsheet", .workbooks = svs_xlsx_reader()}},
        &test_error);
    ASSERT_OK(svs_tables_check(tables, &test_error));
    char names[200] = "";
    for (size_t i = 0; i < svs_tables_count(tables); i++)
        strcat(strcat(names, svs_tables_name(tables, i)), " ");
    assert_string_equal(
        names, "Assets Complex Constants Dungeons Hero Heroes Items Monsters Npcs Simple Tests ");
    static const char *const cells[][4] = {
        {"Dungeons", "DUNGEON002", "Monsters", "[\"MONSTER001\",\"MONSTER002\"]"},
        {"Npcs", "NPC001", "Texts", "{\"Greeting\":\"Morning traveler!\""},
        {"Complex", "Character002", "Stat", "\"Speed\":5},{\"Hp\":100,"},
        {"Monsters", "MONSTER005", "SpawnEventEnd", "2020-10-31T23:59:59"},
    };
    svs_buffer text = {};
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++) {
        svs_table *table = svs_tables_get(tables, cells[i][0], &test_error);
        ASSERT_OK(svs_table_format(table, svs_table_find_text(table, cells[i][1]),
                                   svs_table_column(table, cells[i][2]), &text, &test_error));
        ASSERT_CONTAINS(text.data, cells[i][3]);
        svs_table_release(table);
    }
    svs_buffer_free(&text);
    svs_tables_close(tables);
}

TEST(csv_spectrum_gives_its_json) {
    static const char *const names[] = {"comma_in_quotes",
                                        "empty",
                                        "empty_crlf",
                                        "escaped_quotes",
                                        "json",
                                        "newlines",
                                        "newlines_crlf",
                                        "quotes_and_newlines",
                                        "simple",
                                        "simple_crlf",
                                        "utf8"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char name[64];
        snprintf(name, sizeof name, "csv-spectrum/json/%s.json", names[i]);
        svs_buffer wanted = read_file(sample_path(name).text);
        svs_any any;
        ASSERT_OK(svs_json_read((svs_span){wanted.data, wanted.size}, SVS_AS(svs_any, &any),
                                nullptr, &test_error));
        ASSERT_OK(svs_json_write(SVS_AS(svs_any, &any), nullptr, &wanted, &test_error));
        svs_free(SVS_AS(svs_any, &any), nullptr);
        for (char *quote = wanted.data; (quote = strchr(quote, '"'));) *quote = '\'';
        snprintf(name, sizeof name, "csv-spectrum/csvs/%s.csv", names[i]);
        ASSERT_TABLE(svs_table_load(sample_path(name).text, OPTIONS(.text = true), &test_error),
                     wanted.data);
        svs_buffer_free(&wanted);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_tables_have_their_counts),
        cmocka_unit_test(workbooks_have_their_counts),
        cmocka_unit_test(a_folder_of_workbooks_is_a_table_for_each_sheet),
        cmocka_unit_test(csv_spectrum_gives_its_json),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
