// An entry's content: made from a value or from a journal's chunks, and read back.
#include "base/error.h"
#include "base/hash.h"
#include "save/entries.h"
#include "schema/stored.h"

/// Up to here a chunk is copied out of the table's buffer; a larger one takes the buffer.
enum { LARGEST_COPIED_CHUNK = 256 * 1024 };

static entry_type *find_entry_type(const entry_table *table, uint64_t fingerprint) {
    const map_entry *known = svs__map_find(&table->types, &fingerprint, sizeof fingerprint);
    return known ? known->pointer : nullptr;
}

/// Holds `chunk`. Null if out of memory.
static entry_type *add_entry_type(entry_table *table, uint64_t fingerprint, journal_chunk *chunk) {
    entry_type *type = svs__allocate(svs_arena_allocator(table->arena), sizeof *type);
    if (!type) return nullptr;
    *type = (entry_type){.fingerprint = fingerprint};
    bool added = false;
    map_entry *place =
        svs__map_insert(&table->types, &type->fingerprint, sizeof fingerprint, &added);
    if (!place) return nullptr;
    place->pointer = type;
    type->chunk = svs__chunk_hold(chunk);
    return type;
}

/// The type, then `chain`, then `last` if that is not null. Null if out of memory.
static entry_content *make_content(const entry_table *table, entry_type *type,
                                   journal_chunk *const *chain, size_t count, journal_chunk *last) {
    const size_t total = 1 + count + (last ? 1 : 0);
    entry_content *content =
        svs__allocate(table->allocator, sizeof *content + (total * sizeof(journal_chunk *)));
    if (!content) return nullptr;
    *content = (entry_content){.references = 1, .type = type, .chunk_count = total};
    content->chunks[0] = svs__chunk_hold(type->chunk);
    for (size_t i = 0; i < count; i++) content->chunks[1 + i] = svs__chunk_hold(chain[i]);
    if (last) content->chunks[total - 1] = svs__chunk_hold(last);
    return content;
}

// ---- From a value -------------------------------------------------------------------------------

static svs_span encoded_bytes(const entry_table *table) {
    return (svs_span){table->encoded.data, table->encoded.size};
}

static svs_status entry_type_for(entry_table *table, const svs_type *described, entry_type **type,
                                 svs_error *error) {
    uint64_t fingerprint = 0;
    TRY(svs__fingerprint(described, table->allocator, &fingerprint, error));
    *type = find_entry_type(table, fingerprint);
    if (*type) return SVS_OK;

    byte_writer writer = svs__writer(&table->encoded);
    TRY(svs__write_type(&writer, described, error));
    TRY(svs__writer_finish(&writer, error));
    journal_chunk *chunk = svs__chunk_copy(table->allocator, encoded_bytes(table));
    if (chunk) *type = add_entry_type(table, fingerprint, chunk);
    svs__chunk_release(chunk);
    return *type ? SVS_OK : svs__no_memory(error);
}

static bool is_same_base(const entry_content *content, const entry_type *type, svs_span base) {
    if (!content || content->type != type || content->chunk_count != 2) return false;
    const svs_span stored = svs__chunk_bytes(content->chunks[1]);
    return stored.size == base.size && memcmp(stored.data, base.data, base.size) == 0;
}

static svs_status stage_encoded(entry_table *table, slot_entry *entry, entry_type *type,
                                chunk_kind kind, svs_error *error) {
    const entry_content *old = entry->content;
    if (kind == CHUNK_UNCHANGED) return SVS_OK;
    if (kind == CHUNK_BASE && is_same_base(old, type, encoded_bytes(table))) return SVS_OK;

    journal_chunk *chunk = table->encoded.size > LARGEST_COPIED_CHUNK
                               ? svs__chunk_take(&table->encoded)
                               : svs__chunk_copy(table->allocator, encoded_bytes(table));
    if (!chunk) return svs__no_memory(error);
    entry_content *content = kind == CHUNK_PATCH ? make_content(table, type, old->chunks + 1,
                                                                old->chunk_count - 1, chunk)
                                                 : make_content(table, type, nullptr, 0, chunk);
    svs__chunk_release(chunk);
    if (!content) return svs__no_memory(error);
    const svs_status status = svs__entry_replace(table, entry, content, error);
    svs__content_release(table, content);
    return status;
}

/// Putting back what was only peeked at would silently drop the fields that the peek skipped.
static svs_status check_whole_type(entry_table *table, slot_entry *entry, const svs_type *type,
                                   svs_error *error) {
    const svs_value probe = {.type = type,
                             .data = svs__allocate_zeroed(table->allocator, 1, type->size)};
    if (!probe.data) return svs__no_memory(error);
    svs__construct(probe);
    const svs_read_options options = {.allocator = table->allocator, .limits = *table->limits};
    const svs_status status = svs__entry_decode(table, entry, probe, &options, false, error);
    svs__destroy(probe, table->allocator);
    svs__release(table->allocator, probe.data);
    if (status != SVS_MISMATCH) return status;
    return svs_fail(error, SVS_MISUSE,
                    "was peeked at with this type, which leaves out some of its fields. Use "
                    "svs_amend to keep them, or SVS_REMOVED to drop them");
}

