#include "storage/files.h"
#include "support/test.h"

#include <savestone/powercut.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static svs_status count_name(void *count, const char *name) {
    *(size_t *)count += strcmp(name, "b") == 0;
    return SVS_OK;
}

static void check_files(const svs_backend *b) {
    enum { PARTS = 700, PART_SIZE = 5003 };
    static char bytes[PARTS * PART_SIZE];
    static svs_span parts[PARTS + 1];
    for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (char)(i % 251);
    for (size_t i = 0; i < PARTS; i++)
        parts[i + 1] = (svs_span){bytes + (i * PART_SIZE), PART_SIZE};

    size_t count = 0;
    svs_buffer read = {};
    ASSERT_OK(svs__backend_check(b, &test_error));
    ASSERT_OK(b->list(b->context, count_name, &count, &test_error));
    ASSERT_FAILS(svs__file_read(b, "b", 9, &read, &test_error), SVS_ABSENT, "b: ");
    ASSERT_OK(svs__file_replace(b, "b", "t", parts, PARTS + 1, &test_error));
    ASSERT_FAILS(svs__file_read(b, "b", 9, &read, &test_error), SVS_TOO_LARGE, "limit is 9");
    ASSERT_OK(svs__file_read(b, "b", UINT64_MAX, &read, &test_error));
    assert_int_equal(read.size, sizeof bytes);
    assert_int_equal(memcmp(read.data, bytes, sizeof bytes), 0);

    svs_file_info before;
    open_file file;
    ASSERT_OK(svs__file_info(b, "b", &before, &test_error));
    ASSERT_OK(svs__file_replace(b, "b", "t", parts, 2, &test_error));
    ASSERT_OK(svs__file_open(b, "b", SVS_OPEN_READ, &file, &test_error));
    assert_int_not_equal(file.info.token, before.token);
    assert_int_not_equal(svs__file_read_at(&file, PART_SIZE, bytes, 1, &test_error), SVS_OK);
    svs__file_close(&file);

    ASSERT_OK(b->list(b->context, count_name, &count, &test_error));
    for (int i = 0; i < 2; i++) ASSERT_OK(svs__file_remove(b, "b", &test_error));
    ASSERT_OK(b->list(b->context, count_name, &count, &test_error));
    assert_int_equal(count, 1);
    svs_buffer_free(&read);
}

static void check_backend(const svs_backend *b) {
    check_files(b);
    for (int i = 0; i < 2; i++) {
        void *lock;
        ASSERT_OK(b->lock(b->context, "l", &lock, &test_error));
        ASSERT_FAILS(b->lock(b->context, "l", &(void *){}, &test_error), SVS_BUSY, "already open");
        b->unlock(b->context, lock);
    }
}

TEST(d5_every_backend_keeps_the_same_contract) {
    const test_path path = path_join(scratch_folder().text, "Мои игры/é x");
    svs_backend *backends[] = {svs_folder_backend(path.text, nullptr, &test_error),
                               svs_memory_backend(nullptr)};
    for (size_t i = 0; i < 2; i++) {
        svs_powercut *disk = svs_powercut_create(&(svs_powercut_options){.whole_files = i});
        check_backend(backends[i]);
        check_backend(svs_powercut_backend(disk));
        svs_backend_destroy(backends[i]);
        svs_powercut_destroy(disk);
    }
}

TEST(what_is_not_a_file_or_a_folder_is_unreachable_rather_than_absent) {
    const test_path folder = scratch_folder();
    svs_backend *b = svs_folder_backend(folder.text, nullptr, &test_error);
    assert_int_equal(mkdir(path_join(folder.text, "inner").text, 0700), 0);
    ASSERT_FAILS(svs__file_info(b, "inner", &(svs_file_info){}, &test_error), SVS_UNREACHABLE,
                 "not a file");
#ifdef _WIN32
    write_file(path_join(folder.text, "pipe").text, "", 0);
#else
    assert_int_equal(mkfifo(path_join(folder.text, "pipe").text, 0600), 0);
    ASSERT_FAILS(svs__file_info(b, "pipe", &(svs_file_info){}, &test_error), SVS_UNREACHABLE,
                 "not a file");
#endif
    svs_backend_destroy(b);
    b = svs_folder_backend(path_join(folder.text, "pipe/saves").text, nullptr, &test_error);
    ASSERT_FAILS(svs__file_info(b, "a", &(svs_file_info){}, &test_error), SVS_UNREACHABLE, "a: ");
    ASSERT_FAILS(b->list(b->context, count_name, nullptr, &test_error), SVS_UNREACHABLE, "list");
    ASSERT_FAILS(b->lock(b->context, "l", &(void *){}, &test_error), SVS_UNREACHABLE, "create");
    b->write = nullptr;
    ASSERT_FAILS(svs__backend_check(b, &test_error), SVS_MISUSE, "either replace");
    svs_backend_destroy(b);
    assert_null(svs_folder_backend("", nullptr, &test_error));
    ASSERT_FAILS(svs__backend_check(&(svs_backend){}, &test_error), SVS_MISUSE, "needs list");
}

