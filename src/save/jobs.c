#include "save/jobs.h"

#include "base/report.h"

#include <stdio.h>

/// A game need not poll. Past this many waiting events, those that repeat themselves are merged.
enum { MOST_PLAIN_EVENTS = 64 };

static void queue_push(job_queue *queue, store_job *job) {
    job->next = nullptr;
    *(queue->last ? &queue->last->next : &queue->first) = job;
    queue->last = job;
    queue->count++;
}

static void queue_remove(job_queue *queue, const store_job *job) {
    store_job *before = nullptr;
    for (store_job *other = queue->first; other != job; other = other->next) before = other;
    *(before ? &before->next : &queue->first) = job->next;
    if (queue->last == job) queue->last = before;
    queue->count--;
}

static void destroy_job(store_job *job) {
    if (!job) return;
    svs_saves_free(job->saves);
    svs__release(&job->store->allocator, job);
}

svs_status svs__pass_error(const svs_error *kept, svs_error *error) {
    if (error) *error = *kept;
    return kept->status;
}

// ---- Events -------------------------------------------------------------------------------------

static void merge_repeated_event(job_queue *events, store_job *job) {
    store_job *latest = nullptr;
    for (store_job *other = events->first; other; other = other->next)
        if (other->event.slot == job->event.slot) latest = other;
    if (!latest || !job->event.slot || latest->event.kind != job->event.kind) return;
    if (job->event.kind != SVS_EVENT_SAVED && job->event.kind != SVS_EVENT_SAVE_FAILED) return;
    job->event.requests += latest->event.requests;
    queue_remove(events, latest);
    destroy_job(latest);
}

static void post_job(store_job *job) {
    job_queue *events = &job->store->events;
    const bool crowded = events->count >= MOST_PLAIN_EVENTS;
    const bool about_save =
        job->event.kind == SVS_EVENT_SAVED || job->event.kind == SVS_EVENT_SAVE_FAILED;
    if (!job->event.kind || (job->awaited && (crowded || !about_save))) {
        destroy_job(job);
        return;
    }
    if (crowded) merge_repeated_event(events, job);
    job->event.error = job->event.status == SVS_OK ? nullptr : &job->error;
    job->event.saves = job->saves;
    queue_push(events, job);
}

void svs__post_event(open_slot *slot, svs_event_kind kind, const svs_error *error) {
    store_job *job = svs__allocate_zeroed(&slot->store->allocator, 1, sizeof *job);
    if (!job) return;
    job->store = slot->store;
    job->event = (svs_event){.kind = kind,
                             .status = error ? svs__pass_error(error, &job->error) : SVS_OK,
                             .slot = slot->handle,
                             .generation = slot->info.generation,
                             .time = slot->info.time,
                             .version = slot->info.version,
                             .stable = slot->info.stable};
    post_job(job);
}

void svs__note_failed_save(svs_store *store, const svs_error *error) {
    if (store->flush_error && store->flush_error->status == SVS_OK) *store->flush_error = *error;
}

// ---- Running ------------------------------------------------------------------------------------

static bool answers_later(const svs_store *store) {
    return store->journal.backend->fetch || store->journal.backend->flush;
}

static void run_job(worker_task *task) {
    store_job *job = (store_job *)task;
    job->event.status = job->kind->run(job, &job->error);
}

void *svs__job_create(svs_store *store, open_slot *slot, const job_kind *kind, size_t size) {
    store_job *job = svs__allocate_zeroed(&store->allocator, 1, size);
    if (!job) return nullptr;
    job->task.run = run_job;
    job->kind = kind;
    job->store = store;
    job->slot = slot;
    job->event = (svs_event){.kind = kind->event, .slot = slot ? slot->handle : nullptr};
    return job;
}

/// Takes a job as far as a backend that answers later allows. True once it has its result.
static bool step_polled_job(store_job *job) {
    const svs_backend *backend = job->store->journal.backend;
    job->started = true;
    if (!job->ran) {
        run_job(&job->task);
        job->ran = job->event.status != SVS_PENDING;
        if (job->event.status != SVS_OK) return job->ran;
    }
    if (job->kind->writes && backend->flush)
        job->event.status = backend->flush(backend->context, &job->error);
    return job->event.status != SVS_PENDING;
}

static void start_on_worker(store_job *job) {
    if (job->started) return;
    job->started = true;
    svs__worker_submit(job->store->worker, &job->task);
}

static bool step_job(store_job *job, bool wait) {
    if (answers_later(job->store)) return step_polled_job(job);
    if (wait && !job->started) {
        job->started = true;
        run_job(&job->task);
        return true;
    }
    start_on_worker(job);
    return svs__worker_take(job->store->worker, wait) != nullptr;
}

static void finish_job(store_job *job) {
    svs_store *store = job->store;
    open_slot *slot = job->slot;
    queue_remove(&store->jobs, job);
    if (job->kind->finish) job->kind->finish(job);
    svs_report_clear(store->job_report);
    job->finished = true;
    if (!job->awaited) post_job(job);
    if (!slot) return;
    slot->job_count--;
    svs__slot_free_if_done(slot);
}

void svs__jobs_advance(svs_store *store, bool wait) {
    while (store->jobs.first && step_job(store->jobs.first, wait)) finish_job(store->jobs.first);
}

static void enqueue_job(store_job *job) {
    if (job->slot) job->slot->job_count++;
    queue_push(&job->store->jobs, job);
}

