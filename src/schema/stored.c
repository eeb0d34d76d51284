// docs/format-types.md describes these bytes.
#include "schema/stored.h"

#include "base/error.h"
#include "base/hash.h"
#include "schema/builder.h"
#include "schema/cache.h"
#include "schema/graph.h"

// A field's properties are announced by a bit each: first these strings, in this order.
static const size_t text_properties[] = {
    offsetof(svs_field, was),  offsetof(svs_field, initial), offsetof(svs_field, row_of),
    offsetof(svs_field, none), offsetof(svs_field, min),     offsetof(svs_field, max),
};

enum : unsigned {
    PROPERTY_NUMBER = 1 << COUNT_OF(text_properties),
    PROPERTY_WIRE = PROPERTY_NUMBER << 1,
    PROPERTY_REQUIRED = PROPERTY_NUMBER << 2,
    PROPERTY_UNIQUE = PROPERTY_NUMBER << 3,
    ALL_PROPERTIES = (PROPERTY_NUMBER << 4) - 1,
};

static const char **text_property(svs_field *field, size_t index) {
    return (const char **)((char *)field + text_properties[index]);
}

// ---- Writing ------------------------------------------------------------------------------------

// With its zero, so that a reader can use the text where it lies.
static void write_name(byte_writer *writer, const char *text) {
    if (!text) text = "";
    svs__write(writer, text, strlen(text) + 1);
}

static void write_reference(byte_writer *writer, const type_graph *graph, const svs_type *type) {
    for (; type && svs__is_sequence(type->kind); type = type->element) {
        svs__write_byte(writer, type->kind);
        if (type->kind != SVS_OPTIONAL) svs__write_varint(writer, type->limit);
        if (type->kind == SVS_MAP) write_name(writer, type->key);
    }
    svs__write_byte(writer, type ? type->kind : 0);
    if (!type) return;
    if (svs__is_definition(type->kind)) svs__write_varint(writer, svs__graph_index(graph, type));
    if (svs__is_text(type->kind)) svs__write_varint(writer, type->limit);
    if (type->kind == SVS_STRING) svs__write_byte(writer, type->nullable);
}

static void write_properties(byte_writer *writer, svs_field field) {
    unsigned present = (field.number ? PROPERTY_NUMBER : 0) | (field.wire ? PROPERTY_WIRE : 0) |
                       (field.required ? PROPERTY_REQUIRED : 0) |
                       (field.unique ? PROPERTY_UNIQUE : 0);
    for (size_t i = 0; i < COUNT_OF(text_properties); i++) {
        if (*text_property(&field, i)) present |= 1U << i;
    }
    svs__write_varint(writer, present);
    for (size_t i = 0; i < COUNT_OF(text_properties); i++) {
        if (present & (1U << i)) write_name(writer, *text_property(&field, i));
    }
    if (field.number) svs__write_varint(writer, field.number);
    if (field.wire) svs__write_byte(writer, field.wire);
}

static void write_definition(byte_writer *writer, const type_graph *graph, const svs_type *type) {
    write_name(writer, type->name);
    write_name(writer, type->removed);
    if (svs__has_members(type->kind)) svs__write_byte(writer, type->element->kind);
    svs__write_varint(writer, type->field_count);
    for (size_t i = 0; i < type->field_count; i++) {
        const svs_field *field = &type->fields[i];
        write_name(writer, field->name);
        if (svs__has_members(type->kind)) {
            svs__write_varint(writer, svs__zigzag(field->tag));
        } else {
            write_reference(writer, graph, field->type);
        }
        write_properties(writer, *field);
    }
}

svs_status svs__write_type(byte_writer *writer, const svs_type *type, svs_error *error) {
    type_graph graph;
    const svs_status status = svs__graph_collect(&graph, type, &writer->buffer->allocator, error);
    if (status == SVS_OK) write_reference(writer, &graph, type);
    for (size_t i = 0; status == SVS_OK && i < graph.definitions.count; i++) {
        write_definition(writer, &graph, graph.definitions.items[i]);
    }
    svs__graph_free(&graph);
    return writer->failed ? svs__no_memory(error) : status;
}

