// Self-contained bytes: a mark, a format byte, a type, a base chunk and a checksum.
#include "base/error.h"
#include "base/hash.h"
#include "codec/codec.h"
#include "schema/stored.h"

#include <savestone/bytes.h>

#define ZSTD_STATIC_LINKING_ONLY // For allocating through an svs_allocator.
#include <zstd.h>
#include <zstd_errors.h>

enum : uint8_t { BYTES_PLAIN, BYTES_COMPRESSED };

static const uint8_t plain_head[] = {'S', 'V', 'B', BYTES_PLAIN};

enum { BYTES_HEAD = sizeof plain_head, BYTES_CHECKSUM = 8, BEST_COMPRESSION = 19 };

static void *allocate_for_zstd(void *allocator, size_t size) {
    return svs__allocate(allocator, size);
}

static void release_for_zstd(void *allocator, void *block) { svs__release(allocator, block); }

static ZSTD_customMem zstd_memory(const svs_allocator *allocator) {
    return (ZSTD_customMem){allocate_for_zstd, release_for_zstd, (void *)allocator};
}

static bool zstd_lacked_memory(size_t result) {
    return ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation;
}

/// Leaves the contents as they are if they would not shrink.
static svs_status compress_contents(svs_buffer *out, int level, svs_error *error) {
    char *contents = out->data + BYTES_HEAD;
    const size_t size = out->size - BYTES_HEAD;
    char *packed = svs__allocate(&out->allocator, size);
    ZSTD_CCtx *context = packed ? ZSTD_createCCtx_advanced(zstd_memory(&out->allocator)) : nullptr;
    const size_t result =
        context ? ZSTD_compressCCtx(context, packed, size - 1, contents, size, level) : 0;
    const bool lacked_memory = !context || zstd_lacked_memory(result);
    if (!lacked_memory && !ZSTD_isError(result)) {
        contents[-1] = BYTES_COMPRESSED;
        memcpy(contents, packed, result);
        out->size = BYTES_HEAD + result;
    }
    ZSTD_freeCCtx(context);
    svs__release(&out->allocator, packed);
    return lacked_memory ? svs__no_memory(error) : SVS_OK;
}

/// The size of the head and the type that `out` starts with, if that is the type with this
/// fingerprint; otherwise 0. For a small value, writing the type would take as long as the rest.
static size_t reusable_start(svs_span out, uint64_t fingerprint) {
    byte_reader reader = svs__reader(out);
    const uint8_t *head = svs__read(&reader, BYTES_HEAD);
    const uint32_t size = svs__read32(&reader);
    const uint8_t *type = svs__read(&reader, size);
    if (reader.failed || memcmp(head, plain_head, BYTES_HEAD) != 0) return 0;
    return svs__hash(type, size, 0) == fingerprint ? out.size - reader.left : 0;
}

static svs_status write_head_and_type(const svs_type *type, byte_writer *writer, svs_error *error) {
    svs_buffer *out = writer->buffer;
    uint64_t fingerprint = 0;
    if (out->size && type->cache) TRY(svs__fingerprint(type, &out->allocator, &fingerprint, error));
    out->size = fingerprint ? reusable_start((svs_span){out->data, out->size}, fingerprint) : 0;
    if (out->size) return SVS_OK;
    svs__write(writer, plain_head, BYTES_HEAD);
    svs__write32(writer, 0);
    TRY(svs__write_type(writer, type, error));
    svs__store32(out->data + BYTES_HEAD, (uint32_t)(out->size - BYTES_HEAD - 4));
    return SVS_OK;
}

static svs_status write_bytes(svs_value value, const svs_bytes_options *options,
                              byte_writer *writer, svs_error *error) {
    svs_buffer *out = writer->buffer;
    if (options->compression < 0 || options->compression > BEST_COMPRESSION) {
        return svs_fail(error, SVS_MISUSE, "compression is %d, but must be from 0 to %d",
                        (int)options->compression, BEST_COMPRESSION);
    }
    TRY(svs__check_value(value, &out->allocator, error));
    TRY(write_head_and_type(value.type, writer, error));
    const encode_options encoding = {.scratch = &out->allocator, .limits = &options->limits};
    TRY(svs__encode(value, &encoding, writer, nullptr, error));
    load_budget budget = svs__budget(&options->limits);
    TRY(svs__charge_bytes(&budget, out->size + BYTES_CHECKSUM, error));
    if (options->compression) TRY(compress_contents(out, options->compression, error));
    svs__write64(writer, svs__hash(out->data, out->size, 0));
    return svs__writer_finish(writer, error);
}

svs_status svs_to_bytes(svs_value value, const svs_bytes_options *options, svs_buffer *out,
                        svs_error *error) {
    if (!out) return svs_fail(error, SVS_MISUSE, "there is no buffer to fill");
    byte_writer writer = {.buffer = out};
    const svs_status status =
        write_bytes(value, options ? options : &(svs_bytes_options){}, &writer, error);
    if (status != SVS_OK) out->size = 0;
    if (status != SVS_OK && out->data) out->data[0] = '\0';
    return status;
}

