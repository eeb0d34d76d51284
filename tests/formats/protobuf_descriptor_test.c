// Protobuf with a descriptor set and no struct.
#include "protoc.h"

#include "base/bytes.h"

#include <inttypes.h>
#include <savestone/describe.h>
#include <savestone/json.h>
#include <savestone/store.h>

static compiled_proto all, old;

static int compile_both(void **) {
    all = compile_proto(proto3_source, "game.All");
    old = compile_proto(proto2_source, "Old");
    return 0;
}

static int free_both(void **) {
    free_proto(&all);
    free_proto(&old);
    return 0;
}

static void assert_exports(const compiled_proto *c, svs_value value, svs_span wanted) {
    svs_buffer bytes = {};
    ASSERT_OK(svs_protobuf_write(value, c->proto, &bytes, nullptr, &test_error));
    assert_same_message(c, wanted, span_of(bytes));
    svs_buffer_free(&bytes);
}

// As `savestone import` would store it, and as an `any`.
static void assert_json_exports(const compiled_proto *c, svs_span json, svs_span wanted) {
    svs_document *document;
    ASSERT_OK(svs_json_import(json, nullptr, &document, &test_error));
    assert_exports(c, svs_document_value(document), wanted);
    svs_document_destroy(document);
    const svs_value any = {svs_basic_type(SVS_ANY), &(svs_any){}, 0};
    ASSERT_OK(svs_json_read(json, any, nullptr, &test_error));
    assert_exports(c, any, wanted);
    svs_free(any, nullptr);
}

// Gives what a later run of the game would find in a slot.
static svs_document *saved_and_loaded(svs_value value) {
    svs_document *document = nullptr;
    const test_path folder = scratch_folder();
    for (int run = 0; run < 2; run++) {
        svs_store *store = svs_store_open(&(svs_store_options){.folder = folder.text}, &test_error);
        svs_slot *slot = svs_slot_open(store, "slot", &test_error);
        if (run == 0) {
            ASSERT_OK(svs_put(slot, "main", value, &test_error));
            ASSERT_OK(svs_save(slot, nullptr, &test_error));
        } else {
            ASSERT_OK(svs_get_document(slot, "main", &document, &test_error));
        }
        svs_store_close(store);
    }
    return document;
}

static void assert_survives(const compiled_proto *c, svs_span bytes, const char *in_json) {
    svs_document *document;
    ASSERT_OK(svs_protobuf_import(bytes, c->proto, nullptr, &document, &test_error));
    svs_document *imported = document;
    document = saved_and_loaded(svs_document_value(imported));
    svs_document_destroy(imported);
    assert_exports(c, svs_document_value(document), bytes);
    svs_buffer json = {};
    ASSERT_OK(svs_json_write(svs_document_value(document), nullptr, &json, &test_error));
    ASSERT_CONTAINS(json.data, in_json);
    assert_json_exports(c, span_of(json), bytes);
    svs_buffer_free(&json);
    svs_document_destroy(document);
}

static void assert_text_survives(const compiled_proto *c, const char *text, const char *in_json) {
    svs_buffer bytes = protoc_encode(c, text);
    assert_survives(c, span_of(bytes), in_json);
    svs_buffer_free(&bytes);
}

static const char everything[] =
    "i32: -2147483648 i64: -9223372036854775808 u32: 4294967295 u64: 18446744073709551615 s32: -1 "
    "s64: 9223372036854775807 x32: 7 x64: 8 sx32: -9 sx64: -10 f32: -0.0 f64: nan on: true "
    "text: '剣\\0' raw: '\\377\\0' job: JOB_WIZARD maybe: 0 child { child { f32: 0.1 } } children "
    "{} "
    "packed: [0, -1] loose: [inf, 1e-320] jobs: [JOB_THIEF, 77, JOB_NONE] texts: [''] "
    "by_name { key: '' value {} } by_id { key: -5 value: 9 } by_flag { key: false value: 0 } "
    "gold: 0 saved_at { seconds: 5 } nothing {} last: 1";

TEST(every_proto3_type_survives) {
    assert_text_survives(&all, everything, "\"jobs\":[\"JOB_THIEF\",\"77\",\"JOB_NONE\"]");
    assert_text_survives(&all, "", "\"job\":\"JOB_NONE\",\"maybe\":null");
}

