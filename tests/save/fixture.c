#include "fixture.h"

#include "base/hash.h"
#include "storage/files.h"

#include <sched.h>

fake_disk test_disk;
int64_t test_now;

int64_t test_clock([[maybe_unused]] void *context) { return test_now; }

svs_store *open_store(svs_store_options options) {
    if (!options.game && !options.folder && !options.backend) options.backend = &test_disk.backend;
    svs_store *store = svs_store_open(&options, &test_error);
    ASSERT_OK(store ? SVS_OK : test_error.status);
    return store;
}

svs_slot *open_test_slot(svs_store *store, const char *name) {
    svs_slot *slot = svs_slot_open(store, name, &test_error);
    ASSERT_OK(slot ? SVS_OK : test_error.status);
    return slot;
}

svs_status try_open(svs_store *store, const char *name, svs_slot_options options) {
    svs_slot *slot = svs_slot_open_with(store, name, &options, &test_error);
    svs_slot_close(slot);
    return slot ? SVS_OK : test_error.status;
}

void put_int(svs_slot *slot, const char *key, int64_t value) {
    ASSERT_OK(svs_put_int(slot, key, value, &test_error));
}

int64_t get_int(svs_slot *slot, const char *key) {
    int64_t value = -1;
    const svs_status status = svs_get_int(slot, key, &value, &test_error);
    if (status != SVS_ABSENT) ASSERT_OK(status);
    return value;
}

void save_gold(svs_slot *slot, int64_t gold) {
    put_int(slot, "gold", gold);
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
}

void store_gold(svs_store_options options, const char *name, int64_t gold) {
    svs_store *store = open_store(options);
    save_gold(open_test_slot(store, name), gold);
    svs_store_close(store);
}

int64_t stored_int(svs_store_options options, const char *name, const char *key) {
    options.read_only = true;
    svs_store *store = open_store(options);
    const int64_t value = get_int(open_test_slot(store, name), key);
    svs_store_close(store);
    return value;
}

svs_event await_event(svs_store *store, svs_event_kind kind) {
    for (bool first = true;; first = false, sched_yield()) {
        for (svs_event event; svs_store_poll(store, &event);)
            if (event.kind == kind) return event;
        if (!first && !svs_store_busy(store)) fail_msg("no event of kind %d came", kind);
    }
}

size_t count_events(svs_store *store, svs_event_kind kind) {
    size_t count = 0;
    do {
        for (svs_event event; svs_store_poll(store, &event);) count += event.kind == kind;
        sched_yield();
    } while (svs_store_busy(store));
    return count;
}

typedef struct file_names {
    file_name items[64];
    size_t count;
} file_names;

static svs_status add_name(void *context, const char *name) {
    file_names *names = context;
    assert_true(names->count < 64);
    if (!strstr(name, ".lock")) strcpy(names->items[names->count++].text, name);
    return SVS_OK;
}

uint64_t disk_digest(const svs_backend *backend) {
    file_names names = {};
    ASSERT_OK(backend->list(backend->context, add_name, &names, &test_error));
    uint64_t digest = 0;
    svs_buffer bytes = {};
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i].text;
        ASSERT_OK(svs__file_read(backend, name, UINT32_MAX, &bytes, &test_error));
        digest += svs__hash(bytes.data, bytes.size, svs__hash(name, strlen(name), 0));
    }
    svs_buffer_free(&bytes);
    return digest;
}

// ---- The disk -----------------------------------------------------------------------------------

/// Passes a call on to the files, unless it is the one that is to fail.
#define PASS_ON(function, ...)                                                                     \
    (++test_disk.calls == test_disk.fail_at ? svs_fail(error, SVS_UNREACHABLE, "I/O error")        \
                                            : test_disk.files->function(__VA_ARGS__, error))

static svs_status disk_list(void *context, svs_name_visitor *visit, void *with, svs_error *error) {
    return PASS_ON(list, context, visit, with);
}

static svs_status disk_open(void *context, const char *name, svs_open_mode mode, void **file,
                            svs_error *error) {
    if (mode != SVS_OPEN_READ && test_disk.full_for && strstr(name, test_disk.full_for))
        return svs_fail(error, SVS_DISK_FULL, "the disk is full");
    return PASS_ON(open, context, name, mode, file);
}

static svs_status disk_read(void *context, void *file, uint64_t offset, void *bytes, size_t size,
                            svs_error *error) {
    test_disk.bytes_read += size;
    return PASS_ON(read, context, file, offset, bytes, size);
}

static svs_status disk_write(void *context, void *file, uint64_t offset, const svs_span *parts,
                             size_t count, svs_error *error) {
    if (test_disk.full) return svs_fail(error, SVS_DISK_FULL, "the disk is full");
    for (size_t i = 0; i < count; i++) test_disk.bytes_written += parts[i].size;
    return PASS_ON(write, context, file, offset, parts, count);
}

static svs_status disk_sync(void *context, void *file, svs_error *error) {
    while (test_disk.stalled) sched_yield();
    return PASS_ON(sync, context, file);
}

static svs_status disk_rename(void *context, const char *from, const char *to, svs_error *error) {
    if (test_disk.full_for && strstr(to, test_disk.full_for))
        return svs_fail(error, SVS_DISK_FULL, "the disk is full");
    return PASS_ON(rename, context, from, to);
}

static svs_status disk_remove(void *context, const char *name, svs_error *error) {
    return PASS_ON(remove, context, name);
}

static svs_status disk_sync_folder(void *context, svs_error *error) {
    return PASS_ON(sync_folder, context);
}

static bool still_waiting(void) {
    test_disk.waits = (test_disk.waits + 1) % 3;
    return test_disk.waits != 0;
}

static svs_status disk_fetch([[maybe_unused]] void *context, [[maybe_unused]] const char *slot_file,
                             [[maybe_unused]] bool for_writing, [[maybe_unused]] svs_error *error) {
    return still_waiting() ? SVS_PENDING : SVS_OK;
}

static svs_status disk_flush([[maybe_unused]] void *context, svs_error *error) {
    if (still_waiting()) return SVS_PENDING;
    if (test_disk.over_quota) return svs_fail(error, SVS_DISK_FULL, "the quota is used up");
    test_disk.flushes++;
    return SVS_OK;
}

void answer_later(void) {
    test_disk.backend.fetch = disk_fetch;
    test_disk.backend.flush = disk_flush;
}

int start_disk([[maybe_unused]] void **state) {
    test_now = 1'700'000'000'000;
    const svs_backend *files = svs_memory_backend(nullptr);
    test_disk = (fake_disk){.backend = *files, .files = files};
    svs_backend *disk = &test_disk.backend;
    disk->list = disk_list;
    disk->open = disk_open;
    disk->read = disk_read;
    disk->write = disk_write;
    disk->sync = disk_sync;
    disk->rename = disk_rename;
    disk->remove = disk_remove;
    disk->sync_folder = disk_sync_folder;
    return 0;
}

int stop_disk([[maybe_unused]] void **state) {
    svs_backend_destroy((svs_backend *)test_disk.files);
    return 0;
}
