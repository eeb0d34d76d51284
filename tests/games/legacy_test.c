// The calls that a legacy hook reads a game's old files with.
#include "process.h"

#include <stdio.h>
#include <sys/stat.h>

typedef struct {
    char *name;
    int32_t level;
} Hero;
SVS_STRUCT(Hero, SVS_FIELD(name, .initial = "\"Ada\""), SVS_FIELD(level));

static svs_status import(svs_slot *slot, uint32_t *, void *old_folder, svs_error *error) {
    Hero hero = {};
    svs_status status = svs_legacy_json(slot, old_folder, "old.json", SVS_AS(Hero, &hero), error);
    if (status == SVS_OK) status = svs_put(slot, "hero", SVS_AS(Hero, &hero), error);
    svs_free(SVS_AS(Hero, &hero), nullptr);
    return status;
}

/// Gives the result of opening the slot and getting the hero.
static svs_status start(const char *old_folder, uint64_t limit, Hero *hero) {
    const test_path folder = scratch_folder();
    svs_store *store = svs_store_open(&(svs_store_options){.folder = folder.text,
                                                           .legacy = import,
                                                           .context = (char *)old_folder,
                                                           .limits.bytes = limit},
                                      &test_error);
    svs_slot *slot = svs_slot_open(store, "a", &test_error);
    const svs_status status =
        slot ? svs_get(slot, "hero", SVS_AS(Hero, hero), &test_error) : test_error.status;
    svs_store_close(store);
    return status;
}

TEST(d12_an_old_file_that_cannot_be_read_is_not_taken_for_no_save) {
    const test_path old = scratch_folder();
    const test_path file = path_join(old.text, "old.json");
    Hero hero;
    ASSERT_FAILS(start(old.text, 0, &hero), SVS_ABSENT, "hero");
    ASSERT_FAILS(start(path_join(old.text, "none").text, 0, &hero), SVS_ABSENT, "hero");
    write_text(old.text, "old.json", "");
    ASSERT_FAILS(start(old.text, 0, &hero), SVS_SYNTAX, "old.json:1:1");
    write_text(old.text, "old.json", "{\"Level\": 7}");
    ASSERT_FAILS(start(old.text, 5, &hero), SVS_TOO_LARGE, "old.json");
    ASSERT_OK(start(old.text, 0, &hero));
    assert_true(hero.level == 7 && strcmp(hero.name, "Ada") == 0);
    svs_free(SVS_AS(Hero, &hero), nullptr);
    assert_true(remove(file.text) == 0 && mkdir(file.text, 0700) == 0);
    ASSERT_FAILS(start(old.text, 0, &hero), SVS_UNREACHABLE, "old.json");
}

TEST(json_is_put_whole_or_not_at_all) {
    test_allocator counter;
    svs_store *store;
    const svs_store_options options = {.allocator = test_allocator_start(&counter, 0)};
    svs_slot *slot = open_slot(options, scratch_folder().text, "a", &store);
    ASSERT_FAILS(svs_legacy_read(slot, nullptr, "a/b", &(svs_buffer){}, &test_error), SVS_MISUSE,
                 "folder apart");
    ASSERT_FAILS(
        svs_put_json(slot, "hero", SVS_TYPE(Hero), span_of_text("{\"hp\": 1}"), &test_error),
        SVS_MISMATCH, "hp");
    svs_status status = SVS_NO_MEMORY;
    for (size_t fail_at = 1; status == SVS_NO_MEMORY; fail_at++) {
        assert_false(svs_has(slot, "hero"));
        counter.fail_at = counter.allocations + fail_at;
        status = svs_put_json(slot, "hero", SVS_TYPE(Hero), span_of_text("{\"name\": \"Bo\"}"),
                              &test_error);
    }
    counter.fail_at = 0;
    ASSERT_OK(status);
    Hero hero;
    ASSERT_OK(svs_get(slot, "hero", SVS_AS(Hero, &hero), &test_error));
    assert_string_equal(hero.name, "Bo");
    svs_free(SVS_AS(Hero, &hero), options.allocator);
    svs_store_close(store);
    assert_int_equal(counter.live, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(d12_an_old_file_that_cannot_be_read_is_not_taken_for_no_save),
        cmocka_unit_test(json_is_put_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
