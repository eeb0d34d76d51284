// Building an svs_error. The innermost code states the cause with svs_fail(); its callers add the
// place on the way out, so the successful path never pays for it. All accept a null error.
#pragma once

#include <savestone/base.h>
#include <stdarg.h>

/// Returns from the calling function unless `call` gives SVS_OK.
#define TRY(call)                                                                                  \
    do {                                                                                           \
        const svs_status tried = (call);                                                           \
        if (tried != SVS_OK) return tried;                                                         \
    } while (0)

svs_status svs__vfail(svs_error *error, svs_status status, const char *format, va_list arguments)
    SVS_PRINTF(3, 0);

static inline svs_status svs__no_memory(svs_error *error) {
    svs_fail(error, SVS_NO_MEMORY, "out of memory");
    return SVS_NO_MEMORY;
}

// Each of these returns `status`, and does nothing if that is SVS_OK, so it can wrap a call:
// `TRY(svs__in_field(convert(...), field->name, error));`

/// Puts `name` in front of the path; as `["name"]` if it is not a plain word.
svs_status svs__in_field(svs_status status, const char *name, svs_error *error);
/// Puts `[index]` in front of the path.
svs_status svs__in_element(svs_status status, size_t index, svs_error *error);
/// Puts `step` in front of the path as it is, such as `["a key"]`.
svs_status svs__in_step(svs_status status, const char *step, svs_error *error);
/// Names the file, unless one is named already.
svs_status svs__in_file(svs_status status, const char *file, svs_error *error);
svs_status svs__at_line(svs_status status, size_t line, size_t column, svs_error *error);
/// Adds words to the end of the cause, such as ". The file was not changed".
svs_status svs__add_cause(svs_status status, svs_error *error, const char *format, ...)
    SVS_PRINTF(3, 4);

/// Whether a name can stand in a path without quotes.
bool svs__is_plain_name(const char *name, size_t size);
