// Saving and loading on another thread.
#include "fixture.h"

#include <pthread.h>
#include <stdlib.h>

static const svs_store_options plain = {};

TEST(d7_close_waits_for_the_saves_that_were_started) {
    svs_store *store = open_store(plain);
    svs_slot *slot = open_test_slot(store, "a");
    for (int gold = 1; gold <= 20; gold++) {
        put_int(slot, "gold", gold);
        ASSERT_OK(svs_save_async(slot, nullptr, &test_error));
    }
    put_int(slot, "gold", 21);
    svs_store_close(store);
    assert_int_equal(stored_int(plain, "a", "gold"), 20);
}

TEST(d8_the_game_may_change_and_free_its_state_while_it_is_saved) {
    svs_store *store = open_store(plain);
    svs_slot *slot = open_test_slot(store, "a");
    Player player = {.gold = 1, .bag = calloc(1000, sizeof(Stack)), .bag_count = 1000};
    test_disk.stalled = true;
    ASSERT_OK(svs_put(slot, "player", SVS_AS(Player, &player), &test_error));
    ASSERT_OK(svs_save_async(slot, nullptr, &test_error));
    player.gold = player.bag[5].count = 2;
    ASSERT_OK(svs_put(slot, "player", SVS_AS(Player, &player), &test_error));
    ASSERT_OK(svs_reload(slot, "player", SVS_AS(Player, &player), &test_error));
    assert_true(player.gold == 2 && svs_store_busy(store));
    assert_false(svs_store_poll(store, &(svs_event){}));
    test_disk.stalled = false;
    svs_slot_close(slot);
    ASSERT_OK(
        svs_reload(open_test_slot(store, "a"), "player", SVS_AS(Player, &player), &test_error));
    assert_true(player.gold == 1 && player.bag[5].count == 0);
    svs_free(SVS_AS(Player, &player), nullptr);
    svs_store_close(store);
}

TEST(saves_that_pile_up_are_written_as_one_but_a_stable_one_stays) {
    svs_store *store = open_store(plain);
    svs_slot *slot = open_test_slot(store, "a");
    test_disk.stalled = true;
    for (int gold = 1; gold <= 10; gold++) {
        put_int(slot, gold == 3 ? "third" : "gold", gold);
        ASSERT_OK(svs_save_async(slot, &(svs_save_options){.snapshot = gold > 7}, &test_error));
    }
    test_disk.stalled = false;
    assert_int_equal(await_event(store, SVS_EVENT_SAVED).requests, 1);
    assert_int_equal(await_event(store, SVS_EVENT_SAVED).requests, 6);
    assert_int_equal(await_event(store, SVS_EVENT_SAVED).requests, 3);
    ASSERT_OK(svs_slot_restore_stable(slot, &test_error));
    assert_true(get_int(slot, "gold") == 7 && get_int(slot, "third") == 3);
    svs_store_close(store);
}

static svs_status note_thread(svs_slot *slot, void *thread, svs_error *error) {
    *(pthread_t *)thread = pthread_self();
    return svs_put_int(slot, "gold", 2, error);
}

TEST(a_background_open_migrates_on_the_games_thread) {
    store_gold(plain, "a", 1);
    pthread_t thread = {};
    const svs_step step = {.from = 1, .run = note_thread, .context = &thread};
    svs_store *store =
        open_store((svs_store_options){.version = 2, .steps = &step, .step_count = 1});
    svs_slot_close(svs_slot_open_async(store, "a", nullptr, &test_error));
    svs_slot *slot = svs_slot_open_async(store, "a", nullptr, &test_error);
    ASSERT_OK(svs_store_list_async(store, &test_error));
    assert_int_equal(svs_save(slot, nullptr, nullptr), SVS_PENDING);
    assert_ptr_equal(await_event(store, SVS_EVENT_OPENED).slot, slot);
    assert_true(pthread_equal(thread, pthread_self()));
    assert_int_equal(get_int(slot, "gold"), 2);
    assert_int_equal(await_event(store, SVS_EVENT_LISTED).saves->count, 1);
    svs_store_close(store);
}

