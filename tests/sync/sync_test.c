#include "storage/files.h"
#include "world.h"

#include <savestone/encryption.h>

static fake_cloud cloud;
static device pc, deck, phone;

static void restart(device *d, svs_store_options options) {
    options.jobs.no_threads = true;
    device_start(d, &cloud.transport, options);
}

static int start_world(void **) {
    fake_cloud_start(&cloud);
    restart(&pc, (svs_store_options){});
    restart(&deck, (svs_store_options){});
    restart(&phone, (svs_store_options){});
    return 0;
}

static int end_world(void **) {
    device_stop(&pc);
    device_stop(&deck);
    device_stop(&phone);
    fake_cloud_free(&cloud);
    return 0;
}

static void push_text(device *d, const char *text) {
    device_save(d, "a", text);
    ASSERT_SYNCS(d, "a", SVS_SYNC_PUSHED);
}

static void pull_text(device *d, const char *text) {
    ASSERT_SYNCS(d, "a", SVS_SYNC_PULLED);
    assert_string_equal(device_load(d, "a"), text);
}

static void share_a_save(void) {
    push_text(&pc, "start");
    pull_text(&deck, "start");
}

static void diverge(void) {
    share_a_save();
    push_text(&pc, "pc");
    device_save(&deck, "a", "deck");
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_CONFLICT);
}

/// The slot must have one conflict, with the title `other`.
static void resolve(device *d, const char *other, bool take_it) {
    svs_slot *slot = svs_slot_open(d->store, "a", &test_error);
    svs_saves *others;
    ASSERT_OK(svs_slot_conflicts(slot, &others, &test_error));
    assert_int_equal(others->count, 1);
    assert_string_equal(others->items[0].summary.title, other);
    ASSERT_OK(svs_slot_resolve(slot, take_it ? &others->items[0] : nullptr, &test_error));
    svs_saves_free(others);
    svs_slot_close(slot);
}

static void delete_on(device *d) { ASSERT_OK(svs_store_delete(d->store, "a", &test_error)); }

static void assert_gone(device *d) {
    assert_int_equal(svs_store_find(d->store, "a", nullptr), SVS_ABSENT);
}

static void remove_file(device *d, const char *name) {
    ASSERT_OK(d->backend->remove(d->backend->context, name, &test_error));
}

// ---- Saves --------------------------------------------------------------------------------------

TEST(d10_ancestry_and_not_the_clock_says_which_save_is_newer) {
    pc.time = 9'000'000'000'000;
    share_a_save();
    push_text(&deck, "later");
    pull_text(&pc, "later");
}

TEST(slots_are_reported_under_the_names_that_players_typed) {
    static const char *const names[] = {"../x", "CON", "Day 3: boss?", "Hero", "hero"};
    for (size_t i = 0; i < 5; i++) device_save(&pc, names[i], names[i]);
    ASSERT_SYNCS(&pc, "Hero", SVS_SYNC_PUSHED);
    ASSERT_SYNCS(&deck, "Hero", SVS_SYNC_PULLED);
    assert_int_equal(deck.result->slot_count, 5);
    for (size_t i = 0; i < 5; i++) {
        assert_string_equal(deck.result->slots[i].name, names[i]);
        assert_string_equal(device_load(&deck, names[i]), names[i]);
    }
}

TEST(with_nothing_changed_no_save_data_moves_even_after_a_restart) {
    diverge();
    restart(&pc, (svs_store_options){});
    restart(&deck, (svs_store_options){});
    cloud.gets = cloud.puts = 0;
    ASSERT_SYNCS(&pc, "a", SVS_SYNC_UP_TO_DATE);
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_CONFLICT);
    assert_int_equal(cloud.gets + cloud.puts, 0);
    push_text(&pc, "more");
    assert_int_equal(cloud.gets, 0);
}

TEST(a_pull_brings_the_history_along) {
    device_save(&pc, "a", "first");
    share_a_save();
    svs_slot *slot = svs_slot_open(deck.store, "a", &test_error);
    ASSERT_OK(svs_slot_restore(slot, 1, &test_error));
    assert_string_equal(load_text(slot), "first");
}

