#include "base/error.h"
#include "base/memory.h"
#include "value/lifetime.h"
#include "value/parts.h"
#include "value/scalar.h"
#include "value/text.h"

#include <savestone/json.h>

/// A field's name as it was last printed, with its quotes and colon.
typedef struct printed_key {
    const svs_field *field;
    char text[23];
    uint8_t size;
} printed_key;

typedef struct json_printer {
    byte_writer out;
    load_budget budget;
    size_t indent;
    size_t level;
    svs_error *error;
    printed_key keys[64]; ///< Placed by the field's address.
} json_printer;

static svs_status print_value(json_printer *p, svs_value value);

// ---- Strings ------------------------------------------------------------------------------------

// Bytes that are not UTF-8 become lone surrogates, which the reader turns back into those bytes.
// An encoded surrogate, as JavaScript and C# strings can hold, is written as itself wherever that
// cannot be taken for such a byte or join with the next escape.
static uint32_t code_of_stray_bytes(const uint8_t *bytes, size_t left, size_t *size) {
    if (left >= 3 && bytes[0] == 0xED && (bytes[1] & 0xE0) == 0xA0 && (bytes[2] & 0xC0) == 0x80) {
        const uint32_t code = 0xD000U | ((bytes[1] & 0x3FU) << 6) | (bytes[2] & 0x3FU);
        const bool alone = left == 3 || svs__utf8_character((const char *)bytes + 3, left - 3);
        *size = 3;
        if (svs__is_high_surrogate(code) ? alone : !svs__stands_for_byte(code)) return code;
    }
    *size = 1;
    return 0xDC00U + bytes[0];
}

// Prints the first character of `text`, and returns its size.
static size_t print_character(byte_writer *out, const char *text, size_t left) {
    static const char meanings[] = "\"\\\b\f\n\r\t";
    static const char letters[] = "\"\\bfnrt";
    size_t size = svs__utf8_character(text, left);
    if (size > 1) {
        svs__write(out, text, size);
        return size;
    }
    const char *meaning = memchr(meanings, *text, sizeof meanings - 1);
    if (meaning) {
        svs__write(out, (char[]){'\\', letters[meaning - meanings]}, 2);
        return 1;
    }
    const uint32_t code =
        size ? (uint8_t)*text : code_of_stray_bytes((const uint8_t *)text, left, &size);
    svs__write_format(out, "\\u%04x", (unsigned)code);
    return size;
}

[[gnu::noinline]] static void print_escaped(byte_writer *out, const char *text, size_t size) {
    svs__write_byte(out, '"');
    for (size_t done = 0; done < size;) {
        const size_t run = svs__plain_json_run(text + done, size - done);
        svs__write(out, text + done, run);
        done += run;
        if (done < size) done += print_character(out, text + done, size - done);
    }
    svs__write_byte(out, '"');
}

static void print_string(byte_writer *out, const char *text, size_t size) {
    if (svs__plain_json_run(text, size) != size) {
        print_escaped(out, text, size);
        return;
    }
    char *room = svs__write_room(out, size + 2);
    if (!room) return;
    room[0] = room[size + 1] = '"';
    memcpy(room + 1, text, size);
    out->buffer->size += size + 2;
}

static void print_name(byte_writer *out, const char *name) {
    print_string(out, name, strlen(name));
}

// ---- Punctuation --------------------------------------------------------------------------------

static void print_line_break(json_printer *p) {
    const size_t size = 1 + (p->level * p->indent);
    char *room = svs__write_room(&p->out, size);
    if (!room) return;
    memset(room, ' ', size);
    *room = '\n';
    p->out.buffer->size += size;
}

static inline void begin_part(json_printer *p, size_t index) {
    if (index) svs__write_byte(&p->out, ',');
    if (p->indent) print_line_break(p);
}

static inline void end_key(json_printer *p) {
    svs__write_byte(&p->out, ':');
    if (p->indent) svs__write_byte(&p->out, ' ');
}

static inline void open_bracket(json_printer *p, uint8_t bracket) {
    svs__write_byte(&p->out, bracket);
    p->level++;
}

