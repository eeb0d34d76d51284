// Writes a value of every kind and its schema, as JSON, into the folder that is named.
#include "schema/everything.h"
#include "value/everything_json.h"

#include <savestone/json.h>
#include <stdio.h>

static bool write_seed(const char *folder, const char *name, const char *text) {
    char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wb");
    return file && fputs(text, file) >= 0 && fclose(file) == 0;
}

int main(int argc, char **argv) {
    svs_buffer schema = {};
    const bool written =
        argc == 2 &&
        svs_schema_to_json(SVS_TYPE(Everything), nullptr, &schema, nullptr) == SVS_OK &&
        write_seed(argv[1], "schema", schema.data) && write_seed(argv[1], "value", everything_json);
    svs_buffer_free(&schema);
    return !written;
}
