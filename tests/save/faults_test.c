// Faults that shipped games have had, met through the public API.
#include "fixture.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <utime.h>

static const svs_store_options plain = {};

static void zero_file(const char *path) {
    svs_buffer bytes = read_file(path);
    memset(bytes.data, 0, bytes.size);
    write_file(path, bytes.data, bytes.size);
    svs_buffer_free(&bytes);
}

static void copy_file(const char *from, const char *to) {
    svs_buffer bytes = read_file(from);
    write_file(to, bytes.data, bytes.size);
    svs_buffer_free(&bytes);
}

TEST(d1_a_zeroed_file_loads_from_the_other_and_is_reported) {
    const test_path folder = scratch_folder();
    const svs_store_options options = {.folder = folder.text};
    const char *files[] = {"a.sav", "a.sav.bak"};
    for (int i = 0; i < 2; i++) {
        store_gold(options, "a", 10 + i);
        zero_file(path_join(folder.text, files[i]).text);
        svs_store *store = open_store(options);
        ASSERT_FAILS(svs_store_verify(store, "a", nullptr, &test_error), SVS_DAMAGED, files[i]);
        svs_slot *slot = open_test_slot(store, "a");
        assert_int_equal(get_int(slot, "gold"), 10 + i);
        assert_non_null(svs_report_find(svs_slot_report(slot), SVS_NOTE_REPAIRED));
        if (i == 0) {
            assert_ptr_equal(await_event(store, SVS_EVENT_RECOVERED).slot, slot);
            const svs_note *note = svs_report_find(svs_slot_report(slot), SVS_NOTE_RECOVERED);
            ASSERT_CONTAINS(note->message, "a.sav.bak");
        }
        ASSERT_OK(svs_store_verify(store, "a", nullptr, &test_error));
        svs_store_close(store);
    }
}

TEST(d2_a_full_disk_keeps_the_last_save_and_the_changes) {
    svs_store *store = open_store(plain);
    svs_slot *slot = open_test_slot(store, "a");
    save_gold(slot, 1);
    test_disk.full = true;
    put_int(slot, "gold", 2);
    ASSERT_FAILS(svs_save(slot, nullptr, &test_error), SVS_DISK_FULL, "a.sav");
    assert_int_equal(stored_int(plain, "a", "gold"), 1);
    test_disk.full = false;
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    assert_int_equal(stored_int(plain, "a", "gold"), 2);
    svs_store_close(store);
}

TEST(d4_a_leftover_temporary_file_is_no_slot_and_goes_away) {
    const test_path folder = scratch_folder(), leftover = path_join(folder.text, "a.sav.tmp");
    const svs_store_options options = {.folder = folder.text};
    store_gold(options, "a", 1);
    copy_file(path_join(folder.text, "a.sav").text, leftover.text);
    copy_file(leftover.text, path_join(folder.text, "b.sav.tmp").text);
    svs_store *store = open_store(options);
    svs_saves *saves = nullptr;
    ASSERT_OK(svs_store_list(store, &saves, &test_error));
    assert_int_equal(saves->count, 1);
    svs_saves_free(saves);
    assert_int_equal(get_int(open_test_slot(store, "b"), "gold"), -1);
    open_test_slot(store, "a");
    assert_false(file_exists(leftover.text));
    svs_store_close(store);
}

TEST(d5_the_folder_may_have_spaces_and_any_letters) {
    const test_path folder = path_join(scratch_folder().text, "Zoë 山田/My Games");
    const svs_store_options options = {.folder = folder.text};
    store_gold(options, "セーブ 1", 8);
    assert_int_equal(stored_int(options, "セーブ 1", "gold"), 8);
}

TEST(d6_each_name_that_a_player_types_is_its_own_slot) {
    const test_path parent = scratch_folder(), folder = path_join(parent.text, "saves");
    const svs_store_options options = {.folder = folder.text};
    const char *names[] = {"Day 3: boss?", "CON", "../x", "Hero", "hero", "hero.sav", "hero ", "."};
    enum { COUNT = sizeof names / sizeof *names };
    for (int i = 0; i < COUNT; i++) store_gold(options, names[i], i);
    svs_store *store = open_store(options);
    svs_saves *saves = nullptr;
    ASSERT_OK(svs_store_list(store, &saves, &test_error));
    assert_int_equal(saves->count, COUNT);
    for (int i = 0; i < COUNT; i++) {
        assert_string_equal(saves->items[COUNT - 1 - i].name, names[i]);
        assert_int_equal(stored_int(options, names[i], "gold"), i);
    }
    assert_false(file_exists(path_join(parent.text, "x.sav").text));
    svs_saves_free(saves);
    svs_store_close(store);
}

