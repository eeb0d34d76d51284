#include "table_grid.h"

#include "output.h"
#include "table_print.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

typedef struct grid_column {
    size_t width;
    bool has_numbers, has_text; ///< Below the header.
    size_t least_width;         ///< Numbers are never cut.
} grid_column;

struct text_grid {
    FILE *stream; ///< Fills `cells` with each cell and a zero byte.
    char *cells;
    size_t size;
    size_t count;
    size_t column_count;
    grid_column columns[];
};

constexpr size_t gap = 2;
constexpr size_t narrowest_cut = 14;

text_grid *grid_create(size_t columns) {
    // Only for the widths of characters; all text here is UTF-8 whatever the user's locale.
    setlocale(LC_CTYPE, "C.UTF-8");
    text_grid *grid = allocated(calloc(1, sizeof *grid + (columns * sizeof(grid_column))));
    grid->stream = allocated(open_memstream(&grid->cells, &grid->size));
    grid->column_count = columns;
    return grid;
}

void grid_destroy(text_grid *grid) {
    if (!grid) return;
    fclose(grid->stream);
    free(grid->cells);
    free(grid);
}

/// How many bytes of `text` fit in `room` places on a terminal; sets how many places they take.
static size_t measure(const char *text, size_t room, size_t *width) {
    mbstate_t state = {};
    size_t size = 0;
    for (*width = 0; text[size];) {
        wchar_t character = (unsigned char)text[size];
        size_t length = character < 0x80 ? 1 : mbrtowc(&character, text + size, 4, &state);
        if (length > 4) length = 1;
        const int places = character < 0x80 ? 1 : wcwidth(character);
        if (*width + (size_t)abs(places) > room) break;
        *width += (size_t)abs(places);
        size += length;
    }
    return size;
}

static size_t larger(size_t a, size_t b) { return a > b ? a : b; }

// Line breaks and tabs are common in cells, so they get their familiar escapes.
static void write_one_line(FILE *stream, const char *text, size_t size) {
    size_t start = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] != '\n' && text[i] != '\r' && text[i] != '\t') continue;
        write_harmless(stream, text + start, i - start, false);
        fputs(text[i] == '\n' ? "\\n" : text[i] == '\r' ? "\\r" : "\\t", stream);
        start = i + 1;
    }
    write_harmless(stream, text + start, size - start, false);
}

void grid_add(text_grid *grid, const char *text, size_t size, bool is_number) {
    const size_t start = grid->size;
    write_one_line(grid->stream, text, size);
    if (fputc('\0', grid->stream) == EOF || fflush(grid->stream) != 0) allocated(nullptr);
    size_t width;
    measure(grid->cells + start, SIZE_MAX, &width);
    grid_column *column = &grid->columns[grid->count % grid->column_count];
    column->width = larger(column->width, width);
    if (is_number) column->least_width = larger(column->least_width, width);
    column->has_numbers |= is_number;
    column->has_text |= !is_number && size && grid->count >= grid->column_count;
    grid->count++;
}

static size_t capped_width(const grid_column *column, size_t cap) {
    return column->width <= cap ? column->width : larger(cap, column->least_width);
}

static size_t total_width(const text_grid *grid, size_t cap) {
    size_t total = 0;
    for (size_t i = 0; i < grid->column_count; i++) {
        total += capped_width(&grid->columns[i], cap) + (i ? gap : 0);
    }
    return total;
}

// Narrows the widest columns until a row fits the terminal. False if it cannot.
static bool fit_terminal(text_grid *grid) {
    struct winsize window;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || window.ws_col == 0) return true;
    size_t cap = window.ws_col;
    while (cap > narrowest_cut && total_width(grid, cap) > window.ws_col) cap--;
    if (total_width(grid, cap) > window.ws_col) return false;
    for (size_t i = 0; i < grid->column_count; i++) {
        grid->columns[i].width = capped_width(&grid->columns[i], cap);
    }
    return true;
}

// Spaces wait in `*owed` until text follows them, so that no line ends in any.
static void print_padded(const char *text, size_t room, bool to_right, size_t *owed) {
    size_t width;
    size_t size = measure(text, room, &width);
    const bool is_cut = text[size] != '\0';
    if (is_cut) size = measure(text, room - 1, &width);
    const size_t spare = room - width - is_cut;
    *owed += to_right ? spare : 0;
    if (*text) {
        printf("%*s%.*s%s", (int)*owed, "", (int)size, text, is_cut ? "…" : "");
        *owed = 0;
    }
    *owed += gap + (to_right ? 0 : spare);
}

static const char *next_cell(const char *cell) { return cell + strlen(cell) + 1; }

static void print_rule(const text_grid *grid) {
    for (size_t i = 0; i < grid->column_count; i++) {
        printf("%*s", (int)(i ? gap : 0), "");
        for (size_t j = 0; j < grid->columns[i].width; j++) putchar('-');
    }
    putchar('\n');
}

void grid_print(text_grid *grid) {
    if (!fit_terminal(grid) && grid->count > grid->column_count) {
        grid_print_records(grid);
        return;
    }
    clear_progress();
    const char *cell = grid->cells;
    for (size_t done = 0; done < grid->count; done += grid->column_count) {
        size_t owed = 0;
        for (size_t i = 0; i < grid->column_count; i++, cell = next_cell(cell)) {
            const grid_column *column = &grid->columns[i];
            print_padded(cell, column->width, column->has_numbers && !column->has_text, &owed);
        }
        putchar('\n');
        if (done == 0) print_rule(grid);
    }
}

void grid_print_records(const text_grid *grid) {
    clear_progress();
    const char *cell = grid->cells;
    size_t name_width = 0;
    for (size_t i = 0; i < grid->column_count; i++, cell = next_cell(cell)) {
        size_t width;
        measure(cell, SIZE_MAX, &width);
        name_width = larger(name_width, width);
    }
    for (size_t done = grid->column_count; done < grid->count; done += grid->column_count) {
        if (done > grid->column_count) putchar('\n');
        const char *name = grid->cells;
        for (size_t i = 0; i < grid->column_count; i++) {
            size_t owed = 0;
            print_padded(name, name_width, false, &owed);
            printf("%*s%s\n", *cell ? (int)owed : 0, "", cell);
            name = next_cell(name);
            cell = next_cell(cell);
        }
    }
}
