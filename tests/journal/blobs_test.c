// Large chunks, which a game's journal leaves on the disk once only older generations use them.
#include "fixture.h"

#include "forge.h"

#include <savestone/powercut.h>
#include <stdio.h>

static svs_status (*plain_read)(void *, void *, uint64_t, void *, size_t, svs_error *);
static size_t bytes_read;

static svs_status counting_read(void *context, void *file, uint64_t offset, void *bytes,
                                size_t size, svs_error *error) {
    bytes_read += size;
    return plain_read(context, file, offset, bytes, size, error);
}

static entry_text state_of(uint64_t generation) {
    entry_text state;
    snprintf(state.text, sizeof state.text, "a=*%d b=%d", (int)generation, (int)generation);
    return state;
}

static void save_generations(uint64_t count) {
    options.history_on_disk = true;
    journal *j = open_and_repair(&options, nullptr);
    for (uint64_t i = 1; i <= count; i++) save(j, state_of(i).text);
    svs__journal_close(j);
}

static void assert_history_is_right(journal *j) {
    for (size_t i = 0; i < svs__journal_history_count(j); i++) {
        const uint64_t generation = svs__journal_history(j, i)->id.generation;
        assert_string_equal(contents_of(j, generation).text, state_of(generation).text);
    }
}

// Flips a byte in the blob of a generation, in a file that was never compacted.
static void damage_blob(const char *name, size_t generation) {
    svs_buffer bytes = get_file(backend, name);
    bytes.data[(generation * svs__next_page(LARGE_SIZE + 500)) - 20'000] ^= 1;
    put_file(backend, name, bytes.data, bytes.size);
    svs_buffer_free(&bytes);
}

TEST(opening_reads_only_the_newest_generation_and_shows_its_progress) {
    save_generations(9);
    atomic_uint progress = 0;
    options.progress = &progress;
    plain_read = backend->read;
    backend->read = counting_read;
    journal *j = open_slot(&options, JOURNAL_WRITE, nullptr);
    assert_string_equal(contents_of(j, 0).text, state_of(9).text);
    assert_in_range(bytes_read, LARGE_SIZE, LARGE_SIZE + (12 * 8192));
    assert_int_equal(progress, 1000);
    assert_false(svs__journal_is_checked(j));
    ASSERT_FAILS(svs__journal_export(j, &(svs_buffer){}, &test_error), SVS_ABSENT, SLOT);
    ASSERT_OK(svs__journal_repair(j, notes, &test_error));
    assert_true(svs__journal_is_checked(j));
    assert_int_equal(svs_report_count(notes), 0);
    assert_history_is_right(j);
    svs__journal_close(j);
}

static void play_through_compactions(void) {
    save_generations(2);
    journal *j = open_and_repair(&options, nullptr);
    ASSERT_OK(svs__journal_pin(j, 1, true, nullptr, &test_error));
    for (uint64_t i = 3; i <= 30; i++) {
        save(j, state_of(i).text);
        if (i % 7 == 0) assert_history_is_right(j);
        if (i % 11) continue;
        svs__journal_close(j);
        j = open_slot(&options, JOURNAL_WRITE, nullptr);
    }
    assert_string_equal(history_of(j).text, "30 29 28 27 26 1");
    assert_history_is_right(j);
    ASSERT_OK(svs__journal_adopt(j, j, 1, nullptr, 0, nullptr, &test_error));
    svs__journal_close(j);
    assert_both_files_sound(&options);
    assert_string_equal(contents_of_file(&options, SLOT).text, state_of(1).text);
}

TEST(history_on_the_disk_outlasts_compaction) { play_through_compactions(); }

TEST(it_does_so_compressed_and_encrypted_and_through_a_change_of_key) {
    const svs_key *keys[2];
    for (uint8_t i = 0; i < 2; i++)
        keys[i] = svs_key_create((uint8_t[32]){i}, 32, nullptr, nullptr);
    options.compression = 1;
    options.encryption.key = keys[0];
    play_through_compactions();
    options.encryption = (svs_encryption){.key = keys[1], .old_keys = keys, .old_key_count = 1};
    save_to(&options, "c=1");
    options.encryption.old_key_count = 0;
    journal *j = open_and_repair(&options, nullptr);
    assert_string_equal(contents_of(j, 30).text, state_of(30).text);
    svs__journal_close(j);

    svs_buffer edited = get_file(backend, SLOT);
    edited.data[40'000] ^= 1;
    forge_checksums((uint8_t *)edited.data, edited.size);
    ASSERT_FAILS(svs__journal_open_image(&options, "x", (svs_span){edited.data, edited.size}, &j,
                                         &test_error),
                 SVS_DAMAGED, "edited");
    svs_buffer_free(&edited);
    for (size_t i = 0; i < 2; i++) svs_key_destroy((svs_key *)keys[i]);
}

TEST(damage_anywhere_in_either_file_is_mended_before_a_save_counts_as_mirrored) {
    save_generations(3);
    svs_buffer bytes = get_file(backend, SLOT);
    const size_t page = (size_t)svs__next_page(LARGE_SIZE + 500);
    const size_t places[] = {
        100,         SLOT_PAGE + 50, 9000, page + SLOT_PAGE - 1, page + SLOT_PAGE + 170,
        page + 9000, bytes.size - 1};
    for (size_t i = 0; i < 4 * COUNT_OF(places); i++) {
        put_file(backend, i % 2 ? SLOT : MIRROR, bytes.data, bytes.size);
        bytes.data[places[i / 4]] ^= 1;
        put_file(backend, i % 2 ? MIRROR : SLOT, bytes.data, bytes.size);
        bytes.data[places[i / 4]] ^= 1;
        journal *j = open_slot(&options, JOURNAL_WRITE, nullptr);
        assert_string_equal(contents_of(j, 0).text, state_of(3).text);
        svs_report_clear(notes);
        ASSERT_OK(i & 2 ? svs__journal_repair(j, notes, &test_error)
                        : try_commit(j, state_of(4).text, (journal_commit){}, notes));
        ASSERT_NOTE(SVS_NOTE_KEPT_ASIDE, ".aside-");
        assert_null(note_text(SVS_NOTE_NOT_MIRRORED));
        assert_int_equal(svs__journal_history_count(j), i & 2 ? 3 : 4);
        assert_history_is_right(j);
        svs__journal_close(j);
        assert_both_files_sound(&options);
    }
    svs_buffer_free(&bytes);
}

TEST(history_is_pieced_together_from_both_files_and_only_what_both_lost_is_dropped) {
    save_generations(4);
    damage_blob(SLOT, 1);
    damage_blob(MIRROR, 3);
    damage_blob(SLOT, 2);
    damage_blob(MIRROR, 2);
    journal *j = open_slot(&options, JOURNAL_WRITE, nullptr);
    ASSERT_FAILS(try_contents(j, 2, &(entry_text){}), SVS_DAMAGED, "earlier generation");
    ASSERT_OK(try_commit(j, state_of(5).text, (journal_commit){}, notes));
    ASSERT_NOTE(SVS_NOTE_WARNING, "damaged in both files");
    assert_string_equal(history_of(j).text, "5 4 3 1");
    assert_history_is_right(j);
    svs__journal_close(j);
    assert_both_files_sound(&options);
}

TEST(an_open_slot_saves_even_if_both_files_vanish) {
    save_generations(3);
    journal *j = open_and_repair(&options, nullptr);
    ASSERT_OK(svs__file_remove(backend, SLOT, &test_error));
    put_file(backend, MIRROR, "", 0);
    save(j, state_of(4).text);
    assert_string_equal(history_of(j).text, "4 3");
    svs__journal_close(j);
    assert_both_files_sound(&options);
}

static svs_status (*plain_rename)(void *, const char *, const char *, svs_error *);

static svs_status rename_all_but_the_mirror(void *context, const char *from, const char *to,
                                            svs_error *error) {
    if (strcmp(to, MIRROR) == 0) return svs_fail(error, SVS_BUSY, "held by a scanner");
    return plain_rename(context, from, to, error);
}

TEST(history_is_found_in_a_mirror_that_missed_the_last_rewrite) {
    save_generations(7);
    journal *j = open_and_repair(&options, nullptr);
    plain_rename = backend->rename;
    backend->rename = rename_all_but_the_mirror;
    ASSERT_OK(svs__journal_pin(j, 3, true, notes, &test_error));
    ASSERT_NOTE(SVS_NOTE_NOT_MIRRORED, "scanner");
    backend->rename = plain_rename;
    ASSERT_OK(svs__file_remove(backend, SLOT, &test_error));
    save(j, state_of(8).text);
    assert_string_equal(history_of(j).text, "8 7 6 5 4 3");
    assert_history_is_right(j);
    svs__journal_close(j);
}

// Two entries share two blobs, and a third has a name that is longer than one read of the tables.
static void save_shared_blobs(void) {
    static char bytes[LARGE_SIZE];
    static char long_name[20'000];
    journal_chunk *chunks[2];
    for (size_t i = 0; i < 2; i++)
        chunks[i] = svs__chunk_copy(nullptr, (svs_span){bytes, sizeof bytes - 1});
    const journal_entry entries[] = {{"a", chunks, 2},
                                     {"b", chunks, 2},
                                     {memset(long_name, 'n', sizeof long_name - 1), chunks, 1}};
    journal *j = open_and_repair(&options, nullptr);
    const journal_commit commit = {.changes = entries, .change_count = COUNT_OF(entries)};
    ASSERT_OK(svs__journal_commit(j, &commit, nullptr, &test_error));
    svs__journal_close(j);
    for (size_t i = 0; i < 2; i++) svs__chunk_release(chunks[i]);
}

TEST(shared_blobs_stay_shared_in_a_copy_whichever_allocation_fails) {
    options.history_on_disk = true;
    save_shared_blobs();
    svs_status status = SVS_NO_MEMORY;
    test_allocator counter = {};
    for (size_t step = 1; counter.allocations + 1 >= step; step++) {
        journal_options with = options;
        with.allocator = *test_allocator_start(&counter, step);
        journal *from;
        journal *to = nullptr;
        status = svs__journal_open(&with, SLOT, JOURNAL_READ, nullptr, &from, nullptr);
        if (status == SVS_OK)
            status = svs__journal_open(&with, "copy.sav", JOURNAL_WRITE, nullptr, &to, nullptr);
        if (status == SVS_OK)
            status = svs__journal_adopt(to, from, 0, nullptr, 0, nullptr, nullptr);
        svs__journal_close(from);
        svs__journal_close(to);
        assert_int_equal(counter.live, 0);
        if (status != SVS_OK) continue;
        svs_file_info info;
        ASSERT_OK(svs__file_info(backend, "copy.sav", &info, &test_error));
        assert_in_range(info.size, 2 * LARGE_SIZE, (3 * LARGE_SIZE) - 1);
        ASSERT_OK(svs__slot_delete(&options, "copy.sav", &test_error));
    }
    assert_int_equal(status, SVS_OK);
}

// After one failure anywhere, the next save works and no kept generation is missing or wrong.
static bool history_survives(uint64_t step, bool fail_memory) {
    svs_powercut *disk = svs_powercut_create(nullptr);
    journal_options with = options;
    with.backend = svs_powercut_backend(disk);
    copy_file(backend, SLOT, with.backend, SLOT);
    copy_file(backend, SLOT, with.backend, MIRROR);
    test_allocator counter;
    with.allocator = *test_allocator_start(&counter, fail_memory ? step + 1 : 0);
    if (!fail_memory) svs_powercut_fail_after(disk, step, SVS_UNREACHABLE);
    journal *j;
    if (svs__journal_open(&with, SLOT, JOURNAL_WRITE, nullptr, &j, nullptr) != SVS_OK)
        j = open_slot(&with, JOURNAL_WRITE, nullptr);
    (void)svs__journal_pin(j, 1, true, nullptr, nullptr);
    (void)try_contents(j, 2, &(entry_text){});
    svs_status status = try_commit(j, state_of(4).text, (journal_commit){}, nullptr);
    const bool struck = fail_memory ? counter.allocations > step : svs_powercut_struck(disk);
    counter.fail_at = 0;
    svs_powercut_resume(disk);
    if (status != SVS_OK) status = try_commit(j, state_of(4).text, (journal_commit){}, nullptr);
    ASSERT_OK(status);
    ASSERT_OK(svs__journal_pin(j, 2, true, nullptr, &test_error));
    assert_string_equal(history_of(j).text, "4 3 2 1");
    assert_history_is_right(j);
    svs__journal_close(j);
    assert_int_equal(counter.live, 0);
    assert_both_files_sound(&with);
    svs_powercut_destroy(disk);
    return struck;
}

TEST(no_single_failure_of_memory_or_of_the_disk_loses_history) {
    save_generations(3);
    for (int fail_memory = 0; fail_memory < 2; fail_memory++) {
        uint64_t steps = 0;
        while (history_survives(steps, fail_memory)) steps++;
        assert_in_range(steps, 50, 1000);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(opening_reads_only_the_newest_generation_and_shows_its_progress),
        CASE(history_on_the_disk_outlasts_compaction),
        CASE(it_does_so_compressed_and_encrypted_and_through_a_change_of_key),
        CASE(damage_anywhere_in_either_file_is_mended_before_a_save_counts_as_mirrored),
        CASE(history_is_pieced_together_from_both_files_and_only_what_both_lost_is_dropped),
        CASE(an_open_slot_saves_even_if_both_files_vanish),
        CASE(history_is_found_in_a_mirror_that_missed_the_last_rewrite),
        CASE(shared_blobs_stay_shared_in_a_copy_whichever_allocation_fails),
        CASE(no_single_failure_of_memory_or_of_the_disk_loses_history),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
