#include "formats/csv_reader.h"
#include "formats/csv_write.h"
#include "table/table.h"
#include "value/scalar.h"

#include <math.h>

static svs_any text_as_datum(svs_span text) {
    return (svs_any){SVS_ANY_STRING, .text = {(char *)(text.data ? text.data : ""), text.size}};
}

bool svs__is_comparable(const svs_type *type) {
    const svs_kind kind = svs__without_optional(type)->kind;
    return svs__is_scalar(kind) || svs__has_members(kind) || kind == SVS_STRING;
}

svs_any svs__datum(svs_value value) {
    if (value.type == &svs__cell_string && *(char **)value.data)
        return text_as_datum(svs__span_of(*(char **)value.data));
    if (value.type && value.type->kind >= SVS_OPTIONAL) value = svs__cell_content(value);
    if (!value.type) return (svs_any){};
    const svs_kind kind = value.type->kind;
    if (kind == SVS_F32) return (svs_any){SVS_ANY_FLOAT, .real = *(const float *)value.data};
    if (kind == SVS_F64) return (svs_any){SVS_ANY_FLOAT, .real = *(const double *)value.data};
    if (svs__is_scalar(kind) || svs__has_members(kind)) {
        const int64_t number = svs__load_integer(value.type, value.data);
        return (svs_any){kind == SVS_U64 && number < 0 ? SVS_ANY_UINT : SVS_ANY_INT,
                         .integer = number};
    }
    svs_span text;
    if (kind != SVS_STRING || svs__read_text(value, &text, nullptr) != SVS_OK) return (svs_any){};
    return text_as_datum(text);
}

svs_any svs__id_datum(svs_value value) {
    value = svs__cell_content(value);
    const svs_any datum = svs__datum(value);
    if (!value.type || value.type->kind != SVS_ENUM) return datum;
    const svs_field *member = svs__field_tagged(value.type, datum.integer);
    return member ? text_as_datum(svs__span_of(member->name)) : datum;
}

bool svs__text_datum(const svs_type *type, svs_span text, svs_any *datum) {
    type = svs__without_optional(type);
    *datum = text_as_datum(text);
    if (type->kind == SVS_STRING) return true;
    *datum = (svs_any){};
    if (text.size == 0) return true;
    alignas(8) char value[8];
    if (svs__is_comparable(type) && svs__store_text(text, type, value, nullptr) == SVS_OK) {
        *datum = svs__datum((svs_value){.type = type, .data = value});
        return true;
    }
    // A number that the column cannot hold still lies above or below those that it does.
    if (!svs__is_scalar(type->kind)) return false;
    datum->kind = SVS_ANY_INT;
    if (svs__parse_i64(text.data, text.size, &datum->integer)) return true;
    datum->kind = SVS_ANY_FLOAT;
    return svs__parse_f64(text.data, text.size, &datum->real) ||
           (datum->kind = SVS_ANY_INT, svs__parse_date(text, &datum->integer));
}

bool svs__term_datum(const svs_type *type, svs_term term, char room[static NUMBER_TEXT_ROOM],
                     svs_any *datum) {
    if (term.text) return svs__text_datum(type, svs__span_of(term.text), datum);
    const svs_kind kind = svs__without_optional(type)->kind;
    *datum = (svs_any){SVS_ANY_FLOAT, .real = kind == SVS_F32 ? (float)term.number : term.number};
    if (!svs__is_float(kind) && fabs(term.number) < 0x1p63 && term.number == trunc(term.number)) {
        *datum = (svs_any){SVS_ANY_INT, .integer = (int64_t)term.number};
    }
    if (kind == SVS_STRING) *datum = text_as_datum(svs__datum_text(datum, room));
    return true;
}

svs_span svs__datum_text(const svs_any *datum, char room[static NUMBER_TEXT_ROOM]) {
    switch (datum->kind) {
    case SVS_ANY_INT: return (svs_span){room, svs__print_i64(datum->integer, room)};
    case SVS_ANY_UINT: return (svs_span){room, svs__print_u64(datum->unsigned_integer, room)};
    case SVS_ANY_FLOAT: return (svs_span){room, svs__print_f64(datum->real, room)};
    case SVS_ANY_STRING: return (svs_span){datum->text.data, datum->text.size};
    default: return (svs_span){"", 0};
    }
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static double as_real(const svs_any *number) {
    if (number->kind == SVS_ANY_FLOAT) return number->real;
    return number->kind == SVS_ANY_INT ? (double)number->integer : (double)number->unsigned_integer;
}

static int rank_of(const svs_any *datum) {
    if (datum->kind == SVS_ANY_FLOAT && isnan(datum->real)) return 2;
    return datum->kind == SVS_ANY_STRING ? 3 : datum->kind != SVS_ANY_NULL;
}

int svs__compare_data(const svs_any *a, const svs_any *b) {
    if (a->kind == SVS_ANY_INT && b->kind == SVS_ANY_INT) return ORDER(a->integer, b->integer);
    const int rank = rank_of(a);
    if (rank != rank_of(b)) return ORDER(rank, rank_of(b));
    if (rank == 3) {
        const int order = memcmp(a->text.data, b->text.data, svs__min(a->text.size, b->text.size));
        return order ? ORDER(order, 0) : ORDER(a->text.size, b->text.size);
    }
    if (rank != 1) return 0;
    if (a->kind == SVS_ANY_FLOAT || b->kind == SVS_ANY_FLOAT) return ORDER(as_real(a), as_real(b));
    return a->kind == b->kind ? ORDER(a->unsigned_integer, b->unsigned_integer)
                              : ORDER(a->kind, b->kind);
}
