#include "base/bytes.h"
#include "base/hash.h"
#include "support/test.h"

#include <savestone/bytes.h>
#include <savestone/describe.h>
#include <savestone/json.h>
#include <stdio.h>
#include <stdlib.h>

typedef enum { WOOD, IRON, GOLD } Material;
typedef enum { CURSED = 1, BLESSED = 4 } Aura;
typedef struct {
    int32_t id;
    int64_t count;
    Material material;
    Aura aura;
    char note[24];
} Item;
typedef struct {
    Item *bag;
    size_t bag_count;
} Hero;

SVS_ENUM(Material, WOOD, IRON, GOLD);
SVS_FLAGS(Aura, CURSED, BLESSED);
SVS_STRUCT(Item, SVS_FIELD(id), SVS_FIELD(count), SVS_FIELD_OF(material, Material),
           SVS_FIELD_OF(aura, Aura), SVS_FIELD(note));
SVS_STRUCT(Hero, SVS_MAP(bag, bag_count, Item, id));

enum { ITEMS = 700 };
static Item items[ITEMS];
static Hero hero;
static svs_buffer bytes;

static svs_span saved(void) { return (svs_span){bytes.data, bytes.size}; }

static svs_status save_hero(const svs_bytes_options *options) {
    return svs_to_bytes(SVS_AS(Hero, &hero), options, &bytes, &test_error);
}

static svs_status load_hero(svs_span from, const svs_read_options *options) {
    Hero loaded = {};
    const svs_status status = svs_from_bytes(from, SVS_AS(Hero, &loaded), options, &test_error);
    assert_true(status == SVS_OK ? svs_equal(SVS_AS(Hero, &loaded), SVS_AS(Hero, &hero))
                                 : !loaded.bag);
    svs_free(SVS_AS(Hero, &loaded), options ? options->allocator : nullptr);
    return status;
}

static void renew_checksum(void) {
    svs__store64(bytes.data + bytes.size - 8, svs__hash(bytes.data, bytes.size - 8, 0));
}

static int start([[maybe_unused]] void **state) {
    for (int32_t i = 0; i < ITEMS; i++) {
        items[i] = (Item){.id = i, .count = i % 7, .material = (Material)(i % 2)};
        snprintf(items[i].note, sizeof items[i].note, "found in room %d", (uint16_t)i);
    }
    hero = (Hero){items, ITEMS};
    return 0;
}

static int end([[maybe_unused]] void **state) {
    svs_buffer_free(&bytes);
    return 0;
}

TEST(what_could_not_be_loaded_is_refused_with_its_path) {
    items[300].material = (Material)3;
    ASSERT_FAILS(save_hero(nullptr), SVS_MISUSE, "bag[300].material: ");
    assert_int_equal(test_error.status, SVS_MISUSE);
    assert_int_equal(bytes.size, 0);
    items[300].material = GOLD;
    items[17].aura = (Aura)(CURSED | 2);
    ASSERT_FAILS(save_hero(nullptr), SVS_MISUSE, "bag[17].aura: ");
    items[17].aura = CURSED | BLESSED;
    memset(items[699].note, 'x', sizeof items[699].note);
    ASSERT_FAILS(save_hero(nullptr), SVS_MISUSE, "bag[699].note: ");
    items[699].note[23] = '\0';
    items[5].id = 2;
    ASSERT_FAILS(save_hero(nullptr), SVS_MISUSE, "bag");
    hero.bag_count = 6;
    ASSERT_FAILS(save_hero(nullptr), SVS_MISUSE, "bag");
    hero.bag_count = SIZE_MAX;
    ASSERT_FAILS(save_hero(nullptr), SVS_MISUSE, "bag: its count is negative");
    items[5].id = 5;
    hero.bag_count = ITEMS;
    ASSERT_OK(save_hero(nullptr));
    ASSERT_OK(load_hero(saved(), nullptr));
}

typedef enum { M_STONE, M_IRON, M_WOOD } NewMaterial;
typedef struct {
    int8_t amount;
    NewMaterial material;
    double id;
    char note[20];
    int32_t wear;
} NewItem;
typedef struct {
    NewItem *bag;
    size_t bag_count;
} NewHero;
SVS_ENUM(NewMaterial, M_STONE, SVS_MEMBER(M_IRON, .was = "IRON"),
         SVS_MEMBER(M_WOOD, .was = "WOOD"));
