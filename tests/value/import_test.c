// JSON without a schema, and schemas as JSON.
#include "schema/everything.h"
#include "schema/stored.h"
#include "value/sample.h"

#include <glob.h>
#include <stdlib.h>

static svs_document *import(svs_span json) {
    svs_document *document;
    ASSERT_OK(svs_json_import(json, nullptr, &document, &test_error));
    return document;
}

static void assert_imported(const char *json, const char *path, svs_kind kind) {
    svs_document *document = import(span_of(json));
    svs_value part;
    assert_json(svs_document_value(document), json);
    ASSERT_OK(svs_at(svs_document_value(document), path, &part, &test_error));
    assert_int_equal(part.type->kind, kind);
    svs_document_destroy(document);
}

TEST(like_objects_become_structs_and_the_rest_any) {
    assert_imported("{\"a\":[{\"x\":1,\"y\":[]},{\"x\":2,\"y\":[0.5]}]}", "a[1].y[0]", SVS_F64);
    assert_imported("[{\"x\":1},{\"x\":null}]", "[0].x", SVS_OPTIONAL);
    assert_imported("[1,1.0]", "[0]", SVS_ANY);
    assert_imported("[{\"a\":1,\"b\":2},{\"b\":2,\"a\":1}]", "[0]", SVS_ANY);
    assert_imported("[{\"a\":1,\"A\":2,\"a, b\":3,\" \":4}]", "[0].A", SVS_I64);
    assert_imported("{\"a\":1,\"a\":2}", "", SVS_ANY);
    assert_imported("{\"\":1,\"\\u0000\":2}", "", SVS_MAP);
    assert_imported("[\"\\ud800 \\udce9\"]", "[0]", SVS_STRING);
    assert_imported(everything_json, "bag[0]", SVS_STRUCT);
}

TEST(v7_large_integers_are_exact_or_refused) {
    assert_imported("[1,18446744073709551615]", "[0]", SVS_U64);
    assert_imported("[-9223372036854775808,18446744073709551615]", "[0]", SVS_ANY);
    static const char *const refused[] = {"[18446744073709551616]", "[-9223372036854775809]",
                                          "[1e309]", "[1e-400]"};
    for (size_t i = 0; i < 4; i++) {
        svs_document *document;
        ASSERT_FAILS(svs_json_import(span_of(refused[i]), nullptr, &document, &test_error),
                     SVS_MISMATCH, "column 2: [0]");
    }
}

TEST(v6_special_floats_survive_without_a_schema) {
    assert_imported("[NaN,Infinity,-Infinity,-0.0,5e-324]", "[0]", SVS_F64);
}

TEST(text_past_a_limit_is_refused) {
    enum { SIZE = 1 << 20 };
    char *deep = memset(malloc(SIZE), '[', SIZE);
    svs_document *document;
    ASSERT_FAILS(svs_json_import((svs_span){deep, SIZE}, nullptr, &document, &test_error),
                 SVS_TOO_LARGE, "1000 levels");
    memset(deep + 1000, ']', 1000);
    svs_document_destroy(import((svs_span){deep, 2000}));
    free(deep);
    ASSERT_FAILS(svs_json_import(span_of("[1,2,3]"), &(svs_read_options){.limits.elements = 2},
                                 &document, &test_error),
                 SVS_TOO_LARGE, "limits.elements");
    ASSERT_FAILS(svs_json_import(span_of("1234"), &(svs_read_options){.limits.bytes = 3}, &document,
                                 &test_error),
                 SVS_TOO_LARGE, "limits.bytes");
}

static void check_sample(const char *path) {
    svs_buffer file = read_file(path);
    svs_any original;
    svs_any exported;
    svs_any copied;
    ASSERT_OK(svs_json_read(contents(file), SVS_AS(svs_any, &original), nullptr, &test_error));
    svs_document *document = import(contents(file));
    ASSERT_OK(svs_json_write(svs_document_value(document), nullptr, &file, &test_error));
    ASSERT_OK(svs_json_read(contents(file), SVS_AS(svs_any, &exported), nullptr, &test_error));
    ASSERT_OK(
        svs_copy(svs_document_value(document), SVS_AS(svs_any, &copied), nullptr, &test_error));
    assert_true(svs_equal(SVS_AS(svs_any, &original), SVS_AS(svs_any, &exported)));
    assert_true(svs_equal(SVS_AS(svs_any, &original), SVS_AS(svs_any, &copied)));
    svs_free(SVS_AS(svs_any, &original), nullptr);
    svs_free(SVS_AS(svs_any, &exported), nullptr);
    svs_free(SVS_AS(svs_any, &copied), nullptr);
    svs_document_destroy(document);
    svs_buffer_free(&file);
}