TEST(d9_entries_change_together_whichever_call_fails) {
    const svs_store_options options = {.jobs = {.no_threads = true}};
    for (size_t call = 1; call < 20; call++) {
        svs_store *store = open_store(options);
        svs_slot *slot = open_test_slot(store, "a");
        put_int(slot, "scene", 0);
        save_gold(slot, 0);
        test_disk.fail_at = test_disk.calls + call;
        put_int(slot, "scene", 1);
        put_int(slot, "gold", 1);
        ASSERT_OK(svs_save_async(slot, nullptr, &test_error));
        put_int(slot, "later", (int64_t)call);
        ASSERT_OK(svs_save_async(slot, nullptr, &test_error));
        svs_store_close(store);
        test_disk.fail_at = 0;
        const int64_t gold = stored_int(options, "a", "gold");
        assert_int_equal(stored_int(options, "a", "scene"), gold);
        if (stored_int(options, "a", "later") == (int64_t)call) assert_int_equal(gold, 1);
    }
}

TEST(d10_clocks_and_file_times_decide_nothing) {
    const test_path folder = scratch_folder();
    const svs_store_options options = {.folder = folder.text, .clock = test_clock};
    store_gold(options, "a", 1);
    store_gold(options, "z", 2);
    test_now -= 86'400'000;
    store_gold(options, "m", 3);
    test_now -= 86'400'000;
    store_gold(options, "m", 4);
    assert_int_equal(utime(path_join(folder.text, "m.sav").text, &(struct utimbuf){1, 1}), 0);
    svs_store *store = open_store(options);
    svs_saves *saves = nullptr;
    ASSERT_OK(svs_store_list(store, &saves, &test_error));
    assert_string_equal(saves->items[0].name, "m");
    assert_string_equal(saves->items[1].name, "z");
    assert_int_equal(saves->items[0].time, test_now);
    assert_int_equal(get_int(open_test_slot(store, "m"), "gold"), 4);
    svs_saves_free(saves);
    svs_store_close(store);
}

TEST(d11_a_second_writer_is_told) {
    const test_path folder = scratch_folder();
    const svs_store_options options = {.folder = folder.text};
    svs_store *first = open_store(options), *second = open_store(options);
    save_gold(open_test_slot(first, "a"), 1);
    ASSERT_FAILS(try_open(second, "a", (svs_slot_options){}), SVS_BUSY, "a.sav");
    assert_int_equal(try_open(second, "a", (svs_slot_options){.new_game = true}), SVS_BUSY);
    assert_int_equal(svs_store_delete(second, "a", nullptr), SVS_BUSY);
    svs_store_close(first);
    assert_int_equal(get_int(open_test_slot(second, "a"), "gold"), 1);
    svs_store_close(second);
}

TEST(d12_a_slot_that_failed_to_load_takes_no_save_until_a_new_game) {
    const test_path folder = scratch_folder();
    const svs_store_options options = {.folder = folder.text};
    store_gold(options, "a", 1);
    write_file(path_join(folder.text, "a.sav").text, "precious", 8);
    write_file(path_join(folder.text, "a.sav.bak").text, "precious", 8);
    svs_store *store = open_store(options);
    const uint64_t before = disk_digest(svs_store_backend(store));
    assert_int_equal(try_open(store, "a", (svs_slot_options){}), SVS_DAMAGED);
    svs_slot *slot = svs_slot_open_async(store, "a", nullptr, &test_error);
    assert_int_equal(await_event(store, SVS_EVENT_OPENED).status, SVS_DAMAGED);
    assert_int_equal(svs_put_int(slot, "gold", 0, nullptr), SVS_DAMAGED);
    assert_int_equal(svs_save(slot, nullptr, nullptr), SVS_DAMAGED);
    assert_int_equal(svs_autosave_start(slot, nullptr, nullptr), SVS_DAMAGED);
    assert_int_equal(svs_save_as(open_test_slot(store, "b"), "a", nullptr), SVS_DAMAGED);
    assert_int_equal(disk_digest(svs_store_backend(store)), before);

    slot = svs_slot_open_with(store, "a", &(svs_slot_options){.new_game = true}, &test_error);
    assert_non_null(slot);
    const svs_note *kept = svs_report_find(svs_slot_report(slot), SVS_NOTE_KEPT_ASIDE);
    assert_non_null(kept);
    ASSERT_CONTAINS(kept->message, ".aside");
    save_gold(slot, 2);
    svs_store_close(store);
}

