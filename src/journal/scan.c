#include "journal/scan.h"

#include "base/error.h"
#include "base/hash.h"

#include <inttypes.h>

enum { COMPARED_PIECE = 128 * 1024 };

static const stored_commit *last_commit(const scanned_file *scan) {
    return scan->commits.count ? &scan->commits.items[scan->commits.count - 1] : nullptr;
}

svs_status svs__check_commit(const scanned_file *scan, stored_commit *commit, uint64_t length) {
    const stored_commit *before = last_commit(scan);
    const commit_header *header = &commit->header;
    if (header->link != (before ? before->header.checksum : 0) ||
        header->id.generation <= (before ? before->header.id.generation : 0) ||
        (before && (before->header.flags & COMMIT_DELETED)) || !svs__front_is_whole(commit) ||
        !svs__measure_commit(commit, length)) {
        return SVS_DAMAGED;
    }
    const uint8_t *body = commit->start + svs__body_offset(header);
    const uint64_t checksum = svs__hash(body, (size_t)header->body_size, 0);
    if (checksum != header->body_checksum) return SVS_DAMAGED; // check: body
    return SVS_OK;
}

static svs_status check_whole_commit(const scanned_file *scan, uint64_t offset,
                                     stored_commit *commit) {
    const svs_span file = svs__chunk_bytes(scan->bytes);
    if (offset > file.size || file.size - offset < sizeof(commit_header)) return SVS_DAMAGED;
    *commit = (stored_commit){.offset = offset, .start = (const uint8_t *)file.data + offset};
    memcpy(&commit->header, commit->start, sizeof commit->header);
    TRY(svs__check_commit_header(&commit->header, file.size - offset));
    TRY(svs__check_commit(scan, commit, file.size));
    const uint8_t *blob = (const uint8_t *)file.data + svs__blobs_offset(commit);
    for (size_t i = 0; i < commit->header.blob_count; i++) {
        const blob_record record = svs__blob_record(commit, i);
        const uint64_t checksum = svs__blob_checksum((svs_span){blob, (size_t)record.size});
        if (checksum != record.checksum) return SVS_DAMAGED; // check: blob
        blob += record.size;
    }
    return SVS_OK;
}

bool svs__add_commit(scanned_file *scan, const stored_commit *commit,
                     const svs_allocator *allocator) {
    for (size_t i = 0; i < commit->header.ancestor_count; i++) {
        commit_id id;
        memcpy(&id, commit->start + sizeof(commit_header) + (i * sizeof id), sizeof id);
        if (!svs__lineage_add(&scan->lineage, id, allocator)) return false;
    }
    scan->lineage.head = commit->header.id;
    return svs__lineage_add(&scan->lineage, commit->header.id, allocator) &&
           LIST_PUSH(allocator, &scan->commits, *commit);
}

// Ends with SVS_DAMAGED where the commits do, at the end of the file or before.
static svs_status follow_commits(scanned_file *scan, const svs_allocator *allocator) {
    for (uint64_t end = sizeof(slot_header);;) {
        stored_commit commit;
        svs_status status = check_whole_commit(scan, end, &commit);
        if (status == SVS_DAMAGED && svs__next_page(end) != end) {
            status = check_whole_commit(scan, svs__next_page(end), &commit);
        }
        TRY(status);
        if (!svs__add_commit(scan, &commit, allocator)) return SVS_NO_MEMORY;
        end = commit.end;
    }
}

