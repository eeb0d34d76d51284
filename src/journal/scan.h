// What one file holds, judged by its checksums alone. None of this needs a key.
#pragma once

#include "journal/format.h"

typedef enum scan_state : uint8_t {
    SCAN_ABSENT,
    SCAN_INTACT,
    /// Whole as far as its header says, with more behind that: an append that was never reported
    /// done.
    SCAN_INTERRUPTED,
    SCAN_DAMAGED, ///< It may still start with commits that verify.
    SCAN_REFUSED, ///< It must not be written: too large, in a newer format, or a read error.
} scan_state;

typedef struct scanned_file {
    scan_state state;
    svs_error fault; ///< Why it is not intact.
    svs_file_info info;
    slot_header header;   ///< As it is in the file, sound or not.
    journal_chunk *bytes; ///< The whole file, or null.
    bool skimmed; ///< `bytes` has only the commits without their blobs, and no more was checked.
    LIST_OF(stored_commit) commits;
    commit_lineage lineage; ///< Of the last commit that verifies.
    commit_id promised;     ///< The same head, but if interrupted, the one that the header names.
} scanned_file;

/// Both fill a zeroed scan, and fail only for lack of memory. Free it either way.
[[nodiscard]] svs_status svs__scan_file(const journal_options *options, const char *name,
                                        uint64_t limit, scanned_file *scan, svs_error *error);
[[nodiscard]] svs_status svs__scan_image(const svs_allocator *allocator, const char *name,
                                         svs_span image, scanned_file *scan, svs_error *error);
/// Fills a zeroed scan from a file whose header is sound, without reading its blobs. False if it
/// does not look intact, or for any failure.
bool svs__skim_file(const open_file *file, const slot_header *header,
                    const svs_allocator *allocator, scanned_file *scan);
/// Leaves it zeroed.
void svs__scan_free(scanned_file *scan, const svs_allocator *allocator);

/// Whether the file `name` has the length of `scan` and its first `compared` bytes, found without
/// keeping a second copy.
bool svs__file_equals(const journal_options *options, const char *name, const scanned_file *scan,
                      size_t compared, svs_file_info *info);

/// An intact file made of the commits that verify; there must be some. `parts` points to `header`.
void svs__verified_parts(const scanned_file *scan, slot_header *header, svs_span parts[2]);

// For the two ways of scanning.

/// Whether a commit with a sound header follows the scan's last one, and verifies but for its
/// blobs.
[[nodiscard]] svs_status svs__check_commit(const scanned_file *scan, stored_commit *commit,
                                           uint64_t length);
/// False if out of memory.
[[nodiscard]] bool svs__add_commit(scanned_file *scan, const stored_commit *commit,
                                   const svs_allocator *allocator);
bool svs__is_zeroed(const uint8_t *bytes, size_t size);
