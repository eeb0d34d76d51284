#include "journal/writer.h"

#include "base/error.h"
#include "journal/chunk_storage.h"

#include <zstd.h>

enum { LEAST_PACKED_SIZE = 64 };

// A commit's parts are its front, its table of chunks, its changes, and then the chunks.
enum { PART_FRONT, PART_TABLE, PART_CHANGES, FIXED_PARTS };

typedef struct commit_draft {
    file_plan *plan;
    size_t first_part;
    uint64_t first_chunk;
    size_t first_blob;
    LIST_OF(svs_span) blobs;
    size_t change_count;
    svs_buffer table;
    svs_buffer changes;
    byte_writer table_writer;
    byte_writer change_writer;
    bool failed;
} commit_draft;

static const svs_allocator *plan_allocator(const file_plan *plan) {
    return &plan->options->allocator;
}

void svs__plan_clear(file_plan *plan) {
    for (size_t i = 0; i < plan->blocks.count; i++) {
        svs__release(plan_allocator(plan), plan->blocks.items[i]);
    }
    svs__release(plan_allocator(plan), (void *)plan->blocks.items);
    svs__release(plan_allocator(plan), plan->parts.items);
    svs__release(plan_allocator(plan), (void *)plan->blobs.items);
    ZSTD_freeCCtx(plan->compressor);
    *plan = (file_plan){.options = plan->options, .ledger = plan->ledger, .keep = plan->keep};
}

static uint8_t *plan_block(file_plan *plan, uint64_t size) {
    if (size > PTRDIFF_MAX || !LIST_RESERVE(plan_allocator(plan), &plan->blocks, 1)) return nullptr;
    void *block = svs__allocate(plan_allocator(plan), (size_t)size);
    if (block) plan->blocks.items[plan->blocks.count++] = block;
    return block;
}

// ---- Chunks and changes -------------------------------------------------------------------------

// Empty where compression does not save a sixteenth, or cannot run: the chunk is then stored as is.
static svs_span pack_chunk(commit_draft *draft, const journal_chunk *chunk) {
    file_plan *plan = draft->plan;
    const int level = plan->options->compression ? plan->options->compression : chunk->was_packed;
    const svs_span plain = chunk->bytes;
    // Past the limit a load could not unpack them all.
    if (!level || plain.size < LEAST_PACKED_SIZE ||
        plan->ledger->chunks.plain_size > plan->options->limits.bytes) {
        return (svs_span){};
    }
    if (!plan->compressor) plan->compressor = ZSTD_createCCtx();
    const size_t room = plain.size - (plain.size / 16);
    uint8_t *packed = plan->compressor ? plan_block(plan, room) : nullptr;
    if (!packed) return (svs_span){};
    const size_t size =
        ZSTD_compressCCtx(plan->compressor, packed, room, plain.data, plain.size, level);
    return ZSTD_isError(size) ? (svs_span){} : (svs_span){packed, size};
}

// A blob is bound to its commit by its checksum, which that commit authenticates.
static svs_span seal_blob(file_plan *plan, svs_span plain) {
    const svs_key *key = plan->options->encryption.key;
    if (!key) return plain;
    uint8_t *sealed = plan_block(plan, plain.size + SEAL_OVERHEAD);
    if (!sealed) return (svs_span){};
    memcpy(sealed + SEAL_NONCE_SIZE, plain.data, plain.size);
    key->seal(key, sealed, plain.size, (svs_span){});
    return (svs_span){sealed, plain.size + SEAL_OVERHEAD};
}

// `stored` has no data for one that is only in the files, and is copied from there as it is.
static bool place_blob(commit_draft *draft, held_chunk *held, svs_span stored,
                       uint64_t unpacked_size) {
    file_plan *plan = draft->plan;
    if (!svs__make_places(&plan->ledger->chunks, held)) return false;
    blob_place *planned = &held->places->planned;
    if (stored.data) {
        stored = seal_blob(plan, stored);
        *planned = (blob_place){0, {stored.size, svs__blob_checksum(stored)}, unpacked_size};
    } else {
        *planned = held->places->current;
        stored.size = (size_t)planned->record.size;
        plan->absent_blobs++;
    }
    svs__set_stored_size(&plan->ledger->chunks, held, stored.size);
    svs__write_varint(&draft->table_writer, 0);
    svs__write_varint(&draft->table_writer, planned->unpacked_size + 1);
    return stored.size && LIST_PUSH(plan_allocator(plan), &draft->blobs, stored) &&
           LIST_PUSH(plan_allocator(plan), &plan->blobs, held);
}