// Also where a writer that has failed, or has outgrown the limit, stops.
static inline svs_status close_bracket(json_printer *p, uint8_t bracket, size_t count) {
    p->level--;
    if (p->indent && count) print_line_break(p);
    svs__write_byte(&p->out, bracket);
    if (p->out.failed) return svs__no_memory(p->error);
    if (p->out.buffer->size <= p->budget.bytes) return SVS_OK;
    return svs__charge_bytes(&p->budget, p->out.buffer->size, p->error);
}

// ---- Values -------------------------------------------------------------------------------------

static inline svs_status print_part(json_printer *p, svs_value value) {
    const svs_kind kind = value.type->kind;
    if (!svs__is_scalar(kind)) return print_value(p, value);
    char *room = svs__write_room(&p->out, NUMBER_TEXT_ROOM);
    if (room) p->out.buffer->size += svs__print_scalar(kind, value.data, room);
    return SVS_OK;
}

static svs_status print_text(json_printer *p, svs_value value) {
    svs_span text;
    TRY(svs__read_text(value, &text, p->error));
    if (!text.data) {
        svs__write_string(&p->out, "null");
    } else if (value.type->kind == SVS_STRING) {
        print_string(&p->out, text.data, text.size);
    } else {
        svs__write_byte(&p->out, '"');
        svs__write_base64(&p->out, text);
        svs__write_byte(&p->out, '"');
    }
    return SVS_OK;
}

static svs_status print_members(json_printer *p, svs_value value) {
    const int64_t tag = svs__load_integer(value.type, value.data);
    TRY(svs__check_tag(value.type, tag, p->error));
    if (value.type->kind == SVS_ENUM) {
        print_name(&p->out, svs__field_tagged(value.type, tag)->name);
        return SVS_OK;
    }
    open_bracket(p, '[');
    size_t count = 0;
    flag_cursor cursor = {};
    for (const svs_field *flag; (flag = svs__next_flag(value.type, tag, &cursor));) {
        begin_part(p, count++);
        print_name(&p->out, flag->name);
    }
    return close_bracket(p, ']', count);
}

[[gnu::noinline]] static void print_new_key(json_printer *p, const svs_field *field,
                                            printed_key *key) {
    const size_t start = p->out.buffer->size;
    print_name(&p->out, field->name);
    end_key(p);
    const size_t size = p->out.buffer->size - start;
    if (p->out.failed || size > sizeof key->text) return;
    *key = (printed_key){.field = field, .size = (uint8_t)size};
    memcpy(key->text, p->out.buffer->data + start, size);
}

[[gnu::always_inline]] static inline svs_status print_field(json_printer *p, const svs_field *field,
                                                            svs_value value, size_t index) {
    begin_part(p, index);
    printed_key *key = &p->keys[(uintptr_t)field / sizeof *field % COUNT_OF(p->keys)];
    char *room = key->field == field ? svs__write_room(&p->out, sizeof key->text) : nullptr;
    if (room) {
        memcpy(room, key->text, sizeof key->text);
        p->out.buffer->size += key->size;
    } else {
        print_new_key(p, field, key);
    }
    const svs_status status = print_part(p, value);
    return status == SVS_OK ? SVS_OK : svs__in_field(status, field->name, p->error);
}

static svs_status print_struct(json_printer *p, svs_value value, const svs_field *omitted) {
    open_bracket(p, '{');
    size_t count = 0;
    for (size_t i = 0; i < value.type->field_count; i++) {
        const svs_field *field = &value.type->fields[i];
        if (field != omitted) TRY(print_field(p, field, svs__field(value, field), count++));
    }
    return close_bracket(p, '}', count);
}

static svs_status print_case(json_printer *p, svs_value value) {
    const svs_field *chosen;
    svs_value payload;
    TRY(svs__read_case(value, &chosen, &payload, p->error));
    if (!payload.type) {
        print_name(&p->out, chosen->name);
        return SVS_OK;
    }
    open_bracket(p, '{');
    TRY(print_field(p, chosen, payload, 0));
    return close_bracket(p, '}', 1);
}

