#include "base/report.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

enum { MOST_NOTES = 100'000 };

struct svs_report {
    svs_allocator allocator;
    LIST_OF(svs_note *) notes; // Each is one block, with its strings behind it.
    size_t omitted;
};

svs_report *svs_report_create(const svs_allocator *allocator) {
    svs_report *report = svs__allocate(allocator, sizeof *report);
    if (report) *report = (svs_report){.allocator = svs__allocator_or_default(allocator)};
    return report;
}

void svs_report_clear(svs_report *report) {
    if (!report) return;
    while (report->notes.count) {
        svs__release(&report->allocator, report->notes.items[--report->notes.count]);
    }
    report->omitted = 0;
}

void svs_report_destroy(svs_report *report) {
    if (!report) return;
    svs_report_clear(report);
    const svs_allocator allocator = report->allocator;
    svs__release(&allocator, (void *)report->notes.items);
    svs__release(&allocator, report);
}

size_t svs_report_count(const svs_report *report) { return report ? report->notes.count : 0; }
size_t svs_report_omitted(const svs_report *report) { return report ? report->omitted : 0; }

const svs_note *svs_report_at(const svs_report *report, size_t index) {
    return report && index < report->notes.count ? report->notes.items[index] : nullptr;
}

const svs_note *svs_report_find(const svs_report *report, svs_note_kind kind) {
    for (size_t i = 0; report && i < report->notes.count; i++) {
        if (report->notes.items[i]->kind == kind) return report->notes.items[i];
    }
    return nullptr;
}

static svs_note *copy_note(const svs_allocator *allocator, svs_note note) {
    const char **strings[] = {&note.file, &note.path, &note.cause, &note.message};
    size_t size = sizeof note;
    for (size_t i = 0; i < COUNT_OF(strings); i++) size += strlen(*strings[i]) + 1;
    svs_note *copy = svs__allocate(allocator, size);
    if (!copy) return nullptr;
    char *next = (char *)(copy + 1);
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        size = strlen(*strings[i]) + 1;
        *strings[i] = memcpy(next, *strings[i], size);
        next += size;
    }
    *copy = note;
    return copy;
}

static void add_note(svs_report *report, svs_note note) {
    if (!report) return;
    const bool has_room =
        report->notes.count < MOST_NOTES && LIST_RESERVE(&report->allocator, &report->notes, 1);
    svs_note *copy = has_room ? copy_note(&report->allocator, note) : nullptr;
    if (copy) {
        report->notes.items[report->notes.count++] = copy;
    } else {
        report->omitted++;
    }
}

void svs__report_error(svs_report *report, svs_note_kind kind, const svs_error *error) {
    add_note(report, (svs_note){kind, error->status, error->line, error->column, error->file,
                                error->path, error->cause, error->message});
}

void svs__report_note(svs_report *report, svs_note_kind kind, const char *file, const char *format,
                      ...) {
    if (!report) return;
    svs_error text;
    va_list arguments;
    va_start(arguments, format);
    svs__in_file(svs__vfail(&text, SVS_PENDING, format, arguments), file, &text);
    va_end(arguments);
    text.status = SVS_OK;
    svs__report_error(report, kind, &text);
}

void svs__report_append(svs_report *report, const svs_report *more) {
    if (!report || !more) return;
    for (size_t i = 0; i < more->notes.count; i++) add_note(report, *more->notes.items[i]);
    report->omitted += more->omitted;
}
