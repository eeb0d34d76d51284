// Opening and closing a slot. A job reads the files; the game's thread then takes the entries and
// migrates them. Files are repaired only once the save is known to be one that the game accepts.
#include "base/report.h"
#include "save/jobs.h"
#include "save/listing.h"
#include "save/save.h"
#include "save/summary.h"

svs_status svs__slot_check(const svs_slot *slot, svs_error *error) {
    if (!slot) return svs_fail(error, SVS_MISUSE, "the slot is null");
    const open_slot *open = slot->open;
    if (!open) return svs_fail(error, SVS_MISUSE, "the slot has been closed");
    if (open->phase == SLOT_FAILED) return svs__pass_error(open->failure, error);
    if (open->phase != SLOT_OPENING) return SVS_OK;
    return svs_fail(error, SVS_PENDING, "the slot is still opening; wait for SVS_EVENT_OPENED");
}

svs_status svs__slot_check_ready(const svs_slot *slot, bool writing, svs_error *error) {
    TRY(svs__slot_check(slot, error));
    const open_slot *open = slot->open;
    TRY(svs__store_check(open->store, error));
    svs_status status = SVS_OK;
    if (open->phase == SLOT_MIGRATING)
        status = svs_fail(error, SVS_MISUSE, "call svs_migration_next until it gives no step");
    else if (writing && open->options.read_only)
        status = svs_fail(error, SVS_MISUSE, "the slot was opened read-only");
    return svs__in_file(status, open->file.text, error);
}

// ---- Reading the files --------------------------------------------------------------------------

typedef struct open_job {
    store_job job;
    job_file file;
    int64_t time;
    bool is_new;
    svs_save_info info;
} open_job;

/// Learns the highest order in the store before the first save needs it. Where that would mean
/// fetching every slot, it is left to the game's own listing.
static void learn_order(svs_store *store) {
    if (store->listed || store->options.any_version || store->journal.backend->fetch) return;
    slot_listing listing = {};
    [[maybe_unused]] const svs_status best_effort = svs__list_slots(store, &listing, nullptr);
    svs__free_listing(store, &listing);
}

static svs_status start_new_game(const open_job *opening, journal *j, svs_error *error) {
    svs_store *store = opening->job.store;
    const journal_commit commit = {
        .time = opening->time, .version = store->options.version, .stable = true, .new_game = true};
    return svs__commit_generation(store, j, commit, nullptr, "", nullptr, error);
}

static svs_status open_journal(open_job *opening, svs_error *error) {
    svs_store *store = opening->job.store;
    open_slot *slot = opening->job.slot;
    const svs_slot_options *options = &slot->options;
    const char *file = slot->file.text;
    const journal_mode mode = options->read_only  ? JOURNAL_READ
                              : options->new_game ? JOURNAL_START_OVER
                                                  : JOURNAL_WRITE;
    // Taking the lock would make the folder and leave a file behind, for a slot that is not there.
    if (options->must_exist && !store->options.legacy && !options->stepwise &&
        !store->journal.backend->fetch)
        TRY(svs__slot_exists(store->journal.backend, file, error));
    journal_options settings = store->journal;
    settings.history_on_disk = !options->generation;
    settings.progress = &slot->read_progress;
    const svs_status status =
        svs__journal_open(&settings, file, mode, store->job_report, &slot->journal, error);
    if (status == SVS_ABSENT && !options->generation) return SVS_OK;
    TRY(status);
    if (!options->read_only) learn_order(store);
    return options->new_game ? start_new_game(opening, slot->journal, error) : SVS_OK;
}

static svs_status run_open(store_job *job, svs_error *error) {
    open_job *opening = (open_job *)job;
    open_slot *slot = job->slot;
    svs_store *store = job->store;
    TRY(svs__job_fetch(store, &opening->file, !slot->options.read_only, error));
    slot->file = opening->file.file;
    TRY(open_journal(opening, error));

    const journal_generation *shown =
        slot->journal ? svs__journal_history(slot->journal, 0) : nullptr;
    if (slot->options.generation)
        TRY(svs__journal_find(slot->journal, slot->options.generation, &shown, error));
    if (!shown) {
        const file_name marker = svs__slot_sibling(slot->file.text, ".deleted");
        svs_file_info unused;
        const svs_status found =
            svs__file_info(store->journal.backend, marker.text, &unused, error);
        if (found != SVS_ABSENT) TRY(found);
        opening->is_new = found == SVS_ABSENT;
    }
    const journal_generation none = {.version = store->options.version};
    if (!shown) shown = &none;
    TRY(svs__check_version(store, shown->version, error));
    TRY(svs__describe_save(&store->allocator, slot->name, nullptr, shown, &opening->info, error));

    // A save that needs no step is accepted already, so it is repaired here, off the game's thread,
    // unless that would keep the game waiting for its history to be read.
    if (slot->options.read_only) return SVS_OK;
    slot->repair_is_due = !(store->options.any_version || shown->version == none.version) ||
                          !svs__journal_is_checked(slot->journal);
    if (!slot->repair_is_due) svs__journal_repair(slot->journal, store->job_report, nullptr);
    return SVS_OK;
}

