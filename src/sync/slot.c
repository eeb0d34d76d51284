// Deciding what one slot needs.
#include "sync/slot.h"

#include "base/error.h"
#include "journal/slots.h"

#include <string.h>

constexpr int most_sync_rounds = 8;

static bool cloud_has_changed(const slot_sync *s) {
    return s->listing_is_stale || strcmp(s->listed.text, s->state.cloud.tag.text) != 0;
}

/// The usual case, which is answered from the slot's summary and with no request.
static bool is_unchanged(const slot_sync *s) {
    const commit_id cloud = s->state.cloud.lineage.head;
    if (cloud_has_changed(s) || !svs__same_commit(cloud, s->state.held)) return false;
    svs_buffer summary = {.allocator = s->storage->journal.allocator};
    journal_generation newest;
    const svs_status status =
        svs__slot_summary(&s->storage->journal, s->file, &newest, &summary, nullptr);
    svs_buffer_free(&summary);
    return status == SVS_OK && svs__same_commit(newest.id, cloud);
}

static svs_status open_local(slot_sync *s, svs_error *error) {
    const journal_options *options = &s->storage->journal;
    svs_status status =
        svs__journal_open(options, s->file, JOURNAL_READ, nullptr, &s->local, error);
    if (status == SVS_DAMAGED)
        return svs__add_cause(status, error, ". Delete the slot to get the cloud's copy, if any");
    if (status != SVS_ABSENT) return status;
    status = svs__journal_open(options, svs__slot_sibling(s->file, ".deleted").text,
                               JOURNAL_READ_SINGLE, nullptr, &s->local, error);
    return status == SVS_ABSENT || status == SVS_DAMAGED ? SVS_OK : status;
}

static svs_status push(slot_sync *s, svs_error *error) {
    // If the reply is lost, `held` must still say that this save may be out there.
    TRY(svs__sync_state_store(&s->storage->journal, s->file, &s->state, error));
    s->outcome = svs__local_save(s) ? SVS_SYNC_PUSHED : SVS_SYNC_DELETED;
    return svs__upload_save(s, error);
}

static svs_status keep_both(slot_sync *s, svs_error *error) {
    bool kept = false;
    if (svs__same_commit(s->state.kept, s->state.cloud.lineage.head))
        TRY(svs__find_conflict(s, svs__journal_lineage(s->local), &kept, error));
    s->outcome = SVS_SYNC_CONFLICT;
    return kept ? SVS_OK : svs__keep_download(s, error);
}

/// The cloud's tombstone covers this device's save.
static svs_status carry_out_deletion(slot_sync *s, svs_error *error) {
    // If the save was not here at the last pass, someone has put it back, as from a backup.
    if (!svs__same_commit(svs__local_save(s)->id, s->state.held))
        return svs__revive_local(s, error);
    bool unseen;
    TRY(svs__find_conflict(s, &s->state.cloud.lineage, &unseen, error));
    s->outcome = unseen ? SVS_SYNC_CONFLICT : SVS_SYNC_DELETED;
    return unseen ? SVS_OK : svs__install_download(s, error);
}

static svs_status meet_tombstone(slot_sync *s, lineage_order order, svs_error *error) {
    // Progress that the deleter had not seen outlives the deletion.
    if (svs__local_save(s))
        return order == LINEAGE_BEHIND ? carry_out_deletion(s, error) : push(s, error);
    if (order == LINEAGE_AHEAD) return push(s, error);
    if (order == LINEAGE_DIVERGED) return SVS_OK;
    // With the tombstone here, a new slot of this name descends from it. An open one need not wait.
    const svs_status status = svs__install_download(s, error);
    return status == SVS_BUSY ? SVS_OK : status;
}

static svs_status check_compatible(const slot_sync *s, lineage_order order, svs_error *error) {
    const cloud_save *cloud = &s->state.cloud;
    const uint32_t version = s->storage->version;
    if (version && cloud->version > version)
        return svs_fail(error, SVS_NEWER,
                        "the cloud's save was written by version %u of the game; this is version "
                        "%u. Neither was changed: update the game",
                        (unsigned)cloud->version, (unsigned)version);
    const journal_generation *local = svs__local_save(s);
    if (!local || local->encrypted == cloud->encrypted ||
        order != (local->encrypted ? LINEAGE_BEHIND : LINEAGE_AHEAD))
        return SVS_OK;
    return svs_fail(error, SVS_WRONG_KEY,
                    "the save %s is not encrypted, so it may not replace the one that is. Save it "
                    "with the key first",
                    local->encrypted ? "in the cloud" : "on this device");
}

static svs_status meet_save(slot_sync *s, lineage_order order, svs_error *error) {
    if (order == LINEAGE_AHEAD && !svs__local_save(s)) return push(s, error);
    TRY(check_compatible(s, order, error));
    if (order == LINEAGE_AHEAD) return push(s, error);
    if (order == LINEAGE_DIVERGED && svs__local_save(s)) return keep_both(s, error);
    s->outcome = SVS_SYNC_PULLED;
    return svs__install_download(s, error);
}

static svs_status run_round(slot_sync *s, svs_error *error) {
    const svs_sync_outcome upload = s->listing_is_stale ? s->outcome : SVS_SYNC_UP_TO_DATE;
    s->outcome = SVS_SYNC_UP_TO_DATE;
    if (is_unchanged(s)) return SVS_OK;
    TRY(open_local(s, error));
    if (cloud_has_changed(s)) TRY(svs__download_save(s, error));

    const cloud_save *cloud = &s->state.cloud;
    const commit_lineage *local = s->local ? svs__journal_lineage(s->local) : &(commit_lineage){};
    const lineage_order order = svs__lineage_compare(local, &cloud->lineage);
    if (!cloud->deleted || order != LINEAGE_BEHIND) s->state.held = local->head;
    if (order == LINEAGE_SAME) {
        // If an upload was just refused, it was a repeat of one that had arrived.
        s->outcome = upload;
        return SVS_OK;
    }
    if (!cloud->lineage.head.generation) return svs__local_save(s) ? push(s, error) : SVS_OK;
    return cloud->deleted ? meet_tombstone(s, order, error) : meet_save(s, order, error);
}

svs_status svs__sync_slot(slot_sync *s, svs_error *error) {
    const journal_options *options = &s->storage->journal;
    s->download.allocator = options->allocator;
    svs_status status = svs__sync_state_load(options, s->file, &s->state, error);
    const bool loaded = status == SVS_OK;
    for (int round = 0; loaded && round < most_sync_rounds; round++) {
        status = run_round(s, error);
        svs__unlock_local(s);
        svs__journal_close(s->local);
        s->local = nullptr;
        if (status != SVS_CONFLICT) break;
    }
    if (status == SVS_BUSY) {
        s->outcome = SVS_SYNC_WAITING;
        status = SVS_OK;
    }
    if (loaded) {
        const svs_status stored =
            svs__sync_state_store(options, s->file, &s->state, status == SVS_OK ? error : nullptr);
        if (status == SVS_OK) status = stored;
    }
    svs__sync_state_free(&s->state, &options->allocator);
    svs_buffer_free(&s->download);
    return svs__in_file(status, s->file, error);
}
