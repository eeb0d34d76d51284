#include "formats/xlsx/cell_text.h"

#include "value/number.h"
#include "value/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// ---- Formats ------------------------------------------------------------------------------------

// 27 to 36 and 50 to 58 are the East Asian dates and times, and 71 to 81 the Thai ones.
cell_format svs__xlsx_builtin_format(uint32_t id) {
    if (id == 46 || id == 79) return (cell_format){.kind = FORMAT_DURATION};
    if (id == 47 || id == 80) return (cell_format){.kind = FORMAT_TIME, .milliseconds = true};
    if ((id >= 18 && id <= 21) || id == 32 || id == 33 || id == 45 || id == 75 || id == 76 ||
        id == 78) {
        return (cell_format){.kind = FORMAT_TIME};
    }
    const bool is_date = (id >= 14 && id <= 22) || (id >= 27 && id <= 36) ||
                         (id >= 50 && id <= 58) || (id >= 71 && id <= 81);
    return (cell_format){.kind = is_date ? FORMAT_DATE : FORMAT_NUMBER};
}

// The last character of what starts at `c` and is only shown: "text", \x, _x, *x or [Red].
static const char *end_of_literal(const char *c) {
    if (*c != '"' && *c != '[') return c[1] ? c + 1 : c;
    const char *end = strchr(c + 1, *c == '"' ? '"' : ']');
    return end ? end : c + strlen(c) - 1;
}

cell_format svs__xlsx_custom_format(const char *code) {
    const size_t zeros = strspn(code, "0");
    if (!code[zeros] && zeros < 32) return (cell_format){.least_digits = (uint8_t)zeros};
    bool date = false, time = false, month = false, elapsed = false, fraction = false;
    for (const char *c = code; *c && *c != ';'; c++) {
        if (strchr("\"[\\_*", *c)) {
            const size_t units = *c == '[' ? strspn(c + 1, "hHmMsS") : 0;
            elapsed = elapsed || (units && c[units + 1] == ']');
            c = end_of_literal(c);
            continue;
        }
        date = date || strchr("yYdD", *c);
        time = time || strchr("hHsS", *c);
        month = month || strchr("mM", *c);
        fraction = fraction || (c[0] == '.' && c[1] == '0');
    }
    format_kind kind = time ? FORMAT_TIME : FORMAT_NUMBER;
    if (date || (month && !time)) kind = FORMAT_DATE;
    return (cell_format){.kind = elapsed ? FORMAT_DURATION : kind, .milliseconds = fraction};
}

// ---- Dates --------------------------------------------------------------------------------------

enum : int64_t { DAY_MS = 86'400'000, DAYS_TO_1904 = 1462, DAYS_TO_10000 = 2'958'466 };

