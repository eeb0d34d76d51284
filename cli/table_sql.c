// Copies the tables that a statement names into an SQLite database in memory, and runs it there.
#include "table_sql.h"

#include "output.h"

#include <savestone/json.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>

// A result's column keeps its declared type, so these two come out as they went in.
static const char bool_column[] = "BOOLEAN";
static const char json_column[] = "JSON TEXT";

static exit_status sql_outcome(sqlite3 *db, int result, const char *what) {
    return result == SQLITE_OK ? EXIT_DONE : fail("%s: %s", what, sqlite3_errmsg(db));
}

// ---- Copying tables -----------------------------------------------------------------------------

static const char *declared_type(const svs_type *type) {
    if (type->kind == SVS_OPTIONAL) type = type->element;
    switch (type->kind) {
    case SVS_BOOL: return bool_column;
    case SVS_F32:
    case SVS_F64: return "REAL";
    case SVS_STRING:
    case SVS_BYTES:
    case SVS_ENUM: return "TEXT";
    case SVS_U64: // What is past SQLite's integers stays text, where INTEGER would round it.
    case SVS_ANY: return "";
    default: return type->kind < SVS_U64 ? "INTEGER" : json_column;
    }
}

static exit_status bind_cell(sqlite3_stmt *insert, const svs_table *table, int32_t row,
                             int32_t column, svs_buffer *text) {
    const svs_value cell = svs_table_cell(table, row, column);
    const svs_kind kind = cell.type ? cell.type->kind : 0;
    const int place = column + 1;
    const int64_t whole = kind <= SVS_U64 ? svs_table_int(table, row, column, -1) : -1;
    svs_error error;
    int result;
    if (!cell.type) {
        result = sqlite3_bind_null(insert, place);
    } else if (kind == SVS_BOOL) {
        result = sqlite3_bind_int(insert, place, svs_table_bool(table, row, column, false));
    } else if (kind < SVS_U64 || whole >= 0) {
        result = sqlite3_bind_int64(insert, place, whole);
    } else if (kind == SVS_F64) {
        result = sqlite3_bind_double(insert, place, svs_table_float(table, row, column, 0));
    } else {
        REQUIRE(outcome(*declared_type(cell.type) == *json_column
                            ? svs_json_write(cell, nullptr, text, &error)
                            : svs_table_format(table, row, column, text, &error),
                        &error));
        // An f32 goes by its text, so that the 0.1 in a cell equals the 0.1 in a query.
        result = kind == SVS_F32 ? sqlite3_bind_double(insert, place, strtod(text->data, nullptr))
                                 : sqlite3_bind_text64(insert, place, text->size ? text->data : "",
                                                       text->size, SQLITE_TRANSIENT, SQLITE_UTF8);
    }
    return sql_outcome(sqlite3_db_handle(insert), result, svs_table_name(table));
}

static exit_status insert_rows(sqlite3_stmt *insert, const svs_table *table, svs_buffer *text) {
    for (int32_t row = 0; row < svs_table_row_count(table); row++) {
        for (int32_t column = 0; column < svs_table_column_count(table); column++) {
            REQUIRE(bind_cell(insert, table, row, column, text));
        }
        sqlite3_step(insert);
        REQUIRE(
            sql_outcome(sqlite3_db_handle(insert), sqlite3_reset(insert), svs_table_name(table)));
    }
    return EXIT_DONE;
}

static exit_status copy_table(sqlite3 *db, const char *name, const svs_table *table) {
    const int most = sqlite3_limit(db, SQLITE_LIMIT_COLUMN, -1);
    if (svs_table_column_count(table) > most) {
        return fail("%s has more than the %d columns that SQL can query; use `table cat`", name,
                    most);
    }
    sqlite3_str *creation = sqlite3_str_new(db);
    sqlite3_str *insertion = sqlite3_str_new(db);
    sqlite3_str_appendf(creation, "CREATE TABLE \"%w\" (", name);
    sqlite3_str_appendf(insertion, "INSERT INTO \"%w\" VALUES (", name);
    for (int32_t i = 0, count = svs_table_column_count(table); i < count; i++) {
        const svs_field *field = svs_table_field(table, i);
        const char end = i + 1 < count ? ',' : ')';
        sqlite3_str_appendf(creation, "\"%w\" %s%c", field->name, declared_type(field->type), end);
        sqlite3_str_appendf(insertion, "?%c", end);
    }
    char *create_sql = allocated(sqlite3_str_finish(creation));
    char *insert_sql = allocated(sqlite3_str_finish(insertion));
    sqlite3_stmt *insert = nullptr;
    int result = sqlite3_exec(db, create_sql, nullptr, nullptr, nullptr);
    if (result == SQLITE_OK) result = sqlite3_prepare_v2(db, insert_sql, -1, &insert, nullptr);
    svs_buffer text = {};
    exit_status status = sql_outcome(db, result, name);
    if (status == EXIT_DONE) status = insert_rows(insert, table, &text);
    svs_buffer_free(&text);
    sqlite3_finalize(insert);
    sqlite3_free(create_sql);
    sqlite3_free(insert_sql);
    return status;
}

