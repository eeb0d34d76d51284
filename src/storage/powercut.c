// The power-cut disk while it runs. reboot.c decides what outlasts a cut.
#include "storage/powercut.h"

#include "base/error.h"

#define CACHE(disk, call, ...) (disk)->cache.backend.call(&(disk)->cache, __VA_ARGS__)

// Locks the disk, and says whether this call is one that fails.
static svs_status begin_call(svs_powercut *disk, bool changes, svs_error *error) {
    svs__mutex_lock(&disk->mutex);
    if (changes && disk->changes_left != UINT64_MAX && disk->changes_left-- == 0) {
        disk->is_cut = disk->struck = true;
    }
    if (disk->is_cut) return svs_fail(error, SVS_UNREACHABLE, "the power is off (simulated)");
    if (disk->calls_left == UINT64_MAX || disk->calls_left-- != 0) return SVS_OK;
    disk->struck = true;
    return svs_fail(error, disk->failure, "%s (simulated)", svs_status_name(disk->failure));
}

static svs_status end_call(svs_powercut *disk, svs_status status) {
    svs__mutex_unlock(&disk->mutex);
    return status;
}

// ---- Reading ------------------------------------------------------------------------------------

static svs_status cut_list(void *context, svs_name_visitor *visit, void *visit_context,
                           svs_error *error) {
    svs_powercut *disk = context;
    const svs_status status = begin_call(disk, false, error);
    return end_call(disk, status ? status : CACHE(disk, list, visit, visit_context, error));
}

static svs_status cut_info(void *context, void *file, svs_file_info *info, svs_error *error) {
    svs_powercut *disk = context;
    const svs_status status = begin_call(disk, false, error);
    return end_call(disk, status ? status : CACHE(disk, info, file, info, error));
}

static svs_status cut_read(void *context, void *file, uint64_t offset, void *bytes, size_t size,
                           svs_error *error) {
    svs_powercut *disk = context;
    const svs_status status = begin_call(disk, false, error);
    return end_call(disk, status ? status : CACHE(disk, read, file, offset, bytes, size, error));
}

static svs_status cut_lock(void *context, const char *name, void **lock, svs_error *error) {
    svs_powercut *disk = context;
    const svs_status status = begin_call(disk, false, error);
    return end_call(disk, status ? status : CACHE(disk, lock, name, lock, error));
}

static void cut_unlock(void *context, void *lock) { CACHE((svs_powercut *)context, unlock, lock); }

static void cut_close(void *context, void *file) {
    svs_powercut *disk = context;
    svs__mutex_lock(&disk->mutex);
    CACHE(disk, close, file);
    end_call(disk, SVS_OK);
}

// ---- Names --------------------------------------------------------------------------------------

bool svs__apply_naming(ram_folder *cache, ram_names *names, const unsynced_naming *naming) {
    if (naming->to.text[0] && !svs__ram_link(cache, names, naming->to.text, naming->file)) {
        return false;
    }
    ram_name *old = svs__ram_find(names, naming->from.text);
    if (old) svs__ram_unlink(cache, names, old);
    return true;
}

// With no `file`, it is the one called `from`.
static svs_status change_name(svs_powercut *disk, const char *from, const char *to, ram_file *file,
                              svs_error *error) {
    const ram_name *old = svs__ram_find(&disk->cache.files, from);
    if (!file && !old) return svs_fail(error, SVS_ABSENT, "there is no such file");
    unsynced_naming naming = {.file = file ? file : old->file};
    memcpy(naming.from.text, from, strnlen(from, sizeof naming.from.text - 1));
    memcpy(naming.to.text, to, strnlen(to, sizeof naming.to.text - 1));
    naming.file->references++;
    if (!LIST_RESERVE(&disk->cache.allocator, &disk->namings, 1) ||
        !svs__apply_naming(&disk->cache, &disk->cache.files, &naming)) {
        svs__ram_release(&disk->cache, naming.file);
        return svs__no_memory(error);
    }
    disk->namings.items[disk->namings.count++] = naming;
    return SVS_OK;
}

