// One cell's text to and from its form in a file.
#include "formats/csv_reader.h"

static inline bool is_one_of(char c, const char *marks) {
    bool found = false;
    for (; *marks; marks++) found |= c == *marks;
    return found;
}

/// The size of the space that `text` starts with, or 0.
static size_t space_size(const char *text, size_t size) {
    if (size >= 1 && (text[0] == ' ' || text[0] == '\t')) return 1;
    return size >= 2 && memcmp(text, "\xC2\xA0", 2) == 0 ? 2 : 0;
}

svs_span svs__trim_cell(svs_span cell) {
    const char *text = cell.data;
    size_t size = cell.size;
    for (size_t step; (step = space_size(text, size)); size -= step) text += step;
    while (size) {
        const size_t step = size >= 2 && text[size - 1] == '\xA0' ? 2 : 1;
        if (space_size(text + size - step, step) != step) break;
        size -= step;
    }
    return (svs_span){text, size};
}

/// Apostrophes in front do not matter here, so that text which has its own gets one more and
/// reads back with them. A negative number is harmless, and must stay a number.
static bool looks_like_formula(const char *text, size_t size) {
    size_t at = 0;
    while (at < size && text[at] == '\'') at++;
    if (at == size || !is_one_of(text[at], "=+-@\t\r")) return false;
    if (text[0] != '-' || size == 1 || text[1] < '0' || text[1] > '9') return true;
    size_t points = 0;
    for (at = 1; at < size; at++) {
        if ((text[at] < '0' || text[at] > '9') && (text[at] != '.' || points++)) return true;
    }
    return false;
}

size_t svs__csv_decode(svs_span cell, bool as_written, char *to) {
    const char *text = cell.data;
    size_t size = 0;
    if (cell.size && text[0] == '"') {
        const char *end = text + cell.size - 1;
        for (text++; text < end;) {
            const char *quote = memchr(text, '"', (size_t)(end - text));
            const size_t run = (size_t)((quote ? quote + 1 : end) - text);
            memmove(to + size, text, run);
            size += run;
            text += run + 1;
        }
    } else {
        if (!as_written) cell = svs__trim_cell(cell);
        size = cell.size;
        memmove(to, cell.data, size);
    }
    if (size > 1 && to[0] == '\'' && looks_like_formula(to, size)) memmove(to, to + 1, --size);
    return size;
}

void svs__csv_write_cell(byte_writer *writer, svs_span cell) {
    const char *text = cell.data;
    // Any separator is quoted, since a spreadsheet may split at the one of its own locale.
    bool quoted = svs__trim_cell(cell).size != cell.size;
    for (size_t i = 0; i < cell.size && !quoted; i++) quoted = is_one_of(text[i], "\",;\t\r\n");
    if (quoted) svs__write_byte(writer, '"');
    if (looks_like_formula(text, cell.size)) svs__write_byte(writer, '\'');
    for (size_t at = 0; at < cell.size;) {
        const char *quote = quoted ? memchr(text + at, '"', cell.size - at) : nullptr;
        const size_t run = quote ? (size_t)(quote + 1 - (text + at)) : cell.size - at;
        svs__write(writer, text + at, run);
        if (quote) svs__write_byte(writer, '"');
        at += run;
    }
    if (quoted) svs__write_byte(writer, '"');
}