SVS_STRUCT(NewItem, SVS_FIELD(amount, .was = "count"), SVS_FIELD_OF(material, NewMaterial),
           SVS_FIELD(id), SVS_FIELD(note), SVS_FIELD(wear, .initial = "100"), SVS_REMOVED(aura));
SVS_STRUCT(NewHero, SVS_LIST(bag, bag_count, NewItem));

static svs_status load_after_update(NewHero *loaded) {
    ASSERT_OK(save_hero(nullptr));
    return svs_from_bytes(saved(), SVS_AS(NewHero, loaded), &(svs_read_options){.file = "hero.bin"},
                          &test_error);
}

TEST(v2_an_older_layout_loads_and_what_no_longer_fits_is_named) {
    NewHero loaded;
    ASSERT_OK(load_after_update(&loaded));
    const NewItem item = loaded.bag[300];
    assert_true(item.amount == 6 && item.material == M_WOOD && (int)item.id == 300 &&
                item.wear == 100);
    assert_string_equal(item.note, "found in room 300");
    svs_free(SVS_AS(NewHero, &loaded), nullptr);

    items[600].material = GOLD;
    ASSERT_FAILS(load_after_update(&loaded), SVS_MISMATCH, "hero.bin: bag[600].material: ");
    strcpy(items[400].note, "twenty characters...");
    ASSERT_FAILS(load_after_update(&loaded), SVS_MISMATCH, "bag[400].note: ");
    items[17].count = 128;
    ASSERT_FAILS(load_after_update(&loaded), SVS_MISMATCH, "bag[17].amount: ");
}

TEST(v6_floats_keep_every_bit) {
    typedef struct {
        uint32_t single;
        uint64_t real;
    } Bits;
    const Bits cases[] = {{0x80000000, UINT64_C(1) << 63},
                          {1, 1},
                          {0x7FA00001, 0x7FF4000000000001},
                          {0xFF800000, UINT64_C(0xFFF) << 52}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        Bits in = cases[i];
        Bits out = {};
        ASSERT_OK(svs_to_bytes((svs_value){svs_basic_type(SVS_F32), &in.single, 0}, nullptr, &bytes,
                               &test_error));
        ASSERT_OK(svs_from_bytes(saved(), (svs_value){svs_basic_type(SVS_F32), &out.single, 0},
                                 nullptr, &test_error));
        ASSERT_OK(svs_to_bytes((svs_value){svs_basic_type(SVS_F64), &in.real, 0}, nullptr, &bytes,
                               &test_error));
        ASSERT_OK(svs_from_bytes(saved(), (svs_value){svs_basic_type(SVS_F64), &out.real, 0},
                                 nullptr, &test_error));
        assert_true(in.single == out.single && in.real == out.real);
    }
}

TEST(every_cut_and_every_changed_byte_is_noticed) {
    hero.bag_count = 20;
    for (int32_t compression = 0; compression < 2; compression++) {
        ASSERT_OK(save_hero(&(svs_bytes_options){.compression = compression}));
        for (size_t i = 0; i < bytes.size; i++) {
            ASSERT_FAILS(load_hero((svs_span){bytes.data, i}, nullptr), SVS_DAMAGED, "damaged");
            bytes.data[i] ^= 0x10;
            ASSERT_FAILS(load_hero(saved(), nullptr), SVS_DAMAGED, "damaged");
            bytes.data[i] ^= 0x10;
        }
    }
    for (size_t i = 4; i < 10; i++) {
        bytes.data[i] ^= 0x40;
        renew_checksum();
        assert_int_not_equal(load_hero(saved(), nullptr), SVS_OK);
        bytes.data[i] ^= 0x40;
    }
    bytes.data[3] = 2;
    renew_checksum();
    ASSERT_FAILS(load_hero(saved(), nullptr), SVS_NEWER, "newer savestone");
}

TEST(a_few_bytes_that_claim_a_billion_rows_are_refused_without_allocating) {
    hero.bag_count = 0;
    ASSERT_OK(save_hero(nullptr));
    byte_writer writer = {.buffer = &bytes};
    bytes.size -= 9;
    svs__write_varint(&writer, svs__zigzag(1000000000));
    svs__write64(&writer, 0);
    renew_checksum();
    test_allocator counter;
    ASSERT_FAILS(
        load_hero(saved(), &(svs_read_options){.allocator = test_allocator_start(&counter, 0)}),
        SVS_DAMAGED, "bag: ");
    assert_int_equal(counter.allocations, 0);
}

