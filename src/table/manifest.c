// tables.json, and how options from several places add up.
#include "formats/csv_write.h"
#include "table/set.h"

#include <savestone/describe.h>
#include <savestone/json.h>

const char **svs__rule_text(const svs_column_rule *rule, size_t index) {
    svs_column_rule *r = (svs_column_rule *)rule;
    const char **texts[] = {&r->name, &r->type,   &r->initial, &r->min,
                            &r->max,  &r->row_of, &r->none};
    return index < COUNT_OF(texts) ? texts[index] : nullptr;
}

static bool adopt_text(const svs_allocator *arena, const char **to, const char *from) {
    return !from || (*to = svs__copy_string(arena, from));
}

static bool add_rules(const svs_allocator *arena, svs_table_options *to,
                      const svs_table_options *from) {
    if (!from->columns) return true;
    svs_column_rule *rules =
        svs__allocate_zeroed(arena, from->column_count + to->column_count, sizeof *rules);
    if (!rules) return false;
    for (size_t i = 0; i < from->column_count; i++) {
        rules[i] = from->columns[i];
        const char **text;
        for (size_t j = 0; (text = svs__rule_text(&rules[i], j)); j++) {
            if (!adopt_text(arena, text, *text)) return false;
        }
    }
    size_t count = from->column_count;
    for (const svs_column_rule *old = to->columns; old && old < to->columns + to->column_count;
         old++) {
        size_t i = 0;
        while (i < from->column_count && !(rules[i].name && old->name &&
                                           svs__same_name(rules[i].name, svs__span_of(old->name))))
            i++;
        if (i == from->column_count) {
            rules[count++] = *old;
            continue;
        }
        for (size_t j = 0; svs__rule_text(old, j); j++) {
            if (!*svs__rule_text(&rules[i], j))
                *svs__rule_text(&rules[i], j) = *svs__rule_text(old, j);
        }
        rules[i].required |= old->required;
        rules[i].unique |= old->unique;
        rules[i].indexed |= old->indexed;
    }
    to->columns = rules;
    to->column_count = count;
    return true;
}

bool svs__add_options(const svs_allocator *arena, svs_table_options *to,
                      const svs_table_options *from) {
#define ADOPT(member) to->member = from->member ? from->member : to->member
    ADOPT(type), ADOPT(names_row), ADOPT(types_row), ADOPT(data_row), ADOPT(separator),
        ADOPT(decimal);
    ADOPT(continuation), ADOPT(constants), ADOPT(text), ADOPT(subset), ADOPT(keep_faulty);
    ADOPT(most_rows), ADOPT(most_columns), ADOPT(limits.bytes), ADOPT(limits.elements),
        ADOPT(limits.depth);
    ADOPT(workbooks);
#undef ADOPT
    return adopt_text(arena, &to->key, from->key) &&
           adopt_text(arena, &to->encoding, from->encoding) &&
           adopt_text(arena, &to->sheet, from->sheet) &&
           adopt_text(arena, &to->dialect, from->dialect) &&
           adopt_text(arena, &to->comment, from->comment) && add_rules(arena, to, from);
}

typedef struct {
    char *name, *type, *row_of;
    svs_any initial, min, max, none;
    bool required, unique, indexed;
} manifest_column;

typedef struct {
    char *name, *file, *encoding, *sheet, *dialect, *comment;
    svs_any key;
    char separator[2], decimal[2];
    uint32_t names_row, types_row, data_row, most_rows, most_columns;
    bool continuation, constants, text, subset;
    manifest_column *columns;
    size_t column_count;
} manifest_table;

typedef struct {
    manifest_table defaults;
    manifest_table *tables;
    size_t table_count;
} manifest_file;

SVS_STRUCT(manifest_column, SVS_FIELD(name), SVS_FIELD(type),
           SVS_FIELD(row_of, .was = "ref, references"), SVS_FIELD(initial, .was = "default"),
           SVS_FIELD(min), SVS_FIELD(max), SVS_FIELD(none), SVS_FIELD(required), SVS_FIELD(unique),
           SVS_FIELD(indexed));