TEST(a_conflict_keeps_both_saves_and_is_not_asked_again_once_resolved) {
    diverge();
    assert_string_equal(device_load(&deck, "a"), "deck");
    pull_text(&phone, "pc");
    resolve(&deck, "pc", false);
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_PUSHED);
    pull_text(&pc, "deck");
    pull_text(&phone, "deck");
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_UP_TO_DATE);
}

TEST(a_conflict_follows_the_cloud_as_that_moves_on) {
    diverge();
    push_text(&pc, "pc again");
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_CONFLICT);
    resolve(&deck, "pc again", true);
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_PUSHED);
    pull_text(&pc, "pc again");
}

static void push_from_pc(void *) { push_text(&pc, "pc"); }

TEST(a_device_that_loses_the_race_to_push_gets_a_conflict) {
    share_a_save();
    device_save(&deck, "a", "deck");
    cloud.interruption = push_from_pc;
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_CONFLICT);
    pull_text(&phone, "pc");
}

static void save_on_deck(void *) { device_save(&deck, "a", "deck"); }

TEST(a_save_made_during_a_download_is_not_replaced) {
    share_a_save();
    push_text(&pc, "pc");
    cloud.interruption = save_on_deck;
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_CONFLICT);
    assert_string_equal(device_load(&deck, "a"), "deck");
}

TEST(an_open_slot_is_pushed_but_never_changed) {
    share_a_save();
    svs_slot *slot = svs_slot_open(deck.store, "a", &test_error);
    save_text(slot, "playing");
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_PUSHED);
    pull_text(&pc, "playing");
    push_text(&pc, "pc");
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_WAITING);
    cloud.gets = 0;
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_WAITING);
    assert_int_equal(cloud.gets, 0);
    assert_string_equal(load_text(slot), "playing");
    svs_slot_close(slot);
    pull_text(&deck, "pc");
}

TEST(a_conflict_can_be_resolved_while_the_slot_is_open) {
    share_a_save();
    push_text(&pc, "pc");
    svs_slot *slot = svs_slot_open(deck.store, "a", &test_error);
    save_text(slot, "deck");
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_CONFLICT);
    ASSERT_OK(svs_slot_resolve(slot, nullptr, &test_error));
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_PUSHED);
    pull_text(&pc, "deck");
}

// ---- Deletions ----------------------------------------------------------------------------------

TEST(a_deleted_slot_does_not_come_back) {
    share_a_save();
    push_text(&pc, "further");
    delete_on(&pc);
    ASSERT_SYNCS(&pc, "a", SVS_SYNC_DELETED);
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_DELETED);
    for (device **d = (device *[]){&pc, &deck, &phone, nullptr}; *d; d++) {
        ASSERT_SYNCS(*d, "a", SVS_SYNC_UP_TO_DATE);
        assert_int_equal((*d)->result->slot_count, 0);
        assert_gone(*d);
    }
}

TEST(a_deletion_spares_progress_in_the_cloud_that_the_deleter_had_not_seen) {
    share_a_save();
    push_text(&deck, "unseen");
    delete_on(&pc);
    pull_text(&pc, "unseen");
}

TEST(a_deletion_spares_progress_that_was_not_yet_pushed) {
    share_a_save();
    device_save(&deck, "a", "unseen");
    delete_on(&pc);
    ASSERT_SYNCS(&pc, "a", SVS_SYNC_DELETED);
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_PUSHED);
    pull_text(&pc, "unseen");
}

TEST(a_deletion_spares_a_slot_whose_conflict_the_deleter_had_not_seen) {
    share_a_save();
    device_save(&phone, "a", "only copy");
    svs_slot *slot = svs_slot_open(phone.store, "a", &test_error);
    svs_buffer image = {};
    ASSERT_OK(svs_slot_image(slot, &image, &test_error));
    ASSERT_OK(svs__file_replace(deck.backend, "a.sav.bak", "copying",
                                &(svs_span){image.data, image.size}, 1, &test_error));
    svs_buffer_free(&image);
    delete_on(&pc);
    ASSERT_SYNCS(&pc, "a", SVS_SYNC_DELETED);
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_CONFLICT);
    resolve(&deck, "only copy", true);
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_PUSHED);
    pull_text(&pc, "only copy");
}

