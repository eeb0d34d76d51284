// A load from start to end, and its record of faults.
#include "table/load.h"

#include "base/report.h"

svs_status svs__take(table_load *load, const svs_allocator *from, size_t count, size_t size,
                     bool zeroed, void *pointer) {
    const uint64_t total = size && count > UINT64_MAX / size ? UINT64_MAX : (uint64_t)count * size;
    TRY(svs__charge_bytes(&load->fill.budget, total, load->error));
    void *block =
        zeroed ? svs__allocate_zeroed(from, count, size) : svs__allocate(from, (size_t)total);
    memcpy(pointer, (const void *)&block, sizeof block);
    return block ? SVS_OK : svs__no_memory(load->error);
}

svs_status svs__keep_text(table_load *load, svs_span text, const char **copy) {
    *copy = "";
    if (!text.size) return SVS_OK;
    TRY(svs__charge_bytes(&load->fill.budget, text.size + 1, load->error));
    *copy = svs__copy_bytes(load->kept, text.data, text.size);
    return *copy ? SVS_OK : svs__no_memory(load->error);
}

int svs__shown_size(svs_span text) {
    size_t size = svs__min(text.size, 60);
    while (size && size < text.size && (((const uint8_t *)text.data)[size] & 0xC0) == 0x80) size--;
    return (int)size;
}

void svs__fault(table_load *load, cell_origin origin, const char *column, svs_status status,
                const char *format, ...) {
    // Columns are checked one after another, but the error should be the one nearest the top.
    const bool is_first = load->faults++ == 0 || origin.line < load->first_fault.line;
    if (!is_first && !load->options.report) return;
    svs_error fault;
    va_list arguments;
    va_start(arguments, format);
    svs__vfail(&fault, status, format, arguments);
    va_end(arguments);
    svs__place_error(origin, column, &fault);
    svs__report_error(load->options.report, SVS_NOTE_FAULT, &fault);
    if (is_first) load->first_fault = fault;
}

void svs__warn(table_load *load, cell_origin origin, const char *column, const char *format, ...) {
    if (!load->options.report) return;
    svs_error warning;
    va_list arguments;
    va_start(arguments, format);
    svs__vfail(&warning, SVS_PENDING, format, arguments);
    va_end(arguments);
    svs__place_error(origin, column, &warning);
    warning.status = SVS_OK;
    svs__report_error(load->options.report, SVS_NOTE_WARNING, &warning);
}

static svs_status check_options(const svs_table_options *o, svs_error *error) {
    if (!svs__dialect(o->dialect)) {
        return svs_fail(error, SVS_MISUSE,
                        "there is no dialect \"%s\"; use plain, luban, bakingsheet, gameframework, "
                        "unreal, godot or tabtoy",
                        o->dialect);
    }
    if ((uint8_t)o->separator > '~' || (o->separator && strchr("\"\r\n", o->separator)) ||
        (o->decimal && o->decimal != '.' && o->decimal != ',')) {
        return svs_fail(error, SVS_MISUSE, "the separator or the decimal mark cannot be used");
    }
    for (size_t i = 0; i < o->column_count; i++) {
        if (!o->columns || !o->columns[i].name)
            return svs_fail(error, SVS_MISUSE, "a column rule has no name");
    }
    if (o->files && !o->files->read) return svs_fail(error, SVS_MISUSE, "`files` has no `read`");
    if (!o->type) return SVS_OK;
    TRY(svs__type_check(o->type, o->allocator, error));
    const bool is_struct = o->type->kind == SVS_STRUCT && o->type->layout == SVS_INLINE;
    return is_struct ? SVS_OK : svs_fail(error, SVS_MISUSE, "a table's `type` must be a struct");
}

svs_span svs__file_stem(const char *file) {
    for (const char *c = file; *c; c++) {
        if (*c == '/' || *c == '\\') file = c + 1;
    }
    const char *dot = strrchr(file, '.');
    return (svs_span){file, dot ? (size_t)(dot - file) : strlen(file)};
}

