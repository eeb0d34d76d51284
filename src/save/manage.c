// Slots that are not open: finding, copying, renaming, deleting, verifying and repairing them.
#include "base/report.h"
#include "save/jobs.h"

typedef struct manage_job {
    store_job job;
    job_file from; ///< Empty if the call has no such slot.
    job_file to;   ///< The one that the job changes, or the second of two.
    svs_report *report;
    journal *image;
} manage_job;

static void finish_manage(store_job *job) {
    const manage_job *manage = (manage_job *)job;
    svs__report_append(manage->report, job->store->job_report);
    svs__journal_close(manage->image);
    if (job->event.status != SVS_OK && job->kind->writes) svs__job_unfetch(job->store, &manage->to);
}

/// Takes `given.image`, which may be null.
static svs_status manage_slots(svs_store *store, const job_kind *kind, const char *from,
                               const char *to, manage_job given, svs_error *error) {
    svs_status status =
        kind->writes ? svs__store_check_writable(store, error) : svs__store_check(store, error);
    if (status == SVS_OK) status = svs__job_name(store, from, &given.from, error);
    if (status == SVS_OK) status = svs__job_name(store, to, &given.to, error);
    manage_job *manage =
        status == SVS_OK ? svs__job_create(store, nullptr, kind, sizeof *manage) : nullptr;
    if (!manage) {
        svs__journal_close(given.image);
        return status == SVS_OK ? svs__no_memory(error) : status;
    }
    given.job = manage->job;
    *manage = given;
    return svs__job_await(&manage->job, nullptr, error);
}

// ---- Finding, copying, renaming and deleting ----------------------------------------------------

static svs_status run_find(store_job *job, svs_error *error) {
    job_file *slot = &((manage_job *)job)->to;
    TRY(svs__job_fetch(job->store, slot, false, error));
    return svs__slot_exists(job->store->journal.backend, slot->file.text, error);
}

svs_status svs_store_find(svs_store *store, const char *name, svs_error *error) {
    static const job_kind kind = {run_find, finish_manage, SVS_EVENT_DONE, false};
    return manage_slots(store, &kind, name, name, (manage_job){}, error);
}

static svs_status run_copy(store_job *job, svs_error *error) {
    manage_job *manage = (manage_job *)job;
    TRY(svs__job_fetch(job->store, &manage->from, false, error));
    TRY(svs__job_fetch(job->store, &manage->to, true, error));
    return svs__slot_copy(&job->store->journal, manage->from.file.text, manage->to.file.text,
                          error);
}

svs_status svs_store_copy(svs_store *store, const char *from, const char *to, svs_error *error) {
    static const job_kind kind = {run_copy, finish_manage, SVS_EVENT_DONE, true};
    return manage_slots(store, &kind, from, to, (manage_job){}, error);
}

static svs_status run_rename(store_job *job, svs_error *error) {
    manage_job *manage = (manage_job *)job;
    const char *from = manage->from.file.text, *to = manage->to.file.text;
    TRY(svs__job_fetch(job->store, &manage->from, true, error));
    TRY(svs__job_fetch(job->store, &manage->to, true, error));
    return svs__slot_rename(&job->store->journal, from, to, error);
}

static void finish_rename(store_job *job) {
    finish_manage(job);
    if (job->event.status != SVS_OK) svs__job_unfetch(job->store, &((manage_job *)job)->from);
}

svs_status svs_store_rename(svs_store *store, const char *from, const char *to, svs_error *error) {
    static const job_kind kind = {run_rename, finish_rename, SVS_EVENT_DONE, true};
    return manage_slots(store, &kind, from, to, (manage_job){}, error);
}

static svs_status run_delete(store_job *job, svs_error *error) {
    job_file *slot = &((manage_job *)job)->to;
    TRY(svs__job_fetch(job->store, slot, true, error));
    return svs__slot_delete(&job->store->journal, slot->file.text, error);
}

svs_status svs_store_delete(svs_store *store, const char *name, svs_error *error) {
    static const job_kind kind = {run_delete, finish_manage, SVS_EVENT_DONE, true};
    return manage_slots(store, &kind, name, name, (manage_job){}, error);
}

// ---- Images -------------------------------------------------------------------------------------

static svs_status run_add_image(store_job *job, svs_error *error) {
    manage_job *manage = (manage_job *)job;
    const char *file = manage->to.file.text;
    TRY(svs__job_fetch(job->store, &manage->to, true, error));
    journal *j = nullptr;
    svs_status status = svs__slot_exists(job->store->journal.backend, file, error);
    if (status == SVS_ABSENT)
        TRY(svs__journal_open(&job->store->journal, file, JOURNAL_WRITE, nullptr, &j, error));
    else
        TRY(status);

    // Asked again under the lock, since another process may have been quicker.
    if (j && !svs__journal_history(j, 0))
        status = svs__journal_adopt(j, manage->image, 0, svs__journal_lineage(manage->image),
                                    svs__journal_history(manage->image, 0)->time, nullptr, error);
    else
        status = svs_fail(error, SVS_EXISTS, "exists already; delete it or choose another name");
    svs__journal_close(j);
    return svs__in_file(status, file, error);
}

