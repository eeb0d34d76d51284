// Making workbooks for tests, and reading their sheets.
#pragma once

#include "formats/sheet.h"
#include "support/test.h"

/// The insides of a workbook with one sheet. What is null is left out.
typedef struct book_parts {
    const char *rows;     ///< In <sheetData>.
    const char *after;    ///< After <sheetData>.
    const char *strings;  ///< In <sst>.
    const char *styles;   ///< In <styleSheet>.
    const char *settings; ///< In <workbook>.
    const char *sheet;    ///< The whole sheet, instead of `rows`.
} book_parts;

svs_buffer make_workbook(book_parts parts);
/// `files` is a name, its contents, another name, and so on up to a null.
svs_buffer make_zip(const char *const files[]);

/// Reads one sheet. Free `sheet` with svs__sheet_free, whatever the result.
svs_status read_sheet(svs_buffer book, size_t index, const svs_allocator *allocator,
                      sheet_cells *sheet);
