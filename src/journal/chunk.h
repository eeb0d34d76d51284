// A chunk is bytes that never change, with a count of references. Any thread may read, hold or
// release one at any time, also during a commit and after its journal has closed. A chunk belongs
// to no journal: each stores it once, however many entries and generations use that same pointer.
#pragma once

#include <savestone/base.h>

typedef struct journal_chunk journal_chunk;

/// Takes the memory of `bytes` without a copy, and leaves the buffer empty and usable. Null if out
/// of memory, with the buffer unchanged.
[[nodiscard]] journal_chunk *svs__chunk_take(svs_buffer *bytes);
/// One allocation, so the better choice for small chunks. Null if out of memory.
[[nodiscard]] journal_chunk *svs__chunk_copy(const svs_allocator *allocator, svs_span bytes);

/// Valid while a reference is held. Not aligned, and not followed by padding.
svs_span svs__chunk_bytes(const journal_chunk *chunk);

/// Adds a reference, and returns `chunk`. Both accept null.
journal_chunk *svs__chunk_hold(journal_chunk *chunk);
void svs__chunk_release(journal_chunk *chunk);
