// Finds a grid's header, and from it the columns' names and types.
#include "table/load.h"

#include <inttypes.h>

static const table_dialect DIALECTS[] = {
    {.name = "plain"},
    {.name = "luban",
     .comment = "#",
     .header = HEADER_TAGGED,
     .tag_column = true,
     .notes = true,
     .paths = true,
     .foreign_types = true},
    {.name = "gameframework",
     .alias = "starforce",
     .comment = "#",
     .names_row = 2,
     .types_row = 3,
     .tag_column = true,
     .notes = true,
     .foreign_types = true},
    {.name = "bakingsheet",
     .comment = "$",
     .header = HEADER_STACKED,
     .paths = true,
     .continuation = true},
    {.name = "unreal", .names_row = 1},
    {.name = "godot", .column_comment = "_", .names_row = 1, .translations = true},
    {.name = "tabtoy", .comment = "#", .repeats = true},
};

const table_dialect *svs__dialect(const char *name) {
    const svs_span wanted = svs__span_of(name ? name : "plain");
    for (const table_dialect *d = DIALECTS; d < DIALECTS + COUNT_OF(DIALECTS); d++) {
        if (svs__same_name(d->name, wanted) || (d->alias && svs__same_name(d->alias, wanted)))
            return d;
    }
    return nullptr;
}

const char *svs__comment_mark(const svs_table_options *options) {
    const table_dialect *dialect = svs__dialect(options->dialect);
    return options->comment || !dialect ? options->comment : dialect->comment;
}

bool svs__starts_with(svs_span text, const char *mark) {
    return mark && *mark && text.size >= strlen(mark) && memcmp(text.data, mark, strlen(mark)) == 0;
}

/// How many rows that are not empty may come before the names, and how many help to find them.
enum { HEADER_LOOKAHEAD = 32 };

typedef struct header_row {
    const char **cells;
    size_t count; ///< Up to the last that is not empty.
    size_t width, filled;
    uint32_t line, record;
} header_row;

typedef struct header_search {
    table_load *load;
    grid_reading *reading;
    LIST_OF(header_row) rows; ///< Those that are not empty.
    bool at_end;
    size_t names[8]; ///< Indexes into `rows`: the names, then rows of names under them.
    size_t name_count;
    header_row types;
    uint32_t last_record;
} header_search;

static const char *cell_of(const header_row *row, size_t place) {
    return place < row->count ? row->cells[place] : "";
}

static svs_status read_header_row(header_search *s) {
    table_load *load = s->load;
    csv_block block;
    TRY(svs__csv_row(&s->reading->reader, &block, load->error));
    s->at_end = !block.rows;
    if (block.overflow) {
        svs_fail(load->error, SVS_TOO_LARGE, "has more than %" PRIu32 " columns (most_columns)",
                 load->options.most_columns);
        return svs__at_line(SVS_TOO_LARGE, block.line, 0, load->error);
    }
    if (s->at_end || block.bounds[block.width] - block.bounds[0] == block.width) return SVS_OK;
    header_row row = {.width = block.width,
                      .record = block.record,
                      .line = s->reading->sheet ? block.record : block.line};
    char *text;
    TAKE(load, scratch, row.cells, block.width);
    TAKE(load, scratch, text, block.bounds[block.width] - block.bounds[0]);
    for (size_t i = 0; i < block.width; i++) {
        const size_t size = svs__csv_decode(svs__csv_cell(&block, 0, i), false, text);
        const svs_span name = svs__trim_cell((svs_span){text, size});
        ((char *)name.data)[name.size] = '\0';
        row.cells[i] = name.data;
        text += size + 1;
        row.filled += name.size != 0;
        if (name.size) row.count = i + 1;
    }
    if (row.filled && !LIST_PUSH(load->heap, &s->rows, row)) return svs__no_memory(load->error);
    return SVS_OK;
}

