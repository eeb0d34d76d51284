// The codec on shapes other than the world's. With no peer that has all of them, each is set beside
// a deep copy, and beside a tenth of itself to show that time grows in proportion.
#include "harness.h"
#include "world.h"

#include <malloc.h>
#include <savestone/savestone.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Node {
    int32_t id;
    struct Node *children;
    size_t child_count;
} Node;

typedef enum { WAIT, WALK, SAY } OrderKind;
typedef struct {
    OrderKind kind;
    union {
        float to[2];
        char words[16];
    } as;
    int32_t target, delay;
    bool has_target, has_delay;
} Order;

typedef struct {
    uint16_t *tiles;
    svs_string *lines;
    Node *nodes;
    Order *orders;
    uint8_t *blob;
    size_t tile_count, line_count, node_count, order_count, blob_size;
} Shapes;

SVS_DECLARE(Node);
SVS_STRUCT(Node, SVS_FIELD(id), SVS_LIST(children, child_count, Node));
SVS_STRUCT(Order,
           SVS_UNION(order, kind,
                     (SVS_EMPTY_CASE(WAIT), SVS_CASE(WALK, SVS_FIELD(as.to)),
                      SVS_CASE(SAY, SVS_FIELD(as.words)))),
           SVS_OPTIONAL_IF(target, has_target, int32_t),
           SVS_OPTIONAL_IF(delay, has_delay, int32_t));
SVS_STRUCT(Shapes, SVS_LIST(tiles, tile_count, uint16_t), SVS_LIST(lines, line_count, svs_string),
           SVS_LIST(nodes, node_count, Node), SVS_LIST(orders, order_count, Order),
           SVS_BYTES(blob, blob_size));

static uint64_t seed = 1;

static size_t below(size_t bound) { return world_random(&seed) % bound; }

static Shapes make_tiles(size_t count) {
    Shapes shapes = {.tiles = calloc(count, sizeof *shapes.tiles), .tile_count = count};
    for (size_t i = 1; i < count; i++) {
        shapes.tiles[i] = below(24) ? shapes.tiles[i - 1] : (uint16_t)below(300);
    }
    return shapes;
}

static Shapes make_dialogue(size_t count) {
    Shapes shapes = {.lines = (char **)calloc(count, sizeof *shapes.lines), .line_count = count};
    for (size_t i = 0; i < count; i++) {
        const size_t size = 40 + below(600);
        shapes.lines[i] = calloc(size + 1, 1);
        for (size_t k = 0; k < size; k++) shapes.lines[i][k] = " etaoinshr"[below(10)];
    }
    return shapes;
}

static void grow_tree(Node *node, size_t count) {
    node->id = (int32_t)below(100000);
    if (count < 3) return;
    node->children = calloc(2, sizeof *node);
    node->child_count = 2;
    const size_t left = 1 + below(count - 2);
    grow_tree(&node->children[0], left);
    grow_tree(&node->children[1], count - 1 - left);
}

static Shapes make_tree(size_t count) {
    const Shapes shapes = {.nodes = calloc(1, sizeof(Node)), .node_count = 1};
    grow_tree(shapes.nodes, count);
    return shapes;
}

static Shapes make_orders(size_t count) {
    const Shapes shapes = {.orders = calloc(count, sizeof(Order)), .order_count = count};
    for (size_t i = 0; i < count; i++) {
        Order *order = &shapes.orders[i];
        *order = (Order){(OrderKind)below(3), {},       (int32_t)below(5000),
                         (int32_t)below(60),  below(2), below(4) == 0};
        if (order->kind == WALK) order->as.to[0] = order->as.to[1] = (float)below(9000) / 7;
        if (order->kind == SAY) snprintf(order->as.words, 16, "line %zu", below(40));
    }
    return shapes;
}

static Shapes make_blob(size_t size) {
    const Shapes shapes = {.blob = malloc(size), .blob_size = size};
    for (size_t i = 0; i < size; i++) shapes.blob[i] = (uint8_t)world_random(&seed);
    return shapes;
}

typedef struct {
    Shapes shapes, loaded;
    svs_buffer bytes;
    svs_arena *arena;
} Trial;

static svs_read_options into_arena(Trial *t) {
    svs_arena_reset(t->arena);
    return (svs_read_options){.allocator = svs_arena_allocator(t->arena)};
}

