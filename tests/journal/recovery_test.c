#include "fixture.h"

#include "forge.h"

#include <savestone/powercut.h>

static const char *const both_files[] = {SLOT, MIRROR};

static void save_three(void) {
    journal *j = open_and_repair(&options, nullptr);
    save(j, "a=1 b=1");
    save(j, "a=2");
    save(j, "b=3");
    svs__journal_close(j);
}

static void fill_file(const char *name, int byte) {
    svs_buffer bytes = get_file(backend, name);
    put_file(backend, name, memset(bytes.data, byte, bytes.size), bytes.size);
    svs_buffer_free(&bytes);
}

static void expect_open_to_fail(svs_status status, const char *words) {
    journal *j;
    ASSERT_FAILS(svs__journal_open(&options, SLOT, JOURNAL_WRITE, nullptr, &j, &test_error), status,
                 words);
}

static journal *open_side_file(journal *j, bool conflict, size_t expected_count) {
    journal_side_files files = {};
    ASSERT_OK(svs__journal_side_files(j, &files, &test_error));
    assert_int_equal(files.count, expected_count);
    assert_int_equal(files.items[0].conflict, conflict);
    journal *other;
    ASSERT_OK(svs__journal_open(&options, files.items[0].file.text, JOURNAL_READ_SINGLE, nullptr,
                                &other, &test_error));
    svs__release(nullptr, files.items);
    return other;
}

TEST(d1_a_zeroed_file_loses_nothing_and_the_report_says_what_loaded) {
    save_three();
    fill_file(SLOT, 0);
    journal *j = open_and_repair(&options, notes);
    assert_string_equal(contents_of(j, 0).text, "a=2 b=3");
    ASSERT_NOTE(SVS_NOTE_RECOVERED, "only zeros; generation 3 was loaded from " MIRROR);
    ASSERT_NOTE(SVS_NOTE_KEPT_ASIDE, SLOT ".aside-");
    ASSERT_NOTE(SVS_NOTE_REPAIRED, SLOT ": rebuilt");
    save(j, "c=4");
    svs__journal_close(j);
    assert_both_files_sound(&options);
}

// On a backend of its own, so that the files kept aside do not pile up.
static void expect_recovery(const svs_buffer *good, size_t side, const char *bad, size_t size) {
    svs_backend *scratch = svs_memory_backend(nullptr);
    const journal_options here = {.backend = scratch};
    put_file(scratch, both_files[!side], good->data, good->size);
    if (bad) put_file(scratch, both_files[side], bad, size);
    file_verdict verdicts[2];
    assert_int_not_equal(svs__slot_verify(&here, SLOT, verdicts, nullptr), SVS_OK);
    assert_int_equal(verdicts[!side].fault.status, SVS_OK);
    journal *j = open_and_repair(&here, nullptr);
    assert_string_equal(contents_of(j, 0).text, "a=2 b=3");
    svs__journal_close(j);
    svs_buffer mended = get_file(scratch, both_files[side]);
    assert_int_equal(mended.size, good->size);
    assert_int_equal(memcmp(mended.data, good->data, good->size), 0);
    assert_int_equal(count_files(scratch, "conflict"), 0);
    svs_buffer_free(&mended);
    svs_backend_destroy(scratch);
}

TEST(either_file_can_be_cut_at_each_length_or_damaged_at_each_byte) {
    save_three();
    svs_buffer good = get_file(backend, SLOT);
    svs_buffer bad = get_file(backend, SLOT);
    for (size_t side = 0; side < 2; side++) {
        expect_recovery(&good, side, nullptr, 0);
        // The padding that follows the first 256 bytes of each page is sampled.
        for (size_t i = 0; i < good.size; i += i % SLOT_PAGE < 256 ? 1 : 64) {
            expect_recovery(&good, side, good.data, i);
            bad.data[i] ^= 0x10;
            expect_recovery(&good, side, bad.data, bad.size);
            bad.data[i] ^= 0x10;
        }
    }
    svs_buffer_free(&good);
    svs_buffer_free(&bad);
}

