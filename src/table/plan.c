// Decides, from the header alone, which of the grid's columns make each of the table's, and what is
// declared about them.
#include "schema/names.h"
#include "table/load.h"
#include "value/scalar.h"

#include <stdlib.h>

enum { DEEPEST_COLUMN_PATH = 8 };

bool svs__same_name(const char *name, svs_span other) {
    return svs__is_word(other, name) ||
           (!strchr(name, ',') && svs__names_include_loosely(name, other));
}

int32_t svs__first_column(const plan_node *node) {
    while (node->count) node = node->children[0];
    return node->column;
}

static int32_t grid_column_named(const table_grid *grid, svs_span name) {
    int32_t loose = -1;
    for (size_t i = grid->count; i--;) {
        const char *other = grid->columns[i].name;
        if (strlen(other) == name.size && svs__starts_with(name, other)) return (int32_t)i;
        if (svs__same_name(other, name)) loose = (int32_t)i;
    }
    return loose;
}

size_t svs__key_columns(const table_load *load, const table_grid *grid,
                        int32_t columns[static MOST_KEY_PARTS]) {
    const char *list = load->options.key;
    if (list && strcmp(list, "-") == 0) return 0;
    size_t count = 0;
    for (svs_span name; svs__next_name(&list, &name);) {
        if (count == MOST_KEY_PARTS) return (columns[0] = -1, 1);
        columns[count++] = grid_column_named(grid, name);
    }
    if (count) return count;
    columns[0] = 0;
    for (size_t i = grid->count; i--;) {
        if (svs__is_word(svs__span_of(grid->columns[i].name), "id")) columns[0] = (int32_t)i;
    }
    return 1;
}

// ---- Grouping -----------------------------------------------------------------------------------

typedef struct declaration {
    const svs_field *field;
    const svs_column_rule *rule;
    const char *name; ///< Null if there is neither.
} declaration;

/// Equal for any two names that svs__same_name pairs.
static uint64_t name_digest(svs_span name) {
    uint64_t digest = 0;
    for (size_t i = 0; i < name.size; i++) {
        const uint8_t c = ((const uint8_t *)name.data)[i];
        const bool counts = c >= 0x80 || (c >= '0' && c <= '9') || (c | 0x20U) - 'a' < 26;
        if (counts) digest = (digest ^ (c | 0x20U)) * 0x100000001B3;
    }
    return digest;
}

static svs_status index_rules(table_load *load) {
    const size_t count = load->options.column_count;
    uint64_t *digests;
    TAKE(load, scratch, digests, count);
    load->first_rules.allocator = load->scratch;
    for (size_t i = count; i--;) {
        digests[i] = name_digest(svs__span_of(load->options.columns[i].name));
        bool added;
        map_entry *entry =
            svs__map_insert(&load->first_rules, &digests[i], sizeof *digests, &added);
        if (!entry) return svs__no_memory(load->error);
        entry->number = i;
    }
    return SVS_OK;
}

const svs_column_rule *svs__rule_for(const table_load *load, svs_span name) {
    const size_t count = load->options.column_count;
    if (!count) return nullptr;
    const uint64_t digest = name_digest(name);
    const map_entry *first = svs__map_find(&load->first_rules, &digest, sizeof digest);
    for (size_t i = first ? (size_t)first->number : count; i < count; i++) {
        if (svs__same_name(load->options.columns[i].name, name)) return &load->options.columns[i];
    }
    return nullptr;
}

static declaration declared(const table_load *load, svs_span name) {
    declaration d = {};
    const svs_table_options *options = &load->options;
    if (options->type && svs__match_loosely(options->type, name, &d.field, nullptr) != SVS_OK) {
        d.field = nullptr;
    }
    if (d.field) name = svs__span_of(d.field->name);
    d.rule = svs__rule_for(load, name);
    if (d.rule) d.name = d.rule->name;
    if (d.field) d.name = d.field->name;
    return d;
}

static bool takes_many_cells(declaration d) {
    if (!d.field) return d.rule && d.rule->type && strpbrk(d.rule->type, "<[{,");
    const svs_kind kind = svs__without_optional(d.field->type)->kind;
    return svs__is_sequence(kind) || kind == SVS_STRUCT;
}

/// Takes `b` from `b:c`, `b.c`, `[b].c` or `:b`.
static svs_span next_step(const char **path) {
    *path += strspn(*path, ":.[]");
    const svs_span step = {*path, strcspn(*path, ":.[]")};
    *path += step.size;
    *path += strspn(*path, "]");
    return svs__trim_cell(step);
}