TEST(proto2_presence_groups_and_extensions_survive) {
    assert_text_survives(&old,
                         "id: 0 lives: -3 name: '' Stack { item: 1 Gem { cut: false } } Stack {} "
                         "loose: [1, 2] modes: [HARD, EASY] next { id: 2 [note]: 'kept' }",
                         "\"stack\":[{\"item\":1,\"gem\":{\"cut\":false}}");
    assert_survives(&old, WIRE("\x08\x01\x20\x05\x20\x09"), "\"mode\":\"HARD\"");
}

TEST(unknown_fields_survive_at_any_level_and_appear_only_where_they_are) {
    assert_survives(&all,
                    WIRE("\xA0\x06\x05\x92\x01\x09\xAB\x06\x08\x01\xAC\x06\x0A\x01x\x08\x03"
                         "\xB5\x06\1\2\3\4"),
                    "\"$unknown\":\"oAYFtQYBAgME\"");
    svs_document *document;
    ASSERT_OK(svs_protobuf_import(WIRE("\x08\x01"), all.proto, nullptr, &document, &test_error));
    ASSERT_FAILS(svs_at(svs_document_value(document), "$unknown", &(svs_value){}, &test_error),
                 SVS_ABSENT, "$unknown");
    svs_document_destroy(document);
}

// ---- Random messages ----------------------------------------------------------------------------

static int64_t random_integer(uint64_t *seed, unsigned bits) {
    return (int64_t)random_next(seed) >> (64 - bits + random_below(seed, bits));
}

static void add_random_number(byte_writer *text, uint64_t *seed) {
    static const char *const names[] = {"i32", "s32", "sx32", "maybe", "job", "u32",
                                        "x32", "i64", "s64",  "sx64",  "u64", "x64"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        const int64_t number = random_integer(seed, i < 7 ? 32 : 64);
        if (random_below(seed, 3)) continue;
        if (*names[i] == 'u' || *names[i] == 'x') {
            svs__write_format(text, "%s: %" PRIu64 " ", names[i],
                              i < 7 ? (uint32_t)number : (uint64_t)number);
        } else {
            svs__write_format(text, "%s: %" PRId64 " ", names[i], number);
        }
    }
}

static void add_random_message(byte_writer *text, uint64_t *seed, size_t depth) {
    add_random_number(text, seed);
    const int small = (int)random_integer(seed, 16);
    if (random_below(seed, 2)) svs__write_format(text, "f32: %de-3 f64: %de200 ", small, small);
    if (random_below(seed, 2)) svs__write_format(text, "text: '%*d' ", small & 255, small);
    for (size_t left = random_below(seed, 3); left > 0; left--) {
        const int n = (int)random_integer(seed, 8);
        svs__write_format(text, "packed: %d loose: %d.5 jobs: %d texts: '%d' ", n, n, n, n);
        svs__write_format(text, "by_id { key: %" PRId64 " value: %d } ", (int64_t)random_next(seed),
                          n);
    }
    const size_t reward = random_below(seed, 4);
    if (reward < 2) svs__write_format(text, reward ? "gold: %d " : "title: '%d' ", small);
    static const char *const holders[] = {"chest {", "child {", "children {", "children {",
                                          "by_name { key: '%llx' value {"};
    for (size_t i = reward != 2; depth > 0 && i < 5; i++) {
        if (random_below(seed, 2)) continue;
        svs__write_format(text, holders[i], (unsigned long long)random_next(seed));
        add_random_message(text, seed, depth - 1);
        svs__write_string(text, i == 4 ? "} } " : "} ");
    }
}

// Messages that are joined end to end merge, so this covers every kind of repeated occurrence.
TEST(random_messages_survive_alone_and_joined) {
    uint64_t seed = 3;
    svs_buffer joined = {};
    svs_buffer text = {};
    for (size_t round = 0; round < 6; round++) {
        byte_writer join = svs__writer(&joined);
        for (size_t part = 0; part <= round; part++) {
            byte_writer writer = svs__writer(&text);
            add_random_message(&writer, &seed, 4);
            ASSERT_OK(svs__writer_finish(&writer, &test_error));
            svs_buffer bytes = protoc_encode(&all, text.data);
            svs__write(&join, bytes.data, bytes.size);
            svs_buffer_free(&bytes);
        }
        assert_survives(&all, span_of(joined), "\"i32\":");
    }
    svs_buffer_free(&joined);
    svs_buffer_free(&text);
}

// ---- Export from JSON ---------------------------------------------------------------------------

