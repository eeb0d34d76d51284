#include "value/json_scan.h"

#include "base/error.h"
#include "value/any.h"
#include "value/parts.h"
#include "value/text.h"

#include <inttypes.h>
#include <math.h>

[[gnu::cold]] static svs_status syntax_error(json_scanner *s, const char *place,
                                             const char *cause) {
    s->fault = place;
    svs_fail(s->f->error, SVS_SYNTAX, "%s", cause);
    return SVS_SYNTAX;
}

static const char *hint_for(const char *place, size_t left) {
    if (*place == '/' || *place == '#') return "; JSON has no comments";
    if (*place == '\'' || (left >= 3 && memcmp(place, "\xE2\x80", 2) == 0 &&
                           (uint8_t)place[2] >= 0x98 && (uint8_t)place[2] <= 0x9E)) {
        return "; JSON needs plain double quotes";
    }
    return "";
}

[[gnu::cold]] static svs_status expected(json_scanner *s, const char *what) {
    const char *place = s->next;
    const size_t left = (size_t)(s->end - place);
    svs_error *error = s->f->error;
    s->fault = place;
    if (left == 0) {
        svs_fail(error, SVS_SYNTAX, "expected %s, but the text ends here", what);
        return SVS_SYNTAX;
    }
    const size_t size = (uint8_t)*place < ' ' ? 0 : svs__utf8_character(place, left);
    if (size == 0) {
        svs_fail(error, SVS_SYNTAX, "expected %s, not the byte 0x%02X", what, (uint8_t)*place);
    } else {
        svs_fail(error, SVS_SYNTAX, "expected %s, not '%.*s'%s", what, (int)size, place,
                 hint_for(place, left));
    }
    return SVS_SYNTAX;
}

static char skip_spaces(json_scanner *s) {
    const char *next = s->next;
    while (next < s->end && (*next == ' ' || *next == '\n' || *next == '\r' || *next == '\t')) {
        next++;
        if (s->end - next < 8) continue;
        const uint64_t others = svs__load64(next) ^ 0x2020202020202020;
        next += others ? __builtin_ctzll(others) / 8 : 8;
    }
    s->next = next;
    return (char)(next < s->end ? *next : '\0');
}

// The next byte that is not a space, or zero at the end.
static inline char peek_token(json_scanner *s) {
    if (s->next < s->end && (uint8_t)*s->next > ' ') return *s->next;
    return skip_spaces(s);
}

static inline bool take_token(json_scanner *s, char token) {
    if (peek_token(s) != token) return false;
    s->next++;
    return true;
}

// ---- Strings ------------------------------------------------------------------------------------

static bool take_code_unit(json_scanner *s, uint32_t *unit) {
    if (s->end - s->next < 6 || s->next[0] != '\\' || s->next[1] != 'u') return false;
    *unit = 0;
    for (int i = 2; i < 6; i++) {
        const int digit = svs__hex_digit(s->next[i]);
        if (digit < 0) return false;
        *unit = (*unit << 4) | (uint32_t)digit;
    }
    s->next += 6;
    return true;
}

static svs_status scan_escape(json_scanner *s, byte_writer *out) {
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter =
        s->end - s->next > 1 ? memchr(letters, s->next[1], sizeof letters - 1) : nullptr;
    if (letter) {
        svs__write_byte(out, (uint8_t)meanings[letter - letters]);
        s->next += 2;
        return SVS_OK;
    }
    uint32_t code;
    uint32_t low;
    if (!take_code_unit(s, &code)) {
        return syntax_error(s, s->next,
                            "this is no escape that JSON has; write a backslash as \\\\");
    }
    if (svs__is_high_surrogate(code) && take_code_unit(s, &low)) {
        if (svs__is_low_surrogate(low)) {
            code = svs__join_surrogates(code, low);
        } else {
            s->next -= 6;
        }
    }
    if (svs__stands_for_byte(code)) {
        svs__write_byte(out, (uint8_t)code);
    } else {
        svs__write_utf8(out, code);
    }
    return SVS_OK;
}

