// Chunks and streams on the way in. A stream is read from its newest version back to its base, and
// each row goes straight to its final place, so that a row is decoded once however it was patched.
#include "codec/decoder.h"

#include "schema/stored.h"

/// Rows `from` onwards of one version end up at `to` onwards, or nowhere if that is NO_ROW.
typedef struct row_run {
    uint32_t from, to, count;
} row_run;

typedef LIST_OF(row_run) row_runs;

typedef struct stream_replay {
    chunk_decoder *d;
    const svs_type *element; ///< As stored; null for a text.
    sequence rows;           ///< Where they go; `first` is null if they are not wanted.
    uint32_t count;          ///< Of the version being read.
    row_runs wanted;         ///< Of that version, in order.
    size_t next_wanted;
    row_runs wanted_before; ///< The same for the version before it.
    row_runs literals;      ///< The rows that the version holds itself.
    /// A bit for each row that a newer version supplied. With it, replacing a row need not split a
    /// run, so scattered changes do not make every older version slower to go through.
    uint64_t *supplied;
    uint64_t base_size;
    size_t shifts;
    bool dirty; ///< See spans.dirty.
    uint32_t zeroed;
    tracked_stream *tracked; ///< Null unless the tracker is being filled.
    size_t hashed;
} stream_replay;

static bool add_run(const stream_replay *r, row_runs *runs, row_run run) {
    row_run *last = runs->count ? &runs->items[runs->count - 1] : nullptr;
    if (last && run.to != NO_ROW && last->to != NO_ROW && last->to + last->count == run.to &&
        last->from + last->count == run.from) {
        last->count += run.count;
        return true;
    }
    return LIST_PUSH(r->d->walker.allocator, runs, run);
}

/// Where the rows from `row` go, for as many of `count` as go on from there.
static row_run destination_of(stream_replay *r, uint32_t row, uint32_t count) {
    for (; r->next_wanted < r->wanted.count; r->next_wanted++) {
        const row_run run = r->wanted.items[r->next_wanted];
        if (row < run.from)
            return (row_run){row, NO_ROW, (uint32_t)svs__min(count, run.from - row)};
        const uint32_t into = row - run.from;
        if (into < run.count) {
            return (row_run){row, run.to + into, (uint32_t)svs__min(count, run.count - into)};
        }
    }
    return (row_run){row, NO_ROW, count};
}

/// Follows `count` rows from `row`. They are those from `old_row` in the version before, unless
/// that is NO_ROW, and they are in this version's bytes if `literal`.
static bool follow_rows(stream_replay *r, uint32_t row, uint32_t old_row, uint32_t count,
                        bool literal) {
    for (uint32_t done = 0; done < count;) {
        row_run run = destination_of(r, row + done, count - done);
        if (literal && !add_run(r, &r->literals, run)) return false;
        run.from = old_row + done;
        if (old_row != NO_ROW && run.to != NO_ROW && !add_run(r, &r->wanted_before, run))
            return false;
        done += run.count;
    }
    return true;
}

static svs_status read_edits(stream_replay *r, uint32_t *old_count) {
    byte_reader *reader = r->d->reader;
    svs_error *error = r->d->walker.error;
    uint32_t row = 0;
    uint32_t old_row = 0;
    for (uint64_t left = svs__read_varint(reader); left; left--) {
        const uint64_t copy = svs__read_varint(reader);
        const uint64_t drop = svs__read_varint(reader);
        const uint64_t insert = svs__read_varint(reader);
        if (reader->failed || (copy | drop | insert) > INT32_MAX ||
            row + copy + insert > r->count || old_row + copy + drop >= INT32_MAX) {
            return svs__bad_chunk(error);
        }
        const row_edit edit = {(uint32_t)copy, (uint32_t)drop, (uint32_t)insert};
        const uint32_t replaced = r->element ? (uint32_t)svs__min(edit.drop, edit.insert) : 0;
        if (!follow_rows(r, row, old_row, edit.copy, false) ||
            !follow_rows(r, row + edit.copy, old_row + edit.copy, replaced, true) ||
            !follow_rows(r, row + edit.copy + replaced, NO_ROW, edit.insert - replaced, true)) {
            return svs__no_memory(error);
        }
        row += edit.copy + edit.insert;
        old_row += edit.copy + edit.drop;
        r->shifts += drop != insert;
    }
    *old_count = old_row;
    return row == r->count ? SVS_OK : svs__bad_chunk(error);
}

// ---- The rows that a version holds --------------------------------------------------------------

