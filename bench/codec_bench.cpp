// From the game's structs to bytes and back. Every contender reuses its output buffer, and decodes
// into the same allocator.
#include "harness.h"
#include "world_peers.hpp"

#include <savestone/bytes.h>
#include <string>
#include <zstd.h>

namespace {

void compare_encoding(const std::string &name, World &world) {
    if (!bench_wanted(name.c_str())) return;
    svs_buffer bytes = {};
    const double ours = bench_best_ms(
        [&] { BENCH_OK(svs_to_bytes(world_value(&world), nullptr, &bytes, &bench_error)); });
    for (const WorldPeer *peer : world_peers) {
        bench_report(name.c_str(), "ms", ours, peer->name,
                     bench_best_ms([&] { peer->encode(world); }));
    }
    svs_buffer_free(&bytes);
}

/// With no arena, lists come from malloc, and freeing them is timed too.
void compare_decoding(const std::string &name, World &world, svs_arena *arena) {
    if (!bench_wanted(name.c_str())) return;
    const svs_allocator *allocator = arena ? svs_arena_allocator(arena) : nullptr;
    const auto measure = [&](auto decode) {
        World loaded = decode();
        bench_require(world_equal(&loaded, &world), "a decoded world differs");
        const double best = bench_best_ms([&] {
            if (arena) svs_arena_reset(arena);
            for (size_t i = 0; !arena && i < loaded.entity_count; i++)
                free(loaded.entities[i].items);
            if (!arena) free(loaded.entities);
            loaded = decode();
        });
        if (!arena) world_destroy(&loaded);
        return best;
    };
    svs_buffer bytes = {};
    BENCH_OK(svs_to_bytes(world_value(&world), nullptr, &bytes, &bench_error));
    svs_read_options options = {};
    options.allocator = allocator;
    const double ours = measure([&] {
        World loaded = {};
        BENCH_OK(
            svs_from_bytes({bytes.data, bytes.size}, world_value(&loaded), &options, &bench_error));
        return loaded;
    });
    for (const WorldPeer *peer : world_peers) {
        const std::string_view theirs = peer->encode(world);
        bench_report(name.c_str(), "ms", ours, peer->name,
                     measure([&] { return peer->decode(theirs, allocator); }));
    }
    svs_buffer_free(&bytes);
}

void compare_sizes(World &world) {
    if (!bench_wanted("size.200k")) return;
    const std::string_view message = protobuf_peer.encode(world);
    std::string packed(ZSTD_compressBound(message.size()), '\0');
    const size_t theirs =
        ZSTD_compress(packed.data(), packed.size(), message.data(), message.size(), 1);
    svs_buffer bytes = {};
    svs_bytes_options options = {};
    for (const char *name : {"size.200k", "size.200k.compressed"}) {
        BENCH_OK(svs_to_bytes(world_value(&world), &options, &bytes, &bench_error));
        bench_report(name, "MB", static_cast<double>(bytes.size) / 1e6, "protobuf+zstd1",
                     static_cast<double>(theirs) / 1e6);
        options.compression = 1;
    }
    svs_buffer_free(&bytes);
}

} // namespace

int main(int argc, char **argv) {
    bench_start(argc, argv);
    if (!bench_wanted("codec.") && !bench_wanted("size.")) return 0;
    svs_arena *arena = svs_arena_create(nullptr);
    for (const size_t thousands : {1, 200}) {
        World world = world_create(thousands * 1000);
        const std::string size = std::to_string(thousands) + "k";
        compare_encoding("codec.encode." + size, world);
        compare_decoding("codec.decode." + size, world, arena);
        compare_decoding("codec.decode_malloc." + size, world, nullptr);
        if (thousands == 200) compare_sizes(world);
        world_destroy(&world);
    }
    svs_arena_destroy(arena);
}
