#include "base/budget.h"

#include <inttypes.h>
#include <stdckdint.h>

load_budget svs__budget(const svs_limits *limits) {
    svs_limits full = limits ? *limits : (svs_limits){};
    if (!full.bytes) full.bytes = UINT64_C(1) << 31;
    if (!full.elements) full.elements = UINT64_C(1) << 29;
    if (!full.depth) full.depth = 1000;
    if (full.bytes > PTRDIFF_MAX) full.bytes = PTRDIFF_MAX;
    if (full.elements > PTRDIFF_MAX) full.elements = PTRDIFF_MAX;
    return (load_budget){full, full.bytes, full.elements, full.depth};
}

svs_status svs__charge_bytes(load_budget *budget, uint64_t size, svs_error *error) {
    if (size > budget->bytes) {
        return svs_fail(error, SVS_TOO_LARGE,
                        "needs more than the limit of %" PRIu64 " bytes (limits.bytes)",
                        budget->limits.bytes);
    }
    budget->bytes -= size;
    return SVS_OK;
}

svs_status svs__charge_elements(load_budget *budget, uint64_t count, uint64_t size,
                                svs_error *error) {
    if (count > budget->elements) {
        return svs_fail(error, SVS_TOO_LARGE,
                        "has more than the limit of %" PRIu64 " elements (limits.elements)",
                        budget->limits.elements);
    }
    budget->elements -= count;
    uint64_t total;
    return svs__charge_bytes(budget, ckd_mul(&total, count, size) ? UINT64_MAX : total, error);
}

svs_status svs__too_deep(const load_budget *budget, svs_error *error) {
    return svs_fail(error, SVS_TOO_LARGE,
                    "nested deeper than the limit of %" PRIu32 " levels (limits.depth)",
                    budget->limits.depth);
}
