// The commands for designers' tables.
#include "output.h"
#include "session.h"
#include "table_sql.h"

#include <errno.h>
#include <savestone/xlsx.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/// What a command has opened.
typedef struct table_job {
    const arguments *given;
    svs_table_options options;
    row_format format;
    svs_tables *tables;
    svs_table *table;
    svs_error error;
} table_job;

static exit_status job_outcome(table_job *job, svs_status status) {
    const exit_status result = table_outcome(status, job->options.report, &job->error);
    svs_report_clear(job->options.report);
    return status == SVS_MISUSE ? EXIT_USAGE : result;
}

// ---- Options ------------------------------------------------------------------------------------

static exit_status row_option(const arguments *given, const char *name, uint32_t *row) {
    uint64_t number = 0;
    REQUIRE(option_number(given, name, &number));
    *row = (uint32_t)number;
    return number == *row ? EXIT_DONE : usage_error(given->command, "--%s is too large", name);
}

static exit_status mark_option(const arguments *given, const char *name, char *mark) {
    const char *value = option_value(given, name);
    if (!value) return EXIT_DONE;
    if (strcmp(value, "tab") == 0 || strcmp(value, "\\t") == 0) value = "\t";
    *mark = *value;
    return strlen(value) == 1 ? EXIT_DONE
                              : usage_error(given->command, "--%s takes one character", name);
}

static exit_status read_options(table_job *job) {
    const arguments *given = job->given;
    svs_table_options *options = &job->options;
    options->workbooks = svs_xlsx_reader();
    options->key = option_value(given, "key");
    options->encoding = option_value(given, "encoding");
    options->sheet = option_value(given, "sheet");
    options->dialect = option_value(given, "dialect");
    options->comment = option_value(given, "comment");
    options->continuation = option_value(given, "continuation") != nullptr;
    options->constants = option_value(given, "constants") != nullptr;
    options->text = option_value(given, "text") != nullptr;
    REQUIRE(row_option(given, "names-row", &options->names_row));
    REQUIRE(row_option(given, "types-row", &options->types_row));
    REQUIRE(row_option(given, "data-row", &options->data_row));
    REQUIRE(mark_option(given, "separator", &options->separator));
    REQUIRE(mark_option(given, "decimal", &options->decimal));
    return choose_row_format(given, &job->format);
}

static exit_status run_job(const arguments *given, exit_status (*work)(table_job *job)) {
    table_job job = {.given = given, .options = {.report = allocated(svs_report_create(nullptr))}};
    exit_status status = read_options(&job);
    if (status == EXIT_DONE) status = work(&job);
    svs_table_release(job.table);
    svs_tables_close(job.tables);
    svs_report_destroy(job.options.report);
    return status;
}

// ---- Opening ------------------------------------------------------------------------------------

