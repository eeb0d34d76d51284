// A job loads some tables and all that they refer to, checks the references, and then puts all of
// them on the shelf or none.
#include "base/hash.h"
#include "base/report.h"
#include "table/set.h"

#include <stdlib.h>

shelf_entry *svs__shelf_entry(table_shelf *shelf, const char *name) {
    const map_entry *found = svs__map_find(&shelf->names, name, strlen(name));
    if (found) return found->pointer;
    const svs_allocator *arena = svs_arena_allocator(shelf->arena);
    shelf_entry *entry = svs__allocate_zeroed(arena, 1, sizeof *entry);
    if (!entry || !(entry->name = svs__copy_string(arena, name)) ||
        !LIST_RESERVE(arena, &shelf->entries, 1))
        return nullptr;
    bool added;
    map_entry *place = svs__map_insert(&shelf->names, entry->name, strlen(name), &added);
    if (!place) return nullptr;
    return place->pointer = shelf->entries.items[shelf->entries.count++] = entry;
}

typedef struct shelf_run {
    shelf_job *job;
    table_shelf *shelf;
    const svs_allocator *arena;
    LIST_OF(shelf_entry *) queue;
    size_t asked; ///< The queue's others are there because a table refers to them.
} shelf_run;

static void note_failure(shelf_run *run, const shelf_entry *entry, const svs_error *error) {
    shelf_job *job = run->job;
    if (job->status != SVS_OK) return;
    job->status = error->status;
    job->error = *error;
    if (job->errand >= SHELF_RELOAD && entry) job->name = entry->name;
}

static void note_fault(shelf_run *run, const shelf_entry *entry, const svs_error *error) {
    svs__report_error(run->job->report, SVS_NOTE_FAULT, error);
    note_failure(run, entry, error);
}

static svs_status enqueue(shelf_run *run, const char *name, svs_error *error) {
    shelf_entry *entry = svs__shelf_entry(run->shelf, name);
    if (!entry || (!entry->queued && !LIST_PUSH(run->arena, &run->queue, entry)))
        return svs__no_memory(error);
    entry->queued = true;
    return SVS_OK;
}

static uint64_t stamp_parts(const shelf_run *run, const part_list *parts) {
    uint64_t stamp = run->shelf->catalog.stamp;
    for (size_t i = 0; i < parts->count; i++) {
        const table_part *part = &parts->items[i];
        if (!part->packed) stamp += svs__stamp_of(run->shelf->options.defaults.files, part->file);
        stamp = svs__hash(part->file, strlen(part->file), stamp);
    }
    return stamp;
}

/// A file that is caught half written may be valid as far as it goes.
static bool seems_unfinished(const svs_table *old, const svs_table *fresh) {
    const bool shrank = fresh->grid.rows < old->grid.rows;
    return (shrank && !fresh->grid.rows) || (fresh->cut_short && !old->cut_short) ||
           (shrank && fresh->unterminated && !old->unterminated);
}

static svs_status load_entry(shelf_run *run, shelf_entry *entry, const part_list *parts,
                             svs_error *error) {
    const shelf_job *job = run->job;
    const table_shelf *shelf = run->shelf;
    svs_table_options options;
    if (!svs__manifest_options(&shelf->options, &shelf->catalog, entry->name, run->arena,
                               &options) ||
        !svs__add_options(run->arena, &options, &entry->defined)) {
        return svs__no_memory(error);
    }
    options.report = job->report;
    svs_buffer grid = {.allocator = svs__allocator_or_default(options.allocator)};
    byte_writer writer = svs__writer(&grid);
    const table_order order = {entry->name, &options, parts->items, parts->count,
                               .pack = job->pack ? &writer : nullptr};
    svs_error failure;
    const svs_status status = svs__load_table(&order, &entry->fresh, &failure);
    if (job->pack) {
        svs__write_sized(job->pack, entry->name, strlen(entry->name));
        svs__write_sized(job->pack, grid.data, grid.size);
    }
    svs_buffer_free(&grid);
    entry->unloadable = !entry->fresh;
    if (status != SVS_OK) note_failure(run, entry, &failure);
    if (status == SVS_OK && entry->table && job->errand >= SHELF_RELOAD &&
        (seems_unfinished(entry->table, entry->fresh) ||
         stamp_parts(run, parts) != entry->fresh_stamp)) {
        svs_fail(&failure, SVS_SYNTAX,
                 "seems to be half written, so the old table stays; if it is "
                 "complete, give it a row and end its last line");
        svs__in_file(SVS_SYNTAX, entry->fresh->grid.file, &failure);
        note_fault(run, entry, &failure);
    }
    if (job->errand == SHELF_LOAD && entry == run->queue.items[0] && options.keep_faulty) {
        run->job->result = svs_table_retain(entry->fresh);
    }
    return SVS_OK;
}

