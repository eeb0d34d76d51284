// One cell's text as a value of any type. Lists and structs may be written as `1|2|3`, `1001:5`,
// `(X=1,Y=2)` or JSON.
#include "table/load.h"
#include "value/scalar.h"

#include <math.h>

/// The first of `marks` that is outside quotes and brackets, or `end`. A quote counts only where
/// a piece starts.
static const char *find_outside(const char *text, const char *end, const char *marks) {
    size_t depth = 0;
    bool at_start = true;
    for (; text < end; text++) {
        if (depth == 0 && strchr(marks, *text)) break;
        if (*text == '"' && at_start) {
            while (++text < end && *text != '"') text += *text == '\\' && text + 1 < end;
            if (text == end) break;
        }
        depth += strchr("([{", *text) != nullptr;
        depth -= depth && strchr(")]}", *text);
        if (*text != ' ') at_start = strchr("([{,;|:=\n", *text);
    }
    return text;
}

static bool unwrap(svs_span *text, const char *openers) {
    const char *start = text->data;
    if (text->size < 2 || !strchr(openers, *start)) return false;
    const char *last = start + text->size - 1;
    if (find_outside(start + 1, last + 1, ")]}") != last) return false;
    *text = svs__trim_cell((svs_span){start + 1, text->size - 2});
    return true;
}

static cell_pieces split_at_first(svs_span text, const char *separators) {
    cell_pieces pieces = {text.data, (const char *)text.data + text.size, '\0'};
    for (; *separators && !pieces.separator; separators++) {
        const char mark[] = {*separators, '\0'};
        if (find_outside(pieces.next, pieces.end, mark) < pieces.end)
            pieces.separator = *separators;
    }
    return pieces;
}

bool svs__next_piece(cell_pieces *pieces, svs_span *piece) {
    if (pieces->next >= pieces->end) return false;
    const char *stop = find_outside(pieces->next, pieces->end, (char[]){pieces->separator, '\0'});
    *piece = svs__trim_cell((svs_span){pieces->next, (size_t)(stop - pieces->next)});
    pieces->next = stop + (stop < pieces->end);
    return true;
}

static bool is_quoted(svs_span text) {
    const char *start = text.data;
    return text.size >= 2 && start[0] == '"' && start[text.size - 1] == '"';
}

/// For `name=value` or `name:value` with the name of a field: that field, and the value.
static const svs_field *split_named(const svs_type *type, svs_span *piece) {
    const char *start = piece->data;
    const char *mark = find_outside(start, start + piece->size, "=:");
    if (mark == start + piece->size) return nullptr;
    svs_span name = svs__trim_cell((svs_span){start, (size_t)(mark - start)});
    if (is_quoted(name)) name = (svs_span){(const char *)name.data + 1, name.size - 2};
    const svs_field *field;
    if (svs__match_loosely(type, name, &field, nullptr) != SVS_OK || !field) return nullptr;
    *piece = svs__trim_cell((svs_span){mark + 1, piece->size - (size_t)(mark + 1 - start)});
    return field;
}

cell_pieces svs__list_pieces(const table_load *load, svs_span text, const svs_type *element) {
    element = svs__without_optional(element);
    text = svs__trim_cell(text);
    svs_span inside = text;
    const bool nests = element->kind == SVS_STRUCT || svs__is_sequence(element->kind);
    if (unwrap(&inside, "[(") && (!nests || *(const char *)text.data == '[' || !inside.size ||
                                  strchr("([{", *(const char *)inside.data))) {
        return split_at_first(inside, ",|;");
    }
    const bool has_decimal_commas = svs__is_float(element->kind) && load->comma_decimals;
    cell_pieces pieces = split_at_first(text, has_decimal_commas ? "|;\n" : "|;,\n");
    if (!nests || pieces.separator != ',' || strchr("([{", *pieces.next)) return pieces;
    // `1001:5,1002:3` is two structs, but `1001,5` and `item:1001,count:5` are one.
    svs_span first;
    cell_pieces ahead = pieces;
    svs__next_piece(&ahead, &first);
    if (!memchr(first.data, ':', first.size) ||
        (element->kind == SVS_STRUCT && split_named(element, &first))) {
        pieces.separator = '\0';
    }
    return pieces;
}

svs_status svs__fill_from_piece(table_load *load, svs_span piece, bool is_date, svs_value blank) {
    if (!is_quoted(piece)) return svs__fill_from_cell(load, piece, is_date, blank);
    if (!is_date && memchr(piece.data, '\\', piece.size))
        return svs__fill_from_json(&load->fill, piece, blank);
    if (blank.type->kind == SVS_ANY) return svs__fill_from_json(&load->fill, piece, blank);
    return svs__fill_from_cell(load, (svs_span){(const char *)piece.data + 1, piece.size - 2},
                               is_date, blank);
}

svs_status svs__end_list(table_load *load, sequence *list, size_t filled, svs_status status) {
    for (size_t i = filled; status == SVS_OK && i < list->count; i++) {
        status = svs__fill_default(&load->fill, svs__element(list, i));
    }
    if (status == SVS_OK) status = svs__check_keys(list, load->heap, load->error);
    return svs__end_writing(list, status, load->error);
}

