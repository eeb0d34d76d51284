#include "cli/tool.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

TEST(every_command_has_help_with_an_example_and_is_in_the_man_page) {
    char *manual = strdup(TOOL_OK("help", "--man"));
    char *overview = strdup(TOOL_OK("--help"));
    size_t count = 0;
    for (char *line = strstr(overview, "Commands:\n") + 10; *line == ' ';
         line = strchr(line, '\n') + 1) {
        char first[16], second[16] = "", wanted[64];
        if (line[2] == ' ') continue;
        assert_int_equal(sscanf(line, "%15s", first), 1);
        if (strcmp(first, "table") == 0) assert_int_equal(sscanf(line, "%*s %15s", second), 1);
        const char *help = *second ? TOOL_OK(first, second, "--help") : TOOL_OK(first, "--help");
        snprintf(wanted, sizeof wanted, "Example:\n  savestone %s %s", first, second);
        ASSERT_CONTAINS(help, wanted);
        snprintf(wanted, sizeof wanted, ".SS savestone %s %s", first, second);
        ASSERT_CONTAINS(manual, wanted);
        count++;
    }
    assert_true(count >= 13);
    free(overview);
    free(manual);
}

TEST(wrong_usage_exits_with_2_and_makes_no_file) {
    enter_scratch_folder();
    write_text("a.json", "1");
    TOOL_FAILS(2, "no command \"frob\"", "frob");
    TOOL_FAILS(2, "takes FILE SLOT, but was given 1 operand", "import", "a.json");
    TOOL_FAILS(2, "was given 6 operands", "info", "1", "2", "3", "4", "5", "6");
    TOOL_FAILS(2, "has no option --frob", "info", "a.sav", "--frob");
    TOOL_FAILS(2, "--entry needs a value", "export", "a.sav", "--entry");
    TOOL_FAILS(2, "given twice", "export", "a.sav", "--entry", "a", "--entry=b");
    TOOL_FAILS(2, "whole number", "export", "a.sav", "--generation", "-1");
    TOOL_FAILS(2, "ends in .sav", "import", "a.sav", "a.json");
    TOOL_FAILS(2, "go together", "import", "a.json", "a.sav", "--proto", "set");
    TOOL_FAILS(2, "can only be read", "set", "a.sav@1", "main", "2");
    TOOL_FAILS(2, "give one of", "restore", "a.sav", "--stable", "--generation", "1");
    TOOL_FAILS(2, "--keep local", "resolve", "a.sav");
    TOOL_FAILS(2, "s3://bucket/prefix", "sync", "store", "bucket");
    assert_string_equal(run_program((const char *[]){"ls", nullptr}, nullptr, nullptr).out,
                        "a.json\n");
}

TEST(a_failed_write_to_standard_output_is_an_error) {
    const tool_run run =
        run_program((const char *[]){TOOL_PATH, "--help", nullptr}, nullptr, "/dev/full");
    check_run(run, 1, "cannot write to standard output", __FILE__, __LINE__);
}

TEST(json_is_exact_in_a_pipe_and_harmless_on_a_terminal) {
    static const char json[] = "\"\xC3\xA9 \xC2\x9B\x7F \xE2\x80\xAE\"\n";
    enter_scratch_folder();
    write_text("a.json", json);
    TOOL_OK("import", "a.json", "a.sav");
    assert_string_equal(TOOL_OK("get", "a.sav", "main"), json);

    const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    const char *words[] = {TOOL_PATH, "get", "a.sav", "main", nullptr};
    check_run(run_program(words, nullptr, ptsname(terminal)), 0, "", __FILE__, __LINE__);
    char shown[64] = "";
    assert_true(read(terminal, shown, sizeof shown - 1) > 0);
    ASSERT_CONTAINS(shown, "\"\xC3\xA9 \\u009b\\u007f \\u202e\"");
    close(terminal);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_command_has_help_with_an_example_and_is_in_the_man_page),
        cmocka_unit_test(wrong_usage_exits_with_2_and_makes_no_file),
        cmocka_unit_test(a_failed_write_to_standard_output_is_an_error),
        cmocka_unit_test(json_is_exact_in_a_pipe_and_harmless_on_a_terminal),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
