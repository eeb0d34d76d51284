#include "table_print.h"

#include "output.h"
#include "table_grid.h"

#include <savestone/csv.h>
#include <savestone/json.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void *allocated(void *block) {
    if (!block) exit((int)fail("out of memory"));
    return block;
}

exit_status choose_row_format(const arguments *given, row_format *format) {
    static const char *const names[] = {
        [ROWS_JSON] = "json", [ROWS_CSV] = "csv", [ROWS_TEXT] = "text"};
    const char *name = option_value(given, "format");
    if (!name) name = isatty(STDOUT_FILENO) ? "text" : "json";
    for (*format = ROWS_JSON; *format <= ROWS_TEXT; ++*format) {
        if (strcmp(name, names[*format]) == 0) return EXIT_DONE;
    }
    return usage_error(given->command, "--format takes json, csv or text, not \"%s\"", name);
}

static void print_words(const char *text) { print_text(text, strlen(text)); }

static exit_status write_json(svs_value cell, svs_buffer *out) {
    svs_any null = {};
    svs_error error;
    if (!cell.type) cell = (svs_value){svs_basic_type(SVS_ANY), &null, 0};
    return outcome(svs_json_write(cell, nullptr, out, &error), &error);
}

// Text and enum members as they are, nothing for an empty cell, and the rest as JSON.
static exit_status write_for_people(svs_value cell, svs_buffer *out, svs_text *text) {
    *text = (svs_text){};
    if (!cell.type) return EXIT_DONE;
    if (cell.type->kind == SVS_STRING || cell.type->kind == SVS_ENUM) {
        svs_error error;
        const svs_value copy = {svs_basic_type(SVS_STRING), text, 0};
        return outcome(svs_copy(cell, copy, nullptr, &error), &error);
    }
    REQUIRE(write_json(cell, out));
    *text = (svs_text){out->data, out->size};
    return EXIT_DONE;
}

static void release_text(svs_value cell, svs_text text) {
    if (cell.type && (cell.type->kind == SVS_STRING || cell.type->kind == SVS_ENUM))
        free(text.data);
}

static exit_status print_csv_row(const svs_value *cells, size_t count, svs_buffer *scratch) {
    svs_error error;
    scratch->size = 0;
    REQUIRE(outcome(svs_csv_append_row(cells, count, scratch, &error), &error));
    print_text(scratch->data, scratch->size);
    return EXIT_DONE;
}

static exit_status add_grid_row(row_printer *printer, const svs_value *cells) {
    for (size_t i = 0; i < printer->columns; i++) {
        svs_text text;
        REQUIRE(write_for_people(cells[i], &printer->scratch, &text));
        const svs_kind kind = cells[i].type ? cells[i].type->kind : SVS_STRING;
        grid_add(printer->grid, text.size ? text.data : "", text.size,
                 kind >= SVS_I8 && kind <= SVS_F64);
        release_text(cells[i], text);
    }
    return EXIT_DONE;
}

static exit_status keep_json_keys(row_printer *printer, const svs_value *names) {
    printer->keys = allocated(calloc(printer->columns + 1, sizeof(char *)));
    for (size_t i = 0; i < printer->columns; i++) {
        REQUIRE(write_json(names[i], &printer->scratch));
        printer->keys[i] = allocated(strdup(printer->scratch.data));
    }
    return EXIT_DONE;
}

static exit_status print_header(row_printer *printer) {
    svs_text *texts = allocated(calloc(printer->columns + 1, sizeof *texts));
    svs_value *names = allocated(calloc(printer->columns + 1, sizeof *names));
    for (size_t i = 0; i < printer->columns; i++) {
        texts[i] = (svs_text){(char *)printer->names[i], strlen(printer->names[i])};
        names[i] = (svs_value){svs_basic_type(SVS_STRING), &texts[i], 0};
    }
    exit_status status;
    if (printer->format == ROWS_CSV) {
        status = print_csv_row(names, printer->columns, &printer->scratch);
    } else if (printer->format == ROWS_JSON) {
        status = keep_json_keys(printer, names);
    } else {
        printer->grid = grid_create(printer->columns);
        status = add_grid_row(printer, names);
    }
    free(texts);
    free(names);
    return status;
}

static exit_status print_json_row(row_printer *printer, const svs_value *cells) {
    print_words(printer->single ? "{" : printer->rows == 1 ? "[\n  {" : ",\n  {");
    for (size_t i = 0; i < printer->columns; i++) {
        REQUIRE(write_json(cells[i], &printer->scratch));
        if (i) print_words(", ");
        print_words(printer->keys[i]);
        print_words(": ");
        print_text(printer->scratch.data, printer->scratch.size);
    }
    print_words("}");
    return EXIT_DONE;
}

exit_status print_row(row_printer *printer, const svs_value *cells) {
    if (printer->rows++ == 0) REQUIRE(print_header(printer));
    if (printer->format == ROWS_JSON) return print_json_row(printer, cells);
    if (printer->format == ROWS_TEXT) return add_grid_row(printer, cells);
    return print_csv_row(cells, printer->columns, &printer->scratch);
}

static exit_status print_ending(row_printer *printer) {
    if (printer->rows == 0) REQUIRE(print_header(printer));
    if (printer->format == ROWS_JSON) {
        print_words(printer->single ? "\n" : printer->rows ? "\n]\n" : "[]\n");
    } else if (printer->format == ROWS_TEXT && printer->single) {
        grid_print_records(printer->grid);
    } else if (printer->format == ROWS_TEXT) {
        grid_print(printer->grid);
        if (!isatty(STDOUT_FILENO)) return EXIT_DONE;
        print_line(stdout, "(%zu row%s)", printer->rows, printer->rows == 1 ? "" : "s");
    }
    return EXIT_DONE;
}

exit_status finish_rows(row_printer *printer, exit_status status) {
    if (status == EXIT_DONE) status = print_ending(printer);
    for (size_t i = 0; printer->keys && i < printer->columns; i++) free(printer->keys[i]);
    free(printer->keys);
    grid_destroy(printer->grid);
    svs_buffer_free(&printer->scratch);
    return status;
}

exit_status print_cell(row_format format, svs_value cell) {
    svs_buffer scratch = {};
    svs_text text = {};
    exit_status status;
    if (format == ROWS_CSV) {
        status = print_csv_row(&cell, 1, &scratch);
    } else if (format == ROWS_JSON) {
        status = write_json(cell, &scratch);
        print_text(scratch.data, scratch.size);
    } else {
        status = write_for_people(cell, &scratch, &text);
        print_text(text.data, text.size);
        release_text(cell, text);
    }
    if (status == EXIT_DONE && format != ROWS_CSV) print_words("\n");
    svs_buffer_free(&scratch);
    return status;
}

exit_status table_outcome(svs_status status, const svs_report *report, const svs_error *error) {
    print_report(report);
    for (size_t i = 0; status != SVS_OK && i < svs_report_count(report); i++) {
        // The error is the first fault, perhaps followed by how many more there are.
        const char *message = svs_report_at(report, i)->message;
        if (strncmp(error->message, message, strlen(message)) == 0) return EXIT_FAULT;
    }
    return outcome(status, error);
}
