// Makes the run-time type for a message. A first pass over the data finds what the descriptors do
// not name, so that the type has room for it, and has nothing extra where the data has nothing.
#include "base/error.h"
#include "base/memory.h"
#include "formats/protobuf.h"
#include "value/lifetime.h"
#include "value/number.h"

/// The type that a message or an enum becomes.
typedef struct pb_made {
    const void *source;
    svs_type *type;
    bool has_unknown_fields;
    hash_map unnamed; ///< The int32_t numbers that an enum has gained.
} pb_made;

typedef struct pb_importer {
    const svs_allocator *arena;
    svs_schema *schema;
    load_budget budget;
    svs_error *error;
    hash_map made;
    LIST_OF(pb_made *) messages;
} pb_importer;

static void add_pb_members(svs_schema *schema, svs_type *type, const pb_enum *enumeration) {
    for (size_t i = 0; i < enumeration->member_count; i++) {
        const pb_member *member = &enumeration->members[i];
        const bool is_alias =
            svs__map_find(&enumeration->numbers, &member->number, 4)->pointer != member;
        if (is_alias) continue;
        svs_schema_add_field(schema, type,
                             &(svs_field){.name = member->name, .tag = member->number});
    }
}

// For one of the two. A message gets its fields later. Null if out of memory.
[[gnu::noinline]] static pb_made *made_for(pb_importer *in, const pb_message *message,
                                           const pb_enum *enumeration) {
    const void *source = message ? (const void *)message : enumeration;
    map_entry *entry = svs__map_find(&in->made, &source, sizeof source);
    if (entry) return entry->pointer;
    pb_made *made = svs__allocate(in->arena, sizeof *made);
    if (!made) return nullptr;
    *made = (pb_made){.source = source, .unnamed = {.allocator = in->arena}};
    bool added;
    entry = svs__map_insert(&in->made, &made->source, sizeof source, &added);
    if (!entry) return nullptr;
    entry->pointer = made;
    if (message) {
        made->type =
            svs_schema_add(in->schema, &(svs_type){.kind = SVS_STRUCT, .name = message->name});
        return LIST_PUSH(in->arena, &in->messages, made) ? made : nullptr;
    }
    made->type = svs_schema_add(in->schema, &(svs_type){.kind = SVS_ENUM,
                                                        .name = enumeration->name,
                                                        .element = svs_basic_type(SVS_I32)});
    add_pb_members(in->schema, made->type, enumeration);
    return made;
}

// ---- The first pass -----------------------------------------------------------------------------