/// For `weapon0`, `weapon_1` or `Weapon 2`: the list `weapon` or `weapons`, and where the number
/// is.
static declaration numbered_list(const table_load *load, svs_span step, const char **number) {
    const char *text = step.data;
    size_t size = step.size;
    while (size && text[size - 1] >= '0' && text[size - 1] <= '9') size--;
    char plural[128];
    if (!size || size == step.size || size >= sizeof plural) return (declaration){};
    *number = text + size;
    declaration d = declared(load, (svs_span){text, size});
    memcpy(plural, text, size);
    plural[size] = 's';
    if (!takes_many_cells(d)) d = declared(load, (svs_span){plural, size + 1});
    return takes_many_cells(d) ? d : (declaration){};
}

/// The list whose elements have a field of this name, as with continuation rows under flat names.
static declaration list_with_field(const table_load *load, svs_span name) {
    const svs_type *type = load->options.type;
    for (size_t i = 0; type && load->options.continuation && i < type->field_count; i++) {
        const svs_type *list = type->fields[i].type;
        const svs_field *match = nullptr;
        if (svs__is_sequence(list->kind) && list->element->kind == SVS_STRUCT &&
            svs__match_loosely(list->element, name, &match, nullptr) == SVS_OK && match) {
            return declared(load, svs__span_of(type->fields[i].name));
        }
    }
    return (declaration){};
}

/// Gives the name of the table's column that a header belongs to, and leaves the rest in `*path`.
static svs_span top_name(const table_load *load, const char **path, declaration *d) {
    const char *start = *path;
    const svs_span whole = svs__span_of(start);
    *d = declared(load, whole);
    if (!d->name && !load->options.text) {
        const svs_span step = next_step(path);
        *d = declared(load, step);
        if (**path && takes_many_cells(*d)) return svs__span_of(d->name);
        const char *number = nullptr;
        *d = numbered_list(load, step, &number);
        if (!d->name) {
            *d = list_with_field(load, step);
            number = start;
        }
        if (d->name) *path = number;
        if (d->name) return svs__span_of(d->name);
        if (load->dialect->paths && step.size) return step;
    }
    *path = "";
    return d->field ? svs__span_of(d->name) : whole;
}

static svs_status add_child(table_load *load, plan_node *parent, const char *name,
                            plan_node **child) {
    TAKE(load, scratch, *child, 1);
    **child = (plan_node){.name = name, .column = -1};
    if (!svs__reserve_items(load->scratch, (void *)&parent->children, &parent->capacity,
                            parent->count, 1, sizeof(plan_node *))) {
        return svs__no_memory(load->error);
    }
    parent->children[parent->count++] = *child;
    return SVS_OK;
}

/// `nodes` goes from a parent's address and a name to the child.
static svs_status child_named(table_load *load, hash_map *nodes, plan_node **node, svs_span name) {
    char *key;
    TAKE(load, scratch, key, sizeof *node + name.size);
    memcpy(key, (const void *)node, sizeof *node);
    memcpy(key + sizeof *node, name.data, name.size);
    bool added;
    map_entry *entry = svs__map_insert(nodes, key, sizeof *node + name.size, &added);
    if (!entry) return svs__no_memory(load->error);
    if (added) {
        const char *kept;
        TRY(svs__keep_text(load, name, &kept));
        TRY(add_child(load, *node, kept, (plan_node **)&entry->pointer));
    }
    *node = entry->pointer;
    return SVS_OK;
}

static bool is_repeat_group(const plan_node *node) {
    return node->count && !*node->children[0]->name;
}

static void refuse_repeat(table_load *load, int32_t column, const plan_node *earlier) {
    char cell[16];
    svs__name_cell(load->table->grid.columns[svs__first_column(earlier)].named_at, cell);
    HEADER_FAULT(load, column,
                 "the name is already used in %s; rename one, declare the column as a list, or "
                 "have such columns make lists with the `dialect` option (--dialect tabtoy)",
                 cell);
}

static svs_status attach_column(table_load *load, plan_node *node, int32_t column,
                                bool may_repeat) {
    if (node->column >= 0 || node->count) {
        if (!may_repeat || (node->count && !is_repeat_group(node))) {
            refuse_repeat(load, column, node);
            return SVS_OK;
        }
        plan_node *child;
        if (node->column >= 0) {
            TRY(add_child(load, node, "", &child));
            child->column = node->column;
            node->column = -1;
        }
        TRY(add_child(load, node, "", &child));
        node = child;
    }
    node->column = column;
    load->table->grid.columns[column].want = WANT_TEXT;
    return SVS_OK;
}

