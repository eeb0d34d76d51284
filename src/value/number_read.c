// Decimal text to numbers.
#include "base/bytes.h"
#include "value/number.h"
#include "value/powers.h"

#include <math.h>
#include <stdckdint.h>
#include <stdlib.h>

// Far beyond any float, yet small enough to add to without overflow.
enum { HUGE_EXPONENT = 1 << 28 };

static bool is_decimal_digit(char c) { return (unsigned char)(c - '0') < 10; }

// Wraps around past 19 digits, which the caller then reads again.
static const char *add_digits(const char *next, const char *end, uint64_t *digits) {
    uint64_t sum = *digits;
    for (; next < end && is_decimal_digit(*next); next++)
        sum = (sum * 10) + (uint64_t)(*next - '0');
    *digits = sum;
    return next;
}

// Keeps the leading digits that fit, and returns how many were dropped.
static int64_t keep_leading_digits(const char *next, const char *end, decimal_number *number) {
    int64_t dropped = 0;
    number->digits = 0;
    for (; next < end; next++) {
        if (*next == '.') continue;
        uint64_t longer;
        if (dropped || ckd_mul(&longer, number->digits, 10) ||
            ckd_add(&longer, longer, *next - '0')) {
            dropped++;
            number->truncated |= *next != '0';
        } else {
            number->digits = longer;
        }
    }
    return dropped;
}

static const char *scan_exponent(const char *start, const char *end, int64_t *exponent) {
    if (start == end || (*start | 0x20) != 'e') return start;
    const char *next = start + 1;
    const bool negative = next < end && *next == '-';
    if (next < end && (negative || *next == '+')) next++;
    if (next == end || !is_decimal_digit(*next)) return start;
    int64_t written = 0;
    for (; next < end && is_decimal_digit(*next); next++) {
        if (written < INT64_C(1) << 50) written = (written * 10) + (*next - '0');
    }
    *exponent += negative ? -written : written;
    return next;
}

static int32_t clamp_exponent(int64_t exponent) {
    if (exponent > HUGE_EXPONENT) return HUGE_EXPONENT;
    return exponent < -HUGE_EXPONENT ? -HUGE_EXPONENT : (int32_t)exponent;
}

size_t svs__scan_decimal(const char *text, size_t size, decimal_number *number) {
    if (size == 0) return 0;
    const char *end = text + size;
    const char *first = text + (*text == '-' || *text == '+');
    *number = (decimal_number){.negative = *text == '-', .text = text};
    const char *point = add_digits(first, end, &number->digits);
    const char *next = point;
    int64_t exponent = 0;
    if (next < end && *next == '.') {
        next = add_digits(point + 1, end, &number->digits);
        exponent = point + 1 - next;
        number->bare_point = exponent == 0;
    }
    const int64_t count = (point - first) - exponent;
    if (count == 0) return 0;
    if (count > 19) exponent += keep_leading_digits(first, next, number);
    next = scan_exponent(next, end, &exponent);
    number->exponent = clamp_exponent(exponent);
    number->plain = next == point;
    number->size = (size_t)(next - text);
    return number->size;
}

bool svs__decimal_to_magnitude(const decimal_number *number, uint64_t *magnitude) {
    if (number->truncated) return false;
    uint64_t whole = number->digits;
    for (int32_t left = number->exponent; whole && left > 0; left--) {
        if (ckd_mul(&whole, whole, 10)) return false;
    }
    for (int32_t left = number->exponent; whole && left < 0; left++) {
        if (whole % 10) return false;
        whole /= 10;
    }
    *magnitude = whole;
    return true;
}

// The bits of the positive normal float nearest to digits * 10^exponent, from a 128-bit product
// (the method of Eisel and Lemire). Gives 0 where that cannot decide, or the float is not normal.
static inline uint64_t nearest_by_product(uint64_t digits, int32_t exponent, int precision,
                                          int32_t bias) {
    if (exponent < LEAST_POWER_OF_TEN || exponent > GREATEST_POWER_OF_TEN) return 0;
    const uint64_t *power = svs__powers_of_ten[exponent - LEAST_POWER_OF_TEN];
    const int shift = __builtin_clzll(digits);
    const wide_product scaled = digits << shift;
    // The true product is less than 2 above this one.
    const wide_product product = (scaled * power[0]) + ((scaled * power[1]) >> 64);
    const uint64_t high = (uint64_t)(product >> 64);
    const uint64_t low = (uint64_t)product;
    const int top = (int)(high >> 63);
    const int spare = 63 + top - precision;
    const uint64_t half = UINT64_C(1) << (spare - 1);
    const uint64_t rest = high & ((2 * half) - 1);
    if ((rest == half && low == 0) || (rest == half - 1 && low >= UINT64_MAX - 1)) return 0;
    const int32_t biased = svs__binary_exponent(exponent) + 63 + top - shift + bias;
    if (biased < 1 || biased >= 2 * bias) return 0;
    // A mantissa that rounds up to a power of two carries into the exponent, as it should.
    return ((uint64_t)(biased - 1) << (precision - 1)) + (high >> spare) + (rest >= half);
}