TEST(a_relative_folder_stays_put_when_the_game_changes_directory) {
    const test_path folder = scratch_folder();
    assert_int_equal(chdir(folder.text), 0);
    svs_backend *b = svs_folder_backend("saves", nullptr, &test_error);
    assert_int_equal(chdir(scratch_folder().text), 0);
    ASSERT_OK(svs__file_replace(b, "a", "t", nullptr, 0, &test_error));
    assert_true(file_exists(path_join(folder.text, "saves/a").text));
    svs_backend_destroy(b);
}

TEST(the_save_folder_follows_the_platform) {
    svs_buffer path = {};
#ifdef _WIN32
    ASSERT_OK(svs_save_folder("Ember Road: Été/2.", &path, &test_error));
    ASSERT_CONTAINS(path.data, getenv("APPDATA"));
    assert_string_equal(path.data + strlen(getenv("APPDATA")), "\\Ember Road%3A Été%2F2%2E");
#else
    setenv("HOME", "/home/p", true);
    setenv("XDG_DATA_HOME", "relative", true);
    ASSERT_OK(svs_save_folder("Ember Road: Été/2.", &path, &test_error));
    ASSERT_CONTAINS(path.data, "/home/p/");
    ASSERT_CONTAINS(path.data, "/Ember Road%3A Été%2F2%2E");
#ifndef __APPLE__
    setenv("XDG_DATA_HOME", "/data", true);
    ASSERT_OK(svs_save_folder("..", &path, &test_error));
    assert_string_equal(path.data, "/data/%2E%2E");
#endif
    unsetenv("HOME");
    unsetenv("XDG_DATA_HOME");
    ASSERT_FAILS(svs_save_folder("x", &path, &test_error), SVS_UNREACHABLE, "name a folder");
#endif
    ASSERT_FAILS(svs_save_folder("", &path, &test_error), SVS_MISUSE, "needs a name");
    svs_buffer_free(&path);
}

TEST(a_power_cut_can_keep_any_part_of_what_was_not_synced) {
    svs_powercut *disk = svs_powercut_create(nullptr);
    const svs_backend *b = svs_powercut_backend(disk);
    char sectors[1024];
    const svs_span span = {memset(sectors, 'a', sizeof sectors), sizeof sectors};
    ASSERT_OK(svs__file_replace(b, "f", "t", &span, 1, &test_error));
    open_file file;
    ASSERT_OK(svs__file_open(b, "f", SVS_OPEN_UPDATE, &file, &test_error));
    memset(sectors, 'b', sizeof sectors);
    ASSERT_OK(svs__file_write_at(&file, 0, &span, 1, &test_error));
    svs_powercut_cut_after(disk, 0);
    ASSERT_FAILS(svs__file_sync(&file, &test_error), SVS_UNREACHABLE, "power is off");
    svs__file_close(&file);

    unsigned seen = 0;
    svs_buffer left = {};
    for (uint64_t seed = 0; seed < 50; seed++) {
        svs_powercut *after = svs_powercut_reboot(disk, seed);
        ASSERT_OK(svs__file_read(svs_powercut_backend(after), "f", 1024, &left, &test_error));
        seen |= 1U << ((left.data[0] == 'b') + (2 * (left.data[512] == 'b')));
        if (seed < 2) assert_int_equal(seen, seed ? 9 : 1);
        svs_powercut_destroy(after);
    }
    assert_int_equal(seen, 15);
    svs_buffer_free(&left);
    svs_powercut_destroy(disk);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(d5_every_backend_keeps_the_same_contract),
        cmocka_unit_test(what_is_not_a_file_or_a_folder_is_unreachable_rather_than_absent),
        cmocka_unit_test(a_relative_folder_stays_put_when_the_game_changes_directory),
        cmocka_unit_test(the_save_folder_follows_the_platform),
        cmocka_unit_test(a_power_cut_can_keep_any_part_of_what_was_not_synced),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
