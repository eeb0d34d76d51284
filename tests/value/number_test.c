#include "value/number.h"
#include "value/sample.h"
#include "value/scalar.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <savestone/describe.h>
#include <stdio.h>
#include <stdlib.h>

static size_t significant_digits(const char *text) {
    size_t count = 0;
    size_t zeros = 0;
    for (; *text && *text != 'e'; text++) {
        if (*text == '0') zeros += count > 0;
        if (*text < '1' || *text > '9') continue;
        count += zeros + 1;
        zeros = 0;
    }
    return count;
}

static void check_f64(double number) {
    char text[NUMBER_TEXT_ROOM];
    const size_t size = svs__print_f64(number, text);
    text[size] = '\0';
    double back[2] = {strtod(text, nullptr)};
    assert_true(svs__parse_f64(text, size, &back[1]));
    assert_memory_equal(back, ((double[]){number, number}), sizeof back);
    const int digits = (int)significant_digits(text);
    snprintf(text, sizeof text, "%.*e", digits - 2, number);
    assert_true(digits < 2 || strtod(text, nullptr) != number);
}

static void check_f32(float number) {
    char text[NUMBER_TEXT_ROOM];
    const size_t size = svs__print_f32(number, text);
    text[size] = '\0';
    float back[2] = {strtof(text, nullptr)};
    assert_true(svs__parse_f32(text, size, &back[1]));
    assert_memory_equal(back, ((float[]){number, number}), sizeof back);
    const int digits = (int)significant_digits(text);
    snprintf(text, sizeof text, "%.*e", digits - 2, number);
    assert_true(digits < 2 || strtof(text, nullptr) != number);
}

TEST(v8_floats_print_shortest_and_read_back_exactly) {
    uint64_t seed = 1;
    for (int i = 0; i < 60000; i++) {
        const union {
            uint64_t bits;
            double wide;
            float narrow;
        } random = {random_next(&seed)};
        if (isfinite(random.wide)) check_f64(random.wide);
        if (isfinite(random.narrow)) check_f32(random.narrow);
        check_f64((double)(random.bits >> (i % 64)) / 1000);
    }
    for (int exponent = -1074; exponent < 1024; exponent++) check_f64(ldexp(1, exponent));
    for (int exponent = -149; exponent < 128; exponent++) check_f32(ldexpf(1, exponent));
    check_f64(DBL_MAX);
    check_f32(FLT_MAX);
}

static void check_nearest(const char *text) {
    double wide = 0;
    float narrow = 0;
    const double wanted = strtod(text, nullptr);
    const bool in_range = isfinite(wanted) && wanted != 0;
    assert_int_equal(svs__parse_f64(text, strlen(text), &wide), in_range);
    assert_true(!in_range || wide == wanted);
    const bool fits = in_range && isfinite(strtof(text, nullptr));
    assert_int_equal(svs__parse_f32(text, strlen(text), &narrow), fits);
    assert_true(!fits || narrow == strtof(text, nullptr));
}

TEST(decimal_text_becomes_the_nearest_float) {
    uint64_t seed = 2;
    char text[1200];
    for (int i = 0; i < 30000; i++) {
        snprintf(text, sizeof text, "%llu.%llue%d",
                 (unsigned long long)(random_next(&seed) >> (i % 64)) + 1,
                 (unsigned long long)random_next(&seed) >> (i % 61), (i % 700) - 360);
        check_nearest(text);
    }
    check_nearest("9007199254740993");
    check_nearest("16777217");
    check_nearest("1.00000005960464477539062500000000001"); // Rounding twice would give 1.
    snprintf(text, sizeof text, "9007199254740993.%01000d", 1);
    check_nearest(text);
}

TEST(v7_integers_print_and_parse_exactly) {
    uint64_t seed = 3;
    for (int i = 0; i < 20000; i++) {
        const int64_t number = i ? (int64_t)random_next(&seed) >> (i % 64) : INT64_MIN;
        char text[NUMBER_TEXT_ROOM];
        char wanted[NUMBER_TEXT_ROOM];
        text[svs__print_i64(number, text)] = '\0';
        snprintf(wanted, sizeof wanted, "%lld", (long long)number);
        assert_string_equal(text, wanted);
        int64_t back;
        assert_true(svs__parse_i64(text, strlen(text), &back) && back == number);
    }
    uint64_t id;
    ASSERT_OK(READ_JSON("18446744073709551615.00", SVS_AS(uint64_t, &id)));
    assert_true(id == UINT64_MAX);
    ASSERT_FAILS(READ_JSON("18446744073709551616", SVS_AS(uint64_t, &id)), SVS_MISMATCH, "not fit");
    ASSERT_FAILS(READ_JSON("1.000000000000000000001", SVS_AS(uint64_t, &id)), SVS_MISMATCH,
                 "whole");
    ASSERT_FAILS(READ_JSON("-1", SVS_AS(uint64_t, &id)), SVS_MISMATCH, "-1 does not fit u64");
}

TEST(a_number_is_stored_only_if_it_stays_the_same) {
    int8_t small = 0;
    float narrow = 0;
    double wide = 0;
    ASSERT_OK(svs__store_f64(-128, SVS_I8, &small, &test_error));
    ASSERT_FAILS(svs__store_i64(128, SVS_I8, &small, &test_error), SVS_MISMATCH, "-128 to 127");
    ASSERT_FAILS(svs__store_f64(1.5, SVS_I8, &small, &test_error), SVS_MISMATCH, "1.5");
    ASSERT_FAILS(svs__store_f64(NAN, SVS_I8, &small, &test_error), SVS_MISMATCH, "NaN");
    ASSERT_FAILS(svs__store_i64(2, SVS_BOOL, &small, &test_error), SVS_MISMATCH, "bool");
    assert_true(small == -128);
    ASSERT_FAILS(svs__store_f64(0.1, SVS_F32, &narrow, &test_error), SVS_MISMATCH, "exactly");
    ASSERT_FAILS(svs__store_i64(16777217, SVS_F32, &narrow, &test_error), SVS_MISMATCH, "f32");
    ASSERT_FAILS(svs__store_u64(UINT64_MAX, SVS_F64, &wide, &test_error), SVS_MISMATCH, "f64");
    ASSERT_OK(svs__store_i64(INT64_MIN, SVS_F64, &wide, &test_error));
    assert_true(wide == -0x1p63);
}

typedef struct {
    double limit, tiny;
} Tuning;
SVS_STRUCT(Tuning, SVS_FIELD(limit), SVS_FIELD(tiny));

TEST(v5_the_locale_changes_nothing) {
    use_turkish_locale();
    Tuning tuning;
    ASSERT_OK(READ_JSON("{\"LIMIT\": \"1.5\", \"TINY\": 2.5e-320}", SVS_AS(Tuning, &tuning)));
    assert_json(SVS_AS(Tuning, &tuning), "{\"limit\":1.5,\"tiny\":2.5e-320}");
    setlocale(LC_ALL, "C");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(v8_floats_print_shortest_and_read_back_exactly),
        cmocka_unit_test(decimal_text_becomes_the_nearest_float),
        cmocka_unit_test(v7_integers_print_and_parse_exactly),
        cmocka_unit_test(a_number_is_stored_only_if_it_stays_the_same),
        cmocka_unit_test(v5_the_locale_changes_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
