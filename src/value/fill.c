// Defaults, and the frame around every call that fills a value.
#include "base/error.h"
#include "base/memory.h"
#include "value/lifetime.h"

filling svs__filling(const svs_read_options *options, svs_error *error) {
    const svs_allocator *allocator = options ? options->allocator : nullptr;
    return (filling){
        .allocator = allocator,
        .scratch = allocator,
        .budget = svs__budget(options ? &options->limits : nullptr),
        .subset = options && options->subset,
        .error = error,
    };
}

// Zero may be no member or case. A default must be a value that can be saved, so it is then the
// first.
static const svs_field *default_choice(const svs_type *type) {
    const svs_field *zero = type->layout == SVS_FOREIGN ? nullptr : svs__field_tagged(type, 0);
    return zero || type->field_count == 0 ? zero : &type->fields[0];
}

static svs_status default_fields(filling *f, svs_value blank) {
    for (size_t i = 0; i < blank.type->field_count; i++) {
        const svs_field *field = &blank.type->fields[i];
        TRY(svs__in_field(svs__fill_initial(f, field, svs__field(blank, field)), field->name,
                          f->error));
    }
    return SVS_OK;
}

static svs_status default_elements(filling *f, svs_value blank) {
    if (svs__is_scalar(blank.type->element->kind) && blank.type->layout == SVS_INLINE)
        return SVS_OK;
    sequence s;
    TRY(svs__write_sequence(blank, 0, f->allocator, &f->budget, &s, f->error));
    svs_status status = SVS_OK;
    for (size_t i = 0; status == SVS_OK && i < s.count; i++) {
        status = svs__in_element(svs__fill_default(f, svs__element(&s, i)), i, f->error);
    }
    return svs__end_writing(&s, status, f->error);
}

static svs_status default_case(filling *f, svs_value blank) {
    const svs_field *chosen = default_choice(blank.type);
    if (!chosen) return SVS_OK;
    svs_value payload;
    TRY(svs__write_case(blank, chosen, &payload, f->error));
    return payload.type ? svs__fill_initial(f, chosen, payload) : SVS_OK;
}

svs_status svs__fill_default(filling *f, svs_value blank) {
    const svs_kind kind = blank.type->kind;
    if (kind == SVS_ENUM) {
        const svs_field *member = default_choice(blank.type);
        if (member) svs__store_bits(blank.data, blank.type->size, (uint64_t)member->tag);
    }
    if (kind != SVS_STRUCT && kind != SVS_ARRAY && kind != SVS_UNION) return SVS_OK;
    TRY(svs__enter(&f->budget, f->error));
    const svs_status status = kind == SVS_STRUCT  ? default_fields(f, blank)
                              : kind == SVS_ARRAY ? default_elements(f, blank)
                                                  : default_case(f, blank);
    svs__leave(&f->budget);
    return status;
}

svs_status svs__fill_initial(filling *f, const svs_field *field, svs_value blank) {
    if (!field->initial) return svs__fill_default(f, blank);
    filling strict = *f;
    strict.subset = false;
    const svs_span json = {field->initial, strlen(field->initial)};
    svs_status status = svs__fill_from_json(&strict, json, blank);
    f->budget = strict.budget;
    if (status != SVS_SYNTAX && status != SVS_MISMATCH) return status;
    // The fault is in the description, not in the data that is being read.
    if (f->error) f->error->status = SVS_MISUSE;
    status = svs__at_line(SVS_MISUSE, 0, 0, f->error);
    return svs__add_cause(status, f->error, " (in the field's initial value, the JSON %s)",
                          field->initial);
}

// ---- Filling through a temporary ----------------------------------------------------------------

static size_t round_up_for_any_type(size_t size) {
    return (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
}

// A row of parallel arrays needs a cell for each column that is behind a pointer. They follow the
// row's own memory. With null `memory` this only measures.
static size_t lay_out_temporary(const svs_type *type, char *memory) {
    size_t size = type->size;
    if (!svs__is_row(type)) return size;
    for (size_t i = 0; i < type->field_count; i++) {
        const svs_field *column = &type->fields[i];
        size = svs__max(size, column->offset + svs__max(column->type->size, sizeof memory));
    }
    for (size_t i = 0; i < type->field_count; i++) {
        if (!type->fields[i].indirect) continue;
        size = round_up_for_any_type(size);
        if (memory) {
            const char *cell = memory + size;
            memcpy(memory + type->fields[i].offset, (const void *)&cell, sizeof cell);
        }
        size += type->fields[i].type->size;
    }
    return size;
}

static svs_status fill_and_move(filling *f, svs_value out, bool replace, fill_function *fill,
                                void *context) {
    alignas(max_align_t) char small[256];
    const size_t size = lay_out_temporary(out.type, nullptr);
    char *memory =
        size <= sizeof small ? memset(small, 0, size) : svs__allocate_zeroed(f->scratch, 1, size);
    if (!memory) return svs__no_memory(f->error);
    lay_out_temporary(out.type, memory);
    const svs_value blank = {.type = out.type, .data = memory};
    svs__construct(blank);
    const svs_status status = fill(f, blank, context);
    if (status == SVS_OK) {
        if (replace) svs_free(out, f->allocator);
        svs__move(blank, out);
    }
    // A move leaves nothing behind but empty foreign containers, which a row's cells may be too.
    const bool emptied = status == SVS_OK && out.type->layout != SVS_PARALLEL &&
                         !(svs__traits(out.type) & TYPE_HAS_FOREIGN);
    if (!emptied) svs__destroy(blank, f->allocator);
    if (memory != small) svs__release(f->scratch, memory);
    return status;
}

svs_status svs__check_value(svs_value value, const svs_allocator *allocator, svs_error *error) {
    if (!value.type || !value.data) {
        return svs_fail(error, SVS_MISUSE, "the value's %s is null", value.type ? "data" : "type");
    }
    if (!svs__is_row(value.type)) return svs__type_check(value.type, allocator, error);
    // A row, as svs_at gives it, is not a type that could be stored, but its columns are.
    for (size_t i = 0; i < value.type->field_count; i++) {
        TRY(svs__type_check(value.type->fields[i].type, allocator, error));
    }
    return SVS_OK;
}

svs_status svs__finish_output(byte_writer *writer, svs_status status, load_budget *budget,
                              svs_error *error) {
    svs_buffer *buffer = writer->buffer;
    if (status == SVS_OK) status = svs__charge_bytes(budget, buffer->size, error);
    if (status == SVS_OK) return svs__writer_finish(writer, error);
    buffer->size = 0;
    if (buffer->data) buffer->data[0] = '\0';
    return status;
}

svs_status svs__fill(svs_value out, const svs_read_options *options, fill_function *fill,
                     void *context, svs_error *error) {
    filling f = svs__filling(options, error);
    TRY(svs__check_value(out, f.scratch, error));
    const svs_status status = fill_and_move(&f, out, options && options->replace, fill, context);
    return svs__in_file(status, options ? options->file : nullptr, error);
}

svs_status svs__fill_with_defaults(filling *f, svs_value blank, [[maybe_unused]] void *context) {
    return svs__fill_default(f, blank);
}

svs_status svs_default(svs_value out, const svs_read_options *options, svs_error *error) {
    return svs__fill(out, options, svs__fill_with_defaults, nullptr, error);
}
