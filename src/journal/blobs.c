// Blobs that are only in the files: reading them back, copying them into a new file, and checking
// them. Each use verifies the blob's own checksum, so it never matters who wrote the file since.
#include "journal/state.h"

#include "base/error.h"
#include "base/hash.h"
#include "journal/chunk_storage.h"

/// Takes each piece of a blob before its checksum is known.
typedef svs_status piece_taker(void *context, uint64_t done, svs_span piece, svs_error *error);

typedef struct blob_reader {
    const journal *j;
    open_file files[2]; ///< Opened when first needed.
    uint8_t *scratch;
} blob_reader;

static void close_reader(blob_reader *reader) {
    svs__file_close(&reader->files[SIDE_MAIN]);
    svs__file_close(&reader->files[SIDE_MIRROR]);
    svs__release(&reader->j->options.allocator, reader->scratch);
}

static svs_status bad_blob(svs_error *error) {
    return svs_fail(error, SVS_DAMAGED, "the data of an earlier generation is damaged or gone");
}

static svs_status open_side(blob_reader *reader, slot_side side, svs_error *error) {
    if (reader->files[side].backend) return SVS_OK;
    const svs_status status =
        svs__file_open(reader->j->options.backend, reader->j->sides[side].name.text, SVS_OPEN_READ,
                       &reader->files[side], error);
    return status == SVS_ABSENT ? bad_blob(error) : status;
}

// Into `whole`, or if that is null, a piece at a time through the reader's scratch.
static svs_status read_blob(blob_reader *reader, slot_side side, const blob_place *place,
                            uint8_t *whole, piece_taker *take, void *context, svs_error *error) {
    TRY(open_side(reader, side, error));
    const open_file *file = &reader->files[side];
    const uint64_t size = place->record.size;
    if (size == 0 || place->offset + size > file->info.size) return bad_blob(error);
    if (!whole && !reader->scratch) {
        reader->scratch = svs__allocate(&reader->j->options.allocator, 2 * BLOB_PIECE);
        if (!reader->scratch) return svs__no_memory(error);
    }
    uint64_t checksum = 0;
    for (uint64_t done = 0; done < size; done += BLOB_PIECE) {
        uint8_t *bytes = whole ? whole + done : reader->scratch;
        const svs_span piece = {bytes,
                                size - done < BLOB_PIECE ? (size_t)(size - done) : BLOB_PIECE};
        TRY(svs__file_read_at(file, place->offset + done, bytes, piece.size, error));
        checksum = svs__hash(bytes, piece.size, checksum);
        if (take) TRY(take(context, done, piece, error));
    }
    const uint64_t expected = place->record.checksum;
    if (checksum != expected) return bad_blob(error); // check: blob-read
    return SVS_OK;
}

// Finds a copy that verifies. SVS_DAMAGED only if there is none, rather than one that gave an
// error.
static svs_status locate_blob(blob_reader *reader, blob_places *places, svs_error *error) {
    svs_status worst = SVS_DAMAGED;
    for (size_t i = 0; i < 4; i++) {
        const blob_place place = i < 2 ? places->current : places->other;
        svs_error fault;
        const svs_status status =
            read_blob(reader, i % 2, &place, nullptr, nullptr, nullptr, &fault);
        if (status == SVS_OK) {
            if (i >= 2) places->other = places->current;
            places->current = place;
            places->from_mirror = i % 2;
            return SVS_OK;
        }
        if (status != SVS_DAMAGED && error) *error = fault;
        if (status != SVS_DAMAGED) worst = status;
    }
    return worst == SVS_DAMAGED ? bad_blob(error) : worst;
}

// ---- Reading back -------------------------------------------------------------------------------

svs_status svs__attach_blob(journal *j, held_chunk *held, journal_chunk *whole, svs_span stored,
                            const svs_key *key, bool in_place, svs_error *error) {
    if (key && stored.size < SEAL_OVERHEAD) return bad_blob(error);
    svs_span plain = stored;
    if (key)
        plain =
            (svs_span){(const uint8_t *)stored.data + SEAL_NONCE_SIZE, stored.size - SEAL_OVERHEAD};
    journal_chunk *chunk = key && !in_place ? svs__chunk_copy(&j->options.allocator, plain)
                                            : svs__chunk_part(whole, plain);
    if (!chunk) return svs__no_memory(error);
    chunk->unpacked_size = (size_t)held->places->current.unpacked_size;
    svs_status status = SVS_OK;
    if (key && !key->unseal(key, stored, (svs_span){}, (uint8_t *)chunk->bytes.data)) {
        status = svs_fail(error, SVS_DAMAGED, "the save was edited after it was encrypted");
    } else if (!svs__attach_chunk(&j->ledger.chunks, held, chunk)) {
        status = svs__no_memory(error);
    }
    svs__chunk_release(chunk);
    return status;
}

