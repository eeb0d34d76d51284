// Set CODEC_TEST_ROUNDS to a number to try that many times as many cases.
#include "chain.h"
#include "random.h"

#include <savestone/bytes.h>
#include <stdlib.h>

static uint64_t rounds(uint64_t usual) {
    const char *factor = getenv("CODEC_TEST_ROUNDS");
    return factor ? usual * strtoull(factor, nullptr, 10) : usual;
}

static svs_span span_of(const svs_buffer *buffer) { return (svs_span){buffer->data, buffer->size}; }

static void assert_encodes_as(svs_value value, const svs_bytes_options *options,
                              const svs_buffer *expected) {
    svs_buffer bytes = {};
    ASSERT_OK(svs_to_bytes(value, options, &bytes, &test_error));
    assert_int_equal(bytes.size, expected->size);
    assert_true(memcmp(bytes.data, expected->data, bytes.size) == 0);
    svs_buffer_free(&bytes);
}

TEST(values_come_back_equal_and_give_the_same_bytes_in_any_layout) {
    for (uint64_t seed = 0; seed < rounds(120); seed++) {
        generator g = generator_start(seed);
        const svs_value value = random_value(&g, random_type(&g), 2000);
        const svs_bytes_options options = {.compression = seed % 5 == 0};
        svs_buffer bytes = {};
        ASSERT_OK(svs_to_bytes(value, &options, &bytes, &test_error));

        const svs_read_options read = {.allocator =
                                           seed % 2 ? svs_arena_allocator(g.arena) : nullptr};
        const svs_value loaded = empty_value(value.type);
        ASSERT_OK(svs_from_bytes(span_of(&bytes), loaded, &read, &test_error));
        assert_true(svs_equal(value, loaded));
        assert_encodes_as(loaded, &options, &bytes);

        svs_document *document;
        ASSERT_OK(svs_document_from_bytes(span_of(&bytes), nullptr, &document, &test_error));
        assert_encodes_as(svs_document_value(document), &options, &bytes);

        svs_document_destroy(document);
        value_destroy(loaded, read.allocator);
        value_destroy(value, nullptr);
        svs_buffer_free(&bytes);
        generator_end(&g);
    }
}

static svs_value put_edited(generator *g, test_chain *chain, svs_value value) {
    const svs_value edited = edited_value(g, value, 200);
    ASSERT_OK(chain_put(chain, edited));
    if (chain->kind == CHUNK_UNCHANGED) assert_true(svs_equal(value, edited));
    value_destroy(value, nullptr);
    return edited;
}

TEST(a_chain_of_patches_loads_as_the_last_value) {
    size_t patches = 0;
    for (uint64_t seed = 0; seed < rounds(30); seed++) {
        generator g = generator_start(seed + 1000000);
        svs_value value = random_value(&g, random_type(&g), 1500);
        test_chain chain = {};
        ASSERT_OK(chain_put(&chain, value));
        for (int step = 0; step < 8; step++) {
            value = put_edited(&g, &chain, value);
            patches += chain.kind == CHUNK_PATCH;
            if (pick(&g, 3) == 0) svs__forget_chain(&chain.tracker); // As a restart does.
            chain.into_arena = step % 2;
            chain_check(&chain, value);
            ASSERT_OK(chain_put(&chain, value));
            assert_int_equal(chain.kind, CHUNK_UNCHANGED);
        }
        chain_free(&chain);
        value_destroy(value, nullptr);
        generator_end(&g);
    }
    assert_true(patches > rounds(60));
}

