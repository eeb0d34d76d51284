// Whole saves and loads of shapes that nothing was tuned to: open, put and save a new slot, then
// open and get. The peer is cereal, or RapidJSON for a JSON save, with one file written by write,
// sync and rename; it has no checksum, mirror, history or schema. WIDE_SCALE=10 in the environment
// makes each shape ten times as large. save_bench has the case of 10,000 tiny entries.
#include "harness.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/variant.hpp>
#include <cereal/types/vector.hpp>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <random>
#include <rapidjson/document.h>
#include <rapidjson/writer.h>
#include <savestone/savestone.hpp>
#include <sodium.h>
#include <spanstream>
#include <unistd.h>

struct Node {
    int32_t id;
    std::vector<Node> children;
    SVS_CLASS(Node, id, children);
    bool operator==(const Node &) const = default;
    void serialize(auto &archive) { archive(id, children); }
};

struct Order {
    std::variant<int32_t, float, std::string> argument;
    std::optional<int32_t> target, delay, count;
    std::optional<float> speed, range;
    SVS_CLASS(Order, argument, target, delay, count, speed, range);
    bool operator==(const Order &) const = default;
    void serialize(auto &archive) { archive(argument, target, delay, count, speed, range); }
};

// Cereal would take std::byte one at a time.
namespace cereal {
static void save(BinaryOutputArchive &archive, const std::vector<std::byte> &bytes) {
    archive(bytes.size(), binary_data(bytes.data(), bytes.size()));
}

static void load(BinaryInputArchive &archive, std::vector<std::byte> &bytes) {
    size_t size;
    archive(size);
    bytes.resize(size);
    archive(binary_data(bytes.data(), size));
}
} // namespace cereal