TEST(with_both_files_cut_the_last_whole_generation_loads_and_both_are_kept) {
    save_three();
    svs_buffer bytes = get_file(backend, SLOT);
    put_file(backend, SLOT, bytes.data, bytes.size - 1);
    put_file(backend, MIRROR, bytes.data, 5000);
    journal *j = open_and_repair(&options, notes);
    assert_string_equal(contents_of(j, 0).text, "a=2 b=1");
    ASSERT_NOTE(SVS_NOTE_RECOVERED, "cut short");
    assert_int_equal(count_files(backend, ".aside-"), 2);
    svs__journal_close(j);
    svs_buffer_free(&bytes);
}

TEST(d12_unreadable_files_stay_until_a_new_game_keeps_them_aside) {
    save_three();
    fill_file(SLOT, 'x');
    fill_file(MIRROR, 0);
    expect_open_to_fail(SVS_DAMAGED, "not a savestone save");
    journal *j = open_slot(&options, JOURNAL_START_OVER, nullptr);
    ASSERT_OK(svs__journal_repair(j, nullptr, &test_error));
    assert_int_equal(count_files(backend, ""), 2);
    save(j, "n=1");
    svs__journal_close(j);
    assert_int_equal(count_files(backend, ".aside-"), 2);
    assert_string_equal(contents_of_file(&options, SLOT).text, "n=1");
}

TEST(a_slot_that_is_too_large_can_be_started_over_and_brought_back) {
    save_three();
    options.limits.bytes = 9000;
    ASSERT_OK(svs__file_remove(backend, SLOT, &test_error));
    expect_open_to_fail(SVS_TOO_LARGE, MIRROR);
    journal *j = open_slot(&options, JOURNAL_START_OVER, nullptr);
    save(j, "n=1");
    options.limits.bytes = 0;
    journal *old = open_side_file(j, false, 1);
    ASSERT_OK(svs__journal_adopt(j, old, 0, nullptr, 0, nullptr, &test_error));
    assert_string_equal(contents_of(j, 0).text, "a=2 b=3");
    svs__journal_close(old);
    svs__journal_close(j);
}

TEST(a_newer_format_in_either_file_is_never_overwritten) {
    save_three();
    svs_buffer good = get_file(backend, SLOT);
    const size_t places[] = {offsetof(slot_header, format), offsetof(slot_header, features),
                             SLOT_PAGE + offsetof(commit_header, format),
                             (2 * SLOT_PAGE) + offsetof(commit_header, features)};
    for (size_t i = 0; i < 2 * COUNT_OF(places); i++) {
        journal *j = open_and_repair(&options, nullptr);
        svs_buffer newer = get_file(backend, SLOT);
        newer.data[places[i / 2]] = 2;
        forge_checksums((uint8_t *)newer.data, newer.size);
        put_file(backend, both_files[i % 2], newer.data, newer.size);
        ASSERT_FAILS(try_commit(j, "a=9", (journal_commit){}, nullptr), SVS_NEWER, "newer");
        svs__journal_close(j);
        expect_open_to_fail(SVS_NEWER, "update the game");
        put_file(backend, both_files[i % 2], good.data, good.size);
        assert_both_files_sound(&options);
        svs_buffer_free(&newer);
    }
    svs_buffer_free(&good);
}

TEST(edits_with_right_checksums_load_or_fail_but_never_crash) {
    options.compression = 1;
    save_to(&options,
            "a=1+2 b=xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx");
    journal *j = open_and_repair(&options, nullptr);
    svs_buffer image = {};
    ASSERT_OK(svs__journal_image(j, &image, &test_error));
    svs__journal_close(j);
    size_t refused = 0;
    for (size_t i = sizeof(slot_header) * 6; i < image.size * 6; i++) {
        uint8_t *edited = (uint8_t *)svs__copy_bytes(nullptr, image.data, image.size);
        edited[i / 6] = (uint8_t[]){0, 1, 9, 0x7F, 0x80, 0xFF}[i % 6];
        forge_checksums(edited, image.size);
        svs_status status =
            svs__journal_open_image(&options, "x", (svs_span){edited, image.size}, &j, &test_error);
        if (status == SVS_OK) status = try_contents(j, 0, &(entry_text){});
        assert_in_range(status, SVS_OK, SVS_TOO_LARGE);
        refused += status != SVS_OK;
        svs__journal_close(j);
        svs__release(nullptr, edited);
    }
    assert_in_range(refused, 200, image.size * 6);
    svs_buffer_free(&image);
}

