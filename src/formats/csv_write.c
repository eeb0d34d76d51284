#include "formats/csv_write.h"

#include "base/error.h"
#include "formats/csv_reader.h"
#include "value/access.h"
#include "value/scalar.h"

#include <savestone/csv.h>
#include <savestone/json.h>

svs_value svs__cell_content(svs_value value) {
    while (value.type && value.type->kind == SVS_OPTIONAL) {
        sequence held;
        if (svs__read_sequence(value, &held, nullptr) != SVS_OK) return (svs_value){};
        value = held.count ? svs__element(&held, 0) : (svs_value){};
        svs__end_reading(&held);
    }
    if (value.type && value.type->kind == SVS_ANY) {
        svs_any *any = value.data;
        if (any->kind == SVS_ANY_NULL) return (svs_value){};
        if (any->kind == SVS_ANY_STRING) {
            return (svs_value){.type = svs_basic_type(SVS_STRING), .data = &any->text};
        }
    }
    return value;
}

static svs_status write_members(svs_value value, byte_writer *writer, svs_error *error) {
    const int64_t tag = svs__load_integer(value.type, value.data);
    TRY(svs__check_tag(value.type, tag, error));
    if (value.type->kind == SVS_ENUM) {
        svs__write_string(writer, svs__field_tagged(value.type, tag)->name);
        return SVS_OK;
    }
    flag_cursor cursor = {};
    for (const svs_field *flag; (flag = svs__next_flag(value.type, tag, &cursor));) {
        if (writer->buffer->size) svs__write_byte(writer, '|');
        svs__write_string(writer, flag->name);
    }
    return SVS_OK;
}

svs_status svs__cell_text(svs_value value, svs_buffer *holder, svs_span *text, svs_error *error) {
    value = svs__cell_content(value);
    *text = (svs_span){"", 0};
    if (!value.type) return SVS_OK;
    if (value.type->kind == SVS_STRING) {
        TRY(svs__read_text(value, text, error));
        if (!text->data) text->data = "";
        return SVS_OK;
    }
    byte_writer writer = svs__writer(holder);
    if (svs__is_scalar(value.type->kind)) {
        char number[NUMBER_TEXT_ROOM];
        svs__write(&writer, number, svs__print_scalar(value.type->kind, value.data, number));
    } else if (svs__has_members(value.type->kind)) {
        TRY(write_members(value, &writer, error));
    } else {
        TRY(svs_json_write(value, nullptr, holder, error));
    }
    TRY(svs__writer_finish(&writer, error));
    const size_t quotes = value.type->kind == SVS_BYTES;
    *text = (svs_span){holder->data + quotes, holder->size - (2 * quotes)};
    return SVS_OK;
}

static svs_status write_value(byte_writer *writer, svs_value value, svs_buffer *holder,
                              svs_error *error) {
    svs_span text;
    TRY(svs__cell_text(value, holder, &text, error));
    const svs_type *type = svs__cell_content(value).type;
    if (type && svs__is_float(type->kind) && !memchr(text.data, 'I', text.size)) {
        svs__write(writer, text.data, text.size); // -1e-7 is a number to a spreadsheet too.
    } else {
        svs__csv_write_cell(writer, text);
    }
    return SVS_OK;
}

svs_status svs_csv_append_row(const svs_value *cells, size_t count, svs_buffer *out,
                              svs_error *error) {
    if (!out || (count && !cells)) return svs_fail(error, SVS_MISUSE, "a pointer is null");
    const size_t before = out->size;
    byte_writer writer = {.buffer = out};
    svs_buffer holder = {.allocator = out->allocator};
    svs_status status = SVS_OK;
    for (size_t i = 0; status == SVS_OK && i < count; i++) {
        if (i) svs__write_byte(&writer, ',');
        if (cells[i].type) status = svs__type_check(cells[i].type, &out->allocator, error);
        if (status == SVS_OK) status = write_value(&writer, cells[i], &holder, error);
    }
    svs_buffer_free(&holder);
    svs__write_byte(&writer, '\n');
    if (status == SVS_OK && writer.failed) status = svs__no_memory(error);
    if (status != SVS_OK) out->size = before;
    if (out->data) out->data[out->size] = '\0';
    return status;
}

static svs_status write_rows(byte_writer *writer, const sequence *rows, svs_buffer *holder,
                             svs_error *error) {
    const svs_type *type = rows->container.type->element;
    for (size_t i = 0; i < type->field_count; i++) {
        if (i) svs__write_byte(writer, ',');
        svs__csv_write_cell(writer, (svs_span){type->fields[i].name, strlen(type->fields[i].name)});
    }
    svs__write_byte(writer, '\n');
    for (size_t row = 0; row < rows->count; row++) {
        for (size_t i = 0; i < type->field_count; i++) {
            if (i) svs__write_byte(writer, ',');
            const svs_field *field = &type->fields[i];
            const svs_status status =
                write_value(writer, svs__field(svs__element(rows, row), field), holder, error);
            TRY(svs__in_element(svs__in_field(status, field->name, error), row, error));
        }
        svs__write_byte(writer, '\n');
    }
    return svs__writer_finish(writer, error);
}

svs_status svs_csv_write(svs_value rows, svs_buffer *out, svs_error *error) {
    if (!out || !rows.type || !rows.data) return svs_fail(error, SVS_MISUSE, "a pointer is null");
    TRY(svs__type_check(rows.type, &out->allocator, error));
    if (!svs__is_sequence(rows.type->kind) || rows.type->element->kind != SVS_STRUCT) {
        return svs_fail(error, SVS_MISUSE, "only a list or an array of structs can become CSV");
    }
    sequence all;
    TRY(svs__read_sequence(rows, &all, error));
    byte_writer writer = svs__writer(out);
    svs_buffer holder = {.allocator = out->allocator};
    const svs_status status = write_rows(&writer, &all, &holder, error);
    svs_buffer_free(&holder);
    svs__end_reading(&all);
    if (status != SVS_OK) svs_buffer_free(out);
    return status;
}