void svs__job_submit(store_job *job) {
    enqueue_job(job);
    if (job == job->store->jobs.first && !answers_later(job->store)) start_on_worker(job);
}

svs_status svs__job_await(store_job *job, svs_saves **saves, svs_error *error) {
    job->awaited = true;
    enqueue_job(job);
    svs__jobs_advance(job->store, true);
    if (!job->finished) {
        job->awaited = false;
        if (job->kind->event == SVS_EVENT_SAVED) job->event.requests++;
        return svs_fail(error, SVS_PENDING,
                        "not finished yet; svs_store_poll will give the result");
    }
    const svs_status status = job->event.status;
    if (status != SVS_OK) svs__pass_error(&job->error, error);
    if (saves) {
        *saves = job->saves;
        job->saves = nullptr;
    }
    post_job(job);
    return status;
}

void svs__job_withdraw(store_job *job) {
    queue_remove(&job->store->jobs, job);
    job->slot->job_count--;
    destroy_job(job);
}

static void drop_events(svs_store *store) {
    for (store_job *job = nullptr; (job = store->events.first);) {
        queue_remove(&store->events, job);
        destroy_job(job);
    }
}

void svs__jobs_abandon(svs_store *store) {
    // Each job still gets its turn, so a save is in the flush that the backend has under way.
    for (store_job *job = nullptr; (job = store->jobs.first);) {
        if (!step_job(job, true)) {
            job->event.status = job->ran ? SVS_OK : SVS_UNREACHABLE;
            svs_fail(&job->error, SVS_UNREACHABLE, "the store was closed");
        }
        finish_job(job);
    }
    drop_events(store);
    destroy_job(store->shown_event);
}

// ---- The files of a job -------------------------------------------------------------------------

svs_status svs__job_name(const svs_store *store, const char *name, job_file *file,
                         svs_error *error) {
    if (!name || !*name) return svs_fail(error, SVS_MISUSE, "a slot needs a name");
    snprintf(file->name.text, sizeof file->name.text, "%s", name);
    if (!store->options.file_names) return svs__slot_file(name, &file->file, error);

    enum { LONGEST_FILE_NAME = 220 }; // Its siblings' suffixes must fit too.
    if (strlen(name) > LONGEST_FILE_NAME)
        return svs_fail(error, SVS_TOO_LARGE, "a slot's file name can have at most %d bytes",
                        LONGEST_FILE_NAME);
    if (strpbrk(name, "/\\") || strcmp(name, ".") == 0 || strcmp(name, "..") == 0)
        return svs_fail(error, SVS_MISUSE, "\"%s\" is not the name of a file in the folder", name);
    file->file = file->name;
    return SVS_OK;
}

svs_status svs__job_fetch(const svs_store *store, job_file *file, bool for_writing,
                          svs_error *error) {
    const svs_backend *backend = store->journal.backend;
    if (file->ready) return SVS_OK;
    if (backend->fetch)
        TRY(svs__in_file(backend->fetch(backend->context, file->file.text, for_writing, error),
                         file->file.text, error));
    else if (!store->options.file_names)
        TRY(svs__slot_find(backend, file->name.text, &file->file, error));
    file->ready = true;
    return SVS_OK;
}

void svs__job_unfetch(const svs_store *store, const job_file *file) {
    const svs_backend *backend = store->journal.backend;
    if (!backend->fetch || !file->ready) return;
    void *lock = nullptr;
    const file_name name = svs__slot_sibling(file->file.text, ".lock");
    if (backend->lock(backend->context, name.text, &lock, nullptr) == SVS_OK)
        backend->unlock(backend->context, lock);
}

// ---- Polling ------------------------------------------------------------------------------------

static void start_due_repairs(const svs_store *store) {
    for (open_slot *slot = store->slots; slot; slot = slot->next) svs__repair_if_due(slot);
}

static void poll_round(svs_store *store) {
    start_due_repairs(store);
    svs__jobs_advance(store, false);
    for (open_slot *slot = store->slots; slot; slot = slot->next) svs__autosave_poll(slot, false);
}

bool svs_store_poll(svs_store *store, svs_event *event) {
    if (svs__store_check(store, nullptr) != SVS_OK) return false;
    destroy_job(store->shown_event);
    store->shown_event = nullptr;
    // A frame's loop of calls is one round, so that it ends even if each round brings an event.
    if (!store->mid_round || !event) poll_round(store);
    if (!event) drop_events(store);

    store_job *job = store->events.first;
    store->mid_round = job != nullptr;
    if (!job) return false;
    queue_remove(&store->events, job);
    store->shown_event = job;
    *event = job->event;
    return true;
}

bool svs_store_busy(const svs_store *store) { return store && store->jobs.first; }

svs_status svs_store_flush(svs_store *store, svs_error *error) {
    TRY(svs__store_check(store, error));
    svs_error failure;
    failure.status = SVS_OK;
    store->flush_error = &failure;
    start_due_repairs(store);
    svs__jobs_advance(store, true);
    for (open_slot *slot = store->slots; slot; slot = slot->next) svs__autosave_poll(slot, true);
    svs__jobs_advance(store, true);
    store->flush_error = nullptr;
    if (failure.status != SVS_OK) return svs__pass_error(&failure, error);
    if (!store->jobs.first) return SVS_OK;
    return svs_fail(error, SVS_PENDING, "not finished yet; poll until svs_store_busy is false");
}
