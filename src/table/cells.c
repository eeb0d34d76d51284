// Fills a grid from a reader's blocks. A column starts as 32-bit integers and widens as its cells
// demand, so that most files are read once and their numbers are never kept as text.
#include "table/load.h"

#include <inttypes.h>

enum : size_t { TEXT_SLACK = 64 };

typedef struct grid_filling {
    table_load *load;
    grid_reading *reading;
    table_grid *grid;
    bool again;    ///< This is the second pass, for the lost columns.
    bool counting; ///< This pass keeps nothing.
    size_t rows, capacity;
    char *text;
    size_t text_room;
    uint64_t text_used, bytes_read, bytes_left;
    const char *comment;
    size_t next_flaw;
    LIST_OF(row_run) runs;
    LIST_OF(uint32_t) left;
    svs_buffer cell;
} grid_filling;

svs_span svs__grid_text(const grid_column *column, size_t row, char room[static NUMBER_TEXT_ROOM]) {
    if (column->form == GRID_TEXT) return svs__span_of(((char **)column->cells)[row]);
    if (svs__cell_is_empty(column, row)) return (svs_span){"", 0};
    if (column->form == GRID_F64) {
        return (svs_span){room, svs__print_f64(((double *)column->cells)[row], room)};
    }
    const int64_t number = column->form == GRID_I32 ? ((int32_t *)column->cells)[row]
                                                    : ((int64_t *)column->cells)[row];
    return (svs_span){room, svs__print_i64(number, room)};
}

static bool is_read(const grid_filling *f, const grid_column *column) {
    return column->want != WANT_NOTHING && column->lost == f->again;
}

// ---- Room ---------------------------------------------------------------------------------------

/// How much more of something the rest of the file will need, judging by `so_far`.
static size_t foresee(const grid_filling *f, uint64_t so_far, uint64_t most) {
    const double more = 1.04 * (double)so_far * (double)f->bytes_left / (double)(f->bytes_read + 1);
    return (size_t)(more < (double)most ? (uint64_t)more : most);
}

/// All columns share one block, which is large enough for huge pages where each alone is not.
static svs_status reserve_rows(grid_filling *f, size_t more) {
    const size_t needed = f->rows + more;
    if (needed <= f->capacity) return SVS_OK;
    size_t row_size = 0;
    for (size_t i = 0; i < f->grid->count; i++) {
        if (is_read(f, &f->grid->columns[i])) row_size += svs__form_size(f->grid->columns[i].form);
    }
    // The first rows settle the forms. Short rows at the start must not claim much more memory than
    // the file has bytes.
    size_t capacity = needed;
    if (f->rows) {
        const size_t most = svs__min((size_t)f->bytes_left, f->load->options.most_rows);
        const uint64_t affordable = 2 * f->bytes_left / svs__max(row_size, 1);
        capacity += svs__max(foresee(f, needed, affordable < most ? affordable : most),
                             svs__min(f->rows / 2, most));
    }
    capacity = (capacity + 1) & ~(size_t)1;
    char *block;
    TRY(svs__take(f->load, f->load->cells, capacity, row_size, false, (void *)&block));
    for (grid_column *c = f->grid->columns; c < f->grid->columns + f->grid->count; c++) {
        if (!is_read(f, c)) continue;
        if (f->rows) memcpy(block, c->cells, f->rows * svs__form_size(c->form));
        c->cells = block;
        block += capacity * svs__form_size(c->form);
        const uint8_t *empty = c->empty;
        if (!empty) continue;
        TAKE(f->load, cells, c->empty, capacity);
        memcpy(c->empty, empty, f->rows);
    }
    f->capacity = capacity;
    return SVS_OK;
}

static svs_status reserve_text(grid_filling *f, size_t size) {
    size += TEXT_SLACK;
    if (size <= f->text_room) return SVS_OK;
    const size_t more = foresee(f, f->text_used, f->bytes_left);
    f->text_room = size + more + (f->bytes_left ? 2 * size : 0);
    return svs__take(f->load, f->load->kept, f->text_room, 1, false, (void *)&f->text);
}

// ---- One column of a block ----------------------------------------------------------------------

