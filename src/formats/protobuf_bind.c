// Ties messages to types: by name where there is a descriptor, and otherwise by making a message
// from the type's own field numbers.
#include "base/error.h"
#include "base/memory.h"
#include "formats/protobuf.h"
#include "schema/type.h"

svs_status svs__pb_binder_start(pb_binder *binder, const svs_allocator *allocator,
                                svs_error *error) {
    *binder = (pb_binder){.arena = svs_arena_create(allocator)};
    if (!binder->arena) return svs__no_memory(error);
    binder->known.allocator = svs_arena_allocator(binder->arena);
    return SVS_OK;
}

// What a field holds once or many times.
static const svs_type *pb_item_type(const svs_type *type) {
    while (svs__is_sequence(type->kind)) type = type->element;
    return type;
}

// A case that holds nothing is an empty message.
static const svs_type *pb_held_type(const svs_field *field) {
    static const svs_type nothing = {.kind = SVS_STRUCT, .name = "Empty"};
    return field->type ? field->type : &nothing;
}

// ---- Messages from field numbers ----------------------------------------------------------------

// Varints are taken at their full width, so that one that is too large is refused and not cut.
static pb_type pb_integer_type(const svs_type *type, svs_wire wire) {
    const bool is_signed = svs__is_signed(type->kind);
    if (wire == SVS_ZIGZAG) return PB_SINT64;
    if (wire == SVS_VARINT) return is_signed ? PB_INT64 : PB_UINT64;
    if (type->size == 8) return is_signed ? PB_SFIXED64 : PB_FIXED64;
    return is_signed ? PB_SFIXED32 : PB_FIXED32;
}

// Zero if protobuf has nothing like it.
static pb_type pb_type_for(const svs_type *type, svs_wire wire) {
    switch (type->kind) {
    case SVS_BOOL: return PB_BOOL;
    case SVS_F32: return PB_FLOAT;
    case SVS_F64: return PB_DOUBLE;
    case SVS_STRING: return PB_STRING;
    case SVS_BYTES: return PB_BYTES;
    case SVS_ENUM: return PB_ENUM;
    case SVS_FLAGS: return pb_integer_type(type->element, wire);
    case SVS_STRUCT: return PB_MESSAGE;
    default: return svs__is_integer(type->kind) ? pb_integer_type(type, wire) : 0;
    }
}

static svs_status add_numbered(pb_message *message, const svs_field *field, uint32_t number,
                               uint32_t oneof, svs_error *error) {
    const svs_type *type = pb_held_type(field);
    const bool optional = type->kind == SVS_OPTIONAL;
    const bool repeated = !optional && svs__is_sequence(type->kind);
    const pb_type as = pb_type_for(optional || repeated ? type->element : type, field->wire);
    if (!as || (oneof && repeated)) {
        char label[64];
        return svs_fail(
            error, SVS_MISUSE, "%s.%s has a .number, but protobuf has no %s%s; wrap it in a struct",
            message->name, field->name, svs__type_label(type, label), oneof ? " in a oneof" : "");
    }
    message->fields[message->field_count++] = (pb_field){
        .name = field->name,
        .number = number,
        .type = as,
        .repeated = repeated,
        .packed = repeated && svs__pb_packs(as),
        .has_presence = optional || oneof || as == PB_MESSAGE,
        .checks_utf8 = true,
        .oneof = oneof,
    };
    return SVS_OK;
}

static svs_status add_numbered_fields(pb_message *message, const svs_type *type, svs_error *error) {
    for (size_t i = 0; i < type->field_count; i++) {
        const svs_field *field = &type->fields[i];
        if (field->number) TRY(add_numbered(message, field, field->number, 0, error));
        if (field->type->kind != SVS_UNION) continue;
        message->oneof_count++;
        for (size_t j = 0; j < field->type->field_count; j++) {
            const svs_field *choice = &field->type->fields[j];
            if (!choice->number) continue;
            TRY(add_numbered(message, choice, choice->number, message->oneof_count, error));
        }
    }
    return svs__pb_sort_fields(message, SVS_MISUSE, error);
}

