// The steps of a load, and what they share. A fault in the data is recorded and the load goes on;
// a step returns a failure only if it cannot go on.
#pragma once

#include "base/error.h"
#include "formats/csv_reader.h"
#include "formats/sheet.h"
#include "table/table.h"
#include "value/lifetime.h"

typedef enum header_style : uint8_t {
    HEADER_PLAIN,
    HEADER_TAGGED,  ///< Column A says what each header row is: ##var, ##type, ##.
    HEADER_STACKED, ///< Header rows go on while their first cell is empty.
} header_style;

typedef struct table_dialect {
    const char *name, *alias;
    const char *comment;
    const char *column_comment; ///< A mark for columns only.
    uint32_t names_row, types_row;
    header_style header;
    bool tag_column;    ///< Column A holds no data.
    bool notes;         ///< Columns without a name are notes.
    bool paths;         ///< `a:b`, `a.b` and `a[0]` make structs and lists, undeclared.
    bool repeats;       ///< Columns with one name make a list, undeclared.
    bool foreign_types; ///< The types row names types that are defined elsewhere.
    bool translations;  ///< All is text, with backslash escapes.
    bool continuation;
} table_dialect;

/// Where some of a table's rows come from.
typedef struct table_part {
    const char *file;
    const char *sheet;
    svs_span bytes; ///< If `data` is null, the file is read.
    bool packed;
    struct held_workbook *held; ///< May be null.
} table_part;

/// Columns of the grid that make one value. A leaf has `column`; a group has children.
typedef struct plan_node {
    const char *name; ///< Empty for one of several columns that have the same name.
    int32_t column;
    struct plan_node **children;
    size_t count, capacity;
    bool numbered; ///< Its children are elements, by their numbers or their order.
    bool vertical; ///< It has cells on continuation rows.
    bool aligned;  ///< An empty cell between others is an element too.
    bool down;     ///< It is a list with an element for each row, made of its children.
    bool is_key, is_date, indexed;
    svs_field field;          ///< Its type, once known, and its checks.
    const char *initial;      ///< As text, from a rule.
    struct plan_node **bound; ///< For a struct, the child that fills each field, or null.
    uint8_t *unset;           ///< For a key or a unique column: rows that are empty or faulty.
} plan_node;

typedef struct table_load {
    svs_table_options options;
    const table_dialect *dialect;
    svs_table *table;
    const svs_allocator *heap;
    const svs_allocator *kept;    ///< The table's arena.
    const svs_allocator *cells;   ///< Its cell_arena.
    const svs_allocator *scratch; ///< Freed after the load.
    filling fill;                 ///< Has the budget.
    svs_error *error;             ///< Never null.
    svs_error first_fault;
    size_t faults;
    size_t guessed_repeats; ///< Of ids, in a column that is the id only by being first.
    bool portable;
    hash_map first_rules; ///< From the digest of a name to the first rule that has it.
    plan_node root;
    plan_node *keys[MOST_KEY_PARTS];
    size_t key_count;
    int32_t was_column;
    bool comma_decimals, point_decimals; ///< Some cell leaves no doubt of that.
} table_load;

// ---- load.c -------------------------------------------------------------------------------------

typedef struct table_order {
    const char *name; ///< May be null.
    const svs_table_options *options;
    const table_part *parts; ///< The first is the table; the others are overlays.
    size_t part_count;
    bool portable;     ///< Uses no vector instructions.
    byte_writer *pack; ///< If set, the grid is written here as well.
} table_order;

/// With faults it fails, yet gives the table if it got as far as making one.
[[nodiscard]] svs_status svs__load_table(const table_order *order, svs_table **table,
                                         svs_error *error);

/// Without the folder and the extension.
svs_span svs__file_stem(const char *file);

/// Charges the budget, and sets the pointer at `pointer`.
[[nodiscard]] svs_status svs__take(table_load *load, const svs_allocator *from, size_t count,
                                   size_t size, bool zeroed, void *pointer);
