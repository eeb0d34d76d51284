// Types from JSON.
#include "base/error.h"
#include "schema/graph.h"
#include "value/json_scan.h"
#include "value/schema_records.h"

#include <savestone/json.h>

typedef struct schema_reader {
    filling f; ///< Allocates from an arena.
    svs_schema *schema;
    hash_map definitions; ///< From each label to its type.
} schema_reader;

static svs_status read_type_record(schema_reader *r, const svs_any *any, type_record *record) {
    *record = (type_record){};
    TRY(svs__fill_from_any(&r->f, any, (svs_value){.type = &svs__type_record, .data = record}));
    record->type.kind = svs__kind_named(record->kind);
    if (record->type.kind) return SVS_OK;
    return svs_fail(r->f.error, SVS_MISMATCH,
                    "needs a known \"kind\", such as \"struct\" or \"list\"");
}

static svs_status add_type(schema_reader *r, const svs_type *type, svs_type **added) {
    *added = svs_schema_add(r->schema, type);
    if (*added) return SVS_OK;
    return svs_schema_finish(r->schema, nullptr, r->f.error); // It remembers why.
}

static svs_status named_type(schema_reader *r, svs_text name, const svs_type **type) {
    const map_entry *entry = svs__map_find(&r->definitions, name.data, name.size);
    *type = entry ? entry->pointer : svs_basic_type(svs__kind_named(name.data));
    if (*type) return SVS_OK;
    return svs_fail(r->f.error, SVS_MISMATCH, "\"%.60s\" is neither a basic kind nor a definition",
                    name.data);
}

static svs_status resolve_reference(schema_reader *r, svs_any any, const svs_type **type) {
    for (*type = nullptr; any.kind != SVS_ANY_NULL;) {
        if (any.kind == SVS_ANY_STRING) return named_type(r, any.text, type);
        type_record record;
        svs_type *added;
        TRY(read_type_record(r, &any, &record));
        if (svs__is_definition(record.type.kind) || record.fields.kind != SVS_ANY_NULL) {
            return svs_fail(r->f.error, SVS_MISMATCH, "what has fields belongs in \"definitions\"");
        }
        TRY(add_type(r, &record.type, &added));
        *type = added;
        type = &added->element;
        any = record.element;
    }
    return SVS_OK;
}

static svs_status read_field_record(schema_reader *r, const svs_any *any, svs_type *type) {
    field_record record = {};
    TRY(svs__fill_from_any(&r->f, any, (svs_value){.type = &svs__field_record, .data = &record}));
    if (!record.field.name) return svs_fail(r->f.error, SVS_MISMATCH, "needs a \"name\"");
    TRY(resolve_reference(r, record.type, &record.field.type));
    svs_schema_add_field(r->schema, type, &record.field);
    return SVS_OK;
}

// Every definition is added before any is completed, so that they can refer to each other.
static svs_status add_definition(schema_reader *r, const svs_any_member *member,
                                 type_record *record) {
    TRY(read_type_record(r, &member->value, record));
    if (!svs__is_definition(record->type.kind)) {
        return svs_fail(r->f.error, SVS_MISMATCH, "must be a struct, a union, an enum or flags");
    }
    const char *mark = strrchr(member->key.data, '#');
    const size_t size = mark ? (size_t)(mark - member->key.data) : member->key.size;
    const char *name = svs__copy_bytes(r->f.allocator, member->key.data, size);
    bool added;
    map_entry *entry = svs__map_insert(&r->definitions, member->key.data, member->key.size, &added);
    if (!name || !entry) return svs__no_memory(r->f.error);
    if (!added) return svs_fail(r->f.error, SVS_MISMATCH, "is defined twice");
    record->type.name = *name ? name : nullptr;
    svs_type *type;
    TRY(add_type(r, &record->type, &type));
    entry->pointer = type;
    return SVS_OK;
}

