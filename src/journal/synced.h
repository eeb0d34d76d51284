// What a store and its slots owe to cloud sync.
#pragma once

#include "journal/journal.h"

#define SYNC_STATE_SUFFIX ".sync"
#define SYNC_GUARD_SUFFIX ".sync.lock"

/// What a store lends to a sync.
struct svs_storage {
    journal_options journal;
    svs_jobs jobs;
    uint32_t version; ///< Of the game; 0 for a tool that takes any.
    bool read_only;
};

/// Takes the slot's lock. Sync holds the guard lock around its own short use of a slot, and this
/// waits for that, so that a game is never told that its own sync is another process. `for_sync`
/// says that the caller is that sync.
[[nodiscard]] svs_status svs__lock_slot(const svs_backend *backend, const char *file, bool for_sync,
                                        void **lock, svs_error *error);
