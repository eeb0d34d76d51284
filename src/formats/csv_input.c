// From a file's bytes to checked UTF-8 in the reader's window, and finding the separator.
#include "base/error.h"
#include "formats/csv_reader.h"
#include "formats/system.h"
#include "value/number.h"

enum : size_t { WINDOW_SIZE = 128 << 10, LONGEST_ROW = 1 << 30, SAMPLED_LINES = 16 };

static const char NAME_THE_ENCODING[] =
    "; save the file as UTF-8, or name its encoding with the `encoding` option (--encoding), such "
    "as gbk, shift_jis, big5 or windows-1252";

size_t svs__count_line_breaks(const char *text, size_t size) {
    if (size == 0) return 0;
    uint32_t count = text[size - 1] == '\n' || text[size - 1] == '\r';
    for (size_t i = 0; i + 1 < size; i++) {
        count += (uint32_t)((text[i] == '\n') | ((text[i] == '\r') & (text[i + 1] != '\n')));
    }
    return count;
}

static svs_status read_input(const csv_input *input, uint64_t offset, bool seek, char *to,
                             size_t size, svs_error *error) {
    if (size == 0) return SVS_OK;
    if (!input->file) {
        memcpy(to, input->bytes + offset, size);
    } else if ((seek && fseek(input->file, (long)offset, SEEK_SET) != 0) ||
               fread(to, 1, size, input->file) != size) {
        return svs_fail(error, SVS_UNREACHABLE, "could not be read, or changed meanwhile");
    }
    return SVS_OK;
}

svs_status svs__read_whole_input(const csv_input *input, svs_buffer *holder, svs_span *bytes,
                                 svs_error *error) {
    *bytes = (svs_span){input->bytes, (size_t)input->size};
    if (!input->file) return SVS_OK;
    byte_writer writer = svs__writer(holder);
    char *room = svs__write_room(&writer, bytes->size);
    if (!room) return svs__no_memory(error);
    bytes->data = room;
    return read_input(input, 0, !input->at_start, room, bytes->size, error);
}

static svs_status make_room(csv_reader *r, svs_error *error) {
    const size_t unread = r->end - r->start;
    char *window = r->window;
    if (!window || unread > r->capacity / 2) {
        if (r->capacity >= LONGEST_ROW) {
            return svs__at_line(svs_fail(error, SVS_TOO_LARGE, "the row is longer than 512 MiB"),
                                r->line, 0, error);
        }
        const uint64_t all = r->input.size - r->offset + unread;
        r->capacity = svs__max(WINDOW_SIZE, 2 * r->capacity);
        if (all < r->capacity) r->capacity = (size_t)all;
        window = svs__allocate(r->allocator, r->capacity + 1 + (2 * CSV_MARGIN));
        if (!window) return svs__no_memory(error);
        memset(window, 0, CSV_MARGIN);
    }
    if (unread) memmove(window + CSV_MARGIN, r->window + r->start, unread);
    if (window != r->window) svs__release(r->allocator, r->window);
    r->window = window;
    r->checked = r->checked - r->start + CSV_MARGIN;
    r->start = CSV_MARGIN;
    r->end = CSV_MARGIN + unread;
    return SVS_OK;
}

static svs_status read_more(csv_reader *r, svs_error *error) {
    TRY(make_room(r, error));
    const uint64_t left = r->input.size - r->offset;
    const size_t room = CSV_MARGIN + r->capacity - r->end;
    const size_t size = left < room ? (size_t)left : room;
    TRY(read_input(&r->input, r->offset, r->offset == r->origin, r->window + r->end, size, error));
    r->offset += size;
    r->end += size;
    r->at_end = size == left;
    memset(r->window + r->end, 0, CSV_MARGIN + 1);
    return SVS_OK;
}

static svs_status check_text(csv_reader *r, svs_error *error) {
    r->checked += svs__csv_valid_prefix(r->window + r->checked, r->end - r->checked, r->portable);
    const size_t rest = r->end - r->checked;
    if (rest > (r->at_end ? 0 : 3)) {
        const size_t line =
            r->line + svs__count_line_breaks(r->window + r->start, r->checked - r->start);
        const char *cause = r->window[r->checked]
                                ? "is not valid UTF-8"
                                : "has a zero byte, so it is damaged or is UTF-16 (utf-16le)";
        svs_fail(error, SVS_SYNTAX, "%s%s", cause, NAME_THE_ENCODING);
        return svs__at_line(SVS_SYNTAX, line, 0, error);
    }
    const char last = r->window[r->end - 1];
    if (r->at_end && r->end > r->start && last != '\n' && last != '\r') {
        r->unterminated = true;
        r->window[r->end++] = '\n';
        r->checked = r->end;
    }
    return SVS_OK;
}

