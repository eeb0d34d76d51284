// Files and calls at the edges of what is allowed.
#include "fixture.h"

#include "forge.h"

#include <savestone/powercut.h>
#include <stdlib.h>

static svs_status try_open(journal_mode mode) {
    journal *j;
    const svs_status status = svs__journal_open(&options, SLOT, mode, nullptr, &j, &test_error);
    svs__journal_close(j);
    return status;
}

// Makes SLOT a file of one commit with right checksums.
static void forge_slot(commit_header header, svs_span body) {
    const size_t start = sizeof(slot_header) + (size_t)svs__body_offset(&header);
    uint8_t *file = calloc(start + body.size, 1);
    const slot_header first = svs__slot_header(0, 0, 0);
    svs__start_commit_header(&header);
    header.keep = 1;
    header.id.generation += header.id.generation == 0;
    header.body_size = body.size;
    memcpy(file, &first, sizeof first);
    memcpy(file + sizeof first, &header, sizeof header);
    memcpy(file + start, body.data, body.size);
    forge_checksums(file, start + body.size);
    put_file(backend, SLOT, file, start + body.size);
    free(file);
}

static void forge_body(const char *start, size_t size, size_t zeros) {
    char *body = memcpy(calloc(size + zeros, 1), start, size);
    forge_slot((commit_header){}, (svs_span){body, size + zeros});
    free(body);
}

TEST(a_small_file_cannot_claim_much_memory) {
    options.limits.bytes = 4 << 20;
    forge_body("\x80\x80\x40", 3, (2 << 20) + 1); // 2^20 empty chunks.
    ASSERT_FAILS(try_open(JOURNAL_READ), SVS_TOO_LARGE, "too many chunks");
    forge_body("\1\0\0\1\1a\x80\x80\xC0\x01", 10, 3 << 20); // One entry of 3 * 2^20 chunks.
    ASSERT_FAILS(try_open(JOURNAL_READ), SVS_DAMAGED, "malformed");
    forge_body("\1\0\0\1\1a\xFF\xFF\x7F", 9, (1 << 21) - 1);
    ASSERT_FAILS(try_open(JOURNAL_READ), SVS_TOO_LARGE, "too many entries");
    forge_body("\1\0\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\1", 12, 1);
    ASSERT_FAILS(try_open(JOURNAL_READ), SVS_DAMAGED, "malformed");
    forge_body("\2\4\0\1\0", 5, 2);
    ASSERT_FAILS(try_open(JOURNAL_READ), SVS_DAMAGED, "malformed");
}

TEST(generation_numbers_and_summaries_have_an_end) {
    forge_slot((commit_header){.id.generation = INT64_MAX}, (svs_span){"\0", 2});
    journal *j = open_and_repair(&options, nullptr);
    ASSERT_FAILS(try_commit(j, "a=1", (journal_commit){}, nullptr), SVS_TOO_LARGE, "run out");
    svs__journal_close(j);
    ASSERT_OK(svs__journal_open(&options, "b.sav", JOURNAL_WRITE, nullptr, &j, &test_error));
    const journal_commit huge = {.summary = {"", 1 << 30}};
    ASSERT_FAILS(svs__journal_commit(j, &huge, nullptr, &test_error), SVS_TOO_LARGE, "summary");
    ASSERT_FAILS(svs__journal_adopt(j, j, 3, nullptr, 0, nullptr, &test_error), SVS_ABSENT,
                 "no save");
    ASSERT_FAILS(try_contents(j, 3, &(entry_text){}), SVS_ABSENT, "no save");
    assert_false(svs__journal_was_deleted(j));
    ASSERT_OK(svs__journal_repair(j, nullptr, nullptr));
    svs__journal_close(j);
}

TEST(a_slot_full_of_pins_saves_again_once_one_is_released) {
    options.keep = 1;
    journal *j = open_and_repair(&options, nullptr);
    const journal_commit pinning = {.pin_parent = true};
    for (int i = 0; i < MOST_GENERATIONS; i++) ASSERT_OK(try_commit(j, "", pinning, nullptr));
    ASSERT_FAILS(try_commit(j, "a=1", pinning, nullptr), SVS_TOO_LARGE, "unpin some");
    ASSERT_OK(svs__journal_pin(j, 1, false, nullptr, &test_error));
    save(j, "a=1");
    svs__journal_close(j);
    assert_string_equal(contents_of_file(&options, SLOT).text, "a=1");
}

