// Fills a value from the chains of a message's records.
#include "base/error.h"
#include "base/memory.h"
#include "formats/protobuf_chains.h"
#include "schema/match.h"
#include "value/lifetime.h"
#include "value/scalar.h"
#include "value/text.h"

#include <inttypes.h>

/// A field of a message that is being read.
typedef struct pb_place {
    const pb_binding *binding;
    const pb_field *field;
    pb_link *link;
} pb_place;

static svs_status read_pb_message(pb_reader *r, const pb_binding *b, pb_chain parts, svs_value out);

// ---- Single values ------------------------------------------------------------------------------

static svs_status read_pb_enum(pb_reader *r, const pb_place *at, int32_t number, svs_value out) {
    const pb_enum *enumeration = at->field->enumeration;
    const map_entry *entry = svs__map_find(&at->link->members, &number, sizeof number);
    if (entry) {
        const svs_field *member = entry->pointer;
        svs__store_bits(out.data, out.type->size, (uint64_t)member->tag);
        return SVS_OK;
    }
    char digits[NUMBER_TEXT_ROOM + 1] = "";
    digits[svs__print_i64(number, digits)] = '\0';
    entry = svs__map_find(&enumeration->numbers, &number, sizeof number);
    const char *name = entry ? ((const pb_member *)entry->pointer)->name : digits;
    if (out.type->kind == SVS_STRING) {
        return svs__write_text(out, (svs_span){name, strlen(name)}, r->f->allocator, &r->f->budget,
                               r->error);
    }
    char label[64];
    return svs_fail(r->error, SVS_MISMATCH, "%s has no member for %s of %s; add it, or use `.was`",
                    svs__type_label(out.type, label), name, enumeration->name);
}

[[gnu::noinline]] static svs_status read_pb_number(pb_reader *r, const pb_place *at, uint64_t bits,
                                                   svs_value out) {
    const pb_type_facts *facts = &svs__pb_types[at->field->type];
    const svs_kind kind = out.type->kind;
    if (facts->kind == SVS_I32 || facts->kind == SVS_U32) {
        if (bits > UINT32_MAX && (facts->zigzag || (int64_t)bits != (int32_t)bits)) {
            return svs_fail(r->error, SVS_MISMATCH, "%" PRIu64 " on the wire is too large for %s",
                            bits, facts->name);
        }
    }
    if (facts->zigzag) bits = (uint64_t)svs__unzigzag(bits);
    if (facts->kind == SVS_BOOL) bits = bits != 0;
    if (facts->kind == kind) {
        svs__store_bits(out.data, out.type->size, bits);
        return SVS_OK;
    }
    if (at->field->enumeration && (kind == SVS_ENUM || kind == SVS_STRING)) {
        return read_pb_enum(r, at, (int32_t)bits, out);
    }
    if (svs__is_scalar(kind))
        return svs__convert_scalar(facts->kind, &bits, kind, out.data, r->error);
    if (svs__has_members(kind) && svs__is_integer(facts->kind)) {
        const int64_t tag = svs__load_integer(svs_basic_type(facts->kind), &bits);
        return svs__store_tag(tag, out.type, out.data, r->error);
    }
    return svs__convert(r->f, (svs_value){svs_basic_type(facts->kind), &bits, 0}, out);
}

[[gnu::noinline]] static svs_status read_pb_text(pb_reader *r, const pb_field *field, svs_span text,
                                                 svs_value out) {
    if (!text.data) text.data = "";
    if (field->type == PB_STRING && field->checks_utf8 && !svs__is_utf8(text)) {
        return svs_fail(r->error, SVS_SYNTAX,
                        "the string is not UTF-8; declare the field as bytes");
    }
    if (svs__is_text(out.type->kind)) {
        return svs__write_text(out, text, r->f->allocator, &r->f->budget, r->error);
    }
    svs_text from = {(char *)text.data, text.size};
    const svs_type *type = svs_basic_type(svs__pb_types[field->type].kind);
    return svs__convert(r->f, (svs_value){type, &from, 0}, out);
}

