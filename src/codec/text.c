#include "codec/text.h"

#include "base/hash.h"

enum {
    /// Smaller batches are always literal, and have no byte that says so.
    FEWEST_WITH_DICTIONARY = 4,
    MOST_REMEMBERED = 1 << 15,
    FIRST_REST = 8,
    LONGEST_REST = 128,
};

enum : uint8_t { TEXTS_LITERAL, TEXTS_NUMBERED };

struct known_text {
    const char *data; ///< Null in an empty place.
    uint32_t size;
    uint32_t hash;
    uint32_t id;
    uint32_t block; ///< The last that used it,
    uint32_t place; ///< and its index among that block's different texts.
};

svs_status svs__bad_chunk(svs_error *error) {
    return svs_fail(error, SVS_DAMAGED, "the stored value is malformed");
}

// ---- Writing ------------------------------------------------------------------------------------

static void write_literals(batch_walker *w, byte_writer *writer, const svs_type *type,
                           const text_column *texts, size_t count) {
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) total += texts->sizes[i];
    for (size_t i = 0; type->nullable && i < count; i++) {
        w->low[i] = texts->data[i] ? texts->sizes[i] + 1 : 0;
    }
    svs__write_column(writer, type->nullable ? w->low : texts->sizes, count);
    // The caller has charged the total, so it fits.
    char *to = svs__write_room(writer, (size_t)total + 32);
    if (!to) return;
    writer->buffer->size += (size_t)total;
    const size_t room = svs__short_text_room(type);
    for (size_t i = 0; i < count; i++) {
        const char *from = texts->data[i];
        const size_t size = texts->sizes[i];
        if (room) {
            memcpy(to, from, 16);
            memcpy(to + room - 16, from + room - 16, 16);
        } else {
            svs__copy_text(to, from, size);
        }
        to += size;
    }
}

static known_text *find_text(const text_writer *state, const char *data, uint32_t size,
                             uint32_t hash) {
    for (size_t i = hash;; i++) {
        known_text *known = &state->table[i & (state->capacity - 1)];
        if (!known->data) return known;
        if (known->hash == hash && known->size == size && !memcmp(known->data, data, size)) {
            return known;
        }
    }
}

static bool make_room_for_texts(batch_walker *w, text_writer *state, size_t extra) {
    const size_t needed = 2 * (state->remembered + extra);
    if (needed <= state->capacity) return true;
    const text_writer old = *state;
    size_t capacity = 16;
    while (capacity < needed) capacity *= 2;
    known_text *table = svs__allocate_zeroed(w->allocator, capacity, sizeof *table);
    if (!table) return false;
    state->table = table;
    state->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++) {
        const known_text *known = &old.table[i];
        if (known->data) *find_text(state, known->data, known->size, known->hash) = *known;
    }
    svs__release(w->allocator, old.table);
    return true;
}

typedef struct numbered_texts {
    column_values ids;    ///< Of the different texts, in order of first use; 0 is null.
    column_values places; ///< For each row, an index into `ids`.
    size_t different;
    size_t fresh;
} numbered_texts;

/// Moves the texts that are new to the dictionary to the front of `texts`.
static void number_texts(text_writer *state, text_column *texts, size_t count, numbered_texts *n) {
    known_text null = {};
    state->block++;
    n->different = n->fresh = 0;
    for (size_t i = 0; i < count; i++) {
        const char *data = texts->data[i];
        const uint32_t size = texts->sizes[i];
        known_text *known = &null;
        if (data) {
            const uint32_t hash = (uint32_t)svs__hash(data, size, 0);
            known = find_text(state, data, size, hash);
            if (!known->data) {
                *known = (known_text){.data = data, .size = size, .hash = hash};
                known->id = ++state->next_id;
                texts->data[n->fresh] = data;
                texts->sizes[n->fresh++] = size;
            }
        }
        if (known->block != state->block) {
            known->block = state->block;
            known->place = (uint32_t)n->different;
            n->ids[n->different++] = known->id;
        }
        n->places[i] = known->place;
    }
    state->remembered += n->fresh;
}

static void write_numbered(batch_walker *w, byte_writer *writer, const batch *b,
                           const text_column *texts, numbered_texts *n) {
    // Where few texts repeat within the block, listing each row's id takes less room.
    if (n->different * 2 > b->count) {
        for (size_t i = 0; i < b->count; i++) n->places[i] = n->ids[n->places[i]];
        memcpy(n->ids, n->places, b->count * sizeof *n->ids);
        n->different = b->count;
    }
    svs__write_byte(writer, TEXTS_NUMBERED);
    svs__write_byte(writer, (uint8_t)(n->different - 1));
    svs__write_column(writer, n->ids, n->different);
    if (n->different < b->count) svs__write_column(writer, n->places, b->count);
    if (n->fresh) write_literals(w, writer, b->type, texts, n->fresh);
}

/// A quick look, which spares a list of different names the cost of a dictionary.
static bool starts_with_repeats(const text_column *texts) {
    enum { SAMPLE = 32 };
    uint32_t hashes[SAMPLE] = {};
    unsigned repeats = 0;
    for (size_t i = 0; i < SAMPLE; i++) {
        const uint32_t hash = (uint32_t)svs__hash(texts->data[i], texts->sizes[i], 0);
        for (size_t k = 0; k < i; k++) repeats += hashes[k] == hash;
        hashes[i] = hash;
    }
    return repeats > 0;
}

