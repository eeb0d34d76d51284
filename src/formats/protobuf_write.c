// Writes a value as a message, with fields in the order of their numbers as protoc has them. The
// value may have any shape that JSON could have given it: an object for a message or a map, a name
// for an enum, text for a 64-bit number, base64 for bytes.
#include "formats/protobuf_write.h"

#include "base/error.h"
#include "value/parts.h"

#include <stdlib.h>

static svs_status write_pb_message(pb_writer *w, const pb_item *item, const svs_type *container,
                                   svs_value value);

// ---- Looking at values --------------------------------------------------------------------------

static bool is_any_object(svs_value value) {
    return value.type->kind == SVS_ANY && ((const svs_any *)value.data)->kind == SVS_ANY_OBJECT;
}

// Steps into optionals and `any`, up to an object. The type becomes null if there is nothing.
[[gnu::noinline]] static svs_status unwrap_pb_value(pb_writer *w, svs_value *value) {
    while (value->type && !is_any_object(*value)) {
        if (value->type->kind == SVS_ANY) {
            const svs_field *chosen;
            value->type = svs__concrete(value->type);
            TRY(svs__read_case(*value, &chosen, value, w->error));
        } else if (value->type->kind == SVS_OPTIONAL) {
            sequence s;
            TRY(svs__read_sequence(*value, &s, w->error));
            *value = s.count ? svs__element(&s, 0) : (svs_value){};
            svs__end_reading(&s);
        } else {
            break;
        }
    }
    return SVS_OK;
}

typedef svs_status pb_visit(pb_writer *w, const void *context, svs_span name, svs_value member);

// Visits the members of a struct, a map or an `any` that holds an object.
[[gnu::noinline]] static svs_status visit_members(pb_writer *w, svs_value object, pb_visit *visit,
                                                  const void *context) {
    value_parts parts;
    TRY(svs__open_parts(object, &parts, &w->f.budget, w->error));
    svs_status status = SVS_OK;
    for (size_t i = 0; i < parts.count && status == SVS_OK; i++) {
        char room[NUMBER_TEXT_ROOM];
        svs_span name;
        status = svs__part_name(&parts, i, room, &name, w->error);
        if (status == SVS_OK) status = visit(w, context, name, svs__part(&parts, i));
    }
    svs__close_parts(&parts);
    return status;
}

// ---- Fields -------------------------------------------------------------------------------------

// Leaves one byte for the size, which is enough for most, and gives where the payload starts.
static size_t begin_sized(pb_writer *w, const pb_field *field) {
    svs__pb_write_tag(w, field, PB_WIRE_SIZED);
    svs__write_byte(&w->out, 0);
    return w->out.buffer->size;
}

[[gnu::noinline]] static svs_status end_sized(pb_writer *w, size_t start) {
    svs_buffer *buffer = w->out.buffer;
    if (!svs__write_room(&w->out, 20) || w->out.failed) return svs__no_memory(w->error);
    if (buffer->size > w->f.budget.limits.bytes) {
        return svs__charge_bytes(&w->f.budget, UINT64_MAX, w->error);
    }
    const size_t size = buffer->size - start;
    size_t extra = 0;
    for (size_t rest = size >> 7; rest; rest >>= 7) extra++;
    if (extra) memmove(buffer->data + start + extra, buffer->data + start, size);
    buffer->size = start - 1;
    svs__write_varint(&w->out, size);
    buffer->size += size;
    return SVS_OK;
}

static svs_status write_pb_single(pb_writer *w, const pb_item *item, const svs_type *container,
                                  svs_value value, pb_framing framing) {
    const pb_field *field = item->field;
    if (!value.type) return svs__pb_refuse_value(w, field, value);
    if (field->type == PB_MESSAGE) {
        const size_t start = begin_sized(w, field);
        TRY(write_pb_message(w, item, container, value));
        return end_sized(w, start);
    }
    if (field->type == PB_GROUP) {
        svs__pb_write_tag(w, field, PB_WIRE_GROUP);
        TRY(write_pb_message(w, item, container, value));
        svs__pb_write_tag(w, field, PB_WIRE_GROUP_END);
        return SVS_OK;
    }
    return svs__pb_packs(field->type) ? svs__pb_write_number(w, field, value, framing)
                                      : svs__pb_write_text(w, field, value, framing);
}

