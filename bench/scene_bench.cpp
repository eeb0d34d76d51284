// Scenes beside a protobuf map keyed by name. Both sides go from the game's objects to a durable
// file and back. savestone also writes its mirror and checksums, which the peer does without.
#include "harness.h"
#include "world.h"

#include <savestone/savestone.h>

#include <algorithm>
#include <fcntl.h>
#include <format>
#include <random>
#include <scene.pb.h>
#include <span>
#include <sys/mman.h>
#include <unistd.h>

struct Actor {
    int32_t state, hp;
    float pos[3], rot[3];
    bool active;
};

struct Bag {
    Stack *items;
    size_t item_count;
};

struct Thing : Actor, Bag {};

SVS_STRUCT(Stack, SVS_FIELD(item), SVS_FIELD(count), SVS_FIELD(equipped));
SVS_STRUCT(Actor, SVS_FIELD(state), SVS_FIELD(hp), SVS_FIELD(pos), SVS_FIELD(rot),
           SVS_FIELD(active));
SVS_STRUCT(Bag, SVS_LIST(items, item_count, Stack));

namespace {

struct Level {
    bool with_bags;
    std::vector<Thing> things;
    std::vector<std::string> paths;
    std::vector<size_t> order; ///< In which its objects register.

    Level(size_t count, bool bags) : with_bags(bags), things(count) {
        World world = world_create(count);
        for (size_t i = 0; i < count; i++) {
            Entity &entity = world.entities[i];
            things[i] = {{entity.state, entity.hp, {}, {}, entity.active}, {}};
            std::ranges::copy(entity.pos, things[i].pos);
            std::ranges::copy(entity.rot, things[i].rot);
            if (bags) std::swap(things[i].items, entity.items);
            if (bags) std::swap(things[i].item_count, entity.item_count);
            paths.push_back(std::format("zone{}/{}_{}", i / 500, entity.name, i));
            order.push_back(i);
        }
        world_destroy(&world);
    }
    Level(const Level &) = delete;
    Level &operator=(const Level &) = delete;
    ~Level() { wipe(); }

    void move_one_in(size_t stride) {
        for (size_t i = 0; i < things.size(); i += stride) things[i].pos[0] += 0.25F;
    }

    void wipe() {
        for (Thing &thing : things) {
            free(thing.items);
            thing = {};
        }
    }

    double digest() const {
        double sum = 0;
        for (const Thing &thing : things) {
            sum = (sum * 0.99999) + thing.hp + thing.pos[0] + thing.rot[2] + thing.active;
            for (const Stack &stack : std::span(thing.items, thing.item_count)) sum += stack.item;
        }
        return sum;
    }
};

// ---- savestone ----------------------------------------------------------------------------------

struct Session {
    svs_store *store;
    svs_slot *slot;
    svs_scene *scene = nullptr;

    explicit Session(const std::string &name) {
        svs_store_options options = {};
        options.folder = bench_folder();
        store = svs_store_open(&options, &bench_error);
        slot = store ? svs_slot_open(store, name.c_str(), &bench_error) : nullptr;
        bench_require(slot != nullptr, bench_error.message);
    }
    Session(const Session &) = delete;
    Session &operator=(const Session &) = delete;
    ~Session() {
        svs_store_close(store);
        svs_scene_close(scene, nullptr);
    }