TEST(only_an_empty_tombstone_passes_as_plaintext) {
    svs_key *key = svs_key_create((uint8_t[SVS_KEY_SIZE]){}, SVS_KEY_SIZE, nullptr, &test_error);
    options.encryption.key = key;
    forge_slot((commit_header){.flags = COMMIT_DELETED}, (svs_span){"\1\0\0\1\1a\1", 8});
    ASSERT_FAILS(try_open(JOURNAL_READ), SVS_WRONG_KEY, "not encrypted");
    forge_slot((commit_header){.flags = COMMIT_DELETED, .summary_size = 4}, (svs_span){"\0", 2});
    ASSERT_FAILS(try_open(JOURNAL_READ), SVS_WRONG_KEY, "not encrypted");
    forge_slot((commit_header){.features = FEATURE_ENCRYPTED, .summary_size = 40},
               (svs_span){"\0", 2});
    ASSERT_FAILS(try_open(JOURNAL_READ), SVS_DAMAGED, "first commit");

    forge_slot((commit_header){.features = FEATURE_ENCRYPTED, .summary_size = 40},
               (svs_span){(char[40]){}, 40});
    options.key_optional = true;
    ASSERT_FAILS(try_open(JOURNAL_WRITE), SVS_WRONG_KEY, "another key");
    journal *j = open_slot(&options, JOURNAL_START_OVER, nullptr);
    save(j, "a=1");
    svs__journal_close(j);
    assert_int_equal(count_files(backend, ".aside-"), 1);
    svs_key_destroy(key);
}

TEST(a_summary_is_right_whichever_byte_of_the_sav_is_damaged) {
    save_to(&options, "a=1");
    svs_buffer bytes = get_file(backend, SLOT);
    svs_buffer storage = {};
    journal_generation newest;
    for (size_t i = 0; i < bytes.size; i += i == sizeof(slot_header) ? SLOT_PAGE - i : 1) {
        bytes.data[i] ^= 1;
        put_file(backend, SLOT, bytes.data, bytes.size - (i == sizeof(slot_header)));
        bytes.data[i] ^= 1;
        ASSERT_OK(svs__slot_summary(&options, SLOT, &newest, &storage, &test_error));
        assert_string_equal(newest.summary.data, "a=1");
    }
    slot_header good;
    memcpy(&good, bytes.data, sizeof good);
    const slot_header lies[] = {
        svs__slot_header(good.length, good.length, good.head_checksum),
        svs__slot_header(good.length, good.length - 1, good.head_checksum),
        svs__slot_header(good.length - 1, good.head_offset, good.head_checksum),
        svs__slot_header(good.length, good.head_offset, 1)};
    ASSERT_OK(svs__file_remove(backend, MIRROR, &test_error));
    for (size_t i = 0; i < COUNT_OF(lies); i++) {
        put_file(backend, SLOT, memcpy(bytes.data, &lies[i], sizeof good), bytes.size);
        ASSERT_OK(svs__slot_summary(&options, SLOT, &newest, &storage, &test_error));
        assert_string_equal(newest.summary.data, "a=1");
    }
    put_file(backend, SLOT, memcpy(bytes.data, &good, sizeof good), bytes.size);
    options.limits.bytes = 100;
    ASSERT_FAILS(svs__slot_summary(&options, SLOT, &newest, &storage, &test_error), SVS_TOO_LARGE,
                 SLOT);
    journal *j;
    ASSERT_FAILS(
        svs__journal_open_image(&options, "x", (svs_span){bytes.data, bytes.size}, &j, &test_error),
        SVS_TOO_LARGE, "x");
    svs_buffer_free(&storage);
    svs_buffer_free(&bytes);
}

TEST(misuse_is_refused_with_or_without_an_error_to_fill) {
    save_to(&options, "a=1");
    journal *j = open_slot(&options, JOURNAL_READ, nullptr);
    assert_int_equal(svs__journal_repair(j, nullptr, nullptr), SVS_MISUSE);
    assert_int_equal(svs__journal_delete(j, nullptr), SVS_MISUSE);
    assert_int_equal(svs__journal_install(j, j, &(lineage_order){}, nullptr, nullptr), SVS_MISUSE);
    assert_int_equal(svs__slot_keep_conflict(&options, "", j, nullptr), SVS_MISUSE);
    svs__journal_close(j);
    assert_int_equal(svs__slot_file(nullptr, &(file_name){}, nullptr), SVS_MISUSE);
    assert_int_equal(svs__slot_verify(&options, "", (file_verdict[2]){}, nullptr), SVS_MISUSE);
    assert_int_equal(
        svs__slot_summary(&options, "", &(journal_generation){}, &(svs_buffer){}, nullptr),
        SVS_MISUSE);
    assert_int_equal(svs__journal_open(&options, "", JOURNAL_READ, nullptr, &j, nullptr),
                     SVS_MISUSE);
    assert_int_equal(
        svs__journal_open(&(journal_options){}, SLOT, JOURNAL_READ, nullptr, &j, nullptr),
        SVS_MISUSE);
    assert_int_equal(svs__journal_open(&options, "no.sav", JOURNAL_READ, nullptr, &j, nullptr),
                     SVS_ABSENT);
    assert_false(svs__slot_name(".sav", &(file_name){}));
}

