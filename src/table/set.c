// The game's side of a set of tables: its cache, requests and callbacks.
#include "table/set.h"

#include "base/hash.h"
#include "base/report.h"
#include "base/system.h"

#include <stdlib.h>

struct svs_tables {
    table_shelf shelf;
    svs_allocator allocator;
    svs_files files;
    worker *worker;
    bool has_hooks; ///< Foreign containers may be made only inside the game's own calls.
    bool watching;
    uint64_t watched_at;
    hash_map cache; ///< From a table's own name to the table.
    LIST_OF(const char *) names;
    size_t requests;
    shelf_job *due, **due_end;
};

static void free_job(svs_tables *tables, shelf_job *job) {
    for (size_t i = 0; i < job->loaded.count; i++) svs_table_release(job->loaded.items[i]);
    svs__release(&tables->allocator, (void *)job->loaded.items);
    svs_table_release(job->result);
    svs_report_destroy(job->report);
    svs__release(&tables->allocator, job);
}

static shelf_job *new_job(svs_tables *tables, shelf_errand errand, const char *name) {
    const size_t size = strlen(name) + 1;
    shelf_job *job = svs__allocate(&tables->allocator, sizeof *job + size);
    if (!job) return nullptr;
    *job = (shelf_job){
        {.run = svs__run_shelf_job}, &tables->shelf, errand, .name = memcpy(job + 1, name, size)};
    if (!tables->shelf.options.defaults.report ||
        (job->report = svs_report_create(&tables->allocator)))
        return job;
    free_job(tables, job);
    return nullptr;
}

/// The cache only saves asking the shelf, so it can do without a table for lack of memory.
static void cache_table(svs_tables *tables, svs_table *table) {
    const size_t size = strlen(table->name);
    bool added = false;
    map_entry *entry = svs__map_find(&tables->cache, table->name, size);
    if (!entry) entry = svs__map_insert(&tables->cache, table->name, size, &added);
    if (!entry) return;
    svs_table *old = entry->pointer;
    entry->key = table->name;
    entry->pointer = svs_table_retain(table);
    svs_table_release(old);
}

static void make_due(svs_tables *tables, shelf_job *job) {
    *tables->due_end = job;
    tables->due_end = &job->next;
}

static void take_results(svs_tables *tables, shelf_job *job) {
    for (size_t i = 0; i < job->loaded.count; i++) cache_table(tables, job->loaded.items[i]);
    svs__report_append(tables->shelf.options.defaults.report, job->report);
    if (job->errand == SHELF_WATCH) tables->watching = false;
}

static void collect(svs_tables *tables, bool wait) {
    for (worker_task *task; (task = svs__worker_take(tables->worker, wait));) {
        take_results(tables, (shelf_job *)task);
        make_due(tables, (shelf_job *)task);
        if (!wait && tables->shelf.options.jobs.no_threads) break; // One load a frame.
    }
}

static void run_here(svs_tables *tables, shelf_job *job) {
    collect(tables, true);
    svs__run_shelf_job(&job->task);
    take_results(tables, job);
}

static void start_job(svs_tables *tables, shelf_job *job) {
    if (tables->has_hooks) {
        run_here(tables, job);
        make_due(tables, job);
    } else {
        svs__worker_submit(tables->worker, &job->task);
    }
}

static int by_text(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/// No job may be running.
static svs_status list_names(svs_tables *tables, svs_error *error) {
    const table_catalog *catalog = &tables->shelf.catalog;
    tables->names.count = 0;
    for (size_t i = 0; i < catalog->sources.count + catalog->manifest.count; i++) {
        const char *name = i < catalog->sources.count
                               ? catalog->sources.items[i].name
                               : catalog->manifest.items[i - catalog->sources.count].name;
        if (!name) continue;
        const shelf_entry *entry = svs__shelf_entry(&tables->shelf, name);
        if (!entry || !LIST_PUSH(&tables->allocator, &tables->names, entry->name))
            return svs__no_memory(error);
    }
    const char **names = tables->names.items;
    const size_t count = tables->names.count;
    if (count) qsort((void *)names, count, sizeof *names, by_text);
    tables->names.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!i || names[i] != names[i - 1]) names[tables->names.count++] = names[i];
    }
    return SVS_OK;
}

static svs_status note_hooks(svs_tables *tables, const svs_type *type, svs_error *error) {
    if (!type) return SVS_OK;
    bool uses;
    TRY(svs__type_check(type, &tables->allocator, error));
    TRY(svs__uses_hooks(type, &tables->allocator, &uses, error));
    tables->has_hooks |= uses;
    return SVS_OK;
}