static svs_status write_named_entry(pb_writer *w, const void *map, svs_span name, svs_value value) {
    const pb_field *field = map;
    TRY(unwrap_pb_value(w, &value));
    if (!value.type) return SVS_OK;
    svs_text key = {(char *)name.data, name.size};
    const size_t start = begin_sized(w, field);
    pb_item item = {.field = &field->message->fields[0]};
    TRY(write_pb_single(w, &item, nullptr, (svs_value){svs_basic_type(SVS_STRING), &key, 0},
                        PB_TAGGED));
    item.field++;
    TRY(svs__in_name(write_pb_single(w, &item, nullptr, value, PB_TAGGED), name, w->error));
    return end_sized(w, start);
}

static svs_status write_pb_elements(pb_writer *w, const pb_item *item, const sequence *s) {
    const bool packed = item->field->packed && s->count;
    TRY(svs__charge_elements(&w->f.budget, s->count, 0, w->error));
    const size_t start = packed ? begin_sized(w, item->field) : 0;
    for (size_t i = 0; i < s->count; i++) {
        svs_value element = svs__element(s, i);
        svs_status status = unwrap_pb_value(w, &element);
        if (status == SVS_OK) {
            status =
                write_pb_single(w, item, s->container.type, element, packed ? PB_BARE : PB_TAGGED);
        }
        if (status != SVS_OK) return svs__in_element(status, i, w->error);
    }
    return packed ? end_sized(w, start) : SVS_OK;
}

// Different text can mean one key ("1" and "01"), and a list may stand in for a map. A reader would
// keep only the last of such entries. Each entry that was written starts with its key.
[[gnu::noinline]] static svs_status check_written_keys(pb_writer *w, size_t start) {
    const svs_buffer *buffer = w->out.buffer;
    if (w->out.failed) return svs__no_memory(w->error);
    if (buffer->size == start) return SVS_OK;
    hash_map keys = {.allocator = w->f.scratch};
    byte_reader entries = svs__reader((svs_span){buffer->data + start, buffer->size - start});
    svs_status status = SVS_OK;
    for (size_t index = 0; entries.left && status == SVS_OK; index++) {
        svs__read_varint(&entries);
        const svs_span entry = svs__read_sized(&entries);
        byte_reader rest = svs__reader(entry);
        if (rest.left) status = svs__pb_record(&rest, &(pb_record){}, w->error);
        bool added;
        map_entry *key = svs__map_insert(&keys, entry.data, entry.size - rest.left, &added);
        if (!key) {
            status = svs__no_memory(w->error);
        } else if (added) {
            key->number = index;
        } else {
            status = svs_fail(w->error, SVS_MISMATCH, "entries %zu and %zu have the same key",
                              (size_t)key->number, index);
        }
    }
    svs__map_free(&keys);
    return status;
}

static svs_status write_pb_item(pb_writer *w, const pb_item *item, bool in_entry) {
    const pb_field *field = item->field;
    const svs_value value = item->value;
    if (!field) return svs__pb_write_unknown(w, value);
    if (!field->repeated) {
        return write_pb_single(w, item, nullptr, value,
                               field->has_presence || in_entry ? PB_TAGGED : PB_UNLESS_ZERO);
    }
    const size_t start = w->out.buffer->size;
    if (svs__pb_is_map(field) && (value.type->kind == SVS_STRUCT || is_any_object(value))) {
        TRY(visit_members(w, value, write_named_entry, field));
        return check_written_keys(w, start);
    }
    if (!svs__is_sequence(value.type->kind)) return svs__pb_refuse_value(w, field, value);
    sequence s;
    TRY(svs__read_sequence(value, &s, w->error));
    const svs_status status = write_pb_elements(w, item, &s);
    svs__end_reading(&s);
    return status == SVS_OK && svs__pb_is_map(field) ? check_written_keys(w, start) : status;
}

// ---- Messages -----------------------------------------------------------------------------------

static svs_status push_item(pb_writer *w, pb_item item) {
    TRY(unwrap_pb_value(w, &item.value));
    if (!item.value.type) return SVS_OK;
    return LIST_PUSH(w->f.scratch, &w->items, item) ? SVS_OK : svs__no_memory(w->error);
}

