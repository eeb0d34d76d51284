// What a workbook reader fills, and what it offers. A sheet is kept as CSV text, so that workbooks
// and text files share everything from the header on.
#pragma once

#include "base/bytes.h"
#include "base/memory.h"

/// Rows and columns count from 1, and the last ones are included.
typedef struct sheet_range {
    uint32_t first_row, first_column, last_row, last_column;
} sheet_range;

/// A cell with no usable value.
typedef struct sheet_flaw {
    uint32_t row, column;
    const char *cause;
} sheet_flaw;

/// A reader uses only the functions below.
typedef struct sheet_cells {
    const svs_allocator *allocator;
    uint64_t most_bytes;
    uint32_t most_rows, most_columns;
    bool as_written; ///< Spaces around text are kept.
    svs_buffer csv;
    uint32_t row, column; ///< Of the last cell; 0 before the first.
    uint32_t width;
    LIST_OF(sheet_range) merges;
    LIST_OF(sheet_flaw) flaws;
} sheet_cells;

/// Adds a copy of a cell's UTF-8 text. Cells come row by row and left to right, or it fails with
/// SVS_SYNTAX; empty ones may be left out. Past a limit it fails with SVS_TOO_LARGE.
///
/// The text is what the designer sees, without formatting:
/// - a number is rounded to 15 significant digits, with '.' and no grouping: "95040", "0.1"; one
///   whose digits the spreadsheet has lost keeps its exponent: "1.23456789012346E+17"
/// - a boolean is "true" or "false"
/// - a date is "2020-10-01" or "2020-10-31T23:59:59", and a time of day "23:59:59"
[[nodiscard]] svs_status svs__sheet_add(sheet_cells *sheet, uint32_t row, uint32_t column,
                                        svs_span text, svs_error *error);
/// Adds a cell such as #REF! or a formula that was never calculated. It is a fault only if the
/// table uses that cell. `text` is not empty; `cause` is a string literal that follows the quoted
/// text in the message: "is a formula's error; correct the formula".
[[nodiscard]] svs_status svs__sheet_add_flaw(sheet_cells *sheet, uint32_t row, uint32_t column,
                                             svs_span text, const char *cause, svs_error *error);
/// May come at any time.
[[nodiscard]] svs_status svs__sheet_merge(sheet_cells *sheet, sheet_range range, svs_error *error);

void svs__sheet_free(sheet_cells *sheet);

typedef struct workbook workbook;

/// The caller names the file in errors.
struct svs_workbook_reader {
    /// Reads little more than the names of the sheets. `bytes` and `allocator` outlast the
    /// workbook. `limits` has its defaults filled in.
    svs_status (*open)(svs_span bytes, const svs_allocator *allocator, const svs_limits *limits,
                       workbook **book, svs_error *error);
    /// Worksheets only, in the order of their tabs.
    size_t (*sheet_count)(const workbook *book);
    const char *(*sheet_name)(const workbook *book, size_t index);
    /// A hidden sheet is a table only if it is asked for by name.
    bool (*sheet_is_hidden)(const workbook *book, size_t index);
    svs_status (*read)(workbook *book, size_t index, sheet_cells *sheet, svs_error *error);
    void (*close)(workbook *book);
};
