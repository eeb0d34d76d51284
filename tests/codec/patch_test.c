#include "chain.h"

#include <savestone/describe.h>
#include <stdlib.h>

typedef struct {
    int32_t id;
    char name[24];
    float x, y;
    int32_t *tags;
    size_t tag_count;
} Unit;

typedef struct {
    Unit *units;
    size_t unit_count;
    uint16_t tiles[128][128];
    uint8_t *fog;
    size_t fog_size;
} Level;

typedef struct {
    int32_t turn;
    Level *levels;
    size_t level_count;
} Game;

SVS_STRUCT(Unit, SVS_FIELD(id), SVS_FIELD(name), SVS_FIELD(x), SVS_FIELD(y),
           SVS_LIST(tags, tag_count, int32_t));
SVS_STRUCT(Level, SVS_LIST(units, unit_count, Unit), SVS_FIELD(tiles), SVS_BYTES(fog, fog_size));
SVS_STRUCT(Game, SVS_FIELD(turn), SVS_LIST(levels, level_count, Level));

enum { UNITS = 3000, FOG = 50000, SMALL_PATCH = 200 };

typedef struct {
    Game game;
    Level level;
    Unit units[UNITS + 1000];
    int32_t tags[3];
    uint8_t fog[FOG];
    test_chain chain;
    uint64_t seed;
} Fixture;

static svs_value game_of(Fixture *f) { return SVS_AS(Game, &f->game); }

static void put(Fixture *f, chunk_kind expected) {
    ASSERT_OK(chain_put(&f->chain, game_of(f)));
    assert_int_equal(f->chain.kind, expected);
    chain_check(&f->chain, game_of(f));
}

static void put_patch(Fixture *f, size_t largest) {
    put(f, CHUNK_PATCH);
    assert_in_range(chain_last_size(&f->chain), 1, largest);
}

static int start(void **state) {
    Fixture *f = *state = calloc(1, sizeof *f);
    f->chain.into_arena = true;
    f->game = (Game){.levels = &f->level, .level_count = 1};
    f->level = (Level){.units = f->units, .unit_count = UNITS, .fog = f->fog, .fog_size = FOG};
    for (size_t i = 0; i < COUNT_OF(f->units); i++) {
        f->units[i] =
            (Unit){(int32_t)i, "grunt", (float)random_below(&f->seed, 1000) / 7, 1, f->tags, i % 3};
    }
    for (size_t i = 0; i < FOG; i++) f->fog[i] = (uint8_t)random_next(&f->seed);
    for (size_t i = 0; i < 128; i++) f->level.tiles[i][i] = (uint16_t)i;
    put(f, CHUNK_BASE);
    return 0;
}

static int end(void **state) {
    chain_free(&((Fixture *)*state)->chain);
    free(*state);
    return 0;
}

TEST(a_value_that_did_not_change_writes_nothing) {
    Fixture *f = *state;
    put(f, CHUNK_UNCHANGED);
    f->units[5].name[20] = 'x'; // After the zero.
    put(f, CHUNK_UNCHANGED);
}

TEST(a_small_change_anywhere_is_a_small_patch) {
    Fixture *f = *state;
    f->game.turn++;
    put_patch(f, SMALL_PATCH);
    f->units[1234].x = -0.0F;
    put_patch(f, SMALL_PATCH);
    strcpy(f->units[0].name, "a name of 23 characters");
    put_patch(f, SMALL_PATCH);
    f->units[0].name[22] = '!';
    put_patch(f, SMALL_PATCH);
    f->level.tiles[100][7] = 9;
    put_patch(f, SMALL_PATCH);
    f->fog[FOG / 2]++;
    put_patch(f, 1024 + SMALL_PATCH);
}

static void erase_units(Fixture *f, size_t first, size_t count) {
    f->level.unit_count -= count;
    memmove(&f->units[first], &f->units[first + count],
            (f->level.unit_count - first) * sizeof(Unit));
}

