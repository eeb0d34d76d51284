// Autosave, on a clock that the test moves.
#include "fixture.h"

static const svs_store_options timed = {.clock = test_clock, .jobs = {.no_threads = true}};

typedef struct playing {
    svs_store *store;
    svs_slot *slot;
    int64_t gold;
} playing;

static void start_playing(playing *game, const svs_autosave_options *options) {
    *game = (playing){.store = open_store(timed)};
    game->slot = open_test_slot(game->store, "a");
    game->gold = get_int(game->slot, "gold");
    ASSERT_OK(svs_bind(game->slot, "gold", SVS_AS(int64_t, &game->gold), &test_error));
    ASSERT_OK(svs_autosave_start(game->slot, options, &test_error));
}

/// The number of saves that ended in this way once the time has passed.
static size_t after_seconds(const playing *game, double seconds, svs_event_kind kind) {
    test_now += (int64_t)(seconds * 1000);
    return count_events(game->store, kind);
}

static size_t saves_after(const playing *game, double seconds) {
    return after_seconds(game, seconds, SVS_EVENT_SAVED);
}

TEST(a_snapshot_is_taken_each_minute_if_something_changed) {
    store_gold(timed, "a", 1);
    playing game;
    start_playing(&game, nullptr);
    const size_t written = test_disk.bytes_written;
    assert_int_equal(saves_after(&game, 60), 0);
    svs_autosave_now(game.slot);
    assert_int_equal(saves_after(&game, 0), 0);
    assert_int_equal(test_disk.bytes_written, written);

    game.gold = 2;
    assert_int_equal(saves_after(&game, 59), 0);
    test_now += 1000;
    const svs_event event = await_event(game.store, SVS_EVENT_SAVED);
    assert_true(!event.stable && event.time == test_now && event.version == 1);
    assert_true(event.generation == 2 && event.requests == 0);
    assert_int_equal(stored_int(timed, "a", "gold"), 2);

    // Nothing has changed since the snapshot, but it is not a save to go back to.
    svs_autosave_now(game.slot);
    assert_true(await_event(game.store, SVS_EVENT_SAVED).stable);
    svs_store_close(game.store);
}

TEST(a_burst_of_events_gives_one_save_at_once_and_one_after_it) {
    playing game;
    start_playing(&game, nullptr);
    size_t saves = 0;
    for (game.gold = 0; game.gold < 50; game.gold++) {
        svs_autosave_now(game.slot);
        saves += saves_after(&game, 0.016);
        assert_int_equal(saves, 1);
    }
    assert_int_equal(saves_after(&game, 1), 1);
    assert_int_equal(stored_int(timed, "a", "gold"), 50);
    svs_store_close(game.store);
}

TEST(a_request_that_is_still_waiting_is_served_at_close) {
    playing game;
    start_playing(&game, nullptr);
    game.gold = 7;
    svs_autosave_now(game.slot);
    svs_store_close(game.store);
    assert_int_equal(stored_int(timed, "a", "gold"), 7);
}

TEST(a_hold_puts_off_saves_until_the_last_release) {
    playing game;
    start_playing(&game, &(svs_autosave_options){.interval = 10});
    svs_autosave_hold(game.slot);
    svs_autosave_hold(game.slot);
    svs_autosave_now(game.slot);
    ASSERT_OK(svs_store_flush(game.store, &test_error));
    svs_autosave_release(game.slot);
    assert_int_equal(saves_after(&game, 100), 0);
    svs_autosave_release(game.slot);
    assert_int_equal(saves_after(&game, 0), 1);
    svs_store_close(game.store);
}

