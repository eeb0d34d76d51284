// UTF-8, UTF-16 and base64.
#pragma once

#include "base/bytes.h"

static inline bool svs__is_high_surrogate(uint32_t code) { return code >> 10 == 0xD800 >> 10; }
static inline bool svs__is_low_surrogate(uint32_t code) { return code >> 10 == 0xDC00 >> 10; }
static inline uint32_t svs__join_surrogates(uint32_t high, uint32_t low) {
    return 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF);
}

/// In JSON, the escapes \udc80 to \udcff stand for bytes that are not UTF-8, as they do in Python.
static inline bool svs__stands_for_byte(uint32_t code) { return code >= 0xDC80 && code <= 0xDCFF; }

/// The size of the well-formed character that `text` starts with, or 0. `size` is not 0.
size_t svs__utf8_character(const char *text, size_t size);
bool svs__is_utf8(svs_span text);
/// Also encodes surrogates, as three bytes.
void svs__write_utf8(byte_writer *writer, uint32_t code);
/// Appends UTF-16 as UTF-8. A stray byte or surrogate gives bytes that are not well-formed.
void svs__write_utf16_as_utf8(byte_writer *writer, svs_span text, bool big_endian);

void svs__write_base64(byte_writer *writer, svs_span bytes);
/// Appends the bytes of standard or URL-safe base64, padded or not. False if it is neither.
[[nodiscard]] bool svs__read_base64(byte_writer *writer, svs_span text);

/// How many bytes at the start of `text` are ASCII that a JSON string holds without an escape.
static inline size_t svs__plain_json_run(const char *text, size_t size) {
    constexpr uint64_t ones = 0x0101010101010101;
    size_t run = 0;
    for (; run + 8 <= size; run += 8) {
        // A byte that borrows sets its top bit. Those after it may be wrong; the first is right.
        const uint64_t word = svs__load64(text + run);
        const uint64_t stops = (word | (word - (ones * ' ')) | ((word ^ (ones * '"')) - ones) |
                                ((word ^ (ones * '\\')) - ones)) &
                               (ones * 0x80);
        if (stops) return run + ((size_t)__builtin_ctzll(stops) / 8);
    }
    while (run < size && (signed char)text[run] >= ' ' && text[run] != '"' && text[run] != '\\') {
        run++;
    }
    return run;
}
