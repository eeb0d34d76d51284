// A message is read in two steps: its records are sorted into a chain for each field, and each
// field is then filled once from its chain. So repeated occurrences merge without being read twice.
#pragma once

#include "base/memory.h"
#include "formats/protobuf.h"
#include "value/lifetime.h"

typedef struct pb_occurrence {
    const void *payload;
    uint64_t bits; ///< Or the size of the payload.
    uint32_t next; ///< In its chain; 0 at the end.
    pb_wire wire;
} pb_occurrence;

/// Indexes of occurrences, among which 0 is none.
typedef struct pb_chain {
    uint32_t first;
    uint32_t last;
} pb_chain;

/// Both lists are stacks, with a part for each message that is being read.
typedef struct pb_reader {
    filling *f;
    svs_error *error;
    pb_binder binder;
    LIST_OF(pb_occurrence) seen;
    LIST_OF(pb_chain) chains;
} pb_reader;

static inline svs_span svs__pb_payload(const pb_occurrence *seen) {
    return (svs_span){seen->payload, (size_t)seen->bits};
}

static inline uint32_t svs__pb_next(const pb_reader *r, pb_chain chain, uint32_t at) {
    return at == chain.last ? 0 : r->seen.items[at].next;
}

/// Sorts the records of `bytes` into the chains that start at `base`.
/// A message's chains are one for each field, one for the unknown fields, then one for each oneof,
/// whose `first` is instead the index of the field that was set last, plus one.
[[nodiscard]] svs_status svs__pb_sort_records(pb_reader *r, const pb_binding *b, svs_span bytes,
                                              size_t base);
/// Of a map's entries that have one key, leaves the last one's value, and lowers `*count`.
[[nodiscard]] svs_status svs__pb_keep_last_entries(pb_reader *r, const pb_field *key,
                                                   pb_chain *chain, size_t *count);
