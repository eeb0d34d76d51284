// The table of entries: finding them, changing them, and undoing that.
#include "save/entries.h"

#include "base/error.h"

#include <stdlib.h>

bool svs__entries_start(entry_table *table, const svs_allocator *allocator,
                        const svs_limits *limits) {
    *table = (entry_table){.allocator = allocator,
                           .limits = limits,
                           .arena = svs_arena_create(allocator),
                           .by_key = {.allocator = allocator},
                           .types = {.allocator = allocator},
                           .epoch = 1,
                           .encoded = {.allocator = *allocator}};
    return table->arena != nullptr;
}

void svs__entries_free(entry_table *table) {
    for (size_t i = 0; i < table->undo.count; i++)
        svs__content_release(table, table->undo.items[i].content);
    for (size_t i = 0; i < table->all.count; i++) {
        slot_entry *entry = table->all.items[i];
        svs__content_release(table, entry->content);
        svs__content_release(table, entry->sealed);
        svs__forget_chain(&entry->tracker);
    }
    for (size_t i = 0; i < table->types.capacity; i++) {
        if (!table->types.entries[i].key) continue;
        const entry_type *type = table->types.entries[i].pointer;
        svs__chunk_release(type->chunk);
        svs_schema_destroy(type->schema);
    }
    svs__map_free(&table->by_key);
    svs__map_free(&table->types);
    svs__release(table->allocator, table->all.items);
    svs__release(table->allocator, table->undo.items);
    svs_buffer_free(&table->encoded);
    svs_arena_destroy(table->arena);
}

entry_content *svs__content_hold(entry_content *content) {
    if (content) content->references++;
    return content;
}

void svs__content_release(const entry_table *table, entry_content *content) {
    if (!content || --content->references > 0) return;
    for (size_t i = 0; i < content->chunk_count; i++) svs__chunk_release(content->chunks[i]);
    svs__release(table->allocator, content);
}

// ---- Keys ---------------------------------------------------------------------------------------

slot_entry *svs__entry_find(const entry_table *table, const char *key) {
    const map_entry *found = key ? svs__map_find(&table->by_key, key, strlen(key)) : nullptr;
    slot_entry *entry = found ? found->pointer : nullptr;
    return entry && entry->content ? entry : nullptr;
}

svs_status svs__entry_place(entry_table *table, const char *key, slot_entry **entry,
                            svs_error *error) {
    if (!key || !*key) return svs_fail(error, SVS_MISUSE, "an entry needs a key");
    const size_t size = strlen(key);
    bool added = false;
    map_entry *place = svs__map_insert(&table->by_key, key, size, &added);
    if (!place) return svs__no_memory(error);
    if (added) {
        slot_entry *fresh =
            svs__allocate(svs_arena_allocator(table->arena), sizeof *fresh + size + 1);
        if (!fresh || !LIST_PUSH(table->allocator, &table->all, fresh)) {
            svs__map_remove(&table->by_key, place);
            return svs__no_memory(error);
        }
        *fresh = (slot_entry){.tracker = {.allocator = table->allocator}};
        place->key = memcpy(fresh->key, key, size + 1);
        place->pointer = fresh;
        const size_t before = table->all.count - 1;
        if (table->sorted_count == before &&
            (before == 0 || strcmp(table->all.items[before - 1]->key, key) < 0))
            table->sorted_count++;
    }
    *entry = place->pointer;
    return SVS_OK;
}

