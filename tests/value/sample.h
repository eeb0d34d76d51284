// What the tests of values share.
#pragma once

#include "support/test.h"
#include "value/everything_json.h"

#include <savestone/flat.h>
#include <savestone/json.h>

static inline svs_span span_of(const char *text) { return (svs_span){text, strlen(text)}; }
static inline svs_span contents(svs_buffer buffer) { return (svs_span){buffer.data, buffer.size}; }

#define READ_JSON(text, value) svs_json_read(span_of(text), value, nullptr, &test_error)

static inline void assert_json(svs_value value, const char *wanted) {
    svs_buffer json = {};
    ASSERT_OK(svs_json_write(value, nullptr, &json, &test_error));
    assert_string_equal(json.data, wanted);
    svs_buffer_free(&json);
}

/// Runs `attempt` with each allocation failing in turn. It must free what it made.
static inline void fail_each_allocation(svs_status (*attempt)(const svs_allocator *allocator)) {
    for (size_t fail_at = 1;; fail_at++) {
        test_allocator counter;
        const svs_status status = attempt(test_allocator_start(&counter, fail_at));
        assert_int_equal(counter.live, 0);
        if (counter.allocations < fail_at) {
            ASSERT_OK(status);
            return;
        }
        if (status != SVS_OK) ASSERT_FAILS(status, SVS_NO_MEMORY, "memory");
    }
}
