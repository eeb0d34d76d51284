// Finds cell boundaries 64 bytes at a time. Each kind of special character becomes a bit mask, and
// a running XOR of the quotes' mask tells which bytes are inside quotes. Only strict CSV passes;
// the scan stops at anything else, and csv_rows.c reads those rows one by one.
#include "formats/csv_reader.h"
#include "value/text.h"

#ifdef CSV_AVX2
#include <immintrin.h>
#endif

typedef struct chunk_masks {
    uint64_t quotes, separators, line_ends, other_breaks;
    uint64_t quoted; ///< The running XOR of `quotes`.
} chunk_masks;

typedef struct scan_state {
    uint32_t *next;
    size_t rows;
    uint64_t crlf, multiline;
    // What the last byte of the chunk before was.
    uint64_t in_quotes, may_open, closed, carriage_return;
} scan_state;

[[gnu::always_inline]] static inline uint64_t write_positions(uint32_t *to, uint32_t base,
                                                              uint64_t bits) {
#pragma GCC unroll 6
    for (size_t i = 0; i < 6; i++) {
        to[i] = base + (uint32_t)__builtin_ctzll(bits | UINT64_C(1) << 63);
        bits &= bits - 1;
    }
    return bits;
}

[[gnu::always_inline]] static inline bool take_chunk(scan_state *s, chunk_masks m, uint32_t base,
                                                     size_t left) {
    const uint64_t valid = left < 64 ? (UINT64_C(1) << left) - 1 : UINT64_MAX;
    const uint64_t inside = m.quoted ^ s->in_quotes;
    const uint64_t line_ends = m.line_ends & ~inside;
    const uint64_t others = m.other_breaks & ~inside;
    const uint64_t edges = m.separators | m.line_ends | m.quotes;
    const uint64_t closing = m.quotes & ~inside;

    uint64_t trouble = m.quotes & inside & ~((edges << 1) | s->may_open);
    trouble |= ((closing << 1) | s->closed) & ~(edges | m.other_breaks);
    trouble |= ((((others << 1) | s->carriage_return) ^ line_ends) & s->crlf) | (others & ~s->crlf);
    const uint64_t usable = valid & (trouble - 1) & ~trouble;

    s->in_quotes = (uint64_t)((int64_t)inside >> 63);
    s->may_open = edges >> 63;
    s->closed = closing >> 63;
    s->carriage_return = others >> 63;
    s->multiline |= (m.line_ends | m.other_breaks) & inside;
    s->rows += (size_t)__builtin_popcountll(line_ends & usable);

    // Writing too many and stepping back is cheaper than a branch for each.
    uint64_t bits = ((m.separators & ~inside) | line_ends) & usable;
    uint32_t *to = s->next;
    s->next += __builtin_popcountll(bits);
    bits = write_positions(to, base, bits);
    do {
        to += 6;
        bits = write_positions(to, base, bits);
    } while (bits);
    return usable == valid;
}

static char other_break(const csv_reader *reader) { return reader->line_end == '\n' ? '\r' : '\n'; }

static scan_state start_scan(const csv_reader *reader, uint32_t *bounds) {
    return (scan_state){.next = bounds, .crlf = reader->crlf ? UINT64_MAX : 0, .may_open = 1};
}

static csv_scan end_scan(const scan_state *s, const uint32_t *bounds, bool clean) {
    return (csv_scan){(size_t)(s->next - bounds), s->rows, !clean, s->multiline != 0};
}

static constexpr uint64_t EACH_BYTE = 0x0101010101010101;

/// The top bit of each byte that is zero.
static uint64_t zero_bytes(uint64_t word) {
    const uint64_t low = EACH_BYTE * 0x7F;
    return ~(((word & low) + low) | word | low);
}

static uint64_t match_portable(const char *text, char c) {
    uint64_t mask = 0;
    for (size_t i = 0; i < 64; i += 8) {
        const uint64_t hits = zero_bytes(svs__load64(text + i) ^ (EACH_BYTE * (uint8_t)c));
        mask |= (hits * 0x0002040810204081) >> 56 << i;
    }
    return mask;
}

static csv_scan scan_portable(const csv_reader *reader, size_t size, uint32_t *bounds) {
    scan_state s = start_scan(reader, bounds);
    bool clean = true;
    for (size_t at = 0; clean && at < size; at += 64) {
        const char *text = reader->window + reader->start + at;
        chunk_masks m = {match_portable(text, '"'), match_portable(text, reader->separator),
                         match_portable(text, reader->line_end),
                         match_portable(text, other_break(reader)), 0};
        m.quoted = m.quotes;
        for (size_t shift = 1; shift < 64; shift *= 2) m.quoted ^= m.quoted << shift;
        clean = take_chunk(&s, m, (uint32_t)(reader->start + at), size - at);
    }
    return end_scan(&s, bounds, clean);
}