static size_t unescape(char *text, size_t size) {
    static const char escapes[] = "n\nt\tr\r\"\"''\\\\";
    size_t to = 0;
    for (size_t from = 0; from < size; from++) {
        char c = text[from];
        for (size_t i = 0; text[from] == '\\' && from + 1 < size && escapes[i]; i += 2) {
            if (escapes[i] != text[from + 1]) continue;
            c = escapes[i + 1];
            from++;
            break;
        }
        text[to++] = c;
    }
    return to;
}

/// Whether a cell may need more than copying: it may start or end with a space, a quote or an
/// apostrophe. (0xC2 0xA0 is a no-break space.)
static inline bool is_fussy(const uint8_t *cell, size_t size) {
    return cell[0] <= '\'' || cell[0] == 0xC2 || (cell + size)[-1] <= ' ' ||
           (cell + size)[-1] == 0xA0;
}

[[gnu::noinline]] static char *copy_cells(const csv_block *block, size_t place, bool as_written,
                                          char **cells, char *to) {
    const char *text = block->text + 1;
    const uint32_t *bounds = block->bounds + place;
    const size_t width = block->width;
    const uint32_t edges = 1 + (place + 1 == width ? block->last_trim : 0);
    for (char **end = cells + block->rows; cells < end; cells++, bounds += width) {
        const uint8_t *cell = (const uint8_t *)text + bounds[0];
        size_t size = bounds[1] - bounds[0] - edges;
        if (is_fussy(cell, size) && size) {
            size = svs__csv_decode((svs_span){cell, size}, as_written, to);
        } else if (size <= 32) {
            memcpy(to, cell, 32);
        } else {
            memcpy(to, cell, size);
        }
        to[size] = '\0';
        *cells = to;
        to += size + 1;
    }
    return to;
}

static svs_status read_text_column(grid_filling *f, const csv_block *block, grid_column *column) {
    TRY(reserve_text(f, block->bounds[block->rows * block->width] - block->bounds[0]));
    const bool as_written = f->load->options.text;
    char **cells = (char **)column->cells + f->rows;
    char *to = copy_cells(block, column->position - 1, as_written, cells, f->text);
    for (size_t row = 0; f->load->dialect->translations && !as_written && row < block->rows;
         row++) {
        cells[row][unescape(cells[row], strlen(cells[row]))] = '\0';
    }
    f->text_room -= (size_t)(to - f->text);
    f->text_used += (size_t)(to - f->text);
    f->text = to;
    return SVS_OK;
}

/// `*text` lasts until the next call.
static svs_status decode_cell(grid_filling *f, svs_span cell, svs_span *text) {
    byte_writer writer = svs__writer(&f->cell);
    char *room = svs__write_room(&writer, cell.size);
    if (!room) return svs__no_memory(f->load->error);
    *text = (svs_span){room, svs__csv_decode(cell, false, room)};
    return SVS_OK;
}

/// Floats with many digits or an exponent.
static bool store_long_float(grid_column *column, size_t row, svs_span text, char mark) {
    if (column->want < WANT_F64 || mark != '.' || svs__classify(text) != CELL_FLOAT) return false;
    column->decimals |= 1U << 31;
    return column->form != GRID_F64 ||
           svs__parse_f64(text.data, text.size, (double *)column->cells + row);
}

/// Stores one cell, or else sets `*form` to the one that it needs.
static svs_status read_number(grid_filling *f, svs_span text, grid_column *column, size_t row,
                              grid_form *form) {
    const char mark = svs__likely_decimal(f->grid);
    plain_number number;
    bool is_plain = svs__read_plain_number(text, mark, &number);
    if (!is_plain && text.size) {
        TRY(decode_cell(f, text, &text));
        is_plain = svs__read_plain_number(text, mark, &number);
    }
    if (!text.size) {
        if (!column->empty) TAKE(f->load, cells, column->empty, f->capacity);
        column->empty[row] = true;
        svs__store_plain(column, row, (plain_number){});
    } else if (!is_plain) {
        *form = store_long_float(column, row, text, mark) ? GRID_F64 : GRID_TEXT;
    } else if (column->form == GRID_F64 && number.digits > UINT64_C(1) << 53) {
        *form = GRID_TEXT;
    } else if (svs__form_of(number) > column->form) {
        *form = svs__form_of(number);
        if (*form == GRID_F64 && column->want == WANT_INTEGERS) *form = GRID_TEXT;
    } else {
        svs__store_plain(column, row, number);
    }
    return SVS_OK;
}