svs_status svs_type_to_bytes(const svs_type *type, svs_buffer *bytes, svs_error *error) {
    byte_writer writer = svs__writer(bytes);
    TRY(svs__type_check(type, &bytes->allocator, error));
    TRY(svs__write_type(&writer, type, error));
    return svs__writer_finish(&writer, error);
}

svs_status svs__fingerprint(const svs_type *type, const svs_allocator *allocator,
                            uint64_t *fingerprint, svs_error *error) {
    TRY(svs__type_check(type, allocator, error));
    *fingerprint = svs__recall(type, CACHED_FINGERPRINT);
    if (*fingerprint) return SVS_OK;
    if (svs__is_scalar(type->kind) || type->kind == SVS_ANY) { // Its kind is all of its bytes.
        *fingerprint = svs__hash(&type->kind, 1, 0);
        return SVS_OK;
    }
    svs_buffer bytes = {.allocator = svs__allocator_or_default(allocator)};
    const svs_status status = svs_type_to_bytes(type, &bytes, error);
    if (status == SVS_OK) {
        *fingerprint = svs__hash(bytes.data, bytes.size, 0);
        svs__remember(type, CACHED_FINGERPRINT, *fingerprint);
    }
    svs_buffer_free(&bytes);
    return status;
}

// ---- Reading ------------------------------------------------------------------------------------

typedef struct type_reader {
    byte_reader bytes;
    svs_schema *schema;
    const svs_allocator *allocator;
    LIST_OF(svs_type *) definitions;
    load_budget *budget;
    svs_error *error;
} type_reader;

static svs_status malformed_type(const type_reader *r) {
    return svs_fail(r->error, SVS_DAMAGED, "the stored type is malformed");
}

static svs_status newer_type(const type_reader *r) {
    return svs_fail(r->error, SVS_NEWER, "the stored type needs a newer version of savestone");
}

static const char *read_name(type_reader *r) {
    const size_t size = strnlen((const char *)r->bytes.next, r->bytes.left);
    const char *text = (const char *)svs__read(&r->bytes, (uint64_t)size + 1);
    return text ? text : "";
}

static const char *read_optional_name(type_reader *r) {
    const char *text = read_name(r);
    return *text ? text : nullptr;
}

static svs_status add_type(type_reader *r, const svs_type *type, svs_type **added) {
    TRY(svs__charge_bytes(r->budget, 2 * sizeof(svs_type), r->error));
    *added = svs_schema_add(r->schema, type);
    if (!*added) return svs__no_memory(r->error);
    svs__remember(*added, CACHED_SOUND_EXTENT, true);
    return SVS_OK;
}

static svs_status read_definition_index(type_reader *r, svs_kind kind, const svs_type **type) {
    const uint64_t index = svs__read_varint(&r->bytes);
    if (index == r->definitions.count && index < MOST_TYPES) {
        svs_type *added;
        TRY(add_type(r, &(svs_type){.kind = kind}, &added));
        if (!LIST_PUSH(r->allocator, &r->definitions, added)) return svs__no_memory(r->error);
    }
    if (index >= r->definitions.count) return malformed_type(r);
    *type = r->definitions.items[index];
    return (*type)->kind == kind ? SVS_OK : malformed_type(r);
}

static svs_status read_container(type_reader *r, svs_kind kind, svs_type **added) {
    const uint64_t limit = kind == SVS_OPTIONAL ? 0 : svs__read_varint(&r->bytes);
    svs_type type = {.kind = kind, .limit = limit < SIZE_MAX ? (size_t)limit : SIZE_MAX};
    if (kind == SVS_MAP) type.key = read_name(r);
    if (kind == SVS_STRING) type.nullable = svs__read_byte(&r->bytes) != 0;
    return add_type(r, &type, added);
}

