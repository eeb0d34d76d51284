// Writes the flat form of a value of every kind into the folder that is named.
#include "schema/everything.h"
#include "value/everything_json.h"

#include <savestone/flat.h>
#include <savestone/json.h>
#include <stdio.h>

static bool write_seed(const char *folder, const char *name, svs_value value) {
    const svs_span json = {everything_json, sizeof everything_json - 1};
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    svs_buffer flat = {};
    const bool written = file && svs_json_read(json, value, nullptr, nullptr) == SVS_OK &&
                         svs_flat_write(value, nullptr, &flat, nullptr) == SVS_OK &&
                         fwrite(flat.data, flat.size, 1, file) == 1;
    svs_free(value, nullptr);
    svs_buffer_free(&flat);
    return file && fclose(file) == 0 && written;
}

int main(int argc, char **argv) {
    return argc != 2 || !write_seed(argv[1], "struct", SVS_AS(Everything, &(Everything){})) ||
           !write_seed(argv[1], "any", SVS_AS(svs_any, &(svs_any){}));
}
