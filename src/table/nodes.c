// Values that are spread over several columns, continuation rows or both.
#include "table/load.h"
#include "value/scalar.h"

static bool is_list_kind(svs_kind kind) { return svs__is_sequence(kind) && kind != SVS_OPTIONAL; }

// ---- Binding ------------------------------------------------------------------------------------

static void unbind(table_load *load, plan_node *node, const char *cause) {
    HEADER_FAULT(load, svs__first_column(node), "%s", cause);
    node->field.type = nullptr;
}

static svs_status bind_fields(table_load *load, plan_node *node, const svs_type *type) {
    TAKE(load, scratch, node->bound, type->field_count);
    for (size_t i = 0; i < node->count; i++) {
        plan_node *child = node->children[i];
        const svs_field *field = i < type->field_count ? &type->fields[i] : nullptr;
        if (!node->numbered &&
            svs__match_loosely(type, svs__span_of(child->name), &field, nullptr) != SVS_OK) {
            field = nullptr;
        }
        if (!field || node->bound[field - type->fields]) {
            const bool dropped =
                load->options.subset ||
                svs__names_include_loosely(type->removed, svs__span_of(child->name));
            child->field.type = nullptr;
            if (field || !dropped) unbind(load, child, "its struct has no field left for it");
            continue;
        }
        node->bound[field - type->fields] = child;
        child->field = *field;
        TRY(svs__bind_node(load, child, field->type));
    }
    return SVS_OK;
}

static svs_status bind_elements(table_load *load, plan_node *node, const svs_type *element) {
    for (size_t i = 0; i < node->count; i++) {
        plan_node *child = node->children[i];
        svs_field *own = &child->field;
        const svs_field *checks = &node->field;
        *own = (svs_field){.row_of = checks->row_of ? checks->row_of : own->row_of,
                           .none = checks->none ? checks->none : own->none,
                           .min = checks->min ? checks->min : own->min,
                           .max = checks->max ? checks->max : own->max};
        child->is_date |= node->is_date;
        TRY(svs__bind_node(load, child, element));
    }
    return SVS_OK;
}

/// Turns `a, b, c, d` into `(a, b), (c, d)`, for a list of structs over columns without names.
static svs_status pair_up(table_load *load, plan_node *node, size_t size) {
    const size_t count = (node->count + size - 1) / size;
    plan_node *groups;
    plan_node **children;
    TAKE(load, scratch, groups, count);
    TAKE(load, scratch, children, count);
    for (size_t i = 0; i < count; i++) {
        groups[i] = (plan_node){.name = "",
                                .column = -1,
                                .children = node->children + (i * size),
                                .count = svs__min(size, node->count - (i * size)),
                                .numbered = true};
        children[i] = &groups[i];
    }
    node->children = children;
    node->count = count;
    return SVS_OK;
}

/// Whether a list takes an element from each row, rather than from each column.
static bool runs_down(const plan_node *node, const svs_type *list) {
    const svs_kind element = svs__without_optional(list->element)->kind;
    if (!node->numbered) return true;
    return node->vertical &&
           (is_list_kind(element) || (element == SVS_STRUCT && !node->children[0]->count));
}

svs_status svs__bind_node(table_load *load, plan_node *node, const svs_type *type) {
    node->field.type = type;
    if (!node->count) return SVS_OK;
    type = svs__without_optional(type);
    const bool is_vector = type->kind == SVS_ARRAY && !node->numbered &&
                           svs__is_scalar(type->element->kind); // pos.x, pos.y
    for (size_t i = 0; is_vector && i < node->count; i++) {
        const svs_span name = svs__span_of(node->children[i]->name);
        node->numbered = i < 4 && (svs__is_word(name, (char[]){"xyzw"[i], '\0'}) ||
                                   svs__is_word(name, (char[]){"rgba"[i], '\0'}));
        if (!node->numbered) break;
    }
    node->down = is_list_kind(type->kind) && runs_down(node, type);
    if (node->down) type = svs__without_optional(type->element);
    if (type->kind == SVS_STRUCT) return bind_fields(load, node, type);
    if (!is_list_kind(type->kind) || !node->numbered) {
        unbind(load, node, "it is one of several columns, which only a list or a struct can take");
        return SVS_OK;
    }
    const svs_type *element = svs__without_optional(type->element);
    if (element->kind == SVS_STRUCT && element->field_count && !*node->children[0]->name) {
        TRY(pair_up(load, node, element->field_count));
    }
    return bind_elements(load, node, type->element);
}

// ---- Filling ------------------------------------------------------------------------------------

bool svs__node_is_empty(const table_load *load, const plan_node *node, size_t first, size_t end) {
    for (size_t i = 0; i < node->count; i++) {
        if (!svs__node_is_empty(load, node->children[i], first, end)) return false;
    }
    for (size_t row = first; !node->count && row < end; row++) {
        if (!svs__cell_is_empty(&load->table->grid.columns[node->column], row)) return false;
    }
    return true;
}

/// The rows of the grid that one value is made of.
typedef struct row_span {
    size_t first, end;
} row_span;

