// Loading a generation into a slot, for an open or a restore, and bringing it up to date. All of it
// happens in one group of changes, so a failure leaves the slot as it was.
#include "base/report.h"
#include "save/jobs.h"
#include "save/summary.h"

#include <stdio.h>

/// The step that takes a save of this version onward, or null. Only a step with nothing to do can
/// be joined in the middle.
static const svs_step *step_from(const svs_store *store, uint32_t version) {
    for (size_t i = 0; i < store->options.step_count; i++) {
        const svs_step *step = &store->options.steps[i];
        if (step->from == version || (!step->run && step->from < version && version < step->to))
            return step;
    }
    return nullptr;
}

static bool needs_steps(const open_slot *slot) {
    const svs_store_options *options = &slot->store->options;
    return !options->any_version && slot->heading.version < options->version;
}

/// Finds a gap before any step has run.
static svs_status check_chain(const svs_store *store, uint32_t from, svs_error *error) {
    TRY(svs__check_version(store, from, error));
    for (uint32_t version = from;
         !store->options.any_version && version < store->options.version;) {
        const svs_step *step = step_from(store, version);
        if (!step)
            return svs_fail(error, SVS_MIGRATION_FAILED,
                            "written by version %lu of the game, and no step leads on from version "
                            "%lu. Add one, or {.from = %lu} if none is needed. The file was not "
                            "changed",
                            (unsigned long)from, (unsigned long)version, (unsigned long)version);
        version = step->to;
    }
    return SVS_OK;
}

/// Turns the failure in `error` into that of the step at work.
static svs_status blame_step(const svs_step *step, svs_error *error) {
    const svs_error inner = *error;
    char name[100] = "";
    if (step->name) snprintf(name, sizeof name, " (%s)", step->name);
    return svs_fail(
        error, inner.status == SVS_NO_MEMORY ? SVS_NO_MEMORY : SVS_MIGRATION_FAILED,
        "the step from version %lu to %lu%s failed, and the file was not changed: %s%s%s",
        (unsigned long)step->from, (unsigned long)step->to, name, inner.path,
        *inner.path ? ": " : "", inner.cause);
}

// ---- Beginning and ending -----------------------------------------------------------------------

static svs_status take_generation(open_slot *slot, journal *source, uint64_t number,
                                  svs_error *error) {
    const journal_generation *generation = source ? svs__journal_history(source, 0) : nullptr;
    if (number) TRY(svs__journal_find(source, number, &generation, error));
    svs__set_heading(&slot->heading, (slot_heading){.version = slot->store->options.version});
    if (!generation) return SVS_OK;

    TRY(check_chain(slot->store, generation->version, error));
    slot->heading.version = generation->version;
    svs_span body;
    svs__split_summary(generation->summary, &body);
    if (body.size) slot->heading.summary = svs__chunk_copy(&slot->store->allocator, body);
    if (body.size && !slot->heading.summary) return svs__no_memory(error);
    TRY(svs__entries_clear(&slot->entries, error));
    return svs__entries_load(&slot->entries, source, number, !slot->migration.restoring, error);
}

static void note_migration(open_slot *slot, const slot_migration *migration) {
    const unsigned long from = migration->from, to = slot->heading.version;
    svs_report *reports[] = {slot->open_report, slot->report};
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        if (migration->imported)
            svs__report_note(reports[i], SVS_NOTE_IMPORTED, slot->file.text,
                             "imported from the game's old files");
        if (from != to)
            svs__report_note(reports[i], SVS_NOTE_MIGRATED, slot->file.text,
                             "migrated from version %lu to %lu", from, to);
    }
}

/// Keeps or undoes the work, and ends the open or the restore that it was for.
static svs_status end_migration(open_slot *slot, svs_status status, svs_error *error) {
    const bool exists = slot->info.generation || slot->migration.imported;
    if (status == SVS_OK && slot->options.must_exist && !exists)
        status = svs_fail(error, SVS_ABSENT, "there is no save yet");
    svs__in_file(status, slot->file.text, error);
    svs__close_observers(slot);
    slot_migration migration = slot->migration;
    slot->migration = (slot_migration){};
    slot->observers = migration.outer_observers;
    svs__entries_end_group(&slot->entries, migration.group, status == SVS_OK);
    if (status == SVS_OK)
        note_migration(slot, &migration);
    else
        svs__set_heading(&slot->heading, migration.before);
    svs__chunk_release(migration.before.summary);

    if (!migration.restoring) {
        svs__entries_settle(&slot->entries);
        svs__set_heading(&slot->sealed_heading, slot->heading);
        slot->entries.epoch++;
        slot->duties.pin_parent = slot->info.generation && migration.from != slot->heading.version;
        return svs__slot_opened(slot, status, error);
    }
    slot->phase = SLOT_READY;
    commit_lineage *dropped = status == SVS_OK ? &slot->duties.merge : &migration.merge;
    svs__lineage_free(dropped, &slot->store->allocator);
    TRY(status);
    slot->duties.merge = migration.merge;
    slot->duties.new_game = false;
    svs__reset_observers(slot);
    return svs__commit_staged(slot, (save_request){.stable = true}, error);
}

/// What observers hold goes into the entries, and the next step meets it there.
static svs_status end_step(open_slot *slot, svs_status status, svs_error *error) {
    const svs_step *step = slot->migration.step;
    if (status == SVS_OK) status = svs__collect_observers(slot, error);
    if (status != SVS_OK) return blame_step(step, error);
    svs__close_observers(slot);
    slot->heading.version = step->to;
    slot->migration.step = nullptr;
    return SVS_OK;
}

// ---- With the game's callbacks ------------------------------------------------------------------

