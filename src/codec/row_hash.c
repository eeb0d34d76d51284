#include "codec/row_hash.h"

#include "base/hash.h"
#include "codec/dispatch.h"

enum { LONGEST_INLINE_RUN = 128, UNIT_BYTES = 256, BLOB_UNIT = 1024 };

/// Takes in 16 bytes with one wide multiplication. `salt` tells apart what the bytes mean.
static inline uint64_t absorb(uint64_t hash, uint64_t a, uint64_t b, uint64_t salt) {
    a ^= salt;
    b ^= hash;
#ifdef __SIZEOF_INT128__
    __extension__ const unsigned __int128 product = (unsigned __int128)a * b; // GCC does it better.
#else
    const unsigned _BitInt(128) product = (unsigned _BitInt(128))a * b;
#endif
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static uint64_t salt_for(size_t number) {
    return svs__next_path(UINT64_C(0xC2B2AE3D27D4EB4F), number);
}

/// Takes in `words` words of `size` bytes from each value. The last one ends at `end`, so it may
/// overlap the one before.
HOT_LOOP void hash_words(batch b, size_t first, size_t end, size_t size, size_t words,
                         uint64_t *restrict hashes) {
    const uint64_t salt = salt_for(end - first);
    const size_t last = end - first - size;
    first += b.at ? b.offset : 0;
#pragma GCC unroll 2
    for (size_t i = 0; i < b.count; i++) {
        const char *from = (b.at ? b.at[i] : b.base + (i * b.stride)) + first;
        uint64_t hash = hashes[i];
        for (size_t word = 0; word < words; word += 2) {
            const char *a = from + (word + 1 < words ? word * size : last);
            const char *z = from + (word + 2 < words ? (word + 1) * size : last);
            hash = absorb(hash, svs__load_bits(a, size), svs__load_bits(z, size), salt);
        }
        hashes[i] = hash;
    }
}

/// Hashes `size` bytes at `offset` in each value.
[[gnu::noinline]] static void hash_run(batch_walker *w, const batch *b, size_t offset, size_t size,
                                       uint64_t *hashes) {
    const size_t end = offset + size;
    if (size) svs__fetch_ahead(w, 2);
    if (size > LONGEST_INLINE_RUN) {
        const uint64_t salt = salt_for(size);
        for (size_t i = 0; i < b->count; i++) {
            hashes[i] = absorb(hashes[i], svs__hash(svs__address(b, i) + offset, size, 0), 0, salt);
        }
    } else if (size > 40) {
        hash_run(w, b, offset, 32, hashes);
        hash_run(w, b, offset + 32, size - 32, hashes);
    } else if (size > 32) {
        hash_words(*b, offset, end, 8, 5, hashes);
    } else if (size > 24) {
        hash_words(*b, offset, end, 8, 4, hashes);
    } else if (size > 16) {
        hash_words(*b, offset, end, 8, 3, hashes);
    } else if (size >= 8) {
        hash_words(*b, offset, end, 8, 2, hashes);
    } else if (size >= 4) {
        hash_words(*b, offset, end, 4, 2, hashes);
    } else if (size >= 2) {
        hash_words(*b, offset, end, 2, 2, hashes);
    } else if (size == 1) {
        hash_words(*b, offset, end, 1, 2, hashes);
    }
}

static bool is_gapless(const svs_type *type) {
    return svs__is_scalar(type->kind) || (svs__traits(type) & TYPE_IS_GAPLESS);
}

/// Whether the bytes in memory come in the order of the description. Otherwise two layouts of one
/// stored type could give the same hash for different values.
static bool hashes_as_bytes(const svs_type *type) {
    if (!is_gapless(type)) return false;
    if (type->kind == SVS_ARRAY) return hashes_as_bytes(type->element);
    for (size_t i = 0; type->kind == SVS_STRUCT && i < type->field_count; i++) {
        const svs_field *field = &type->fields[i];
        if ((i && field->offset < field[-1].offset) || !hashes_as_bytes(field->type)) return false;
    }
    return true;
}

static svs_status hash_batch(batch_walker *w, const batch *b, uint64_t *hashes);

static svs_status hash_struct(batch_walker *w, const batch *b, uint64_t *hashes,
                              walk_level *level) {
    batch *part = &level->part;
    size_t run_start = 0;
    size_t run_end = 0;
    for (size_t i = 0; i < b->type->field_count; i++) {
        const svs_field *field = &b->type->fields[i];
        const bool joins = b->type->layout != SVS_PARALLEL && hashes_as_bytes(field->type);
        if (!joins || field->offset != run_end) {
            hash_run(w, b, run_start, run_end - run_start, hashes);
            run_start = run_end = field->offset;
        }
        if (joins) {
            run_end += field->type->size;
            continue;
        }
        TRY(svs__field_batch(w, b, field, i, part));
        TRY(svs__in_field(hash_batch(w, part, hashes), field->name, w->error));
    }
    hash_run(w, b, run_start, run_end - run_start, hashes);
    return SVS_OK;
}

/// False if one of them has no end.
static bool hash_short_texts(batch b, size_t room, uint64_t *restrict hashes) {
    const ptrdiff_t tail = (ptrdiff_t)room - 16;
    const size_t offset = b.type->data_offset;
    const uint64_t salt = salt_for(SIZE_MAX - room);
    bool ended = true;
    for (size_t i = 0; i < b.count; i++) {
        const char *text = svs__address(&b, i) + offset;
        const ptrdiff_t size = (ptrdiff_t)svs__short_text_size(text, room);
        const text_lanes a = svs__load_prefix(text, size);
        hashes[i] = absorb(hashes[i], a[0], a[1], salt);
        if (size < 16) continue;
        const text_lanes z = svs__load_prefix(text + tail, size - tail);
        hashes[i] = absorb(hashes[i], z[0], z[1], salt);
        ended &= (size_t)size < room;
    }
    return ended;
}

[[gnu::noinline]] static svs_status hash_texts(batch_walker *w, const batch *b,
                                               uint64_t *restrict hashes) {
    svs__fetch_ahead(w, 4);
    const size_t room = svs__short_text_room(b->type);
    if (room && hash_short_texts(*b, room, hashes)) return SVS_OK;
    TRY(svs__gather_text(w, b));
    const uint64_t salt = salt_for(SIZE_MAX);
    for (size_t i = 0, count = b->count; i < count; i++) {
        const char *text = w->texts.data[i];
        hashes[i] = absorb(hashes[i], text ? svs__hash(text, w->texts.sizes[i], 0) : 0, 0, salt);
    }
    return SVS_OK;
}

static svs_status hash_unions(batch_walker *w, const batch *b, uint64_t *hashes,
                              walk_level *level) {
    batch *payloads = &level->part;
    case_groups *groups = &level->groups;
    TRY(svs__gather_cases(w, b, groups));
    uint64_t *inner = svs__scratch(w, b->count * sizeof *inner);
    if (!inner) return svs__no_memory(w->error);
    const uint64_t salt = salt_for(0);
    for (size_t i = 0; i < b->count; i++) hashes[i] = absorb(hashes[i], groups->cases[i], 0, salt);
    while (svs__next_case(b, b->type, groups, payloads)) {
        const svs_field *chosen = &b->type->fields[groups->chosen];
        payloads->type = svs__concrete(chosen->type);
        for (size_t i = 0; i < payloads->count; i++) inner[i] = hashes[groups->members[i]];
        TRY(svs__blame_case(w, groups, chosen, hash_batch(w, payloads, inner)));
        for (size_t i = 0; i < payloads->count; i++) hashes[groups->members[i]] = inner[i];
    }
    return SVS_OK;
}

static inline uint64_t seed_for(uint64_t row) { return (row + 1) * UINT64_C(0xA0761D6478BD642F); }

/// How many bytes a struct has, if they are 8 to 16, in order, from its start; otherwise 0.
static size_t small_record_size(const svs_type *type) {
    if (type->kind != SVS_STRUCT || type->layout != SVS_INLINE) return 0;
    size_t end = 0;
    for (size_t i = 0; i < type->field_count; i++) {
        const svs_field *field = &type->fields[i];
        if (field->offset != end || !hashes_as_bytes(field->type)) return 0;
        end += field->type->size;
    }
    return end >= 8 && end <= 16 ? end : 0;
}

/// What sum_hashes does, in one pass, for the items of inventories and the like.
HOT_LOOP void sum_small_records(const batch *records, size_t size, uint64_t *restrict sums) {
    const batch b = *records;
    const uint64_t salt = salt_for(size);
    uint64_t sum = sums[0];
#pragma GCC unroll 4
    for (size_t i = 0; i < b.count; i++) {
        const char *from = b.at[i];
        sums[i + 1] = sum +=
            absorb(seed_for(b.rows[i]), svs__load64(from), svs__load64(from + size - 8), salt);
    }
}
DISPATCHED(sum_small_records, (const batch *b, size_t size, uint64_t *sums), (b, size, sums))

/// Carries the running sum in `sums[0]` through the elements, and notes it after each.
static svs_status sum_hashes(batch_walker *w, const batch *b, uint64_t *restrict sums) {
    const size_t count = b->count;
    const size_t small = b->at ? small_record_size(b->type) : 0;
    if (small) {
        svs__fetch_ahead(w, 2);
        sum_small_records_fastest(b, small, sums);
        return SVS_OK;
    }
    for (size_t i = 0; i < count; i++)
        sums[i + 1] = seed_for(b->rows ? b->rows[i] : b->first_row + i);
    TRY(hash_batch(w, b, sums + 1));
    uint64_t sum = sums[0];
#pragma GCC unroll 4
    for (size_t i = 1; i <= count; i++) sums[i] = sum += sums[i];
    return SVS_OK;
}

/// A sequence's hash is the sum of its elements', each seeded with its index. Running sums give
/// that without a loop for each parent, whose unpredictable length would cost more than the
/// hashing.
static svs_status hash_elements(batch_walker *w, walk_level *level, uint64_t *restrict hashes) {
    batch *elements = &level->part;
    spans *s = &level->spans;
    const size_t parents = s->parents->count;
    const size_t room = (size_t)(s->total < BLOCK_ROWS ? s->total : BLOCK_ROWS) + 1;
    uint64_t *restrict sums = svs__scratch(w, room * sizeof *sums);
    if (!sums) return svs__no_memory(w->error);
    TRY(svs__start_elements(w, s, true));
    const uint64_t salt = salt_for(1);
    const uint32_t *counts = s->counts;
    uint64_t sum_before = sums[0] = 0;
    uint64_t end = 0;
    for (size_t parent = 0; parent < parents;) {
        elements->count = 0;
        if (svs__next_elements(s, elements)) {
            TRY(svs__blame_parent(w, s, sum_hashes(w, elements, sums)));
        }
        for (const uint64_t done = s->done, next = s->next;
             parent < parents && end + counts[parent] <= next; parent++) {
            end += counts[parent];
            hashes[parent] = absorb(hashes[parent], sums[end - done] - sum_before, 0, salt);
            sum_before = sums[end - done];
        }
        sums[0] = sums[elements->count];
    }
    return SVS_OK;
}

static svs_status hash_sequences(batch_walker *w, const batch *b, uint64_t *hashes,
                                 walk_level *level) {
    spans *s = &level->spans;
    svs_status status = svs__read_spans(w, b, s);
    const svs_layout layout = b->type->layout;
    const bool contiguous =
        b->type->kind != SVS_OPTIONAL &&
        (layout <= SVS_POINTER || (layout == SVS_FOREIGN && !b->type->hooks->end_read));
    if (status == SVS_OK && contiguous && hashes_as_bytes(s->element)) {
        const uint64_t salt = salt_for(2);
        for (size_t i = 0; i < b->count; i++) {
            const uint64_t hash = svs__hash(s->firsts[i], s->counts[i] * s->element->size, 0);
            hashes[i] = absorb(hashes[i], hash, 0, salt);
        }
    } else if (status == SVS_OK) {
        status = hash_elements(w, level, hashes);
    }
    svs__end_reading_spans(s);
    return status;
}

static svs_status hash_batch(batch_walker *w, const batch *b, uint64_t *hashes) {
    const svs_kind kind = b->type->kind;
    if (svs__is_scalar(kind) || svs__has_members(kind) || hashes_as_bytes(b->type)) {
        hash_run(w, b, 0, b->type->size, hashes);
        return SVS_OK;
    }
    walk_level *level;
    TRY(svs__descend(w, &level));
    const svs_status status = svs__is_text(kind)   ? hash_texts(w, b, hashes)
                              : kind == SVS_STRUCT ? hash_struct(w, b, hashes, level)
                              : kind == SVS_UNION  ? hash_unions(w, b, hashes, level)
                                                   : hash_sequences(w, b, hashes, level);
    return svs__ascend(w, level, status);
}

static svs_status hash_rows(batch_walker *w, const batch *rows, uint64_t *hashes) {
    const uint64_t seed = salt_for(SIZE_MAX / 2);
    for (size_t i = 0; i < rows->count; i++) hashes[i] = seed;
    return svs__blame_row(w, rows, hash_batch(w, rows, hashes));
}

// ---- Streams ------------------------------------------------------------------------------------

static const svs_type blob_byte = {.kind = SVS_U8, .size = 1};
static const svs_type blob_rows = {.kind = SVS_BYTES, .element = &blob_byte};

sequence svs__text_rows(svs_span text) {
    return (sequence){{.type = &blob_rows}, text.size, (char *)text.data, nullptr};
}

static uint32_t unit_for(const svs_type *container) {
    const svs_type *element = container->element;
    if (container == &blob_rows) return BLOB_UNIT;
    const bool small = element->size < 8 || svs__is_scalar(element->kind);
    if (!small || (svs__traits(element) & TYPE_OWNS_MEMORY)) return 1;
    return element->size <= 2 ? UNIT_BYTES / 2 : UNIT_BYTES / 8;
}

tracked_stream *svs__track_stream(chain_tracker *tracker, uint64_t path, size_t offset) {
    const tracked_stream stream = {.path = path, .offset = offset};
    if (!LIST_PUSH(tracker->allocator, &tracker->streams, stream)) return nullptr;
    return &tracker->streams.items[tracker->streams.count - 1];
}

bool svs__start_hashes(const svs_allocator *allocator, const sequence *rows,
                       tracked_stream *stream) {
    stream->count = (uint32_t)rows->count;
    stream->unit = unit_for(rows->container.type);
    const size_t units = svs__unit_count(stream);
    stream->hashes = units <= SIZE_MAX / 8 ? svs__allocate(allocator, units * 8) : nullptr;
    return stream->hashes != nullptr;
}

static svs_status hash_wide_units(batch_walker *w, const sequence *rows, tracked_stream *stream,
                                  size_t first, size_t end) {
    const svs_type *element = rows->container.type->element;
    const bool as_bytes = !rows->addresses && hashes_as_bytes(element);
    for (size_t unit = first; unit < end; unit++) {
        const size_t row = unit * stream->unit;
        const size_t count = svs__min(stream->unit, rows->count - row);
        if (as_bytes) {
            stream->hashes[unit] =
                svs__hash(rows->first + (row * element->size), count * element->size, 0);
            continue;
        }
        uint64_t hashes[UNIT_BYTES / 2];
        const batch b = svs__row_range(rows, row, count, 0);
        TRY(hash_rows(w, &b, hashes));
        stream->hashes[unit] = svs__hash(hashes, count * sizeof *hashes, 0);
    }
    return SVS_OK;
}

svs_status svs__hash_units(batch_walker *w, const sequence *rows, tracked_stream *stream,
                           size_t first, size_t end) {
    if (stream->unit > 1) return hash_wide_units(w, rows, stream, first, end);
    for (; first < end; first += BLOCK_ROWS) {
        const batch b = svs__row_range(rows, first, svs__min(end - first, BLOCK_ROWS), 0);
        if (end - first > BLOCK_ROWS) svs__expect_next_rows(w, &b);
        TRY(hash_rows(w, &b, stream->hashes + first));
    }
    return SVS_OK;
}

svs_status svs__hash_chosen(batch_walker *w, const sequence *rows, tracked_stream *stream,
                            const size_t *chosen, size_t count) {
    enum { AT_ONCE = 64 };
    for (size_t i = 0; stream->unit > 1 && i < count; i++) {
        const size_t unit = chosen[i] / stream->unit;
        TRY(hash_wide_units(w, rows, stream, unit, unit + 1));
    }
    for (size_t done = 0; stream->unit == 1 && done < count; done += AT_ONCE) {
        uint32_t numbers[AT_ONCE];
        char *at[AT_ONCE];
        uint64_t hashes[AT_ONCE];
        const size_t size = svs__min(count - done, AT_ONCE);
        for (size_t i = 0; i < size; i++) numbers[i] = (uint32_t)chosen[done + i];
        const batch b = svs__row_choice(rows, numbers, size, 0, at);
        TRY(hash_rows(w, &b, hashes));
        for (size_t i = 0; i < size; i++) stream->hashes[numbers[i]] = hashes[i];
    }
    return SVS_OK;
}

svs_status svs__hash_sample(batch_walker *w, const sequence *rows, size_t count,
                            uint64_t sample[static SAMPLED_ROWS]) {
    uint32_t numbers[SAMPLED_ROWS];
    char *at[SAMPLED_ROWS];
    // The offsets differ, so that changes to every tenth row, say, cannot hit them all.
    const size_t spacing = count / SAMPLED_ROWS;
    for (size_t i = 0; i < SAMPLED_ROWS; i++) {
        numbers[i] = (uint32_t)((i * spacing) + (salt_for(i) % spacing));
    }
    const batch b = svs__row_choice(rows, numbers, SAMPLED_ROWS, 0, at);
    return hash_rows(w, &b, sample);
}

bool svs__sample_survives(const uint64_t sample[static SAMPLED_ROWS], const tracked_stream *old) {
    bool may_be_sampled[4096] = {};
    for (size_t i = 0; i < SAMPLED_ROWS; i++) may_be_sampled[sample[i] % 4096] = true;
    const size_t count = old->sampled ? SAMPLED_ROWS : old->count;
    for (size_t i = 0; i < count; i++) {
        if (!may_be_sampled[old->hashes[i] % 4096]) continue;
        for (size_t k = 0; k < SAMPLED_ROWS; k++) {
            if (sample[k] == old->hashes[i]) return true;
        }
    }
    return false;
}

void svs__forget_chain(chain_tracker *tracker) {
    for (size_t i = 0; i < tracker->streams.count; i++) {
        svs__release(tracker->allocator, tracker->streams.items[i].hashes);
    }
    svs__release(tracker->allocator, tracker->streams.items);
    *tracker = (chain_tracker){.allocator = tracker->allocator};
}
