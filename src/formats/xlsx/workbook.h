// What the sheets of a workbook share.
#pragma once

#include "formats/sheet.h"
#include "formats/xlsx/cell_text.h"
#include "formats/xlsx/package.h"

typedef struct xlsx_tab {
    const char *name;
    const char *part;
    bool hidden;
} xlsx_tab;

struct workbook {
    const svs_allocator *allocator;
    xlsx_package package;
    LIST_OF(xlsx_tab) tabs;
    bool from_1904;
    bool
        never_calculated; ///< It was written by a program that asks Excel to work out all formulas.

    /// Each is null once it has been read, which waits for the first sheet.
    const char *strings_part, *styles_part;
    svs_buffer strings;
    LIST_OF(size_t) string_ends;
    LIST_OF(cell_format) styles;
};

/// Reads the shared strings and the styles, if that has not been done.
[[nodiscard]] svs_status svs__xlsx_read_shared(workbook *book, svs_error *error);
svs_status svs__xlsx_read_sheet(workbook *book, size_t index, sheet_cells *sheet, svs_error *error);

/// Joins the runs of a shared or an inline string, and leaves out their phonetic readings.
typedef struct rich_text {
    byte_writer *out;
    size_t run_start;
    unsigned phonetic_depth; ///< Of the reading that the walk is in, or 0.
} rich_text;

/// For each element inside the string.
void svs__xlsx_rich_start(rich_text *rich, xml_walk *walk, const char *name);
void svs__xlsx_rich_end(rich_text *rich, const xml_walk *walk);