static bool is_folder(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

static exit_status open_tables(table_job *job, const char *path, svs_table_options defaults) {
    if (access(path, F_OK) != 0) return fail("%s: %s", path, strerror(errno));
    svs_tables_options options = {.defaults = defaults, .jobs = {.no_threads = true}};
    *(is_folder(path) ? &options.folder : &options.pack) = path;
    progress("Opening %s", path);
    job->tables = svs_tables_open(&options, &job->error);
    if (job->tables) return EXIT_DONE;
    if (options.pack && job->error.status != SVS_NEWER) {
        job_outcome(job, job->error.status);
        return fail("give a folder of tables, or a file from `savestone table pack`");
    }
    return job_outcome(job, job->error.status);
}

static exit_status open_table_folder(table_job *job) {
    const char *path = job->given->operands[0];
    REQUIRE(open_tables(job, path, job->options));
    if (svs_tables_count(job->tables)) return EXIT_DONE;
    return fail("%s has no tables; they are its .csv, .tsv and .xlsx files, and with "
                "--dialect gameframework its .txt files",
                path);
}

// The command line wins over the manifest.
static exit_status load_from_set(table_job *job, const char *path, const char *name) {
    const svs_table_options shared = {.report = job->options.report,
                                      .workbooks = job->options.workbooks};
    REQUIRE(open_tables(job, path, shared));
    svs_status status = SVS_OK;
    if (is_folder(path)) status = svs_tables_define(job->tables, name, &job->options, &job->error);
    if (status == SVS_OK) job->table = svs_tables_get(job->tables, name, &job->error);
    return job_outcome(job, job->table ? SVS_OK : job->error.status);
}

static bool is_pack(const char *path) {
    svs_tables *pack = svs_tables_open(&(svs_tables_options){.pack = path}, nullptr);
    svs_tables_close(pack);
    return pack != nullptr;
}

static exit_status load_from_file(table_job *job, const char *path) {
    struct stat facts;
    if (strcmp(path, "-") == 0 || (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))) {
        svs_buffer piped = {};
        const exit_status status = read_input(path, &piped);
        if (status == EXIT_DONE) {
            job->table = svs_table_parse(piped.data, piped.size, path, &job->options, &job->error);
        }
        svs_buffer_free(&piped);
        REQUIRE(status);
    } else {
        job->table = svs_table_load(path, &job->options, &job->error);
        if (!job->table && is_pack(path)) {
            return usage_error(job->given->command, "%s is a pack; add --table NAME", path);
        }
    }
    return job_outcome(job, job->table ? SVS_OK : job->error.status);
}

static exit_status load_table(table_job *job) {
    const char *path = job->given->operands[0];
    const char *name = option_value(job->given, "table");
    if (name) return load_from_set(job, path, name);
    if (is_folder(path)) {
        return usage_error(job->given->command, "%s is a folder; give a file, or --table NAME",
                           path);
    }
    progress("Loading %s", path);
    const char *slash = strrchr(path, '/');
    char *folder =
        allocated(slash ? strndup(path, (size_t)(slash - path) + (slash == path)) : strdup("."));
    char *manifest;
    if (asprintf(&manifest, "%s/tables.json", folder) < 0) allocated(nullptr);
    exit_status status;
    if (access(manifest, F_OK) == 0 && access(path, F_OK) == 0) {
        status = load_from_set(job, folder, slash ? slash + 1 : path);
    } else {
        status = load_from_file(job, path);
    }
    free(manifest);
    free(folder);
    return status;
}

// ---- Commands -----------------------------------------------------------------------------------

static exit_status print_rows(const table_job *job, int32_t first, int32_t end, bool single) {
    const int32_t count = svs_table_column_count(job->table);
    const char **names = allocated(calloc((size_t)count + 1, sizeof(char *)));
    svs_value *cells = allocated(calloc((size_t)count + 1, sizeof *cells));
    for (int32_t i = 0; i < count; i++) names[i] = svs_table_field(job->table, i)->name;
    row_printer printer = {
        .format = job->format, .names = names, .columns = (size_t)count, .single = single};
    exit_status status = EXIT_DONE;
    for (int32_t row = first; row < end && status == EXIT_DONE; row++) {
        for (int32_t i = 0; i < count; i++) cells[i] = svs_table_cell(job->table, row, i);
        status = print_row(&printer, cells);
    }
    status = finish_rows(&printer, status);
    free(names);
    free(cells);
    return status;
}

static exit_status cat_table(table_job *job) {
    REQUIRE(load_table(job));
    return print_rows(job, 0, svs_table_row_count(job->table), false);
}

static exit_status get_from_table(table_job *job) {
    REQUIRE(load_table(job));
    const char *id = job->given->operands[1];
    const char *column = job->given->operands[2];
    svs_value found;
    REQUIRE(job_outcome(job, svs_table_get(job->table, id, column, &found, &job->error)));
    const int32_t row = svs_table_find_text(job->table, id);
    if (!column) return print_rows(job, row, row + 1, true);
    return print_cell(job->format,
                      svs_table_cell(job->table, row, svs_table_column(job->table, column)));
}

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static exit_status checked_outcome(table_job *job, svs_status status) {
    const svs_report *report = job->options.report;
    size_t faults = svs_report_omitted(report);
    for (size_t i = 0; i < svs_report_count(report); i++) {
        faults += svs_report_at(report, i)->kind == SVS_NOTE_FAULT;
    }
    if (status == SVS_OK || faults == 0) return job_outcome(job, status);
    print_report(report);
    return fail("%s has %zu fault%s", job->given->operands[0], faults, plural(faults));
}