typedef struct blob_fetch {
    blob_reader reader;
    LIST_OF(held_chunk *) wanted;
    uint64_t total;
    uint64_t done;
} blob_fetch;

static svs_status note_progress(void *context, uint64_t, svs_span piece, svs_error *) {
    blob_fetch *fetch = context;
    atomic_uint *progress = fetch->reader.j->options.progress;
    fetch->done += piece.size;
    if (progress) *progress = (unsigned)(1000 * fetch->done / fetch->total);
    return SVS_OK;
}

static svs_status want_blob(blob_fetch *fetch, held_chunk *held, bool trusting, svs_error *error) {
    if (held->chunk || held->places->wanted) return SVS_OK;
    if (!LIST_PUSH(&fetch->reader.j->options.allocator, &fetch->wanted, held)) {
        return svs__no_memory(error);
    }
    held->places->wanted = true;
    if (!trusting) TRY(locate_blob(&fetch->reader, held->places, error));
    fetch->total += held->places->current.record.size;
    return SVS_OK;
}

// One block for all, so that it can be on huge pages.
static svs_status read_wanted(journal *j, blob_fetch *fetch, svs_error *error) {
    svs_buffer block = {.allocator = j->options.allocator};
    if (fetch->total < PTRDIFF_MAX)
        block.data = svs__allocate(&block.allocator, (size_t)fetch->total);
    uint8_t *next = (uint8_t *)block.data;
    journal_chunk *whole = next ? svs__chunk_take(&block) : nullptr;
    svs_buffer_free(&block);
    svs_status status = whole ? SVS_OK : svs__no_memory(error);
    for (size_t i = 0; i < fetch->wanted.count && status == SVS_OK; i++) {
        held_chunk *held = fetch->wanted.items[i];
        const blob_place *place = &held->places->current;
        const svs_span stored = {next, (size_t)place->record.size};
        status = read_blob(&fetch->reader, held->places->from_mirror, place, next, note_progress,
                           fetch, error);
        if (status != SVS_OK) break;
        status = svs__attach_blob(j, held, whole, stored, j->options.encryption.key, true, error);
        next += stored.size;
    }
    svs__chunk_release(whole);
    return status;
}

svs_status svs__fetch_blobs(journal *j, const version_list *versions, bool trusting,
                            svs_error *error) {
    blob_fetch fetch = {.reader = {.j = j}};
    svs_status status = SVS_OK;
    for (size_t i = 0; i < versions->count && status == SVS_OK; i++) {
        const entry_version *version = versions->items[i];
        for (size_t k = 0; k < version->chunk_count && status == SVS_OK; k++) {
            status = want_blob(&fetch, version->chunks[k], trusting, error);
        }
    }
    if (status == SVS_OK && fetch.wanted.count) status = read_wanted(j, &fetch, error);
    for (size_t i = 0; i < fetch.wanted.count; i++) fetch.wanted.items[i]->places->wanted = false;
    svs__release(&j->options.allocator, (void *)fetch.wanted.items);
    close_reader(&fetch.reader);
    return status;
}

// ---- Copying ------------------------------------------------------------------------------------

typedef struct file_filling {
    const open_file *file;
    uint64_t offset;
} file_filling;

static svs_status write_piece(void *context, uint64_t done, svs_span piece, svs_error *error) {
    const file_filling *filling = context;
    return svs__file_write_at(filling->file, filling->offset + done, &piece, 1, error);
}

