// Replays a file's commits into a ledger.
#include "journal/state.h"

#include "base/error.h"
#include "journal/chunk_storage.h"

typedef LIST_OF(journal_chunk *) chunk_list;

typedef struct file_replay {
    journal *j;
    journal_chunk *file;
    chunk_list chunks; ///< All of the file's so far, by number.
    chunk_list entry;
    svs_buffer summary;
} file_replay;

static svs_status unsound_body(svs_error *error) {
    return svs_fail(error, SVS_DAMAGED, "a commit's list of entries is malformed");
}

// The chunks fill the end of the body, which this cuts off the reader.
static svs_status read_chunk_table(file_replay *replay, journal_chunk *whole, byte_reader *body,
                                   svs_error *error) {
    const uint64_t count = svs__read_varint(body);
    if (count > body->left / 2) return unsound_body(error);
    if (replay->chunks.count + count > replay->j->ledger.limit / sizeof(journal_chunk)) {
        return svs_fail(error, SVS_TOO_LARGE,
                        "the file has too many chunks for its limit; raise limits.bytes");
    }
    if (!LIST_RESERVE(&replay->j->options.allocator, &replay->chunks, (size_t)count) ||
        !svs__map_reserve(&replay->j->ledger.chunks, (size_t)count)) {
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
    const uint8_t *next = body->next + body->left;
    for (uint64_t i = 0; i < count; i++) {
        const size_t size = (size_t)svs__read_varint(&table);
        journal_chunk *chunk = svs__chunk_part(whole, (svs_span){next, size});
        if (!chunk) return svs__no_memory(error);
        chunk->unpacked_size = (size_t)svs__read_varint(&table);
        replay->chunks.items[replay->chunks.count++] = chunk;
        next += size;
    }
    return SVS_OK;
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
    for (uint64_t left = svs__read_varint(&body); left; left--) {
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
    if (key) return read_sealed_body(replay, commit, key, staged, error);
    const svs_span body = {commit->start + svs__body_offset(header), (size_t)header->body_size};
    return read_body(replay, replay->file, body, staged, error);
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
    file_replay replay = {.j = j, .file = scan->bytes, .summary = {.allocator = *allocator}};
    // The header can only be rewritten in place where it has a page to itself.
    j->can_append = scan->commits.items[0].offset == SLOT_PAGE;
    j->without_key = false;
    const svs_status status = replay_commits(&replay, scan, error);

    svs_span parts[2];
    j->tail = (file_tail){.layout = ++j->layouts, .chunk_count = replay.chunks.count};
    svs__verified_parts(scan, &j->tail.header, parts);
    for (size_t i = 0; i < replay.chunks.count; i++) {
        held_chunk *held = svs__held_chunk(&j->ledger, replay.chunks.items[i]);
        if (held) held->layout = j->tail.layout;
        if (held) held->number = i;
        svs__chunk_release(replay.chunks.items[i]);
    }
    svs__release(allocator, (void *)replay.chunks.items);
    svs__release(allocator, (void *)replay.entry.items);
    svs_buffer_free(&replay.summary);
    if (status != SVS_OK) {
        svs__ledger_free(&j->ledger);
        svs__lineage_free(&j->lineage, allocator);
        j->can_append = j->without_key = false;
    }
    return status;
}