svs_status svs__csv_refill(csv_reader *reader, svs_error *error) {
    TRY(read_more(reader, error));
    return check_text(reader, error);
}

svs_status svs__csv_rewind(csv_reader *r, svs_error *error) {
    r->line = 1 + (r->preamble != 0);
    r->record = 1;
    const uint64_t held = r->end - CSV_MARGIN - (r->at_end && r->unterminated);
    if (!r->window || held != r->offset - r->origin) {
        r->offset = r->origin;
        r->start = r->checked = r->end = CSV_MARGIN;
        TRY(svs__csv_refill(r, error));
    }
    r->start = svs__min(CSV_MARGIN + r->preamble, r->end);
    return SVS_OK;
}

/// Spreadsheets write Windows' larger versions of these character sets.
static const char *platform_name(const char *encoding) {
    static const char *const aliases[][2] = {
        {"shift_jis", "CP932"}, {"shift-jis", "CP932"}, {"sjis", "CP932"},
        {"gb2312", "GBK"},      {"euc-kr", "CP949"},
    };
    for (size_t i = 0; i < COUNT_OF(aliases); i++) {
        if (svs__equals_any_case(encoding, strlen(encoding), aliases[i][0])) return aliases[i][1];
    }
    return encoding;
}

static svs_status convert_input(csv_reader *r, const char *encoding, svs_error *error) {
    if (strchr(encoding, '/')) { // iconv would take what follows as leave to drop characters.
        return svs_fail(error, SVS_UNSUPPORTED, "the encoding \"%s\" is not known", encoding);
    }
    svs_buffer holder = {.allocator = svs__allocator_or_default(r->allocator)};
    svs_span bytes;
    svs_status status = svs__read_whole_input(&r->input, &holder, &bytes, error);
    if (status == SVS_OK) {
        bytes = (svs_span){(const char *)bytes.data + r->origin, bytes.size - (size_t)r->origin};
        status = svs__convert_to_utf8(bytes, platform_name(encoding), &r->converted, error);
    }
    svs_buffer_free(&holder);
    r->input = (csv_input){.bytes = r->converted.data, .size = r->converted.size};
    r->origin = 0;
    if (status != SVS_SYNTAX) return status;
    svs__at_line(status, 1 + svs__count_line_breaks(r->converted.data, r->converted.size), 0,
                 error);
    return svs__add_cause(status, error, "%s", NAME_THE_ENCODING);
}

/// Whether `named` may mean the mark's encoding, as "utf16" means "UTF-16LE" and "utf-8-sig"
/// "UTF-8".
static bool agrees_with_mark(const char *named, const char *marked) {
    for (;; named++, marked++) {
        named += strspn(named, "-_ ");
        marked += *marked == '-';
        if (!*named || !*marked) return true;
        if ((*named | 0x20) != (*marked | 0x20)) return false;
    }
}

static svs_status choose_encoding(csv_reader *r, const char *encoding, svs_error *error) {
    static const struct {
        const char *mark, *name;
        size_t size;
    } marks[] = {{"\xEF\xBB\xBF", "UTF-8", 3},
                 {"\xFF\xFE\0\0", "UTF-32LE", 4},
                 {"\xFF\xFE", "UTF-16LE", 2},
                 {"\xFE\xFF", "UTF-16BE", 2}};
    char head[4];
    const size_t size = r->input.size < sizeof head ? (size_t)r->input.size : sizeof head;
    TRY(read_input(&r->input, 0, true, head, size, error));
    for (size_t i = 0; !r->origin && i < COUNT_OF(marks); i++) {
        if (size < marks[i].size || memcmp(head, marks[i].mark, marks[i].size) != 0) continue;
        if (encoding && !agrees_with_mark(encoding, marks[i].name)) {
            return svs_fail(error, SVS_SYNTAX,
                            "starts with the byte-order mark of %s, but the `encoding` option "
                            "(--encoding) says %s; leave that out for this file, or name %s",
                            marks[i].name, encoding, marks[i].name);
        }
        r->origin = marks[i].size;
        encoding = i ? marks[i].name : nullptr;
    }
    if (!encoding || !*encoding || r->input.size == 0) return SVS_OK;
    return convert_input(r, encoding, error);
}

