// Adding to an svs_report. A null report ignores its notes, and adding never fails the caller.
#pragma once

#include <savestone/base.h>

/// Adds a note with the status, place and cause of `error`.
void svs__report_error(svs_report *report, svs_note_kind kind, const svs_error *error);
/// `file` may be null.
void svs__report_note(svs_report *report, svs_note_kind kind, const char *file, const char *format,
                      ...) SVS_PRINTF(4, 5);
void svs__report_append(svs_report *report, const svs_report *more);
