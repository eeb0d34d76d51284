// Random files, read with and without vector instructions, against the cells that were written.
#include "table/helpers.h"
#include "table/load.h"

#include <stdlib.h>

enum { COLUMNS = 6, CELL_ROOM = 40 };
typedef char test_row[COLUMNS][CELL_ROOM];

static void add_text(uint64_t *seed, char *cell) {
    static const char *const pieces[] = {"a",    "bc", " ",  ",",  ";", "\"", "\n",
                                         "\r\n", "é",  "剑", "😀", "=", "'",  "7"};
    strcpy(cell, random_below(seed, 2) ? "x" : "-x");
    for (size_t n = random_below(seed, 8); n--;)
        strcat(cell, pieces[random_below(seed, COUNT_OF(pieces))]);
}

/// Column 4 is integers and column 5 floats, until text turns up in a late row.
static void make_row(uint64_t *seed, size_t row, bool late, test_row cells) {
    const char *sign = random_below(seed, 3) ? "" : "-";
    const unsigned long long whole = 1 + (random_next(seed) >> (30 + random_below(seed, 34)));
    snprintf(cells[0], CELL_ROOM, "%zu", row * 7);
    snprintf(cells[1], CELL_ROOM, "%s%llu", sign, whole);
    add_text(seed, cells[2]);
    snprintf(cells[3], CELL_ROOM, "%s%llu.%0*zu7", sign, whole - 1, (int)random_below(seed, 4),
             random_below(seed, 99));
    snprintf(cells[4], CELL_ROOM, late ? "00%zu" : "%zu", row);
    snprintf(cells[5], CELL_ROOM, late ? "%zu.5.0" : "%zu.50", row);
    if (row && !random_below(seed, 9)) cells[1 + random_below(seed, 3)][0] = '\0';
}

static void check_cells(const svs_table *table, test_row *cells, size_t rows) {
    assert_int_equal(svs_table_row_count(table), rows);
    svs_buffer text = {};
    for (int32_t row = 0; (size_t)row < rows; row++) {
        assert_int_equal(svs_table_find(table, row * 7), row);
        for (int32_t column = 0; column < COLUMNS; column++) {
            const char *cell = cells[row][column];
            if (column == 3 && *cell) {
                assert_true(svs_table_float(table, row, column, 0) == strtod(cell, nullptr));
                continue;
            }
            ASSERT_OK(svs_table_format(table, row, column, &text, &test_error));
            assert_string_equal(text.data, cell);
        }
    }
    svs_buffer_free(&text);
}

TEST(random_files_read_back_on_both_paths) {
    for (uint64_t round = 0; round < 36; round++) {
        uint64_t seed = round;
        const size_t rows = 1 + random_below(&seed, round < 6 ? 6000 : 300);
        const char *line_end = (const char *[]){"\n", "\r\n", "\r"}[round % 3];
        test_row *cells = calloc(rows, sizeof *cells);
        svs_buffer csv = {};
        byte_writer writer = svs__writer(&csv);
        svs__write_string(&writer, "id,a,b,c,d,e");
        for (size_t row = 0; row < rows; row++) {
            make_row(&seed, row, row + 1 == rows, cells[row]);
            svs__write_string(&writer, line_end);
            if (round % 2 && !random_below(&seed, 50))
                svs__write_format(&writer, "%s%s", row % 2 ? ",," : "", line_end);
            for (size_t i = 0; i < COLUMNS; i++) {
                if (i)
                    svs__write_string(&writer, round % 2 && !random_below(&seed, 300) ? ", " : ",");
                svs__csv_write_cell(&writer, svs__span_of(cells[row][i]));
            }
        }
        ASSERT_OK(svs__writer_finish(&writer, &test_error));
        const table_part part = {"random.csv", .bytes = {csv.data, csv.size}};
        for (int portable = 0; portable < 2; portable++) {
            svs_table *table;
            ASSERT_OK(svs__load_table(
                &(table_order){.parts = &part, .part_count = 1, .portable = portable}, &table,
                &test_error));
            check_cells(table, cells, rows);
            const char *last = csv.data + csv.size;
            char id[24];
            snprintf(id, sizeof id, "%c%zu,", line_end[strlen(line_end) - 1], (rows - 1) * 7);
            for (const char *at = csv.data; (at = strstr(at, id)); at++) last = at + 1;
            assert_int_equal(svs_table_place(table, (int32_t)rows - 1, 0).line,
                             1 + svs__count_line_breaks(csv.data, (size_t)(last - csv.data)));
            svs_table_release(table);
        }
        svs_buffer_free(&csv);
        free(cells);
    }
}

TEST(both_paths_agree_on_what_is_a_number) {
    uint64_t seed = 5;
    for (int round = 0; round < 3000; round++) {
        char cell[12] = "";
        for (size_t n = 1 + random_below(&seed, 10); n--;)
            cell[n] = "00123456789.-"[random_below(&seed, 13)];
        char csv[96];
        snprintf(csv, sizeof csv, "id,a\n1,%s\n2,%s\n3,1\n4,1\n", round % 2 ? "1.5" : "1", cell);
        const table_part part = {"random.csv", .bytes = svs__span_of(csv)};
        svs_table *tables[2];
        svs_status results[2]; // A cell such as 5- is a fault, and there is a table all the same.
        for (int portable = 0; portable < 2; portable++) {
            results[portable] = svs__load_table(
                &(table_order){.parts = &part, .part_count = 1, .portable = portable},
                &tables[portable], &test_error);
            assert_non_null(tables[portable]);
        }
        assert_int_equal(results[0], results[1]);
        assert_true(svs_equal(svs_table_value(tables[0]), svs_table_value(tables[1])));
        svs_table_release(tables[0]);
        svs_table_release(tables[1]);
    }
}

TEST(both_paths_find_the_same_bad_byte) {
    uint64_t seed = 9;
    for (int round = 0; round < 5000; round++) {
        char text[256] = "";
        while (strlen(text) < 250)
            strcat(text, (const char *[]){"a", "é", "剑", "\xE0\xA0\x80",
                                          "\xED\x9F\xBF"}[random_below(&seed, 5)]);
        text[random_below(&seed, 250)] = (char)random_below(&seed, 256);
        assert_int_equal(svs__csv_valid_prefix(text, 250, false),
                         svs__csv_valid_prefix(text, 250, true));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_files_read_back_on_both_paths),
        cmocka_unit_test(both_paths_agree_on_what_is_a_number),
        cmocka_unit_test(both_paths_find_the_same_bad_byte),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