#define TAKE(load, arena, pointer, count)                                                          \
    TRY(svs__take(load, (load)->arena, count, sizeof(typeof(*(pointer))), true, (void *)&(pointer)))
[[nodiscard]] svs_status svs__keep_text(table_load *load, svs_span text, const char **copy);

/// Records a fault. `column` is a name and may be null.
void svs__fault(table_load *load, cell_origin origin, const char *column, svs_status status,
                const char *format, ...) SVS_PRINTF(5, 6);
#define CELL_FAULT(load, row, at, ...)                                                             \
    svs__fault(load, svs__cell_origin(&(load)->table->grid, row, (size_t)(at)),                    \
               (load)->table->grid.columns[at].name, SVS_MISMATCH, __VA_ARGS__)
/// A fault in a column's name or type.
#define HEADER_FAULT(load, at, ...)                                                                \
    svs__fault(load, (load)->table->grid.columns[at].named_at,                                     \
               (load)->table->grid.columns[at].name, SVS_MISMATCH, __VA_ARGS__)
void svs__warn(table_load *load, cell_origin origin, const char *column, const char *format, ...)
    SVS_PRINTF(4, 5);
/// For "%.*s": at most 60 bytes, and whole characters.
int svs__shown_size(svs_span text);
#define SHOWN(span) svs__shown_size(span), (const char *)(span).data

// ---- source.c, header.c, cells.c, numbers.c: from a file to a grid ------------------------------

typedef struct table_file {
    const svs_files *files;
    csv_input input;
    svs_buffer holder;
    workbook *book;
    const svs_workbook_reader *reader;
} table_file;

/// A workbook on disk that stays open until each of its tables has loaded, since opening it means
/// reading the text of all its sheets.
typedef struct held_workbook {
    table_file file;
    uint64_t stamp;
    size_t sheets_left;
    struct held_workbook *next;
} held_workbook;

/// `extensions` is a list like "csv, tsv".
bool svs__has_extension(const char *name, const char *extensions);
/// Opens it as a workbook if it is one. Pair it with svs__close_table_file, even if it fails.
[[nodiscard]] svs_status svs__open_table_file(const table_part *part,
                                              const svs_table_options *options, table_file *file,
                                              svs_error *error);
void svs__close_table_file(table_file *file);
/// Whether a sheet is visible, not a comment and not empty.
[[nodiscard]] svs_status svs__is_table_sheet(const table_file *file, size_t sheet,
                                             const svs_table_options *options, bool *is_table,
                                             svs_error *error);
/// With `plan`, a part that is one grid is read as svs__plan wants; otherwise all is text.
/// Clears `*plan` if it made no plan.
[[nodiscard]] svs_status svs__read_part(table_load *load, const table_part *part, bool *plan,
                                        table_grid *grid);

/// Null for an unknown name.
const table_dialect *svs__dialect(const char *name);
const char *svs__comment_mark(const svs_table_options *options);
bool svs__starts_with(svs_span text, const char *mark);

typedef struct grid_reading {
    csv_reader reader;
    const sheet_cells *sheet; ///< Null for a text file.
    table_grid *grid;
    size_t width; ///< Of the header.
    size_t header_rows;
    const uint8_t *unnamed; ///< For each place in a row, whether a cell there is a fault.
    bool has_unnamed;
} grid_reading;

[[nodiscard]] svs_status svs__read_header(table_load *load, grid_reading *reading);
[[nodiscard]] svs_status svs__read_cells(table_load *load, grid_reading *reading);

static inline size_t svs__form_size(grid_form form) {
    return form == GRID_TEXT ? sizeof(char *) : 4U << (form != GRID_I32);
}

static inline bool svs__cell_is_empty(const grid_column *column, size_t row) {
    if (column->form == GRID_TEXT) return !*((char **)column->cells)[row];
    return column->empty && column->empty[row];
}

