// An open slot's past and its other versions: revert, new game, restore, pins and conflicts.
#include "base/hash.h"
#include "save/jobs.h"
#include "save/summary.h"

/// Checks the slot, and waits until its journal may be used on this thread.
static svs_status settle_slot(svs_slot *slot, bool writing, svs_error *error) {
    TRY(svs__slot_check_ready(slot, writing, error));
    svs__jobs_advance(slot->open->store, true);
    return SVS_OK;
}

static const journal_generation *kept_generation(const open_slot *slot, size_t index) {
    return slot->journal ? svs__journal_history(slot->journal, index) : nullptr;
}

static svs_status nothing_kept(const open_slot *slot, const char *what, svs_error *error) {
    return svs__in_file(svs_fail(error, SVS_ABSENT, "there is no %s", what), slot->file.text,
                        error);
}

svs_status svs_slot_revert(svs_slot *slot, svs_error *error) {
    TRY(svs__slot_check_ready(slot, false, error));
    open_slot *open = slot->open;
    svs__entries_revert(&open->entries);
    svs__set_heading(&open->heading, open->sealed_heading);
    open->duties.new_game = false;
    svs__lineage_free(&open->duties.merge, &open->store->allocator);
    open->duties.merge = (commit_lineage){};
    svs__reset_observers(open);
    return SVS_OK;
}

svs_status svs_slot_new_game(svs_slot *slot, svs_error *error) {
    TRY(settle_slot(slot, true, error));
    open_slot *open = slot->open;
    const size_t group = svs__slot_begin_group(slot);
    TRY(svs__slot_end_group(slot, group, svs__entries_clear(&open->entries, error)));
    svs__set_heading(&open->heading, (slot_heading){.version = open->heading.version});
    svs__reset_observers(open);
    open->duties.new_game = true;
    return svs__commit_staged(open, (save_request){.stable = true}, error);
}

svs_status svs_slot_image(svs_slot *slot, svs_buffer *image, svs_error *error) {
    TRY(settle_slot(slot, false, error));
    if (!kept_generation(slot->open, 0)) return nothing_kept(slot->open, "save yet", error);
    return svs__journal_image(slot->open->journal, image, error);
}

// ---- Generations --------------------------------------------------------------------------------

static svs_status hand_over_saves(svs_saves *list, svs_status status, svs_saves **saves) {
    if (status == SVS_OK)
        *saves = list;
    else
        svs_saves_free(list);
    return status;
}

svs_status svs_slot_history(svs_slot *slot, svs_saves **saves, svs_error *error) {
    *saves = nullptr;
    TRY(settle_slot(slot, false, error));
    const open_slot *open = slot->open;
    svs_saves *list = svs__saves_create(&open->store->allocator);
    svs_status status = list ? SVS_OK : svs__no_memory(error);
    for (size_t i = 0; status == SVS_OK && kept_generation(open, i); i++) {
        const journal_generation *kept = kept_generation(open, i);
        const svs_status loads = svs__check_version(open->store, kept->version, nullptr);
        status = svs__saves_add(list, open->name, nullptr, kept, loads, error);
    }
    return hand_over_saves(list, status, saves);
}

svs_status svs_slot_restore(svs_slot *slot, uint64_t generation, svs_error *error) {
    TRY(settle_slot(slot, true, error));
    if (generation == 0) return nothing_kept(slot->open, "generation 0; they count from 1", error);
    return svs__load_generation(slot->open, slot->open->journal, generation, nullptr, error);
}

svs_status svs_slot_restore_stable(svs_slot *slot, svs_error *error) {
    TRY(settle_slot(slot, true, error));
    const journal_generation *kept = nullptr;
    for (size_t i = 0; (kept = kept_generation(slot->open, i)); i++)
        if (kept->stable) return svs_slot_restore(slot, kept->id.generation, error);
    return nothing_kept(slot->open, "stable save", error);
}

typedef struct pin_job {
    store_job job;
    uint64_t generation;
    bool pinned;
} pin_job;