TEST(d4_a_temporary_file_is_no_slot_and_is_cleaned_up) {
    save_three();
    copy_file(backend, SLOT, backend, SLOT ".tmp");
    copy_file(backend, SLOT, backend, SLOT ".aside-0123456789abcdef.tmp");
    copy_file(backend, SLOT, backend, SLOT ".aside-mine");
    copy_file(backend, SLOT, backend, "other.sav.tmp");
    listed_slots slots = {};
    ASSERT_OK(svs__slots_list(&options, &slots, &test_error));
    assert_int_equal(slots.count, 1);
    svs__release(nullptr, slots.items);
    svs__journal_close(open_and_repair(&options, notes));
    assert_int_equal(count_files(backend, SLOT), 3);
    assert_int_equal(svs_report_count(notes), 0);
}

TEST(d11_a_second_writer_is_told) {
    journal *j = open_and_repair(&options, nullptr);
    save(j, "a=1");
    expect_open_to_fail(SVS_BUSY, "already open");
    ASSERT_FAILS(svs__slot_delete(&options, SLOT, &test_error), SVS_BUSY, SLOT);
    assert_string_equal(contents_of_file(&options, SLOT).text, "a=1");
    svs__journal_close(j);
}

TEST(d14_an_older_file_from_the_cloud_leaves_both_versions_until_resolved) {
    save_to(&options, "a=1");
    copy_file(backend, SLOT, backend, "cloud");
    save_to(&options, "a=2");
    copy_file(backend, "cloud", backend, SLOT);
    file_verdict verdicts[2];
    ASSERT_FAILS(svs__slot_verify(&options, SLOT, verdicts, &test_error), SVS_CONFLICT, MIRROR);
    for (int round = 0; round < 2; round++) {
        svs_report_clear(notes);
        journal *j = open_and_repair(&options, notes);
        assert_string_equal(contents_of(j, 0).text, "a=1");
        ASSERT_NOTE(SVS_NOTE_CONFLICT, "another version");
        svs__journal_close(j);
    }
    journal *j = open_and_repair(&options, nullptr);
    journal *other = open_side_file(j, true, 1);
    ASSERT_OK(
        svs__journal_adopt(j, other, 0, svs__journal_lineage(other), 0, nullptr, &test_error));
    svs__journal_close(other);
    svs__journal_close(j);
    assert_int_equal(count_files(backend, "conflict"), 0);
    assert_string_equal(contents_of_file(&options, SLOT).text, "a=2");
    assert_int_equal(count_files(backend, ".resolved-"), 2);
}

static svs_status note_resolved_file(void *found, const char *name) {
    if (strstr(name, ".resolved-")) *(file_name *)found = svs__slot_sibling(name, "");
    return SVS_OK;
}

TEST(the_side_that_loses_a_conflict_stays_until_the_slot_is_deleted) {
    save_to(&options, "a=1");
    copy_file(backend, SLOT, backend, "cloud");
    save_to(&options, "a=2");
    copy_file(backend, "cloud", backend, SLOT);
    journal *j = open_and_repair(&options, nullptr);
    journal *other = open_side_file(j, true, 1);
    ASSERT_OK(svs__journal_adopt(j, j, 0, svs__journal_lineage(other), 0, nullptr, &test_error));
    svs__journal_close(other);
    svs__journal_close(j);
    svs__journal_close(open_and_repair(&options, notes));
    assert_int_equal(svs_report_count(notes), 0);
    file_name loser = {};
    ASSERT_OK(backend->list(backend->context, note_resolved_file, &loser, &test_error));
    assert_string_equal(contents_of_file(&options, loser.text).text, "a=2");
    ASSERT_OK(svs__slot_delete(&options, SLOT, &test_error));
    assert_int_equal(count_files(backend, ".resolved-"), 0);
}