/// Past the end, the row has no cells.
static svs_status peek(header_search *s, size_t index, header_row *row) {
    while (index >= s->rows.count && !s->at_end) TRY(read_header_row(s));
    *row = index < s->rows.count ? s->rows.items[index] : (header_row){};
    return SVS_OK;
}

/// The index of the row with this number, whose cells are empty if the row is.
static svs_status seek_record(header_search *s, uint32_t record, size_t *index, header_row *row) {
    for (*index = 0;; ++*index) {
        TRY(peek(s, *index, row));
        if (row->filled && row->record < record) continue;
        if (row->record != record) *row = (header_row){};
        return SVS_OK;
    }
}

/// Two dialects sign their first cell.
static svs_status recognize_dialect(header_search *s) {
    svs_table_options *options = &s->load->options;
    if (options->dialect || options->names_row || options->types_row || options->data_row ||
        options->comment) {
        return SVS_OK;
    }
    header_row first, second;
    TRY(peek(s, 0, &first));
    const char *mark = cell_of(&first, 0);
    if (first.count > 1 && (strcmp(mark, "##") == 0 || strcmp(mark, "##var") == 0)) {
        options->dialect = "luban";
    } else if (strcmp(mark, "#") == 0) {
        TRY(peek(s, 1, &second));
        if (strcmp(cell_of(&second, 0), "#") == 0 &&
            svs__is_word(svs__span_of(cell_of(&second, 1)), "id")) {
            options->dialect = "gameframework";
        }
    }
    s->load->dialect = svs__dialect(options->dialect);
    return SVS_OK;
}

static size_t count_numbers(const header_row *row) {
    size_t count = 0;
    for (size_t i = 0; i < row->count; i++) {
        count += svs__classify(svs__span_of(row->cells[i])) < CELL_BOOL;
    }
    return count;
}

/// Whether the row at `index` reads as the names of a table that starts below a title.
static svs_status heads_table(header_search *s, size_t index, bool *heads) {
    header_row names, data;
    TRY(peek(s, index, &names));
    TRY(peek(s, index + 1, &data));
    *heads = names.filled >= 2 && data.filled && data.width >= 2 &&
             2 * count_numbers(&names) < names.filled;
    return SVS_OK;
}

/// A title is one cell, or a few that an empty row sets off from a much wider header.
static svs_status skip_titles(header_search *s, size_t *index) {
    size_t widest = 0;
    header_row above = {};
    for (size_t i = *index; i < *index + HEADER_LOOKAHEAD; i++) {
        header_row row;
        TRY(peek(s, i, &row));
        const bool set_off = above.filled && row.record > above.record + 1;
        if (above.filled && row.filled >= 2 * widest && (widest == 1 || set_off)) {
            bool heads;
            TRY(heads_table(s, i, &heads));
            if (!heads) return SVS_OK;
            svs__warn(s->load, (cell_origin){.file = s->reading->grid->file, .line = row.line},
                      nullptr,
                      "the names are taken from this line, and what is above it is left out as a "
                      "title; set `names_row` (--names-row) to choose");
            *index = i;
            return SVS_OK;
        }
        if (!row.filled || row.filled > 2 || svs__is_word(svs__span_of(cell_of(&row, 0)), "id") ||
            (row.filled == 1 && count_numbers(&row))) {
            return SVS_OK;
        }
        widest = svs__max(widest, row.filled);
        above = row;
    }
    return SVS_OK;
}

