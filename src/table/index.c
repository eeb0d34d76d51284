// Finding a row by its id: by position where ids are close together, else in hashed buckets.
#include "base/hash.h"
#include "table/load.h"

#include <inttypes.h>
#include <stdio.h>

/// The seed differs from run to run, so that no file can be made to collide.
static inline size_t home_bucket(const key_index *index, uint32_t tag) {
    uint64_t mixed = (tag ^ index->seed) * 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 32)) * 0xD6E8FEB86659FD93;
    return (size_t)(((mixed >> 32) * index->bucket_count) >> 32);
}

static inline size_t next_bucket(const key_index *index, size_t at) {
    return at + 1 == index->bucket_count ? 0 : at + 1;
}

typedef uint32_t four_places __attribute__((vector_size(16), aligned(4), may_alias));

/// For tags that are whole ids: the row plus one, or 0.
static inline uint32_t row_with_tag(const key_bucket *bucket, uint32_t tag) {
    const four_places hits = (four_places)(*(const four_places *)bucket->tags == tag) &
                             *(const four_places *)bucket->rows;
    return hits[0] | hits[1] | hits[2] | hits[3];
}

static inline int32_t find_integer(const key_index *index, int64_t id) {
    const uint64_t offset = (uint64_t)id - (uint64_t)index->least;
    if (offset >= index->span) return -1;
    if (index->dense) return (int32_t)index->dense[offset] - 1;
    for (size_t at = home_bucket(index, (uint32_t)offset);; at = next_bucket(index, at)) {
        const uint32_t row = row_with_tag(&index->buckets[at], (uint32_t)offset);
        if (row || !index->buckets[at].rows[3]) return (int32_t)row - 1;
    }
}

static inline uint64_t hash_bits(uint64_t hash, uint64_t bits) {
    hash = (hash ^ bits) * 0x9E3779B97F4A7C15;
    hash = (hash ^ (hash >> 32)) * 0xD6E8FEB86659FD93;
    return hash ^ (hash >> 32);
}

static uint64_t hash_part(uint64_t hash, const svs_any *part) {
    if (part->kind == SVS_ANY_STRING) return svs__hash(part->text.data, part->text.size, hash);
    const bool is_zero =
        part->kind == SVS_ANY_NULL || (part->kind == SVS_ANY_FLOAT && part->real == 0);
    return hash_bits(hash, is_zero ? 0 : part->unsigned_integer);
}

static uint32_t tag_of(const key_index *index, const svs_any *parts) {
    uint64_t hash = index->seed;
    for (size_t i = 0; i < index->count; i++) hash = hash_part(hash, &parts[i]);
    return (uint32_t)hash;
}

static bool row_has(const svs_table *table, const key_index *index, size_t row,
                    const svs_any *parts) {
    for (size_t i = 0; i < index->count; i++) {
        const svs_any cell = svs__datum(svs__table_at(table, row, (size_t)index->columns[i]));
        if (svs__compare_data(&cell, &parts[i]) != 0) return false;
    }
    return true;
}

static int32_t find_hashed(const svs_table *table, const key_index *index, uint32_t tag,
                           const svs_any *parts) {
    for (size_t at = home_bucket(index, tag);; at = next_bucket(index, at)) {
        const key_bucket *bucket = &index->buckets[at];
        const bool is_here = row_with_tag(bucket, tag);
        for (size_t i = 0; is_here && i < 4 && bucket->rows[i]; i++) {
            const size_t row = bucket->rows[i] - 1;
            if (bucket->tags[i] == tag && row_has(table, index, row, parts)) return (int32_t)row;
        }
        if (!bucket->rows[3]) return -1;
    }
}

int32_t svs__find_row(const svs_table *table, const key_index *index, const svs_any *parts) {
    if (index->span) return parts->kind == SVS_ANY_INT ? find_integer(index, parts->integer) : -1;
    return index->buckets ? find_hashed(table, index, tag_of(index, parts), parts) : -1;
}

static const svs_type *key_type(const svs_table *table, size_t part) {
    return table->columns[table->key.columns[part]].type;
}