TEST(json_as_protobuf_libraries_write_it_exports) {
    svs_buffer wanted = protoc_encode(
        &all,
        "i64: -9007199254740993 f32: 0.1 raw: 'hi' job: JOB_MAGE jobs: [JOB_THIEF, 5, JOB_MAGE] "
        "by_name { key: 'a' value { on: true } } by_id { key: 12 value: JOB_MAGE } title: 'x' "
        "by_flag { key: true value: 2 }");
    assert_json_exports(
        &all,
        WIRE("{\"title\": \"x\", \"gold\": 0, \"i64\": \"-9007199254740993\", \"F32\": 0.1,"
             "\"raw\": \"aGk=\", \"job\": \"mage\", \"jobs\": [-4, 5, \"JOB_WIZARD\"],"
             "\"byName\": {\"a\": {\"on\": true}}, \"ById\": {\"12\": 1},"
             "\"byFlag\": {\"true\": 2}, \"child\": null, \"texts\": []}"),
        span_of(wanted));
    svs_buffer_free(&wanted);
}

typedef enum { THIEF, MAGE } Job;
typedef struct {
    Job job;
    char raw[8];
    int32_t gold;
    char *title;
    float f64;
} Hero;
SVS_ENUM(Job, THIEF, MAGE);
SVS_STRUCT(Hero, SVS_FIELD_OF(job, Job), SVS_FIELD(raw), SVS_FIELD(gold), SVS_FIELD(title),
           SVS_FIELD(f64));

TEST(a_struct_that_a_game_saved_exports_by_name) {
    svs_buffer wanted = protoc_encode(&all, "job: JOB_THIEF raw: 'abcd' f64: 0.5");
    Hero hero = {.job = THIEF, .raw = "abcd", .f64 = 0.5F};
    assert_exports(&all, SVS_AS(Hero, &hero), span_of(wanted));
    svs_document *document = saved_and_loaded(SVS_AS(Hero, &hero));
    assert_exports(&all, svs_document_value(document), span_of(wanted));
    svs_document_destroy(document);
    svs_buffer_free(&wanted);
}

static svs_status export_json(const compiled_proto *c, const char *json) {
    svs_document *document;
    ASSERT_OK(svs_json_import((svs_span){json, strlen(json)}, nullptr, &document, &test_error));
    svs_buffer bytes = {};
    const svs_status status =
        svs_protobuf_write(svs_document_value(document), c->proto, &bytes, nullptr, &test_error);
    svs_buffer_free(&bytes);
    svs_document_destroy(document);
    return status;
}

TEST(export_refuses_what_the_message_cannot_hold) {
    ASSERT_FAILS(export_json(&all, "{\"child\": {\"mana\": 1}}"), SVS_MISMATCH,
                 "child: \"mana\" is not a field of game.All");
    ASSERT_FAILS(export_json(&all, "{\"packed\": [1, 2147483648]}"), SVS_MISMATCH, "packed[1]: ");
    ASSERT_FAILS(export_json(&all, "{\"i32\": 1.5}"), SVS_MISMATCH, "i32: 1.5");
    ASSERT_FAILS(export_json(&all, "{\"f32\": 1e300}"), SVS_MISMATCH, "f32: ");
    ASSERT_FAILS(export_json(&all, "{\"job\": \"bard\"}"), SVS_MISMATCH, "not a value of game.Job");
    ASSERT_FAILS(export_json(&all, "{\"gold\": 1, \"title\": \"x\"}"), SVS_MISMATCH, "one oneof");
    ASSERT_FAILS(export_json(&all, "{\"by_id\": {}, \"byId\": {}}"), SVS_MISMATCH, "by_id");
    ASSERT_FAILS(export_json(&all, "{\"by_id\": {\"1\": 1, \"01\": 0}}"), SVS_MISMATCH, "same key");
    ASSERT_FAILS(export_json(&all, "{\"texts\": 4}"), SVS_MISMATCH, "repeated string");
    ASSERT_FAILS(export_json(&all, "[1]"), SVS_MISMATCH, "needs a struct");
    ASSERT_FAILS(export_json(&old, "{\"lives\": 1}"), SVS_MISMATCH, "required field Old.id");
}

// ---- Descriptor sets ----------------------------------------------------------------------------

