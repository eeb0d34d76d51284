/// One table, loaded straight from a designer's CSV, TSV or xlsx file.
///
///     svs_error error;
///     svs_table *items = svs_table_load("tables/items.csv", nullptr, &error);
///     if (!items) return puts(error.message);
///     const int32_t row = svs_table_find(items, 10011);
///     puts(svs_table_text(items, row, svs_table_column(items, "name"), "no such item"));
///     svs_table_release(items);
///
/// With `.type = SVS_TYPE(Item)` the rows are the game's own structs: see svs_table_row.
/// A table never changes, so any thread may read it. Rows and columns count from 0, and -1 means
/// none; every function accepts that, and any other number that is out of range. Pointers into a
/// table last as long as it does. For a folder of tables, see <savestone/tables.h>.
#ifndef SAVESTONE_TABLE_H
#define SAVESTONE_TABLE_H

#include <savestone/value.h>

typedef struct svs_table svs_table;

// ---- Loading ------------------------------------------------------------------------------------

/// Reads workbooks. svs_xlsx_reader() in <savestone/xlsx.h> gives one.
typedef struct svs_workbook_reader svs_workbook_reader;

/// Where files come from when they are not on a disk, such as an Android app's archive. A set of
/// tables calls these from its worker, never two at a time.
typedef struct svs_files {
    /// Sets `*bytes` to a whole file, or fails with SVS_ABSENT if there is none.
    svs_status (*read)(void *context, const char *path, svs_span *bytes, svs_error *error);
    /// Optional: called when the bytes from `read` are no longer needed.
    void (*release)(void *context, svs_span bytes);
    /// Optional: calls `found(list, name)` for each file in a folder.
    svs_status (*list)(void *context, const char *folder,
                       void (*found)(void *list, const char *name), void *list, svs_error *error);
    /// Optional: a number that changes when the file does, or 0 if there is no such file. Without
    /// it, a reload reads each file to see whether it changed.
    uint64_t (*stamp)(void *context, const char *path);
    void *context;
} svs_files;

/// What a column holds, said outside the file. Values are written as they would be in a cell.
typedef struct svs_column_rule {
    const char *name;
    /// As in a types row: "int", "float?", "date", "enum(low|high)", "list<{item:int,count:int}>".
    const char *type;
    const char *initial; ///< For an empty cell.
    const char *min;
    const char *max;
    const char *row_of; ///< The table whose ids this column, or each of its elements, holds.
    const char *none;   ///< The id that means "no row".
    bool required;
    bool unique;
    bool indexed; ///< Keeps the column sorted, so that queries on it need not look at every row.
    const void *reserved[2];
} svs_column_rule;

typedef struct svs_table_options {
    /// The struct that each row becomes. Columns match fields by name, ignoring case, spaces and
    /// underscores. Without it, types come from `columns`, the types row, or the cells.
    const svs_type *type;
    /// The id's column, or several separated by commas, or "-" for a table that has no id.
    /// Default: the column named `id` in any case, else the first.
    const char *key;
    /// A name such as "gbk", "shift_jis" or "windows-1252". Default: by the byte-order mark, else
    /// UTF-8. A name that contradicts the mark is an error.
    const char *encoding;
    /// A workbook's sheet, or several separated by commas, or "*" for all. It is needed if
    /// several sheets are tables and none is named like the file.
    const char *sheet;
    /// Presets the layout: "plain", "luban", "bakingsheet", "gameframework" (or "starforce"),
    /// "unreal", "godot" or "tabtoy".
    const char *dialect;
    const char *comment; ///< Rows, columns and sheets that start with this are left out.
    uint32_t names_row;  ///< From 1. Default: the first row that is not empty or a title.
    uint32_t types_row;  ///< Default: none.
    uint32_t data_row;   ///< Default: the row after those two.
    char separator;      ///< Default: whichever of , ; | and tab the header uses.
    char decimal;        ///< '.' or ','. Default: worked out from the separator and the cells.
    bool continuation;   ///< A row with an empty id adds to the lists of the row above.
    bool constants;      ///< Each row is a name and a value; they become the columns of one row.
    bool text;           ///< Every cell stays text as written, with no id, types or checks.
    bool subset;         ///< Columns that `type` has no field for are left out, instead of a fault.
    /// Gives the table even if it has faults, for an editor to show. Faulty cells read as zero.
    bool keep_faulty;

    const svs_column_rule *columns;
    size_t column_count;

    uint32_t most_rows;    ///< Default 16,777,216.
    uint32_t most_columns; ///< Default 16,384.
    svs_limits limits;     ///< `bytes` bounds the file, and the table's memory.

    /// Receives every fault, and warnings. The svs_error holds only the first fault.
    svs_report *report;
    const svs_workbook_reader *workbooks; ///< Without it, an xlsx file is SVS_UNSUPPORTED.
    const svs_files *files;               ///< Default: the disk.
    const svs_allocator *allocator;
    const void *reserved[4];
} svs_table_options;

