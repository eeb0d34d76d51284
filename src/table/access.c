// Reading a loaded table.
#include "base/bytes.h"
#include "base/error.h"
#include "formats/csv_write.h"
#include "table/load.h"

svs_table *svs_table_retain(const svs_table *table) {
    svs_table *shared = (svs_table *)table;
    if (shared) atomic_fetch_add_explicit(&shared->holders, 1, memory_order_relaxed);
    return shared;
}

void svs_table_release(svs_table *table) {
    if (!table || atomic_fetch_sub_explicit(&table->holders, 1, memory_order_acq_rel) != 1) return;
    for (size_t row = 0; row < table->constructed; row++) {
        const svs_type *type = table->all.type->element;
        svs__destroy((svs_value){.type = type, .data = table->structs + (row * type->size)},
                     svs_arena_allocator(table->arena));
    }
    const svs_allocator allocator = table->allocator;
    svs__map_free(&table->renamed);
    svs__release(&allocator, table->references.items);
    svs_arena_destroy(table->cell_arena);
    svs_arena_destroy(table->arena);
    svs__release(&allocator, table);
}

const char *svs_table_name(const svs_table *table) { return table ? table->name : ""; }
int32_t svs_table_row_count(const svs_table *table) {
    return table ? (int32_t)table->row_count : 0;
}

int32_t svs_table_column_count(const svs_table *table) {
    return table ? (int32_t)table->column_count : 0;
}

static int32_t find_column(const svs_table *table, svs_span name) {
    const map_entry *entry = svs__map_find(&table->names, name.data, name.size);
    if (entry) return (int32_t)entry->number;
    for (size_t i = 0; i < table->column_count; i++) {
        if (svs__same_name(table->fields[i].name, name)) return (int32_t)i;
    }
    return -1;
}

int32_t svs_table_column(const svs_table *table, const char *name) {
    return table && name ? find_column(table, svs__span_of(name)) : -1;
}

const svs_field *svs_table_field(const svs_table *table, int32_t column) {
    return table && (size_t)column < table->column_count ? &table->fields[column] : nullptr;
}

int32_t svs_table_key_column(const svs_table *table, int32_t part) {
    return table && (size_t)part < table->key.count ? table->key.columns[part] : -1;
}

static inline svs_value cell_at(const svs_table *table, int32_t row, int32_t column) {
    if (!table || (size_t)row >= table->row_count || (size_t)column >= table->column_count) {
        return (svs_value){};
    }
    const svs_value cell = svs__table_at(table, (size_t)row, (size_t)column);
    return cell.type->kind == SVS_OPTIONAL ? svs__cell_content(cell) : cell;
}

svs_value svs_table_cell(const svs_table *table, int32_t row, int32_t column) {
    return cell_at(table, row, column);
}

/// One odd cell makes an undeclared column text, which must not hide the numbers in the others.
static svs_any number_in(const svs_table *table, svs_value cell) {
    const svs_any datum = svs__datum(cell);
    if (datum.kind != SVS_ANY_STRING) return datum;
    const svs_span text = {datum.text.data, datum.text.size};
    svs_any number = {SVS_ANY_INT, .integer = 0};
    const cell_class kind = svs__classify(text);
    if (kind == CELL_INTEGER && svs__parse_i64(text.data, text.size, &number.integer))
        return number;
    number.kind = SVS_ANY_FLOAT;
    plain_number plain;
    if (svs__read_plain_number(text, svs__likely_decimal(&table->grid), &plain)) {
        number.real = svs__plain_to_f64(plain);
        return number;
    }
    const bool is_float = kind == CELL_FLOAT || kind == CELL_NOISY_INTEGER;
    return is_float && svs__parse_f64(text.data, text.size, &number.real) ? number : datum;
}

int64_t svs_table_int(const svs_table *table, int32_t row, int32_t column, int64_t otherwise) {
    const svs_value cell = cell_at(table, row, column);
    if (cell.type && cell.type->kind == SVS_I32) return *(const int32_t *)cell.data;
    const svs_any datum = number_in(table, cell);
    if (datum.kind == SVS_ANY_FLOAT && datum.real >= -0x1p63 && datum.real < 0x1p63 &&
        datum.real == (double)(int64_t)datum.real) {
        return (int64_t)datum.real;
    }
    return datum.kind == SVS_ANY_INT ? datum.integer : otherwise;
}