// svs_copy converts one value at a time, and shares only the matching rules with the decoder.
TEST(v2_each_of_a_chain_of_schema_edits_loads_as_a_conversion_would) {
    size_t loads = 0;
    size_t refusals = 0;
    for (uint64_t seed = 0; seed < rounds(50); seed++) {
        generator g = generator_start(seed + 2000000);
        svs_value value = random_value(&g, random_type(&g), 700);
        for (int step = 0; step < 5; step++) {
            test_chain chain = {};
            ASSERT_OK(chain_put(&chain, value));
            value = put_edited(&g, &chain, value);
            chain_check(&chain, value);
            const svs_type *today = edited_type(&g, value.type);
            svs_value expected = empty_value(today);
            const svs_value loaded = empty_value(today);
            const svs_status status = svs_copy(value, expected, nullptr, nullptr);
            ASSERT_FAILS(chain_get(&chain, value.type, loaded, nullptr), status, "");
            if (status == SVS_OK) {
                assert_same_value(expected, loaded);
                const svs_value old = value;
                value = expected;
                expected = old;
            }
            *(status == SVS_OK ? &loads : &refusals) += 1;
            value_destroy(expected, nullptr);
            value_destroy(loaded, nullptr);
            chain_free(&chain);
        }
        value_destroy(value, nullptr);
        generator_end(&g);
    }
    assert_true(loads > 2 * refusals && refusals > 0);
}

static void load_damaged(test_chain *chain, const svs_type *stored, const svs_type *today) {
    const svs_read_options options = {.limits = {.bytes = 4 << 20}};
    const svs_value loaded = empty_value(today);
    svs__forget_chain(&chain->tracker);
    const svs_status status = chain_get(chain, stored, loaded, &options);
    if (status == SVS_OK) {
        // Without its checksum, damage may give another value; but one that can be saved.
        svs_buffer bytes = {};
        ASSERT_OK(svs_to_bytes(loaded, nullptr, &bytes, &test_error));
        svs_buffer_free(&bytes);
    } else {
        assert_true(status == SVS_DAMAGED || status == SVS_MISMATCH || status == SVS_TOO_LARGE);
    }
    value_destroy(loaded, nullptr);
}

TEST(damaged_chunks_are_refused_or_give_a_sound_value) {
    for (uint64_t seed = 0; seed < rounds(25); seed++) {
        generator g = generator_start(seed + 3000000);
        svs_value value = random_value(&g, random_type(&g), 300);
        const svs_type *today = edited_type(&g, value.type);
        test_chain chain = {};
        ASSERT_OK(chain_put(&chain, value));
        for (int step = 0; step < 3; step++) value = put_edited(&g, &chain, value);
        for (int trial = 0; trial < 80; trial++) {
            svs_span *chunk = &chain.chunks[pick(&g, chain.count)];
            const svs_span whole = *chunk;
            uint8_t *byte = (uint8_t *)chunk->data +
                            pick(&g, trial % 2 ? whole.size : svs__min(whole.size, 40));
            const uint8_t original = *byte;
            if (trial % 5 == 0) {
                chunk->size = pick(&g, whole.size);
            } else {
                *byte ^= (uint8_t)(trial % 3 ? 1U << pick(&g, 8) : pick(&g, 256));
            }
            load_damaged(&chain, trial % 4 ? nullptr : value.type, trial % 4 ? value.type : today);
            *byte = original;
            *chunk = whole;
        }
        chain_free(&chain);
        value_destroy(value, nullptr);
        generator_end(&g);
    }
}

static svs_status save_patch_and_load(svs_value first, svs_value second, const svs_type *today,
                                      const svs_allocator *allocator) {
    test_chain chain = {.tracker.allocator = allocator};
    const svs_read_options options = {.allocator = allocator};
    const svs_value same = empty_value(first.type);
    const svs_value newer = empty_value(today);
    svs_status status = chain_put(&chain, first);
    if (status == SVS_OK) status = chain_put(&chain, second);
    svs__forget_chain(&chain.tracker);
    if (status == SVS_OK) status = chain_get(&chain, nullptr, same, &options);
    if (status == SVS_OK) assert_true(svs_equal(same, second));
    if (status == SVS_OK) status = chain_get(&chain, first.type, newer, &options);
    value_destroy(same, allocator);
    value_destroy(newer, allocator);
    chain_free(&chain);
    return status;
}

