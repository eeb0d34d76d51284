// Makes a file's checksums fit its contents, as someone who edits a save would.
#pragma once

#include "base/hash.h"
#include "journal/format.h"

static inline bool commit_fits(const uint8_t *file, size_t size, uint64_t offset,
                               stored_commit *commit) {
    if (offset > size || size - offset < sizeof commit->header) return false;
    *commit = (stored_commit){.offset = offset, .start = file + offset};
    const commit_header *header = memcpy(&commit->header, file + offset, sizeof *header);
    return header->magic[0] != 0 && header->body_size <= size &&
           svs__blobs_offset(commit) <= size && svs__measure_commit(commit, size);
}

static inline void forge_checksums(uint8_t *file, size_t size) {
    slot_header header = {.length = sizeof header};
    if (size < sizeof header) return;
    stored_commit commit;
    while (commit_fits(file, size, header.length, &commit) ||
           commit_fits(file, size, svs__next_page(header.length), &commit)) {
        uint8_t *start = file + commit.offset;
        const svs_span body = {start + svs__body_offset(&commit.header),
                               (size_t)commit.header.body_size};
        for (uint64_t i = 0, at = svs__blobs_offset(&commit); i < commit.header.blob_count; i++) {
            blob_record record = svs__blob_record(&commit, (size_t)i);
            record.checksum = svs__blob_checksum((svs_span){file + at, (size_t)record.size});
            memcpy(start + svs__records_offset(&commit.header) + (i * sizeof record), &record,
                   sizeof record);
            at += record.size;
        }
        commit.header.link = header.head_checksum;
        svs__finish_commit_header(&commit.header, start, &body, 1);
        header = svs__slot_header(commit.end, commit.offset, commit.header.checksum);
    }
    memcpy(&header, file, offsetof(slot_header, length));
    header.checksum = svs__hash(&header, offsetof(slot_header, checksum), 0);
    memcpy(file, &header, sizeof header);
}
