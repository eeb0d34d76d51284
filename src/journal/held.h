// The chunks that a slot's kept generations use. A large one that only older generations use can
// leave memory, and is then known by where it is in the files.
#pragma once

#include "base/map.h"
#include "journal/format.h"

typedef struct blob_place {
    uint64_t offset;
    blob_record record;     ///< A size of 0 means nowhere.
    uint64_t unpacked_size; ///< 0 unless it is compressed.
} blob_place;

typedef struct blob_places {
    blob_place current;
    blob_place other;   ///< Where one file may have it after a rewrite that did not reach both.
    blob_place planned; ///< In the file that is being written.
    bool from_mirror;   ///< The copy in the .sav is bad.
    bool lost;          ///< Both are.
    bool wanted;        ///< By the fetch that is under way.
} blob_places;

typedef struct held_chunk {
    journal_chunk *chunk; ///< Null while it is only in the files.
    blob_places *places;  ///< Null unless it has been stored as a blob.
    size_t uses;
    size_t live_uses; ///< By the newest generation and by a staged commit.
    uint64_t stored_size;
    uint64_t plain_size;
    uint64_t layout; ///< Which writing of the file `number` is good for.
    uint64_t number; ///< Its place among the file's chunks.
} held_chunk;

/// Blocks of one size, which go back to their arena all at once.
typedef struct block_pool {
    void *spare;
} block_pool;

typedef struct chunk_holdings {
    const svs_allocator *allocator;
    svs_arena *arena;
    block_pool pool;
    /// From a chunk's address to its held_chunk, for the few that another journal claimed first.
    hash_map guests;
    bool may_evict;
    uint64_t stored_size;
    uint64_t plain_size;
    uint64_t count;
} chunk_holdings;

/// Null if out of memory.
void *svs__pool_take(chunk_holdings *holdings, block_pool *pool, size_t size);
void svs__pool_give(block_pool *pool, void *block);
/// Every use must have ended.
void svs__holdings_free(chunk_holdings *holdings);

/// Both add a use, and give null if out of memory.
held_chunk *svs__use_chunk(chunk_holdings *holdings, journal_chunk *chunk);
held_chunk *svs__use_blob(chunk_holdings *holdings, blob_place place);
void svs__end_use(chunk_holdings *holdings, held_chunk *held);
/// Lets a blob leave memory once the last of these has ended.
void svs__end_live_use(chunk_holdings *holdings, held_chunk *held);

/// Gives a blob that was only in the files a reference to its bytes. False if out of memory.
[[nodiscard]] bool svs__attach_chunk(chunk_holdings *holdings, held_chunk *held,
                                     journal_chunk *chunk);
[[nodiscard]] bool svs__make_places(chunk_holdings *holdings, held_chunk *held);
void svs__set_stored_size(chunk_holdings *holdings, held_chunk *held, uint64_t size);
