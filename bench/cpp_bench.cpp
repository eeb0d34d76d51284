// The world as C++ classes, with std::string and std::vector, beside the same world as C structs
// and beside cereal. Decoding makes a new world and frees the last one.
#include "harness.h"
#include "world.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <savestone/savestone.hpp>
#include <spanstream>

namespace game {

struct Stack {
    int32_t item, count;
    bool equipped;
    SVS_CLASS(Stack, item, count, equipped);
    void serialize(auto &archive) { archive(item, count, equipped); }
};

struct Entity {
    uint64_t id;
    std::string name;
    int32_t state, hp;
    std::array<float, 3> pos, rot;
    bool active;
    std::vector<Stack> items;
    SVS_CLASS(Entity, id, name, state, hp, pos, rot, active, items);
    void serialize(auto &archive) { archive(id, name, state, hp, pos, rot, active, items); }
};

struct World {
    std::vector<Entity> entities;
    SVS_CLASS(World, entities);
    void serialize(auto &archive) { archive(entities); }
};

} // namespace game

namespace {

void compare(const std::string &size, size_t count) {
    World in_c = world_create(count);
    game::World world;
    BENCH_OK(svs_copy(world_value(&in_c), svs::as(world), nullptr, &bench_error));

    svs::buffer bytes;
    svs::buffer c_bytes;
    std::string room(count * 256, '\0');
    const double encode = bench_best_ms([&] { svs::to_bytes(world, bytes).value(); });
    const std::string encoding = "cpp.encode." + size;
    bench_report(encoding.c_str(), "ms", encode, "savestone C", bench_best_ms([&] {
                     BENCH_OK(
                         svs_to_bytes(world_value(&in_c), nullptr, c_bytes.handle(), &bench_error));
                 }));
    bench_report(encoding.c_str(), "ms", encode, "cereal", bench_best_ms([&] {
                     std::ospanstream stream(room);
                     cereal::BinaryOutputArchive{stream}(world);
                 }));

    game::World loaded;
    const double decode =
        bench_best_ms([&] { loaded = svs::from_bytes<game::World>(bytes).value(); });
    bench_require(svs::equal(loaded, world), "a decoded world differs");
    const std::string decoding = "cpp.decode." + size;
    svs_read_options replace{};
    replace.replace = true;
    bench_report(decoding.c_str(), "ms", decode, "savestone C", bench_best_ms([&] {
                     BENCH_OK(svs_from_bytes({c_bytes.data(), c_bytes.size()}, world_value(&in_c),
                                             &replace, &bench_error));
                 }));
    bench_report(decoding.c_str(), "ms", decode, "cereal", bench_best_ms([&] {
                     std::ispanstream stream(room);
                     game::World fresh;
                     cereal::BinaryInputArchive{stream}(fresh);
                     loaded = std::move(fresh);
                 }));
    bench_require(svs::equal(loaded, world), "cereal's world differs");
    world_destroy(&in_c);
}

} // namespace

int main(int argc, char **argv) {
    bench_start(argc, argv);
    if (!bench_wanted("cpp.")) return 0;
    compare("small", 20);
    compare("200k", 200'000);
}
