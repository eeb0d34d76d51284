#include "fixture.h"

static svs_status look_for(const char *file) {
    return svs__slot_exists(backend, file, &test_error);
}

static journal *image_of(const journal_options *device, const char *file) {
    journal *j;
    ASSERT_OK(svs__journal_open(device, file, JOURNAL_READ_SINGLE, nullptr, &j, &test_error));
    svs_buffer bytes = {};
    ASSERT_OK(svs__journal_export(j, &bytes, &test_error));
    svs__journal_close(j);
    ASSERT_OK(svs__journal_open_image(device, "download", (svs_span){bytes.data, bytes.size}, &j,
                                      &test_error));
    svs_buffer_free(&bytes);
    return j;
}

static lineage_order send(const journal_options *from, const char *file,
                          const journal_options *to) {
    journal *image = image_of(from, file);
    journal *j = open_slot(to, JOURNAL_WRITE, nullptr);
    lineage_order order;
    ASSERT_OK(svs__journal_install(j, image, &order, nullptr, &test_error));
    svs__journal_close(j);
    svs__journal_close(image);
    return order;
}

TEST(d6_every_name_is_its_own_file_and_lists_as_typed) {
    static const char *const cases[][2] = {
        {" x", "%20x.sav"},       {"%41", "%2541.sav"},
        {"+a", "%2Ba.sav"},       {"../x", "%2E.%2Fx.sav"},
        {"CON", "%43+O+N.sav"},   {"Day 3: boss?", "+Day 3%3A boss%3F.sav"},
        {"Hero", "+Hero.sav"},    {"a.sav.bak", "a.sav.bak.sav"},
        {"hero", "hero.sav"},     {"lpt1 .x", "%6Cpt1 .x.sav"},
        {"slot 1", "slot 1.sav"}, {"é", "%C3%A9.sav"},
        {"存档", "存档.sav"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        file_name file;
        ASSERT_OK(svs__slot_find(backend, cases[i][0], &file, &test_error));
        assert_string_equal(file.text, cases[i][1]);
        put_file(backend, svs__slot_sibling(file.text, ".bak").text, "", 0);
        if (i % 2) put_file(backend, file.text, "", 0);
    }
    put_file(backend, "._hero.sav", "", 0);
    listed_slots slots = {};
    ASSERT_OK(svs__slots_list(&options, &slots, &test_error));
    assert_int_equal(slots.count, COUNT_OF(cases));
    for (size_t i = 0; i < slots.count; i++)
        assert_string_equal(slots.items[i].name.text, cases[i][0]);
    svs__release(nullptr, slots.items);
}

TEST(a_file_that_a_person_named_is_found_under_its_name) {
    file_name file;
    put_file(backend, "Hero - Copy.sav", "", 0);
    ASSERT_OK(svs__slot_find(backend, "Hero - Copy", &file, &test_error));
    assert_string_equal(file.text, "Hero - Copy.sav");
    put_file(backend, "+Hero - +Copy.sav", "", 0);
    ASSERT_OK(svs__slot_find(backend, "Hero - Copy", &file, &test_error));
    assert_string_equal(file.text, "+Hero - +Copy.sav");
}

TEST(empty_and_overlong_names_are_refused) {
    file_name file;
    char name[300] = {};
    ASSERT_FAILS(svs__slot_find(backend, name, &file, &test_error), SVS_MISUSE, "needs a name");
    ASSERT_FAILS(svs__slot_file(memset(name, '?', 100), &file, &test_error), SVS_TOO_LARGE,
                 "shorter");
    ASSERT_FAILS(svs__slot_file(memset(name, 'a', 299), &file, &test_error), SVS_TOO_LARGE,
                 "shorter");
    ASSERT_FAILS(svs__slot_delete(&options, name, &test_error), SVS_TOO_LARGE, "at most 225");
    ASSERT_FAILS(svs__slot_delete(&options, "../x.sav", &test_error), SVS_MISUSE,
                 "without a folder");
}

static svs_status (*plain_read)(void *, void *, uint64_t, void *, size_t, svs_error *);
static size_t bytes_read;

static svs_status counting_read(void *context, void *file, uint64_t offset, void *bytes,
                                size_t size, svs_error *error) {
    bytes_read += size;
    return plain_read(context, file, offset, bytes, size, error);
}

TEST(a_summary_reads_no_entries_unless_the_files_disagree) {
    save_to(&options, "a=1");
    copy_file(backend, SLOT, backend, "old");
    save_to(&options, "a=2");
    plain_read = backend->read;
    backend->read = counting_read;
    svs_buffer storage = {};
    journal_generation newest;
    for (int round = 0; round < 4; round++) {
        if (round == 1) ASSERT_OK(svs__file_remove(backend, MIRROR, &test_error));
        if (round == 2) copy_file(backend, "old", backend, MIRROR);
        if (round == 3) copy_file(backend, SLOT, backend, MIRROR);
        if (round == 3) put_file(backend, SLOT, "x", 1);
        bytes_read = 0;
        ASSERT_OK(svs__slot_summary(&options, SLOT, &newest, &storage, &test_error));
        assert_string_equal(newest.summary.data, "a=2");
        assert_int_equal(newest.id.generation, 2);
        assert_int_equal(bytes_read < 500, round < 2);
    }
    ASSERT_FAILS(svs__slot_summary(&options, "no.sav", &newest, &storage, &test_error), SVS_ABSENT,
                 "no.sav");
    svs_buffer_free(&storage);
}

TEST(slots_are_copied_renamed_and_deleted_with_their_history) {
    save_to(&options, "a=1");
    save_to(&options, "a=2");
    put_file(backend, SLOT ".aside-0123456789abcdef", "x", 1);
    ASSERT_OK(svs__slot_copy(&options, SLOT, "copy.sav", &test_error));
    ASSERT_FAILS(svs__slot_rename(&options, SLOT, "copy.sav", &test_error), SVS_EXISTS, "copy.sav");
    ASSERT_FAILS(svs__slot_rename(&options, SLOT, SLOT, &test_error), SVS_EXISTS, "already");
    ASSERT_FAILS(svs__slot_copy(&options, "no.sav", "x.sav", &test_error), SVS_ABSENT, "no.sav");
    ASSERT_OK(svs__slot_rename(&options, SLOT, "moved.sav", &test_error));
    ASSERT_FAILS(look_for(SLOT), SVS_ABSENT, "no such save");
    assert_int_equal(count_files(backend, "moved.sav.aside-"), 1);

    journal *tombstone = image_of(&options, SLOT ".deleted");
    ASSERT_OK(svs__slot_rename(&options, "moved.sav", SLOT, &test_error));
    journal *j = open_and_repair(&options, nullptr);
    assert_int_equal(svs__lineage_compare(svs__journal_lineage(j), svs__journal_lineage(tombstone)),
                     LINEAGE_AHEAD);
    assert_string_equal(contents_of(j, 0).text, "a=2");
    assert_string_equal(contents_of(j, 1).text, "a=1");
    ASSERT_OK(svs__journal_delete(j, &test_error));
    ASSERT_FAILS(try_commit(j, "a=3", (journal_commit){}, nullptr), SVS_MISUSE, "was deleted");
    svs__journal_close(j);
    svs__journal_close(tombstone);
    assert_int_equal(count_files(backend, SLOT), 1);
    j = open_and_repair(&options, nullptr);
    assert_true(svs__journal_was_deleted(j));
    save(j, "b=1");
    assert_false(svs__journal_was_deleted(j));
    svs__journal_close(j);
    assert_string_equal(contents_of_file(&options, "copy.sav").text, "a=2");
}

TEST(a_slot_that_will_not_open_can_be_deleted_but_is_not_copied_over) {
    save_to(&options, "a=1");
    put_file(backend, "bad.sav", "junk", 4);
    ASSERT_FAILS(svs__slot_copy(&options, SLOT, "bad.sav", &test_error), SVS_EXISTS, "bad.sav");
    ASSERT_OK(svs__slot_delete(&options, "bad.sav", &test_error));
    ASSERT_FAILS(svs__slot_delete(&options, "bad.sav", &test_error), SVS_ABSENT, "bad.sav");
}

TEST(an_image_is_a_small_valid_file_with_the_same_head) {
    journal *j = open_and_repair(&options, nullptr);
    svs_buffer bytes = {};
    ASSERT_FAILS(svs__journal_image(j, &bytes, &test_error), SVS_ABSENT, "no save yet");
    ASSERT_FAILS(svs__journal_export(j, &bytes, &test_error), SVS_ABSENT, "no save");
    save(j, "a=1 b=1");
    save(j, "a=2");
    ASSERT_OK(svs__journal_image(j, &bytes, &test_error));
    assert_in_range(bytes.size, 1, 300);
    save(j, "c=3");
    svs__journal_close(j);
    assert_string_equal(contents_of_file(&options, SLOT).text, "a=2 b=1 c=3");
    ASSERT_FAILS(svs__journal_open_image(&options, "x", (svs_span){bytes.data, bytes.size - 1}, &j,
                                         &test_error),
                 SVS_DAMAGED, "x: the file is cut short");
    ASSERT_OK(svs__file_remove(backend, MIRROR, &test_error));
    put_file(backend, SLOT, bytes.data, bytes.size);
    save_to(&options, "d=4");
    assert_string_equal(contents_of_file(&options, SLOT).text, "a=2 b=1 d=4");
    svs_buffer_free(&bytes);
}

TEST(another_device_is_ahead_behind_the_same_or_in_conflict) {
    svs_backend *files = svs_memory_backend(nullptr);
    const journal_options other = {.backend = files};
    save_to(&options, "a=1");
    assert_int_equal(send(&options, SLOT, &other), LINEAGE_AHEAD);
    assert_int_equal(send(&options, SLOT, &other), LINEAGE_SAME);
    save_to(&other, "a=2");
    assert_int_equal(send(&options, SLOT, &other), LINEAGE_BEHIND);
    for (int i = 0; i < 2; i++) {
        save_to(&options, "b=3");
        assert_int_equal(send(&options, SLOT, &other), LINEAGE_DIVERGED);
    }
    journal *image = image_of(&options, SLOT);
    ASSERT_OK(svs__slot_keep_conflict(&other, SLOT, image, &test_error));
    assert_int_equal(count_files(files, "conflict"), 1);
    journal *j = open_and_repair(&other, nullptr);
    ASSERT_OK(svs__journal_adopt(j, j, 0, svs__journal_lineage(image), 0, nullptr, &test_error));
    svs__journal_close(j);
    svs__journal_close(image);
    assert_int_equal(send(&other, SLOT, &options), LINEAGE_AHEAD);
    assert_string_equal(contents_of_file(&options, SLOT).text, "a=2");

    ASSERT_OK(svs__slot_delete(&options, SLOT, &test_error));
    save_to(&other, "unseen=1");
    assert_int_equal(send(&options, SLOT ".deleted", &other), LINEAGE_DIVERGED);
    assert_int_equal(send(&other, SLOT, &options), LINEAGE_AHEAD);
    ASSERT_OK(svs__slot_delete(&other, SLOT, &test_error));
    assert_int_equal(send(&other, SLOT ".deleted", &options), LINEAGE_AHEAD);
    ASSERT_FAILS(look_for(SLOT), SVS_ABSENT, SLOT);
    svs_backend_destroy(files);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(d6_every_name_is_its_own_file_and_lists_as_typed),
        CASE(a_file_that_a_person_named_is_found_under_its_name),
        CASE(empty_and_overlong_names_are_refused),
        CASE(a_summary_reads_no_entries_unless_the_files_disagree),
        CASE(slots_are_copied_renamed_and_deleted_with_their_history),
        CASE(a_slot_that_will_not_open_can_be_deleted_but_is_not_copied_over),
        CASE(an_image_is_a_small_valid_file_with_the_same_head),
        CASE(another_device_is_ahead_behind_the_same_or_in_conflict),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
