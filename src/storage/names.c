// Names that people type, as names that every file system keeps apart.
#include "storage/files.h"

static bool is_upper(unsigned char c) { return c >= 'A' && c <= 'Z'; }
static bool is_digit(unsigned char c) { return c >= '0' && c <= '9'; }

static bool starts_with_word(const char *name, const char *lower) {
    for (; *lower; name++, lower++) {
        if ((*name | 0x20) != *lower) return false;
    }
    return true;
}

// Windows reads these as devices, with any extension.
static bool is_device(const char *name) {
    size_t size = strcspn(name, ".");
    while (size && name[size - 1] == ' ') size--;
    if (size == 4 && is_digit((unsigned char)name[3])) {
        return starts_with_word(name, "com") || starts_with_word(name, "lpt");
    }
    return size == 3 && (starts_with_word(name, "con") || starts_with_word(name, "prn") ||
                         starts_with_word(name, "aux") || starts_with_word(name, "nul"));
}

// U+4E00 to U+9FFF have no case and one Unicode form, so they need no escape.
static bool is_ideograph(const unsigned char *c) {
    return c[0] >= 0xE4 && c[0] <= 0xE9 && c[1] >= (c[0] == 0xE4 ? 0xB8 : 0x80) && c[1] <= 0xBF &&
           (c[2] & 0xC0) == 0x80;
}

static bool is_safe(unsigned char c, bool portable) {
    if (c >= 0x80) return !portable;
    return (c >= 'a' && c <= 'z') || is_upper(c) || is_digit(c) || strchr(" -_.,()!'#&@", c);
}

void svs__write_file_name(byte_writer *writer, const char *name, bool portable) {
    const unsigned char *first = (const unsigned char *)name;
    for (const unsigned char *c = first; *c; c++) {
        // A portable name gets an extension, which protects its end.
        const bool at_edge = c == first || (!portable && !c[1]);
        if (is_ideograph(c)) {
            svs__write(writer, c, 3);
            c += 2;
        } else if (!is_safe(*c, portable) || (at_edge && (*c == '.' || *c == ' ')) ||
                   (c == first && is_device(name))) {
            const char escape[] = {'%', "0123456789ABCDEF"[*c >> 4], "0123456789ABCDEF"[*c & 15]};
            svs__write(writer, escape, sizeof escape);
        } else {
            if (portable && is_upper(*c)) svs__write_byte(writer, '+');
            svs__write_byte(writer, *c);
        }
    }
}

static int hex_value(char c) { return is_digit((unsigned char)c) ? c - '0' : (c - 'A' + 10) & 15; }

bool svs__read_file_name(const char *escaped, file_name *name) {
    size_t size = 0;
    for (const char *c = escaped; *c && size + 1 < sizeof name->text; c++) {
        if (*c == '%' && c[1] && c[2]) {
            name->text[size++] = (char)((hex_value(c[1]) << 4) | hex_value(c[2]));
            c += 2;
        } else if (*c != '+') {
            name->text[size++] = *c;
        }
    }
    name->text[size] = '\0';

    char again[3 * sizeof name->text]; // Room for any name, so the writer never allocates.
    svs_buffer buffer = {.data = again, .capacity = sizeof again};
    byte_writer writer = svs__writer(&buffer);
    svs__write_file_name(&writer, name->text, true);
    return buffer.size == strlen(escaped) && memcmp(again, escaped, buffer.size) == 0;
}