static svs_status fill_empty(table_load *load, const plan_node *node, size_t row, svs_value blank) {
    const int32_t column = svs__first_column(node);
    svs_status status;
    if (node->initial && !node->is_key) {
        status = svs__fill_from_cell(load, svs__span_of(node->initial), node->is_date, blank);
    } else if (blank.type->kind == SVS_STRING && !node->field.initial) {
        status = svs__fill_from_text(&load->fill, (svs_span){"", 0}, blank);
    } else {
        status = svs__fill_initial(&load->fill, &node->field, blank);
    }
    if (node->is_key) {
        const char *hint =
            row ? "; if the row continues the one above, set `continuation` (--continuation)"
                : "; if the header goes on here, set `data_row` (--data-row), or for names under "
                  "names `dialect` (--dialect bakingsheet)";
        CELL_FAULT(load, row, column, "the id is empty%s",
                   load->options.continuation && row ? "" : hint);
    } else if (node->field.required) {
        CELL_FAULT(load, row, column, "a value is required");
    } else if (blank.type->kind == SVS_ENUM && !node->initial && !node->field.initial &&
               !svs__field_tagged(blank.type, 0)) {
        CELL_FAULT(load, row, column, "a value is required, since the enum has no member for 0");
    }
    return svs__blame_cell(load, status, row, column);
}

static svs_status store_number(table_load *load, const grid_column *column, size_t row,
                               svs_value blank) {
    const svs_kind kind = blank.type->kind;
    if (kind == SVS_OPTIONAL) {
        sequence held;
        TRY(svs__write_sequence(blank, 1, load->kept, &load->fill.budget, &held, load->error));
        return svs__end_writing(&held, store_number(load, column, row, svs__element(&held, 0)),
                                load->error);
    }
    if (column->form == GRID_F64) {
        const double number = ((double *)column->cells)[row];
        return svs__store_f64(kind == SVS_F32 ? (float)number : number, kind, blank.data,
                              load->error);
    }
    const int64_t number = column->form == GRID_I32 ? ((int32_t *)column->cells)[row]
                                                    : ((int64_t *)column->cells)[row];
    if (!svs__is_float(kind)) return svs__store_i64(number, kind, blank.data, load->error);
    return svs__store_f64(kind == SVS_F32 ? (float)number : (double)number, kind, blank.data,
                          load->error);
}

static svs_span text_at(const table_load *load, const plan_node *node, size_t row) {
    return svs__span_of(((char **)load->table->grid.columns[node->column].cells)[row]);
}

static svs_status finish_cell(table_load *load, const plan_node *node, size_t row, svs_value value,
                              svs_status status) {
    if (status != SVS_OK) return svs__blame_cell(load, status, row, node->column);
    return svs__check_cell(load, &node->field, value, row, node->column);
}

static svs_status fill_leaf(table_load *load, const plan_node *node, row_span rows,
                            svs_value blank) {
    const grid_column *column = &load->table->grid.columns[node->column];
    for (size_t row = rows.first + 1; row < rows.end; row++) {
        if (svs__cell_is_empty(column, row)) continue;
        CELL_FAULT(
            load, row, node->column,
            "the row has no id, so it continues the one above, but this column is not a list");
    }
    const size_t row = rows.first;
    if (svs__cell_is_empty(column, row)) return fill_empty(load, node, row, blank);
    if (column->form != GRID_TEXT)
        return finish_cell(load, node, row, blank, store_number(load, column, row, blank));
    const svs_span text = text_at(load, node, row);
    svs_status status = node->is_key ? svs__check_whole_id(text, load->error) : SVS_OK;
    if (status == SVS_OK) status = svs__fill_from_cell(load, text, node->is_date, blank);
    return finish_cell(load, node, row, blank, status);
}

/// On continuation rows, a cell is one text however many commas it has.
static cell_pieces pieces_at(const table_load *load, const plan_node *node, const svs_type *element,
                             size_t row) {
    const svs_span text = text_at(load, node, row);
    const svs_kind kind = svs__without_optional(element)->kind;
    if (node->vertical && (kind == SVS_STRING || node->aligned)) {
        return (cell_pieces){text.data, (const char *)text.data + text.size, '\0'};
    }
    return svs__list_pieces(load, text, element);
}

static bool keeps_gaps(const plan_node *node, const svs_type *list) {
    return node->aligned || list->kind == SVS_ARRAY || list->element->kind == SVS_OPTIONAL;
}

