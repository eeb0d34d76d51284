#include "base/memory.h"

#include <stdckdint.h>

enum : size_t {
    ALIGNMENT = alignof(max_align_t),
    FIRST_BLOCK_SIZE = 4096,
    LARGEST_GROWTH = 16 << 20,
};

typedef struct arena_block {
    struct arena_block *next;
    size_t size;
    alignas(ALIGNMENT) char bytes[];
} arena_block;

struct svs_arena {
    svs_allocator allocator;
    svs_allocator parent;
    arena_block *used;  // Newest first.
    arena_block *spare; // Oldest first, so a repeated job finds each block where it needs it.
    char *next;
    size_t left;
    size_t growth;
};

static arena_block *take_spare(svs_arena *arena, size_t size) {
    while (arena->spare) {
        arena_block *block = arena->spare;
        arena->spare = block->next;
        if (block->size >= size) return block;
        svs__release(&arena->parent, block);
    }
    return nullptr;
}

static arena_block *new_block(svs_arena *arena, size_t size) {
    size = svs__max(size, arena->growth);
    size_t total;
    if (ckd_add(&total, size, sizeof(arena_block))) return nullptr;
    arena_block *block = svs__allocate(&arena->parent, total);
    if (!block) return nullptr;
    block->size = size;
    arena->growth = svs__min(arena->growth * 2, LARGEST_GROWTH);
    return block;
}

static void *allocate_from_next_block(svs_arena *arena, size_t size) {
    arena_block *block = take_spare(arena, size);
    if (!block) block = new_block(arena, size);
    if (!block) return nullptr;
    block->next = arena->used;
    arena->used = block;
    if (block->size - size >= arena->left) {
        arena->next = block->bytes + size;
        arena->left = block->size - size;
    }
    return block->bytes;
}

static void *arena_allocate(void *context, size_t size) {
    svs_arena *arena = context;
    if (ckd_add(&size, svs__max(size, 1), ALIGNMENT - 1)) return nullptr;
    size -= size % ALIGNMENT;
    if (size > arena->left) return allocate_from_next_block(arena, size);
    void *bytes = arena->next;
    arena->next += size;
    arena->left -= size;
    return bytes;
}

svs_arena *svs_arena_create(const svs_allocator *parent) {
    svs_arena *arena = svs__allocate(parent, sizeof *arena);
    if (!arena) return nullptr;
    *arena = (svs_arena){
        .allocator = {.allocate = arena_allocate, .context = arena},
        .parent = svs__allocator_or_default(parent),
        .growth = FIRST_BLOCK_SIZE,
    };
    return arena;
}

const svs_allocator *svs_arena_allocator(svs_arena *arena) { return &arena->allocator; }

void svs_arena_reset(svs_arena *arena) {
    while (arena->used) {
        arena_block *block = arena->used;
        arena->used = block->next;
        block->next = arena->spare;
        arena->spare = block;
    }
    arena->next = nullptr;
    arena->left = 0;
}

void svs_arena_destroy(svs_arena *arena) {
    if (!arena) return;
    svs_arena_reset(arena);
    (void)take_spare(arena, SIZE_MAX); // No block is that large, so all are released.
    const svs_allocator parent = arena->parent;
    svs__release(&parent, arena);
}
