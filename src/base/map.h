// A hash map from byte strings, which it borrows, to a number or a pointer.
#pragma once

#include <savestone/base.h>

typedef struct map_entry {
    const void
        *key; ///< Null in an empty place. May be repointed to an equal key that lasts longer.
    uint32_t key_size;
    uint32_t hash;
    union {
        uint64_t number;
        void *pointer;
    };
} map_entry;

/// Empty when zeroed but for its allocator. The order of `entries` differs from run to run.
typedef struct hash_map {
    const svs_allocator *allocator;
    map_entry *entries;
    size_t capacity;
    size_t count;
} hash_map;

/// Null if absent. An entry's address holds until the next insertion or removal.
map_entry *svs__map_find(const hash_map *map, const void *key, size_t key_size);
/// Finds the key's entry, or adds one with a zero value and sets `*added`. Null if out of memory.
[[nodiscard]] map_entry *svs__map_insert(hash_map *map, const void *key, size_t key_size,
                                         bool *added);
/// After this, `extra` insertions cannot fail. False if out of memory.
[[nodiscard]] bool svs__map_reserve(hash_map *map, size_t extra);
void svs__map_remove(hash_map *map, map_entry *entry);
/// Leaves the map empty and usable.
void svs__map_free(hash_map *map);