    /// Registers `group` objects with each call.
    void enter(const std::string &name, Level &level, size_t group = 1) {
        BENCH_OK(svs_scene_close(scene, &bench_error));
        scene = svs_scene_open(slot, name.c_str(), nullptr, &bench_error);
        std::vector<svs_component> components(2 * group);
        std::vector<svs_object_options> objects(group);
        std::vector<svs_registration> found(group);
        for (size_t i = 0; i < group; i++) {
            components[2 * i].name = "actor";
            components[(2 * i) + 1].name = "bag";
            objects[i].components = &components[2 * i];
            objects[i].component_count = level.with_bags ? 2 : 1;
        }
        for (size_t first = 0; first < level.order.size(); first += group) {
            const size_t count = std::min(group, level.order.size() - first);
            for (size_t i = 0; i < count; i++) {
                Thing *thing = &level.things[level.order[first + i]];
                components[2 * i].value = SVS_AS(Actor, static_cast<Actor *>(thing));
                components[(2 * i) + 1].value = SVS_AS(Bag, static_cast<Bag *>(thing));
                objects[i].path = level.paths[level.order[first + i]].c_str();
            }
            BENCH_OK(group == 1
                         ? svs_scene_register(scene, objects.data(), found.data(), &bench_error)
                         : svs_scene_register_all(scene, objects.data(), count, found.data(),
                                                  &bench_error));
        }
        BENCH_OK(svs_scene_restore(scene, 0, nullptr, &bench_error));
    }

    void save() const { BENCH_OK(svs_save(slot, nullptr, &bench_error)); }
};

// ---- protobuf -----------------------------------------------------------------------------------

class Peer {
    std::string path = std::string(bench_folder()) + "/scene.pb";
    std::string bytes;
    std::vector<char> block = std::vector<char>(96 << 20); // The arena's memory, kept warm.

    void write_file() const {
        const std::string temporary = path + ".tmp";
        const int file = open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0644);
        const int folder = open(bench_folder(), O_RDONLY);
        bench_require(write(file, bytes.data(), bytes.size()) == std::ssize(bytes) &&
                          fdatasync(file) == 0 && rename(temporary.c_str(), path.c_str()) == 0 &&
                          fsync(folder) == 0,
                      "cannot write protobuf's file");
        close(file);
        close(folder);
    }

    static void fill(scene_peer::Actor &actor, const Thing &thing) {
        actor.set_state(thing.state);
        actor.set_hp(thing.hp);
        actor.set_x(thing.pos[0]);
        actor.set_y(thing.pos[1]);
        actor.set_z(thing.pos[2]);
        actor.set_pitch(thing.rot[0]);
        actor.set_yaw(thing.rot[1]);
        actor.set_roll(thing.rot[2]);
        actor.set_active(thing.active);
        for (const Stack &stack : std::span(thing.items, thing.item_count)) {
            scene_peer::Item *item = actor.add_items();
            item->set_item(stack.item);
            item->set_count(stack.count);
            item->set_equipped(stack.equipped);
        }
    }

    static void apply(const scene_peer::Actor &actor, Thing &thing) {
        thing.state = actor.state();
        thing.hp = actor.hp();
        std::ranges::copy(std::array{actor.x(), actor.y(), actor.z()}, thing.pos);
        std::ranges::copy(std::array{actor.pitch(), actor.yaw(), actor.roll()}, thing.rot);
        thing.active = actor.active();
        if (actor.items().empty()) return;
        thing.items = static_cast<Stack *>(malloc(sizeof(Stack) * actor.items().size()));
        for (const scene_peer::Item &item : actor.items()) {
            thing.items[thing.item_count++] = {item.item(), item.count(), item.equipped()};
        }
    }

public:
    void save(Level &level) {
        google::protobuf::Arena arena(block.data(), block.size());
        auto *scene = google::protobuf::Arena::CreateMessage<scene_peer::Scene>(&arena);
        auto &actors = *scene->mutable_actors();
        for (const size_t i : level.order) fill(actors[level.paths[i]], level.things[i]);
        bench_require(scene->SerializeToString(&bytes), "protobuf cannot write the scene");
        write_file();
    }

