// Prints rows as JSON, as CSV, or aligned for people.
#pragma once

#include "command.h"

#include <savestone/schema.h>

typedef enum row_format : uint8_t { ROWS_JSON, ROWS_CSV, ROWS_TEXT } row_format;

/// What --format asks for. Without it: text on a terminal, and JSON anywhere else.
exit_status choose_row_format(const arguments *given, row_format *format);

/// Start with the first four members, and end with finish_rows.
typedef struct row_printer {
    row_format format;
    const char *const *names;
    size_t columns;
    bool single; ///< There is one row, which is shown as a record and not as a list.

    size_t rows;
    svs_buffer scratch;
    char **keys; ///< The names as JSON.
    struct text_grid *grid;
} row_printer;

/// A cell with no type is empty.
exit_status print_row(row_printer *printer, const svs_value *cells);
/// Prints what is left if `status` is EXIT_DONE, and frees the printer. Gives the final status.
exit_status finish_rows(row_printer *printer, exit_status status);

exit_status print_cell(row_format format, svs_value cell);

/// Prints the report and the error, but no fault twice. Gives EXIT_DONE for SVS_OK.
exit_status table_outcome(svs_status status, const svs_report *report, const svs_error *error);

/// Gives `block`, or ends the program if that is null.
void *allocated(void *block);
