// Turns a FileDescriptorSet into pb_messages. The set is itself read as described structs.
#include "formats/protobuf_descriptor.h"

#include "base/error.h"
#include "base/memory.h"
#include "formats/protobuf.h"
#include "schema/type.h"
#include "value/scalar.h"

#include <stdio.h>

// ---- Declaring every name -----------------------------------------------------------------------

/// A message or an enum of the set. Only those that the chosen message uses are built.
typedef struct pb_declared {
    const char *name; ///< With its package.
    const pb_message_proto *message_proto;
    const pb_enum_proto *enum_proto;
    pb_features features;
    bool wanted;
    pb_message message;
    pb_enum enumeration;
} pb_declared;

typedef struct pb_pool {
    const svs_allocator *arena;
    svs_error *error;
    hash_map by_name;
    LIST_OF(pb_declared *) all;
    LIST_OF(pb_declared *) wanted;
} pb_pool;

enum { PB_LONGEST_NAME = 1024 };

static pb_features inherit_features(pb_features outer, pb_features own) {
    return (pb_features){
        own.presence ? own.presence : outer.presence,
        own.enum_type ? own.enum_type : outer.enum_type,
        own.repeated_encoding ? own.repeated_encoding : outer.repeated_encoding,
        own.utf8 ? own.utf8 : outer.utf8,
        own.message_encoding ? own.message_encoding : outer.message_encoding,
    };
}

static pb_features features_of_file(const pb_file_proto *file) {
    pb_features base = {PB_EXPLICIT, PB_CLOSED, PB_EXPANDED, PB_UNVERIFIED, PB_LENGTH_PREFIXED};
    if (*file->syntax && strcmp(file->syntax, "proto2") != 0) {
        const int32_t presence = strcmp(file->syntax, "proto3") == 0 ? PB_IMPLICIT : PB_EXPLICIT;
        base = (pb_features){presence, PB_OPEN, PB_PACKED, PB_VERIFY, PB_LENGTH_PREFIXED};
    }
    return inherit_features(base, file->options.features);
}

static svs_status declare_name(pb_pool *pool, const char *scope, const char *name,
                               pb_declared **made) {
    const size_t size = strlen(scope) + strlen(name) + 2;
    if (size > PB_LONGEST_NAME) {
        return svs_fail(pool->error, SVS_TOO_LARGE, "a name is longer than %d bytes",
                        PB_LONGEST_NAME);
    }
    char *full = svs__allocate(pool->arena, size);
    *made = svs__allocate_zeroed(pool->arena, 1, sizeof **made);
    if (!full || !*made) return svs__no_memory(pool->error);
    snprintf(full, size, "%s%s%s", scope, *scope ? "." : "", name);
    (*made)->name = full;
    bool added;
    map_entry *entry = svs__map_insert(&pool->by_name, full, strlen(full), &added);
    if (!entry) return svs__no_memory(pool->error);
    // Sets that were joined end to end may each have a copy of a file.
    if (!added) return SVS_OK;
    entry->pointer = *made;
    return LIST_PUSH(pool->arena, &pool->all, *made) ? SVS_OK : svs__no_memory(pool->error);
}

static svs_status declare_scope(pb_pool *pool, const char *scope, const pb_message_proto *contents,
                                const pb_features *features) {
    pb_declared *made = nullptr;
    for (size_t i = 0; i < contents->enum_count; i++) {
        TRY(declare_name(pool, scope, contents->enums[i].name, &made));
        made->enum_proto = &contents->enums[i];
        made->features = inherit_features(*features, made->enum_proto->options.features);
    }
    for (size_t i = 0; i < contents->message_count; i++) {
        TRY(declare_name(pool, scope, contents->messages[i].name, &made));
        made->message_proto = &contents->messages[i];
        made->features = *features;
        TRY(declare_scope(pool, made->name, made->message_proto, features));
    }
    return SVS_OK;
}

static bool ends_in_name(const char *full, const char *name) {
    const size_t size = strlen(name);
    const size_t full_size = strlen(full);
    return full_size > size && full[full_size - size - 1] == '.' &&
           strcmp(full + full_size - size, name) == 0;
}

