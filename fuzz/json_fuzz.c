// JSON without a schema, into a struct of every kind, as a schema, and as a path. Whatever is
// accepted must come back the same from its own text.
#include "schema/everything.h"

#include <savestone/json.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const svs_read_options options = {.limits = {.bytes = 1 << 24, .depth = 200}};

static void require(bool holds) {
    if (!holds) abort();
}

static void check_round_trip(svs_value value) {
    svs_buffer text = {};
    svs_document *twin;
    require(svs_json_write(value, nullptr, &text, nullptr) == SVS_OK);
    require(svs_document_create(value.type, nullptr, &twin, nullptr) == SVS_OK);
    require(svs_json_read((svs_span){text.data, text.size}, svs_document_value(twin),
                          &(svs_read_options){.allocator = svs_document_allocator(twin)},
                          nullptr) == SVS_OK);
    require(svs_equal(value, svs_document_value(twin)));
    svs_document_destroy(twin);
    svs_buffer_free(&text);
}

static void check_import(svs_span json) {
    svs_any any;
    svs_any copy;
    svs_document *document;
    svs_error error;
    if (svs_json_read(json, SVS_AS(svs_any, &any), &options, &error) != SVS_OK) return;
    require(svs_json_import(json, nullptr, &document, &error) == SVS_OK);
    require(svs_copy(svs_document_value(document), SVS_AS(svs_any, &copy), nullptr, &error) ==
            SVS_OK);
    require(svs_equal(SVS_AS(svs_any, &any), SVS_AS(svs_any, &copy)));
    check_round_trip(svs_document_value(document));
    svs_free(SVS_AS(svs_any, &any), nullptr);
    svs_free(SVS_AS(svs_any, &copy), nullptr);
    svs_document_destroy(document);
}

static void check_typed(svs_span json) {
    Everything all;
    svs_error error;
    if (svs_json_read(json, SVS_AS(Everything, &all), &options, &error) != SVS_OK) return;
    check_round_trip(SVS_AS(Everything, &all));
    svs_value part;
    if (all.nickname) (void)!svs_at(SVS_AS(Everything, &all), all.nickname, &part, &error);
    svs_free(SVS_AS(Everything, &all), nullptr);
}

static void check_schema(svs_span json) {
    svs_schema *schema;
    svs_error error;
    if (svs_schema_from_json(json, &options, &schema, &error) != SVS_OK) return;
    svs_buffer text = {};
    svs_document *document;
    require(svs_schema_to_json(svs_schema_root(schema), nullptr, &text, &error) == SVS_OK);
    if (svs_document_create(svs_schema_root(schema), &options, &document, &error) == SVS_OK) {
        svs_document_destroy(document);
    }
    svs_buffer_free(&text);
    svs_schema_destroy(schema);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_import((svs_span){data, size});
    check_typed((svs_span){data, size});
    check_schema((svs_span){data, size});
    return 0;
}
