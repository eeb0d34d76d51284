// Shapes and faults that random types seldom reach.
#include "chain.h"
#include "random.h"

#include <savestone/bytes.h>
#include <savestone/describe.h>
#include <stdlib.h>

typedef enum { REST, SHOUT } Verb;
typedef enum { LEFT = 1, RIGHT = 2, BOTH = 3, PAIRED = 12 } Hands;
typedef struct {
    Verb verb;
    char words[16];
} Act;
typedef struct {
    Act acts[2];
    Hands hands;
} Actor;
typedef struct {
    uint16_t ground;
    uint8_t height;
} Tile;
typedef struct {
    Actor *actors;
    size_t actor_count;
    Tile *tiles;
    size_t tile_count;
} Stage;

SVS_FLAGS(Hands, LEFT, RIGHT, BOTH, PAIRED);
SVS_STRUCT(Act, SVS_UNION(what, verb, (SVS_EMPTY_CASE(REST), SVS_CASE(SHOUT, SVS_FIELD(words)))));
SVS_STRUCT(Actor, SVS_FIELD_OF(acts, Act), SVS_FIELD_OF(hands, Hands));
SVS_STRUCT(Tile, SVS_FIELD(ground), SVS_FIELD(height));
SVS_STRUCT(Stage, SVS_LIST(actors, actor_count, Actor), SVS_LIST(tiles, tile_count, Tile));

enum { ACTORS = 5000, TILES = 9000 };
static Actor actors[ACTORS];
static Tile tiles[TILES];
static Stage stage = {actors, ACTORS, tiles, TILES};

static int start([[maybe_unused]] void **state) {
    uint64_t seed = 1;
    for (size_t i = 0; i < ACTORS; i++) {
        actors[i] = (Actor){{{REST, ""}, {SHOUT, {(char)('a' + random_below(&seed, 26))}}}, PAIRED};
    }
    for (size_t i = 0; i < TILES; i++) tiles[i] = (Tile){(uint16_t)random_next(&seed), 1};
    return 0;
}

static svs_status put_stage(test_chain *chain) { return chain_put(chain, SVS_AS(Stage, &stage)); }

/// The fault must be found alike by a scan for changes, by a told change and by a full encoding.
static void assert_refused(Actor bad, const char *path) {
    const size_t row = 4321;
    changed_rows told = {.rows = &row, .count = 1};
    ASSERT_OK(svs_at(SVS_AS(Stage, &stage), "actors", &told.list, &test_error));
    const Actor good = actors[row];
    for (size_t way = 0; way < 3; way++) {
        test_chain chain = {.options = {.changes = &told, .change_count = way == 1}};
        if (way < 2) ASSERT_OK(put_stage(&chain));
        actors[row] = bad;
        ASSERT_FAILS(put_stage(&chain), SVS_MISUSE, path);
        actors[row] = good;
        chain_free(&chain);
    }
}

TEST(a_fault_deep_in_a_row_is_named_by_its_path) {
    assert_refused((Actor){.acts[1].verb = (Verb)7}, "actors[4321].acts[1].what: ");
    assert_refused((Actor){.hands = (Hands)4}, "actors[4321].hands: ");
    Actor endless = {.acts[1].verb = SHOUT};
    memset(endless.acts[1].words, 'a', sizeof endless.acts[1].words);
    assert_refused(endless, "actors[4321].acts[1].what.SHOUT: ");
}

TEST(tiny_rows_are_patched_in_groups_whatever_their_padding) {
    test_chain chain = {};
    ASSERT_OK(put_stage(&chain));
    ((uint8_t *)&tiles[77])[3] = 9;
    ASSERT_OK(put_stage(&chain));
    assert_int_equal(chain.kind, CHUNK_UNCHANGED);
    for (size_t i = 0; i < TILES; i += 1000) tiles[i].height++;
    ASSERT_OK(put_stage(&chain));
    assert_int_equal(chain.kind, CHUNK_PATCH);
    assert_in_range(chain_last_size(&chain), 1, 1000);
    chain_check(&chain, SVS_AS(Stage, &stage));
    chain_free(&chain);
}

TEST(long_lists_survive_each_failed_allocation) {
    test_allocator counter;
    for (size_t fail_at = 1; fail_at == 1 || counter.allocations >= fail_at - 1; fail_at++) {
        test_chain chain = {.tracker.allocator = test_allocator_start(&counter, fail_at)};
        svs_status status = put_stage(&chain);
        actors[9].hands ^= LEFT;
        if (status == SVS_OK) status = put_stage(&chain);
        chain_free(&chain);
        assert_int_equal(status, counter.allocations < fail_at ? SVS_OK : SVS_NO_MEMORY);
        assert_int_equal(counter.live, 0);
    }
}