static bool place_new_chunk(commit_draft *draft, held_chunk *held) {
    file_plan *plan = draft->plan;
    const journal_chunk *chunk = held->chunk;
    if (!chunk) return place_blob(draft, held, (svs_span){}, 0);
    const svs_span packed = chunk->unpacked_size ? chunk->bytes : pack_chunk(draft, chunk);
    const svs_span stored = packed.data ? packed : chunk->bytes;
    const uint64_t unpacked_size = packed.data ? svs__chunk_plain_size(chunk) : 0;
    // Half of a commit's blobs are left for those that cannot go anywhere else.
    if (stored.size >= LEAST_BLOB_SIZE && draft->blobs.count < UINT16_MAX / 2) {
        return place_blob(draft, held, stored, unpacked_size);
    }
    if (held->places) held->places->current = (blob_place){}; // So it now stays in memory.
    svs__set_stored_size(&plan->ledger->chunks, held, stored.size);
    svs__write_varint(&draft->table_writer, stored.size);
    svs__write_varint(&draft->table_writer, unpacked_size);
    return LIST_PUSH(plan_allocator(plan), &plan->parts, stored);
}

static uint64_t place_chunk(commit_draft *draft, held_chunk *held) {
    file_tail *tail = &draft->plan->tail;
    if (held->layout == tail->layout) return held->number;
    held->layout = tail->layout;
    held->number = tail->chunk_count++;
    if (!place_new_chunk(draft, held)) draft->failed = true;
    return held->number;
}

// A null version removes the entry.
static void draft_change(commit_draft *draft, const char *name, const entry_version *version) {
    const size_t count = version ? version->chunk_count : 0;
    draft->change_count++;
    svs__write_sized(&draft->change_writer, name, strlen(name));
    svs__write_varint(&draft->change_writer, count);
    for (size_t i = 0; i < count; i++) {
        svs__write_varint(&draft->change_writer, place_chunk(draft, version->chunks[i]));
    }
}

// ---- One commit ---------------------------------------------------------------------------------

static void start_draft(commit_draft *draft, file_plan *plan) {
    *draft = (commit_draft){.plan = plan,
                            .first_part = plan->parts.count,
                            .first_chunk = plan->tail.chunk_count,
                            .first_blob = plan->blobs.count,
                            .table = {.allocator = *plan_allocator(plan)},
                            .changes = {.allocator = *plan_allocator(plan)},
                            .table_writer = {.buffer = &draft->table},
                            .change_writer = {.buffer = &draft->changes}};
    for (size_t i = 0; i < FIXED_PARTS; i++) {
        if (!LIST_PUSH(plan_allocator(plan), &plan->parts, (svs_span){})) draft->failed = true;
    }
}

// Makes a part of `count` followed by `items`.
static bool set_counted_part(commit_draft *draft, size_t part, uint64_t count,
                             const svs_buffer *items) {
    const size_t room = items->size + 16;
    svs_buffer joined = {.data = (char *)plan_block(draft->plan, room), .capacity = room};
    if (!joined.data) return false;
    byte_writer writer = svs__writer(&joined);
    svs__write_varint(&writer, count);
    svs__write(&writer, items->data, items->size);
    draft->plan->parts.items[draft->first_part + part] = (svs_span){joined.data, joined.size};
    return true;
}

static bool finish_body(commit_draft *draft) {
    const uint64_t chunk_count = draft->plan->tail.chunk_count - draft->first_chunk;
    const bool done = !draft->failed && !draft->table_writer.failed &&
                      !draft->change_writer.failed &&
                      set_counted_part(draft, PART_TABLE, chunk_count, &draft->table) &&
                      set_counted_part(draft, PART_CHANGES, draft->change_count, &draft->changes);
    svs_buffer_free(&draft->table);
    svs_buffer_free(&draft->changes);
    return done;
}

