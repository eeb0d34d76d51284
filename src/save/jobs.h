// Everything that touches a store's files is a job. Jobs run one at a time, in order: on the
// worker, on the game's thread if it is waiting anyway, or inside its polls if the backend answers
// later. A finished job lives on as the event that tells the game of it.
#pragma once

#include "save/state.h"

typedef struct job_kind {
    /// On any thread. With a backend that answers later, it is called again while it gives
    /// SVS_PENDING. Notes go to the store's `job_report`.
    svs_status (*run)(store_job *job, svs_error *error);
    /// On the game's thread, with the result in `event.status`. It frees what the job owns. May be
    /// null.
    void (*finish)(store_job *job);
    svs_event_kind event; ///< 0 for none.
    bool writes;
} job_kind;

/// The first member of each kind's own struct.
struct store_job {
    worker_task task;
    store_job *next;
    const job_kind *kind;
    svs_store *store;
    open_slot *slot; ///< May be null.
    bool awaited;    ///< The call that made it is still there to take the result.
    bool started;
    bool ran;
    bool finished;
    svs_event event;
    svs_error error;
    svs_saves *saves; ///< For the event; freed with it.
};

/// Zeroed memory of `size` bytes that starts with a job. Null if out of memory.
[[nodiscard]] void *svs__job_create(svs_store *store, open_slot *slot, const job_kind *kind,
                                    size_t size);
/// Both take the job. The second gives its result, or SVS_PENDING if it goes on in the background.
/// `saves`, if not null, takes the list that the job made.
void svs__job_submit(store_job *job);
[[nodiscard]] svs_status svs__job_await(store_job *job, svs_saves **saves, svs_error *error);
/// Drops the last job in the queue, which has not started and owns nothing.
void svs__job_withdraw(store_job *job);

/// Finishes the jobs that are done. With `wait` that is all of them, if the backend can be waited
/// for. Either way no job is using a journal after waiting.
void svs__jobs_advance(svs_store *store, bool wait);
/// For closing: fails the jobs that cannot be waited for, and drops the events.
void svs__jobs_abandon(svs_store *store);

/// An event that no job stands for. `error` may be null. It is dropped if memory runs out.
void svs__post_event(open_slot *slot, svs_event_kind kind, const svs_error *error);
/// Hands a failed save to svs_store_flush, if that is waiting.
void svs__note_failed_save(svs_store *store, const svs_error *error);
/// Gives `error` (which may be null) a failure that was kept, and returns its status.
svs_status svs__pass_error(const svs_error *kept, svs_error *error);

/// A slot that a job is about.
typedef struct job_file {
    file_name name; ///< Cut short if it is too long, which svs__job_name reports.
    file_name file;
    bool ready;
} job_file;

[[nodiscard]] svs_status svs__job_name(const svs_store *store, const char *name, job_file *file,
                                       svs_error *error);
/// For `run`: finds the slot's file, and has a backend that answers later fetch it.
[[nodiscard]] svs_status svs__job_fetch(const svs_store *store, job_file *file, bool for_writing,
                                        svs_error *error);
/// After a failure: gives up a lock that a fetch took and nothing has used.
void svs__job_unfetch(const svs_store *store, const job_file *file);