static svs_status run_pin(store_job *job, svs_error *error) {
    const pin_job *pin = (pin_job *)job;
    return svs__journal_pin(job->slot->journal, pin->generation, pin->pinned, nullptr, error);
}

static void finish_pin(store_job *job) {
    const pin_job *pin = (pin_job *)job;
    if (job->event.status == SVS_OK && job->slot->info.generation == pin->generation)
        job->slot->info.pinned = pin->pinned;
}

static const job_kind pin_kind = {run_pin, finish_pin, SVS_EVENT_DONE, true};

svs_status svs_slot_pin(svs_slot *slot, uint64_t generation, bool pinned, svs_error *error) {
    TRY(svs__slot_check_ready(slot, true, error));
    pin_job *pin = svs__job_create(slot->open->store, slot->open, &pin_kind, sizeof *pin);
    if (!pin) return svs__no_memory(error);
    pin->generation = generation;
    pin->pinned = pinned;
    return svs__job_await(&pin->job, nullptr, error);
}

// ---- Files beside the slot ----------------------------------------------------------------------

/// `side` is null if the file would not open, and `opened` says why. Set `*keep` to take `side`.
typedef svs_status side_visitor(void *context, const char *file, journal *side, svs_status opened,
                                bool *keep, svs_error *error);

/// Opens each of the slot's conflicts, or each of the files that were kept aside.
static svs_status visit_side_files(const open_slot *slot, bool conflicts, side_visitor *visit,
                                   void *context, svs_error *error) {
    journal_side_files files = {};
    svs_status status =
        slot->journal ? svs__journal_side_files(slot->journal, &files, error) : SVS_OK;
    for (size_t i = 0; status == SVS_OK && i < files.count; i++) {
        if (files.items[i].conflict != conflicts) continue;
        const char *file = files.items[i].file.text;
        journal *side = nullptr;
        const svs_status opened = svs__journal_open(&slot->store->journal, file,
                                                    JOURNAL_READ_SINGLE, nullptr, &side, nullptr);
        bool keep = false;
        status = opened == SVS_NO_MEMORY ? svs__no_memory(error)
                                         : visit(context, file, side, opened, &keep, error);
        if (!keep) svs__journal_close(side);
    }
    svs__release(&slot->store->allocator, files.items);
    return status;
}

/// Of the files kept aside that open now, as with another key, keeps the one that was saved last.
static svs_status choose_backup(void *context, [[maybe_unused]] const char *file, journal *side,
                                [[maybe_unused]] svs_status opened, bool *keep,
                                [[maybe_unused]] svs_error *error) {
    journal **best = context;
    if (!side) return SVS_OK;
    svs_span body;
    *keep = !*best || svs__split_summary(svs__journal_history(side, 0)->summary, &body) >
                          svs__split_summary(svs__journal_history(*best, 0)->summary, &body);
    if (!*keep) return SVS_OK;
    svs__journal_close(*best);
    *best = side;
    return SVS_OK;
}

svs_status svs_slot_restore_backup(svs_slot *slot, svs_error *error) {
    TRY(settle_slot(slot, true, error));
    open_slot *open = slot->open;
    const journal_generation *kept = nullptr;
    for (size_t i = 0; (kept = kept_generation(open, i)); i++)
        if (kept->before_new_game) return svs_slot_restore(slot, kept->id.generation, error);

    journal *aside = nullptr;
    svs_status status = visit_side_files(open, false, choose_backup, (void *)&aside, error);
    if (status == SVS_OK)
        status = aside ? svs__load_generation(open, aside, 0, nullptr, error)
                       : nothing_kept(open, "backup that can be read", error);
    svs__journal_close(aside);
    return status;
}

// ---- Conflicts ----------------------------------------------------------------------------------

typedef struct conflict_search {
    const open_slot *slot;
    svs_saves *list;
    const char *chosen_file; ///< May be null.
    journal *chosen;
    commit_lineage merge;
    uint64_t digest; ///< Of the conflicts so far; never 0.
} conflict_search;

