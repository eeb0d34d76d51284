/// A folder or a pack of tables: by name, cached, in the background, reloaded and modded.
///
///     svs_error error;
///     svs_tables *tables = svs_tables_open(&(svs_tables_options){.folder = "tables"}, &error);
///     svs_table *items = tables ? svs_tables_get(tables, "items", &error) : nullptr;
///     if (!items) puts(error.message);
///     svs_table_release(items);
///     svs_tables_close(tables);
///
/// A table is named after its file, or in a workbook with several sheets after its sheet. The
/// folder's `tables.json` may give options for each. Loading a table also loads those that it
/// refers to, and checks the references. One thread at a time may use a set.
#ifndef SAVESTONE_TABLES_H
#define SAVESTONE_TABLES_H

#include <savestone/table.h>

typedef struct svs_tables svs_tables;

/// On success `error` is null, and `table` lasts until the callback returns unless it is retained.
/// On failure `table` is null.
typedef void svs_table_callback(void *context, const char *name, const svs_table *table,
                                const svs_error *error);

typedef struct svs_tables_options {
    const char *folder; ///< Default: the current one, unless there is a `pack`.
    const char *pack;   ///< A file from svs_tables_pack, instead of `folder`.
    /// Folders of mods and patches, later ones winning. Their rows replace those with the same id,
    /// column by column, or are added. One that does not exist is empty.
    const char *const *overlays;
    size_t overlay_count;

    /// For every table, unless the manifest or svs_tables_define says otherwise. Its `report`,
    /// `workbooks`, `files` and `allocator` serve the whole set and must outlive it. The report is
    /// written only inside the game's own calls.
    svs_table_options defaults;

    /// How often svs_tables_poll looks for changed files; 0 for never. A file is reloaded once it
    /// has stayed the same for this long.
    uint32_t watch_milliseconds;
    /// Called by svs_tables_poll for each table that was replaced, or whose new file was refused.
    svs_table_callback *reloaded;
    void *context;
    svs_jobs jobs;
    const void *reserved[4];
} svs_tables_options;

/// Reads the manifest and the list of files, but no table. Copies the options and their strings.
SVS_CHECKED_API svs_tables *svs_tables_open(const svs_tables_options *options, svs_error *error);
/// Waits for background work, and drops callbacks that are due. Tables that are held stay valid.
SVS_API void svs_tables_close(svs_tables *tables);

/// Gives one table its struct or other options, which win over the manifest's. Call it before the
/// table is loaded. Copies the options, but not the type.
SVS_CHECKED_API svs_status svs_tables_define(svs_tables *tables, const char *name,
                                             const svs_table_options *options, svs_error *error);

/// The tables that there are, sorted by name. A name lasts until the set is closed.
SVS_API size_t svs_tables_count(const svs_tables *tables);
SVS_API const char *svs_tables_name(const svs_tables *tables, size_t index);

/// The table, from the cache or loaded now; release it when done. `name` may also be the name of a
/// file in the folder, with its extension. SVS_ABSENT if there is no such table.
SVS_CHECKED_API svs_table *svs_tables_get(svs_tables *tables, const char *name, svs_error *error);

/// Loads a table in the background. svs_tables_poll calls `done` once, even if it was cached.
SVS_CHECKED_API svs_status svs_tables_request(svs_tables *tables, const char *name,
                                              svs_table_callback *done, void *context,
                                              svs_error *error);
/// Call it once a frame. Runs the callbacks that are due, and returns how many requests are left.
SVS_API size_t svs_tables_poll(svs_tables *tables);
/// Polls until no request is left.
SVS_API void svs_tables_wait(svs_tables *tables);

/// Reloads, now, the cached tables whose files changed. If one has a fault or would break a
/// reference, all the old tables stay. Whoever holds an old table can go on reading it.
SVS_CHECKED_API svs_status svs_tables_reload(svs_tables *tables, svs_error *error);

/// Loads every table and checks types, ids and references. Every fault goes to the report.
SVS_CHECKED_API svs_status svs_tables_check(svs_tables *tables, svs_error *error);

/// Checks every table, then writes them all, with their options, as one pack.
SVS_CHECKED_API svs_status svs_tables_pack(svs_tables *tables, svs_buffer *out, svs_error *error);

/// The resolver for svs_slot_reconcile, with an svs_tables as its context. Sets `*current` to the
/// id that the row has today: `id` itself, another if a row lists `id` in its `_was` column, or
/// null if the row is gone. Its text lasts until the next poll or reload. Fails if the table is
/// missing or faulty.
SVS_CHECKED_API svs_status svs_tables_resolve(void *tables, const char *table, const svs_any *id,
                                              svs_any *current, svs_error *error);

#endif // layer: table