static svs_status make_message(const svs_allocator *arena, pb_binding *b, svs_error *error) {
    size_t most = b->type->field_count + 1;
    for (size_t i = 0; i < b->type->field_count; i++) {
        const svs_type *type = b->type->fields[i].type;
        if (type->kind == SVS_UNION) most += type->field_count;
    }
    pb_message *message = svs__allocate_zeroed(arena, 1, sizeof *message);
    pb_field *fields = svs__allocate_zeroed(arena, most, sizeof *fields);
    if (!message || !fields) return svs__no_memory(error);
    *message = (pb_message){.name = b->type->name ? b->type->name : "struct", .fields = fields};
    b->message = message;

    const svs_field *key = b->beside_key ? nullptr : b->key;
    if (key && !key->number) {
        TRY(add_numbered(message, key, 1, 0, error));
        fields[message->field_count++] =
            (pb_field){.name = "value", .number = 2, .type = PB_MESSAGE, .has_presence = true};
    } else {
        TRY(add_numbered_fields(message, b->type, error));
    }
    message->is_entry = key && key->number <= 1 && message->field_count == 2 &&
                        fields[1].number == 2 && !fields[1].repeated && !fields[1].oneof;
    return SVS_OK;
}

// ---- Links --------------------------------------------------------------------------------------

// Steps through a field's name, then its earlier names. Start with a zeroed span.
static bool next_pb_name(const svs_field *field, svs_span *name) {
    if (!name->data) {
        *name = (svs_span){field->name, strlen(field->name)};
        return true;
    }
    const char *rest = name->data == field->name ? field->was : (char *)name->data + name->size;
    if (!rest) return false;
    rest += strspn(rest, ", ");
    *name = (svs_span){rest, strcspn(rest, ",")};
    return name->size > 0;
}

static const pb_field *counterpart(const pb_message *message, const svs_field *field,
                                   bool by_name) {
    if (!by_name) return svs__pb_numbered(message, field->number);
    for (svs_span name = {}; next_pb_name(field, &name);) {
        const pb_field *found = svs__pb_named(&message->names, name);
        if (found) return found;
    }
    return nullptr;
}

static svs_status link_members(pb_link *link, const pb_enum *enumeration, const svs_type *type,
                               svs_error *error) {
    int32_t *numbers =
        svs__allocate_zeroed(link->members.allocator, type->field_count, sizeof *numbers);
    if (!numbers) return svs__no_memory(error);
    for (size_t i = 0; i < type->field_count; i++) {
        for (svs_span name = {}; next_pb_name(&type->fields[i], &name);) {
            if (!svs__pb_enum_number(enumeration, name, &numbers[i])) continue;
            bool added;
            map_entry *entry =
                svs__map_insert(&link->members, &numbers[i], sizeof *numbers, &added);
            if (!entry) return svs__no_memory(error);
            if (added) entry->pointer = (void *)&type->fields[i];
            break;
        }
    }
    return SVS_OK;
}

static svs_status link_field(const svs_allocator *arena, pb_binding *b, const pb_field *to,
                             const svs_field *field, const svs_field *choice, svs_error *error) {
    pb_link *link = &b->links[to - b->message->fields];
    const svs_field *holder = choice ? choice : field;
    if (link->field) {
        return svs_fail(error, SVS_MISMATCH, "both %s and %s match %s.%s; rename one",
                        (link->choice ? link->choice : link->field)->name, holder->name,
                        b->message->name, to->name);
    }
    *link = (pb_link){.field = field, .choice = choice, .members = {.allocator = arena}};
    const svs_type *item = pb_item_type(pb_held_type(holder));
    if (!to->enumeration || item->kind != SVS_ENUM) return SVS_OK;
    return link_members(link, to->enumeration, item, error);
}

static svs_status link_cases(const svs_allocator *arena, pb_binding *b, const svs_field *field,
                             bool by_name, bool *linked, svs_error *error) {
    for (size_t i = 0; i < field->type->field_count; i++) {
        const svs_field *choice = &field->type->fields[i];
        const pb_field *to = counterpart(b->message, choice, by_name);
        if (to) TRY(link_field(arena, b, to, field, choice, error));
        *linked = *linked || to;
    }
    if (*linked) b->unions[b->union_count++] = field;
    return SVS_OK;
}

