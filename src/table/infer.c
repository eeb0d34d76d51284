// Types for columns that declare none. A column is numbers or booleans only if every cell is, and
// nothing that was typed is lost by that.
#include "table/load.h"

typedef LIST_OF(plan_node *) node_list;

typedef struct column_census {
    size_t counts[CELL_TEXT + 1];
    size_t empty, long_integers;
    size_t slips;       ///< Among the text.
    size_t commas;      ///< Among the other text: 1,5 may be a number or a list.
    size_t point_zeros; ///< Among the floats: 1001.0
    bool is_id;
    bool wide, past_doubles, padded;
    size_t text_row;
    int32_t text_column;
} column_census;

/// With this many cells of text, the rest need not be looked at.
enum { FEW_STRAYS = 8 };

static void count_cell(const table_load *load, column_census *census, int32_t column, size_t row) {
    svs_span text = svs__span_of(((char **)load->table->grid.columns[column].cells)[row]);
    census->empty += !text.size;
    if (!text.size) return;
    const svs_span written = text;
    char room[NUMBER_TEXT_ROOM];
    const cell_class kind = svs__classify_cell(load, &text, room);
    if (kind == CELL_TEXT) {
        plain_number plain;
        const bool is_slip = svs__is_slip(written, census->is_id);
        census->slips += is_slip;
        census->commas += !is_slip && svs__read_plain_number(written, ',', &plain);
    }
    const bool point_zero = kind == CELL_FLOAT && text.size > 2 && text.size < 18 &&
                            memcmp((const char *)text.data + text.size - 2, ".0", 2) == 0;
    census->point_zeros += point_zero;
    const bool is_first = census->counts[kind]++ == 0;
    int64_t number = 0;
    if ((kind <= CELL_NOISY_INTEGER || point_zero) && text.size > 9) {
        double real = 0;
        if (!svs__parse_i64(text.data, text.size, &number) &&
            svs__parse_f64(text.data, text.size, &real)) {
            number = (int64_t)real + (real < 0 ? -1 : 1);
        }
        census->wide |= number > INT32_MAX || number < INT32_MIN;
        census->past_doubles |= number > INT64_C(1) << 53 || number < -(INT64_C(1) << 53);
        census->long_integers += number >= 100'000'000'000;
    }
    census->padded |= kind == CELL_FLOAT && ((const char *)text.data)[text.size - 1] == '0';
    if (is_first && (kind == CELL_TEXT || (kind == CELL_FLOAT && !census->counts[CELL_TEXT]))) {
        census->text_row = row;
        census->text_column = column;
    }
}

/// Whether two cells are one number with fractions of different lengths, as 1.1 and 1.10 are.
static svs_status find_collision(table_load *load, const grid_column *column, bool *found) {
    hash_map lengths = {.allocator = load->heap};
    bool ok = true;
    for (size_t row = 0; ok && !*found && row < load->table->grid.rows; row++) {
        const char *text = ((char **)column->cells)[row];
        const size_t size = strlen(text);
        const size_t whole = strcspn(text, ".,");
        if (whole == size || strpbrk(text, "eE")) continue;
        size_t trimmed = size;
        while (trimmed > whole + 2 && text[trimmed - 1] == '0') trimmed--;
        bool added;
        map_entry *entry = svs__map_insert(&lengths, text, trimmed, &added);
        ok = entry;
        *found = entry && !added && entry->number != size;
        if (entry) entry->number = size;
    }
    svs__map_free(&lengths);
    return ok ? SVS_OK : svs__no_memory(load->error);
}

static void take_census(const table_load *load, const node_list *leaves, column_census *census) {
    size_t *counts = census->counts;
    for (size_t i = 0; i < leaves->count; i++) {
        for (size_t row = 0;
             row < load->table->grid.rows && counts[CELL_TEXT] - census->slips < FEW_STRAYS;
             row++) {
            count_cell(load, census, leaves->items[i]->column, row);
        }
    }
    // Some exporters write every integer with ".0". Beside any other number, it tells ids apart.
    if (census->is_id && census->point_zeros == counts[CELL_FLOAT] && !counts[CELL_INTEGER]) {
        counts[CELL_INTEGER] = counts[CELL_FLOAT];
        counts[CELL_FLOAT] = 0;
    }
}

static void judge_strays(table_load *load, const node_list *leaves, const column_census *census) {
    const size_t *counts = census->counts;
    const size_t numbers = counts[CELL_INTEGER] + counts[CELL_NOISY_INTEGER] + counts[CELL_FLOAT];
    const size_t strays = counts[CELL_TEXT] + (census->is_id ? counts[CELL_FLOAT] : 0);
    const bool only_slips = census->slips == strays;
    if (!numbers && leaves->items[0]->is_key) svs__mention_totals(load, leaves->items[0]->column);
    if (!strays || !numbers || (numbers < strays && census->slips + census->commas < strays))
        return;
    if (!only_slips || load->dialect->foreign_types) {
        svs__mention_stray(load, census->text_column, census->text_row, census->is_id);
        return;
    }
    for (size_t i = 0; i < leaves->count; i++)
        svs__refuse_slips(load, leaves->items[i]->column, census->is_id);
}

