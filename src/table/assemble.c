// Makes the table's columns from the grid's: the same arrays where they will do, else new ones or
// the game's structs.
#include "table/load.h"
#include "value/scalar.h"

static size_t end_of_row(const svs_table *table, size_t row) {
    return row + 1 < table->row_count ? svs__grid_row(table, row + 1) : table->grid.rows;
}

static bool continues(const table_load *load, size_t row) {
    for (size_t i = 0; i < load->key_count; i++) {
        if (!svs__node_is_empty(load, load->keys[i], row, row + 1)) return false;
    }
    return row > 0;
}

static svs_status find_row_starts(table_load *load) {
    svs_table *table = load->table;
    table->row_count = table->grid.rows;
    if (!load->options.continuation || !load->key_count) return SVS_OK;
    TAKE(load, kept, table->starts, table->grid.rows);
    table->row_count = 0;
    for (size_t row = 0; row < table->grid.rows; row++) {
        if (!continues(load, row)) table->starts[table->row_count++] = (uint32_t)row;
    }
    return SVS_OK;
}

static void survey_node(table_load *load, plan_node *node, int32_t owner) {
    svs_table *table = load->table;
    for (size_t i = 0; i < node->count; i++) {
        survey_node(load, node->children[i], owner);
        node->vertical |= node->children[i]->vertical;
    }
    if (node->count) return;
    table->grid.columns[node->column].owner = owner;
    node->vertical = table->starts && table->grid.columns[node->column].starred;
    for (size_t row = 0; table->starts && !node->vertical && row < table->row_count; row++) {
        node->vertical =
            !svs__node_is_empty(load, node, table->starts[row] + 1, end_of_row(table, row));
    }
}

// ---- Filling a column ---------------------------------------------------------------------------

static bool is_c_string(const svs_type *type) {
    return type->kind == SVS_STRING && type->layout == SVS_POINTER && !type->count_size &&
           type->size == sizeof(char *);
}

/// The grid's column, if its cells need no more than a cast to become the node's.
static const grid_column *plain_source(const table_load *load, const plan_node *node,
                                       const svs_type *type) {
    if (node->count || node->is_date || load->table->starts) return nullptr;
    const grid_column *source = &load->table->grid.columns[node->column];
    const svs_kind kind = type->kind;
    switch (source->form) {
    case GRID_TEXT: return is_c_string(type) ? source : nullptr;
    case GRID_I32:
        return kind == SVS_I32 || kind == SVS_I64 || svs__is_float(kind) ? source : nullptr;
    case GRID_I64: return kind == SVS_I64 ? source : nullptr;
    default: return svs__is_float(kind) ? source : nullptr;
    }
}

#define CAST_CELLS(From, To)                                                                       \
    for (size_t row = 0; row < rows; row++) {                                                      \
        To cell = (To)((From *)source->cells)[row];                                                \
        memcpy(to.data + (row * to.stride), (const void *)&cell, sizeof cell);                     \
    }                                                                                              \
    return

static void cast_cells(const grid_column *source, svs_kind kind, table_column to, size_t rows) {
    if (source->form == GRID_TEXT) {
        CAST_CELLS(char *, char *);
    }
    if (source->form == GRID_I64) {
        CAST_CELLS(int64_t, int64_t);
    }
    if (source->form == GRID_F64 && kind == SVS_F32) {
        CAST_CELLS(double, float);
    }
    if (source->form == GRID_F64) {
        CAST_CELLS(double, double);
    }
    switch (kind) {
    case SVS_I32: CAST_CELLS(int32_t, int32_t);
    case SVS_I64: CAST_CELLS(int32_t, int64_t);
    case SVS_F32: CAST_CELLS(int32_t, float);
    default: CAST_CELLS(int32_t, double);
    }
}
#undef CAST_CELLS

static bool is_shareable(const grid_column *source, const svs_type *type) {
    return source && type->size == svs__form_size(source->form) &&
           svs__is_float(type->kind) == (source->form == GRID_F64);
}

/// False if it cannot.
static bool fill_in_bulk(const table_load *load, const plan_node *node, table_column *column) {
    const size_t rows = load->table->row_count;
    const svs_type *type = column->type;
    const bool flagged = type->kind == SVS_OPTIONAL && type->layout == SVS_INLINE &&
                         svs__is_scalar(type->element->kind);
    const grid_column *source = plain_source(load, node, flagged ? type->element : type);
    if (!source || node->initial || node->field.initial) return false;
    table_column values = *column;
    values.data += flagged ? type->data_offset : 0;
    if (column->data != source->cells)
        cast_cells(source, (flagged ? type->element : type)->kind, values, rows);
    for (size_t row = 0; flagged && row < rows; row++) {
        svs__store_bits(column->data + (row * column->stride) + type->count_offset,
                        type->count_size, !svs__cell_is_empty(source, row));
    }
    return true;
}

