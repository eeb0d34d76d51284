// Grids made of other grids: more sheets, overlays, and constants turned on their side.
#include "table/load.h"

static const char *text_in_grid(const table_grid *grid, size_t row, int32_t column) {
    return ((char **)grid->columns[column].cells)[row];
}

/// Where one row of the result comes from: a row of either grid or of both, or -1.
typedef struct merged_row {
    int32_t base, more;
    bool patched; ///< The base's cells count only in columns that the overlay lacks.
} merged_row;

typedef struct grid_side {
    const table_grid *grid;
    int32_t keys[MOST_KEY_PARTS];
} grid_side;

typedef struct grid_merge {
    table_load *load;
    grid_side base, more;
    size_t key_count;
    int32_t remove_column;
    LIST_OF(merged_row) rows;
} grid_merge;

static size_t end_of_record(const grid_merge *m, const grid_side *side, size_t row) {
    while (++row < side->grid->rows && m->load->options.continuation) {
        for (size_t i = 0; i < m->key_count; i++) {
            if (*text_in_grid(side->grid, row, side->keys[i])) return row;
        }
    }
    return row;
}

static svs_status id_of(grid_merge *m, const grid_side *side, size_t row, svs_span *id) {
    *id = svs__span_of(text_in_grid(side->grid, row, side->keys[0]));
    for (size_t i = 1; i < m->key_count; i++) {
        const svs_span part = svs__span_of(text_in_grid(side->grid, row, side->keys[i]));
        char *joined;
        TAKE(m->load, scratch, joined, id->size + 1 + part.size);
        memcpy(joined, id->data, id->size);
        memcpy(joined + id->size + 1, part.data, part.size);
        *id = (svs_span){joined, id->size + 1 + part.size};
    }
    return SVS_OK;
}

static bool is_removal(grid_merge *m, size_t row) {
    if (m->remove_column < 0) return false;
    const svs_span mark = svs__span_of(text_in_grid(m->more.grid, row, m->remove_column));
    return mark.size && !svs__is_word(mark, "0") && !svs__is_word(mark, "false") &&
           !svs__is_word(mark, "no");
}

/// Adds the rows of one record. Either side may have none.
static svs_status add_record(grid_merge *m, size_t base, size_t base_end, size_t more,
                             size_t more_end) {
    const bool patched = more < more_end;
    if (patched && is_removal(m, more)) return SVS_OK;
    for (; base < base_end || more < more_end; base++, more++) {
        const merged_row row = {base < base_end ? (int32_t)base : -1,
                                more < more_end ? (int32_t)more : -1, patched};
        if (!LIST_PUSH(m->load->scratch, &m->rows, row)) return svs__no_memory(m->load->error);
    }
    return SVS_OK;
}

/// An id that the overlay has twice is added the second time, so that the index reports it.
static svs_status match_records(grid_merge *m) {
    table_load *load = m->load;
    hash_map patches = {.allocator = load->scratch};
    uint8_t *used;
    TAKE(load, scratch, used, m->more.grid->rows);
    svs_span id;
    for (size_t row = 0; row < m->more.grid->rows; row = end_of_record(m, &m->more, row)) {
        TRY(id_of(m, &m->more, row, &id));
        bool added;
        map_entry *entry = svs__map_insert(&patches, id.data, id.size, &added);
        if (!entry) return svs__no_memory(load->error);
        if (added) entry->number = row;
    }
    for (size_t row = 0, end; row < m->base.grid->rows; row = end) {
        end = end_of_record(m, &m->base, row);
        TRY(id_of(m, &m->base, row, &id));
        const map_entry *entry = svs__map_find(&patches, id.data, id.size);
        const size_t patch = entry ? (size_t)entry->number : 0;
        if (entry) used[patch] = true;
        TRY(add_record(m, row, end, patch, entry ? end_of_record(m, &m->more, patch) : 0));
    }
    for (size_t row = 0, end; row < m->more.grid->rows; row = end) {
        end = end_of_record(m, &m->more, row);
        if (!used[row]) TRY(add_record(m, 0, 0, row, end));
    }
    return SVS_OK;
}

static svs_status merge_column(grid_merge *m, int32_t in_base, int32_t in_more,
                               grid_column *column) {
    const table_grid *base = m->base.grid;
    const table_grid *more = m->more.grid;
    *column = in_base >= 0 ? base->columns[in_base] : more->columns[in_more];
    if (!*column->type && in_more >= 0) column->type = more->columns[in_more].type;
    const char **cells;
    TAKE(m->load, cells, cells, m->rows.count);
    TAKE(m->load, kept, column->origins, m->rows.count);
    column->cells = (void *)cells;
    for (size_t i = 0; i < m->rows.count; i++) {
        const merged_row row = m->rows.items[i];
        const bool from_more = row.more >= 0 && (in_more >= 0 || row.base < 0);
        const table_grid *grid = from_more ? more : base;
        const size_t from = (size_t)(from_more ? row.more : row.base);
        const int32_t at = from_more ? in_more : in_base;
        const bool is_there = at >= 0 && (from_more || !row.patched || in_more < 0);
        cells[i] = is_there ? text_in_grid(grid, from, at) : "";
        column->origins[i] = svs__cell_origin(grid, from, at >= 0 ? (size_t)at : 0);
        if (at < 0) column->origins[i].position = 0;
    }
    return SVS_OK;
}

