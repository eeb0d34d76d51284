#include "storage/ram.h"

#include "base/error.h"

ram_name *svs__ram_find(const ram_names *names, const char *name) {
    for (size_t i = 0; i < names->count; i++) {
        if (strcmp(names->items[i].name, name) == 0) return &names->items[i];
    }
    return nullptr;
}

ram_file *svs__ram_create(ram_folder *folder) {
    ram_file *file = svs__allocate(&folder->allocator, sizeof *file);
    const svs_buffer empty = {.allocator = folder->allocator};
    if (file) *file = (ram_file){1, ++folder->last_token, empty, empty};
    return file;
}

void svs__ram_release(ram_folder *folder, ram_file *file) {
    if (!file || --file->references) return;
    svs_buffer_free(&file->bytes);
    svs_buffer_free(&file->synced);
    svs__release(&folder->allocator, file);
}

bool svs__ram_link(ram_folder *folder, ram_names *names, const char *name, ram_file *file) {
    ram_name *entry = svs__ram_find(names, name);
    if (!entry) {
        if (!LIST_RESERVE(&folder->allocator, names, 1)) return false;
        entry = &names->items[names->count];
        *entry = (ram_name){.name = svs__copy_string(&folder->allocator, name)};
        if (!entry->name) return false;
        names->count++;
    }
    if (file) file->references++;
    svs__ram_release(folder, entry->file);
    entry->file = file;
    return true;
}

void svs__ram_unlink(ram_folder *folder, ram_names *names, ram_name *entry) {
    svs__release(&folder->allocator, entry->name);
    svs__ram_release(folder, entry->file);
    *entry = names->items[--names->count];
}

void svs__ram_unlink_all(ram_folder *folder, ram_names *names) {
    while (names->count) svs__ram_unlink(folder, names, names->items);
    svs__release(&folder->allocator, names->items);
    *names = (ram_names){};
}

bool svs__ram_put(svs_buffer *bytes, uint64_t offset, const svs_span *parts, size_t count) {
    uint64_t end = offset;
    for (size_t i = 0; i < count; i++) end += parts[i].size;
    if (end > PTRDIFF_MAX) return false;
    if (end > bytes->size) {
        char *room = svs__write_room(&(byte_writer){.buffer = bytes}, (size_t)end - bytes->size);
        if (!room) return false;
        if (offset > bytes->size) memset(room, 0, (size_t)offset - bytes->size);
        bytes->size = (size_t)end;
    }
    for (size_t i = 0; i < count; offset += parts[i++].size) {
        if (parts[i].size) memcpy(bytes->data + offset, parts[i].data, parts[i].size);
    }
    return true;
}

static ram_folder *enter_folder(void *context) {
    ram_folder *folder = context;
    svs__mutex_lock(&folder->mutex);
    return folder;
}

static svs_status leave_folder(ram_folder *folder, svs_status status, svs_error *error) {
    svs__mutex_unlock(&folder->mutex);
    if (status == SVS_OK) return SVS_OK;
    if (status == SVS_NO_MEMORY) return svs__no_memory(error);
    if (status == SVS_ABSENT) return svs_fail(error, status, "there is no such file");
    if (status == SVS_BUSY) {
        return svs_fail(error, status, "the slot is already open for writing; close it first");
    }
    return svs_fail(error, status, "the file is shorter than was thought");
}

static svs_status ram_list(void *context, svs_name_visitor *visit, void *visit_context,
                           svs_error *) {
    ram_folder *folder = enter_folder(context);
    svs_status status = SVS_OK;
    for (size_t i = 0; i < folder->files.count && status == SVS_OK; i++) {
        status = visit(visit_context, folder->files.items[i].name);
    }
    svs__mutex_unlock(&folder->mutex);
    return status;
}

static svs_status ram_open(void *context, const char *name, svs_open_mode mode, void **handle,
                           svs_error *error) {
    ram_folder *folder = enter_folder(context);
    if (mode == SVS_OPEN_CREATE) {
        ram_file *file = svs__ram_create(folder);
        const bool made = file && svs__ram_link(folder, &folder->files, name, file);
        *handle = file;
        if (!made) svs__ram_release(folder, file);
        return leave_folder(folder, made ? SVS_OK : SVS_NO_MEMORY, error);
    }
    const ram_name *entry = svs__ram_find(&folder->files, name);
    if (!entry) return leave_folder(folder, SVS_ABSENT, error);
    entry->file->references++;
    *handle = entry->file;
    return leave_folder(folder, SVS_OK, error);
}