svs_status svs__write_texts(batch_walker *w, byte_writer *writer, text_writer *state,
                            const batch *b) {
    text_column *texts = &w->texts;
    auto rest = &state->rests[b->path % COUNT_OF(state->rests)];
    if (b->count == BLOCK_ROWS && !rest->probed) {
        rest->probed = true;
        if (!state->next_id && !starts_with_repeats(texts)) rest->left = rest->next = FIRST_REST;
    }
    if (b->count < FEWEST_WITH_DICTIONARY || rest->left) {
        if (b->count >= FEWEST_WITH_DICTIONARY) {
            rest->left--;
            svs__write_byte(writer, TEXTS_LITERAL);
        }
        write_literals(w, writer, b->type, texts, b->count);
        return SVS_OK;
    }
    if (state->remembered > MOST_REMEMBERED - BLOCK_ROWS) {
        memset(state->table, 0, state->capacity * sizeof *state->table);
        state->remembered = 0;
    }
    numbered_texts *n = svs__scratch(w, sizeof *n);
    if (!n || !make_room_for_texts(w, state, b->count)) return svs__no_memory(w->error);
    number_texts(state, texts, b->count, n);
    write_numbered(w, writer, b, texts, n);
    if (n->fresh * 4 <= b->count * 3) {
        rest->next = 0;
    } else if (b->count == BLOCK_ROWS) {
        rest->left = rest->next = (uint8_t)svs__min((rest->next * 2U) + 3, LONGEST_REST);
    }
    return SVS_OK;
}

void svs__end_texts(batch_walker *w, text_writer *state) {
    svs__release(w->allocator, state->table);
}

// ---- Reading ------------------------------------------------------------------------------------

static bool read_literals(byte_reader *reader, bool nullable, size_t count, text_column *texts,
                          bool *has_zero) {
    uint32_t *sizes = texts->sizes;
    if (!svs__read_column(reader, sizes, count)) return false;
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) total += sizes[i];
    for (size_t i = 0; i < (nullable ? count : 0); i++) total -= sizes[i] != 0;
    const char *next = (const char *)svs__read(reader, total);
    if (!next) return false;
    *has_zero = *has_zero || memchr(next, 0, (size_t)total);
    for (size_t i = 0; i < count; i++) {
        texts->data[i] = next;
        if (nullable && sizes[i]-- == 0) {
            texts->data[i] = nullptr;
            sizes[i] = 0;
        }
        next += sizes[i];
    }
    return true;
}

static svs_status read_numbered(batch_walker *w, byte_reader *reader, text_dictionary *dictionary,
                                bool nullable, size_t count, text_column *texts) {
    uint32_t *ids = w->high;
    uint32_t *places = w->low;
    const size_t different = (size_t)svs__read_byte(reader) + 1;
    if (!svs__read_column(reader, ids, different)) return svs__bad_chunk(w->error);
    for (uint32_t i = 0; i < count; i++) places[i] = i;
    if (different < count && !svs__read_column(reader, places, count)) {
        return svs__bad_chunk(w->error);
    }
    size_t known = dictionary->texts.count;
    for (size_t i = 0; i < different; i++) {
        if (ids[i] > known + 1 || (!ids[i] && !nullable)) return svs__bad_chunk(w->error);
        known += ids[i] == known + 1;
    }
    const size_t fresh = known - dictionary->texts.count;
    if (fresh && !read_literals(reader, nullable, fresh, texts, &dictionary->has_zero))
        return svs__bad_chunk(w->error);
    if (!LIST_RESERVE(w->allocator, &dictionary->texts, fresh)) return svs__no_memory(w->error);
    size_t empty = 0;
    for (size_t i = 0; i < fresh; i++) {
        empty += texts->sizes[i] == 0;
        dictionary->texts.items[dictionary->texts.count++] =
            (svs_span){texts->data[i], texts->sizes[i]};
    }
    // So the dictionary cannot grow faster than the bytes are used up.
    if (empty > 1) return svs__bad_chunk(w->error);
    for (size_t i = 0; i < count; i++) {
        if (places[i] >= different) return svs__bad_chunk(w->error);
        const uint32_t id = ids[places[i]];
        const svs_span text = id ? dictionary->texts.items[id - 1] : (svs_span){};
        texts->data[i] = text.data;
        texts->sizes[i] = (uint32_t)text.size;
    }
    return SVS_OK;
}

svs_status svs__read_texts(batch_walker *w, byte_reader *reader, text_dictionary *dictionary,
                           const svs_type *stored, size_t count, bool *has_zero) {
    text_column *texts = &w->texts;
    const uint8_t form = count < FEWEST_WITH_DICTIONARY ? TEXTS_LITERAL : svs__read_byte(reader);
    if (form == TEXTS_NUMBERED) {
        TRY(read_numbered(w, reader, dictionary, stored->nullable, count, texts));
        *has_zero = dictionary->has_zero;
        return SVS_OK;
    }
    // Looking for zeros pays only for strings that may go into a `char[N]`.
    *has_zero = stored->kind != SVS_STRING || count == 1;
    const bool read =
        form == TEXTS_LITERAL && read_literals(reader, stored->nullable, count, texts, has_zero);
    return read ? SVS_OK : svs__bad_chunk(w->error);
}
