// Syncing one slot. The cloud's object NAME.sav holds the bytes of a save or, once the slot is
// deleted, of its tombstone: a last, empty commit. So ancestry orders deletions as it does saves.
#pragma once

#include "sync/state.h"

#include <savestone/sync.h>

typedef struct slot_sync {
    const svs_storage *storage;
    cloud_link *cloud;
    const char *file;
    cloud_tag listed; ///< The object's tag, as last heard of.
    svs_sync_outcome outcome;

    bool listing_is_stale; ///< A write found that the object has changed.
    sync_state state;
    svs_buffer download; ///< The content of `state.cloud`, if this pass has fetched it.
    bool cloud_damaged;  ///< Then `download` holds the bad bytes, and `state.cloud` nothing.
    journal *local;      ///< The save or else the tombstone, opened without the lock. May be null.
    bool guarded;        ///< The guard and `locked` are held only while files here are changed.
    void *guard;
    journal *locked;
} slot_sync;

/// Fill in the members before `outcome`, and zero the rest. `error` must not be null.
[[nodiscard]] svs_status svs__sync_slot(slot_sync *s, svs_error *error);

/// The newest generation on this device; null if there is no save, or only a tombstone.
static inline const journal_generation *svs__local_save(const slot_sync *s) {
    return s->local && !svs__journal_history(s->local, 0)->deleted
               ? svs__journal_history(s->local, 0)
               : nullptr;
}

// Each step below gives SVS_CONFLICT if either side changed under it, and the slot starts again.

// ---- The cloud's side: remote.c -----------------------------------------------------------------

/// Fills `download`, and `state.cloud` from it.
[[nodiscard]] svs_status svs__download_save(slot_sync *s, svs_error *error);
/// Uploads `local`.
[[nodiscard]] svs_status svs__upload_save(slot_sync *s, svs_error *error);

// ---- This device's side: local.c ----------------------------------------------------------------

// These two give SVS_BUSY for a slot that is open, and leave it locked until svs__unlock_local.

/// Puts the cloud's save or tombstone in place of `local`.
[[nodiscard]] svs_status svs__install_download(slot_sync *s, svs_error *error);
/// Saves `local` again, as a commit that comes after the cloud's tombstone.
[[nodiscard]] svs_status svs__revive_local(slot_sync *s, svs_error *error);
void svs__unlock_local(slot_sync *s);

/// Keeps the cloud's save beside `local`. The slot may be open.
[[nodiscard]] svs_status svs__keep_download(slot_sync *s, svs_error *error);
/// Whether `local` has a conflict copy that is no part of `covered`.
[[nodiscard]] svs_status svs__find_conflict(slot_sync *s, const commit_lineage *covered,
                                            bool *found, svs_error *error);