/// The place of the first sorted entry whose key is not before `key`.
static size_t first_entry_from(const entry_table *table, const char *key) {
    size_t low = 0, high = table->sorted_count;
    while (low < high) {
        const size_t middle = low + ((high - low) / 2);
        if (strcmp(table->all.items[middle]->key, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int compare_entry_keys(const void *a, const void *b) {
    return strcmp((*(slot_entry *const *)a)->key, (*(slot_entry *const *)b)->key);
}

/// A step that adds a key in each turn of its loop must not pay for a whole sort each time.
static void sort_entries(entry_table *table) {
    enum { FEW_NEW_KEYS = 64 };
    slot_entry **all = table->all.items;
    if (table->all.count - table->sorted_count > FEW_NEW_KEYS) {
        qsort(all, table->all.count, sizeof(slot_entry *), compare_entry_keys);
        table->sorted_count = table->all.count;
    }
    for (; table->sorted_count < table->all.count; table->sorted_count++) {
        slot_entry *entry = all[table->sorted_count];
        const size_t at = first_entry_from(table, entry->key);
        memmove(all + at + 1, all + at, (table->sorted_count - at) * sizeof(slot_entry *));
        all[at] = entry;
    }
}

slot_entry *svs__entry_after(entry_table *table, const char *prefix, const char *after) {
    sort_entries(table);
    if (!prefix) prefix = "";
    const size_t prefix_size = strlen(prefix);
    const char *from = after && strcmp(after, prefix) > 0 ? after : prefix;
    for (size_t i = first_entry_from(table, from); i < table->all.count; i++) {
        slot_entry *entry = table->all.items[i];
        if (strncmp(entry->key, prefix, prefix_size) != 0) break;
        if (entry->content && !(after && strcmp(entry->key, after) == 0)) return entry;
    }
    return nullptr;
}

// ---- Changes ------------------------------------------------------------------------------------

void svs__entry_mark_dirty(entry_table *table, slot_entry *entry) {
    table->changed = true;
    if (entry->dirty) return;
    entry->dirty = true;
    entry->next_dirty = table->dirty;
    table->dirty = entry;
    table->dirty_count++;
}

slot_entry *svs__entry_take_dirty(entry_table *table) {
    slot_entry *entry = table->dirty;
    if (!entry) return nullptr;
    table->dirty = entry->next_dirty;
    table->dirty_count--;
    entry->dirty = false;
    return entry;
}

/// Takes the caller's reference to `content`.
static void set_entry_content(const entry_table *table, slot_entry *entry, entry_content *content) {
    svs__content_release(table, entry->content);
    entry->content = content;
    entry->peeked_as = 0;
    svs__forget_chain(&entry->tracker);
}

svs_status svs__entry_replace(entry_table *table, slot_entry *entry, entry_content *content,
                              svs_error *error) {
    if (content == entry->content) return SVS_OK;
    if (table->open_groups) {
        const entry_undo undo = {entry, entry->content, entry->failed_read};
        if (!LIST_PUSH(table->allocator, &table->undo, undo)) return svs__no_memory(error);
        svs__content_hold(undo.content);
    }
    set_entry_content(table, entry, svs__content_hold(content));
    entry->failed_read = READ_NONE;
    svs__entry_mark_dirty(table, entry);
    return SVS_OK;
}

svs_status svs__entries_clear(entry_table *table, svs_error *error) {
    for (size_t i = 0; i < table->all.count; i++)
        TRY(svs__entry_replace(table, table->all.items[i], nullptr, error));
    return SVS_OK;
}

// The entries stay dirty: a save that failed late may have put their changes in the journal.
void svs__entries_revert(entry_table *table) {
    for (slot_entry *entry = table->dirty; entry; entry = entry->next_dirty)
        if (entry->content != entry->sealed)
            set_entry_content(table, entry, svs__content_hold(entry->sealed));
    table->changed = false;
}

void svs__entries_settle(entry_table *table) {
    for (slot_entry *entry = table->dirty; entry; entry = entry->next_dirty) {
        svs__content_release(table, entry->sealed);
        entry->sealed = svs__content_hold(entry->content);
    }
}

size_t svs__entries_begin_group(entry_table *table) {
    table->open_groups++;
    return table->undo.count;
}

void svs__entries_end_group(entry_table *table, size_t group, bool keep) {
    table->open_groups--;
    if (keep && table->open_groups) return;
    while (table->undo.count > group) {
        const entry_undo undo = table->undo.items[--table->undo.count];
        if (keep) {
            svs__content_release(table, undo.content);
        } else {
            set_entry_content(table, undo.entry, undo.content);
            undo.entry->failed_read = undo.failed_read;
        }
    }
}