static svs_status place_column(table_load *load, hash_map *nodes, int32_t at) {
    grid_column *column = &load->table->grid.columns[at];
    column->want = WANT_NOTHING;
    column->owner = -1;
    const svs_type *type = load->options.type;
    const char *path = column->name;
    declaration d;
    const svs_span top = top_name(load, &path, &d);
    if (svs__is_word(top, "_was") && !load->options.text && !load->options.constants) {
        load->was_column = at;
        column->want = WANT_TEXT;
        if (type && !d.field) return SVS_OK;
    }
    if (type && !d.field) {
        if (!load->options.subset && !svs__names_include_loosely(type->removed, top)) {
            HEADER_FAULT(load, at,
                         "%s has no such field; correct the name, add the field, or set `subset`",
                         type->name ? type->name : "the struct");
        }
        return SVS_OK;
    }
    plan_node *node = &load->root;
    TRY(child_named(load, nodes, &node, top));
    for (size_t depth = 1; path[strspn(path, ":.[] ")]; depth++) {
        if (node->column >= 0 || is_repeat_group(node)) {
            refuse_repeat(load, at, node);
            return SVS_OK;
        }
        const svs_span step = depth < DEEPEST_COLUMN_PATH ? next_step(&path) : svs__span_of(path);
        if (depth == DEEPEST_COLUMN_PATH) path = "";
        if (step.size) TRY(child_named(load, nodes, &node, step));
    }
    return attach_column(load, node, at,
                         column->repeats || load->dialect->repeats || takes_many_cells(d));
}

static int by_number(const void *a, const void *b) {
    const char *x = (*(plan_node *const *)a)->name;
    const char *y = (*(plan_node *const *)b)->name;
    const unsigned long long m = strtoull(x, nullptr, 10);
    const unsigned long long n = strtoull(y, nullptr, 10);
    return m == n ? strcmp(x, y) : (m > n) - (m < n);
}

static void order_children(plan_node *node) {
    node->numbered = node->count > 0;
    for (size_t i = 0; i < node->count; i++) {
        const char *name = node->children[i]->name;
        node->numbered &= !name[strspn(name, "0123456789")];
        order_children(node->children[i]);
    }
    if (node->numbered && !is_repeat_group(node)) {
        qsort((void *)node->children, node->count, sizeof(plan_node *), by_number);
    }
}

// ---- Declarations -------------------------------------------------------------------------------

static svs_status declare_type(table_load *load, plan_node *node, const char *text,
                               bool from_rule) {
    const svs_status status = svs__parse_type(load, text, node);
    if (status != SVS_ABSENT && status != SVS_MISMATCH) return status;
    if (!from_rule && (load->options.type || load->dialect->foreign_types)) return SVS_OK;
    HEADER_FAULT(load, svs__first_column(node),
                 "\"%.*s\" is not a type; use one like int, long, float, bool, string, date, int?, "
                 "list<int>, enum(a|b) or {item:int,count:int}",
                 SHOWN(svs__span_of(text)));
    return SVS_OK;
}

/// A list or struct type on a group's first column is the group's; any other is that column's own.
static svs_status read_types_row(table_load *load, plan_node *node) {
    const char *text = load->table->grid.columns[svs__first_column(node)].type;
    if (!node->count) return *text ? declare_type(load, node, text, false) : SVS_OK;
    if (takes_many_cells((declaration){.rule = &(svs_column_rule){.type = text}})) {
        return declare_type(load, node, text, false);
    }
    for (size_t i = 0; i < node->count; i++) TRY(read_types_row(load, node->children[i]));
    return SVS_OK;
}

static svs_status prefer(table_load *load, const char *text, const char **to) {
    return text ? svs__keep_text(load, svs__span_of(text), to) : SVS_OK;
}

static svs_status add_checks(table_load *load, const svs_field *from, svs_field *to) {
    to->required |= from->required;
    to->unique |= from->unique;
    TRY(prefer(load, from->min, &to->min));
    TRY(prefer(load, from->max, &to->max));
    TRY(prefer(load, from->none, &to->none));
    return prefer(load, from->row_of, &to->row_of);
}