static commit_header header_for(const file_plan *plan, const kept_generation *generation,
                                uint32_t flags) {
    const journal_generation *about = &generation->about;
    const svs_key *key = plan->options->encryption.key;
    commit_header header = {
        .features = key ? FEATURE_ENCRYPTED : 0,
        .flags = flags | (about->stable ? COMMIT_STABLE : 0) |
                 (about->new_game ? COMMIT_NEW_GAME : 0) | (about->pinned ? COMMIT_PINNED : 0) |
                 (about->before_new_game ? COMMIT_BACKUP : 0),
        .id = about->id,
        .parent = generation->parent,
        .link = plan->tail.header.head_checksum,
        .time = about->time,
        .version = about->version,
        .keep = plan->keep,
        .summary_size = (uint32_t)about->summary.size + (key ? SEAL_OVERHEAD : 0),
        .body_size = key ? SEAL_OVERHEAD : 0,
    };
    svs__start_commit_header(&header);
    if (key) memcpy(header.key_check, key->check, sizeof header.key_check);
    return header;
}

// Joins the body's parts into one sealed part, which is bound to all that comes before it.
static bool seal_commit(file_plan *plan, size_t body_part, const commit_header *header,
                        uint8_t *front) {
    const svs_key *key = plan->options->encryption.key;
    uint8_t *body = plan_block(plan, header->body_size);
    if (!body) return false;
    size_t size = 0;
    for (size_t i = body_part; i < plan->parts.count; size += plan->parts.items[i++].size) {
        memcpy(body + SEAL_NONCE_SIZE + size, plan->parts.items[i].data, plan->parts.items[i].size);
    }
    const size_t summary = svs__summary_offset(header);
    memcpy(front, header, sizeof *header);
    key->seal(key, front + summary, header->summary_size - SEAL_OVERHEAD,
              svs__bound_bytes(front, summary));
    key->seal(key, body, size, svs__bound_bytes(front, (size_t)svs__body_offset(header)));
    plan->parts.items[body_part] = (svs_span){body, (size_t)header->body_size};
    plan->parts.count = body_part + 1;
    return true;
}

// They follow the body, which ends at `plan->end`.
static bool add_blob_parts(const commit_draft *draft) {
    file_plan *plan = draft->plan;
    for (size_t i = 0; i < draft->blobs.count; i++) {
        if (!LIST_PUSH(plan_allocator(plan), &plan->parts, draft->blobs.items[i])) return false;
        plan->blobs.items[draft->first_blob + i]->places->planned.offset = plan->end;
        plan->end += draft->blobs.items[i].size;
    }
    return true;
}

static svs_status assemble_commit(commit_draft *draft, const kept_generation *generation,
                                  uint32_t flags, const commit_lineage *ancestors,
                                  svs_error *error) {
    if (!finish_body(draft)) return svs__no_memory(error);
    if (draft->blobs.count > UINT16_MAX) {
        return svs_fail(error, SVS_TOO_LARGE, "a generation may have at most %d large chunks",
                        UINT16_MAX);
    }
    file_plan *plan = draft->plan;
    const size_t body = draft->first_part + PART_TABLE;
    commit_header header = header_for(plan, generation, flags);
    header.ancestor_count = ancestors ? (uint16_t)ancestors->runs.count : 0;
    header.blob_count = (uint16_t)draft->blobs.count;
    for (size_t i = body; i < plan->parts.count; i++) header.body_size += plan->parts.items[i].size;

    uint8_t *front = plan_block(plan, svs__body_offset(&header));
    if (!front) return svs__no_memory(error);
    if (header.ancestor_count) {
        memcpy(front + sizeof header, ancestors->runs.items,
               header.ancestor_count * sizeof(commit_id));
    }
    for (size_t i = 0; i < header.blob_count; i++) {
        memcpy(front + svs__records_offset(&header) + (i * sizeof(blob_record)),
               &plan->blobs.items[draft->first_blob + i]->places->planned.record,
               sizeof(blob_record));
    }
    const bool sealed = header.features & FEATURE_ENCRYPTED;
    memcpy(front + svs__summary_offset(&header) + (sealed ? SEAL_NONCE_SIZE : 0),
           generation->about.summary.data, generation->about.summary.size);
    if (sealed && !seal_commit(plan, body, &header, front)) return svs__no_memory(error);
    svs__finish_commit_header(&header, front, plan->parts.items + body, plan->parts.count - body);
    plan->parts.items[draft->first_part] = (svs_span){front, (size_t)svs__body_offset(&header)};

    const uint64_t offset = plan->end;
    plan->end += svs__body_offset(&header) + header.body_size;
    if (!add_blob_parts(draft)) return svs__no_memory(error);
    plan->tail.header = svs__slot_header(plan->end, offset, header.checksum);
    return SVS_OK;
}

