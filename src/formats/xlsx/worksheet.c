// Streams one worksheet's cells. Its declared dimension is never used: programs get it wrong.
#include "base/error.h"
#include "formats/xlsx/workbook.h"

enum { LAST_ROW = 1 << 20, LAST_COLUMN = 1 << 14 };
enum { SECTION_DEPTH = 2, ROW_DEPTH, CELL_DEPTH, CONTENT_DEPTH };

typedef enum cell_type : uint8_t {
    CELL_NUMBER,
    CELL_SHARED,
    CELL_INLINE,
    CELL_FORMULA_TEXT,
    CELL_BOOL,
    CELL_ERROR,
    CELL_ISO_DATE,
} cell_type;

typedef struct xlsx_cell {
    cell_type type;
    uint32_t style;
    bool has_value, has_formula;
    bool in_string;
} xlsx_cell;

typedef struct sheet_walk {
    xml_walk walk;
    const workbook *book;
    sheet_cells *sheet;
    bool in_data, in_merges, in_row, in_cell;
    uint32_t row, column;
    uint32_t filled_rows, last_filled_row;
    xlsx_cell cell;
    byte_writer value, formula;
    rich_text rich;
} sheet_walk;

// Reads a name such as "C14" and gives what follows it, or null if no sheet has such a cell.
static const char *read_cell_name(const char *text, uint32_t *row, uint32_t *column) {
    *row = *column = 0;
    for (; (*text | 0x20) >= 'a' && (*text | 0x20) <= 'z' && *column <= LAST_COLUMN; text++) {
        *column = (*column * 26) + (uint32_t)((*text | 0x20) - 'a' + 1);
    }
    for (; *text >= '0' && *text <= '9' && *row <= LAST_ROW; text++) {
        *row = (*row * 10) + (uint32_t)(*text - '0');
    }
    return *row - 1 < LAST_ROW && *column - 1 < LAST_COLUMN ? text : nullptr;
}

static svs_status refuse_name(const sheet_walk *w, const char *name) {
    return svs__xlsx_damaged(w->walk.error, "\"%.40s\" lies outside A1:XFD1048576", name);
}

static svs_status add_merge(sheet_walk *w, const char *name) {
    sheet_range range;
    const char *rest = read_cell_name(name, &range.first_row, &range.first_column);
    if (rest && !*rest) return SVS_OK;
    if (rest && *rest == ':') rest = read_cell_name(rest + 1, &range.last_row, &range.last_column);
    if (!rest || *rest || range.last_row < range.first_row ||
        range.last_column < range.first_column) {
        return refuse_name(w, name);
    }
    return svs__sheet_merge(w->sheet, range, w->walk.error);
}

static svs_status start_row(sheet_walk *w, const char **attributes) {
    const char *number = svs__xml_attribute(attributes, "r");
    w->row++;
    w->column = 0;
    if (number && !svs__xml_index(number, strlen(number), &w->row)) return refuse_name(w, number);
    return w->row - 1 < LAST_ROW ? SVS_OK : refuse_name(w, number ? number : "the next row");
}

static svs_status read_cell_type(sheet_walk *w, const char *name) {
    static const char *const names[] = {"n", "s", "inlineStr", "str", "b", "e", "d"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (*name != *names[i] || strcmp(name, names[i]) != 0) continue;
        w->cell.type = (cell_type)i;
        return SVS_OK;
    }
    return svs__xlsx_damaged(w->walk.error, "a cell has the unknown type \"%.40s\"", name);
}

static svs_status start_cell(sheet_walk *w, const char **attributes) {
    w->cell = (xlsx_cell){};
    w->value.buffer->size = 0;
    w->column++;
    for (; *attributes; attributes += 2) {
        const char *value = attributes[1];
        switch (attributes[0][1] ? 0 : attributes[0][0]) {
        case 'r':
            const char *rest = read_cell_name(value, &w->row, &w->column);
            if (!rest || *rest) return refuse_name(w, value);
            break;
        case 's':
            if (!svs__xml_index(value, strlen(value), &w->cell.style)) w->cell.style = 0;
            break;
        case 't': TRY(read_cell_type(w, value)); break;
        default: break;
        }
    }
    return w->column <= LAST_COLUMN ? SVS_OK : refuse_name(w, "the next cell");
}

static void start_content(sheet_walk *w, const char *name) {
    w->cell.in_string = strcmp(name, "is") == 0;
    if (w->cell.in_string || strcmp(name, "v") == 0) {
        w->cell.has_value = true;
        w->value.buffer->size = w->rich.run_start = 0;
        if (w->cell.in_string) w->cell.type = CELL_INLINE;
        if (!w->cell.in_string) w->walk.text = &w->value;
    } else if (strcmp(name, "f") == 0) {
        w->cell.has_formula = true;
        w->formula.buffer->size = 0;
        svs__write_byte(&w->formula, '=');
        w->walk.text = &w->formula;
    }
}

static svs_status start_in_sheet(xml_walk *walk, const char *name, const char **attributes) {
    sheet_walk *w = (sheet_walk *)walk;
    switch (walk->depth) {
    case SECTION_DEPTH:
        w->in_data = strcmp(name, "sheetData") == 0;
        w->in_merges = strcmp(name, "mergeCells") == 0;
        return SVS_OK;
    case ROW_DEPTH:
        w->in_row = w->in_data && strcmp(name, "row") == 0;
        if (w->in_row) return start_row(w, attributes);
        const char *range = w->in_merges ? svs__xml_attribute(attributes, "ref") : nullptr;
        return range ? add_merge(w, range) : SVS_OK;
    case CELL_DEPTH:
        w->in_cell = w->in_row && strcmp(name, "c") == 0;
        return w->in_cell ? start_cell(w, attributes) : SVS_OK;
    case CONTENT_DEPTH:
        if (w->in_cell) start_content(w, name);
        return SVS_OK;
    default:
        if (w->in_cell && w->cell.in_string) svs__xlsx_rich_start(&w->rich, walk, name);
        return SVS_OK;
    }
}

