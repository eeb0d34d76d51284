#include "base/error.h"
#include "base/memory.h"
#include "schema/stored.h"
#include "value/lifetime.h"

// It lives in its own arena.
struct svs_document {
    svs_arena *arena;
    svs_schema *schema; ///< Null if the type is borrowed.
    svs_value value;
};

static svs_status new_document(filling *f, const svs_type *type, svs_document **document) {
    TRY(svs__charge_bytes(&f->budget, type->size, f->error));
    svs_arena *arena = svs_arena_create(f->scratch);
    if (!arena) return svs__no_memory(f->error);
    f->allocator = svs_arena_allocator(arena);
    svs_document *made = svs__allocate(f->allocator, sizeof *made);
    void *data = svs__allocate_zeroed(f->allocator, 1, type->size);
    if (!made || !data) {
        svs_arena_destroy(arena);
        return svs__no_memory(f->error);
    }
    *made = (svs_document){.arena = arena, .value = {.type = type, .data = data}};
    svs__construct(made->value);
    *document = made;
    return SVS_OK;
}

svs_status svs__fill_document_of(const svs_type *type, const svs_read_options *options,
                                 fill_function *fill, void *context, svs_document **document,
                                 svs_error *error) {
    if (!type || !document) return svs_fail(error, SVS_MISUSE, "the type or the result is null");
    *document = nullptr;
    filling f = svs__filling(options, error);
    TRY(svs__type_check(type, f.scratch, error));
    svs_document *made = nullptr;
    svs_status status = new_document(&f, type, &made);
    if (status == SVS_OK) status = fill(&f, made->value, context);
    if (status == SVS_OK) {
        *document = made;
    } else {
        svs_document_destroy(made);
    }
    return svs__in_file(status, options ? options->file : nullptr, error);
}

svs_status svs__fill_document(svs_schema *schema, const svs_read_options *options,
                              fill_function *fill, void *context, svs_document **document,
                              svs_error *error) {
    const svs_status status =
        svs__fill_document_of(svs_schema_root(schema), options, fill, context, document, error);
    if (status == SVS_OK) {
        (*document)->schema = schema;
    } else {
        svs_schema_destroy(schema);
    }
    return status;
}

svs_status svs_document_create(const svs_type *type, const svs_read_options *options,
                               svs_document **document, svs_error *error) {
    return svs__fill_document_of(type, options, svs__fill_with_defaults, nullptr, document, error);
}

svs_status svs__copy_type(filling *f, const svs_type *type, svs_schema **schema) {
    svs_buffer bytes = {.allocator = svs__allocator_or_default(f->scratch)};
    byte_writer writer = svs__writer(&bytes);
    svs_status status = svs__write_type(&writer, type, f->error);
    if (status == SVS_OK) status = svs__writer_finish(&writer, f->error);
    if (status == SVS_OK) {
        status = svs__read_type((svs_span){bytes.data, bytes.size}, f->scratch, &f->budget, schema,
                                f->error);
    }
    svs_buffer_free(&bytes);
    return status;
}

svs_status svs_document_copy(svs_value from, const svs_read_options *options,
                             svs_document **document, svs_error *error) {
    if (document) *document = nullptr;
    filling f = svs__filling(options, error);
    TRY(svs__check_value(from, f.scratch, error));
    svs_schema *schema = nullptr;
    TRY(svs__copy_type(&f, from.type, &schema));
    return svs__fill_document(schema, options, svs__fill_with_copy, &from, document, error);
}

svs_value svs_document_value(const svs_document *document) {
    return document ? document->value : (svs_value){};
}

const svs_allocator *svs_document_allocator(svs_document *document) {
    return document ? svs_arena_allocator(document->arena) : nullptr;
}

void svs_document_destroy(svs_document *document) {
    if (!document) return;
    // A stored type has no foreign containers, so the arena holds all of such a value.
    if (!document->schema) svs__destroy(document->value, svs_document_allocator(document));
    svs_schema_destroy(document->schema);
    svs_arena_destroy(document->arena);
}
