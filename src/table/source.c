// From a file, or from some of a workbook's sheets, to one grid.
#include "formats/system.h"
#include "schema/names.h"
#include "table/load.h"
#include "value/scalar.h"

#include <inttypes.h>

bool svs__has_extension(const char *name, const char *extensions) {
    const char *dot = strrchr(name, '.');
    return dot && svs__names_include_loosely(extensions, svs__span_of(dot + 1));
}

/// Closes the file, so that a spreadsheet can save over it.
static svs_status take_whole(table_file *file, svs_error *error) {
    svs_span bytes;
    TRY(svs__read_whole_input(&file->input, &file->holder, &bytes, error));
    if (file->input.file) fclose(file->input.file);
    file->input = (csv_input){.bytes = bytes.data, .size = bytes.size};
    return SVS_OK;
}

static svs_status open_workbook(table_file *file, const svs_table_options *options,
                                const svs_limits *limits, svs_error *error) {
    if (!options->workbooks) {
        return svs_fail(error, SVS_UNSUPPORTED,
                        "is a workbook; link savestone::xlsx and set the option `workbooks` to "
                        "svs_xlsx_reader(), or save it as CSV");
    }
    TRY(take_whole(file, error));
    const svs_span bytes = {file->input.bytes, (size_t)file->input.size};
    TRY(options->workbooks->open(bytes, options->allocator, limits, &file->book, error));
    file->reader = options->workbooks;
    return SVS_OK;
}

svs_status svs__open_table_file(const table_part *part, const svs_table_options *options,
                                table_file *file, svs_error *error) {
    *file = (table_file){.holder = {.allocator = svs__allocator_or_default(options->allocator)}};
    svs_span bytes = part->bytes;
    if (!bytes.data && options->files) {
        svs_fail(error, SVS_ABSENT, "there is no such file"); // In case `read` gives no cause.
        const svs_status status =
            options->files->read(options->files->context, part->file, &bytes, error);
        if (status != SVS_OK)
            return error->status == status ? status : svs_fail(error, status, "could not be read");
        file->files = options->files;
    }
    file->input = (csv_input){.bytes = bytes.data, .size = bytes.size};
    if (!bytes.data && !options->files) {
        TRY(svs__open_for_reading(part->file, &file->input.file, &file->input.size, error));
    }
    const svs_limits limits = svs__budget(&options->limits).limits;
    if (file->input.size > limits.bytes) {
        return svs_fail(error, SVS_TOO_LARGE,
                        "is larger than the limit of %" PRIu64 " bytes (limits.bytes)",
                        limits.bytes);
    }
    if (svs__has_extension(part->file, "xlsx, xlsm, xls"))
        return open_workbook(file, options, &limits, error);
    char head[4] = {};
    if (file->input.size < sizeof head) return SVS_OK;
    enum { SMALL_FILE = 32 << 10 }; // Calls to the system are much of its cost.
    file->input.at_start = file->input.size <= SMALL_FILE;
    if (file->input.at_start) TRY(take_whole(file, error));
    if (!file->input.file) {
        memcpy(head, file->input.bytes, sizeof head);
    } else if (fread(head, sizeof head, 1, file->input.file) != 1) {
        return svs_fail(error, SVS_UNREACHABLE, "could not be read");
    }
    if (memcmp(head, "\xD0\xCF\x11\xE0", sizeof head) == 0) {
        return svs_fail(error, SVS_UNSUPPORTED,
                        "is an old .xls workbook, or one with a password; save it as .xlsx "
                        "without a password");
    }
    return memcmp(head, "PK\3\4", sizeof head) == 0 ? open_workbook(file, options, &limits, error)
                                                    : SVS_OK;
}

void svs__close_table_file(table_file *file) {
    if (file->reader) file->reader->close(file->book);
    svs_buffer_free(&file->holder);
    if (file->input.file) fclose(file->input.file);
    if (file->files && file->files->release) {
        file->files->release(file->files->context,
                             (svs_span){file->input.bytes, (size_t)file->input.size});
    }
    *file = (table_file){};
}

/// Whether a sheet has a cell to the right of its first `columns`. Reading stops at that cell.
static svs_status is_wider(const table_file *file, size_t sheet, const svs_allocator *allocator,
                           uint32_t columns, bool *wider, svs_error *error) {
    sheet_cells narrow = {allocator, UINT64_MAX, UINT32_MAX, columns, .as_written = false};
    const svs_status status = file->reader->read(file->book, sheet, &narrow, error);
    svs__sheet_free(&narrow);
    *wider = status != SVS_OK;
    return status == SVS_NO_MEMORY ? status : SVS_OK;
}

