// A slot's entries in memory, already encoded. An entry's first chunk is its type, which entries
// share; the others are the codec's chain.
#pragma once

#include "base/map.h"
#include "codec/codec.h"
#include "journal/journal.h"

typedef struct entry_type {
    uint64_t fingerprint;
    journal_chunk *chunk;
    svs_schema *schema; ///< Null until a read needs it.
} entry_type;

/// One value of an entry. It never changes, so a job may read the chunks while it holds a
/// reference.
typedef struct entry_content {
    size_t references;
    entry_type *type;
    size_t chunk_count;
    journal_chunk *chunks[];
} entry_content;

/// Why an entry may not be overwritten. A read clears only a failure of its own rank or below, so
/// that a look at one field does not stand for a load.
typedef enum read_rank : uint8_t { READ_NONE, READ_LOOK, READ_LOAD } read_rank;

/// It lasts until the table is freed, even if the entry is removed.
typedef struct slot_entry {
    entry_content *content; ///< Null if the entry is absent.
    entry_content *sealed;  ///< As of the last save that was started: what a revert goes back to.
    chain_tracker tracker;
    uint64_t peeked_as; ///< The fingerprint of the type that last read `content` in part, or 0.
    struct slot_entry *next_dirty;
    bool dirty; ///< The next commit must write it.
    read_rank failed_read;
    uint32_t known_in; ///< The last `epoch` in which the game loaded or put it.
    uint32_t bound_at; ///< Its place among the bound values, from 1; or 0.
    char key[];
} slot_entry;

typedef struct entry_undo {
    slot_entry *entry;
    entry_content *content;
    read_rank failed_read;
} entry_undo;

typedef struct entry_table {
    const svs_allocator *allocator;
    const svs_limits *limits;
    svs_arena *arena;
    hash_map by_key;
    hash_map types; ///< By fingerprint.
    LIST_OF(slot_entry *) all;
    size_t sorted_count; ///< How many of `all` are in the order of their keys.
    slot_entry *dirty;
    size_t dirty_count;
    bool changed;   ///< Since the last save was started.
    uint32_t epoch; ///< Rises when the entries are replaced behind the game's back.
    size_t open_groups;
    LIST_OF(entry_undo) undo;
    svs_buffer encoded; ///< Kept for the next put.
} entry_table;

/// False if out of memory; the table can be freed either way.
[[nodiscard]] bool svs__entries_start(entry_table *table, const svs_allocator *allocator,
                                      const svs_limits *limits);
void svs__entries_free(entry_table *table);

/// Null unless the entry is present.
slot_entry *svs__entry_find(const entry_table *table, const char *key);
/// Finds or makes the place for an entry, which may be absent.
[[nodiscard]] svs_status svs__entry_place(entry_table *table, const char *key, slot_entry **entry,
                                          svs_error *error);
/// As svs_next_key.
slot_entry *svs__entry_after(entry_table *table, const char *prefix, const char *after);

entry_content *svs__content_hold(entry_content *content);
void svs__content_release(const entry_table *table, entry_content *content);

// ---- Changes ------------------------------------------------------------------------------------

void svs__entry_mark_dirty(entry_table *table, slot_entry *entry);
/// Takes any dirty entry off the list; null if there is none.
slot_entry *svs__entry_take_dirty(entry_table *table);

/// Each of these changes nothing if it fails.
[[nodiscard]] svs_status svs__entry_encode(entry_table *table, slot_entry *entry, svs_value value,
                                           const changed_rows *changes, size_t change_count,
                                           svs_error *error);
/// Gives the entry a reference to `content`, or removes it if that is null.
[[nodiscard]] svs_status svs__entry_replace(entry_table *table, slot_entry *entry,
                                            entry_content *content, svs_error *error);

/// These two may fail part of the way, so call them inside a group.
[[nodiscard]] svs_status svs__entries_clear(entry_table *table, svs_error *error);
/// Adds the entries of a generation. With `as_saved` they are what the slot's files hold, and not
/// changes.
[[nodiscard]] svs_status svs__entries_load(entry_table *table, journal *source, uint64_t generation,
                                           bool as_saved, svs_error *error);

void svs__entries_revert(entry_table *table);
/// Makes the entries as they are now what a revert goes back to. They stay dirty.
void svs__entries_settle(entry_table *table);

size_t svs__entries_begin_group(entry_table *table);
void svs__entries_end_group(entry_table *table, size_t group, bool keep);

// ---- Reading ------------------------------------------------------------------------------------

/// With `track`, the next put of the entry can be a patch.
[[nodiscard]] svs_status svs__entry_decode(entry_table *table, slot_entry *entry, svs_value out,
                                           const svs_read_options *options, bool track,
                                           svs_error *error);
[[nodiscard]] svs_status svs__entry_schema(const entry_table *table, const slot_entry *entry,
                                           svs_schema **schema, svs_error *error);
[[nodiscard]] svs_status svs__entry_document(const entry_table *table, const slot_entry *entry,
                                             svs_document **document, svs_error *error);