static svs_status refuse_extra(pb_writer *w, const pb_message *message, svs_span name) {
    if (w->f.subset) return SVS_OK;
    return svs_fail(
        w->error, SVS_MISMATCH, "\"%.*s\" %s %s; add it, or set `subset` to leave it out",
        (int)svs__min(name.size, 80), name.size ? (const char *)name.data : "",
        message->names.exact.allocator ? "is not a field of" : "has no .number in", message->name);
}

static svs_status push_named(pb_writer *w, const void *message, svs_span name, svs_value value) {
    const pb_field *field = svs__pb_named(&((const pb_message *)message)->names, name);
    const bool is_unknown = name.size == strlen(PB_UNKNOWN_FIELDS) &&
                            memcmp(name.data, PB_UNKNOWN_FIELDS, name.size) == 0;
    if (!field && !is_unknown) return refuse_extra(w, message, name);
    return push_item(w, (pb_item){.field = field, .value = value});
}

// The case that a union holds must be in the message, unless it is an empty one that means "none".
static svs_status push_case(pb_writer *w, const pb_binding *b, svs_value value,
                            const svs_field *field) {
    static const svs_type nothing = {.kind = SVS_STRUCT};
    const svs_field *chosen;
    svs_value payload;
    TRY(svs__in_field(svs__read_case(value, &chosen, &payload, w->error), field->name, w->error));
    for (size_t i = 0; i < b->message->field_count; i++) {
        if (b->links[i].field != field || b->links[i].choice != chosen) continue;
        if (!payload.type) payload = (svs_value){&nothing, value.data, 0};
        return push_item(w, (pb_item){&b->message->fields[i], b, payload});
    }
    if (!payload.type) return SVS_OK;
    return refuse_extra(w, b->message, (svs_span){chosen->name, strlen(chosen->name)});
}

[[gnu::noinline]] static svs_status push_bound(pb_writer *w, const pb_binding *b, svs_value value) {
    if (b->spare_count) {
        const char *name = b->spares[0]->name;
        TRY(refuse_extra(w, b->message, (svs_span){name, strlen(name)}));
    }
    for (size_t i = 0; i < b->message->field_count; i++) {
        const pb_link *link = &b->links[i];
        if (link->choice || (!link->field && !link->beside_key)) continue;
        const svs_value held = link->field ? svs__field(value, link->field) : value;
        TRY(push_item(w, (pb_item){&b->message->fields[i], b, held}));
    }
    for (size_t i = 0; i < b->union_count; i++) {
        TRY(push_case(w, b, svs__field(value, b->unions[i]), b->unions[i]));
    }
    if (!b->unknown_fields) return SVS_OK;
    return push_item(w, (pb_item){.value = svs__field(value, b->unknown_fields)});
}

[[gnu::noinline]] static svs_status push_items(pb_writer *w, const pb_item *item,
                                               const svs_type *container, svs_value value,
                                               const pb_message **message) {
    *message = item->field->message;
    if (*message && (is_any_object(value) || value.type->kind == SVS_MAP)) {
        return visit_members(w, value, push_named, *message);
    }
    pb_binding *b;
    if (item->binding) {
        TRY(svs__pb_bind_inner(&w->binder, item->binding, item->field, container, value.type,
                               w->error));
        b = item->binding->links[item->field - item->binding->message->fields].inner;
    } else {
        pb_binding wanted = {.message = *message, .type = value.type};
        if (container && container->kind == SVS_MAP) wanted.key = svs__key_field(container);
        TRY(svs__pb_bind(&w->binder, &wanted, &b, w->error));
    }
    *message = b->message;
    return push_bound(w, b, value);
}

static int compare_pb_items(const void *a, const void *b) {
    const pb_field *first = ((const pb_item *)a)->field;
    const pb_field *second = ((const pb_item *)b)->field;
    if (!first || !second) return !first - !second;
    return (first > second) - (first < second);
}

static bool is_zero_or_empty(svs_value value) {
    svs_span text;
    if (svs__is_text(value.type->kind)) {
        return svs__read_text(value, &text, nullptr) == SVS_OK && text.size == 0;
    }
    return (svs__is_scalar(value.type->kind) || svs__has_members(value.type->kind)) &&
           svs__load_bits(value.data, value.type->size) == 0;
}

