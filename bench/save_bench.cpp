// Durable saves and loads through the public API, with default settings: checksums, the mirror and
// five generations of history are on. The peers keep one copy and no history.
#include "harness.h"
#include "save_peers.hpp"

#include <algorithm>
#include <filesystem>
#include <format>
#include <fstream>
#include <malloc.h>
#include <print>
#include <savestone/savestone.h>

// The world as an earlier version of the game had it: in another order, and with narrower numbers.
struct OldStack {
    bool equipped;
    int16_t count, item;
};
struct OldEntity {
    int16_t hp;
    uint8_t state;
    uint64_t id;
    float rot[3], pos[3];
    char name[20];
    bool active;
    OldStack *items;
    size_t item_count;
};
struct OldWorld {
    OldEntity *entities;
    size_t entity_count;
};
SVS_STRUCT(OldStack, SVS_FIELD(equipped), SVS_FIELD(count), SVS_FIELD(item));
SVS_STRUCT(OldEntity, SVS_FIELD(hp), SVS_FIELD(state), SVS_FIELD(id), SVS_FIELD(rot),
           SVS_FIELD(pos), SVS_FIELD(name), SVS_FIELD(active),
           SVS_LIST(items, item_count, OldStack));
SVS_STRUCT(OldWorld, SVS_LIST(entities, entity_count, OldEntity));

namespace {

constexpr size_t large = 200'000, one_percent = large / 100;
constexpr const char *all_peers[] = {"protobuf", "flatbuffers", "sqlite", "lmdb"};
constexpr const char *databases[] = {"sqlite", "lmdb"};

struct Ours : Settings {
    svs_store *store;
    svs_slot *slot;

    explicit Ours(const std::string &folder, const std::string &name = "slot") {
        svs_store_options options = {};
        options.folder = folder.c_str();
        store = svs_store_open(&options, &bench_error);
        slot = svs_slot_open(store, name.c_str(), &bench_error);
        bench_require(slot, bench_error.message);
    }
    ~Ours() override { svs_store_close(store); }

    void put(svs_value value) const { BENCH_OK(svs_put(slot, "world", value, &bench_error)); }
    void commit() const { BENCH_OK(svs_save(slot, nullptr, &bench_error)); }
    void save(World &world) override {
        put(world_value(&world));
        commit();
    }

    World load(const svs_allocator *allocator) override {
        World world = {};
        svs_read_options options = {};
        options.allocator = allocator;
        BENCH_OK(svs_get_with(slot, "world", world_value(&world), &options, &bench_error));
        return world;
    }

    void save_numbers(const std::vector<std::string> &keys, int64_t first) override {
        for (const std::string &key : keys)
            BENCH_OK(svs_put_int(slot, key.c_str(), first++, &bench_error));
        commit();
    }