svs_status svs__entry_encode(entry_table *table, slot_entry *entry, svs_value value,
                             const changed_rows *changes, size_t change_count, svs_error *error) {
    entry_type *type = nullptr;
    TRY(entry_type_for(table, value.type, &type, error));
    if (entry->peeked_as == type->fingerprint)
        TRY(check_whole_type(table, entry, value.type, error));

    // The tracker runs ahead of the entry, so it goes back only once its chunk has been staged.
    chain_tracker tracker = entry->tracker;
    entry->tracker = (chain_tracker){.allocator = table->allocator};
    const encode_options options = {table->allocator, table->limits, &tracker, changes,
                                    change_count};
    byte_writer writer = svs__writer(&table->encoded);
    chunk_kind kind = CHUNK_BASE;
    svs_status status = svs__encode(value, &options, &writer, &kind, error);
    if (status == SVS_OK) status = svs__writer_finish(&writer, error);
    if (status == SVS_OK) status = stage_encoded(table, entry, type, kind, error);
    if (status != SVS_OK) svs__forget_chain(&tracker);
    entry->tracker = tracker;
    if (table->encoded.size > LARGEST_COPIED_CHUNK) svs_buffer_free(&table->encoded);
    return status;
}

// ---- From a journal -----------------------------------------------------------------------------

typedef struct entry_loader {
    entry_table *table;
    bool as_saved;
    hash_map type_of_chunk; ///< By address, so that a shared type is hashed once.
} entry_loader;

/// Null if out of memory.
static entry_type *loaded_entry_type(entry_loader *loader, journal_chunk *chunk) {
    const map_entry *known = svs__map_find(&loader->type_of_chunk, &chunk, sizeof(journal_chunk *));
    if (known) return known->pointer;

    const svs_span bytes = svs__chunk_bytes(chunk);
    const uint64_t fingerprint = svs__hash(bytes.data, bytes.size, 0);
    entry_type *type = find_entry_type(loader->table, fingerprint);
    if (!type) type = add_entry_type(loader->table, fingerprint, chunk);
    if (!type || type->chunk != chunk) return type;
    bool added = false;
    map_entry *place =
        svs__map_insert(&loader->type_of_chunk, &type->chunk, sizeof(journal_chunk *), &added);
    if (!place) return nullptr;
    place->pointer = type;
    return type;
}

static svs_status load_entry(void *context, const journal_entry *stored, svs_error *error) {
    entry_loader *loader = context;
    entry_table *table = loader->table;
    if (stored->chunk_count == 0 || !*stored->name)
        return svs_fail(error, SVS_DAMAGED, "an entry has no key or no type");
    slot_entry *entry = nullptr;
    TRY(svs__entry_place(table, stored->name, &entry, error));
    entry_type *type = loaded_entry_type(loader, stored->chunks[0]);
    entry_content *content =
        type ? make_content(table, type, stored->chunks + 1, stored->chunk_count - 1, nullptr)
             : nullptr;
    if (!content) return svs__no_memory(error);
    if (loader->as_saved) {
        entry->content = content;
        entry->sealed = svs__content_hold(content);
        return SVS_OK;
    }
    const svs_status status = svs__entry_replace(table, entry, content, error);
    svs__content_release(table, content);
    return status;
}

svs_status svs__entries_load(entry_table *table, journal *source, uint64_t generation,
                             bool as_saved, svs_error *error) {
    const size_t expected = svs__journal_entry_count(source);
    if (!svs__map_reserve(&table->by_key, expected) ||
        !LIST_RESERVE(table->allocator, &table->all, expected))
        return svs__no_memory(error);
    entry_loader loader = {table, as_saved, {.allocator = table->allocator}};
    const svs_status status = svs__journal_entries(source, generation, load_entry, &loader, error);
    svs__map_free(&loader.type_of_chunk);
    return status;
}

// ---- Reading ------------------------------------------------------------------------------------

static svs_status stored_chain(const entry_content *content, svs_span chain[static LONGEST_CHAIN],
                               stored_value *stored, svs_error *error) {
    const size_t count = content->chunk_count - 1;
    if (count == 0 || count > LONGEST_CHAIN)
        return svs_fail(error, SVS_DAMAGED, "has %zu chunks of data", count);
    for (size_t i = 0; i < count; i++) chain[i] = svs__chunk_bytes(content->chunks[1 + i]);
    *stored = (stored_value){.chunks = chain, .chunk_count = count};
    return SVS_OK;
}

svs_status svs__entry_schema(const entry_table *table, const slot_entry *entry, svs_schema **schema,
                             svs_error *error) {
    load_budget budget = svs__budget(table->limits);
    return svs__read_type(svs__chunk_bytes(entry->content->type->chunk), table->allocator, &budget,
                          schema, error);
}

svs_status svs__entry_decode(entry_table *table, slot_entry *entry, svs_value out,
                             const svs_read_options *options, bool track, svs_error *error) {
    uint64_t fingerprint = 0;
    TRY(svs__fingerprint(out.type, table->allocator, &fingerprint, error));
    svs_span chain[LONGEST_CHAIN];
    stored_value stored;
    TRY(stored_chain(entry->content, chain, &stored, error));

    entry_type *type = entry->content->type;
    if (type->fingerprint != fingerprint) {
        if (options->subset) entry->peeked_as = fingerprint;
        if (!type->schema) TRY(svs__entry_schema(table, entry, &type->schema, error));
        stored.type = svs_schema_root(type->schema);
    } else if (track) {
        stored.tracker = &entry->tracker;
    }
    return svs__fill(out, options, svs__decode, &stored, error);
}

svs_status svs__entry_document(const entry_table *table, const slot_entry *entry,
                               svs_document **document, svs_error *error) {
    svs_span chain[LONGEST_CHAIN];
    stored_value stored;
    TRY(stored_chain(entry->content, chain, &stored, error));
    svs_schema *schema = nullptr;
    TRY(svs__entry_schema(table, entry, &schema, error));
    const svs_read_options options = {.allocator = table->allocator, .limits = *table->limits};
    return svs__fill_document(schema, &options, svs__decode, &stored, document, error);
}