typedef struct engine_job {
    pthread_t thread;
    void (*run)(void *job);
    void *job;
} engine_job;

typedef struct engine {
    engine_job jobs[64];
    atomic_size_t count;
} engine;

static void *run_engine_job(void *job) {
    ((engine_job *)job)->run(((engine_job *)job)->job);
    return nullptr;
}

static void submit_to_engine(void *context, void (*run)(void *job), void *job) {
    engine_job *mine = &((engine *)context)->jobs[((engine *)context)->count++];
    *mine = (engine_job){.run = run, .job = job};
    assert_int_equal(pthread_create(&mine->thread, nullptr, run_engine_job, mine), 0);
}

TEST(an_engines_job_system_does_the_work) {
    engine jobs = {};
    svs_store *store = open_store((svs_store_options){.jobs = {submit_to_engine, &jobs, false}});
    svs_slot *slots[] = {open_test_slot(store, "a"), open_test_slot(store, "b")};
    for (int gold = 0; gold < 20; gold++) {
        put_int(slots[gold % 2], "gold", gold);
        ASSERT_OK(svs_save_async(slots[gold % 2], nullptr, &test_error));
        svs_store_poll(store, nullptr);
    }
    ASSERT_OK(svs_store_flush(store, &test_error));
    assert_true(stored_int(plain, "a", "gold") == 18 && stored_int(plain, "b", "gold") == 19);
    svs_store_close(store);
    assert_true(jobs.count > 0);
    for (size_t i = 0; i < jobs.count; i++) pthread_join(jobs.jobs[i].thread, nullptr);
}

/// Each of these moves gold between two entries, so any state that was ever saved sums to zero.
TEST(random_play_with_a_disk_that_fills_never_saves_a_mixed_state) {
    static const char *const keys[] = {"a", "b", "c", "d", "e"};
    svs_store *store = open_store(plain);
    svs_slot *slot = open_test_slot(store, "a");
    for (size_t i = 0; i < 5; i++) put_int(slot, keys[i], 0);
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    uint64_t seed = 7;
    for (int turn = 0; turn < 1500; turn++) {
        const char *from = keys[random_below(&seed, 5)], *to = keys[random_below(&seed, 5)];
        put_int(slot, from, get_int(slot, from) - turn);
        put_int(slot, to, get_int(slot, to) + turn);
        const svs_save_options options = {.snapshot = random_below(&seed, 2)};
        const size_t action = random_below(&seed, 20);
        if (action < 8)
            ASSERT_OK(svs_save_async(slot, &options, &test_error));
        else if (action < 11)
            test_disk.full = action == 8;
        else if (action < 13)
            ASSERT_OK(svs_slot_revert(slot, &test_error));
        else if (action < 18)
            svs_store_poll(store, nullptr);
        if (action < 18) continue;

        const svs_status status = action == 18 ? svs_save(slot, &options, nullptr)
                                               : svs_slot_restore_stable(slot, nullptr);
        int64_t sum = 0;
        for (size_t i = 0; i < 5; i++) {
            const int64_t stored = stored_int(plain, "a", keys[i]);
            if (status == SVS_OK) assert_int_equal(stored, get_int(slot, keys[i]));
            sum += stored;
        }
        assert_int_equal(sum, 0);
    }
    svs_store_close(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DISK_TEST(d7_close_waits_for_the_saves_that_were_started),
        DISK_TEST(d8_the_game_may_change_and_free_its_state_while_it_is_saved),
        DISK_TEST(saves_that_pile_up_are_written_as_one_but_a_stable_one_stays),
        DISK_TEST(a_background_open_migrates_on_the_games_thread),
        DISK_TEST(an_engines_job_system_does_the_work),
        DISK_TEST(random_play_with_a_disk_that_fills_never_saves_a_mixed_state),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
