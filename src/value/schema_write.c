// Types to JSON.
#include "base/error.h"
#include "schema/graph.h"
#include "value/any.h"
#include "value/number.h"
#include "value/schema_records.h"

#include <savestone/json.h>
#include <stdio.h>

typedef struct schema_writer {
    filling f; ///< Allocates from an arena.
    type_graph graph;
    svs_any definitions; ///< An object by label, in the graph's order.
} schema_writer;

static svs_any any_string(const char *text) {
    return (svs_any){.kind = SVS_ANY_STRING, .text = {(char *)text, strlen(text)}};
}

// Leaves out the keys whose bytes are all zero, since a reader takes those as their defaults.
static svs_status record_to_any(filling *f, svs_value record, const char *kept, svs_any *any) {
    TRY(svs__make_any_container(f, SVS_ANY_OBJECT, record.type->field_count, any));
    any->object.count = 0;
    for (size_t i = 0; i < record.type->field_count; i++) {
        const svs_field *key = &record.type->fields[i];
        const svs_value value = svs__field(record, key);
        const size_t size = key->type->kind == SVS_ANY ? sizeof(svs_any_kind) : key->type->size;
        if (!svs__load_bits(value.data, size) && strcmp(key->name, kept) != 0) continue;
        svs_any_member *member = &any->object.members[any->object.count++];
        member->key = any_string(key->name).text;
        TRY(svs__convert_to_any(f, value, &member->value));
    }
    return SVS_OK;
}

static svs_status describe_reference(schema_writer *w, const svs_type *type, svs_any *any) {
    if (!type) return SVS_OK;
    if (svs__is_definition(type->kind)) {
        *any =
            any_string(w->definitions.object.members[svs__graph_index(&w->graph, type)].key.data);
        return SVS_OK;
    }
    const bool is_sequence = svs__is_sequence(type->kind);
    type_record record = {.kind = svs_kind_name(type->kind),
                          .type = {.kind = type->kind, .nullable = type->nullable}};
    if (svs__is_text(type->kind) || (is_sequence && type->kind != SVS_OPTIONAL)) {
        record.type.limit = type->limit;
    }
    if (!is_sequence && !record.type.limit && !type->nullable) {
        *any = any_string(record.kind);
        return SVS_OK;
    }
    if (type->kind == SVS_MAP) record.type.key = type->key;
    if (is_sequence) TRY(describe_reference(w, type->element, &record.element));
    return record_to_any(&w->f, (svs_value){.type = &svs__type_record, .data = &record}, "", any);
}

static svs_status describe_definition(schema_writer *w, const svs_type *type, svs_any *any) {
    const bool has_members = svs__has_members(type->kind);
    type_record record = {.kind = svs_kind_name(type->kind),
                          .type = {.kind = type->kind, .removed = type->removed}};
    if (has_members) TRY(describe_reference(w, type->element, &record.element));
    TRY(svs__make_any_container(&w->f, SVS_ANY_LIST, type->field_count, &record.fields));
    for (size_t i = 0; i < type->field_count; i++) {
        field_record field = {.field = type->fields[i]};
        if (!has_members) field.field.tag = 0;
        TRY(describe_reference(w, field.field.type, &field.type));
        TRY(record_to_any(&w->f, (svs_value){.type = &svs__field_record, .data = &field},
                          has_members ? "tag" : "", &record.fields.list.items[i]));
    }
    return record_to_any(&w->f, (svs_value){.type = &svs__type_record, .data = &record}, "", any);
}

// A label is the type's name, followed by `#` and a number where the name alone would not do.
static svs_status label_definitions(schema_writer *w) {
    filling *f = &w->f;
    hash_map taken = {.allocator = f->allocator};
    TRY(svs__make_any_container(f, SVS_ANY_OBJECT, w->graph.definitions.count, &w->definitions));
    for (size_t i = 0; i < w->graph.definitions.count; i++) {
        const char *name = w->graph.definitions.items[i]->name;
        if (!name) name = "";
        const size_t room = strlen(name) + NUMBER_TEXT_ROOM;
        char *label = svs__allocate(f->allocator, room);
        bool added;
        map_entry *uses = svs__map_insert(&taken, name, strlen(name), &added);
        if (!label || !uses) return svs__no_memory(f->error);
        snprintf(label, room, "%s#%u", name, (unsigned)++uses->number);
        if (added && *name && !strchr(name, '#') && !svs__kind_named(name))
            label[strlen(name)] = '\0';
        w->definitions.object.members[i].key = any_string(label).text;
    }
    return SVS_OK;
}

static svs_status try_initial(filling *f, svs_value blank, void *field) {
    return svs__fill_initial(f, field, blank);
}

