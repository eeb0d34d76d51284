#include "base/error.h"
#include "base/report.h"
#include "support/test.h"

TEST(a_message_joins_the_place_and_the_cause) {
    svs_error error;
    svs_fail(&error, SVS_MISMATCH, "%d is too many", 52);
    svs__in_field(SVS_MISMATCH, "a.\"b\"", &error);
    svs__in_element(SVS_MISMATCH, 2, &error);
    svs__in_field(SVS_MISMATCH, "bag", &error);
    svs__in_field(SVS_MISMATCH, "player", &error);
    svs__at_line(SVS_MISMATCH, 3, 14, &error);
    assert_string_equal(error.message,
                        "line 3, column 14: player.bag[2][\"a.\\\"b\\\"\"]: 52 is too many");
    svs__in_file(SVS_MISMATCH, "old.json", &error);
    svs__in_file(SVS_MISMATCH, "outer.sav", &error);
    ASSERT_CONTAINS(error.message, "old.json:3:14: player.bag[2]");
}

TEST(long_text_is_cut_between_characters_and_keeps_the_end_of_a_path) {
    svs_error error;
    svs_fail(&error, SVS_SYNTAX, "x");
    for (int i = 0; i < 200; i++) svs__add_cause(SVS_SYNTAX, &error, "é");
    ASSERT_CONTAINS(error.cause, "é...");
    svs__in_field(SVS_SYNTAX, "leaf", &error);
    for (int i = 0; i < 200; i++) svs__in_field(SVS_SYNTAX, "next", &error);
    assert_memory_equal(error.path, "...", 3);
    ASSERT_CONTAINS(error.message, "next.leaf: xé");
}

TEST(text_from_a_file_cannot_add_lines_to_a_log) {
    svs_error error;
    svs_fail(&error, SVS_ABSENT, "no slot \"%s\"", "a\n\x1B[2J");
    assert_string_equal(error.message, "no slot \"a??[2J\"");
}

TEST(a_report_keeps_its_notes_and_counts_those_it_cannot) {
    test_allocator counter;
    svs_report *report = svs_report_create(test_allocator_start(&counter, 4));
    svs__report_note(report, SVS_NOTE_RECOVERED, "a.sav", "from %s", "the mirror");
    svs__report_note(report, SVS_NOTE_REPAIRED, nullptr, "lost for lack of memory");
    assert_int_equal(svs_report_count(report), 1);
    assert_int_equal(svs_report_omitted(report), 1);
    assert_string_equal(svs_report_find(report, SVS_NOTE_RECOVERED)->message,
                        "a.sav: from the mirror");
    assert_null(svs_report_find(report, SVS_NOTE_REPAIRED));
    svs_report_destroy(report);
    assert_int_equal(counter.live, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_message_joins_the_place_and_the_cause),
        cmocka_unit_test(long_text_is_cut_between_characters_and_keeps_the_end_of_a_path),
        cmocka_unit_test(text_from_a_file_cannot_add_lines_to_a_log),
        cmocka_unit_test(a_report_keeps_its_notes_and_counts_those_it_cannot),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