typedef struct {
    char name[24];
    int32_t money;
} Forgetful;
SVS_STRUCT(Forgetful, SVS_FIELD(name), SVS_FIELD(money));

TEST(d12_an_entry_that_failed_to_load_is_not_overwritten) {
    svs_store *store = open_store(plain);
    svs_slot *slot = open_test_slot(store, "a");
    Player player = {.gold = 500};
    ASSERT_OK(svs_put(slot, "player", SVS_AS(Player, &player), &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));

    Forgetful fresh = {};
    const svs_value value = SVS_AS(Forgetful, &fresh);
    ASSERT_FAILS(svs_get(slot, "player", value, &test_error), SVS_MISMATCH, "player");
    ASSERT_FAILS(svs_put(slot, "player", value, &test_error), SVS_MISUSE, "could not be read");
    ASSERT_OK(svs_peek(slot, "player", value, &test_error));
    ASSERT_OK(svs_slot_revert(slot, &test_error));
    ASSERT_OK(svs_bind(slot, "player", value, &test_error));
    svs_autosave_now(slot);
    ASSERT_CONTAINS(await_event(store, SVS_EVENT_SAVE_FAILED).error->message, "could not be read");
    assert_int_equal(svs_slot_info(slot)->generation, 1);
    svs_unbind(slot, "player");

    ASSERT_OK(svs_get(slot, "player", SVS_AS(Player, &player), &test_error));
    ASSERT_OK(svs_put(slot, "player", SVS_AS(Player, &player), &test_error));
    assert_int_equal(svs_get(slot, "player", value, nullptr), SVS_MISMATCH);
    ASSERT_OK(svs_remove(slot, "player", &test_error));
    ASSERT_OK(svs_put(slot, "player", value, &test_error));
    assert_int_equal(svs_get(slot, "player", SVS_AS(Player, &player), nullptr), SVS_MISMATCH);
    ASSERT_OK(svs_slot_new_game(slot, &test_error));
    ASSERT_OK(svs_put(slot, "player", SVS_AS(Player, &player), &test_error));
    svs_store_close(store);
}

/// Leaves the slot "a" with 20 gold from another machine in its .sav, and 10 in its mirror.
static void bring_in_another_machines_save(const char *folder) {
    const test_path other = scratch_folder();
    store_gold((svs_store_options){.folder = folder}, "a", 1);
    copy_file(path_join(folder, "a.sav").text, path_join(other.text, "a.sav").text);
    store_gold((svs_store_options){.folder = folder}, "a", 10);
    store_gold((svs_store_options){.folder = other.text}, "a", 20);
    copy_file(path_join(other.text, "a.sav").text, path_join(folder, "a.sav").text);
}

TEST(d14_another_machines_file_leaves_both_versions_to_choose_from) {
    for (int take_other = 0; take_other < 2; take_other++) {
        const test_path folder = scratch_folder();
        bring_in_another_machines_save(folder.text);
        svs_store *store = open_store((svs_store_options){.folder = folder.text});
        svs_slot *slot = open_test_slot(store, "a");
        await_event(store, SVS_EVENT_CONFLICT);
        assert_int_equal(get_int(slot, "gold"), 20);
        svs_saves *others = nullptr;
        ASSERT_OK(svs_slot_conflicts(slot, &others, &test_error));
        assert_int_equal(others->count, 1);
        ASSERT_OK(svs_slot_resolve(slot, take_other ? &others->items[0] : nullptr, &test_error));
        svs_saves_free(others);
        svs_slot_close(slot);

        slot = open_test_slot(store, "a");
        assert_int_equal(get_int(slot, "gold"), take_other ? 10 : 20);
        assert_int_equal(count_events(store, SVS_EVENT_CONFLICT), 0);
        svs_store_close(store);
    }
}

