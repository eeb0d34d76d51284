// The kept generations of a slot, in memory. Each version of an entry exists once, for as long as
// some kept generation has it, so a commit costs only what it changes.
#pragma once

#include "journal/held.h"

/// An entry as it was from generation `born` until just before `died`.
typedef struct entry_version {
    struct entry_version *next; ///< In a list of changes, of newest versions or of replaced ones.
    struct entry_version *previous; ///< Among the newest.
    uint64_t born;
    uint64_t died;
    uint64_t mentioned; ///< The last staging that named this entry.
    const char *name;
    size_t chunk_count; ///< 0 in a change that removes the entry.
    held_chunk *chunks[];
} entry_version;

typedef struct kept_generation {
    journal_generation about;
    commit_id parent;
    bool lost;               ///< One of its blobs is damaged in both files.
    entry_version *replaced; ///< The versions that it has and the next kept generation has not.
} kept_generation;

/// A commit that has all the memory it needs, so that nothing can fail once it is on the disk.
typedef struct staged_commit {
    kept_generation generation; ///< Owns its summary.
    uint32_t flags;
    entry_version *changes;
    entry_version *last_change;
    size_t change_count;
} staged_commit;

typedef struct slot_ledger {
    const svs_allocator *allocator;
    uint64_t limit;   ///< For `overhead`.
    hash_map entries; ///< From a name to its newest entry_version.
    /// The same, the last written first. Unlike the map's, this order goes through memory in a
    /// line.
    entry_version *newest;
    chunk_holdings chunks;
    block_pool small_versions;
    LIST_OF(kept_generation) generations; ///< Oldest first.
    uint64_t stored_size; ///< About what a rewritten file would take, besides the chunks.
    uint64_t overhead;    ///< The memory of the versions.
    uint64_t stagings;
} slot_ledger;

slot_ledger svs__ledger(const svs_allocator *allocator, uint64_t limit);
/// Leaves it empty and usable.
void svs__ledger_free(slot_ledger *ledger);

/// Starts a zeroed `staged`, which must be applied or discarded whatever happens.
[[nodiscard]] svs_status svs__stage_start(slot_ledger *ledger, staged_commit *staged,
                                          const commit_header *header, svs_span summary,
                                          svs_error *error);
/// A change that would change nothing is left out.
[[nodiscard]] svs_status svs__stage_change(slot_ledger *ledger, staged_commit *staged,
                                           svs_span name, held_chunk *const *chunks, size_t count,
                                           svs_error *error);
/// Removes each entry that no change has named.
[[nodiscard]] svs_status svs__stage_removal_of_others(slot_ledger *ledger, staged_commit *staged,
                                                      svs_error *error);
void svs__stage_discard(slot_ledger *ledger, staged_commit *staged);
/// Makes it the newest generation, and drops those that are no longer kept.
void svs__stage_apply(slot_ledger *ledger, staged_commit *staged, uint32_t keep);
void svs__drop_unretained(slot_ledger *ledger, uint32_t keep);

/// Null if there is none.
kept_generation *svs__newest_generation(const slot_ledger *ledger);
/// Whether a generation stays if only the last `keep` do for being recent.
bool svs__is_retained(const slot_ledger *ledger, size_t index, size_t keep);
/// Drops the generations that use a lost blob, and says how many.
size_t svs__drop_lost(slot_ledger *ledger);

typedef LIST_OF(entry_version *) version_list;

/// Fills an empty list with the versions that generations `first` to `last` have, in no order.
/// False if out of memory.
[[nodiscard]] bool svs__list_versions(const slot_ledger *ledger, uint64_t first, uint64_t last,
                                      version_list *versions);
/// By name, and then by age.
void svs__sort_versions(version_list *versions);
