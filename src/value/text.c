#include "value/text.h"

size_t svs__utf8_character(const char *text, size_t size) {
    const uint8_t *bytes = (const uint8_t *)text;
    const uint8_t lead = bytes[0];
    if (lead < 0x80) return 1;
    const size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC2 || lead > 0xF4 || size < length) return 0;
    // These bounds rule out overlong forms, surrogates, and codes past U+10FFFF.
    const uint8_t least = lead == 0xE0 ? 0xA0 : lead == 0xF0 ? 0x90 : 0x80;
    const uint8_t most = lead == 0xED ? 0x9F : lead == 0xF4 ? 0x8F : 0xBF;
    if (bytes[1] < least || bytes[1] > most) return 0;
    for (size_t i = 2; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return 0;
    }
    return length;
}

bool svs__is_utf8(svs_span text) {
    for (size_t done = 0, length; done < text.size; done += length) {
        length = svs__utf8_character((const char *)text.data + done, text.size - done);
        if (length == 0) return false;
    }
    return true;
}

void svs__write_utf8(byte_writer *writer, uint32_t code) {
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    svs__write_byte(writer, (uint8_t)(leads[more] | (code >> (6 * more))));
    while (more--) svs__write_byte(writer, (uint8_t)(0x80 | ((code >> (6 * more)) & 0x3F)));
}

static uint32_t utf16_unit(const uint8_t *bytes, bool big_endian) {
    return bytes[big_endian] | ((uint32_t)bytes[!big_endian] << 8);
}

void svs__write_utf16_as_utf8(byte_writer *writer, svs_span text, bool big_endian) {
    const uint8_t *bytes = text.data;
    for (size_t i = 0; i + 2 <= text.size; i += 2) {
        uint32_t code = utf16_unit(bytes + i, big_endian);
        const uint32_t next = i + 4 <= text.size ? utf16_unit(bytes + i + 2, big_endian) : 0;
        if (svs__is_high_surrogate(code) && svs__is_low_surrogate(next)) {
            code = svs__join_surrogates(code, next);
            i += 2;
        }
        svs__write_utf8(writer, code);
    }
    if (text.size % 2) svs__write_byte(writer, 0xFF);
}

void svs__write_base64(byte_writer *writer, svs_span bytes) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const size_t size = (bytes.size + 2) / 3 * 4;
    char *text = svs__write_room(writer, size);
    if (!text) return;
    const uint8_t *next = bytes.data;
    for (size_t done = 0; done < bytes.size; done += 3) {
        const size_t left = bytes.size - done;
        const uint32_t group = ((uint32_t)next[done] << 16) |
                               (left > 1 ? (uint32_t)next[done + 1] << 8 : 0) |
                               (left > 2 ? next[done + 2] : 0U);
        *text++ = digits[group >> 18];
        *text++ = digits[(group >> 12) & 63];
        *text++ = (char)(left > 1 ? digits[(group >> 6) & 63] : '=');
        *text++ = (char)(left > 2 ? digits[group & 63] : '=');
    }
    writer->buffer->size += size;
}

static int base64_digit(char c) {
    if (c >= 'A' && c <= 'Z') return c - 'A';
    if (c >= 'a' && c <= 'z') return c - 'a' + 26;
    if (c >= '0' && c <= '9') return c - '0' + 52;
    if (c == '+' || c == '-') return 62;
    return c == '/' || c == '_' ? 63 : -1;
}

bool svs__read_base64(byte_writer *writer, svs_span text) {
    const char *digits = text.data;
    size_t size = text.size;
    for (int i = 0; i < 2 && text.size % 4 == 0 && size && digits[size - 1] == '='; i++) size--;
    uint32_t pending = 0;
    int bits = 0;
    for (size_t i = 0; i < size; i++) {
        const int digit = base64_digit(digits[i]);
        if (digit < 0) return false;
        pending = (pending << 6) | (uint32_t)digit;
        bits += 6;
        if (bits < 8) continue;
        bits -= 8;
        svs__write_byte(writer, (uint8_t)(pending >> bits));
    }
    return bits != 6 && (pending & ((1U << bits) - 1)) == 0;
}
