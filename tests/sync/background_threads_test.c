#include "world.h"

#include <stdio.h>
#include <time.h>

static void pause_briefly(void) { nanosleep(&(struct timespec){.tv_nsec = 200'000}, nullptr); }

static svs_status list_until_stopped(void *, svs_transfer *transfer, svs_error *error) {
    while (transfer->proceed(transfer, 5, 10)) pause_briefly();
    return svs_fail(error, SVS_UNREACHABLE, "stopped");
}

TEST(the_game_goes_on_during_a_slow_pass_and_closing_stops_it) {
    fake_cloud cloud;
    fake_cloud_start(&cloud);
    cloud.transport.list = list_until_stopped;
    device d = {};
    device_start(&d, &cloud.transport, (svs_store_options){});
    assert_false(svs_sync_busy(d.sync, nullptr));
    assert_null(svs_sync_wait(d.sync));
    svs_sync_start(d.sync);
    svs_sync_progress progress = {};
    while (svs_sync_busy(d.sync, &progress) && progress.byte_count != 10) pause_briefly();
    assert_int_equal(progress.byte_count, 10);
    device_save(&d, "a", "meanwhile");
    assert_null(svs_sync_poll(d.sync));
    device_stop(&d);
}

TEST(starting_during_a_pass_runs_one_more) {
    fake_cloud cloud;
    fake_cloud_start(&cloud);
    device d = {};
    device_start(&d, &cloud.transport, (svs_store_options){});
    svs_sync_start(d.sync);
    device_save(&d, "a", "late");
    svs_sync_start(d.sync);
    svs_sync_start(d.sync);
    assert_non_null(svs_sync_wait(d.sync));
    assert_non_null(svs_sync_wait(d.sync));
    assert_null(svs_sync_wait(d.sync));
    assert_non_null(fake_cloud_find(&cloud, "a.sav"));
    device_stop(&d);
    fake_cloud_free(&cloud);
}

TEST(a_game_that_opens_a_slot_during_a_pull_gets_one_whole_save_and_is_never_refused) {
    fake_cloud cloud;
    fake_cloud_start(&cloud);
    device writer = {},
           reader = {.backend = svs_folder_backend(scratch_folder().text, nullptr, nullptr)};
    device_start(&writer, &cloud.transport, (svs_store_options){});
    device_start(&reader, &cloud.transport, (svs_store_options){});
    char before[24] = "", after[24];
    for (int i = 0; i < 20; i++) {
        snprintf(after, sizeof after, "save %d", i);
        device_save(&writer, "a", after);
        ASSERT_SYNCS(&writer, "a", SVS_SYNC_PUSHED);
        svs_sync_start(reader.sync);
        while (!svs_sync_poll(reader.sync)) {
            const char *text = device_load(&reader, "a");
            if (strcmp(text, before) != 0) assert_string_equal(text, after);
            pause_briefly();
        }
        device_sync(&reader, "a");
        assert_string_equal(device_load(&reader, "a"), after);
        memcpy(before, after, sizeof before);
    }
    device_stop(&writer);
    device_stop(&reader);
    fake_cloud_free(&cloud);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_game_goes_on_during_a_slow_pass_and_closing_stops_it),
        cmocka_unit_test(starting_during_a_pass_runs_one_more),
        cmocka_unit_test(
            a_game_that_opens_a_slot_during_a_pull_gets_one_whole_save_and_is_never_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
