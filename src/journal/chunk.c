#include "journal/chunk_storage.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>
#include <zstd.h>

static journal_chunk *new_chunk(const svs_allocator *allocator, svs_span bytes, size_t extra) {
    journal_chunk *chunk = svs__allocate(allocator, sizeof *chunk + extra);
    if (!chunk) return nullptr;
    *chunk = (journal_chunk){.allocator = svs__allocator_or_default(allocator),
                             .bytes = bytes.size ? bytes : (svs_span){"", 0}};
    atomic_init(&chunk->references, 1);
    return chunk;
}

journal_chunk *svs__chunk_take(svs_buffer *bytes) {
    journal_chunk *chunk = new_chunk(&bytes->allocator, (svs_span){bytes->data, bytes->size}, 0);
    if (!chunk) return nullptr;
    chunk->block = bytes->data;
    *bytes = (svs_buffer){.allocator = bytes->allocator};
    return chunk;
}

journal_chunk *svs__chunk_copy(const svs_allocator *allocator, svs_span bytes) {
    journal_chunk *chunk = new_chunk(allocator, bytes, bytes.size);
    if (chunk && bytes.size) chunk->bytes.data = memcpy(chunk + 1, bytes.data, bytes.size);
    return chunk;
}

journal_chunk *svs__chunk_part(journal_chunk *whole, svs_span bytes) {
    journal_chunk *chunk = new_chunk(&whole->allocator, bytes, 0);
    if (chunk) chunk->whole = svs__chunk_hold(whole);
    return chunk;
}

journal_chunk *svs__chunk_batch(journal_chunk *whole, size_t count) {
    journal_chunk *batch = new_chunk(&whole->allocator, (svs_span){}, count * sizeof *batch);
    if (batch) batch->whole = svs__chunk_hold(whole);
    return batch;
}

journal_chunk *svs__chunk_in_batch(journal_chunk *batch, size_t index, svs_span bytes) {
    journal_chunk *chunk = batch + 1 + index;
    *chunk = (journal_chunk){.references = 1,
                             .allocator = batch->allocator,
                             .bytes = bytes,
                             .whole = svs__chunk_hold(batch),
                             .in_batch = true};
    return chunk;
}

svs_span svs__chunk_bytes(const journal_chunk *chunk) { return chunk->bytes; }

journal_chunk *svs__chunk_hold(journal_chunk *chunk) {
    if (chunk) atomic_fetch_add_explicit(&chunk->references, 1, memory_order_relaxed);
    return chunk;
}

void svs__chunk_release(journal_chunk *chunk) {
    if (!chunk || atomic_fetch_sub_explicit(&chunk->references, 1, memory_order_acq_rel) != 1) {
        return;
    }
    const svs_allocator allocator = chunk->allocator;
    journal_chunk *whole = chunk->whole;
    if (chunk->block) svs__release(&allocator, chunk->block);
    if (!chunk->in_batch) svs__release(&allocator, chunk);
    svs__chunk_release(whole);
}

svs_status svs__chunk_unpack(journal_chunk *chunk, svs_error *error) {
    const size_t size = chunk->unpacked_size;
    void *plain = svs__allocate(&chunk->allocator, size);
    if (!plain) return svs__no_memory(error);
    const size_t got = ZSTD_decompress(plain, size, chunk->bytes.data, chunk->bytes.size);
    if (got != size) {
        svs__release(&chunk->allocator, plain);
        return svs_fail(error, SVS_DAMAGED, "a compressed chunk cannot be unpacked: %s",
                        ZSTD_isError(got) ? ZSTD_getErrorName(got) : "its size is wrong");
    }
    if (!chunk->in_batch) {
        svs__chunk_release(chunk->whole);
        chunk->whole = nullptr;
    }
    chunk->block = plain;
    chunk->bytes = (svs_span){plain, size};
    chunk->unpacked_size = 0;
    chunk->was_packed = true;
    return SVS_OK;
}
