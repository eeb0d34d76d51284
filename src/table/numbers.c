// Numbers as most tables write them, a column at a time. What these refuse goes to the full parser.
#include "table/load.h"

#ifdef CSV_AVX2
#include <immintrin.h>
#endif

enum : uint64_t { PLAIN_FLOAT_LIMIT = 1'000'000'000'000'000 };

bool svs__read_plain_number(svs_span text, char mark, plain_number *number) {
    const char *next = text.data;
    const char *end = next + text.size;
    *number = (plain_number){.negative = text.size && *next == '-'};
    next += number->negative;
    if (next == end || end - next > 18) return false;
    if (*next == mark || (*next == '0' && next + 1 < end && next[1] != mark)) return false;
    uint64_t digits = 0;
    for (; next < end; next++) {
        const unsigned digit = (uint8_t)*next - (unsigned)'0';
        if (digit <= 9) {
            digits = (digits * 10) + digit;
        } else if (*next == mark && !number->decimals && next + 1 < end) {
            number->decimals = (uint32_t)(end - next - 1);
        } else {
            return false;
        }
    }
    number->digits = digits;
    return !number->decimals || (number->decimals <= 12 && digits < PLAIN_FLOAT_LIMIT);
}

grid_form svs__form_of(plain_number number) {
    if (number.decimals || (number.negative && !number.digits)) return GRID_F64;
    return number.digits <= (uint64_t)INT32_MAX + number.negative ? GRID_I32 : GRID_I64;
}

void svs__store_plain(grid_column *column, size_t row, plain_number number) {
    const int64_t whole = number.negative ? -(int64_t)number.digits : (int64_t)number.digits;
    if (column->form == GRID_I32) {
        ((int32_t *)column->cells)[row] = (int32_t)whole;
    } else if (column->form == GRID_I64) {
        ((int64_t *)column->cells)[row] = whole;
    } else {
        ((double *)column->cells)[row] = svs__plain_to_f64(number);
        column->decimals |= 1U << number.decimals;
        column->padded |= (uint32_t)(number.digits % 10 == 0) << number.decimals;
    }
}

bool svs__may_collide(const grid_column *column) {
    const uint32_t fractions = column->decimals & ~1U;
    return column->want == WANT_INFERRED && column->padded >= 2 * (fractions & (0 - fractions)) &&
           fractions;
}

#ifdef CSV_AVX2
// Each 64-bit lane holds one cell's last eight bytes, so that its units are always in the top byte.

typedef struct four_cells {
    __m256i digits;   ///< Each byte less '0', and zero in front of the number.
    __m256i size;     ///< Without the sign.
    __m256i negative; ///< These three are masks.
    __m256i zero_first;
    __m256i wrong;
} four_cells;

#define LANES _mm256_set1_epi64x
#define KERNEL [[gnu::always_inline]] CSV_AVX2 static inline

KERNEL __m256i load_four(const void *a, const void *b, const void *c, const void *d) {
    const __m256i low =
        _mm256_blend_epi32(LANES((int64_t)svs__load64(a)), LANES((int64_t)svs__load64(b)), 0x0C);
    const __m256i high =
        _mm256_blend_epi32(LANES((int64_t)svs__load64(c)), LANES((int64_t)svs__load64(d)), 0xC0);
    return _mm256_blend_epi32(low, high, 0xF0);
}

KERNEL four_cells load_cells(const char *text, const uint32_t *a, size_t width, uint32_t trim) {
    const uint32_t *b = a + width;
    const uint32_t *c = b + width;
    const uint32_t *d = c + width;
    const char *tail = text - 8 - trim;
    const __m256i bounds = load_four(a, b, c, d);
    const __m256i last = load_four(tail + a[1], tail + b[1], tail + c[1], tail + d[1]);
    const __m256i first = load_four(text + a[0], text + b[0], text + c[0], text + d[0]);

    four_cells cells;
    cells.negative = _mm256_cmpeq_epi64(first & LANES(0xFF00), LANES('-' << 8));
    cells.size = _mm256_srli_epi64(bounds, 32) - (bounds & LANES(UINT32_MAX)) - LANES(1 + trim) +
                 cells.negative;
    const __m256i lead = _mm256_srlv_epi64(first, LANES(8) + (cells.negative & LANES(8)));
    cells.zero_first = _mm256_cmpeq_epi64(lead & LANES(0xFF), LANES('0'));
    // For a size of 0 or over 8, the shift is out of range and keeps nothing.
    const __m256i kept = _mm256_sllv_epi64(LANES(-1), LANES(64) - _mm256_slli_epi64(cells.size, 3));
    cells.digits = (last ^ _mm256_set1_epi8('0')) & kept;
    cells.wrong = _mm256_cmpeq_epi64(kept, LANES(0));
    return cells;
}

/// Gives the digits' value, and a bit for each lane that is no plain number.
KERNEL __m256i sum_digits(const four_cells *cells, __m256i whole_size, unsigned *refused) {
    const __m256i above_nine = _mm256_subs_epu8(cells->digits, _mm256_set1_epi8(9));
    const __m256i padded = cells->zero_first & _mm256_cmpgt_epi64(whole_size, LANES(1));
    const __m256i minus_zero = cells->negative & _mm256_cmpeq_epi64(cells->digits, LANES(0));
    const __m256i fine =
        _mm256_cmpeq_epi64(above_nine | padded | minus_zero | cells->wrong, LANES(0));
    *refused = (unsigned)_mm256_movemask_pd((__m256d)fine) ^ 15;
    const __m256i pairs = _mm256_maddubs_epi16(cells->digits, _mm256_set1_epi16(0x010A));
    const __m256i fours = _mm256_madd_epi16(pairs, _mm256_set1_epi32(0x00010064));
    return _mm256_mul_epu32(fours, LANES(10000)) + _mm256_srli_epi64(fours, 32);
}

KERNEL size_t list_refused(unsigned refused, size_t row, uint32_t *left, size_t count) {
    for (; refused; refused &= refused - 1) {
        left[count++] = (uint32_t)row + (uint32_t)__builtin_ctz(refused);
    }
    return count;
}

CSV_AVX2 static size_t read_integers(csv_block block, size_t place, uint32_t trim, bool wide,
                                     char *out, uint32_t *left) {
    size_t count = 0;
    for (size_t row = 0; row + 4 <= block.rows; row += 4) {
        const four_cells cells =
            load_cells(block.text, block.bounds + (row * block.width) + place, block.width, trim);
        unsigned refused;
        const __m256i values =
            (sum_digits(&cells, cells.size, &refused) ^ cells.negative) - cells.negative;
        if (wide) {
            _mm256_storeu_si256((void *)(out + (row * 8)), values);
        } else {
            const __m256i lows = _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0);
            _mm_storeu_si128((void *)(out + (row * 4)),
                             _mm256_castsi256_si128(_mm256_permutevar8x32_epi32(values, lows)));
        }
        count = list_refused(refused, row, left, count);
    }
    return count;
}

