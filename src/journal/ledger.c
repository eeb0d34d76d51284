#include "journal/ledger.h"

#include "base/error.h"

#include <stdlib.h>

// Small limits are meant for values, and must not refuse the few entries that hold them.
enum { LEAST_OVERHEAD_LIMIT = 16 << 20 };

enum { SMALL_VERSION_SIZE = 112 };

slot_ledger svs__ledger(const svs_allocator *allocator, uint64_t limit) {
    return (slot_ledger){.allocator = allocator,
                         .limit = limit > LEAST_OVERHEAD_LIMIT ? limit : LEAST_OVERHEAD_LIMIT,
                         .entries = {.allocator = allocator},
                         .chunks = {.allocator = allocator, .guests = {.allocator = allocator}}};
}

kept_generation *svs__newest_generation(const slot_ledger *ledger) {
    const size_t count = ledger->generations.count;
    return count ? &ledger->generations.items[count - 1] : nullptr;
}

// ---- Versions -----------------------------------------------------------------------------------

static size_t version_size(size_t name_size, size_t chunk_count) {
    return sizeof(entry_version) + (chunk_count * sizeof(void *)) + name_size + 1;
}

static size_t version_stored_size(size_t name_size, size_t chunk_count) {
    return name_size + 2 + (3 * chunk_count);
}

static void end_life(slot_ledger *ledger, entry_version *version, uint64_t generation) {
    version->died = generation;
    for (size_t i = 0; i < version->chunk_count; i++)
        svs__end_live_use(&ledger->chunks, version->chunks[i]);
}

static void destroy_version(slot_ledger *ledger, entry_version *version) {
    const size_t name_size = strlen(version->name);
    const size_t size = version_size(name_size, version->chunk_count);
    ledger->overhead -= size;
    ledger->stored_size -= version_stored_size(name_size, version->chunk_count);
    for (size_t i = 0; i < version->chunk_count; i++)
        svs__end_use(&ledger->chunks, version->chunks[i]);
    if (size <= SMALL_VERSION_SIZE) {
        svs__pool_give(&ledger->small_versions, version);
    } else {
        svs__release(ledger->allocator, version);
    }
}

static entry_version *create_version(slot_ledger *ledger, svs_span name, held_chunk *const *chunks,
                                     size_t count) {
    const size_t size = version_size(name.size, count);
    entry_version *version =
        size <= SMALL_VERSION_SIZE
            ? svs__pool_take(&ledger->chunks, &ledger->small_versions, SMALL_VERSION_SIZE)
            : svs__allocate(ledger->allocator, size);
    if (!version) return nullptr;
    char *own_name = (char *)(version->chunks + count);
    memcpy(own_name, name.data, name.size);
    own_name[name.size] = '\0';
    *version = (entry_version){.died = UINT64_MAX, .name = own_name, .chunk_count = count};
    for (size_t i = 0; i < count; i++) {
        version->chunks[i] = chunks[i];
        chunks[i]->uses++;
        chunks[i]->live_uses++;
    }
    ledger->overhead += size;
    ledger->stored_size += version_stored_size(name.size, count);
    return version;
}

// Hands each version of a list to `heir` (which may be null) if it has that version too.
static void pass_on(slot_ledger *ledger, entry_version *versions, kept_generation *heir) {
    for (entry_version *next; versions; versions = next) {
        next = versions->next;
        if (heir && versions->born <= heir->about.id.generation) {
            versions->next = heir->replaced;
            heir->replaced = versions;
        } else {
            destroy_version(ledger, versions);
        }
    }
}

static void drop_generation(slot_ledger *ledger, kept_generation *generation,
                            kept_generation *heir) {
    pass_on(ledger, generation->replaced, heir);
    if (!generation->about.summary.data) return;
    ledger->stored_size -= sizeof(commit_header) + generation->about.summary.size;
    svs__release(ledger->allocator, generation->about.summary.data);
}

void svs__ledger_free(slot_ledger *ledger) {
    for (size_t i = 0; i < ledger->generations.count; i++) {
        drop_generation(ledger, &ledger->generations.items[i], nullptr);
    }
    pass_on(ledger, ledger->newest, nullptr);
    svs__map_free(&ledger->entries);
    svs__holdings_free(&ledger->chunks);
    svs__release(ledger->allocator, ledger->generations.items);
    *ledger = svs__ledger(ledger->allocator, ledger->limit);
}