/// The mark of the numbers that are read in bulk.
static inline char svs__likely_decimal(const table_grid *grid) {
    if (grid->decimal) return grid->decimal;
    return grid->separator == ';' ? ',' : '.';
}

svs_span svs__grid_text(const grid_column *column, size_t row, char room[static NUMBER_TEXT_ROOM]);

/// A number that its digits and decimals spell exactly: no exponent, plus sign or leading zero.
typedef struct plain_number {
    uint64_t digits;   ///< At most 18 of them; with decimals, at most 15.
    uint32_t decimals; ///< At most 12, so that going through an f64 gives the nearest f32.
    bool negative;
} plain_number;

[[nodiscard]] bool svs__read_plain_number(svs_span text, char mark, plain_number *number);

/// Both operands are exact, so the quotient is the nearest double.
static inline double svs__plain_to_f64(plain_number number) {
    static const double powers[] = {1,   1e1, 1e2, 1e3,  1e4,  1e5, 1e6,
                                    1e7, 1e8, 1e9, 1e10, 1e11, 1e12};
    const double size = (double)(int64_t)number.digits / powers[number.decimals];
    return size * (1 - (2 * number.negative));
}

/// The narrowest form that holds it.
grid_form svs__form_of(plain_number number);
/// Stores it in a column whose form is wide enough.
void svs__store_plain(grid_column *column, size_t row, plain_number number);
/// Whether an inferred column may have `1.1` beside `1.10`, which only its text can tell.
bool svs__may_collide(const grid_column *column);

/// Reads the block's short numbers at `place` into the column from `row` on, and lists the block's
/// other rows in `left`. Returns how many those are.
size_t svs__read_short_numbers(const csv_block *block, size_t place, char mark, bool portable,
                               grid_column *column, size_t row, uint32_t *left);

// ---- merge.c, pack.c ----------------------------------------------------------------------------

/// These work on grids of text. An `overlay`'s rows replace those with their ids.
[[nodiscard]] svs_status svs__merge_grids(table_load *load, table_grid *grid,
                                          const table_grid *more, bool overlay);
[[nodiscard]] svs_status svs__transpose_constants(table_load *load, table_grid *grid);
[[nodiscard]] svs_status svs__pack_grid(table_load *load, const table_grid *grid, byte_writer *out);
[[nodiscard]] svs_status svs__unpack_grid(table_load *load, svs_span bytes, bool *plan,
                                          table_grid *grid);

// ---- plan.c, types.c, infer.c, assemble.c, checks.c: from a grid to a table ---------------------

/// The grid's columns that hold the id; -1 for a name that is not there.
size_t svs__key_columns(const table_load *load, const table_grid *grid,
                        int32_t columns[static MOST_KEY_PARTS]);
bool svs__same_name(const char *name, svs_span other);
/// Each of a rule's strings in turn, then null.
const char **svs__rule_text(const svs_column_rule *rule, size_t index);
const svs_column_rule *svs__rule_for(const table_load *load, svs_span name);
/// Whether a type has foreign containers anywhere in it.
[[nodiscard]] svs_status svs__uses_hooks(const svs_type *type, const svs_allocator *allocator,
                                         bool *uses, svs_error *error);
/// Groups the table's grid into `load->root`, and says what each column wants.
[[nodiscard]] svs_status svs__plan(table_load *load);
int32_t svs__first_column(const plan_node *node);

/// Sets the node's type and checks. SVS_MISMATCH if `text` is no type; SVS_ABSENT if that is only
/// because it has an unknown name in it.
[[nodiscard]] svs_status svs__parse_type(table_load *load, const char *text, plan_node *node);
[[nodiscard]] svs_status svs__wrap_type(table_load *load, svs_kind kind, const svs_type **type);
[[nodiscard]] svs_status svs__struct_type(table_load *load, svs_field *fields, size_t count,
                                          const svs_type **type);

