// Numbers as text, the same in every locale and on every platform.
#pragma once

#include <savestone/base.h>

/// Room for any printed number. Printers may scribble on all of it, and add no zero byte.
enum { NUMBER_TEXT_ROOM = 48 };

/// Each returns the size of the text.
size_t svs__print_u64(uint64_t number, char text[static NUMBER_TEXT_ROOM]);
size_t svs__print_i64(int64_t number, char text[static NUMBER_TEXT_ROOM]);
/// The shortest text that reads back the same, and never as an integer: `1.0`, `-0.0`, `1e+21`,
/// `NaN`, `Infinity`, `-Infinity`.
size_t svs__print_f64(double number, char text[static NUMBER_TEXT_ROOM]);
size_t svs__print_f32(float number, char text[static NUMBER_TEXT_ROOM]);

/// A number as it was written: `digits * 10^exponent`, give or take what `truncated` dropped.
typedef struct decimal_number {
    uint64_t digits;
    int32_t exponent;
    bool negative;
    bool truncated;  ///< Digits other than 0 did not fit in `digits`.
    bool plain;      ///< Written with no point and no exponent.
    bool bare_point; ///< It has a point with no digit after it.
    const char *text;
    size_t size;
} decimal_number;

/// Reads `[+-]digits[.digits][e[+-]digits]` from the start of `text`, where either side of the
/// point may be empty. Returns how many bytes that took, or 0 if there is no number.
size_t svs__scan_decimal(const char *text, size_t size, decimal_number *number);

/// The nearest float. False if the number is too large for it, or too small even for an f64.
[[nodiscard]] bool svs__decimal_to_f64(const decimal_number *number, double *nearest);
[[nodiscard]] bool svs__decimal_to_f32(const decimal_number *number, float *nearest);
/// The number without its sign. False unless it is whole, as `12.0` and `1e3` are, and fits.
[[nodiscard]] bool svs__decimal_to_magnitude(const decimal_number *number, uint64_t *magnitude);

/// All of `text` as the nearest float; also `nan`, `inf` and `infinity` in any case.
[[nodiscard]] bool svs__parse_f64(const char *text, size_t size, double *number);
[[nodiscard]] bool svs__parse_f32(const char *text, size_t size, float *number);
/// All of `text` as a whole number that fits.
[[nodiscard]] bool svs__parse_i64(const char *text, size_t size, int64_t *number);
[[nodiscard]] bool svs__parse_u64(const char *text, size_t size, uint64_t *number);

/// Compares ASCII letters without case, whatever the locale.
bool svs__equals_any_case(const char *text, size_t size, const char *word);

/// The value of a hexadecimal digit, or -1.
static inline int svs__hex_digit(char c) {
    if (c >= '0' && c <= '9') return c - '0';
    const int lower = c | 0x20;
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}