TEST(writers_and_readers_have_the_same_limits) {
    const size_t needed = sizeof hero + sizeof items;
    const svs_limits enough = {.bytes = needed, .elements = ITEMS, .depth = 1};
    ASSERT_OK(save_hero(&(svs_bytes_options){.limits = enough}));
    ASSERT_OK(load_hero(saved(), &(svs_read_options){.limits = enough}));
    const svs_limits too_little[] = {{.bytes = sizeof items - 1}, {.elements = ITEMS - 1}};
    for (size_t i = 0; i < 2; i++) {
        ASSERT_OK(save_hero(nullptr));
        ASSERT_FAILS(load_hero(saved(), &(svs_read_options){.limits = too_little[i]}),
                     SVS_TOO_LARGE, "limits.");
        ASSERT_FAILS(save_hero(&(svs_bytes_options){.limits = too_little[i]}), SVS_TOO_LARGE,
                     "limits.");
    }
}

typedef struct Link {
    int32_t number;
    struct Link *next;
} Link;
SVS_DECLARE(Link);
SVS_STRUCT(Link, SVS_FIELD(number), SVS_OPTIONAL(next, Link));

TEST(nesting_stops_at_the_limit_and_so_does_a_cycle) {
    static Link links[1001];
    for (int32_t i = 0; i < 1000; i++) links[i] = (Link){i, &links[i + 1]};
    Link loaded;
    ASSERT_OK(svs_to_bytes(SVS_AS(Link, &links[0]), nullptr, &bytes, &test_error));
    ASSERT_FAILS(svs_from_bytes(saved(), SVS_AS(Link, &loaded),
                                &(svs_read_options){.limits.depth = 999}, &test_error),
                 SVS_TOO_LARGE, "limits.depth");
    ASSERT_OK(svs_from_bytes(saved(), SVS_AS(Link, &loaded), nullptr, &test_error));
    assert_int_equal(loaded.next->next->number, 2);
    svs_free(SVS_AS(Link, &loaded), nullptr);
    links[1000].next = links;
    ASSERT_FAILS(svs_to_bytes(SVS_AS(Link, &links[0]), nullptr, &bytes, &test_error), SVS_TOO_LARGE,
                 "limits.depth");
}

TEST(compression_is_used_only_where_it_saves_room) {
    ASSERT_OK(save_hero(nullptr));
    const size_t plain = bytes.size;
    ASSERT_OK(save_hero(&(svs_bytes_options){.compression = 3}));
    assert_in_range(bytes.size, 1, plain / 2);
    ASSERT_OK(load_hero(saved(), nullptr));
    int32_t number = 5;
    const svs_value small = {svs_basic_type(SVS_I32), &number, 0};
    ASSERT_OK(svs_to_bytes(small, &(svs_bytes_options){.compression = 3}, &bytes, &test_error));
    assert_in_range(bytes.size, 1, 24);
    ASSERT_FAILS(save_hero(&(svs_bytes_options){.compression = 20}), SVS_MISUSE, "0 to 19");
    ASSERT_FAILS(save_hero(&(svs_bytes_options){.compression = -1}), SVS_MISUSE, "0 to 19");
}

TEST(a_reused_buffer_gets_the_same_bytes_as_a_new_one) {
    ASSERT_OK(save_hero(nullptr));
    svs_buffer reused = {};
    for (size_t damaged = 0; damaged < 40; damaged++) {
        if (damaged % 8 == 1) {
            ASSERT_OK(svs_to_bytes(SVS_AS(Item, &items[0]), nullptr, &reused, &test_error));
        } else if (damaged % 2) {
            reused.data[damaged / 2]++;
        }
        ASSERT_OK(svs_to_bytes(SVS_AS(Hero, &hero), nullptr, &reused, &test_error));
        assert_int_equal(reused.size, bytes.size);
        assert_memory_equal(reused.data, bytes.data, bytes.size);
    }
    svs_buffer_free(&reused);
}

TEST(missing_arguments_are_misuse) {
    ASSERT_FAILS(svs_to_bytes((svs_value){}, nullptr, &bytes, &test_error), SVS_MISUSE, "null");
    ASSERT_FAILS(svs_to_bytes(SVS_AS(Hero, &hero), nullptr, nullptr, &test_error), SVS_MISUSE, "");
    ASSERT_OK(save_hero(nullptr));
    ASSERT_FAILS(svs_from_bytes(saved(), (svs_value){}, nullptr, &test_error), SVS_MISUSE, "null");
    ASSERT_FAILS(svs_document_from_bytes(saved(), nullptr, nullptr, &test_error), SVS_MISUSE, "");
    ASSERT_FAILS(load_hero((svs_span){}, nullptr), SVS_DAMAGED, "");
}