// ---- Finishing ----------------------------------------------------------------------------------

static void keep_open_notes(open_slot *slot) {
    svs__report_append(slot->open_report, slot->store->job_report);
    svs__report_append(slot->report, slot->store->job_report);
    svs_report_clear(slot->store->job_report);
}

static svs_status run_repair(store_job *job, svs_error *error) {
    return svs__journal_repair(job->slot->journal, job->store->job_report, error);
}

static void finish_repair(store_job *job) { keep_open_notes(job->slot); }

static const job_kind repair_kind = {run_repair, finish_repair, 0, true};

void svs__repair_if_due(open_slot *slot) {
    if (slot->phase != SLOT_READY || !slot->repair_is_due) return;
    slot->repair_is_due = false;
    // Without memory for the job, the first save does the repair.
    store_job *repair = svs__job_create(slot->store, slot, &repair_kind, sizeof *repair);
    if (repair) svs__job_submit(repair);
}

svs_status svs__slot_opened(open_slot *slot, svs_status status, const svs_error *error) {
    if (status != SVS_OK) {
        slot->phase = SLOT_FAILED;
        *slot->failure = *error;
        svs__journal_close(slot->journal);
        slot->journal = nullptr;
        return status;
    }
    slot->phase = SLOT_READY;
    // Reading a large slot's history and mirror waits for the next poll, flush, save or close, so
    // that it does not compete with the game's own loading.
    if (slot->repair_is_due && slot->info.version != slot->heading.version)
        svs__repair_if_due(slot);
    if (svs_report_find(slot->report, SVS_NOTE_RECOVERED))
        svs__post_event(slot, SVS_EVENT_RECOVERED, nullptr);
    if (svs_report_find(slot->report, SVS_NOTE_CONFLICT))
        svs__post_event(slot, SVS_EVENT_CONFLICT, nullptr);
    return SVS_OK;
}

static void finish_open(store_job *job) {
    const open_job *opening = (open_job *)job;
    open_slot *slot = job->slot;
    svs_event *event = &job->event;
    slot->info = opening->info;
    slot->is_new = opening->is_new;
    keep_open_notes(slot);
    if (!slot->handle->open) {
        event->kind = 0;
        return;
    }
    if (event->status == SVS_OK) {
        event->status = svs__load_generation(slot, slot->journal, slot->options.generation, nullptr,
                                             &job->error);
    } else {
        svs__in_file(event->status, opening->file.file.text, &job->error);
        svs__slot_opened(slot, event->status, &job->error);
    }
    event->generation = slot->info.generation;
    event->time = slot->info.time;
    event->version = slot->info.version;
    event->stable = slot->info.stable;
}

// A repair that cannot be flushed still loads, and is part of the next flush.
static const job_kind open_kind = {run_open, finish_open, SVS_EVENT_OPENED, false};
static const job_kind new_game_kind = {run_open, finish_open, SVS_EVENT_OPENED, true};

// ---- The calls ----------------------------------------------------------------------------------

static void free_slot(open_slot *slot) {
    const svs_allocator *allocator = &slot->store->allocator;
    svs__journal_close(slot->journal);
    svs__set_heading(&slot->heading, (slot_heading){});
    svs__set_heading(&slot->sealed_heading, (slot_heading){});
    svs__set_heading(&slot->migration.before, (slot_heading){});
    svs__lineage_free(&slot->duties.merge, allocator);
    svs__lineage_free(&slot->migration.merge, allocator);
    svs__free_save_info(allocator, &slot->info);
    svs_report_destroy(slot->report);
    svs_report_destroy(slot->open_report);
    svs__release(allocator, slot->autosave.bound.items);
    svs__entries_free(&slot->entries);
    svs__release(allocator, slot);
}

void svs__slot_free_if_done(open_slot *slot) {
    if (!slot->handle->open && slot->job_count == 0) free_slot(slot);
}