static svs_status infer_cells(table_load *load, const node_list *leaves, const svs_type **type) {
    const table_grid *grid = &load->table->grid;
    const plan_node *first = leaves->items[0];
    *type = &svs__cell_string;
    if (load->options.text || load->dialect->translations || first->column == load->was_column)
        return SVS_OK;
    const bool is_id = first->is_key || first->field.row_of;
    column_census census = {.is_id = is_id};
    const size_t *counts = census.counts;
    take_census(load, leaves, &census);
    judge_strays(load, leaves, &census);
    const size_t integers = counts[CELL_INTEGER] + counts[CELL_NOISY_INTEGER];
    // Among long integers, 1.23457E+17 is one of them that was cut; the fill will say so.
    const bool cut = counts[CELL_CUT_ID] && census.long_integers && !counts[CELL_FLOAT];
    const size_t floats = counts[CELL_FLOAT] + (cut ? 0 : counts[CELL_CUT_ID]);
    if (counts[CELL_TEXT] || !(integers + floats) == !counts[CELL_BOOL]) return SVS_OK;
    bool as_text = floats && (is_id || census.past_doubles);
    for (size_t i = 0; floats && census.padded && i < leaves->count; i++) {
        TRY(find_collision(load, &grid->columns[leaves->items[i]->column], &as_text));
    }
    if (as_text) return SVS_OK;
    const svs_kind integer = census.wide ? SVS_I64 : SVS_I32;
    *type = svs_basic_type(counts[CELL_BOOL] ? SVS_BOOL : floats ? SVS_F64 : integer);
    const bool has_gaps = census.empty && !first->initial && !first->is_key;
    return has_gaps ? svs__wrap_type(load, SVS_OPTIONAL, type) : SVS_OK;
}

static svs_status infer_nodes(table_load *load, const node_list *nodes, const svs_type **type);

/// A field for each name under any of the nodes.
static svs_status infer_struct(table_load *load, const node_list *nodes, const svs_type **type) {
    LIST_OF(node_list) groups = {};
    hash_map places = {.allocator = load->scratch};
    for (size_t i = 0; i < nodes->count; i++) {
        for (size_t j = 0; j < nodes->items[i]->count; j++) {
            plan_node *child = nodes->items[i]->children[j];
            bool added;
            map_entry *place = svs__map_insert(&places, child->name, strlen(child->name), &added);
            if (place && added) place->number = groups.count;
            if (!place || (added && !LIST_PUSH(load->scratch, &groups, (node_list){})) ||
                !LIST_PUSH(load->scratch, &groups.items[place->number], child)) {
                return svs__no_memory(load->error);
            }
        }
    }
    svs_field *fields;
    TAKE(load, kept, fields, groups.count);
    for (size_t i = 0; i < groups.count; i++) {
        fields[i] = groups.items[i].items[0]->field;
        fields[i].name = groups.items[i].items[0]->name;
        TRY(infer_nodes(load, &groups.items[i], &fields[i].type));
    }
    return svs__struct_type(load, fields, groups.count, type);
}

/// One type for all of them. Those that are shaped unlike the first are refused when they are
/// bound.
static svs_status infer_nodes(table_load *load, const node_list *nodes, const svs_type **type) {
    const plan_node *first = nodes->items[0];
    *type = first->field.type;
    if (*type) return SVS_OK;
    node_list alike = {};
    node_list elements = {};
    for (size_t i = 0; i < nodes->count; i++) {
        plan_node *node = nodes->items[i];
        if (!node->count != !first->count || node->numbered != first->numbered) continue;
        node->aligned = true;
        bool ok = LIST_PUSH(load->scratch, &alike, node);
        for (size_t j = 0; ok && node->numbered && j < node->count; j++) {
            ok = LIST_PUSH(load->scratch, &elements, node->children[j]);
        }
        if (!ok) return svs__no_memory(load->error);
    }
    if (!first->count) return infer_cells(load, &alike, type);
    if (!first->numbered) return infer_struct(load, &alike, type);
    TRY(infer_nodes(load, &elements, type));
    return svs__wrap_type(load, SVS_LIST, type);
}

svs_status svs__infer_type(table_load *load, plan_node *node) {
    const svs_type **type = &node->field.type;
    const grid_column *column = node->count ? nullptr : &load->table->grid.columns[node->column];
    const bool is_list = *type && svs__without_optional(*type)->kind == SVS_LIST;
    if (*type || !column || column->form == GRID_TEXT) {
        const svs_type *inferred;
        TRY(infer_nodes(load, &(node_list){&node, 1, 1}, &inferred));
        *type = inferred;
        node->aligned |= node->vertical && !is_list;
        return node->vertical && !is_list ? svs__wrap_type(load, SVS_LIST, type) : SVS_OK;
    }
    static const svs_kind kinds[] = {
        [GRID_I32] = SVS_I32, [GRID_I64] = SVS_I64, [GRID_F64] = SVS_F64};
    *type = svs_basic_type(kinds[column->form]);
    const size_t rows = load->table->grid.rows;
    if (!rows || (column->empty && !memchr(column->empty, 0, rows))) {
        *type = &svs__cell_string;
    } else if (column->empty && !node->initial && !node->is_key) {
        TRY(svs__wrap_type(load, SVS_OPTIONAL, type));
    }
    return SVS_OK;
}