static bool is_word_character(char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

static bool mentions(const char *sql, const char *name) {
    // A quote would be doubled in the statement.
    if (!*name || strpbrk(name, "\"'`")) return true;
    for (const char *at = sql; (at = strcasestr(at, name)); at++) {
        if ((at == sql || !is_word_character(at[-1])) && !is_word_character(at[strlen(name)])) {
            return true;
        }
    }
    return false;
}

// A table that fails to load is left out: its name may have been that of a column.
static exit_status copy_tables(sqlite3 *db, svs_tables *tables, const char *sql) {
    const bool wants_all = mentions(sql, "sqlite_schema") || mentions(sql, "sqlite_master");
    for (size_t i = 0; i < svs_tables_count(tables); i++) {
        const char *name = svs_tables_name(tables, i);
        if (!wants_all && !mentions(sql, name)) continue;
        progress("Loading %s", name);
        svs_table *table = svs_tables_get(tables, name, nullptr);
        const exit_status status = table ? copy_table(db, name, table) : EXIT_DONE;
        svs_table_release(table);
        REQUIRE(status);
    }
    return EXIT_DONE;
}

// ---- Printing results ---------------------------------------------------------------------------

/// What one cell of a result views.
typedef struct sql_cell {
    union {
        bool boolean;
        int64_t integer;
        double real;
        svs_text text;
    };
    svs_any parsed;
} sql_cell;

static svs_value view_result(sqlite3_stmt *query, int column, sql_cell *cell,
                             const svs_read_options *reading) {
    const char *declared = sqlite3_column_decltype(query, column);
    if (!declared) declared = "";
    svs_kind kind = SVS_STRING;
    switch (sqlite3_column_type(query, column)) {
    case SQLITE_NULL: return (svs_value){};
    case SQLITE_FLOAT:
        cell->real = sqlite3_column_double(query, column);
        return (svs_value){svs_basic_type(SVS_F64), cell, 0};
    case SQLITE_INTEGER:
        cell->integer = sqlite3_column_int64(query, column);
        kind =
            strcmp(declared, bool_column) == 0 && (uint64_t)cell->integer < 2 ? SVS_BOOL : SVS_I64;
        if (kind == SVS_BOOL) cell->boolean = cell->integer == 1;
        return (svs_value){svs_basic_type(kind), cell, 0};
    case SQLITE_BLOB: kind = SVS_BYTES; break;
    default: break;
    }
    cell->text.data = allocated((void *)sqlite3_column_text(query, column));
    cell->text.size = (size_t)sqlite3_column_bytes(query, column);
    const svs_value parsed = {svs_basic_type(SVS_ANY), &cell->parsed, 0};
    const svs_span json = {cell->text.data, cell->text.size};
    const bool is_json = strcmp(declared, json_column) == 0 &&
                         svs_json_read(json, parsed, reading, nullptr) == SVS_OK;
    return is_json ? parsed : (svs_value){svs_basic_type(kind), cell, 0};
}

// A join may give two columns one name, which JSON cannot hold: the second becomes `name_2`.
static char *distinct_name(const char *name, char *const *earlier, size_t count) {
    char *distinct = allocated(sqlite3_mprintf("%s", name));
    for (int number = 2;; number++) {
        size_t i = 0;
        while (i < count && strcmp(earlier[i], distinct) != 0) i++;
        if (i == count) return distinct;
        sqlite3_free(distinct);
        distinct = allocated(sqlite3_mprintf("%s_%d", name, number));
    }
}

static exit_status print_results(sqlite3_stmt *query, row_format format) {
    const size_t count = (size_t)sqlite3_column_count(query);
    char **names = allocated(calloc(count, sizeof(char *)));
    sql_cell *cells = allocated(calloc(count, sizeof *cells));
    svs_value *values = allocated(calloc(count, sizeof *values));
    svs_arena *arena = allocated(svs_arena_create(nullptr));
    const svs_read_options reading = {.allocator = svs_arena_allocator(arena)};
    for (size_t i = 0; i < count; i++) {
        names[i] = distinct_name(sqlite3_column_name(query, (int)i), names, i);
    }
    row_printer printer = {.format = format, .names = (const char *const *)names, .columns = count};
    exit_status status = EXIT_DONE;
    progress("Running the query");
    while (status == EXIT_DONE && !ferror(stdout) && sqlite3_step(query) == SQLITE_ROW) {
        for (size_t i = 0; i < count; i++)
            values[i] = view_result(query, (int)i, &cells[i], &reading);
        status = print_row(&printer, values);
        svs_arena_reset(arena);
    }
    if (status == EXIT_DONE)
        status = sql_outcome(sqlite3_db_handle(query), sqlite3_reset(query), "SQL");
    status = finish_rows(&printer, status);
    for (size_t i = 0; i < count; i++) sqlite3_free(names[i]);
    free(names);
    free(cells);
    free(values);
    svs_arena_destroy(arena);
    return status;
}

// ---- Running a statement ------------------------------------------------------------------------

// Some pragmas act as soon as they are compiled, so this cannot wait for sqlite3_stmt_readonly.
static int authorize(void *, int action, const char *name, const char *, const char *,
                     const char *) {
    if (action == SQLITE_PRAGMA)
        return sqlite3_stricmp(name, "table_info") ? SQLITE_DENY : SQLITE_OK;
    return action == SQLITE_ATTACH || action == SQLITE_DETACH ? SQLITE_DENY : SQLITE_OK;
}

static exit_status refuse_change(void) {
    return fail("SQL: give one SELECT statement; a query cannot change tables or open other files");
}

static exit_status explain_missing_table(svs_tables *tables, svs_report *report,
                                         const char *wanted) {
    sqlite3_str *names = sqlite3_str_new(nullptr);
    for (size_t i = 0; i < svs_tables_count(tables); i++) {
        const char *name = svs_tables_name(tables, i);
        if (i < 50) sqlite3_str_appendf(names, i ? ", \"%w\"" : "\"%w\"", name);
        if (i == 50) sqlite3_str_appendall(names, " and more");
        if (sqlite3_stricmp(name, wanted) != 0) continue;
        sqlite3_free(sqlite3_str_finish(names));
        svs_error error = {};
        svs_table_release(svs_tables_get(tables, name, &error));
        table_outcome(error.status, report, &error);
        return fail("the table \"%s\" cannot be queried until it loads", name);
    }
    char *list = sqlite3_str_finish(names);
    fail("SQL: no such table: %s; the tables are %s", wanted, list);
    sqlite3_free(list);
    return EXIT_FAULT;
}

static exit_status explain_failure(sqlite3 *db, svs_tables *tables, svs_report *report,
                                   const char *sql) {
    static const char no_table[] = "no such table: ";
    const char *message = sqlite3_errmsg(db);
    if (sqlite3_errcode(db) == SQLITE_AUTH) return refuse_change();
    if (strncmp(message, no_table, strlen(no_table)) == 0) {
        return explain_missing_table(tables, report, message + strlen(no_table));
    }
    if (!strstr(message, "no such column")) return fail("SQL: %s", message);
    return fail("SQL: %s; %s", message,
                strchr(sql, '"') ? "text goes in 'single quotes', and names in \"double quotes\""
                                 : "`PRAGMA table_info(TABLE)` lists the columns");
}

static exit_status run_statement(sqlite3 *db, svs_tables *tables, svs_report *report,
                                 const char *sql, row_format format) {
    REQUIRE(sql_outcome(db, sqlite3_exec(db, "BEGIN", nullptr, nullptr, nullptr), "SQL"));
    REQUIRE(copy_tables(db, tables, sql));
    REQUIRE(sql_outcome(db, sqlite3_exec(db, "COMMIT", nullptr, nullptr, nullptr), "SQL"));
    sqlite3_set_authorizer(db, authorize, nullptr);
    sqlite3_stmt *query;
    sqlite3_stmt *another;
    const char *rest;
    if (sqlite3_prepare_v2(db, sql, -1, &query, &rest) != SQLITE_OK) {
        return explain_failure(db, tables, report, sql);
    }
    const bool is_alone =
        sqlite3_prepare_v2(db, rest, -1, &another, nullptr) == SQLITE_OK && !another;
    const bool only_reads = query && sqlite3_stmt_readonly(query) && sqlite3_column_count(query);
    if (is_alone && only_reads) print_report(report);
    const exit_status status =
        is_alone && only_reads ? print_results(query, format) : refuse_change();
    sqlite3_finalize(another);
    sqlite3_finalize(query);
    return status;
}

exit_status run_sql(svs_tables *tables, svs_report *report, const char *sql, row_format format) {
    sqlite3 *db;
    const int result =
        sqlite3_open_v2(":memory:", &db, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
    exit_status status = sql_outcome(db, result, "SQL");
    if (status == EXIT_DONE) {
        // Otherwise a misspelt "name" in double quotes would silently be taken for text.
        sqlite3_db_config(db, SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
        sqlite3_db_config(db, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
        sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, nullptr);
        sqlite3_db_config(db, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, nullptr);
        sqlite3_limit(db, SQLITE_LIMIT_ATTACHED, 0);
        status = run_statement(db, tables, report, sql, format);
    }
    sqlite3_close(db);
    return status;
}