/// What a cell looks like, by the rules of inference.
typedef enum cell_class : uint8_t {
    CELL_INTEGER,
    CELL_NOISY_INTEGER, ///< 95040.000000000015
    CELL_FLOAT,
    CELL_CUT_ID, ///< 1.23457E+17
    CELL_BOOL,
    CELL_TEXT,
} cell_class;

/// `text` has a decimal point, if any.
cell_class svs__classify(svs_span text);
/// The same with the grid's own decimal mark; a number is rewritten with a point.
cell_class svs__classify_cell(const table_load *load, svs_span *text,
                              char room[static NUMBER_TEXT_ROOM]);
/// Sets `comma_decimals` and `point_decimals`.
void svs__find_decimal_marks(table_load *load, const table_grid *grid);
/// Whether a column of floats has nothing but numbers like 1.234, where the other mark is in use.
bool svs__mark_in_doubt(const table_load *load, const table_grid *grid, const grid_column *column);
/// Rewrites a number with a point and no grouping. Other text stays as it is. Fails with
/// SVS_MISMATCH if it could mean two numbers.
[[nodiscard]] svs_status svs__standard_number(const table_load *load, svs_span *text,
                                              char room[static NUMBER_TEXT_ROOM], svs_error *error);
/// Whether text that is no number was meant as one, stands for a missing one, or as an id heads a
/// row of totals. A zero byte follows `text`.
bool svs__is_slip(svs_span text, bool is_id);
void svs__refuse_slips(table_load *load, int32_t column, bool is_id);
/// Among ids that are text, "total" may be one.
void svs__mention_totals(table_load *load, int32_t column);
void svs__mention_stray(table_load *load, int32_t column, size_t row, bool is_id);
[[nodiscard]] svs_status svs__infer_type(table_load *load, plan_node *node);
/// Fails for an id whose digits a spreadsheet has cut.
[[nodiscard]] svs_status svs__check_whole_id(svs_span text, svs_error *error);

/// Fills a blank value from one cell's text. Errors go to `load->fill.error`.
[[nodiscard]] svs_status svs__fill_from_cell(table_load *load, svs_span text, bool is_date,
                                             svs_value blank);

typedef struct cell_pieces {
    const char *next, *end;
    char separator;
} cell_pieces;

/// The elements of a list that is written in one cell.
cell_pieces svs__list_pieces(const table_load *load, svs_span text, const svs_type *element);
bool svs__next_piece(cell_pieces *pieces, svs_span *piece);
[[nodiscard]] svs_status svs__fill_from_piece(table_load *load, svs_span piece, bool is_date,
                                              svs_value blank);
/// Defaults the rest of an array, checks a map's keys, and ends the writing.
[[nodiscard]] svs_status svs__end_list(table_load *load, sequence *list, size_t filled,
                                       svs_status status);

/// Fills a blank value from the node's cells in the grid's rows from `first` up to `end`.
[[nodiscard]] svs_status svs__fill_node(table_load *load, plan_node *node, size_t first, size_t end,
                                        svs_value blank);
/// Matches the node's children to its type.
[[nodiscard]] svs_status svs__bind_node(table_load *load, plan_node *node, const svs_type *type);
bool svs__node_is_empty(const table_load *load, const plan_node *node, size_t first, size_t end);
[[nodiscard]] svs_status svs__assemble(table_load *load);

/// Checks a value that came from a cell, and notes the rows that it refers to.
[[nodiscard]] svs_status svs__check_cell(table_load *load, const svs_field *checks, svs_value value,
                                         size_t row, int32_t column);
/// Records a failure of the value layer as a cell's fault, and passes on any other.
[[nodiscard]] svs_status svs__blame_cell(table_load *load, svs_status status, size_t row,
                                         int32_t column);
/// Indexes the id and the columns that ask for it, and checks what must be unique.
[[nodiscard]] svs_status svs__index_table(table_load *load);