static svs_status visit(shelf_run *run, size_t index, svs_error *error) {
    shelf_entry *entry = run->queue.items[index];
    const shelf_job *job = run->job;
    if (entry->table && job->errand == SHELF_LOAD) return SVS_OK;
    part_list parts = {};
    const svs_status status = svs__find_parts(&run->shelf->options, &run->shelf->catalog,
                                              entry->name, run->arena, &parts, error);
    if (status != SVS_OK) {
        // If it was only referred to, the cell that did so is the place to name.
        entry->unloadable = status != SVS_ABSENT || index < run->asked;
        if (entry->unloadable) note_fault(run, entry, error);
        return SVS_OK;
    }
    entry->fresh_stamp = stamp_parts(run, &parts);
    if (entry->table && job->errand != SHELF_CHECK && entry->fresh_stamp == entry->stamp)
        return SVS_OK;
    TRY(load_entry(run, entry, &parts, error));
    const char *last = nullptr;
    for (size_t i = 0; entry->fresh && i < entry->fresh->references.count; i++) {
        const char *name = entry->fresh->references.items[i].table;
        if (name != last) TRY(enqueue(run, last = name, error));
    }
    return SVS_OK;
}

static svs_table *newest(const shelf_entry *entry) {
    return entry->fresh ? entry->fresh : entry->table;
}

static void refuse_reference(shelf_run *run, const shelf_entry *entry,
                             const table_reference *reference, const svs_table *target) {
    char room[NUMBER_TEXT_ROOM];
    const svs_span id = svs__datum_text(&reference->id, room);
    svs_error fault;
    if (!target) {
        svs_fail(&fault, SVS_MISMATCH, "refers to the table \"%s\", which does not exist",
                 reference->table);
    } else if (svs__check_whole_id(id, &fault) == SVS_OK) {
        svs_fail(&fault, SVS_MISMATCH, "no row of %s has the id %.*s", reference->table, SHOWN(id));
    }
    const table_grid *grid = &newest(entry)->grid;
    svs__place_error(svs__cell_origin(grid, reference->row, reference->column),
                     grid->columns[reference->column].name, &fault);
    note_fault(run, entry, &fault);
}

static void check_references(shelf_run *run, const shelf_entry *entry) {
    const svs_table *table = newest(entry);
    const char *name = nullptr;
    const shelf_entry *target = nullptr;
    for (size_t i = 0; table && i < table->references.count; i++) {
        const table_reference *reference = &table->references.items[i];
        const bool is_first = reference->table != name;
        name = reference->table;
        if (is_first) target = svs__map_find(&run->shelf->names, name, strlen(name))->pointer;
        if (target->unloadable || !(entry->fresh || target->fresh)) continue;
        const svs_table *other = newest(target);
        if (other && other->faulty && !other->key.count) continue;
        if (other ? svs__find_id(other, &reference->id) < 0 : is_first)
            refuse_reference(run, entry, reference, other);
    }
}

static svs_status read_catalog_again(table_shelf *shelf, svs_error *error) {
    table_catalog catalog;
    const svs_status status = svs__read_catalog(&shelf->options, &catalog, error);
    svs__free_catalog(status == SVS_OK ? &shelf->catalog : &catalog);
    if (status == SVS_OK) shelf->catalog = catalog;
    return status;
}

