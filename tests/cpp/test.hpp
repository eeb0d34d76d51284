#pragma once

#include <savestone/savestone.hpp>

#include <stdatomic.h>

extern "C" {
#include "support/test.h"
}

/// Gives the value of a result that must be a success.
template <class T> T ok(svs::result<T> result) {
    if (!result) fail_msg("%s", result.error().message.c_str());
    if constexpr (!std::is_void_v<T>) return std::move(*result);
}

template <class T> void fails(const svs::result<T> &result, svs_status status, const char *words) {
    assert_false(result.has_value());
    assert_int_equal(result.error().status, status);
    ASSERT_CONTAINS(result.error().message.c_str(), words);
}

template <class T> void assert_json(const T &value, const char *expected) {
    const std::string json = ok(svs::to_json(value));
    assert_string_equal(json.c_str(), expected);
}
