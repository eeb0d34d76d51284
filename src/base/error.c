#include "base/error.h"

#include <stdio.h>
#include <string.h>

const char *svs_version(void) { return SVS_VERSION; }

const char *svs_status_name(svs_status status) {
    switch (status) {
    case SVS_OK: return "ok";
    case SVS_ABSENT: return "absent";
    case SVS_DAMAGED: return "damaged";
    case SVS_NEWER: return "from a newer game";
    case SVS_WRONG_KEY: return "wrong key";
    case SVS_TOO_LARGE: return "too large";
    case SVS_UNREACHABLE: return "storage unreachable";
    case SVS_DISK_FULL: return "disk full";
    case SVS_BUSY: return "busy";
    case SVS_CONFLICT: return "conflict";
    case SVS_MISMATCH: return "type mismatch";
    case SVS_SYNTAX: return "syntax error";
    case SVS_MIGRATION_FAILED: return "migration failed";
    case SVS_EXISTS: return "already exists";
    case SVS_MISUSE: return "misuse";
    case SVS_NO_MEMORY: return "out of memory";
    case SVS_UNSUPPORTED: return "unsupported";
    case SVS_PENDING: return "pending";
    }
    return "unknown status";
}

static bool is_continuation_byte(char c) { return ((unsigned char)c & 0xC0) == 0x80; }

// The end of a file name or of a value's path says the most, so it is the start that is cut.
static void copy_tail(char *to, size_t room, const char *text) {
    const size_t size = strlen(text);
    if (size < room) {
        memcpy(to, text, size + 1);
        return;
    }
    const char *tail = text + size - (room - sizeof "...");
    while (is_continuation_byte(*tail)) tail++;
    snprintf(to, room, "...%s", tail);
}

SVS_PRINTF(2, 0)
static void append_cause(svs_error *error, const char *format, va_list arguments) {
    const size_t used = strlen(error->cause);
    const size_t room = sizeof error->cause - used;
    if ((size_t)vsnprintf(error->cause + used, room, format, arguments) < room) return;
    size_t end = sizeof error->cause - sizeof "...";
    while (end > 0 && is_continuation_byte(error->cause[end])) end--;
    memcpy(error->cause + end, "...", sizeof "...");
}

static void compose_message(svs_error *error) {
    char position[40] = "";
    const unsigned line = error->line;
    const unsigned column = error->column;
    const bool in_file = error->file[0] != '\0';
    if (line && column) {
        snprintf(position, sizeof position, in_file ? ":%u:%u" : "line %u, column %u", line,
                 column);
    } else if (line) {
        snprintf(position, sizeof position, in_file ? ":%u" : "line %u", line);
    }
    snprintf(error->message, sizeof error->message, "%s%s%s%s%s%s", error->file, position,
             in_file || line ? ": " : "", error->path, error->path[0] ? ": " : "", error->cause);
    // Names and values come from files; as control characters they could forge lines in a log.
    for (char *c = error->message; *c; c++) {
        if ((unsigned char)*c < ' ' || *c == '\x7F') *c = '?';
    }
}

svs_status svs__vfail(svs_error *error, svs_status status, const char *format, va_list arguments) {
    if (!error) return status;
    svs_error fresh = {.status = status}; // The arguments may point into `error`.
    append_cause(&fresh, format, arguments);
    compose_message(&fresh);
    *error = fresh;
    return status;
}

svs_status svs_fail(svs_error *error, svs_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    svs__vfail(error, status, format, arguments);
    va_end(arguments);
    return status;
}

svs_status svs__add_cause(svs_status status, svs_error *error, const char *format, ...) {
    if (status == SVS_OK || !error) return status;
    va_list arguments;
    va_start(arguments, format);
    append_cause(error, format, arguments);
    va_end(arguments);
    compose_message(error);
    return status;
}

bool svs__is_plain_name(const char *name, size_t size) {
    for (size_t i = 0; i < size; i++) {
        if ((unsigned char)name[i] <= ' ' || strchr(".[]\"\\", name[i])) return false;
    }
    return size > 0;
}

static void prepend_step(svs_error *error, const char *step) {
    if (strncmp(error->path, "...", 3) == 0) return;
    char joined[(2 * sizeof error->path) + 1];
    const bool needs_dot = error->path[0] != '\0' && error->path[0] != '[';
    snprintf(joined, sizeof joined, "%s%s%s", step, needs_dot ? "." : "", error->path);
    copy_tail(error->path, sizeof error->path, joined);
    compose_message(error);
}

static void quote_name(char *step, size_t room, const char *name) {
    size_t used = (size_t)snprintf(step, room, "[\"");
    for (; *name && used + 2 + sizeof "\"]" <= room; name++) {
        if (*name == '"' || *name == '\\') step[used++] = '\\';
        step[used++] = *name;
    }
    memcpy(step + used, "\"]", sizeof "\"]");
}

// Not inlined, so that the buffers here stay out of the frames of recursive callers.
[[gnu::noinline]] svs_status svs__in_field(svs_status status, const char *name, svs_error *error) {
    if (status == SVS_OK || !error) return status;
    char step[sizeof error->path];
    if (svs__is_plain_name(name, strlen(name))) {
        copy_tail(step, sizeof step, name);
    } else {
        quote_name(step, sizeof step, name);
    }
    prepend_step(error, step);
    return status;
}

[[gnu::noinline]] svs_status svs__in_element(svs_status status, size_t index, svs_error *error) {
    if (status == SVS_OK || !error) return status;
    char step[24];
    snprintf(step, sizeof step, "[%zu]", index);
    prepend_step(error, step);
    return status;
}

svs_status svs__in_step(svs_status status, const char *step, svs_error *error) {
    if (status != SVS_OK && error) prepend_step(error, step);
    return status;
}

svs_status svs__in_file(svs_status status, const char *file, svs_error *error) {
    if (status == SVS_OK || !error || !file || error->file[0]) return status;
    copy_tail(error->file, sizeof error->file, file);
    compose_message(error);
    return status;
}

svs_status svs__at_line(svs_status status, size_t line, size_t column, svs_error *error) {
    if (status == SVS_OK || !error) return status;
    error->line = line < UINT32_MAX ? (uint32_t)line : UINT32_MAX;
    error->column = column < UINT32_MAX ? (uint32_t)column : UINT32_MAX;
    compose_message(error);
    return status;
}
