// The words of an svs_type_cache. Each is zero until known, and every thread that works one out
// gets the same answer, so relaxed accesses are all the care they need.
#pragma once

#include <savestone/schema.h>

typedef enum cache_word {
    CACHED_CHECK,
    CACHED_FINGERPRINT,
    CACHED_TRAITS,
    CACHED_SOUND_EXTENT, ///< The builder chooses every offset, so they need no checking.
} cache_word;

static inline uint64_t svs__recall(const svs_type *type, cache_word word) {
    return type->cache ? __atomic_load_n(&type->cache->words[word], __ATOMIC_RELAXED) : 0;
}

static inline void svs__remember(const svs_type *type, cache_word word, uint64_t fact) {
    if (type->cache) __atomic_store_n(&type->cache->words[word], fact, __ATOMIC_RELAXED);
}