TEST(failures_are_reported_and_tried_again_ever_more_slowly) {
    playing game;
    start_playing(&game, &(svs_autosave_options){.interval = -1});
    test_disk.full = true;
    svs_autosave_now(game.slot);
    assert_int_equal(await_event(game.store, SVS_EVENT_SAVE_FAILED).status, SVS_DISK_FULL);
    const double waits[] = {2, 4, 8, 16, 32, 60, 60};
    for (size_t i = 0; i < sizeof waits / sizeof *waits; i++) {
        assert_int_equal(after_seconds(&game, waits[i] - 0.5, SVS_EVENT_SAVE_FAILED), 0);
        assert_int_equal(after_seconds(&game, 0.5, SVS_EVENT_SAVE_FAILED), 1);
    }
    assert_int_equal(svs_store_flush(game.store, nullptr), SVS_DISK_FULL);
    test_disk.full = false;
    assert_int_equal(saves_after(&game, 60), 1);
    assert_true(svs_slot_info(game.slot)->stable);
    game.gold++;
    assert_int_equal(saves_after(&game, 600), 0);
    ASSERT_OK(svs_store_flush(game.store, &test_error));
    assert_int_equal(stored_int(timed, "a", "gold"), game.gold);
    svs_store_close(game.store);
}

TEST(d10_a_clock_that_goes_back_does_not_stop_autosave) {
    playing game;
    start_playing(&game, nullptr);
    assert_int_equal(saves_after(&game, 30) + saves_after(&game, -86'400), 0);
    assert_int_equal(saves_after(&game, 30), 1);
    svs_store_close(game.store);
}

static svs_status collect_level(svs_slot *slot, void *level, svs_error *error) {
    if (*(int *)level < 0) return SVS_MISMATCH;
    assert_int_equal(svs_save(slot, nullptr, nullptr), SVS_MISUSE);
    ASSERT_OK(svs_put_summary(slot, &(svs_summary){.play_seconds = (double)test_now}, &test_error));
    return svs_put_int(slot, "level", *(int *)level, error);
}

TEST(collect_runs_before_every_save_and_its_summary_is_no_change) {
    int level = 1;
    playing game;
    start_playing(&game, &(svs_autosave_options){.collect = collect_level, .context = &level});
    ASSERT_OK(svs_save(game.slot, nullptr, &test_error));
    assert_int_equal(stored_int(timed, "a", "level"), 1);
    assert_int_equal(saves_after(&game, 0), 1);
    assert_int_equal(saves_after(&game, 60), 0);
    level = 2;
    assert_int_equal(saves_after(&game, 60), 1);
    assert_true(svs_slot_info(game.slot)->summary.play_seconds == (double)test_now);
    level = -1;
    ASSERT_FAILS(svs_save(game.slot, nullptr, &test_error), SVS_MISMATCH, "collect");
    svs_autosave_stop(game.slot);
    game.gold++;
    assert_int_equal(saves_after(&game, 600), 0);
    svs_store_close(game.store);
}

TEST(d12_a_bound_value_that_was_not_read_replaces_nothing) {
    playing game;
    start_playing(&game, nullptr);
    game.gold = 100;
    ASSERT_OK(svs_save(game.slot, nullptr, &test_error));
    game.gold = 0;
    assert_int_equal(saves_after(&game, 60), 2);
    ASSERT_OK(svs_slot_restore_stable(game.slot, &test_error));
    assert_int_equal(after_seconds(&game, 60, SVS_EVENT_SAVE_FAILED), 1);
    ASSERT_OK(svs_get_int(game.slot, "gold", &game.gold, &test_error));
    ASSERT_OK(svs_store_flush(game.store, &test_error));
    svs_slot_close(game.slot);

    game = (playing){game.store, open_test_slot(game.store, "a"), 0};
    ASSERT_OK(svs_bind(game.slot, "gold", SVS_AS(int64_t, &game.gold), &test_error));
    ASSERT_FAILS(svs_save(game.slot, nullptr, &test_error), SVS_MISUSE, "Get it first");
    assert_int_equal(stored_int(timed, "a", "gold"), 100);
    svs_store_close(game.store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DISK_TEST(a_snapshot_is_taken_each_minute_if_something_changed),
        DISK_TEST(a_burst_of_events_gives_one_save_at_once_and_one_after_it),
        DISK_TEST(a_request_that_is_still_waiting_is_served_at_close),
        DISK_TEST(a_hold_puts_off_saves_until_the_last_release),
        DISK_TEST(failures_are_reported_and_tried_again_ever_more_slowly),
        DISK_TEST(d10_a_clock_that_goes_back_does_not_stop_autosave),
        DISK_TEST(collect_runs_before_every_save_and_its_summary_is_no_change),
        DISK_TEST(d12_a_bound_value_that_was_not_read_replaces_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