static svs_status find_root(const pb_pool *pool, const char *name, pb_declared **root) {
    const map_entry *entry = svs__map_find(&pool->by_name, name, strlen(name));
    *root = entry ? entry->pointer : nullptr;
    if (*root && (*root)->message_proto) return SVS_OK;
    size_t matches = 0;
    for (size_t i = 0; i < pool->all.count; i++) {
        if (!pool->all.items[i]->message_proto) continue;
        if (!ends_in_name(pool->all.items[i]->name, name)) continue;
        *root = pool->all.items[i];
        matches++;
    }
    if (matches == 1) return SVS_OK;
    svs_fail(pool->error, SVS_ABSENT, "the descriptor set has %s called \"%s\"; choose from",
             matches ? "several messages" : "no message", name);
    // protoc puts the file that was asked for after its imports.
    for (size_t i = pool->all.count, listed = 0; i-- > 0 && listed < 40;) {
        const pb_declared *other = pool->all.items[i];
        if (!other->message_proto || other->message_proto->options.map_entry) continue;
        if (matches && !ends_in_name(other->name, name)) continue;
        svs__add_cause(SVS_ABSENT, pool->error, "%s %s", listed++ ? "," : "", other->name);
    }
    return SVS_ABSENT;
}

// ---- Building what is used ----------------------------------------------------------------------

static svs_status unsound(const pb_pool *pool, const char *name, const char *why) {
    return svs_fail(pool->error, SVS_SYNTAX, "the descriptor of %s is not sound: %s", name, why);
}

