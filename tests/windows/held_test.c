// Other processes that have a slot's files open.
#include "game.h"

enum : DWORD { BRIEFLY = 400, FOR_LONG = 60'000 };
enum : DWORD { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

static HANDLE scan(test_path folder, const char *name, DWORD sharing, DWORD milliseconds) {
    return hold_file(path_join(folder.text, name).text, GENERIC_READ, sharing, milliseconds);
}

// The upper bound tells one wait from two, with room for a slow machine.
static void assert_waited_two_seconds(ULONGLONG since) {
    assert_in_range(GetTickCount64() - since, 1900, 3900);
}

TEST(d3_a_save_waits_for_a_scanner_to_let_go_of_any_of_its_files) {
    const test_path folder = folder_with_a_save();
    static const char *const names[] = {"hero.sav", "hero.sav.bak"};
    for (int64_t i = 0; i < 4; i++) {
        const game playing = start_game(folder.text);
        const HANDLE scanner = scan(folder, names[i % 2], i / 2 ? FILE_SHARE_READ : 0, BRIEFLY);
        ASSERT_OK(save_gold(playing, 2 + i));
        assert_null(svs_report_find(svs_slot_report(playing.slot), SVS_NOTE_NOT_MIRRORED));
        svs_store_close(playing.store);
        kill_process(scanner);
        assert_int_equal(saved_gold(folder.text), 2 + i);
    }
}

TEST(d3_an_open_waits_for_a_scanner_too) {
    const test_path folder = folder_with_a_save();
    static const char *const names[] = {"hero.sav", "hero.sav.lock"};
    for (size_t i = 0; i < 2; i++) {
        const HANDLE scanner = scan(folder, names[i], 0, BRIEFLY);
        const game playing = start_game(folder.text);
        assert_non_null(playing.slot);
        assert_int_equal(svs_report_count(svs_slot_report(playing.slot)), 0);
        svs_store_close(playing.store);
        kill_process(scanner);
    }
}

static void check_busy_save(DWORD sharing) {
    const test_path folder = folder_with_a_save();
    const test_path file = path_join(folder.text, "hero.sav");
    svs_buffer before = read_file(file.text);
    const game playing = start_game(folder.text);
    const HANDLE scanner = scan(folder, "hero.sav", sharing, FOR_LONG);
    const ULONGLONG start = GetTickCount64();
    ASSERT_FAILS(save_gold(playing, 2), SVS_BUSY, "virus scanner");
    assert_waited_two_seconds(start);
    assert_string_equal(test_error.file, "hero.sav");
    kill_process(scanner);

    svs_buffer after = read_file(file.text);
    assert_int_equal(after.size, before.size);
    assert_memory_equal(after.data, before.data, before.size);
    ASSERT_OK(svs_save(playing.slot, nullptr, &test_error)); // What was put is still there.
    svs_store_close(playing.store);
    assert_int_equal(saved_gold(folder.text), 2);
    svs_buffer_free(&before);
    svs_buffer_free(&after);
}

TEST(d3_a_file_that_stays_held_is_busy_after_two_seconds_and_nothing_is_lost) {
    check_busy_save(0);               // It cannot even be read.
    check_busy_save(FILE_SHARE_READ); // It can be neither appended to nor replaced.
}

TEST(d3_a_held_mirror_leaves_the_save_done_and_says_so) {
    const test_path folder = folder_with_a_save();
    const game playing = start_game(folder.text);
    const HANDLE scanner = scan(folder, "hero.sav.bak", FILE_SHARE_READ, FOR_LONG);
    ASSERT_OK(save_gold(playing, 2));
    const svs_note *note = svs_report_find(svs_slot_report(playing.slot), SVS_NOTE_NOT_MIRRORED);
    assert_non_null(note);
    assert_int_equal(note->status, SVS_BUSY);
    svs_store_close(playing.store);
    kill_process(scanner);
    assert_int_equal(saved_gold(folder.text), 2);
}

TEST(d3_a_held_slot_is_busy_rather_than_absent_or_damaged) {
    const test_path folder = folder_with_a_save();
    const HANDLE scanners[] = {scan(folder, "hero.sav", 0, FOR_LONG),
                               scan(folder, "hero.sav.bak", 0, FOR_LONG)};
    const ULONGLONG start = GetTickCount64();
    const game playing = start_game(folder.text);
    assert_waited_two_seconds(start);
    assert_null(playing.slot);
    ASSERT_FAILS(test_error.status, SVS_BUSY, "hero.sav");
    ASSERT_FAILS(svs_store_delete(playing.store, "hero", &test_error), SVS_BUSY, "holding it");
    svs_store_close(playing.store);
    for (size_t i = 0; i < 2; i++) kill_process(scanners[i]);
    assert_int_equal(saved_gold(folder.text), 1);
}

TEST(d3_a_polite_reader_holds_up_nothing) {
    const test_path folder = folder_with_a_save();
    const HANDLE readers[] = {scan(folder, "hero.sav", SHARE_ALL, FOR_LONG),
                              scan(folder, "hero.sav.lock", SHARE_ALL, FOR_LONG)};
    for (int64_t gold = 2; gold < 4; gold++) {
        const game playing = start_game(folder.text);
        ASSERT_OK(save_gold(playing, gold));
        svs_store_close(playing.store);
    }
    for (size_t i = 0; i < 2; i++) kill_process(readers[i]);
    assert_int_equal(saved_gold(folder.text), 3);
}

TEST(d11_a_second_game_is_told_and_a_killed_one_leaves_a_whole_save_and_no_lock) {
    const test_path folder = folder_with_a_save();
    for (int64_t round = 0, gold = 1; round < 5; round++) {
        const HANDLE other = start_second_game(folder.text);
        const game playing = start_game(folder.text);
        assert_null(playing.slot);
        ASSERT_FAILS(test_error.status, SVS_BUSY, "another copy of the game");
        svs_store_close(playing.store);
        Sleep((DWORD)round * 20);
        kill_process(other);
        const int64_t before = gold;
        gold = saved_gold(folder.text);
        assert_true(gold > before);
    }
    assert_false(file_exists(path_join(folder.text, "hero.sav.lock").text));
}

TEST(a_table_loads_while_a_spreadsheet_has_it_open) {
    const test_path file = path_join(scratch_folder().text, "items.csv");
    write_file(file.text, "id\n7\n", 5);
    const HANDLE editor =
        hold_file(file.text, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ, FOR_LONG);
    svs_table *table = svs_table_load(file.text, nullptr, &test_error);
    assert_non_null(table);
    assert_int_equal(svs_table_find(table, 7), 0);
    svs_table_release(table);
    kill_process(editor);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(d3_a_save_waits_for_a_scanner_to_let_go_of_any_of_its_files),
        cmocka_unit_test(d3_an_open_waits_for_a_scanner_too),
        cmocka_unit_test(d3_a_file_that_stays_held_is_busy_after_two_seconds_and_nothing_is_lost),
        cmocka_unit_test(d3_a_held_mirror_leaves_the_save_done_and_says_so),
        cmocka_unit_test(d3_a_held_slot_is_busy_rather_than_absent_or_damaged),
        cmocka_unit_test(d3_a_polite_reader_holds_up_nothing),
        cmocka_unit_test(
            d11_a_second_game_is_told_and_a_killed_one_leaves_a_whole_save_and_no_lock),
        cmocka_unit_test(a_table_loads_while_a_spreadsheet_has_it_open),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
