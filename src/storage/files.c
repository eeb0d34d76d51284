#include "storage/files.h"

#include "base/bytes.h"
#include "base/error.h"

#include <inttypes.h>

void svs_backend_destroy(svs_backend *backend) {
    if (backend && backend->destroy) backend->destroy(backend->context);
}

svs_status svs__backend_check(const svs_backend *b, svs_error *error) {
    if (!b || !b->list || !b->open || !b->info || !b->read || !b->close || !b->remove || !b->lock ||
        !b->unlock) {
        return svs_fail(error, SVS_MISUSE,
                        "a backend needs list, open, info, read, close, remove, lock and unlock");
    }
    const bool has_all = b->write && b->sync && b->rename && b->sync_folder;
    if (b->replace ? !b->write : has_all) return SVS_OK;
    return svs_fail(error, SVS_MISUSE,
                    "a backend needs either replace, or write, sync, rename and sync_folder");
}

svs_status svs__file_open(const svs_backend *backend, const char *name, svs_open_mode mode,
                          open_file *file, svs_error *error) {
    *file = (open_file){};
    TRY(svs__in_file(backend->open(backend->context, name, mode, &file->handle, error), name,
                     error));
    file->backend = backend;
    if (mode == SVS_OPEN_CREATE) return SVS_OK;
    const svs_status status = backend->info(backend->context, file->handle, &file->info, error);
    if (status != SVS_OK) svs__file_close(file);
    return svs__in_file(status, name, error);
}

void svs__file_close(open_file *file) {
    if (file->backend) file->backend->close(file->backend->context, file->handle);
    file->backend = nullptr;
}

svs_status svs__file_info(const svs_backend *backend, const char *name, svs_file_info *info,
                          svs_error *error) {
    open_file file;
    TRY(svs__file_open(backend, name, SVS_OPEN_READ, &file, error));
    *info = file.info;
    svs__file_close(&file);
    return SVS_OK;
}

svs_status svs__file_contents(const open_file *file, uint64_t limit, svs_buffer *contents,
                              svs_error *error) {
    if (file->info.size > limit || file->info.size >= PTRDIFF_MAX) {
        return svs_fail(error, SVS_TOO_LARGE,
                        "the file has %" PRIu64 " bytes and the limit is %" PRIu64
                        "; raise limits.bytes to load it",
                        file->info.size, limit);
    }
    const size_t size = (size_t)file->info.size;
    byte_writer writer = svs__writer(contents);
    char *room = svs__write_room(&writer, size);
    if (room) {
        TRY(svs__file_read_at(file, 0, room, size, error));
        contents->size = size;
    }
    return svs__writer_finish(&writer, error);
}

svs_status svs__file_read(const svs_backend *backend, const char *name, uint64_t limit,
                          svs_buffer *contents, svs_error *error) {
    open_file file;
    TRY(svs__file_open(backend, name, SVS_OPEN_READ, &file, error));
    const svs_status status = svs__file_contents(&file, limit, contents, error);
    svs__file_close(&file);
    return svs__in_file(status, name, error);
}

static svs_status write_new_file(const svs_backend *backend, const char *name, file_filler *fill,
                                 void *context, svs_error *error) {
    open_file file;
    TRY(svs__file_open(backend, name, SVS_OPEN_CREATE, &file, error));
    svs_status status = fill(context, &file, error);
    // Without this the new name could reach the disk before the bytes do.
    if (status == SVS_OK) status = svs__file_sync(&file, error); // sync: temporary
    svs__file_close(&file);
    return status;
}

svs_status svs__file_replace_by(const svs_backend *backend, const char *name, const char *temporary,
                                file_filler *fill, void *fill_context, svs_error *error) {
    void *context = backend->context;
    svs_status status = write_new_file(backend, temporary, fill, fill_context, error);
    if (status == SVS_OK) status = backend->rename(context, temporary, name, error);
    if (status == SVS_OK) status = svs__folder_sync(backend, error); // sync: rename
    // A full disk gets its room back. If this fails too, the next open removes the file.
    if (status != SVS_OK) backend->remove(context, temporary, nullptr);
    return svs__in_file(status, name, error);
}

typedef struct file_parts {
    const svs_span *parts;
    size_t count;
} file_parts;

static svs_status fill_with_parts(void *context, const open_file *file, svs_error *error) {
    const file_parts *contents = context;
    return svs__file_write_at(file, 0, contents->parts, contents->count, error);
}

svs_status svs__file_replace(const svs_backend *backend, const char *name, const char *temporary,
                             const svs_span *parts, size_t count, svs_error *error) {
    if (backend->replace) {
        return svs__in_file(backend->replace(backend->context, name, parts, count, error), name,
                            error);
    }
    return svs__file_replace_by(backend, name, temporary, fill_with_parts,
                                &(file_parts){parts, count}, error);
}

svs_status svs__file_remove(const svs_backend *backend, const char *name, svs_error *error) {
    svs_error cause;
    svs_status status = backend->remove(backend->context, name, &cause);
    if (status == SVS_ABSENT) return SVS_OK;
    if (status == SVS_OK) status = svs__folder_sync(backend, &cause); // sync: remove
    if (status != SVS_OK && error) *error = cause;
    return svs__in_file(status, name, error);
}
