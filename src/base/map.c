#include "base/map.h"

#include "base/hash.h"
#include "base/memory.h"

#include <string.h>

// The seed is an address that the loader randomizes, so a file cannot bring keys that collide.
static uint32_t hash_key(const void *key, size_t key_size) {
    static const char seed = 0;
    return (uint32_t)svs__hash(key, key_size, (uintptr_t)&seed);
}

// The key's entry, or the empty place where it belongs.
static map_entry *probe(const hash_map *map, const void *key, size_t key_size, uint32_t hash) {
    for (size_t i = hash;; i++) {
        map_entry *entry = &map->entries[i & (map->capacity - 1)];
        if (!entry->key) return entry;
        if (entry->hash == hash && entry->key_size == key_size &&
            memcmp(entry->key, key, key_size) == 0) {
            return entry;
        }
    }
}

map_entry *svs__map_find(const hash_map *map, const void *key, size_t key_size) {
    if (map->count == 0) return nullptr;
    map_entry *entry = probe(map, key ? key : "", key_size, hash_key(key, key_size));
    return entry->key ? entry : nullptr;
}

bool svs__map_reserve(hash_map *map, size_t extra) {
    if (extra > (UINT32_MAX / 4) - map->count) return false;
    const size_t needed = (map->count + extra) * 3 / 2;
    if (needed < map->capacity) return true;
    hash_map grown = {.allocator = map->allocator, .capacity = 16, .count = map->count};
    while (grown.capacity <= needed) grown.capacity *= 2;
    grown.entries = svs__allocate_zeroed(map->allocator, grown.capacity, sizeof *grown.entries);
    if (!grown.entries) return false;
    for (size_t i = 0; i < map->capacity; i++) {
        const map_entry *old = &map->entries[i];
        if (old->key) *probe(&grown, old->key, old->key_size, old->hash) = *old;
    }
    svs__release(map->allocator, map->entries);
    *map = grown;
    return true;
}

map_entry *svs__map_insert(hash_map *map, const void *key, size_t key_size, bool *added) {
    if (key_size != (uint32_t)key_size || !svs__map_reserve(map, 1)) return nullptr;
    if (!key) key = "";
    const uint32_t hash = hash_key(key, key_size);
    map_entry *entry = probe(map, key, key_size, hash);
    *added = !entry->key;
    if (*added) {
        *entry = (map_entry){.key = key, .key_size = (uint32_t)key_size, .hash = hash};
        map->count++;
    }
    return entry;
}

// Later entries shift back into the hole, so that no probe ends early and no tombstones pile up.
void svs__map_remove(hash_map *map, map_entry *entry) {
    const size_t mask = map->capacity - 1;
    size_t hole = (size_t)(entry - map->entries);
    for (size_t i = (hole + 1) & mask; map->entries[i].key; i = (i + 1) & mask) {
        if (((i - map->entries[i].hash) & mask) < ((i - hole) & mask)) continue;
        map->entries[hole] = map->entries[i];
        hole = i;
    }
    map->entries[hole] = (map_entry){};
    map->count--;
}

void svs__map_free(hash_map *map) {
    svs__release(map->allocator, map->entries);
    *map = (hash_map){.allocator = map->allocator};
}
