// A game that keeps its configuration in CSV tables.
#include "process.h"

#include <savestone/csv.h>
#include <savestone/tables.h>
#include <stdio.h>

static const char weapons_csv[] = "key, name ,damage,range\n"
                                  "10011,  Short sword ,12,1.5\n"
                                  "10012,\" Bow, long \",9,30\n"
                                  "10013,Hammer,20,1.25\n";

typedef struct {
    int calls;
    svs_table *table;
    svs_error error;
} Request;

static void loaded(void *context, [[maybe_unused]] const char *name, const svs_table *table,
                   const svs_error *error) {
    Request *request = context;
    request->calls++;
    if (table)
        request->table = svs_table_retain(table);
    else
        request->error = *error;
}

static Request load(svs_tables *tables, const char *name) {
    Request request = {};
    ASSERT_OK(svs_tables_request(tables, name, loaded, &request, &test_error));
    assert_int_equal(request.calls, 0);
    while (request.calls == 0) svs_tables_poll(tables); // Frames go by.
    svs_tables_poll(tables);
    assert_int_equal(request.calls, 1);
    return request;
}

static svs_tables *open_tables(svs_tables_options options) {
    svs_tables *tables = svs_tables_open(&options, &test_error);
    if (!tables) fail_msg("%s", test_error.message);
    return tables;
}

static void expect_weapons(const svs_table *weapons) {
    assert_non_null(weapons);
    char all[256] = "";
    svs_buffer cell = {};
    for (int32_t row = 0; row < svs_table_row_count(weapons); row++) {
        for (int32_t column = 0; column < svs_table_column_count(weapons); column++) {
            ASSERT_OK(svs_table_format(weapons, row, column, &cell, &test_error));
            snprintf(all + strlen(all), sizeof all - strlen(all), "%s|", cell.data);
        }
    }
    svs_buffer_free(&cell);
    ASSERT_CONTAINS(all, "10011|Short sword|12|1.5|10012| Bow, long |9|30");
    ASSERT_CONTAINS(all, "|10013|Hammer|20|1.25|");
    const int32_t name = svs_table_column(weapons, "name");
    assert_string_equal(svs_table_text(weapons, svs_table_find(weapons, 10011), name, ""),
                        "Short sword");
}

static void load_twice_and_select(const char *folder) {
    svs_tables *tables = open_tables((svs_tables_options){.folder = folder});
    svs_table *weapons = load(tables, "weapons").table;
    expect_weapons(weapons);
    assert_int_equal(remove(path_join(folder, "weapons.csv").text), 0);
    svs_table *cached = load(tables, "weapons").table;
    assert_ptr_equal(cached, weapons);

    const svs_condition where[] = {{"damage", SVS_AT_LEAST, {.number = 10}},
                                   {"range", SVS_LESS, {.number = 2}}};
    const svs_query query = {.where = where, .where_count = 2, .order_by = "-damage"};
    int32_t rows[3];
    int32_t count;
    ASSERT_OK(svs_table_select(weapons, &query, rows, 3, &count, &test_error));
    assert_int_equal(count, 2);
    assert_true(rows[0] == svs_table_find(weapons, 10013) &&
                rows[1] == svs_table_find(weapons, 10011));

    svs_value cell;
    ASSERT_FAILS(svs_table_get(weapons, "99", "name", &cell, &test_error), SVS_ABSENT, "99");
    ASSERT_FAILS(svs_table_get(weapons, "10011", "colour", &cell, &test_error), SVS_ABSENT,
                 "colour");
    svs_table_release(cached);
    svs_table_release(weapons);
    svs_tables_close(tables);
}

TEST(a_table_loads_in_the_background_once_and_answers_queries) {
    const test_path folder = scratch_folder();
    write_text(folder.text, "weapons.csv", weapons_csv);
    play(load_twice_and_select, folder.text);
}

static void load_faulty_tables(const char *folder) {
    const struct {
        const char *name;
        svs_status status;
        const char *words;
    } faults[] = {
        {"unknown", SVS_ABSENT, "unknown"},    {"deleted", SVS_ABSENT, "deleted.csv"},
        {"empty", SVS_SYNTAX, "empty.csv"},    {"ids", SVS_MISMATCH, "line 2"},
        {"columns", SVS_MISMATCH, "\"name\""},
    };
    svs_tables *tables = open_tables((svs_tables_options){.folder = folder});
    assert_int_equal(remove(path_join(folder, "deleted.csv").text), 0);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        test_error = load(tables, faults[i].name).error;
        ASSERT_FAILS(test_error.status, faults[i].status, faults[i].words);
    }
    svs_tables_close(tables);
}

TEST(faulty_tables_give_clear_errors) {
    const test_path folder = scratch_folder();
    write_text(folder.text, "deleted.csv", weapons_csv);
    write_text(folder.text, "empty.csv", "");
    write_text(folder.text, "ids.csv", "id,name\n1,a\n1,b\n");
    write_text(folder.text, "columns.csv", "id,name,name\n1,a,b\n");
    play(load_faulty_tables, folder.text);
}

static svs_status read_asset([[maybe_unused]] void *archive, const char *path, svs_span *bytes,
                             svs_error *error) {
    if (strcmp(path, "assets/weapons.csv") != 0)
        return svs_fail(error, SVS_ABSENT, "no such asset");
    *bytes = (svs_span){weapons_csv, strlen(weapons_csv)};
    return SVS_OK;
}

static void export_from_the_archive(const char *folder) {
    const svs_files archive = {.read = read_asset};
    svs_tables *tables =
        open_tables((svs_tables_options){.folder = "assets", .defaults.files = &archive});
    svs_table *weapons = load(tables, "weapons").table;
    expect_weapons(weapons);
    svs_buffer csv = {};
    ASSERT_OK(svs_csv_write(svs_table_value(weapons), &csv, &test_error));
    write_text(folder, "weapons.csv", csv.data);
    svs_buffer_free(&csv);
    svs_table_release(weapons);
    svs_tables_close(tables);
}

TEST(a_table_comes_from_an_archive_and_is_written_back_as_csv) {
    const test_path folder = scratch_folder();
    play(export_from_the_archive, folder.text);
    play(load_twice_and_select, folder.text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_loads_in_the_background_once_and_answers_queries),
        cmocka_unit_test(faulty_tables_give_clear_errors),
        cmocka_unit_test(a_table_comes_from_an_archive_and_is_written_back_as_csv),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
