#include "world.h"

#include <savestone/describe.h>
#include <savestone/value.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

SVS_STRUCT(Stack, SVS_FIELD(item), SVS_FIELD(count), SVS_FIELD(equipped));
SVS_STRUCT(Entity, SVS_FIELD(id), SVS_FIELD(name), SVS_FIELD(state), SVS_FIELD(hp), SVS_FIELD(pos),
           SVS_FIELD(rot), SVS_FIELD(active), SVS_LIST(items, item_count, Stack));
SVS_STRUCT(World, SVS_LIST(entities, entity_count, Entity));

uint64_t world_random(uint64_t *seed) {
    *seed = (*seed * UINT64_C(6364136223846793005)) + 1;
    const uint64_t mixed = (*seed ^ (*seed >> 32)) * UINT64_C(0xD6E8FEB86659FD93);
    return mixed ^ (mixed >> 32);
}

static int32_t below(uint64_t *seed, uint32_t bound) {
    return (int32_t)(world_random(seed) % bound);
}

static float between(uint64_t *seed, float least, float most) {
    return least + ((most - least) * (float)below(seed, 1 << 24) / (float)(1 << 24));
}

static Entity random_entity(uint64_t *seed, uint64_t id) {
    static const char *const kinds[] = {"goblin",   "wolf",   "villager", "chest",
                                        "skeleton", "guard",  "torch",    "slime",
                                        "merchant", "bandit", "door",     "crow"};
    Entity entity = {.id = id};
    const char *kind = kinds[below(seed, sizeof kinds / sizeof *kinds)];
    snprintf(entity.name, sizeof entity.name, "%s_%d", kind, (int)below(seed, 10000));
    entity.state = below(seed, 6);
    entity.hp = below(seed, 1000);
    for (size_t i = 0; i < 3; i++) {
        entity.pos[i] = i == 1 ? between(seed, 0, 200) : between(seed, -4000, 4000);
        entity.rot[i] = between(seed, 0, 360);
    }
    entity.active = below(seed, 10) > 0;
    entity.item_count = (size_t)below(seed, 9);
    entity.items = entity.item_count ? calloc(entity.item_count, sizeof(Stack)) : nullptr;
    for (size_t i = 0; i < entity.item_count; i++) {
        entity.items[i].item = 1000 + below(seed, 500);
        entity.items[i].count = 1 + below(seed, 99);
        entity.items[i].equipped = below(seed, 5) == 0;
    }
    return entity;
}

World world_create(size_t count) {
    World world = {calloc(count, sizeof(Entity)), count};
    uint64_t seed = 1;
    uint64_t id = 1000000;
    for (size_t i = 0; i < count; i++) {
        id += 1 + (uint64_t)below(&seed, 3);
        world.entities[i] = random_entity(&seed, id);
    }
    return world;
}

void world_destroy(World *world) { svs_free(world_value(world), nullptr); }

svs_value world_value(World *world) { return SVS_AS(World, world); }

bool world_equal(World *a, World *b) { return svs_equal(world_value(a), world_value(b)); }

void world_play(World *world, size_t count, uint64_t *seed, size_t *rows) {
    for (size_t i = 0; i < count; i++) {
        const size_t row =
            count == world->entity_count ? i : world_random(seed) % world->entity_count;
        Entity *entity = &world->entities[row];
        entity->pos[0] += between(seed, 1, 2);
        entity->hp = below(seed, 1000);
        if (rows) rows[i] = row;
    }
}

static void *duplicate(const void *bytes, size_t size, const svs_allocator *allocator) {
    if (size == 0) return nullptr;
    return memcpy(allocator ? allocator->allocate(allocator->context, size) : malloc(size), bytes,
                  size);
}

World world_copy(const World *world, const svs_allocator *allocator) {
    World copy = *world;
    copy.entities = duplicate(world->entities, world->entity_count * sizeof(Entity), allocator);
    for (size_t i = 0; i < copy.entity_count; i++) {
        Entity *entity = &copy.entities[i];
        entity->items = duplicate(entity->items, entity->item_count * sizeof(Stack), allocator);
    }
    return copy;
}
