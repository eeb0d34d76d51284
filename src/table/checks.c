// Ranges, and the references that a set of tables checks once it has both sides.
#include "table/load.h"

svs_status svs__blame_cell(table_load *load, svs_status status, size_t row, int32_t column) {
    if (status != SVS_MISMATCH && status != SVS_SYNTAX) return status;
    const svs_error *error = load->error;
    CELL_FAULT(load, row, column, "%s%s%s", error->path, *error->path ? ": " : "", error->cause);
    return SVS_OK;
}

/// A struct's description gives these as JSON, and a rule as a cell's text.
static svs_span without_quotes(const char *text) {
    const size_t size = strlen(text);
    const size_t quotes = size >= 2 && text[0] == '"' && text[size - 1] == '"';
    return (svs_span){text + quotes, size - (2 * quotes)};
}

static void check_bound(table_load *load, svs_value value, const char *bound, int wrong_side,
                        size_t row, int32_t column) {
    const svs_any datum = svs__datum(value);
    svs_any limit;
    char room[NUMBER_TEXT_ROOM];
    if (!svs__text_datum(value.type, without_quotes(bound), &limit)) {
        CELL_FAULT(load, row, column, "its bound %s cannot be compared with it", bound);
        return;
    }
    // An undeclared column is text if one cell is no number; the others still compare as numbers.
    svs_any number = {SVS_ANY_FLOAT, .real = 0};
    double edge;
    const bool numeric =
        datum.kind == SVS_ANY_STRING && svs__parse_f64(limit.text.data, limit.text.size, &edge);
    if (numeric && !svs__parse_f64(datum.text.data, datum.text.size, &number.real)) {
        CELL_FAULT(load, row, column, "\"%.*s\" is not a number",
                   SHOWN(svs__datum_text(&datum, room)));
        return;
    }
    if (numeric) limit = (svs_any){SVS_ANY_FLOAT, .real = edge};
    if (svs__compare_data(numeric ? &number : &datum, &limit) != wrong_side) return;
    const svs_span text = value.type->kind == SVS_F32
                              ? (svs_span){room, svs__print_f32((float)datum.real, room)}
                              : svs__datum_text(&datum, room);
    CELL_FAULT(load, row, column, "%.*s is %s %s", SHOWN(text),
               wrong_side < 0 ? "below the minimum of" : "above the maximum of", bound);
}

static svs_status note_reference(table_load *load, const svs_field *checks, svs_value value,
                                 size_t row, int32_t column) {
    table_reference reference = {checks->row_of, svs__id_datum(value), (uint32_t)row,
                                 (uint32_t)column};
    svs_any none;
    const svs_any datum = svs__datum(value);
    if (checks->none && svs__text_datum(value.type, without_quotes(checks->none), &none) &&
        svs__compare_data(&datum, &none) == 0) {
        return SVS_OK;
    }
    if (reference.id.kind == SVS_ANY_STRING) {
        svs_text *text = &reference.id.text;
        if (!text->size) return SVS_OK;
        TRY(svs__keep_text(load, (svs_span){text->data, text->size}, (const char **)&text->data));
    }
    TRY(svs__charge_bytes(&load->fill.budget, sizeof reference, load->error));
    return LIST_PUSH(load->heap, &load->table->references, reference) ? SVS_OK
                                                                      : svs__no_memory(load->error);
}

svs_status svs__check_cell(table_load *load, const svs_field *checks, svs_value value, size_t row,
                           int32_t column) {
    const svs_type *type = value.type;
    const bool has_checks = checks->min || checks->max || checks->row_of;
    if (type->kind == SVS_STRUCT) {
        for (const svs_field *field = type->fields; field < type->fields + type->field_count;
             field++) {
            TRY(svs__check_cell(load, field, svs__field(value, field), row, column));
        }
    } else if (type->kind == SVS_UNION) {
        const svs_field *chosen;
        TRY(svs__read_case(value, &chosen, &value, load->error));
        if (value.type) return svs__check_cell(load, chosen, value, row, column);
    } else if (svs__is_sequence(type->kind) && (has_checks || !svs__is_comparable(type->element))) {
        sequence list;
        TRY(svs__read_sequence(value, &list, load->error));
        svs_status status = SVS_OK;
        for (size_t i = 0; status == SVS_OK && i < list.count; i++) {
            status = svs__check_cell(load, checks, svs__element(&list, i), row, column);
        }
        svs__end_reading(&list);
        return status;
    } else if (has_checks && svs__is_comparable(type)) {
        if (checks->min) check_bound(load, value, checks->min, -1, row, column);
        if (checks->max) check_bound(load, value, checks->max, 1, row, column);
        if (checks->row_of) return note_reference(load, checks, value, row, column);
    }
    return SVS_OK;
}
