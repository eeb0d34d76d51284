#include "support/test.h"

#include <savestone/schema.h>

static void add_field(svs_schema *schema, svs_type *to, const char *name, const svs_type *type) {
    svs_schema_add_field(schema, to, &(svs_field){.name = name, .type = type});
}

TEST(types_without_a_size_are_laid_out_as_c_would) {
    struct twin {
        bool flag;
        double real;
        int16_t three[3];
        svs_list children;
        struct {
            int32_t index;
            union {
                uint8_t small;
                svs_text text;
            };
        } choice;
        int32_t mood;
    };
    svs_schema *schema = svs_schema_create(nullptr);
    svs_type *node = svs_schema_add(schema, &(svs_type){.kind = SVS_STRUCT, .name = "Node"});
    svs_type *choice = svs_schema_add(schema, &(svs_type){.kind = SVS_UNION});
    add_field(schema, choice, "small", svs_basic_type(SVS_U8));
    add_field(schema, choice, "text", svs_basic_type(SVS_STRING));
    const svs_type three = {.kind = SVS_ARRAY, .limit = 3, .element = svs_basic_type(SVS_I16)};
    const svs_type mood = {
        .kind = SVS_ENUM, .fields = &(svs_field){.name = "calm"}, .field_count = 1};
    add_field(schema, node, "flag", svs_basic_type(SVS_BOOL));
    add_field(schema, node, "real", svs_basic_type(SVS_F64));
    add_field(schema, node, "three", svs_schema_add(schema, &three));
    add_field(schema, node, "children",
              svs_schema_add(schema, &(svs_type){.kind = SVS_LIST, .element = node}));
    add_field(schema, node, "choice", choice);
    add_field(schema, node, "mood", svs_schema_add(schema, &mood));
    ASSERT_OK(svs_schema_finish(schema, node, &test_error));

    assert_ptr_equal(svs_schema_root(schema), node);
    assert_int_equal(node->size, sizeof(struct twin));
    assert_int_equal(node->fields[1].offset, offsetof(struct twin, real));
    assert_int_equal(node->fields[2].offset, offsetof(struct twin, three));
    assert_int_equal(node->fields[3].offset, offsetof(struct twin, children));
    assert_int_equal(node->fields[4].offset + choice->fields[1].offset,
                     offsetof(struct twin, choice.text));
    assert_int_equal(node->fields[5].offset, offsetof(struct twin, mood));
    assert_int_equal(choice->fields[1].tag, 1);
    svs_schema_destroy(schema);
}

static void assert_refused(svs_type type, svs_status status, const char *words) {
    svs_schema *schema = svs_schema_create(nullptr);
    svs_type *added = svs_schema_add(schema, &type);
    if (type.kind == SVS_LIST && !type.element) added->element = added;
    ASSERT_FAILS(svs_schema_finish(schema, added, &test_error), status, words);
    assert_null(svs_schema_root(schema));
    svs_schema_destroy(schema);
}

TEST(unsound_types_are_refused_with_the_reason) {
    const svs_type *i32 = svs_basic_type(SVS_I32);
    const svs_field late = {.name = "x", .type = i32, .offset = 6};
    assert_refused((svs_type){.kind = SVS_STRUCT, .size = 8, .fields = &late, .field_count = 1},
                   SVS_MISUSE, "reaches past its 8 bytes");
    assert_refused((svs_type){.kind = SVS_ARRAY, .element = i32}, SVS_MISUSE, "limit");
    assert_refused((svs_type){.kind = SVS_OPTIONAL}, SVS_MISUSE, "a type is missing");
    assert_refused((svs_type){.kind = SVS_LIST}, SVS_TOO_LARGE, "no struct between");
    assert_refused((svs_type){.kind = SVS_UNION}, SVS_MISUSE, "needs a case");
    assert_refused((svs_type){.kind = SVS_I32, .size = 2}, SVS_MISUSE, "size does not suit");
    assert_refused((svs_type){.kind = SVS_MAP, .element = i32, .key = "id"}, SVS_MISUSE, "key");
    assert_refused((svs_type){.kind = SVS_STRING, .layout = SVS_FOREIGN, .size = 32}, SVS_MISUSE,
                   "hooks");
    const svs_field wide = {.name = "wide", .tag = 256};
    assert_refused(
        (svs_type){
            .kind = SVS_ENUM, .element = svs_basic_type(SVS_U8), .fields = &wide, .field_count = 1},
        SVS_MISUSE, "wide: its value does not fit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_without_a_size_are_laid_out_as_c_would),
        cmocka_unit_test(unsound_types_are_refused_with_the_reason),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
