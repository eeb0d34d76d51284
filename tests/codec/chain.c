#include "chain.h"

#include "random.h"
#include "schema/stored.h"

#include <savestone/json.h>

static void drop_chunks(test_chain *chain) {
    while (chain->count) svs_buffer_free(&chain->buffers[--chain->count]);
}

svs_status chain_put(test_chain *chain, svs_value value) {
    svs_buffer buffer = {.allocator = svs__allocator_or_default(chain->tracker.allocator)};
    byte_writer writer = svs__writer(&buffer);
    chain->options.tracker = &chain->tracker;
    chain->options.scratch = chain->tracker.allocator;
    const svs_status status =
        svs__encode(value, &chain->options, &writer, &chain->kind, &test_error);
    if (status != SVS_OK || chain->kind == CHUNK_UNCHANGED) {
        assert_int_equal(buffer.size, 0);
        svs_buffer_free(&buffer);
        return status;
    }
    if (chain->kind == CHUNK_BASE) drop_chunks(chain);
    assert_true(chain->count < LONGEST_CHAIN);
    // An exact copy, so that the sanitizer sees a read past its end.
    chain->buffers[chain->count] = (svs_buffer){.data = svs__allocate(nullptr, buffer.size)};
    chain->chunks[chain->count] = (svs_span){
        memcpy(chain->buffers[chain->count].data, buffer.data, buffer.size), buffer.size};
    chain->count++;
    svs_buffer_free(&buffer);
    return SVS_OK;
}

static svs_schema *read_back(const svs_type *type) {
    svs_buffer bytes = {};
    byte_writer writer = svs__writer(&bytes);
    load_budget budget = svs__budget(nullptr);
    svs_schema *schema;
    ASSERT_OK(svs__write_type(&writer, type, &test_error));
    ASSERT_OK(
        svs__read_type((svs_span){bytes.data, bytes.size}, nullptr, &budget, &schema, &test_error));
    svs_buffer_free(&bytes);
    return schema;
}

svs_status chain_get(test_chain *chain, const svs_type *stored, svs_value out,
                     const svs_read_options *options) {
    svs_schema *schema = stored ? read_back(stored) : nullptr;
    stored_value value = {schema ? svs_schema_root(schema) : nullptr, chain->chunks, chain->count,
                          &chain->tracker};
    const svs_status status = svs__fill(out, options, svs__decode, &value, &test_error);
    svs_schema_destroy(schema);
    return status;
}

void assert_same_value(svs_value expected, svs_value got) {
    if (svs_equal(expected, got)) return;
    svs_buffer a = {};
    svs_buffer b = {};
    ASSERT_OK(svs_json_write(expected, nullptr, &a, &test_error));
    ASSERT_OK(svs_json_write(got, nullptr, &b, &test_error));
    size_t same = 0;
    while (same < a.size && a.data[same] == b.data[same]) same++;
    same -= svs__min(same, 60);
    fail_msg("expected ...%.120s\nbut got  ...%.120s", a.data + same, b.data + same);
}

void chain_check(test_chain *chain, svs_value value) {
    svs_arena *arena = svs_arena_create(nullptr);
    svs_read_options options = {.allocator =
                                    chain->into_arena ? svs_arena_allocator(arena) : nullptr};
    if (chain->options.limits) options.limits = *chain->options.limits;
    const svs_value loaded = empty_value(value.type);
    ASSERT_OK(chain_get(chain, nullptr, loaded, &options));
    assert_same_value(value, loaded);
    value_destroy(loaded, options.allocator);
    svs_arena_destroy(arena);
}

size_t chain_last_size(const test_chain *chain) { return chain->chunks[chain->count - 1].size; }

void chain_free(test_chain *chain) {
    drop_chunks(chain);
    svs__forget_chain(&chain->tracker);
}