TEST(deleting_or_moving_rows_costs_bytes_not_the_rest_of_the_list) {
    Fixture *f = *state;
    erase_units(f, 0, 1);
    put_patch(f, SMALL_PATCH);
    erase_units(f, 500, 900);
    put_patch(f, SMALL_PATCH);
    f->units[10] = f->units[--f->level.unit_count];
    put_patch(f, SMALL_PATCH);
    memmove(&f->units[21], &f->units[20], (f->level.unit_count++ - 20) * sizeof(Unit));
    f->units[20].id = -1;
    put_patch(f, SMALL_PATCH);
    f->units[f->level.unit_count++].id = -2;
    put_patch(f, SMALL_PATCH);
}

TEST(a_list_that_mostly_changed_is_written_whole_beside_those_that_did_not) {
    Fixture *f = *state;
    for (size_t i = 0; i < UNITS; i++) f->units[i].y++;
    put_patch(f, FOG / 2);
    for (size_t i = 0; i < FOG; i++) f->fog[i]++;
    put(f, CHUNK_BASE);
}

TEST(patches_resume_after_a_time_when_every_row_kept_changing) {
    Fixture *f = *state;
    for (int pause = 0; pause < 2; pause++) {
        for (int turn = 0; turn < 18; turn++) {
            for (size_t i = 0; i < UNITS; i++) f->units[i].y++;
            ASSERT_OK(chain_put(&f->chain, game_of(f)));
        }
        chain_check(&f->chain, game_of(f));
        f->units[9].id += pause;
        ASSERT_OK(chain_put(&f->chain, game_of(f)));
        assert_int_equal(f->chain.kind == CHUNK_UNCHANGED, !pause);
        chain_check(&f->chain, game_of(f));
        f->units[9].id++;
        ASSERT_OK(chain_put(&f->chain, game_of(f)));
        f->units[9].id++;
        put_patch(f, SMALL_PATCH);
    }
}

TEST(a_new_base_starts_before_the_chain_is_long_or_heavy) {
    Fixture *f = *state;
    for (size_t i = 1; i < LONGEST_CHAIN; i++) {
        f->game.turn++;
        ASSERT_OK(chain_put(&f->chain, game_of(f)));
    }
    assert_int_equal(f->chain.count, LONGEST_CHAIN);
    put(f, CHUNK_UNCHANGED);
    f->game.turn++;
    put(f, CHUNK_BASE);
    size_t patched = 0;
    do {
        for (size_t i = 0; i < 5; i++) f->fog[random_below(&f->seed, FOG)]++;
        patched += f->chain.count > 1 ? chain_last_size(&f->chain) : 0;
        ASSERT_OK(chain_put(&f->chain, game_of(f)));
    } while (f->chain.kind == CHUNK_PATCH);
    assert_in_range(patched, 1, chain_last_size(&f->chain) / 2);
    chain_check(&f->chain, game_of(f));
}

TEST(the_first_put_after_a_load_is_a_patch) {
    Fixture *f = *state;
    for (int restart = 0; restart < 3; restart++) {
        svs__forget_chain(&f->chain.tracker);
        chain_check(&f->chain, game_of(f));
        f->units[77].id++;
        put_patch(f, SMALL_PATCH);
    }
    svs__forget_chain(&f->chain.tracker);
    put(f, CHUNK_BASE);
}

TEST(a_game_that_names_the_changed_rows_skips_the_scan) {
    Fixture *f = *state;
    size_t rows[] = {2000, 3};
    changed_rows changes[] = {{.rows = rows, .count = 2}, {.rows = rows, .count = 1}};
    ASSERT_OK(svs_at(game_of(f), "levels[0].units", &changes[0].list, &test_error));
    ASSERT_OK(svs_at(game_of(f), "levels[0].fog", &changes[1].list, &test_error));
    f->chain.options = (encode_options){.changes = changes, .change_count = 2};
    f->units[3].x = f->units[2000].x = -1;
    f->fog[2000]++;
    f->level.unit_count += 2;
    put_patch(f, 1024 + SMALL_PATCH);

    f->units[4].x = -1;
    ASSERT_OK(chain_put(&f->chain, game_of(f)));
    assert_int_equal(f->chain.kind, CHUNK_UNCHANGED);
    f->chain.options.change_count = 0;
    put_patch(f, SMALL_PATCH);

    rows[1] = f->level.unit_count;
    f->chain.options.change_count = 1;
    ASSERT_FAILS(chain_put(&f->chain, game_of(f)), SVS_MISUSE, "levels[0].units: element 3002");
}