static svs_status fill_cell_list(table_load *load, svs_span text, bool is_date, svs_value blank) {
    cell_pieces pieces = svs__list_pieces(load, text, blank.type->element);
    size_t count = 0;
    svs_span piece;
    for (cell_pieces ahead = pieces; svs__next_piece(&ahead, &piece);) count++;
    sequence list;
    TRY(svs__write_sequence(blank, count, load->kept, &load->fill.budget, &list, load->error));
    svs_status status = SVS_OK;
    for (size_t i = 0; status == SVS_OK && svs__next_piece(&pieces, &piece); i++) {
        status = svs__in_element(svs__fill_from_piece(load, piece, is_date, svs__element(&list, i)),
                                 i, load->error);
    }
    return svs__end_list(load, &list, count, status);
}

static svs_status fill_cell_fields(table_load *load, svs_span text, svs_value blank,
                                   uint8_t *given) {
    const svs_type *type = blank.type;
    unwrap(&text, "([{");
    svs_span piece = text;
    const bool named = split_named(type, &piece);
    cell_pieces pieces = split_at_first(text, named ? ",;|" : ",;|:");
    for (size_t i = 0; svs__next_piece(&pieces, &piece); i++) {
        const svs_field *field = i < type->field_count ? &type->fields[i] : nullptr;
        if (named) field = split_named(type, &piece);
        if (!field || given[field - type->fields]++) {
            return svs_fail(load->error, SVS_MISMATCH, "\"%.*s\" fits no field that is left",
                            SHOWN(piece));
        }
        TRY(svs__in_field(svs__fill_from_piece(load, piece, false, svs__field(blank, field)),
                          field->name, load->error));
    }
    for (const svs_field *field = type->fields; field < type->fields + type->field_count; field++) {
        if (given[field - type->fields]) continue;
        if (field->required || (!named && !field->initial && field->type->kind != SVS_OPTIONAL)) {
            return svs_fail(load->error, SVS_MISMATCH, "\"%.*s\" gives no value for %s",
                            SHOWN(text), field->name);
        }
        TRY(svs__fill_initial(&load->fill, field, svs__field(blank, field)));
    }
    return SVS_OK;
}

static svs_status fill_cell_struct(table_load *load, svs_span text, svs_value blank) {
    uint8_t *given = svs__allocate_zeroed(load->heap, blank.type->field_count, 1);
    if (!given) return svs__no_memory(load->error);
    const svs_status status = fill_cell_fields(load, svs__trim_cell(text), blank, given);
    svs__release(load->heap, given);
    return status;
}

static svs_status fill_cell_optional(table_load *load, svs_span text, bool is_date,
                                     svs_value blank) {
    const bool has_null =
        blank.type->element->kind != SVS_STRING || load->dialect->header == HEADER_TAGGED;
    if (!text.size || (has_null && svs__is_word(text, "null"))) return SVS_OK;
    sequence held;
    TRY(svs__write_sequence(blank, 1, load->kept, &load->fill.budget, &held, load->error));
    return svs__end_writing(&held, svs__fill_from_cell(load, text, is_date, svs__element(&held, 0)),
                            load->error);
}

[[gnu::noinline]] static svs_status fill_date(table_load *load, svs_span text, svs_value blank) {
    int64_t seconds;
    if (!svs__parse_date(svs__trim_cell(text), &seconds)) {
        return svs_fail(
            load->error, SVS_MISMATCH,
            "\"%.*s\" is not a date that starts with its year; write it like 2025-03-31 "
            "or 2025-03-31 18:00",
            SHOWN(text));
    }
    if (svs__is_scalar(blank.type->kind))
        return svs__store_i64(seconds, blank.type->kind, blank.data, load->error);
    char room[DATE_TEXT_ROOM];
    return svs__fill_from_text(&load->fill, svs__print_date(seconds, room), blank);
}

[[gnu::noinline]] static svs_status fill_number(table_load *load, svs_span text, svs_value blank) {
    char room[NUMBER_TEXT_ROOM];
    const svs_kind kind = blank.type->kind;
    text = svs__trim_cell(text);
    if (svs__is_integer(kind)) TRY(svs__check_whole_id(text, load->error));
    TRY(svs__standard_number(load, &text, room, load->error));
    double noisy;
    if (svs__is_integer(kind) && text.size > 16 && svs__classify(text) == CELL_NOISY_INTEGER &&
        svs__parse_f64(text.data, text.size, &noisy)) {
        return svs__store_f64(round(noisy), kind, blank.data, load->error);
    }
    return svs__store_text(text, blank.type, blank.data, load->error);
}

svs_status svs__fill_from_cell(table_load *load, svs_span text, bool is_date, svs_value blank) {
    const svs_kind kind = blank.type->kind;
    const bool is_object = svs__starts_with(text, "{");
    if (kind == SVS_ANY || (kind == SVS_MAP && is_object))
        return svs__fill_from_json(&load->fill, text, blank);
    if (!svs__is_sequence(kind) && kind != SVS_STRUCT) {
        if (is_date) return fill_date(load, text, blank);
        return svs__is_scalar(kind) ? fill_number(load, text, blank)
                                    : svs__fill_from_text(&load->fill, text, blank);
    }
    // Each level scans its text again, and a type may be recursive.
    enum { LEVEL_COST = 32 };
    load_budget *budget = &load->fill.budget;
    const uint32_t depth = budget->depth;
    TRY(svs__enter(budget, load->error));
    budget->depth -= (uint32_t)svs__min(budget->depth, LEVEL_COST - 1);
    svs_status status;
    if (kind == SVS_STRUCT) {
        status = fill_cell_struct(load, text, blank);
    } else {
        status = (kind == SVS_OPTIONAL ? fill_cell_optional : fill_cell_list)(load, text, is_date,
                                                                              blank);
    }
    budget->depth = depth;
    return status;
}