// A struct may have a plain field for each member of a oneof, so among several, zeros are unset.
static svs_status settle_oneof(pb_writer *w, pb_item *items, size_t count, size_t index) {
    const uint32_t oneof = items[index].field->oneof;
    size_t members = 0;
    for (size_t i = index; i < count; i++) {
        members += items[i].field && items[i].field->oneof == oneof && items[i].value.type;
    }
    const pb_field *chosen = nullptr;
    for (pb_item *item = items + index; members > 1 && item < items + count; item++) {
        if (!item->field || item->field->oneof != oneof || !item->value.type) continue;
        if (is_zero_or_empty(item->value)) {
            item->value.type = nullptr;
        } else if (chosen) {
            return svs_fail(w->error, SVS_MISMATCH,
                            "%s and %s are in one oneof; set one of them to null", chosen->name,
                            item->field->name);
        } else {
            chosen = item->field;
        }
    }
    return SVS_OK;
}

[[gnu::noinline]] static svs_status check_items(pb_writer *w, const pb_message *message,
                                                size_t base) {
    const size_t count = w->items.count - base;
    pb_item *items = count ? w->items.items + base : nullptr;
    for (size_t i = 1; i < count; i++) {
        if (compare_pb_items(&items[i - 1], &items[i]) < 0) continue;
        qsort(items, count, sizeof *items, compare_pb_items);
        break;
    }
    for (size_t i = 0, at = 0; i < message->field_count; i++) {
        const pb_field *field = &message->fields[i];
        const bool present = at < count && items[at].field == field;
        if (present && field->oneof && items[at].value.type) TRY(settle_oneof(w, items, count, at));
        at += present;
        const bool twice = at < count && items[at].field == field;
        if (twice || (field->required && !present)) {
            return svs_fail(w->error, SVS_MISMATCH, "the %sfield %s.%s is %s",
                            twice ? "" : "required ", message->name, field->name,
                            twice ? "given twice" : "missing");
        }
    }
    return SVS_OK;
}

static svs_status write_pb_message(pb_writer *w, const pb_item *item, const svs_type *container,
                                   svs_value value) {
    const size_t base = w->items.count;
    const pb_message *message;
    TRY(svs__enter(&w->f.budget, w->error));
    TRY(push_items(w, item, container, value, &message));
    TRY(check_items(w, message, base));
    for (size_t i = base, end = w->items.count; i < end; i++) {
        const pb_item next = w->items.items[i];
        if (!next.value.type) continue;
        const svs_status status = write_pb_item(w, &next, message->is_entry);
        if (status == SVS_OK) continue;
        return svs__in_field(status, next.field ? next.field->name : PB_UNKNOWN_FIELDS, w->error);
    }
    w->items.count = base;
    svs__leave(&w->f.budget);
    return SVS_OK;
}

static svs_status write_pb_root(pb_writer *w, svs_value value, const svs_proto *proto) {
    if (!value.type || !value.data) return svs_fail(w->error, SVS_MISUSE, "the value is null");
    TRY(svs__type_check(value.type, w->f.scratch, w->error));
    TRY(svs__pb_binder_start(&w->binder, w->f.scratch, w->error));
    w->f.allocator = svs_arena_allocator(w->binder.arena);
    const pb_field root = {.type = PB_MESSAGE, .message = proto ? proto->root : nullptr};
    TRY(unwrap_pb_value(w, &value));
    if (!value.type) return svs__pb_refuse_value(w, &root, value);
    TRY(write_pb_message(w, &(pb_item){.field = &root}, nullptr, value));
    if (w->out.buffer->size <= w->f.budget.limits.bytes) return SVS_OK;
    return svs__charge_bytes(&w->f.budget, UINT64_MAX, w->error);
}

svs_status svs_protobuf_write(svs_value value, const svs_proto *proto, svs_buffer *out,
                              const svs_protobuf_options *options, svs_error *error) {
    if (!out) return svs_fail(error, SVS_MISUSE, "the buffer is null");
    const svs_protobuf_options given = options ? *options : (svs_protobuf_options){};
    const svs_read_options reading = {.limits = given.limits, .subset = given.subset};
    pb_writer w = {.out = svs__writer(out), .f = svs__filling(&reading, error), .error = error};
    w.f.scratch = &out->allocator;
    const svs_status status = write_pb_root(&w, value, proto);
    svs__release(w.f.scratch, w.items.items);
    svs_arena_destroy(w.binder.arena);
    if (status == SVS_OK) return svs__writer_finish(&w.out, error);
    out->size = 0;
    if (out->data) out->data[0] = '\0';
    return status;
}
