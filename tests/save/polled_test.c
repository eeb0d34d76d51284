// Storage that answers later and cannot be waited for, as in a browser.
#include "fixture.h"

static const svs_store_options plain = {};

static svs_slot *open_and_wait(svs_store *store, const char *name) {
    svs_slot *slot = open_test_slot(store, name);
    assert_int_equal(svs_put_int(slot, "gold", 0, nullptr), SVS_PENDING);
    assert_true(svs_slot_progress(slot) < 1);
    assert_int_equal(await_event(store, SVS_EVENT_OPENED).status, SVS_OK);
    assert_true(svs_slot_progress(slot) == 1);
    return slot;
}

static int64_t gold_in_the_copy(const char *name) {
    return stored_int((svs_store_options){.backend = test_disk.files}, name, "gold");
}

TEST(d13_a_save_is_done_only_after_the_flush) {
    answer_later();
    svs_store *store = open_store(plain);
    svs_slot *slot = open_and_wait(store, "a");
    put_int(slot, "gold", 1);
    assert_int_equal(svs_save(slot, nullptr, nullptr), SVS_PENDING);
    assert_true(test_disk.flushes == 0 && svs_slot_info(slot)->generation == 0);
    assert_int_equal(await_event(store, SVS_EVENT_SAVED).requests, 1);
    assert_true(test_disk.flushes == 1 && svs_slot_info(slot)->generation == 1);
    svs_store_close(store);
}

TEST(d13_a_full_quota_is_a_full_disk_and_revert_still_holds) {
    store_gold(plain, "a", 1);
    answer_later();
    svs_store *store = open_store(plain);
    svs_slot *slot = open_and_wait(store, "a");
    test_disk.over_quota = true;
    put_int(slot, "gold", 2);
    ASSERT_OK(svs_save_async(slot, nullptr, &test_error));
    assert_int_equal(await_event(store, SVS_EVENT_SAVE_FAILED).status, SVS_DISK_FULL);
    test_disk.over_quota = false;
    ASSERT_OK(svs_slot_revert(slot, &test_error));
    ASSERT_OK(svs_save_async(slot, nullptr, &test_error));
    assert_int_equal(svs_store_flush(store, nullptr), SVS_PENDING);
    await_event(store, SVS_EVENT_SAVED);
    assert_int_equal(gold_in_the_copy("a"), 1);
    svs_store_close(store);
}

TEST(listing_and_managing_slots_end_in_events) {
    store_gold(plain, "a", 1);
    store_gold(plain, "b", 2);
    answer_later();
    svs_store *store = open_store(plain);
    assert_int_equal(svs_store_rename(store, "a", "c", nullptr), SVS_PENDING);
    assert_int_equal(svs_store_find(store, "a", nullptr), SVS_PENDING);
    assert_int_equal(await_event(store, SVS_EVENT_DONE).status, SVS_OK);
    assert_int_equal(await_event(store, SVS_EVENT_DONE).status, SVS_ABSENT);
    ASSERT_OK(svs_store_list_async(store, &test_error));
    const svs_saves *saves = await_event(store, SVS_EVENT_LISTED).saves;
    assert_int_equal(saves->count, 2);
    assert_string_equal(saves->items[0].name, "b");
    assert_string_equal(saves->items[1].name, "c");
    svs_store_close(store);
}

TEST(a_slot_that_is_closed_early_still_saves_and_can_be_opened_again) {
    answer_later();
    svs_store *store = open_store(plain);
    svs_slot *slot = open_and_wait(store, "a");
    put_int(slot, "gold", 1);
    ASSERT_OK(svs_save_async(slot, nullptr, &test_error));
    svs_slot_close(slot);
    slot = open_and_wait(store, "a");
    assert_int_equal(get_int(slot, "gold"), 1);

    put_int(slot, "gold", 2);
    ASSERT_OK(svs_save_async(slot, nullptr, &test_error));
    assert_non_null(svs_slot_open_async(store, "b", nullptr, &test_error));
    ASSERT_OK(svs_store_list_async(store, &test_error));
    svs_store_close(store);
    assert_int_equal(gold_in_the_copy("a"), 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DISK_TEST(d13_a_save_is_done_only_after_the_flush),
        DISK_TEST(d13_a_full_quota_is_a_full_disk_and_revert_still_holds),
        DISK_TEST(listing_and_managing_slots_end_in_events),
        DISK_TEST(a_slot_that_is_closed_early_still_saves_and_can_be_opened_again),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
