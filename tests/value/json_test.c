// JSON to and from described values.
#include "schema/everything.h"
#include "value/sample.h"

#include <stdio.h>

typedef enum { CLASS_KNIGHT, CLASS_DARK_ELF = 4 } Class;
typedef struct {
    char *key;
    bool value;
} Door;
typedef struct {
    int32_t max_hp, gold, level;
    Class role;
    Status status;
    float tint[4];
    Stack *bag;
    size_t bag_count;
    Door *doors;
    size_t door_count;
    Stack hand;
    void *blob;
    size_t blob_size;
} Hero;
typedef struct {
    int32_t user_id, userId;
} Twins;

SVS_ENUM(Class, CLASS_KNIGHT, CLASS_DARK_ELF);
SVS_STRUCT(Door, SVS_FIELD(key), SVS_FIELD(value));
SVS_STRUCT(Hero, SVS_FIELD(max_hp), SVS_FIELD(gold, .was = "coins"),
           SVS_FIELD(level, .initial = "1"), SVS_FIELD_OF(role, Class),
           SVS_FIELD_OF(status, Status), SVS_FIELD(tint), SVS_MAP(bag, bag_count, Stack, item),
           SVS_MAP(doors, door_count, Door, key), SVS_FIELD_OF(hand, Stack),
           SVS_BYTES(blob, blob_size), SVS_REMOVED(old_score));
SVS_STRUCT(Twins, SVS_FIELD(user_id), SVS_FIELD(userId));

static void assert_hero_part(const char *json, const char *path, const char *wanted) {
    Hero hero;
    svs_value part;
    ASSERT_OK(READ_JSON(json, SVS_AS(Hero, &hero)));
    ASSERT_OK(svs_at(SVS_AS(Hero, &hero), path, &part, &test_error));
    assert_json(part, wanted);
    svs_free(SVS_AS(Hero, &hero), nullptr);
}

static void assert_refused(const char *json, svs_status status, const char *words) {
    Hero hero = {.gold = 77};
    ASSERT_FAILS(READ_JSON(json, SVS_AS(Hero, &hero)), status, words);
    assert_int_equal(hero.gold, 77);
}

TEST(v6_every_kind_comes_back_exactly) {
    Everything all = {.not_described = &all};
    ASSERT_OK(READ_JSON(everything_json, SVS_AS(Everything, &all)));
    assert_true(all.not_described == &all && all.word_capacity == 2 && all.blob_size == 4);
    assert_json(SVS_AS(Everything, &all), everything_json);

    svs_buffer indented = {};
    ASSERT_OK(svs_json_write(SVS_AS(Everything, &all), &(svs_json_options){.indent = 2}, &indented,
                             &test_error));
    ASSERT_CONTAINS(indented.data, "{\n  \"alive\": true,\n");
    ASSERT_CONTAINS(indented.data, "\"children\": [],\n");
    ASSERT_OK(svs_json_read(contents(indented), SVS_AS(Everything, &all),
                            &(svs_read_options){.replace = true}, &test_error));
    assert_json(SVS_AS(Everything, &all), everything_json);
    svs_buffer_free(&indented);
    svs_free(SVS_AS(Everything, &all), nullptr);
}

TEST(what_other_serializers_write_is_read) {
    assert_hero_part("{\"MaxHP\": \"12\"}", "max_hp", "12");
    assert_hero_part("{\"Coins\": 3.0, \"OldScore\": [{}]}", "gold", "3");
    assert_hero_part("{\"role\": 4}", "role", "\"CLASS_DARK_ELF\"");
    assert_hero_part("{\"role\": \"darkElf\"}", "role", "\"CLASS_DARK_ELF\"");
    assert_hero_part("{\"status\": \"Asleep, Poisoned\"}", "status", "[\"POISONED\",\"ASLEEP\"]");
    assert_hero_part("{\"status\": 128}", "status", "[\"ASLEEP\"]");
    assert_hero_part("{\"tint\": {\"g\":2,\"r\":1,\"b\":3,\"a\":4}}", "tint", "[1.0,2.0,3.0,4.0]");
    assert_hero_part("{\"tint\": {\"X\":0.1,\"Y\":2}}", "tint", "[0.1,2.0,0.0,0.0]");
    assert_hero_part("{\"bag\": {5: 2, -6: {\"item\": -6}}}", "bag",
                     "{\"5\":{\"count\":2},\"-6\":{\"count\":1}}");
    assert_hero_part("{\"bag\": [{\"item\": 2}]}", "bag[2].count", "1");
    assert_hero_part("{\"bag\": null}", "bag", "{}");
    assert_hero_part("{\"doors\": {\"a \\\"b\": true}}", "doors[\"a \\\"b\"]", "true");
    assert_hero_part("{\"blob\": [0, 255]}", "blob", "\"AP8=\"");
    assert_hero_part("\xEF\xBB\xBF{\"gold\": 1}\r\n", "gold", "1");
}