static svs_status run_load(table_load *load, const table_order *order, bool *made) {
    svs_table *table = load->table;
    TRY(svs__keep_text(load,
                       order->name ? svs__span_of(order->name) : svs__file_stem(order->parts->file),
                       &table->name));
    bool planned = order->part_count == 1 && !order->pack;
    TRY(svs__read_part(load, order->parts, &planned, &table->grid));
    for (size_t i = 1; i < order->part_count; i++) {
        table_grid overlay = {};
        TRY(svs__in_file(svs__read_part(load, &order->parts[i], &planned, &overlay),
                         order->parts[i].file, load->error));
        TRY(svs__merge_grids(load, &table->grid, &overlay, true));
    }
    if (order->pack) TRY(svs__pack_grid(load, &table->grid, order->pack));
    if (load->options.constants && !load->options.text)
        TRY(svs__transpose_constants(load, &table->grid));
    if (!planned) TRY(svs__plan(load));
    TRY(svs__assemble(load));
    TRY(svs__index_table(load));
    if (table->structs) {
        svs_arena_destroy(table->cell_arena);
        table->cell_arena = nullptr;
    }
    *made = true;
    return SVS_OK;
}

static svs_status start_load(table_load *load, svs_arena **scratch) {
    svs_table_options *options = &load->options;
    TRY(check_options(options, load->error));
    if (!options->most_rows) options->most_rows = 1 << 24;
    if (!options->most_columns) options->most_columns = 1 << 14;
    if (options->most_rows > INT32_MAX / 2) options->most_rows = INT32_MAX / 2;
    if (options->text) {
        options->type = nullptr;
        options->column_count = 0;
    }
    load->dialect = svs__dialect(options->dialect);
    options->continuation |= load->dialect->continuation && !options->constants;

    svs_table *table = load->table = svs__allocate_zeroed(options->allocator, 1, sizeof *table);
    if (!table) return svs__no_memory(load->error);
    atomic_init(&table->holders, 1);
    table->allocator = svs__allocator_or_default(options->allocator);
    load->heap = table->renamed.allocator = &table->allocator;
    table->arena = svs_arena_create(load->heap);
    table->cell_arena = svs_arena_create(load->heap);
    *scratch = svs_arena_create(load->heap);
    if (!table->arena || !table->cell_arena || !*scratch) return svs__no_memory(load->error);
    load->kept = table->names.allocator = svs_arena_allocator(table->arena);
    load->cells = svs_arena_allocator(table->cell_arena);
    load->scratch = svs_arena_allocator(*scratch);
    load->fill =
        (filling){load->kept, load->heap, svs__budget(&options->limits), false, load->error};
    return SVS_OK;
}

svs_status svs__load_table(const table_order *order, svs_table **table, svs_error *error) {
    svs_error failure;
    table_load load = {.error = &failure, .portable = order->portable, .was_column = -1};
    if (order->options) load.options = *order->options;
    svs_arena *scratch = nullptr;
    bool made = false;
    svs_status status = start_load(&load, &scratch);
    if (status == SVS_OK) status = run_load(&load, order, &made);
    svs_arena_destroy(scratch);
    if (status != SVS_OK) {
        svs__in_file(status, order->parts->file, &failure);
        svs__report_error(load.options.report, SVS_NOTE_FAULT, &failure);
        svs_table_release(load.table);
    } else if (load.faults) {
        load.table->faulty = true;
        failure = load.first_fault;
        status = failure.status;
        if (load.faults > 1) {
            failure.column = 0; // As in svs__place_error.
            svs__add_cause(status, &failure, " (and %zu more %s)", load.faults - 1,
                           load.faults > 2 ? "faults" : "fault");
            failure.column = load.first_fault.column;
        }
    }
    *table = made ? load.table : nullptr;
    if (status != SVS_OK && error) *error = failure;
    return status;
}

static svs_table *load_alone(table_part part, const svs_table_options *options, svs_error *error) {
    svs_table *table;
    svs_error failure;
    const table_order order = {.options = options, .parts = &part, .part_count = 1};
    if (svs__load_table(&order, &table, &failure) == SVS_OK) return table;
    if (table && options && options->keep_faulty) return table;
    svs_table_release(table);
    if (error) *error = failure;
    return nullptr;
}

svs_table *svs_table_load(const char *path, const svs_table_options *options, svs_error *error) {
    if (path) return load_alone((table_part){.file = path}, options, error);
    svs_fail(error, SVS_MISUSE, "the path is null");
    return nullptr;
}

svs_table *svs_table_parse(const void *bytes, size_t size, const char *file,
                           const svs_table_options *options, svs_error *error) {
    const table_part part = {.file = file ? file : "table", .bytes = {bytes ? bytes : "", size}};
    if (bytes || !size) return load_alone(part, options, error);
    svs_fail(error, SVS_MISUSE, "the bytes are null");
    return nullptr;
}
