#include "sync/pass.h"

#include "base/error.h"
#include "base/map.h"
#include "journal/slots.h"
#include "sync/slot.h"

#include <stdlib.h>

/// After this many requests have found no service, the other slots are not tried.
constexpr unsigned most_cloud_failures = 3;
/// Leaves room for the longest suffix that a slot's other files have.
constexpr size_t longest_synced_file = sizeof(file_name) - 31;

typedef struct pass_slot {
    svs_sync_slot result;
    cloud_tag tag;
    bool is_local;
} pass_slot;

/// All of its memory is the report's arena's.
typedef struct sync_pass {
    sync_session *session;
    pass_report *report;
    const svs_allocator *arena;
    LIST_OF(pass_slot) slots;
    hash_map places; ///< From a file's name to its index in `slots`.
} sync_pass;

/// Names come from the service, and must stay inside the store's folder on every platform.
static bool is_safe_file_name(const char *file) {
    for (const char *c = file; *c; c++)
        if ((unsigned char)*c < ' ' || strchr("/\\:", *c)) return false;
    return strlen(file) <= longest_synced_file;
}

/// Sets `*slot` to null if `file` names no slot.
static svs_status find_pass_slot(sync_pass *pass, const char *file, pass_slot **slot,
                                 svs_error *error) {
    file_name name;
    *slot = nullptr;
    if (!svs__slot_name(file, &name)) return SVS_OK;
    const char *kept = svs__copy_string(pass->arena, file);
    bool added = false;
    map_entry *place = kept ? svs__map_insert(&pass->places, kept, strlen(kept), &added) : nullptr;
    if (!place) return svs__no_memory(error);
    if (added) {
        place->number = pass->slots.count;
        const svs_sync_slot result = {
            .name = svs__copy_string(pass->arena, name.text), .file = kept, .message = ""};
        if (!result.name || !LIST_PUSH(pass->arena, &pass->slots, (pass_slot){.result = result}))
            return svs__no_memory(error);
    }
    *slot = &pass->slots.items[place->number];
    return SVS_OK;
}

static svs_status add_cloud_object(void *pass, const char *name, const cloud_tag *tag,
                                   svs_error *error) {
    if (!is_safe_file_name(name)) return SVS_OK;
    pass_slot *slot;
    TRY(find_pass_slot(pass, name, &slot, error));
    if (slot) slot->tag = *tag;
    return SVS_OK;
}

static svs_status list_both_sides(sync_pass *pass, svs_error *error) {
    TRY(svs__cloud_list(&pass->session->cloud, add_cloud_object, pass, error));
    journal_options options = pass->session->storage.journal;
    options.allocator = *pass->arena;
    listed_slots local = {};
    TRY(svs__slots_list(&options, &local, error));
    for (size_t i = 0; i < local.count; i++) {
        pass_slot *slot;
        TRY(find_pass_slot(pass, local.items[i].file.text, &slot, error));
        if (slot) slot->is_local = true;
    }
    return SVS_OK;
}

static svs_status run_slot(sync_pass *pass, pass_slot *slot, svs_error *error) {
    if (!is_safe_file_name(slot->result.file))
        return svs__in_file(
            svs_fail(error, SVS_MISUSE, "not every platform allows this file's name. Rename it"),
            slot->result.file, error);
    if (pass->session->cloud.failures >= most_cloud_failures || pass->session->cloud.stopping)
        return svs__in_file(svs_fail(error, SVS_UNREACHABLE, "not tried, as the service is away"),
                            slot->result.file, error);
    slot_sync s = {.storage = &pass->session->storage,
                   .cloud = &pass->session->cloud,
                   .file = slot->result.file,
                   .listed = slot->tag};
    const svs_status status = svs__sync_slot(&s, error);
    slot->result.outcome = s.outcome;
    return status;
}

static void run_slots(sync_pass *pass, bool local) {
    for (size_t i = 0; i < pass->slots.count; i++) {
        pass_slot *slot = &pass->slots.items[i];
        if (slot->is_local != local) continue;
        svs_error error;
        slot->result.status = run_slot(pass, slot, &error);
        pass->session->slots_done++;
        if (slot->result.status == SVS_OK) continue;
        const char *message = svs__copy_string(pass->arena, error.message);
        slot->result.message = message ? message : svs_status_name(slot->result.status);
        slot->result.outcome = SVS_SYNC_FAILED;
        if (pass->report->error.status == SVS_OK) pass->report->error = error;
    }
}

static int by_slot_name(const void *a, const void *b) {
    return strcmp(((const svs_sync_slot *)a)->name, ((const svs_sync_slot *)b)->name);
}

static svs_status run_locked_pass(sync_pass *pass, svs_error *error) {
    TRY(list_both_sides(pass, error));
    svs_sync_slot *results = svs__allocate_zeroed(pass->arena, pass->slots.count, sizeof *results);
    if (!results) return svs__no_memory(error);
    pass->session->slot_count = (unsigned)pass->slots.count;
    // A renamed slot reaches the cloud under its new name before it leaves under the old one.
    run_slots(pass, true);
    run_slots(pass, false);

    size_t count = 0;
    for (size_t i = 0; i < pass->slots.count; i++) {
        const pass_slot *slot = &pass->slots.items[i];
        const bool long_gone = !slot->is_local && slot->result.outcome == SVS_SYNC_UP_TO_DATE;
        if (!long_gone) results[count++] = slot->result;
    }
    qsort(results, count, sizeof *results, by_slot_name);
    pass->report->result.slots = results;
    pass->report->result.slot_count = count;
    return SVS_OK;
}

static svs_status run_pass(sync_session *session, pass_report *report, svs_error *error) {
    const svs_backend *backend = session->storage.journal.backend;
    const svs_allocator *arena = svs_arena_allocator(report->arena);
    sync_pass pass = {
        .session = session, .report = report, .arena = arena, .places.allocator = arena};
    void *lock;
    svs_status status = backend->lock(backend->context, "savestone.sync.lock", &lock, error);
    if (status == SVS_BUSY) return svs_fail(error, status, "another sync of this store is running");
    TRY(status);
    status = run_locked_pass(&pass, error);
    backend->unlock(backend->context, lock);
    return status;
}

void svs__run_pass(sync_session *session, pass_report *report) {
    svs_arena_reset(report->arena);
    *report = (pass_report){.arena = report->arena};
    session->cloud.failures = 0;
    svs_error error;
    if (run_pass(session, report, &error) != SVS_OK) report->error = error;
    report->result.status = report->error.status;
    report->result.message = report->error.message;
}