TEST(every_sample_exports_to_an_equal_value) {
    const test_path suite = path_join(sample_path("jsontestsuite").text, "*.json");
    const test_path saves = path_join(sample_path("saves").text, "*/*.[js][sa][ov][ne]");
    glob_t files;
    assert_int_equal(glob(suite.text, 0, nullptr, &files), 0);
    assert_int_equal(glob(saves.text, GLOB_APPEND, nullptr, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) check_sample(files.gl_pathv[i]);
    globfree(&files);
}

static svs_status import_everything(const svs_allocator *allocator) {
    svs_document *document;
    const svs_status status =
        svs_json_import(span_of(everything_json), &(svs_read_options){.allocator = allocator},
                        &document, &test_error);
    if (status == SVS_OK) assert_json(svs_document_value(document), everything_json);
    svs_document_destroy(document);
    return status;
}

static void assert_same_type(const svs_type *a, const svs_type *b) {
    uint64_t prints[2];
    ASSERT_OK(svs__fingerprint(a, nullptr, &prints[0], &test_error));
    ASSERT_OK(svs__fingerprint(b, nullptr, &prints[1], &test_error));
    assert_true(prints[0] == prints[1]);
}

static svs_status schema_round_trip(const svs_allocator *allocator) {
    svs_buffer json = {.allocator = *allocator};
    svs_schema *schema = nullptr;
    svs_status status = svs_schema_to_json(SVS_TYPE(Everything), nullptr, &json, &test_error);
    if (status == SVS_OK) {
        ASSERT_CONTAINS(json.data, "{\"name\":\"MAGE\",\"tag\":5,\"was\":\"WIZARD, SORCERER\"}");
        status = svs_schema_from_json(contents(json), &(svs_read_options){.allocator = allocator},
                                      &schema, &test_error);
    }
    if (status == SVS_OK) assert_same_type(svs_schema_root(schema), SVS_TYPE(Everything));
    svs_schema_destroy(schema);
    svs_buffer_free(&json);
    return status;
}

TEST(import_survives_each_failed_allocation) { fail_each_allocation(import_everything); }
TEST(a_schema_comes_back_with_every_property) { fail_each_allocation(schema_round_trip); }

TEST(a_dump_holds_the_version_and_each_entry) {
    const svs_entry_type entries[] = {{"world map", SVS_TYPE(Node)}, {"seed", SVS_TYPE(uint64_t)}};
    svs_buffer json = {};
    svs_schema *schema;
    uint32_t version;
    ASSERT_OK(svs_schema_dump(3, entries, 2, &json, &test_error));
    ASSERT_OK(svs_schema_from_dump(contents(json), nullptr, &version, &schema, &test_error));
    const svs_type *root = svs_schema_root(schema);
    assert_true(version == 3 && root->field_count == 2);
    assert_string_equal(root->fields[0].name, "world map");
    assert_same_type(root->fields[0].type, SVS_TYPE(Node));
    svs_schema_destroy(schema);
    svs_buffer_free(&json);
}

typedef struct {
    int level;
} Typo;
SVS_STRUCT(Typo, SVS_FIELD(level, .initial = "1.5"));

TEST(a_dump_finds_a_mistyped_initial) {
    svs_buffer json = {};
    ASSERT_FAILS(svs_schema_dump(1, &(svs_entry_type){"p", SVS_TYPE(Typo)}, 1, &json, &test_error),
                 SVS_MISUSE, "Typo.level: 1.5 does not fit");
    svs_buffer_free(&json);
}

static void assert_inferred(const char *json, const char *wanted) {
    svs_any any;
    svs_document *document;
    ASSERT_OK(READ_JSON(json, SVS_AS(svs_any, &any)));
    ASSERT_OK(svs_document_infer(&any, nullptr, &document, &test_error));
    assert_json(svs_document_value(document), wanted);
    svs_document_destroy(document);
    svs_free(SVS_AS(svs_any, &any), nullptr);
}

TEST(inference_lets_small_integers_join_floats) {
    assert_inferred("[0,0.5,2]", "[0.0,0.5,2.0]");
    assert_inferred("[0.5,9007199254740993]", "[0.5,9007199254740993]");
    assert_inferred("[9007199254740993,0.5]", "[9007199254740993,0.5]");
}

TEST(a_faulty_schema_is_refused_by_place) {
    svs_schema *schema;
#define SCHEMA(text) svs_schema_from_json(span_of(text), nullptr, &schema, &test_error)
    ASSERT_FAILS(SCHEMA("{\"type\": \"Nobody\"}"), SVS_MISMATCH, "type: \"Nobody\" is neither");
    ASSERT_FAILS(SCHEMA("{\"type\": {\"kind\": \"list\", \"of\": 1}}"), SVS_MISMATCH, "type.of");
    ASSERT_FAILS(SCHEMA("{\"type\": \"A\", \"definitions\": {\"A\": {\"kind\": \"struct\", "
                        "\"fields\": [{\"name\": \"a\", \"type\": \"A\"}]}}}"),
                 SVS_MISUSE, "itself");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(like_objects_become_structs_and_the_rest_any),
        cmocka_unit_test(v7_large_integers_are_exact_or_refused),
        cmocka_unit_test(v6_special_floats_survive_without_a_schema),
        cmocka_unit_test(text_past_a_limit_is_refused),
        cmocka_unit_test(every_sample_exports_to_an_equal_value),
        cmocka_unit_test(import_survives_each_failed_allocation),
        cmocka_unit_test(a_schema_comes_back_with_every_property),
        cmocka_unit_test(a_dump_holds_the_version_and_each_entry),
        cmocka_unit_test(a_dump_finds_a_mistyped_initial),
        cmocka_unit_test(inference_lets_small_integers_join_floats),
        cmocka_unit_test(a_faulty_schema_is_refused_by_place),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
