// Eight devices play, delete and sync at random over a bad network. The test keeps its own account
// of ancestry: each save's text has a mark for every earlier save that it continues.
#include "world.h"

#include <stdio.h>
#include <stdlib.h>

constexpr size_t device_count = 8;
constexpr size_t step_count = 300;
static const char *const slot_names[] = {"one", "Two"};

typedef struct marks {
    char text[step_count + 1];
} marks;

typedef struct world {
    fake_cloud cloud;
    device devices[device_count];
    device observer; ///< Only ever pulls, over a good network.
    uint64_t seed;
    marks acknowledged[2], deleted[2];
    size_t outcomes[SVS_SYNC_FAILED + 1];
} world;

static marks no_marks(void) {
    marks none = {};
    memset(none.text, '.', step_count);
    return none;
}

static void add_marks(marks *into, const char *more) {
    for (size_t i = 0; more[i]; i++)
        if (more[i] == 'x') into->text[i] = 'x';
}

static void play(world *w, device *d, size_t slot, size_t step) {
    marks save = no_marks();
    add_marks(&save, device_load(d, slot_names[slot]));
    save.text[step] = 'x';
    d->time = (int64_t)random_below(&w->seed, 1'000'000);
    device_save(d, slot_names[slot], save.text);
    w->acknowledged[slot].text[step] = 'x';
}

static void resolve(world *w, device *d, size_t slot) {
    svs_slot *opened = svs_slot_open(d->store, slot_names[slot], &test_error);
    marks both = no_marks();
    add_marks(&both, load_text(opened));
    svs_saves *others;
    ASSERT_OK(svs_slot_conflicts(opened, &others, &test_error));
    for (size_t i = 0; i < others->count; i++) add_marks(&both, others->items[i].summary.title);
    if (others->count) {
        const svs_save_info *chosen = random_below(&w->seed, 2) ? others->items : nullptr;
        ASSERT_OK(svs_slot_resolve(opened, chosen, &test_error));
        save_text(opened, both.text);
    }
    svs_saves_free(others);
    svs_slot_close(opened);
}

static void delete(world *w, device *d, size_t slot) {
    const char *seen = device_load(d, slot_names[slot]);
    add_marks(&w->deleted[slot], seen);
    if (*seen) ASSERT_OK(svs_store_delete(d->store, slot_names[slot], &test_error));
}

/// Whether the pass found nothing to do.
static bool run_sync(world *w, device *d) {
    device_sync(d, "");
    bool quiet = d->result->status == SVS_OK;
    for (size_t i = 0; i < d->result->slot_count; i++) {
        w->outcomes[d->result->slots[i].outcome]++;
        quiet &= d->result->slots[i].outcome == SVS_SYNC_UP_TO_DATE;
    }
    return quiet;
}

/// Another device gets in between this one's listing and its transfer.
static void sync_another(void *context) {
    world *w = context;
    device *d = &w->devices[random_below(&w->seed, device_count)];
    if (!svs_sync_busy(d->sync, nullptr)) run_sync(w, d);
}

static void take_step(world *w, size_t step, bool with_deletions) {
    device *d = &w->devices[random_below(&w->seed, device_count)];
    const size_t slot = random_below(&w->seed, 2);
    const size_t choice = random_below(&w->seed, 100);
    w->cloud.fault_percent = 10;
    w->cloud.interruption = choice % 3 == 0 ? sync_another : nullptr;
    if (choice < 15)
        play(w, d, slot, step);
    else if (choice < 35)
        resolve(w, d, slot);
    else if (choice < 40 && with_deletions)
        delete(w, d, slot);
    else
        run_sync(w, d);
}

/// Devices would make good a save that was overwritten in the cloud, so that is checked by itself.
static void check_cloud_only_moves_forward(world *w) {
    w->cloud.fault_percent = 0;
    w->cloud.interruption = nullptr;
    device_sync(&w->observer, "");
    for (size_t i = 0; i < w->observer.result->slot_count; i++) {
        const svs_sync_outcome outcome = w->observer.result->slots[i].outcome;
        assert_true(outcome == SVS_SYNC_PULLED || outcome == SVS_SYNC_UP_TO_DATE);
    }
}

static void settle(world *w) {
    w->cloud.fault_percent = 0;
    w->cloud.interruption = nullptr;
    for (int round = 0; round < 6; round++) {
        bool quiet = true;
        for (device *d = w->devices; d < w->devices + device_count; d++) {
            if (run_sync(w, d)) continue;
            quiet = false;
            resolve(w, d, 0);
            resolve(w, d, 1);
            run_sync(w, d);
        }
        if (quiet) return;
    }
    fail_msg("the devices did not converge");
}

static void check_slot(world *w, size_t slot) {
    marks result;
    snprintf(result.text, sizeof result.text, "%.*s", (int)step_count,
             device_load(&w->devices[0], slot_names[slot]));
    for (size_t i = 1; i < device_count; i++)
        assert_string_equal(device_load(&w->devices[i], slot_names[slot]), result.text);
    marks accounted = w->deleted[slot];
    add_marks(&accounted, result.text);
    assert_string_equal(accounted.text, w->acknowledged[slot].text);
}

static void run_world(uint64_t seed, bool with_deletions) {
    static world w;
    w = (world){.seed = seed,
                .acknowledged = {no_marks(), no_marks()},
                .deleted = {no_marks(), no_marks()}};
    fake_cloud_start(&w.cloud);
    w.cloud.seed = ~seed;
    w.cloud.context = &w;
    for (size_t i = 0; i < device_count; i++)
        device_start(&w.devices[i], &w.cloud.transport,
                     (svs_store_options){.jobs.no_threads = true});
    device_start(&w.observer, &w.cloud.transport, (svs_store_options){.jobs.no_threads = true});
    for (size_t step = 0; step < step_count; step++) {
        take_step(&w, step, with_deletions);
        if (!with_deletions) check_cloud_only_moves_forward(&w);
    }
    settle(&w);
    check_slot(&w, 0);
    check_slot(&w, 1);
    assert_true(w.outcomes[SVS_SYNC_PULLED] && w.outcomes[SVS_SYNC_CONFLICT] &&
                w.outcomes[SVS_SYNC_FAILED]);
    for (size_t i = 0; i < device_count; i++) device_stop(&w.devices[i]);
    device_stop(&w.observer);
    fake_cloud_free(&w.cloud);
}

/// SAVESTONE_SEEDS asks for a longer search.
static uint64_t seed_count(void) {
    const char *count = getenv("SAVESTONE_SEEDS");
    return count ? strtoull(count, nullptr, 10) : 4;
}

TEST(every_acknowledged_save_is_an_ancestor_of_the_result) {
    for (uint64_t seed = 1; seed <= seed_count(); seed++) run_world(seed, false);
}

TEST(only_saves_that_a_deleter_had_seen_are_missing_from_the_result) {
    for (uint64_t seed = 1; seed <= seed_count(); seed++) run_world(seed, true);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_acknowledged_save_is_an_ancestor_of_the_result),
        cmocka_unit_test(only_saves_that_a_deleter_had_seen_are_missing_from_the_result),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