static int32_t find_by_text(const svs_table *table, svs_span text) {
    svs_any parts[MOST_KEY_PARTS];
    const size_t count = table->key.count;
    for (size_t i = 0; i < count; i++) {
        svs_span part = text;
        if (i + 1 < count) {
            const char *comma = memchr(text.data, ',', text.size);
            if (!comma) return -1;
            part.size = (size_t)(comma - (const char *)text.data);
            text = (svs_span){comma + 1, text.size - part.size - 1};
        }
        if (count > 1) part = svs__trim_cell(part);
        if (!svs__text_datum(key_type(table, i), part, &parts[i])) return -1;
    }
    return count ? svs__find_row(table, &table->key, parts) : -1;
}

int32_t svs__find_id(const svs_table *table, const svs_any *id) {
    if (id->kind == SVS_ANY_INT && table->key.span) return find_integer(&table->key, id->integer);
    char room[NUMBER_TEXT_ROOM];
    return find_by_text(table, svs__datum_text(id, room));
}

[[gnu::noinline]] static int32_t find_other(const svs_table *table, int64_t id) {
    return svs__find_id(table, &(svs_any){SVS_ANY_INT, .integer = id});
}

int32_t svs_table_find(const svs_table *table, int64_t id) {
    if (!table) return -1;
    return table->key.span ? find_integer(&table->key, id) : find_other(table, id);
}

int32_t svs_table_find_text(const svs_table *table, const char *id) {
    return table && id ? find_by_text(table, svs__span_of(id)) : -1;
}

int32_t svs_table_find_key(const svs_table *table, const svs_term *parts, size_t count) {
    if (!table || !count || count != table->key.count) return -1;
    svs_any data[MOST_KEY_PARTS];
    char room[MOST_KEY_PARTS][NUMBER_TEXT_ROOM];
    for (size_t i = 0; i < count; i++) {
        if (!svs__term_datum(key_type(table, i), parts[i], room[i], &data[i])) return -1;
    }
    return svs__find_row(table, &table->key, data);
}

// ---- Building -----------------------------------------------------------------------------------

static inline void insert_tag(key_index *index, uint32_t tag, size_t row) {
    size_t at = home_bucket(index, tag);
    while (index->buckets[at].rows[3]) at = next_bucket(index, at);
    key_bucket *bucket = &index->buckets[at];
    const int place = (bucket->rows[0] != 0) + (bucket->rows[1] != 0) + (bucket->rows[2] != 0);
    bucket->tags[place] = tag;
    bucket->rows[place] = (uint32_t)row + 1;
}

[[gnu::cold]] static void refuse_duplicate(table_load *load, const key_index *index, size_t row,
                                           size_t earlier) {
    const svs_table *table = load->table;
    const int32_t column = table->columns[index->columns[0]].source;
    const bool is_key = index == &table->key;
    const bool guessed = is_key && !load->options.key &&
                         !svs__is_word(svs__span_of(table->grid.columns[column].name), "id");
    // So many repeats are one fault, the wrong column, and would bury every other.
    enum { MOST_GUESSED_REPEATS = 10 };
    if (guessed && ++load->guessed_repeats > MOST_GUESSED_REPEATS) {
        if (load->guessed_repeats > MOST_GUESSED_REPEATS + 1) return;
        CELL_FAULT(load, svs__grid_row(table, row), column,
                   "more ids repeat from here on; name the id's columns, separated by commas, with "
                   "the `key` option (--key), or \"-\" for none");
        return;
    }
    char id[200] = "";
    for (size_t i = 0; i < index->count; i++) {
        char room[NUMBER_TEXT_ROOM];
        const svs_any part = svs__id_datum(svs__table_at(table, row, (size_t)index->columns[i]));
        const svs_span text = svs__datum_text(&part, room);
        const char *quote = part.kind == SVS_ANY_STRING ? "\"" : "";
        snprintf(id + strlen(id), sizeof id - strlen(id), "%s%s%.*s%s", i ? ", " : "", quote,
                 SHOWN(text), quote);
    }
    const cell_origin here =
        svs__cell_origin(&table->grid, svs__grid_row(table, row), (size_t)column);
    const cell_origin there =
        svs__cell_origin(&table->grid, svs__grid_row(table, earlier), (size_t)column);
    const bool elsewhere = strcmp(here.file, there.file) != 0;
    CELL_FAULT(load, svs__grid_row(table, row), column,
               "%s%s is already used on line %" PRIu32 "%s%s%s", is_key ? "id " : "", id,
               there.line, elsewhere ? " of " : "", elsewhere ? there.file : "",
               guessed ? "; if this column alone is not the id, name the id's columns with the "
                         "`key` option (--key)"
                       : "");
}

