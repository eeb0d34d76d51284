// Designers' mistakes, each with the message that points to it.
#include "table/helpers.h"

#include <stdio.h>

static const char *one_cell(const char *type, const char *cell) {
    static char csv[256];
    snprintf(csv, sizeof csv, "id,a\nint,\"%s\"\n1,\"%s\"\n", type, cell);
    return csv;
}

TEST(a_malformed_type_is_refused_in_the_header) {
    static const char *const types[] = {
        "enum(a|b",
        "enum(a||b)",
        "enum(a=x)",
        "enum(a=3000000000)",
        "enum(a=-3000000000)",
        "enum(a|a)",
        "enum",
        "{a}",
        "{:int}",
        "{a:int",
        "{a:itn}",
        "{a:int,a:int}",
        "{a:date}",
        "list",
        "list<int",
        "list<>",
        "(list,int",
        "(int",
        "(itn)",
        "int#range=[1",
        "int#range=[1,2)",
        "int#range=1",
        "int#shiny",
        "int#colour=red",
        "int>",
        "list,list,list,list,list,list,list,list,int",
        "int[][][][][][][][][]",
    };
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        ASSERT_FAILS(parse_status(one_cell(types[i], ""), OPTIONS(.types_row = 2)), SVS_MISMATCH,
                     "is not a type");
}

TEST(a_cell_that_does_not_fit_its_type_says_why) {
    static const char *const cases[][3] = {
        {"{n:int}", "1:2", "\"2\" fits no field that is left"},
        {"{n:int}", "n=1,n=2", "fits no field that is left"},
        {"{n:int}", "n=1,m=2", "\"m=2\" fits no field that is left"},
        {"{n:int,m:int}", "1", "gives no value for m"},
        {"{n:int,m:int!}", "n=1", "gives no value for m"},
        {"{n:int,m:int}", "1:x", "m: \"x\" is not an integer"},
        {"int[]", "1|x|3", "[1]: \"x\" is not an integer"},
        {"int[]", "(1)|2", "\"(1)\" is not an integer"},
        {"int[]", "\"\"1", "is not an integer"},
        {"int", "0xZ", "is not an integer"},
        {"float", "heavy", "is not a number"},
        {"flags(a|b)", "a|c", "\"c\""},
        {"enum(a|b|c|d|e|f|g|h|i)", "z", "and more"},
        {"enum(a=1)", "", "the enum has no member for 0"},
        {"float#range=[0.5,]", "0.1", "0.1 is below the minimum of 0.5"},
        {"double#range=[,1]", "1.5", "1.5 is above the maximum of 1"},
        {"u64#range=[,1]", "18446744073709551615",
         "18446744073709551615 is above the maximum of 1"},
        {"u8#range=[300,]", "1", "1 is below the minimum of 300"},
        {"int#range=[1.5,]", "1", "1 is below the minimum of 1.5"},
        {"int#range=[low,]", "1", "its bound low cannot be compared"},
        {"string#range=[10,]", "9", "9 is below the minimum of 10"},
        {"string#range=[10,]", "x", "\"x\" is not a number"},
        {"date#range=[2020-01-01,]", "2019-12-31", "is below the minimum of 2020-01-01"},
        {"int[]#range=[1,5]", "1|6", "6 is above the maximum of 5"},
        {"double", "1,23,4.5", "not clearly one number"},
        {"double", "1.2.3", "not clearly one number"},
        {"long", "1,23457E+17", "a spreadsheet has rounded"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ASSERT_FAILS(parse_status(one_cell(cases[i][0], cases[i][1]), OPTIONS(.types_row = 2)),
                     SVS_MISMATCH, cases[i][2]);
        assert_int_equal(test_error.line, 3);
    }
}

TEST(an_empty_enum_cell_takes_its_initial_or_the_member_for_zero) {
    ASSERT_PARSES(one_cell("enum(a=1|b=0)", ""), OPTIONS(.types_row = 2), "[{'id':1,'a':'b'}]");
    const svs_column_rule rule = {"a", .initial = "b"};
    ASSERT_PARSES(one_cell("enum(a=1|b)", ""),
                  OPTIONS(.types_row = 2, .columns = &rule, .column_count = 1),
                  "[{'id':1,'a':'b'}]");
}

TEST(dates_are_read_in_utc_and_impossible_ones_are_refused) {
    static const char *const good[][2] = {
        {"2025.3.31", "2025-03-31"},
        {"2025-03-31T18:00:05.000Z", "2025-03-31T18:00:05"},
        {"2024-12-31 23:30-0100", "2025-01-01T00:30:00"},
        {"2000-03-01 1:00+02", "2000-02-29T23:00:00"},
    };
    for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
        svs_table *table = parsed(one_cell("date", good[i][0]), OPTIONS(.types_row = 2));
        assert_string_equal(svs_table_text(table, 0, 1, ""), good[i][1]);
        svs_table_release(table);
    }
    static const char *const bad[] = {
        "2025",
        "2025-13-01",
        "2025-01",
        "2025-01-32",
        "0000-01-01",
        "2025-00-01",
        "2025-01-00",
        "1900-02-29",
        "2025-01-01 24:00",
        "2025-01-01 12",
        "2025-01-01 12:60",
        "2025-01-01 12:00:60",
        "2025-01-01 12:00:00.5",
        "2025-01-01 12:00+1",
        "2025-01-01 12:00+01:60",
        "2025-01-01x",
        "0001-01-01 0:00+01",
        "9999-12-31 23:30-01",
    };
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        ASSERT_FAILS(parse_status(one_cell("date", bad[i]), OPTIONS(.types_row = 2)), SVS_MISMATCH,
                     "is not a date");
}