static svs_status complete_definition(schema_reader *r, svs_text label, const type_record *record) {
    svs_type *type = svs__map_find(&r->definitions, label.data, label.size)->pointer;
    TRY(resolve_reference(r, record->element, &type->element));
    if (record->fields.kind != SVS_ANY_LIST) {
        return svs_fail(r->f.error, SVS_MISMATCH, "needs an array of \"fields\"");
    }
    for (size_t i = 0; i < record->fields.list.count; i++) {
        const svs_status status = read_field_record(r, &record->fields.list.items[i], type);
        TRY(svs__in_field(svs__in_element(status, i, r->f.error), "fields", r->f.error));
    }
    return SVS_OK;
}

static svs_status read_definitions(schema_reader *r, const svs_any *any) {
    svs_error *error = r->f.error;
    if (any->kind == SVS_ANY_NULL) return SVS_OK;
    if (any->kind != SVS_ANY_OBJECT) return svs_fail(error, SVS_MISMATCH, "must be an object");
    const svs_any_member *members = any->object.members;
    type_record *records = svs__allocate_zeroed(r->f.allocator, any->object.count, sizeof *records);
    if (!records) return svs__no_memory(error);
    for (size_t i = 0; i < any->object.count; i++) {
        TRY(svs__in_field(add_definition(r, &members[i], &records[i]), members[i].key.data, error));
    }
    for (size_t i = 0; i < any->object.count; i++) {
        const svs_text label = members[i].key;
        TRY(svs__in_field(complete_definition(r, label, &records[i]), label.data, error));
    }
    return SVS_OK;
}

static svs_status read_entries(schema_reader *r, svs_any_object entries, const svs_type **root) {
    svs_type *type;
    TRY(add_type(r, &(svs_type){.kind = SVS_STRUCT}, &type));
    for (size_t i = 0; i < entries.count; i++) {
        svs_field field = {.name = entries.members[i].key.data};
        TRY(svs__in_field(resolve_reference(r, entries.members[i].value, &field.type), field.name,
                          r->f.error));
        svs_schema_add_field(r->schema, type, &field);
    }
    *root = type;
    return SVS_OK;
}

static svs_status build_schema(schema_reader *r, const svs_any *any, uint32_t *version) {
    svs_error *error = r->f.error;
    schema_record record = {};
    TRY(svs__fill_from_any(&r->f, any, (svs_value){.type = &svs__schema_record, .data = &record}));
    if (version ? record.entries.kind != SVS_ANY_OBJECT : record.type.kind == SVS_ANY_NULL) {
        return svs_fail(error, SVS_MISMATCH, "this is no schema%s",
                        version ? " dump: it has no object \"entries\"" : ": it has no \"type\"");
    }
    TRY(svs__in_field(read_definitions(r, &record.definitions), "definitions", error));
    const svs_type *root = nullptr;
    const svs_status status = version ? read_entries(r, record.entries.object, &root)
                                      : resolve_reference(r, record.type, &root);
    TRY(svs__in_field(status, version ? "entries" : "type", error));
    TRY(svs_schema_finish(r->schema, root, error));
    if (version) *version = record.version;
    return SVS_OK;
}

static svs_status read_schema(svs_span json, const svs_read_options *options, uint32_t *version,
                              svs_schema **schema, svs_error *error) {
    if (!schema) return svs_fail(error, SVS_MISUSE, "the result is null");
    schema_reader r = {.f = svs__filling(options, error)};
    r.schema = svs_schema_create(r.f.scratch);
    svs_arena *arena = r.schema ? svs_arena_create(r.f.scratch) : nullptr;
    svs_any any;
    svs_status status = svs__parse_json_file(json, options, arena, &any, error);
    if (status == SVS_OK) {
        r.f.allocator = r.definitions.allocator = svs_arena_allocator(arena);
        status =
            svs__in_file(build_schema(&r, &any, version), options ? options->file : nullptr, error);
    }
    svs_arena_destroy(arena);
    if (status != SVS_OK) svs_schema_destroy(r.schema);
    *schema = status == SVS_OK ? r.schema : nullptr;
    return status;
}

svs_status svs_schema_from_json(svs_span json, const svs_read_options *options, svs_schema **schema,
                                svs_error *error) {
    return read_schema(json, options, nullptr, schema, error);
}

svs_status svs_schema_from_dump(svs_span json, const svs_read_options *options, uint32_t *version,
                                svs_schema **schema, svs_error *error) {
    return read_schema(json, options, version ? version : &(uint32_t){}, schema, error);
}