static inline uint64_t nearest_bits(const decimal_number *number, int precision, int32_t bias) {
    const uint64_t bits = nearest_by_product(number->digits, number->exponent, precision, bias);
    if (!number->truncated) return bits;
    const uint64_t above = number->digits + 1;
    return above && nearest_by_product(above, number->exponent, precision, bias) == bits ? bits : 0;
}

// No float is told from its neighbours by more digits than this, and one for all the rest.
enum { DECIDING_DIGITS = 770 };

// Rewrites the number without its point, the only thing that the locale changes for strtod.
[[gnu::noinline]] static double nearest_by_library(const decimal_number *number, bool narrow) {
    char text[DECIDING_DIGITS + 2 + NUMBER_TEXT_ROOM];
    size_t used = 0;
    int64_t exponent = 0;
    bool after_point = false;
    bool more = false;
    const char *next = number->text;
    const char *end = next + number->size;
    for (; next < end && (*next | 0x20) != 'e'; next++) {
        after_point |= *next == '.';
        if (!is_decimal_digit(*next)) continue;
        exponent -= after_point;
        if (used == DECIDING_DIGITS) {
            exponent++;
            more |= *next != '0';
        } else if (used || *next != '0') {
            text[used++] = *next;
        }
    }
    text[used++] = more ? '1' : '0';
    scan_exponent(next, end, &exponent);
    text[used++] = 'e';
    used += svs__print_i64(clamp_exponent(exponent - 1), text + used);
    text[used] = '\0';
    return narrow ? strtof(text, nullptr) : strtod(text, nullptr);
}

bool svs__decimal_to_f64(const decimal_number *number, double *nearest) {
    double magnitude = 0;
    if (number->digits) {
        const uint64_t bits = nearest_bits(number, 53, 1023);
        memcpy(&magnitude, &bits, sizeof bits);
        if (!bits) magnitude = nearest_by_library(number, false);
        if (!bits && (magnitude == 0 || isinf(magnitude))) return false;
    }
    *nearest = number->negative ? -magnitude : magnitude;
    return true;
}

bool svs__decimal_to_f32(const decimal_number *number, float *nearest) {
    float magnitude = 0;
    if (number->digits) {
        const uint32_t bits = (uint32_t)nearest_bits(number, 24, 127);
        memcpy(&magnitude, &bits, sizeof bits);
        if (!bits) {
            double wide;
            magnitude = (float)nearest_by_library(number, true);
            if (isinf(magnitude) || !svs__decimal_to_f64(number, &wide)) return false;
        }
    }
    *nearest = number->negative ? -magnitude : magnitude;
    return true;
}

static bool scan_all(const char *text, size_t size, decimal_number *number) {
    return size && svs__scan_decimal(text, size, number) == size;
}

static bool parse_special(const char *text, size_t size, float *number) {
    if (size == 0) return false;
    const size_t sign = *text == '-' || *text == '+';
    if (svs__equals_any_case(text + sign, size - sign, "nan")) {
        *number = NAN;
        return true;
    }
    if (!svs__equals_any_case(text + sign, size - sign, "inf") &&
        !svs__equals_any_case(text + sign, size - sign, "infinity")) {
        return false;
    }
    *number = *text == '-' ? -INFINITY : INFINITY;
    return true;
}

bool svs__parse_f64(const char *text, size_t size, double *number) {
    decimal_number decimal;
    if (scan_all(text, size, &decimal)) return svs__decimal_to_f64(&decimal, number);
    float special;
    if (!parse_special(text, size, &special)) return false;
    *number = special;
    return true;
}

bool svs__parse_f32(const char *text, size_t size, float *number) {
    decimal_number decimal;
    if (scan_all(text, size, &decimal)) return svs__decimal_to_f32(&decimal, number);
    return parse_special(text, size, number);
}

bool svs__parse_i64(const char *text, size_t size, int64_t *number) {
    decimal_number decimal;
    uint64_t magnitude;
    if (!scan_all(text, size, &decimal) || !svs__decimal_to_magnitude(&decimal, &magnitude) ||
        magnitude > (uint64_t)INT64_MAX + decimal.negative) {
        return false;
    }
    *number = (int64_t)(decimal.negative ? 0 - magnitude : magnitude);
    return true;
}

bool svs__parse_u64(const char *text, size_t size, uint64_t *number) {
    decimal_number decimal;
    return scan_all(text, size, &decimal) && (!decimal.negative || decimal.digits == 0) &&
           svs__decimal_to_magnitude(&decimal, number);
}