// Leaves `*link` null for kind 0, which the check allows only in a union's case.
static svs_status read_reference(type_reader *r, const svs_type **link) {
    for (int depth = 0; depth < DEEPEST_TYPE; depth++) {
        const svs_kind kind = svs__read_byte(&r->bytes);
        if (kind == 0) return SVS_OK;
        if (!svs_kind_name(kind)) return newer_type(r);
        if (svs__is_definition(kind)) return read_definition_index(r, kind, link);
        if (svs__is_scalar(kind) || kind == SVS_ANY) {
            *link = svs_basic_type(kind);
            return SVS_OK;
        }
        svs_type *container;
        TRY(read_container(r, kind, &container));
        *link = container;
        if (svs__is_text(kind)) return SVS_OK;
        link = &container->element;
    }
    return malformed_type(r);
}

static svs_status read_properties(type_reader *r, svs_field *field) {
    const uint64_t present = svs__read_varint(&r->bytes);
    if (present > ALL_PROPERTIES) return newer_type(r);
    for (size_t i = 0; i < COUNT_OF(text_properties); i++) {
        if (present & (1U << i)) *text_property(field, i) = read_name(r);
    }
    const uint64_t number = present & PROPERTY_NUMBER ? svs__read_varint(&r->bytes) : 0;
    field->number = (uint32_t)number;
    field->wire = present & PROPERTY_WIRE ? svs__read_byte(&r->bytes) : SVS_VARINT;
    field->required = present & PROPERTY_REQUIRED;
    field->unique = present & PROPERTY_UNIQUE;
    return r->bytes.failed || number > UINT32_MAX ? malformed_type(r) : SVS_OK;
}

static svs_status read_definition(type_reader *r, svs_type *type) {
    type->name = read_optional_name(r);
    type->removed = read_optional_name(r);
    svs__schema_own_names(r->schema, type);
    if (svs__has_members(type->kind)) {
        type->element = svs_basic_type(svs__read_byte(&r->bytes));
        if (!type->element) return malformed_type(r);
    }
    for (uint64_t left = svs__read_varint(&r->bytes); left > 0; left--) {
        TRY(svs__charge_bytes(r->budget, 4 * sizeof(svs_field), r->error));
        svs_field field = {.name = read_name(r)};
        if (svs__has_members(type->kind)) {
            field.tag = svs__unzigzag(svs__read_varint(&r->bytes));
        } else {
            TRY(read_reference(r, &field.type));
        }
        TRY(read_properties(r, &field));
        svs_schema_add_field(r->schema, type, &field);
    }
    return SVS_OK;
}

static svs_status read_whole_type(type_reader *r) {
    if (!r->schema) return svs__no_memory(r->error);
    TRY(svs__charge_bytes(r->budget, r->bytes.left, r->error));
    const svs_type *root = nullptr;
    TRY(read_reference(r, &root));
    for (size_t i = 0; i < r->definitions.count; i++) {
        TRY(read_definition(r, r->definitions.items[i]));
    }
    if (r->bytes.failed || r->bytes.left) return malformed_type(r);
    const svs_status status = svs_schema_finish(r->schema, root, r->error);
    if (status != SVS_MISUSE) return status;
    return svs_fail(r->error, SVS_DAMAGED, "the stored type is malformed: %s",
                    r->error ? r->error->message : "");
}

svs_status svs__read_type(svs_span bytes, const svs_allocator *allocator, load_budget *budget,
                          svs_schema **schema, svs_error *error) {
    type_reader r = {.bytes = svs__reader(bytes),
                     .schema = svs_schema_create(allocator),
                     .allocator = allocator,
                     .budget = budget,
                     .error = error};
    const svs_status status = read_whole_type(&r);
    svs__release(allocator, (void *)r.definitions.items);
    if (status != SVS_OK) svs_schema_destroy(r.schema);
    *schema = status == SVS_OK ? r.schema : nullptr;
    return status;
}