static svs_status declare(table_load *load, plan_node *node) {
    const declaration d = declared(load, svs__span_of(node->name));
    const svs_column_rule *rule = d.rule;
    node->field.name = node->name;
    TRY(rule && rule->type ? declare_type(load, node, rule->type, true)
                           : read_types_row(load, node));
    if (d.field) {
        node->field.type = d.field->type;
        node->field.initial = d.field->initial;
        TRY(add_checks(load, d.field, &node->field));
    }
    if (!rule) return SVS_OK;
    node->indexed = rule->indexed;
    node->initial = rule->initial;
    return add_checks(load,
                      &(svs_field){.row_of = rule->row_of,
                                   .none = rule->none,
                                   .min = rule->min,
                                   .max = rule->max,
                                   .required = rule->required,
                                   .unique = rule->unique},
                      &node->field);
}

static svs_status check_rules_are_used(table_load *load) {
    const svs_column_rule *rules = load->options.columns;
    const table_grid *grid = &load->table->grid;
    bool *used;
    TAKE(load, scratch, used, load->options.column_count);
    for (size_t i = 0; i < load->root.count; i++) {
        const svs_column_rule *rule =
            svs__rule_for(load, svs__span_of(load->root.children[i]->name));
        if (rule) used[rule - rules] = true;
    }
    for (size_t i = 0; i < load->options.column_count; i++) {
        const declaration d = declared(load, svs__span_of(rules[i].name));
        if (d.field || (d.rule && used[d.rule - rules])) continue;
        svs__fault(load, (cell_origin){.file = grid->file, .line = grid->names_line}, nullptr,
                   SVS_MISMATCH, "there is no column \"%s\", which a rule describes",
                   rules[i].name);
    }
    return SVS_OK;
}

static void find_keys(table_load *load) {
    const table_grid *grid = &load->table->grid;
    int32_t columns[MOST_KEY_PARTS];
    const size_t count = svs__key_columns(load, grid, columns);
    for (size_t part = 0; part < count; part++) {
        plan_node *key = nullptr;
        for (size_t i = 0; columns[part] >= 0 && i < load->root.count; i++) {
            if (load->root.children[i]->column == columns[part]) key = load->root.children[i];
        }
        if (key && (!key->field.type || svs__is_comparable(key->field.type))) {
            load->keys[load->key_count++] = key;
            key->is_key = true;
            continue;
        }
        load->key_count = 0;
        if (columns[part] < 0) {
            svs__fault(load, (cell_origin){.file = grid->file, .line = grid->names_line}, nullptr,
                       SVS_MISMATCH,
                       "the key \"%s\" names a column that is not there, or more than 8",
                       load->options.key);
        } else {
            HEADER_FAULT(
                load, columns[part],
                "cannot be the id, which is a number, an enum or text that the table keeps; "
                "name another with the `key` option (--key), or \"-\" for none");
        }
        return;
    }
}

static grid_want want_of(const table_load *load, const plan_node *node) {
    if (load->options.continuation || node->is_date || node->column == load->was_column)
        return WANT_TEXT;
    if (!node->field.type) {
        if (load->dialect->translations) return WANT_TEXT;
        return node->is_key || node->field.row_of ? WANT_INTEGERS : WANT_INFERRED;
    }
    const svs_kind kind = svs__without_optional(node->field.type)->kind;
    if (svs__is_float(kind)) return kind == SVS_F32 ? WANT_F32 : WANT_F64;
    return svs__is_scalar(kind) ? WANT_INTEGERS : WANT_TEXT;
}

svs_status svs__plan(table_load *load) {
    table_grid *grid = &load->table->grid;
    hash_map nodes = {.allocator = load->scratch};
    load->root.column = -1;
    if (load->options.column_count) TRY(index_rules(load));
    for (size_t i = 0; i < grid->count; i++) TRY(place_column(load, &nodes, (int32_t)i));
    for (size_t i = 0; i < load->root.count; i++) order_children(load->root.children[i]);
    if (load->options.text) return SVS_OK;
    for (size_t i = 0; i < load->root.count; i++) TRY(declare(load, load->root.children[i]));
    if (load->options.column_count) TRY(check_rules_are_used(load));
    if (!load->options.constants) find_keys(load);
    for (size_t i = 0; i < load->root.count; i++) {
        const plan_node *node = load->root.children[i];
        if (node->column >= 0) grid->columns[node->column].want = want_of(load, node);
    }
    return SVS_OK;
}