static svs_status widen(grid_filling *f, grid_column *column, grid_form form) {
    const grid_column old = *column;
    for (size_t row = 0; form == GRID_F64 && old.form == GRID_I64 && row < f->rows; row++) {
        const int64_t number = ((int64_t *)old.cells)[row];
        if (number > INT64_C(1) << 53 || number < -(INT64_C(1) << 53)) form = GRID_TEXT;
    }
    column->form = form;
    column->lost = old.form == GRID_F64 && f->rows;
    if (column->lost) return SVS_OK;
    TRY(svs__take(f->load, f->load->cells, f->capacity, svs__form_size(form), false,
                  (void *)&column->cells));
    for (size_t row = 0; row < f->rows; row++) {
        char room[NUMBER_TEXT_ROOM];
        if (form == GRID_TEXT) {
            TRY(svs__keep_text(f->load, svs__grid_text(&old, row, room),
                               (const char **)column->cells + row));
            continue;
        }
        const int64_t number =
            old.form == GRID_I32 ? ((int32_t *)old.cells)[row] : ((int64_t *)old.cells)[row];
        if (form == GRID_I64) {
            ((int64_t *)column->cells)[row] = number;
        } else {
            ((double *)column->cells)[row] = (double)number;
        }
    }
    return SVS_OK;
}

static svs_status read_column(grid_filling *f, const csv_block *block, grid_column *column) {
    const size_t place = column->position - 1;
    while (column->form != GRID_TEXT) {
        const size_t count =
            svs__read_short_numbers(block, place, svs__likely_decimal(f->grid), f->load->portable,
                                    column, f->rows, f->left.items);
        grid_form form = column->form;
        for (size_t i = 0; i < count && form == column->form; i++) {
            const size_t row = f->left.items[i];
            TRY(read_number(f, svs__csv_cell(block, row, place), column, f->rows + row, &form));
        }
        if (form == column->form) return SVS_OK;
        TRY(widen(f, column, form));
    }
    return is_read(f, column) ? read_text_column(f, block, column) : SVS_OK;
}

// ---- The rows of a block ------------------------------------------------------------------------

static cell_origin origin_in(const grid_filling *f, const csv_block *block, size_t row,
                             size_t position) {
    const uint32_t record = block->record + (uint32_t)row;
    const uint32_t line = block->lines ? block->lines[row] : block->line + (uint32_t)row;
    return (cell_origin){f->grid->file, f->reading->sheet ? record : line, record,
                         (uint32_t)position};
}

static svs_status note_lines(grid_filling *f, const csv_block *block) {
    for (size_t row = 0; row < (block->lines ? block->rows : 1); row++) {
        const cell_origin origin = origin_in(f, block, row, 0);
        const row_run run = {(uint32_t)(f->rows + row), origin.line, origin.record};
        const row_run *last = f->runs.count ? &f->runs.items[f->runs.count - 1] : nullptr;
        if (last && run.line - last->line == run.row - last->row &&
            run.record - last->record == run.row - last->row) {
            continue;
        }
        if (!LIST_PUSH(f->load->heap, &f->runs, run)) return svs__no_memory(f->load->error);
    }
    return SVS_OK;
}

static void refuse_unnamed(grid_filling *f, cell_origin origin) {
    svs__fault(f->load, origin, nullptr, SVS_SYNTAX,
               "the row has more cells than the header on line %" PRIu32 " has names; quote text "
               "that has a separator in it, name the column, or set `names_row` (--names-row)",
               f->grid->names_line);
}

