// Dates in the Gregorian calendar, from the year 1 to 9999.
#include "table/table.h"

#include <stdio.h>

enum : int64_t { DAY = 24 * 60 * 60, DAYS_BEFORE_1970 = 719'162 };

static int64_t days_before_year(int64_t year) {
    const int64_t past = year - 1;
    return (past * 365) + (past / 4) - (past / 100) + (past / 400);
}

static int64_t month_length(int64_t year, int64_t month) {
    static const uint8_t lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return lengths[month - 1] +
           (month == 2 && days_before_year(year + 1) - days_before_year(year) == 366);
}

typedef struct date_text {
    const char *next, *end;
} date_text;

static bool skip_mark(date_text *text, const char *marks) {
    if (text->next == text->end || !*text->next || !strchr(marks, *text->next)) return false;
    text->next++;
    return true;
}

static bool read_digits(date_text *text, size_t least, size_t most, int64_t limit, int64_t *n) {
    size_t count = 0;
    for (*n = 0; count < most && skip_mark(text, "0123456789"); count++) {
        *n = (*n * 10) + (text->next[-1] - '0');
    }
    return count >= least && *n <= limit;
}

static bool read_time(date_text *text, int64_t *seconds) {
    int64_t hour, minute, second = 0;
    if (!read_digits(text, 1, 2, 23, &hour) || !skip_mark(text, ":") ||
        !read_digits(text, 2, 2, 59, &minute) ||
        (skip_mark(text, ":") && !read_digits(text, 2, 2, 59, &second))) {
        return false;
    }
    if (skip_mark(text, "."))
        while (skip_mark(text, "0")) {
        }
    *seconds = (((hour * 60) + minute) * 60) + second;
    if (skip_mark(text, "Z") || !skip_mark(text, "+-")) return true;
    const int64_t sign = text->next[-1] == '+' ? -1 : 1;
    if (!read_digits(text, 2, 2, 23, &hour)) return false;
    skip_mark(text, ":");
    if (!read_digits(text, 0, 2, 59, &minute)) return false;
    *seconds += sign * ((hour * 60) + minute) * 60;
    return true;
}

bool svs__parse_date(svs_span span, int64_t *seconds) {
    date_text text = {span.data, (const char *)span.data + span.size};
    int64_t year, month, day, time = 0;
    if (!read_digits(&text, 4, 4, 9999, &year) || !skip_mark(&text, "-/.") ||
        !read_digits(&text, 1, 2, 12, &month) || !skip_mark(&text, "-/.") ||
        !read_digits(&text, 1, 2, 31, &day) || !year || !month || !day ||
        day > month_length(year, month) || (skip_mark(&text, "T ") && !read_time(&text, &time))) {
        return false;
    }
    int64_t days = days_before_year(year) + day - 1;
    while (--month) days += month_length(year, month);
    time += days * DAY;
    *seconds = time - (DAYS_BEFORE_1970 * DAY);
    return text.next == text.end && time >= 0 && time < days_before_year(10000) * DAY;
}

svs_span svs__print_date(int64_t seconds, char room[static DATE_TEXT_ROOM]) {
    seconds += DAYS_BEFORE_1970 * DAY;
    int64_t days = seconds / DAY;
    int64_t year = 1 + (days / 366);
    while (days_before_year(year + 1) <= days) year++;
    days -= days_before_year(year);
    int64_t month = 1;
    while (days >= month_length(year, month)) days -= month_length(year, month++);
    const unsigned time = (unsigned)(seconds % DAY);
    snprintf(room, DATE_TEXT_ROOM, "%04u-%02u-%02uT%02u:%02u:%02u", (unsigned)year % 10000,
             (unsigned)month % 100, (unsigned)(days + 1) % 100, time / 3600 % 100, time / 60 % 60,
             time % 60);
    return (svs_span){room, time ? 19 : 10};
}
