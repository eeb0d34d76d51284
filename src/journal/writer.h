// Turns generations into the bytes of a file, as a list of parts that borrow the chunks' memory.
#pragma once

#include "journal/ledger.h"

/// Where a file ends, for the next commit to follow on.
typedef struct file_tail {
    slot_header header;
    uint64_t layout;      ///< Changes whenever chunks are numbered afresh.
    uint64_t chunk_count; ///< All in the file, used or not.
} file_tail;

/// Start with `options`, `ledger` and `keep`, and the rest zeroed.
typedef struct file_plan {
    const journal_options *options;
    slot_ledger *ledger;
    uint32_t keep;
    file_tail tail;
    uint64_t offset; ///< Where the parts go.
    uint64_t end;
    LIST_OF(svs_span) parts;     ///< One with no data is a blob that is only in the files.
    LIST_OF(held_chunk *) blobs; ///< In the order of the parts.
    size_t absent_blobs;
    LIST_OF(void *) blocks;
    struct ZSTD_CCtx_s *compressor;
} file_plan;

/// Frees all but the settings, so that the plan can start again.
void svs__plan_clear(file_plan *plan);

/// The parts of one commit, to go after `tail`; the new header is `plan->tail.header`. `ancestors`
/// may be null.
[[nodiscard]] svs_status svs__plan_append(file_plan *plan, const file_tail *tail,
                                          const staged_commit *staged,
                                          const commit_lineage *ancestors, svs_error *error);

typedef struct rewrite_request {
    uint64_t layout;
    size_t recent;    ///< How many of the ledger's generations stay for being recent; at least 1.
    bool newest_only; ///< Leaves out even the pinned ones.
    bool packed;      ///< Saves the header's page, at the price that nothing can be appended.
    const staged_commit *staged; ///< Goes last, or null.
    const commit_lineage *ancestors;
} rewrite_request;

/// The parts of a whole file. They point into the plan, which must not move.
[[nodiscard]] svs_status svs__plan_rewrite(file_plan *plan, const rewrite_request *request,
                                           svs_error *error);
