// A folder in memory: the memory backend, and the page cache of the power-cut backend.
#pragma once

#include "base/memory.h"
#include "base/system.h"
#include "storage/files.h"

typedef struct ram_file {
    size_t references; ///< Names and handles.
    uint64_t token;
    svs_buffer bytes;
    svs_buffer synced; ///< For the power-cut backend alone.
} ram_file;

typedef struct ram_name {
    char *name;
    ram_file *file; ///< Null for a lock.
} ram_name;

typedef LIST_OF(ram_name) ram_names;

typedef struct ram_folder {
    svs_backend backend; ///< Its context is this folder.
    svs_allocator allocator;
    system_mutex mutex;
    ram_names files;
    ram_names locks;
    uint64_t last_token;
} ram_folder;

/// Fills in every function of the backend but `replace` and `destroy`.
void svs__ram_start(ram_folder *folder, const svs_allocator *allocator);
void svs__ram_finish(ram_folder *folder);

// The rest take no lock.

/// Null if absent.
ram_name *svs__ram_find(const ram_names *names, const char *name);
/// Gives `file` the name, in place of any other. False if out of memory.
[[nodiscard]] bool svs__ram_link(ram_folder *folder, ram_names *names, const char *name,
                                 ram_file *file);
void svs__ram_unlink(ram_folder *folder, ram_names *names, ram_name *entry);
void svs__ram_unlink_all(ram_folder *folder, ram_names *names);
/// An empty file with one reference. Null if out of memory.
[[nodiscard]] ram_file *svs__ram_create(ram_folder *folder);
void svs__ram_release(ram_folder *folder, ram_file *file);
/// Writes into a buffer at any offset, filling a gap with zeros. False if out of memory.
[[nodiscard]] bool svs__ram_put(svs_buffer *bytes, uint64_t offset, const svs_span *parts,
                                size_t count);
