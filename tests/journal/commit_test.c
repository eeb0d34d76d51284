#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t size_of(const char *name) {
    svs_file_info info;
    ASSERT_OK(svs__file_info(backend, name, &info, &test_error));
    return info.size;
}

TEST(saves_come_back_from_a_real_folder) {
    const test_path path = path_join(scratch_folder().text, "new/Spiel stände 游戏");
    svs_backend *folder = svs_folder_backend(path.text, nullptr, &test_error);
    options.backend = folder;
    journal *j = open_and_repair(&options, nullptr);
    assert_null(svs__journal_history(j, 0));
    assert_string_equal(contents_of(j, 0).text, "");
    save(j, "b=2 a=1+x");
    save(j, "c=3 b= never=");
    svs__journal_close(j);
    save_to(&options, "a=4");
    j = open_slot(&options, JOURNAL_READ, nullptr);
    assert_string_equal(contents_of(j, 0).text, "a=4 c=3");
    assert_string_equal(contents_of(j, 1).text, "a=1+x b=2");
    ASSERT_FAILS(try_commit(j, "a=5", (journal_commit){}, nullptr), SVS_MISUSE, "reading only");
    svs__journal_close(j);
    assert_both_files_sound(&options);
    assert_int_equal(count_files(folder, "slot"), 2);
    svs_backend_destroy(folder);
}

TEST(history_keeps_recent_stable_pinned_and_backup_generations) {
    options.keep = 2;
    journal *j = open_and_repair(&options, nullptr);
    save(j, "a=1");
    ASSERT_OK(try_commit(j, "a=2", (journal_commit){.pin_parent = true}, nullptr));
    save(j, "a=3");
    save(j, "b=4");
    ASSERT_OK(try_commit(j, "", (journal_commit){.new_game = true}, nullptr));
    ASSERT_OK(try_commit(j, "c=6", (journal_commit){.new_game = true, .stable = true}, nullptr));
    for (int i = 0; i < 3; i++) ASSERT_OK(try_commit(j, "d=7", (journal_commit){}, nullptr));
    ASSERT_OK(svs__journal_pin(j, 8, true, nullptr, &test_error));
    ASSERT_OK(svs__journal_pin(j, 8, true, nullptr, &test_error));
    svs__journal_close(j);

    options.keep = 0;
    j = open_and_repair(&options, nullptr);
    for (int i = 0; i < 40; i++) ASSERT_OK(try_commit(j, "d=8", (journal_commit){}, nullptr));
    assert_string_equal(history_of(j).text, "49 48 8 6 4 1");
    assert_true(svs__journal_history(j, 4)->before_new_game);
    ASSERT_OK(svs__journal_pin(j, 1, false, nullptr, &test_error));
    ASSERT_OK(svs__journal_adopt(j, j, 4, nullptr, 0, nullptr, &test_error));
    assert_string_equal(history_of(j).text, "50 49 8 4");
    ASSERT_FAILS(svs__journal_pin(j, 1, true, nullptr, &test_error), SVS_ABSENT, "generation 1 is");
    svs__journal_close(j);
    assert_string_equal(contents_of_file(&options, SLOT).text, "a=3 b=4");
}

static entry_text model_text(const int *values) {
    entry_text text = {};
    for (size_t i = 0, used = 0; i < 8; i++) {
        if (!values[i]) continue;
        used += (size_t)sprintf(text.text + used, "%s%c=%d", used ? " " : "", (char)('a' + i),
                                values[i]);
    }
    return text;
}

TEST(every_kept_generation_equals_its_model_through_random_work) {
    enum { STEPS = 600 };
    static int model[STEPS + 1][8];
    uint64_t seed = 1;
    journal *j = open_and_repair(&options, nullptr);
    for (int now = 1; now <= STEPS; now++) {
        const size_t dice = random_below(&seed, 40);
        const size_t kept = svs__journal_history_count(j);
        const uint64_t some =
            kept ? svs__journal_history(j, random_below(&seed, kept))->id.generation : 0;
        if (dice == 0 && some) {
            ASSERT_OK(svs__journal_adopt(j, j, some, nullptr, 0, nullptr, &test_error));
            memcpy(model[now], model[some], sizeof model[now]);
            continue;
        }
        if (dice < 3 && some) ASSERT_OK(svs__journal_pin(j, some, dice == 1, nullptr, &test_error));
        const journal_commit commit = {
            .stable = dice % 8 == 0, .new_game = dice == 3, .clear = dice == 4};
        if (!commit.new_game && !commit.clear)
            memcpy(model[now], model[now - 1], sizeof model[now]);
        const size_t key = random_below(&seed, 8);
        model[now][key] = dice % 5 ? now : 0;
        char change[32];
        snprintf(change, sizeof change, "%c=%.0d", (char)('a' + key), model[now][key]);
        ASSERT_OK(try_commit(j, change, commit, nullptr));
        if (dice > 34) {
            const entry_text history = history_of(j);
            svs__journal_close(j);
            j = open_and_repair(&options, nullptr);
            assert_string_equal(history_of(j).text, history.text);
        }
        for (size_t i = 0; i < svs__journal_history_count(j); i++) {
            const uint64_t generation = svs__journal_history(j, i)->id.generation;
            assert_string_equal(contents_of(j, generation).text,
                                model_text(model[generation]).text);
        }
    }
    svs__journal_close(j);
}

