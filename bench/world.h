// The game state that the codec's and the saves' benchmarks share.
#pragma once

#include <savestone/schema.h>

typedef struct Stack {
    int32_t item;
    int32_t count;
    bool equipped;
} Stack;

typedef struct Entity {
    uint64_t id;
    char name[24];
    int32_t state;
    int32_t hp;
    float pos[3];
    float rot[3];
    bool active;
    Stack *items;
    size_t item_count;
} Entity;

typedef struct World {
    Entity *entities;
    size_t entity_count;
} World;

/// Always the same for one count. Each list is a block from malloc.
SVS_LINKAGE World world_create(size_t count);
SVS_LINKAGE void world_destroy(World *world);
SVS_LINKAGE svs_value world_value(World *world);
SVS_LINKAGE bool world_equal(World *a, World *b);

/// Moves and hurts `count` entities that `seed` picks, and lists them in `rows`, which may be null.
SVS_LINKAGE void world_play(World *world, size_t count, uint64_t *seed, size_t *rows);
/// A deep copy, written by hand as a game would.
SVS_LINKAGE World world_copy(const World *world, const svs_allocator *allocator);

SVS_LINKAGE uint64_t world_random(uint64_t *seed);
