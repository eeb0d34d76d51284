// Any file, under options that its first two bytes choose, must give the same result with and
// without vector instructions, and a table that can be written out.
#include "table/load.h"

#include <savestone/savestone.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct {
    int32_t a;
    float b;
} Pair;
typedef struct {
    int32_t id;
    char a[4];
    float b[2];
    Pair *c;
    size_t count;
    Pair *d;
} Row;
SVS_STRUCT(Pair, SVS_FIELD(a, .min = "0"), SVS_FIELD(b, .initial = "1"));
SVS_STRUCT(Row, SVS_FIELD(id), SVS_FIELD(a, .unique = true), SVS_FIELD(b), SVS_LIST(c, count, Pair),
           SVS_OPTIONAL(d, Pair));

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const dialects[] = {nullptr,     nullptr,  "luban", "bakingsheet",
                                           "starforce", "unreal", "godot", "tabtoy"};
    if (size < 2) return 0;
    const svs_table_options options = {
        .type = data[1] & 1 ? SVS_TYPE(Row) : nullptr,
        .key = data[1] & 2 ? "id,a" : nullptr,
        .dialect = dialects[data[0] % COUNT_OF(dialects)],
        .types_row = data[1] & 4 ? 2 : 0,
        .continuation = data[1] & 8,
        .constants = data[1] & 16,
        .text = data[1] & 32,
        .limits.bytes = 1 << 26,
    };
    // Sometimes the second half is an overlay.
    const size_t first = data[1] & 64 ? (size - 2) / 2 : size - 2;
    const table_part parts[] = {{"base", .bytes = {data + 2, first}},
                                {"mod", .bytes = {data + 2 + first, size - 2 - first}}};
    svs_table *tables[2];
    svs_status results[2];
    for (size_t i = 0; i < 2; i++) {
        const table_order order = {nullptr, &options, parts, data[1] & 64 ? 2 : 1, .portable = i};
        results[i] = svs__load_table(&order, &tables[i], nullptr);
    }
    if (results[0] != results[1]) abort();
    svs_buffer text = {};
    if (results[0] == SVS_OK &&
        (!svs_equal(svs_table_value(tables[0]), svs_table_value(tables[1])) ||
         svs_csv_write(svs_table_value(tables[0]), &text, nullptr) != SVS_OK)) {
        abort();
    }
    svs_buffer_free(&text);
    svs_table_release(tables[0]);
    svs_table_release(tables[1]);
    return 0;
}
