// Tables from a file to typed columns with an index on the id. The peer is libcsv with strtod: it
// is told each column's type and builds no index, while savestone infers the types and checks the
// ids.
#include "harness.h"

#include <savestone/savestone.h>
#include <savestone/xlsx.h>

#include <algorithm>
#include <csv.h>
#include <filesystem>
#include <format>
#include <fstream>
#include <malloc.h>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

std::string write_file(const std::string &name, std::string_view text) {
    const std::filesystem::path path = std::filesystem::path(bench_folder()) / name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path, std::ios::binary) << text;
    return path;
}

std::string words(std::mt19937 &random, size_t count, const char *between) {
    static const char *const all[] = {"iron", "sword", "ancient", "potion", "of",    "fire",
                                      "ring", "wolf",  "shield",  "lesser", "storm", "élan"};
    std::string text = all[random() % std::size(all)];
    while (--count) text.append(between).append(all[random() % std::size(all)]);
    return text;
}

/// Ids ascend with gaps of up to `gap`.
std::string items_csv(size_t rows, unsigned gap) {
    std::mt19937 random(1);
    const auto real = [&](double most) { return most * static_cast<double>(random()) / 0x1p32; };
    std::string text = "id,name,kind,level,price,attack,defence,weight,speed,chance,icon,note\n";
    for (size_t row = 0, id = 100'000; row < rows; row++, id += 1 + (random() % gap)) {
        const std::string note = words(random, 2, random() % 4 ? " " : ", ");
        const char *quote = note.contains(',') ? "\"" : "";
        text +=
            std::format("{},{},{},{},{},{},{},{:.2f},{:.3f},{:.4f},icons/{}.png,{}{}{}\n", id,
                        words(random, 2, "_"), random() % 12, random() % 100, random() % 100'000,
                        random() % 2000, static_cast<int>(random() % 600) - 100, real(500),
                        real(20), real(1), random() % 5000, quote, note, quote);
    }
    return text;
}

std::string dialogue_csv(size_t rows) {
    std::mt19937 random(2);
    std::string text = "id,speaker,en,ja\n";
    for (size_t row = 0; row < rows; row++) {
        std::string japanese;
        for (size_t i = 2 + (random() % 10); i--;) japanese += "勇者の剣、";
        text += std::format("LINE_{},{},\"{}, {}\"\"{}\"\"\",{}\n", row, words(random, 1, ""),
                            words(random, 5 + (random() % 30), " "), row % 8 ? "" : "\n",
                            words(random, 3, " "), japanese);
    }
    return text;
}

struct peer_table {
    std::vector<svs_kind> kinds;
    std::vector<std::vector<double>> numbers;
    std::vector<std::vector<uint32_t>> offsets;
    std::string text;
    size_t column = 0, rows = 0;
};

void peer_cell(void *bytes, size_t size, void *context) {
    auto &table = *static_cast<peer_table *>(context);
    const char *cell = static_cast<const char *>(bytes);
    const size_t at = table.column++;
    if (table.rows == 0) return;
    if (table.kinds[at] == SVS_STRING) {
        table.offsets[at].push_back(static_cast<uint32_t>(table.text.size()));
        table.text.append(cell, size + 1);
    } else {
        table.numbers[at].push_back(table.kinds[at] == SVS_F64
                                        ? strtod(cell, nullptr)
                                        : static_cast<double>(strtol(cell, nullptr, 10)));
    }
}

void peer_row(int, void *context) {
    auto &table = *static_cast<peer_table *>(context);
    table.column = 0;
    table.rows++;
}

size_t peer_load(const std::string &path, const std::vector<svs_kind> &kinds) {
    peer_table table;
    table.kinds = kinds;
    table.numbers.resize(kinds.size());
    table.offsets.resize(kinds.size());
    csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL);
    FILE *file = fopen(path.c_str(), "rb");
    static char window[1 << 16];
    while (const size_t size = fread(window, 1, sizeof window, file)) {
        csv_parse(&parser, window, size, peer_cell, peer_row, &table);
    }
    csv_fini(&parser, peer_cell, peer_row, &table);
    csv_free(&parser);
    fclose(file);
    return table.rows - 1;
}

svs_table *load(const std::string &path, const char *key = nullptr) {
    svs_table_options options = {};
    options.key = key;
    options.workbooks = svs_xlsx_reader();
    if (path.ends_with("level_info.xlsx")) options.sheet = "等级经验数值表";
    svs_table *table = svs_table_load(path.c_str(), &options, &bench_error);
    bench_require(table, bench_error.message);
    return table;
}

double peer_ms(const std::string &path, const char *key = nullptr) {
    svs_table *table = load(path, key);
    std::vector<svs_kind> kinds;
    for (int32_t i = 0; const svs_field *field = svs_table_field(table, i); i++) {
        kinds.push_back((field->type->element ? field->type->element : field->type)->kind);
    }
    const auto rows = static_cast<size_t>(svs_table_row_count(table));
    svs_table_release(table);
    return bench_best_ms([&] { bench_require(peer_load(path, kinds) == rows, "the same rows"); });
}

double our_ms(const std::string &path, const char *key = nullptr) {
    return bench_best_ms([&] { svs_table_release(load(path, key)); });
}

