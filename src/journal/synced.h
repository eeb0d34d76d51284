// What a slot owes to cloud sync: a record of its deletion, and a moment's patience while a
// download is put in place. A slot that sync has never looked at pays for neither.
#pragma once

#include "base/bytes.h"
#include "journal/journal.h"

#define SYNC_STATE_SUFFIX ".sync"
#define SYNC_GUARD_SUFFIX ".sync.lock"
#define TOMBSTONE_SUFFIX ".deleted"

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

/// Adds `lineage` to the slot's tombstone: the commits that were deleted under this name. Call it
/// with the lock held, before the files are removed or renamed.
[[nodiscard]] svs_status svs__note_deletion(const journal_options *options, const char *file,
                                            const commit_lineage *lineage, svs_error *error);

/// Adds the commits of `more` to `into`, whose head stays. False if out of memory.
[[nodiscard]] bool svs__lineage_join(commit_lineage *into, const commit_lineage *more,
                                     const svs_allocator *allocator);

// A record is a small file that ends in a checksum. Tombstones and sync's state are records.

void svs__record_write_lineage(byte_writer *writer, const commit_lineage *lineage);
/// Fills an empty lineage. Bad bytes set `reader->failed`. False if out of memory.
[[nodiscard]] bool svs__record_read_lineage(byte_reader *reader, commit_lineage *lineage,
                                            const svs_allocator *allocator);
[[nodiscard]] svs_status svs__record_finish(byte_writer *writer, svs_error *error);
/// A reader for what was written. It has failed already if the checksum is wrong.
byte_reader svs__record_reader(svs_span record);
/// An absent file leaves `record` empty.
[[nodiscard]] svs_status svs__record_load(const svs_backend *backend, const char *name,
                                          svs_buffer *record, svs_error *error);
[[nodiscard]] svs_status svs__record_store(const svs_backend *backend, const char *name,
                                           const svs_buffer *record, svs_error *error);

[[nodiscard]] svs_status svs__tombstone_encode(const commit_lineage *buried, svs_buffer *record,
                                               svs_error *error);
/// Fills an empty lineage. A damaged tombstone buries nothing, which errs on the side of keeping.
[[nodiscard]] svs_status svs__tombstone_decode(svs_span record, commit_lineage *buried,
                                               const svs_allocator *allocator, svs_error *error);
[[nodiscard]] svs_status svs__tombstone_load(const journal_options *options, const char *file,
                                             commit_lineage *buried, svs_error *error);
