// Writes a value of every kind, and a patched list and text, into the folder that is named.
#include "codec/codec.h"
#include "schema/everything.h"
#include "schema/stored.h"
#include "value/everything_json.h"

#include <savestone/json.h>
#include <stdio.h>

typedef struct {
    int32_t number;
    char name[16];
} SeedRow;

typedef struct {
    SeedRow rows[300];
    char text[4200];
} SeedRows;

SVS_STRUCT(SeedRow, SVS_FIELD(number), SVS_FIELD(name));
SVS_STRUCT(SeedRows, SVS_FIELD_OF(rows, SeedRow), SVS_FIELD(text));

static SeedRows long_rows;

static bool write_seed(const char *folder, const char *name, svs_value value, size_t patches) {
    svs_buffer seed = {};
    svs_buffer part = {};
    byte_writer whole = svs__writer(&seed);
    byte_writer writer = svs__writer(&part);
    chain_tracker tracker = {};
    bool written = svs__write_type(&writer, value.type, nullptr) == SVS_OK;
    svs__write_sized(&whole, part.data, part.size);
    for (size_t i = 0; written && i <= patches; i++) {
        chunk_kind kind;
        writer = svs__writer(&part);
        written = svs__encode(value, &(encode_options){.tracker = &tracker}, &writer, &kind,
                              nullptr) == SVS_OK;
        svs__write_sized(&whole, part.data, part.size);
        memmove(&long_rows.rows[50], &long_rows.rows[51], 100 * sizeof(SeedRow));
        long_rows.text[4110]++;
    }
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    written = written && file && fwrite(seed.data, seed.size, 1, file) == 1;
    svs__forget_chain(&tracker);
    svs_buffer_free(&seed);
    svs_buffer_free(&part);
    return file && fclose(file) == 0 && written;
}

static bool write_from_json(const char *folder, const char *name, svs_value value) {
    const svs_span json = {everything_json, sizeof everything_json - 1};
    const bool written = svs_json_read(json, value, nullptr, nullptr) == SVS_OK &&
                         write_seed(folder, name, value, 0);
    svs_free(value, nullptr);
    return written;
}

int main(int argc, char **argv) {
    for (int32_t i = 0; i < 300; i++) long_rows.rows[i] = (SeedRow){i * i, {(char)('a' + (i % 3))}};
    memset(long_rows.text, 'a', 4150);
    return argc != 2 || !write_seed(argv[1], "patched", SVS_AS(SeedRows, &long_rows), 2) ||
           !write_from_json(argv[1], "struct", SVS_AS(Everything, &(Everything){})) ||
           !write_from_json(argv[1], "any", SVS_AS(svs_any, &(svs_any){}));
}