void compare_load(const char *name, const std::string &path, const char *key = nullptr) {
    if (!bench_wanted(name) || !std::filesystem::exists(path)) return;
    bench_report(name, "ms", our_ms(path, key), "libcsv + strtod", peer_ms(path, key));
}

void compare_lookup(const char *name, const std::string &path) {
    if (!bench_wanted(name)) return;
    svs_table *table = load(path);
    std::unordered_map<int64_t, int32_t> map;
    std::vector<int64_t> ids;
    for (int32_t row = 0; row < svs_table_row_count(table); row++) {
        ids.push_back(svs_table_int(table, row, 0, 0));
        map[ids.back()] = row;
    }
    std::ranges::shuffle(ids, std::mt19937(3));
    const auto nanoseconds = [&](auto find) {
        return 1e6 / static_cast<double>(ids.size()) * bench_best_ms([&] {
                   size_t sum = 0;
                   for (const int64_t id : ids) sum += static_cast<size_t>(find(id));
                   bench_require(sum == ids.size() * (ids.size() - 1) / 2, "every row is found");
               });
    };
    bench_report(name, "ns", nanoseconds([&](int64_t id) { return svs_table_find(table, id); }),
                 "std::unordered_map",
                 nanoseconds([&](int64_t id) { return map.find(id)->second; }));
    svs_table_release(table);
}

/// Counts every block at its full size, touched or not.
void compare_memory(const std::string &path) {
    struct meter {
        size_t now = 0, peak = 0;
    } used;
    const svs_allocator allocator = {[](void *context, size_t size) {
                                         auto &m = *static_cast<meter *>(context);
                                         void *block = malloc(size);
                                         m.peak =
                                             std::max(m.peak, m.now += malloc_usable_size(block));
                                         return block;
                                     },
                                     [](void *context, void *block) {
                                         static_cast<meter *>(context)->now -=
                                             malloc_usable_size(block);
                                         free(block);
                                     },
                                     &used};
    svs_table_options options = {};
    options.allocator = &allocator;
    svs_table *table = svs_table_load(path.c_str(), &options, &bench_error);
    bench_require(table, bench_error.message);
    svs_table_release(table);
    bench_report("table.memory.200k", "MB", static_cast<double>(used.peak) / 1e6, "twice the file",
                 2 * static_cast<double>(std::filesystem::file_size(path)) / 1e6);
}

void compare_pack(const std::string &path) {
    if (!bench_wanted("table.pack.200k")) return;
    const std::string folder = std::filesystem::path(path).parent_path();
    svs_tables_options options = {};
    options.folder = folder.c_str();
    svs_tables *tables = svs_tables_open(&options, &bench_error);
    svs_buffer bytes = {};
    BENCH_OK(svs_tables_pack(tables, &bytes, &bench_error));
    svs_tables_close(tables);
    const std::string pack = write_file("items.pack", {bytes.data, bytes.size});
    svs_buffer_free(&bytes);
    options.folder = nullptr;
    options.pack = pack.c_str();
    const double ours = bench_best_ms([&] {
        tables = svs_tables_open(&options, &bench_error);
        svs_table *items = svs_tables_get(tables, "items", &bench_error);
        bench_require(items, bench_error.message);
        svs_table_release(items);
        svs_tables_close(tables);
    });
    bench_report("table.pack.200k", "ms", ours, "libcsv + strtod", peer_ms(path));
    bench_report("table.pack.200k", "ms", ours, "savestone from CSV", our_ms(path));
}

/// No C library for reading workbooks is packaged here, so this shows what xlsx costs over CSV.
void compare_workbook(const std::string &path) {
    if (!bench_wanted("table.xlsx") || !std::filesystem::exists(path)) return;
    svs_table *table = load(path);
    svs_buffer text = {};
    BENCH_OK(svs_csv_write(svs_table_value(table), &text, &bench_error));
    svs_table_release(table);
    const std::string csv = write_file("sheet.csv", {text.data, text.size});
    svs_buffer_free(&text);
    bench_report("table.xlsx.100", "ms", our_ms(path), "savestone from CSV", our_ms(csv));
}

} // namespace

int main(int argc, char **argv) {
    bench_start(argc, argv);
    if (!bench_wanted("table.")) return 0;
    const std::string items = write_file("large/items.csv", items_csv(200'000, 3));
    const std::string scattered = write_file("scattered.csv", items_csv(200'000, 1000));
    compare_load("table.load.200k", items);
    compare_load("table.load.scattered", scattered);
    compare_load("table.load.50", write_file("small.csv", items_csv(50, 3)));
    compare_load("table.load.text", write_file("dialogue.csv", dialogue_csv(50'000)));
    compare_load("table.load.pokeapi.encounters", SAMPLES "/pokeapi/encounters.csv");
    compare_load("table.load.pokeapi.moves", SAMPLES "/pokeapi/moves.csv");
    compare_load("table.load.pokeapi.item_names", SAMPLES "/pokeapi/item_names.csv",
                 "item_id,local_language_id");
    compare_load("table.load.pokeapi.item_prose", SAMPLES "/pokeapi/item_prose.csv",
                 "item_id,local_language_id");
    compare_lookup("table.lookup.200k", items);
    compare_lookup("table.lookup.scattered", scattered);
    compare_memory(items);
    compare_pack(items);
    compare_workbook(SAMPLES "/xlsx/luban/level_info.xlsx");
}
