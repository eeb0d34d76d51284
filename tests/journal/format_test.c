// The files in format-1 stand for the saves that players have. Never write them again.
#include "fixture.h"

#include "journal/format.h"

static void check_sample(const char *name) {
    svs_buffer bytes = read_file(path_join(SOURCE_FOLDER "/tests/journal/format-1", name).text);
    put_file(backend, SLOT, bytes.data, bytes.size);
    svs_buffer_free(&bytes);
    journal *j = open_slot(&options, JOURNAL_READ, notes);
    assert_int_equal(svs_report_count(notes), 0);
    assert_string_equal(history_of(j).text, "3 2 1");
    assert_string_equal(contents_of(j, 3).text, "a=4 c=3");
    ASSERT_CONTAINS(contents_of(j, 1).text, "a=1+2 b=xxxxxxxx");
    const journal_generation *newest = svs__journal_history(j, 0);
    assert_true(newest->version == 7 && newest->time == 1234 && !newest->stable);
    assert_string_equal(newest->summary.data, "a=4");
    assert_true(svs__journal_history(j, 2)->pinned);
    svs__journal_close(j);
}

TEST(a_plain_file_of_format_1_loads) { check_sample("plain.sav"); }

TEST(an_encrypted_file_of_format_1_loads) {
    svs_key *key =
        svs_key_create("0123456789abcdef0123456789abcdef", SVS_KEY_SIZE, nullptr, &test_error);
    options.encryption.key = key;
    check_sample("encrypted.sav");
    svs_key_destroy(key);
}

TEST(a_blob_has_the_checksum_of_format_1) {
    static const char zeros[600'000];
    assert_int_equal(svs__blob_checksum((svs_span){zeros, sizeof zeros}), 0x427884A34D32E54C);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_plain_file_of_format_1_loads),
        CASE(an_encrypted_file_of_format_1_loads),
        CASE(a_blob_has_the_checksum_of_format_1),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
