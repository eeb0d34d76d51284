// Conditions, order and limits over one table.
#include "base/error.h"
#include "formats/csv_write.h"
#include "schema/names.h"
#include "table/load.h"

enum { MOST_SORT_COLUMNS = 8 };

typedef struct row_order {
    const svs_table *table;
    size_t columns[MOST_SORT_COLUMNS];
    int signs[MOST_SORT_COLUMNS];
    size_t count;
} row_order;

static bool goes_after(const row_order *order, int32_t a, int32_t b) {
    for (size_t i = 0; i < order->count; i++) {
        const svs_any x = svs__datum(svs__table_at(order->table, (size_t)a, order->columns[i]));
        const svs_any y = svs__datum(svs__table_at(order->table, (size_t)b, order->columns[i]));
        const int sign = svs__compare_data(&x, &y) * order->signs[i];
        if (sign) return sign > 0;
    }
    return a > b;
}

/// A merge sort, since qsort takes no context everywhere.
static void sort_rows(const row_order *order, int32_t *rows, size_t count, int32_t *spare) {
    if (count < 2) return;
    const size_t half = count / 2;
    sort_rows(order, rows, half, spare);
    sort_rows(order, rows + half, count - half, spare);
    if (!goes_after(order, rows[half - 1], rows[half])) return;
    memcpy(spare, rows, half * sizeof *rows);
    for (size_t left = 0, right = half; left < half;) {
        const bool from_right = right < count && goes_after(order, spare[left], rows[right]);
        const size_t to = left + right - half;
        rows[to] = from_right ? rows[right++] : spare[left++];
    }
}

bool svs__sort_column(const svs_table *table, size_t column, int32_t *rows) {
    int32_t *spare = svs__allocate_zeroed(&table->allocator, table->row_count / 2, sizeof *spare);
    if (!spare) return false;
    for (size_t row = 0; row < table->row_count; row++) rows[row] = (int32_t)row;
    sort_rows(&(row_order){table, {column}, {1}, 1}, rows, table->row_count, spare);
    svs__release(&table->allocator, spare);
    return true;
}

typedef struct row_test {
    size_t column;
    svs_comparison is;
    svs_any term;
    char room[NUMBER_TEXT_ROOM];
} row_test;

typedef struct selection {
    const svs_table *table;
    const svs_query *query;
    row_test *tests;
    row_order order;
    const int32_t *candidates; ///< Null for every row, in order.
    size_t candidate_count;
    int32_t only;
} selection;

static svs_status column_named(const svs_table *table, svs_span name, size_t *column,
                               svs_error *error) {
    for (int exact = 1; exact >= 0; exact--) {
        for (*column = 0; *column < table->column_count; ++*column) {
            const char *other = table->fields[*column].name;
            if (exact ? strlen(other) == name.size && svs__starts_with(name, other)
                      : svs__same_name(other, name)) {
                return SVS_OK;
            }
        }
    }
    return svs_fail(error, SVS_ABSENT, "there is no column \"%.*s\"", SHOWN(name));
}

static svs_status prepare_test(const svs_table *table, const svs_condition *condition,
                               row_test *test, svs_error *error) {
    if (!condition->column || (uint32_t)condition->is > SVS_CONTAINS) {
        return svs_fail(error, SVS_MISUSE, "a condition needs a column and an svs_comparison");
    }
    TRY(column_named(table, svs__span_of(condition->column), &test->column, error));
    test->is = condition->is;
    const svs_type *type = svs__without_optional(table->columns[test->column].type);
    const bool in_list = test->is == SVS_CONTAINS && svs__is_sequence(type->kind);
    if (in_list) type = type->element;
    if (!svs__is_comparable(type) || (test->is == SVS_CONTAINS && !in_list &&
                                      type->kind != SVS_STRING && type->kind != SVS_FLAGS)) {
        return svs_fail(error, SVS_MISUSE, "column \"%s\" cannot be compared in this way",
                        condition->column);
    }
    // As text, 90 is greater than 500.
    if (type->kind == SVS_STRING && !condition->term.text && test->is >= SVS_LESS &&
        test->is <= SVS_AT_LEAST) {
        return svs_fail(
            error, SVS_MISMATCH,
            "column \"%s\" holds text, which is neither less nor greater than a number; "
            "declare its type to find the cells that are no numbers",
            condition->column);
    }
    if (svs__term_datum(type, condition->term, test->room, &test->term)) return SVS_OK;
    char label[64];
    return svs_fail(error, SVS_MISMATCH, "column \"%s\" holds %s, which \"%s\" is not",
                    condition->column, svs__type_label(type, label), condition->term.text);
}