// Stops at a quote or a backslash.
static svs_status scan_characters(json_scanner *s, const char *opening) {
    for (;;) {
        s->next += svs__plain_json_run(s->next, (size_t)(s->end - s->next));
        if (s->next == s->end) return syntax_error(s, opening, "this string is never closed");
        if (*s->next == '"' || *s->next == '\\') return SVS_OK;
        if ((uint8_t)*s->next < ' ') {
            return syntax_error(s, s->next,
                                "a string holds a line break or another control character; close "
                                "the string, or write an escape such as \\n");
        }
        do {
            const size_t size = svs__utf8_character(s->next, (size_t)(s->end - s->next));
            if (!size) return syntax_error(s, s->next, "this is not UTF-8; save the file as UTF-8");
            s->next += size;
        } while (s->next < s->end && (uint8_t)*s->next >= 0x80);
    }
}

[[gnu::noinline]] static svs_status scan_unusual_string(json_scanner *s, svs_span *text) {
    const char *opening = s->next++;
    TRY(scan_characters(s, opening));
    *text = (svs_span){opening + 1, (size_t)(s->next - opening) - 1};
    if (*s->next == '\\') {
        // Unescaping only shrinks text, so room for the rest of it is enough for good.
        byte_writer out = {.buffer = &s->unescaped};
        if (!s->unescaped.data && !svs__write_room(&out, (size_t)(s->end - opening))) {
            return svs__no_memory(s->f->error);
        }
        const size_t start = s->unescaped.size;
        svs__write(&out, text->data, text->size);
        while (*s->next == '\\') {
            TRY(scan_escape(s, &out));
            const char *run = s->next;
            TRY(scan_characters(s, opening));
            svs__write(&out, run, (size_t)(s->next - run));
        }
        *text = (svs_span){s->unescaped.data + start, s->unescaped.size - start};
    }
    s->next++;
    return SVS_OK;
}

static inline svs_status scan_string(json_scanner *s, svs_span *text) {
    const char *first = s->next + 1;
    const size_t left = (size_t)(s->end - first);
    const size_t size = svs__plain_json_run(first, left);
    if (size == left || first[size] != '"') return scan_unusual_string(s, text);
    *text = (svs_span){first, size};
    s->next = first + size + 1;
    return SVS_OK;
}

// ---- Values -------------------------------------------------------------------------------------

static inline bool take_word(json_scanner *s, const char *word) {
    const size_t size = strlen(word);
    if ((size_t)(s->end - s->next) < size || memcmp(s->next, word, size) != 0) return false;
    s->next += size;
    return true;
}

static svs_status scan_word(json_scanner *s, svs_any *any) {
    if (take_word(s, "true")) {
        *any = (svs_any){.kind = SVS_ANY_BOOL, .boolean = true};
    } else if (take_word(s, "false")) {
        *any = (svs_any){.kind = SVS_ANY_BOOL};
    } else if (take_word(s, "null")) {
        *any = (svs_any){};
    } else if (take_word(s, "NaN") || take_word(s, "nan")) {
        *any = (svs_any){.kind = SVS_ANY_FLOAT, .real = NAN};
    } else if (take_word(s, "Infinity") || take_word(s, "inf")) {
        *any = (svs_any){.kind = SVS_ANY_FLOAT, .real = INFINITY};
    } else if (take_word(s, "-Infinity") || take_word(s, "-inf")) {
        *any = (svs_any){.kind = SVS_ANY_FLOAT, .real = -INFINITY};
    } else {
        return expected(s, "a value");
    }
    return SVS_OK;
}

static bool digit_at(const json_scanner *s, const char *place) {
    return place < s->end && (uint8_t)(*place - '0') < 10;
}

static inline svs_status scan_number(json_scanner *s, json_item *item) {
    const char *first = s->next + (*s->next == '-');
    if (*first == '0' && digit_at(s, first + 1)) {
        return syntax_error(s, first, "a number starts with 0; drop it, or put the text in quotes");
    }
    s->next += svs__scan_decimal(s->next, (size_t)(s->end - s->next), &item->decimal);
    if (item->decimal.bare_point) return syntax_error(s, first, "a digit must follow the point");
    item->any.kind = SVS_ANY_FLOAT;
    // Godot's spelling of infinity. Any other number that is too large for a float is refused.
    if (item->decimal.exponent > 400 && s->next - first == 7 && memcmp(first, "1e99999", 7) == 0) {
        item->any.real = item->decimal.negative ? -INFINITY : INFINITY;
        item->is_decimal = false;
        return SVS_OK;
    }
    item->is_decimal = true;
    return SVS_OK;
}

