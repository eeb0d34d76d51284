// Powers of ten, for reading and printing floats.
#pragma once

#include <stdint.h>

typedef unsigned _BitInt(128) wide_product;

enum { LEAST_POWER_OF_TEN = -342, GREATEST_POWER_OF_TEN = 324 };

/// The leading 128 bits of each power, rounded down: the high word, then the low.
extern const uint64_t svs__powers_of_ten[GREATEST_POWER_OF_TEN - LEAST_POWER_OF_TEN + 1][2];

/// floor(log2(10^exponent)), for the exponents above.
static inline int32_t svs__binary_exponent(int32_t exponent) { return (exponent * 1741647) >> 19; }
