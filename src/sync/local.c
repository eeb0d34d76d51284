// The changes that a sync makes to this device's files. The slot's lock is never held while waiting
// for the network.
#include "base/error.h"
#include "journal/slots.h"
#include "sync/slot.h"

static commit_id head_of_journal(const journal *j) {
    return j ? svs__journal_lineage(j)->head : (commit_id){};
}

static svs_status changed_meanwhile(svs_error *error) {
    return svs_fail(error, SVS_CONFLICT, "the slot kept changing during the sync. Try again");
}

static svs_status take_guard(slot_sync *s, svs_error *error) {
    const svs_backend *backend = s->storage->journal.backend;
    // A game waits for the guard only once the state's file exists.
    TRY(svs__sync_state_store(&s->storage->journal, s->file, &s->state, error));
    const file_name name = svs__slot_sibling(s->file, SYNC_GUARD_SUFFIX);
    TRY(backend->lock(backend->context, name.text, &s->guard, error));
    s->guarded = true;
    return SVS_OK;
}

void svs__unlock_local(slot_sync *s) {
    const svs_backend *backend = s->storage->journal.backend;
    svs__journal_close(s->locked);
    s->locked = nullptr;
    if (s->guarded) backend->unlock(backend->context, s->guard);
    s->guarded = false;
}

static svs_status lock_local(slot_sync *s, svs_error *error) {
    TRY(take_guard(s, error));
    TRY(svs__journal_open(&s->storage->journal, s->file, JOURNAL_WRITE, nullptr, &s->locked,
                          error));
    if (svs__same_commit(head_of_journal(s->locked), head_of_journal(s->local))) return SVS_OK;
    return changed_meanwhile(error);
}

/// Spares the download for a slot that the game keeps open.
static svs_status check_not_open(slot_sync *s, svs_error *error) {
    const svs_backend *backend = s->storage->journal.backend;
    TRY(take_guard(s, error));
    void *lock;
    TRY(svs__lock_slot(backend, s->file, true, &lock, error));
    backend->unlock(backend->context, lock);
    svs__unlock_local(s);
    return SVS_OK;
}

/// Opens the cloud's save as the game would, so with its keys.
static svs_status open_download(slot_sync *s, journal **image, svs_error *error) {
    if (s->state.cloud.refused_in == s->cloud->session)
        return svs_fail(error, SVS_WRONG_KEY,
                        "the copy in the cloud does not fit this game's keys");
    const commit_id expected = s->state.cloud.lineage.head;
    if (!s->download.size) TRY(svs__download_save(s, error));
    if (!svs__same_commit(s->state.cloud.lineage.head, expected)) return changed_meanwhile(error);
    const svs_span bytes = {s->download.data, s->download.size};
    const svs_status status =
        svs__journal_open_image(&s->storage->journal, s->file, bytes, image, error);
    if (status == SVS_WRONG_KEY) s->state.cloud.refused_in = s->cloud->session;
    return svs__add_cause(status, error, " (the copy in the cloud)");
}

/// Nothing authenticates a tombstone, so the last save that one removes is kept.
static svs_status keep_removed_copy(const slot_sync *s, svs_error *error) {
    const journal_options *options = &s->storage->journal;
    svs_buffer image = {.allocator = options->allocator};
    svs_status status = svs__journal_export(s->local, &image, error);
    if (status == SVS_OK)
        status = svs__file_replace(options->backend, svs__slot_sibling(s->file, ".removed").text,
                                   svs__slot_sibling(s->file, SYNC_TEMPORARY_SUFFIX).text,
                                   &(svs_span){image.data, image.size}, 1, error);
    svs_buffer_free(&image);
    return status;
}

static svs_status install_image(slot_sync *s, const journal *image, svs_error *error) {
    TRY(lock_local(s, error));
    if (s->state.cloud.deleted && svs__local_save(s)) TRY(keep_removed_copy(s, error));
    lineage_order order;
    TRY(svs__journal_install(s->locked, image, &order, nullptr, error));
    if (order != LINEAGE_AHEAD) return changed_meanwhile(error);
    s->state.held = head_of_journal(image);
    return SVS_OK;
}

svs_status svs__install_download(slot_sync *s, svs_error *error) {
    if (!s->download.size) TRY(check_not_open(s, error));
    journal *image = nullptr;
    TRY(open_download(s, &image, error));
    const svs_status status = install_image(s, image, error);
    svs__journal_close(image);
    return status;
}

svs_status svs__revive_local(slot_sync *s, svs_error *error) {
    TRY(lock_local(s, error));
    TRY(svs__journal_adopt(s->locked, s->locked, 0, &s->state.cloud.lineage,
                           svs__local_save(s)->time, nullptr, error));
    return changed_meanwhile(error);
}

svs_status svs__keep_download(slot_sync *s, svs_error *error) {
    journal *image = nullptr;
    TRY(open_download(s, &image, error));
    const svs_status status = svs__slot_keep_conflict(&s->storage->journal, s->file, image, error);
    if (status == SVS_OK) s->state.kept = head_of_journal(image);
    svs__journal_close(image);
    return status;
}

static svs_status is_uncovered(const slot_sync *s, const char *file, const commit_lineage *covered,
                               bool *uncovered, svs_error *error) {
    journal *other = nullptr;
    const svs_status status =
        svs__journal_open(&s->storage->journal, file, JOURNAL_READ_SINGLE, nullptr, &other, error);
    // What cannot be read is not known to be covered.
    *uncovered = status != SVS_OK || !svs__lineage_includes(covered, head_of_journal(other));
    svs__journal_close(other);
    return status == SVS_NO_MEMORY ? status : SVS_OK;
}

svs_status svs__find_conflict(slot_sync *s, const commit_lineage *covered, bool *found,
                              svs_error *error) {
    journal_side_files files = {};
    svs_status status = svs__journal_side_files(s->local, &files, error);
    *found = false;
    for (size_t i = 0; status == SVS_OK && !*found && i < files.count; i++)
        if (files.items[i].conflict)
            status = is_uncovered(s, files.items[i].file.text, covered, found, error);
    svs__release(&s->storage->journal.allocator, files.items);
    return status;
}
