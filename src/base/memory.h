// Allocation through an svs_allocator, which may be null or zeroed. Null means out of memory.
#pragma once

#include <savestone/base.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline size_t svs__min(size_t a, size_t b) { return a < b ? a : b; }
static inline size_t svs__max(size_t a, size_t b) { return a > b ? a : b; }

/// A copy of `allocator` to keep.
static inline svs_allocator svs__allocator_or_default(const svs_allocator *allocator) {
    return allocator ? *allocator : (svs_allocator){};
}

/// Whether blocks are never released one by one, so that one block may hold many lists.
static inline bool svs__frees_in_bulk(const svs_allocator *allocator) {
    return allocator && allocator->allocate && !allocator->release;
}

/// A size of zero still gives a block.
[[nodiscard]] void *svs__allocate(const svs_allocator *allocator, size_t size);
/// Also null if `count * size` overflows.
[[nodiscard]] void *svs__allocate_zeroed(const svs_allocator *allocator, size_t count, size_t size);
/// Moves the first `used` bytes of `block` to one of `size` bytes. On failure `block` stays valid.
[[nodiscard]] void *svs__reallocate(const svs_allocator *allocator, void *block, size_t used,
                                    size_t size);
void svs__release(const svs_allocator *allocator, const void *block);

/// A copy of `size` bytes, followed by a zero byte.
[[nodiscard]] char *svs__copy_bytes(const svs_allocator *allocator, const void *bytes, size_t size);
[[nodiscard]] char *svs__copy_string(const svs_allocator *allocator, const char *string);

/// A growing array; a zeroed one is empty. Free it with `svs__release(allocator, list.items)`.
#define LIST_OF(T)                                                                                 \
    struct {                                                                                       \
        T *items;                                                                                  \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/// Makes room for `extra` more items in a LIST_OF. False if out of memory.
#define LIST_RESERVE(allocator, list, extra)                                                       \
    svs__reserve_items(allocator, (void *)&(list)->items, &(list)->capacity, (list)->count, extra, \
                       sizeof(typeof(*(list)->items)))

/// Appends one item to a LIST_OF. False if out of memory.
#define LIST_PUSH(allocator, list, ...)                                                            \
    (((list)->count < (list)->capacity || LIST_RESERVE(allocator, list, 1)) &&                     \
     ((list)->items[(list)->count] = (__VA_ARGS__), ++(list)->count))

[[nodiscard]] bool svs__reserve_items(const svs_allocator *allocator, void *items_pointer,
                                      size_t *capacity, size_t count, size_t extra,
                                      size_t item_size);
