// Files as designers and spreadsheets really save them.
#include "table/helpers.h"

#include <stdio.h>

static const char CLEAN[] =
    "[{'id':1,'name':'Sword','weight':1.5},{'id':2,'name':'Bow','weight':2.0}]";

TEST(t1_a_spreadsheets_noise_is_an_integer_but_a_fraction_is_not) {
    ASSERT_PARSES("id,exp\nint,int\n1,95040.000000000015\n", OPTIONS(.types_row = 2),
                  "[{'id':1,'exp':95040}]");
    ASSERT_PARSES("id,exp\n1,7\n2,95040.000000000015\n", nullptr,
                  "[{'id':1,'exp':7},{'id':2,'exp':95040}]");
    ASSERT_FAILS(parse_status("id,exp\nint,int\n1,1.5\n", OPTIONS(.types_row = 2)), SVS_MISMATCH,
                 "column \"exp\" (B3)");
}

TEST(t2_other_separators_marks_and_line_ends_give_the_same_table) {
    static const char *const files[] = {
        "id,name,weight\n1,Sword,1.5\n2,Bow,2",
        "id;name;weight\n1;Sword;1,5\n2;Bow;2\n",
        "id;name;weight\n1;Sword;1.5\n2;Bow;2\n",
        "id\tname\tweight\n1\tSword\t1.5\n2\tBow\t2\n",
        "id\tname\tweight\n1\tSword\t1,5\n2\tBow\t2\n",
        "id|name|weight\n1|Sword|1.5\n2|Bow|2\n",
        "\xEF\xBB\xBFid,name,weight\r\n1,Sword,1.5\r\n2,Bow,2\r\n",
        "sep=;\r\nid;name;weight\r\n1;Sword;1,5\r\n2;Bow;2\r\n",
        "id,name,weight\r1,Sword,1.5\r2,Bow,2\r",
        "\"id\",\"name\",\"weight\"\n\"1\",\"Sword\",\"1.5\"\n\"2\",\"Bow\",\"2\"\n",
        " id , name , weight \n 1 , \"Sword\" , 1.5 \n2,Bow\xC2\xA0,2\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        ASSERT_PARSES(files[i], nullptr, CLEAN);
}

TEST(a_number_that_could_mean_two_things_is_refused) {
    static const char csv[] = "id;price;weight\n1;1.234;0,5\n";
    ASSERT_FAILS(parse_status(csv, nullptr), SVS_MISMATCH, "\"1.234\" is not clearly one number");
    ASSERT_PARSES(csv, OPTIONS(.decimal = ','), "[{'id':1,'price':1234,'weight':0.5}]");
    ASSERT_FAILS(parse_status("id,x\nint,float\n1,\"1,234\"\n", OPTIONS(.types_row = 2)),
                 SVS_MISMATCH, "not clearly");
}

TEST(t3_other_encodings_are_right_when_named_and_refused_otherwise) {
    static const char *const cases[][3] = {
        {"gbk", "id,name\n1,\xBD\xA3\n", "[{'id':1,'name':'剑'}]"},
        {"shift_jis", "id,name\n1,\x95\x5C~\n", "[{'id':1,'name':'表~'}]"},
        {"big5", "id,name\n1,\xA5\x5C\n", "[{'id':1,'name':'功'}]"},
        {"windows-1252", "id,name\n1,\x80\xE9\n", "[{'id':1,'name':'€é'}]"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ASSERT_PARSES(cases[i][1], OPTIONS(.encoding = cases[i][0]), cases[i][2]);
        ASSERT_FAILS(parse_status(cases[i][1], nullptr), SVS_SYNTAX, "--encoding");
        assert_int_equal(test_error.line, 2);
    }
    ASSERT_FAILS(parse_status("id\n1\n", OPTIONS(.encoding = "klingon")), SVS_UNSUPPORTED,
                 "klingon");
}

TEST(t4_quoted_cells_are_kept_exactly) {
    svs_table *table =
        parsed("id,text\n1,\" a,\"\"b\"\"\r\nc \"\n2,5\" nail\n3,\"Big\" axe\n", nullptr);
    assert_string_equal(svs_table_text(table, 0, 1, ""), " a,\"b\"\r\nc ");
    assert_string_equal(svs_table_text(table, 1, 1, ""), "5\" nail");
    assert_string_equal(svs_table_text(table, 2, 1, ""), "\"Big\" axe");
    const svs_place place = svs_table_place(table, 1, 1);
    assert_int_equal(place.line, 4);
    assert_string_equal(place.cell, "B3");
    svs_table_release(table);
    ASSERT_FAILS(parse_status("id,text\n1,\"open\n2,b\n", nullptr), SVS_SYNTAX,
                 "items.csv:2:2: the quote");
}

TEST(t5_empty_rows_empty_columns_and_titles_change_nothing) {
    ASSERT_PARSES("id,name,weight,,\n1,Sword,1.5,,\n\n,,,,\n \n2,Bow,2,,\n\n", nullptr, CLEAN);
    ASSERT_PARSES("Items\n\nid,name,weight\n1,Sword,1.5\n2,Bow,2\n", nullptr, CLEAN);
    ASSERT_PARSES("Items, v2;;\nid;name;weight\n1;Sword;1,5\n2;Bow;2\n", nullptr, CLEAN);
    ASSERT_PARSES(",,,\n,id,name,weight\n,1,Sword,1.5\n,2,Bow,2\n", nullptr, CLEAN);
    ASSERT_PARSES("# a\nid,name,#b,weight\n1,Sword,c,1.5\n#3,d\n2,Bow,,2\n",
                  OPTIONS(.comment = "#"), CLEAN);
}

TEST(t6_ids_stay_as_written_and_distinct) {
    ASSERT_PARSES("id\n7\n007\n", nullptr, "[{'id':'7'},{'id':'007'}]");
    ASSERT_PARSES("id\n1.1\n1.10\n", nullptr, "[{'id':'1.1'},{'id':'1.10'}]");
    ASSERT_PARSES("id,a,b,c,d\n1,1.1,2.50,12E3,12345678901234567890\n2,1.10,3.5,1,1\n", nullptr,
                  "[{'id':1,'a':'1.1','b':2.5,'c':'12E3','d':'12345678901234567890'},"
                  "{'id':2,'a':'1.10','b':3.5,'c':'1','d':'1'}]");
}

TEST(text_among_numbers_is_kept_and_pointed_out_and_hides_no_number) {
    svs_report *report = svs_report_create(nullptr);
    svs_table *table = parsed("id,price\n1,90\n2,free\n3,2.5\n", OPTIONS(.report = report));
    assert_int_equal(svs_report_count(report), 1);
    ASSERT_CONTAINS(svs_report_at(report, 0)->message, "(B3): \"free\" is not a plain number");
    assert_int_equal(svs_table_int(table, 0, 1, -1), 90);
    assert_int_equal(svs_table_int(table, 1, 1, -1), -1);
    assert_true(svs_table_float(table, 2, 1, -1) == 2.5);
    const svs_query cheap = {&(svs_condition){"price", SVS_LESS, {.number = 500}},
                             .where_count = 1};
    int32_t count;
    ASSERT_FAILS(svs_table_select(table, &cheap, nullptr, 0, &count, &test_error), SVS_MISMATCH,
                 "holds text");
    ASSERT_TABLE(table, "[{'id':1,'price':'90'},{'id':2,'price':'free'},{'id':3,'price':'2.5'}]");
    svs_report_destroy(report);
}

static svs_status parse_with_cell(const char *cell, const svs_table_options *options) {
    char csv[100];
    snprintf(csv, sizeof csv, "id,price\n1,5\n2,\"%s\"\n3,7\n", cell);
    return parse_status(csv, options);
}

TEST(a_spoiled_number_among_numbers_is_a_fault_unless_the_column_is_declared) {
    static const char *const spoiled[] = {"n/a", "NaN", "-",  "#DIV/0!", "1,200", "1 200.5", "$-5",
                                          "(5)", "5-",  "−5", "１．５",  "12O",   "5€"};
    const svs_column_rule text = {"price", .type = "string"};
    for (size_t i = 0; i < sizeof spoiled / sizeof *spoiled; i++) {
        ASSERT_FAILS(parse_with_cell(spoiled[i], nullptr), SVS_MISMATCH,
                     "items.csv:3: column \"price\" (B3)");
        ASSERT_OK(parse_with_cell(spoiled[i], OPTIONS(.columns = &text, .column_count = 1)));
    }
    static const char *const meant[] = {"007", "+1", "1.2.3", "1-3", "14,15", "1d6", "10%", "1|2"};
    for (size_t i = 0; i < sizeof meant / sizeof *meant; i++)
        ASSERT_OK(parse_with_cell(meant[i], nullptr));
    ASSERT_FAILS(parse_status("id,price\n1,5\n2,6\nTotal,11\n", nullptr), SVS_MISMATCH,
                 "(A4): \"Total\" is not a number");
    ASSERT_FAILS(parse_status("id,price\n1,5\n2,\"1,200\"\n3,\"3,400\"\n", nullptr), SVS_MISMATCH,
                 "(and 1 more fault)");
}

TEST(what_may_be_totals_or_decimal_commas_is_kept_and_pointed_out) {
    svs_report *report = svs_report_create(nullptr);
    ASSERT_OK(
        parse_status("id,price\nbase,5\ntax,\"1,5\"\ntotal,\"6,5\"\n", OPTIONS(.report = report)));
    assert_int_equal(svs_report_count(report), 2);
    ASSERT_CONTAINS(svs_report_at(report, 0)->message, "(A4): the last row is read like any other");
    ASSERT_CONTAINS(svs_report_at(report, 1)->message, "(B3): \"1,5\" is not a plain number");
    svs_report_destroy(report);
}

TEST(ids_that_all_end_in_point_zero_are_integers) {
    ASSERT_PARSES("id\n1.0\n9000000000.0\n", nullptr, "[{'id':1},{'id':9000000000}]");
    ASSERT_PARSES("id\n1.0\n1\n", nullptr, "[{'id':'1.0'},{'id':'1'}]");
    ASSERT_PARSES("id\n1.0\n1.1\n", nullptr, "[{'id':'1.0'},{'id':'1.1'}]");
}

TEST(an_encoding_that_contradicts_the_mark_is_refused) {
    static const char csv[] = "\xEF\xBB\xBFid\né\n";
    ASSERT_PARSES(csv, OPTIONS(.encoding = "utf8"), "[{'id':'é'}]");
    ASSERT_FAILS(parse_status(csv, OPTIONS(.encoding = "gbk")), SVS_SYNTAX,
                 "mark of UTF-8, but the `encoding` option (--encoding) says gbk");
    static const char wide[] = "\xFF\xFEi\0d\0\n\0x\0";
    ASSERT_TABLE(
        svs_table_parse(wide, sizeof wide - 1, "a", OPTIONS(.encoding = "utf-16"), &test_error),
        "[{'id':'x'}]");
}

TEST(a_first_column_that_is_no_id_does_not_bury_other_faults) {
    char csv[200] = "item,slot\n";
    for (int i = 0; i < 40; i++) strcat(csv, "1,2\n");
    ASSERT_FAILS(parse_status(csv, nullptr), SVS_MISMATCH, "(--key) (and 10 more faults)");
    ASSERT_FAILS(parse_status(csv, OPTIONS(.key = "item")), SVS_MISMATCH, "(and 38 more faults)");
}

TEST(t7_duplicates_name_both_places) {
    ASSERT_FAILS(parse_status("id\n7\n8\n7\n", nullptr), SVS_MISMATCH,
                 "items.csv:4: column \"id\" (A4): id 7 is already used on line 2");
    ASSERT_FAILS(parse_status("id,a,a\n1,2,3\n", nullptr), SVS_MISMATCH,
                 "(C1): the name is already used in B1");
}

TEST(t8_a_row_with_more_cells_than_the_header_names_its_line) {
    ASSERT_FAILS(parse_status("id,name\n1,a\n2,b,c\n", nullptr), SVS_SYNTAX,
                 "items.csv:3: cell C3: the row has more cells");
    ASSERT_FAILS(parse_status("id,name,\n1,a,b\n", nullptr), SVS_SYNTAX, "items.csv:2: cell C2");
    ASSERT_FAILS(parse_status("name\nx\na,b\n", nullptr), SVS_SYNTAX, "items.csv:3: cell B3");
    assert_int_equal(test_error.column, 2);
}

TEST(t9_an_id_in_scientific_notation_is_refused) {
    ASSERT_FAILS(parse_status("id\n1.23457E+17\n", nullptr), SVS_MISMATCH,
                 "(A2): a spreadsheet has rounded");
    ASSERT_FAILS(parse_status("id,a\nint,long\n1,1.23457E+17\n", OPTIONS(.types_row = 2)),
                 SVS_MISMATCH, "(B3): a spreadsheet");
    ASSERT_FAILS(parse_status("id,a\n1,123456789012345678\n2,1.23457E+17\n", nullptr), SVS_MISMATCH,
                 "(B3): a spreadsheet");
}

TEST(t11_formulas_are_written_as_text_and_read_back) {
    static const char json[] = "[{'id':'=1+1','n':-1},{'id':'+a','n':2},{'id':'-b','n':3},{'id':'@"
                               "c','n':4},{'id':''=d','n':5}]";
    svs_table *table = parsed("id,n\n=1+1,-1\n+a,2\n-b,3\n@c,4\n''=d,5\n", nullptr);
    svs_buffer csv = {};
    ASSERT_OK(svs_csv_write(svs_table_value(table), &csv, &test_error));
    ASSERT_TABLE(table, json);
    assert_string_equal(csv.data, "id,n\n'=1+1,-1\n'+a,2\n'-b,3\n'@c,4\n''=d,5\n");
    ASSERT_PARSES(csv.data, nullptr, json);
    svs_buffer_free(&csv);
}

TEST(missing_empty_and_oversized_files_are_different_errors) {
    assert_null(
        svs_table_load(path_join(scratch_folder().text, "x.csv").text, nullptr, &test_error));
    assert_int_equal(test_error.status, SVS_ABSENT);
    ASSERT_FAILS(parse_status("", nullptr), SVS_SYNTAX, "is empty");
    ASSERT_FAILS(parse_status("PK\3\4", nullptr), SVS_UNSUPPORTED, "savestone::xlsx");
    ASSERT_FAILS(parse_status("id\n1\n2\n", OPTIONS(.most_rows = 1)), SVS_TOO_LARGE, "most_rows");
    ASSERT_FAILS(parse_status("id,a,b\n", OPTIONS(.most_columns = 2)), SVS_TOO_LARGE,
                 "most_columns");
    ASSERT_FAILS(parse_status("id\n1\n2\n", OPTIONS(.limits.bytes = 4)), SVS_TOO_LARGE,
                 "limits.bytes");
    ASSERT_PARSES("id,name\n", nullptr, "[]");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(t1_a_spreadsheets_noise_is_an_integer_but_a_fraction_is_not),
        cmocka_unit_test(t2_other_separators_marks_and_line_ends_give_the_same_table),
        cmocka_unit_test(a_number_that_could_mean_two_things_is_refused),
        cmocka_unit_test(t3_other_encodings_are_right_when_named_and_refused_otherwise),
        cmocka_unit_test(t4_quoted_cells_are_kept_exactly),
        cmocka_unit_test(t5_empty_rows_empty_columns_and_titles_change_nothing),
        cmocka_unit_test(t6_ids_stay_as_written_and_distinct),
        cmocka_unit_test(text_among_numbers_is_kept_and_pointed_out_and_hides_no_number),
        cmocka_unit_test(a_spoiled_number_among_numbers_is_a_fault_unless_the_column_is_declared),
        cmocka_unit_test(what_may_be_totals_or_decimal_commas_is_kept_and_pointed_out),
        cmocka_unit_test(ids_that_all_end_in_point_zero_are_integers),
        cmocka_unit_test(an_encoding_that_contradicts_the_mark_is_refused),
        cmocka_unit_test(a_first_column_that_is_no_id_does_not_bury_other_faults),
        cmocka_unit_test(t7_duplicates_name_both_places),
        cmocka_unit_test(t8_a_row_with_more_cells_than_the_header_names_its_line),
        cmocka_unit_test(t9_an_id_in_scientific_notation_is_refused),
        cmocka_unit_test(t11_formulas_are_written_as_text_and_read_back),
        cmocka_unit_test(missing_empty_and_oversized_files_are_different_errors),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
