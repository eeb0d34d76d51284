// From what a workbook stores to the text of a cell.
#pragma once

#include <savestone/base.h>

typedef enum format_kind : uint8_t {
    FORMAT_NUMBER,
    FORMAT_DATE,     ///< With or without a time.
    FORMAT_TIME,     ///< Of day.
    FORMAT_DURATION, ///< Hours that may pass 24.
} format_kind;

/// As much of a number format as changes what a cell means.
typedef struct cell_format {
    format_kind kind;
    bool milliseconds;
    uint8_t least_digits; ///< 3 for `000`.
} cell_format;

cell_format svs__xlsx_builtin_format(uint32_t id);
cell_format svs__xlsx_custom_format(const char *code);

enum { CELL_TEXT_ROOM = 64 };

/// Turns `*text`, a stored number, into the cell's text, which may lie in `room`. Returns null, or
/// the cause for svs__sheet_add_flaw.
const char *svs__xlsx_number_text(svs_span *text, cell_format format, bool from_1904,
                                  char room[static CELL_TEXT_ROOM]);

/// A date that is stored as ISO 8601 text, without the parts that a serial number would not show.
svs_span svs__xlsx_iso_date_text(svs_span text);

/// Replaces each `_xHHHH_` with its character, and returns the new size.
size_t svs__xlsx_unescape(char *text, size_t size);