static svs_status mark_unset(table_load *load, plan_node *node, size_t row) {
    if (!node->unset) TAKE(load, scratch, node->unset, load->table->row_count);
    node->unset[row] = true;
    return SVS_OK;
}

static svs_status check_filled(table_load *load, plan_node *node, size_t row, svs_value cell) {
    const grid_column *source = &load->table->grid.columns[node->column];
    if (svs__cell_is_empty(source, row)) {
        const bool refused = node->is_key || node->field.required;
        return refused ? svs__fill_node(load, node, row, row + 1, cell) : SVS_OK;
    }
    if (node->is_key && source->form == GRID_TEXT) {
        const svs_span id = svs__span_of(((char **)source->cells)[row]);
        TRY(svs__blame_cell(load, svs__check_whole_id(id, load->error), row, node->column));
    }
    return svs__check_cell(load, &node->field, cell, row, node->column);
}

/// Enums, booleans and dates repeat a few texts, which need converting only once each.
static bool may_repeat(const table_load *load, const plan_node *node, const svs_type *type) {
    if (node->count || node->is_key || node->field.unique || node->field.row_of ||
        load->table->starts || load->table->grid.columns[node->column].form != GRID_TEXT) {
        return false;
    }
    return type->kind == SVS_BOOL || svs__has_members(type->kind) ||
           (node->is_date && (svs__is_scalar(type->kind) || is_c_string(type)));
}

/// `rows` goes from a text to a row that it filled without a fault.
static svs_status fill_repeating(table_load *load, plan_node *node, size_t at, hash_map *rows) {
    enum { MOST_REPEATING_TEXTS = 1 << 14 };
    const svs_table *table = load->table;
    char *const *texts = table->grid.columns[node->column].cells;
    for (size_t row = 0; row < table->row_count; row++) {
        const svs_value cell = svs__table_at(table, row, at);
        const size_t size = strlen(texts[row]);
        const map_entry *known = svs__map_find(rows, texts[row], size);
        if (known) {
            memcpy(cell.data, svs__table_at(table, (size_t)known->number, at).data,
                   cell.type->size);
            continue;
        }
        const size_t faults = load->faults;
        TRY(svs__fill_node(load, node, row, row + 1, cell));
        if (load->faults > faults || rows->count == MOST_REPEATING_TEXTS) continue;
        bool added;
        map_entry *entry = svs__map_insert(rows, texts[row], size, &added);
        if (!entry) return svs__no_memory(load->error);
        entry->number = row;
    }
    return SVS_OK;
}

static svs_status fill_column(table_load *load, plan_node *node, size_t at) {
    svs_table *table = load->table;
    const svs_field *checks = &node->field;
    const bool filled = fill_in_bulk(load, node, &table->columns[at]);
    if (!filled && may_repeat(load, node, table->columns[at].type)) {
        hash_map rows = {.allocator = load->heap};
        const svs_status status = fill_repeating(load, node, at, &rows);
        svs__map_free(&rows);
        return status;
    }
    const bool distinct = node->is_key || checks->unique;
    if (filled && !checks->min && !checks->max && !checks->row_of) {
        const grid_column *source = &table->grid.columns[node->column];
        const bool may_be_odd = source->form == GRID_TEXT || source->empty;
        if (!may_be_odd || !(distinct || checks->required)) return SVS_OK;
    }
    for (size_t row = 0; row < table->row_count; row++) {
        const size_t faults = load->faults;
        const size_t first = svs__grid_row(table, row);
        const svs_value cell = svs__table_at(table, row, at);
        TRY(filled ? check_filled(load, node, row, cell)
                   : svs__fill_node(load, node, first, end_of_row(table, row), cell));
        if (distinct &&
            (load->faults > faults || svs__node_is_empty(load, node, first, first + 1))) {
            TRY(mark_unset(load, node, row));
        }
    }
    return SVS_OK;
}

// ---- The two shapes of a table ------------------------------------------------------------------

static svs_status make_list_type(table_load *load, svs_type list, void *data) {
    svs_type *kept;
    TAKE(load, kept, kept, 1);
    *kept = list;
    kept->kind = SVS_LIST;
    kept->count_size = sizeof(size_t);
    TAKE(load, kept, kept->cache, 1);
    load->table->all = (svs_value){.type = kept, .data = data};
    return SVS_OK;
}

/// As a value, a table without a struct is a count and an array for each column.
typedef struct column_arrays {
    size_t count;
    void *arrays[];
} column_arrays;

static svs_status make_array(table_load *load, plan_node *node, size_t at) {
    svs_table *table = load->table;
    survey_node(load, node, (int32_t)at);
    TRY(svs__infer_type(load, node));
    const svs_type *type = node->field.type;
    table_column *column = &table->columns[at];
    *column = (table_column){type, .stride = type->size, .source = svs__first_column(node)};
    const grid_column *source = plain_source(load, node, type);
    if (is_shareable(source, type) && source->cells && !node->initial) {
        column->data = source->cells;
    } else {
        TRY(svs__take(load, load->cells, table->row_count, type->size, true,
                      (void *)&column->data));
    }
    TRY(svs__bind_node(load, node, type));
    return fill_column(load, node, at);
}

