#include "formats/sheet.h"

#include "base/error.h"
#include "formats/csv_reader.h"

#include <inttypes.h>

static void repeat(byte_writer *writer, char c, size_t count) {
    char *room = svs__write_room(writer, count);
    if (!room) return;
    memset(room, c, count);
    writer->buffer->size += count;
}

static svs_status check_limits(const sheet_cells *sheet, uint32_t row, uint32_t column, size_t size,
                               svs_error *error) {
    if (row > sheet->most_rows) {
        return svs_fail(error, SVS_TOO_LARGE, "has more than %" PRIu32 " rows (most_rows)",
                        sheet->most_rows);
    }
    if (column > sheet->most_columns) {
        return svs_fail(error, SVS_TOO_LARGE, "has more than %" PRIu32 " columns (most_columns)",
                        sheet->most_columns);
    }
    if ((uint64_t)sheet->csv.size + size + column + (row - sheet->row) > sheet->most_bytes) {
        return svs_fail(error, SVS_TOO_LARGE,
                        "needs more than the limit of %" PRIu64 " bytes (limits.bytes)",
                        sheet->most_bytes);
    }
    return SVS_OK;
}

svs_status svs__sheet_add(sheet_cells *sheet, uint32_t row, uint32_t column, svs_span text,
                          svs_error *error) {
    if (!row || !column || row < sheet->row || (row == sheet->row && column <= sheet->column)) {
        return svs__at_line(svs_fail(error, SVS_SYNTAX, "the sheet's cells are out of order"), row,
                            column, error);
    }
    if (!sheet->as_written) text = svs__trim_cell(text);
    if (text.size == 0) return SVS_OK;
    TRY(check_limits(sheet, row, column, text.size, error));
    sheet->csv.allocator = svs__allocator_or_default(sheet->allocator);
    byte_writer writer = {.buffer = &sheet->csv};
    if (row > sheet->row) {
        // Rows as wide as the one before stay on the reader's fast path.
        if (sheet->row) repeat(&writer, ',', sheet->width - sheet->column);
        repeat(&writer, '\n', row - svs__max(sheet->row, 1));
        sheet->column = 1;
    }
    repeat(&writer, ',', column - sheet->column);
    svs__csv_write_cell(&writer, text);
    sheet->row = row;
    sheet->column = column;
    if (column > sheet->width) sheet->width = column;
    return svs__writer_finish(&writer, error);
}

svs_status svs__sheet_add_flaw(sheet_cells *sheet, uint32_t row, uint32_t column, svs_span text,
                               const char *cause, svs_error *error) {
    TRY(svs__sheet_add(sheet, row, column, text, error));
    const bool added = LIST_PUSH(sheet->allocator, &sheet->flaws, (sheet_flaw){row, column, cause});
    return added ? SVS_OK : svs__no_memory(error);
}

svs_status svs__sheet_merge(sheet_cells *sheet, sheet_range range, svs_error *error) {
    return LIST_PUSH(sheet->allocator, &sheet->merges, range) ? SVS_OK : svs__no_memory(error);
}

void svs__sheet_free(sheet_cells *sheet) {
    svs_buffer_free(&sheet->csv);
    svs__release(sheet->allocator, sheet->merges.items);
    svs__release(sheet->allocator, sheet->flaws.items);
}
