// What a loaded table is made of.
//
// A load goes from a *grid*, which has the file's own rows and columns, to the table. They differ
// where several of the file's columns make one list or struct, or continuation rows make one row.
#pragma once

#include "base/map.h"
#include "base/memory.h"
#include "value/access.h"
#include "value/number.h"

#include <savestone/table.h>
#include <stdatomic.h>

enum { MOST_KEY_PARTS = 8 };

/// A `char *`, which is what a grid's text is.
extern const svs_type svs__cell_string;

/// How a grid's column holds its cells. Numbers are kept only where no text is lost by that.
typedef enum grid_form : uint8_t { GRID_I32, GRID_I64, GRID_F64, GRID_TEXT } grid_form;

/// The forms that will do for a column.
typedef enum grid_want : uint8_t {
    WANT_TEXT,
    WANT_INTEGERS,
    WANT_F32, ///< Numbers that round to the same f32 by way of an f64.
    WANT_F64,
    WANT_INFERRED,
    WANT_NOTHING,
} grid_want;

typedef struct cell_origin {
    const char *file;
    uint32_t line, record, position;
} cell_origin;

typedef struct grid_column {
    const char *name;  ///< The names of several header rows are joined by ':'.
    const char *type;  ///< From the types row; never null.
    uint32_t position; ///< From 1.
    cell_origin named_at;
    int32_t owner; ///< The table's column that it is part of, or -1.
    bool repeats;  ///< It lies under the same merged name as the column before.
    bool starred;  ///< The header says that it runs over continuation rows.
    grid_want want;
    grid_form form;
    bool lost;            ///< Text turned up after floats, so it must be read again.
    uint32_t decimals;    ///< Bit n: a cell has n decimals.
    uint32_t padded;      ///< Bit n: the last of them is a zero.
    void *cells;          ///< int32_t, int64_t, double or `char *`.
    uint8_t *empty;       ///< For numbers; null if no cell is.
    cell_origin *origins; ///< For each row, if the grid was put together from others.
} grid_column;

/// From `row` on, each row is on the next line.
typedef struct row_run {
    uint32_t row, line, record;
} row_run;

typedef struct table_grid {
    const char *file;
    grid_column *columns;
    size_t count, rows;
    uint32_t names_line;
    char separator;
    char decimal; ///< 0 where either may be meant.
    row_run *runs;
    size_t run_count;
} table_grid;

/// Four places that are compared at once. A row is stored plus one, so that 0 is a free place.
typedef struct key_bucket {
    uint32_t tags[4];
    uint32_t rows[4];
} key_bucket;

typedef struct key_index {
    int32_t columns[MOST_KEY_PARTS];
    size_t count;
    /// For one integer column that spans less than 2^32, `id - least` is the place in `dense`, or
    /// else the whole tag. Otherwise `span` is 0, and a tag is part of a hash.
    int64_t least;
    uint64_t span;
    uint32_t *dense;
    key_bucket *buckets;
    uint64_t bucket_count, seed;
} key_index;

typedef struct table_column {
    const svs_type *type;
    char *data;
    size_t stride;
    int32_t source;  ///< Its first column in the grid, or -1.
    int32_t *sorted; ///< The rows in order, if it is indexed.
} table_column;

/// A cell that names a row of a table.
typedef struct table_reference {
    const char *table;
    svs_any id;
    uint32_t row, column; ///< In the grid.
} table_reference;

struct svs_table {
    atomic_size_t holders;
    svs_allocator allocator;
    svs_arena *arena;
    svs_arena *cell_arena; ///< The grid's arrays; freed early unless the columns are those arrays.
    const char *name;
    size_t row_count, column_count;
    const svs_field *fields;
    table_column *columns;
    hash_map names;
    svs_value all; ///< The list of rows.
    char *structs; ///< The game's, or null.
    size_t constructed;
    key_index key;
    hash_map renamed; ///< From an id's text to the row that had it.
    LIST_OF(table_reference) references;
    table_grid grid;  ///< Only its names and places outlast the load.
    uint32_t *starts; ///< Each row's first row in the grid; null if they are the same.
    bool faulty;
    bool unterminated, cut_short; ///< Its last line has no line break; nor all its cells.
};

static inline svs_value svs__table_at(const svs_table *table, size_t row, size_t column) {
    const table_column *c = &table->columns[column];
    return (svs_value){.type = c->type, .data = c->data + (row * c->stride)};
}

static inline size_t svs__grid_row(const svs_table *table, size_t row) {
    return table->starts ? table->starts[row] : row;
}

static inline svs_span svs__span_of(const char *text) { return (svs_span){text, strlen(text)}; }

static inline bool svs__is_word(svs_span text, const char *word) {
    if (text.size && (*(const char *)text.data | 0x20) != (*word | 0x20)) return false;
    return svs__equals_any_case(text.data, text.size, word);
}

static inline const svs_type *svs__without_optional(const svs_type *type) {
    while (type->kind == SVS_OPTIONAL) type = type->element;
    return type;
}

// ---- places.c -----------------------------------------------------------------------------------

cell_origin svs__cell_origin(const table_grid *grid, size_t row, size_t column);
void svs__name_cell(cell_origin origin, char name[static 16]);
/// Puts the file, the line, the column's name and the cell in front of an error's cause.
void svs__place_error(cell_origin origin, const char *column, svs_error *error);

// ---- datum.c: a cell as something to compare ----------------------------------------------------

/// Bools, enums and flags are integers. What is empty or cannot be compared is null.
svs_any svs__datum(svs_value value);
/// The same, but an enum is its member's name, as it is when another table refers to it.
svs_any svs__id_datum(svs_value value);
/// What `text` means in a column of `type`; false if nothing. A string points into `text`.
bool svs__text_datum(const svs_type *type, svs_span text, svs_any *datum);
bool svs__term_datum(const svs_type *type, svs_term term, char room[static NUMBER_TEXT_ROOM],
                     svs_any *datum);
/// Null comes first, then numbers, then text by its bytes.
int svs__compare_data(const svs_any *a, const svs_any *b);
svs_span svs__datum_text(const svs_any *datum, char room[static NUMBER_TEXT_ROOM]);
bool svs__is_comparable(const svs_type *type);

// ---- index.c, query.c, date.c -------------------------------------------------------------------

int32_t svs__find_row(const svs_table *table, const key_index *index, const svs_any *parts);
/// An id from elsewhere, which may be text where the table has integers, or the reverse.
int32_t svs__find_id(const svs_table *table, const svs_any *id);
[[nodiscard]] bool svs__sort_column(const svs_table *table, size_t column, int32_t *rows);

enum { DATE_TEXT_ROOM = 24 };
/// Reads a date that starts with its year, and maybe a time and a zone.
[[nodiscard]] bool svs__parse_date(svs_span span, int64_t *seconds);
/// As ISO 8601 in UTC, without the time at midnight.
svs_span svs__print_date(int64_t seconds, char room[static DATE_TEXT_ROOM]);
