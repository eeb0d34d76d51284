// A type and a chain of chunks, each after its size. They have no checksum to get past.
#include "codec/codec.h"
#include "schema/everything.h"
#include "schema/stored.h"

#include <savestone/bytes.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const svs_read_options small = {
    .limits = {.bytes = 1 << 20, .elements = 1 << 17, .depth = 50}, .subset = true};

/// What loaded must save again, as a patch if it can, and load as the same value.
static void save_again(svs_value value, stored_value *stored, svs_span *chunks) {
    svs_buffer buffer = {};
    byte_writer writer = svs__writer(&buffer);
    chunk_kind kind;
    if (svs__encode(value, &(encode_options){.tracker = stored->tracker}, &writer, &kind,
                    nullptr) != SVS_OK)
        abort();
    if (kind == CHUNK_BASE) stored->chunk_count = 0;
    if (kind != CHUNK_UNCHANGED)
        chunks[stored->chunk_count++] = (svs_span){buffer.data, buffer.size};
    const svs_value again = {.type = value.type, .data = calloc(1, value.type->size + 1)};
    if (svs__fill(again, nullptr, svs__decode, stored, nullptr) != SVS_OK ||
        !svs_equal(value, again))
        abort();
    svs_free(again, nullptr);
    free(again.data);
    svs_buffer_free(&buffer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    byte_reader reader = svs__reader((svs_span){data, size});
    const svs_span type = svs__read_sized(&reader);
    svs_span chunks[LONGEST_CHAIN + 1];
    stored_value stored = {.chunks = chunks};
    while (reader.left && stored.chunk_count < LONGEST_CHAIN) {
        chunks[stored.chunk_count++] = svs__read_sized(&reader);
    }
    load_budget budget = svs__budget(&small.limits);
    svs_schema *schema;
    if (svs__read_type(type, nullptr, &budget, &schema, nullptr) != SVS_OK) return 0;

    svs_error error;
    Everything today;
    stored.type = svs_schema_root(schema);
    if (svs__fill(SVS_AS(Everything, &today), &small, svs__decode, &stored, &error) == SVS_OK) {
        svs_free(SVS_AS(Everything, &today), nullptr);
    }

    chain_tracker tracker = {};
    stored.type = nullptr;
    stored.tracker = &tracker;
    svs_document *document;
    if (svs__fill_document(schema, &small, svs__decode, &stored, &document, &error) == SVS_OK) {
        save_again(svs_document_value(document), &stored, chunks);
        svs_document_destroy(document);
    }
    svs__forget_chain(&tracker);
    return 0;
}
