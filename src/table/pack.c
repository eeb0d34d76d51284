// One table in a pack. What is stored is the grid, not the table, so that a pack made without the
// game's structs loads into them just as the files would. A column of plain numbers is stored as
// numbers from which its text can be spelled again.
#include "codec/codec.h"
#include "table/load.h"

#include <inttypes.h>

static svs_status list_type(table_load *load, const svs_type *element, svs_value *list) {
    list->type = element;
    TRY(svs__wrap_type(load, SVS_LIST, &list->type));
    return svs__type_check(list->type, load->heap, load->error);
}

/// For text, that of each cell's size.
static const svs_type *stored_type(grid_form form) {
    if (form == GRID_TEXT) return svs_basic_type(SVS_U32);
    return svs_basic_type(form == GRID_I32 ? SVS_I32 : SVS_I64);
}

// ---- Writing ------------------------------------------------------------------------------------

/// With its zero byte, so that null differs from "".
static void write_name(byte_writer *out, const char *text) {
    svs__write_sized(out, text, text ? strlen(text) + 1 : 0);
}

static svs_status write_chunk(table_load *load, const svs_type *element, svs_list items,
                              byte_writer *out) {
    svs_value list = {.data = &items};
    TRY(list_type(load, element, &list));
    svs_buffer chunk = {.allocator = *load->heap};
    byte_writer writer = svs__writer(&chunk);
    const encode_options options = {.scratch = load->heap, .limits = &load->options.limits};
    svs_status status = svs__encode(list, &options, &writer, nullptr, load->error);
    if (status == SVS_OK) status = svs__writer_finish(&writer, load->error);
    if (status == SVS_OK) svs__write_sized(out, chunk.data, chunk.size);
    svs_buffer_free(&chunk);
    return status;
}

static grid_form narrowest_form(const table_grid *grid, char *const *cells, bool *has_empty) {
    grid_form form = GRID_I32;
    bool past_doubles = false;
    for (size_t row = 0; row < grid->rows; row++) {
        plain_number number;
        *has_empty |= !*cells[row];
        if (!*cells[row]) continue;
        if (!svs__read_plain_number(svs__span_of(cells[row]), svs__likely_decimal(grid), &number))
            return GRID_TEXT;
        if (svs__form_of(number) > form) form = svs__form_of(number);
        past_doubles |= number.digits > UINT64_C(1) << 53;
    }
    return form == GRID_F64 && past_doubles ? GRID_TEXT : form;
}

/// The sizes, then all the cells with their zero bytes, so that loading them is one copy.
static svs_status write_text_cells(table_load *load, char *const *cells, size_t rows,
                                   byte_writer *out) {
    uint32_t *sizes;
    TAKE(load, scratch, sizes, rows);
    uint64_t total = 0;
    for (size_t row = 0; row < rows; row++)
        total += (sizes[row] = (uint32_t)strlen(cells[row])) + 1;
    TRY(write_chunk(load, stored_type(GRID_TEXT), (svs_list){sizes, rows}, out));
    svs__write_varint(out, total);
    for (size_t row = 0; row < rows; row++) svs__write(out, cells[row], sizes[row] + 1);
    return SVS_OK;
}