static svs_status print_elements(json_printer *p, const sequence *s) {
    if (s->container.type->kind == SVS_OPTIONAL) {
        if (s->count) return print_part(p, svs__element(s, 0));
        svs__write_string(&p->out, "null");
        return SVS_OK;
    }
    TRY(svs__charge_elements(&p->budget, s->count, 0, p->error));
    open_bracket(p, '[');
    for (size_t i = 0; i < s->count; i++) {
        begin_part(p, i);
        const svs_status status = print_part(p, svs__element(s, i));
        if (status != SVS_OK) return svs__in_element(status, i, p->error);
    }
    return close_bracket(p, ']', s->count);
}

static svs_status print_sequence(json_printer *p, svs_value value) {
    sequence s;
    TRY(svs__read_sequence(value, &s, p->error));
    const svs_status status = print_elements(p, &s);
    svs__end_reading(&s);
    return status;
}

static svs_status print_parts(json_printer *p, const value_parts *parts) {
    const bool is_map = parts->value.type->kind == SVS_MAP;
    const bool named = parts->form == PARTS_NAMED;
    if (is_map) TRY(svs__check_keys(&parts->elements, &p->out.buffer->allocator, p->error));
    TRY(svs__charge_elements(&p->budget, parts->count, 0, p->error));
    open_bracket(p, named ? '{' : '[');
    for (size_t i = 0; i < parts->count; i++) {
        char room[NUMBER_TEXT_ROOM];
        svs_span name = {};
        begin_part(p, i);
        if (named) {
            TRY(svs__part_name(parts, i, room, &name, p->error));
            print_string(&p->out, name.data, name.size);
            end_key(p);
        }
        const svs_value part = svs__part(parts, i);
        const svs_status status =
            is_map && !parts->single ? print_struct(p, part, parts->key) : print_part(p, part);
        if (status == SVS_OK) continue;
        return named ? svs__in_name(status, name, p->error) : svs__in_element(status, i, p->error);
    }
    return close_bracket(p, named ? '}' : ']', parts->count);
}

// A map, or an `any` that is a list or an object.
[[gnu::noinline]] static svs_status print_container(json_printer *p, svs_value value) {
    value_parts parts;
    TRY(svs__open_parts(value, &parts, &p->budget, p->error));
    const svs_status status = print_parts(p, &parts);
    svs__close_parts(&parts);
    return status;
}

static svs_status print_any_leaf(json_printer *p, svs_value value) {
    const svs_field *chosen;
    TRY(svs__read_case(value, &chosen, &value, p->error));
    if (value.type) return print_part(p, value);
    svs__write_string(&p->out, "null");
    return SVS_OK;
}

static svs_status print_value(json_printer *p, svs_value value) {
    const svs_kind kind = value.type->kind;
    if (svs__is_text(kind)) return print_text(p, value);
    if (svs__has_members(kind)) return print_members(p, value);
    if (kind == SVS_ANY) {
        const svs_any_kind held = ((const svs_any *)value.data)->kind;
        if (held != SVS_ANY_LIST && held != SVS_ANY_OBJECT) return print_any_leaf(p, value);
    }
    TRY(svs__enter(&p->budget, p->error));
    const svs_status status = kind == SVS_STRUCT                   ? print_struct(p, value, nullptr)
                              : kind == SVS_UNION                  ? print_case(p, value)
                              : kind == SVS_MAP || kind == SVS_ANY ? print_container(p, value)
                                                                   : print_sequence(p, value);
    svs__leave(&p->budget);
    return status;
}

svs_status svs_json_write(svs_value value, const svs_json_options *options, svs_buffer *json,
                          svs_error *error) {
    if (!json) return svs_fail(error, SVS_MISUSE, "the buffer is null");
    json_printer p = {
        .out = svs__writer(json),
        .budget = svs__budget(options ? &options->limits : nullptr),
        .indent = options ? svs__min(options->indent, 16) : 0,
        .error = error,
    };
    svs_status status = svs__check_value(value, &json->allocator, error);
    if (status == SVS_OK) status = print_part(&p, value);
    return svs__finish_output(&p.out, status, &p.budget, error);
}
