// Stores, slots and entries, as a game first meets them.
#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

static const svs_store_options plain = {};

TEST(a_struct_survives_a_restart_in_the_usual_folder) {
    const test_path home = scratch_folder();
#if !defined(_WIN32) && !defined(__APPLE__)
    setenv("XDG_DATA_HOME", home.text, 1);
    const svs_store_options options = {.game = "Ember Road", .version = 3};
#else
    const test_path folder = path_join(home.text, "Ember Road");
    const svs_store_options options = {.folder = folder.text, .version = 3};
#endif
    Stack bag[] = {{7, 2, true}, {9, 1, false}};
    Player saved = {"Ada", MAGE, 4, 120, {1, 2, 3}, bag, 2, nullptr}, loaded = {.portrait = bag};
    svs_store *store = open_store(options);
    svs_slot *slot = open_test_slot(store, "slot 1");
    assert_int_equal(svs_slot_info(slot)->generation, 0);
    ASSERT_FAILS(svs_get(slot, "player", SVS_AS(Player, &loaded), &test_error), SVS_ABSENT,
                 "player");
    ASSERT_OK(svs_put(slot, "player", SVS_AS(Player, &saved), &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    svs_store_close(store);
    assert_true(file_exists(path_join(home.text, "Ember Road/slot 1.sav").text));

    store = open_store(options);
    slot = open_test_slot(store, "slot 1");
    ASSERT_OK(svs_get(slot, "player", SVS_AS(Player, &loaded), &test_error));
    ASSERT_OK(svs_reload(slot, "player", SVS_AS(Player, &loaded), &test_error));
    assert_int_equal(svs_slot_info(slot)->version, 3);
    assert_int_equal(svs_report_count(svs_slot_report(slot)), 0);
    svs_store_close(store);
    assert_true(svs_equal(SVS_AS(Player, &saved), SVS_AS(Player, &loaded)));
    assert_ptr_equal(loaded.portrait, bag);
    svs_free(SVS_AS(Player, &loaded), nullptr);
}

TEST(single_values_need_no_description) {
    svs_store *store = open_store(plain);
    svs_slot *slot = open_test_slot(store, "settings");
    ASSERT_OK(svs_put_bool(slot, "subtitles", true, &test_error));
    ASSERT_OK(svs_put_float(slot, "volume", 0.8, &test_error));
    ASSERT_OK(svs_put_string(slot, "language", "français", &test_error));
    bool subtitles = false;
    double volume = 1, missing = 0.5;
    char language[10], cramped[9] = "en";
    ASSERT_OK(svs_get_bool(slot, "subtitles", &subtitles, &test_error));
    ASSERT_OK(svs_get_float(slot, "volume", &volume, &test_error));
    ASSERT_OK(svs_get_string(slot, "language", language, sizeof language, &test_error));
    assert_int_equal(svs_get_float(slot, "music", &missing, nullptr), SVS_ABSENT);
    assert_int_equal(svs_get_string(slot, "language", cramped, sizeof cramped, nullptr),
                     SVS_MISMATCH);
    assert_true(subtitles && volume == 0.8 && missing == 0.5);
    assert_string_equal(language, "français");
    assert_string_equal(cramped, "en");
    svs_store_close(store);
}

TEST(keys_list_in_order_while_entries_move) {
    svs_store *store = open_store(plain);
    svs_slot *slot = open_test_slot(store, "a");
    char key[32];
    for (int i = 0; i < 200; i++) {
        snprintf(key, sizeof key, "level/%03d", (i * 77) % 200);
        put_int(slot, key, (i * 77) % 200);
    }
    put_int(slot, "level", -5);
    put_int(slot, "levels", -6);
    int64_t seen = 0;
    for (const char *from = nullptr; (from = svs_next_key(slot, "level/", from)); seen++) {
        assert_int_equal(get_int(slot, from), seen);
        snprintf(key, sizeof key, "area/%s", from + 6);
        ASSERT_OK(svs_move(slot, from, key, &test_error));
    }
    assert_int_equal(seen, 200);
    ASSERT_FAILS(svs_move(slot, "level", "levels", &test_error), SVS_EXISTS, "levels");
    ASSERT_FAILS(svs_move(slot, "gone", "here", &test_error), SVS_ABSENT, "gone");
    ASSERT_OK(svs_remove(slot, "level", &test_error));
    ASSERT_OK(svs_remove(slot, "level", &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    svs_slot_close(slot);

    slot = open_test_slot(store, "a");
    assert_string_equal(svs_next_key(slot, nullptr, nullptr), "area/000");
    assert_string_equal(svs_next_key(slot, "", "area/199"), "levels");
    assert_false(svs_has(slot, "level"));
    assert_true(svs_entry_size(slot, "levels") > 0 && svs_entry_size(slot, "level") == 0);
    svs_store_close(store);
}

TEST(lists_come_from_the_stores_allocator_or_an_arena) {
    test_allocator counter;
    const svs_allocator *allocator = test_allocator_start(&counter, 0);
    svs_store *store = open_store((svs_store_options){.allocator = allocator});
    svs_slot *slot = open_test_slot(store, "a");
    Player player = {.bag = &(Stack){3, 4, false}, .bag_count = 1}, owned, borrowed;
    ASSERT_OK(svs_put(slot, "player", SVS_AS(Player, &player), &test_error));
    ASSERT_OK(svs_get(slot, "player", SVS_AS(Player, &owned), &test_error));
    svs_arena *arena = svs_arena_create(nullptr);
    const svs_read_options in_arena = {.allocator = svs_arena_allocator(arena)};
    ASSERT_OK(svs_get_with(slot, "player", SVS_AS(Player, &borrowed), &in_arena, &test_error));
    svs_store_close(store);
    assert_int_equal(counter.live, 1);
    assert_int_equal(owned.bag[0].count + borrowed.bag[0].count, 8);
    svs_free(SVS_AS(Player, &owned), allocator);
    svs_arena_destroy(arena);
    assert_int_equal(counter.live, 0);
}

TEST(a_small_change_to_a_large_entry_writes_little_also_after_a_restart) {
    Player player = {.bag = calloc(50'000, sizeof(Stack)), .bag_count = 50'000};
    uint64_t seed = 1;
    for (size_t i = 0; i < player.bag_count; i++) player.bag[i].item = (int32_t)random_next(&seed);
    svs_store *store = open_store(plain);
    svs_slot *slot = open_test_slot(store, "a");
    ASSERT_OK(svs_put(slot, "player", SVS_AS(Player, &player), &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    const size_t whole = test_disk.bytes_written;
    svs_slot_close(slot);

    slot = open_test_slot(store, "a");
    ASSERT_OK(svs_reload(slot, "player", SVS_AS(Player, &player), &test_error));
    player.bag[123].count = 5;
    ASSERT_OK(svs_put(slot, "player", SVS_AS(Player, &player), &test_error));
    player.bag[456].count = 6;
    const svs_changed_rows told = {"bag", (size_t[]){456}, 1};
    ASSERT_OK(svs_put_rows(slot, "player", SVS_AS(Player, &player), &told, 1, &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    assert_true(test_disk.bytes_written - whole < whole / 10);
    svs_slot_close(slot);

    ASSERT_OK(
        svs_reload(open_test_slot(store, "a"), "player", SVS_AS(Player, &player), &test_error));
    assert_int_equal(player.bag[123].count + player.bag[456].count, 11);
    svs_free(SVS_AS(Player, &player), nullptr);
    svs_store_close(store);
}

TEST(a_closed_or_null_slot_is_an_error) {
    svs_store *store = open_store(plain);
    svs_slot *stale = open_test_slot(store, "a");
    svs_slot_close(stale);
    svs_slot *fresh = open_test_slot(store, "a");
    ASSERT_FAILS(svs_put_int(stale, "gold", 1, &test_error), SVS_MISUSE, "closed");
    ASSERT_FAILS(svs_save(stale, nullptr, &test_error), SVS_MISUSE, "closed");
    ASSERT_FAILS(svs_save(nullptr, nullptr, &test_error), SVS_MISUSE, "null");
    ASSERT_FAILS(svs_put_int(fresh, "", 1, &test_error), SVS_MISUSE, "key");
    ASSERT_FAILS(svs_put_string(fresh, "name", nullptr, &test_error), SVS_MISUSE, "null");
    svs_slot_close(stale);
    assert_false(svs_has(fresh, "gold"));
    assert_null(svs_slot_info(stale));
    assert_null(svs_store_open(nullptr, &test_error));
    ASSERT_CONTAINS(test_error.message, ".game");
    svs_store_close(store);
}

TEST(a_save_that_misses_its_mirror_is_done_and_says_so) {
    svs_store *store = open_store(plain);
    svs_slot *slot = open_test_slot(store, "a");
    test_disk.full_for = ".bak";
    save_gold(slot, 1);
    assert_non_null(svs_report_find(svs_slot_report(slot), SVS_NOTE_NOT_MIRRORED));
    test_disk.full_for = nullptr;
    save_gold(slot, 2);
    assert_null(svs_report_find(svs_slot_report(slot), SVS_NOTE_NOT_MIRRORED));
    ASSERT_OK(svs_store_verify(store, "a", nullptr, &test_error));
    svs_store_close(store);
}

TEST(a_reader_changes_nothing_and_does_not_mind_the_writer) {
    svs_store *game = open_store(plain);
    save_gold(open_test_slot(game, "a"), 5);
    ASSERT_OK(test_disk.files->remove(test_disk.files->context, "a.sav.bak", &test_error));
    const uint64_t before = disk_digest(test_disk.files);
    svs_store *reader = open_store((svs_store_options){.read_only = true});
    svs_slot *slot = open_test_slot(reader, "a");
    assert_int_equal(get_int(slot, "gold"), 5);
    ASSERT_FAILS(svs_save(slot, nullptr, &test_error), SVS_MISUSE, "read-only");
    ASSERT_FAILS(svs_store_delete(reader, "a", &test_error), SVS_MISUSE, "read-only");
    assert_int_equal(get_int(open_test_slot(reader, "b"), "gold"), -1);
    assert_int_equal(try_open(reader, "b", (svs_slot_options){.must_exist = true}), SVS_ABSENT);
    assert_int_equal(try_open(game, "b", (svs_slot_options){.must_exist = true}), SVS_ABSENT);
    svs_store_close(reader);
    assert_int_equal(disk_digest(test_disk.files), before);
    svs_store_close(game);
}

TEST(a_tool_edits_any_file_and_keeps_its_version_and_summary) {
    svs_store *store = open_store((svs_store_options){.version = 7});
    svs_slot *slot = open_test_slot(store, "hero?");
    ASSERT_OK(svs_put_summary(slot, &(svs_summary){.title = "Ada"}, &test_error));
    ASSERT_OK(svs_put(slot, "player", SVS_AS(Player, &(Player){.gold = 3}), &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    svs_slot_close(slot);

    svs_store *tool = open_store((svs_store_options){.any_version = true, .file_names = true});
    assert_int_equal(try_open(tool, "../x.sav", (svs_slot_options){}), SVS_MISUSE);
    slot = open_test_slot(tool, "hero%3F.sav");
    svs_document *document = nullptr;
    ASSERT_OK(svs_get_document(slot, "player", &document, &test_error));
    ASSERT_OK(svs_json_set(svs_document_value(document), "gold", (svs_span){"99", 2}, nullptr,
                           &test_error));
    ASSERT_OK(svs_put(slot, "player", svs_document_value(document), &test_error));
    svs_document_destroy(document);
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    svs_store_close(tool);

    slot = open_test_slot(store, "hero?");
    Player player;
    ASSERT_OK(svs_get(slot, "player", SVS_AS(Player, &player), &test_error));
    assert_int_equal(player.gold, 99);
    assert_int_equal(svs_slot_info(slot)->version, 7);
    assert_string_equal(svs_slot_info(slot)->summary.title, "Ada");
    svs_store_close(store);
}

TEST(a_very_long_key_saves_and_loads) {
    static char key[100'000];
    memset(key, 'k', sizeof key - 1);
    svs_store *store = open_store((svs_store_options){.compress = true});
    svs_slot *slot = open_test_slot(store, "a");
    put_int(slot, key, 5);
    save_gold(slot, 1);
    svs_store_close(store);
    assert_int_equal(stored_int(plain, "a", key), 5);
}

TEST(what_is_past_the_limits_is_refused_when_put) {
    svs_store *store = open_store((svs_store_options){.limits = {.elements = 100}});
    svs_slot *slot = open_test_slot(store, "a");
    Player player = {.bag = (Stack[200]){}, .bag_count = 200};
    ASSERT_FAILS(svs_put(slot, "player", SVS_AS(Player, &player), &test_error), SVS_TOO_LARGE,
                 "player");
    assert_false(svs_has(slot, "player"));
    svs_store_close(store);
}

TEST(a_game_that_never_polls_does_not_pile_up_events) {
    svs_store *store = open_store((svs_store_options){.jobs = {.no_threads = true}});
    svs_slot *slot = open_test_slot(store, "a");
    for (int i = 0; i < 150; i++) {
        ASSERT_OK(svs_save_async(slot, nullptr, &test_error));
        save_gold(slot, i);
    }
    size_t events = 0, requests = 0;
    for (svs_event event; svs_store_poll(store, &event); events++) requests += event.requests;
    assert_true(events <= 64);
    assert_int_equal(requests, 150);
    svs_store_close(store);
}

TEST(keys_rotate_and_plaintext_needs_opting_in) {
    svs_key *first = svs_key_create("0123456789abcdef0123456789abcdef", 32, nullptr, &test_error);
    svs_key *second = svs_key_create("fedcba9876543210fedcba9876543210", 32, nullptr, &test_error);
    const svs_store_options with_first = {.encryption = {.key = first}};
    const svs_store_options with_second = {.encryption = {.key = second}};
    store_gold(plain, "a", 1);
    svs_store *store = open_store(with_first);
    assert_int_equal(try_open(store, "a", (svs_slot_options){}), SVS_WRONG_KEY);
    store_gold((svs_store_options){.encryption = {.key = first, .accept_plaintext = true}}, "a", 2);
    assert_int_equal(stored_int(with_first, "a", "gold"), 2);

    const svs_key *old_keys[] = {first};
    store_gold((svs_store_options){.encryption = {second, old_keys, 1, false, {}}}, "a", 3);
    assert_int_equal(stored_int(with_second, "a", "gold"), 3);
    const uint64_t before = disk_digest(test_disk.files);
    assert_int_equal(try_open(store, "a", (svs_slot_options){}), SVS_WRONG_KEY);
    assert_int_equal(disk_digest(test_disk.files), before);
    svs_store *keyless = open_store(plain);
    ASSERT_OK(svs_store_verify(keyless, "a", nullptr, &test_error));
    svs_store_close(keyless);

    // A new game keeps the files aside, and they come back once the key is known.
    ASSERT_OK(try_open(store, "a", (svs_slot_options){.new_game = true}));
    svs_store_close(store);
    old_keys[0] = second;
    store = open_store((svs_store_options){.encryption = {first, old_keys, 1, false, {}}});
    svs_slot *slot = open_test_slot(store, "a");
    ASSERT_OK(svs_slot_restore_backup(slot, &test_error));
    assert_int_equal(get_int(slot, "gold"), 3);
    assert_true(svs_slot_info(slot)->encrypted);
    svs_store_close(store);
    svs_key_destroy(first);
    svs_key_destroy(second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DISK_TEST(a_struct_survives_a_restart_in_the_usual_folder),
        DISK_TEST(single_values_need_no_description),
        DISK_TEST(keys_list_in_order_while_entries_move),
        DISK_TEST(lists_come_from_the_stores_allocator_or_an_arena),
        DISK_TEST(a_small_change_to_a_large_entry_writes_little_also_after_a_restart),
        DISK_TEST(a_closed_or_null_slot_is_an_error),
        DISK_TEST(a_save_that_misses_its_mirror_is_done_and_says_so),
        DISK_TEST(a_reader_changes_nothing_and_does_not_mind_the_writer),
        DISK_TEST(a_tool_edits_any_file_and_keeps_its_version_and_summary),
        DISK_TEST(a_very_long_key_saves_and_loads),
        DISK_TEST(what_is_past_the_limits_is_refused_when_put),
        DISK_TEST(a_game_that_never_polls_does_not_pile_up_events),
        DISK_TEST(keys_rotate_and_plaintext_needs_opting_in),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