/// A float is its digits, complemented if it is negative, and its number of decimals.
static svs_status write_cells(table_load *load, const table_grid *grid, char *const *cells,
                              byte_writer *out) {
    const size_t rows = grid->rows;
    bool has_empty = false;
    grid_column numbers = {.form = narrowest_form(grid, cells, &has_empty)};
    svs__write_byte(out, numbers.form);
    if (numbers.form == GRID_TEXT) return write_text_cells(load, cells, rows, out);
    uint8_t *decimals;
    TRY(svs__take(load, load->scratch, rows, svs__form_size(numbers.form), true,
                  (void *)&numbers.cells));
    TAKE(load, scratch, numbers.empty, rows);
    TAKE(load, scratch, decimals, rows);
    for (size_t row = 0; row < rows; row++) {
        plain_number n;
        numbers.empty[row] =
            !svs__read_plain_number(svs__span_of(cells[row]), svs__likely_decimal(grid), &n);
        decimals[row] = (uint8_t)n.decimals;
        if (numbers.form == GRID_F64) {
            ((uint64_t *)numbers.cells)[row] = n.negative ? ~n.digits : n.digits;
        } else {
            svs__store_plain(&numbers, row, n);
        }
    }
    const svs_type *byte = svs_basic_type(SVS_U8);
    TRY(write_chunk(load, stored_type(numbers.form), (svs_list){numbers.cells, rows}, out));
    svs__write_byte(out, has_empty);
    if (has_empty) TRY(write_chunk(load, byte, (svs_list){numbers.empty, rows}, out));
    return numbers.form == GRID_F64 ? write_chunk(load, byte, (svs_list){decimals, rows}, out)
                                    : SVS_OK;
}

svs_status svs__pack_grid(table_load *load, const table_grid *grid, byte_writer *out) {
    const svs_table_options *options = &load->options;
    write_name(out, load->dialect->name);
    write_name(out, options->key);
    svs__write(out,
               (uint8_t[]){options->continuation, options->constants, options->text,
                           (uint8_t)options->decimal, (uint8_t)grid->separator,
                           (uint8_t)grid->decimal},
               6);
    svs__write_varint(out, options->column_count);
    for (size_t i = 0; i < options->column_count; i++) {
        const svs_column_rule *rule = &options->columns[i];
        for (size_t j = 0; svs__rule_text(rule, j); j++) write_name(out, *svs__rule_text(rule, j));
        svs__write(out, (uint8_t[]){rule->required, rule->unique, rule->indexed}, 3);
    }
    svs__write_varint(out, grid->rows);
    svs__write_varint(out, grid->count);
    for (const grid_column *c = grid->columns; c < grid->columns + grid->count; c++) {
        write_name(out, c->name);
        write_name(out, c->type);
        svs__write(out, (uint8_t[]){c->repeats, c->starred}, 2);
    }
    for (size_t i = 0; i < grid->count; i++)
        TRY(write_cells(load, grid, grid->columns[i].cells, out));
    return out->failed ? svs__no_memory(load->error) : SVS_OK;
}

// ---- Reading ------------------------------------------------------------------------------------

static svs_status refuse_pack(table_load *load) {
    return svs_fail(load->error, SVS_DAMAGED, "the pack is damaged; make it again");
}

/// It points into the pack.
static const char *read_name(byte_reader *in) {
    const svs_span text = svs__read_sized(in);
    in->failed |=
        text.size && memchr(text.data, '\0', text.size) != (const char *)text.data + text.size - 1;
    return text.size && !in->failed ? text.data : nullptr;
}

/// What the game says now wins over what the pack was made with.
static svs_status read_options(table_load *load, byte_reader *in, table_grid *grid) {
    svs_table_options *options = &load->options;
    const char *dialect = read_name(in);
    const char *key = read_name(in);
    const uint8_t *flags = svs__read(in, 6);
    const uint64_t count = svs__read_varint(in);
    if (in->failed || !svs__dialect(dialect) || count > in->left) return refuse_pack(load);
    if (!options->dialect) options->dialect = dialect;
    if (!options->key) options->key = key;
    load->dialect = svs__dialect(options->dialect);
    options->continuation |= flags[0];
    options->constants |= flags[1];
    options->text |= flags[2] && !options->type;
    if (!options->decimal) options->decimal = (char)flags[3];
    grid->separator = (char)flags[4];
    grid->decimal = (char)flags[5];
    if (grid->decimal && grid->decimal != '.' && grid->decimal != ',') return refuse_pack(load);

    svs_column_rule *rules;
    const size_t own = options->column_count;
    TAKE(load, scratch, rules, own + (size_t)count);
    if (own) memcpy(rules, options->columns, own * sizeof *rules);
    for (svs_column_rule *rule = rules + own; rule < rules + own + count; rule++) {
        for (size_t j = 0; svs__rule_text(rule, j); j++) *svs__rule_text(rule, j) = read_name(in);
        rule->required = svs__read_byte(in);
        rule->unique = svs__read_byte(in);
        rule->indexed = svs__read_byte(in);
        if (!rule->name) return refuse_pack(load);
    }
    options->columns = rules;
    options->column_count = options->text ? 0 : own + (size_t)count;
    return SVS_OK;
}