static svs_status start_set(svs_tables *tables, const svs_tables_options *given, svs_error *error) {
    const svs_files *files = given->defaults.files;
    if ((given->folder && given->pack) || (files && !files->read) ||
        (given->overlay_count && !given->overlays)) {
        return svs_fail(error, SVS_MISUSE,
                        "give `folder` or `pack` but not both, `overlays` with their count, and "
                        "`files` with a `read`");
    }
    table_shelf *shelf = &tables->shelf;
    shelf->arena = svs_arena_create(&tables->allocator);
    tables->worker = svs__worker_create(&given->jobs, &tables->allocator);
    if (!shelf->arena || !tables->worker) return svs__no_memory(error);
    const svs_allocator *arena = shelf->names.allocator = svs_arena_allocator(shelf->arena);
    svs_tables_options *options = &shelf->options;
    *options = *given;
    if (files) tables->files = *files;
    options->defaults = (svs_table_options){.report = given->defaults.report,
                                            .files = files ? &tables->files : nullptr,
                                            .allocator = &tables->allocator};
    const char **overlays = svs__allocate_zeroed(arena, given->overlay_count, sizeof *overlays);
    options->overlays = overlays;
    options->folder = svs__copy_string(arena, given->folder ? given->folder : "");
    bool ok = overlays && options->folder &&
              svs__add_options(arena, &options->defaults, &given->defaults) &&
              (!given->pack || (options->pack = svs__copy_string(arena, given->pack)));
    for (size_t i = 0; ok && i < given->overlay_count; i++) {
        if (!given->overlays[i]) return svs_fail(error, SVS_MISUSE, "an overlay is null");
        ok = (overlays[i] = svs__copy_string(arena, given->overlays[i]));
    }
    if (!ok) return svs__no_memory(error);
    TRY(note_hooks(tables, options->defaults.type, error));
    TRY(svs__read_catalog(options, &shelf->catalog, error));
    return list_names(tables, error);
}

svs_tables *svs_tables_open(const svs_tables_options *options, svs_error *error) {
    static const svs_tables_options defaults = {};
    if (!options) options = &defaults;
    svs_tables *tables = svs__allocate_zeroed(options->defaults.allocator, 1, sizeof *tables);
    if (!tables) return svs__no_memory(error), nullptr;
    tables->allocator = svs__allocator_or_default(options->defaults.allocator);
    tables->cache.allocator = &tables->allocator;
    tables->due_end = &tables->due;
    svs_error failure;
    if (start_set(tables, options, &failure) == SVS_OK) return tables;
    if (error) *error = failure;
    svs_tables_close(tables);
    return nullptr;
}

static shelf_job *next_due(svs_tables *tables) {
    shelf_job *job = tables->due;
    if (job) tables->due = job->next;
    if (!tables->due) tables->due_end = &tables->due;
    return job;
}

void svs_tables_close(svs_tables *tables) {
    if (!tables) return;
    if (tables->worker) {
        collect(tables, true);
        svs__worker_destroy(tables->worker);
    }
    for (shelf_job *job; (job = next_due(tables));) free_job(tables, job);
    for (size_t i = 0; i < tables->cache.capacity; i++) {
        if (tables->cache.entries[i].key) svs_table_release(tables->cache.entries[i].pointer);
    }
    svs__map_free(&tables->cache);
    table_shelf *shelf = &tables->shelf;
    for (size_t i = 0; i < shelf->entries.count; i++)
        svs_table_release(shelf->entries.items[i]->table);
    svs__free_catalog(&shelf->catalog);
    svs_arena_destroy(shelf->arena);
    const svs_allocator allocator = tables->allocator;
    svs__release(&allocator, (void *)tables->names.items);
    svs__release(&allocator, tables);
}

static svs_status check_arguments(const svs_tables *tables, const void *other, svs_error *error) {
    return tables && other ? SVS_OK : svs_fail(error, SVS_MISUSE, "an argument is null");
}

svs_status svs_tables_define(svs_tables *tables, const char *name, const svs_table_options *options,
                             svs_error *error) {
    TRY(check_arguments(tables, options ? name : nullptr, error));
    collect(tables, true);
    shelf_entry *entry = svs__shelf_entry(&tables->shelf, name);
    if (!entry) return svs__no_memory(error);
    if (entry->table)
        return svs_fail(error, SVS_MISUSE,
                        "the table \"%s\" is loaded already; define every table before loading any",
                        name);
    TRY(note_hooks(tables, options->type, error));
    svs_table_options copy = {};
    if (!svs__add_options(svs_arena_allocator(tables->shelf.arena), &copy, options))
        return svs__no_memory(error);
    entry->defined = copy;
    return SVS_OK;
}

size_t svs_tables_count(const svs_tables *tables) { return tables ? tables->names.count : 0; }

const char *svs_tables_name(const svs_tables *tables, size_t index) {
    return index < svs_tables_count(tables) ? tables->names.items[index] : nullptr;
}

static svs_table *cached(const svs_tables *tables, const char *name) {
    const map_entry *entry = svs__map_find(&tables->cache, name, strlen(name));
    return entry ? svs_table_retain(entry->pointer) : nullptr;
}

svs_table *svs_tables_get(svs_tables *tables, const char *name, svs_error *error) {
    if (check_arguments(tables, name, error) != SVS_OK) return nullptr;
    svs_table *table = cached(tables, name);
    if (table) return table;
    shelf_job *job = new_job(tables, SHELF_LOAD, name);
    if (!job) return svs__no_memory(error), nullptr;
    run_here(tables, job);
    table = svs_table_retain(job->result);
    if (!table && error) *error = job->error;
    free_job(tables, job);
    return table;
}