TEST(d14_a_version_that_the_player_has_not_seen_is_not_resolved_away) {
    const test_path folder = scratch_folder(), other = scratch_folder();
    bring_in_another_machines_save(folder.text);
    store_gold((svs_store_options){.folder = other.text}, "a", 30);
    svs_store *store = open_store((svs_store_options){.folder = folder.text});
    svs_slot *slot = open_test_slot(store, "a");
    svs_saves *others = nullptr;
    ASSERT_OK(svs_slot_conflicts(slot, &others, &test_error));
    svs_saves_free(others);

    copy_file(path_join(other.text, "a.sav").text, path_join(folder.text, "a.sav").text);
    assert_int_equal(svs_save(slot, nullptr, nullptr), SVS_CONFLICT);
    ASSERT_FAILS(svs_slot_resolve(slot, nullptr, &test_error), SVS_CONFLICT, "List them again");
    ASSERT_OK(svs_slot_conflicts(slot, &others, &test_error));
    assert_int_equal(others->count, 2);
    svs_saves_free(others);
    ASSERT_OK(svs_slot_resolve(slot, nullptr, &test_error));
    ASSERT_OK(svs_slot_conflicts(slot, &others, &test_error));
    assert_int_equal(others->count, 0);
    svs_saves_free(others);
    svs_store_close(store);
}

TEST(d14_an_older_file_does_not_cost_the_newer_save) {
    const test_path folder = scratch_folder(), file = path_join(folder.text, "a.sav");
    const test_path older = path_join(scratch_folder().text, "older");
    const svs_store_options options = {.folder = folder.text};
    store_gold(options, "a", 1);
    copy_file(file.text, older.text);
    store_gold(options, "a", 2);
    copy_file(older.text, file.text);
    svs_store *store = open_store(options);
    svs_slot *slot = open_test_slot(store, "a");
    await_event(store, SVS_EVENT_CONFLICT);
    svs_saves *others = nullptr;
    ASSERT_OK(svs_slot_conflicts(slot, &others, &test_error));
    ASSERT_OK(svs_slot_resolve(slot, &others->items[0], &test_error));
    assert_int_equal(get_int(slot, "gold"), 2);
    svs_saves_free(others);
    svs_store_close(store);
}

TEST(v1_an_older_build_refuses_a_newer_save_and_changes_nothing) {
    store_gold((svs_store_options){.version = 5}, "a", 1);
    ASSERT_OK(test_disk.files->remove(test_disk.files->context, "a.sav.bak", &test_error));
    const uint64_t before = disk_digest(test_disk.files);
    svs_store *store = open_store((svs_store_options){.version = 3});
    ASSERT_FAILS(try_open(store, "a", (svs_slot_options){}), SVS_NEWER,
                 "a.sav: written by version 5 of the game; this is version 3");
    assert_int_equal(svs_save_as(open_test_slot(store, "b"), "a", nullptr), SVS_NEWER);
    svs_saves *saves = nullptr;
    ASSERT_OK(svs_store_list(store, &saves, &test_error));
    assert_int_equal(saves->items[0].status, SVS_NEWER);
    svs_saves_free(saves);
    svs_store_close(store);
    assert_int_equal(disk_digest(test_disk.files), before);
}

typedef enum { THIEF, WIZARD, CLERIC, FIGHTER } NewJob;
SVS_ENUM(NewJob, THIEF, SVS_MEMBER(WIZARD, .was = "MAGE"), CLERIC,
         SVS_MEMBER(FIGHTER, .was = "WARRIOR"));