    int64_t load_numbers(const std::vector<std::string> &keys) override {
        int64_t sum = 0, number = 0;
        for (const std::string &key : keys) {
            BENCH_OK(svs_get_int(slot, key.c_str(), &number, &bench_error));
            sum += number;
        }
        return sum;
    }
};

std::unique_ptr<Settings> open_settings(const std::string &who, const std::string &folder) {
    if (who == "ours") return std::make_unique<Ours>(folder);
    return who == "sqlite" ? open_sqlite(folder) : open_lmdb(folder);
}

std::unique_ptr<Keeper> open_keeper(const std::string &who, const std::string &folder) {
    if (who == "protobuf" || who == "flatbuffers") return open_file_keeper(who, folder);
    return open_settings(who, folder);
}

std::string empty_folder() {
    const std::string folder = std::string(bench_folder()) + "/saves";
    std::filesystem::remove_all(folder);
    std::filesystem::create_directory(folder);
    return folder;
}

double time_ms(auto run) {
    const double start = bench_now_ms();
    run();
    return bench_now_ms() - start;
}

double median_of(size_t count, auto sample) {
    std::vector<double> samples(count);
    std::ranges::generate(samples, sample);
    return bench_median(samples.data(), count);
}

void compare(const char *name, const auto &peers, auto measure) {
    if (!bench_wanted(name)) return;
    const double ours = measure("ours");
    for (const char *peer : peers) bench_report(name, "ms", ours, peer, measure(peer));
}

void require_stored(const std::string &who, const std::string &folder, World &world) {
    World loaded = open_keeper(who, folder)->load(nullptr);
    bench_require(world_equal(&loaded, &world), "a saved world differs");
    world_destroy(&loaded);
}

// ---- Saving -------------------------------------------------------------------------------------

/// Every entity changes between two saves.
double full_save_ms(const std::string &who, World &world, size_t count) {
    const std::string folder = empty_folder();
    auto keeper = open_keeper(who, folder);
    uint64_t seed = 1;
    const double median = median_of(count, [&] {
        world_play(&world, world.entity_count, &seed, nullptr);
        return time_ms([&] { keeper->save(world); });
    });
    keeper.reset();
    require_stored(who, folder, world);
    return median;
}

double megabytes_written() {
    std::ifstream io("/proc/self/io");
    std::string label;
    double bytes = 0;
    while (io >> label >> bytes && label != "wchar:") {
    }
    return bytes / 1e6;
}

struct Cost {
    double ms, megabytes;
};

/// The mean of 100 saves. The databases are told which rows changed, and we are not.
Cost delta_saves(const std::string &who, const std::string &folder, World &world) {
    constexpr int saves = 100;
    const auto keeper = open_keeper(who, folder);
    keeper->save(world);
    uint64_t seed = 2;
    std::vector<size_t> rows(one_percent);
    const double written = megabytes_written();
    double ms = 0;
    for (int i = 0; i < saves; i++) {
        world_play(&world, rows.size(), &seed, rows.data());
        std::ranges::sort(rows);
        ms += time_ms([&] { keeper->save_rows(world, rows); });
    }
    return {ms / saves, (megabytes_written() - written) / saves};
}

void compare_deltas(World &world) {
    if (!bench_wanted("save.delta.200k")) return;
    const auto measure = [&](const char *who) {
        const std::string folder = empty_folder();
        const Cost cost = delta_saves(who, folder, world);
        require_stored(who, folder, world);
        return cost;
    };
    const Cost ours = measure("ours");
    for (const char *peer : databases) {
        const Cost theirs = measure(peer);
        bench_report("save.delta.200k", "ms", ours.ms, peer, theirs.ms);
        bench_report("save.delta.200k.bytes", "MB", ours.megabytes, peer, theirs.megabytes);
    }
}

double status_megabytes(std::string_view wanted) {
    std::ifstream status("/proc/self/status");
    std::string label;
    double kibibytes = 0;
    while (status >> label && label != wanted) {
    }
    status >> kibibytes;
    return kibibytes * 1024 / 1e6;
}

/// What the new process does: the most that its resident memory grows in any of 15 full saves,
/// which include the first and a compaction.
int save_and_print(const std::string &folder) {
    World world = world_create(large);
    Ours ours(folder);
    uint64_t seed = 5;
    double most = 0;
    for (int i = 0; i < 15; i++) {
        world_play(&world, large, &seed, nullptr);
        malloc_trim(0);
        std::ofstream("/proc/self/clear_refs") << "5"; // Resets the peak.
        const double before = status_megabytes("VmRSS:");
        ours.save(world);
        most = std::max(most, status_megabytes("VmHWM:") - before);
    }
    std::println("{}", most);
    return 0;
}

double number_from_new_process(const std::string &arguments) {
    const std::string command =
        std::format("'{}' {}", std::filesystem::read_symlink("/proc/self/exe").string(), arguments);
    FILE *child = popen(command.c_str(), "r"); // NOLINT(bugprone-command-processor): ourselves
    char line[64] = "";
    bench_require(child && fgets(line, sizeof line, child) && pclose(child) == 0,
                  "the new process failed");
    return std::stod(line);
}

void compare_memory() {
    if (!bench_wanted("save.memory.200k")) return;
    const std::string folder = empty_folder();
    const double grown = number_from_new_process(std::format("--save '{}'", folder));
    const double encoded = static_cast<double>(svs_entry_size(Ours(folder).slot, "world"));
    bench_report("save.memory.200k", "MB", grown, "1.5x encoded + 16 B a row",
                 ((1.5 * encoded) + (16 * large)) / 1e6);
}

/// The game thread's time for a background save, beside the copy that any such save needs.
void compare_stall(const char *name, World &world, size_t changed) {
    if (!bench_wanted(name)) return;
    Ours ours(empty_folder());
    ours.save(world);
    uint64_t seed = 3;
    const double stall = median_of(21, [&] {
        world_play(&world, changed, &seed, nullptr);
        const double ms = time_ms([&] {
            ours.put(world_value(&world));
            BENCH_OK(svs_save_async(ours.slot, nullptr, &bench_error));
        });
        BENCH_OK(svs_store_flush(ours.store, &bench_error));
        return ms;
    });
    bench_report(name, "ms", stall, "deep copy, malloc", median_of(21, [&] {
                     World copy;
                     const double ms = time_ms([&] { copy = world_copy(&world, nullptr); });
                     world_destroy(&copy);
                     return ms;
                 }));
    svs_arena *arena = svs_arena_create(nullptr);
    bench_report(name, "ms", stall, "deep copy, warm arena", median_of(21, [&] {
                     svs_arena_reset(arena);
                     return time_ms([&] { world_copy(&world, svs_arena_allocator(arena)); });
                 }));
    svs_arena_destroy(arena);
}

// ---- Loading ------------------------------------------------------------------------------------

/// What the new process does: from nothing to the game's structs, in an arena.
int load_and_print(const std::string &who, const std::string &folder) {
    const double start = bench_now_ms();
    svs_arena *arena = svs_arena_create(nullptr);
    const auto keeper = open_keeper(who, folder);
    const World world = keeper->load(svs_arena_allocator(arena));
    std::println("{}", bench_now_ms() - start);
    return world.entity_count == large ? 0 : 1;
}

double load_ms(const std::string &who, const std::string &folder, World &world) {
    require_stored(who, folder, world);
    const std::string arguments = std::format("--load {} '{}'", who, folder);
    return median_of(9, [&] { return number_from_new_process(arguments); });
}

void compare_loads(World &world) {
    if (!bench_wanted("load.200k")) return;
    const auto after_one_save = [&](const std::string &who) {
        const std::string folder = empty_folder();
        open_keeper(who, folder)->save(world);
        return load_ms(who, folder, world);
    };
    compare("load.200k", all_peers, after_one_save);
    const double fresh = after_one_save("ours");

    std::string folder = empty_folder();
    delta_saves("ours", folder, world);
    bench_report("load.200k.after_100_deltas", "ms", load_ms("ours", folder, world),
                 "ours, after one save", fresh);

    folder = empty_folder();
    uint64_t seed = 4;
    for (int i = 0; i < 10; i++) {
        world_play(&world, large, &seed, nullptr);
        Ours(folder).save(world);
    }
    bench_report("load.200k.after_10_full", "ms", load_ms("ours", folder, world),
                 "ours, after one save", fresh);

    folder = empty_folder();
    OldWorld old = {};
    BENCH_OK(svs_copy(world_value(&world), SVS_AS(OldWorld, &old), nullptr, &bench_error));
    if (const Ours ours(folder); true) {
        ours.put(SVS_AS(OldWorld, &old));
        ours.commit();
    }
    svs_free(SVS_AS(OldWorld, &old), nullptr);
    bench_report("load.200k.older_schema", "ms", load_ms("ours", folder, world),
                 "ours, after one save", fresh);
}

// ---- Many slots, and many entries ---------------------------------------------------------------

double list_100_ms(size_t entities) {
    const std::string folder = empty_folder();
    World world = world_create(entities);
    for (int i = 1; i < 100; i++) Ours(folder, std::to_string(i)).save(world);
    Ours ours(folder);
    ours.save(world);
    world_destroy(&world);
    return bench_best_ms([&] {
        svs_saves *saves = nullptr;
        BENCH_OK(svs_store_list(ours.store, &saves, &bench_error));
        bench_require(saves->count == 100, "a slot is missing from the list");
        svs_saves_free(saves);
    });
}

void compare_tiny_entries() {
    constexpr int64_t count = 10'000;
    std::vector<std::string> keys;
    keys.reserve(count);
    for (int i = 0; i < count; i++) keys.push_back(std::format("quest/{}/stage", i));
    compare("save.tiny.10k", databases, [&](const char *who) {
        const auto settings = open_settings(who, empty_folder());
        int64_t first = 0;
        return bench_median_ms([&] { settings->save_numbers(keys, ++first); });
    });
    compare("load.tiny.10k", databases, [&](const char *who) {
        const std::string folder = empty_folder();
        open_settings(who, folder)->save_numbers(keys, 1);
        return bench_median_ms([&] {
            const int64_t sum = open_settings(who, folder)->load_numbers(keys);
            bench_require(sum == count * (count + 1) / 2, "the loaded numbers differ");
        });
    });
}

} // namespace

int main(int argc, char **argv) {
    if (argc == 4 && std::string_view(argv[1]) == "--load") return load_and_print(argv[2], argv[3]);
    if (argc == 3 && std::string_view(argv[1]) == "--save") return save_and_print(argv[2]);
    bench_start(argc, argv);
    if (std::ranges::none_of(std::array{"save.", "load.", "stall.", "list."}, bench_wanted))
        return 0;

    World world = world_create(large), profile = world_create(25);
    compare("save.full.200k", all_peers,
            [&](const char *who) { return full_save_ms(who, world, 15); });
    compare_deltas(world);
    compare_memory();
    compare("save.small", std::array{"protobuf", "sqlite", "lmdb"},
            [&](const char *who) { return full_save_ms(who, profile, 301); });
    compare_stall("stall.200k", world, one_percent);
    compare_stall("stall.200k.all_changed", world, large);
    compare_loads(world);
    compare_tiny_entries();
    if (bench_wanted("list.100"))
        bench_report("list.100", "ms", list_100_ms(20'000), "ours, 2 KB not 1 MB", list_100_ms(25));
    world_destroy(&world);
    world_destroy(&profile);
}