// ---- Commits ------------------------------------------------------------------------------------

svs_status svs__stage_start(slot_ledger *ledger, staged_commit *staged, const commit_header *header,
                            svs_span summary, svs_error *error) {
    if (ledger->generations.count >= MOST_GENERATIONS) {
        return svs_fail(error, SVS_TOO_LARGE, "a slot keeps at most %d generations; unpin some",
                        MOST_GENERATIONS);
    }
    if (!LIST_RESERVE(ledger->allocator, &ledger->generations, 1)) return svs__no_memory(error);
    summary.data = svs__copy_bytes(ledger->allocator, summary.data, summary.size);
    if (!summary.data) return svs__no_memory(error);
    staged->generation =
        (kept_generation){.about = svs__describe_commit(header), .parent = header->parent};
    staged->generation.about.summary = summary;
    staged->flags = header->flags;
    ledger->stored_size += sizeof(commit_header) + summary.size;
    ledger->stagings++;
    return SVS_OK;
}

static bool has_chunks(const entry_version *version, held_chunk *const *chunks, size_t count) {
    if (!version) return count == 0;
    return version->chunk_count == count &&
           memcmp((const void *)version->chunks, (const void *)chunks, count * sizeof(void *)) == 0;
}

static svs_status add_change(slot_ledger *ledger, staged_commit *staged, svs_span name,
                             held_chunk *const *chunks, size_t count, svs_error *error) {
    if (ledger->overhead + version_size(name.size, count) > ledger->limit) {
        return svs_fail(error, SVS_TOO_LARGE,
                        "the slot has too many entries for its limit; raise limits.bytes");
    }
    if (!svs__map_reserve(&ledger->entries, staged->change_count + 1)) return svs__no_memory(error);
    entry_version *version = create_version(ledger, name, chunks, count);
    if (!version) return svs__no_memory(error);
    version->born = staged->generation.about.id.generation;
    *(staged->changes ? &staged->last_change->next : &staged->changes) = version;
    staged->last_change = version;
    staged->change_count++;
    return SVS_OK;
}

svs_status svs__stage_change(slot_ledger *ledger, staged_commit *staged, svs_span name,
                             held_chunk *const *chunks, size_t count, svs_error *error) {
    const map_entry *entry = svs__map_find(&ledger->entries, name.data, name.size);
    entry_version *newest = entry ? entry->pointer : nullptr;
    if (newest) newest->mentioned = ledger->stagings;
    if (has_chunks(newest, chunks, count)) return SVS_OK;
    return add_change(ledger, staged, name, chunks, count, error);
}

svs_status svs__stage_removal_of_others(slot_ledger *ledger, staged_commit *staged,
                                        svs_error *error) {
    for (const entry_version *version = ledger->newest; version; version = version->next) {
        if (version->mentioned == ledger->stagings) continue;
        TRY(add_change(ledger, staged, (svs_span){version->name, strlen(version->name)}, nullptr, 0,
                       error));
    }
    return SVS_OK;
}

void svs__stage_discard(slot_ledger *ledger, staged_commit *staged) {
    for (entry_version *change = staged->changes; change; change = change->next)
        end_life(ledger, change, 0);
    pass_on(ledger, staged->changes, nullptr);
    drop_generation(ledger, &staged->generation, nullptr);
}

static void retire_version(slot_ledger *ledger, entry_version *old, uint64_t now) {
    *(old->previous ? &old->previous->next : &ledger->newest) = old->next;
    if (old->next) old->next->previous = old->previous;
    old->next = nullptr;
    end_life(ledger, old, now);
    pass_on(ledger, old, svs__newest_generation(ledger));
}

static void apply_change(slot_ledger *ledger, entry_version *change) {
    bool added; // Staging reserved the room.
    map_entry *entry =
        svs__map_insert(&ledger->entries, change->name, strlen(change->name), &added);
    if (!added) retire_version(ledger, entry->pointer, change->born);
    if (change->chunk_count == 0) {
        svs__map_remove(&ledger->entries, entry);
        destroy_version(ledger, change);
        return;
    }
    entry->key = change->name;
    entry->pointer = change;
    change->next = ledger->newest;
    if (change->next) change->next->previous = change;
    ledger->newest = change;
}