// A mistyped `initial` would otherwise show only when a player's old save needs it.
static svs_status check_initials(const filling *f, const svs_type *type) {
    for (size_t i = 0; i < type->field_count; i++) {
        const svs_field *field = &type->fields[i];
        if (!field->initial || !field->type) continue;
        svs_document *document;
        const svs_status status =
            svs__fill_document_of(field->type, &(svs_read_options){.allocator = f->scratch},
                                  try_initial, (void *)field, &document, f->error);
        svs_document_destroy(document);
        if (status != SVS_OK) return svs__in_definition(status, type, field, f->error);
    }
    return SVS_OK;
}

// With a `version` this is a dump, and `root` is a struct with a field for each entry.
static svs_status describe_schema(schema_writer *w, const svs_type *root, const uint32_t *version,
                                  svs_any *any) {
    filling *f = &w->f;
    TRY(svs__graph_collect(&w->graph, root, f->scratch, f->error));
    TRY(label_definitions(w));
    schema_record record = {.version = version ? *version : 0, .definitions = w->definitions};
    for (size_t i = version ? 1 : 0; i < w->graph.definitions.count; i++) {
        if (version) TRY(check_initials(f, w->graph.definitions.items[i]));
        TRY(describe_definition(w, w->graph.definitions.items[i],
                                &w->definitions.object.members[i].value));
    }
    if (version) {
        record.definitions.object.members++;
        record.definitions.object.count--;
        TRY(svs__make_any_container(f, SVS_ANY_OBJECT, root->field_count, &record.entries));
        for (size_t i = 0; i < root->field_count; i++) {
            svs_any_member *entry = &record.entries.object.members[i];
            entry->key = any_string(root->fields[i].name).text;
            TRY(describe_reference(w, root->fields[i].type, &entry->value));
        }
    } else {
        TRY(describe_reference(w, root, &record.type));
    }
    return record_to_any(f, (svs_value){.type = &svs__schema_record, .data = &record},
                         version ? "version" : "", any);
}

static svs_status write_schema(const svs_type *root, const uint32_t *version,
                               const svs_json_options *options, svs_buffer *json,
                               svs_error *error) {
    svs_arena *arena = svs_arena_create(&json->allocator);
    if (!arena) return svs__no_memory(error);
    schema_writer w = {.f =
                           svs__filling(&(svs_read_options){.allocator = &json->allocator}, error)};
    w.f.allocator = svs_arena_allocator(arena);
    svs_any any = {};
    svs_status status = describe_schema(&w, root, version, &any);
    if (status == SVS_OK) status = svs_json_write(svs__any_value(&any), options, json, error);
    svs__graph_free(&w.graph);
    svs_arena_destroy(arena);
    return status;
}

svs_status svs_schema_to_json(const svs_type *type, const svs_json_options *options,
                              svs_buffer *json, svs_error *error) {
    if (!type || !json) return svs_fail(error, SVS_MISUSE, "the type or the buffer is null");
    TRY(svs__type_check(type, &json->allocator, error));
    return write_schema(type, nullptr, options, json, error);
}

static svs_status entry_to_field(svs_entry_type entry, hash_map *keys, svs_field *field,
                                 svs_error *error) {
    if (!entry.key || !*entry.key || !entry.type) {
        return svs_fail(error, SVS_MISUSE, "an entry has no key or no type");
    }
    bool added;
    if (!svs__map_insert(keys, entry.key, strlen(entry.key), &added)) return svs__no_memory(error);
    if (!added) return svs_fail(error, SVS_MISUSE, "the entry %s is listed twice", entry.key);
    *field = (svs_field){.name = entry.key, .type = entry.type};
    return svs__in_field(svs__type_check(entry.type, keys->allocator, error), entry.key, error);
}

svs_status svs_schema_dump(uint32_t version, const svs_entry_type *entries, size_t count,
                           svs_buffer *json, svs_error *error) {
    if (!json || (count && !entries)) {
        return svs_fail(error, SVS_MISUSE, "the entries or the buffer are null");
    }
    svs_field *fields = svs__allocate_zeroed(&json->allocator, count, sizeof *fields);
    hash_map keys = {.allocator = &json->allocator};
    svs_status status = fields ? SVS_OK : svs__no_memory(error);
    for (size_t i = 0; status == SVS_OK && i < count; i++) {
        status = entry_to_field(entries[i], &keys, &fields[i], error);
    }
    const svs_type root = {.kind = SVS_STRUCT, .name = "#", .fields = fields, .field_count = count};
    if (status == SVS_OK) {
        status = write_schema(&root, &version, &(svs_json_options){.indent = 2}, json, error);
    }
    svs__map_free(&keys);
    svs__release(&json->allocator, fields);
    return status;
}
