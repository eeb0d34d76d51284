// A set of tables has two sides. The *shelf* (the catalog and the newest tables) belongs to
// whichever job is running, one at a time; the game's side has only what finished jobs hand over.
// So nothing is locked, and a cached table never waits for a load.
#pragma once

#include "base/worker.h"
#include "table/load.h"

#include <savestone/tables.h>

// ---- manifest.c ---------------------------------------------------------------------------------

typedef struct manifest_entry {
    const char *name; ///< Null for the defaults.
    const char *file; ///< May be null.
    svs_table_options options;
} manifest_entry;

typedef LIST_OF(manifest_entry) manifest_entries;

[[nodiscard]] svs_status svs__read_manifest(svs_span json, const char *path,
                                            const svs_allocator *arena, manifest_entries *entries,
                                            svs_error *error);
/// Copies into `to` what `from` sets about one table. False if out of memory.
[[nodiscard]] bool svs__add_options(const svs_allocator *arena, svs_table_options *to,
                                    const svs_table_options *from);

// ---- catalog.c ----------------------------------------------------------------------------------

typedef struct table_source {
    const char *name;
    size_t folder;
    table_part part;
} table_source;

/// Which files there are, and which tables they hold.
typedef struct table_catalog {
    svs_arena *arena;
    LIST_OF(table_source) sources;
    manifest_entries manifest;
    /// From a name to places in those lists. A manifest's entry is under the stem of its name and
    /// of its file, and defaults are under "".
    hash_map source_places, entry_places;
    uint64_t stamp; ///< Of the manifests and the pack.
    table_file pack;
    held_workbook *held;
} table_catalog;

typedef LIST_OF(table_part) part_list;

enum { PACK_VERSION = 1 };
static const char PACK_MAGIC[8] = "SVSPACK";

/// Free the catalog even if it fails.
[[nodiscard]] svs_status svs__read_catalog(const svs_tables_options *set, table_catalog *catalog,
                                           svs_error *error);
void svs__free_catalog(table_catalog *catalog);
/// A table's file and its overlays. SVS_ABSENT if there are none.
[[nodiscard]] svs_status svs__find_parts(const svs_tables_options *set,
                                         const table_catalog *catalog, const char *name,
                                         const svs_allocator *arena, part_list *parts,
                                         svs_error *error);
/// Adds what the manifests say about a table to the set's defaults.
[[nodiscard]] bool svs__manifest_options(const svs_tables_options *set,
                                         const table_catalog *catalog, const char *name,
                                         const svs_allocator *arena, svs_table_options *options);
uint64_t svs__stamp_of(const svs_files *files, const char *path);
/// Changes when any file in the set's folders does.
uint64_t svs__stamp_folders(const svs_tables_options *set, const svs_allocator *arena);

// ---- shelf.c ------------------------------------------------------------------------------------

typedef struct shelf_entry {
    const char *name;
    svs_table_options defined;
    svs_table *table;
    uint64_t stamp;
    // During a job.
    bool queued, unloadable;
    svs_table *fresh;
    uint64_t fresh_stamp;
} shelf_entry;

typedef struct table_shelf {
    svs_tables_options options;
    svs_arena *arena;
    table_catalog catalog;
    LIST_OF(shelf_entry *) entries;
    hash_map names;
    uint64_t seen, tried; ///< Stamps of everything, at the last look and the last reload.
} table_shelf;

typedef enum shelf_errand : uint8_t {
    SHELF_LOAD,
    SHELF_CHECK,
    SHELF_RELOAD,
    SHELF_WATCH
} shelf_errand;

typedef struct shelf_job {
    worker_task task;
    table_shelf *shelf;
    shelf_errand errand;
    const char *name; ///< To load; after a failed reload, the table at fault.
    byte_writer *pack;
    svs_table_callback *done;
    void *context;

    svs_status status;
    svs_error error;
    svs_report *report;
    svs_table *result;
    LIST_OF(svs_table *) loaded; ///< For the game's cache.
    struct shelf_job *next;
} shelf_job;

/// Null if out of memory.
shelf_entry *svs__shelf_entry(table_shelf *shelf, const char *name);
void svs__run_shelf_job(worker_task *task);