TEST(v2_enum_members_keep_their_meaning) {
    svs_store *store = open_store(plain);
    svs_slot *slot = open_test_slot(store, "a");
    ASSERT_OK(svs_put(slot, "first", SVS_AS(Job, &(Job){WARRIOR}), &test_error));
    ASSERT_OK(svs_put(slot, "second", SVS_AS(Job, &(Job){MAGE}), &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    svs_slot_close(slot);
    slot = open_test_slot(store, "a");
    NewJob first = THIEF, second = THIEF;
    ASSERT_OK(svs_get(slot, "first", SVS_AS(NewJob, &first), &test_error));
    ASSERT_OK(svs_get(slot, "second", SVS_AS(NewJob, &second), &test_error));
    assert_true(first == FIGHTER && second == WIZARD);
    svs_store_close(store);
}

typedef struct {
    float small[5];
    double large[5];
    uint64_t seed;
    int64_t id;
    double fraction;
} Numbers;
SVS_STRUCT(Numbers, SVS_FIELD(small), SVS_FIELD(large), SVS_FIELD(seed), SVS_FIELD(id),
           SVS_FIELD(fraction, .initial = "0.25"));

static const Numbers awkward = {{NAN, -INFINITY, -0.0F, FLT_TRUE_MIN, 0.1F},
                                {NAN, INFINITY, -0.0, DBL_TRUE_MIN, 1.0 / 3},
                                UINT64_MAX - 1,
                                INT64_MIN + 1,
                                1.5};

/// Saves and loads `numbers` in a new store, by way of JSON if asked.
static void cycle_numbers(Numbers *numbers, bool through_json) {
    svs_store *store = open_store(plain);
    svs_slot *slot = open_test_slot(store, "I");
    ASSERT_OK(svs_put(slot, "numbers", SVS_AS(Numbers, numbers), &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    svs_slot_close(slot);
    slot = open_test_slot(store, "I");
    *numbers = (Numbers){};
    if (through_json) {
        svs_document *document = nullptr;
        svs_buffer json = {};
        ASSERT_OK(svs_get_document(slot, "numbers", &document, &test_error));
        ASSERT_OK(svs_json_write(svs_document_value(document), nullptr, &json, &test_error));
        ASSERT_OK(svs_json_read((svs_span){json.data, json.size}, SVS_AS(Numbers, numbers), nullptr,
                                &test_error));
        svs_buffer_free(&json);
        svs_document_destroy(document);
    } else {
        ASSERT_OK(svs_get(slot, "numbers", SVS_AS(Numbers, numbers), &test_error));
    }
    svs_store_close(store);
}

static void assert_awkward(Numbers *numbers) {
    assert_true(svs_equal(SVS_AS(Numbers, numbers), SVS_AS(Numbers, (Numbers *)&awkward)));
}

TEST(v5_the_locale_changes_nothing) {
    use_turkish_locale();
    Numbers numbers = awkward;
    cycle_numbers(&numbers, true);
    setlocale(LC_ALL, "C");
    assert_awkward(&numbers);
    svs_store *store = open_store(plain);
    ASSERT_OK(svs_store_find(store, "I", &test_error));
    svs_store_close(store);
}

TEST(v6_v7_special_floats_and_64_bit_integers_are_exact_also_in_json) {
    Numbers numbers = awkward;
    cycle_numbers(&numbers, false);
    assert_awkward(&numbers);
    cycle_numbers(&numbers, true);
    assert_awkward(&numbers);
}

TEST(v8_floats_do_not_drift) {
    Numbers numbers = awkward;
    for (int i = 0; i < 40; i++) cycle_numbers(&numbers, i % 2);
    assert_awkward(&numbers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DISK_TEST(d1_a_zeroed_file_loads_from_the_other_and_is_reported),
        DISK_TEST(d2_a_full_disk_keeps_the_last_save_and_the_changes),
        DISK_TEST(d4_a_leftover_temporary_file_is_no_slot_and_goes_away),
        DISK_TEST(d5_the_folder_may_have_spaces_and_any_letters),
        DISK_TEST(d6_each_name_that_a_player_types_is_its_own_slot),
        DISK_TEST(d9_entries_change_together_whichever_call_fails),
        DISK_TEST(d10_clocks_and_file_times_decide_nothing),
        DISK_TEST(d11_a_second_writer_is_told),
        DISK_TEST(d12_a_slot_that_failed_to_load_takes_no_save_until_a_new_game),
        DISK_TEST(d12_an_entry_that_failed_to_load_is_not_overwritten),
        DISK_TEST(d14_another_machines_file_leaves_both_versions_to_choose_from),
        DISK_TEST(d14_a_version_that_the_player_has_not_seen_is_not_resolved_away),
        DISK_TEST(d14_an_older_file_does_not_cost_the_newer_save),
        DISK_TEST(v1_an_older_build_refuses_a_newer_save_and_changes_nothing),
        DISK_TEST(v2_enum_members_keep_their_meaning),
        DISK_TEST(v5_the_locale_changes_nothing),
        DISK_TEST(v6_v7_special_floats_and_64_bit_integers_are_exact_also_in_json),
        DISK_TEST(v8_floats_do_not_drift),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
