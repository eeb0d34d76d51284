// Saving. The game's thread seals the staged changes into a job, by reference; the job commits
// them. If that fails they are unsealed, and so wait for the next save.
#include "save/save.h"

#include "base/report.h"
#include "save/jobs.h"
#include "save/summary.h"

#include <stdckdint.h>

// ---- Committing ---------------------------------------------------------------------------------

static uint64_t next_order(svs_store *store, const journal *j, int64_t time) {
    const journal_generation *newest = svs__journal_history(j, 0);
    svs_span body;
    const uint64_t own = newest ? svs__split_summary(newest->summary, &body) : 0;
    // A tool's edit is not play, so it leaves "Continue" pointing where it did.
    if (own && store->options.any_version) return own;
    if (own > store->last_order) store->last_order = own;
    if (store->last_order < UINT64_MAX) store->last_order++;
    if (time > 0 && (uint64_t)time > store->last_order) store->last_order = (uint64_t)time;
    return store->last_order;
}

svs_status svs__commit_generation(svs_store *store, journal *j, journal_commit commit,
                                  const journal_chunk *body, const char *name, svs_save_info *info,
                                  svs_error *error) {
    svs_buffer summary = {.allocator = store->allocator};
    svs_status status =
        svs__write_summary(next_order(store, j, commit.time), body, &summary, error);
    commit.summary = (svs_span){summary.data, summary.size};
    // Described first, since nothing may fail once the save is on the disk.
    const journal_generation coming = {.time = commit.time,
                                       .version = commit.version,
                                       .stable = commit.stable,
                                       .new_game = commit.new_game,
                                       .summary = commit.summary};
    if (status == SVS_OK && info)
        status = svs__describe_save(&store->allocator, name, nullptr, &coming, info, error);
    if (status == SVS_OK) status = svs__journal_commit(j, &commit, store->job_report, error);
    svs_buffer_free(&summary);
    if (status != SVS_OK || !info) return status;
    info->generation = svs__journal_history(j, 0)->id.generation;
    info->encrypted = svs__journal_history(j, 0)->encrypted;
    return SVS_OK;
}

// ---- Sealing ------------------------------------------------------------------------------------

typedef struct sealed_entry {
    slot_entry *entry;
    entry_content *content;
    entry_content *before; ///< The entry's earlier `sealed`.
} sealed_entry;

typedef struct save_job {
    store_job job;
    save_request request;
    int64_t time;
    slot_heading heading;
    slot_heading heading_before;
    commit_duties duties;
    bool cancelled; ///< An earlier save failed, and `job.error` says why.
    svs_save_info info;
    job_file target;        ///< For "save as".
    journal_entry *changes; ///< In the job's own block, after `sealed`.
    size_t change_count;
    size_t sealed_count;
    sealed_entry sealed[];
} save_job;

static save_job *create_save_job(open_slot *slot, const job_kind *kind, size_t most_entries) {
    size_t size = 0;
    if (ckd_mul(&size, most_entries, sizeof(sealed_entry) + sizeof(journal_entry)) ||
        ckd_add(&size, size, sizeof(save_job)))
        return nullptr;
    save_job *save = svs__job_create(slot->store, slot, kind, size);
    if (!save) return nullptr;
    save->changes = (journal_entry *)(save->sealed + most_entries);
    save->time = svs__store_time(slot->store);
    svs__set_heading(&save->heading, slot->heading);
    return save;
}

static sealed_entry *add_to_save(save_job *save, slot_entry *entry) {
    entry_content *content = svs__content_hold(entry->content);
    if (content)
        save->changes[save->change_count++] =
            (journal_entry){entry->key, content->chunks, content->chunk_count};
    else if (!save->duties.new_game)
        save->changes[save->change_count++] = (journal_entry){.name = entry->key};
    save->sealed[save->sealed_count] = (sealed_entry){.entry = entry, .content = content};
    return &save->sealed[save->sealed_count++];
}

static void seal(open_slot *slot, save_job *save) {
    save->duties = slot->duties;
    slot->duties = (commit_duties){};
    svs__set_heading(&save->heading_before, slot->sealed_heading);
    svs__set_heading(&slot->sealed_heading, slot->heading);
    for (slot_entry *entry = nullptr; (entry = svs__entry_take_dirty(&slot->entries));) {
        add_to_save(save, entry)->before = entry->sealed;
        entry->sealed = svs__content_hold(entry->content);
    }
    slot->entries.changed = false;
}