static svs_status check_unnamed(grid_filling *f, const csv_block *block) {
    for (size_t row = 0; row < block->rows; row++) {
        size_t position = row + 1 == block->rows ? block->overflow : 0;
        for (size_t place = block->width; f->reading->has_unnamed && place--;) {
            svs_span text = svs__csv_cell(block, row, place);
            if (!f->reading->unnamed[place] || !text.size) continue;
            TRY(decode_cell(f, text, &text));
            if (text.size) position = place + 1;
        }
        if (position) refuse_unnamed(f, origin_in(f, block, row, position));
    }
    return SVS_OK;
}

static svs_status check_flaws(grid_filling *f, const csv_block *block) {
    const sheet_cells *sheet = f->reading->sheet;
    for (; sheet && f->next_flaw < sheet->flaws.count; f->next_flaw++) {
        const sheet_flaw flaw = sheet->flaws.items[f->next_flaw];
        if (flaw.row >= block->record + block->rows) break;
        for (size_t i = 0; flaw.row >= block->record && i < f->grid->count; i++) {
            const grid_column *column = &f->grid->columns[i];
            if (column->position != flaw.column || column->want == WANT_NOTHING) continue;
            const size_t row = flaw.row - block->record;
            svs_span text;
            TRY(decode_cell(f, svs__csv_cell(block, row, flaw.column - 1), &text));
            svs__fault(f->load, origin_in(f, block, row, flaw.column), column->name, SVS_MISMATCH,
                       "\"%.*s\" %s", SHOWN(text), flaw.cause);
        }
    }
    return SVS_OK;
}

static svs_status check_size(const grid_filling *f, const csv_block *block) {
    const table_load *load = f->load;
    const uint64_t rows = f->rows + block->rows;
    if (rows > load->options.most_rows) {
        return svs_fail(load->error, SVS_TOO_LARGE, "has more than %" PRIu32 " rows (most_rows)",
                        load->options.most_rows);
    }
    // The cells that a short row lacks take memory, but no bytes in the file.
    enum { FREE_CELLS = 1 << 22, MOST_CELLS_PER_BYTE = 12 };
    const uint64_t bytes = f->reading->reader.input.size - f->bytes_left;
    if (rows * block->width <= FREE_CELLS + (MOST_CELLS_PER_BYTE * bytes)) return SVS_OK;
    return svs_fail(load->error, SVS_TOO_LARGE,
                    "has too many short rows under a header of %zu cells; remove the columns that "
                    "are not used, or give each row all its separators",
                    block->width);
}

static svs_status read_rows(grid_filling *f, const csv_block *block) {
    table_load *load = f->load;
    TRY(check_size(f, block));
    if (f->counting) {
        f->rows += block->rows;
        return SVS_OK;
    }
    if (!f->again) {
        TRY(note_lines(f, block));
        if (!load->options.text) TRY(check_flaws(f, block));
        if (!load->dialect->notes && (block->overflow || f->reading->has_unnamed)) {
            TRY(check_unnamed(f, block));
        }
    }
    TRY(reserve_rows(f, block->rows));
    if (!LIST_RESERVE(load->heap, &f->left, block->rows)) return svs__no_memory(load->error);
    for (size_t i = 0; i < f->grid->count; i++) {
        if (is_read(f, &f->grid->columns[i])) TRY(read_column(f, block, &f->grid->columns[i]));
    }
    f->rows += block->rows;
    return SVS_OK;
}

/// A row is left out if it is a comment, or has nothing but in notes.
static svs_status is_left_out(grid_filling *f, const csv_block *block, size_t row, bool *left_out) {
    svs_span text;
    TRY(decode_cell(f, svs__csv_cell(block, row, 0), &text));
    *left_out = svs__starts_with(text, f->comment);
    if (*left_out) return SVS_OK;
    if (block->overflow && row + 1 == block->rows && !f->load->dialect->notes) return SVS_OK;
    size_t next = 0;
    for (size_t place = 0; place < block->width; place++) {
        const bool named = next < f->grid->count && f->grid->columns[next].position == place + 1;
        next += named;
        text = svs__csv_cell(block, row, place);
        if (!text.size || !(named || f->reading->unnamed[place])) continue;
        TRY(decode_cell(f, text, &text));
        if (text.size) return SVS_OK;
    }
    *left_out = true;
    return SVS_OK;
}

