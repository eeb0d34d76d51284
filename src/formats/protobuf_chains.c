#include "formats/protobuf_chains.h"

#include "base/error.h"

#include <inttypes.h>

// ---- Sorting records ----------------------------------------------------------------------------

static svs_status append_record(pb_reader *r, size_t chain_index, const pb_record *record) {
    const size_t at = r->seen.count;
    if (at >= UINT32_MAX || at > r->f->budget.limits.bytes / sizeof(pb_occurrence) + 64) {
        return svs__charge_bytes(&r->f->budget, UINT64_MAX, r->error);
    }
    const pb_occurrence seen = {record->payload.data, record->bits + record->payload.size, 0,
                                record->wire};
    if (!LIST_PUSH(r->f->scratch, &r->seen, seen)) return svs__no_memory(r->error);
    pb_chain *chain = &r->chains.items[chain_index];
    if (chain->last) r->seen.items[chain->last].next = (uint32_t)at;
    *chain = (pb_chain){chain->first ? chain->first : (uint32_t)at, (uint32_t)at};
    return SVS_OK;
}

static svs_status refuse_record(pb_reader *r, const pb_binding *b, const pb_record *record) {
    static const char *const wires[] = {"a varint", "64 fixed bits", "sized data", "a group",
                                        "",         "32 fixed bits"};
    const pb_field *field = svs__pb_numbered(b->message, record->number);
    if (!field) {
        if (r->f->subset) return SVS_OK;
        return svs_fail(r->error, SVS_MISMATCH,
                        "the data has a field numbered %" PRIu32 " that %s lacks; add a field with "
                        "that number, or set `subset` to skip it",
                        record->number, b->message->name);
    }
    const pb_link *link = &b->links[field - b->message->fields];
    if (!link->field && !link->beside_key && r->f->subset) return SVS_OK;
    if (field->enumeration && record->wire == PB_WIRE_VARINT) {
        svs_fail(r->error, SVS_MISMATCH, "%" PRId32 " is not a value of %s", (int32_t)record->bits,
                 field->enumeration->name);
    } else {
        svs_fail(r->error, SVS_MISMATCH,
                 "field %" PRIu32
                 " is stored as %s, which is no %s; check its number, type and wire",
                 record->number, wires[record->wire], svs__pb_types[field->type].name);
    }
    return svs__in_field(SVS_MISMATCH, field->name, r->error);
}

[[gnu::noinline]] svs_status svs__pb_sort_records(pb_reader *r, const pb_binding *b, svs_span bytes,
                                                  size_t base) {
    const pb_message *message = b->message;
    for (byte_reader reader = svs__reader(bytes); reader.left;) {
        const uint8_t *start = reader.next;
        pb_record record;
        TRY(svs__pb_record(&reader, &record, r->error));
        const pb_field *field = svs__pb_field_of(message, &record);
        if (!field) {
            const pb_record whole = {.payload = {start, (size_t)(reader.next - start)}};
            TRY(b->unknown_fields ? append_record(r, base + message->field_count, &whole)
                                  : refuse_record(r, b, &record));
            continue;
        }
        const uint32_t index = (uint32_t)(field - message->fields);
        if (field->oneof) {
            pb_chain *chains = &r->chains.items[base];
            uint32_t *chosen = &chains[message->field_count + field->oneof].first;
            if (*chosen && *chosen != index + 1) chains[*chosen - 1] = (pb_chain){};
            *chosen = index + 1;
        }
        TRY(append_record(r, base + index, &record));
    }
    return SVS_OK;
}

// ---- Maps ---------------------------------------------------------------------------------------

// An entry's key as bytes that are equal when the keys are. `bits` lends room for a number.
static svs_status key_of_entry(pb_reader *r, const pb_field *key, svs_span entry, uint64_t *bits,
                               svs_span *bytes) {
    pb_record last = key->absent;
    for (byte_reader reader = svs__reader(entry); reader.left;) {
        pb_record record;
        TRY(svs__pb_record(&reader, &record, r->error));
        if (record.number == key->number) last = record;
    }
    const svs_kind kind = svs__pb_types[key->type].kind;
    *bits = kind == SVS_BOOL ? last.bits != 0 : last.bits;
    *bytes = (svs_span){bits, svs_basic_type(kind)->size};
    if (svs__is_text(kind)) *bytes = last.payload.size ? last.payload : (svs_span){"", 0};
    return SVS_OK;
}

static svs_status unlink_repeats(pb_reader *r, const pb_field *key, pb_chain *chain, size_t *count,
                                 hash_map *keys, uint64_t *numbers) {
    const pb_chain all = *chain;
    for (uint32_t at = all.first; at; at = svs__pb_next(r, all, at)) {
        pb_occurrence *seen = &r->seen.items[at];
        svs_span bytes;
        TRY(key_of_entry(r, key, svs__pb_payload(seen), numbers++, &bytes));
        bool added;
        map_entry *entry = svs__map_insert(keys, bytes.data, bytes.size, &added);
        if (!entry) return svs__no_memory(r->error);
        if (added) {
            if (at != all.first) r->seen.items[chain->last].next = at;
            entry->number = chain->last = at;
        } else {
            r->seen.items[entry->number].payload = seen->payload;
            r->seen.items[entry->number].bits = seen->bits;
            --*count;
        }
    }
    return SVS_OK;
}

[[gnu::noinline]] svs_status svs__pb_keep_last_entries(pb_reader *r, const pb_field *key,
                                                       pb_chain *chain, size_t *count) {
    hash_map keys = {.allocator = r->f->scratch};
    uint64_t *numbers = svs__allocate_zeroed(r->f->scratch, *count, sizeof *numbers);
    const svs_status status = numbers && svs__map_reserve(&keys, *count)
                                  ? unlink_repeats(r, key, chain, count, &keys, numbers)
                                  : svs__no_memory(r->error);
    svs__release(r->f->scratch, numbers);
    svs__map_free(&keys);
    return status;
}