static svs_status find_tagged_rows(header_search *s) {
    header_row row;
    for (size_t i = 0; i < HEADER_LOOKAHEAD; i++) {
        TRY(peek(s, i, &row));
        const char *tag = cell_of(&row, 0);
        if (strncmp(tag, "##", 2) != 0) break;
        const bool has_names = strcmp(tag, "##var") == 0 || strcmp(tag, "##+") == 0;
        // A bare ## first is the names only if no ##var row comes before the types.
        if (has_names && s->name_count == 1 && s->rows.items[s->names[0]].filled <= 2 &&
            strcmp(s->rows.items[s->names[0]].cells[0], "##") == 0) {
            s->name_count = 0;
        }
        if ((has_names || (i == 0 && !tag[2])) && s->name_count < COUNT_OF(s->names)) {
            s->names[s->name_count++] = i;
        }
        if (strcmp(tag, "##type") == 0 && !s->types.filled) s->types = row;
        s->last_record = row.record;
    }
    if (s->name_count) return SVS_OK;
    return svs_fail(s->load->error, SVS_SYNTAX, "has no row of names that starts with ##var or ##");
}

static svs_status find_names(header_search *s) {
    const table_load *load = s->load;
    const uint32_t record =
        load->options.names_row ? load->options.names_row : load->dialect->names_row;
    if (!record && load->dialect->header == HEADER_TAGGED) return find_tagged_rows(s);
    header_row row;
    size_t index = 0;
    if (record) {
        TRY(seek_record(s, record, &index, &row));
    } else {
        const char *comment = svs__comment_mark(&load->options);
        for (;; index++) {
            TRY(peek(s, index, &row));
            if (row.record != load->options.types_row &&
                !svs__starts_with(svs__span_of(cell_of(&row, 0)), comment)) {
                break;
            }
            if (!row.filled) break;
        }
        TRY(skip_titles(s, &index));
        TRY(peek(s, index, &row));
    }
    if (!row.filled) {
        return svs_fail(load->error, SVS_SYNTAX,
                        "has no row of names where `names_row` (--names-row) or the dialect says");
    }
    do {
        s->names[s->name_count++] = index;
        s->last_record = row.record;
        if (load->dialect->header != HEADER_STACKED) break;
        TRY(peek(s, ++index, &row));
    } while (row.record == s->last_record + 1 && !*cell_of(&row, 0) &&
             *cell_of(&s->rows.items[s->names[0]], 0) && s->name_count < COUNT_OF(s->names));
    return SVS_OK;
}

static svs_status find_rows(header_search *s) {
    const table_load *load = s->load;
    header_row first;
    TRY(peek(s, 0, &first));
    if (!first.filled)
        return svs_fail(load->error, SVS_SYNTAX, "is empty; a table needs a row of names");
    TRY(recognize_dialect(s));
    TRY(find_names(s));
    const uint32_t types =
        load->options.types_row ? load->options.types_row : load->dialect->types_row;
    size_t index;
    if (types) TRY(seek_record(s, types, &index, &s->types));
    if (types > s->last_record) s->last_record = types;
    const uint32_t data = load->options.data_row;
    if (data && (data <= s->rows.items[s->names[0]].record || data <= types)) {
        return svs_fail(load->error, SVS_MISUSE,
                        "`data_row` (--data-row) must come after the names and the types");
    }
    s->reading->header_rows = data ? data - 1 : s->last_record;
    return SVS_OK;
}

// ---- Columns ------------------------------------------------------------------------------------

static bool is_merged_left(const header_search *s, const header_row *row, size_t place) {
    const sheet_cells *sheet = s->reading->sheet;
    for (size_t i = 0; sheet && i < sheet->merges.count; i++) {
        const sheet_range *m = &sheet->merges.items[i];
        if (m->first_row == row->record && m->first_column <= place && place < m->last_column) {
            return true;
        }
    }
    return false;
}

/// Updates `parts`, the name at each level of the header, for the next place. A cell that is empty
/// goes on from its left if it is merged with it, or if a name lies under it.
static bool name_place(const header_search *s, size_t place, const char *parts[static 8]) {
    size_t depth = 0;
    for (size_t level = 0; level < s->name_count; level++) {
        if (*cell_of(&s->rows.items[s->names[level]], place)) depth = level + 1;
    }
    bool fresh = false;
    for (size_t level = 0; level < s->name_count; level++) {
        const header_row *row = &s->rows.items[s->names[level]];
        const char *name = cell_of(row, place);
        if (*name || fresh || (level >= depth && !is_merged_left(s, row, place)))
            parts[level] = name;
        fresh |= *name != '\0';
    }
    return fresh;
}

