#include "conformance/hero.h"
#include "support/test.h"

#include <math.h>
#include <savestone/savestone.h>

static const char saves[] = SOURCE_FOLDER "/tests/conformance/saves";

static const Hero expected = {
    .name = "Zoë \"火\"",
    .level = -7,
    .seed = UINT64_MAX - 1,
    .debt = -9007199254740993,
    .health = 0.1F,
    .ratio = 0.1,
    .alive = true,
    .job = Mage,
    .marks = Wet | Frozen,
    .pos = {1.5F, -2, 1e10F},
    .bag = (Stack[]){{1001, 3, true}, {7, -1, false}},
    .bag_count = 2,
    .counts = (Count[]){{"bats", 12}, {"rats", 0}},
    .count_count = 2,
    .timers = (Timer[]){{-3, 0.5}, {40, 60}},
    .timer_count = 2,
    .portrait = (uint8_t[]){0, 255, 16},
    .portrait_size = 3,
    .gift = &(Stack){5, 1, false},
    .hand_kind = Wand,
    .wand = {200},
    .special = (double[]){NAN, INFINITY, -INFINITY, -0.0, 5e-324},
    .special_count = 5,
    .quest = {"root", (Quest[]){{"left", &(Quest){.title = "leaf"}, 1}, {.title = ""}}, 2},
};

TEST(the_json_is_what_the_value_exports_to) {
    svs_buffer json = read_file(SOURCE_FOLDER "/tests/conformance/hero.json");
    Hero hero;
    ASSERT_OK(
        svs_json_read((svs_span){json.data, json.size}, SVS_AS(Hero, &hero), nullptr, &test_error));
    assert_true(svs_equal(SVS_AS(Hero, &hero), SVS_AS(Hero, &expected)));
    svs_free(SVS_AS(Hero, &hero), nullptr);
    svs_buffer_free(&json);
}

TEST(c_reads_what_every_language_wrote) {
    svs_store *store =
        svs_store_open(&(svs_store_options){.folder = saves, .read_only = true}, &test_error);
    svs_saves *list;
    ASSERT_OK(svs_store_list(store, &list, &test_error));
    assert_true(list->count > 1);
    for (size_t i = 0; i < list->count; i++) {
        svs_slot *slot = svs_slot_open(store, list->items[i].name, &test_error);
        Hero hero;
        ASSERT_OK(svs_get(slot, "hero", SVS_AS(Hero, &hero), &test_error));
        // NaNs are equal here whatever their sign, which JavaScript and C# choose themselves.
        assert_true(hero.special_count > 0 && isnan(hero.special[0]));
        hero.special[0] = NAN;
        if (!svs_equal(SVS_AS(Hero, &hero), SVS_AS(Hero, &expected)))
            fail_msg("%s", list->items[i].name);
        svs_free(SVS_AS(Hero, &hero), nullptr);
    }
    svs_saves_free(list);
    svs_store_close(store);
}

// Given a folder, this program writes C's save there instead of testing.
static int write_save(const char *folder) {
    svs_store *store = svs_store_open(&(svs_store_options){.folder = folder}, nullptr);
    svs_slot *slot = svs_slot_open(store, "c", nullptr);
    const bool saved = svs_put(slot, "hero", SVS_AS(Hero, &expected), nullptr) == SVS_OK &&
                       svs_save(slot, nullptr, nullptr) == SVS_OK;
    svs_store_close(store);
    return !saved;
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_json_is_what_the_value_exports_to),
        cmocka_unit_test(c_reads_what_every_language_wrote),
    };
    return count > 1 ? write_save(arguments[1]) : cmocka_run_group_tests(tests, nullptr, nullptr);
}