static void encode(void *trial) {
    Trial *t = trial;
    BENCH_OK(svs_to_bytes(SVS_AS(Shapes, &t->shapes), nullptr, &t->bytes, &bench_error));
}

static void decode(void *trial) {
    Trial *t = trial;
    const svs_read_options options = into_arena(t);
    const svs_span bytes = {t->bytes.data, t->bytes.size};
    BENCH_OK(svs_from_bytes(bytes, SVS_AS(Shapes, &t->loaded), &options, &bench_error));
}

static void copy(void *trial) {
    Trial *t = trial;
    const svs_read_options options = into_arena(t);
    BENCH_OK(
        svs_copy(SVS_AS(Shapes, &t->shapes), SVS_AS(Shapes, &t->loaded), &options, &bench_error));
}

typedef struct {
    double encode, decode, copy;
} Times;

static Times time_shapes(Shapes shapes) {
    Trial t = {.shapes = shapes, .arena = svs_arena_create(nullptr)};
    Times times = {.copy = bench_best_call_ms(copy, &t)};
    times.encode = bench_best_call_ms(encode, &t);
    times.decode = bench_best_call_ms(decode, &t);
    bench_require(svs_equal(SVS_AS(Shapes, &t.shapes), SVS_AS(Shapes, &t.loaded)),
                  "a decoded shape differs");
    svs_free(SVS_AS(Shapes, &t.shapes), nullptr);
    svs_buffer_free(&t.bytes);
    svs_arena_destroy(t.arena);
    return times;
}

static void compare_shape(const char *shape, Shapes (*make)(size_t), size_t size) {
    char name[64];
    const size_t stem = (size_t)snprintf(name, sizeof name, "shape.%s.", shape);
    if (!bench_wanted(name)) return;
    const Times tenth = time_shapes(make(size / 10));
    const Times full = time_shapes(make(size));
    snprintf(name + stem, sizeof name - stem, "encode");
    bench_report(name, "ms", full.encode, "svs_copy", full.copy);
    bench_report(name, "ms", full.encode, "ten times a tenth", 10 * tenth.encode);
    snprintf(name + stem, sizeof name - stem, "decode");
    bench_report(name, "ms", full.decode, "svs_copy", full.copy);
    bench_report(name, "ms", full.decode, "ten times a tenth", 10 * tenth.decode);
}

// ---- Memory for a save --------------------------------------------------------------------------

static atomic_size_t bytes_in_use;
static atomic_size_t most_in_use;

static void *allocate_counted([[maybe_unused]] void *context, size_t size) {
    void *block = malloc(size);
    const size_t in_use = bytes_in_use += malloc_usable_size(block);
    if (in_use > most_in_use) most_in_use = in_use;
    return block;
}

static void release_counted([[maybe_unused]] void *context, void *block) {
    bytes_in_use -= malloc_usable_size(block);
    free(block);
}

static void measure_memory(void) {
    if (!bench_wanted("memory.save.200k")) return;
    World world = world_create(200000);
    svs_buffer encoded = {};
    BENCH_OK(svs_to_bytes(world_value(&world), nullptr, &encoded, &bench_error));
    const svs_allocator counted = {.allocate = allocate_counted, .release = release_counted};
    const svs_store_options options = {.folder = bench_folder(), .allocator = &counted};
    svs_store *store = svs_store_open(&options, &bench_error);
    svs_slot *slot = store ? svs_slot_open(store, "world", &bench_error) : nullptr;
    bench_require(slot, bench_error.message);
    BENCH_OK(svs_put(slot, "world", world_value(&world), &bench_error));
    BENCH_OK(svs_save(slot, nullptr, &bench_error));
    const double allowed = (1.5 * (double)encoded.size) + (16.0 * (double)world.entity_count);
    bench_report("memory.save.200k", "MB", (double)most_in_use / 1e6, "1.5x encoded + 16 a row",
                 allowed / 1e6);
    svs_store_close(store);
    svs_buffer_free(&encoded);
    world_destroy(&world);
}

int main(int argc, char **argv) {
    bench_start(argc, argv);
    compare_shape("tiles", make_tiles, 4096 * 4096);
    compare_shape("dialogue", make_dialogue, 100000);
    compare_shape("tree", make_tree, 1000000);
    compare_shape("unions", make_orders, 1000000);
    compare_shape("blob", make_blob, 100000000);
    measure_memory();
}
