// A slot's object in the cloud.
#include "base/error.h"
#include "base/hash.h"
#include "journal/slots.h"
#include "sync/slot.h"

#include <stdio.h>

static svs_span buffer_span(const svs_buffer *buffer) {
    return (svs_span){buffer->data, buffer->size};
}

static void forget_cloud(slot_sync *s) {
    svs__lineage_free(&s->state.cloud.lineage, &s->storage->journal.allocator);
    s->state.cloud = (cloud_save){};
}

/// Records that the object with the listed tag holds `save`.
static svs_status remember_cloud(slot_sync *s, const journal *save, svs_error *error) {
    const commit_lineage *lineage = svs__journal_lineage(save);
    const journal_generation *head = svs__journal_history(save, 0);
    commit_lineage copy = {.head = lineage->head};
    if (!LIST_RESERVE(&s->storage->journal.allocator, &copy.runs, lineage->runs.count))
        return svs__no_memory(error);
    for (size_t i = 0; i < lineage->runs.count; i++)
        copy.runs.items[copy.runs.count++] = lineage->runs.items[i];
    forget_cloud(s);
    s->state.cloud =
        (cloud_save){s->listed, copy, head->version, head->encrypted, head->deleted, 0};
    return SVS_OK;
}

/// Reads no more than ancestry, so it needs no key. What is installed is authenticated then.
static svs_status download_once(slot_sync *s, bool *damaged, svs_error *error) {
    *damaged = false;
    TRY(svs__cloud_get(s->cloud, s->file, &s->download, &s->listed, error));
    s->listing_is_stale = false;
    forget_cloud(s);
    if (!*s->listed.text) return SVS_OK;
    journal_options keyless = s->storage->journal;
    keyless.encryption = (svs_encryption){};
    keyless.key_optional = true;
    journal *save = nullptr;
    svs_status status =
        svs__journal_open_image(&keyless, s->file, buffer_span(&s->download), &save, error);
    *damaged = status == SVS_DAMAGED;
    if (status != SVS_OK) return svs__add_cause(status, error, " (the copy in the cloud)");
    status = remember_cloud(s, save, error);
    svs__journal_close(save);
    return status;
}

static uint64_t download_hash(const slot_sync *s) {
    return svs__hash(s->download.data, s->download.size, 0);
}

svs_status svs__download_save(slot_sync *s, svs_error *error) {
    bool damaged;
    s->cloud_damaged = false;
    svs_status status = download_once(s, &damaged, error);
    if (!damaged) return status;
    // Only the same bad bytes twice show that the object is at fault, and not the journey.
    const uint64_t first = download_hash(s);
    status = download_once(s, &damaged, error);
    s->cloud_damaged = damaged && download_hash(s) == first && svs__local_save(s);
    return s->cloud_damaged ? SVS_OK : status;
}

static svs_status keep_damaged_object(slot_sync *s, svs_error *error) {
    char suffix[32];
    snprintf(suffix, sizeof suffix, ".damaged-%016llx", (unsigned long long)download_hash(s));
    const svs_status status = svs__cloud_put(s->cloud, svs__slot_sibling(s->file, suffix).text,
                                             buffer_span(&s->download), &(cloud_tag){}, error);
    return status == SVS_CONFLICT ? SVS_OK : status;
}

svs_status svs__upload_save(slot_sync *s, svs_error *error) {
    if (s->cloud_damaged) TRY(keep_damaged_object(s, error));
    svs_buffer_free(&s->download);
    svs_buffer image = {.allocator = s->storage->journal.allocator};
    svs_status status = svs__journal_export(s->local, &image, error);
    if (status == SVS_OK)
        status = svs__cloud_put(s->cloud, s->file, buffer_span(&image), &s->listed, error);
    svs_buffer_free(&image);
    s->listing_is_stale = status != SVS_OK;
    TRY(status);
    return remember_cloud(s, s->local, error);
}
