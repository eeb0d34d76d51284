// UTF-8, UTF-16 and base64.
#pragma once

#include "base/bytes.h"

static inline bool svs__is_high_surrogate(uint32_t code) { return code >> 10 == 0xD800 >> 10; }
static inline bool svs__is_low_surrogate(uint32_t code) { return code >> 10 == 0xDC00 >> 10; }
static inline uint32_t svs__join_surrogates(uint32_t high, uint32_t low) {
    return 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF);
}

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