static svs_status ram_info(void *context, void *handle, svs_file_info *info, svs_error *error) {
    ram_folder *folder = enter_folder(context);
    const ram_file *file = handle;
    *info = (svs_file_info){file->bytes.size, file->token};
    return leave_folder(folder, SVS_OK, error);
}

static svs_status ram_read(void *context, void *handle, uint64_t offset, void *bytes, size_t size,
                           svs_error *error) {
    ram_folder *folder = enter_folder(context);
    const svs_buffer *contents = &((const ram_file *)handle)->bytes;
    const bool fits = offset <= contents->size && size <= contents->size - offset;
    if (fits && size) memcpy(bytes, contents->data + offset, size);
    return leave_folder(folder, fits ? SVS_OK : SVS_UNREACHABLE, error);
}

static void ram_close(void *context, void *handle) {
    ram_folder *folder = enter_folder(context);
    svs__ram_release(folder, handle);
    leave_folder(folder, SVS_OK, nullptr);
}

static svs_status ram_remove(void *context, const char *name, svs_error *error) {
    ram_folder *folder = enter_folder(context);
    ram_name *entry = svs__ram_find(&folder->files, name);
    if (entry) svs__ram_unlink(folder, &folder->files, entry);
    return leave_folder(folder, entry ? SVS_OK : SVS_ABSENT, error);
}

static svs_status ram_lock(void *context, const char *name, void **lock, svs_error *error) {
    ram_folder *folder = enter_folder(context);
    if (svs__ram_find(&folder->locks, name)) return leave_folder(folder, SVS_BUSY, error);
    const bool made = svs__ram_link(folder, &folder->locks, name, nullptr);
    if (made) *lock = svs__ram_find(&folder->locks, name)->name;
    return leave_folder(folder, made ? SVS_OK : SVS_NO_MEMORY, error);
}

static void ram_unlock(void *context, void *lock) {
    ram_folder *folder = enter_folder(context);
    svs__ram_unlink(folder, &folder->locks, svs__ram_find(&folder->locks, lock));
    leave_folder(folder, SVS_OK, nullptr);
}

static svs_status ram_write(void *context, void *handle, uint64_t offset, const svs_span *parts,
                            size_t count, svs_error *error) {
    ram_folder *folder = enter_folder(context);
    ram_file *file = handle;
    file->token = ++folder->last_token;
    const bool wrote = svs__ram_put(&file->bytes, offset, parts, count);
    return leave_folder(folder, wrote ? SVS_OK : SVS_NO_MEMORY, error);
}

static svs_status ram_rename(void *context, const char *from, const char *to, svs_error *error) {
    ram_folder *folder = enter_folder(context);
    const ram_name *entry = svs__ram_find(&folder->files, from);
    if (!entry) return leave_folder(folder, SVS_ABSENT, error);
    const bool linked = svs__ram_link(folder, &folder->files, to, entry->file);
    if (linked) svs__ram_unlink(folder, &folder->files, svs__ram_find(&folder->files, from));
    return leave_folder(folder, linked ? SVS_OK : SVS_NO_MEMORY, error);
}

// Memory is as durable as it will ever be.
static svs_status ram_sync(void *, void *, svs_error *) { return SVS_OK; }
static svs_status ram_sync_folder(void *, svs_error *) { return SVS_OK; }

void svs__ram_start(ram_folder *folder, const svs_allocator *allocator) {
    *folder = (ram_folder){
        .backend = {.context = folder,
                    .location = "memory",
                    .list = ram_list,
                    .open = ram_open,
                    .info = ram_info,
                    .read = ram_read,
                    .close = ram_close,
                    .remove = ram_remove,
                    .lock = ram_lock,
                    .unlock = ram_unlock,
                    .write = ram_write,
                    .sync = ram_sync,
                    .rename = ram_rename,
                    .sync_folder = ram_sync_folder},
        .allocator = svs__allocator_or_default(allocator),
    };
    svs__mutex_start(&folder->mutex);
}

void svs__ram_finish(ram_folder *folder) {
    svs__ram_unlink_all(folder, &folder->files);
    svs__ram_unlink_all(folder, &folder->locks);
    svs__mutex_finish(&folder->mutex);
}

static void ram_destroy(void *context) {
    ram_folder *folder = context;
    const svs_allocator allocator = folder->allocator;
    svs__ram_finish(folder);
    svs__release(&allocator, folder);
}

svs_backend *svs_memory_backend(const svs_allocator *allocator) {
    ram_folder *folder = svs__allocate(allocator, sizeof *folder);
    if (!folder) return nullptr;
    svs__ram_start(folder, allocator);
    folder->backend.destroy = ram_destroy;
    return &folder->backend;
}