static void add_to_digest(conflict_search *search, const char *file, const journal *side) {
    const commit_id head = side ? svs__journal_lineage(side)->head : (commit_id){};
    search->digest =
        svs__hash(&head, sizeof head, svs__hash(file, strlen(file), search->digest)) | 1;
}

static svs_status list_conflict(void *context, const char *file, journal *side, svs_status opened,
                                [[maybe_unused]] bool *keep, svs_error *error) {
    conflict_search *search = context;
    add_to_digest(search, file, side);
    const journal_generation newest =
        side ? *svs__journal_history(side, 0) : (journal_generation){};
    if (side) opened = svs__check_version(search->slot->store, newest.version, nullptr);
    return svs__saves_add(search->list, search->slot->name, file, &newest, opened, error);
}

svs_status svs_slot_conflicts(svs_slot *slot, svs_saves **saves, svs_error *error) {
    *saves = nullptr;
    TRY(settle_slot(slot, false, error));
    conflict_search search = {
        .slot = slot->open, .list = svs__saves_create(&slot->open->store->allocator), .digest = 1};
    if (!search.list) return svs__no_memory(error);
    const svs_status status = visit_side_files(slot->open, true, list_conflict, &search, error);
    if (status == SVS_OK) slot->open->listed_conflicts = search.digest;
    return hand_over_saves(search.list, status, saves);
}

/// A version that this game cannot load stays a conflict, since the player could not have judged
/// it.
static svs_status merge_conflict(void *context, const char *file, journal *side, svs_status opened,
                                 bool *keep, svs_error *error) {
    conflict_search *search = context;
    add_to_digest(search, file, side);
    const svs_store *store = search->slot->store;
    const bool is_chosen = search->chosen_file && strcmp(file, search->chosen_file) == 0;
    if (side) opened = svs__check_version(store, svs__journal_history(side, 0)->version, nullptr);
    if (opened != SVS_OK && !is_chosen) return SVS_OK;
    if (opened != SVS_OK)
        return svs__in_file(
            svs_fail(error, opened, "cannot be loaded: %s", svs_status_name(opened)), file, error);

    const commit_lineage *lineage = svs__journal_lineage(side);
    search->merge.head = lineage->head;
    for (size_t i = 0; i < lineage->runs.count; i++)
        if (!svs__lineage_add(&search->merge, lineage->runs.items[i], &store->allocator))
            return svs__no_memory(error);
    *keep = is_chosen;
    if (is_chosen) search->chosen = side;
    return SVS_OK;
}

static svs_status commit_resolution(open_slot *slot, conflict_search *search, svs_error *error) {
    const bool any = search->merge.runs.count > 0;
    if (any && slot->listed_conflicts && slot->listed_conflicts != search->digest) {
        svs_fail(error, SVS_CONFLICT,
                 "another version has arrived since the conflicts were listed. List them again");
        return svs__in_file(SVS_CONFLICT, slot->file.text, error);
    }
    if (search->chosen) return svs__load_generation(slot, search->chosen, 0, &search->merge, error);
    if (search->chosen_file) return nothing_kept(slot, "such conflict", error);
    if (!any) return SVS_OK;
    TRY(svs__slot_collect(slot->handle, error));
    const commit_lineage earlier = slot->duties.merge;
    slot->duties.merge = search->merge;
    search->merge = earlier;
    return svs__commit_staged(slot, (save_request){.stable = true}, error);
}

svs_status svs_slot_resolve(svs_slot *slot, const svs_save_info *chosen, svs_error *error) {
    TRY(settle_slot(slot, true, error));
    open_slot *open = slot->open;
    conflict_search search = {.slot = open, .digest = 1};
    if (chosen && chosen != &open->info) search.chosen_file = svs__save_file(chosen);
    svs_status status = visit_side_files(open, true, merge_conflict, &search, error);
    if (status == SVS_OK) status = commit_resolution(open, &search, error);
    svs__journal_close(search.chosen);
    svs__lineage_free(&search.merge, &open->store->allocator);
    return status;
}
