#include "fixture.h"

#include "forge.h"

static svs_key *keys[2];

static svs_status try_open(journal_mode mode) {
    journal *j;
    const svs_status status = svs__journal_open(&options, SLOT, mode, nullptr, &j, &test_error);
    svs__journal_close(j);
    return status;
}

static bool file_shows(const char *name, const char *words) {
    svs_buffer bytes = get_file(backend, name);
    const bool shows = memmem(bytes.data, bytes.size, words, strlen(words));
    svs_buffer_free(&bytes);
    return shows;
}

TEST(names_values_and_summaries_are_hidden_and_need_the_right_key) {
    options.encryption.key = keys[0];
    save_to(&options, "treasure=diamonds");
    save_to(&options, "map=island");
    assert_false(file_shows(SLOT, "treasure") || file_shows(SLOT, "diamonds") ||
                 file_shows(SLOT, "island"));
    assert_string_equal(contents_of_file(&options, SLOT).text, "map=island treasure=diamonds");
    svs_buffer storage = {};
    journal_generation newest;
    ASSERT_OK(svs__slot_summary(&options, SLOT, &newest, &storage, &test_error));
    assert_string_equal(newest.summary.data, "map=island");
    assert_true(newest.encrypted);

    options.encryption.key = keys[1];
    ASSERT_FAILS(try_open(JOURNAL_WRITE), SVS_WRONG_KEY, "another key");
    ASSERT_FAILS(svs__slot_summary(&options, SLOT, &newest, &storage, &test_error), SVS_WRONG_KEY,
                 SLOT);
    options.encryption.key = nullptr;
    ASSERT_FAILS(try_open(JOURNAL_READ), SVS_WRONG_KEY, "no key was given");
    svs_buffer_free(&storage);
}

TEST(plaintext_and_old_keys_are_opt_in_and_the_next_save_rewrites_everything) {
    save_to(&options, "gold=plenty");
    options.encryption.key = keys[0];
    ASSERT_FAILS(try_open(JOURNAL_WRITE), SVS_WRONG_KEY, "accept_plaintext");
    options.encryption.accept_plaintext = true;
    save_to(&options, "b=2");
    assert_false(file_shows(SLOT, "plenty") || file_shows(MIRROR, "plenty"));
    const svs_key *old[] = {nullptr, keys[0]};
    options.encryption = (svs_encryption){.key = keys[1], .old_keys = old, .old_key_count = 2};
    save_to(&options, "c=3");
    options.encryption.old_key_count = 0;
    journal *j = open_and_repair(&options, nullptr);
    assert_string_equal(contents_of(j, 1).text, "gold=plenty");
    svs__journal_close(j);
    assert_both_files_sound(&options);
}

TEST(an_edit_of_any_byte_is_refused_even_with_right_checksums) {
    options.encryption.key = keys[0];
    save_to(&options, "gold=5");
    svs_buffer good = get_file(backend, SLOT);
    for (size_t i = SLOT_PAGE + offsetof(commit_header, magic); i < good.size; i++) {
        uint8_t *edited = (uint8_t *)svs__copy_bytes(nullptr, good.data, good.size);
        edited[i] ^= 1;
        forge_checksums(edited, good.size);
        put_file(backend, SLOT, edited, good.size);
        put_file(backend, MIRROR, edited, good.size);
        // Forging puts the link right again.
        if (memcmp(edited, good.data, good.size) != 0)
            assert_int_not_equal(try_open(JOURNAL_READ), SVS_OK);
        svs__release(nullptr, edited);
    }
    ASSERT_FAILS(try_open(JOURNAL_WRITE), SVS_DAMAGED, "edited");
    put_file(backend, MIRROR, good.data, good.size);
    journal *j = open_and_repair(&options, notes);
    assert_string_equal(contents_of(j, 0).text, "gold=5");
    ASSERT_NOTE(SVS_NOTE_RECOVERED, "edited");
    assert_int_equal(count_files(backend, ".aside-"), 1);
    svs__journal_close(j);
    svs_buffer_free(&good);
}

TEST(repair_verify_rename_and_delete_need_no_key) {
    options.encryption.key = keys[0];
    save_to(&options, "a=1");
    const journal_options keyless = {.backend = backend, .key_optional = true};
    put_file(backend, SLOT, "junk", 4);
    journal *j = open_and_repair(&keyless, nullptr);
    assert_int_equal(svs__journal_history(j, 0)->summary.size, 0);
    ASSERT_FAILS(try_contents(j, 0, &(entry_text){}), SVS_WRONG_KEY, "no key");
    ASSERT_FAILS(try_commit(j, "a=2", (journal_commit){}, nullptr), SVS_WRONG_KEY, "no key");
    ASSERT_FAILS(svs__journal_pin(j, 1, true, nullptr, &test_error), SVS_WRONG_KEY, "no key");
    ASSERT_FAILS(svs__journal_image(j, &(svs_buffer){}, &test_error), SVS_WRONG_KEY, "no key");
    svs__journal_close(j);
    assert_both_files_sound(&keyless);
    ASSERT_OK(svs__slot_rename(&keyless, SLOT, "b.sav", &test_error));
    ASSERT_FAILS(svs__slot_rename(&keyless, "b.sav", SLOT, &test_error), SVS_WRONG_KEY, "no key");
    assert_string_equal(contents_of_file(&options, "b.sav").text, "a=1");
    ASSERT_OK(svs__slot_delete(&keyless, "b.sav", &test_error));
    ASSERT_OK(svs__journal_open(&options, "b.sav.deleted", JOURNAL_READ_SINGLE, nullptr, &j,
                                &test_error));
    assert_true(svs__journal_history(j, 0)->deleted);
    svs__journal_close(j);
}

TEST(a_key_has_32_bytes) {
    assert_null(svs_key_create("hunter2", 7, nullptr, &test_error));
    ASSERT_CONTAINS(test_error.message, "32 random bytes, but this has 7");
    test_allocator counter;
    assert_null(svs_key_create((char[32]){}, 32, test_allocator_start(&counter, 1), &test_error));
    assert_int_equal(test_error.status, SVS_NO_MEMORY);
    svs_key_destroy(nullptr);
}

int main(void) {
    for (uint8_t i = 0; i < 2; i++)
        keys[i] = svs_key_create((uint8_t[32]){i}, 32, nullptr, nullptr);
    const struct CMUnitTest tests[] = {
        CASE(names_values_and_summaries_are_hidden_and_need_the_right_key),
        CASE(plaintext_and_old_keys_are_opt_in_and_the_next_save_rewrites_everything),
        CASE(an_edit_of_any_byte_is_refused_even_with_right_checksums),
        CASE(repair_verify_rename_and_delete_need_no_key),
        CASE(a_key_has_32_bytes),
    };
    const int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
    for (size_t i = 0; i < 2; i++) svs_key_destroy(keys[i]);
    return failures;
}