bool svs__is_zeroed(const uint8_t *bytes, size_t size) {
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

// Zeroes the gaps between commits in memory, so that a repair does not copy their damage. Gives the
// offset of the first commit that had any before it.
static uint64_t clean_gaps(const scanned_file *scan) {
    uint64_t first_fault = UINT64_MAX;
    for (size_t i = scan->commits.count; i-- > 0;) {
        const stored_commit *commit = &scan->commits.items[i];
        const uint64_t start = i ? commit[-1].end : sizeof(slot_header);
        const size_t gap = (size_t)(commit->offset - start);
        if (svs__is_zeroed(commit->start - gap, gap)) continue;
        memset((uint8_t *)commit->start - gap, 0, gap);
        first_fault = commit->offset;
    }
    return first_fault;
}

// The commit that the header names, if it verifies and starts before `limit`.
static const stored_commit *promised_commit(const scanned_file *scan, uint64_t limit) {
    for (size_t i = 0; i < scan->commits.count; i++) {
        const stored_commit *commit = &scan->commits.items[i];
        if (commit->offset == scan->header.head_offset && commit->offset < limit &&
            commit->end == scan->header.length &&
            commit->header.checksum == scan->header.head_checksum) {
            return commit;
        }
    }
    return nullptr;
}

static void describe_damage(scanned_file *scan, bool has_header) {
    const svs_span file = svs__chunk_bytes(scan->bytes);
    svs_error *fault = &scan->fault;
    if (svs__is_zeroed(file.data, file.size)) {
        svs_fail(fault, SVS_DAMAGED, "the file %s", file.size ? "holds only zeros" : "is empty");
    } else if (!has_header) {
        svs_fail(fault, SVS_DAMAGED, "%s",
                 scan->commits.count ? "the file's header is damaged"
                                     : "the file is not a savestone save, or its start is damaged");
    } else if (file.size < scan->header.length) {
        svs_fail(fault, SVS_DAMAGED, "the file is cut short, at %zu of %" PRIu64 " bytes",
                 file.size, scan->header.length);
    } else if (scan->commits.count) {
        svs_fail(fault, SVS_DAMAGED, "the file is damaged, and verifies up to generation %" PRIu64,
                 scan->lineage.head.generation);
    } else {
        svs_fail(fault, SVS_DAMAGED, "the file's first commit fails its checksum");
    }
}

static svs_status scan_bytes(scanned_file *scan, const svs_allocator *allocator, svs_error *error) {
    if (!scan->bytes) return svs__no_memory(error);
    const svs_span file = svs__chunk_bytes(scan->bytes);
    memcpy(&scan->header, file.data, svs__min(file.size, sizeof scan->header));
    const svs_status header = svs__check_slot_header(&scan->header);
    const svs_status ending = header == SVS_NEWER ? SVS_NEWER : follow_commits(scan, allocator);
    if (ending == SVS_NO_MEMORY) return svs__no_memory(error);

    const uint64_t limit = clean_gaps(scan);
    const stored_commit *promised = header == SVS_OK ? promised_commit(scan, limit) : nullptr;
    scan->promised = promised ? promised->header.id : scan->lineage.head;
    if (ending == SVS_NEWER) {
        scan->state = SCAN_REFUSED;
        svs_fail(&scan->fault, SVS_NEWER,
                 "written in a newer save format; update the game. The file was not changed");
    } else if (!promised) {
        scan->state = SCAN_DAMAGED;
        describe_damage(scan, header == SVS_OK);
    } else if (file.size > scan->header.length) {
        scan->state = SCAN_INTERRUPTED;
        svs_fail(&scan->fault, SVS_DAMAGED, "the file ends in a save that was interrupted");
    } else {
        scan->state = SCAN_INTACT;
    }
    return SVS_OK;
}

svs_status svs__scan_image(const svs_allocator *allocator, const char *name, svs_span image,
                           scanned_file *scan, svs_error *error) {
    scan->bytes = svs__chunk_copy(allocator, image);
    TRY(scan_bytes(scan, allocator, error));
    svs__in_file(scan->fault.status, name, &scan->fault);
    return SVS_OK;
}

svs_status svs__scan_file(const journal_options *options, const char *name, uint64_t limit,
                          scanned_file *scan, svs_error *error) {
    open_file file;
    svs_buffer contents = {.allocator = options->allocator};
    svs_status status = svs__file_open(options->backend, name, SVS_OPEN_READ, &file, &scan->fault);
    const bool absent = status == SVS_ABSENT;
    if (status == SVS_OK) status = svs__file_contents(&file, limit, &contents, &scan->fault);
    scan->info = file.info;
    svs__file_close(&file);
    if (status == SVS_OK) scan->bytes = svs__chunk_take(&contents);
    svs_buffer_free(&contents);

    if (status == SVS_OK || status == SVS_NO_MEMORY) {
        TRY(scan_bytes(scan, &options->allocator, error));
    } else if (absent) {
        svs_fail(&scan->fault, SVS_ABSENT, "the file is missing");
    } else {
        scan->state = SCAN_REFUSED;
        scan->fault.status = status;
    }
    svs__in_file(scan->fault.status, name, &scan->fault);
    return SVS_OK;
}

void svs__scan_free(scanned_file *scan, const svs_allocator *allocator) {
    svs__chunk_release(scan->bytes);
    svs__release(allocator, scan->commits.items);
    svs__lineage_free(&scan->lineage, allocator);
    *scan = (scanned_file){};
}

bool svs__file_equals(const journal_options *options, const char *name, const scanned_file *scan,
                      size_t compared, svs_file_info *info) {
    const svs_span bytes = svs__chunk_bytes(scan->bytes);
    open_file file;
    if (svs__file_open(options->backend, name, SVS_OPEN_READ, &file, nullptr) != SVS_OK) {
        return false;
    }
    *info = file.info;
    compared = svs__min(compared, bytes.size);
    char *piece = svs__allocate(&options->allocator, svs__min(compared, COMPARED_PIECE));
    bool equal = piece && file.info.size == bytes.size;
    for (size_t done = 0; equal && done < compared; done += COMPARED_PIECE) {
        const size_t size = svs__min(compared - done, COMPARED_PIECE);
        equal = svs__file_read_at(&file, done, piece, size, nullptr) == SVS_OK &&
                memcmp(piece, (const char *)bytes.data + done, size) == 0;
    }
    svs__release(&options->allocator, piece);
    svs__file_close(&file);
    return equal;
}

void svs__verified_parts(const scanned_file *scan, slot_header *header, svs_span parts[2]) {
    const stored_commit *head = last_commit(scan);
    *header = svs__slot_header(head->end, head->offset, head->header.checksum);
    parts[0] = (svs_span){header, sizeof *header};
    parts[1] = (svs_span){head->start - head->offset + sizeof *header,
                          (size_t)header->length - sizeof *header};
}
