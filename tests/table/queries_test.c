// Selecting rows and reading cells of every type.
#include "table/helpers.h"

#include <math.h>

static const char CSV[] =
    "id,name,weight,big,tier,marks,tags,opens,odds,extra\n"
    "int,string,float?,u64,enum(low|high),flags(a|b|c),int[],date,double,json\n"
    "1,Long sword,0.1,18446744073709551615,high,a|b,1|2,1970-01-02,NaN,null\n"
    "2,Bow,,9223372036854775808,low,b,,1970-01-03,2,\"[1]\"\n"
    "3,7,2,1,high,,2|3,1970-01-01,1e30,5\n";

static svs_table *items(const char *indexed) {
    return parsed(CSV,
                  OPTIONS(.types_row = 2, .columns = &(svs_column_rule){indexed, .indexed = true},
                          .column_count = indexed != nullptr));
}

/// The ids of the rows that are selected, as digits.
static const char *selected(const svs_table *table, const svs_query *query) {
    static char ids[4];
    int32_t rows[3], count;
    ASSERT_OK(svs_table_select(table, query, rows, 3, &count, &test_error));
    for (int32_t i = 0; i < count; i++) ids[i] = (char)('0' + svs_table_int(table, rows[i], 0, 0));
    ids[count] = '\0';
    return ids;
}

TEST(each_type_compares_by_its_meaning_with_and_without_an_index) {
    static const struct {
        svs_condition where;
        const char *ids;
    } cases[] = {
        {{"id", SVS_EQUAL, {.number = 2}}, "2"},
        {{"id", SVS_EQUAL, {.number = 2.5}}, ""},
        {{"ID", SVS_LESS, {.text = "2.5"}}, "12"},
        {{"id", SVS_LESS, {.text = "9000000000"}}, "123"},
        {{"id", SVS_GREATER, {.number = 1e30}}, ""},
        {{"name", SVS_EQUAL, {.number = 7}}, "3"},
        {{"name", SVS_NOT_EQUAL, {.number = 7.5}}, "123"},
        {{"name", SVS_AT_LEAST, {.text = "Bow"}}, "12"},
        {{"name", SVS_CONTAINS, {.text = "sword"}}, "1"},
        {{"weight", SVS_EQUAL, {.number = 0.1}}, "1"},
        {{"weight", SVS_EQUAL, {.text = ""}}, "2"},
        {{"weight", SVS_AT_MOST, {.number = 2}}, "13"},
        {{"big", SVS_GREATER, {.text = "9223372036854775808"}}, "1"},
        {{"big", SVS_GREATER, {.number = 1}}, "12"},
        {{"big", SVS_LESS, {.number = 1e19}}, "23"},
        {{"tier", SVS_EQUAL, {.text = "High"}}, "13"},
        {{"marks", SVS_CONTAINS, {.text = "b"}}, "12"},
        {{"marks", SVS_CONTAINS, {.text = "a|b"}}, "1"},
        {{"marks", SVS_CONTAINS, {.text = ""}}, ""},
        {{"tags", SVS_CONTAINS, {.number = 2}}, "13"},
        {{"opens", SVS_GREATER, {.text = "1970-01-01"}}, "12"},
        {{"odds", SVS_EQUAL, {.text = "NaN"}}, "1"},
        {{"odds", SVS_LESS, {.number = 3}}, "2"},
    };
    for (size_t i = 0; i < 2 * (sizeof cases / sizeof *cases); i++) {
        const svs_condition *where = &cases[i / 2].where;
        svs_table *table =
            items(i % 2 && strcmp(where->column, "tags") != 0 ? where->column : nullptr);
        assert_string_equal(selected(table, &(svs_query){where, .where_count = 1}),
                            cases[i / 2].ids);
        svs_table_release(table);
    }
}

static bool is_not(void *context, [[maybe_unused]] const svs_table *table, int32_t row) {
    return row != *(const int32_t *)context;
}

TEST(rows_come_in_the_order_asked_for) {
    svs_table *table = items(nullptr);
    static const char *const orders[][2] = {
        {"name", "321"}, {"weight", "213"}, {"-big", "123"}, {"odds", "231"}, {"tier,-id", "231"}};
    for (size_t i = 0; i < sizeof orders / sizeof *orders; i++)
        assert_string_equal(selected(table, &(svs_query){.order_by = orders[i][0]}), orders[i][1]);
    assert_string_equal(selected(table, nullptr), "123");
    assert_string_equal(selected(table, &(svs_query){.keep = is_not, .context = &(int32_t){1}}),
                        "13");
    svs_table_release(table);
}

