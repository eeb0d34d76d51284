// Reading an open journal.
#include "journal/state.h"

#include "base/budget.h"
#include "base/error.h"
#include "journal/chunk_storage.h"

#include <inttypes.h>

size_t svs__journal_history_count(const journal *j) { return j->ledger.generations.count; }

const journal_generation *svs__journal_history(const journal *j, size_t index) {
    const size_t count = j->ledger.generations.count;
    return index < count ? &j->ledger.generations.items[count - 1 - index].about : nullptr;
}

const commit_lineage *svs__journal_lineage(const journal *j) { return &j->lineage; }

bool svs__journal_was_deleted(const journal *j) {
    return j->was_deleted && !j->ledger.generations.count;
}

svs_status svs__journal_find(const journal *j, uint64_t generation,
                             const journal_generation **found, svs_error *error) {
    for (size_t i = 0; (*found = svs__journal_history(j, i)); i++) {
        if (generation == 0 || (*found)->id.generation == generation) return SVS_OK;
    }
    if (j->ledger.generations.count) {
        svs_fail(error, SVS_ABSENT,
                 "generation %" PRIu64
                 " is not among the %zu that are kept; the newest is %" PRIu64,
                 generation, j->ledger.generations.count, j->lineage.head.generation);
    } else {
        svs_fail(error, SVS_ABSENT, "there is no save yet");
    }
    svs__in_file(SVS_ABSENT, j->sides[SIDE_MAIN].name.text, error);
    return SVS_ABSENT;
}

svs_status svs__check_has_key(const journal *j, svs_error *error) {
    if (!j->without_key) return SVS_OK;
    return svs__in_file(
        svs_fail(error, SVS_WRONG_KEY, "the save is encrypted, and no key was given"),
        j->sides[SIDE_MAIN].name.text, error);
}

static svs_status unpack_chunks(const journal *j, const version_list *versions, svs_error *error) {
    load_budget budget = svs__budget(&j->options.limits);
    for (size_t i = 0; i < versions->count; i++) {
        const entry_version *version = versions->items[i];
        for (size_t k = 0; k < version->chunk_count; k++) {
            journal_chunk *chunk = version->chunks[k]->chunk;
            if (!chunk->unpacked_size) continue;
            TRY(svs__charge_bytes(&budget, chunk->unpacked_size, error));
            TRY(svs__chunk_unpack(chunk, error));
        }
    }
    return SVS_OK;
}

static svs_status fill_entries(const journal *j, const version_list *versions,
                               entry_listing *listing, svs_error *error) {
    size_t chunk_count = 0;
    for (size_t i = 0; i < versions->count; i++) chunk_count += versions->items[i]->chunk_count;
    // No larger than the versions themselves, so this cannot overflow.
    listing->entries =
        svs__allocate(&j->options.allocator,
                      (versions->count * sizeof(journal_entry)) + (chunk_count * sizeof(void *)));
    if (!listing->entries) return svs__no_memory(error);
    journal_chunk **next = (journal_chunk **)(listing->entries + versions->count);
    for (size_t i = 0; i < versions->count; i++) {
        const entry_version *version = versions->items[i];
        listing->entries[listing->count++] =
            (journal_entry){version->name, next, version->chunk_count};
        for (size_t k = 0; k < version->chunk_count; k++) *next++ = version->chunks[k]->chunk;
    }
    return SVS_OK;
}

svs_status svs__list_entries(journal *j, uint64_t generation, entry_listing *listing,
                             svs_error *error) {
    TRY(svs__check_has_key(j, error));
    if (generation == 0 && !j->ledger.generations.count) return SVS_OK;
    const journal_generation *found;
    TRY(svs__journal_find(j, generation, &found, error));
    generation = found->id.generation;

    version_list versions = {};
    svs_status status = svs__list_versions(&j->ledger, generation, generation, &versions)
                            ? svs__fetch_blobs(j, &versions, false, error)
                            : svs__no_memory(error);
    if (status == SVS_OK) status = unpack_chunks(j, &versions, error);
    if (status == SVS_OK) status = fill_entries(j, &versions, listing, error);
    svs__release(&j->options.allocator, (void *)versions.items);
    return svs__in_file(status, j->sides[SIDE_MAIN].name.text, error);
}

svs_status svs__journal_entries(journal *j, uint64_t generation, journal_visitor *visit,
                                void *context, svs_error *error) {
    entry_listing listing = {};
    svs_status status = svs__list_entries(j, generation, &listing, error);
    for (size_t i = 0; i < listing.count && status == SVS_OK; i++) {
        status = visit(context, &listing.entries[i], error);
    }
    svs__release(&j->options.allocator, listing.entries);
    return status;
}

size_t svs__journal_entry_count(const journal *j) { return j->ledger.entries.count; }