TEST(a_failed_put_names_the_row_and_the_next_one_is_a_base) {
    Fixture *f = *state;
    f->units[1700].tags = nullptr;
    ASSERT_FAILS(chain_put(&f->chain, game_of(f)), SVS_MISUSE, "levels[0].units[1700].tags: ");
    f->units[1700].tags = f->tags;
    put(f, CHUNK_BASE);
}

TEST(patches_cannot_grow_a_value_past_what_loads) {
    Fixture *f = *state;
    const svs_limits limits = {.elements = f->chain.tracker.charged_elements + 500};
    f->chain.options.limits = &limits;
    svs_status status = SVS_OK;
    while (status == SVS_OK) {
        chain_check(&f->chain, game_of(f));
        f->level.unit_count += 100;
        status = chain_put(&f->chain, game_of(f));
    }
    ASSERT_FAILS(status, SVS_TOO_LARGE, "limits.elements");
    assert_int_equal(f->level.unit_count, UNITS + 300);
}

TEST(chunks_out_of_order_or_without_their_base_are_damaged) {
    Fixture *f = *state;
    f->game.turn++;
    put(f, CHUNK_PATCH);
    Game loaded;
    f->chain.chunks[0] = f->chain.chunks[1];
    ASSERT_FAILS(chain_get(&f->chain, nullptr, SVS_AS(Game, &loaded), nullptr), SVS_DAMAGED, "");
}

typedef struct {
    int32_t a, b;
} Straight;
typedef struct {
    int32_t b, a;
} Crossed;
typedef struct {
    Straight rows[1000];
} StraightRows;
typedef struct {
    Crossed rows[1000];
} CrossedRows;
SVS_STRUCT(Straight, SVS_FIELD(a), SVS_FIELD(b));
SVS_STRUCT(Crossed, SVS_FIELD(a), SVS_FIELD(b));
SVS_STRUCT(StraightRows, SVS_FIELD_OF(rows, Straight));
SVS_STRUCT(CrossedRows, SVS_FIELD_OF(rows, Crossed));

TEST(the_same_memory_in_another_layout_counts_as_changed) {
    Fixture *f = *state;
    static StraightRows straight;
    static CrossedRows crossed;
    for (size_t i = 0; i < 1000; i++) straight.rows[i].a = (int32_t)random_next(&f->seed);
    memcpy(&crossed, &straight, sizeof crossed);
    ASSERT_OK(chain_put(&f->chain, SVS_AS(StraightRows, &straight)));
    assert_int_equal(f->chain.kind, CHUNK_BASE);
    ASSERT_OK(chain_put(&f->chain, SVS_AS(CrossedRows, &crossed)));
    chain_check(&f->chain, SVS_AS(CrossedRows, &crossed));
}

#define WITH_GAME(test) cmocka_unit_test_setup_teardown(test, start, end)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_GAME(a_value_that_did_not_change_writes_nothing),
        WITH_GAME(a_small_change_anywhere_is_a_small_patch),
        WITH_GAME(deleting_or_moving_rows_costs_bytes_not_the_rest_of_the_list),
        WITH_GAME(a_list_that_mostly_changed_is_written_whole_beside_those_that_did_not),
        WITH_GAME(patches_resume_after_a_time_when_every_row_kept_changing),
        WITH_GAME(a_new_base_starts_before_the_chain_is_long_or_heavy),
        WITH_GAME(the_first_put_after_a_load_is_a_patch),
        WITH_GAME(a_game_that_names_the_changed_rows_skips_the_scan),
        WITH_GAME(a_failed_put_names_the_row_and_the_next_one_is_a_base),
        WITH_GAME(patches_cannot_grow_a_value_past_what_loads),
        WITH_GAME(chunks_out_of_order_or_without_their_base_are_damaged),
        WITH_GAME(the_same_memory_in_another_layout_counts_as_changed),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