/// Whether files have changed, and then stayed the same since the look before.
static bool has_settled(const shelf_run *run) {
    table_shelf *shelf = run->shelf;
    uint64_t now = svs__stamp_folders(&shelf->options, run->arena);
    for (size_t i = 0; i < shelf->entries.count; i++) { // Not every file can be listed.
        const shelf_entry *entry = shelf->entries.items[i];
        part_list parts = {};
        if (entry->table && svs__find_parts(&shelf->options, &shelf->catalog, entry->name,
                                            run->arena, &parts, nullptr) == SVS_OK) {
            for (size_t j = 0; j < parts.count; j++)
                now += svs__stamp_of(shelf->options.defaults.files, parts.items[j].file);
        }
    }
    const bool settled = now == shelf->seen && now != shelf->tried;
    shelf->seen = now;
    if (settled) shelf->tried = now;
    return settled;
}

static int by_entry_name(const void *a, const void *b) {
    return strcmp((*(shelf_entry *const *)a)->name, (*(shelf_entry *const *)b)->name);
}

static svs_status fill_queue(shelf_run *run, svs_error *error) {
    table_shelf *shelf = run->shelf;
    const shelf_errand errand = run->job->errand;
    if (errand == SHELF_LOAD) return enqueue(run, run->job->name, error);
    if (errand == SHELF_WATCH && !has_settled(run)) return SVS_OK;
    TRY(read_catalog_again(shelf, error));
    const table_catalog *catalog = &shelf->catalog;
    for (size_t i = 0; i < shelf->entries.count; i++) {
        const shelf_entry *entry = shelf->entries.items[i];
        if (errand == SHELF_CHECK ? entry->defined.type != nullptr : entry->table != nullptr)
            TRY(enqueue(run, entry->name, error));
    }
    if (errand != SHELF_CHECK) return SVS_OK;
    for (size_t i = 0; i < catalog->sources.count; i++)
        TRY(enqueue(run, catalog->sources.items[i].name, error));
    for (size_t i = 0; i < catalog->manifest.count; i++) {
        if (catalog->manifest.items[i].name)
            TRY(enqueue(run, catalog->manifest.items[i].name, error));
    }
    if (run->queue.count)
        qsort((void *)run->queue.items, run->queue.count, sizeof(shelf_entry *), by_entry_name);
    return SVS_OK;
}

static svs_status run_errand(shelf_run *run, svs_error *error) {
    TRY(fill_queue(run, error));
    run->asked = run->queue.count;
    for (size_t i = 0; i < run->queue.count; i++) TRY(visit(run, i, error));
    for (size_t i = 0; i < run->queue.count; i++) check_references(run, run->queue.items[i]);
    const bool has_room =
        LIST_RESERVE(run->shelf->options.defaults.allocator, &run->job->loaded, run->queue.count);
    return has_room ? SVS_OK : svs__no_memory(error);
}

/// A check leaves the tables that are in use alone; replacing them is for a reload.
static void put_away(shelf_run *run) {
    shelf_job *job = run->job;
    bool keeps = job->status == SVS_OK;
    for (size_t i = 0; job->errand == SHELF_CHECK && i < run->queue.count; i++) {
        const shelf_entry *entry = run->queue.items[i];
        keeps &= !entry->table || entry->stamp == entry->fresh_stamp;
    }
    for (size_t i = 0; i < run->queue.count; i++) {
        shelf_entry *entry = run->queue.items[i];
        if (keeps && entry->fresh && !(entry->table && job->errand == SHELF_CHECK)) {
            svs_table_release(entry->table);
            entry->table = svs_table_retain(entry->fresh);
            entry->stamp = entry->fresh_stamp;
            job->loaded.items[job->loaded.count++] = svs_table_retain(entry->fresh);
        }
        svs_table_release(entry->fresh);
        entry->fresh = nullptr;
        entry->queued = entry->unloadable = false;
    }
    if (keeps && job->errand == SHELF_LOAD && !job->result)
        job->result = svs_table_retain(run->queue.items[0]->table);
}

void svs__run_shelf_job(worker_task *task) {
    shelf_job *job = (shelf_job *)task;
    svs_arena *arena = svs_arena_create(job->shelf->options.defaults.allocator);
    shelf_run run = {job, job->shelf, .arena = arena ? svs_arena_allocator(arena) : nullptr};
    svs_error error;
    if ((arena ? run_errand(&run, &error) : svs__no_memory(&error)) != SVS_OK)
        note_fault(&run, nullptr, &error);
    put_away(&run);
    svs_arena_destroy(arena);
}