TEST(whatever_saves_within_limits_loads_within_them) {
    size_t refusals = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        generator g = generator_start(seed + 5000000);
        const svs_value value = random_value(&g, random_type(&g), 220);
        svs_buffer unlimited = {};
        svs_buffer bytes = {};
        ASSERT_OK(
            svs_to_bytes(value, &(svs_bytes_options){.compression = 1}, &unlimited, &test_error));
        for (size_t i = 0; i < 12; i++) {
            const svs_limits choices[] = {{.bytes = 1 + pick(&g, (size_t)40 << i)},
                                          {.elements = 1 + pick(&g, 400)},
                                          {.depth = 1 + (uint32_t)pick(&g, 4)}};
            const svs_read_options options = {.limits = choices[i % 3]};
            const svs_status saved = svs_to_bytes(
                value, &(svs_bytes_options){.limits = options.limits}, &bytes, nullptr);
            const svs_value out = empty_value(value.type);
            const svs_status loaded =
                svs_from_bytes((svs_span){unlimited.data, unlimited.size}, out, &options, nullptr);
            assert_true(saved == SVS_OK || saved == SVS_TOO_LARGE);
            assert_true(loaded == SVS_OK || (loaded == SVS_TOO_LARGE && saved != SVS_OK));
            refusals += loaded != SVS_OK;
            value_destroy(out, nullptr);
        }
        svs_buffer_free(&unlimited);
        svs_buffer_free(&bytes);
        value_destroy(value, nullptr);
        generator_end(&g);
    }
    assert_true(refusals > 50);
}

typedef struct {
    uint8_t *bytes;
    size_t size;
} Blob;
typedef struct {
    uint8_t *bytes;
    size_t count;
} Numbers;
typedef struct {
    svs_string *words;
    size_t count;
} Words;
typedef struct {
    svs_text *words;
    size_t count;
} Texts;
SVS_STRUCT(Blob, SVS_BYTES(bytes, size));
SVS_STRUCT(Numbers, SVS_LIST(bytes, count, uint8_t));
SVS_STRUCT(Words, SVS_LIST(words, count, svs_string));
SVS_STRUCT(Texts, SVS_LIST(words, count, svs_text));

#define BYTES(...) ((svs_span){(uint8_t[]){__VA_ARGS__}, sizeof((uint8_t[]){__VA_ARGS__})})

static svs_status load_chunks(const svs_type *type, svs_span base, svs_span patch, svs_value *out) {
    const svs_span chunks[] = {base, patch};
    stored_value stored = {.chunks = chunks, .chunk_count = patch.data ? 2 : 1};
    *out = empty_value(type);
    return svs__fill(*out, nullptr, svs__decode, &stored, &test_error);
}

static void assert_damaged(const svs_type *type, svs_span base, svs_span patch) {
    svs_value out;
    ASSERT_FAILS(load_chunks(type, base, patch, &out), SVS_DAMAGED, "");
    value_destroy(out, nullptr);
}

TEST(chunks_written_by_hand_from_the_format_load) {
    svs_value out;
    // Keep two bytes, drop one, insert two, then keep the last.
    ASSERT_OK(load_chunks(SVS_TYPE(Blob), BYTES(0, 1, 4, 0, 'a', 'b', 'c', 'd'),
                          BYTES(1, 1, 5, 2, 2, 2, 1, 2, 1, 0, 0, 'X', 'Y'), &out));
    assert_string_equal((char *)((Blob *)out.data)->bytes, "abXYd");
    value_destroy(out, nullptr);
    // Four numbers from 10, in two bits each.
    ASSERT_OK(
        load_chunks(SVS_TYPE(Numbers), BYTES(0, 8, 0x02, 20, 0b00011011), (svs_span){}, &out));
    assert_memory_equal(((Numbers *)out.data)->bytes, ((uint8_t[]){13, 12, 11, 10}), 4);
    value_destroy(out, nullptr);
    // Four times the dictionary's first text, which is new.
    ASSERT_OK(load_chunks(SVS_TYPE(Texts), BYTES(0, 8, 1, 0, 2, 0x00, 0, 4, 'h', 'i'), (svs_span){},
                          &out));
    assert_string_equal(((Texts *)out.data)->words[3].data, "hi");
    value_destroy(out, nullptr);
}

TEST(chunks_that_break_a_rule_of_the_format_are_damaged) {
    const svs_span none = {};
    const svs_span base = BYTES(0, 1, 1, 0, 'a');
    assert_damaged(SVS_TYPE(Blob), BYTES(0, 1, 0), none);
    assert_damaged(SVS_TYPE(Blob), BYTES(0, 1, 0xFF, 0xFF, 0xFF, 0xFF, 0x0F, 0), none);
    assert_damaged(SVS_TYPE(Blob), BYTES(0, 1, 0, 2, 0), none);
    assert_damaged(SVS_TYPE(Blob), base,
                   BYTES(1, 1, 0, 2, 2, 0, 0xFE, 0xFF, 0xFF, 0xFF, 7, 0, 0, 9, 0));
    assert_damaged(SVS_TYPE(Numbers), BYTES(0, 1, 0), none);
    assert_damaged(SVS_TYPE(Texts), BYTES(0, 8, 1, 0, 0, 0x00, 0), none);
    assert_damaged(SVS_TYPE(Words), BYTES(0, 8, 1, 1, 0x01, 2, 0b10, 0x00, 0, 0x00, 2), none);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(a_fault_deep_in_a_row_is_named_by_its_path, start),
        cmocka_unit_test_setup(tiny_rows_are_patched_in_groups_whatever_their_padding, start),
        cmocka_unit_test_setup(long_lists_survive_each_failed_allocation, start),
        cmocka_unit_test(chunks_written_by_hand_from_the_format_load),
        cmocka_unit_test(chunks_that_break_a_rule_of_the_format_are_damaged),
        cmocka_unit_test(whatever_saves_within_limits_loads_within_them),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