svs_status svs_store_add_image(svs_store *store, const char *name, svs_span image,
                               svs_error *error) {
    static const job_kind kind = {run_add_image, finish_manage, SVS_EVENT_DONE, true};
    TRY(svs__store_check_writable(store, error));
    manage_job given = {};
    TRY(svs__journal_open_image(&store->journal, "the image", image, &given.image, error));
    if (!svs__journal_history(given.image, 0)) {
        svs__journal_close(given.image);
        return svs_fail(error, SVS_ABSENT, "the image holds no save");
    }
    return manage_slots(store, &kind, name, name, given, error);
}

// ---- Health -------------------------------------------------------------------------------------

static journal_options keyless_options(const svs_store *store) {
    journal_options options = store->journal;
    options.key_optional = true;
    return options;
}

/// Notes each entry that does not decode, and gives the first such failure.
static svs_status decode_all_entries(const svs_store *store, entry_table *table, const char *file,
                                     svs_error *error) {
    svs_status first = SVS_OK;
    for (size_t i = 0; i < table->all.count; i++) {
        const slot_entry *entry = table->all.items[i];
        svs_document *document = nullptr;
        svs_error fault;
        const svs_status status = svs__entry_document(table, entry, &document, &fault);
        svs_document_destroy(document);
        if (status == SVS_OK) continue;
        svs__in_file(svs__in_field(status, entry->key, &fault), file, &fault);
        svs__report_error(store->job_report, SVS_NOTE_FAULT, &fault);
        if (first == SVS_OK) first = svs__pass_error(&fault, error);
    }
    return first;
}

static svs_status verify_entries(const svs_store *store, const char *file, svs_error *error) {
    const journal_options options = keyless_options(store);
    journal *j = nullptr;
    TRY(svs__journal_open(&options, file, JOURNAL_READ, nullptr, &j, error));
    entry_table table;
    svs_status status = svs__entries_start(&table, &store->allocator, &store->options.limits)
                            ? svs__entries_load(&table, j, 0, true, error)
                            : svs__no_memory(error);
    if (status == SVS_OK) {
        status = decode_all_entries(store, &table, file, error);
    } else if (status == SVS_WRONG_KEY && !options.encryption.key) {
        svs__report_note(store->job_report, SVS_NOTE_WARNING, file,
                         "is encrypted; without its key only the checksums were verified");
        status = SVS_OK;
    }
    svs__entries_free(&table);
    svs__journal_close(j);
    return status;
}

static svs_status run_verify(store_job *job, svs_error *error) {
    const svs_store *store = job->store;
    job_file *slot = &((manage_job *)job)->to;
    TRY(svs__job_fetch(store, slot, false, error));
    const char *file = slot->file.text;
    TRY(svs__slot_exists(store->journal.backend, file, error));

    const journal_options options = keyless_options(store);
    file_verdict verdicts[2] = {};
    const svs_status status = svs__slot_verify(&options, file, verdicts, error);
    for (size_t i = 0; i < COUNT_OF(verdicts); i++)
        if (verdicts[i].fault.status != SVS_OK)
            svs__report_error(store->job_report, SVS_NOTE_FAULT, &verdicts[i].fault);
    if (status == SVS_OK) return verify_entries(store, file, error);
    if (status != SVS_ABSENT && status != SVS_CONFLICT) return status;
    return error->status = SVS_DAMAGED;
}

svs_status svs_store_verify(svs_store *store, const char *name, svs_report *report,
                            svs_error *error) {
    static const job_kind kind = {run_verify, finish_manage, SVS_EVENT_DONE, false};
    return manage_slots(store, &kind, name, name, (manage_job){.report = report}, error);
}

static svs_status run_repair_slot(store_job *job, svs_error *error) {
    const svs_store *store = job->store;
    job_file *slot = &((manage_job *)job)->to;
    TRY(svs__job_fetch(store, slot, true, error));
    TRY(svs__slot_exists(store->journal.backend, slot->file.text, error));
    const journal_options options = keyless_options(store);
    journal *j = nullptr;
    TRY(svs__journal_open(&options, slot->file.text, JOURNAL_WRITE, store->job_report, &j, error));
    const svs_status status = svs__journal_repair(j, store->job_report, error);
    svs__journal_close(j);
    return status;
}

svs_status svs_store_repair(svs_store *store, const char *name, svs_report *report,
                            svs_error *error) {
    static const job_kind kind = {run_repair_slot, finish_manage, SVS_EVENT_DONE, true};
    return manage_slots(store, &kind, name, name, (manage_job){.report = report}, error);
}