typedef struct {
    int32_t item, count;
} Stack;
typedef struct {
    int32_t id, price, pair[2];
    Stack cost;
} Offer;
SVS_STRUCT(Stack, SVS_FIELD(item), SVS_FIELD(count));
SVS_STRUCT(Offer, SVS_FIELD(id), SVS_FIELD(price), SVS_FIELD(pair), SVS_FIELD_OF(cost, Stack));

#define RULE(...) .columns = &(const svs_column_rule){__VA_ARGS__}, .column_count = 1
#define OFFER .type = SVS_TYPE(Offer)

TEST(a_header_that_does_not_fit_says_why) {
    const struct {
        const char *csv, *words;
        svs_table_options options;
    } cases[] = {
        {"id,cost.item,cost.colour\n1,2,3\n", "has no field left for it", {OFFER}},
        {"id,cost.1,cost.2,cost.3\n1,2,3,4\n", "has no field left for it", {OFFER}},
        {"id,cost.item,cost.Item\n1,2,3\n", "has no field left for it", {OFFER}},
        {"id,cost.item.a,cost.item.b\n1,2,3\n", "only a list or a struct can take", {OFFER}},
        {"id,pair.x,pair.q\n1,2,3\n", "only a list or a struct can take", {OFFER}},
        {"id,pair1,pair2,pair3\n1,2,3,4\n", "3 elements", {OFFER}},
        {"id,cost,cost.item\n1,2:3,4\n", "already used in B1", {OFFER}},
        {"id\n1\n", "\"price\", which is required", {OFFER, RULE("price", .required = true)}},
        {"id,cost.item\n1,\n", "a value is required", {OFFER, RULE("cost", .required = true)}},
        {"id,price\n1,2\n,3\n", "this column is not a list", {OFFER, .continuation = true}},
        {"id,price\n1,2\n,3\n", "set `continuation`", {}},
        {"id,price\n,3\n", "set `data_row`", {}},
        {"id,price\n,3\n", "the id is empty", {.continuation = true}},
        {"id\n1\n", "\"weight\", which a rule describes", {RULE("weight", .type = "int")}},
        {"id\n1\n", "the key \"code\" names a column", {.key = "code"}},
        {"id\n1|2\n", "cannot be the id", {RULE("id", .type = "int[]")}},
        {"name\ngold\n", "a column of names and one of values", {.constants = true}},
        {"name,value\na,1\n", "a column of names", {.constants = true, .key = "-"}},
        {"name,value\na,1\n,2\n", "the constant has no name", {.constants = true}},
        {"id\ta\tb\n1\t1.234\t0,5\n", "not clearly one number", {}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        ASSERT_FAILS(parse_status(cases[i].csv, &cases[i].options), SVS_MISMATCH, cases[i].words);
}

TEST(options_that_do_not_fit_the_file_say_why) {
    static const char csv[] = "id,a\n\n1,2\n2,3\n3,4\n";
    ASSERT_FAILS(parse_status(csv, OPTIONS(.names_row = 2)), SVS_SYNTAX, "no row of names");
    ASSERT_FAILS(parse_status(csv, OPTIONS(.names_row = 9)), SVS_SYNTAX, "no row of names");
    ASSERT_FAILS(parse_status("# a\n", OPTIONS(.comment = "#")), SVS_SYNTAX, "no row of names");
    ASSERT_FAILS(parse_status(csv, OPTIONS(.dialect = "luban")), SVS_SYNTAX, "starts with ##var");
    ASSERT_FAILS(parse_status("##var,#a\n", nullptr), SVS_SYNTAX, "names no column");
    ASSERT_FAILS(parse_status(csv, OPTIONS(.dialect = "excel")), SVS_MISUSE, "excel");
    ASSERT_FAILS(parse_status(csv, OPTIONS(.data_row = 1)), SVS_MISUSE, "must come after");
    ASSERT_FAILS(parse_status(csv, OPTIONS(.types_row = 3, .data_row = 2)), SVS_MISUSE,
                 "must come after");
    ASSERT_FAILS(parse_status(csv, OPTIONS(.constants = true, .most_columns = 2)), SVS_TOO_LARGE,
                 "more than 2 constants");
    ASSERT_FAILS(parse_status("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1", nullptr), SVS_UNSUPPORTED, "xls");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_malformed_type_is_refused_in_the_header),
        cmocka_unit_test(a_cell_that_does_not_fit_its_type_says_why),
        cmocka_unit_test(an_empty_enum_cell_takes_its_initial_or_the_member_for_zero),
        cmocka_unit_test(dates_are_read_in_utc_and_impossible_ones_are_refused),
        cmocka_unit_test(a_header_that_does_not_fit_says_why),
        cmocka_unit_test(options_that_do_not_fit_the_file_say_why),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