namespace {

namespace fs = std::filesystem;

const size_t scale = getenv("WIDE_SCALE") ? strtoul(getenv("WIDE_SCALE"), nullptr, 10) : 1;

template <class T> T must(svs::result<T> result) {
    if (!result) bench_require(false, result.error().message.c_str());
    if constexpr (!std::is_void_v<T>) return std::move(*result);
}

fs::path folder() { return fs::path(bench_folder()) / "wide"; }

/// The median of a few runs, each on an empty folder if `fresh`.
double median_ms(bool fresh, auto run) {
    std::vector<double> samples;
    for (double total = 0; samples.size() < 3 || (total < 300 && samples.size() < 15);) {
        if (fresh) fs::remove_all(folder());
        fs::create_directory(folder());
        const double start = bench_now_ms();
        run();
        total += samples.emplace_back(bench_now_ms() - start);
    }
    return bench_median(samples.data(), samples.size());
}

svs::store open_store(const svs_key *key = nullptr) {
    svs::store_options options = {.folder = folder()};
    options.encryption.key = key;
    return must(svs::store::open(options));
}

svs::slot open_slot(const svs_key *key = nullptr) { return must(open_store(key).open_slot("a")); }

void sync_path(const fs::path &path) {
    const int file = open(path.c_str(), O_RDONLY);
    bench_require(fsync(file) == 0, "the peer's sync");
    close(file);
}

void write_durably(auto write) {
    const fs::path temporary = folder() / "peer.tmp";
    std::ofstream stream(temporary, std::ios::binary);
    write(stream);
    stream.close();
    bench_require(stream.good(), "the peer's write");
    sync_path(temporary);
    fs::rename(temporary, folder() / "peer");
    sync_path(folder());
}

std::string read_whole(const fs::path &path) {
    std::string bytes;
    bytes.resize_and_overwrite(fs::file_size(path), [&](char *room, size_t size) {
        std::ifstream(path, std::ios::binary).read(room, static_cast<std::streamsize>(size));
        return size;
    });
    return bytes;
}

constexpr unsigned char secret[SVS_KEY_SIZE] = {1, 2, 3};

/// In place, with the cipher that savestone uses. The last bytes are the nonce and the tag.
void apply_cipher(std::string &bytes, bool sealing) {
    constexpr size_t nonce_size = crypto_aead_xchacha20poly1305_ietf_NPUBBYTES;
    constexpr size_t extra = nonce_size + crypto_aead_xchacha20poly1305_ietf_ABYTES;
    if (sealing) bytes.append(extra, '\0');
    auto *text = reinterpret_cast<unsigned char *>(bytes.data());
    const size_t size = bytes.size() - extra;
    unsigned char *nonce = text + size, *tag = nonce + nonce_size;
    if (sealing) randombytes_buf(nonce, nonce_size);
    const int result = sealing
                           ? crypto_aead_xchacha20poly1305_ietf_encrypt_detached(
                                 text, tag, nullptr, text, size, nullptr, 0, nullptr, nonce, secret)
                           : crypto_aead_xchacha20poly1305_ietf_decrypt_detached(
                                 text, nullptr, text, size, tag, nullptr, 0, nonce, secret);
    bench_require(result == 0, "the peer's cipher");
}

struct Times {
    double save, load;
};

Times time_both(auto save, auto load) {
    const double saving = median_ms(true, save);
    return {saving, median_ms(false, load)};
}

void report(const std::string &shape, Times ours, const char *peer, Times theirs) {
    bench_report((shape + ".save").c_str(), "ms", ours.save, peer, theirs.save);
    bench_report((shape + ".load").c_str(), "ms", ours.load, peer, theirs.load);
}

template <class T> Times time_cereal(const T &value, bool encrypted) {
    const auto save = [&] {
        write_durably([&](std::ostream &file) {
            std::ostringstream plain;
            cereal::BinaryOutputArchive{encrypted ? plain : file}(value);
            if (!encrypted) return;
            std::string bytes = std::move(plain).str();
            apply_cipher(bytes, true);
            file << bytes;
        });
    };
    return time_both(save, [&] {
        T loaded;
        if (encrypted) {
            std::string bytes = read_whole(folder() / "peer");
            apply_cipher(bytes, false);
            std::ispanstream stream(bytes);
            cereal::BinaryInputArchive{stream}(loaded);
        } else {
            std::ifstream stream(folder() / "peer", std::ios::binary);
            cereal::BinaryInputArchive{stream}(loaded);
        }
    });
}

template <class T>
void compare(const char *shape, T (*make)(size_t), size_t size, const svs_key *key = nullptr) {
    if (!bench_wanted(shape)) return;
    const T value = make(size * scale);
    const auto save = [&] {
        svs::slot slot = open_slot(key);
        must(slot.put("value", value));
        must(slot.save());
    };
    const auto load = [&] { return must(open_slot(key).get<T>("value")); };
    const Times ours = time_both(save, load);
    bench_require(load() == value, "a loaded shape differs");
    report(shape, ours, key ? "cereal + libsodium" : "cereal", time_cereal(value, key));
}

std::vector<uint16_t> make_tiles(size_t count) {
    std::minstd_rand random(1);
    std::vector<uint16_t> tiles(count);
    for (size_t i = 1; i < count; i++)
        tiles[i] = random() % 24 ? tiles[i - 1] : static_cast<uint16_t>(random() % 300);
    return tiles;
}

std::vector<std::string> make_dialogue(size_t count) {
    std::minstd_rand random(2);
    std::vector<std::string> lines(count);
    for (std::string &line : lines) {
        line.resize(40 + (random() % 1200));
        for (char &c : line) c = " etaoinshr"[random() % 10];
    }
    return lines;
}

/// Branches 200 deep, with a leaf at each level.
std::vector<Node> make_tree(size_t count) {
    std::minstd_rand random(3);
    std::vector<Node> branches(count / 400);
    for (Node &branch : branches) {
        Node *node = &branch;
        for (int depth = 0; depth < 200; depth++) {
            node->children.resize(2);
            for (Node &child : node->children) child.id = static_cast<int32_t>(random() % 100'000);
            node = &node->children[random() % 2];
        }
    }
    return branches;
}

std::vector<Order> make_orders(size_t count) {
    std::minstd_rand random(4);
    const auto below = [&](unsigned bound) { return static_cast<int32_t>(random() % bound); };
    std::vector<Order> orders(count);
    for (Order &order : orders) {
        if (below(2)) order.argument = static_cast<float>(below(9000)) / 7;
        if (!below(3)) order.argument = "line " + std::to_string(below(40));
        for (auto *number : {&order.target, &order.delay, &order.count}) {
            if (!below(3)) *number = below(5000);
        }
        for (auto *real : {&order.speed, &order.range}) {
            if (!below(4)) *real = static_cast<float>(below(1000)) / 10;
        }
    }
    return orders;
}

std::vector<std::byte> make_blob(size_t size) {
    std::vector<std::byte> blob(size);
    randombytes_buf_deterministic(blob.data(), size, secret);
    return blob;
}

/// Each side goes between its own tree of values and the disk.
void compare_json_save(const char *shape, const fs::path &path) {
    if (!bench_wanted(shape) || !fs::exists(path)) return;
    const std::string one = read_whole(path);
    std::string json = "[" + one;
    for (size_t i = 1; i < scale; i++) json += "," + one;
    json += "]";
    svs_document *document;
    BENCH_OK(svs_json_import({json.data(), json.size()}, nullptr, &document, &bench_error));
    const Times ours = time_both(
        [&] {
            svs::slot slot = open_slot();
            BENCH_OK(svs_put(slot.handle(), "value", svs_document_value(document), &bench_error));
            must(slot.save());
        },
        [&] {
            svs_document *loaded;
            BENCH_OK(svs_get_document(open_slot().handle(), "value", &loaded, &bench_error));
            svs_document_destroy(loaded);
        });
    svs_document_destroy(document);

    rapidjson::Document tree;
    tree.Parse(json.c_str());
    const Times theirs = time_both(
        [&] {
            rapidjson::StringBuffer text;
            rapidjson::Writer writer(text);
            tree.Accept(writer);
            write_durably([&](std::ostream &file) {
                file << std::string_view(text.GetString(), text.GetSize());
            });
        },
        [&] {
            std::string text = read_whole(folder() / "peer");
            bench_require(!rapidjson::Document().ParseInsitu(text.data()).HasParseError(), "JSON");
        });
    report(shape, ours, "RapidJSON", theirs);
}

} // namespace

int main(int argc, char **argv) {
    bench_start(argc, argv);
    if (!bench_wanted("wide.")) return 0;
    svs_key *key = svs_key_create(secret, sizeof secret, nullptr, &bench_error);
    bench_require(key, bench_error.message);
    compare_json_save("wide.openciv3", SAMPLES "/saves/openciv3/c7-static-map-save.json");
    compare("wide.tiles", make_tiles, 4096 * 4096);
    compare("wide.dialogue", make_dialogue, 20'000);
    compare("wide.tree", make_tree, 200'000);
    compare("wide.unions", make_orders, 200'000);
    compare("wide.blob", make_blob, 100'000'000);
    compare("wide.encrypted", make_orders, 200'000, key);
    svs_key_destroy(key);
}