// The last occurrence wins, but messages merge. An empty chain gives the field's default.
static svs_status read_pb_single(pb_reader *r, const pb_place *at, pb_chain chain,
                                 const svs_type *container, svs_value out) {
    const pb_field *field = at->field;
    const svs_kind kind = svs__pb_types[field->type].kind;
    if (kind == SVS_STRUCT) {
        TRY(svs__pb_bind_inner(&r->binder, at->binding, field, container, out.type, r->error));
        return read_pb_message(r, at->link->inner, chain, out);
    }
    const pb_occurrence *last = &r->seen.items[chain.last];
    if (svs__is_text(kind)) {
        return read_pb_text(r, field, chain.last ? svs__pb_payload(last) : field->absent.payload,
                            out);
    }
    return read_pb_number(r, at, chain.last ? last->bits : field->absent.bits, out);
}

// ---- Repeated fields ----------------------------------------------------------------------------

static bool is_packed(const pb_field *field, const pb_occurrence *seen) {
    return seen->wire == PB_WIRE_SIZED && svs__pb_packs(field->type);
}

[[gnu::noinline]] static svs_status count_elements(pb_reader *r, const pb_place *at,
                                                   const svs_type *type, pb_chain *chain,
                                                   size_t *count) {
    *count = 0;
    for (uint32_t i = chain->first; i; i = svs__pb_next(r, *chain, i)) {
        const pb_occurrence *seen = &r->seen.items[i];
        size_t more = 1;
        if (is_packed(at->field, seen)) {
            const pb_wire wire = svs__pb_types[at->field->type].wire;
            TRY(svs__pb_count_packed(svs__pb_payload(seen), wire, &more, r->error));
        }
        *count += more;
    }
    if (*count < 2 || at->field->type != PB_MESSAGE) return SVS_OK;
    TRY(svs__pb_bind_inner(&r->binder, at->binding, at->field, type, type->element, r->error));
    const pb_message *element = at->link->inner->message;
    return element->is_entry ? svs__pb_keep_last_entries(r, element->fields, chain, count) : SVS_OK;
}

[[gnu::noinline]] static svs_status read_packed(pb_reader *r, const pb_place *at, svs_span payload,
                                                const sequence *s, size_t *index) {
    const pb_wire wire = svs__pb_types[at->field->type].wire;
    for (byte_reader reader = svs__reader(payload); reader.left; ++*index) {
        const uint64_t bits = svs__pb_number(&reader, wire);
        const svs_status status = read_pb_number(r, at, bits, svs__element(s, *index));
        if (status != SVS_OK) return svs__in_element(status, *index, r->error);
    }
    return SVS_OK;
}

static svs_status read_pb_elements(pb_reader *r, const pb_place *at, pb_chain chain,
                                   const sequence *s) {
    // Once the chain has ended, what is left of a fixed array reads as absent.
    for (size_t index = 0, i = chain.first; index < s->count;
         i = svs__pb_next(r, chain, (uint32_t)i)) {
        if (i && is_packed(at->field, &r->seen.items[i])) {
            TRY(read_packed(r, at, svs__pb_payload(&r->seen.items[i]), s, &index));
            continue;
        }
        const pb_chain one = {(uint32_t)i, (uint32_t)i};
        const svs_status status =
            read_pb_single(r, at, one, s->container.type, svs__element(s, index));
        if (status != SVS_OK) return svs__in_element(status, index, r->error);
        index++;
    }
    return SVS_OK;
}

