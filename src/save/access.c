// The public calls on entries.
#include "save/state.h"

static svs_status at_entry(svs_status status, const svs_slot *slot, const char *key,
                           svs_error *error) {
    if (status == SVS_OK) return SVS_OK;
    if (key && *key) svs__in_field(status, key, error);
    return svs__in_file(status, slot->open->file.text, error);
}

static svs_status find_present_entry(const svs_slot *slot, const char *key, slot_entry **entry,
                                     svs_error *error) {
    TRY(svs__slot_check(slot, error));
    *entry = svs__entry_find(&slot->open->entries, key);
    if (*entry) return SVS_OK;
    const svs_status status = key && *key ? svs_fail(error, SVS_ABSENT, "no such entry")
                                          : svs_fail(error, SVS_MISUSE, "an entry needs a key");
    return at_entry(status, slot, key, error);
}

// ---- Reading ------------------------------------------------------------------------------------

/// A game that cannot read an entry tends to carry on with a fresh value, and then to save it.
static svs_status note_read(const svs_slot *slot, slot_entry *entry, read_rank rank,
                            svs_status status, svs_error *error) {
    if (entry->failed_read <= rank) entry->failed_read = status == SVS_OK ? READ_NONE : rank;
    if (status == SVS_OK && rank == READ_LOAD) entry->known_in = slot->open->entries.epoch;
    return at_entry(status, slot, entry->key, error);
}

svs_status svs_get_with(svs_slot *slot, const char *key, svs_value out,
                        const svs_read_options *options, svs_error *error) {
    slot_entry *entry = nullptr;
    TRY(find_present_entry(slot, key, &entry, error));
    open_slot *open = slot->open;
    const svs_limits *limits = &open->store->options.limits;
    svs_read_options read = options ? *options : (svs_read_options){};
    if (!read.allocator) read.allocator = &open->store->allocator;
    if (!read.limits.bytes) read.limits.bytes = limits->bytes;
    if (!read.limits.elements) read.limits.elements = limits->elements;
    if (!read.limits.depth) read.limits.depth = limits->depth;

    // Hashing the rows now, behind a loading screen, keeps the first save as cheap as later ones.
    const bool track = !read.subset && !open->options.read_only;
    const svs_status status =
        out.type && out.data ? svs__entry_decode(&open->entries, entry, out, &read, track, error)
                             : svs_fail(error, SVS_MISUSE, "the value to fill is null");
    return note_read(slot, entry, read.subset ? READ_LOOK : READ_LOAD, status, error);
}

svs_status svs_get(svs_slot *slot, const char *key, svs_value out, svs_error *error) {
    return svs_get_with(slot, key, out, nullptr, error);
}

svs_status svs_reload(svs_slot *slot, const char *key, svs_value out, svs_error *error) {
    return svs_get_with(slot, key, out, &(svs_read_options){.replace = true}, error);
}

svs_status svs_peek(svs_slot *slot, const char *key, svs_value out, svs_error *error) {
    return svs_get_with(slot, key, out, &(svs_read_options){.subset = true}, error);
}

svs_status svs_get_document(svs_slot *slot, const char *key, svs_document **document,
                            svs_error *error) {
    slot_entry *entry = nullptr;
    TRY(find_present_entry(slot, key, &entry, error));
    const svs_status status = svs__entry_document(&slot->open->entries, entry, document, error);
    return note_read(slot, entry, READ_LOOK, status, error);
}

svs_status svs__entry_type(svs_slot *slot, const char *key, svs_schema **schema, svs_error *error) {
    slot_entry *entry = nullptr;
    TRY(find_present_entry(slot, key, &entry, error));
    return at_entry(svs__entry_schema(&slot->open->entries, entry, schema, error), slot, key,
                    error);
}

static const slot_entry *present_entry(const svs_slot *slot, const char *key) {
    if (svs__slot_check(slot, nullptr) != SVS_OK) return nullptr;
    return svs__entry_find(&slot->open->entries, key);
}

bool svs_has(const svs_slot *slot, const char *key) { return present_entry(slot, key) != nullptr; }

uint64_t svs_entry_size(const svs_slot *slot, const char *key) {
    const slot_entry *entry = present_entry(slot, key);
    uint64_t size = 0;
    for (size_t i = 0; entry && i < entry->content->chunk_count; i++)
        size += svs__chunk_bytes(entry->content->chunks[i]).size;
    return size;
}

const char *svs_next_key(svs_slot *slot, const char *prefix, const char *after) {
    if (svs__slot_check(slot, nullptr) != SVS_OK) return nullptr;
    const slot_entry *entry = svs__entry_after(&slot->open->entries, prefix, after);
    return entry ? entry->key : nullptr;
}

// ---- Changing -----------------------------------------------------------------------------------