static svs_status assemble_arrays(table_load *load) {
    svs_table *table = load->table;
    const size_t count = table->column_count = load->root.count;
    const size_t size = sizeof(column_arrays) + (count * sizeof(void *));
    column_arrays *all;
    svs_field *fields;
    svs_type *row;
    TRY(svs__take(load, load->kept, 1, size, true, (void *)&all));
    TAKE(load, kept, fields, count);
    TAKE(load, kept, table->columns, count);
    TAKE(load, kept, row, 1);
    all->count = table->row_count;
    table->fields = fields;
    for (size_t i = 0; i < count; i++) {
        plan_node *node = load->root.children[i];
        TRY(make_array(load, node, i));
        all->arrays[i] = table->columns[i].data;
        fields[i] = node->field;
        fields[i].name = node->name;
        fields[i].type = table->columns[i].type;
        fields[i].offset = offsetof(column_arrays, arrays) + (i * sizeof(void *));
        fields[i].indirect = true;
    }
    *row = (svs_type){.kind = SVS_STRUCT,
                      .layout = SVS_PARALLEL,
                      .name = table->name,
                      .size = size,
                      .fields = fields,
                      .field_count = count};
    TAKE(load, kept, row->cache, 1);
    return make_list_type(load, (svs_type){.layout = SVS_PARALLEL, .size = size, .element = row},
                          all);
}

static svs_status fill_missing_field(table_load *load, size_t at) {
    svs_table *table = load->table;
    const svs_field *field = &table->fields[at];
    const svs_column_rule *rule = svs__rule_for(load, svs__span_of(field->name));
    const char *initial = rule ? rule->initial : nullptr;
    const cell_origin header = {.file = table->grid.file, .line = table->grid.names_line};
    if (field->required || (rule && rule->required)) {
        svs__fault(load, header, nullptr, SVS_MISMATCH,
                   "there is no column \"%s\", which is required", field->name);
    } else if (!initial && !field->initial && field->type->kind != SVS_OPTIONAL) {
        svs__warn(load, header, nullptr, "there is no column \"%s\", so that field is zero",
                  field->name);
    }
    for (size_t row = 0; row < table->row_count; row++) {
        const svs_value cell = svs__table_at(table, row, at);
        TRY(svs__in_field(initial ? svs__fill_from_cell(load, svs__span_of(initial), false, cell)
                                  : svs__fill_initial(&load->fill, field, cell),
                          field->name, load->error));
    }
    return SVS_OK;
}

static svs_status assemble_structs(table_load *load, const svs_type *type) {
    svs_table *table = load->table;
    svs_list *all;
    TAKE(load, kept, all, 1);
    TRY(svs__take(load, load->kept, table->row_count, type->size, true, (void *)&table->structs));
    *all = (svs_list){table->structs, table->row_count};
    TRY(make_list_type(load,
                       (svs_type){.layout = SVS_POINTER,
                                  .size = sizeof *all,
                                  .count_offset = offsetof(svs_list, count),
                                  .element = type},
                       all));
    bool has_hooks;
    TRY(svs__uses_hooks(type, load->heap, &has_hooks, load->error));
    for (; has_hooks && table->constructed < table->row_count; table->constructed++) {
        svs__construct(svs_table_row_value(table, (int32_t)table->constructed));
    }
    table->fields = type->fields;
    table->column_count = type->field_count;
    TAKE(load, kept, table->columns, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        const svs_field *field = &type->fields[i];
        table->columns[i] =
            (table_column){field->type, table->structs + field->offset, type->size, .source = -1};
    }
    for (size_t i = 0; i < load->root.count; i++) {
        plan_node *node = load->root.children[i];
        const size_t at =
            (size_t)(svs__field_named(type, node->name, strlen(node->name)) - type->fields);
        table->columns[at].source = svs__first_column(node);
        survey_node(load, node, (int32_t)at);
        TRY(svs__bind_node(load, node, type->fields[at].type));
        TRY(fill_column(load, node, at));
    }
    for (size_t i = 0; i < type->field_count; i++) {
        if (table->columns[i].source < 0) TRY(fill_missing_field(load, i));
    }
    return SVS_OK;
}

svs_status svs__assemble(table_load *load) {
    svs_table *table = load->table;
    svs__find_decimal_marks(load, &table->grid);
    TRY(find_row_starts(load));
    TRY(load->options.type ? assemble_structs(load, load->options.type) : assemble_arrays(load));
    for (size_t i = 0; i < table->column_count; i++) {
        const char *name = table->fields[i].name;
        bool added;
        map_entry *entry = svs__map_insert(&table->names, name, strlen(name), &added);
        if (!entry) return svs__no_memory(load->error);
        entry->number = i;
    }
    return SVS_OK;
}