static svs_status read_literal_bytes(stream_replay *r) {
    for (size_t i = 0; i < r->literals.count; i++) {
        const row_run run = r->literals.items[i];
        const uint8_t *bytes = svs__read(r->d->reader, run.count);
        if (!bytes) return svs__bad_chunk(r->d->walker.error);
        if (run.to != NO_ROW) memcpy(r->rows.first + run.to, bytes, run.count);
    }
    return SVS_OK;
}

static bool none_supplied(const stream_replay *r, uint32_t first) {
    uint64_t any = 0;
    for (size_t i = first / 64; r->supplied && i <= (first + BLOCK_ROWS - 1) / 64; i++) {
        any |= r->supplied[i];
    }
    return !any;
}

static void claim_rows(stream_replay *r, uint32_t *chosen, row_run run, bool is_base) {
    uint64_t *supplied = r->supplied;
    for (uint32_t i = 0; i < run.count; i++) chosen[i] = run.to == NO_ROW ? NO_ROW : run.to + i;
    if (!supplied || run.to == NO_ROW) return;
    for (uint32_t row = run.to, end = run.to + run.count; row < end; row = (row | 63) + 1) {
        const uint64_t range = (UINT64_MAX >> (64 - svs__min(end - row, 64))) << (row % 64);
        for (uint64_t taken = supplied[row / 64] & range; taken; taken &= taken - 1) {
            chosen[(row & ~63U) + (uint32_t)__builtin_ctzll(taken) - run.to] = NO_ROW;
        }
        if (!is_base) supplied[row / 64] |= range;
    }
}

static svs_status decode_rows(stream_replay *r, const batch *rows) {
    return svs__blame_row(&r->d->walker, rows, svs__decode_batch(r->d, r->element, rows));
}

/// The base comes last and in order, so the rows before `end` are final, and still in the cache.
static svs_status hash_finished_rows(stream_replay *r, uint32_t end) {
    if (!r->tracked) return SVS_OK;
    const size_t hashed = r->hashed;
    r->hashed = end / r->tracked->unit;
    return svs__hash_units(&r->d->walker, &r->rows, r->tracked, hashed, r->hashed);
}

/// Reads rows of the base that go side by side.
static svs_status decode_range(stream_replay *r, uint32_t first, uint32_t count) {
    batch_walker *w = &r->d->walker;
    const batch rows = svs__row_range(&r->rows, first, count, 0);
    svs__expect_next_rows(w, &rows);
    if (r->dirty) {
        memset(rows.base, 0, count * rows.stride);
        r->zeroed = first + count;
    }
    TRY(decode_rows(r, &rows));
    return hash_finished_rows(r, first + count);
}

/// Reads rows that go to the places in `chosen`. `next_row` follows the last of them, or is NO_ROW.
static svs_status decode_choice(stream_replay *r, const uint32_t *chosen, uint32_t count, char **at,
                                uint32_t next_row) {
    if (next_row != NO_ROW && next_row >= count) {
        const batch nearby = svs__row_range(&r->rows, next_row - count, count, 0);
        svs__expect_next_rows(&r->d->walker, &nearby);
    }
    const batch rows = svs__row_choice(&r->rows, chosen, count, 0, at);
    TRY(decode_rows(r, &rows));
    return next_row == NO_ROW ? SVS_OK : hash_finished_rows(r, next_row);
}

static svs_status read_literal_rows(stream_replay *r, bool is_base) {
    batch_walker *w = &r->d->walker;
    uint32_t *chosen = svs__scratch(w, BLOCK_ROWS * sizeof *chosen);
    char **at = (char **)svs__scratch(w, BLOCK_ROWS * sizeof *at);
    if (!chosen || !at) return svs__no_memory(w->error);
    uint32_t count = 0;
    for (size_t i = 0; i < r->literals.count; i++) {
        for (row_run run = r->literals.items[i]; run.count;) {
            const uint32_t taken = (uint32_t)svs__min(run.count, BLOCK_ROWS - count);
            const bool last = taken == run.count && i + 1 == r->literals.count;
            const bool whole = count == 0 && (taken == BLOCK_ROWS || (last && !r->supplied));
            if (whole && is_base && run.to != NO_ROW && none_supplied(r, run.to)) {
                TRY(decode_range(r, run.to, taken));
            } else {
                claim_rows(r, chosen + count, (row_run){.to = run.to, .count = taken}, is_base);
                count += taken;
            }
            run.count -= taken;
            if (run.to != NO_ROW) run.to += taken;
            if (count == BLOCK_ROWS || (count && last)) {
                TRY(decode_choice(r, chosen, count, at, is_base ? run.to : NO_ROW));
                count = 0;
            }
        }
    }
    return SVS_OK;
}

// ---- Versions -----------------------------------------------------------------------------------

