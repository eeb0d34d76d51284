// The quick way to read a large file that looks intact: all of it but the blobs.
#include "journal/scan.h"

#include "base/error.h"

enum { SKIM_WINDOW = 8192 };

typedef struct file_skim {
    const open_file *file;
    scanned_file *scan;
    const svs_allocator *allocator;
    byte_writer kept; ///< The commits without their blobs, one after another.
    uint64_t window_offset;
    size_t window_size;
    uint8_t window[SKIM_WINDOW];
} file_skim;

// A header, a small commit and the next header are then one call to the backend.
static svs_status read_through_window(file_skim *skim, uint64_t offset, void *bytes, size_t size) {
    const uint64_t length = skim->file->info.size;
    if (offset > length || size > length - offset) return SVS_DAMAGED;
    if (size > SKIM_WINDOW) return svs__file_read_at(skim->file, offset, bytes, size, nullptr);
    if (offset < skim->window_offset || offset + size > skim->window_offset + skim->window_size) {
        skim->window_offset = offset;
        skim->window_size = length - offset < SKIM_WINDOW ? (size_t)(length - offset) : SKIM_WINDOW;
        TRY(svs__file_read_at(skim->file, offset, skim->window, skim->window_size, nullptr));
    }
    memcpy(bytes, skim->window + (offset - skim->window_offset), size);
    return SVS_OK;
}

static size_t size_without_blobs(const stored_commit *commit) {
    return (size_t)(svs__blobs_offset(commit) - commit->offset);
}

static svs_status skim_commit(file_skim *skim, uint64_t offset, stored_commit *commit) {
    const uint64_t length = skim->file->info.size;
    *commit = (stored_commit){.offset = offset};
    TRY(read_through_window(skim, offset, &commit->header, sizeof commit->header));
    TRY(svs__check_commit_header(&commit->header, length - offset));
    const size_t size = size_without_blobs(commit);
    char *room = svs__write_room(&skim->kept, size);
    if (!room) return SVS_NO_MEMORY;
    TRY(read_through_window(skim, offset, room, size));
    commit->start = (const uint8_t *)room;
    TRY(svs__check_commit(skim->scan, commit, length));
    skim->kept.buffer->size += size;
    return svs__add_commit(skim->scan, commit, skim->allocator) ? SVS_OK : SVS_NO_MEMORY;
}

static svs_status skim_commits(file_skim *skim) {
    const slot_header *header = &skim->scan->header;
    stored_commit commit = {.end = sizeof *header};
    while (commit.end < header->length) {
        const uint64_t end = commit.end;
        svs_status status = skim_commit(skim, end, &commit);
        if (status == SVS_DAMAGED) status = skim_commit(skim, svs__next_page(end), &commit);
        TRY(status);
    }
    return commit.offset && commit.offset == header->head_offset &&
                   commit.header.checksum == header->head_checksum
               ? SVS_OK
               : SVS_DAMAGED;
}

bool svs__skim_file(const open_file *file, const slot_header *header,
                    const svs_allocator *allocator, scanned_file *scan) {
    file_skim *skim = svs__allocate(allocator, sizeof *skim);
    if (!skim) return false;
    svs_buffer kept = {.allocator = *allocator};
    *skim =
        (file_skim){.file = file, .scan = scan, .allocator = allocator, .kept = {.buffer = &kept}};
    scan->info = file->info;
    scan->header = *header;
    if (skim_commits(skim) == SVS_OK) scan->bytes = svs__chunk_take(&kept);
    svs_buffer_free(&kept);
    svs__release(allocator, skim);
    if (!scan->bytes) return false;

    // The buffer moved as it grew.
    const uint8_t *next = svs__chunk_bytes(scan->bytes).data;
    for (size_t i = 0; i < scan->commits.count; i++) {
        scan->commits.items[i].start = next;
        next += size_without_blobs(&scan->commits.items[i]);
    }
    scan->state = SCAN_INTACT;
    scan->promised = scan->lineage.head;
    scan->skimmed = true;
    return true;
}
