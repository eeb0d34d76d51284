// Replays a file's commits into a ledger.
#include "journal/state.h"

#include "base/error.h"
#include "journal/chunk_storage.h"

typedef LIST_OF(held_chunk *) chunk_list;

typedef struct file_replay {
    journal *j;
    const scanned_file *file;
    const stored_commit *commit;
    const svs_key *key;
    size_t blobs_used; ///< Of this commit.
    uint64_t blob_offset;
    chunk_list chunks; ///< All of the file's so far, by number.
    chunk_list entry;
    svs_buffer summary;
} file_replay;

static svs_status unsound_body(svs_error *error) {
    return svs_fail(error, SVS_DAMAGED, "a commit's list of entries is malformed");
}

static svs_status take_blob(file_replay *replay, uint64_t unpacked_size, svs_error *error) {
    if (replay->blobs_used == replay->commit->header.blob_count) return unsound_body(error);
    const blob_place place = {
        replay->blob_offset, svs__blob_record(replay->commit, replay->blobs_used++), unpacked_size};
    replay->blob_offset += place.record.size;
    held_chunk *held = svs__use_blob(&replay->j->ledger.chunks, place);
    if (!held) return svs__no_memory(error);
    replay->chunks.items[replay->chunks.count++] = held;
    if (replay->file->skimmed) return SVS_OK;
    journal_chunk *file = replay->file->bytes;
    const svs_span stored = {(const uint8_t *)file->bytes.data + place.offset,
                             (size_t)place.record.size};
    return svs__attach_blob(replay->j, held, file, stored, replay->key, false, error);
}

static svs_status take_chunk(file_replay *replay, journal_chunk *chunk, uint64_t unpacked_size,
                             svs_error *error) {
    chunk->unpacked_size = (size_t)unpacked_size;
    held_chunk *held = svs__use_chunk(&replay->j->ledger.chunks, chunk);
    svs__chunk_release(chunk);
    if (!held) return svs__no_memory(error);
    replay->chunks.items[replay->chunks.count++] = held;
    return SVS_OK;
}

// The small chunks fill the end of the body, which this cuts off the reader.
static svs_status read_chunk_table(file_replay *replay, journal_chunk *whole, byte_reader *body,
                                   svs_error *error) {
    const uint64_t count = svs__read_varint(body);
    if (count > body->left / 2) return unsound_body(error);
    if (replay->chunks.count + count > replay->j->ledger.limit / sizeof(journal_chunk)) {
        return svs_fail(error, SVS_TOO_LARGE,
                        "the file has too many chunks for its limit; raise limits.bytes");
    }
    if (!LIST_RESERVE(&replay->j->options.allocator, &replay->chunks, (size_t)count)) {
        return svs__no_memory(error);
    }
    byte_reader table = *body;
    size_t total = 0;
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t size = svs__read_varint(body);
        const uint64_t unpacked = svs__read_varint(body);
        if (total > body->left || size > body->left - total || unpacked > PTRDIFF_MAX) {
            return unsound_body(error);
        }
        total += (size_t)size;
    }
    body->left -= total;
    journal_chunk *batch = svs__chunk_batch(whole, (size_t)count);
    if (!batch) return svs__no_memory(error);
    const uint8_t *next = body->next + body->left;
    svs_status status = SVS_OK;
    for (size_t i = 0; i < count && status == SVS_OK; i++) {
        const svs_span stored = {next, (size_t)svs__read_varint(&table)};
        const uint64_t unpacked = svs__read_varint(&table);
        status = stored.size == 0 && unpacked
                     ? take_blob(replay, unpacked - 1, error)
                     : take_chunk(replay, svs__chunk_in_batch(batch, i, stored), unpacked, error);
        next += stored.size;
    }
    svs__chunk_release(batch);
    return status;
}

static svs_status read_change(file_replay *replay, byte_reader *body, staged_commit *staged,
                              svs_error *error) {
    const svs_span name = svs__read_sized(body);
    const uint64_t count = svs__read_varint(body);
    if (body->failed || count > body->left || memchr(name.data, 0, name.size)) {
        return unsound_body(error);
    }
    if (count > replay->j->ledger.limit / sizeof(void *)) return unsound_body(error);
    replay->entry.count = 0;
    for (uint64_t i = 0; i < count; i++) {
        const uint64_t number = svs__read_varint(body);
        if (number >= replay->chunks.count) return unsound_body(error);
        if (!LIST_PUSH(&replay->j->options.allocator, &replay->entry,
                       replay->chunks.items[number])) {
            return svs__no_memory(error);
        }
    }
    return svs__stage_change(&replay->j->ledger, staged, name, replay->entry.items,
                             replay->entry.count, error);
}