svs_status svs_tables_request(svs_tables *tables, const char *name, svs_table_callback *done,
                              void *context, svs_error *error) {
    TRY(check_arguments(tables, name, error));
    shelf_job *job = new_job(tables, SHELF_LOAD, name);
    if (!job) return svs__no_memory(error);
    job->done = done;
    job->context = context;
    job->result = cached(tables, name);
    tables->requests++;
    (job->result ? make_due : start_job)(tables, job);
    return SVS_OK;
}

static void call_back(svs_tables *tables, const shelf_job *job) {
    const svs_tables_options *options = &tables->shelf.options;
    if (job->errand == SHELF_LOAD) {
        tables->requests--;
        if (job->done)
            job->done(job->context, job->name, job->result, job->result ? nullptr : &job->error);
    } else if (options->reloaded) {
        if (job->status != SVS_OK)
            options->reloaded(options->context, job->name, nullptr, &job->error);
        for (size_t i = 0; i < job->loaded.count; i++) {
            options->reloaded(options->context, job->loaded.items[i]->name, job->loaded.items[i],
                              nullptr);
        }
    }
}

static void watch(svs_tables *tables) {
    const uint32_t interval = tables->shelf.options.watch_milliseconds;
    if (!interval || tables->watching) return;
    const uint64_t now = (uint64_t)svs__steady_clock() / 1'000'000;
    if (now - tables->watched_at < interval) return;
    shelf_job *job = new_job(tables, SHELF_WATCH, "");
    if (!job) return;
    tables->watched_at = now;
    tables->watching = true;
    start_job(tables, job);
}

size_t svs_tables_poll(svs_tables *tables) {
    if (!tables) return 0;
    collect(tables, false);
    // What a callback requests waits for the next poll, so that a poll always ends.
    shelf_job *job = tables->due;
    tables->due = nullptr;
    tables->due_end = &tables->due;
    for (shelf_job *next; job; job = next) {
        next = job->next;
        call_back(tables, job);
        free_job(tables, job);
    }
    watch(tables);
    return tables->requests;
}

void svs_tables_wait(svs_tables *tables) {
    for (bool more = tables; more;) {
        collect(tables, true);
        more = tables->due && svs_tables_poll(tables);
    }
}

static svs_status run_on_all(svs_tables *tables, shelf_errand errand, byte_writer *pack,
                             svs_error *error) {
    TRY(check_arguments(tables, tables, error));
    shelf_job *job = new_job(tables, errand, "");
    if (!job) return svs__no_memory(error);
    job->pack = pack;
    run_here(tables, job);
    const svs_status status = job->status;
    if (status != SVS_OK && error) *error = job->error;
    (errand == SHELF_RELOAD && tables->shelf.options.reloaded ? make_due : free_job)(tables, job);
    const svs_status listed = list_names(tables, status == SVS_OK ? error : nullptr);
    return status == SVS_OK ? listed : status;
}

svs_status svs_tables_reload(svs_tables *tables, svs_error *error) {
    return run_on_all(tables, SHELF_RELOAD, nullptr, error);
}
svs_status svs_tables_check(svs_tables *tables, svs_error *error) {
    return run_on_all(tables, SHELF_CHECK, nullptr, error);
}

svs_status svs_tables_pack(svs_tables *tables, svs_buffer *out, svs_error *error) {
    TRY(check_arguments(tables, out, error));
    byte_writer writer = svs__writer(out);
    svs__write(&writer, PACK_MAGIC, sizeof PACK_MAGIC);
    svs__write32(&writer, PACK_VERSION);
    svs_status status = run_on_all(tables, SHELF_CHECK, &writer, error);
    svs__write64(&writer, svs__hash(out->data, out->size, 0));
    if (status == SVS_OK) status = svs__writer_finish(&writer, error);
    if (status != SVS_OK) svs_buffer_free(out);
    return status;
}

static svs_status resolve_in(const svs_table *table, const svs_any *id, svs_any *current,
                             svs_error *error) {
    if (table->faulty || table->key.count != 1) {
        return svs_fail(error, SVS_MISMATCH,
                        "the table \"%s\" has faults, or no single column of ids", table->name);
    }
    const svs_any wanted = *id;
    *current = wanted;
    if (svs__find_id(table, &wanted) >= 0) return SVS_OK;
    char room[NUMBER_TEXT_ROOM];
    const svs_span text = svs__datum_text(&wanted, room);
    const map_entry *renamed = svs__map_find(&table->renamed, text.data, text.size);
    *current = renamed ? svs__id_datum(svs__table_at(table, (size_t)renamed->number,
                                                     (size_t)table->key.columns[0]))
                       : (svs_any){};
    return SVS_OK;
}

svs_status svs_tables_resolve(void *tables, const char *table, const svs_any *id, svs_any *current,
                              svs_error *error) {
    TRY(check_arguments(tables, current ? id : nullptr, error));
    svs_error failure;
    svs_table *found = svs_tables_get(tables, table, &failure);
    if (!found && error) *error = failure;
    const svs_status status = found ? resolve_in(found, id, current, error) : failure.status;
    svs_table_release(found);
    return status;
}
