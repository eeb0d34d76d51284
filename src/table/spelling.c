// How numbers are spelled in cells: what counts as one, decimal commas and grouping.
#include "table/load.h"

#include <math.h>

static size_t count_digits(const char *text, const char *end) {
    const char *next = text;
    while (next < end && *next >= '0' && *next <= '9') next++;
    return (size_t)(next - text);
}

static cell_class classify_float(svs_span text, size_t significant) {
    double number;
    if (significant > 17 || !svs__parse_f64(text.data, text.size, &number)) return CELL_TEXT;
    // A spreadsheet works to 15 digits; what lies beyond them is the noise of its arithmetic.
    const double whole = round(number);
    const bool noisy = significant > 15 && whole != 0 && fabs(whole) < 1e14 &&
                       fabs(number - whole) < fabs(whole) * 1e-15;
    return noisy ? CELL_NOISY_INTEGER : CELL_FLOAT;
}

cell_class svs__classify(svs_span text) {
    const char *next = text.data;
    const char *end = next + text.size;
    next += next < end && *next == '-';
    const char *first = next;
    const size_t whole = count_digits(next, end);
    if (!whole)
        return svs__is_word(text, "true") || svs__is_word(text, "false") ? CELL_BOOL : CELL_TEXT;
    if (whole > 1 && *next == '0') return CELL_TEXT;
    next += whole;
    if (next == end) {
        int64_t number;
        if (!svs__parse_i64(text.data, text.size, &number)) return CELL_TEXT;
        return number || first == text.data ? CELL_INTEGER : CELL_FLOAT;
    }
    const size_t decimals = *next == '.' ? count_digits(next + 1, end) : 0;
    next += decimals ? decimals + 1 : 0;
    const char *last = next;
    while (first < last && (*first == '0' || *first == '.')) first++;
    while (last > first && (last[-1] == '0' || last[-1] == '.')) last--;
    size_t significant = 0;
    for (; first < last; first++) significant += *first != '.';
    if (next == end) return classify_float(text, significant);

    // Without a point or a sign, 12E3 is more likely a code.
    if ((*next != 'e' && *next != 'E') || next + 1 == end) return CELL_TEXT;
    const char sign = next[1] == '+' || next[1] == '-' ? next[1] : '\0';
    const char *exponent = next + 1 + (sign != '\0');
    const size_t size = count_digits(exponent, end);
    if (!size || exponent + size != end || (!sign && !decimals)) return CELL_TEXT;
    const cell_class result = classify_float(text, significant);
    // A spreadsheet shows 12 digits or more in this way, and saves what it shows.
    const bool cut = whole == 1 && sign == '+' && size == 2 && memcmp(exponent, "11", 2) >= 0;
    return cut && result != CELL_TEXT ? CELL_CUT_ID : result;
}

svs_status svs__check_whole_id(svs_span text, svs_error *error) {
    char room[NUMBER_TEXT_ROOM];
    if (text.size < 5 || text.size > sizeof room || ((const char *)text.data)[text.size - 3] != '+')
        return SVS_OK;
    memcpy(room, text.data, text.size);
    if (room[1] == ',') room[1] = '.';
    if (svs__classify((svs_span){room, text.size}) != CELL_CUT_ID) return SVS_OK;
    return svs_fail(
        error, SVS_MISMATCH,
        "a spreadsheet has rounded a long number to \"%.*s\" (scientific notation), and "
        "its digits are lost; format the column as text and enter it again",
        SHOWN(text));
}

typedef struct number_marks {
    size_t points, commas;
    char last;       ///< The last of them, or 0.
    bool is_grouped; ///< Each mark, but maybe the last, has three digits behind it.
    bool in_doubt;   ///< One mark, which may be a decimal mark or a grouping one: 1,234.
} number_marks;

/// False if the text is not digits and marks, with a sign and an exponent at most.
static bool read_marks(svs_span text, number_marks *marks) {
    const char *next = text.data;
    const char *end = next + text.size;
    next += next < end && (*next == '-' || *next == '+');
    size_t digits = count_digits(next, end);
    *marks = (number_marks){.is_grouped = digits >= 1 && digits <= 3 && *next != '0'};
    for (next += digits; next < end && (*next == '.' || *next == ','); next += digits) {
        if (marks->last && digits != 3) marks->is_grouped = false;
        marks->last = *next++;
        ++*(marks->last == '.' ? &marks->points : &marks->commas);
        digits = count_digits(next, end);
    }
    const bool mixed = marks->points && marks->commas;
    if (!mixed && digits != 3) marks->is_grouped = false;
    marks->in_doubt = marks->is_grouped && marks->points + marks->commas == 1 && next == end;
    return digits && text.size < NUMBER_TEXT_ROOM && (next == end || *next == 'e' || *next == 'E');
}

