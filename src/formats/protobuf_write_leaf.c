// Writes numbers, enums and text, from any kind of value that can mean them.
#include "base/error.h"
#include "formats/protobuf_write.h"
#include "value/scalar.h"
#include "value/text.h"

svs_status svs__pb_refuse_value(pb_writer *w, const pb_field *field, svs_value value) {
    char label[64];
    return svs_fail(w->error, SVS_MISMATCH, "%s cannot be written as %s%s",
                    value.type ? svs__type_label(value.type, label) : "null",
                    field->repeated ? "repeated " : "", svs__pb_types[field->type].name);
}

static svs_status enum_number_of(pb_writer *w, const pb_enum *enumeration, svs_value value,
                                 int32_t *number) {
    svs_span name;
    const char *was = nullptr;
    if (value.type->kind == SVS_ENUM) {
        const int64_t tag = svs__load_integer(value.type, value.data);
        TRY(svs__check_tag(value.type, tag, w->error));
        const svs_field *member = svs__field_tagged(value.type, tag);
        name = (svs_span){member->name, strlen(member->name)};
        was = member->was;
    } else {
        TRY(svs__read_text(value, &name, w->error));
    }
    if (svs__pb_enum_number(enumeration, name, number)) return SVS_OK;
    for (size_t i = 0; was && i < enumeration->member_count; i++) {
        const pb_member *member = &enumeration->members[i];
        *number = member->number;
        if (svs__names_include_loosely(was, (svs_span){member->name, strlen(member->name)})) {
            return SVS_OK;
        }
    }
    return svs_fail(w->error, SVS_MISMATCH, "\"%.*s\" is not a value of %s",
                    (int)svs__min(name.size, 80), name.size ? (const char *)name.data : "",
                    enumeration->name);
}

// A value as a scalar of the kind that the field's type has.
static svs_status scalar_for(pb_writer *w, const pb_field *field, svs_value value, void *scalar) {
    const svs_kind kind = svs__pb_types[field->type].kind;
    const svs_kind from = value.type->kind;
    if (field->enumeration && (from == SVS_ENUM || from == SVS_STRING)) {
        return enum_number_of(w, field->enumeration, value, scalar);
    }
    if (svs__has_members(from)) {
        TRY(svs__check_tag(value.type, svs__load_integer(value.type, value.data), w->error));
        return svs__convert_scalar(value.type->element->kind, value.data, kind, scalar, w->error);
    }
    if (from == SVS_STRING) {
        svs_span text;
        TRY(svs__read_text(value, &text, w->error));
        return svs__store_text(text.data ? text : (svs_span){"", 0}, svs_basic_type(kind), scalar,
                               w->error);
    }
    if (!svs__is_scalar(from)) return svs__pb_refuse_value(w, field, value);
    if (kind == SVS_F32 && from != SVS_F32) {
        // JSON's 0.1 was read as a double, and stands for the nearest float.
        char text[NUMBER_TEXT_ROOM];
        const size_t size = svs__print_scalar(from, value.data, text);
        return svs__store_text((svs_span){text, size}, svs_basic_type(kind), scalar, w->error);
    }
    return svs__convert_scalar(from, value.data, kind, scalar, w->error);
}

svs_status svs__pb_write_number(pb_writer *w, const pb_field *field, svs_value value,
                                pb_framing framing) {
    const pb_type_facts *facts = &svs__pb_types[field->type];
    uint64_t scalar = 0;
    const bool as_is = value.type->kind == facts->kind;
    if (!as_is) TRY(scalar_for(w, field, value, &scalar));
    const uint64_t bits = svs__pb_encode_bits(field->type, as_is ? value.data : &scalar);
    if (framing == PB_UNLESS_ZERO && bits == 0) return SVS_OK;
    if (framing != PB_BARE) svs__pb_write_tag(w, field, facts->wire);
    if (facts->wire == PB_WIRE_VARINT) {
        svs__write_varint(&w->out, bits);
    } else if (facts->wire == PB_WIRE_32) {
        svs__write32(&w->out, (uint32_t)bits);
    } else {
        svs__write64(&w->out, bits);
    }
    return SVS_OK;
}

// Such a string holds bytes as base64. A game's `char[N]` or `char *` holds them as they are.
static bool may_be_from_json(const svs_type *type) {
    return type->kind == SVS_STRING && type->layout == SVS_POINTER && !type->limit &&
           !type->nullable;
}

// What is not text already is converted into the binder's arena.
static svs_status text_for(pb_writer *w, pb_type type, svs_value value, svs_span *text) {
    const svs_kind kind = svs__pb_types[type].kind;
    svs_text converted = {};
    const svs_value blank = {svs_basic_type(kind), &converted, 0};
    if (svs__is_text(value.type->kind)) {
        TRY(svs__read_text(value, text, w->error));
        if (kind == SVS_STRING || !may_be_from_json(value.type) || !text->size) return SVS_OK;
        TRY(svs__fill_from_text(&w->f, *text, blank));
    } else {
        TRY(svs__convert(&w->f, value, blank));
    }
    *text = (svs_span){converted.data, converted.size};
    return SVS_OK;
}

svs_status svs__pb_write_text(pb_writer *w, const pb_field *field, svs_value value,
                              pb_framing framing) {
    svs_span text;
    TRY(text_for(w, field->type, value, &text));
    if (field->type == PB_STRING && field->checks_utf8 && !svs__is_utf8(text)) {
        return svs_fail(w->error, SVS_MISMATCH, "the string is not UTF-8, which protobuf requires");
    }
    if (framing == PB_UNLESS_ZERO && text.size == 0) return SVS_OK;
    svs__pb_write_tag(w, field, PB_WIRE_SIZED);
    svs__write_sized(&w->out, text.data, text.size);
    return SVS_OK;
}

svs_status svs__pb_write_unknown(pb_writer *w, svs_value value) {
    svs_span bytes;
    TRY(text_for(w, PB_BYTES, value, &bytes));
    for (byte_reader reader = svs__reader(bytes); reader.left;) {
        pb_record record;
        TRY(svs__pb_record(&reader, &record, w->error));
    }
    svs__write(&w->out, bytes.data, bytes.size);
    return SVS_OK;
}