static inline int64_t integer_at(const table_column *column, size_t row) {
    const char *cell = column->data + (row * column->stride);
    if (column->type->kind == SVS_I32) return *(const int32_t *)cell;
    return svs__load_integer(column->type, cell);
}

static void measure_span(const svs_table *table, key_index *index) {
    const table_column column = table->columns[index->columns[0]];
    const svs_kind kind = column.type->kind;
    if (index->count > 1 || !table->row_count || !(svs__is_integer(kind) || kind == SVS_ENUM))
        return;
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t row = 0; row < table->row_count; row++) {
        const int64_t id = integer_at(&column, row);
        least = id < least ? id : least;
        most = id > most ? id : most;
    }
    const uint64_t distance = (uint64_t)most - (uint64_t)least;
    if (distance > UINT32_MAX || (kind == SVS_U64 && least < 0)) return;
    index->least = least;
    index->span = distance + 1;
}

static void add_integers(table_load *load, key_index *index, const uint8_t *unset) {
    const table_column column = load->table->columns[index->columns[0]];
    const size_t rows = load->table->row_count;
    int64_t greatest = INT64_MIN; // Ids mostly ascend, and then none can have been seen before.
    for (size_t row = 0; row < rows; row++) {
        if (unset && unset[row]) continue;
        const int64_t id = integer_at(&column, row);
        const uint32_t offset = (uint32_t)((uint64_t)id - (uint64_t)index->least);
        if (index->buckets && row + 16 < rows) {
            const uint64_t ahead = (uint64_t)integer_at(&column, row + 16) - (uint64_t)index->least;
            __builtin_prefetch(&index->buckets[home_bucket(index, (uint32_t)ahead)]);
        }
        const int32_t earlier = id > greatest ? -1 : find_integer(index, id);
        greatest = id > greatest ? id : greatest;
        if (earlier >= 0) {
            refuse_duplicate(load, index, row, (size_t)earlier);
        } else if (index->dense) {
            index->dense[offset] = (uint32_t)row + 1;
        } else {
            insert_tag(index, offset, row);
        }
    }
}

static void hash_rows(const table_column *column, size_t first, size_t count, uint64_t *hashes) {
    const char *cell = column->data + (first * column->stride);
    for (size_t i = 0; i < count; i++, cell += column->stride) {
        if (column->type->kind == SVS_I32) {
            hashes[i] = hash_bits(hashes[i], (uint64_t)*(const int32_t *)cell);
        } else {
            const svs_any part =
                svs__datum((svs_value){.type = column->type, .data = (char *)cell});
            hashes[i] = hash_part(hashes[i], &part);
        }
    }
}

static bool has_tag(const key_index *index, uint32_t tag) {
    for (size_t at = home_bucket(index, tag);; at = next_bucket(index, at)) {
        if (row_with_tag(&index->buckets[at], tag)) return true;
        if (!index->buckets[at].rows[3]) return false;
    }
}

static void add_hashed_row(table_load *load, key_index *index, uint32_t tag, size_t row) {
    int32_t earlier = -1;
    if (has_tag(index, tag)) {
        svs_any parts[MOST_KEY_PARTS];
        for (size_t i = 0; i < index->count; i++) {
            parts[i] = svs__datum(svs__table_at(load->table, row, (size_t)index->columns[i]));
        }
        earlier = find_hashed(load->table, index, tag, parts);
    }
    if (earlier >= 0) {
        refuse_duplicate(load, index, row, (size_t)earlier);
    } else {
        insert_tag(index, tag, row);
    }
}

