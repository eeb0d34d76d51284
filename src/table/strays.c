// Text in an undeclared column of numbers. It makes the whole column text, so what was plainly
// meant as a number is a fault, and anything else is pointed out.
#include "table/load.h"

static bool is_listed(const char *const *words, svs_span text) {
    while (*words && !svs__is_word(text, *words)) words++;
    return *words;
}

static bool stands_for_nothing(svs_span text) {
    static const char *const words[] = {"n/a", "na", "nan", "inf", "-inf", "null", "-",    "--",
                                        "–",   "—",  "?",   "??",  "???",  "tbd",  "#n/a", nullptr};
    return is_listed(words, text) || // Or a formula's error, such as #DIV/0!
           (svs__starts_with(text, "#") && strchr("!?", ((const char *)text.data)[text.size - 1]));
}

/// The size of the first of `marks` that `text` starts with, or 0.
static size_t mark_size(const char *const *marks, svs_span text) {
    while (*marks && !svs__starts_with(text, *marks)) marks++;
    return *marks ? strlen(*marks) : 0;
}

static bool has_thousands(const char *text, const char *end) {
    return end - text >= 3 && strspn(text, "0123456789") == 3;
}

/// Such as 1,200 or 1 200, $5, (5), 5-, −5, １２ and 12O. Not 007, 1.2.3, 1-3, 14,15 or 1d6, which
/// are codes, ranges and lists.
static bool is_spoiled_number(svs_span text) {
    static const char *const signs[] = {"$", "€", "£", "¥", "￥", "(", ")", "−", "．", nullptr};
    static const char *const groups[] = {",", " ", "'", "\xC2\xA0", "\xE2\x80\xAF", nullptr};
    const char *start = text.data;
    const char *end = start + text.size;
    size_t digits = 0;
    size_t slips = 0;
    for (const char *at = start; at < end;) {
        const svs_span rest = {at, (size_t)(end - at)};
        size_t size = mark_size(groups, rest);
        if (!size || !digits || !has_thousands(at + size, end)) size = mark_size(signs, rest);
        if (!size && digits && (*at == 'O' || (*at == '-' && at + 1 == end))) size = 1;
        if (svs__starts_with(rest, "\xEF\xBC") && (uint8_t)at[2] - 0x90U < 10) { // Full width.
            size = 3;
            digits++;
        }
        const bool is_digit = *at >= '0' && *at <= '9';
        if (!size && !is_digit && *at != '.' && !(slips && *at == ',') && (*at != '-' || digits))
            return false;
        digits += is_digit;
        slips += size != 0;
        at += size ? size : 1;
    }
    return digits && slips;
}

static bool heads_totals(svs_span id) {
    static const char *const words[] = {"total", "totals", "total:", "subtotal", "grand total",
                                        "sum",   "summe",  "gesamt", "Итого",    "合计",
                                        "总计",  "合計",   "합계",   "```",      nullptr};
    return is_listed(words, id);
}

bool svs__is_slip(svs_span text, bool is_id) {
    const bool is_word = (*(const uint8_t *)text.data | 0x20U) - 'a' < 26;
    if (is_word && !is_id && text.size > 4) return false; // As most text is.
    return (is_id && heads_totals(text)) || stands_for_nothing(text) ||
           (!is_word && is_spoiled_number(text));
}

static svs_span stray_text(const table_load *load, int32_t column, size_t row) {
    return svs__span_of(((char **)load->table->grid.columns[column].cells)[row]);
}

void svs__refuse_slips(table_load *load, int32_t column, bool is_id) {
    for (size_t row = 0; row < load->table->grid.rows; row++) {
        const svs_span text = stray_text(load, column, row);
        svs_span number = text;
        char room[NUMBER_TEXT_ROOM];
        if (!svs__is_slip(text, is_id) || svs__classify_cell(load, &number, room) != CELL_TEXT)
            continue;
        const char *remedy = stands_for_nothing(text) ? "leave it empty" : "write it plainly";
        CELL_FAULT(load, row, column,
                   "\"%.*s\" is not a number, as the column's other cells are; %s, or declare the "
                   "column's type in a types row or in tables.json",
                   SHOWN(text), is_id ? "correct it, remove the row" : remedy);
    }
}

void svs__mention_totals(table_load *load, int32_t column) {
    const table_grid *grid = &load->table->grid;
    if (grid->rows < 2 || !heads_totals(stray_text(load, column, grid->rows - 1))) return;
    svs__warn(load, svs__cell_origin(grid, grid->rows - 1, (size_t)column),
              grid->columns[column].name,
              "the last row is read like any other; if it holds totals, remove it or mark it with "
              "the `comment` option (--comment)");
}

void svs__mention_stray(table_load *load, int32_t column, size_t row, bool is_id) {
    const table_grid *grid = &load->table->grid;
    svs__warn(load, svs__cell_origin(grid, row, (size_t)column), grid->columns[column].name,
              "\"%.*s\" is not a plain %s, so the whole column is text; correct it, or declare the "
              "column's type",
              SHOWN(stray_text(load, column, row)), is_id ? "integer" : "number");
}