TEST(d14_a_file_replaced_under_an_open_slot_is_told_once_and_kept) {
    save_to(&options, "theirs=1");
    copy_file(backend, SLOT, backend, "cloud");
    ASSERT_OK(svs__file_remove(backend, SLOT, &test_error));
    ASSERT_OK(svs__file_remove(backend, MIRROR, &test_error));
    journal *j = open_and_repair(&options, nullptr);
    save(j, "ours=1");
    copy_file(backend, SLOT, backend, "past");
    copy_file(backend, "cloud", backend, SLOT);
    ASSERT_FAILS(try_commit(j, "ours=2", (journal_commit){}, notes), SVS_CONFLICT,
                 "another version");
    assert_string_equal(contents_of_file(&options, SLOT).text, "theirs=1");
    save(j, "ours=2");
    copy_file(backend, "past", backend, SLOT);
    ASSERT_FAILS(try_commit(j, "ours=3", (journal_commit){}, notes), SVS_CONFLICT, "game's past");
    save(j, "ours=3");
    journal *other = open_side_file(j, true, 1);
    assert_string_equal(contents_of(other, 0).text, "theirs=1");
    svs__journal_close(other);
    svs__journal_close(j);
}

TEST(d10_files_that_are_touched_or_destroyed_under_an_open_slot_are_rewritten) {
    journal *j = open_and_repair(&options, nullptr);
    save(j, "a=1");
    copy_file(backend, SLOT, backend, SLOT);
    save(j, "b=2");
    fill_file(SLOT, 0);
    ASSERT_OK(svs__file_remove(backend, MIRROR, &test_error));
    save(j, "c=3");
    svs__journal_close(j);
    assert_both_files_sound(&options);
    assert_string_equal(contents_of_file(&options, SLOT).text, "a=1 b=2 c=3");
}

// ---- Sweeps -------------------------------------------------------------------------------------

// Every step may fail. Whatever is reported as saved goes to `saved`, and the rest to `tried`.
static void play(const journal_options *with, entry_text *saved, entry_text *tried) {
    journal *j;
    if (svs__journal_open(with, SLOT, JOURNAL_WRITE, notes, &j, &test_error) != SVS_OK) return;
    (void)svs__journal_repair(j, notes, &test_error);
    const char *const steps[] = {
        "a=4 b=4", "a=5+5 b=5",
        "a=6 b=666666666666666666666666666666666666666666666666666666666666666666"};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        const svs_status status = try_commit(j, steps[i], (journal_commit){.clear = i == 1}, notes);
        if (status != SVS_OK) assert_int_equal(test_error.status, status);
        strcpy(status == SVS_OK ? saved->text : tried->text, steps[i]);
        if (status == SVS_OK) *tried = *saved;
    }
    (void)svs__journal_adopt(j, j, 0, svs__journal_lineage(j), 0, notes, &test_error);
    (void)svs__journal_pin(j, 0, true, notes, &test_error);
    svs_buffer bytes = {.allocator = with->allocator};
    journal *image = nullptr;
    if (svs__journal_image(j, &bytes, &test_error) == SVS_OK) {
        (void)svs__journal_open_image(with, "image", (svs_span){bytes.data, bytes.size}, &image,
                                      &test_error);
    }
    svs__journal_close(image);
    svs__journal_close(j);
    listed_slots slots = {};
    (void)svs__slots_list(with, &slots, &test_error);
    svs__release(&with->allocator, slots.items);
    (void)svs__slot_summary(with, SLOT, &(journal_generation){}, &bytes, &test_error);
    (void)svs__slot_verify(with, SLOT, (file_verdict[2]){}, &test_error);
    svs_buffer_free(&bytes);
    (void)svs__slot_rename(with, SLOT, "moved.sav", &test_error);
    (void)svs__slot_rename(with, "moved.sav", SLOT, &test_error);
}