static svs_status prepare_order(const char *list, row_order *order, svs_error *error) {
    for (svs_span name; svs__next_name(&list, &name); order->count++) {
        if (order->count == MOST_SORT_COLUMNS) {
            return svs_fail(error, SVS_MISUSE, "at most 8 columns can give the order");
        }
        const size_t minus = svs__starts_with(name, "-");
        name = (svs_span){(const char *)name.data + minus, name.size - minus};
        order->signs[order->count] = minus ? -1 : 1;
        TRY(column_named(order->table, name, &order->columns[order->count], error));
        if (!svs__is_comparable(order->table->columns[order->columns[order->count]].type)) {
            return svs_fail(error, SVS_MISUSE, "column \"%.*s\" has no order", SHOWN(name));
        }
    }
    return SVS_OK;
}

static bool contains(svs_value cell, const svs_any *term) {
    cell = svs__cell_content(cell);
    sequence list;
    if (cell.type && svs__is_sequence(cell.type->kind) &&
        svs__read_sequence(cell, &list, nullptr) == SVS_OK) {
        bool found = false;
        for (size_t i = 0; i < list.count && !found; i++) {
            const svs_any element = svs__datum(svs__element(&list, i));
            found = svs__compare_data(&element, term) == 0;
        }
        svs__end_reading(&list);
        return found;
    }
    const svs_any whole = svs__datum(cell);
    if (whole.kind != term->kind || whole.kind == SVS_ANY_NULL) return false;
    if (whole.kind == SVS_ANY_INT) return (whole.integer & term->integer) == term->integer;
    for (size_t at = 0; at + term->text.size <= whole.text.size; at++) {
        if (memcmp(whole.text.data + at, term->text.data, term->text.size) == 0) return true;
    }
    return false;
}

static bool passes(const svs_table *table, const row_test *test, size_t row) {
    const svs_value cell = svs__table_at(table, row, test->column);
    if (test->is == SVS_CONTAINS) return contains(cell, &test->term);
    const svs_any datum = svs__datum(cell);
    const int sign = svs__compare_data(&datum, &test->term);
    if (test->is <= SVS_NOT_EQUAL) return (sign == 0) == (test->is == SVS_EQUAL);
    if (datum.kind == SVS_ANY_NULL) return false;
    if (sign == 0) return test->is == SVS_AT_MOST || test->is == SVS_AT_LEAST;
    return (sign < 0) == (test->is <= SVS_AT_MOST);
}