    void restore(Level &level) {
        const int file = open(path.c_str(), O_RDONLY);
        const auto size = static_cast<size_t>(lseek(file, 0, SEEK_END));
        void *mapped = mmap(nullptr, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
        google::protobuf::Arena arena(block.data(), block.size());
        auto *scene = google::protobuf::Arena::CreateMessage<scene_peer::Scene>(&arena);
        bench_require(scene->ParseFromArray(mapped, static_cast<int>(size)),
                      "protobuf cannot read the scene");
        for (const size_t i : level.order)
            apply(scene->actors().at(level.paths[i]), level.things[i]);
        munmap(mapped, size);
        close(file);
    }
};

// ---- The cases ----------------------------------------------------------------------------------

void time_saves(const std::string &size, Level &level, Peer &peer) {
    for (const size_t stride : {1, 100}) {
        const std::string name = "scene.save." + size + (stride == 1 ? "" : ".1pct");
        if (!bench_wanted(name.c_str())) continue;
        Session session(name);
        session.enter("level", level);
        session.save();
        const double ours = bench_median_ms([&] {
            level.move_one_in(stride);
            session.save();
        });
        const double theirs = bench_median_ms([&] {
            level.move_one_in(stride);
            peer.save(level);
        });
        bench_report(name.c_str(), "ms", ours, "protobuf map", theirs);
    }
}

template <class Restore> double median_restore_ms(Level &level, Restore restore) {
    const double before = level.digest();
    double samples[11];
    for (double &sample : samples) {
        level.wipe();
        sample = restore(bench_now_ms());
        bench_require(level.digest() == before, "the scene came back different");
    }
    return bench_median(samples, std::size(samples));
}

// Each restore starts from the files, and ends when every object holds its state.
void time_restores(const std::string &size, Level &level, Peer &peer) {
    for (const std::string kind : {"", ".shuffled", ".shuffled.batched"}) {
        const std::string name = std::format("scene.restore.{}{}", size, kind);
        if (!bench_wanted(name.c_str())) continue;
        std::ranges::sort(level.order);
        {
            Session session(name);
            session.enter("level", level);
            session.save();
        }
        peer.save(level);
        if (!kind.empty()) std::ranges::shuffle(level.order, std::mt19937(1));
        const double ours = median_restore_ms(level, [&](double start) {
            Session session(name);
            session.enter("level", level, kind.ends_with("batched") ? 128 : 1);
            return bench_now_ms() - start;
        });
        const double theirs = median_restore_ms(level, [&](double start) {
            peer.restore(level);
            return bench_now_ms() - start;
        });
        bench_report(name.c_str(), "ms", ours, "protobuf map", theirs);
    }
}

// The two slots take turns, so that the disk's moods fall on both alike.
void time_save_among_others() {
    Level level(1000, true);
    Session sessions[2] = {Session("among 500"), Session("among 1")};
    for (int i = 0; i <= 500; i++) sessions[0].enter(std::format("level {}", i), level);
    for (int i = 0; i <= 1; i++) sessions[1].enter(std::format("level {}", i), level);
    double samples[2][201];
    for (size_t round = 0; round < std::size(samples[0]); round++) {
        level.move_one_in(10);
        for (const size_t side : {round % 2, 1 - (round % 2)}) {
            const double start = bench_now_ms();
            sessions[side].save();
            samples[side][round] = bench_now_ms() - start;
        }
    }
    bench_report("scene.save.among500", "ms", bench_median(samples[0], std::size(samples[0])),
                 "ours, 1 other scene", bench_median(samples[1], std::size(samples[1])));
}

} // namespace

int main(int argc, char **argv) {
    bench_start(argc, argv);
    if (!bench_wanted("scene.")) return 0;
    Peer peer;
    const struct {
        const char *name;
        size_t count;
        bool with_bags;
    } sizes[] = {{"100k", 100'000, false}, {"100k.bags", 100'000, true}, {"300", 300, true}};
    for (const auto &size : sizes) {
        Level level(size.count, size.with_bags);
        time_saves(size.name, level, peer);
        time_restores(size.name, level, peer);
    }
    if (bench_wanted("scene.save.among500")) time_save_among_others();
}
