// What is left of the svs_limits during one load or save. Charge before allocating or looping.
#pragma once

#include <savestone/base.h>

typedef struct load_budget {
    svs_limits limits; ///< With the defaults filled in.
    uint64_t bytes;
    uint64_t elements;
    uint32_t depth;
} load_budget;

/// `limits` may be null.
load_budget svs__budget(const svs_limits *limits);

/// Each of these fails with SVS_TOO_LARGE. After success the charged size fits a size_t.
[[nodiscard]] svs_status svs__charge_bytes(load_budget *budget, uint64_t size, svs_error *error);
[[nodiscard]] svs_status svs__charge_elements(load_budget *budget, uint64_t count, uint64_t size,
                                              svs_error *error);
svs_status svs__too_deep(const load_budget *budget, svs_error *error);

/// Goes one level down. Pair each success with svs__leave.
[[nodiscard]] static inline svs_status svs__enter(load_budget *budget, svs_error *error) {
    if (budget->depth == 0) return svs__too_deep(budget, error);
    budget->depth--;
    return SVS_OK;
}

static inline void svs__leave(load_budget *budget) { budget->depth++; }