static void release_sealed(open_slot *slot, save_job *save) {
    for (size_t i = 0; i < save->sealed_count; i++) {
        svs__content_release(&slot->entries, save->sealed[i].content);
        svs__content_release(&slot->entries, save->sealed[i].before);
    }
    save->sealed_count = 0;
    svs__set_heading(&save->heading, (slot_heading){});
    svs__set_heading(&save->heading_before, (slot_heading){});
    svs__lineage_free(&save->duties.merge, &slot->store->allocator);
    save->duties = (commit_duties){};
}

/// Undoes `seal`, for the newest of the slot's sealed saves.
static void unseal(open_slot *slot, save_job *save) {
    for (size_t i = 0; i < save->sealed_count; i++) {
        sealed_entry *sealed = &save->sealed[i];
        svs__content_release(&slot->entries, sealed->entry->sealed);
        sealed->entry->sealed = svs__content_hold(sealed->before);
        svs__entry_mark_dirty(&slot->entries, sealed->entry);
    }
    svs__set_heading(&slot->sealed_heading, save->heading_before);
    slot->entries.changed = true;
    slot->duties.new_game |= save->duties.new_game;
    slot->duties.pin_parent |= save->duties.pin_parent;
    if (slot->duties.merge.runs.count == 0) {
        const commit_lineage none = slot->duties.merge;
        slot->duties.merge = save->duties.merge;
        save->duties.merge = none;
    }
    release_sealed(slot, save);
}

// ---- The job ------------------------------------------------------------------------------------

static journal_commit commit_for(const save_job *save) {
    return (journal_commit){.changes = save->changes,
                            .change_count = save->change_count,
                            .time = save->time,
                            .version = save->heading.version,
                            .stable = save->request.stable,
                            .new_game = save->duties.new_game,
                            .pin_parent = save->duties.pin_parent,
                            .merge = save->duties.merge.runs.count ? &save->duties.merge : nullptr};
}

static svs_status run_save(store_job *job, svs_error *error) {
    save_job *save = (save_job *)job;
    if (save->cancelled) return job->error.status;
    journal *j = job->slot->journal;
    TRY(svs__commit_generation(job->store, j, commit_for(save), save->heading.summary,
                               job->slot->name, &save->info, error));
    // The journal has done these. Should the rest fail, a second try must not repeat them.
    save->duties.new_game = save->duties.pin_parent = false;
    save->info.pinned = save->request.pin;
    if (!save->request.pin) return SVS_OK;
    return svs__journal_pin(j, save->info.generation, true, job->store->job_report, error);
}

static void finish_save(store_job *job);

static const job_kind save_kind = {run_save, finish_save, SVS_EVENT_SAVED, true};

static save_job *as_live_save(store_job *job, const open_slot *slot) {
    if (!job || job->kind != &save_kind || job->slot != slot) return nullptr;
    return ((save_job *)job)->cancelled ? nullptr : (save_job *)job;
}

/// Each commit holds only what changed since the one before, so none may follow one that failed.
static void cancel_later_saves(open_slot *slot, const svs_error *cause) {
    for (;;) {
        save_job *newest = nullptr;
        for (store_job *job = slot->store->jobs.first; job; job = job->next)
            if (as_live_save(job, slot)) newest = (save_job *)job;
        if (!newest) return;
        unseal(slot, newest);
        newest->cancelled = true;
        newest->job.error = *cause;
    }
}

static void report_save(open_slot *slot) {
    const svs_report *notes = slot->store->job_report;
    if (!svs_report_count(notes) &&
        svs_report_count(slot->report) == svs_report_count(slot->open_report))
        return;
    svs_report_clear(slot->report);
    svs__report_append(slot->report, slot->open_report);
    svs__report_append(slot->report, notes);
    if (svs_report_find(notes, SVS_NOTE_CONFLICT))
        svs__post_event(slot, SVS_EVENT_CONFLICT, nullptr);
}

static void finish_save(store_job *job) {
    save_job *save = (save_job *)job;
    open_slot *slot = job->slot;
    svs_event *event = &job->event;
    event->time = save->time;
    event->stable = save->request.stable;
    event->version = save->heading.version;
    if (event->status == SVS_OK) {
        event->generation = save->info.generation;
        svs__free_save_info(&job->store->allocator, &slot->info);
        slot->info = save->info;
        slot->is_new = false;
        release_sealed(slot, save);
    } else {
        event->kind = SVS_EVENT_SAVE_FAILED;
        svs__in_file(event->status, slot->file.text, &job->error);
        svs__note_failed_save(job->store, &job->error);
        svs__free_save_info(&job->store->allocator, &save->info);
        if (!save->cancelled) {
            cancel_later_saves(slot, &job->error);
            unseal(slot, save);
        }
    }
    report_save(slot);
    svs__autosave_ended(slot, save->request, event->status);
}