/// Reads a body from after its count, and gives where the version before it is, or 0.
static svs_status read_version(stream_replay *r, uint64_t *before) {
    chunk_decoder *d = r->d;
    batch_walker *w = &d->walker;
    uint32_t old_count = 0;
    r->next_wanted = r->literals.count = r->wanted_before.count = 0;
    *before = svs__read_varint(d->reader);
    if (d->reader->failed) return svs__bad_chunk(w->error);
    if (*before) {
        if (!r->supplied && r->element && r->rows.first) {
            r->supplied = svs__allocate_zeroed(w->allocator, (r->count / 64) + 1, 8);
            if (!r->supplied) return svs__no_memory(w->error);
        }
        TRY(read_edits(r, &old_count));
    } else if (!follow_rows(r, 0, NO_ROW, r->count, true)) {
        return svs__no_memory(w->error);
    }
    const scratch_mark mark = w->scratch;
    d->dictionary->texts.count = 0;
    TRY(r->element ? read_literal_rows(r, !*before) : read_literal_bytes(r));
    w->scratch = mark;
    const row_runs used = r->wanted;
    r->wanted = r->wanted_before;
    r->wanted_before = used;
    r->count = old_count;
    return SVS_OK;
}

static svs_status read_older_versions(stream_replay *r, uint64_t before) {
    chunk_decoder *d = r->d;
    for (size_t chunk = d->stored->chunk_count - 1; before;) {
        if (chunk == 0) return svs__bad_chunk(d->walker.error);
        *d->reader = svs__reader(d->stored->chunks[--chunk]);
        (void)svs__read(d->reader, before);
        const size_t left = d->reader->left;
        if (svs__read_varint(d->reader) != r->count) return svs__bad_chunk(d->walker.error);
        r->shifts = 0;
        TRY(read_version(r, &before));
        r->base_size = left - d->reader->left;
        if (r->base_size > d->older_bytes_left) return svs__bad_chunk(d->walker.error);
        d->older_bytes_left -= r->base_size;
        if (d->tracker) d->tracker->patch_cost += svs__shift_cost(r->shifts, chunk);
    }
    return SVS_OK;
}

static size_t newest_offset(const chunk_decoder *d) {
    return d->stored->chunks[d->stored->chunk_count - 1].size - d->reader->left;
}

static svs_status replay_stream(stream_replay *r) {
    chunk_decoder *d = r->d;
    const svs_allocator *allocator = d->walker.allocator;
    text_dictionary *spine_dictionary = d->dictionary;
    text_dictionary dictionary = {};
    d->dictionary = &dictionary;
    const size_t left = d->reader->left;
    uint64_t before = 0;
    svs_status status = !r->rows.first || add_run(r, &r->wanted, (row_run){.count = r->count})
                            ? read_version(r, &before)
                            : svs__no_memory(d->walker.error);
    const byte_reader newest = *d->reader;
    r->base_size = left - newest.left;
    if (status == SVS_OK && r->rows.first) status = read_older_versions(r, before);
    *d->reader = newest;
    d->dictionary = spine_dictionary;
    d->walker.culprit = 0; // The stream is the only value of its batch.
    svs__release(allocator, dictionary.texts.items);
    svs__release(allocator, r->wanted.items);
    svs__release(allocator, r->wanted_before.items);
    svs__release(allocator, r->literals.items);
    svs__release(allocator, r->supplied);
    return status;
}

/// Adds the stream, whose body starts at `offset`, to the tracker as encoding it did.
static svs_status start_tracking(stream_replay *r, uint64_t path, size_t offset) {
    chunk_decoder *d = r->d;
    chain_tracker *tracker = d->tracker;
    if (!tracker) return SVS_OK;
    svs__hash_spine(&d->spine, d->stored->chunks[d->stored->chunk_count - 1].data, offset);
    r->tracked = svs__track_stream(tracker, path, offset);
    const bool started = r->tracked && svs__start_hashes(tracker->allocator, &r->rows, r->tracked);
    return started ? SVS_OK : svs__no_memory(d->f->error);
}

static svs_status end_tracking(const stream_replay *r) {
    chunk_decoder *d = r->d;
    if (!r->tracked) return SVS_OK;
    d->spine.from = newest_offset(d);
    r->tracked->full_size = r->base_size;
    const svs_status status =
        svs__hash_units(&d->walker, &r->rows, r->tracked, r->hashed, svs__unit_count(r->tracked));
    d->walker.culprit = 0;
    return status;
}

