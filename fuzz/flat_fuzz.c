// The flat form of a struct of every kind, and of an `any`. Whatever is accepted must come back the
// same from its own bytes.
#include "schema/everything.h"

#include <savestone/flat.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_flat(svs_span bytes, svs_value value) {
    const svs_read_options options = {.limits = {.bytes = 1 << 24, .depth = 200}};
    svs_error error;
    if (svs_flat_read(bytes, value, &options, &error) != SVS_OK) return;
    svs_buffer flat = {};
    svs_document *twin;
    if (svs_flat_write(value, nullptr, &flat, &error) != SVS_OK ||
        svs_flat_import((svs_span){flat.data, flat.size}, value.type, nullptr, &twin, &error) !=
            SVS_OK ||
        !svs_equal(value, svs_document_value(twin))) {
        abort();
    }
    svs_document_destroy(twin);
    svs_buffer_free(&flat);
    svs_free(value, nullptr);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_flat((svs_span){data, size}, SVS_AS(Everything, &(Everything){}));
    check_flat((svs_span){data, size}, SVS_AS(svs_any, &(svs_any){}));
    return 0;
}