static svs_status open_status(svs_span set, const char *name) {
    svs_proto *proto = svs_proto_open(set, name, nullptr, &test_error);
    svs_proto_close(proto);
    return proto ? SVS_OK : test_error.status;
}

TEST(a_wrong_set_or_name_says_what_to_do) {
    ASSERT_OK(open_status(span_of(all.set), "All"));
    ASSERT_FAILS(open_status(span_of(all.set), "Save"), SVS_ABSENT,
                 "choose from game.All, game.Empty");
    ASSERT_FAILS(open_status((svs_span){proto3_source, strlen(proto3_source)}, "All"), SVS_SYNTAX,
                 "protoc --include_imports -o");
    byte_reader rest = svs__reader(span_of(all.set));
    svs__read_byte(&rest);
    svs__read_sized(&rest);
    ASSERT_FAILS(open_status((svs_span){rest.next, rest.left}, "All"), SVS_ABSENT,
                 "lacks google.protobuf.Timestamp");
}

// edition = "2023"; message M { int32 a = 1; int32 b = 2 [features.field_presence = IMPLICIT];
// M c = 3 [features.message_encoding = DELIMITED]; }
TEST(the_features_of_editions_decide_presence_and_framing) {
    const svs_span set = WIRE("\x0A\x45\x22\x39\x0A\x01M\x12\x09\x0A\x01"
                              "a\x18\x01\x20\x01\x28\x05"
                              "\x12\x10\x0A\x01"
                              "b\x18\x02\x20\x01\x28\x05\x42\x05\xAA\x01\x02\x08\x02"
                              "\x12\x17\x0A\x01"
                              "c\x18\x03\x20\x01\x28\x0B\x32\x02.M\x42\x05\xAA\x01\x02\x28\x02"
                              "\x52\x01"
                              "c\x62\x08"
                              "editions");
    svs_proto *proto = svs_proto_open(set, "M", nullptr, &test_error);
    assert_non_null(proto);
    svs_document *document;
    ASSERT_OK(svs_protobuf_import(WIRE("\x08\0\x10\0\x1B\x10\1\x1C"), proto, nullptr, &document,
                                  &test_error));
    svs_buffer bytes = {};
    ASSERT_OK(
        svs_protobuf_write(svs_document_value(document), proto, &bytes, nullptr, &test_error));
    assert_int_equal(bytes.size, 6);
    assert_memory_equal(bytes.data, "\x08\0\x1B\x10\1\x1C", 6);
    svs_buffer_free(&bytes);
    svs_document_destroy(document);
    svs_proto_close(proto);
}

TEST(each_failed_allocation_is_reported_and_leaks_nothing) {
    svs_buffer bytes = protoc_encode(&all, everything);
    svs_status status = SVS_NO_MEMORY;
    for (size_t fail_at = 1; status != SVS_OK; fail_at++) {
        test_allocator counter;
        const svs_read_options options = {.allocator = test_allocator_start(&counter, fail_at)};
        svs_document *document = nullptr;
        svs_buffer again = {.allocator = *options.allocator};
        svs_proto *proto = svs_proto_open(span_of(all.set), "All", &options, &test_error);
        status = proto ? svs_protobuf_import(span_of(bytes), proto, &options, &document, nullptr)
                       : test_error.status;
        if (status == SVS_OK) {
            status =
                svs_protobuf_write(svs_document_value(document), proto, &again, nullptr, nullptr);
        }
        assert_int_equal(status, counter.allocations < fail_at ? SVS_OK : SVS_NO_MEMORY);
        svs_buffer_free(&again);
        svs_document_destroy(document);
        svs_proto_close(proto);
        assert_int_equal(counter.live, 0);
    }
    svs_buffer_free(&bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_proto3_type_survives),
        cmocka_unit_test(proto2_presence_groups_and_extensions_survive),
        cmocka_unit_test(unknown_fields_survive_at_any_level_and_appear_only_where_they_are),
        cmocka_unit_test(random_messages_survive_alone_and_joined),
        cmocka_unit_test(json_as_protobuf_libraries_write_it_exports),
        cmocka_unit_test(a_struct_that_a_game_saved_exports_by_name),
        cmocka_unit_test(export_refuses_what_the_message_cannot_hold),
        cmocka_unit_test(a_wrong_set_or_name_says_what_to_do),
        cmocka_unit_test(the_features_of_editions_decide_presence_and_framing),
        cmocka_unit_test(each_failed_allocation_is_reported_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, compile_both, free_both);
}