// Starts from a lost .sav with a conflict beside it, so that every kind of work is done.
static bool survives(uint64_t step, bool fail_memory, bool whole_files) {
    svs_powercut *disk = svs_powercut_create(&(svs_powercut_options){.whole_files = whole_files});
    const svs_backend *files = svs_powercut_backend(disk);
    copy_file(backend, SLOT, files, MIRROR);
    copy_file(backend, "other.sav", files, SLOT ".conflict-0123456789abcdef");
    put_file(files, SLOT, "junk", 4);
    test_allocator counter;
    journal_options with = options;
    with.backend = files;
    with.allocator = *test_allocator_start(&counter, fail_memory ? step + 1 : 0);
    if (!fail_memory)
        svs_powercut_fail_after(disk, step, step % 2 ? SVS_DISK_FULL : SVS_UNREACHABLE);
    entry_text saved = {"a=2 b=3"};
    entry_text tried = saved;
    play(&with, &saved, &tried);
    assert_int_equal(counter.live, 0);
    const bool struck = fail_memory ? counter.allocations > step : svs_powercut_struck(disk);

    svs_powercut *after = svs_powercut_reboot(disk, step % 2);
    with = options;
    with.backend = svs_powercut_backend(after);
    const bool stayed = svs__slot_exists(with.backend, SLOT, nullptr) == SVS_OK;
    const entry_text found = contents_of_file(&with, stayed ? SLOT : "moved.sav");
    if (strcmp(found.text, tried.text) != 0) assert_string_equal(found.text, saved.text);
    assert_in_range(count_files(with.backend, ".conflict-"), 1, 2);
    assert_int_equal(count_files(with.backend, ".conflict-"),
                     count_files(with.backend, "0123456789abcdef"));
    svs_powercut_destroy(after);
    svs_powercut_destroy(disk);
    return struck;
}

static void sweep(bool fail_memory, bool whole_files) {
    options.compression = 1;
    save_to(&options, "z=1");
    copy_file(backend, SLOT, backend, "other.sav");
    ASSERT_OK(svs__file_remove(backend, SLOT, &test_error));
    ASSERT_OK(svs__file_remove(backend, MIRROR, &test_error));
    save_three();
    uint64_t steps = 0;
    while (survives(steps, fail_memory, whole_files)) steps++;
    assert_in_range(steps, 100, 5000);
    if (!fail_memory) ASSERT_NOTE(SVS_NOTE_NOT_MIRRORED, "in one file only");
    ASSERT_NOTE(SVS_NOTE_REPAIR_FAILED, SLOT);
}

TEST(each_allocation_may_fail) { sweep(true, false); }
TEST(d2_each_call_to_the_disk_may_fail) { sweep(false, false); }
TEST(each_call_to_a_disk_of_whole_files_may_fail) { sweep(false, true); }

TEST(each_allocation_may_fail_with_encryption) {
    svs_key *key = svs_key_create((uint8_t[SVS_KEY_SIZE]){1}, SVS_KEY_SIZE, nullptr, &test_error);
    options.encryption.key = key;
    sweep(true, false);
    svs_key_destroy(key);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(d1_a_zeroed_file_loses_nothing_and_the_report_says_what_loaded),
        CASE(either_file_can_be_cut_at_each_length_or_damaged_at_each_byte),
        CASE(with_both_files_cut_the_last_whole_generation_loads_and_both_are_kept),
        CASE(d12_unreadable_files_stay_until_a_new_game_keeps_them_aside),
        CASE(a_slot_that_is_too_large_can_be_started_over_and_brought_back),
        CASE(a_newer_format_in_either_file_is_never_overwritten),
        CASE(edits_with_right_checksums_load_or_fail_but_never_crash),
        CASE(d4_a_temporary_file_is_no_slot_and_is_cleaned_up),
        CASE(d11_a_second_writer_is_told),
        CASE(d14_an_older_file_from_the_cloud_leaves_both_versions_until_resolved),
        CASE(the_side_that_loses_a_conflict_stays_until_the_slot_is_deleted),
        CASE(d14_a_file_replaced_under_an_open_slot_is_told_once_and_kept),
        CASE(d10_files_that_are_touched_or_destroyed_under_an_open_slot_are_rewritten),
        CASE(each_allocation_may_fail),
        CASE(d2_each_call_to_the_disk_may_fail),
        CASE(each_call_to_a_disk_of_whole_files_may_fail),
        CASE(each_allocation_may_fail_with_encryption),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
