// The game's side of a sync: starting passes and handing over their results.
#include "base/budget.h"
#include "base/error.h"
#include "base/worker.h"
#include "sync/pass.h"

struct svs_sync {
    worker_task task; ///< First, so that the task can find the rest.
    worker *worker;
    sync_session session;
    /// The game may be reading one while a pass fills the other.
    pass_report reports[2];
    size_t filling;
    bool running;
    bool run_again;
};

static void run_sync_task(worker_task *task) {
    svs_sync *sync = (svs_sync *)task;
    svs__run_pass(&sync->session, &sync->reports[sync->filling]);
}

static svs_status check_sync_options(const svs_storage *storage, const svs_sync_options *options,
                                     svs_error *error) {
    const svs_transport *transport = options ? options->transport : nullptr;
    if (!storage) return svs_fail(error, SVS_MISUSE, "a sync needs an open store's storage");
    if (!transport || !transport->list || !transport->get || !transport->put)
        return svs_fail(error, SVS_MISUSE, "a sync needs a transport with list, get and put");
    if (storage->read_only) return svs_fail(error, SVS_MISUSE, "a read-only store cannot sync");
    if (storage->journal.backend->fetch)
        return svs_fail(error, SVS_UNSUPPORTED, "storage that answers later cannot be synced");
    return SVS_OK;
}

svs_sync *svs_sync_open(const svs_storage *storage, const svs_sync_options *options,
                        svs_error *error) {
    if (check_sync_options(storage, options, error) != SVS_OK) return nullptr;
    uint64_t session_id;
    if (svs__random(&session_id, sizeof session_id, error) != SVS_OK) return nullptr;
    svs_sync *sync = svs__allocate_zeroed(&storage->journal.allocator, 1, sizeof *sync);
    if (sync) {
        sync_session *session = &sync->session;
        session->storage = *storage;
        session->storage.journal.for_sync = true;
        // A tool can carry saves that it cannot read. A game must not take in what it cannot load.
        session->storage.journal.key_optional = storage->version == 0;
        session->cloud.transport = *options->transport;
        session->cloud.session = session_id | 1;
        session->cloud.size_limit = svs__budget(&storage->journal.limits).limits.bytes;
        const svs_allocator *allocator = &session->storage.journal.allocator;
        sync->task.run = run_sync_task;
        sync->worker = svs__worker_create(&session->storage.jobs, allocator);
        sync->reports[0].arena = svs_arena_create(allocator);
        sync->reports[1].arena = svs_arena_create(allocator);
        if (sync->worker && sync->reports[0].arena && sync->reports[1].arena) return sync;
    }
    svs_sync_close(sync);
    svs__no_memory(error);
    return nullptr;
}

void svs_sync_close(svs_sync *sync) {
    if (!sync) return;
    const svs_allocator allocator = sync->session.storage.journal.allocator;
    sync->session.cloud.stopping = true;
    if (sync->running) svs__worker_take(sync->worker, true);
    if (sync->worker) svs__worker_destroy(sync->worker);
    svs_arena_destroy(sync->reports[0].arena);
    svs_arena_destroy(sync->reports[1].arena);
    svs__release(&allocator, sync);
}

void svs_sync_start(svs_sync *sync) {
    if (!sync) return;
    sync->run_again = sync->running;
    if (sync->running) return;
    sync->running = true;
    sync->session.slots_done = 0;
    sync->session.slot_count = 0;
    svs__worker_submit(sync->worker, &sync->task);
}

static const svs_sync_result *take_sync_result(svs_sync *sync, bool wait) {
    if (!sync || !sync->running || !svs__worker_take(sync->worker, wait)) return nullptr;
    const svs_sync_result *result = &sync->reports[sync->filling].result;
    sync->filling ^= 1;
    sync->running = false;
    if (sync->run_again) svs_sync_start(sync);
    return result;
}

const svs_sync_result *svs_sync_poll(svs_sync *sync) { return take_sync_result(sync, false); }

const svs_sync_result *svs_sync_wait(svs_sync *sync) { return take_sync_result(sync, true); }

bool svs_sync_busy(const svs_sync *sync, svs_sync_progress *progress) {
    if (progress) *progress = (svs_sync_progress){};
    if (!sync || !sync->running) return false;
    const sync_session *session = &sync->session;
    if (progress)
        *progress = (svs_sync_progress){.slots_done = session->slots_done,
                                        .slot_count = session->slot_count,
                                        .bytes_done = session->cloud.bytes_done,
                                        .byte_count = session->cloud.byte_count};
    return true;
}