static svs_status read_names(table_load *load, byte_reader *in, table_grid *grid) {
    const uint64_t rows = svs__read_varint(in);
    const uint64_t count = svs__read_varint(in);
    if (in->failed || !count || count > in->left) return refuse_pack(load);
    if (rows > load->options.most_rows || count > load->options.most_columns) {
        return svs_fail(load->error, SVS_TOO_LARGE,
                        "has %" PRIu64 " rows and %" PRIu64
                        " columns, which is past most_rows or most_columns",
                        rows, count);
    }
    grid->rows = (size_t)rows;
    grid->count = (size_t)count;
    grid->names_line = 1;
    grid->run_count = 1;
    TAKE(load, kept, grid->runs, 1);
    *grid->runs = (row_run){0, 2, 2};
    TAKE(load, kept, grid->columns, grid->count);
    for (uint32_t i = 0; i < count; i++) {
        grid_column *column = &grid->columns[i];
        const char *name = read_name(in);
        const char *type = read_name(in);
        if (!name || !*name || !type) return refuse_pack(load);
        *column = (grid_column){.position = i + 1, .named_at = {grid->file, 1, 1, i + 1}};
        column->repeats = svs__read_byte(in);
        column->starred = svs__read_byte(in);
        TRY(svs__keep_text(load, svs__span_of(name), &column->name));
        TRY(svs__keep_text(load, svs__span_of(type), &column->type));
    }
    return SVS_OK;
}

static svs_status read_chunk(table_load *load, byte_reader *in, const svs_type *element,
                             size_t rows, void **items) {
    const svs_span chunk = svs__read_sized(in);
    svs_list decoded = {};
    svs_value list = {.data = &decoded};
    TRY(list_type(load, element, &list));
    load->fill.allocator = load->cells;
    const svs_status status =
        svs__decode(&load->fill, list, &(stored_value){.chunks = &chunk, .chunk_count = 1});
    load->fill.allocator = load->kept;
    *items = decoded.items;
    return status == SVS_OK && (in->failed || decoded.count != rows) ? refuse_pack(load) : status;
}

static plain_number stored_float(const grid_column *column, const uint8_t *decimals, size_t row) {
    const int64_t digits = ((int64_t *)column->cells)[row];
    return (plain_number){(uint64_t)(digits < 0 ? ~digits : digits),
                          (uint32_t)svs__min(decimals[row], 12), digits < 0};
}

static svs_span spell_float(plain_number number, char mark, char room[static NUMBER_TEXT_ROOM]) {
    char *end = room + NUMBER_TEXT_ROOM;
    char *text = end;
    for (uint32_t place = 0; number.digits || place <= number.decimals; place++) {
        if (place && place == number.decimals) *--text = mark;
        *--text = (char)('0' + (number.digits % 10));
        number.digits /= 10;
    }
    if (number.negative) *--text = '-';
    return (svs_span){text, (size_t)(end - text)};
}

/// `stored` has the column's cells as they were read from the pack.
static svs_status spell_column(table_load *load, const table_grid *grid, const grid_column *stored,
                               const uint8_t *decimals, grid_column *column) {
    const char **cells;
    TAKE(load, cells, cells, grid->rows);
    for (size_t row = 0; row < grid->rows; row++) {
        char room[NUMBER_TEXT_ROOM];
        const bool is_float = decimals && !svs__cell_is_empty(stored, row);
        TRY(svs__keep_text(load,
                           is_float ? spell_float(stored_float(stored, decimals, row),
                                                  svs__likely_decimal(grid), room)
                                    : svs__grid_text(stored, row, room),
                           &cells[row]));
    }
    column->form = GRID_TEXT;
    column->cells = (void *)cells;
    column->empty = nullptr;
    return SVS_OK;
}