static svs_status put_entry(entry_table *table, const char *key, svs_value value,
                            const changed_rows *changes, size_t count, svs_error *error) {
    if (!value.type || !value.data) return svs_fail(error, SVS_MISUSE, "the value to put is null");
    slot_entry *entry = nullptr;
    TRY(svs__entry_place(table, key, &entry, error));
    if (entry->content && entry->failed_read)
        return svs_fail(error, SVS_MISUSE,
                        "could not be read, so it is not overwritten. Read it with a type that "
                        "fits, remove it with svs_remove, or start a new game");
    TRY(svs__entry_encode(table, entry, value, changes, count, error));
    entry->known_in = table->epoch;
    return SVS_OK;
}

svs_status svs_put(svs_slot *slot, const char *key, svs_value value, svs_error *error) {
    TRY(svs__slot_check(slot, error));
    return at_entry(put_entry(&slot->open->entries, key, value, nullptr, 0, error), slot, key,
                    error);
}

svs_status svs_put_rows(svs_slot *slot, const char *key, svs_value value,
                        const svs_changed_rows *changes, size_t count, svs_error *error) {
    TRY(svs__slot_check(slot, error));
    entry_table *table = &slot->open->entries;
    changed_rows *found = svs__allocate_zeroed(table->allocator, count, sizeof *found);
    if (!found) return svs__no_memory(error);
    svs_status status = SVS_OK;
    for (size_t i = 0; status == SVS_OK && i < count; i++) {
        found[i] = (changed_rows){.rows = changes[i].rows, .count = changes[i].count};
        status = svs_at(value, changes[i].list ? changes[i].list : "", &found[i].list, error);
    }
    if (status == SVS_OK) status = put_entry(table, key, value, found, count, error);
    svs__release(table->allocator, found);
    return at_entry(status, slot, key, error);
}

svs_status svs_remove(svs_slot *slot, const char *key, svs_error *error) {
    TRY(svs__slot_check(slot, error));
    slot_entry *entry = svs__entry_find(&slot->open->entries, key);
    return entry ? svs__entry_replace(&slot->open->entries, entry, nullptr, error) : SVS_OK;
}

svs_status svs_move(svs_slot *slot, const char *from, const char *to, svs_error *error) {
    slot_entry *source = nullptr, *target = nullptr;
    TRY(find_present_entry(slot, from, &source, error));
    entry_table *table = &slot->open->entries;
    TRY(at_entry(svs__entry_place(table, to, &target, error), slot, to, error));
    if (target->content)
        return at_entry(svs_fail(error, SVS_EXISTS, "exists already; remove it first"), slot, to,
                        error);

    const size_t group = svs__slot_begin_group(slot);
    svs_status status = svs__entry_replace(table, target, source->content, error);
    if (status == SVS_OK) {
        target->failed_read = source->failed_read;
        target->known_in = source->known_in;
        status = svs__entry_replace(table, source, nullptr, error);
    }
    return svs__slot_end_group(slot, group, status);
}

size_t svs__slot_begin_group(svs_slot *slot) {
    return svs__entries_begin_group(&slot->open->entries);
}

svs_status svs__slot_end_group(svs_slot *slot, size_t group, svs_status status) {
    svs__entries_end_group(&slot->open->entries, group, status == SVS_OK);
    return status;
}

// ---- Single numbers and strings -----------------------------------------------------------------

static svs_value basic_value(svs_kind kind, void *data) {
    return (svs_value){.type = svs_basic_type(kind), .data = data};
}

svs_status svs_put_bool(svs_slot *slot, const char *key, bool value, svs_error *error) {
    return svs_put(slot, key, basic_value(SVS_BOOL, &value), error);
}

svs_status svs_put_int(svs_slot *slot, const char *key, int64_t value, svs_error *error) {
    return svs_put(slot, key, basic_value(SVS_I64, &value), error);
}

svs_status svs_put_float(svs_slot *slot, const char *key, double value, svs_error *error) {
    return svs_put(slot, key, basic_value(SVS_F64, &value), error);
}

svs_status svs_put_string(svs_slot *slot, const char *key, const char *value, svs_error *error) {
    svs_text text = {(char *)value, value ? strlen(value) : 0};
    return svs_put(slot, key, basic_value(SVS_STRING, value ? &text : nullptr), error);
}

svs_status svs_get_bool(svs_slot *slot, const char *key, bool *out, svs_error *error) {
    return svs_get(slot, key, basic_value(SVS_BOOL, out), error);
}

svs_status svs_get_int(svs_slot *slot, const char *key, int64_t *out, svs_error *error) {
    return svs_get(slot, key, basic_value(SVS_I64, out), error);
}

svs_status svs_get_float(svs_slot *slot, const char *key, double *out, svs_error *error) {
    return svs_get(slot, key, basic_value(SVS_F64, out), error);
}

svs_status svs_get_string(svs_slot *slot, const char *key, char *out, size_t size,
                          svs_error *error) {
    if (size < 2) return svs_fail(error, SVS_MISUSE, "a string needs room for at least 2 bytes");
    const svs_type type = {.kind = SVS_STRING, .size = size, .limit = size - 1};
    return svs_get(slot, key, (svs_value){.type = &type, .data = out}, error);
}