svs_status svs__is_table_sheet(const table_file *file, size_t sheet,
                               const svs_table_options *options, bool *is_table, svs_error *error) {
    *is_table = !file->reader->sheet_is_hidden(file->book, sheet) &&
                !svs__starts_with(svs__span_of(file->reader->sheet_name(file->book, sheet)),
                                  svs__comment_mark(options));
    if (!*is_table || file->reader->sheet_count(file->book) == 1) return SVS_OK;
    return is_wider(file, sheet, options->allocator, 0, is_table, error);
}

static svs_status read_started(table_load *load, grid_reading *reading, bool *plan) {
    const svs_table_options *options = &load->options;
    table_grid *grid = reading->grid;
    TRY(svs__csv_start(&reading->reader, reading->sheet ? nullptr : options->encoding,
                       load->error));
    grid->separator = reading->reader.separator;
    grid->decimal = grid->separator == ',' ? '.' : '\0';
    if (options->decimal && !reading->sheet) grid->decimal = options->decimal;
    TRY(svs__read_header(load, reading));
    *plan = *plan && !options->constants;
    if (*plan) TRY(svs__plan(load));
    TRY(svs__read_cells(load, reading));
    const csv_reader *reader = &reading->reader;
    if (reading->sheet || !reader->unterminated) return SVS_OK;
    load->table->unterminated = true;
    if (!reader->short_row || !grid->rows) return SVS_OK;
    load->table->cut_short = true;
    svs__warn(load, (cell_origin){.file = grid->file, .line = reader->line - 1}, nullptr,
              "the file ends before its last row has all its cells; it may have been cut short");
    return SVS_OK;
}

static svs_status read_grid(table_load *load, csv_input input, const sheet_cells *sheet, bool *plan,
                            table_grid *grid) {
    grid_reading reading = {
        .reader = {load->heap, input, load->options.most_columns,
                   sheet ? ',' : load->options.separator, .portable = load->portable},
        .sheet = sheet,
        .grid = grid,
    };
    const svs_status status = read_started(load, &reading, plan);
    svs__csv_close(&reading.reader);
    return svs__in_file(status, grid->file, load->error);
}

static svs_status read_sheet(table_load *load, const table_file *file, const char *path,
                             size_t index, bool *plan, table_grid *grid) {
    const char *name = file->reader->sheet_name(file->book, index);
    const size_t size = strlen(path) + strlen(name) + sizeof "[]";
    char *label;
    TAKE(load, kept, label, size);
    snprintf(label, size, "%s[%s]", path, name);
    grid->file = label;
    enum { HEADER_ALLOWANCE = 1024 };
    sheet_cells sheet = {load->heap, load->fill.budget.bytes,
                         load->options.most_rows + HEADER_ALLOWANCE, load->options.most_columns,
                         .as_written = load->options.text};
    svs_status status = file->reader->read(file->book, index, &sheet, load->error);
    const csv_input input = {.bytes = sheet.csv.data, .size = sheet.csv.size};
    if (status == SVS_OK) status = read_grid(load, input, &sheet, plan, grid);
    svs__sheet_free(&sheet);
    return svs__in_file(status, label, load->error);
}

typedef LIST_OF(size_t) sheet_list;

static svs_status add_sheet_names(svs_status status, const table_file *file, svs_error *error) {
    for (size_t i = 0; i < svs__min(file->reader->sheet_count(file->book), 100); i++) {
        svs__add_cause(status, error, "%s \"%s\"", i ? "," : "; its sheets are",
                       file->reader->sheet_name(file->book, i));
    }
    return status;
}

/// Adds the sheet with this name, if any, and for BakingSheet those named `name.part`.
static svs_status choose_named(table_load *load, const table_file *file, svs_span name,
                               sheet_list *chosen) {
    for (size_t i = 0; i < file->reader->sheet_count(file->book); i++) {
        const char *other = file->reader->sheet_name(file->book, i);
        const bool is_part = load->dialect->header == HEADER_STACKED && strlen(other) > name.size &&
                             other[name.size] == '.' && memcmp(other, name.data, name.size) == 0;
        if ((is_part || svs__is_word(name, other)) && !LIST_PUSH(load->scratch, chosen, i)) {
            return svs__no_memory(load->error);
        }
    }
    return SVS_OK;
}

static svs_status list_table_sheets(table_load *load, const table_file *file, sheet_list *tables) {
    const size_t count = file->reader->sheet_count(file->book);
    for (size_t i = 0; i < count; i++) {
        bool is_table = count == 1;
        if (!is_table) TRY(svs__is_table_sheet(file, i, &load->options, &is_table, load->error));
        if (is_table && !LIST_PUSH(load->scratch, tables, i)) return svs__no_memory(load->error);
    }
    if (tables->count) return SVS_OK;
    svs_fail(load->error, SVS_SYNTAX,
             "has only sheets that are empty, hidden or comments; name one with the `sheet` option "
             "(--sheet)");
    return add_sheet_names(SVS_SYNTAX, file, load->error);
}

