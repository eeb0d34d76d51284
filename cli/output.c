#include "output.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/// The length of the UTF-8 character at `text`, or 0 if it is malformed.
static size_t decode(const uint8_t *text, size_t size, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = text[0];
    if (*code < 0x80) return 1;
    const size_t length = *code >= 0xF0 ? 4 : *code >= 0xE0 ? 3 : 2;
    if (*code < 0xC0 || *code > 0xF4 || length > size) return 0;
    *code &= 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xC0) != 0x80) return 0;
        *code = *code << 6 | (text[i] & 0x3FU);
    }
    return *code >= least[length] ? length : 0;
}

/// C0 and C1 controls, and the marks that reverse the direction of what follows.
static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x202A && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

static bool is_layout(const char *text, size_t size) {
    return *text == '\n' || *text == '\t' || (size > 1 && text[0] == '\r' && text[1] == '\n');
}

void write_harmless(FILE *stream, const char *text, size_t size, bool keep_lines) {
    for (const char *end = text + size; text < end;) {
        const size_t left = (size_t)(end - text);
        uint32_t code;
        const size_t length = decode((const uint8_t *)text, left, &code);
        // The \u form keeps JSON valid.
        if (length == 0)
            fprintf(stream, "\\x%02x", (uint8_t)*text);
        else if (is_control(code) && !(keep_lines && is_layout(text, left)))
            fprintf(stream, "\\u%04x", code);
        else
            fwrite(text, 1, length, stream);
        text += length ? length : 1;
    }
}

SVS_PRINTF(3, 0)
static void print_prefixed(FILE *stream, const char *prefix, const char *format, va_list values) {
    char *line;
    const int size = vasprintf(&line, format, values);
    if (size < 0) {
        fputs("savestone: out of memory\n", stderr);
        exit(EXIT_FAULT);
    }
    clear_progress();
    if (stream == stderr) fflush(stdout);
    fputs(prefix, stream);
    write_harmless(stream, line, (size_t)size, false);
    fputc('\n', stream);
    free(line);
}

void print_line(FILE *stream, const char *format, ...) {
    va_list values;
    va_start(values, format);
    print_prefixed(stream, "", format, values);
    va_end(values);
}

exit_status fail(const char *format, ...) {
    va_list values;
    va_start(values, format);
    print_prefixed(stderr, "savestone: ", format, values);
    va_end(values);
    return EXIT_FAULT;
}

void print_text(const char *text, size_t size) {
    static int on_terminal = -1;
    if (on_terminal < 0) on_terminal = isatty(STDOUT_FILENO);
    clear_progress();
    if (size == 0) return;
    if (on_terminal)
        write_harmless(stdout, text, size, true);
    else
        fwrite(text, 1, size, stdout);
}

void print_string(const char *text) { print_text(text, strlen(text)); }

exit_status print_bytes(const void *bytes, size_t size) {
    if (isatty(STDOUT_FILENO))
        return usage_error(nullptr, "the output is binary: send it to a file or a pipe");
    print_text(bytes, size);
    return EXIT_DONE;
}

exit_status outcome(svs_status status, const svs_error *error) {
    return status == SVS_OK ? EXIT_DONE : fail("%s", error->message);
}

void print_report(const svs_report *report) {
    for (size_t i = 0; i < svs_report_count(report); i++) {
        const svs_note *note = svs_report_at(report, i);
        print_line(stderr, "%s%s", note->kind == SVS_NOTE_FAULT ? "" : "warning: ", note->message);
    }
    if (svs_report_omitted(report)) print_line(stderr, "and %zu more", svs_report_omitted(report));
}

exit_status finish_output(exit_status status) {
    clear_progress();
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    return fail("cannot write to standard output: %s", strerror(errno));
}
