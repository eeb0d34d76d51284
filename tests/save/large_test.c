// Slots so large that opening them leaves their history and their mirror unread.
#include "support/test.h"

#include <savestone/savestone.h>

enum { TEXT_SIZE = 1'000'000 };

static char text[TEXT_SIZE + 1];
static test_path folder;

static const char *text_of(int generation) {
    uint64_t seed = (uint64_t)generation;
    for (size_t i = 0; i < TEXT_SIZE; i++) text[i] = (char)('a' + (random_next(&seed) & 15));
    return text;
}

static svs_store *open_store(const svs_backend *backend) {
    const svs_store_options options = {.folder = backend ? nullptr : folder.text,
                                       .backend = backend,
                                       .jobs = {.no_threads = true}};
    return svs_store_open(&options, &test_error);
}

static void save_twice(void) {
    folder = scratch_folder();
    svs_store *store = open_store(nullptr);
    svs_slot *slot = svs_slot_open(store, "s", &test_error);
    for (int generation = 1; generation <= 2; generation++) {
        ASSERT_OK(svs_put_string(slot, "text", text_of(generation), &test_error));
        ASSERT_OK(svs_save(slot, nullptr, &test_error));
    }
    svs_store_close(store);
}

static void assert_shows(svs_slot *slot, int generation) {
    static char found[sizeof text];
    ASSERT_OK(svs_get_string(slot, "text", found, sizeof found, &test_error));
    assert_int_equal(strcmp(found, text_of(generation)), 0);
}

TEST(a_bad_mirror_is_mended_by_the_next_poll_or_by_closing) {
    save_twice();
    const test_path mirror = path_join(folder.text, "s.sav.bak");
    for (int polls = 0; polls < 2; polls++) {
        svs_buffer bytes = read_file(mirror.text);
        bytes.data[bytes.size / 4] ^= 1;
        write_file(mirror.text, bytes.data, bytes.size);
        svs_buffer_free(&bytes);
        svs_store *store = open_store(nullptr);
        svs_slot *slot = svs_slot_open(store, "s", &test_error);
        assert_shows(slot, 2);
        if (polls) {
            do svs_store_poll(store, nullptr);
            while (svs_store_busy(store));
            assert_non_null(svs_report_find(svs_slot_report(slot), SVS_NOTE_REPAIRED));
        }
        svs_slot_close(slot);
        ASSERT_OK(svs_store_verify(store, "s", nullptr, &test_error));
        svs_store_close(store);
    }
}

TEST(an_older_generation_is_read_when_it_is_restored) {
    save_twice();
    svs_store *store = open_store(nullptr);
    svs_slot *slot = svs_slot_open(store, "s", &test_error);
    ASSERT_OK(svs_slot_restore(slot, 1, &test_error));
    assert_shows(slot, 1);
    assert_shows(svs_slot_open_with(store, "s", &(svs_slot_options){.generation = 2}, &test_error),
                 2);
    svs_store_close(store);
}

static svs_status (*plain_read)(void *, void *, uint64_t, void *, size_t, svs_error *);
static svs_slot *watched;
static float last_progress;
static int rises;

static svs_status watching_read(void *context, void *file, uint64_t offset, void *bytes,
                                size_t size, svs_error *error) {
    const float progress = svs_slot_progress(watched);
    if (watched) assert_true(progress >= last_progress);
    if (watched && progress < 1) rises += progress > last_progress;
    if (watched) last_progress = progress;
    return plain_read(context, file, offset, bytes, size, error);
}

TEST(progress_rises_while_a_slot_is_read) {
    save_twice();
    svs_backend *backend = svs_folder_backend(folder.text, nullptr, &test_error);
    plain_read = backend->read;
    backend->read = watching_read;
    svs_store *store = open_store(backend);
    watched = svs_slot_open_async(store, "s", nullptr, &test_error);
    while (svs_slot_progress(watched) < 1) svs_store_poll(store, nullptr);
    assert_in_range(rises, 2, 10);
    assert_shows(watched, 2);
    watched = nullptr;
    svs_store_close(store);
    svs_backend_destroy(backend);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_mirror_is_mended_by_the_next_poll_or_by_closing),
        cmocka_unit_test(an_older_generation_is_read_when_it_is_restored),
        cmocka_unit_test(progress_rises_while_a_slot_is_read),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