enum { PB_MOST_UNNAMED = 10'000 };

static svs_status survey_number(pb_importer *in, const pb_enum *enumeration, int32_t number) {
    if (svs__map_find(&enumeration->numbers, &number, sizeof number)) return SVS_OK;
    pb_made *made = made_for(in, nullptr, enumeration);
    if (!made) return svs__no_memory(in->error);
    if (svs__map_find(&made->unnamed, &number, sizeof number)) return SVS_OK;
    if (made->unnamed.count == PB_MOST_UNNAMED) {
        return svs_fail(in->error, SVS_TOO_LARGE,
                        "the data has more than %d numbers that %s does not name; declare the "
                        "field as int32",
                        PB_MOST_UNNAMED, enumeration->name);
    }
    const char *key = svs__copy_bytes(in->arena, &number, sizeof number);
    bool added;
    if (!key || !svs__map_insert(&made->unnamed, key, sizeof number, &added)) {
        return svs__no_memory(in->error);
    }
    char name[NUMBER_TEXT_ROOM + 1];
    name[svs__print_i64(number, name)] = '\0';
    svs_schema_add_field(in->schema, made->type, &(svs_field){.name = name, .tag = number});
    return SVS_OK;
}

[[gnu::noinline]] static svs_status survey_enum(pb_importer *in, const pb_enum *enumeration,
                                                const pb_record *record) {
    if (record->wire == PB_WIRE_VARINT)
        return survey_number(in, enumeration, (int32_t)record->bits);
    for (byte_reader reader = svs__reader(record->payload); reader.left;) {
        TRY(survey_number(in, enumeration, (int32_t)svs__read_varint(&reader)));
    }
    return SVS_OK;
}

static svs_status survey_message(pb_importer *in, const pb_message *message, svs_span bytes) {
    TRY(svs__enter(&in->budget, in->error));
    for (byte_reader reader = svs__reader(bytes); reader.left;) {
        pb_record record;
        TRY(svs__pb_record(&reader, &record, in->error));
        const pb_field *field = svs__pb_field_of(message, &record);
        if (!field) {
            pb_made *made = made_for(in, message, nullptr);
            if (!made) return svs__no_memory(in->error);
            made->has_unknown_fields = true;
        } else if (field->message) {
            TRY(svs__in_field(survey_message(in, field->message, record.payload), field->name,
                              in->error));
        } else if (field->enumeration) {
            TRY(survey_enum(in, field->enumeration, &record));
        }
    }
    svs__leave(&in->budget);
    return SVS_OK;
}

// ---- The type -----------------------------------------------------------------------------------

static svs_wire wire_of_field(const pb_field *field) {
    const pb_type_facts *facts = &svs__pb_types[field->type];
    if (facts->zigzag) return SVS_ZIGZAG;
    return svs__is_integer(facts->kind) && facts->wire != PB_WIRE_VARINT ? SVS_FIXED : SVS_VARINT;
}

static svs_status add_pb_field(pb_importer *in, const pb_made *owner, const pb_field *field) {
    const svs_type *type = svs_basic_type(svs__pb_types[field->type].kind);
    if (field->message || field->enumeration) {
        const pb_made *made = made_for(in, field->message, field->enumeration);
        if (!made) return svs__no_memory(in->error);
        type = made->type;
    }
    const bool always_there =
        ((const pb_message *)owner->source)->is_entry || (field->required && !field->message);
    svs_type wrapper = {.element = type};
    if (svs__pb_is_map(field) && field->message->fields[0].type != PB_BOOL) {
        wrapper.kind = SVS_MAP;
        wrapper.key = field->message->fields[0].name;
    } else if (field->repeated) {
        wrapper.kind = SVS_LIST;
    } else if (field->has_presence && !always_there) {
        wrapper.kind = SVS_OPTIONAL;
    }
    if (wrapper.kind) type = svs_schema_add(in->schema, &wrapper);
    svs_schema_add_field(in->schema, owner->type,
                         &(svs_field){.name = field->name,
                                      .type = type,
                                      .number = field->number,
                                      .wire = wire_of_field(field)});
    return SVS_OK;
}

static svs_status make_pb_type(pb_importer *in, const pb_input *input) {
    if (input->bytes.size > in->budget.limits.bytes) {
        return svs__charge_bytes(&in->budget, UINT64_MAX, in->error);
    }
    const pb_made *root = made_for(in, input->message, nullptr);
    if (!root) return svs__no_memory(in->error);
    TRY(survey_message(in, input->message, input->bytes));
    for (size_t i = 0; i < in->messages.count; i++) {
        const pb_made *made = in->messages.items[i];
        const pb_message *message = made->source;
        for (size_t j = 0; j < message->field_count; j++) {
            TRY(add_pb_field(in, made, &message->fields[j]));
        }
        if (!made->has_unknown_fields) continue;
        const svs_field unknown = {.name = PB_UNKNOWN_FIELDS, .type = svs_basic_type(SVS_BYTES)};
        svs_schema_add_field(in->schema, made->type, &unknown);
    }
    return svs_schema_finish(in->schema, root->type, in->error);
}

svs_status svs_protobuf_import(svs_span bytes, const svs_proto *proto,
                               const svs_read_options *options, svs_document **document,
                               svs_error *error) {
    if (!proto || !document) return svs_fail(error, SVS_MISUSE, "`proto` or `document` is null");
    *document = nullptr;
    const svs_read_options given = options ? *options : (svs_read_options){};
    pb_input input = {bytes, proto->root};
    svs_arena *arena = svs_arena_create(given.allocator);
    svs_schema *schema = svs_schema_create(given.allocator);
    svs_status status = arena && schema ? SVS_OK : svs__no_memory(error);
    if (status == SVS_OK) {
        pb_importer in = {.arena = svs_arena_allocator(arena),
                          .schema = schema,
                          .budget = svs__budget(&given.limits),
                          .error = error};
        in.made.allocator = in.arena;
        status = make_pb_type(&in, &input);
    }
    svs_arena_destroy(arena);
    if (status == SVS_OK)
        return svs__fill_document(schema, options, svs__pb_fill, &input, document, error);
    svs_schema_destroy(schema);
    return svs__in_file(status, given.file, error);
}
