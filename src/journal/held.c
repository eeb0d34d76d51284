#include "journal/held.h"

#include "journal/chunk_storage.h"

void *svs__pool_take(chunk_holdings *holdings, block_pool *pool, size_t size) {
    void *block = pool->spare;
    if (block) {
        pool->spare = *(void **)block;
        return block;
    }
    if (!holdings->arena) holdings->arena = svs_arena_create(holdings->allocator);
    return holdings->arena ? svs__allocate(svs_arena_allocator(holdings->arena), size) : nullptr;
}

void svs__pool_give(block_pool *pool, void *block) {
    *(void **)block = pool->spare;
    pool->spare = block;
}

void svs__holdings_free(chunk_holdings *holdings) {
    svs__map_free(&holdings->guests);
    svs_arena_destroy(holdings->arena);
}

void svs__set_stored_size(chunk_holdings *holdings, held_chunk *held, uint64_t size) {
    holdings->stored_size += size - held->stored_size;
    held->stored_size = size;
}

// A chunk points to its record in the first journal that takes it, which saves a look-up in a map.
bool svs__attach_chunk(chunk_holdings *holdings, held_chunk *held, journal_chunk *chunk) {
    const void *nobody = nullptr;
    held->chunk = chunk;
    if (atomic_compare_exchange_strong(&chunk->claimant, &nobody, holdings)) {
        chunk->held = held;
    } else {
        bool added;
        map_entry *entry =
            svs__map_insert(&holdings->guests, (void *)&held->chunk, sizeof(void *), &added);
        if (!entry) held->chunk = nullptr;
        if (!entry) return false;
        entry->pointer = held;
    }
    svs__chunk_hold(chunk);
    return true;
}

static map_entry *find_guest(const chunk_holdings *holdings, const journal_chunk *chunk) {
    return svs__map_find(&holdings->guests, (void *)&chunk, sizeof(void *));
}

static bool has_claimed(const chunk_holdings *holdings, journal_chunk *chunk) {
    return atomic_load_explicit(&chunk->claimant, memory_order_relaxed) == holdings;
}

static void detach_chunk(chunk_holdings *holdings, held_chunk *held) {
    if (!held->chunk) return;
    if (has_claimed(holdings, held->chunk)) {
        atomic_store_explicit(&held->chunk->claimant, nullptr, memory_order_release);
    } else {
        svs__map_remove(&holdings->guests, find_guest(holdings, held->chunk));
    }
    svs__chunk_release(held->chunk);
    held->chunk = nullptr;
}

static held_chunk *new_held(chunk_holdings *holdings, uint64_t stored_size, uint64_t plain_size) {
    held_chunk *held = svs__pool_take(holdings, &holdings->pool, sizeof *held);
    if (!held) return nullptr;
    *held = (held_chunk){.uses = 1, .stored_size = stored_size, .plain_size = plain_size};
    holdings->stored_size += stored_size;
    holdings->plain_size += plain_size;
    holdings->count++;
    return held;
}

held_chunk *svs__use_chunk(chunk_holdings *holdings, journal_chunk *chunk) {
    const map_entry *guest = holdings->guests.count ? find_guest(holdings, chunk) : nullptr;
    if (guest || has_claimed(holdings, chunk)) {
        held_chunk *held = guest ? guest->pointer : chunk->held;
        held->uses++;
        return held;
    }
    held_chunk *held = new_held(holdings, chunk->bytes.size, svs__chunk_plain_size(chunk));
    if (!held || svs__attach_chunk(holdings, held, chunk)) return held;
    svs__end_use(holdings, held);
    return nullptr;
}

bool svs__make_places(chunk_holdings *holdings, held_chunk *held) {
    if (!held->places) {
        held->places = svs__allocate_zeroed(holdings->allocator, 1, sizeof *held->places);
    }
    return held->places;
}

held_chunk *svs__use_blob(chunk_holdings *holdings, blob_place place) {
    held_chunk *held = new_held(holdings, place.record.size,
                                place.unpacked_size ? place.unpacked_size : place.record.size);
    if (!held) return nullptr;
    if (!svs__make_places(holdings, held)) {
        svs__end_use(holdings, held);
        return nullptr;
    }
    held->places->current = place;
    return held;
}

void svs__end_use(chunk_holdings *holdings, held_chunk *held) {
    if (--held->uses) return;
    detach_chunk(holdings, held);
    holdings->stored_size -= held->stored_size;
    holdings->plain_size -= held->plain_size;
    holdings->count--;
    if (held->places) svs__release(holdings->allocator, held->places);
    svs__pool_give(&holdings->pool, held);
}

void svs__end_live_use(chunk_holdings *holdings, held_chunk *held) {
    if (--held->live_uses == 0 && holdings->may_evict && held->places &&
        held->places->current.record.size) {
        detach_chunk(holdings, held);
    }
}