static svs_status read_text_cells(table_load *load, byte_reader *in, size_t rows,
                                  grid_column *column) {
    const uint32_t *sizes = column->cells;
    svs_span text = svs__read_sized(in);
    if (column->want == WANT_NOTHING) return SVS_OK;
    char *next;
    char **cells;
    TRY(svs__take(load, load->kept, text.size, 1, false, (void *)&next));
    TRY(svs__take(load, load->cells, rows, sizeof *cells, false, (void *)&cells));
    memcpy(next, text.data, text.size);
    for (size_t row = 0; row < rows; row++) {
        if (sizes[row] >= text.size || next[sizes[row]]) return refuse_pack(load);
        cells[row] = next;
        next += sizes[row] + 1;
        text.size -= sizes[row] + 1;
    }
    column->cells = (void *)cells;
    return SVS_OK;
}

static svs_status read_packed_cells(table_load *load, byte_reader *in, table_grid *grid,
                                    grid_column *column) {
    const uint8_t form = svs__read_byte(in);
    if (form > GRID_TEXT) return refuse_pack(load);
    column->form = form;
    TRY(read_chunk(load, in, stored_type(column->form), grid->rows, &column->cells));
    if (form == GRID_TEXT) return read_text_cells(load, in, grid->rows, column);
    const svs_type *byte = svs_basic_type(SVS_U8);
    void *decimals = nullptr;
    if (svs__read_byte(in)) TRY(read_chunk(load, in, byte, grid->rows, (void **)&column->empty));
    if (form == GRID_F64) TRY(read_chunk(load, in, byte, grid->rows, &decimals));
    if (column->want == WANT_NOTHING) return SVS_OK;
    const grid_column stored = *column;
    // Where the decimal mark is in question, only the text can settle it.
    bool as_text = column->want == WANT_TEXT ||
                   (form == GRID_F64 && (column->want == WANT_INTEGERS || !grid->decimal));
    uint32_t seen = 0;
    uint32_t padded = 0;
    for (size_t row = 0; !as_text && form == GRID_F64 && row < grid->rows; row++) {
        const plain_number number = stored_float(&stored, decimals, row);
        seen |= 1U << number.decimals;
        padded |= (uint32_t)(number.digits % 10 == 0) << number.decimals;
    }
    column->decimals = seen;
    column->padded = padded;
    if (as_text || svs__may_collide(column))
        return spell_column(load, grid, &stored, decimals, column);
    for (size_t row = 0; form == GRID_F64 && row < grid->rows; row++) {
        const double number = svs__plain_to_f64(stored_float(&stored, decimals, row));
        memcpy((char *)column->cells + (row * sizeof number), &number, sizeof number);
    }
    return SVS_OK;
}

svs_status svs__unpack_grid(table_load *load, svs_span bytes, bool *plan, table_grid *grid) {
    byte_reader in = svs__reader(bytes);
    TRY(read_options(load, &in, grid));
    TRY(read_names(load, &in, grid));
    *plan = *plan && !load->options.constants;
    if (*plan) TRY(svs__plan(load));
    // A pack is a table's first part, so the arena is still empty. One block for all columns gets
    // huge pages; what is not used of it is never touched.
    const uint64_t room = (uint64_t)grid->rows * grid->count * 9;
    if (room < load->fill.budget.bytes && room / 64 < bytes.size) {
        if (!svs__allocate(load->cells, (size_t)room)) return svs__no_memory(load->error);
        svs_arena_reset(load->table->cell_arena);
    }
    for (size_t i = 0; i < grid->count; i++)
        TRY(read_packed_cells(load, &in, grid, &grid->columns[i]));
    return in.failed || in.left ? refuse_pack(load) : SVS_OK;
}