// ---- A wide slot under failures -----------------------------------------------------------------

// Enough entries, runs and commits that every list has to grow.
static void make_wide_slot(void) {
    for (int i = 0; i < 10; i++)
        save_to(&options, "a=1+1+1+1+1+1+1+1+1 b=1 c=1 d=1 e=1 f=1 g=1 h=1 i=1 j=1");
    for (int i = 0; i < 10; i++) {
        journal *j;
        ASSERT_OK(svs__journal_open(&options, i ? "rival 0.sav" : "rival 1.sav", JOURNAL_WRITE,
                                    nullptr, &j, &test_error));
        save(j, "r=1");
        svs__journal_close(j);
    }
}

static void work_on_wide_slot(const journal_options *with, const journal *rival) {
    journal *j;
    if (svs__journal_open(with, SLOT, JOURNAL_WRITE, nullptr, &j, nullptr) != SVS_OK) return;
    (void)svs__journal_install(j, rival, &(lineage_order){}, nullptr, nullptr);
    (void)try_commit(j, "a=2", (journal_commit){.clear = true}, nullptr);
    (void)svs__journal_adopt(j, j, 10, svs__journal_lineage(rival), 0, nullptr, nullptr);
    (void)svs__journal_pin(j, 0, true, nullptr, nullptr);
    svs__journal_close(j);
    (void)svs__slot_find(with->backend, "Rival", &(file_name){}, nullptr);
    if (svs__journal_open(with, "bad.sav", JOURNAL_START_OVER, nullptr, &j, nullptr)) return;
    (void)svs__journal_commit(j, &(journal_commit){}, nullptr, nullptr);
    svs__journal_close(j);
}

static bool wide_slot_survives(uint64_t step, bool fail_memory, const journal *rival) {
    svs_powercut *disk = svs_powercut_create(nullptr);
    journal_options with = {.backend = svs_powercut_backend(disk), .keep = 3};
    copy_file(backend, SLOT, with.backend, SLOT);
    copy_file(backend, "rival 1.sav", with.backend, MIRROR);
    put_file(with.backend, "bad.sav", "junk", 4);
    put_file(with.backend, "bad.sav.bak", "more junk", 9);
    test_allocator counter;
    with.allocator = *test_allocator_start(&counter, fail_memory ? step + 1 : 0);
    if (!fail_memory) svs_powercut_fail_after(disk, step, SVS_UNREACHABLE);
    work_on_wide_slot(&with, rival);
    assert_int_equal(counter.live, 0);
    const bool struck = fail_memory ? counter.allocations > step : svs_powercut_struck(disk);

    svs_powercut_resume(disk);
    with.allocator = (svs_allocator){};
    svs_report_clear(notes);
    journal *j = open_and_repair(&with, notes);
    ASSERT_NOTE(SVS_NOTE_CONFLICT, "another version");
    const entry_text found = contents_of(j, 0);
    if (strcmp(found.text, "a=2") != 0) ASSERT_CONTAINS(found.text, "+1 b=1 c=1");
    svs__journal_close(j);
    if (svs__slot_verify(&with, "bad.sav", (file_verdict[2]){}, nullptr) == SVS_OK) {
        assert_int_equal(count_files(with.backend, "bad.sav.aside-"), 2);
    }
    svs_powercut_destroy(disk);
    return struck;
}

TEST(a_wide_slot_survives_each_failure_of_memory_and_of_the_disk) {
    make_wide_slot();
    journal *rival;
    ASSERT_OK(
        svs__journal_open(&options, "rival 0.sav", JOURNAL_READ, nullptr, &rival, &test_error));
    for (int fail_memory = 0; fail_memory < 2; fail_memory++) {
        uint64_t steps = 0;
        while (wide_slot_survives(steps, fail_memory, rival)) steps++;
        assert_in_range(steps, 100, 5000);
    }
    svs__journal_close(rival);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_small_file_cannot_claim_much_memory),
        CASE(generation_numbers_and_summaries_have_an_end),
        CASE(a_slot_full_of_pins_saves_again_once_one_is_released),
        CASE(only_an_empty_tombstone_passes_as_plaintext),
        CASE(a_summary_is_right_whichever_byte_of_the_sav_is_damaged),
        CASE(misuse_is_refused_with_or_without_an_error_to_fill),
        CASE(a_wide_slot_survives_each_failure_of_memory_and_of_the_disk),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
