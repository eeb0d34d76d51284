#include "base/system.h"
#include "save/jobs.h"

#include <savestone/browser.h>
#include <stdlib.h>

svs_status svs__store_check(const svs_store *store, svs_error *error) {
    if (!store) return svs_fail(error, SVS_MISUSE, "the store is null");
    if (store->callbacks)
        return svs_fail(error, SVS_MISUSE,
                        "a callback may get and put, but not open, save, poll or close");
    return SVS_OK;
}

svs_status svs__store_check_writable(const svs_store *store, svs_error *error) {
    TRY(svs__store_check(store, error));
    if (store->options.read_only) return svs_fail(error, SVS_MISUSE, "the store is read-only");
    return SVS_OK;
}

int64_t svs__store_time(const svs_store *store) {
    const svs_store_options *options = &store->options;
    return options->clock ? options->clock(options->context) : svs__wall_clock();
}

int64_t svs__store_ticks(const svs_store *store) {
    if (!store->options.clock) return svs__steady_clock();
    return (int64_t)((uint64_t)svs__store_time(store) * 1'000'000);
}

svs_status svs__check_version(const svs_store *store, uint32_t version, svs_error *error) {
    if (store->options.any_version || version <= store->options.version) return SVS_OK;
    return svs_fail(error, SVS_NEWER,
                    "written by version %lu of the game; this is version %lu. The file was not "
                    "changed",
                    (unsigned long)version, (unsigned long)store->options.version);
}

svs_status svs__explain_callback(svs_status status, const char *callback, svs_error *error) {
    if (status == SVS_OK || error->status == status) return status;
    return svs_fail(error, status, "%s gave \"%s\"", callback, svs_status_name(status));
}

// ---- Opening ------------------------------------------------------------------------------------

static int compare_steps(const void *a, const void *b) {
    const uint32_t first = ((const svs_step *)a)->from, second = ((const svs_step *)b)->from;
    return (first > second) - (first < second);
}

static svs_status check_steps(const svs_store_options *options, svs_error *error) {
    for (size_t i = 0; i < options->step_count; i++) {
        const svs_step *step = &options->steps[i];
        const unsigned long from = step->from, to = step->to;
        if (to <= from)
            return svs_fail(error, SVS_MISUSE,
                            "the step from version %lu to %lu does not go forward", from, to);
        if (to > options->version)
            return svs_fail(error, SVS_MISUSE,
                            "a step leads to version %lu, but the game's is %lu. Raise .version",
                            to, (unsigned long)options->version);
        if (i > 0 && step[-1].to > from)
            return svs_fail(error, SVS_MISUSE, "two steps handle version %lu", from);
    }
    return SVS_OK;
}

static svs_status copy_steps(svs_store *store, svs_error *error) {
    svs_store_options *options = &store->options;
    if (options->step_count == 0 && !options->steps) return SVS_OK;
    if (options->step_count == 0 || !options->steps)
        return svs_fail(error, SVS_MISUSE, "give both .steps and .step_count");
    const svs_allocator *arena = svs_arena_allocator(store->arena);
    svs_step *steps = svs__allocate_zeroed(arena, options->step_count, sizeof *steps);
    if (!steps) return svs__no_memory(error);
    for (size_t i = 0; i < options->step_count; i++) {
        steps[i] = options->steps[i];
        if (!steps[i].to) steps[i].to = steps[i].from + 1;
        if (!steps[i].context) steps[i].context = options->context;
        if (!steps[i].name) continue;
        steps[i].name = svs__copy_string(arena, steps[i].name);
        if (!steps[i].name) return svs__no_memory(error);
    }
    qsort(steps, options->step_count, sizeof *steps, compare_steps);
    options->steps = steps;
    return check_steps(options, error);
}

static svs_status choose_backend(svs_store *store, svs_error *error) {
    const svs_store_options *options = &store->options;
    if (options->backend) {
        store->journal.backend = options->backend;
        return svs__backend_check(options->backend, error);
    }
    if (!options->folder && !options->game)
        return svs_fail(error, SVS_MISUSE, "a store needs a .game, a .folder or a .backend");

    svs_error failure;
#ifdef __EMSCRIPTEN__
    if (!options->folder) {
        store->own_backend = svs_browser_backend(options->game, &store->allocator, &failure);
        store->journal.backend = store->own_backend;
        return store->own_backend ? SVS_OK : svs__pass_error(&failure, error);
    }
#endif
    svs_buffer usual = {.allocator = store->allocator};
    svs_status status = options->folder ? SVS_OK : svs_save_folder(options->game, &usual, &failure);
    if (status == SVS_OK) {
        const char *folder = options->folder ? options->folder : usual.data;
        store->own_backend = svs_folder_backend(folder, &store->allocator, &failure);
    }
    svs_buffer_free(&usual);
    store->journal.backend = store->own_backend;
    return store->own_backend ? SVS_OK : svs__pass_error(&failure, error);
}

static svs_status start_store(svs_store *store, svs_error *error) {
    svs_store_options *options = &store->options;
    if (!options->version) options->version = 1;
    store->journal = (journal_options){.allocator = store->allocator,
                                       .limits = options->limits,
                                       .encryption = options->encryption,
                                       .keep = options->keep,
                                       .compression = options->compress ? 3 : 0};
    store->arena = svs_arena_create(&store->allocator);
    store->job_report = svs_report_create(&store->allocator);
    store->worker = svs__worker_create(&options->jobs, &store->allocator);
    if (!store->arena || !store->job_report || !store->worker) return svs__no_memory(error);
    TRY(copy_steps(store, error));
    TRY(choose_backend(store, error));
    store->storage = (struct svs_storage){.journal = store->journal,
                                          .jobs = options->jobs,
                                          .version = options->any_version ? 0 : options->version,
                                          .read_only = options->read_only};
    return SVS_OK;
}

svs_store *svs_store_open(const svs_store_options *options, svs_error *error) {
    const svs_store_options given = options ? *options : (svs_store_options){};
    svs_store *store = svs__allocate_zeroed(given.allocator, 1, sizeof *store);
    if (!store) {
        svs__no_memory(error);
        return nullptr;
    }
    store->options = given;
    store->allocator = svs__allocator_or_default(given.allocator);
    if (start_store(store, error) == SVS_OK) return store;
    svs_store_close(store);
    return nullptr;
}

void svs_store_close(svs_store *store) {
    if (svs__store_check(store, nullptr) != SVS_OK) return;
    while (store->slots) svs_slot_close(store->slots->handle);
    svs__jobs_abandon(store);
    if (store->worker) svs__worker_destroy(store->worker);
    svs_report_destroy(store->job_report);
    svs_backend_destroy(store->own_backend);
    svs_arena_destroy(store->arena);
    const svs_allocator allocator = store->allocator;
    svs__release(&allocator, store);
}

const svs_backend *svs_store_backend(const svs_store *store) {
    return store ? store->journal.backend : nullptr;
}

const struct svs_storage *svs_store_storage(const svs_store *store) {
    return store ? &store->storage : nullptr;
}
