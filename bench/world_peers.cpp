#include "world_peers.hpp"

#include "harness.h"
#include "world.pb.h"
#include "world_generated.h"

#include <algorithm>
#include <cereal/archives/binary.hpp>
#include <cstring>
#include <istream>
#include <memory>
#include <ostream>
#include <vector>

namespace {

template <class T> T *allocate(size_t count, const svs_allocator *allocator) {
    if (count == 0) return nullptr;
    const size_t size = count * sizeof(T);
    return static_cast<T *>(allocator ? allocator->allocate(allocator->context, size)
                                      : malloc(size));
}

void set_name(Entity &entity, const char *name, size_t size) {
    std::memset(entity.name, 0, sizeof entity.name);
    std::memcpy(entity.name, name, std::min(size, sizeof entity.name - 1));
}

// ---- protobuf, on an arena whose first block is large and reused --------------------------------

google::protobuf::ArenaOptions arena_options() {
    constexpr size_t size = 128 << 20;
    static const auto block = std::make_unique_for_overwrite<char[]>(size);
    google::protobuf::ArenaOptions options;
    options.initial_block = block.get();
    options.initial_block_size = size;
    return options;
}

std::string_view protobuf_encode(const World &world) {
    static std::string bytes;
    google::protobuf::Arena arena(arena_options());
    auto *message = google::protobuf::Arena::CreateMessage<pb::World>(&arena);
    message->mutable_entities()->Reserve(static_cast<int>(world.entity_count));
    for (size_t i = 0; i < world.entity_count; i++) {
        const Entity &from = world.entities[i];
        pb::Entity *to = message->add_entities();
        to->set_id(from.id);
        to->set_name(from.name);
        to->set_state(from.state);
        to->set_hp(from.hp);
        to->set_x(from.pos[0]);
        to->set_y(from.pos[1]);
        to->set_z(from.pos[2]);
        to->set_pitch(from.rot[0]);
        to->set_yaw(from.rot[1]);
        to->set_roll(from.rot[2]);
        to->set_active(from.active);
        to->mutable_items()->Reserve(static_cast<int>(from.item_count));
        for (size_t k = 0; k < from.item_count; k++) {
            pb::Stack *stack = to->add_items();
            stack->set_item(from.items[k].item);
            stack->set_count(from.items[k].count);
            stack->set_equipped(from.items[k].equipped);
        }
    }
    bench_require(message->SerializeToString(&bytes), "protobuf cannot encode");
    return bytes;
}

World protobuf_decode(std::string_view bytes, const svs_allocator *allocator) {
    google::protobuf::Arena arena(arena_options());
    auto *message = google::protobuf::Arena::CreateMessage<pb::World>(&arena);
    bench_require(message->ParseFromArray(bytes.data(), static_cast<int>(bytes.size())),
                  "protobuf cannot decode");
    const auto count = static_cast<size_t>(message->entities_size());
    const World world = {allocate<Entity>(count, allocator), count};
    Entity *to = world.entities;
    for (const pb::Entity &from : message->entities()) {
        const auto items = static_cast<size_t>(from.items_size());
        *to = {from.id(),
               {},
               from.state(),
               from.hp(),
               {from.x(), from.y(), from.z()},
               {from.pitch(), from.yaw(), from.roll()},
               from.active(),
               allocate<Stack>(items, allocator),
               items};
        set_name(*to, from.name().data(), from.name().size());
        Stack *stack = to++->items;
        for (const pb::Stack &item : from.items())
            *stack++ = {item.item(), item.count(), item.equipped()};
    }
    return world;
}

// ---- FlatBuffers, with a reused builder ---------------------------------------------------------

static_assert(sizeof(fb::Stack) == sizeof(Stack), "lists of stacks are copied whole");

std::string_view flatbuffers_encode(const World &world) {
    static flatbuffers::FlatBufferBuilder builder;
    static std::vector<flatbuffers::Offset<fb::Entity>> offsets;
    builder.Clear();
    offsets.clear();
    for (size_t i = 0; i < world.entity_count; i++) {
        const Entity &from = world.entities[i];
        const auto name = builder.CreateString(from.name);
        const auto items = builder.CreateVectorOfStructs(
            reinterpret_cast<const fb::Stack *>(from.items), from.item_count);
        const fb::Vec3 pos(from.pos[0], from.pos[1], from.pos[2]);
        const fb::Vec3 rot(from.rot[0], from.rot[1], from.rot[2]);
        offsets.push_back(fb::CreateEntity(builder, from.id, name, from.state, from.hp, &pos, &rot,
                                           from.active, items));
    }
    builder.Finish(fb::CreateWorld(builder, builder.CreateVector(offsets)));
    return {reinterpret_cast<const char *>(builder.GetBufferPointer()), builder.GetSize()};
}

World flatbuffers_decode(std::string_view bytes, const svs_allocator *allocator) {
    flatbuffers::Verifier verifier(reinterpret_cast<const uint8_t *>(bytes.data()), bytes.size(),
                                   64, 100'000'000);
    bench_require(fb::VerifyWorldBuffer(verifier), "FlatBuffers cannot verify");
    const auto *entities = fb::GetWorld(bytes.data())->entities();
    const World world = {allocate<Entity>(entities->size(), allocator), entities->size()};
    Entity *to = world.entities;
    for (const fb::Entity *from : *entities) {
        const size_t items = from->items()->size();
        const fb::Vec3 &pos = *from->pos();
        const fb::Vec3 &rot = *from->rot();
        *to = {from->id(),
               {},
               from->state(),
               from->hp(),
               {pos.x(), pos.y(), pos.z()},
               {rot.x(), rot.y(), rot.z()},
               from->active(),
               allocate<Stack>(items, allocator),
               items};
        set_name(*to, from->name()->data(), from->name()->size());
        if (items) std::memcpy(to->items, from->items()->Data(), items * sizeof(Stack));
        to++;
    }
    return world;
}

// ---- cereal's binary archive, on memory that is reused ------------------------------------------

struct MemoryStream : std::streambuf {
    MemoryStream(char *bytes, size_t size) {
        setg(bytes, bytes, bytes + size);
        setp(bytes, bytes + size);
    }
    std::string_view written() const { return {pbase(), pptr()}; }
};

template <class Archive, class E> void cereal_fields(Archive &archive, E &entity) {
    archive(entity.id, entity.state, entity.hp, entity.pos, entity.rot, entity.active,
            entity.item_count);
}

std::string_view cereal_encode(const World &world) {
    static std::vector<char> bytes;
    bytes.resize(std::max(bytes.size(), 256 * (world.entity_count + 1)));
    MemoryStream memory(bytes.data(), bytes.size());
    std::ostream stream(&memory);
    cereal::BinaryOutputArchive archive(stream);
    archive(world.entity_count);
    for (size_t i = 0; i < world.entity_count; i++) {
        const Entity &from = world.entities[i];
        const auto size = static_cast<uint8_t>(std::strlen(from.name));
        archive(size, cereal::binary_data(+from.name, size));
        cereal_fields(archive, from);
        archive(cereal::binary_data(from.items, from.item_count * sizeof(Stack)));
    }
    return memory.written();
}

World cereal_decode(std::string_view bytes, const svs_allocator *allocator) {
    MemoryStream memory(const_cast<char *>(bytes.data()), bytes.size());
    std::istream stream(&memory);
    cereal::BinaryInputArchive archive(stream);
    World world;
    archive(world.entity_count);
    world.entities = allocate<Entity>(world.entity_count, allocator);
    for (size_t i = 0; i < world.entity_count; i++) {
        Entity &to = world.entities[i];
        uint8_t size;
        archive(size);
        bench_require(size < sizeof to.name, "cereal read a bad name");
        std::memset(to.name, 0, sizeof to.name);
        archive(cereal::binary_data(+to.name, size));
        cereal_fields(archive, to);
        to.items = allocate<Stack>(to.item_count, allocator);
        archive(cereal::binary_data(to.items, to.item_count * sizeof(Stack)));
    }
    return world;
}

} // namespace

const WorldPeer protobuf_peer = {"protobuf", protobuf_encode, protobuf_decode};
const WorldPeer flatbuffers_peer = {"flatbuffers", flatbuffers_encode, flatbuffers_decode};
const WorldPeer cereal_peer = {"cereal", cereal_encode, cereal_decode};
