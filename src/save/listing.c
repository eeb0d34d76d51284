#include "save/listing.h"

#include "save/jobs.h"
#include "save/summary.h"

static svs_status fetch_for_reading(const svs_backend *backend, const char *file,
                                    svs_error *error) {
    return backend->fetch ? backend->fetch(backend->context, file, false, error) : SVS_OK;
}

static svs_status start_listing(const svs_store *store, slot_listing *listing, svs_error *error) {
    TRY(fetch_for_reading(store->journal.backend, nullptr, error));
    TRY(svs__slots_list(&store->journal, &listing->slots, error));
    listing->saves = svs__saves_create(&store->allocator);
    return listing->saves ? SVS_OK : svs__no_memory(error);
}

/// One slot that cannot be read must not hide the others, so its fault goes into its own row.
static svs_status list_slot(const svs_store *store, const listed_slot *slot, svs_saves *saves,
                            svs_buffer *storage, svs_error *error) {
    journal_generation newest = {};
    svs_status status = fetch_for_reading(store->journal.backend, slot->file.text, nullptr);
    if (status == SVS_PENDING) return SVS_PENDING;
    if (status == SVS_OK)
        status = svs__slot_summary(&store->journal, slot->file.text, &newest, storage, nullptr);
    if (status == SVS_NO_MEMORY) return svs__no_memory(error);
    if (status == SVS_ABSENT) return SVS_OK;
    if (status == SVS_OK)
        status = svs__check_version(store, newest.version, nullptr);
    else
        newest = (journal_generation){};
    const file_name *name = store->options.file_names ? &slot->file : &slot->name;
    return svs__saves_add(saves, name->text, nullptr, &newest, status, error);
}

svs_status svs__list_slots(svs_store *store, slot_listing *listing, svs_error *error) {
    if (!listing->saves) TRY(start_listing(store, listing, error));
    svs_buffer storage = {.allocator = store->allocator};
    svs_status status = SVS_OK;
    while (status == SVS_OK && listing->slots.count > 0) {
        const listed_slot *last = &listing->slots.items[listing->slots.count - 1];
        status = list_slot(store, last, listing->saves, &storage, error);
        if (status == SVS_OK) listing->slots.count--;
    }
    svs_buffer_free(&storage);
    TRY(status);
    const uint64_t order = svs__saves_sort(listing->saves);
    if (order > store->last_order) store->last_order = order;
    store->listed = true;
    return SVS_OK;
}

void svs__free_listing(const svs_store *store, slot_listing *listing) {
    svs_saves_free(listing->saves);
    svs__release(&store->allocator, listing->slots.items);
}

// ---- The calls ----------------------------------------------------------------------------------

typedef struct list_job {
    store_job job;
    slot_listing listing;
} list_job;

static svs_status run_list(store_job *job, svs_error *error) {
    return svs__list_slots(job->store, &((list_job *)job)->listing, error);
}

static void finish_list(store_job *job) {
    slot_listing *listing = &((list_job *)job)->listing;
    if (job->event.status == SVS_OK) {
        job->saves = listing->saves;
        listing->saves = nullptr;
    }
    svs__free_listing(job->store, listing);
}

static const job_kind list_kind = {run_list, finish_list, SVS_EVENT_LISTED, false};

svs_status svs_store_list(svs_store *store, svs_saves **saves, svs_error *error) {
    *saves = nullptr;
    TRY(svs__store_check(store, error));
    store_job *job = svs__job_create(store, nullptr, &list_kind, sizeof(list_job));
    return job ? svs__job_await(job, saves, error) : svs__no_memory(error);
}

svs_status svs_store_list_async(svs_store *store, svs_error *error) {
    TRY(svs__store_check(store, error));
    store_job *job = svs__job_create(store, nullptr, &list_kind, sizeof(list_job));
    if (!job) return svs__no_memory(error);
    svs__job_submit(job);
    return SVS_OK;
}