TEST(missing_fields_take_their_initial_values) {
    assert_hero_part("{}", "level", "1");
    assert_hero_part("{}", "hand", "{\"item\":0,\"count\":1}");
}

TEST(utf16_from_a_windows_editor_is_read) {
    static const uint16_t little[] = u"\uFEFF\"é😀\"";
    svs_text text;
    ASSERT_OK(svs_json_read((svs_span){little, sizeof little - 2}, SVS_AS(svs_text, &text), nullptr,
                            &test_error));
    assert_string_equal(text.data, "é😀");
    svs_free(SVS_AS(svs_text, &text), nullptr);
    int number;
    ASSERT_OK(svs_json_read((svs_span){"\xFE\xFF\0"
                                       "7",
                                       4},
                            SVS_AS(int, &number), nullptr, &test_error));
    assert_int_equal(number, 7);
}

TEST(nothing_is_dropped_or_guessed) {
    assert_refused("{\n \"mana\": 1}", SVS_MISMATCH,
                   "line 2, column 10: mana: Hero has no such field");
    assert_refused("{\"gold\": 1, \"coins\": 2}", SVS_MISMATCH, "second value for the field gold");
    assert_refused("{\"gold\": 1.5}", SVS_MISMATCH, "gold: 1.5 does not fit i32");
    assert_refused("{\"gold\": null}", SVS_MISMATCH, "expected i32, not null");
    assert_refused("{\"role\": 2}", SVS_MISMATCH, "2 is no member of Class");
    assert_refused("{\"status\": 3}", SVS_MISMATCH, "0x2");
    assert_refused("{\"tint\": [1e39]}", SVS_MISMATCH, "tint[0]: 1e39 does not fit f32");
    assert_refused("{\"tint\": [1,2,3,4,5]}", SVS_MISMATCH, "has 5 elements");
    assert_refused("{\"tint\": {\"x\":1,\"g\":2}}", SVS_MISMATCH, "vector");
    assert_refused("{\"tint\": {\"x\":1,\"z\":2}}", SVS_MISMATCH, "vector");
    assert_refused("{\"bag\": {\"2\": 1, \"02\": 1}}", SVS_MISMATCH, "the key \"2\" twice");
    assert_refused("{\"bag\": {\"2\": {\"item\": 3}}}", SVS_MISMATCH, "differs from the key");
    assert_refused("{\"doors\": {\"a\\u0000\": true}}", SVS_MISMATCH, "zero byte");
    assert_refused("{\"blob\": \"a\"}", SVS_MISMATCH, "base64");
    Twins twins;
    ASSERT_OK(READ_JSON("{\"userId\": 1, \"user_id\": 2}", SVS_AS(Twins, &twins)));
    assert_true(twins.userId == 1 && twins.user_id == 2);
    ASSERT_FAILS(READ_JSON("{\"UserID\": 1}", SVS_AS(Twins, &twins)), SVS_MISMATCH, "ambiguous");
    ASSERT_OK(svs_json_read(span_of("{\"x\": [1], \"userId\": 5}"), SVS_AS(Twins, &twins),
                            &(svs_read_options){.subset = true}, &test_error));
    assert_int_equal(twins.userId, 5);
}

TEST(syntax_errors_name_the_place_and_the_cause) {
    assert_refused("", SVS_SYNTAX, "line 1, column 1: expected a value, but the text ends");
    assert_refused("{\"gold\": 1,\r\n}", SVS_SYNTAX, "line 1, column 11: JSON allows no comma");
    assert_refused("{\r\"é\" 1}", SVS_SYNTAX, "line 2, column 5: é: expected ':'");
    assert_refused("{// hi\n}", SVS_SYNTAX, "no comments");
    assert_refused("{'gold': 1}", SVS_SYNTAX, "double quotes");
    assert_refused("{\"gold\": 01}", SVS_SYNTAX, "starts with 0");
    assert_refused("{\"gold\": 1.}", SVS_SYNTAX, "digit");
    assert_refused("{\"gold\": 1e}", SVS_SYNTAX, "not 'e'");
    assert_refused("{\"gold\": \"\xE9\"}", SVS_SYNTAX, "not UTF-8");
    assert_refused("{\"gold\": \"C:\\x\"}", SVS_SYNTAX, "escape");
    assert_refused("{} {}", SVS_SYNTAX, "end of the text");
    assert_refused("{\"tint\": [1,2,3,4, \"gold\": 1}", SVS_SYNTAX, "expected ',' or ']', not ':'");
}

TEST(every_truncation_is_a_syntax_error) {
    for (size_t size = 0; size < strlen(everything_json); size++) {
        Everything all;
        char *start = memcpy(test_malloc(size + 1), everything_json, size);
        ASSERT_FAILS(
            svs_json_read((svs_span){start, size}, SVS_AS(Everything, &all), nullptr, &test_error),
            SVS_SYNTAX, "line 1");
        test_free(start);
    }
}

