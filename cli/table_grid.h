// Text in aligned columns, fitted to the terminal.
#pragma once

#include <stddef.h>

typedef struct text_grid text_grid;

/// The first row of cells is the header.
text_grid *grid_create(size_t columns);
void grid_destroy(text_grid *grid);
/// Adds the next cell. Control characters in it are shown as escapes.
void grid_add(text_grid *grid, const char *text, size_t size, bool is_number);

/// Prints the rows side by side, or with a line for each cell if they are too wide for that.
void grid_print(text_grid *grid);
void grid_print_records(const text_grid *grid);
