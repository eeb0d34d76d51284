#include "journal/format.h"

#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>

#if defined(__x86_64__) && defined(__ELF__)
// The same function with the widest vectors that the processor has. Not every build has it.
[[gnu::weak]] XXH_errorcode XXH3_64bits_update_dispatch(XXH3_state_t *, const void *, size_t);
#define FASTEST_XXH3_UPDATE                                                                        \
    (XXH3_64bits_update_dispatch ? XXH3_64bits_update_dispatch : XXH3_64bits_update)
#else
#define FASTEST_XXH3_UPDATE XXH3_64bits_update
#endif

uint64_t svs__body_checksum(const svs_span *parts, size_t count) {
    XXH3_state_t state;
    XXH3_64bits_reset(&state);
    for (size_t i = 0; i < count; i++) FASTEST_XXH3_UPDATE(&state, parts[i].data, parts[i].size);
    return XXH3_64bits_digest(&state);
}