KERNEL __m256d to_doubles(__m256i small) {
    return (__m256d)(small | (__m256i)_mm256_set1_pd(0x1p52)) - 0x1p52;
}

CSV_AVX2 static size_t read_floats(csv_block block, size_t place, uint32_t trim, char mark,
                                   grid_column *column, double *out, uint32_t *left) {
    const __m256i powers = _mm256_setr_epi32(1, 10, 100, 1000, 10000, 100000, 1000000, 10000000);
    __m256i seen = LANES(0); // `decimals` in the low half of each lane, and `padded` in the high.
    size_t count = 0;
    for (size_t row = 0; row + 4 <= block.rows; row += 4) {
        four_cells cells =
            load_cells(block.text, block.bounds + (row * block.width) + place, block.width, trim);
        // Close the gap at the first mark, by moving up the digits before it.
        const __m256i marks = _mm256_cmpeq_epi8(cells.digits, _mm256_set1_epi8((char)(mark ^ '0')));
        const __m256i whole = _mm256_cmpeq_epi64(marks, LANES(0));
        const __m256i before = (marks - LANES(1)) & ~marks & ~whole;
        const __m256i after = ~(_mm256_slli_epi64(before, 8) | LANES(0xFF)) | whole;
        cells.digits = _mm256_slli_epi64(cells.digits & before, 8) | (cells.digits & after);
        const __m256i decimals = _mm256_sad_epu8(after & ~whole & _mm256_set1_epi8(1), LANES(0));
        const __m256i whole_size = cells.size - decimals + ~whole;
        cells.wrong |=
            _mm256_cmpeq_epi64(after, LANES(0)) | _mm256_cmpeq_epi64(whole_size, LANES(0));

        unsigned refused;
        const __m256d digits = to_doubles(sum_digits(&cells, whole_size, &refused));
        const __m256d scale =
            to_doubles(_mm256_permutevar8x32_epi32(powers, decimals) & LANES(UINT32_MAX));
        _mm256_storeu_si256((void *)(out + row),
                            (__m256i)(digits / scale) | _mm256_slli_epi64(cells.negative, 63));
        const __m256i ends_in_zero =
            _mm256_cmpeq_epi64(_mm256_srli_epi64(cells.digits, 56), LANES(0));
        seen |= _mm256_sllv_epi64(LANES(1) | (ends_in_zero & LANES(INT64_C(1) << 32)), decimals);
        count = list_refused(refused, row, left, count);
    }
    const uint64_t all = (uint64_t)(seen[0] | seen[1] | seen[2] | seen[3]);
    column->decimals |= (uint32_t)all;
    column->padded |= (uint32_t)(all >> 32);
    return count;
}
#undef LANES
#undef KERNEL
#endif

size_t svs__read_short_numbers(const csv_block *block, [[maybe_unused]] size_t place,
                               [[maybe_unused]] char mark, [[maybe_unused]] bool portable,
                               [[maybe_unused]] grid_column *column, [[maybe_unused]] size_t row,
                               uint32_t *left) {
    size_t count = 0;
    size_t done = 0;
#ifdef CSV_AVX2
    if (!portable && svs__csv_has_avx2()) {
        const uint32_t trim = place + 1 == block->width ? block->last_trim : 0;
        void *out = (char *)column->cells + (row * svs__form_size(column->form));
        count = column->form == GRID_F64
                    ? read_floats(*block, place, trim, mark, column, out, left)
                    : read_integers(*block, place, trim, column->form == GRID_I64, out, left);
        done = block->rows & ~(size_t)3;
    }
#endif
    while (done < block->rows) left[count++] = (uint32_t)done++;
    return count;
}
