// Whole-file operations over any backend. Errors name the file.
#pragma once

#include "base/bytes.h"

#include <savestone/backend.h>

typedef struct file_name {
    char text[256];
} file_name;

/// An open file. A zeroed one is closed.
typedef struct open_file {
    const svs_backend *backend;
    void *handle;
    svs_file_info info; ///< As it was at opening; not filled in for SVS_OPEN_CREATE.
} open_file;

/// SVS_MISUSE unless the backend has every function that it needs.
[[nodiscard]] svs_status svs__backend_check(const svs_backend *backend, svs_error *error);

[[nodiscard]] svs_status svs__file_open(const svs_backend *backend, const char *name,
                                        svs_open_mode mode, open_file *file, svs_error *error);
void svs__file_close(open_file *file);

// These five leave it to the caller to name the file in an error.

[[nodiscard]] svs_status svs__file_contents(const open_file *file, uint64_t limit,
                                            svs_buffer *contents, svs_error *error);

static inline svs_status svs__file_read_at(const open_file *file, uint64_t offset, void *bytes,
                                           size_t size, svs_error *error) {
    return file->backend->read(file->backend->context, file->handle, offset, bytes, size, error);
}

static inline svs_status svs__file_write_at(const open_file *file, uint64_t offset,
                                            const svs_span *parts, size_t count, svs_error *error) {
    return file->backend->write(file->backend->context, file->handle, offset, parts, count, error);
}

static inline svs_status svs__file_sync(const open_file *file, svs_error *error) {
    return file->backend->sync(file->backend->context, file->handle, error);
}

static inline svs_status svs__folder_sync(const svs_backend *backend, svs_error *error) {
    return backend->sync_folder ? backend->sync_folder(backend->context, error) : SVS_OK;
}

/// SVS_ABSENT if there is no such file.
[[nodiscard]] svs_status svs__file_info(const svs_backend *backend, const char *name,
                                        svs_file_info *info, svs_error *error);
/// SVS_TOO_LARGE for a file of more than `limit` bytes.
[[nodiscard]] svs_status svs__file_read(const svs_backend *backend, const char *name,
                                        uint64_t limit, svs_buffer *contents, svs_error *error);
/// Atomic and durable. No one else may be using the name `temporary`.
[[nodiscard]] svs_status svs__file_replace(const svs_backend *backend, const char *name,
                                           const char *temporary, const svs_span *parts,
                                           size_t count, svs_error *error);
typedef svs_status file_filler(void *context, const open_file *file, svs_error *error);
/// The same for contents that are not all in memory. Not for a backend with `replace`.
[[nodiscard]] svs_status svs__file_replace_by(const svs_backend *backend, const char *name,
                                              const char *temporary, file_filler *fill,
                                              void *context, svs_error *error);
/// Durable. A file that is absent is no failure.
[[nodiscard]] svs_status svs__file_remove(const svs_backend *backend, const char *name,
                                          svs_error *error);

/// Appends `name` in a form that every file system can hold, with `%XX` for other bytes. With
/// `portable`, the forms of different names also differ where case and Unicode form are ignored.
void svs__write_file_name(byte_writer *writer, const char *name, bool portable);
/// Undoes the portable form. False unless `escaped` is exactly what it would have written.
bool svs__read_file_name(const char *escaped, file_name *name);

/// Bytes from the system's secure generator.
[[nodiscard]] svs_status svs__random(void *bytes, size_t size, svs_error *error);