static svs_status link_fields(const svs_allocator *arena, pb_binding *b, bool by_name,
                              svs_error *error) {
    for (size_t i = 0; i < b->type->field_count; i++) {
        const svs_field *field = &b->type->fields[i];
        const pb_field *to = counterpart(b->message, field, by_name);
        bool linked = false;
        if (field->type->kind == SVS_UNION) {
            TRY(link_cases(arena, b, field, by_name, &linked, error));
        } else if (strcmp(field->name, PB_UNKNOWN_FIELDS) == 0) {
            b->unknown_fields = field;
        } else if (to) {
            TRY(link_field(arena, b, to, field, nullptr, error));
        }
        const bool placed = linked || (to && field->type->kind != SVS_UNION) ||
                            field == b->unknown_fields || (b->beside_key && field == b->key);
        if (!placed) b->spares[b->spare_count++] = field;
    }
    return SVS_OK;
}

// The field that holds a map's value whole, if the element is only a key and that.
static const svs_field *value_beside(const pb_binding *b) {
    if (b->type->field_count != 2) return nullptr;
    const svs_field *other = &b->type->fields[b->key == b->type->fields];
    const pb_message *value = b->message->fields[1].message;
    if (!value) return other;
    const bool is_whole = pb_item_type(other->type)->kind == SVS_STRUCT &&
                          (strcmp(other->name, "value") == 0 || !counterpart(value, other, true));
    return is_whole ? other : nullptr;
}

static svs_status link_all(const svs_allocator *arena, pb_binding *b, bool by_name,
                           svs_error *error) {
    const pb_field *fields = b->message->fields;
    const bool is_element = b->message->is_entry && b->key && !b->beside_key;
    if (!is_element || (!by_name && b->key->number) ||
        svs__field_named(b->type, PB_UNKNOWN_FIELDS, strlen(PB_UNKNOWN_FIELDS))) {
        return link_fields(arena, b, by_name, error);
    }
    const svs_field *value = by_name ? value_beside(b) : nullptr;
    if (!value && fields[1].type != PB_MESSAGE) return link_fields(arena, b, by_name, error);
    TRY(link_field(arena, b, &fields[0], b->key, nullptr, error));
    if (value) return link_field(arena, b, &fields[1], value, nullptr, error);
    b->links[1].beside_key = true;
    return SVS_OK;
}

static svs_status make_binding(const svs_allocator *arena, pb_binding *b, svs_error *error) {
    const bool by_name = b->message != nullptr;
    if (!by_name) TRY(make_message(arena, b, error));
    b->links = svs__allocate_zeroed(arena, b->message->field_count, sizeof *b->links);
    b->spares = svs__allocate_zeroed(arena, b->type->field_count, sizeof(const svs_field *));
    b->unions = svs__allocate_zeroed(arena, b->type->field_count, sizeof(const svs_field *));
    if (!b->links || !b->spares || !b->unions) return svs__no_memory(error);
    return link_all(arena, b, by_name, error);
}

svs_status svs__pb_bind(pb_binder *binder, const pb_binding *wanted, pb_binding **binding,
                        svs_error *error) {
    if (wanted->type->kind != SVS_STRUCT) {
        char label[64];
        return svs_fail(error, SVS_MISMATCH, "a protobuf message needs a struct, not %s",
                        svs__type_label(wanted->type, label));
    }
    const void *identity[] = {wanted->message, wanted->type, wanted->key,
                              wanted->beside_key ? wanted->key : nullptr};
    map_entry *entry = svs__map_find(&binder->known, identity, sizeof identity);
    if (!entry) {
        const svs_allocator *arena = binder->known.allocator;
        const char *key = svs__copy_bytes(arena, identity, sizeof identity);
        pb_binding *made = svs__allocate(arena, sizeof *made);
        if (!key || !made) return svs__no_memory(error);
        *made = *wanted;
        TRY(make_binding(arena, made, error));
        bool added;
        entry = svs__map_insert(&binder->known, key, sizeof identity, &added);
        if (!entry) return svs__no_memory(error);
        entry->pointer = made;
    }
    *binding = entry->pointer;
    return SVS_OK;
}

svs_status svs__pb_bind_inner(pb_binder *binder, const pb_binding *outer, const pb_field *field,
                              const svs_type *container, const svs_type *type, svs_error *error) {
    pb_link *link = &outer->links[field - outer->message->fields];
    if (link->inner && link->inner->type == type) return SVS_OK;
    pb_binding wanted = {.message = field->message, .type = type, .beside_key = link->beside_key};
    if (link->beside_key) wanted.key = outer->key;
    if (container && container->kind == SVS_MAP) wanted.key = svs__key_field(container);
    return svs__pb_bind(binder, &wanted, &link->inner, error);
}