static bool is_word(svs_span text, const char *word) {
    return text.size == strlen(word) && memcmp(text.data, word, text.size) == 0;
}

static svs_span without_spaces(svs_span text) {
    const unsigned char *start = text.data;
    while (text.size && start[text.size - 1] <= ' ') text.size--;
    for (; text.size && *start <= ' '; text.size--) start++;
    return (svs_span){start, text.size};
}

static svs_status shared_string(const sheet_walk *w, svs_span *text) {
    const workbook *book = w->book;
    uint32_t index;
    if (!svs__xml_index(text->data, text->size, &index) || index >= book->string_ends.count) {
        return svs__xlsx_damaged(w->walk.error, "the text of a cell is missing");
    }
    const size_t start = index ? book->string_ends.items[index - 1] : 0;
    *text = (svs_span){book->strings.data + start, book->string_ends.items[index] - start};
    return SVS_OK;
}

// Libraries that write workbooks do not calculate: they leave a formula's result out, or write 0.
static bool lacks_result(const sheet_walk *w, svs_span text) {
    if (!w->cell.has_formula) return false;
    if (w->cell.type != CELL_NUMBER) return !w->cell.has_value;
    return text.size == 0 || (w->book->never_calculated && is_word(text, "0"));
}

static svs_status add_cell(sheet_walk *w) {
    if (w->value.failed || w->formula.failed) return svs__no_memory(w->walk.error);
    const cell_type type = w->cell.type;
    const workbook *book = w->book;
    svs_span text = {w->value.buffer->data, w->value.buffer->size};
    if (type != CELL_INLINE && type != CELL_FORMULA_TEXT) text = without_spaces(text);
    const char *flaw = nullptr;
    char room[CELL_TEXT_ROOM];
    if (lacks_result(w, text)) {
        text = (svs_span){w->formula.buffer->data, w->formula.buffer->size};
        flaw = "is a formula with no saved result; open the workbook in a spreadsheet and save it";
    } else if (text.size == 0) {
        return SVS_OK;
    } else if (type == CELL_NUMBER) {
        const uint32_t style = w->cell.style;
        const cell_format format =
            style < book->styles.count ? book->styles.items[style] : (cell_format){};
        flaw = svs__xlsx_number_text(&text, format, book->from_1904, room);
    } else if (type == CELL_SHARED) {
        TRY(shared_string(w, &text));
    } else if (type == CELL_BOOL) {
        const bool is_false = is_word(text, "0") || is_word(text, "false");
        text = is_false ? (svs_span){"false", 5} : (svs_span){"true", 4};
    } else if (type == CELL_ISO_DATE) {
        text = svs__xlsx_iso_date_text(text);
    } else if (type == CELL_ERROR) {
        flaw = "is a formula's error; correct the formula";
    }
    if (flaw) return svs__sheet_add_flaw(w->sheet, w->row, w->column, text, flaw, w->walk.error);
    return text.size ? svs__sheet_add(w->sheet, w->row, w->column, text, w->walk.error) : SVS_OK;
}

// One long shared string in every cell, or short rows under a wide one, are small in the file. A
// table also spends memory on each empty cell, and a message on each flaw.
static svs_status check_expansion(sheet_walk *w) {
    enum { CELL_COST = 8, FLAW_COST = 256 };
    const sheet_cells *sheet = w->sheet;
    w->filled_rows += sheet->row != w->last_filled_row;
    w->last_filled_row = sheet->row;
    const xlsx_package *package = &w->book->package;
    const bool fits = sheet->csv.size <= package->allowance &&
                      (uint64_t)w->filled_rows * sheet->width <= package->allowance / CELL_COST &&
                      sheet->flaws.count <= package->allowance / FLAW_COST;
    return fits ? SVS_OK : svs__xlsx_too_large(package, w->walk.error);
}

static svs_status end_in_sheet(xml_walk *walk) {
    sheet_walk *w = (sheet_walk *)walk;
    if (!w->in_cell) return SVS_OK;
    if (walk->depth > CELL_DEPTH) {
        if (w->cell.type == CELL_INLINE || w->cell.type == CELL_FORMULA_TEXT) {
            svs__xlsx_rich_end(&w->rich, walk);
        }
        return SVS_OK;
    }
    w->in_cell = false;
    const svs_status status = add_cell(w);
    if (status != SVS_OK) return svs__at_line(status, w->row, w->column, walk->error);
    return check_expansion(w);
}

svs_status svs__xlsx_read_sheet(workbook *book, size_t index, sheet_cells *sheet,
                                svs_error *error) {
    TRY(svs__xlsx_read_shared(book, error));
    svs_buffer value = {.allocator = book->strings.allocator};
    svs_buffer formula = value;
    sheet_walk w = {.walk = {.start = start_in_sheet, .end = end_in_sheet, .error = error},
                    .book = book,
                    .sheet = sheet,
                    .value = svs__writer(&value),
                    .formula = svs__writer(&formula)};
    w.rich.out = &w.value;
    const svs_status status = svs__xlsx_walk(&book->package, book->tabs.items[index].part, &w.walk);
    svs_buffer_free(&value);
    svs_buffer_free(&formula);
    return status;
}