svs_status svs__fill_from_plan(void *context, const open_file *file, svs_error *error) {
    const planned_file *planned = context;
    const file_plan *plan = planned->plan;
    blob_reader reader = {.j = planned->j};
    file_filling filling = {.file = file};
    held_chunk *const *blob = plan->blobs.items;
    svs_status status = SVS_OK;
    for (size_t first = 0, end; first < plan->parts.count && status == SVS_OK; first = end) {
        const svs_span *parts = plan->parts.items;
        uint64_t size = parts[first].size;
        end = first + 1;
        if (parts[first].data) {
            while (end < plan->parts.count && parts[end].data) size += parts[end++].size;
            status = svs__file_write_at(file, filling.offset, parts + first, end - first, error);
        } else {
            while ((*blob)->chunk) blob++;
            const blob_places *places = (*blob++)->places;
            // The mirror is written second, so its blobs come from the new .sav.
            const bool second = planned->side == SIDE_MIRROR;
            status = read_blob(&reader, !second && places->from_mirror,
                               second ? &places->planned : &places->current, nullptr, write_piece,
                               &filling, error);
        }
        filling.offset += size;
    }
    close_reader(&reader);
    return status;
}

svs_status svs__locate_blobs(journal *j, const file_plan *plan, svs_error *error) {
    blob_reader reader = {.j = j};
    svs_status status = SVS_OK;
    for (size_t i = 0; i < plan->blobs.count && status == SVS_OK; i++) {
        const held_chunk *held = plan->blobs.items[i];
        if (held->chunk) continue;
        status = locate_blob(&reader, held->places, error);
        held->places->lost = status == SVS_DAMAGED;
        if (held->places->lost) status = SVS_OK;
    }
    close_reader(&reader);
    return status;
}

// ---- Checking -----------------------------------------------------------------------------------

typedef struct mirror_check {
    blob_reader reader;
    uint64_t offset;
} mirror_check;

static svs_status compare_piece(void *context, uint64_t done, svs_span piece, svs_error *) {
    mirror_check *check = context;
    uint8_t *theirs = check->reader.scratch + BLOB_PIECE;
    TRY(svs__file_read_at(&check->reader.files[SIDE_MIRROR], check->offset + done, theirs,
                          piece.size, nullptr));
    const bool differs = memcmp(theirs, piece.data, piece.size) != 0;
    if (differs) return SVS_DAMAGED; // check: mirror
    return SVS_OK;
}

// Whether both files have these bytes, or zeros if `expected` has no data.
static svs_status check_region(mirror_check *check, uint64_t offset, svs_span expected) {
    uint8_t *ours = check->reader.scratch;
    check->offset = offset;
    for (size_t done = 0; done < expected.size; done += BLOB_PIECE) {
        const size_t size = svs__min(expected.size - done, BLOB_PIECE);
        TRY(svs__file_read_at(&check->reader.files[SIDE_MAIN], offset + done, ours, size, nullptr));
        if (expected.data ? memcmp(ours, (const uint8_t *)expected.data + done, size) != 0
                          : !svs__is_zeroed(ours, size)) {
            return SVS_DAMAGED;
        }
        TRY(compare_piece(check, done, (svs_span){ours, size}, nullptr));
    }
    return SVS_OK;
}

static svs_status check_commits(mirror_check *check, const scanned_file *skim) {
    TRY(open_side(&check->reader, SIDE_MAIN, nullptr));
    TRY(open_side(&check->reader, SIDE_MIRROR, nullptr));
    uint64_t end = sizeof(slot_header);
    for (size_t i = 0; i < skim->commits.count; i++) {
        const stored_commit *commit = &skim->commits.items[i];
        TRY(check_region(check, end, (svs_span){nullptr, (size_t)(commit->offset - end)}));
        end = svs__blobs_offset(commit);
        TRY(check_region(check, commit->offset,
                         (svs_span){commit->start, (size_t)(end - commit->offset)}));
        for (size_t k = 0; k < commit->header.blob_count; k++) {
            const blob_place place = {.offset = end, .record = svs__blob_record(commit, k)};
            check->offset = end;
            TRY(read_blob(&check->reader, SIDE_MAIN, &place, nullptr, compare_piece, check,
                          nullptr));
            end += place.record.size;
        }
    }
    return SVS_OK;
}

void svs__check_unread(journal *j) {
    if (!j->unchecked) return;
    j->unchecked = false;
    mirror_check check = {{.j = j, .scratch = svs__allocate(&j->options.allocator, 2 * BLOB_PIECE)},
                          0};
    const bool sound = check.reader.scratch && check_commits(&check, &j->source) == SVS_OK;
    close_reader(&check.reader);
    if (sound) return;
    // Each is then scanned, and kept aside if it is damaged, before it is replaced.
    j->sides[SIDE_MAIN].expendable = j->sides[SIDE_MIRROR].expendable = false;
    j->in_step = j->main_is_sound = false;
}