/// The only table, or the one named like the file, or the only one that is more than a column of
/// notes. Taking the first would change the table whenever someone moved a tab.
static svs_status choose_unnamed(table_load *load, const table_file *file, const char *path,
                                 sheet_list *chosen) {
    sheet_list tables = {};
    TRY(list_table_sheets(load, file, &tables));
    const char *name = file->reader->sheet_name(file->book, tables.items[0]);
    size_t candidates = tables.count == 1;
    for (size_t i = 0; tables.count > 1 && i < tables.count; i++) {
        const char *other = file->reader->sheet_name(file->book, tables.items[i]);
        if (svs__same_name(other, svs__file_stem(path))) {
            name = other;
            candidates = 1;
            break;
        }
        bool is_wide = false;
        if (candidates < 2 && !(load->dialect->header == HEADER_STACKED && strchr(other, '.')))
            TRY(is_wider(file, tables.items[i], load->heap, 1, &is_wide, load->error));
        if (is_wide) name = other;
        candidates += is_wide;
    }
    if (candidates != 1) {
        svs_fail(
            load->error, SVS_MISMATCH,
            "has several tables; name one with the `sheet` option (--sheet), or * to join them");
        return add_sheet_names(SVS_MISMATCH, file, load->error);
    }
    TRY(choose_named(load, file, svs__span_of(name), chosen));
    if (chosen->count >= tables.count) return SVS_OK;
    svs__warn(load, (cell_origin){.file = path}, nullptr,
              "only the sheet \"%s\" is read; the `sheet` option (--sheet) chooses", name);
    return SVS_OK;
}

static svs_status choose_sheets(table_load *load, const table_file *file, const char *path,
                                const char *wanted, sheet_list *chosen) {
    if (wanted && strcmp(wanted, "*") == 0) return list_table_sheets(load, file, chosen);
    if (wanted) TRY(choose_named(load, file, svs__span_of(wanted), chosen));
    if (chosen->count) return SVS_OK;
    for (svs_span name; svs__next_name(&wanted, &name);) {
        const size_t before = chosen->count;
        TRY(choose_named(load, file, name, chosen));
        if (chosen->count > before) continue;
        svs_fail(load->error, SVS_ABSENT, "has no sheet \"%.*s\"", SHOWN(name));
        return add_sheet_names(SVS_ABSENT, file, load->error);
    }
    return chosen->count ? SVS_OK : choose_unnamed(load, file, path, chosen);
}

/// Joins halves, since adding one sheet at a time would copy the first once for each of the others.
static svs_status read_sheets(table_load *load, const table_file *file, const char *path,
                              const size_t *sheets, size_t count, bool *plan, table_grid *grid) {
    if (count == 1) return read_sheet(load, file, path, *sheets, plan, grid);
    *plan = false;
    const size_t half = count / 2;
    table_grid more = {};
    TRY(read_sheets(load, file, path, sheets, half, plan, grid));
    TRY(read_sheets(load, file, path, sheets + half, count - half, plan, &more));
    return svs__merge_grids(load, grid, &more, false);
}

static svs_status read_open(table_load *load, const table_part *part, const table_file *file,
                            bool *plan, table_grid *grid) {
    if (!file->reader) return read_grid(load, file->input, nullptr, plan, grid);
    sheet_list chosen = {};
    TRY(choose_sheets(load, file, part->file, part->sheet ? part->sheet : load->options.sheet,
                      &chosen));
    return read_sheets(load, file, part->file, chosen.items, chosen.count, plan, grid);
}

static svs_status read_held(table_load *load, const table_part *part, bool *plan,
                            table_grid *grid) {
    held_workbook *held = part->held;
    table_file *file = &held->file;
    const uint64_t stamp = svs__file_stamp(part->file);
    svs_status status = SVS_OK;
    if (!file->reader || stamp != held->stamp) {
        svs__close_table_file(file);
        held->stamp = stamp;
        status = svs__open_table_file(part, &load->options, file, load->error);
    }
    if (status == SVS_OK) status = read_open(load, part, file, plan, grid);
    held->sheets_left -= held->sheets_left != 0;
    if (status != SVS_OK || !held->sheets_left) svs__close_table_file(file);
    return status;
}

svs_status svs__read_part(table_load *load, const table_part *part, bool *plan, table_grid *grid) {
    TRY(svs__keep_text(load, svs__span_of(part->file), &grid->file));
    if (part->packed) return svs__unpack_grid(load, part->bytes, plan, grid);
    if (part->held) return read_held(load, part, plan, grid);
    table_file file;
    svs_status status = svs__open_table_file(part, &load->options, &file, load->error);
    if (status == SVS_OK) status = read_open(load, part, &file, plan, grid);
    svs__close_table_file(&file);
    return status;
}