double svs_table_float(const svs_table *table, int32_t row, int32_t column, double otherwise) {
    const svs_any datum = number_in(table, cell_at(table, row, column));
    switch (datum.kind) {
    case SVS_ANY_INT: return (double)datum.integer;
    case SVS_ANY_UINT: return (double)datum.unsigned_integer;
    case SVS_ANY_FLOAT: return datum.real;
    default: return otherwise;
    }
}

bool svs_table_bool(const svs_table *table, int32_t row, int32_t column, bool otherwise) {
    const int64_t number = svs_table_int(table, row, column, -1);
    return number == 0 || number == 1 ? number : otherwise;
}

const char *svs_table_text(const svs_table *table, int32_t row, int32_t column,
                           const char *otherwise) {
    const svs_value cell = cell_at(table, row, column);
    if (cell.type == &svs__cell_string && !table->faulty) return *(const char **)cell.data;
    const svs_any datum = svs__id_datum(cell);
    return datum.kind == SVS_ANY_STRING ? datum.text.data : otherwise;
}

int64_t svs_table_time(const svs_table *table, int32_t row, int32_t column, int64_t otherwise) {
    const char *text = svs_table_text(table, row, column, nullptr);
    if (!text) return svs_table_int(table, row, column, otherwise);
    int64_t seconds;
    return svs__parse_date(svs__span_of(text), &seconds) ? seconds : otherwise;
}

svs_status svs_table_format(const svs_table *table, int32_t row, int32_t column, svs_buffer *out,
                            svs_error *error) {
    if (!table || (size_t)row >= table->row_count || (size_t)column >= table->column_count) {
        return svs_fail(error, SVS_ABSENT, "there is no cell at row %d, column %d", (int)row,
                        (int)column);
    }
    svs_span text;
    svs_buffer holder = {.allocator = out->allocator};
    svs_status status = svs__cell_text(cell_at(table, row, column), &holder, &text, error);
    if (status == SVS_OK) {
        byte_writer writer = svs__writer(out);
        svs__write(&writer, text.data, text.size);
        status = svs__writer_finish(&writer, error);
    }
    svs_buffer_free(&holder);
    return status;
}

svs_status svs_table_get(const svs_table *table, const char *id, const char *column,
                         svs_value *value, svs_error *error) {
    if (!table || !id) return svs_fail(error, SVS_MISUSE, "the table or the id is null");
    const int32_t row = svs_table_find_text(table, id);
    const int32_t at = svs_table_column(table, column);
    if (row >= 0 && (!column || at >= 0)) {
        *value = column ? svs__table_at(table, (size_t)row, (size_t)at)
                        : svs_table_row_value(table, row);
        return SVS_OK;
    }
    if (row >= 0) {
        svs_fail(error, SVS_ABSENT, "there is no column \"%s\"", column);
    } else if (table->key.count) {
        svs_fail(error, SVS_ABSENT, "no row has the id %s", id);
    } else {
        svs_fail(error, SVS_ABSENT, "the table was loaded without an id");
    }
    return svs__in_file(SVS_ABSENT, table->grid.file, error);
}

const void *svs_table_row(const svs_table *table, int32_t row) {
    return table && table->structs ? svs_table_row_value(table, row).data : nullptr;
}

svs_value svs_table_row_value(const svs_table *table, int32_t row) {
    if (!table || (size_t)row >= table->row_count) return (svs_value){};
    const sequence rows = {table->all, table->row_count,
                           table->structs ? table->structs : table->all.data, nullptr};
    return svs__element(&rows, (size_t)row);
}

svs_value svs_table_value(const svs_table *table) { return table ? table->all : (svs_value){}; }

static const char *text_in(const svs_table *table, int32_t row, const char *language) {
    for (size_t size = language ? strlen(language) : 0; size;) {
        const int32_t column = find_column(table, (svs_span){language, size});
        const char *text = svs_table_text(table, row, column, "");
        if (*text) return text;
        while (--size && language[size] != '_' && language[size] != '-') {
        }
    }
    return nullptr;
}

const char *svs_table_translate(const svs_table *table, const char *id, const char *language,
                                const char *fallback) {
    const int32_t row = svs_table_find_text(table, id);
    if (row < 0) return id;
    const char *text = text_in(table, row, language);
    if (!text) text = text_in(table, row, fallback);
    return text ? text : id;
}