/// How many of the column's sorted cells are less than the term, or with `or_equal` no greater.
static size_t count_below(const svs_table *table, const row_test *test, bool or_equal) {
    const int32_t *sorted = table->columns[test->column].sorted;
    size_t low = 0;
    for (size_t high = table->row_count; low < high;) {
        const size_t middle = low + ((high - low) / 2);
        const svs_any cell = svs__datum(svs__table_at(table, (size_t)sorted[middle], test->column));
        if (svs__compare_data(&cell, &test->term) < (int)or_equal) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

/// Takes the shortest stretch of an index that the conditions leave.
static void narrow(selection *s) {
    const svs_table *table = s->table;
    const row_test *end = s->tests + s->query->where_count;
    for (const row_test *test = s->tests; test < end; test++) {
        if (test->is == SVS_EQUAL && table->key.count == 1 && !table->faulty &&
            (size_t)table->key.columns[0] == test->column) {
            s->only = svs__find_row(table, &table->key, &test->term);
            s->candidates = &s->only;
            s->candidate_count = s->only >= 0;
            return;
        }
        if (!table->columns[test->column].sorted) continue;
        size_t low = 0;
        size_t high = table->row_count;
        for (const row_test *t = s->tests; t < end; t++) {
            if (t->column != test->column || t->is == SVS_NOT_EQUAL || t->is == SVS_CONTAINS)
                continue;
            if (t->is == SVS_EQUAL || t->is >= SVS_GREATER) {
                low = svs__max(low, count_below(table, t, t->is == SVS_GREATER));
            }
            if (t->is <= SVS_AT_MOST)
                high = svs__min(high, count_below(table, t, t->is != SVS_LESS));
        }
        const size_t count = high > low ? high - low : 0;
        if (count >= s->candidate_count) continue;
        s->candidates = table->columns[test->column].sorted + low;
        s->candidate_count = count;
    }
}

static bool is_selected(const selection *s, int32_t row) {
    for (size_t i = 0; i < s->query->where_count; i++) {
        if (!passes(s->table, &s->tests[i], (size_t)row)) return false;
    }
    return !s->query->keep || s->query->keep(s->query->context, s->table, row);
}

static svs_status run_selection(selection *s, int32_t *rows, size_t limit, int32_t *count,
                                svs_error *error) {
    const svs_query *query = s->query;
    for (size_t i = 0; i < query->where_count; i++) {
        TRY(prepare_test(s->table, &query->where[i], &s->tests[i], error));
    }
    TRY(prepare_order(query->order_by, &s->order, error));
    narrow(s);

    // Without sorting the search ends at the limit. With it, only the best rows are kept: whenever
    // there are twice as many as wanted, the worse half goes.
    const size_t offset = (size_t)query->offset;
    const size_t wanted = rows ? svs__min(offset + limit, s->candidate_count) : s->candidate_count;
    const bool sorts = rows && (s->order.count || s->candidates);
    const size_t room = svs__min((2 * wanted) + 1, s->candidate_count);
    int32_t *found = svs__allocate_zeroed(&s->table->allocator, room + (room / 2), sizeof *found);
    if (!found) return svs__no_memory(error);
    size_t total = 0;
    bool cut = false;
    for (size_t i = 0; wanted && i < s->candidate_count && (sorts || total < wanted); i++) {
        const int32_t row = s->candidates ? s->candidates[i] : (int32_t)i;
        if ((cut && goes_after(&s->order, row, found[wanted - 1])) || !is_selected(s, row))
            continue;
        found[total++] = row;
        if (total <= 2 * wanted) continue;
        sort_rows(&s->order, found, total, found + room);
        total = wanted;
        cut = true;
    }
    if (sorts) sort_rows(&s->order, found, total, found + room);
    total = svs__min(total, wanted);
    *count = total > offset ? (int32_t)(total - offset) : 0;
    if (rows && *count) memcpy(rows, found + offset, (size_t)*count * sizeof *rows);
    svs__release(&s->table->allocator, found);
    return SVS_OK;
}

svs_status svs_table_select(const svs_table *table, const svs_query *query, int32_t *rows,
                            int32_t limit, int32_t *count, svs_error *error) {
    static const svs_query everything = {};
    if (!query) query = &everything;
    if (!table || !count || limit < 0 || query->offset < 0 ||
        (query->where_count && !query->where)) {
        return svs_fail(error, SVS_MISUSE, "a pointer is null, or the limit or offset is negative");
    }
    selection s = {table, query, .order = {.table = table}, .candidate_count = table->row_count};
    s.tests = svs__allocate_zeroed(&table->allocator, query->where_count, sizeof *s.tests);
    if (!s.tests) return svs__no_memory(error);
    const svs_status status = run_selection(&s, rows, (size_t)limit, count, error);
    svs__release(&table->allocator, s.tests);
    return svs__in_file(status, table->grid.file, error);
}
