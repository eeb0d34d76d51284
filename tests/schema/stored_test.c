#include "schema/everything.h"
#include "schema/stored.h"
#include "schema/type.h"
#include "support/test.h"

static svs_buffer bytes_of(const svs_type *type) {
    svs_buffer bytes = {};
    byte_writer writer = svs__writer(&bytes);
    ASSERT_OK(svs__write_type(&writer, type, &test_error));
    return bytes;
}

static svs_status read_back(svs_span bytes, const svs_allocator *allocator, svs_schema **schema) {
    load_budget budget = svs__budget(nullptr);
    return svs__read_type(bytes, allocator, &budget, schema, &test_error);
}

static uint64_t fingerprint_of(const svs_type *type) {
    uint64_t fingerprint;
    ASSERT_OK(svs__fingerprint(type, nullptr, &fingerprint, &test_error));
    return fingerprint;
}

TEST(a_type_reads_back_with_its_meaning_and_properties) {
    svs_buffer bytes = bytes_of(SVS_TYPE(Everything));
    svs_schema *schema;
    ASSERT_OK(read_back((svs_span){bytes.data, bytes.size}, nullptr, &schema));
    svs_buffer_free(&bytes);
    const svs_type *type = svs_schema_root(schema);
    assert_int_equal(fingerprint_of(type), fingerprint_of(SVS_TYPE(Everything)));

    const svs_type *stack = svs__field_named(type, "bag", 3)->type->element;
    assert_string_equal(stack->name, "Stack");
    assert_string_equal(stack->fields[0].row_of, "items");
    assert_string_equal(stack->fields[1].initial, "1");
    assert_int_equal(stack->fields[1].wire, SVS_ZIGZAG);
    const svs_type *node = svs__field_named(type, "tree", 4)->type->element;
    assert_ptr_equal(node->fields[0].type->element, node);

    svs_report *report = svs_report_create(nullptr);
    ASSERT_OK(svs_type_compare(type, SVS_TYPE(Everything), "all", report, &test_error));
    assert_int_equal(svs_report_count(report), 0);
    svs_report_destroy(report);
    svs_schema_destroy(schema);
}

TEST(the_bytes_are_those_of_the_format_document) {
    static const char expected[] = "\x10\0"
                                   "Node\0\0\2"
                                   "children\0\x12\xFF\1\x10\0\0"
                                   "next\0\x14\x10\0";
    svs_buffer bytes = bytes_of(SVS_TYPE(Node));
    assert_int_equal(bytes.size, sizeof expected);
    assert_memory_equal(bytes.data, expected, sizeof expected);
    svs_buffer_free(&bytes);
}

TEST(damaged_bytes_are_refused_or_give_a_sound_type) {
    svs_buffer bytes = bytes_of(SVS_TYPE(Everything));
    svs_schema *schema;
    for (size_t size = 0; size < bytes.size; size++) {
        ASSERT_FAILS(read_back((svs_span){bytes.data, size}, nullptr, &schema), SVS_DAMAGED,
                     "type");
    }
    uint64_t seed = 7;
    for (size_t round = 0; round < 2000; round++) {
        char *byte = &bytes.data[random_below(&seed, bytes.size)];
        const char original = *byte;
        *byte = (char)random_below(&seed, round % 2 ? 24 : 256);
        const svs_status status = read_back((svs_span){bytes.data, bytes.size}, nullptr, &schema);
        *byte = original;
        if (status == SVS_OK) {
            ASSERT_OK(svs_type_check(svs_schema_root(schema), &test_error));
        } else {
            assert_true(status == SVS_DAMAGED || status == SVS_NEWER || status == SVS_TOO_LARGE);
        }
        svs_schema_destroy(schema);
    }
    svs_buffer_free(&bytes);
}

TEST(types_that_could_not_fit_in_memory_are_refused) {
    static const char holds_itself[] = "\x10\0\0\0\1x\0\x10\0";
    static const char huge_array[] = "\x11\xFF\xFF\xFF\x7F\x11\xFF\xFF\xFF\x7F\x05";
    svs_schema *schema;
    ASSERT_FAILS(read_back((svs_span){holds_itself, sizeof holds_itself}, nullptr, &schema),
                 SVS_DAMAGED, "holds itself");
    ASSERT_FAILS(read_back((svs_span){huge_array, sizeof huge_array - 1}, nullptr, &schema),
                 SVS_TOO_LARGE, "2 GiB");
    ASSERT_FAILS(read_back((svs_span){"\x63", 1}, nullptr, &schema), SVS_NEWER, "newer version");
}

TEST(each_failed_allocation_is_reported_and_leaks_nothing) {
    svs_buffer bytes = bytes_of(SVS_TYPE(Everything));
    test_allocator counter = {};
    for (size_t fail_at = 1; counter.allocations >= fail_at - 1; fail_at++) {
        svs_schema *schema;
        const svs_status status = read_back((svs_span){bytes.data, bytes.size},
                                            test_allocator_start(&counter, fail_at), &schema);
        assert_int_equal(status, counter.allocations >= fail_at ? SVS_NO_MEMORY : SVS_OK);
        svs_schema_destroy(schema);
        assert_int_equal(counter.live, 0);
    }
    svs_buffer_free(&bytes);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_type_reads_back_with_its_meaning_and_properties),
        cmocka_unit_test(the_bytes_are_those_of_the_format_document),
        cmocka_unit_test(damaged_bytes_are_refused_or_give_a_sound_type),
        cmocka_unit_test(types_that_could_not_fit_in_memory_are_refused),
        cmocka_unit_test(each_failed_allocation_is_reported_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
