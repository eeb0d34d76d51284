#include "base/memory.h"

#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __linux__
#include <sys/mman.h>
#include <unistd.h>
#endif

/// Touching fresh memory 4 KiB at a time costs a large load several times what decoding it does.
/// Linux has 2 MiB pages for the asking.
static void *on_huge_pages(void *block, [[maybe_unused]] size_t size) {
#ifdef __linux__
    if (block && size >= (4 << 20)) {
        // Whole pages around the block: advising only a part would split malloc's mapping, which
        // realloc could then no longer move without copying.
        const size_t before = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
        (void)madvise((char *)block - before, before + size, MADV_HUGEPAGE);
    }
#endif
    return block;
}

static bool is_default(const svs_allocator *allocator) {
    return !allocator || !allocator->allocate;
}

void *svs__allocate(const svs_allocator *allocator, size_t size) {
    if (size > PTRDIFF_MAX) return nullptr;
    size = svs__max(size, 1);
    if (is_default(allocator)) return on_huge_pages(malloc(size), size);
    return allocator->allocate(allocator->context, size);
}

void *svs__allocate_zeroed(const svs_allocator *allocator, size_t count, size_t size) {
    size_t total;
    if (ckd_mul(&total, count, size) || total > PTRDIFF_MAX) return nullptr;
    if (is_default(allocator)) return on_huge_pages(calloc(1, svs__max(total, 1)), total);
    void *block = svs__allocate(allocator, total);
    return block ? memset(block, 0, total) : nullptr;
}

void *svs__reallocate(const svs_allocator *allocator, void *block, size_t used, size_t size) {
    if (size > PTRDIFF_MAX) return nullptr;
    if (is_default(allocator)) return on_huge_pages(realloc(block, svs__max(size, 1)), size);
    void *moved = svs__allocate(allocator, size);
    if (!moved) return nullptr;
    if (block) memcpy(moved, block, svs__min(used, size));
    svs__release(allocator, block);
    return moved;
}

void svs__release(const svs_allocator *allocator, const void *block) {
    if (is_default(allocator)) {
        free((void *)block);
    } else if (block && allocator->release) {
        allocator->release(allocator->context, (void *)block);
    }
}

char *svs__copy_bytes(const svs_allocator *allocator, const void *bytes, size_t size) {
    char *copy = size < SIZE_MAX ? svs__allocate(allocator, size + 1) : nullptr;
    if (!copy) return nullptr;
    if (size) memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

char *svs__copy_string(const svs_allocator *allocator, const char *string) {
    return svs__copy_bytes(allocator, string, strlen(string));
}

bool svs__reserve_items(const svs_allocator *allocator, void *items_pointer, size_t *capacity,
                        size_t count, size_t extra, size_t item_size) {
    size_t needed;
    if (ckd_add(&needed, count, extra)) return false;
    if (needed <= *capacity) return true;
    const size_t grown = svs__max(needed, svs__max(8, *capacity * 2));
    size_t size;
    if (ckd_mul(&size, grown, item_size)) return false;
    void *items;
    memcpy((void *)&items, items_pointer, sizeof items);
    items = svs__reallocate(allocator, items, count * item_size, size);
    if (!items) return false;
    memcpy(items_pointer, (const void *)&items, sizeof items);
    *capacity = grown;
    return true;
}