static exit_status check_tables(table_job *job) {
    REQUIRE(open_table_folder(job));
    progress("Checking %s", job->given->operands[0]);
    REQUIRE(checked_outcome(job, svs_tables_check(job->tables, &job->error)));
    const size_t count = svs_tables_count(job->tables);
    size_t rows = 0;
    for (size_t i = 0; i < count; i++) {
        svs_table *table = svs_tables_get(job->tables, svs_tables_name(job->tables, i), nullptr);
        if (table) rows += (size_t)svs_table_row_count(table);
        svs_table_release(table);
    }
    print_line(stdout, "%zu table%s, %zu row%s, no faults", count, plural(count), rows,
               plural(rows));
    return EXIT_DONE;
}

static exit_status query_tables(table_job *job) {
    REQUIRE(open_table_folder(job));
    return run_sql(job->tables, job->options.report, job->given->operands[1], job->format);
}

// A running game may be watching the pack, so it appears whole or not at all.
static exit_status write_pack(const char *path, const svs_buffer *pack) {
    char *temporary;
    if (asprintf(&temporary, "%s.%d.tmp", path, (int)getpid()) < 0) allocated(nullptr);
    FILE *file = fopen(temporary, "wbx");
    bool done = file && fwrite(pack->data, 1, pack->size, file) == pack->size &&
                fflush(file) == 0 && fsync(fileno(file)) == 0;
    done = file && fclose(file) == 0 && done && rename(temporary, path) == 0;
    const exit_status status = done ? EXIT_DONE : fail("%s: %s", path, strerror(errno));
    if (file && !done) remove(temporary);
    free(temporary);
    return status;
}

static bool may_be_replaced(const char *path) {
    static const char *const sources[] = {".csv", ".tsv", ".xlsx", ".xlsm", ".json", ".sav"};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof sources / sizeof *sources; i++) {
        if (strcasecmp(extension, sources[i]) == 0) return false;
    }
    struct stat facts;
    return lstat(path, &facts) != 0 || S_ISREG(facts.st_mode);
}

static exit_status pack_tables(table_job *job) {
    const char *path = option_value(job->given, "output");
    if (!path) return usage_error(job->given->command, "name the pack with -o FILE");
    if (!may_be_replaced(path)) {
        return usage_error(job->given->command, "%s cannot be a pack; use a name like game.pack",
                           path);
    }
    REQUIRE(open_table_folder(job));
    progress("Packing %s", job->given->operands[0]);
    svs_buffer pack = {};
    exit_status status = checked_outcome(job, svs_tables_pack(job->tables, &pack, &job->error));
    if (status == EXIT_DONE) status = write_pack(path, &pack);
    if (status == EXIT_DONE) {
        const size_t count = svs_tables_count(job->tables);
        print_line(stdout, "%s: %zu table%s in %zu bytes", path, count, plural(count), pack.size);
    }
    svs_buffer_free(&pack);
    return status;
}

static exit_status run_cat(const arguments *given) { return run_job(given, cat_table); }
static exit_status run_get(const arguments *given) { return run_job(given, get_from_table); }
static exit_status run_check(const arguments *given) { return run_job(given, check_tables); }
static exit_status run_query(const arguments *given) { return run_job(given, query_tables); }
static exit_status run_pack(const arguments *given) { return run_job(given, pack_tables); }

