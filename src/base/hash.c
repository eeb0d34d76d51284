#include "base/hash.h"

#define XXH_STATIC_LINKING_ONLY // For a state on the stack.
#include <xxhash.h>

// An xxHash that was installed with this header picks the processor's widest vectors at run time.
// The header redirects the calls below.
#if defined(__x86_64__) && defined(__linux__) && __has_include(<xxh_x86dispatch.h>)
#include <xxh_x86dispatch.h>
#endif

uint64_t svs__hash(const void *bytes, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes, size, seed);
}

uint64_t svs__hash_parts(const svs_span *parts, size_t count) {
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset(&state);
    for (size_t i = 0; i < count; i++) XXH3_64bits_update(&state, parts[i].data, parts[i].size);
    return XXH3_64bits_digest(&state);
}
