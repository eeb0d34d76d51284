// Columns of strings and bytes. A text that comes again is stored as its number in a dictionary,
// which the spine and each stream build up as they go.
#pragma once

#include "codec/batch.h"

typedef struct known_text known_text;

/// Empty when zeroed.
typedef struct text_writer {
    known_text *table;
    size_t capacity;
    size_t remembered;
    uint32_t next_id;
    uint32_t block;
    /// By a column's path: how many blocks to write without looking for repeats, after finding few.
    struct {
        uint8_t left, next;
        bool probed;
    } rests[32];
} text_writer;

/// Empty when zeroed. Free it with `svs__release(allocator, dictionary.texts.items)`.
typedef struct text_dictionary {
    LIST_OF(svs_span) texts;
    bool has_zero;
} text_dictionary;

/// Writes the texts that svs__gather_text found, and keeps pointers to their bytes.
[[nodiscard]] svs_status svs__write_texts(batch_walker *w, byte_writer *writer, text_writer *state,
                                          const batch *b);
void svs__end_texts(batch_walker *w, text_writer *state);

/// Fills the walker's `texts`, which point into the reader's bytes. `*has_zero` is false if none
/// has a zero byte.
[[nodiscard]] svs_status svs__read_texts(batch_walker *w, byte_reader *reader,
                                         text_dictionary *dictionary, const svs_type *stored,
                                         size_t count, bool *has_zero);

/// Fails with SVS_DAMAGED.
svs_status svs__bad_chunk(svs_error *error);
