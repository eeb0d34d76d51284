// The world to JSON text and back into its structs. Every contender must give back the same bits,
// so RapidJSON reads with full precision. cJSON holds numbers as doubles, so only its counts are
// checked.
#include "harness.h"
#include "world.h"

#include <cjson/cJSON.h>
#include <cstdlib>
#include <cstring>
#include <savestone/json.h>
#include <string>

#ifdef __SSE2__
#define RAPIDJSON_SSE2
#endif
#include <rapidjson/document.h>
#include <rapidjson/writer.h>

namespace {

template <class T> T *allocate(size_t count) {
    return count ? static_cast<T *>(calloc(count, sizeof(T))) : nullptr;
}

void rapid_write(const World &world, rapidjson::StringBuffer &text) {
    text.Clear();
    rapidjson::Writer<rapidjson::StringBuffer> out(text);
    const auto key = [&]<size_t size>(const char (&name)[size]) -> auto & {
        out.Key(name, size - 1);
        return out;
    };
    const auto vector = [&](const float *numbers) {
        for (int i = 0; i < 3; i++) out.Double(numbers[i]);
        out.EndArray();
    };
    out.StartObject();
    key("entities").StartArray();
    for (size_t i = 0; i < world.entity_count; i++) {
        const Entity &entity = world.entities[i];
        out.StartObject();
        key("id").Uint64(entity.id);
        key("name").String(entity.name);
        key("state").Int(entity.state);
        key("hp").Int(entity.hp);
        key("pos").StartArray();
        vector(entity.pos);
        key("rot").StartArray();
        vector(entity.rot);
        key("active").Bool(entity.active);
        key("items").StartArray();
        for (size_t j = 0; j < entity.item_count; j++) {
            out.StartObject();
            key("item").Int(entity.items[j].item);
            key("count").Int(entity.items[j].count);
            key("equipped").Bool(entity.items[j].equipped);
            out.EndObject();
        }
        out.EndArray();
        out.EndObject();
    }
    out.EndArray();
    out.EndObject();
}

World rapid_read(const char *text) {
    rapidjson::Document document;
    document.Parse<rapidjson::kParseFullPrecisionFlag>(text);
    const auto rows = document["entities"].GetArray();
    const World world{allocate<Entity>(rows.Size()), rows.Size()};
    Entity *entity = world.entities;
    for (const auto &row : rows) {
        entity->id = row["id"].GetUint64();
        strncpy(entity->name, row["name"].GetString(), sizeof entity->name - 1);
        entity->state = row["state"].GetInt();
        entity->hp = row["hp"].GetInt();
        const auto &pos = row["pos"];
        const auto &rot = row["rot"];
        for (unsigned i = 0; i < 3; i++) {
            entity->pos[i] = pos[i].GetFloat();
            entity->rot[i] = rot[i].GetFloat();
        }
        entity->active = row["active"].GetBool();
        const auto items = row["items"].GetArray();
        entity->items = allocate<Stack>(items.Size());
        for (const auto &item : items) {
            entity->items[entity->item_count++] = {item["item"].GetInt(), item["count"].GetInt(),
                                                   item["equipped"].GetBool()};
        }
        entity++;
    }
    return world;
}

void cjson_write(const World &world) {
    cJSON *root = cJSON_CreateObject();
    cJSON *rows = cJSON_AddArrayToObject(root, "entities");
    for (size_t i = 0; i < world.entity_count; i++) {
        const Entity &entity = world.entities[i];
        cJSON *row = cJSON_CreateObject();
        cJSON_AddItemToArray(rows, row);
        cJSON_AddNumberToObject(row, "id", double(entity.id));
        cJSON_AddStringToObject(row, "name", entity.name);
        cJSON_AddNumberToObject(row, "state", entity.state);
        cJSON_AddNumberToObject(row, "hp", entity.hp);
        cJSON_AddItemToObjectCS(row, "pos", cJSON_CreateFloatArray(entity.pos, 3));
        cJSON_AddItemToObjectCS(row, "rot", cJSON_CreateFloatArray(entity.rot, 3));
        cJSON_AddBoolToObject(row, "active", entity.active);
        cJSON *items = cJSON_AddArrayToObject(row, "items");
        for (size_t j = 0; j < entity.item_count; j++) {
            cJSON *item = cJSON_CreateObject();
            cJSON_AddItemToArray(items, item);
            cJSON_AddNumberToObject(item, "item", entity.items[j].item);
            cJSON_AddNumberToObject(item, "count", entity.items[j].count);
            cJSON_AddBoolToObject(item, "equipped", entity.items[j].equipped);
        }
    }
    cJSON_free(cJSON_PrintUnformatted(root));
    cJSON_Delete(root);
}

World cjson_read(const char *text) {
    const auto at = cJSON_GetObjectItemCaseSensitive;
    cJSON *root = cJSON_Parse(text);
    const cJSON *rows = at(root, "entities");
    World world{allocate<Entity>(size_t(cJSON_GetArraySize(rows))), 0};
    for (const cJSON *row = rows->child; row; row = row->next) {
        Entity &entity = world.entities[world.entity_count++];
        entity.id = uint64_t(at(row, "id")->valuedouble);
        strncpy(entity.name, at(row, "name")->valuestring, sizeof entity.name - 1);
        entity.state = at(row, "state")->valueint;
        entity.hp = at(row, "hp")->valueint;
        for (int i = 0; i < 3; i++) {
            entity.pos[i] = float(cJSON_GetArrayItem(at(row, "pos"), i)->valuedouble);
            entity.rot[i] = float(cJSON_GetArrayItem(at(row, "rot"), i)->valuedouble);
        }
        entity.active = cJSON_IsTrue(at(row, "active"));
        const cJSON *items = at(row, "items");
        entity.items = allocate<Stack>(size_t(cJSON_GetArraySize(items)));
        for (const cJSON *item = items->child; item; item = item->next) {
            entity.items[entity.item_count++] = {at(item, "item")->valueint,
                                                 at(item, "count")->valueint,
                                                 cJSON_IsTrue(at(item, "equipped")) != 0};
        }
    }
    cJSON_Delete(root);
    return world;
}

World our_read(svs_span text) {
    World world{};
    BENCH_OK(svs_json_read(text, world_value(&world), nullptr, &bench_error));
    return world;
}

template <class Read> double time_reading(World &original, bool exact, Read read) {
    World first = read();
    bench_require(exact ? world_equal(&original, &first)
                        : first.entity_count == original.entity_count,
                  "the world came back changed");
    world_destroy(&first);
    return bench_best_ms([&] {
        World world = read();
        world_destroy(&world);
    });
}

void compare(size_t count, const std::string &suffix) {
    const std::string reading = "json.read" + suffix;
    const std::string writing = "json.write" + suffix;
    World world = world_create(count);
    svs_buffer text{};
    const auto write = [&] {
        BENCH_OK(svs_json_write(world_value(&world), nullptr, &text, &bench_error));
    };
    write();
    if (bench_wanted(reading.c_str())) {
        const double ours =
            time_reading(world, true, [&] { return our_read({text.data, text.size}); });
        bench_report(reading.c_str(), "ms", ours, "RapidJSON",
                     time_reading(world, true, [&] { return rapid_read(text.data); }));
        bench_report(reading.c_str(), "ms", ours, "cJSON",
                     time_reading(world, false, [&] { return cjson_read(text.data); }));
    }
    if (bench_wanted(writing.c_str())) {
        rapidjson::StringBuffer theirs;
        const double ours = bench_best_ms(write);
        bench_report(writing.c_str(), "ms", ours, "RapidJSON",
                     bench_best_ms([&] { rapid_write(world, theirs); }));
        bench_report(writing.c_str(), "ms", ours, "cJSON",
                     bench_best_ms([&] { cjson_write(world); }));
    }
    svs_buffer_free(&text);
    world_destroy(&world);
}

} // namespace

int main(int argc, char **argv) {
    bench_start(argc, argv);
    if (!bench_wanted("json.")) return 0;
    compare(50'000, "");
    compare(1'000, ".1k");
}