bool svs__is_retained(const slot_ledger *ledger, size_t index, size_t keep) {
    const kept_generation *all = ledger->generations.items;
    const size_t count = ledger->generations.count;
    const journal_generation *about = &all[index].about;
    if (all[index].lost) return false;
    if (count - index <= keep || about->pinned || about->before_new_game) return true;
    if (!about->stable) return false;
    while (++index < count) {
        if (all[index].about.stable) return false;
    }
    return true;
}

void svs__drop_unretained(slot_ledger *ledger, uint32_t keep) {
    kept_generation *all = ledger->generations.items;
    size_t kept = 0;
    for (size_t i = 0; i < ledger->generations.count; i++) {
        if (svs__is_retained(ledger, i, keep)) {
            all[kept++] = all[i];
        } else {
            drop_generation(ledger, &all[i], kept ? &all[kept - 1] : nullptr);
        }
    }
    ledger->generations.count = kept;
}

static bool uses_lost_blob(const entry_version *version) {
    for (size_t i = 0; i < version->chunk_count; i++) {
        if (version->chunks[i]->places && version->chunks[i]->places->lost) return true;
    }
    return false;
}

// The newest generation is always in memory, so only replaced versions can have lost anything.
size_t svs__drop_lost(slot_ledger *ledger) {
    kept_generation *all = ledger->generations.items;
    const size_t count = ledger->generations.count;
    for (size_t i = 0; i < count; i++) {
        for (const entry_version *version = all[i].replaced; version; version = version->next) {
            if (!uses_lost_blob(version)) continue;
            for (size_t k = i + 1; k-- > 0 && all[k].about.id.generation >= version->born;)
                all[k].lost = true;
        }
    }
    svs__drop_unretained(ledger, MOST_GENERATIONS);
    return count - ledger->generations.count;
}

void svs__stage_apply(slot_ledger *ledger, staged_commit *staged, uint32_t keep) {
    for (entry_version *change = staged->changes, *next; change; change = next) {
        next = change->next;
        apply_change(ledger, change);
    }
    kept_generation *parent = svs__newest_generation(ledger);
    if (parent && (staged->flags & COMMIT_PINS_PARENT)) parent->about.pinned = true;
    if (staged->flags & COMMIT_BACKS_UP_PARENT) {
        for (size_t i = 0; i < ledger->generations.count; i++) {
            kept_generation *generation = &ledger->generations.items[i];
            generation->about.before_new_game = generation == parent;
        }
    }
    ledger->generations.items[ledger->generations.count++] = staged->generation;
    svs__drop_unretained(ledger, keep);
}

// ---- Listing ------------------------------------------------------------------------------------

static int compare_versions(const void *first, const void *second) {
    const entry_version *a = *(entry_version *const *)first;
    const entry_version *b = *(entry_version *const *)second;
    const int order = strcmp(a->name, b->name);
    return order ? order : (a->born > b->born) - (a->born < b->born);
}

static bool list_some(const slot_ledger *ledger, entry_version *version, uint64_t first,
                      uint64_t last, version_list *versions) {
    for (; version; version = version->next) {
        if (version->born > last || version->died <= first) continue;
        if (!LIST_PUSH(ledger->allocator, versions, version)) return false;
    }
    return true;
}

bool svs__list_versions(const slot_ledger *ledger, uint64_t first, uint64_t last,
                        version_list *versions) {
    if (!list_some(ledger, ledger->newest, first, last, versions)) return false;
    for (size_t i = 0; i < ledger->generations.count; i++) {
        if (ledger->generations.items[i].about.id.generation < first) continue;
        entry_version *replaced = ledger->generations.items[i].replaced;
        if (!list_some(ledger, replaced, first, last, versions)) return false;
    }
    return true;
}

void svs__sort_versions(version_list *versions) {
    if (versions->count == 0) return;
    qsort((void *)versions->items, versions->count, sizeof(void *), compare_versions);
}
