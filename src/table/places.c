// Between a table's cells and their places in the file.
#include "base/error.h"
#include "table/table.h"

#include <inttypes.h>
#include <stdio.h>

cell_origin svs__cell_origin(const table_grid *grid, size_t row, size_t column) {
    const grid_column *c = &grid->columns[column];
    if (c->origins) return c->origins[row];
    size_t low = 0;
    for (size_t high = grid->run_count; high - low > 1;) {
        const size_t middle = low + ((high - low) / 2);
        *(grid->runs[middle].row <= row ? &low : &high) = middle;
    }
    const row_run run = grid->runs[low];
    const uint32_t further = (uint32_t)row - run.row;
    return (cell_origin){grid->file, run.line + further, run.record + further, c->position};
}

void svs__name_cell(cell_origin origin, char name[static 16]) {
    char letters[6] = "";
    char *first = letters + sizeof letters - 1;
    for (uint32_t n = origin.position; n && first > letters; n = (n - 1) / 26) {
        *--first = (char)('A' + ((n - 1) % 26));
    }
    name[0] = '\0';
    if (*first && origin.record) snprintf(name, 16, "%s%" PRIu32, first, origin.record);
}

void svs__place_error(cell_origin origin, const char *column, svs_error *error) {
    char cell[16];
    svs__name_cell(origin, cell);
    if (column && *cell) {
        svs_fail(error, error->status, "column \"%s\" (%s): %s", column, cell, error->cause);
    } else if (column) {
        svs_fail(error, error->status, "column \"%s\": %s", column, error->cause);
    } else if (*cell) {
        svs_fail(error, error->status, "cell %s: %s", cell, error->cause);
    }
    svs__in_file(error->status, origin.file, error);
    // The message has the cell's name, so only the field has the column's number.
    svs__at_line(error->status, origin.line, 0, error);
    error->column = origin.position;
}

svs_place svs_table_place(const svs_table *table, int32_t row, int32_t column) {
    svs_place place = {.file = table ? table->grid.file : ""};
    if (!table || (size_t)row >= table->row_count || (size_t)column >= table->column_count ||
        table->columns[column].source < 0) {
        return place;
    }
    const cell_origin origin = svs__cell_origin(&table->grid, svs__grid_row(table, (size_t)row),
                                                (size_t)table->columns[column].source);
    place = (svs_place){origin.file, origin.line, origin.position, ""};
    svs__name_cell(origin, place.cell);
    return place;
}

/// A note holds only the end of a long name.
static bool is_file(const char *noted, const char *file) {
    if (strcmp(noted, file) == 0) return true;
    if (strncmp(noted, "...", 3) != 0 || strlen(file) < strlen(noted)) return false;
    return strcmp(noted + 3, file + strlen(file) - strlen(noted + 3)) == 0;
}

/// The grid's row that is on the fault's line in this column, or `grid->rows`.
static size_t row_on_line(const table_grid *grid, size_t column, const svs_note *fault) {
    size_t row = 0;
    if (!grid->columns[column].origins) { // Then the lines ascend.
        for (size_t high = grid->rows; high - row > 1;) {
            const size_t middle = row + ((high - row) / 2);
            *(svs__cell_origin(grid, middle, column).line <= fault->line ? &row : &high) = middle;
        }
    }
    for (; row < grid->rows; row++) {
        const cell_origin origin = svs__cell_origin(grid, row, column);
        if (origin.line == fault->line && is_file(fault->file, origin.file)) return row;
        if (!grid->columns[column].origins) break;
    }
    return grid->rows;
}

bool svs_table_locate(const svs_table *table, const svs_note *fault, int32_t *row,
                      int32_t *column) {
    *row = *column = -1;
    if (!table || !fault) return false;
    const table_grid *grid = &table->grid;
    for (size_t i = 0; i < grid->count && *column < 0; i++) {
        const size_t found = row_on_line(grid, i, fault);
        if (found == grid->rows) continue;
        size_t low = 0;
        for (size_t high = table->row_count; high - low > 1;) {
            const size_t middle = low + ((high - low) / 2);
            *(svs__grid_row(table, middle) <= found ? &low : &high) = middle;
        }
        *row = (int32_t)low;
        if (svs__cell_origin(grid, found, i).position == fault->column) {
            *column = grid->columns[i].owner;
        }
    }
    return *row >= 0;
}
