// Every platform runs this against the same hashes. Since only some of them have AVX2 or SSE2, it
// also holds the vector code and the portable code to each other. The hashes change only with the
// format, or with the encoder's choices.
#include "chain.h"

#include "base/hash.h"
#include "schema/everything.h"
#include "value/everything_json.h"

#include <inttypes.h>
#include <savestone/bytes.h>
#include <savestone/json.h>
#include <stdio.h>

typedef struct {
    bool on;
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    uint64_t u64;
    float f32;
    double f64;
    char word[12];
    Job job;
} Row;
SVS_STRUCT(Row, SVS_FIELD(on), SVS_FIELD(i8), SVS_FIELD(u8), SVS_FIELD(i16), SVS_FIELD(u16),
           SVS_FIELD(i32), SVS_FIELD(u32), SVS_FIELD(i64), SVS_FIELD(u64), SVS_FIELD(f32),
           SVS_FIELD(f64), SVS_FIELD(word), SVS_FIELD_OF(job, Job));

enum { ROWS = 12'345, THINGS = 70, TILES = 100'003 };

typedef struct {
    Row rows[ROWS];
    size_t row_count;
    Everything things[THINGS];
    size_t thing_count;
    uint16_t tiles[TILES];
} World;
SVS_STRUCT(World, SVS_LIST(rows, row_count, Row), SVS_LIST(things, thing_count, Everything),
           SVS_FIELD(tiles));

static World world;
static Everything everything;

// The pattern changes with each block of rows, so that every form and many widths of column come
// up.
static uint64_t patterned(uint64_t *seed, size_t row, size_t column) {
    const uint64_t noise = random_next(seed);
    const size_t style = (row / 1024 * 7) + column;
    switch (style % 6) {
    case 0: return noise;
    case 1: return style;
    case 2: return (row * 5) + (noise % 3);
    case 3: return noise % 50 ? 0 : noise;
    case 4: return (noise % 100) - 50;
    default: return noise >> (style % 64);
    }
}

static Row seeded_row(uint64_t *seed, size_t index) {
    uint64_t bits[13];
    for (size_t i = 0; i < 13; i++) bits[i] = patterned(seed, index, i);
    Row row = {bits[0] & 1,
               (int8_t)bits[1],
               (uint8_t)bits[2],
               (int16_t)bits[3],
               (uint16_t)bits[4],
               (int32_t)bits[5],
               (uint32_t)bits[6],
               (int64_t)bits[7],
               bits[8],
               (float)(int32_t)bits[9] / 8,
               (double)(int64_t)bits[10] / 3,
               "",
               bits[11] & 1 ? MAGE : WARRIOR};
    snprintf(row.word, sizeof row.word, "é%" PRIx32, (uint32_t)bits[12]);
    return row;
}

static svs_value seeded_world(uint64_t *seed) {
    world.row_count = ROWS;
    world.thing_count = THINGS;
    for (size_t i = 0; i < ROWS; i++) world.rows[i] = seeded_row(seed, i);
    for (size_t i = 0; i < TILES; i++) world.tiles[i] = (uint16_t)patterned(seed, i, 0);
    for (size_t i = 0; i < THINGS; i++) {
        world.things[i] = everything;
        world.things[i].has_timer = i % 3;
        world.things[i].bag_count = random_below(seed, 3);
    }
    return SVS_AS(World, &world);
}

static void assert_hash(uint64_t got, uint64_t wanted) {
    if (got != wanted) fail_msg("the hash is 0x%016" PRIX64 ", not 0x%016" PRIX64, got, wanted);
}

TEST(a_value_of_every_kind_has_the_same_bytes_everywhere) {
    svs_buffer bytes = {};
    ASSERT_OK(svs_to_bytes(seeded_world(&(uint64_t){1}), nullptr, &bytes, &test_error));
    svs_document *document;
    ASSERT_OK(svs_document_from_bytes((svs_span){bytes.data, bytes.size}, nullptr, &document,
                                      &test_error));
    assert_hash(svs__hash(bytes.data, bytes.size, 0), 0xAD53339A56895621);

    // What was decoded, as text: this covers the decoder, and the printing of floats.
    ASSERT_OK(svs_json_write(svs_document_value(document), nullptr, &bytes, &test_error));
    assert_hash(svs__hash(bytes.data, bytes.size, 0), 0xA540E70FE7284237);
    svs_document_destroy(document);
    svs_buffer_free(&bytes);
}

TEST(its_patches_have_the_same_bytes_everywhere) {
    uint64_t seed = 2;
    const svs_value value = seeded_world(&seed);
    test_chain chain = {};
    ASSERT_OK(chain_put(&chain, value));
    for (size_t step = 0; step < 6; step++) {
        for (size_t i = 0; i < 20; i++) {
            const size_t row = random_below(&seed, world.row_count);
            world.rows[row] = seeded_row(&seed, row);
        }
        const size_t gone = random_below(&seed, --world.row_count);
        memmove(world.rows + gone, world.rows + gone + 1, (world.row_count - gone) * sizeof(Row));
        world.tiles[random_below(&seed, TILES)]++;
        world.things[step].real += 1;
        ASSERT_OK(chain_put(&chain, value));
        assert_int_equal(chain.kind, CHUNK_PATCH);
    }
    chain_check(&chain, value);
    assert_hash(svs__hash_parts(chain.chunks, chain.count), 0xA9825A41B35D08CD);
    chain_free(&chain);
}

static int read_everything(void **) {
    const svs_span json = {everything_json, strlen(everything_json)};
    return (int)svs_json_read(json, SVS_AS(Everything, &everything), nullptr, &test_error);
}

static int free_everything(void **) {
    svs_free(SVS_AS(Everything, &everything), nullptr);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_of_every_kind_has_the_same_bytes_everywhere),
        cmocka_unit_test(its_patches_have_the_same_bytes_everywhere),
    };
    return cmocka_run_group_tests(tests, read_everything, free_everything);
}