/// Fails with SVS_ABSENT if there is no such file, SVS_SYNTAX if it is malformed or empty, and
/// SVS_MISMATCH if a cell fails a check. Whether it is a workbook is told from its bytes.
SVS_CHECKED_API svs_table *svs_table_load(const char *path, const svs_table_options *options,
                                          svs_error *error);
/// The same for a file's bytes, which are not needed afterwards. `file` is for messages.
SVS_CHECKED_API svs_table *svs_table_parse(const void *bytes, size_t size, const char *file,
                                           const svs_table_options *options, svs_error *error);

/// Adds a holder, and returns `table`. Each holder releases it once, on any thread.
SVS_API svs_table *svs_table_retain(const svs_table *table);
SVS_API void svs_table_release(svs_table *table);

// ---- Shape --------------------------------------------------------------------------------------

/// Its name in its set, or else its file's name without the folder and the extension.
SVS_API const char *svs_table_name(const svs_table *table);
SVS_API int32_t svs_table_row_count(const svs_table *table);
SVS_API int32_t svs_table_column_count(const svs_table *table);
/// The column with this name, or -1. An exact match is preferred to one that ignores case.
SVS_API int32_t svs_table_column(const svs_table *table, const char *name);
/// A column's name, type and checks. An inferred column of numbers or booleans that has empty cells
/// is an SVS_OPTIONAL.
SVS_API const svs_field *svs_table_field(const svs_table *table, int32_t column);
/// The column that is part number `part` of the id, or -1 past the last.
SVS_API int32_t svs_table_key_column(const svs_table *table, int32_t part);

// ---- Finding rows -------------------------------------------------------------------------------

/// A value to look for: `text` as it would be written in a cell, or if that is null, `number`.
typedef struct svs_term {
    const char *text;
    double number;
} svs_term;

/// The row with this id, or -1.
SVS_API int32_t svs_table_find(const svs_table *table, int64_t id);
/// The same for an id of any type. The parts of a composite id are separated by commas.
SVS_API int32_t svs_table_find_text(const svs_table *table, const char *id);
SVS_API int32_t svs_table_find_key(const svs_table *table, const svs_term *parts, size_t count);

typedef enum svs_comparison : int32_t {
    SVS_EQUAL = 0,
    SVS_NOT_EQUAL = 1,
    SVS_LESS = 2,
    SVS_AT_MOST = 3,
    SVS_GREATER = 4,
    SVS_AT_LEAST = 5,
    SVS_CONTAINS = 6, ///< Text that has the term in it, a list with such an element, or flags.
} svs_comparison;

/// An empty cell equals the text "", and is neither less nor greater than a number.
typedef struct svs_condition {
    const char *column;
    svs_comparison is;
    svs_term term;
} svs_condition;

