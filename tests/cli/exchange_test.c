// import and export, on the public samples and against protoc.
#include "cli/tool.h"

#include <glob.h>
#include <savestone/json.h>
#include <stdlib.h>

#define RUN(input, output, ...)                                                                    \
    check_run(run_program((const char *[]){__VA_ARGS__, nullptr}, input, output), 0, "", __FILE__, \
              __LINE__)

static svs_any parse(const char *path) {
    svs_buffer text = read_file(path);
    svs_any any;
    const svs_value out = {.type = svs_basic_type(SVS_ANY), .data = &any};
    ASSERT_OK(svs_json_read((svs_span){text.data, text.size}, out, nullptr, &test_error));
    svs_buffer_free(&text);
    return any;
}

static svs_value view(svs_any *any) {
    return (svs_value){.type = svs_basic_type(SVS_ANY), .data = any};
}

/// Imports each file into a.sav, under its path, and compares it with its part of the export.
static void assert_round_trips(const char *pattern, size_t least) {
    glob_t found;
    assert_int_equal(glob(sample_path(pattern).text, 0, nullptr, &found), 0);
    assert_true(found.gl_pathc >= least);
    enter_scratch_folder();
    for (char **path = found.gl_pathv; *path; path++)
        TOOL_OK("import", *path, "a.sav", "--entry", *path);
    RUN(nullptr, "out.json", TOOL_PATH, "export", "a.sav");
    svs_any all = parse("out.json");
    assert_int_equal(all.object.count, found.gl_pathc);
    for (size_t i = 0; i < all.object.count; i++) {
        svs_any_member *member = &all.object.members[i];
        svs_any original = parse(member->key.data);
        if (!svs_equal(view(&original), view(&member->value)))
            fail_msg("%s came back changed", member->key.data);
        svs_free(view(&original), nullptr);
    }
    svs_free(view(&all), nullptr);
    globfree(&found);
}

TEST(every_file_of_the_json_test_suite_comes_back_equal) {
    assert_round_trips("jsontestsuite/*.json", 90);
}

TEST(saves_of_shipped_games_come_back_equal) { assert_round_trips("saves/[!o]*/[sS]ave*", 3); }

TEST(a_large_save_comes_back_equal_and_is_smaller_than_gzip_makes_it) {
    static const char save[] = "saves/openciv3/c7-static-map-save.json";
    assert_round_trips(save, 1);
    svs_buffer slot = read_file("a.sav");
    assert_true(slot.size < RUN(sample_path(save).text, nullptr, "gzip", "-6").out_size);
    svs_buffer_free(&slot);
}

TEST(v6_v7_numbers_and_key_order_are_exact) {
    static const char json[] = "{\"z\":18446744073709551615,\"a\":-9223372036854775808,"
                               "\"f\":[0.1,-0.0,5e-324,NaN,-Infinity]}\n";
    enter_scratch_folder();
    write_text("in.json", json);
    RUN("in.json", nullptr, TOOL_PATH, "import", "-", "a.sav");
    assert_string_equal(TOOL_OK("export", "a.sav", "--entry", "main", "--compact"), json);
}

TEST(without_an_entry_export_prints_an_object_of_all) {
    enter_scratch_folder();
    write_text("a.json", "\xEF\xBB\xBF{1: \"x\\ny\"}");
    write_text("b.json", "true");
    TOOL_OK("import", "a.json", "a.sav");
    TOOL_OK("import", "b.json", "a.sav", "--entry", "a \"b\"");
    assert_string_equal(
        TOOL_OK("export", "a.sav"),
        "{\n  \"a \\\"b\\\"\": true,\n  \"main\": {\n    \"1\": \"x\\ny\"\n  }\n}\n");
    assert_string_equal(TOOL_OK("export", "a.sav", "--generation", "1", "--compact"),
                        "{\"main\":{\"1\":\"x\\ny\"}}\n");
    TOOL_FAILS(1, "no entry \"mian\". It has a \"b\", main", "export", "a.sav", "--entry", "mian");
}

TEST(bad_input_names_its_place_and_leaves_no_slot) {
    enter_scratch_folder();
    write_text("bad.json", "{\n  \"a\": [1,]\n}");
    TOOL_FAILS(1, "bad.json:2", "import", "bad.json", "saves/a.sav");
    TOOL_FAILS(1, "none.json: No such file", "import", "none.json", "saves/a.sav");
    TOOL_FAILS(1, "Is a directory", "import", ".", "saves/a.sav");
    assert_false(file_exists("saves"));
}

TEST(protobuf_comes_back_as_the_same_text) {
    enter_scratch_folder();
    write_text(
        "game.proto",
        "syntax = 'proto3'; package game; enum Job { NONE = 0; MAGE = 3; }\n"
        "message Node { string name = 1; repeated Node children = 2; }\n"
        "message Save { sint32 hp = 1; Job job = 2; repeated fixed64 seeds = 3; Node tree = 4;\n"
        "  map<string, double> stats = 5; oneof pet { bool cat = 6; bytes dog = 7; } }");
    write_text("in.txt", "hp: -7 job: MAGE seeds: [1, 18446744073709551615] cat: false\n"
                         "tree { name: 'a' children { children { name: 'c' } } }\n"
                         "stats { key: 'luck' value: 0.1 }");
    RUN(nullptr, nullptr, "protoc", "--include_imports", "-o", "game.pb", "game.proto");
    RUN("in.txt", "in.bin", "protoc", "--encode=game.Save", "game.proto");
    TOOL_OK("import", "in.bin", "a.sav", "--proto", "game.pb", "--message", "game.Save");
    assert_string_equal(TOOL_OK("get", "a.sav", "main.job"), "\"MAGE\"\n");
    RUN(nullptr, "out.bin", TOOL_PATH, "export", "a.sav", "--entry", "main", "--proto", "game.pb",
        "--message", "game.Save");
    char *before = strdup(RUN("in.bin", nullptr, "protoc", "--decode=game.Save", "game.proto").out);
    ASSERT_CONTAINS(before, "hp: -7");
    assert_string_equal(RUN("out.bin", nullptr, "protoc", "--decode=game.Save", "game.proto").out,
                        before);
    free(before);
    TOOL_FAILS(1, "game.Save", "import", "in.bin", "a.sav", "--proto", "game.pb", "--message",
               "Nope");
}

TEST(a_descriptor_with_a_repeated_field_in_a_oneof_is_refused) {
    enter_scratch_folder();
    write_text("set.txt",
               "file { message_type { name: 'M' oneof_decl { name: 'o' } field { name: 'a'"
               " number: 1 type: TYPE_INT32 label: LABEL_REPEATED oneof_index: 0 } } }");
    RUN("set.txt", "set.pb", "protoc", "--encode=google.protobuf.FileDescriptorSet",
        "google/protobuf/descriptor.proto");
    TOOL_FAILS(1, "oneof is repeated", "import", "-", "a.sav", "--proto", "set.pb", "--message",
               "M");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_file_of_the_json_test_suite_comes_back_equal),
        cmocka_unit_test(saves_of_shipped_games_come_back_equal),
        cmocka_unit_test(a_large_save_comes_back_equal_and_is_smaller_than_gzip_makes_it),
        cmocka_unit_test(v6_v7_numbers_and_key_order_are_exact),
        cmocka_unit_test(without_an_entry_export_prints_an_object_of_all),
        cmocka_unit_test(bad_input_names_its_place_and_leaves_no_slot),
        cmocka_unit_test(protobuf_comes_back_as_the_same_text),
        cmocka_unit_test(a_descriptor_with_a_repeated_field_in_a_oneof_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