// ---- Reading ------------------------------------------------------------------------------------

typedef struct opened_bytes {
    filling f; ///< For what is made on the way to the value.
    char *expanded;
    svs_span type;
    svs_span chunk;
} opened_bytes;

static svs_status refuse_bytes(svs_error *error) {
    return svs_fail(error, SVS_DAMAGED, "the bytes are cut short or damaged");
}

static svs_status expand_contents(opened_bytes *opened, svs_span *contents) {
    filling *f = &opened->f;
    const unsigned long long size = ZSTD_getFrameContentSize(contents->data, contents->size);
    // A zstd block takes at least four bytes.
    if (size / ZSTD_BLOCKSIZE_MAX > contents->size / 4) return refuse_bytes(f->error);
    load_budget budget = f->budget;
    TRY(svs__charge_bytes(&budget, size, f->error));
    opened->expanded = svs__allocate(f->scratch, (size_t)size);
    ZSTD_DCtx *context =
        opened->expanded ? ZSTD_createDCtx_advanced(zstd_memory(f->scratch)) : nullptr;
    if (!context) return svs__no_memory(f->error);
    const size_t result = ZSTD_decompressDCtx(context, opened->expanded, (size_t)size,
                                              contents->data, contents->size);
    ZSTD_freeDCtx(context);
    *contents = (svs_span){opened->expanded, (size_t)size};
    return result == size ? SVS_OK : refuse_bytes(f->error);
}

static svs_status open_bytes(svs_span bytes, opened_bytes *opened) {
    svs_error *error = opened->f.error;
    const uint8_t *data = bytes.data;
    if (!data || bytes.size < BYTES_HEAD + BYTES_CHECKSUM) return refuse_bytes(error);
    if (memcmp(data, plain_head, BYTES_HEAD - 1) != 0) {
        return svs_fail(error, SVS_DAMAGED, "the bytes are damaged, or not from svs_to_bytes");
    }
    load_budget budget = opened->f.budget;
    TRY(svs__charge_bytes(&budget, bytes.size, error));
    const size_t checked = bytes.size - BYTES_CHECKSUM;
    if (svs__hash(data, checked, 0) != svs__load64(data + checked)) return refuse_bytes(error);
    const uint8_t format = data[BYTES_HEAD - 1];
    if (format > BYTES_COMPRESSED) {
        return svs_fail(error, SVS_NEWER, "the bytes were written by a newer savestone");
    }
    svs_span contents = {data + BYTES_HEAD, checked - BYTES_HEAD};
    if (format == BYTES_COMPRESSED) TRY(expand_contents(opened, &contents));
    byte_reader reader = svs__reader(contents);
    opened->type.size = svs__read32(&reader);
    opened->type.data = svs__read(&reader, opened->type.size);
    opened->chunk = (svs_span){reader.next, reader.left};
    return reader.failed ? refuse_bytes(error) : SVS_OK;
}

static svs_status fill_from_bytes(opened_bytes *opened, svs_value out,
                                  const svs_read_options *options) {
    filling *f = &opened->f;
    TRY(svs__check_value(out, f->scratch, f->error));
    uint64_t fingerprint;
    TRY(svs__fingerprint(out.type, f->scratch, &fingerprint, f->error));
    stored_value stored = {.chunks = &opened->chunk, .chunk_count = 1};
    svs_schema *schema = nullptr;
    if (fingerprint != svs__hash(opened->type.data, opened->type.size, 0)) {
        TRY(svs__read_type(opened->type, f->scratch, &f->budget, &schema, f->error));
        stored.type = svs_schema_root(schema);
    }
    const svs_status status = svs__fill(out, options, svs__decode, &stored, f->error);
    svs_schema_destroy(schema);
    return status;
}

svs_status svs_from_bytes(svs_span bytes, svs_value out, const svs_read_options *options,
                          svs_error *error) {
    opened_bytes opened = {.f = svs__filling(options, error)};
    svs_status status = open_bytes(bytes, &opened);
    if (status == SVS_OK) status = fill_from_bytes(&opened, out, options);
    svs__release(opened.f.scratch, opened.expanded);
    return svs__in_file(status, options ? options->file : nullptr, error);
}

svs_status svs_document_from_bytes(svs_span bytes, const svs_read_options *options,
                                   svs_document **document, svs_error *error) {
    if (!document) return svs_fail(error, SVS_MISUSE, "there is no place for the document");
    *document = nullptr;
    opened_bytes opened = {.f = svs__filling(options, error)};
    svs_schema *schema;
    svs_status status = open_bytes(bytes, &opened);
    if (status == SVS_OK) {
        status = svs__read_type(opened.type, opened.f.allocator, &opened.f.budget, &schema, error);
    }
    stored_value stored = {.chunks = &opened.chunk, .chunk_count = 1};
    if (status == SVS_OK) {
        status = svs__fill_document(schema, options, svs__decode, &stored, document, error);
    }
    svs__release(opened.f.scratch, opened.expanded);
    return svs__in_file(status, options ? options->file : nullptr, error);
}
