// What is particular about Windows' paths and files.
#include "game.h"

#include "base/windows.h"
#include "storage/files.h"

#include <stdio.h>

static void assert_wide(const char *text, const wchar_t *wanted, const char *location) {
    wide_path path;
    assert_true(svs__wide_path(text, &path));
    assert_memory_equal(path.text, wanted, (wcslen(wanted) + 1) * sizeof *wanted);
    svs_backend *backend = svs_folder_backend(text, nullptr, &test_error);
    assert_string_equal(backend->location, location);
    svs_backend_destroy(backend);
}

// These only compute paths; nothing is opened.
TEST(d5_each_form_of_path_reaches_windows_in_its_long_form) {
    assert_wide("C:/Игры/./x/../𠀋 é/", L"\\\\?\\C:\\Игры\\𠀋 é\\", "C:\\Игры\\𠀋 é");
    assert_wide("C:\\", L"\\\\?\\C:\\", "C:\\");
    assert_wide("\\\\?\\C:\\a", L"\\\\?\\C:\\a", "C:\\a");
    assert_wide("//server/share/a", L"\\\\?\\UNC\\server\\share\\a", "\\\\server\\share\\a");
}

TEST(d5_saves_and_tables_may_lie_deeper_than_260_characters) {
    test_path folder = scratch_folder();
    for (int i = 0; i < 12; i++) folder = path_join(folder.text, "保存 a folder with a long name");
    const game playing = start_game(folder.text);
    ASSERT_OK(save_gold(playing, 5));
    svs_saves *saves;
    ASSERT_OK(svs_store_list(playing.store, &saves, &test_error));
    assert_int_equal(saves->count, 1);
    ASSERT_OK(svs__file_replace(svs_store_backend(playing.store), "物品.csv", "t",
                                &(svs_span){"id\n7\n", 5}, 1, &test_error));
    svs_saves_free(saves);
    svs_store_close(playing.store);
    assert_int_equal(saved_gold(folder.text), 5);

    svs_table *table =
        svs_table_load(path_join(folder.text, "物品.csv").text, nullptr, &test_error);
    assert_non_null(table);
    svs_table_release(table);
}

TEST(a_path_that_is_too_long_or_not_utf8_is_refused) {
    static char path[6000];
    for (size_t size = 3900; size < sizeof path; size += 190) {
        assert_null(svs_folder_backend(memset(path, 'a', size), nullptr, &test_error));
        ASSERT_FAILS(test_error.status, SVS_TOO_LARGE, "too long");
    }
    assert_null(svs_folder_backend("C:\\Jos\xE9", nullptr, &test_error));
    ASSERT_FAILS(test_error.status, SVS_MISUSE, "not UTF-8");
}

TEST(d6_a_file_name_cannot_reach_another_folder_or_a_stream) {
    const test_path folder = scratch_folder();
    svs_backend *backend = svs_folder_backend(path_join(folder.text, "in").text, nullptr, nullptr);
    static const char *const names[] = {"..\\out.sav", "a.sav:hidden", "a?.sav"};
    for (size_t i = 0; i < 3; i++) {
        ASSERT_FAILS(svs__file_replace(backend, names[i], "t", nullptr, 0, &test_error),
                     SVS_UNREACHABLE, "in a name");
    }
    assert_false(file_exists(path_join(folder.text, "out.sav").text));
    svs_backend_destroy(backend);
}

TEST(a_drive_that_is_unplugged_is_unreachable_rather_than_empty) {
    char folder[] = "Y:\\saves";
    while (GetLogicalDrives() & (1U << (folder[0] - 'A'))) folder[0]--;
    svs_store *store =
        svs_store_open(&(svs_store_options){.folder = folder, .read_only = true}, &test_error);
    assert_null(svs_slot_open(store, "hero", &test_error));
    ASSERT_FAILS(test_error.status, SVS_UNREACHABLE, "drive");
    ASSERT_FAILS(svs_store_list(store, &(svs_saves *){}, &test_error), SVS_UNREACHABLE, "drive");
    svs_store_close(store);
}

TEST(a_read_only_save_loads_and_saving_names_the_cause) {
    const test_path folder = folder_with_a_save();
    const test_path file = path_join(folder.text, "hero.sav");
    assert_true(SetFileAttributesA(file.text, FILE_ATTRIBUTE_READONLY));
    FILE *probe = fopen(file.text, "r+b");
    if (probe && fclose(probe) == 0) skip(); // Wine lets root write anyway.
    const game playing = start_game(folder.text);
    ASSERT_FAILS(save_gold(playing, 2), SVS_UNREACHABLE, "read-only");
    svs_store_close(playing.store);
    assert_int_equal(saved_gold(folder.text), 1);
    assert_true(SetFileAttributesA(file.text, FILE_ATTRIBUTE_NORMAL));
}

TEST(the_token_that_a_writer_sees_after_its_sync_outlasts_its_handle) {
    svs_backend *b = svs_folder_backend(scratch_folder().text, nullptr, nullptr);
    ASSERT_OK(svs__file_replace(b, "a", "t", &(svs_span){"1", 1}, 1, &test_error));
    open_file file;
    svs_file_info seen;
    svs_file_info later;
    ASSERT_OK(svs__file_open(b, "a", SVS_OPEN_UPDATE, &file, &test_error));
    ASSERT_OK(svs__file_write_at(&file, 0, &(svs_span){"2", 1}, 1, &test_error));
    ASSERT_OK(svs__file_sync(&file, &test_error));
    ASSERT_OK(b->info(b->context, file.handle, &seen, &test_error));
    svs__file_close(&file);
    ASSERT_OK(svs__file_info(b, "a", &later, &test_error));
    assert_int_not_equal(seen.token, file.info.token);
    assert_int_equal(seen.token, later.token);
    svs_backend_destroy(b);
}

static uint64_t file_number(const char *path) {
    const HANDLE file = CreateFileA(path, 0, share_everything, nullptr, OPEN_EXISTING, 0, nullptr);
    BY_HANDLE_FILE_INFORMATION about;
    assert_true(GetFileInformationByHandle(file, &about));
    CloseHandle(file);
    return ((uint64_t)about.nFileIndexHigh << 32) | about.nFileIndexLow;
}

TEST(small_saves_are_appended_rather_than_rewritten) {
    const test_path folder = folder_with_a_save();
    const test_path file = path_join(folder.text, "hero.sav");
    const uint64_t number = file_number(file.text);
    const game playing = start_game(folder.text);
    for (int64_t gold = 2; gold < 5; gold++) {
        ASSERT_OK(save_gold(playing, gold));
        assert_int_equal(file_number(file.text), number);
    }
    svs_store_close(playing.store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(d5_each_form_of_path_reaches_windows_in_its_long_form),
        cmocka_unit_test(d5_saves_and_tables_may_lie_deeper_than_260_characters),
        cmocka_unit_test(a_path_that_is_too_long_or_not_utf8_is_refused),
        cmocka_unit_test(d6_a_file_name_cannot_reach_another_folder_or_a_stream),
        cmocka_unit_test(a_drive_that_is_unplugged_is_unreachable_rather_than_empty),
        cmocka_unit_test(a_read_only_save_loads_and_saving_names_the_cause),
        cmocka_unit_test(the_token_that_a_writer_sees_after_its_sync_outlasts_its_handle),
        cmocka_unit_test(small_saves_are_appended_rather_than_rewritten),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
