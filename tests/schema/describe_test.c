#include "schema/everything.h"
#include "schema/type.h"
#include "support/test.h"

static const svs_field *field_of(const char *name) {
    const svs_field *field = svs__field_named(SVS_TYPE(Everything), name, strlen(name));
    assert_non_null(field);
    return field;
}

static void assert_described(const char *name, const char *expected, size_t limit) {
    char label[64];
    assert_string_equal(svs__type_label(field_of(name)->type, label), expected);
    assert_int_equal(field_of(name)->type->limit, limit);
}

TEST(members_get_the_kind_and_limit_of_their_c_type) {
    ASSERT_OK(svs_type_check(SVS_TYPE(Everything), &test_error));
    assert_described("alive", "bool", 0);
    assert_described("letter", "i8", 0);
    assert_described("big", "i64", 0);
    assert_described("name", "string", 23);
    assert_described("nickname", "string", 0);
    assert_described("extra", "any", 0);
    assert_described("pos", "array of f32", 3);
    assert_described("grid", "array of array of u8", 2);
    assert_described("lines", "array of string", 3);
    assert_described("pages", "array of array of string", 2);
    assert_described("party", "array of Job", 4);
    assert_described("chests", "array of array of Stack", 2);
    assert_described("aim", "array of f32", 3);
    assert_described("id", "u64", 0);
    assert_described("bag", "list of Stack", 0);
    assert_described("friends", "list of string", 5);
    assert_described("stock", "map of Stack", 65535);
    assert_described("blob", "bytes", 0);
    assert_described("tree", "optional Node", 0);
    assert_described("sparks", "list of struct", 8);
    assert_int_equal(field_of("friends")->type->element->limit, 11);
    assert_int_equal(field_of("real")->offset, offsetof(Everything, real));
    assert_int_equal(field_of("words")->type->capacity_offset, offsetof(Everything, word_capacity));
    assert_true(field_of("nickname")->type->nullable);
    assert_string_equal(SVS_TYPE(Everything)->removed, "karma,luck,");
}

TEST(members_and_cases_are_named_after_their_constants) {
    assert_string_equal(svs__field_tagged(SVS_TYPE(Job), 5)->name, "MAGE");
    assert_string_equal(svs__field_tagged(SVS_TYPE(Status), 128)->name, "ASLEEP");
    assert_null(svs__field_tagged(SVS_TYPE(Job), 1));
    const svs_type *shape = field_of("shape")->type;
    assert_null(svs__field_tagged(shape, POINT)->type);
    assert_string_equal(svs__field_tagged(shape, BALL)->name, "BALL");
    assert_string_equal(svs__field_tagged(shape, BALL)->was, "SPHERE");
    assert_int_equal(svs__field_tagged(shape, PATH)->type->kind, SVS_LIST);
}

#define TEN(p) p##0, p##1, p##2, p##3, p##4, p##5, p##6, p##7, p##8, p##9
#define FIFTY(p, a, b, c, d, e) TEN(p##a), TEN(p##b), TEN(p##c), TEN(p##d), TEN(p##e)
#define HUNDRED(p) FIFTY(p, 0, 1, 2, 3, 4), FIFTY(p, 5, 6, 7, 8, 9)
#define THREE_HUNDRED(p) HUNDRED(p##0), HUNDRED(p##1), HUNDRED(p##2)
#define MANY THREE_HUNDRED(A), THREE_HUNDRED(B), THREE_HUNDRED(C), THREE_HUNDRED(D)
typedef enum { MANY } Item;
SVS_ENUM(Item, MANY);

TEST(an_enum_may_have_over_a_thousand_members) {
    ASSERT_OK(svs_type_check(SVS_TYPE(Item), &test_error));
    assert_int_equal(SVS_TYPE(Item)->field_count, 1200);
    assert_string_equal(svs__field_tagged(SVS_TYPE(Item), D299)->name, "D299");
}

TEST(traits_say_what_copying_and_freeing_must_do) {
    assert_int_equal(svs__traits(SVS_TYPE(Stack)), TYPE_IS_GAPLESS | TYPE_HAS_INITIAL);
    assert_int_equal(svs__traits(SVS_TYPE(Vec3)), TYPE_IS_GAPLESS);
    assert_int_equal(svs__traits(SVS_TYPE(Name)), 0);
    assert_int_equal(svs__traits(SVS_TYPE(Node)), TYPE_OWNS_MEMORY);
    assert_int_equal(svs__traits(field_of("shape")->type), TYPE_OWNS_MEMORY);
}

typedef Everything CountTwice, SharedCount, ReusedName, FloatKey, SameNumber;
SVS_STRUCT(CountTwice, SVS_LIST(bag, bag_count, Stack), SVS_FIELD(bag_count));
SVS_STRUCT(SharedCount, SVS_LIST(xs, spark_count, float), SVS_LIST(jobs, spark_count, Job));
SVS_STRUCT(ReusedName, SVS_FIELD(big, .was = "gold, real"), SVS_FIELD(real));
SVS_STRUCT(SameNumber, SVS_FIELD(big, .number = 3), SVS_FIELD(real, .number = 3));
typedef struct {
    Everything *all;
    int count;
} Keyed;
SVS_STRUCT(Keyed, SVS_MAP(all, count, Everything, real));
SVS_DECLARE(FloatKey);

TEST(mistakes_that_c_cannot_see_are_named_at_first_use) {
    ASSERT_FAILS(svs_type_check(SVS_TYPE(CountTwice), &test_error), SVS_MISUSE,
                 "CountTwice: \"bag\" and \"bag_count\" describe the same memory");
    ASSERT_FAILS(svs_type_check(SVS_TYPE(SharedCount), &test_error), SVS_MISUSE, "SVS_PARALLEL");
    ASSERT_FAILS(svs_type_check(SVS_TYPE(ReusedName), &test_error), SVS_MISUSE,
                 "\"real\" is used twice");
    ASSERT_FAILS(svs_type_check(SVS_TYPE(SameNumber), &test_error), SVS_MISUSE,
                 "SameNumber.real: another field has the same number");
    ASSERT_FAILS(svs_type_check(SVS_TYPE(Keyed), &test_error), SVS_MISUSE,
                 "Keyed.all: the key of a map must be an integer");
    ASSERT_FAILS(svs_type_check(SVS_TYPE(FloatKey), &test_error), SVS_MISUSE, "never described");
    ASSERT_FAILS(svs_type_check(nullptr, &test_error), SVS_MISUSE, "missing");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(members_get_the_kind_and_limit_of_their_c_type),
        cmocka_unit_test(members_and_cases_are_named_after_their_constants),
        cmocka_unit_test(an_enum_may_have_over_a_thousand_members),
        cmocka_unit_test(traits_say_what_copying_and_freeing_must_do),
        cmocka_unit_test(mistakes_that_c_cannot_see_are_named_at_first_use),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