// So no name can be taken for a number, or for the field that keeps unknown fields.
static svs_status check_identifier(const pb_pool *pool, const pb_declared *owner,
                                   const char *name) {
    static const char allowed[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    const bool is_sound = *name > '9' && !name[strspn(name, allowed)];
    return is_sound ? SVS_OK : unsound(pool, owner->name, "it has a name that is no identifier");
}

// "MAGE" for JOB_MAGE in the enum Job, as protobuf's style has it; otherwise null.
static const char *without_prefix(const char *member, const char *enum_name) {
    for (; *enum_name; member++) {
        if (*member == '_') continue;
        if ((*member | 0x20) != (*enum_name++ | 0x20)) return nullptr;
    }
    return member[0] == '_' && member[1] ? member + 1 : nullptr;
}

static svs_status build_enum(pb_pool *pool, pb_declared *declared) {
    const pb_enum_proto *proto = declared->enum_proto;
    if (proto->member_count == 0) return unsound(pool, declared->name, "it has no values");
    pb_member *members = svs__allocate_zeroed(pool->arena, proto->member_count, sizeof *members);
    if (!members) return svs__no_memory(pool->error);
    const hash_map empty = {.allocator = pool->arena};
    pb_enum *made = &declared->enumeration;
    *made = (pb_enum){declared->name, members, proto->member_count,
                      {empty, empty}, empty,   declared->features.enum_type == PB_CLOSED};
    for (size_t i = 0; i < proto->member_count; i++) {
        TRY(check_identifier(pool, declared, proto->members[i].name));
        members[i] = (pb_member){proto->members[i].name, proto->members[i].number};
        bool added;
        map_entry *entry = svs__map_insert(&made->numbers, &members[i].number, 4, &added);
        if (!entry) return svs__no_memory(pool->error);
        if (added) entry->pointer = &members[i];
        if (!svs__pb_add_name(&made->names, members[i].name, &members[i])) {
            return svs__no_memory(pool->error);
        }
    }
    for (size_t i = 0; i < proto->member_count; i++) {
        const char *brief = without_prefix(members[i].name, proto->name);
        if (brief && !svs__pb_add_name(&made->names, brief, &members[i])) {
            return svs__no_memory(pool->error);
        }
    }
    return SVS_OK;
}

static svs_status want_declared(pb_pool *pool, pb_declared *declared) {
    if (declared->wanted) return SVS_OK;
    declared->wanted = true;
    if (declared->enum_proto) return build_enum(pool, declared);
    return LIST_PUSH(pool->arena, &pool->wanted, declared) ? SVS_OK : svs__no_memory(pool->error);
}

static svs_status resolve_type(pb_pool *pool, const char *name, pb_field *field) {
    name += *name == '.';
    const map_entry *entry = svs__map_find(&pool->by_name, name, strlen(name));
    pb_declared *declared = entry ? entry->pointer : nullptr;
    if (!declared || (field->type == PB_ENUM) != (declared->enum_proto != nullptr)) {
        return svs_fail(pool->error, SVS_ABSENT,
                        "the descriptor set lacks %s, which the field %s uses; make it with protoc "
                        "--include_imports",
                        name, field->name);
    }
    if (declared->enum_proto) {
        field->enumeration = &declared->enumeration;
    } else {
        field->message = &declared->message;
        if (declared->message_proto->options.map_entry) field->type = PB_MESSAGE;
    }
    return want_declared(pool, declared);
}

// protoc writes a default for bytes with the escapes of C, and numbers in them in octal.
static svs_span unescape_default(svs_text text) {
    size_t size = 0;
    for (size_t i = 0; i < text.size;) {
        int c = (unsigned char)text.data[i++];
        if (c == '\\' && text.data[i] >= '0' && text.data[i] <= '7') {
            c = 0;
            for (size_t end = i + 3; i < end && text.data[i] >= '0' && text.data[i] <= '7'; i++) {
                c = (c * 8) + (text.data[i] - '0');
            }
        } else if (c == '\\' && i < text.size) {
            c = (unsigned char)text.data[i++];
            c = c == 'n' ? '\n' : c == 'r' ? '\r' : c == 't' ? '\t' : c;
        }
        text.data[size++] = (char)c;
    }
    return (svs_span){text.data, size};
}

static svs_status read_default(const pb_pool *pool, svs_text text, pb_field *field) {
    const svs_span span = {text.data, text.size};
    const svs_kind kind = svs__pb_types[field->type].kind;
    if (field->enumeration) {
        int32_t number = field->enumeration->members[0].number;
        if (text.size && !svs__pb_enum_number(field->enumeration, span, &number)) {
            return unsound(pool, field->name, "its default is not in its enum");
        }
        field->absent.bits = (uint64_t)number;
    } else if (svs__is_text(kind)) {
        field->absent.payload = kind == SVS_BYTES ? unescape_default(text) : span;
    } else if (text.size && kind != SVS_STRUCT) {
        uint64_t scalar = 0;
        if (svs__store_text(span, svs_basic_type(kind), &scalar, nullptr) != SVS_OK) {
            return unsound(pool, field->name, "its default does not fit its type");
        }
        field->absent.bits = svs__pb_encode_bits(field->type, &scalar);
    }
    return SVS_OK;
}

static svs_status build_field(pb_pool *pool, const pb_declared *owner, const pb_field_proto *proto,
                              pb_field *field) {
    const pb_message_proto *message = owner->message_proto;
    if (proto->type < PB_DOUBLE || proto->type > PB_SINT64 ||
        (proto->in_oneof && (size_t)proto->oneof_index >= message->field_count)) {
        return unsound(pool, owner->name, "a field has an unknown type or oneof");
    }
    const pb_features features = inherit_features(owner->features, proto->options.features);
    const bool is_group = proto->type == PB_MESSAGE && !message->options.map_entry &&
                          features.message_encoding == PB_DELIMITED;
    *field = (pb_field){
        .name = proto->name,
        .number = (uint32_t)proto->number,
        .type = is_group ? PB_GROUP : (pb_type)proto->type,
        .repeated = proto->label == PB_LABEL_REPEATED,
        .required = proto->label == PB_LABEL_REQUIRED || features.presence == PB_LEGACY_REQUIRED,
        .checks_utf8 = features.utf8 == PB_VERIFY,
        .oneof = proto->in_oneof ? (uint32_t)proto->oneof_index + 1 : 0,
    };
    if (field->oneof && (field->repeated || field->required)) {
        return unsound(pool, owner->name, "a field of a oneof is repeated or required");
    }
    const bool is_message = svs__pb_types[field->type].kind == SVS_STRUCT;
    field->has_presence = features.presence != PB_IMPLICIT || is_message || proto->in_oneof;
    field->packed = field->repeated && svs__pb_packs(field->type) &&
                    (proto->options.has_packed ? proto->options.packed
                                               : features.repeated_encoding == PB_PACKED);
    if (is_message || field->type == PB_ENUM) TRY(resolve_type(pool, proto->type_name, field));
    return read_default(pool, proto->default_value, field);
}

static bool is_sound_entry(const pb_message *entry) {
    const pb_field *fields = entry->fields;
    return entry->field_count == 2 && fields[1].number == 2 && !fields[0].message &&
           !fields[0].repeated && !fields[1].repeated && entry->oneof_count == 0;
}

static svs_status build_message(pb_pool *pool, pb_declared *declared) {
    const pb_message_proto *proto = declared->message_proto;
    pb_field *fields = svs__allocate_zeroed(pool->arena, proto->field_count, sizeof *fields);
    if (!fields) return svs__no_memory(pool->error);
    const hash_map empty = {.allocator = pool->arena};
    pb_message *made = &declared->message;
    *made = (pb_message){declared->name,           fields,        proto->field_count, 0,
                         proto->options.map_entry, {empty, empty}};
    for (size_t i = 0; i < proto->field_count; i++) {
        TRY(check_identifier(pool, declared, proto->fields[i].name));
        TRY(build_field(pool, declared, &proto->fields[i], &fields[i]));
        if (fields[i].oneof > made->oneof_count) made->oneof_count = fields[i].oneof;
    }
    TRY(svs__pb_sort_fields(made, SVS_SYNTAX, pool->error));
    if (made->is_entry && !is_sound_entry(made)) {
        return unsound(pool, made->name, "a map's entry must be a key and a value");
    }
    // A JSON name comes second, so that it cannot take the name of another field.
    for (size_t i = 0; i < 2 * proto->field_count; i++) {
        const pb_field_proto *field = &proto->fields[i % proto->field_count];
        const char *name = i < proto->field_count ? field->name : field->json_name;
        if (!svs__pb_add_name(&made->names, name,
                              svs__pb_numbered(made, (uint32_t)field->number))) {
            return svs__no_memory(pool->error);
        }
    }
    return SVS_OK;
}

static svs_status build_root(pb_pool *pool, svs_span bytes, const char *name, svs_limits limits,
                             const pb_message **root) {
    pb_set_proto set = {};
    const svs_read_options options = {.allocator = pool->arena, .limits = limits, .subset = true};
    const svs_status status =
        svs_protobuf_read(bytes, SVS_AS(pb_set_proto, &set), nullptr, &options, pool->error);
    if (status == SVS_NO_MEMORY || status == SVS_TOO_LARGE) return status;
    if (status != SVS_OK || set.file_count == 0) {
        return svs_fail(pool->error, SVS_SYNTAX,
                        "not a descriptor set; make one with protoc --include_imports -o SET "
                        "FILE.proto");
    }
    for (size_t i = 0; i < set.file_count; i++) {
        const pb_file_proto *file = &set.files[i];
        const pb_features features = features_of_file(file);
        const pb_message_proto contents = {.messages = file->messages,
                                           .message_count = file->message_count,
                                           .enums = file->enums,
                                           .enum_count = file->enum_count};
        TRY(declare_scope(pool, file->package, &contents, &features));
    }
    pb_declared *declared;
    TRY(find_root(pool, name + (*name == '.'), &declared));
    TRY(want_declared(pool, declared));
    for (size_t i = 0; i < pool->wanted.count; i++) TRY(build_message(pool, pool->wanted.items[i]));
    *root = &declared->message;
    return SVS_OK;
}

svs_proto *svs_proto_open(svs_span descriptor_set, const char *name,
                          const svs_read_options *options, svs_error *error) {
    if (!name) {
        svs_fail(error, SVS_MISUSE, "the message's name is null");
        return nullptr;
    }
    const svs_read_options given = options ? *options : (svs_read_options){};
    svs_arena *arena = svs_arena_create(given.allocator);
    svs_proto *proto = arena ? svs__allocate(svs_arena_allocator(arena), sizeof *proto) : nullptr;
    svs_status status = proto ? SVS_OK : svs__no_memory(error);
    if (proto) {
        proto->arena = arena;
        pb_pool pool = {.arena = svs_arena_allocator(arena), .error = error};
        pool.by_name.allocator = pool.arena;
        status = build_root(&pool, descriptor_set, name, given.limits, &proto->root);
    }
    if (svs__in_file(status, given.file, error) == SVS_OK) return proto;
    svs_arena_destroy(arena);
    return nullptr;
}

void svs_proto_close(svs_proto *proto) {
    if (proto) svs_arena_destroy(proto->arena);
}
