// Blocks of rows. Strict CSV is handed over where it lies in the window; any other row is first
// rewritten as strict CSV in `tidy`.
#include "base/error.h"
#include "formats/csv_reader.h"

enum : size_t { SHORTEST_SCAN = 1 << 10, LONGEST_SCAN = 32 << 10, SLOW_STRETCH = 64 };

// ---- One row at a time --------------------------------------------------------------------------

static bool ends_cell(const csv_reader *r, char c) {
    return c == r->separator || c == '\n' || c == '\r';
}

static const char *skip_spaces(const char *text) {
    while (*text == ' ') text++;
    return text;
}

/// Just past the quote that closes the one at `open`, or null.
static const char *close_quote(const char *open, const char *end) {
    for (const char *at = open + 1; (at = memchr(at, '"', (size_t)(end - at))); at += 2) {
        if (at[1] != '"') return at + 1;
    }
    return nullptr;
}

static svs_status refuse_quote(const csv_reader *r, const char *open, size_t column,
                               svs_error *error) {
    const char *row = r->window + r->start;
    svs_fail(error, SVS_SYNTAX,
             "the quote that opens this cell is not closed at its end; close it, and write a quote "
             "inside quotes as two");
    return svs__at_line(SVS_SYNTAX, r->line + svs__count_line_breaks(row, (size_t)(open - row)),
                        column, error);
}

/// Appends the cell at `*at` to `tidy` and steps to what ends it. The window ends in zero bytes;
/// SVS_PENDING means that the cell reaches them.
static svs_status tidy_cell(csv_reader *r, byte_writer *tidy, const char **at, size_t column,
                            svs_error *error) {
    const char *end = r->window + r->end;
    const char *start = *at;
    const char *stop = start;
    while (stop < end && !ends_cell(r, *stop)) stop++;
    const char *open = skip_spaces(start);
    const char *closed = *open == '"' ? close_quote(open, end) : stop;
    if (!closed) return r->at_end ? refuse_quote(r, open, column, error) : SVS_PENDING;
    *at = skip_spaces(closed);
    if (!r->at_end && (*at + 1 >= end || stop + 1 >= end)) return SVS_PENDING;
    if (*open != '"') {
        svs__write(tidy, start, (size_t)(stop - start));
    } else if (ends_cell(r, **at)) {
        svs__write(tidy, open, (size_t)(closed - open));
    } else if (closed <= stop) { // Typed by hand, like: "Big" sword
        svs__csv_write_cell(tidy, svs__trim_cell((svs_span){open, (size_t)(stop - open)}));
        *at = stop;
    } else {
        return refuse_quote(r, open, column, error);
    }
    return SVS_OK;
}

static svs_status end_cell(csv_reader *r, byte_writer *tidy, svs_error *error) {
    if (!LIST_PUSH(r->allocator, &r->bounds, (uint32_t)r->tidy.size)) return svs__no_memory(error);
    svs__write_byte(tidy, ',');
    return tidy->failed ? svs__no_memory(error) : SVS_OK;
}

static void end_row(csv_reader *r, const char *at) {
    r->crlf = at[0] == '\r' && at[1] == '\n';
    at += r->crlf;
    r->line_end = *at;
    const size_t size = (size_t)(at + 1 - (r->window + r->start));
    r->line += (uint32_t)svs__count_line_breaks(r->window + r->start, size);
    r->record++;
    r->start += size;
}

/// Keeps up to `width` cells, and sets `block->overflow` if any other has something in it.
static svs_status try_row(csv_reader *r, size_t width, csv_block *block, svs_error *error) {
    byte_writer tidy = {.buffer = &r->tidy};
    const char *at = r->window + r->start;
    block->overflow = 0;
    for (size_t column = 1;; column++, at++) {
        const size_t before = r->tidy.size;
        TRY(tidy_cell(r, &tidy, &at, column, error));
        if (column <= width) {
            TRY(end_cell(r, &tidy, error));
        } else if (tidy.failed) {
            return svs__no_memory(error);
        } else {
            char *cell = r->tidy.data + before;
            const size_t size =
                svs__csv_decode((svs_span){cell, r->tidy.size - before}, false, cell);
            if (size && !block->overflow) block->overflow = (uint32_t)column;
            r->tidy.size = before;
        }
        if (*at != r->separator) break;
    }
    end_row(r, at);
    return SVS_OK;
}

static svs_status tidy_row(csv_reader *r, size_t width, csv_block *block, svs_error *error) {
    if (!LIST_PUSH(r->allocator, &r->lines, r->line)) return svs__no_memory(error);
    const size_t size = r->tidy.size;
    const size_t count = r->bounds.count;
    svs_status status;
    while ((status = try_row(r, width, block, error)) == SVS_PENDING) {
        r->tidy.size = size;
        r->bounds.count = count;
        TRY(svs__csv_refill(r, error));
    }
    block->rows++;
    return status;
}

static svs_status start_tidy(csv_reader *r, svs_error *error) {
    byte_writer tidy = svs__writer(&r->tidy);
    svs__write(&tidy, (char[CSV_MARGIN]){}, CSV_MARGIN);
    r->bounds.count = r->lines.count = 0;
    return end_cell(r, &tidy, error);
}