static svs_status commit_blob(journal *j, const char *name, journal_chunk *chunk) {
    const journal_commit commit = {.changes = &(journal_entry){name, &chunk, 1}, .change_count = 1};
    return svs__journal_commit(j, &commit, nullptr, &test_error);
}

static journal_chunk *make_blob(size_t size, uint64_t seed, uint64_t mask) {
    svs_buffer bytes = {.data = malloc(size), .size = size, .capacity = size};
    for (size_t i = 0; i < size; i++) bytes.data[i] = (char)(random_next(&seed) & mask);
    return svs__chunk_take(&bytes);
}

TEST(a_commit_writes_neither_shared_chunks_nor_untouched_entries_again) {
    journal *j = open_and_repair(&options, nullptr);
    journal_chunk *shared = make_blob(100'000, 1, 255);
    static char names[5000][8];
    static journal_entry entries[5000];
    for (size_t i = 0; i < 5000; i++) {
        snprintf(names[i], sizeof names[i], "e%zu", i);
        entries[i] = (journal_entry){names[i], &shared, 1};
    }
    const journal_commit all = {.changes = entries, .change_count = 5000};
    ASSERT_OK(svs__journal_commit(j, &all, nullptr, &test_error));
    const uint64_t before = size_of(SLOT);
    assert_in_range(before, 100'000, 150'000);
    ASSERT_OK(commit_blob(j, "one more", shared));
    assert_in_range(size_of(SLOT) - before, 1, 4096 + 200);
    svs__journal_close(j);
    svs__chunk_release(shared);
}

static svs_status compare_blob(void *expected, const journal_entry *entry, svs_error *) {
    const svs_span bytes = svs__chunk_bytes(entry->chunks[0]);
    if (strcmp(entry->name, "blob") != 0) return SVS_OK;
    assert_int_equal(bytes.size, svs__chunk_bytes(expected).size);
    assert_memory_equal(bytes.data, svs__chunk_bytes(expected).data, bytes.size);
    return SVS_PENDING;
}

TEST(compression_is_used_where_it_pays_and_outlasts_the_option) {
    options.compression = 3;
    journal_chunk *sparse = make_blob(200'000, 1, 1);
    journal_chunk *noise = make_blob(10'000, 2, 255);
    journal *j = open_and_repair(&options, nullptr);
    ASSERT_OK(commit_blob(j, "blob", sparse));
    ASSERT_OK(commit_blob(j, "noise", noise));
    svs__journal_close(j);
    options.compression = 0;
    for (int round = 0; round < 3; round++) {
        j = open_and_repair(&options, nullptr);
        if (round)
            assert_int_equal(svs__journal_entries(j, 0, compare_blob, sparse, nullptr),
                             SVS_PENDING);
        ASSERT_OK(svs__journal_pin(j, 1, round != 1, nullptr, &test_error));
        svs__journal_close(j);
        assert_in_range(size_of(SLOT), 10'000, 70'000);
    }
    options.limits.bytes = 100'000;
    j = open_slot(&options, JOURNAL_READ, nullptr);
    ASSERT_FAILS(try_contents(j, 0, &(entry_text){}), SVS_TOO_LARGE, SLOT);
    svs__journal_close(j);
    svs__chunk_release(sparse);
    svs__chunk_release(noise);
}

TEST(what_saves_also_loads_under_a_size_limit) {
    options.limits.bytes = 100'000;
    journal *j = open_and_repair(&options, nullptr);
    for (uint64_t i = 0; i < 10; i++) {
        journal_chunk *chunk = make_blob(i < 9 ? 40'000 : 90'000, i, 255);
        assert_int_equal(commit_blob(j, "blob", chunk), i < 9 ? SVS_OK : SVS_TOO_LARGE);
        svs__chunk_release(chunk);
        assert_both_files_sound(&options);
    }
    ASSERT_CONTAINS(test_error.message, "raise limits.bytes");
    svs__journal_close(j);
    options.limits.bytes = 1000;
    ASSERT_FAILS(svs__journal_open(&options, SLOT, JOURNAL_WRITE, nullptr, &j, &test_error),
                 SVS_TOO_LARGE, "the limit is 1000");
    options.keep = 1001;
    ASSERT_FAILS(svs__journal_open(&options, SLOT, JOURNAL_WRITE, nullptr, &j, &test_error),
                 SVS_MISUSE, "up to 1000");
}

TEST(many_saves_and_sessions_stay_bounded) {
    test_allocator counter;
    options.allocator = *test_allocator_start(&counter, 0);
    for (int session = 0; session < 1100; session++) {
        journal *j = open_and_repair(&options, nullptr);
        for (int i = 0; i < (session % 100 ? 1 : 100); i++) save(j, "a=1 b=2");
        assert_in_range(counter.live, 1, 100);
        assert_in_range(svs__journal_lineage(j)->runs.count, 1, MOST_ANCESTOR_RUNS);
        svs__journal_close(j);
        assert_in_range(size_of(SLOT), 1, 80'000);
    }
    assert_int_equal(counter.live, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(saves_come_back_from_a_real_folder),
        CASE(history_keeps_recent_stable_pinned_and_backup_generations),
        CASE(every_kept_generation_equals_its_model_through_random_work),
        CASE(a_commit_writes_neither_shared_chunks_nor_untouched_entries_again),
        CASE(compression_is_used_where_it_pays_and_outlasts_the_option),
        CASE(what_saves_also_loads_under_a_size_limit),
        CASE(many_saves_and_sessions_stay_bounded),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
