#include "base/hash.h"

#define XXH_STATIC_LINKING_ONLY // For a state on the stack.
#include <xxhash.h>

// Shared builds of xxHash have variants that pick the processor's widest vectors at run time. They
// give the same hashes. Weak references are null when linking with a build that lacks them.
#if defined(__x86_64__) && defined(__ELF__)
[[gnu::weak]] XXH64_hash_t XXH3_64bits_withSeed_dispatch(const void *, size_t, XXH64_hash_t);
[[gnu::weak]] XXH_errorcode XXH3_64bits_update_dispatch(XXH3_state_t *, const void *, size_t);
#define FASTEST_XXH3(name) (name##_dispatch ? name##_dispatch : name)
#else
#define FASTEST_XXH3(name) name
#endif

/// XXH3 uses no vectors up to this size.
enum { LONGEST_SHORT_INPUT = 240 };

uint64_t svs__hash(const void *bytes, size_t size, uint64_t seed) {
    if (size <= LONGEST_SHORT_INPUT) return XXH3_64bits_withSeed(bytes, size, seed);
    return FASTEST_XXH3(XXH3_64bits_withSeed)(bytes, size, seed);
}

uint64_t svs__hash_parts(const svs_span *parts, size_t count) {
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset(&state);
    for (size_t i = 0; i < count; i++) {
        FASTEST_XXH3(XXH3_64bits_update)(&state, parts[i].data, parts[i].size);
    }
    return XXH3_64bits_digest(&state);
}