/// The save that has yet to start and that a new one makes needless, or null.
static save_job *superseded_save(const open_slot *slot, save_request request) {
    save_job *last = as_live_save(slot->store->jobs.last, slot);
    if (!last || last->job.started || last->request.pin) return nullptr;
    // Restoring must still find the stable save, and the backup of a game that is being replaced.
    if (last->request.stable && !request.stable) return nullptr;
    return slot->duties.new_game || last->duties.new_game ? nullptr : last;
}

svs_status svs__commit_staged(open_slot *slot, save_request request, svs_error *error) {
    save_job *older = superseded_save(slot, request);
    const size_t most = slot->entries.dirty_count + (older ? older->sealed_count : 0);
    save_job *save = create_save_job(slot, &save_kind, most);
    if (!save) return svs__no_memory(error);
    save->request = request;
    save->job.event.requests = request.background && !request.automatic;
    if (older) {
        save->job.event.requests += older->job.event.requests;
        save->request.automatic |= older->request.automatic;
        unseal(slot, older);
        svs__job_withdraw(&older->job);
    }
    seal(slot, save);
    if (!request.background) return svs__job_await(&save->job, nullptr, error);
    svs__job_submit(&save->job);
    return SVS_OK;
}

// ---- The calls ----------------------------------------------------------------------------------

static svs_status save_slot(svs_slot *slot, const svs_save_options *options, bool background,
                            svs_error *error) {
    TRY(svs__slot_check_ready(slot, true, error));
    svs_store *store = slot->open->store;
    // Without threads, looking for a finished job would run it here.
    const bool would_work = store->options.jobs.no_threads || store->journal.backend->flush;
    if (!background || !would_work) svs__jobs_advance(store, !background);
    TRY(svs__slot_collect(slot, error));
    const save_request request = {.stable = !options || !options->snapshot,
                                  .pin = options && options->pin,
                                  .background = background};
    return svs__commit_staged(slot->open, request, error);
}

svs_status svs_save(svs_slot *slot, const svs_save_options *options, svs_error *error) {
    return save_slot(slot, options, false, error);
}

svs_status svs_save_async(svs_slot *slot, const svs_save_options *options, svs_error *error) {
    return save_slot(slot, options, true, error);
}

svs_status svs_put_summary(svs_slot *slot, const svs_summary *summary, svs_error *error) {
    TRY(svs__slot_check(slot, error));
    journal_chunk *body = nullptr;
    TRY(svs__summary_body(summary, svs__slot_allocator(slot), &body, error));
    svs__chunk_release(slot->open->heading.summary);
    slot->open->heading.summary = body;
    return SVS_OK;
}

// ---- Save as ------------------------------------------------------------------------------------

static svs_status run_save_as(store_job *job, svs_error *error) {
    save_job *save = (save_job *)job;
    svs_store *store = job->store;
    TRY(svs__job_fetch(store, &save->target, true, error));
    const char *file = save->target.file.text;
    journal *j = nullptr;
    TRY(svs__journal_open(&store->journal, file, JOURNAL_WRITE, store->job_report, &j, error));

    const journal_generation *newest = svs__journal_history(j, 0);
    journal_commit commit = commit_for(save);
    commit.clear = true;
    svs_status status = svs__check_version(store, newest ? newest->version : 0, error);
    if (status == SVS_OK)
        status =
            svs__commit_generation(store, j, commit, save->heading.summary, "", nullptr, error);
    svs__journal_close(j);
    return svs__in_file(status, file, error);
}

static void finish_save_as(store_job *job) {
    release_sealed(job->slot, (save_job *)job);
    report_save(job->slot);
}

static const job_kind save_as_kind = {run_save_as, finish_save_as, SVS_EVENT_DONE, true};

svs_status svs_save_as(svs_slot *slot, const char *name, svs_error *error) {
    TRY(svs__slot_check_ready(slot, false, error));
    open_slot *open = slot->open;
    TRY(svs__store_check_writable(open->store, error));
    job_file target = {};
    TRY(svs__job_name(open->store, name, &target, error));
    if (!open->options.read_only && strcmp(name, open->name) == 0)
        return svs_save(slot, nullptr, error);
    TRY(svs__slot_collect(slot, error));

    const entry_table *table = &open->entries;
    save_job *save = create_save_job(open, &save_as_kind, table->all.count);
    if (!save) return svs__no_memory(error);
    save->request.stable = true;
    save->target = target;
    for (size_t i = 0; i < table->all.count; i++)
        if (table->all.items[i]->content) add_to_save(save, table->all.items[i]);
    return svs__job_await(&save->job, nullptr, error);
}