static svs_status scan_opening(json_scanner *s, json_item *item) {
    const bool is_list = *s->next++ == '[';
    if (!s->commas.count && !svs__count_commas((svs_span){s->next, (size_t)(s->end - s->next)},
                                               s->f->budget.depth, s->f->scratch, &s->commas)) {
        return svs__no_memory(s->f->error);
    }
    // Counting stops early only where the text is too deep.
    if (s->opened == s->commas.count) return svs__too_deep(&s->f->budget, s->f->error);
    const size_t commas = s->commas.items[s->opened++];
    const size_t count = peek_token(s) == (is_list ? ']' : '}') ? 0 : commas + 1;
    item->any = is_list ? (svs_any){.kind = SVS_ANY_LIST, .list.count = count}
                        : (svs_any){.kind = SVS_ANY_OBJECT, .object.count = count};
    return SVS_OK;
}

[[gnu::always_inline]] static inline svs_status scan_value(json_scanner *s, json_item *item) {
    const char first = peek_token(s);
    item->start = s->next;
    item->is_decimal = false;
    if (digit_at(s, s->next + (first == '-'))) return scan_number(s, item);
    if (first == '[' || first == '{') return scan_opening(s, item);
    if (first != '"') return scan_word(s, &item->any);
    svs_span text;
    TRY(scan_string(s, &text));
    item->any = (svs_any){.kind = SVS_ANY_STRING, .text = {(char *)text.data, text.size}};
    return SVS_OK;
}

svs_status svs__json_from_any(json_scanner *s, const svs_any *any, json_item *item) {
    *item = (json_item){.any = *any};
    TRY(svs__check_any(any, s->f->error));
    if (any->kind >= SVS_ANY_STRING && !any->text.data) item->any.text.data = "";
    return SVS_OK;
}

static inline svs_status take_comma(json_scanner *s, char closing) {
    if (!take_token(s, ',')) return expected(s, closing == ']' ? "',' or ']'" : "',' or '}'");
    const char *comma = s->next - 1;
    if (peek_token(s) != closing) return SVS_OK;
    return syntax_error(s, comma, "JSON allows no comma after the last item; remove it");
}

svs_status svs__json_element(json_scanner *s, const json_item *list, size_t index,
                             json_item *element) {
    if (!list->start) return svs__json_from_any(s, &list->any.list.items[index], element);
    if (index) TRY(take_comma(s, ']'));
    return scan_value(s, element);
}

// Easy Save leaves the quotes off the keys of a dictionary of integers.
static svs_status scan_bare_key(json_scanner *s, svs_span *key) {
    const char *first = s->next;
    const char *next = first + (peek_token(s) == '-');
    if (!digit_at(s, next)) return expected(s, "a key in double quotes");
    while (digit_at(s, next)) next++;
    *key = (svs_span){first, (size_t)(next - first)};
    s->next = next;
    return SVS_OK;
}

svs_status svs__json_member(json_scanner *s, const json_item *object, size_t index, svs_span *key,
                            json_item *value) {
    if (!object->start) {
        const svs_any_member *member = &object->any.object.members[index];
        *key =
            member->key.data ? (svs_span){member->key.data, member->key.size} : (svs_span){"", 0};
        return svs__json_from_any(s, &member->value, value);
    }
    if (index) TRY(take_comma(s, '}'));
    TRY(peek_token(s) == '"' ? scan_string(s, key) : scan_bare_key(s, key));
    if (!take_token(s, ':')) return svs__in_name(expected(s, "':'"), *key, s->f->error);
    const svs_status status = scan_value(s, value);
    return status == SVS_OK ? SVS_OK : svs__in_name(status, *key, s->f->error);
}