static void forget_namings(svs_powercut *disk) {
    while (disk->namings.count) {
        svs__ram_release(&disk->cache, disk->namings.items[--disk->namings.count].file);
    }
}

static svs_status sync_names(svs_powercut *disk, svs_error *error) {
    for (size_t i = 0; i < disk->namings.count; i++) {
        if (!svs__apply_naming(&disk->cache, &disk->synced_names, &disk->namings.items[i])) {
            return svs__no_memory(error);
        }
    }
    forget_namings(disk);
    return SVS_OK;
}

static svs_status cut_open(void *context, const char *name, svs_open_mode mode, void **handle,
                           svs_error *error) {
    svs_powercut *disk = context;
    svs_status status = begin_call(disk, mode == SVS_OPEN_CREATE, error);
    if (status != SVS_OK) return end_call(disk, status);
    if (mode != SVS_OPEN_CREATE)
        return end_call(disk, CACHE(disk, open, name, mode, handle, error));
    *handle = svs__ram_create(&disk->cache);
    status = *handle ? change_name(disk, "", name, *handle, error) : svs__no_memory(error);
    if (status != SVS_OK) svs__ram_release(&disk->cache, *handle);
    return end_call(disk, status);
}

static svs_status cut_rename(void *context, const char *from, const char *to, svs_error *error) {
    svs_powercut *disk = context;
    const svs_status status = begin_call(disk, true, error);
    return end_call(disk, status ? status : change_name(disk, from, to, nullptr, error));
}

static svs_status cut_remove(void *context, const char *name, svs_error *error) {
    svs_powercut *disk = context;
    svs_status status = begin_call(disk, true, error);
    if (status == SVS_OK) status = change_name(disk, name, "", nullptr, error);
    if (status == SVS_OK && disk->backend.replace) status = sync_names(disk, error);
    return end_call(disk, status);
}

static svs_status cut_sync_folder(void *context, svs_error *error) {
    svs_powercut *disk = context;
    const svs_status status = begin_call(disk, true, error);
    return end_call(disk, status ? status : sync_names(disk, error));
}

// ---- Contents -----------------------------------------------------------------------------------

static svs_status record_write(svs_powercut *disk, ram_file *file, uint64_t offset,
                               const svs_span *parts, size_t count, bool half, svs_error *error) {
    unsynced_write write = {file, offset, {.allocator = disk->cache.allocator}};
    svs_status status = LIST_RESERVE(&disk->cache.allocator, &disk->writes, 1) &&
                                svs__ram_put(&write.bytes, 0, parts, count)
                            ? SVS_OK
                            : svs__no_memory(error);
    if (half) write.bytes.size /= 2;
    const svs_span joined = {write.bytes.data, write.bytes.size};
    if (status == SVS_OK) status = CACHE(disk, write, file, offset, &joined, 1, error);
    if (status == SVS_OK) {
        file->references++;
        disk->writes.items[disk->writes.count++] = write;
    } else {
        svs_buffer_free(&write.bytes);
    }
    return status;
}

static svs_status cut_write(void *context, void *file, uint64_t offset, const svs_span *parts,
                            size_t count, svs_error *error) {
    svs_powercut *disk = context;
    const svs_status status = begin_call(disk, true, error);
    if (disk->is_cut) return end_call(disk, status);
    const svs_status wrote =
        record_write(disk, file, offset, parts, count, status != SVS_OK, status ? nullptr : error);
    return end_call(disk, status ? status : wrote);
}

// Ends the record of the writes to `file`, or to all files if it is null.
static bool settle_writes(svs_powercut *disk, const ram_file *file, bool durable) {
    size_t kept = 0;
    bool done = true;
    for (size_t i = 0; i < disk->writes.count; i++) {
        unsynced_write *write = &disk->writes.items[i];
        if (file && write->file != file) {
            disk->writes.items[kept++] = *write;
            continue;
        }
        const svs_span bytes = {write->bytes.data, write->bytes.size};
        if (durable && !svs__ram_put(&write->file->synced, write->offset, &bytes, 1)) done = false;
        svs_buffer_free(&write->bytes);
        svs__ram_release(&disk->cache, write->file);
    }
    disk->writes.count = kept;
    return done;
}