static size_t ascii_prefix_portable(const char *text, size_t size) {
    size_t at = 0;
    for (; at + 8 <= size; at += 8) {
        const uint64_t word = svs__load64(text + at);
        const uint64_t stops = (word & (EACH_BYTE * 0x80)) | zero_bytes(word);
        if (stops) return at + ((size_t)__builtin_ctzll(stops) / 8);
    }
    return at;
}

#ifdef CSV_AVX2
CSV_AVX2 static inline uint64_t top_bits(__m256i low, __m256i high) {
    return (uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32;
}

CSV_AVX2 static inline uint64_t match_avx2(const char *text, __m256i c) {
    return top_bits(_mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)text), c),
                    _mm256_cmpeq_epi8(_mm256_loadu_si256((const void *)(text + 32)), c));
}

CSV_AVX2 static csv_scan scan_avx2(const csv_reader *reader, size_t size, uint32_t *bounds) {
    const __m256i quote = _mm256_set1_epi8('"');
    const __m256i separator = _mm256_set1_epi8(reader->separator);
    const __m256i line_end = _mm256_set1_epi8(reader->line_end);
    const __m256i other = _mm256_set1_epi8(other_break(reader));
    const char *window = reader->window;
    const size_t end = reader->start + size;
    scan_state s = start_scan(reader, bounds);
    bool clean = true;
    for (size_t at = reader->start; clean && at < end; at += 64) {
        const char *text = window + at;
        chunk_masks m = {match_avx2(text, quote), match_avx2(text, separator),
                         match_avx2(text, line_end), match_avx2(text, other), 0};
        m.quoted = (uint64_t)_mm_cvtsi128_si64(
            _mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)m.quotes), _mm_set1_epi8(-1), 0));
        clean = take_chunk(&s, m, (uint32_t)at, end - at);
    }
    return end_scan(&s, bounds, clean);
}

CSV_AVX2 static inline __m256i bytes_of(int byte) { return _mm256_set1_epi8((char)byte); }

/// Not zero where a byte is wrong after the two before it, or starts a character of four bytes.
CSV_AVX2 static inline __m256i odd_bytes(const char *text) {
    const __m256i here = _mm256_loadu_si256((const void *)text);
    const __m256i last = _mm256_loadu_si256((const void *)(text - 1));
    const __m256i before_last = _mm256_loadu_si256((const void *)(text - 2));
    const __m256i demand =
        _mm256_subs_epu8(last, bytes_of(0xBF)) | _mm256_subs_epu8(before_last, bytes_of(0xDF));
    const __m256i continues = _mm256_cmpgt_epi8(bytes_of(0xC0), here);
    // After 0xE0 the lower half is an overlong form, and after 0xED the upper half a surrogate.
    const __m256i barred =
        bytes_of(0xE0) | (_mm256_cmpgt_epi8(here, bytes_of(0x9F)) & bytes_of(0x0D));
    return (_mm256_cmpgt_epi8(demand, bytes_of(0)) ^ continues) | _mm256_cmpeq_epi8(last, barred) |
           _mm256_subs_epu8(here, bytes_of(0xEF)) | _mm256_cmpeq_epi8(here, bytes_of(0)) |
           _mm256_cmpeq_epi8(here | bytes_of(1), bytes_of(0xC1));
}

/// Passes characters of up to three bytes. It reads the two bytes before `text`.
CSV_AVX2 static size_t common_prefix_avx2(const char *text, size_t size) {
    size_t at = 0;
    while (at + 64 <= size &&
           top_bits(_mm256_cmpgt_epi8(_mm256_loadu_si256((const void *)(text + at)), bytes_of(0)),
                    _mm256_cmpgt_epi8(_mm256_loadu_si256((const void *)(text + at + 32)),
                                      bytes_of(0))) == UINT64_MAX) {
        at += 64;
    }
    for (; at + 64 <= size; at += 64) {
        const __m256i odd = odd_bytes(text + at) | odd_bytes(text + at + 32);
        if (!_mm256_testz_si256(odd, odd)) break;
    }
    while (at && (text[at - 1] & 0xC0) == 0x80) at--; // The last character may be cut.
    return at - (at && text[at - 1] & 0x80);
}
#endif

csv_scan svs__csv_scan(const csv_reader *reader, size_t size, uint32_t *bounds) {
#ifdef CSV_AVX2
    if (!reader->portable && svs__csv_has_avx2()) return scan_avx2(reader, size, bounds);
#endif
    return scan_portable(reader, size, bounds);
}

size_t svs__csv_valid_prefix(const char *text, size_t size, [[maybe_unused]] bool portable) {
    size_t (*skip)(const char *, size_t) = ascii_prefix_portable;
#ifdef CSV_AVX2
    if (!portable && svs__csv_has_avx2()) skip = common_prefix_avx2;
#endif
    size_t at = 0;
    while (at < size) {
        if (at) at += skip(text + at, size - at);
        for (const size_t stop = svs__min(size, at + 32); at < stop;) {
            const size_t step = text[at] ? svs__utf8_character(text + at, size - at) : 0;
            if (!step) return at;
            at += step;
        }
    }
    return at;
}
