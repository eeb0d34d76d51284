// Reads CSV through a small window, as blocks of rows that all have the same number of cells, so
// that the caller can work through them a column at a time.
#pragma once

#include "base/bytes.h"
#include "base/memory.h"

#include <stdio.h>

/// How many bytes may be read before a block's first cell and after its last.
enum { CSV_MARGIN = 64 };

/// An open file, or else bytes.
typedef struct csv_input {
    FILE *file;
    const char *bytes;
    uint64_t size;
    bool at_start; ///< Nothing has been read from `file`, so reading it whole needs no seek.
} csv_input;

/// Valid until the reader's next call.
typedef struct csv_block {
    const char *text;
    /// Cell `i`, counted row by row, lies between `bounds[i]` and `bounds[i + 1]`, both left out.
    const uint32_t *bounds;
    size_t width, rows;
    uint32_t last_trim;    ///< 1 if each row's last cell is followed by a carriage return.
    uint32_t line, record; ///< Of the first row. A record is what a spreadsheet calls a row.
    const uint32_t *lines; ///< Each row's line, or null if each takes one.
    uint32_t overflow;     ///< The column, from 1, of a cell that the last row has past `width`.
} csv_block;

typedef struct csv_reader {
    // Set by the caller.
    const svs_allocator *allocator;
    csv_input input;
    uint32_t most_columns;
    char separator; ///< If 0, svs__csv_start finds it.
    bool portable;  ///< Uses no vector instructions.

    bool unterminated; ///< The file's last line has no line break.
    bool short_row;    ///< The latest row had too few cells.
    uint32_t line, record;

    svs_buffer converted;
    char *window;
    size_t capacity, start, checked, end;
    uint64_t origin, offset; ///< In the input: of the first character, and of the window's end.
    size_t preamble;         ///< The size of a `sep=` line.
    bool at_end;
    char line_end;
    bool crlf;
    size_t reach;     ///< How much the next scan covers.
    size_t slow_rows; ///< How many rows to read one by one before scanning again.
    svs_buffer tidy;
    LIST_OF(uint32_t) bounds, lines;
} csv_reader;

/// `encoding` may be null. Pair it with svs__csv_close, even if it fails.
[[nodiscard]] svs_status svs__csv_start(csv_reader *reader, const char *encoding, svs_error *error);
[[nodiscard]] svs_status svs__csv_rewind(csv_reader *reader, svs_error *error);
/// Does not close the file.
void svs__csv_close(csv_reader *reader);

/// One row, as wide as it is. At the end, `block->rows` is 0.
[[nodiscard]] svs_status svs__csv_row(csv_reader *reader, csv_block *block, svs_error *error);
/// Some rows, padded or cut to `width`.
[[nodiscard]] svs_status svs__csv_block(csv_reader *reader, size_t width, csv_block *block,
                                        svs_error *error);

static inline uint64_t svs__csv_left(const csv_reader *reader) {
    return reader->input.size - reader->offset + (reader->end - reader->start);
}

/// A cell as it is in the file. It is quoted if, and only if, it starts with a quote.
static inline svs_span svs__csv_cell(const csv_block *block, size_t row, size_t column) {
    const uint32_t *bounds = block->bounds + (row * block->width) + column;
    const uint32_t trim = column + 1 == block->width ? block->last_trim : 0;
    return (svs_span){block->text + bounds[0] + 1, bounds[1] - bounds[0] - 1 - trim};
}

/// Takes off a cell's quotes, or else (unless `as_written`) the spaces around it, and the
/// apostrophe that keeps a spreadsheet from running it. Returns the size, which is no larger.
size_t svs__csv_decode(svs_span cell, bool as_written, char *to);

/// Without the spaces, tabs and no-break spaces at its ends.
svs_span svs__trim_cell(svs_span cell);
/// Appends a cell, so that svs__csv_decode gives it back and no spreadsheet runs it.
void svs__csv_write_cell(byte_writer *writer, svs_span cell);

/// The whole input from its start. `holder` owns the bytes if they came from a file.
[[nodiscard]] svs_status svs__read_whole_input(const csv_input *input, svs_buffer *holder,
                                               svs_span *bytes, svs_error *error);

// ---- Between the reader's own files -------------------------------------------------------------

/// Moves what is unread to the front of the window, and reads more behind it.
[[nodiscard]] svs_status svs__csv_refill(csv_reader *reader, svs_error *error);
size_t svs__count_line_breaks(const char *text, size_t size);

typedef struct csv_scan {
    size_t cells, rows;
    bool stopped;   ///< At a stray quote or another kind of line break.
    bool multiline; ///< Some cell has a line break in it.
} csv_scan;

/// Writes the window positions of the separators and line ends in the next `size` bytes.
/// `bounds` needs room for `size + CSV_MARGIN`.
csv_scan svs__csv_scan(const csv_reader *reader, size_t size, uint32_t *bounds);
/// How many bytes at the start are whole UTF-8 characters other than zero.
size_t svs__csv_valid_prefix(const char *text, size_t size, bool portable);

#if defined(__x86_64__)
#define CSV_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt,pclmul")))
static inline bool svs__csv_has_avx2(void) {
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("pclmul");
}
#endif
