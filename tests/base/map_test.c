#include "base/map.h"
#include "support/test.h"

TEST(random_insertions_and_removals_agree_with_a_plain_array) {
    enum { KEYS = 300 };
    uint32_t keys[KEYS];
    uint64_t expected[KEYS] = {};
    for (uint32_t i = 0; i < KEYS; i++) keys[i] = i;
    hash_map map = {};
    uint64_t seed = 1;
    for (uint64_t step = 1; step < 20'000; step++) {
        const size_t i = random_below(&seed, KEYS);
        map_entry *found = svs__map_find(&map, &keys[i], sizeof keys[i]);
        assert_int_equal(found ? found->number : 0, expected[i]);
        if (found && random_below(&seed, 2)) {
            svs__map_remove(&map, found);
            expected[i] = 0;
        } else {
            bool added;
            svs__map_insert(&map, &keys[i], sizeof keys[i], &added)->number = step;
            assert_int_equal(added, expected[i] == 0);
            expected[i] = step;
        }
    }
    svs__map_free(&map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_insertions_and_removals_agree_with_a_plain_array),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