SVS_STRUCT(manifest_table, SVS_FIELD(name), SVS_FIELD(file), SVS_FIELD(encoding), SVS_FIELD(sheet),
           SVS_FIELD(dialect), SVS_FIELD(comment), SVS_FIELD(key), SVS_FIELD(separator),
           SVS_FIELD(decimal), SVS_FIELD(names_row), SVS_FIELD(types_row), SVS_FIELD(data_row),
           SVS_FIELD(most_rows), SVS_FIELD(most_columns), SVS_FIELD(continuation),
           SVS_FIELD(constants), SVS_FIELD(text), SVS_FIELD(subset),
           SVS_MAP(columns, column_count, manifest_column, name));
SVS_STRUCT(manifest_file, SVS_FIELD_OF(defaults, manifest_table),
           SVS_MAP(tables, table_count, manifest_table, name));

/// As a cell would have it; a list's elements are joined by commas.
static svs_status any_as_text(svs_any *any, const svs_allocator *arena, const char **text,
                              svs_error *error) {
    if (any->kind == SVS_ANY_NULL) return SVS_OK;
    const svs_any_list items = any->kind == SVS_ANY_LIST ? any->list : (svs_any_list){any, 1};
    svs_buffer joined = {.allocator = *arena};
    svs_buffer holder = joined;
    byte_writer writer = svs__writer(&joined);
    for (size_t i = 0; i < items.count; i++) {
        svs_span item;
        TRY(svs__cell_text(SVS_AS(svs_any, &items.items[i]), &holder, &item, error));
        if (i) svs__write_byte(&writer, ',');
        svs__write(&writer, item.data, item.size);
    }
    TRY(svs__writer_finish(&writer, error));
    *text = joined.data;
    return SVS_OK;
}

static svs_status add_entry(manifest_table *t, const svs_allocator *arena,
                            manifest_entries *entries, svs_error *error) {
    svs_column_rule *rules = svs__allocate_zeroed(arena, t->column_count, sizeof *rules);
    if (!rules) return svs__no_memory(error);
    manifest_entry entry = {t->name,
                            t->file,
                            {.encoding = t->encoding,
                             .sheet = t->sheet,
                             .dialect = t->dialect,
                             .comment = t->comment,
                             .names_row = t->names_row,
                             .types_row = t->types_row,
                             .data_row = t->data_row,
                             .separator = t->separator[0],
                             .decimal = t->decimal[0],
                             .continuation = t->continuation,
                             .constants = t->constants,
                             .text = t->text,
                             .subset = t->subset,
                             .columns = rules,
                             .column_count = t->column_count,
                             .most_rows = t->most_rows,
                             .most_columns = t->most_columns}};
    TRY(any_as_text(&t->key, arena, &entry.options.key, error));
    for (size_t i = 0; i < t->column_count; i++) {
        manifest_column *c = &t->columns[i];
        rules[i] = (svs_column_rule){c->name,
                                     c->type,
                                     .row_of = c->row_of,
                                     .required = c->required,
                                     .unique = c->unique,
                                     .indexed = c->indexed};
        TRY(any_as_text(&c->initial, arena, &rules[i].initial, error));
        TRY(any_as_text(&c->min, arena, &rules[i].min, error));
        TRY(any_as_text(&c->max, arena, &rules[i].max, error));
        TRY(any_as_text(&c->none, arena, &rules[i].none, error));
    }
    return LIST_PUSH(arena, entries, entry) ? SVS_OK : svs__no_memory(error);
}

svs_status svs__read_manifest(svs_span json, const char *path, const svs_allocator *arena,
                              manifest_entries *entries, svs_error *error) {
    manifest_file file = {};
    TRY(svs_json_read(json, SVS_AS(manifest_file, &file),
                      &(svs_read_options){.allocator = arena, .file = path}, error));
    file.defaults.name = file.defaults.file = nullptr;
    TRY(add_entry(&file.defaults, arena, entries, error));
    for (size_t i = 0; i < file.table_count; i++)
        TRY(add_entry(&file.tables[i], arena, entries, error));
    return SVS_OK;
}