static svs_status read_stretch(grid_filling *f, csv_block block, size_t first, size_t end) {
    if (first == end) return SVS_OK;
    if (end < block.rows) block.overflow = 0;
    block.bounds += first * block.width;
    block.rows = end - first;
    block.line += (uint32_t)first;
    block.record += (uint32_t)first;
    if (block.lines) block.lines += first;
    f->bytes_read += block.bounds[block.rows * block.width] - block.bounds[0];
    return read_rows(f, &block);
}

static svs_status read_block(grid_filling *f, const csv_block *block) {
    const size_t place = f->grid->columns[0].position - 1;
    const char mark = f->comment ? f->comment[0] : '\0';
    size_t first = 0;
    for (size_t row = 0; row < block->rows; row++) {
        const svs_span lead = svs__csv_cell(block, row, place);
        const uint8_t c = *(const uint8_t *)lead.data;
        const char start = block->text[block->bounds[row * block->width] + 1];
        if (lead.size && c > '"' && c != 0xC2 && (!mark || (start != mark && start > '"')))
            continue;
        bool left_out;
        TRY(is_left_out(f, block, row, &left_out));
        if (!left_out) continue;
        TRY(read_stretch(f, *block, first, row));
        first = row + 1;
    }
    return read_stretch(f, *block, first, block->rows);
}

static svs_status read_pass(grid_filling *f) {
    csv_reader *reader = &f->reading->reader;
    svs_error *error = f->load->error;
    csv_block block;
    TRY(svs__csv_rewind(reader, error));
    for (size_t i = 0; i < f->reading->header_rows; i++) {
        TRY(svs__csv_row(reader, &block, error));
        if (!block.rows) break;
    }
    f->rows = f->capacity = 0;
    f->bytes_read = f->text_used = 0;
    for (;;) {
        TRY(svs__csv_block(reader, f->reading->width, &block, error));
        if (!block.rows) return SVS_OK;
        f->bytes_left = svs__csv_left(reader);
        TRY(read_block(f, &block));
    }
}

static svs_status read_passes(grid_filling *f) {
    table_grid *grid = f->grid;
    grid_column *end = grid->columns + grid->count;
    for (grid_column *c = grid->columns; c < end; c++) {
        c->form = c->want == WANT_TEXT ? GRID_TEXT : GRID_I32;
    }
    // A file that may have too many rows is refused before memory is spent on them.
    f->counting =
        f->reading->reader.input.size / (f->reading->width + 1) > f->load->options.most_rows;
    if (f->counting) TRY(read_pass(f));
    f->counting = false;
    TRY(read_pass(f));
    grid->rows = f->rows;
    grid->run_count = f->runs.count;
    TAKE(f->load, kept, grid->runs, grid->run_count);
    if (grid->run_count) memcpy(grid->runs, f->runs.items, grid->run_count * sizeof *grid->runs);

    svs__find_decimal_marks(f->load, grid);
    for (grid_column *c = grid->columns; c < end; c++) {
        if (c->form == GRID_F64)
            c->lost = svs__may_collide(c) || svs__mark_in_doubt(f->load, grid, c);
        if (!c->lost) continue;
        c->form = GRID_TEXT;
        c->empty = nullptr;
        f->again = true;
    }
    if (!f->again) return SVS_OK;
    TRY(read_pass(f));
    for (grid_column *c = grid->columns; c < end; c++) c->lost = false;
    if (f->rows == grid->rows) return SVS_OK;
    return svs_fail(f->load->error, SVS_UNREACHABLE, "changed while it was read");
}

svs_status svs__read_cells(table_load *load, grid_reading *reading) {
    grid_filling f = {load, reading, reading->grid, .comment = svs__comment_mark(&load->options),
                      .cell = {.allocator = *load->heap}};
    if (load->dialect->header == HEADER_TAGGED && !load->options.comment) f.comment = "##";
    const svs_status status = read_passes(&f);
    svs__release(load->heap, f.runs.items);
    svs__release(load->heap, f.left.items);
    svs_buffer_free(&f.cell);
    return status;
}