TEST(a_new_game_under_a_deleted_name_is_no_conflict) {
    share_a_save();
    delete_on(&pc);
    push_text(&pc, "anew");
    pull_text(&deck, "anew");
}

static void delete_on_deck(void *) { delete_on(&deck); }

TEST(a_slot_deleted_during_its_upload_stays_deleted) {
    device_save(&deck, "a", "brief");
    cloud.interruption = delete_on_deck;
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_PUSHED);
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_DELETED);
    assert_gone(&deck);
}

TEST(a_rename_and_a_rename_back_reach_the_other_device) {
    share_a_save();
    ASSERT_OK(svs_store_rename(pc.store, "a", "b", &test_error));
    ASSERT_SYNCS(&pc, "a", SVS_SYNC_DELETED);
    ASSERT_SYNCS(&deck, "b", SVS_SYNC_PULLED);
    assert_gone(&deck);
    ASSERT_OK(svs_store_rename(deck.store, "b", "a", &test_error));
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_PUSHED);
    pull_text(&pc, "start");
}

TEST(files_that_went_missing_are_fetched_again_and_not_deleted) {
    share_a_save();
    remove_file(&deck, "a.sav");
    remove_file(&deck, "a.sav.bak");
    pull_text(&deck, "start");
}

TEST(a_save_that_a_deletion_removed_can_be_put_back_by_hand) {
    share_a_save();
    delete_on(&pc);
    ASSERT_SYNCS(&pc, "a", SVS_SYNC_DELETED);
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_DELETED);
    ASSERT_OK(deck.backend->rename(deck.backend->context, "a.sav.removed", "a.sav", &test_error));
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_PUSHED);
    pull_text(&pc, "start");
}

// ---- Faults -------------------------------------------------------------------------------------

TEST(being_offline_is_a_result_and_changes_nothing) {
    device_save(&pc, "a", "on the train");
    cloud.offline = true;
    device_sync(&pc, "a");
    assert_int_equal(pc.result->status, SVS_UNREACHABLE);
    ASSERT_CONTAINS(pc.result->message, "dropped");
    cloud.offline = false;
    ASSERT_SYNCS(&pc, "a", SVS_SYNC_PUSHED);
}

TEST(a_lost_reply_makes_no_conflict) {
    share_a_save();
    device_save(&pc, "a", "unanswered");
    cloud.loses_replies = true;
    ASSERT_SYNC_FAILS(&pc, "a", SVS_UNREACHABLE, "a.sav");
    cloud.loses_replies = false;
    push_text(&pc, "next");
    pull_text(&deck, "next");
}

TEST(losing_the_sync_state_costs_only_a_download) {
    share_a_save();
    remove_file(&deck, "a.sav.sync");
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_UP_TO_DATE);
    push_text(&deck, "more");
}

TEST(a_damaged_object_replaces_nothing_and_is_kept_when_it_is_mended) {
    share_a_save();
    push_text(&pc, "good");
    fake_object *object = fake_cloud_find(&cloud, "a.sav");
    object->bytes[object->size - 20] ^= 1;
    fake_cloud_set(&cloud, "a.sav", object->bytes, object->size);
    ASSERT_SYNC_FAILS(&phone, "a", SVS_DAMAGED, "in the cloud");
    assert_gone(&phone);
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_PUSHED);
    ASSERT_CONTAINS(cloud.objects[cloud.count - 1].name, "a.sav.damaged-");
    ASSERT_SYNCS(&pc, "a", SVS_SYNC_PUSHED);
    pull_text(&deck, "good");
}

TEST(v1_a_save_from_a_newer_game_is_neither_pulled_nor_overwritten) {
    share_a_save();
    restart(&pc,
            (svs_store_options){.version = 2, .steps = &(svs_step){.from = 1}, .step_count = 1});
    push_text(&pc, "updated");
    ASSERT_SYNC_FAILS(&deck, "a", SVS_NEWER, "version 2");
    device_save(&deck, "a", "old game");
    cloud.gets = cloud.puts = 0;
    ASSERT_SYNC_FAILS(&deck, "a", SVS_NEWER, "version 2");
    assert_int_equal(cloud.gets + cloud.puts, 0);
}