void svs__find_decimal_marks(table_load *load, const table_grid *grid) {
    if (grid->decimal) return;
    for (const grid_column *c = grid->columns; c < grid->columns + grid->count; c++) {
        if (c->want == WANT_NOTHING || c->lost) continue;
        bool commas = false;
        bool points = false;
        if (c->form == GRID_F64 && (c->decimals & ~(1U | 1U << 3))) {
            *(svs__likely_decimal(grid) == ',' ? &commas : &points) = true;
        }
        size_t row = 0;
        for (; c->form == GRID_TEXT && row < grid->rows; row++) {
            const svs_span text = svs__span_of(((char **)c->cells)[row]);
            number_marks marks;
            if (!text.size) continue;
            if (!read_marks(text, &marks) || (!marks.is_grouped && marks.points + marks.commas > 1))
                break;
            if (!marks.in_doubt && (marks.last == ',' ? marks.commas : marks.points) == 1) {
                *(marks.last == ',' ? &commas : &points) = true;
            }
        }
        if (c->form == GRID_TEXT && row < grid->rows) continue; // It is no column of numbers.
        load->comma_decimals |= commas;
        load->point_decimals |= points;
    }
}

bool svs__mark_in_doubt(const table_load *load, const table_grid *grid, const grid_column *column) {
    return !grid->decimal && (column->decimals & ~1U) == 1U << 3 &&
           (svs__likely_decimal(grid) == ',' ? load->point_decimals : load->comma_decimals);
}

/// The decimal mark of one cell, or 0 if it is in doubt.
static char decimal_mark(const table_load *load, const number_marks *marks) {
    const table_grid *grid = &load->table->grid;
    if (grid->decimal && (load->options.decimal || !marks->in_doubt || !marks->commas))
        return grid->decimal;
    if (grid->decimal) return '\0';
    if ((marks->last == ',' ? marks->commas : marks->points) > 1)
        return marks->last == ',' ? '.' : ',';
    if (!marks->in_doubt) return marks->last;
    if (marks->last == '.') return load->comma_decimals && !load->point_decimals ? '\0' : '.';
    return load->comma_decimals || (grid->separator == ';' && !load->point_decimals) ? ',' : '\0';
}

svs_status svs__standard_number(const table_load *load, svs_span *text,
                                char room[static NUMBER_TEXT_ROOM], svs_error *error) {
    number_marks marks;
    if (!read_marks(*text, &marks) || !marks.last) return SVS_OK;
    const char mark = decimal_mark(load, &marks);
    const size_t decimal_marks = mark == ',' ? marks.commas : marks.points;
    const bool has_groups = marks.points + marks.commas > decimal_marks;
    if (!mark || decimal_marks > 1 ||
        (has_groups && (!marks.is_grouped || (decimal_marks && marks.last != mark)))) {
        return svs_fail(
            error, SVS_MISMATCH,
            "\"%.*s\" is not clearly one number; write it without grouping, or name the "
            "decimal mark with the `decimal` option",
            SHOWN(*text));
    }
    size_t size = 0;
    for (const char *c = text->data; c < (const char *)text->data + text->size; c++) {
        if (*c == mark || (*c != '.' && *c != ',')) room[size++] = *c == mark ? '.' : *c;
    }
    *text = (svs_span){room, size};
    return SVS_OK;
}

cell_class svs__classify_cell(const table_load *load, svs_span *text,
                              char room[static NUMBER_TEXT_ROOM]) {
    number_marks marks;
    if (!read_marks(*text, &marks) || !marks.last) return svs__classify(*text);
    if (!load->options.decimal) {
        // Undeclared, 100,200,300 may be a list; so may 1,2 between tabs, if there are points too.
        if (!marks.commas) return svs__classify(*text);
        if (marks.commas > 1 || load->table->grid.decimal ||
            (load->table->grid.separator != ';' && load->point_decimals)) {
            return CELL_TEXT;
        }
    }
    return svs__standard_number(load, text, room, nullptr) == SVS_OK ? svs__classify(*text)
                                                                     : CELL_TEXT;
}