// Days count from 1899-12-30. The sums count from the year 0 in years that start in March, which
// puts each leap day at the end of a year.
static int print_day(int64_t days, char *room) {
    const int64_t day = days + 693'899;
    int64_t year = ((day * 400) / 146'097) + 1;
    int64_t into_year;
    while ((into_year = day - ((year * 365) + (year / 4) - (year / 100) + (year / 400))) < 0)
        year--;
    const int64_t month = ((into_year * 5) + 2) / 153;
    return snprintf(room, 24, "%04d-%02d-%02d", (int)(year + (month >= 10)),
                    (int)(((month + 2) % 12) + 1),
                    (int)(into_year - (((month * 153) + 2) / 5) + 1));
}

static int print_clock(int64_t ms, char *room) {
    const int size = snprintf(room, 32, "%02d:%02d:%02d.%03d", (int)(ms / 3'600'000),
                              (int)(ms / 60'000 % 60), (int)(ms / 1000 % 60), (int)(ms % 1000));
    return ms % 1000 ? size : size - 4;
}

// Returns 0 if there is no such date.
static int print_moment(double serial, cell_format format, bool from_1904, char *room) {
    if (!(fabs(serial) < (double)DAYS_TO_10000)) return 0;
    const int64_t ms = format.milliseconds ? llround(fabs(serial) * (double)DAY_MS)
                                           : llround(fabs(serial) * 86'400) * 1000;
    if (format.kind == FORMAT_DURATION) {
        const int sign = serial < 0 && ms > 0;
        room[0] = '-';
        return sign + print_clock(ms, room + sign);
    }
    if (serial < 0) return 0;
    int64_t days = ms / DAY_MS;
    if (format.kind == FORMAT_TIME && ms <= DAY_MS) return print_clock(ms, room);
    if (from_1904) {
        days += DAYS_TO_1904;
    } else if (days == 0) {
        return print_clock(ms, room);
    } else if (days <= 60) {
        // The 1900 system counts a 29 February that the year did not have.
        if (days++ == 60) return 0;
    }
    if (days >= DAYS_TO_10000) return 0;
    const int size = print_day(days, room);
    if (ms % DAY_MS == 0) return size;
    room[size] = 'T';
    return size + 1 + print_clock(ms % DAY_MS, room + size + 1);
}

static bool drop_ending(svs_span *text, const char *ending) {
    const size_t size = strlen(ending);
    const bool ends = text->size > size &&
                      memcmp((const char *)text->data + text->size - size, ending, size) == 0;
    if (ends) text->size -= size;
    return ends;
}

svs_span svs__xlsx_iso_date_text(svs_span text) {
    drop_ending(&text, "Z");
    if (memchr(text.data, '.', text.size)) {
        while (drop_ending(&text, "0")) {
        }
        drop_ending(&text, ".");
    }
    drop_ending(&text, "T00:00:00");
    const char *start = text.data;
    return text.size && *start == 'T' ? (svs_span){start + 1, text.size - 1} : text;
}

// ---- Numbers ------------------------------------------------------------------------------------

enum { SHOWN_DIGITS = 15 };

// Most numbers are stored just as they should read.
static bool is_tidy(svs_span text) {
    const char *c = text.data;
    const char *end = c + text.size;
    if (text.size > SHOWN_DIGITS) return false;
    const bool negative = *c == '-';
    c += negative;
    if (c == end || *c == '.') return false;
    if (*c == '0' && (c + 1 == end ? negative : c[1] != '.')) return false;
    size_t points = 0;
    for (; c < end; c++) {
        points += *c == '.';
        if (*c != '.' && (*c < '0' || *c > '9')) return false;
    }
    return points == 0 || (points == 1 && end[-1] > '0');
}

// Rounds to the digits that a spreadsheet shows, and drops zeros from the end.
static void round_number(decimal_number *number) {
    while (number->digits >= UINT64_C(1'000'000'000'000'000)) {
        const bool is_last = number->digits < UINT64_C(10'000'000'000'000'000);
        number->digits = (number->digits + (is_last ? 5 : 0)) / 10;
        number->exponent++;
    }
    for (; number->digits && number->digits % 10 == 0; number->exponent++) number->digits /= 10;
    if (number->digits == 0) *number = (decimal_number){};
}

static int print_number(const decimal_number *number, int least_digits, char *room) {
    static const char zeros[] = "00000000000000000000000000000000";
    char digits[NUMBER_TEXT_ROOM + 1];
    const int count = (int)svs__print_u64(number->digits, digits);
    digits[count] = '\0';
    const int point = count + number->exponent; // How many digits stand before it.
    const char *sign = number->negative ? "-" : "";
    int size;
    if (point > SHOWN_DIGITS || point < -15) {
        size = snprintf(room, CELL_TEXT_ROOM, "%s%c%s%.14sE%+03d", sign, digits[0],
                        count > 1 ? "." : "", digits + 1, point - 1);
    } else if (point <= 0) {
        size = snprintf(room, CELL_TEXT_ROOM, "%s0.%.*s%.15s", sign, -point, zeros, digits);
    } else if (point < count) {
        size = snprintf(room, CELL_TEXT_ROOM, "%s%.*s.%.15s", sign, point, digits, digits + point);
    } else {
        size = snprintf(room, CELL_TEXT_ROOM, "%s%.*s%.15s%.*s", sign,
                        least_digits > point ? least_digits - point : 0, zeros, digits,
                        point - count, zeros);
    }
    return size;
}

// A spreadsheet makes zeros of the digits that it cannot keep, so others were written on purpose.
static bool is_exact_long_integer(const decimal_number *number, svs_span text) {
    if (!number->plain) return false;
    for (size_t i = SHOWN_DIGITS + (size_t)number->negative; i < text.size; i++) {
        if (((const char *)text.data)[i] != '0') return true;
    }
    return false;
}

const char *svs__xlsx_number_text(svs_span *text, cell_format format, bool from_1904,
                                  char room[static CELL_TEXT_ROOM]) {
    if (format.kind == FORMAT_NUMBER && format.least_digits < 2 && is_tidy(*text)) return nullptr;
    decimal_number number;
    double serial;
    if (svs__scan_decimal(text->data, text->size, &number) != text->size ||
        !svs__decimal_to_f64(&number, &serial)) {
        return "is stored as a number, but is not one; type it again";
    }
    int size;
    if (format.kind == FORMAT_NUMBER) {
        if (is_exact_long_integer(&number, *text)) return nullptr;
        round_number(&number);
        size = print_number(&number, format.least_digits, room);
    } else {
        size = print_moment(serial, format, from_1904, room);
        if (!size) return "is formatted as a date, but is no date; correct it or change its format";
    }
    *text = (svs_span){room, (size_t)size};
    return nullptr;
}

// ---- Strings ------------------------------------------------------------------------------------

enum { ESCAPE_SIZE = sizeof "_x000D_" - 1 };

constexpr uint32_t no_escape = UINT32_MAX;

// The UTF-16 unit whose escape starts the text.
static uint32_t escaped_unit(const char *text, size_t size) {
    if (size < ESCAPE_SIZE || text[0] != '_' || text[1] != 'x' || text[6] != '_') return no_escape;
    uint32_t unit = 0;
    for (size_t i = 2; i < 6; i++) {
        const int letter = (text[i] | 0x20) - 'a';
        const bool is_digit = text[i] >= '0' && text[i] <= '9';
        if (!is_digit && (letter < 0 || letter > 5)) return no_escape;
        unit = (unit * 16) + (uint32_t)(is_digit ? text[i] - '0' : letter + 10);
    }
    return unit;
}

size_t svs__xlsx_unescape(char *text, size_t size) {
    if (size < ESCAPE_SIZE || !memchr(text, '_', size)) return size;
    // A character is shorter than its escape, so the writer stays behind and never has to grow.
    svs_buffer in_place = {.data = text, .capacity = size + 1};
    byte_writer writer = svs__writer(&in_place);
    for (size_t i = 0; i < size;) {
        uint32_t code = escaped_unit(text + i, size - i);
        size_t taken = ESCAPE_SIZE;
        if (svs__is_high_surrogate(code)) {
            const uint32_t low = escaped_unit(text + i + taken, size - i - taken);
            code = svs__is_low_surrogate(low) ? svs__join_surrogates(code, low) : no_escape;
            taken += ESCAPE_SIZE;
        }
        if (code == no_escape || svs__is_low_surrogate(code)) {
            text[in_place.size++] = text[i++];
        } else {
            svs__write_utf8(&writer, code);
            i += taken;
        }
    }
    return in_place.size;
}