typedef struct svs_query {
    const svs_condition *where; ///< All must hold.
    size_t where_count;
    /// Columns separated by commas, each with a `-` in front for descending order: "-price,name".
    /// Ties keep the order of the file.
    const char *order_by;
    /// Optional: a further condition, in code.
    bool (*keep)(void *context, const svs_table *table, int32_t row);
    void *context;
    int32_t offset;
    const void *reserved[2];
} svs_query;

/// Writes the first `limit` matching rows to `rows`, and their number to `*count`. If `rows` is
/// null, it counts all of them instead.
SVS_CHECKED_API svs_status svs_table_select(const svs_table *table, const svs_query *query,
                                            int32_t *rows, int32_t limit, int32_t *count,
                                            svs_error *error);

// ---- Reading cells ------------------------------------------------------------------------------

/// Each of these gives `otherwise` if there is no such cell, it is an empty optional, or it holds
/// something else. An integer reads as a float, 0 and 1 as a bool, an enum as an int or text, and
/// text that is a plain number as that number.
SVS_API int64_t svs_table_int(const svs_table *table, int32_t row, int32_t column,
                              int64_t otherwise);
SVS_API double svs_table_float(const svs_table *table, int32_t row, int32_t column,
                               double otherwise);
SVS_API bool svs_table_bool(const svs_table *table, int32_t row, int32_t column, bool otherwise);
SVS_API const char *svs_table_text(const svs_table *table, int32_t row, int32_t column,
                                   const char *otherwise);
/// A date, as seconds since 1970 in UTC.
SVS_API int64_t svs_table_time(const svs_table *table, int32_t row, int32_t column,
                               int64_t otherwise);

/// A read-only view of a cell, for svs_copy, svs_at or JSON. An optional is seen through: the type
/// is null if it is empty, or if there is no such cell.
SVS_API svs_value svs_table_cell(const svs_table *table, int32_t row, int32_t column);
/// Any cell as text, with a list or a struct as JSON.
SVS_CHECKED_API svs_status svs_table_format(const svs_table *table, int32_t row, int32_t column,
                                            svs_buffer *out, svs_error *error);

/// `table[id][column]`, or with a null `column` the whole row. Fails with SVS_ABSENT and a message
/// that says which of the two is unknown. Unlike svs_table_cell it keeps an optional.
SVS_CHECKED_API svs_status svs_table_get(const svs_table *table, const char *id, const char *column,
                                         svs_value *value, svs_error *error);

/// The game's struct for a row; the rows are one array. Null if the table was given no `type`.
SVS_API const void *svs_table_row(const svs_table *table, int32_t row);
/// Read-only views of one row as a struct, and of all of them as a list.
SVS_API svs_value svs_table_row_value(const svs_table *table, int32_t row);
SVS_API svs_value svs_table_value(const svs_table *table);

/// In a table with a column for each language, the first text that is not empty among `language`
/// ("pt_BR"), its base ("pt"), `fallback` (which may be null) and its base. Otherwise `id` itself.
SVS_API const char *svs_table_translate(const svs_table *table, const char *id,
                                        const char *language, const char *fallback);

// ---- From cells to the file and back ------------------------------------------------------------

typedef struct svs_place {
    const char *file; ///< For a workbook, followed by the sheet in brackets.
    uint32_t line;    ///< From 1, as in an svs_note; 0 if the cell is not in the file.
    uint32_t column;
    char cell[16]; ///< As a spreadsheet names it: "C14".
} svs_place;

SVS_API svs_place svs_table_place(const svs_table *table, int32_t row, int32_t column);

/// Finds the cell that a fault is about; false if it is about none of this table's rows. `*column`
/// is -1 for a whole row. It also works on the same file loaded with `text`, which shows faulty
/// cells as they were typed.
SVS_API bool svs_table_locate(const svs_table *table, const svs_note *fault, int32_t *row,
                              int32_t *column);

#endif // layer: table