static svs_status read_pb_field(pb_reader *r, const pb_place *at, pb_chain chain, svs_value out) {
    const svs_kind kind = out.type->kind;
    const bool holds_many = svs__is_sequence(kind) && kind != SVS_OPTIONAL;
    if (at->field->repeated && !holds_many) {
        return svs_fail(r->error, SVS_MISMATCH, "a repeated field needs a list, an array or a map");
    }
    if (!at->field->repeated && kind != SVS_OPTIONAL) {
        return read_pb_single(r, at, chain, nullptr, out);
    }
    size_t count = chain.first || !at->field->has_presence;
    if (holds_many) TRY(count_elements(r, at, out.type, &chain, &count));
    sequence s;
    TRY(svs__write_sequence(out, count, r->f->allocator, &r->f->budget, &s, r->error));
    svs_status status = SVS_OK;
    if (holds_many) {
        status = read_pb_elements(r, at, chain, &s);
    } else if (count) {
        status = read_pb_single(r, at, chain, nullptr, svs__element(&s, 0));
    }
    if (status == SVS_OK) status = svs__check_keys(&s, r->f->scratch, r->error);
    return svs__end_writing(&s, status, r->error);
}

// ---- Messages -----------------------------------------------------------------------------------

static svs_status read_link(pb_reader *r, const pb_place *at, pb_chain chain, svs_value out) {
    const pb_link *link = at->link;
    if (link->beside_key) return read_pb_single(r, at, chain, nullptr, out);
    if (at->binding->beside_key && link->field == at->binding->key) return SVS_OK;
    if (link->choice) return SVS_OK;
    if (link->field) {
        const svs_status status = read_pb_field(r, at, chain, svs__field(out, link->field));
        return status ? svs__in_field(status, link->field->name, r->error) : SVS_OK;
    }
    if (!chain.first || r->f->subset) return SVS_OK;
    const svs_type *type = at->binding->type;
    const svs_span name = {at->field->name, strlen(at->field->name)};
    if (svs__names_include_loosely(type->removed, name)) return SVS_OK;
    return svs__refuse_field(type, at->field->name, r->error);
}

static svs_status read_pb_union(pb_reader *r, const pb_binding *b, size_t base,
                                const svs_field *field, svs_value out) {
    pb_place at = {b, nullptr, nullptr};
    for (size_t i = 0; i < b->message->field_count; i++) {
        if (b->links[i].field != field || !r->chains.items[base + i].first) continue;
        if (at.field) {
            return svs_fail(r->error, SVS_MISMATCH, "both %s and %s are set, but a union holds one",
                            at.field->name, b->message->fields[i].name);
        }
        at = (pb_place){b, &b->message->fields[i], &b->links[i]};
    }
    svs_value payload;
    if (at.field) {
        TRY(svs__write_case(out, at.link->choice, &payload, r->error));
        const pb_chain chain = r->chains.items[base + (size_t)(at.link - b->links)];
        return payload.type ? read_pb_field(r, &at, chain, payload) : SVS_OK;
    }
    for (size_t i = 0; i < out.type->field_count; i++) {
        const svs_field *choice = &out.type->fields[i];
        if (!choice->type && !choice->number)
            return svs__write_case(out, choice, &payload, r->error);
    }
    return svs_fail(r->error, SVS_MISMATCH,
                    "nothing in the oneof is set; give the union an empty case for that");
}

[[gnu::noinline]] static svs_status keep_unknown(pb_reader *r, pb_chain chain, svs_value out) {
    if (!chain.first) return SVS_OK;
    svs_buffer joined = {.allocator = svs__allocator_or_default(r->f->scratch)};
    byte_writer writer = svs__writer(&joined);
    for (uint32_t i = chain.first; i; i = svs__pb_next(r, chain, i)) {
        svs__write(&writer, r->seen.items[i].payload, (size_t)r->seen.items[i].bits);
    }
    svs_status status = svs__writer_finish(&writer, r->error);
    const svs_span bytes = {joined.data, joined.size};
    if (status == SVS_OK) status = read_pb_text(r, &(pb_field){.type = PB_BYTES}, bytes, out);
    svs_buffer_free(&joined);
    return status;
}