static svs_status finish_draft(commit_draft *draft, const kept_generation *generation,
                               uint32_t flags, const commit_lineage *ancestors, svs_error *error) {
    const svs_status status = assemble_commit(draft, generation, flags, ancestors, error);
    svs__release(plan_allocator(draft->plan), draft->blobs.items);
    return status;
}

static svs_status plan_staged(file_plan *plan, const staged_commit *staged,
                              const commit_lineage *ancestors, svs_error *error) {
    commit_draft draft;
    start_draft(&draft, plan);
    for (const entry_version *change = staged->changes; change; change = change->next) {
        draft_change(&draft, change->name, change);
    }
    return finish_draft(&draft, &staged->generation, staged->flags, ancestors, error);
}

// A page of its own, so that a torn write cannot harm the commit before.
svs_status svs__plan_append(file_plan *plan, const file_tail *tail, const staged_commit *staged,
                            const commit_lineage *ancestors, svs_error *error) {
    plan->tail = *tail;
    plan->offset = plan->end = svs__next_page(tail->header.length);
    return plan_staged(plan, staged, ancestors, error);
}

// ---- A whole file -------------------------------------------------------------------------------

static bool lives_in(const entry_version *version, uint64_t generation) {
    return version->born <= generation && generation < version->died;
}

// Writes a generation as its difference from the one numbered `before`.
static svs_status plan_kept(file_plan *plan, const version_list *versions, uint64_t before,
                            const kept_generation *generation, const commit_lineage *ancestors,
                            svs_error *error) {
    commit_draft draft;
    start_draft(&draft, plan);
    const entry_version *old = nullptr;
    const entry_version *current = nullptr;
    for (size_t i = 0; i < versions->count; i++) {
        const entry_version *version = versions->items[i];
        if (lives_in(version, before)) old = version;
        if (lives_in(version, generation->about.id.generation)) current = version;
        const bool is_last_of_name =
            i + 1 == versions->count || strcmp(version->name, versions->items[i + 1]->name) != 0;
        if (!is_last_of_name) continue;
        if (old != current) draft_change(&draft, version->name, current);
        old = current = nullptr;
    }
    return finish_draft(&draft, generation, 0, ancestors, error);
}

static svs_status plan_history(file_plan *plan, const rewrite_request *request,
                               const version_list *versions, svs_error *error) {
    const size_t count = plan->ledger->generations.count;
    uint64_t before = 0;
    for (size_t i = request->newest_only && count ? count - 1 : 0; i < count; i++) {
        if (!svs__is_retained(plan->ledger, i, request->recent)) continue;
        const kept_generation *generation = &plan->ledger->generations.items[i];
        // Only the last commit lists the ancestry: a file that is cut short must not claim it.
        const bool is_last = i + 1 == count && !request->staged;
        TRY(plan_kept(plan, versions, before, generation, is_last ? request->ancestors : nullptr,
                      error));
        before = generation->about.id.generation;
    }
    return request->staged ? plan_staged(plan, request->staged, request->ancestors, error) : SVS_OK;
}

svs_status svs__plan_rewrite(file_plan *plan, const rewrite_request *request, svs_error *error) {
    static const uint8_t padding[SLOT_PAGE - sizeof(slot_header)] = {};
    plan->tail = (file_tail){.layout = request->layout};
    plan->end = request->packed ? sizeof(slot_header) : SLOT_PAGE;
    const svs_span header = {&plan->tail.header, sizeof(slot_header)};
    const svs_span gap = {padding, (size_t)plan->end - sizeof(slot_header)};

    version_list versions = {};
    const bool ready = LIST_PUSH(plan_allocator(plan), &plan->parts, header) &&
                       LIST_PUSH(plan_allocator(plan), &plan->parts, gap) &&
                       svs__list_versions(plan->ledger, 0, INT64_MAX, &versions);
    svs__sort_versions(&versions);
    const svs_status status =
        ready ? plan_history(plan, request, &versions, error) : svs__no_memory(error);
    svs__release(plan_allocator(plan), (void *)versions.items);
    return status;
}