TEST(a_query_that_makes_no_sense_is_refused) {
    static const struct {
        svs_condition where;
        const char *order_by;
        svs_status status;
        const char *words;
    } cases[] = {
        {{}, nullptr, SVS_MISUSE, "needs a column"},
        {{"id", .is = (svs_comparison)7}, nullptr, SVS_MISUSE, "needs a column"},
        {{.column = "colour"}, nullptr, SVS_ABSENT, "no column \"colour\""},
        {{.column = "tags"}, nullptr, SVS_MISUSE, "cannot be compared"},
        {{"id", .is = SVS_CONTAINS}, nullptr, SVS_MISUSE, "cannot be compared"},
        {{"id", .term.text = "one"}, nullptr, SVS_MISMATCH, "which \"one\" is not"},
        {{"tier", .term.text = "top"}, nullptr, SVS_MISMATCH, "which \"top\" is not"},
        {{.column = "id"}, "colour", SVS_ABSENT, "no column \"colour\""},
        {{.column = "id"}, "tags", SVS_MISUSE, "has no order"},
        {{.column = "id"}, "id,id,id,id,id,id,id,id,id", SVS_MISUSE, "at most 8"},
    };
    svs_table *table = items(nullptr);
    int32_t count;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const svs_query query = {&cases[i].where, 1, .order_by = cases[i].order_by};
        ASSERT_FAILS(svs_table_select(table, &query, nullptr, 0, &count, &test_error),
                     cases[i].status, cases[i].words);
    }
    const svs_status misuses[] = {
        svs_table_select(nullptr, nullptr, nullptr, 0, &count, nullptr),
        svs_table_select(table, nullptr, nullptr, 0, nullptr, nullptr),
        svs_table_select(table, nullptr, &count, -1, &count, nullptr),
        svs_table_select(table, &(svs_query){.offset = -1}, nullptr, 0, &count, nullptr),
        svs_table_select(table, &(svs_query){.where_count = 1}, nullptr, 0, &count, nullptr),
    };
    for (size_t i = 0; i < sizeof misuses / sizeof *misuses; i++)
        assert_int_equal(misuses[i], SVS_MISUSE);
    svs_table_release(table);
}

TEST(a_cell_reads_as_another_type_only_if_nothing_is_lost) {
    svs_table *table = items(nullptr);
    assert_int_equal(svs_table_int(table, 2, 2, -1), 2);
    assert_int_equal(svs_table_int(table, 0, 2, -1), -1);
    assert_int_equal(svs_table_int(table, 0, 3, -1), -1);
    assert_int_equal(svs_table_int(table, 0, 8, -1), -1);
    assert_int_equal(svs_table_int(table, 2, 8, -1), -1);
    assert_int_equal(svs_table_int(table, 0, 4, -1), 1);
    assert_true(svs_table_float(table, 1, 0, -1) == 2);
    assert_true(svs_table_float(table, 1, 3, -1) == 0x1p63);
    assert_true(svs_table_float(table, 1, 2, -1) == -1);
    assert_true(isnan(svs_table_float(table, 0, 8, -1)));
    assert_true(svs_table_bool(table, 0, 0, false));
    assert_false(svs_table_bool(table, 1, 0, false));
    assert_string_equal(svs_table_text(table, 0, 4, "-"), "high");
    assert_string_equal(svs_table_text(table, 0, 0, "-"), "-");
    assert_int_equal(svs_table_time(table, 0, 7, -1), 86400);
    assert_int_equal(svs_table_time(table, 0, 1, -1), -1);
    assert_int_equal(svs_table_time(table, 2, 0, -1), 3);
    svs_table_release(table);
}

