#include "random.h"

#include <stdlib.h>

typedef struct Box {
    struct Box *self;
    void *items;
    size_t count;
} Box;

typedef struct Pair {
    int32_t key, value;
} Pair;

static Box *box_at(const void *container) {
    Box *box = (Box *)container;
    assert_ptr_equal(box->self, box);
    return box;
}

static void box_construct(void *container) { *(Box *)container = (Box){.self = container}; }
static void box_destroy(void *container) { free(box_at(container)->items); }
static size_t box_count(const void *container) { return box_at(container)->count; }
static void *box_read(const void *container) { return box_at(container)->items; }

static void box_move(void *to, void *from) {
    box_destroy(to);
    *box_at(to) = (Box){to, box_at(from)->items, box_at(from)->count};
    box_construct(from);
}

size_t foreign_writes_until_failure;

static void *box_write(void *container, size_t count, size_t size) {
    if (count && foreign_writes_until_failure && --foreign_writes_until_failure == 0)
        return nullptr;
    box_destroy(container);
    *box_at(container) = (Box){container, calloc(count + 1, size), count};
    return box_at(container)->items;
}

static void *write_bytes(void *container, size_t count) { return box_write(container, count, 1); }
static void *write_numbers(void *container, size_t count) { return box_write(container, count, 4); }

static int compare_pairs(const void *a, const void *b) {
    const int32_t x = ((const Pair *)a)->key;
    const int32_t y = ((const Pair *)b)->key;
    return (x > y) - (x < y);
}

static void *list_pairs(const void *container) {
    const Box *box = box_at(container);
    void **addresses = (void **)calloc(box->count, sizeof *addresses);
    for (size_t i = 0; i < box->count; i++) addresses[i] = (Pair *)box->items + i;
    return (void *)addresses;
}

static void *lend_pairs(void *container, size_t count) {
    box_destroy(container);
    box_construct(container);
    return count ? calloc(count, sizeof(Pair)) : nullptr;
}

static bool take_pairs(void *container, void *elements, size_t count) {
    void *pairs = box_write(container, count, sizeof(Pair));
    if (pairs)
        qsort(memcpy(pairs, elements, count * sizeof(Pair)), count, sizeof(Pair), compare_pairs);
    free(elements);
    return pairs != nullptr;
}

// A box of boxes owns them.
static void shelf_destroy(void *container) {
    const Box *shelf = box_at(container);
    for (size_t i = 0; i < shelf->count; i++) box_destroy((Box *)shelf->items + i);
    box_destroy(container);
    box_construct(container);
}

static void shelf_move(void *to, void *from) {
    shelf_destroy(to);
    box_move(to, from);
}

static void *shelf_write(void *container, size_t count) {
    shelf_destroy(container);
    Box *boxes = box_write(container, count, sizeof(Box));
    for (size_t i = 0; boxes && i < count; i++) box_construct(&boxes[i]);
    return boxes;
}

static const svs_hooks shelf_hooks = {.construct = box_construct,
                                      .destroy = shelf_destroy,
                                      .move = shelf_move,
                                      .count = box_count,
                                      .read = box_read,
                                      .write = shelf_write};

const svs_type foreign_shelf_types[2] = {{.kind = SVS_LIST,
                                          .layout = SVS_FOREIGN,
                                          .size = sizeof(Box),
                                          .element = &foreign_string_type,
                                          .hooks = &shelf_hooks},
                                         {.kind = SVS_LIST,
                                          .layout = SVS_FOREIGN,
                                          .size = sizeof(Box),
                                          .element = &foreign_list_type,
                                          .hooks = &shelf_hooks}};

#define BOX_HOOKS(...)                                                                             \
    .layout = SVS_FOREIGN, .size = sizeof(Box), .hooks = &(const svs_hooks) {                      \
        .construct = box_construct, .destroy = box_destroy, .move = box_move, .count = box_count,  \
        __VA_ARGS__                                                                                \
    }

static const svs_type number_type = {.kind = SVS_I32, .size = 4};
static const svs_field pair_fields[] = {
    {.name = "key", .type = &number_type},
    {.name = "value", .type = &number_type, .offset = offsetof(Pair, value)}};
static const svs_type pair_type = {
    .kind = SVS_STRUCT, .size = sizeof(Pair), .fields = pair_fields, .field_count = 2};

const svs_type foreign_string_type = {.kind = SVS_STRING,
                                      BOX_HOOKS(.read = box_read, .write = write_bytes)};
const svs_type foreign_list_type = {
    .kind = SVS_LIST, .element = &number_type, BOX_HOOKS(.read = box_read, .write = write_numbers)};
const svs_type foreign_map_type = {
    .kind = SVS_MAP,
    .element = &pair_type,
    .key = "key",
    BOX_HOOKS(.read = list_pairs, .end_read = free, .write = lend_pairs, .end_write = take_pairs)};
