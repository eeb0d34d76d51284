// What this device remembers about one slot between passes, in NAME.sav.sync. Losing it costs a
// download, and can bring a deleted slot back; it never costs a save.
#pragma once

#include "journal/synced.h"
#include "sync/cloud.h"

#define SYNC_TEMPORARY_SUFFIX ".sync.tmp"

/// What the cloud's object holds while it has this tag.
typedef struct cloud_save {
    cloud_tag tag;
    commit_lineage lineage; ///< Zeroed if there is no object.
    uint32_t version;
    bool encrypted;
    bool deleted;        ///< It is a tombstone.
    uint64_t refused_in; ///< The session whose keys did not fit it. The next may have others.
} cloud_save;

typedef struct sync_state {
    cloud_save cloud;
    commit_id held;  ///< This device's head when it was last seen, not counting a deleted one.
    commit_id kept;  ///< The cloud's head that was last kept here as a conflict.
    uint64_t stored; ///< The file's checksum, so that it is written only when it changes.
} sync_state;

/// Fills a zeroed state. One that is absent or damaged stays zeroed.
[[nodiscard]] svs_status svs__sync_state_load(const journal_options *options, const char *file,
                                              sync_state *state, svs_error *error);
[[nodiscard]] svs_status svs__sync_state_store(const journal_options *options, const char *file,
                                               sync_state *state, svs_error *error);
void svs__sync_state_free(sync_state *state, const svs_allocator *allocator);