static svs_status fill_pb_struct(pb_reader *r, const pb_binding *b, size_t base, bool present,
                                 svs_value out) {
    const pb_message *message = b->message;
    for (size_t i = 0; i < message->field_count; i++) {
        const pb_place at = {b, &message->fields[i], &b->links[i]};
        const pb_chain chain = r->chains.items[base + i];
        if (at.field->required && present && !chain.first) {
            return svs_fail(r->error, SVS_MISMATCH, "the required field %s.%s is missing",
                            message->name, at.field->name);
        }
        TRY(read_link(r, &at, chain, out));
    }
    for (size_t i = 0; i < b->union_count; i++) {
        const svs_field *field = b->unions[i];
        TRY(svs__in_field(read_pb_union(r, b, base, field, svs__field(out, field)), field->name,
                          r->error));
    }
    for (size_t i = 0; i < b->spare_count; i++) {
        TRY(svs__fill_initial(r->f, b->spares[i], svs__field(out, b->spares[i])));
    }
    if (!b->unknown_fields) return SVS_OK;
    return keep_unknown(r, r->chains.items[base + message->field_count],
                        svs__field(out, b->unknown_fields));
}

static svs_status push_chains(pb_reader *r, size_t count) {
    if (r->chains.capacity - r->chains.count < count &&
        !LIST_RESERVE(r->f->scratch, &r->chains, count)) {
        return svs__no_memory(r->error);
    }
    memset(r->chains.items + r->chains.count, 0, count * sizeof(pb_chain));
    r->chains.count += count;
    return SVS_OK;
}

static svs_status read_pb_message(pb_reader *r, const pb_binding *b, pb_chain parts,
                                  svs_value out) {
    const size_t base = r->chains.count;
    const size_t seen = r->seen.count;
    TRY(svs__enter(&r->f->budget, r->error));
    TRY(push_chains(r, b->message->field_count + 1 + b->message->oneof_count));
    for (uint32_t i = parts.first; i; i = svs__pb_next(r, parts, i)) {
        TRY(svs__pb_sort_records(r, b, svs__pb_payload(&r->seen.items[i]), base));
    }
    TRY(fill_pb_struct(r, b, base, parts.first != 0, out));
    r->chains.count = base;
    r->seen.count = seen;
    svs__leave(&r->f->budget);
    return SVS_OK;
}

static svs_status read_pb_root(pb_reader *r, const pb_input *input, svs_value out) {
    if (input->bytes.size > r->f->budget.limits.bytes) {
        return svs__charge_bytes(&r->f->budget, UINT64_MAX, r->error);
    }
    pb_binding *b;
    TRY(svs__pb_bind(&r->binder, &(pb_binding){.message = input->message, .type = out.type}, &b,
                     r->error));
    if (!LIST_RESERVE(r->f->scratch, &r->seen, 64)) return svs__no_memory(r->error);
    r->seen.items[r->seen.count++] = (pb_occurrence){};
    r->seen.items[r->seen.count++] =
        (pb_occurrence){.payload = input->bytes.data, .bits = input->bytes.size};
    return read_pb_message(r, b, (pb_chain){1, 1}, out);
}

svs_status svs__pb_fill(filling *f, svs_value blank, void *input) {
    pb_reader r = {.f = f, .error = f->error};
    TRY(svs__pb_binder_start(&r.binder, f->scratch, f->error));
    const svs_status status = read_pb_root(&r, input, blank);
    svs__release(f->scratch, r.seen.items);
    svs__release(f->scratch, r.chains.items);
    svs_arena_destroy(r.binder.arena);
    return status;
}

svs_status svs_protobuf_read(svs_span bytes, svs_value out, const svs_proto *proto,
                             const svs_read_options *options, svs_error *error) {
    pb_input input = {bytes, proto ? proto->root : nullptr};
    return svs__fill(out, options, svs__pb_fill, &input, error);
}