TEST(what_is_not_there_reads_as_nothing) {
    svs_table *table = items(nullptr);
    svs_buffer text = {};
    const svs_table *const tables[] = {nullptr, table};
    for (size_t i = 0; i < 2; i++) {
        assert_null(svs_table_field(tables[i], 10));
        assert_int_equal(svs_table_key_column(tables[i], 1), -1);
        assert_null(svs_table_cell(tables[i], 3, 0).type);
        assert_null(svs_table_row(tables[i], 0));
        assert_null(svs_table_row_value(tables[i], -1).type);
        assert_int_equal(svs_table_place(tables[i], 3, 0).line, 0);
        assert_string_equal(svs_table_translate(tables[i], "1", "fr", nullptr), "1");
        ASSERT_FAILS(svs_table_format(tables[i], 3, 0, &text, &test_error), SVS_ABSENT, "no cell");
        ASSERT_FAILS(svs_table_format(tables[i], 0, -1, &text, &test_error), SVS_ABSENT, "no cell");
        ASSERT_FAILS(svs_table_get(tables[i], nullptr, "id", &(svs_value){}, &test_error),
                     SVS_MISUSE, "null");
    }
    assert_int_equal(svs_table_key_column(table, 0), 0);
    assert_string_equal(svs_table_name(nullptr), "");
    assert_int_equal(svs_table_row_count(nullptr) + svs_table_column_count(nullptr), 0);
    assert_null(svs_table_value(nullptr).type);
    svs_table_release(table);
    table = parsed("a\n1\n", OPTIONS(.key = "-"));
    ASSERT_FAILS(svs_table_get(table, "1", "a", &(svs_value){}, &test_error), SVS_ABSENT,
                 "without an id");
    svs_table_release(table);
}

static svs_status write_and_select(const svs_table *table, svs_buffer *out) {
    svs_status status = svs_table_format(table, 0, 6, out, &test_error);
    if (status != SVS_OK) return status;
    assert_string_equal(out->data, "[1,2]");
    svs_buffer_free(out);
    status = svs_csv_write(svs_table_value(table), out, &test_error);
    const svs_value cells[] = {svs_table_cell(table, 0, 5), {}, svs_table_cell(table, 0, 6)};
    if (status == SVS_OK) status = svs_csv_append_row(cells, 3, out, &test_error);
    if (status != SVS_OK) return status;
    assert_string_equal(out->data,
                        "id,name,weight,big,tier,marks,tags,opens,odds,extra\n"
                        "1,Long sword,0.1,18446744073709551615,high,a|b,\"[1,2]\",1970-01-02,NaN,\n"
                        "2,Bow,,9223372036854775808,low,b,[],1970-01-03,2.0,[1]\n"
                        "3,7,2.0,1,high,,\"[2,3]\",1970-01-01,1e+30,5\n"
                        "a|b,,\"[1,2]\"\n");
    int32_t count;
    status = svs_table_select(table, nullptr, nullptr, 0, &count, &test_error);
    if (status == SVS_OK) assert_int_equal(count, 3);
    return status;
}

TEST(writing_and_selecting_survive_each_failed_allocation) {
    for (size_t fail_at = 1;; fail_at++) {
        test_allocator counter;
        svs_buffer out = {.allocator = *test_allocator_start(&counter, 0)};
        svs_table *table = parsed(CSV, OPTIONS(.types_row = 2, .allocator = &counter.allocator));
        counter.fail_at = counter.allocations + fail_at;
        const svs_status status = write_and_select(table, &out);
        svs_buffer_free(&out);
        svs_table_release(table);
        assert_int_equal(counter.live, 0);
        if (counter.allocations < counter.fail_at) {
            ASSERT_OK(status);
            break;
        }
        if (status != SVS_OK) ASSERT_FAILS(status, SVS_NO_MEMORY, "memory");
    }
}

TEST(only_a_list_of_structs_can_be_written_as_csv) {
    svs_table *table = items(nullptr);
    svs_buffer out = {};
    ASSERT_FAILS(svs_csv_write(svs_table_cell(table, 0, 0), &out, &test_error), SVS_MISUSE,
                 "struct");
    ASSERT_FAILS(svs_csv_write(svs_table_cell(table, 0, 6), &out, &test_error), SVS_MISUSE,
                 "struct");
    ASSERT_FAILS(svs_csv_write((svs_value){}, &out, &test_error), SVS_MISUSE, "null");
    ASSERT_FAILS(svs_csv_write(svs_table_value(table), nullptr, &test_error), SVS_MISUSE, "null");
    ASSERT_FAILS(svs_csv_append_row(nullptr, 1, &out, &test_error), SVS_MISUSE, "null");
    ASSERT_FAILS(svs_csv_append_row(nullptr, 0, nullptr, &test_error), SVS_MISUSE, "null");
    svs_table_release(table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_compares_by_its_meaning_with_and_without_an_index),
        cmocka_unit_test(rows_come_in_the_order_asked_for),
        cmocka_unit_test(a_query_that_makes_no_sense_is_refused),
        cmocka_unit_test(a_cell_reads_as_another_type_only_if_nothing_is_lost),
        cmocka_unit_test(what_is_not_there_reads_as_nothing),
        cmocka_unit_test(writing_and_selecting_survive_each_failed_allocation),
        cmocka_unit_test(only_a_list_of_structs_can_be_written_as_csv),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
