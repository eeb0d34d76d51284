// The load menu, and a slot's past.
#include "fixture.h"

#include <stdlib.h>

static const svs_store_options plain = {};

static void save_snapshot(svs_slot *slot, int64_t gold) {
    put_int(slot, "gold", gold);
    ASSERT_OK(svs_save(slot, &(svs_save_options){.snapshot = true}, &test_error));
}

TEST(the_list_shows_summaries_without_reading_entries) {
    svs_store *store = open_store((svs_store_options){.version = 2, .clock = test_clock});
    svs_slot *slot = open_test_slot(store, "Hero");
    const svs_custom_field fields[] = {{"level", "12"}, {"party", "Ada, Bo"}};
    const svs_summary summary = {"Chapter 2", "harbour", 3600.5, fields, 2, {"PNG\0!", 5}, {}};
    ASSERT_OK(svs_put_summary(slot, &summary, &test_error));
    Player player = {.bag = calloc(100'000, sizeof(Stack)), .bag_count = 100'000};
    uint64_t seed = 1;
    for (size_t i = 0; i < player.bag_count; i++) player.bag[i].item = (int32_t)random_next(&seed);
    ASSERT_OK(svs_put(slot, "player", SVS_AS(Player, &player), &test_error));
    free(player.bag);
    save_gold(slot, 1);
    svs_slot_close(slot);
    save_gold(open_test_slot(store, "other"), 5);
    save_snapshot(open_test_slot(store, "Hero"), 2);

    test_disk.bytes_read = 0;
    svs_saves *saves = nullptr;
    ASSERT_OK(svs_store_list(store, &saves, &test_error));
    svs_store_close(store);
    assert_true(test_disk.bytes_read < 100'000);
    assert_int_equal(saves->count, 2);
    const svs_save_info *hero = &saves->items[0];
    assert_string_equal(hero->name, "Hero");
    assert_true(hero->generation == 2 && hero->version == 2 && !hero->stable);
    assert_true(hero->time == test_now && hero->summary.play_seconds == 3600.5);
    assert_string_equal(hero->summary.title, "Chapter 2");
    assert_string_equal(hero->summary.scene, "harbour");
    assert_string_equal(svs_summary_field(&hero->summary, "party"), "Ada, Bo");
    assert_null(svs_summary_field(&hero->summary, "mood"));
    assert_int_equal(hero->summary.thumbnail.size, 5);
    assert_memory_equal(hero->summary.thumbnail.data, "PNG\0!", 5);
    assert_string_equal(saves->items[1].summary.title, "");
    svs_saves_free(saves);
}

TEST(an_unreadable_slot_is_listed_last_with_its_fault) {
    const test_path folder = scratch_folder();
    const svs_store_options options = {.folder = folder.text};
    store_gold(options, "b", 1);
    write_file(path_join(folder.text, "a.sav").text, "junk", 4);
    svs_store *store = open_store(options);
    svs_saves *saves = nullptr;
    ASSERT_OK(svs_store_list(store, &saves, &test_error));
    assert_true(saves->count == 2 && saves->items[0].status == SVS_OK);
    assert_int_equal(saves->items[1].status, SVS_DAMAGED);
    ASSERT_OK(svs_store_find(store, "a", &test_error));
    ASSERT_OK(svs_store_delete(store, "a", &test_error));
    svs_saves_free(saves);
    svs_store_close(store);
}

TEST(slots_are_copied_renamed_and_deleted_but_never_overwritten) {
    store_gold(plain, "a", 1);
    store_gold(plain, "taken", 9);
    svs_store *store = open_store(plain);
    ASSERT_OK(svs_store_copy(store, "a", "b", &test_error));
    ASSERT_OK(svs_store_rename(store, "a", "c", &test_error));
    assert_int_equal(svs_store_copy(store, "b", "taken", nullptr), SVS_EXISTS);
    assert_int_equal(svs_store_rename(store, "b", "taken", nullptr), SVS_EXISTS);
    assert_int_equal(svs_store_find(store, "a", nullptr), SVS_ABSENT);
    assert_int_equal(stored_int(plain, "b", "gold") + stored_int(plain, "c", "gold"), 2);
    assert_int_equal(stored_int(plain, "taken", "gold"), 9);
    ASSERT_OK(svs_store_delete(store, "b", &test_error));
    assert_int_equal(svs_store_delete(store, "b", nullptr), SVS_ABSENT);
    svs_store_close(store);
}

TEST(save_as_writes_unsaved_changes_to_the_other_slot_only) {
    svs_store *store = open_store(plain);
    svs_slot *other = open_test_slot(store, "b");
    put_int(other, "stale", 1);
    save_gold(other, 7);
    svs_slot_close(other);
    svs_slot *slot = open_test_slot(store, "a");
    put_int(slot, "level", 3);
    save_gold(slot, 1);
    put_int(slot, "gold", 2);
    ASSERT_OK(svs_save_as(slot, "b", &test_error));
    assert_int_equal(stored_int(plain, "a", "gold"), 1);
    other = open_test_slot(store, "b");
    assert_true(get_int(other, "gold") == 2 && get_int(other, "level") == 3);
    assert_false(svs_has(other, "stale"));
    ASSERT_OK(svs_slot_restore(other, 1, &test_error));
    assert_int_equal(get_int(other, "gold"), 7);
    ASSERT_OK(svs_save_as(slot, "a", &test_error));
    assert_int_equal(stored_int(plain, "a", "gold"), 2);
    svs_store_close(store);
}

TEST(an_image_is_small_and_makes_a_slot) {
    svs_store *store = open_store(plain);
    svs_slot *slot = open_test_slot(store, "a");
    svs_buffer image = {};
    assert_int_equal(svs_slot_image(slot, &image, nullptr), SVS_ABSENT);
    for (int i = 1; i <= 5; i++) save_gold(slot, i);
    ASSERT_OK(svs_slot_image(slot, &image, &test_error));
    assert_true(image.size < 1024);
    const svs_span bytes = {image.data, image.size};
    ASSERT_OK(svs_store_add_image(store, "b", bytes, &test_error));
    assert_int_equal(svs_store_add_image(store, "b", bytes, nullptr), SVS_EXISTS);
    assert_int_equal(stored_int(plain, "b", "gold"), 5);
    ASSERT_OK(svs_store_delete(store, "b", &test_error));
    ASSERT_OK(svs_store_add_image(store, "b", bytes, &test_error));
    assert_int_equal(stored_int(plain, "b", "gold"), 5);
    image.data[image.size - 1] ^= 1;
    assert_int_equal(svs_store_add_image(store, "c", bytes, nullptr), SVS_DAMAGED);
    svs_buffer_free(&image);
    svs_store_close(store);
}

TEST(revert_drops_unsaved_changes_also_after_a_failed_save) {
    svs_store *store = open_store(plain);
    svs_slot *slot = open_test_slot(store, "a");
    put_int(slot, "level", 3);
    save_gold(slot, 1);
    put_int(slot, "gold", 2);
    put_int(slot, "curse", 1);
    ASSERT_OK(svs_remove(slot, "level", &test_error));
    ASSERT_OK(svs_put_summary(slot, &(svs_summary){.title = "cursed"}, &test_error));
    test_disk.full = true;
    assert_int_equal(svs_save(slot, nullptr, nullptr), SVS_DISK_FULL);
    assert_int_equal(svs_slot_new_game(slot, nullptr), SVS_DISK_FULL);
    test_disk.full = false;
    ASSERT_OK(svs_slot_revert(slot, &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    svs_slot_close(slot);
    slot = open_test_slot(store, "a");
    assert_true(get_int(slot, "gold") == 1 && get_int(slot, "level") == 3);
    assert_false(svs_has(slot, "curse") || svs_slot_info(slot)->new_game);
    assert_string_equal(svs_slot_info(slot)->summary.title, "");
    svs_store_close(store);
}

TEST(the_last_stable_save_outlives_any_number_of_snapshots) {
    svs_store *store = open_store(plain);
    svs_slot *slot = open_test_slot(store, "a");
    assert_int_equal(svs_slot_restore_stable(slot, nullptr), SVS_ABSENT);
    save_gold(slot, 1);
    put_int(slot, "curse", 1);
    for (int i = 2; i < 40; i++) save_snapshot(slot, i);
    ASSERT_OK(svs_slot_restore_stable(slot, &test_error));
    assert_true(get_int(slot, "gold") == 1 && !svs_has(slot, "curse"));
    assert_true(svs_slot_info(slot)->stable && svs_slot_info(slot)->generation == 40);
    assert_int_equal(stored_int(plain, "a", "curse"), -1);
    svs_store_close(store);
}

TEST(pinned_generations_stay_and_any_kept_one_can_be_read) {
    svs_store *store = open_store((svs_store_options){.keep = 2});
    svs_slot *slot = open_test_slot(store, "a");
    put_int(slot, "gold", 1);
    ASSERT_OK(svs_save(slot, &(svs_save_options){.pin = true}, &test_error));
    save_gold(slot, 2);
    ASSERT_OK(svs_slot_pin(slot, 2, true, &test_error));
    assert_true(svs_slot_info(slot)->pinned);
    ASSERT_OK(svs_slot_pin(slot, 1, false, &test_error));
    for (int i = 3; i <= 60; i++) save_gold(slot, i);
    svs_saves *history = nullptr;
    ASSERT_OK(svs_slot_history(slot, &history, &test_error));
    assert_int_equal(history->items[0].generation, 60);
    const svs_save_info *oldest = &history->items[history->count - 1];
    assert_true(oldest->generation == 2 && oldest->pinned);
    svs_saves_free(history);

    svs_slot *past = svs_slot_open_with(store, "a", &(svs_slot_options){.generation = 2}, nullptr);
    assert_int_equal(get_int(past, "gold"), 2);
    assert_int_equal(svs_save(past, nullptr, nullptr), SVS_MISUSE);
    assert_int_equal(try_open(store, "a", (svs_slot_options){.generation = 1}), SVS_ABSENT);
    put_int(slot, "gold", 61);
    assert_int_equal(svs_slot_restore(slot, 1, nullptr), SVS_ABSENT);
    assert_int_equal(get_int(slot, "gold"), 61);
    svs_store_close(store);
}

TEST(a_new_game_keeps_a_backup_even_if_it_is_started_twice) {
    svs_store *store = open_store(plain);
    svs_slot *slot = open_test_slot(store, "a");
    assert_int_equal(svs_slot_restore_backup(slot, nullptr), SVS_ABSENT);
    put_int(slot, "level", 50);
    save_gold(slot, 1000);
    ASSERT_OK(svs_slot_new_game(slot, &test_error));
    ASSERT_OK(svs_slot_new_game(slot, &test_error));
    assert_null(svs_next_key(slot, nullptr, nullptr));
    svs_slot_close(slot);
    slot = svs_slot_open_with(store, "a", &(svs_slot_options){.new_game = true}, &test_error);
    for (int i = 0; i < 40; i++) save_gold(slot, i);
    assert_int_equal(stored_int(plain, "a", "level"), -1);
    ASSERT_OK(svs_slot_restore_backup(slot, &test_error));
    assert_int_equal(stored_int(plain, "a", "gold"), 1000);
    svs_store_close(store);
}

TEST(verify_finds_a_missing_file_and_repair_rebuilds_it) {
    store_gold((svs_store_options){.version = 9}, "a", 1);
    svs_store *store = open_store(plain);
    svs_report *report = svs_report_create(nullptr);
    assert_int_equal(svs_store_verify(store, "b", report, nullptr), SVS_ABSENT);
    assert_int_equal(svs_store_repair(store, "b", report, nullptr), SVS_ABSENT);
    ASSERT_OK(test_disk.files->remove(test_disk.files->context, "a.sav", &test_error));
    ASSERT_FAILS(svs_store_verify(store, "a", report, &test_error), SVS_DAMAGED, "a.sav");
    assert_non_null(svs_report_find(report, SVS_NOTE_FAULT));
    ASSERT_OK(svs_store_repair(store, "a", report, &test_error));
    assert_non_null(svs_report_find(report, SVS_NOTE_REPAIRED));
    ASSERT_OK(svs_store_verify(store, "a", nullptr, &test_error));
    svs_report_destroy(report);
    svs_store_close(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DISK_TEST(the_list_shows_summaries_without_reading_entries),
        DISK_TEST(an_unreadable_slot_is_listed_last_with_its_fault),
        DISK_TEST(slots_are_copied_renamed_and_deleted_but_never_overwritten),
        DISK_TEST(save_as_writes_unsaved_changes_to_the_other_slot_only),
        DISK_TEST(an_image_is_small_and_makes_a_slot),
        DISK_TEST(revert_drops_unsaved_changes_also_after_a_failed_save),
        DISK_TEST(the_last_stable_save_outlives_any_number_of_snapshots),
        DISK_TEST(pinned_generations_stay_and_any_kept_one_can_be_read),
        DISK_TEST(a_new_game_keeps_a_backup_even_if_it_is_started_twice),
        DISK_TEST(verify_finds_a_missing_file_and_repair_rebuilds_it),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
