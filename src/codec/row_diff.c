// An edit script from two lists of hashes. Copies keep their order, so a row that moved is stored
// again; in return no old row is used twice, which keeps a load's cost within the writer's charge.
#include "codec/row_hash.h"

enum { NEAR_ROWS = 4, FIRST_WINDOW = 16, WINDOW_ANCHORS = 512 };

/// What is left of both lists.
typedef struct hash_pair {
    const uint64_t *old, *new;
    size_t old_count, new_count;
} hash_pair;

/// How much to skip in each list.
typedef struct hash_gap {
    size_t old, new;
} hash_gap;

/// Two rows in a row must agree, so that one row that moved far does not drag the rest along.
static bool agree_at(const hash_pair *p, hash_gap gap) {
    if (gap.old >= p->old_count || gap.new >= p->new_count) return false;
    if (p->old[gap.old] != p->new[gap.new]) return false;
    if (gap.old + 1 == p->old_count || gap.new + 1 == p->new_count) {
        return gap.old <= NEAR_ROWS + gap.new;
    }
    return p->old[gap.old + 1] == p->new[gap.new + 1];
}

/// Indexes evenly spaced old rows of the window, and looks up each new one.
static bool search_window(const hash_pair *p, size_t window, hash_gap *found) {
    uint32_t table[4 * WINDOW_ANCHORS];
    const size_t mask = (4 * svs__min(window, WINDOW_ANCHORS)) - 1;
    const size_t spacing = svs__max(window / WINDOW_ANCHORS, 1);
    memset(table, 0xFF, (mask + 1) * sizeof *table);
    for (size_t i = 0; i < svs__min(window, p->old_count); i += spacing) {
        size_t place = p->old[i] & mask;
        while (table[place] != NO_ROW && p->old[table[place]] != p->old[i]) {
            place = (place + 1) & mask;
        }
        if (table[place] == NO_ROW) table[place] = (uint32_t)i;
    }
    for (size_t i = 0; i < svs__min(window, p->new_count); i++) {
        *found = (hash_gap){i, i};
        if (agree_at(p, *found)) return true;
        for (size_t place = p->new[i] & mask; table[place] != NO_ROW; place = (place + 1) & mask) {
            *found = (hash_gap){table[place], i};
            if (agree_at(p, *found)) return true;
        }
    }
    return false;
}

/// The window grows fourfold, so the search costs a constant times what it skips.
static hash_gap find_agreement(const hash_pair *p) {
    for (size_t i = 1; i <= NEAR_ROWS; i++) {
        if (agree_at(p, (hash_gap){i, i})) return (hash_gap){i, i};
    }
    const size_t longest = p->old_count && p->new_count ? svs__max(p->old_count, p->new_count) : 0;
    for (size_t window = FIRST_WINDOW; longest; window *= 4) {
        hash_gap gap;
        if (search_window(p, window, &gap)) {
            while (gap.old && gap.new && p->old[gap.old - 1] == p->new[gap.new - 1]) {
                gap = (hash_gap){gap.old - 1, gap.new - 1};
            }
            return gap;
        }
        if (window >= longest) break;
    }
    return (hash_gap){p->old_count, p->new_count};
}

/// The rows in `units` units, of which the last in a stream may be short.
static uint32_t take_rows(size_t units, uint32_t unit, uint32_t *left) {
    const uint32_t rows = (uint32_t)svs__min(units * unit, *left);
    *left -= rows;
    return rows;
}

bool svs__diff_rows(const svs_allocator *allocator, const tracked_stream *before,
                    const tracked_stream *after, size_t most_inserted, edit_script *script) {
    hash_pair p = {before->hashes, after->hashes, svs__unit_count(before), svs__unit_count(after)};
    uint32_t old_left = before->count;
    uint32_t new_left = after->count;
    while (p.old_count || p.new_count) {
        const size_t shortest = svs__min(p.old_count, p.new_count);
        size_t same = 0;
        while (same < shortest && p.old[same] == p.new[same]) same++;
        p = (hash_pair){p.old + same, p.new + same, p.old_count - same, p.new_count - same};
        const hash_gap gap = find_agreement(&p);
        p = (hash_pair){p.old + gap.old, p.new + gap.new, p.old_count - gap.old,
                        p.new_count - gap.new};

        row_edit edit = {.copy = take_rows(same, after->unit, &new_left)};
        old_left -= edit.copy;
        edit.drop = take_rows(gap.old, after->unit, &old_left);
        edit.insert = take_rows(gap.new, after->unit, &new_left);
        if (!LIST_PUSH(allocator, &script->edits, edit)) return false;
        script->copied += edit.copy;
        script->inserted += edit.insert;
        script->shifts += edit.drop != edit.insert;
        if (script->inserted > most_inserted) {
            script->copied = 0;
            break;
        }
    }
    return true;
}