TEST(any_bytes_in_a_string_survive) {
    static const char pieces[] = "\xED\xED\xA0\xB0\xB2\x80\xBF\xC3\xF0\x9F\xFF\"\\\n\0a,[}";
    uint64_t seed = 4;
    svs_buffer json = {};
    for (int round = 0; round < 20000; round++) {
        char bytes[90];
        svs_any items[2] = {
            {.kind = SVS_ANY_STRING, .text = {bytes, random_below(&seed, sizeof bytes)}}};
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = pieces[random_below(&seed, sizeof pieces - 1)];
        svs_any list = {.kind = SVS_ANY_LIST, .list = {items, 2}};
        svs_any back;
        ASSERT_OK(svs_json_write(SVS_AS(svs_any, &list), nullptr, &json, &test_error));
        ASSERT_OK(READ_JSON(json.data, SVS_AS(svs_any, &back)));
        assert_true(svs_equal(SVS_AS(svs_any, &list), SVS_AS(svs_any, &back)));
        svs_free(SVS_AS(svs_any, &back), nullptr);
    }
    svs_buffer_free(&json);
}

TEST(set_keeps_the_type_and_the_keys) {
    Everything all;
    const svs_value value = SVS_AS(Everything, &all);
    const svs_read_options replace = {.replace = true};
    ASSERT_OK(READ_JSON(everything_json, value));
#define SET(path, json) svs_json_set(value, path, span_of(json), &replace, &test_error)
    ASSERT_OK(SET("bag[1].count", "9"));
    ASSERT_OK(SET("stock[-4]", "{\"count\": 6}"));
    ASSERT_OK(SET("sparks[0]", "{\"xs\": 4}"));
    ASSERT_OK(SET("words", "[\"one\"]"));
    ASSERT_OK(SET("tree.next", "null"));
    ASSERT_OK(SET("shape", "\"POINT\""));
    ASSERT_OK(SET("extra.b[2]", "[1]"));
    assert_true(all.bag[1].count == 9 && all.stock[1].item == -4 && all.stock[1].count == 6);
    assert_true(all.xs[0] == 4 && all.jobs[0] == WARRIOR && all.word_count == 1);
    assert_true(!all.tree->next && all.kind == POINT);
    ASSERT_FAILS(SET("bag[1].count", "1.5"), SVS_MISMATCH, "bag[1].count: 1.5 does not fit");
    ASSERT_FAILS(SET("stock[-4].item", "9"), SVS_MISMATCH, "is a key");
    ASSERT_FAILS(SET("bag[2].count", "1"), SVS_ABSENT, "bag: has 2 elements");
    ASSERT_FAILS(SET("bag[0", "1"), SVS_SYNTAX, "malformed");
    svs_free(value, nullptr);
}

static svs_status read_and_write(const svs_allocator *allocator) {
    Everything all;
    svs_status status = svs_json_read(span_of(everything_json), SVS_AS(Everything, &all),
                                      &(svs_read_options){.allocator = allocator}, &test_error);
    if (status != SVS_OK) return status;
    svs_buffer json = {.allocator = *allocator};
    status = svs_json_write(SVS_AS(Everything, &all), nullptr, &json, &test_error);
    if (status == SVS_OK) assert_string_equal(json.data, everything_json);
    svs_buffer_free(&json);
    svs_free(SVS_AS(Everything, &all), allocator);
    return status;
}

TEST(running_out_of_memory_leaks_nothing) { fail_each_allocation(read_and_write); }

TEST(godots_spellings_of_infinity_are_read) {
    const char text[] = "[1e99999,-1e99999,inf,-inf,nan]";
    svs_document *document;
    svs_buffer json = {};
    ASSERT_OK(svs_json_import((svs_span){text, strlen(text)}, nullptr, &document, &test_error));
    ASSERT_OK(svs_json_write(svs_document_value(document), nullptr, &json, &test_error));
    assert_string_equal(json.data, "[Infinity,-Infinity,Infinity,-Infinity,NaN]");
    svs_document_destroy(document);
    svs_buffer_free(&json);
    float number = 0;
    const svs_value single = {.type = svs_basic_type(SVS_F32), .data = &number};
    ASSERT_OK(svs_json_read((svs_span){"-1e99999", 8}, single, nullptr, &test_error));
    assert_true(number < -3e38F);
    assert_int_not_equal(svs_json_read((svs_span){"1e99998", 7}, single, nullptr, nullptr), SVS_OK);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(godots_spellings_of_infinity_are_read),
        cmocka_unit_test(v6_every_kind_comes_back_exactly),
        cmocka_unit_test(what_other_serializers_write_is_read),
        cmocka_unit_test(missing_fields_take_their_initial_values),
        cmocka_unit_test(utf16_from_a_windows_editor_is_read),
        cmocka_unit_test(nothing_is_dropped_or_guessed),
        cmocka_unit_test(syntax_errors_name_the_place_and_the_cause),
        cmocka_unit_test(every_truncation_is_a_syntax_error),
        cmocka_unit_test(any_bytes_in_a_string_survive),
        cmocka_unit_test(set_keeps_the_type_and_the_keys),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