static svs_status end_tidy(csv_reader *r, csv_block *block, svs_error *error) {
    byte_writer tidy = {.buffer = &r->tidy};
    svs__write(&tidy, (char[CSV_MARGIN]){}, CSV_MARGIN);
    block->text = r->tidy.data;
    block->bounds = r->bounds.items;
    block->lines = r->lines.items;
    return svs__writer_finish(&tidy, error);
}

static svs_status start_block(csv_reader *r, size_t width, csv_block *block, svs_error *error) {
    *block = (csv_block){.width = width, .line = r->line, .record = r->record};
    return r->at_end || r->end - r->start >= LONGEST_SCAN ? SVS_OK : svs__csv_refill(r, error);
}

svs_status svs__csv_row(csv_reader *reader, csv_block *block, svs_error *error) {
    TRY(start_block(reader, 0, block, error));
    if (reader->start == reader->end) return SVS_OK;
    TRY(start_tidy(reader, error));
    TRY(tidy_row(reader, reader->most_columns, block, error));
    block->width = reader->bounds.count - 1;
    return end_tidy(reader, block, error);
}

static svs_status tidy_block(csv_reader *r, csv_block *block, svs_error *error) {
    TRY(start_tidy(r, error));
    byte_writer tidy = {.buffer = &r->tidy};
    while (r->slow_rows && r->start < r->end && !block->overflow && r->tidy.size < LONGEST_SCAN) {
        r->slow_rows--;
        TRY(tidy_row(r, block->width, block, error));
        const size_t wanted = 1 + (block->rows * block->width);
        r->short_row = r->bounds.count < wanted;
        if (r->bounds.count == wanted - block->width + 1 &&
            r->bounds.items[r->bounds.count - 1] == r->bounds.items[r->bounds.count - 2] + 1) {
            // Padding a blank line would let a small file cost its lines times its columns.
            r->bounds.count--;
            r->tidy.size--;
            if (--block->rows) break;
            block->record = r->record;
            r->lines.count = 0;
            r->slow_rows++;
            continue;
        }
        while (r->bounds.count < wanted) TRY(end_cell(r, &tidy, error));
    }
    return end_tidy(r, block, error);
}

// ---- Many rows at a time ------------------------------------------------------------------------

/// How many rows at the start have exactly `width` cells.
static size_t regular_rows(const csv_reader *r, const csv_scan *scan, size_t width) {
    const uint32_t *ends = r->bounds.items + 1;
    size_t rows = 0;
    while ((rows + 1) * width <= scan->cells &&
           r->window[ends[((rows + 1) * width) - 1]] == r->line_end) {
        rows++;
    }
    if (rows == scan->rows) return rows;
    // Two short rows may together have passed for one.
    for (size_t row = 0; row < rows; row++) {
        for (size_t i = 0; i + 1 < width; i++) {
            if (r->window[ends[(row * width) + i]] == r->line_end) return row;
        }
    }
    return rows;
}

static svs_status number_lines(csv_reader *r, csv_block *block, svs_error *error) {
    r->lines.count = 0;
    if (!LIST_RESERVE(r->allocator, &r->lines, block->rows)) return svs__no_memory(error);
    const uint32_t *bounds = block->bounds;
    for (size_t row = 0; row < block->rows; row++, bounds += block->width) {
        r->lines.items[row] = r->line;
        r->line += (uint32_t)svs__count_line_breaks(r->window + bounds[0] + 1,
                                                    bounds[block->width] - bounds[0]);
    }
    block->lines = r->lines.items;
    return SVS_OK;
}

static svs_status scan_block(csv_reader *r, csv_block *block, svs_error *error) {
    const size_t size = svs__min(r->reach ? r->reach : LONGEST_SCAN, r->checked - r->start);
    r->bounds.count = 0;
    if (!LIST_RESERVE(r->allocator, &r->bounds, size + 1 + CSV_MARGIN))
        return svs__no_memory(error);
    r->bounds.items[0] = (uint32_t)r->start - 1;
    const csv_scan scan = svs__csv_scan(r, size, r->bounds.items + 1);
    block->rows = regular_rows(r, &scan, block->width);

    // Where irregular rows are frequent, scan less at a time and less often.
    const size_t used = r->bounds.items[block->rows * block->width] + 1 - r->start;
    const bool irregular = scan.stopped || block->rows < scan.rows;
    r->reach = svs__min(svs__max(2 * (irregular ? used : size), SHORTEST_SCAN), LONGEST_SCAN);
    if (irregular || !block->rows) r->slow_rows = block->rows < 4 && irregular ? SLOW_STRETCH : 1;
    if (!block->rows) return SVS_OK;

    block->text = r->window;
    block->bounds = r->bounds.items;
    block->last_trim = r->crlf;
    r->start += used;
    r->record += (uint32_t)block->rows;
    r->short_row = false;
    if (scan.multiline) return number_lines(r, block, error);
    r->line += (uint32_t)block->rows;
    return SVS_OK;
}

svs_status svs__csv_block(csv_reader *reader, size_t width, csv_block *block, svs_error *error) {
    do {
        TRY(start_block(reader, width, block, error));
        if (reader->start == reader->end) return SVS_OK;
        TRY(reader->slow_rows ? tidy_block(reader, block, error)
                              : scan_block(reader, block, error));
    } while (!block->rows);
    return SVS_OK;
}