static svs_status join_name(header_search *s, const char *parts[static 8], grid_column *column) {
    size_t size = 0;
    for (size_t level = 0; level < s->name_count; level++) size += strlen(parts[level]) + 1;
    char *name;
    TAKE(s->load, kept, name, size);
    column->name = name;
    for (size_t level = 0; level < s->name_count && *parts[level]; level++) {
        const char *part = parts[level];
        size = strlen(part);
        if (s->load->dialect->header == HEADER_TAGGED) { // *name#attributes
            column->starred |= *part == '*';
            part += *part == '*';
            size = strcspn(part, "#&");
        }
        if (level) *name++ = ':';
        memcpy(name, part, size);
        name += size;
    }
    return SVS_OK;
}

/// Some exporters leave the id's name empty. A table may also just start further right.
static svs_status name_first_column(header_search *s, const char **name) {
    const header_row names = s->rows.items[s->names[0]];
    header_row data;
    size_t index;
    TRY(seek_record(s, (uint32_t)s->reading->header_rows + 1, &index, &data));
    TRY(peek(s, index, &data));
    if (!*cell_of(&data, 0) && !s->load->dialect->translations) return SVS_OK;
    *name = "id";
    for (size_t i = 0; i < names.count; i++) {
        if (svs__is_word(svs__span_of(names.cells[i]), "id")) *name = "_row";
    }
    return SVS_OK;
}

static svs_status make_columns(header_search *s) {
    table_load *load = s->load;
    const table_dialect *dialect = load->dialect;
    grid_reading *reading = s->reading;
    table_grid *grid = reading->grid;
    const header_row names = s->rows.items[s->names[0]];
    grid->names_line = names.line;
    reading->width = reading->sheet ? reading->sheet->width : names.width;
    uint8_t *unnamed;
    TAKE(load, scratch, unnamed, reading->width);
    TAKE(load, kept, grid->columns, reading->width);
    reading->unnamed = unnamed;

    const char *parts[8] = {"", "", "", "", "", "", "", ""};
    for (size_t place = dialect->tag_column; place < reading->width; place++) {
        const bool fresh = name_place(s, place, parts);
        if (place == 0 && !*parts[0]) TRY(name_first_column(s, &parts[0]));
        if (place == 0 && strcmp(parts[0], "---") == 0 && !load->options.text) parts[0] = "Name";
        const svs_span top = svs__span_of(parts[0]);
        const bool special = svs__is_word(top, "_was") || svs__is_word(top, "_remove");
        if (!special && place &&
            (svs__starts_with(top, svs__comment_mark(&load->options)) ||
             svs__starts_with(top, dialect->column_comment))) {
            continue;
        }
        unnamed[place] = !top.size && !dialect->notes;
        reading->has_unnamed |= unnamed[place];
        if (!top.size) continue;
        grid_column *column = &grid->columns[grid->count++];
        *column = (grid_column){.position = (uint32_t)place + 1, .repeats = !fresh && place};
        column->named_at = (cell_origin){grid->file, names.line, names.record, column->position};
        TRY(join_name(s, parts, column));
        TRY(svs__keep_text(load, svs__span_of(cell_of(&s->types, place)), &column->type));
        load->options.continuation |= column->starred;
    }
    if (grid->count) return SVS_OK;
    return svs__at_line(svs_fail(load->error, SVS_SYNTAX, "names no column"), names.line, 0,
                        load->error);
}

svs_status svs__read_header(table_load *load, grid_reading *reading) {
    header_search search = {.load = load, .reading = reading};
    svs_status status = find_rows(&search);
    if (status == SVS_OK) status = make_columns(&search);
    svs__release(load->heap, search.rows.items);
    return status;
}
