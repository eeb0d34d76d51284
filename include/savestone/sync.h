/// Cloud saves: keeps a store's slots in step with one player's place on a service. Ancestry alone
/// decides which save is newer, never a clock. See docs/sync.md.
///
///     svs_sync_options options = {.transport = svs_http_transport(http)};
///     svs_sync *sync = svs_sync_open(svs_store_storage(store), &options, &error);
///     svs_sync_start(sync);                               // at launch, and after each save
///
///     const svs_sync_result *result = svs_sync_poll(sync);            // once a frame
///     for (size_t i = 0; result && i < result->slot_count; i++)
///         if (result->slots[i].outcome == SVS_SYNC_CONFLICT) ask_player(result->slots[i].name);
///
/// A conflict is ended with svs_slot_conflicts and svs_slot_resolve, of <savestone/slots.h>. The
/// game may open, save and delete slots while a sync runs. A sync is for one thread at a time.
#ifndef SAVESTONE_SYNC_H
#define SAVESTONE_SYNC_H

#include <savestone/transport.h>

typedef struct svs_sync svs_sync;
/// A store's files, keys, version and threads. svs_store_storage gives it.
typedef struct svs_storage svs_storage;

typedef struct svs_sync_options {
    const svs_transport *transport; ///< Copied. Its context must outlast the sync.
    const void *reserved[4];
} svs_sync_options;

/// Makes no request. The work runs where the store's `jobs` say, beside the store's own; with
/// `no_threads`, svs_sync_poll does it and waits for the network.
SVS_CHECKED_API svs_sync *svs_sync_open(const svs_storage *storage, const svs_sync_options *options,
                                        svs_error *error);
/// Stops a pass that is under way, which harms nothing. Call it before closing the store. Accepts
/// null.
SVS_API void svs_sync_close(svs_sync *sync);

/// Starts a pass over all slots in the background. If one is under way, one more will follow it.
SVS_API void svs_sync_start(svs_sync *sync);

/// The numbers never change.
typedef enum svs_sync_outcome : int32_t {
    SVS_SYNC_UP_TO_DATE = 0,
    SVS_SYNC_PUSHED = 1,
    SVS_SYNC_PULLED = 2,
    /// Each side has progress that the other lacks. Both are now kept on this device, and the cloud
    /// is left as it is until the game resolves them.
    SVS_SYNC_CONFLICT = 3,
    SVS_SYNC_DELETED = 4, ///< A deletion was carried out, here or in the cloud.
    /// The cloud has a change for a slot that is open. Close the slot and sync again.
    SVS_SYNC_WAITING = 5,
    SVS_SYNC_FAILED = 6, ///< Neither side's save was harmed.
} svs_sync_outcome;

typedef struct svs_sync_slot {
    const char *name; ///< As the game knows it.
    const char *file; ///< In the store and in the cloud.
    svs_sync_outcome outcome;
    /// Why it failed, such as SVS_UNREACHABLE, SVS_NEWER or SVS_WRONG_KEY; otherwise SVS_OK.
    svs_status status;
    const char *message; ///< The failure as a line to show; otherwise "".
    const void *reserved[2];
} svs_sync_slot;

typedef struct svs_sync_result {
    /// SVS_OK, or the pass's first failure. SVS_UNREACHABLE is what being offline looks like: carry
    /// on, and start again later. SVS_UNSUPPORTED is a service that ignores conditional writes.
    svs_status status;
    const char *message;
    const svs_sync_slot *slots; ///< Sorted by name. None if the slots could not be listed.
    size_t slot_count;
    const void *reserved[2];
} svs_sync_result;

/// The result of a pass that has ended, once; otherwise null. It is valid until the next result.
SVS_API const svs_sync_result *svs_sync_poll(svs_sync *sync);
/// As svs_sync_poll, but waits. Null if no pass was started.
SVS_API const svs_sync_result *svs_sync_wait(svs_sync *sync);

typedef struct svs_sync_progress {
    uint32_t slots_done;
    uint32_t slot_count; ///< 0 until the slots are listed.
    uint64_t bytes_done; ///< Of the current transfer.
    uint64_t byte_count; ///< 0 if unknown.
} svs_sync_progress;

/// Whether a pass was started whose result has not been taken. `progress` may be null.
SVS_API bool svs_sync_busy(const svs_sync *sync, svs_sync_progress *progress);

#endif // layer: sync