static svs_status accept_import(open_slot *slot, uint32_t version, svs_error *error) {
    TRY(check_chain(slot->store, version, error));
    slot->heading.version = slot->migration.from = version;
    slot->migration.imported = true;
    return SVS_OK;
}

static svs_status import_legacy(open_slot *slot, svs_error *error) {
    svs_store *store = slot->store;
    if (!slot->is_new || !store->options.legacy || store->options.any_version) return SVS_OK;
    const size_t group = svs__slot_begin_group(slot->handle);
    uint32_t version = 0;
    error->status = SVS_OK;
    store->callbacks++;
    svs_status status =
        store->options.legacy(slot->handle, &version, store->options.context, error);
    store->callbacks--;
    svs__explain_callback(status, "the legacy hook", error);
    if (status == SVS_OK) status = svs__collect_observers(slot, error);
    svs__close_observers(slot);
    svs__slot_end_group(slot->handle, group, status);
    if (status == SVS_ABSENT) {
        svs__set_heading(&slot->heading, (slot_heading){.version = store->options.version});
        slot->entries.changed = false;
        return SVS_OK;
    }
    TRY(status);
    // A guess here would run the wrong steps, or none.
    if (version == 0 && store->options.version > 1 && !step_from(store, 0))
        return svs_fail(error, SVS_MISUSE, "the legacy hook must set the version of its entries");
    return accept_import(slot, version || step_from(store, 0) ? version : 1, error);
}

static svs_status run_steps(open_slot *slot, svs_error *error) {
    svs_store *store = slot->store;
    while (needs_steps(slot)) {
        const svs_step *step = slot->migration.step = step_from(store, slot->heading.version);
        error->status = SVS_OK;
        store->callbacks++;
        const svs_status status =
            step->run ? step->run(slot->handle, step->context, error) : SVS_OK;
        store->callbacks--;
        TRY(end_step(slot, svs__explain_callback(status, "it", error), error));
    }
    return SVS_OK;
}

svs_status svs__load_generation(open_slot *slot, journal *source, uint64_t generation,
                                commit_lineage *merge, svs_error *error) {
    slot_migration *migration = &slot->migration;
    *migration = (slot_migration){.group = svs__entries_begin_group(&slot->entries),
                                  .outer_observers = slot->observers,
                                  .restoring = slot->phase == SLOT_READY};
    if (merge) {
        migration->merge = *merge;
        *merge = (commit_lineage){};
    }
    svs__set_heading(&migration->before, slot->heading);
    slot->observers = nullptr;
    slot->phase = SLOT_MIGRATING;

    svs_error failure;
    svs_status status = take_generation(slot, source, generation, &failure);
    migration->from = slot->heading.version;
    if (status == SVS_OK && !migration->restoring) status = import_legacy(slot, &failure);
    if (status == SVS_OK && slot->options.stepwise) {
        if (!migration->restoring && (needs_steps(slot) || slot->is_new)) return SVS_OK;
        if (needs_steps(slot))
            return svs_fail(error, SVS_PENDING, "call svs_migration_next until it gives no step");
    }
    if (status == SVS_OK) status = run_steps(slot, &failure);
    status = end_migration(slot, status, &failure);
    return status == SVS_OK ? SVS_OK : svs__pass_error(&failure, error);
}

// ---- With the caller's loop ---------------------------------------------------------------------

static svs_status check_stepwise(const svs_slot *slot, svs_error *error) {
    TRY(svs__slot_check(slot, error));
    return svs__store_check(slot->open->store, error);
}

svs_status svs_migration_next(svs_slot *slot, const svs_step **step, svs_error *error) {
    *step = nullptr;
    TRY(check_stepwise(slot, error));
    open_slot *open = slot->open;
    if (open->phase != SLOT_MIGRATING) return SVS_OK;
    svs_error failure;
    svs_status status = open->migration.step ? end_step(open, SVS_OK, &failure)
                                             : svs__collect_observers(open, &failure);
    if (status == SVS_OK && needs_steps(open)) {
        svs__close_observers(open);
        *step = open->migration.step = step_from(open->store, open->heading.version);
        return SVS_OK;
    }
    status = end_migration(open, status, &failure);
    return status == SVS_OK ? SVS_OK : svs__pass_error(&failure, error);
}

svs_status svs_migration_fail(svs_slot *slot, const char *cause, svs_error *error) {
    TRY(check_stepwise(slot, error));
    open_slot *open = slot->open;
    if (open->phase != SLOT_MIGRATING) return svs_fail(error, SVS_MISUSE, "no step is at work");
    svs_error failure;
    svs_status status =
        svs_fail(&failure, SVS_MIGRATION_FAILED, "%s", cause ? cause : "no cause given");
    if (open->migration.step) status = blame_step(open->migration.step, &failure);
    end_migration(open, status, &failure);
    return svs__pass_error(&failure, error);
}

bool svs_slot_is_new(const svs_slot *slot) {
    return svs__slot_check(slot, nullptr) == SVS_OK && slot->open->is_new;
}

svs_status svs_migration_import(svs_slot *slot, uint32_t version, svs_error *error) {
    TRY(check_stepwise(slot, error));
    open_slot *open = slot->open;
    if (open->phase != SLOT_MIGRATING || !open->is_new || open->migration.imported)
        return svs_fail(error, SVS_MISUSE,
                        "only a new, stepwise slot can import, once and before its first step");
    svs_error failure;
    const svs_status status = accept_import(open, version, &failure);
    if (status == SVS_OK) return SVS_OK;
    end_migration(open, status, &failure);
    return svs__pass_error(&failure, error);
}