TEST(encrypted_saves_stay_encrypted_and_need_their_key) {
    svs_key *key = svs_key_create("0123456789abcdef0123456789abcdef", 32, nullptr, nullptr);
    svs_key *other = svs_key_create("fedcba9876543210fedcba9876543210", 32, nullptr, nullptr);
    restart(&pc, (svs_store_options){.encryption.key = key});
    restart(&deck, (svs_store_options){.encryption.key = key});
    restart(&phone, (svs_store_options){.encryption.key = other});
    share_a_save();
    const fake_object *object = fake_cloud_find(&cloud, "a.sav");
    assert_null(memmem(object->bytes, object->size, "start", 5));
    ASSERT_SYNC_FAILS(&phone, "a", SVS_WRONG_KEY, "in the cloud");
    assert_gone(&phone);
    cloud.gets = 0;
    ASSERT_SYNC_FAILS(&phone, "a", SVS_WRONG_KEY, "in the cloud");
    assert_int_equal(cloud.gets, 0);
    restart(&phone, (svs_store_options){});
    ASSERT_SYNC_FAILS(&phone, "a", SVS_WRONG_KEY, "no key was given");

    device_save(&phone, "plain", "forged");
    device_sync(&phone, "plain");
    ASSERT_SYNC_FAILS(&deck, "plain", SVS_WRONG_KEY, "in the cloud");
    delete_on(&pc);
    device_sync(&pc, "a");
    assert_int_equal(device_sync(&deck, "a").outcome, SVS_SYNC_DELETED);
    device_stop(&pc);
    device_stop(&deck);
    svs_key_destroy(key);
    svs_key_destroy(other);
}

TEST(a_tool_with_no_key_does_not_put_a_plain_save_in_place_of_an_encrypted_one) {
    svs_key *key = svs_key_create("0123456789abcdef0123456789abcdef", 32, nullptr, nullptr);
    restart(&pc, (svs_store_options){.encryption.key = key});
    restart(&deck, (svs_store_options){.any_version = true});
    restart(&phone, (svs_store_options){.any_version = true});
    push_text(&pc, "secret");
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_PULLED);
    ASSERT_SYNCS(&phone, "a", SVS_SYNC_PULLED);
    delete_on(&deck);
    device_save(&deck, "a", "plain");
    ASSERT_SYNC_FAILS(&deck, "a", SVS_WRONG_KEY, "on this device is not encrypted");
    fake_cloud_free(&cloud);
    ASSERT_SYNCS(&deck, "a", SVS_SYNC_PUSHED);
    ASSERT_SYNC_FAILS(&phone, "a", SVS_WRONG_KEY, "in the cloud is not encrypted");
    device_stop(&pc);
    svs_key_destroy(key);
}

TEST(a_service_that_ignores_either_condition_gets_no_save) {
    device_save(&pc, "a", "precious");
    for (int which = 0; which < 2; which++) {
        cloud.ignores_if_match = which;
        cloud.ignores_if_none_match = !which;
        ASSERT_SYNC_FAILS(&pc, "a", SVS_UNSUPPORTED, "conditional writes");
        assert_null(fake_cloud_find(&cloud, "a.sav"));
    }
}

TEST(objects_that_are_no_slots_or_would_leave_the_folder_are_ignored) {
    push_text(&pc, "start");
    const fake_object *save = fake_cloud_find(&cloud, "a.sav");
    static const char *const names[] = {"../up.sav", "..\\up.sav", "c:b.sav", "b\n.sav",
                                        "a.sav.bak", "notes.txt",  ".sav"};
    for (size_t i = 0; i < 7; i++) fake_cloud_set(&cloud, names[i], save->bytes, save->size);
    pull_text(&deck, "start");
    assert_int_equal(deck.result->slot_count, 1);
}