/// Null if out of memory.
static open_slot *create_slot(svs_store *store, const char *name, svs_slot_options options) {
    open_slot *slot = svs__allocate_zeroed(&store->allocator, 1, sizeof *slot);
    if (!slot) return nullptr;
    slot->store = store;
    slot->options = options;
    if (svs__entries_start(&slot->entries, &store->allocator, &store->options.limits)) {
        const svs_allocator *arena = svs_arena_allocator(slot->entries.arena);
        slot->name = svs__copy_string(arena, name);
        slot->failure = svs__allocate(arena, sizeof *slot->failure);
        slot->handle = svs__allocate(svs_arena_allocator(store->arena), sizeof *slot->handle);
        slot->report = svs_report_create(&store->allocator);
        slot->open_report = svs_report_create(&store->allocator);
    }
    if (slot->name && slot->failure && slot->handle && slot->report && slot->open_report)
        return slot;
    free_slot(slot);
    return nullptr;
}

static svs_status prepare_open(svs_store *store, const char *name, const svs_slot_options *given,
                               store_job **job, svs_error *error) {
    TRY(svs__store_check(store, error));
    svs_slot_options options = given ? *given : (svs_slot_options){};
    options.read_only |= store->options.read_only || options.generation;
    if (options.new_game && options.read_only)
        return svs_fail(error, SVS_MISUSE, "a new game cannot be started read-only");
    job_file file = {};
    TRY(svs__job_name(store, name, &file, error));

    open_slot *slot = create_slot(store, name, options);
    if (!slot) return svs__no_memory(error);
    open_job *opening = svs__job_create(store, slot, options.new_game ? &new_game_kind : &open_kind,
                                        sizeof *opening);
    if (!opening) {
        free_slot(slot);
        return svs__no_memory(error);
    }
    opening->file = file;
    opening->time = svs__store_time(store);
    slot->handle->open = slot;
    slot->next = store->slots;
    store->slots = slot;
    *job = &opening->job;
    return SVS_OK;
}

svs_slot *svs_slot_open_with(svs_store *store, const char *name, const svs_slot_options *options,
                             svs_error *error) {
    store_job *job = nullptr;
    if (prepare_open(store, name, options, &job, error) != SVS_OK) return nullptr;
    svs_slot *slot = job->event.slot;
    svs_error failure;
    const svs_status status = svs__job_await(job, nullptr, &failure);
    if (status == SVS_OK || status == SVS_PENDING) return slot;
    svs__pass_error(&failure, error);
    svs_slot_close(slot);
    return nullptr;
}

svs_slot *svs_slot_open(svs_store *store, const char *name, svs_error *error) {
    return svs_slot_open_with(store, name, nullptr, error);
}

svs_slot *svs_slot_open_async(svs_store *store, const char *name, const svs_slot_options *options,
                              svs_error *error) {
    store_job *job = nullptr;
    if (prepare_open(store, name, options, &job, error) != SVS_OK) return nullptr;
    svs_slot *slot = job->event.slot;
    svs__job_submit(job);
    return slot;
}

void svs_slot_close(svs_slot *slot) {
    open_slot *open = slot ? slot->open : nullptr;
    if (!open || svs__store_check(open->store, nullptr) != SVS_OK) return;
    svs_store *store = open->store;
    svs__repair_if_due(open);
    if (open->phase == SLOT_READY && open->job_count) svs__jobs_advance(store, true);
    if (open->autosave.wanted) svs__autosave_poll(open, true);

    open_slot **link = &store->slots;
    while (*link != open) link = &(*link)->next;
    *link = open->next;
    slot->open = nullptr;
    svs__close_observers(open);
    open->observers = open->migration.outer_observers;
    svs__close_observers(open);
    if (open->job_count)
        svs__jobs_advance(store, true);
    else
        free_slot(open);
}

const char *svs_slot_name(const svs_slot *slot) {
    return slot && slot->open ? slot->open->name : "";
}

const svs_report *svs_slot_report(const svs_slot *slot) {
    return slot && slot->open ? slot->open->report : nullptr;
}

const svs_save_info *svs_slot_info(const svs_slot *slot) {
    return svs__slot_check(slot, nullptr) == SVS_OK ? &slot->open->info : nullptr;
}

float svs_slot_progress(const svs_slot *slot) {
    const open_slot *open = slot ? slot->open : nullptr;
    if (!open || open->phase != SLOT_OPENING) return 1;

    // The last tenth is taking the entries, which the next poll does.
    return (float)open->read_progress * 0.0009F;
}
