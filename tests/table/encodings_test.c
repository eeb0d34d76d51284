// Windows converts text with its code pages and other systems with iconv. Both must pass these.
#include "helpers.h"

#define BYTES(literal) literal, sizeof(literal) - 1

static svs_table *parse_bytes(const char *bytes, size_t size, const char *encoding) {
    return svs_table_parse(bytes, size, "items.csv", OPTIONS(.encoding = encoding), &test_error);
}

TEST(t3_each_usual_name_of_an_encoding_is_known) {
    static const char *const cases[][3] = {
        {"UTF-8", "é", "é"},          {"utf8", "𠀋", "𠀋"},          {"ascii", "a", "a"},
        {"CP1251", "\xDF", "Я"},      {"Windows-1250", "\xB3", "ł"}, {"cp437", "\x82", "é"},
        {"IBM866", "\x9F", "Я"},      {"koi8-r", "\xF1", "Я"},       {"latin1", "\xE9", "é"},
        {"ISO-8859-2", "\xB3", "ł"},  {"iso-8859-15", "\xA4", "€"},  {"macintosh", "\x8E", "é"},
        {"gb2312", "\xBD\xA3", "剑"}, {"cp936", "\xBD\xA3", "剑"},   {"euc-kr", "\xB0\xCB", "검"},
        {"euc-jp", "\xB7\xF5", "剣"}, {"sjis", "\xB1", "ｱ"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char csv[32] = "id,name\r1,";
        strcat(csv, cases[i][1]); // NOLINT(clang-analyzer-security.insecureAPI.strcpy): it fits
        svs_table *table = parsed(csv, OPTIONS(.encoding = cases[i][0]));
        assert_string_equal(svs_table_text(table, 0, 1, ""), cases[i][2]);
        svs_table_release(table);
    }
}

TEST(t3_a_name_that_means_this_machines_settings_or_nothing_is_refused) {
    static const char *const names[] = {"cp0", "cp1", "windows", "cp99999", "cp1252x"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        ASSERT_FAILS(parse_status("id\n1\n", OPTIONS(.encoding = names[i])), SVS_UNSUPPORTED,
                     names[i]);
    }
}

// U+0A0A holds the byte of a line break, and U+1F600 takes two units of UTF-16.
TEST(t3_wide_text_keeps_every_character) {
    static const char json[] = "[{'a':'ਊ😀'}]";
    ASSERT_TABLE(parse_bytes(BYTES("\xFF\xFE"
                                   "a\0\n\0\n\n\x3D\xD8\0\xDE"),
                             nullptr),
                 json);
    ASSERT_TABLE(parse_bytes(BYTES("\0a\0\n\n\n\xD8\x3D\xDE\0"), "utf-16be"), json);
    ASSERT_TABLE(parse_bytes(BYTES("a\0\0\0\n\0\0\0\n\n\0\0\0\xF6\1\0"), "UTF-32LE"), json);
}

static void assert_fault_on_line_3(const char *bytes, size_t size, const char *encoding) {
    assert_null(parse_bytes(bytes, size, encoding));
    ASSERT_FAILS(test_error.status, SVS_SYNTAX, "is not valid");
    assert_int_equal(test_error.line, 3);
}

TEST(t3_bytes_that_the_encoding_lacks_are_an_error_with_their_line) {
    assert_fault_on_line_3(BYTES("a\r\n\xBD\xA3\r\n\xBD\r\n2\r\n"), "gbk");
    assert_fault_on_line_3(BYTES("a\n1\n\x95"), "shift_jis");
    assert_fault_on_line_3(BYTES("a\0\n\0b\0\n\0\x3D\xD8\n\0"), "utf-16le");
    assert_fault_on_line_3(BYTES("a\0\n\0b\0\n\0c"), "utf-16le");
    assert_fault_on_line_3(BYTES("\n\0\0\0\n\0\0\0\0\0\x11\0"), "utf-32le");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(t3_each_usual_name_of_an_encoding_is_known),
        cmocka_unit_test(t3_a_name_that_means_this_machines_settings_or_nothing_is_refused),
        cmocka_unit_test(t3_wide_text_keeps_every_character),
        cmocka_unit_test(t3_bytes_that_the_encoding_lacks_are_an_error_with_their_line),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