TEST(an_object_past_the_size_limit_is_refused) {
    push_text(&pc, "start");
    restart(&deck, (svs_store_options){.limits.bytes = 1000});
    ASSERT_SYNC_FAILS(&deck, "a", SVS_TOO_LARGE, "limit of 1000 bytes");
}

TEST(each_allocation_may_fail_without_loss_or_leak) {
    for (size_t fail_at = 1, count = 1; fail_at <= count; fail_at++) {
        diverge();
        device_save(&pc, "pulled", "there");
        device_sync(&pc, "pulled");
        push_text(&pc, "pc again");
        device_save(&deck, "pushed", "here");
        test_allocator counter;
        restart(&deck, (svs_store_options){.allocator = test_allocator_start(&counter, 0)});
        const size_t before = counter.allocations;
        counter.fail_at = before + fail_at;
        device_sync(&deck, "a");
        count = counter.allocations - before;
        if (deck.result->status != SVS_OK) assert_int_equal(deck.result->status, SVS_NO_MEMORY);
        restart(&deck, (svs_store_options){});
        assert_int_equal(counter.live, 0);
        ASSERT_SYNCS(&deck, "a", SVS_SYNC_CONFLICT);
        assert_string_equal(device_load(&deck, "a"), "deck");
        assert_string_equal(device_load(&deck, "pulled"), "there");
        assert_non_null(fake_cloud_find(&cloud, "pushed.sav"));
        end_world(nullptr);
        start_world(nullptr);
    }
}

#define IN_WORLD(name) cmocka_unit_test_setup_teardown(name, start_world, end_world)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_WORLD(d10_ancestry_and_not_the_clock_says_which_save_is_newer),
        IN_WORLD(slots_are_reported_under_the_names_that_players_typed),
        IN_WORLD(with_nothing_changed_no_save_data_moves_even_after_a_restart),
        IN_WORLD(a_pull_brings_the_history_along),
        IN_WORLD(a_conflict_keeps_both_saves_and_is_not_asked_again_once_resolved),
        IN_WORLD(a_conflict_follows_the_cloud_as_that_moves_on),
        IN_WORLD(a_device_that_loses_the_race_to_push_gets_a_conflict),
        IN_WORLD(a_save_made_during_a_download_is_not_replaced),
        IN_WORLD(an_open_slot_is_pushed_but_never_changed),
        IN_WORLD(a_conflict_can_be_resolved_while_the_slot_is_open),
        IN_WORLD(a_deleted_slot_does_not_come_back),
        IN_WORLD(a_deletion_spares_progress_in_the_cloud_that_the_deleter_had_not_seen),
        IN_WORLD(a_deletion_spares_progress_that_was_not_yet_pushed),
        IN_WORLD(a_deletion_spares_a_slot_whose_conflict_the_deleter_had_not_seen),
        IN_WORLD(a_new_game_under_a_deleted_name_is_no_conflict),
        IN_WORLD(a_slot_deleted_during_its_upload_stays_deleted),
        IN_WORLD(a_rename_and_a_rename_back_reach_the_other_device),
        IN_WORLD(files_that_went_missing_are_fetched_again_and_not_deleted),
        IN_WORLD(a_save_that_a_deletion_removed_can_be_put_back_by_hand),
        IN_WORLD(being_offline_is_a_result_and_changes_nothing),
        IN_WORLD(a_lost_reply_makes_no_conflict),
        IN_WORLD(losing_the_sync_state_costs_only_a_download),
        IN_WORLD(a_damaged_object_replaces_nothing_and_is_kept_when_it_is_mended),
        IN_WORLD(v1_a_save_from_a_newer_game_is_neither_pulled_nor_overwritten),
        IN_WORLD(encrypted_saves_stay_encrypted_and_need_their_key),
        IN_WORLD(a_tool_with_no_key_does_not_put_a_plain_save_in_place_of_an_encrypted_one),
        IN_WORLD(a_service_that_ignores_either_condition_gets_no_save),
        IN_WORLD(objects_that_are_no_slots_or_would_leave_the_folder_are_ignored),
        IN_WORLD(an_object_past_the_size_limit_is_refused),
        IN_WORLD(each_allocation_may_fail_without_loss_or_leak),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