svs_status svs__decode_row_stream(chunk_decoder *d, const svs_type *stored, spans *s, size_t left) {
    stream_replay r = {.d = d,
                       .element = svs__concrete(stored->element),
                       .rows = svs__span_sequence(s, 0),
                       .count = s->counts[0],
                       .dirty = s->dirty};
    r.rows.container.type = s->parents->type;
    svs_status status =
        start_tracking(&r, s->parents->path, newest_offset(d) - (left - d->reader->left));
    if (status == SVS_OK) status = replay_stream(&r);
    if (status == SVS_OK) return end_tracking(&r);
    if (r.dirty) svs__keep_clean_elements(s, r.zeroed);
    return status;
}

svs_status svs__decode_text_stream(chunk_decoder *d, const batch *b) {
    batch_walker *w = &d->walker;
    const size_t offset = newest_offset(d);
    const uint64_t size = svs__read_varint(d->reader);
    if (size >= INT32_MAX || size > d->reader->left + d->older_bytes_left || !d->reader->left) {
        return svs__bad_chunk(w->error);
    }
    const svs_value blank = svs__batch_value(b, 0);
    stream_replay r = {.d = d, .count = (uint32_t)size, .rows = svs__text_rows((svs_span){})};
    svs_span text = {d->reader->next + 1, r.count};
    // A text that is all in the newest chunk need not be put together first.
    char *joined = nullptr;
    if (blank.data && *d->reader->next) {
        text.data = r.rows.first = joined = svs__allocate(w->allocator, r.count);
        if (!joined) return svs__no_memory(w->error);
    }
    svs_status status = replay_stream(&r);
    if (status == SVS_OK && blank.data) {
        r.rows = svs__text_rows(text);
        status = svs__write_text(blank, text, d->f->allocator, w->budget, w->error);
        if (status == SVS_OK) status = start_tracking(&r, b->path, offset);
        if (status == SVS_OK) status = end_tracking(&r);
    }
    svs__release(w->allocator, joined);
    return status;
}

// ---- Chains -------------------------------------------------------------------------------------

static bool is_chain(const stored_value *stored) {
    for (size_t i = 0; i < stored->chunk_count; i++) {
        const svs_span chunk = stored->chunks[i];
        if (chunk.size == 0 || *(const uint8_t *)chunk.data != i) return false;
    }
    return stored->chunk_count > 0 && stored->chunk_count <= LONGEST_CHAIN;
}

static svs_status finish_tracking(chunk_decoder *d, const svs_type *type, load_budget before) {
    chain_tracker *tracker = d->tracker;
    const svs_span *chunks = d->stored->chunks;
    tracker->length = (uint32_t)d->stored->chunk_count;
    svs__hash_spine(&d->spine, chunks[tracker->length - 1].data, newest_offset(d));
    tracker->spine_hash = d->spine.hash;
    tracker->base_size = chunks[0].size;
    for (size_t i = 1; i < tracker->length; i++) tracker->patch_cost += chunks[i].size;
    tracker->charged_bytes = before.bytes - d->f->budget.bytes;
    tracker->charged_elements = before.elements - d->f->budget.elements;
    return svs__fingerprint(type, d->f->scratch, &tracker->fingerprint, d->f->error);
}

svs_status svs__decode(filling *f, svs_value blank, void *stored) {
    const stored_value *chain = stored;
    if (!is_chain(chain)) return svs__bad_chunk(f->error);
    byte_reader reader = svs__reader(chain->chunks[chain->chunk_count - 1]);
    (void)svs__read_byte(&reader);
    text_dictionary dictionary = {};
    const load_budget budget = f->budget;

    chunk_decoder d; // Too large to zero for each small entry.
    memset(&d, 0, offsetof(chunk_decoder, walker));
    d.f = f;
    d.stored = chain;
    d.reader = &reader;
    d.dictionary = &dictionary;
    d.plans.allocator = f->scratch;
    d.temporary_budget = budget;
    d.spine.from = 1;
    if (chain->tracker && !chain->tracker->length && !chain->type) d.tracker = chain->tracker;
    for (size_t i = 0; i + 1 < chain->chunk_count; i++) d.older_bytes_left += chain->chunks[i].size;
    svs__start_walk(&d.walker, f->scratch, &f->budget, f->error);

    const batch root = svs__root_batch(blank);
    svs_status status =
        svs__decode_batch(&d, chain->type ? svs__concrete(chain->type) : root.type, &root);
    if (status == SVS_OK && reader.left) status = svs__bad_chunk(f->error);
    if (status == SVS_OK && d.tracker) status = finish_tracking(&d, blank.type, budget);
    if (status != SVS_OK && d.tracker) svs__forget_chain(d.tracker);
    svs__end_walk(&d.walker);
    svs__free_plans(&d);
    svs_arena_destroy(d.temporaries);
    svs__release(f->scratch, dictionary.texts.items);
    return status;
}