static svs_status cut_sync(void *context, void *file, svs_error *error) {
    svs_powercut *disk = context;
    const svs_status status = begin_call(disk, true, error);
    if (disk->is_cut) return end_call(disk, status);
    return end_call(disk,
                    settle_writes(disk, file, status == SVS_OK) ? status : svs__no_memory(error));
}

// Two changes, so that a cut can come when it may have happened and was not reported.
static svs_status cut_replace(void *context, const char *name, const svs_span *parts, size_t count,
                              svs_error *error) {
    svs_powercut *disk = context;
    svs_status status = begin_call(disk, true, error);
    if (status != SVS_OK) return end_call(disk, status);
    ram_file *file = svs__ram_create(&disk->cache);
    const bool filled = file && svs__ram_put(&file->bytes, 0, parts, count) &&
                        svs__ram_put(&file->synced, 0, parts, count);
    status = filled ? change_name(disk, "", name, file, error) : svs__no_memory(error);
    if (status == SVS_OK) status = sync_names(disk, error);
    svs__ram_release(&disk->cache, file);
    TRY(end_call(disk, status));
    return end_call(disk, begin_call(disk, true, error));
}

// ---- The disk -----------------------------------------------------------------------------------

svs_powercut *svs_powercut_create(const svs_powercut_options *options) {
    const svs_powercut_options given = options ? *options : (svs_powercut_options){};
    svs_powercut *disk = svs__allocate_zeroed(given.allocator, 1, sizeof *disk);
    if (!disk) return nullptr;
    svs__ram_start(&disk->cache, given.allocator);
    svs__mutex_start(&disk->mutex);
    disk->changes_left = disk->calls_left = UINT64_MAX;
    disk->backend = (svs_backend){.context = disk,
                                  .location = "a simulated disk",
                                  .list = cut_list,
                                  .open = cut_open,
                                  .info = cut_info,
                                  .read = cut_read,
                                  .close = cut_close,
                                  .remove = cut_remove,
                                  .lock = cut_lock,
                                  .unlock = cut_unlock};
    if (given.whole_files) {
        disk->backend.replace = cut_replace;
    } else {
        disk->backend.write = cut_write;
        disk->backend.sync = cut_sync;
        disk->backend.rename = cut_rename;
        disk->backend.sync_folder = cut_sync_folder;
    }
    return disk;
}

void svs_powercut_destroy(svs_powercut *disk) {
    if (!disk) return;
    const svs_allocator allocator = disk->cache.allocator;
    settle_writes(disk, nullptr, false);
    forget_namings(disk);
    svs__release(&allocator, disk->writes.items);
    svs__release(&allocator, disk->namings.items);
    svs__ram_unlink_all(&disk->cache, &disk->synced_names);
    svs__ram_finish(&disk->cache);
    svs__mutex_finish(&disk->mutex);
    svs__release(&allocator, disk);
}

const svs_backend *svs_powercut_backend(svs_powercut *disk) { return &disk->backend; }

void svs_powercut_cut_after(svs_powercut *disk, uint64_t changes) {
    svs__mutex_lock(&disk->mutex);
    disk->changes_left = changes;
    disk->struck = false;
    end_call(disk, SVS_OK);
}

void svs_powercut_fail_after(svs_powercut *disk, uint64_t calls, svs_status status) {
    svs__mutex_lock(&disk->mutex);
    disk->calls_left = calls;
    disk->failure = status;
    disk->struck = false;
    end_call(disk, SVS_OK);
}

bool svs_powercut_struck(svs_powercut *disk) {
    svs__mutex_lock(&disk->mutex);
    const bool struck = disk->struck;
    end_call(disk, SVS_OK);
    return struck;
}

void svs_powercut_resume(svs_powercut *disk) {
    svs__mutex_lock(&disk->mutex);
    disk->changes_left = disk->calls_left = UINT64_MAX;
    disk->is_cut = false;
    end_call(disk, SVS_OK);
}