/// Each of these three counts a list's elements, and fills them too if `list` is not null.
static svs_status leaf_elements(table_load *load, const plan_node *node, row_span rows,
                                const svs_type *type, const sequence *list, size_t *count) {
    const plan_node gap = {.column = node->column, .field = {.type = type->element}};
    for (size_t row = rows.first; row < rows.end; row++) {
        if (!text_at(load, node, row).size && keeps_gaps(node, type)) {
            if (list) TRY(fill_empty(load, &gap, row, svs__element(list, *count)));
            ++*count;
        }
        cell_pieces pieces = pieces_at(load, node, type->element, row);
        const bool is_whole = node->vertical && !pieces.separator;
        for (svs_span piece; svs__next_piece(&pieces, &piece); ++*count) {
            if (!list) continue;
            const svs_value element = svs__element(list, *count);
            const bool bare = is_whole && svs__without_optional(element.type)->kind == SVS_STRING;
            TRY(finish_cell(
                load, node, row, element,
                bare ? svs__fill_from_cell(load, text_at(load, node, row), node->is_date, element)
                     : svs__fill_from_piece(load, piece, node->is_date, element)));
        }
    }
    return SVS_OK;
}

static svs_status column_elements(table_load *load, const plan_node *node, row_span rows,
                                  const svs_type *type, const sequence *list, size_t *count) {
    size_t end = node->count;
    while (end && svs__node_is_empty(load, node->children[end - 1], rows.first, rows.end)) end--;
    for (size_t i = 0; i < end; i++) {
        plan_node *child = node->children[i];
        if (!keeps_gaps(node, type) && svs__node_is_empty(load, child, rows.first, rows.end))
            continue;
        if (list)
            TRY(svs__fill_node(load, child, rows.first, rows.end, svs__element(list, *count)));
        ++*count;
    }
    return SVS_OK;
}

/// A row that has cells only in an element's own lists adds to those.
static bool starts_element(const table_load *load, const plan_node *node, size_t row) {
    bool has_single = false;
    for (size_t i = 0; i < node->count; i++) {
        const plan_node *child = node->children[i];
        const svs_type *type = child->field.type;
        if (!type || (!child->numbered && is_list_kind(svs__without_optional(type)->kind)))
            continue;
        has_single = true;
        if (!svs__node_is_empty(load, child, row, row + 1)) return true;
    }
    return !has_single && !svs__node_is_empty(load, node, row, row + 1);
}

static svs_status fill_group(table_load *load, const plan_node *node, row_span rows, bool down,
                             svs_value blank);

static svs_status row_elements(table_load *load, const plan_node *node, row_span rows,
                               [[maybe_unused]] const svs_type *type, const sequence *list,
                               size_t *count) {
    while (svs__node_is_empty(load, node, rows.first, rows.first + 1)) rows.first++;
    for (size_t first = rows.first, end; first < rows.end; first = end, ++*count) {
        for (end = first + 1; end < rows.end && !starts_element(load, node, end); end++) {
        }
        if (list)
            TRY(fill_group(load, node, (row_span){first, end}, false, svs__element(list, *count)));
    }
    return SVS_OK;
}

static svs_status fill_list(table_load *load, const plan_node *node, row_span rows, bool down,
                            svs_value blank) {
    while (!node->count && !text_at(load, node, rows.end - 1).size) rows.end--;
    auto elements = column_elements;
    if (down) elements = row_elements;
    if (!node->count) elements = leaf_elements;
    size_t count = 0;
    TRY(elements(load, node, rows, blank.type, nullptr, &count));
    sequence list;
    svs_status status =
        svs__write_sequence(blank, count, load->kept, &load->fill.budget, &list, load->error);
    if (status == SVS_OK) {
        size_t filled = 0;
        status = svs__end_list(load, &list, count,
                               elements(load, node, rows, blank.type, &list, &filled));
    }
    return svs__blame_cell(load, status, rows.first, svs__first_column(node));
}

static svs_status fill_group(table_load *load, const plan_node *node, row_span rows, bool down,
                             svs_value blank) {
    const svs_type *type = blank.type;
    if (type->kind == SVS_OPTIONAL) {
        sequence held;
        TRY(svs__write_sequence(blank, 1, load->kept, &load->fill.budget, &held, load->error));
        return svs__end_writing(&held, fill_group(load, node, rows, down, svs__element(&held, 0)),
                                load->error);
    }
    if (type->kind != SVS_STRUCT) return fill_list(load, node, rows, down, blank);
    for (size_t i = 0; i < type->field_count; i++) {
        const svs_value member = svs__field(blank, &type->fields[i]);
        TRY(node->bound[i] ? svs__fill_node(load, node->bound[i], rows.first, rows.end, member)
                           : svs__fill_initial(&load->fill, &type->fields[i], member));
    }
    return SVS_OK;
}

svs_status svs__fill_node(table_load *load, plan_node *node, size_t first, size_t end,
                          svs_value blank) {
    const row_span rows = {first, end};
    if (!node->field.type) return SVS_OK; // Its header was refused.
    if (!node->count &&
        !(node->vertical && is_list_kind(svs__without_optional(blank.type)->kind))) {
        return fill_leaf(load, node, rows, blank);
    }
    if (svs__node_is_empty(load, node, first, end)) {
        // A struct with nothing in it still has fields that need defaults, or a value.
        if (blank.type->kind != SVS_STRUCT || node->initial || node->field.initial ||
            node->field.required) {
            return fill_empty(load, node, first, blank);
        }
    }
    return fill_group(load, node, rows, node->down, blank);
}