static const command_option layout_options[] = {
    {"key", "COLUMN[,COLUMN]", "The id (default: the column named id, else the first; - for none)",
     0},
    {"encoding", "NAME", "Such as gbk, shift_jis or windows-1252 (default: UTF-8)", 0},
    {"sheet", "NAME", "A workbook's sheet, several with commas, or * for all", 0},
    {"dialect", "NAME",
     "A preset layout: luban, bakingsheet, gameframework, unreal, godot or tabtoy", 0},
    {"names-row", "N", "The row that names the columns, from 1", 0},
    {"types-row", "N", "The row that gives their types", 0},
    {"data-row", "N", "The first row of data", 0},
    {"comment", "MARK", "Leave out rows, columns and sheets that start with this", 0},
    {"continuation", nullptr, "A row with an empty id adds to the lists of the row above", 0},
    {"constants", nullptr, "Each row is a name and a value", 0},
    {"separator", "CHAR", "Between cells, such as ; or tab (default: as in the header)", 0},
    {"decimal", "CHAR", "The decimal mark, . or , (default: as in the cells)", 0},
    {},
};

#define FORMAT_OPTION {"format", "json|csv|text", "Default: text on a terminal, otherwise json", 0}
#define TABLE_OPTION {"table", "NAME", "FILE is a pack or a folder; read this table of it", 0}

const command table_commands[] = {
    {
        .name = "table cat",
        .operands = "FILE",
        .summary = "Print the rows of a CSV, TSV or xlsx table",
        .details = "The table is loaded and checked as a game would load it, with the options in "
                   "a tables.json beside it. JSON is an array of objects. FILE may be - for "
                   "standard input.",
        .example = "savestone table cat tables/items.csv\n"
                   "savestone table cat game.xlsx --sheet Monsters --format csv > monsters.csv",
        .options = (const command_option[]){FORMAT_OPTION,
                                            {"text", nullptr,
                                             "Leave every cell as written; needs no key", 0},
                                            TABLE_OPTION,
                                            {}},
        .shared_options = layout_options,
        .run = run_cat,
    },
    {
        .name = "table get",
        .operands = "FILE ID [COLUMN]",
        .summary = "Print one row or one cell of a table",
        .details = "Separate the parts of a composite id with commas. With --format text a cell "
                   "is printed bare, without JSON's quotes.",
        .example = "savestone table get tables/items.csv 10011 name",
        .options = (const command_option[]){FORMAT_OPTION, TABLE_OPTION, {}},
        .shared_options = layout_options,
        .run = run_get,
    },
    {
        .name = "table check",
        .operands = "DIR",
        .summary = "Check the types, ids and references of every table in a folder",
        .details = "Lists every fault with its file, line and cell, and exits with 1 if there is "
                   "any. The options apply to each table for which the folder's tables.json does "
                   "not set them. DIR may also be a pack.",
        .example = "savestone table check tables",
        .shared_options = layout_options,
        .run = run_check,
    },
    {
        .name = "table query",
        .operands = "DIR SQL",
        .summary = "Run SQL over the tables in a folder",
        .details = "SQL is one SELECT statement in SQLite's dialect; it changes no file. A table "
                   "is named after its file, or its sheet in a workbook that has several. Put "
                   "names with spaces in double quotes and text in single quotes. Lists and "
                   "structs are JSON, for json_each and ->>. DIR may also be a pack.",
        .example = "savestone table query tables 'SELECT m.name, i.name AS loot FROM monsters m "
                   "JOIN items i ON i.id = m.loot'\n"
                   "savestone table query tables 'SELECT name FROM sqlite_schema'",
        .options = (const command_option[]){FORMAT_OPTION, {}},
        .shared_options = layout_options,
        .run = run_query,
    },
    {
        .name = "table pack",
        .operands = "DIR",
        .summary = "Check a folder of tables and write them as one file to ship",
        .details =
            "A pack holds columns in binary form, and loads several times faster than CSV. If any "
            "table has a fault, nothing is written.",
        .example = "savestone table pack tables -o game.pack",
        .options = (const command_option[]){{"output", "FILE", "The pack to write", 'o'}, {}},
        .shared_options = layout_options,
        .run = run_pack,
    },
    {},
};
