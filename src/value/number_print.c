// Numbers to decimal text.
#include "base/bytes.h"
#include "value/number.h"
#include "value/powers.h"

// The eight digits of a number below 10^8, one a byte, the first in the lowest. Each step divides
// all lanes at once, by multiplying.
static uint64_t eight_digits(uint32_t number) {
    const uint64_t fours = (number / 10000) | ((uint64_t)(number % 10000) << 32);
    const uint64_t hundreds = ((fours * 10486) >> 20) & 0x0000007F0000007F;
    const uint64_t twos = hundreds | ((fours - (hundreds * 100)) << 16);
    const uint64_t tens = ((twos * 103) >> 10) & 0x000F000F000F000F;
    return tens | ((twos - (tens * 10)) << 8);
}

static constexpr uint64_t eight_zeros = 0x3030303030303030;
static constexpr uint32_t ten_to_the_eighth = 100000000;

// Writes up to 7 bytes past the digits.
static size_t print_digits(uint64_t number, char *text) {
    if (number < ten_to_the_eighth) {
        const uint64_t digits = eight_digits((uint32_t)number);
        const size_t zeros = (size_t)__builtin_ctzll(digits | (UINT64_C(1) << 56)) / 8;
        svs__store64(text, (digits | eight_zeros) >> (8 * zeros));
        return 8 - zeros;
    }
    const size_t size = print_digits(number / ten_to_the_eighth, text);
    svs__store64(text + size, eight_digits((uint32_t)(number % ten_to_the_eighth)) | eight_zeros);
    return size + 8;
}

size_t svs__print_u64(uint64_t number, char text[static NUMBER_TEXT_ROOM]) {
    return print_digits(number, text);
}

size_t svs__print_i64(int64_t number, char text[static NUMBER_TEXT_ROOM]) {
    const bool negative = number < 0;
    *text = '-';
    return negative +
           print_digits(negative ? 0 - (uint64_t)number : (uint64_t)number, text + negative);
}

typedef struct short_decimal {
    uint64_t digits;
    int32_t exponent;
} short_decimal;

// The whole part of the product, made odd if it has a fraction.
static uint64_t scale_to_odd(wide_product power, uint64_t number) {
    const wide_product product =
        ((power >> 64) * number) + (((wide_product)(uint64_t)power * number) >> 64);
    return (uint64_t)(product >> 64) | ((uint64_t)product > 1);
}

// The shortest decimal that rounds to mantissa * 2^exponent, by Giulietti's Schubfach method: scale
// the float and the ends of its rounding interval by a power of ten that leaves one to ten whole
// numbers inside, then prefer a multiple of ten, or else the nearest. All is in quarters.
static short_decimal shortest_decimal(uint64_t mantissa, int32_t exponent, bool narrow_below) {
    const int32_t scale = ((exponent * 1262611) - (narrow_below ? 524031 : 0)) >> 22;
    const int32_t shift = exponent + svs__binary_exponent(-scale) + 1;
    const uint64_t *words = svs__powers_of_ten[-scale - LEAST_POWER_OF_TEN];
    const bool exact = scale <= 0 && scale >= -55;
    const wide_product power = (((wide_product)words[0] << 64) | words[1]) + !exact;
    const uint64_t odd = mantissa & 1;
    const uint64_t least = scale_to_odd(power, ((4 * mantissa) - 2 + narrow_below) << shift) + odd;
    const uint64_t most = scale_to_odd(power, ((4 * mantissa) + 2) << shift) - odd;
    const uint64_t middle = scale_to_odd(power, (4 * mantissa) << shift);

    const uint64_t whole = middle / 4;
    const uint64_t tens = whole / 10;
    const bool ten_above_fits = (40 * tens) + 40 <= most;
    if (tens && (least <= 40 * tens) != ten_above_fits) {
        return (short_decimal){tens + ten_above_fits, scale + 1};
    }
    const bool above_fits = (4 * whole) + 4 <= most;
    if ((least <= 4 * whole) != above_fits) return (short_decimal){whole + above_fits, scale};
    return (short_decimal){whole + (middle + (whole & 1) > (4 * whole) + 2), scale};
}

// Copies have fixed sizes, which is much faster; NUMBER_TEXT_ROOM allows for their excess.
static size_t print_decimal(short_decimal number, char *text) {
    char digits[48] = {};
    size_t count = print_digits(number.digits, digits);
    const int32_t point = (int32_t)count + number.exponent;
    while (digits[count - 1] == '0') count--;
    if (point > 21 || point < -5) {
        text[0] = digits[0];
        text[1] = '.';
        memcpy(text + 2, digits + 1, 16);
        const size_t size = count + (count > 1);
        text[size] = 'e';
        text[size + 1] = point > 0 ? '+' : '-';
        return size + 2 +
               print_digits((uint64_t)(point > 0 ? point - 1 : 1 - point), text + size + 2);
    }
    if (point <= 0) {
        memcpy(text, "0.00000", 8);
        memcpy(text + 2 - point, digits, 24);
        return (size_t)(2 - point) + count;
    }
    memcpy(text, digits, 24);
    if ((size_t)point >= count) {
        memset(text + count, '0', 24);
        text[point] = '.';
        return (size_t)point + 2;
    }
    text[point] = '.';
    memcpy(text + point + 1, digits + point, 16);
    return count + 1;
}

static size_t print_word(const char *word, char *text) {
    const size_t size = strlen(word);
    memcpy(text, word, size + 1);
    return size;
}

static inline size_t print_float(uint64_t bits, int fraction_bits, int32_t bias, bool negative,
                                 char *text) {
    const uint64_t hidden = UINT64_C(1) << fraction_bits;
    const uint64_t fraction = bits & (hidden - 1);
    const int32_t biased = (int32_t)(bits >> fraction_bits) & ((2 * bias) + 1);
    if (biased > 2 * bias && fraction) return print_word("NaN", text);
    *text = '-';
    text += negative;
    if (biased > 2 * bias) return negative + print_word("Infinity", text);
    if (!biased && !fraction) return negative + print_word("0.0", text);
    const short_decimal number =
        shortest_decimal(biased ? hidden | fraction : fraction,
                         (biased ? biased : 1) - bias - fraction_bits, !fraction && biased > 1);
    return negative + print_decimal(number, text);
}

size_t svs__print_f64(double number, char text[static NUMBER_TEXT_ROOM]) {
    const uint64_t bits = svs__load64(&number);
    return print_float(bits, 52, 1023, bits >> 63, text);
}

size_t svs__print_f32(float number, char text[static NUMBER_TEXT_ROOM]) {
    const uint32_t bits = svs__load32(&number);
    return print_float(bits, 23, 127, bits >> 31, text);
}