static const char SEPARATORS[] = "\t,;|";

typedef struct separator_votes {
    size_t lines;  ///< That have it.
    size_t steady; ///< That have as many as the line before.
    size_t first;  ///< The first line that has it.
    size_t count, before;
} separator_votes;

/// Whether three lines have the same number of one separator, and none of any other.
static bool is_unanimous(const separator_votes votes[static 4]) {
    const separator_votes *v = votes;
    while (v < votes + 3 && !v->lines) v++;
    return v->steady == 2 && v->before > 1 &&
           votes[0].lines + votes[1].lines + votes[2].lines + votes[3].lines == 3;
}

static void count_votes(const char *text, const char *end, separator_votes votes[static 4]) {
    bool quoted = false;
    bool filled = false;
    for (size_t line = 0; text < end && line < SAMPLED_LINES; text++) {
        const char c = *text;
        filled |= (uint8_t)c > ',';
        if ((uint8_t)c > ',' && c != ';' && c != '|') continue;
        if (c == '"' && (quoted || text[-1] == '"' || strchr(" \t,;|\r\n", text[-1]))) {
            quoted = !quoted;
        }
        if (quoted || (c != '\n' && c != '\r')) {
            filled = true;
            for (size_t i = 0; !quoted && i < 4; i++) votes[i].count += c == SEPARATORS[i];
            continue;
        }
        for (separator_votes *v = votes; filled && v < votes + 4; v++) {
            if (v->count && v->lines++ == 0) v->first = line;
            v->steady += v->count && v->count == v->before;
            v->before = v->count;
            v->count = 0;
        }
        line += filled;
        filled = false;
        if (line == 3 && is_unanimous(votes)) return;
    }
}

/// The separator is on the most lines; among equals, on the earliest, since cells may hold decimal
/// commas and lists. A bar mostly joins a list, so it separates only if the first line has one.
static char find_separator(const csv_reader *r) {
    separator_votes votes[4] = {};
    count_votes(r->window + r->start, r->window + r->end, votes);
    size_t best = 1;
    size_t best_score = 0;
    for (size_t i = 0; i < 4; i++) {
        const separator_votes *v = &votes[i];
        if (!v->lines || (SEPARATORS[i] == '|' && v->first > 0)) continue;
        const size_t score = ((v->lines + v->steady) << 16) + ((SAMPLED_LINES - v->first) << 8) +
                             svs__min(v->before, 255);
        if (score <= best_score) continue;
        best = i;
        best_score = score;
    }
    return SEPARATORS[best];
}

static void read_preamble(csv_reader *r) {
    const char *text = r->window + r->start;
    const size_t quotes = text[0] == '"';
    if (!svs__equals_any_case(text + quotes, 4, "sep=") || !text[quotes + 4]) return;
    const char separator = text[quotes + 4];
    size_t size = 5 + (2 * quotes);
    if (!strchr(SEPARATORS, separator)) return;
    while (text[size] == separator) size++;
    if (text[size] != '\r' && text[size] != '\n') return;
    r->preamble = size + 1 + (text[size] == '\r' && text[size + 1] == '\n');
    if (!r->separator) r->separator = separator;
}

svs_status svs__csv_start(csv_reader *r, const char *encoding, svs_error *error) {
    r->converted.allocator = r->tidy.allocator = svs__allocator_or_default(r->allocator);
    r->line_end = '\n';
    TRY(choose_encoding(r, encoding, error));
    TRY(svs__csv_rewind(r, error));
    read_preamble(r);
    TRY(svs__csv_rewind(r, error));
    if (!r->separator) r->separator = find_separator(r);
    return SVS_OK;
}

void svs__csv_close(csv_reader *reader) {
    svs_buffer_free(&reader->converted);
    svs_buffer_free(&reader->tidy);
    svs__release(reader->allocator, reader->window);
    svs__release(reader->allocator, reader->bounds.items);
    svs__release(reader->allocator, reader->lines.items);
}
