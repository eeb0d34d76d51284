// Which commits a commit descends from. This alone orders saves; clocks never do.
#pragma once

#include "base/memory.h"

enum { MOST_ANCESTOR_RUNS = 1024 };

/// A run is an unbroken line of commits by one writer. Generations count from 1.
typedef struct commit_id {
    uint8_t run[16];
    uint64_t generation;
} commit_id;

/// Zeroed, it is that of a slot with no save, which every other is ahead of.
typedef struct commit_lineage {
    commit_id head;
    LIST_OF(commit_id) runs; ///< The last commit of each run that the head descends from, or is.
} commit_lineage;

typedef enum lineage_order : uint8_t {
    LINEAGE_SAME,
    LINEAGE_AHEAD,
    LINEAGE_BEHIND,
    LINEAGE_DIVERGED, ///< Also when the common past is too old to be known.
} lineage_order;

bool svs__same_commit(commit_id a, commit_id b);
/// Whether `id` is the head or one of its ancestors.
bool svs__lineage_includes(const commit_lineage *lineage, commit_id id);
/// How `a` stands to `b`: LINEAGE_AHEAD if it descends from it.
lineage_order svs__lineage_compare(const commit_lineage *a, const commit_lineage *b);

/// Records an ancestor and leaves the head alone. Past MOST_ANCESTOR_RUNS the oldest run is
/// forgotten. False if out of memory.
[[nodiscard]] bool svs__lineage_add(commit_lineage *lineage, commit_id id,
                                    const svs_allocator *allocator);
void svs__lineage_free(commit_lineage *lineage, const svs_allocator *allocator);