TEST(each_failed_allocation_is_reported_and_leaks_nothing) {
    test_allocator counter;
    for (size_t fail_at = 1; fail_at == 1 || counter.allocations >= fail_at - 1; fail_at++) {
        const svs_read_options options = {.allocator = test_allocator_start(&counter, fail_at)};
        bytes.allocator = *options.allocator;
        svs_document *document = nullptr;
        svs_status status = save_hero(&(svs_bytes_options){.compression = 1});
        if (status == SVS_OK) status = load_hero(saved(), &options);
        if (status == SVS_OK)
            status = svs_document_from_bytes(saved(), &options, &document, &test_error);
        assert_int_equal(status, counter.allocations < fail_at ? SVS_OK : SVS_NO_MEMORY);
        svs_document_destroy(document);
        svs_buffer_free(&bytes);
        assert_int_equal(counter.live, 0);
    }
    bytes = (svs_buffer){};
}

typedef struct {
    svs_string *words;
    size_t word_count;
} Words;
SVS_STRUCT(Words, SVS_LIST(words, word_count, svs_string));

TEST(repeated_strings_are_stored_once_however_many_there_are) {
    enum { COUNT = 120000, SIZE = 16 };
    char (*text)[SIZE] = calloc(COUNT, SIZE);
    Words words = {(char **)calloc(COUNT, sizeof(char *)), COUNT};
    for (size_t i = 0; i < COUNT; i++) {
        snprintf(text[i], SIZE, "the word %06zu", i / 3);
        words.words[i] = text[i];
    }
    ASSERT_OK(svs_to_bytes(SVS_AS(Words, &words), nullptr, &bytes, &test_error));
    assert_in_range(bytes.size, 1, COUNT * SIZE * 4 / 10);
    svs_document *document;
    ASSERT_OK(svs_document_from_bytes(saved(), nullptr, &document, &test_error));
    assert_true(svs_equal(svs_document_value(document), SVS_AS(Words, &words)));
    svs_document_destroy(document);
    free((void *)words.words);
    free(text);
}

TEST(the_openciv3_save_is_smaller_than_under_gzip) {
    enum { GZIP_6_SIZE = 48590 };
    svs_buffer json = read_file(sample_path("saves/openciv3/c7-static-map-save.json").text);
    svs_document *imported;
    svs_document *loaded;
    ASSERT_OK(svs_json_import((svs_span){json.data, json.size}, nullptr, &imported, &test_error));
    ASSERT_OK(svs_to_bytes(svs_document_value(imported), nullptr, &bytes, &test_error));
    assert_in_range(bytes.size, 1, GZIP_6_SIZE * 3 / 4);
    ASSERT_OK(svs_document_from_bytes(saved(), nullptr, &loaded, &test_error));
    assert_true(svs_equal(svs_document_value(imported), svs_document_value(loaded)));
    svs_document_destroy(imported);
    svs_document_destroy(loaded);
    svs_buffer_free(&json);
}

#define WITH_HERO(test) cmocka_unit_test_setup_teardown(test, start, end)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_HERO(what_could_not_be_loaded_is_refused_with_its_path),
        WITH_HERO(v2_an_older_layout_loads_and_what_no_longer_fits_is_named),
        WITH_HERO(v6_floats_keep_every_bit),
        WITH_HERO(every_cut_and_every_changed_byte_is_noticed),
        WITH_HERO(a_few_bytes_that_claim_a_billion_rows_are_refused_without_allocating),
        WITH_HERO(writers_and_readers_have_the_same_limits),
        WITH_HERO(nesting_stops_at_the_limit_and_so_does_a_cycle),
        WITH_HERO(compression_is_used_only_where_it_saves_room),
        WITH_HERO(a_reused_buffer_gets_the_same_bytes_as_a_new_one),
        WITH_HERO(missing_arguments_are_misuse),
        WITH_HERO(each_failed_allocation_is_reported_and_leaks_nothing),
        WITH_HERO(repeated_strings_are_stored_once_however_many_there_are),
        WITH_HERO(the_openciv3_save_is_smaller_than_under_gzip),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