/// In batches, so that each bucket is on its way to the cache before it is needed.
static void add_hashed(table_load *load, key_index *index, const uint8_t *unset) {
    const svs_table *table = load->table;
    uint64_t hashes[64];
    for (size_t first = 0; first < table->row_count; first += COUNT_OF(hashes)) {
        const size_t count = svs__min(table->row_count - first, COUNT_OF(hashes));
        for (size_t i = 0; i < count; i++) hashes[i] = index->seed;
        for (size_t i = 0; i < index->count; i++)
            hash_rows(&table->columns[index->columns[i]], first, count, hashes);
        for (size_t i = 0; i < count; i++)
            __builtin_prefetch(&index->buckets[home_bucket(index, (uint32_t)hashes[i])]);
        for (size_t i = 0; i < count; i++) {
            if (!unset || !unset[first + i])
                add_hashed_row(load, index, (uint32_t)hashes[i], first + i);
        }
    }
}

static svs_status build_index(table_load *load, const svs_allocator *from, key_index *index,
                              const uint8_t *unset) {
    const size_t rows = load->table->row_count;
    measure_span(load->table, index);
    index->seed = svs__hash((const void *)&load->table, sizeof(void *), (uintptr_t)&rows);
    index->bucket_count = (rows / 2) + 1;
    if (index->span && index->span <= (4 * (uint64_t)rows) + 256) {
        TRY(svs__take(load, from, (size_t)index->span, sizeof(uint32_t), true,
                      (void *)&index->dense));
    } else {
        char *bytes; // One more bucket leaves room to keep each within a cache line.
        TRY(svs__take(load, from, (size_t)index->bucket_count + 1, sizeof(key_bucket), true,
                      (void *)&bytes));
        index->buckets = (key_bucket *)(bytes + ((0 - (uintptr_t)bytes) % sizeof(key_bucket)));
    }
    (index->span ? add_integers : add_hashed)(load, index, unset);
    return SVS_OK;
}

static int32_t column_of(const table_load *load, const plan_node *node) {
    return load->table->grid.columns[svs__first_column(node)].owner;
}

static svs_status index_key(table_load *load) {
    svs_table *table = load->table;
    uint8_t *unset = nullptr;
    for (size_t i = 0; i < load->key_count; i++) {
        const plan_node *key = load->keys[i];
        table->key.columns[table->key.count++] = column_of(load, key);
        if (!unset) unset = key->unset;
        for (size_t row = 0; key->unset && row < table->row_count; row++) {
            unset[row] |= key->unset[row];
        }
    }
    return load->key_count ? build_index(load, load->kept, &table->key, unset) : SVS_OK;
}

static svs_status index_earlier_ids(table_load *load) {
    svs_table *table = load->table;
    const grid_column *column = &table->grid.columns[load->was_column];
    for (size_t row = 0; row < table->row_count; row++) {
        const size_t at = svs__grid_row(table, row);
        cell_pieces ids =
            svs__list_pieces(load, svs__span_of(((char **)column->cells)[at]), &svs__cell_string);
        for (svs_span id; svs__next_piece(&ids, &id);) {
            bool added;
            map_entry *entry = svs__map_insert(&table->renamed, id.data, id.size, &added);
            if (!entry) return svs__no_memory(load->error);
            if (!added) {
                const size_t other = svs__grid_row(table, (size_t)entry->number);
                CELL_FAULT(load, at, load->was_column,
                           "the row on line %" PRIu32 " also claims the earlier id %.*s",
                           svs__cell_origin(&table->grid, other, (size_t)load->was_column).line,
                           SHOWN(id));
            }
            entry->number = row;
        }
    }
    return SVS_OK;
}

svs_status svs__index_table(table_load *load) {
    svs_table *table = load->table;
    TRY(index_key(load));
    if (load->was_column >= 0) TRY(index_earlier_ids(load));
    for (size_t i = 0; i < load->root.count; i++) {
        const plan_node *node = load->root.children[i];
        const bool unique = node->field.unique && !(node->is_key && load->key_count == 1);
        if (!unique && !node->indexed) continue;
        const int32_t at = column_of(load, node);
        table_column *column = &table->columns[at];
        if (!svs__is_comparable(column->type)) {
            HEADER_FAULT(load, column->source,
                         "only numbers, enums and text can be unique or indexed");
            continue;
        }
        key_index index = {.columns = {at}, .count = 1};
        if (unique) TRY(build_index(load, load->scratch, &index, node->unset));
        if (!node->indexed) continue;
        TAKE(load, kept, column->sorted, table->row_count);
        if (!svs__sort_column(table, (size_t)at, column->sorted))
            return svs__no_memory(load->error);
    }
    return SVS_OK;
}