static svs_status read_body(file_replay *replay, journal_chunk *whole, svs_span bytes,
                            staged_commit *staged, svs_error *error) {
    byte_reader body = svs__reader(bytes);
    TRY(read_chunk_table(replay, whole, &body, error));
    uint64_t left = svs__read_varint(&body);
    if (left > body.left / 2) return unsound_body(error);
    // The names of a file's first commit are all new, and growing would rehash them many times.
    if (replay->j->ledger.entries.count == 0 &&
        !svs__map_reserve(&replay->j->ledger.entries, svs__min((size_t)left, 1 << 18))) {
        return svs__no_memory(error);
    }
    for (; left; left--) {
        TRY(read_change(replay, &body, staged, error));
    }
    return body.failed || body.left ? unsound_body(error) : SVS_OK;
}

static svs_status read_sealed_body(file_replay *replay, const stored_commit *commit,
                                   const svs_key *key, staged_commit *staged, svs_error *error) {
    svs_buffer plain = {.allocator = replay->j->options.allocator};
    svs_status status = svs__unseal_body(commit, key, &plain, error);
    journal_chunk *whole = status == SVS_OK ? svs__chunk_take(&plain) : nullptr;
    if (status == SVS_OK) {
        status =
            whole ? read_body(replay, whole, whole->bytes, staged, error) : svs__no_memory(error);
    }
    svs__chunk_release(whole);
    svs_buffer_free(&plain);
    return status;
}

static svs_status stage_stored(file_replay *replay, const stored_commit *commit,
                               staged_commit *staged, svs_error *error) {
    journal *j = replay->j;
    const commit_header *header = &commit->header;
    const svs_key *key;
    TRY(svs__choose_key(&j->options, header, &key, error));
    // A file has one key, and nothing may follow a tombstone. A rewrite sees to both.
    if (key != j->options.encryption.key || (header->flags & COMMIT_DELETED)) j->can_append = false;
    if (!key && (header->features & FEATURE_ENCRYPTED)) j->without_key = true;

    TRY(svs__read_summary(commit, key, &replay->summary, error));
    TRY(svs__stage_start(&j->ledger, staged, header,
                         (svs_span){replay->summary.data, replay->summary.size}, error));
    if (j->without_key) return SVS_OK;
    replay->commit = commit;
    replay->key = key;
    replay->blobs_used = 0;
    replay->blob_offset = svs__blobs_offset(commit);
    if (key) return read_sealed_body(replay, commit, key, staged, error);
    const svs_span body = {commit->start + svs__body_offset(header), (size_t)header->body_size};
    return read_body(replay, replay->file->bytes, body, staged, error);
}

static svs_status replay_commits(file_replay *replay, const scanned_file *scan, svs_error *error) {
    journal *j = replay->j;
    for (size_t i = 0; i < scan->commits.count; i++) {
        const stored_commit *commit = &scan->commits.items[i];
        staged_commit staged = {};
        const svs_status status = stage_stored(replay, commit, &staged, error);
        if (status != SVS_OK) {
            svs__stage_discard(&j->ledger, &staged);
            return status;
        }
        svs__stage_apply(&j->ledger, &staged, commit->header.keep);
        if (!j->options.keep) j->keep = commit->header.keep;
    }
    j->lineage.head = scan->lineage.head;
    if (!LIST_RESERVE(&j->options.allocator, &j->lineage.runs, scan->lineage.runs.count)) {
        return svs__no_memory(error);
    }
    j->lineage.runs.count = scan->lineage.runs.count;
    memcpy(j->lineage.runs.items, scan->lineage.runs.items,
           j->lineage.runs.count * sizeof(commit_id));
    return SVS_OK;
}

svs_status svs__journal_load(journal *j, const scanned_file *scan, svs_error *error) {
    const svs_allocator *allocator = &j->options.allocator;
    file_replay replay = {.j = j, .file = scan, .summary = {.allocator = *allocator}};
    // The header can only be rewritten in place where it has a page to itself.
    j->can_append = scan->commits.items[0].offset == SLOT_PAGE;
    j->without_key = false;
    const svs_status status = replay_commits(&replay, scan, error);

    const stored_commit *head = &scan->commits.items[scan->commits.count - 1];
    j->tail = (file_tail){svs__slot_header(head->end, head->offset, head->header.checksum),
                          ++j->layouts, replay.chunks.count};
    for (size_t i = 0; i < replay.chunks.count; i++) {
        replay.chunks.items[i]->layout = j->tail.layout;
        replay.chunks.items[i]->number = i;
        svs__end_use(&j->ledger.chunks, replay.chunks.items[i]);
    }
    svs__release(allocator, (void *)replay.chunks.items);
    svs__release(allocator, (void *)replay.entry.items);
    svs_buffer_free(&replay.summary);
    if (status != SVS_OK) svs__journal_unload(j);
    return status;
}

void svs__journal_unload(journal *j) {
    svs__ledger_free(&j->ledger);
    svs__lineage_free(&j->lineage, &j->options.allocator);
    j->can_append = j->without_key = false;
}