/// For each of `more`'s columns, the base's column with its name, or -1. Repeated names pair up in
/// order.
static svs_status match_columns(grid_merge *m, int32_t **in_more, int32_t **in_base) {
    const table_grid *base = m->base.grid;
    const table_grid *more = m->more.grid;
    TAKE(m->load, scratch, *in_more, base->count);
    TAKE(m->load, scratch, *in_base, more->count);
    memset(*in_more, -1, base->count * sizeof **in_more);
    for (size_t i = 0, unmatched = 0; i < more->count; i++) {
        (*in_base)[i] = -1;
        while (unmatched < base->count && (*in_more)[unmatched] >= 0) unmatched++;
        for (size_t j = unmatched; j < base->count && (*in_base)[i] < 0; j++) {
            if ((*in_more)[j] >= 0 ||
                !svs__same_name(base->columns[j].name, svs__span_of(more->columns[i].name)))
                continue;
            (*in_base)[i] = (int32_t)j;
            (*in_more)[j] = (int32_t)i;
        }
    }
    return SVS_OK;
}

static svs_status plan_overlay(grid_merge *m, const int32_t *in_more) {
    const table_grid *more = m->more.grid;
    m->key_count = svs__key_columns(m->load, m->base.grid, m->base.keys);
    for (size_t i = 0; i < m->key_count; i++) {
        if (m->base.keys[i] < 0) m->key_count = 0; // The plan will say so.
        if (!m->key_count) break;
        m->more.keys[i] = in_more[m->base.keys[i]];
        if (m->more.keys[i] >= 0) continue;
        svs_fail(m->load->error, SVS_MISMATCH,
                 "has no column \"%s\", so its rows cannot be matched with those of %s",
                 m->base.grid->columns[m->base.keys[i]].name, m->base.grid->file);
        return svs__at_line(svs__in_file(SVS_MISMATCH, more->file, m->load->error),
                            more->names_line, 0, m->load->error);
    }
    for (size_t i = 0; i < more->count; i++) {
        if (svs__is_word(svs__span_of(more->columns[i].name), "_remove"))
            m->remove_column = (int32_t)i;
    }
    return SVS_OK;
}

svs_status svs__merge_grids(table_load *load, table_grid *grid, const table_grid *more,
                            bool overlay) {
    grid_merge m = {load, {.grid = grid}, {.grid = more}, .remove_column = -1};
    int32_t *in_more, *in_base;
    TRY(match_columns(&m, &in_more, &in_base));
    if (overlay) TRY(plan_overlay(&m, in_more));
    if (m.key_count) TRY(match_records(&m));
    if (!m.key_count) TRY(add_record(&m, 0, grid->rows, 0, 0));
    for (size_t row = 0; !m.key_count && row < more->rows; row++)
        TRY(add_record(&m, 0, 0, row, row + 1));

    table_grid merged = {.file = grid->file,
                         .rows = m.rows.count,
                         .names_line = grid->names_line,
                         .separator = more->separator == ';' ? ';' : grid->separator,
                         .decimal = grid->decimal == more->decimal ? grid->decimal : '\0'};
    if (merged.rows > load->options.most_rows) {
        return svs_fail(load->error, SVS_TOO_LARGE, "has more than %u rows (most_rows)",
                        (unsigned)load->options.most_rows);
    }
    TAKE(load, kept, merged.columns, grid->count + more->count);
    for (size_t i = 0; i < grid->count; i++) {
        TRY(merge_column(&m, (int32_t)i, in_more[i], &merged.columns[merged.count++]));
    }
    for (int32_t i = 0; (size_t)i < more->count; i++) {
        if (in_base[i] < 0 && i != m.remove_column)
            TRY(merge_column(&m, -1, i, &merged.columns[merged.count++]));
    }
    *grid = merged;
    return SVS_OK;
}

static int32_t column_called(const table_grid *grid, const char *name) {
    for (size_t i = 0; i < grid->count; i++) {
        if (svs__is_word(svs__span_of(grid->columns[i].name), name)) return (int32_t)i;
    }
    return -1;
}

svs_status svs__transpose_constants(table_load *load, table_grid *grid) {
    int32_t keys[MOST_KEY_PARTS];
    const int32_t names = svs__key_columns(load, grid, keys) == 1 ? keys[0] : -1;
    const int32_t types = column_called(grid, "type");
    int32_t values = column_called(grid, "value");
    if (values < 0) values = names + 1 + (names + 1 == types);
    if (names < 0 || (size_t)values >= grid->count) {
        return svs_fail(load->error, SVS_MISMATCH,
                        "a table of constants needs a column of names and one of values");
    }
    if (grid->rows > load->options.most_columns) {
        return svs_fail(load->error, SVS_TOO_LARGE, "has more than %u constants (most_columns)",
                        (unsigned)load->options.most_columns);
    }
    grid_column *columns;
    TAKE(load, kept, columns, grid->rows);
    size_t count = 0;
    for (size_t row = 0; row < grid->rows; row++) {
        const char *name = text_in_grid(grid, row, names);
        if (!*name) {
            CELL_FAULT(load, row, names, "the constant has no name");
            continue;
        }
        grid_column *column = &columns[count++];
        *column = (grid_column){.name = name,
                                .type = types >= 0 ? text_in_grid(grid, row, types) : "",
                                .named_at = svs__cell_origin(grid, row, (size_t)names),
                                .form = GRID_TEXT,
                                .cells = (void *)((char **)grid->columns[values].cells + row)};
        TAKE(load, kept, column->origins, 1);
        *column->origins = svs__cell_origin(grid, row, (size_t)values);
    }
    grid->columns = columns;
    grid->count = count;
    grid->rows = 1;
    return SVS_OK;
}