TEST(each_failed_allocation_is_reported_and_leaks_nothing) {
    for (uint64_t seed = 0; seed < rounds(14); seed++) {
        generator g = generator_start(seed + 4000000);
        const svs_value first = random_value(&g, random_type(&g), 210);
        const svs_value second = edited_value(&g, first, 100);
        const svs_type *today = edited_type(&g, first.type);
        const svs_status usual = save_patch_and_load(first, second, today, nullptr);
        for (size_t fail_at = 1;; fail_at += 1 + (fail_at / 50)) {
            test_allocator counter;
            const svs_status status =
                save_patch_and_load(first, second, today, test_allocator_start(&counter, fail_at));
            assert_int_equal(counter.live, 0);
            assert_int_equal(status, counter.allocations < fail_at ? usual : SVS_NO_MEMORY);
            if (counter.allocations < fail_at) break;
        }
        value_destroy(first, nullptr);
        value_destroy(second, nullptr);
        generator_end(&g);
    }
}

TEST(a_container_that_cannot_grow_fails_the_load) {
    size_t failures = 0;
    for (uint64_t seed = 0; seed < rounds(40); seed++) {
        generator g = generator_start(seed + 6000000);
        const svs_value value = random_value(&g, random_type(&g), 150);
        test_chain chain = {};
        ASSERT_OK(chain_put(&chain, value));
        for (size_t fail_at = 1; !foreign_writes_until_failure; fail_at += 1 + (fail_at / 3)) {
            const svs_value loaded = empty_value(value.type);
            foreign_writes_until_failure = fail_at;
            const svs_status status = chain_get(&chain, nullptr, loaded, nullptr);
            assert_int_equal(status, foreign_writes_until_failure ? SVS_OK : SVS_NO_MEMORY);
            failures += status != SVS_OK;
            value_destroy(loaded, nullptr);
        }
        foreign_writes_until_failure = 0;
        chain_free(&chain);
        value_destroy(value, nullptr);
        generator_end(&g);
    }
    assert_true(failures > 50);
}

#if defined(__x86_64__) && defined(__linux__)
// What __builtin_cpu_supports consults, in the run-time libraries of both GCC and clang.
extern struct {
    unsigned vendor, type, subtype, features;
} __cpu_model; // NOLINT(bugprone-reserved-identifier)

TEST(a_processor_without_wide_vectors_gives_the_same_bytes) {
    const unsigned features = __cpu_model.features;
    for (uint64_t seed = 0; seed < rounds(30); seed++) {
        generator g = generator_start(seed + 7000000);
        svs_value value = random_value(&g, random_type(&g), 2000);
        svs_buffer bytes = {};
        test_chain chain = {.into_arena = seed % 3};
        ASSERT_OK(svs_to_bytes(value, nullptr, &bytes, &test_error));
        ASSERT_OK(chain_put(&chain, value));
        __cpu_model.features = seed % 2 ? 0 : features & 0x7FF; // Nothing, or nothing after AVX2.

        assert_encodes_as(value, nullptr, &bytes);
        value = put_edited(&g, &chain, value);
        chain_check(&chain, value);
        __cpu_model.features = features;
        chain_free(&chain);
        svs_buffer_free(&bytes);
        value_destroy(value, nullptr);
        generator_end(&g);
    }
}
#else
TEST(a_processor_without_wide_vectors_gives_the_same_bytes) { skip(); }
#endif

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_come_back_equal_and_give_the_same_bytes_in_any_layout),
        cmocka_unit_test(a_chain_of_patches_loads_as_the_last_value),
        cmocka_unit_test(v2_each_of_a_chain_of_schema_edits_loads_as_a_conversion_would),
        cmocka_unit_test(a_container_that_cannot_grow_fails_the_load),
        cmocka_unit_test(a_processor_without_wide_vectors_gives_the_same_bytes),
        cmocka_unit_test(damaged_chunks_are_refused_or_give_a_sound_value),
        cmocka_unit_test(each_failed_allocation_is_reported_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