svs_status svs__json_close(json_scanner *s, const json_item *container) {
    const bool is_list = container->any.kind == SVS_ANY_LIST;
    if (!container->start || take_token(s, is_list ? ']' : '}')) return SVS_OK;
    // A comma that was not counted lies beyond a part that is too deep.
    if (peek_token(s) == ',') return svs__too_deep(&s->f->budget, s->f->error);
    return expected(s, is_list ? "',' or ']'" : "',' or '}'");
}

static svs_status skip_parts(json_scanner *s, const json_item *item) {
    for (size_t i = 0; i < svs__item_count(item); i++) {
        json_item part;
        svs_span key;
        if (item->any.kind == SVS_ANY_LIST) {
            TRY(svs__json_element(s, item, i, &part));
            TRY(svs__in_element(svs__json_skip(s, &part), i, s->f->error));
        } else {
            TRY(svs__json_member(s, item, i, &key, &part));
            TRY(svs__in_name(svs__json_skip(s, &part), key, s->f->error));
        }
    }
    return svs__json_close(s, item);
}

svs_status svs__json_skip(json_scanner *s, const json_item *item) {
    if (!item->start || item->any.kind < SVS_ANY_LIST) return SVS_OK;
    TRY(svs__at_item(svs__enter(&s->f->budget, s->f->error), s, item));
    const svs_status status = skip_parts(s, item);
    svs__leave(&s->f->budget);
    return status;
}

// ---- Whole texts --------------------------------------------------------------------------------

static svs_status scan_whole(json_scanner *s, json_consumer *consume, void *context) {
    json_item item;
    TRY(scan_value(s, &item));
    TRY(svs__at_item(consume ? consume(s, &item, context) : svs__json_skip(s, &item), s, &item));
    skip_spaces(s);
    return s->next == s->end ? SVS_OK : expected(s, "the end of the text after the value");
}

// A missing bracket makes counts wrong, which could pass for a list that is too long.
[[gnu::noinline]] static svs_status prefer_syntax_error(json_scanner *s, svs_status status) {
    filling *f = s->f;
    svs_error *error = f->error;
    const char *fault = s->fault;
    svs_error syntax;
    f->error = &syntax;
    s->next = s->text;
    s->opened = s->unescaped.size = 0;
    svs_buffer_free(&s->unescaped);
    if (scan_whole(s, nullptr, nullptr) == SVS_SYNTAX) {
        status = SVS_SYNTAX;
        if (error) *error = syntax;
    } else {
        s->fault = fault;
    }
    f->error = error;
    return status;
}

// Columns count characters, as editors do.
static svs_status at_fault(const json_scanner *s, svs_status status) {
    size_t line = 1;
    size_t column = 1;
    for (const char *c = s->text; c < s->fault; c++) {
        column += ((uint8_t)*c & 0xC0) != 0x80;
        if (*c == '\n' || (*c == '\r' && (c + 1 == s->end || c[1] != '\n'))) {
            line++;
            column = 1;
        }
    }
    return svs__at_line(status, line, column, s->f->error);
}

svs_status svs__scan_json(filling *f, svs_span json, json_consumer *consume, void *context) {
    const uint64_t most = f->budget.limits.bytes < UINT32_MAX ? f->budget.limits.bytes : UINT32_MAX;
    if (json.size > most) {
        return svs_fail(f->error, SVS_TOO_LARGE,
                        "the JSON is longer than the limit of %" PRIu64 " bytes (limits.bytes)",
                        most);
    }
    if (!json.data) json = (svs_span){"", 0};
    json_scanner s = {
        .f = f,
        .text = json.data,
        .next = json.data,
        .end = (const char *)json.data + json.size,
        .unescaped.allocator = svs__allocator_or_default(f->scratch),
    };
    svs_status status = scan_whole(&s, consume, context);
    if (status == SVS_MISMATCH) status = prefer_syntax_error(&s, status);
    if (status != SVS_OK && status != SVS_NO_MEMORY && s.fault) status = at_fault(&s, status);
    svs__release(f->scratch, s.commas.items);
    svs_buffer_free(&s.unescaped);
    return status;
}
