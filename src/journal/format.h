// The bytes of a slot's files, as docs/format.md describes them. These structs are those bytes.
#pragma once

#include "journal/journal.h"
#include "journal/key.h"

enum {
    SLOT_FORMAT = 1,
    SLOT_PAGE = 4096,
    LEAST_BLOB_SIZE = 32 * 1024,
    BLOB_PIECE = 256 * 1024,
    DEFAULT_KEEP = 5,
    MOST_KEEP = 1000,
    MOST_GENERATIONS = 2000, ///< Kept at once, pinned ones included.
};

enum : uint32_t { FEATURE_ENCRYPTED = 1 };

enum : uint32_t {
    COMMIT_STABLE = 1,
    COMMIT_NEW_GAME = 2,
    COMMIT_PINNED = 4,
    COMMIT_BACKUP = 8,
    COMMIT_PINS_PARENT = 16,
    COMMIT_BACKS_UP_PARENT = 32,
    COMMIT_DELETED = 64,
};

/// Every later format keeps the magic, the format and the checksum where they are.
typedef struct slot_header {
    uint8_t magic[8];
    uint32_t format;
    uint32_t features;
    uint64_t length;
    uint64_t head_offset;
    uint64_t head_checksum;
    uint64_t reserved[2];
    uint64_t checksum;
} slot_header;

/// Followed by the ancestors, the blobs' records, the summary, the body and the blobs. A blob is a
/// large chunk with a checksum of its own, so that it need not be read until it is wanted.
typedef struct commit_header {
    uint64_t checksum;       ///< Of the rest of this header.
    uint64_t front_checksum; ///< Of all between this header and the body.
    uint64_t body_checksum;
    uint8_t magic[4]; ///< With a key, all from here to the summary is authenticated.
    uint32_t format;
    uint32_t features;
    uint32_t flags;
    commit_id id;
    commit_id parent;
    uint64_t link; ///< The checksum of the commit before it in this file, or 0.
    int64_t time;
    uint32_t version;
    uint32_t keep;
    uint16_t ancestor_count;
    uint16_t blob_count;
    uint32_t summary_size;
    uint64_t body_size;
    uint8_t key_check[KEY_CHECK_SIZE];
} commit_header;

typedef struct blob_record {
    uint64_t size;
    uint64_t checksum;
} blob_record;

static_assert(sizeof(slot_header) == 64 && sizeof(commit_header) == 144);

/// A commit whose header and front have been checked.
typedef struct stored_commit {
    commit_header header;
    uint64_t offset;
    uint64_t end;
    const uint8_t *start;
} stored_commit;

static inline uint64_t svs__next_page(uint64_t offset) {
    return (offset + SLOT_PAGE - 1) & ~(uint64_t)(SLOT_PAGE - 1);
}

/// From the start of a commit to its blobs' records, to its summary, and to its body.
static inline size_t svs__records_offset(const commit_header *header) {
    return sizeof *header + (header->ancestor_count * sizeof(commit_id));
}

static inline size_t svs__summary_offset(const commit_header *header) {
    return svs__records_offset(header) + (header->blob_count * sizeof(blob_record));
}

static inline uint64_t svs__body_offset(const commit_header *header) {
    return svs__summary_offset(header) + (uint64_t)header->summary_size;
}

/// In the file.
static inline uint64_t svs__blobs_offset(const stored_commit *commit) {
    return commit->offset + svs__body_offset(&commit->header) + commit->header.body_size;
}

blob_record svs__blob_record(const stored_commit *commit, size_t index);
uint64_t svs__blob_checksum(svs_span stored);
/// Sets the commit's `end`. False if a blob is empty, or would end past `length`.
bool svs__measure_commit(stored_commit *commit, uint64_t length);

slot_header svs__slot_header(uint64_t length, uint64_t head_offset, uint64_t head_checksum);
/// Each gives SVS_OK, SVS_DAMAGED or SVS_NEWER. `room` is what the file has from the commit on.
svs_status svs__check_slot_header(const slot_header *header);
svs_status svs__check_commit_header(const commit_header *header, uint64_t room);
bool svs__front_is_whole(const stored_commit *commit);

/// Fills in the magic and the format.
void svs__start_commit_header(commit_header *header);
/// `start` is the commit up to its body. Fills in the three checksums, and writes the header there.
void svs__finish_commit_header(commit_header *header, uint8_t *start, const svs_span *body,
                               size_t body_count);

journal_generation svs__describe_commit(const commit_header *header);

/// The key that opens the commit. Null for plaintext, or with `key_optional` if there is none.
[[nodiscard]] svs_status svs__choose_key(const journal_options *options,
                                         const commit_header *header, const svs_key **key,
                                         svs_error *error);
/// Fills `plain` with the commit's summary; it is empty if it is encrypted and `key` is null.
[[nodiscard]] svs_status svs__read_summary(const stored_commit *commit, const svs_key *key,
                                           svs_buffer *plain, svs_error *error);
[[nodiscard]] svs_status svs__unseal_body(const stored_commit *commit, const svs_key *key,
                                          svs_buffer *plain, svs_error *error);
/// What is authenticated with the section that starts `section_offset` bytes into a commit.
svs_span svs__bound_bytes(const uint8_t *start, size_t section_offset);
