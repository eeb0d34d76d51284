// The power-cut disk: a folder in memory as its cache, and a record of what is not durable yet.
#pragma once

#include "storage/ram.h"

#include <savestone/powercut.h>

typedef struct unsynced_write {
    ram_file *file;
    uint64_t offset;
    svs_buffer bytes;
} unsynced_write;

/// Takes away the name `from` and gives `file` the name `to`. Either may be empty.
typedef struct unsynced_naming {
    file_name from;
    file_name to;
    ram_file *file;
} unsynced_naming;

struct svs_powercut {
    svs_backend backend;
    system_mutex mutex; ///< Held around every use of the rest, the cache included.
    ram_folder cache;
    ram_names synced_names;
    LIST_OF(unsynced_write) writes;
    LIST_OF(unsynced_naming) namings;

    uint64_t changes_left; ///< UINT64_MAX if no cut is planned.
    uint64_t calls_left;   ///< Likewise for a failure.
    svs_status failure;
    bool is_cut;
    bool struck;
};

/// False if out of memory.
[[nodiscard]] bool svs__apply_naming(ram_folder *cache, ram_names *names,
                                     const unsynced_naming *naming);
