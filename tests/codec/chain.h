// An entry as a slot keeps it: a chain of chunks, and its tracker.
#pragma once

#include "codec/codec.h"
#include "support/test.h"

typedef struct test_chain {
    svs_buffer buffers[LONGEST_CHAIN];
    svs_span chunks[LONGEST_CHAIN];
    size_t count;
    chain_tracker tracker;
    encode_options options;
    bool into_arena; ///< For chain_check.
    chunk_kind kind; ///< Of the last put.
} test_chain;

/// Working memory, and the chunk, come from the tracker's allocator.
[[nodiscard]] svs_status chain_put(test_chain *chain, svs_value value);
/// `stored` is null if it is the type of `out`. Fills the tracker if that is empty.
[[nodiscard]] svs_status chain_get(test_chain *chain, const svs_type *stored, svs_value out,
                                   const svs_read_options *options);
/// Fails the test, showing the first difference, unless they are equal.
void assert_same_value(svs_value expected, svs_value got);
/// Fails the test unless the chain loads as `value`.
void chain_check(test_chain *chain, svs_value value);
size_t chain_last_size(const test_chain *chain);
void chain_free(test_chain *chain);
