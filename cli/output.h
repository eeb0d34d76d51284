// Everything that the tool prints. Names and text come from files that anyone may have made, so
// nothing reaches a terminal that could move its cursor or change its state. Failed writes to
// standard output are reported once, at exit.
#pragma once

#include "command.h"

#include <stdio.h>

/// Prints one line for people. Control characters in it, line breaks too, are shown as escapes.
void print_line(FILE *stream, const char *format, ...) SVS_PRINTF(2, 3);
/// Prints JSON or CSV on standard output: exactly, unless that is a terminal.
void print_text(const char *text, size_t size);
void print_string(const char *text);
/// Prints binary data on standard output. Fails if that is a terminal.
exit_status print_bytes(const void *bytes, size_t size);

/// Prints an error on standard error, and gives EXIT_FAULT.
exit_status fail(const char *format, ...) SVS_PRINTF(1, 2);
/// EXIT_DONE for SVS_OK. Otherwise prints the error's message and gives EXIT_FAULT.
exit_status outcome(svs_status status, const svs_error *error);
/// Prints each note on standard error: faults as errors, the rest as warnings.
void print_report(const svs_report *report);

/// Flushes standard output, and gives `status` unless some of the output was lost.
exit_status finish_output(exit_status status);

/// Says what the tool is doing. It shows on a terminal once the work has taken a moment, until the
/// next call or the next thing printed.
void progress(const char *format, ...) SVS_PRINTF(1, 2);
/// Only for code that prints without the functions above.
void clear_progress(void);

/// Writes `text` with its control characters as escapes, but for line breaks and tabs if asked.
void write_harmless(FILE *stream, const char *text, size_t size, bool keep_lines);

#ifdef _WIN32
/// Makes the standard streams pass bytes unchanged, and the console show them as UTF-8.
void prepare_windows_streams(void);
/// From C23; Windows' C library lacks it.
char *strndup(const char *text, size_t most);
#endif
