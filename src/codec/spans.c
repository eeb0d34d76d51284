#include "codec/spans.h"

#include "codec/dispatch.h"

svs_status svs__descend(batch_walker *w, walk_level **level) {
    if (w->frames_left == 0) return svs__too_deep(w->budget, w->error);
    const scratch_mark outside = w->scratch;
    *level = svs__scratch(w, sizeof **level);
    if (!*level) return svs__no_memory(w->error);
    (*level)->outside = outside;
    w->frames_left--;
    return SVS_OK;
}

svs_status svs__start_spans(batch_walker *w, const batch *parents, spans *s) {
    *s = (spans){.parents = parents, .element = svs__concrete(parents->type->element)};
    s->counts = svs__scratch(w, (parents->count + BLOCK_SLACK) * sizeof *s->counts);
    s->firsts = (char **)svs__scratch(w, parents->count * sizeof *s->firsts);
    return s->counts && s->firsts ? SVS_OK : svs__no_memory(w->error);
}

static svs_status start_opening(batch_walker *w, spans *s) {
    s->opened = svs__scratch(w, s->parents->count * sizeof *s->opened);
    return s->opened ? SVS_OK : svs__no_memory(w->error);
}

/// The largest count that surely suits a plain sequence, whose count may be signed.
static uint32_t safe_count(const svs_type *type) {
    if (type->kind == SVS_OPTIONAL) return 1;
    const size_t bits = type->count_size ? svs__min(type->count_size, 4) * 8 : 32;
    return (uint32_t)svs__min(type->limit ? type->limit : SIZE_MAX,
                              (UINT32_C(1) << (bits - 1)) - 1);
}

HOT_LOOP void add_up_counts(spans *s) {
    uint64_t total = 0;
    uint32_t most = 0;
    for (size_t i = 0; i < s->parents->count; i++) {
        total += s->counts[i];
        most = s->counts[i] > most ? s->counts[i] : most;
    }
    s->total = total;
    s->most = most;
}
DISPATCHED(add_up_counts, (spans * s), (s))

void svs__add_up_counts(spans *s) { add_up_counts_fastest(s); }

// ---- Reading ------------------------------------------------------------------------------------

HOT_LOOP void gather_pointers(batch b, spans *s, uint32_t *faults) {
    const uint32_t *restrict counts = s->counts;
    char **restrict firsts = s->firsts;
    const size_t offset = b.type->data_offset + (b.at ? b.offset : 0);
#pragma GCC unroll 4
    for (size_t i = 0; i < b.count; i++) {
        const char *parent = b.at ? b.at[i] : b.base + (i * b.stride);
        memcpy((void *)&firsts[i], parent + offset, sizeof *firsts);
    }
    uint32_t missing = 0;
    for (size_t i = 0; i < b.count; i++) missing |= counts[i] & (0 - (uint32_t)!firsts[i]);
    *faults |= missing;
}
DISPATCHED(gather_pointers, (batch b, spans *s, uint32_t *faults), (b, s, faults))

/// Lists that were allocated one after another mostly lie so, and then the next block's follow.
static void expect_next_elements(batch_walker *w, const spans *s) {
    enum { SAMPLE = 4, FARTHEST = 64 << 10 };
    uintptr_t first = 0;
    uintptr_t last = 0;
    for (size_t i = 0; i < SAMPLE; i++) {
        first = svs__max(first, (uintptr_t)s->firsts[i]);
        last = svs__max(last, (uintptr_t)s->firsts[BLOCK_ROWS - 1 - i]);
    }
    if (last - first < FARTHEST && s->parents->type->layout != SVS_INLINE)
        w->elements_ahead = (expected_memory){last, last + (last - first)};
}

/// False if the container is not contiguous, or if it is unusual in any way.
static bool read_foreign_spans(spans *s) {
    const batch b = *s->parents;
    const svs_hooks hooks = *b.type->hooks;
    if (hooks.end_read) return false;
    for (size_t i = 0; i < b.count; i++) {
        const char *container = svs__address(&b, i);
        const size_t count = hooks.count(container);
        s->counts[i] = (uint32_t)count;
        s->firsts[i] = count ? hooks.read(container) : nullptr;
        if (count >= INT32_MAX || (count && !s->firsts[i])) return false;
    }
    svs__add_up_counts(s);
    return true;
}

/// False if the layout is not plain, or if a value is unusual in any way.
static bool read_plain_spans(batch_walker *w, spans *s) {
    const batch b = *s->parents;
    const svs_type *type = b.type;
    if (type->layout > SVS_POINTER) return false;
    uint32_t *counts = s->counts;
    uint32_t faults = 0;
    if (type->count_size) {
        svs__gather(&b, type->count_offset, type->count_size, false, counts, w->high);
        for (size_t i = 0; i < (type->count_size == 8 ? b.count : 0); i++) faults |= w->high[i];
    } else {
        const uint32_t count =
            type->kind == SVS_ARRAY ? (uint32_t)svs__min(type->limit, NO_ROW) : 0;
        for (size_t i = 0; i < b.count; i++) counts[i] = count;
    }
    if (type->layout == SVS_POINTER) {
        gather_pointers_fastest(b, s, &faults);

    } else {
        for (size_t i = 0; i < b.count; i++) s->firsts[i] = svs__address(&b, i) + type->data_offset;
    }
    if (type->kind == SVS_OPTIONAL && !type->count_size) {
        for (size_t i = 0; i < b.count; i++) counts[i] = s->firsts[i] != nullptr;
    }
    svs__add_up_counts(s);
    return s->most <= safe_count(type) && !faults;
}

svs_status svs__read_spans(batch_walker *w, const batch *parents, spans *s) {
    TRY(svs__start_spans(w, parents, s));
    if (parents->type->layout == SVS_FOREIGN ? read_foreign_spans(s) : read_plain_spans(w, s)) {
        if (parents->count == BLOCK_ROWS) expect_next_elements(w, s);
        return SVS_OK;
    }
    TRY(start_opening(w, s));
    for (size_t i = 0; i < parents->count; i++) {
        sequence *opened = &s->opened[i];
        TRY(svs__blame(w, i, svs__read_sequence(svs__batch_value(parents, i), opened, w->error)));
        s->opened_count++;
        if (opened->count >= INT32_MAX) {
            return svs__blame(w, i, svs_fail(w->error, SVS_TOO_LARGE, "has 2^31 elements or more"));
        }
        s->counts[i] = (uint32_t)opened->count;
        s->firsts[i] = opened->addresses ? (char *)opened->addresses : opened->first;
        s->scattered |= opened->addresses != nullptr;
    }
    svs__add_up_counts(s);
    return SVS_OK;
}

void svs__end_reading_spans(spans *s) {
    for (size_t i = 0; i < s->opened_count; i++) svs__end_reading(&s->opened[i]);
}

// ---- Writing ------------------------------------------------------------------------------------

size_t svs__element_cost(const svs_type *type) {
    if (type->layout == SVS_INLINE) return 0;
    if (type->layout != SVS_PARALLEL) return type->element->size;
    size_t cost = 0;
    for (size_t i = 0; i < type->element->field_count; i++) {
        const svs_field *field = &type->element->fields[i];
        if (field->indirect) cost += field->type->size;
    }
    return cost;
}

static void store_counts(const spans *s) {
    static const column_values zeros = {};
    const svs_type *type = s->parents->type;
    if (type->count_size) {
        svs__scatter(s->parents, type->count_offset, type->count_size, s->counts, zeros);
    }
    if (type->capacity_size) {
        svs__scatter(s->parents, type->capacity_offset, type->capacity_size, s->counts, zeros);
    }
}

static void carve_lists(spans *s, char *block) {
    const batch b = *s->parents;
    const size_t size = s->element->size;
    const size_t offset = b.type->data_offset + (b.at ? b.offset : 0);
    const uint32_t *restrict counts = s->counts;
    char **restrict firsts = s->firsts;
    const bool all = s->joined != nullptr;
    for (size_t i = 0; i < b.count; i++) {
        // No branches, since which lists are empty or not wanted cannot be predicted.
        const uintptr_t wanted = 0 - (uintptr_t)(!b.at || b.at[i]);
        const uintptr_t first = (uintptr_t)block & (0 - (uintptr_t)(counts[i] != 0)) & wanted;
        memcpy((void *)&firsts[i], &first, sizeof first);
        block += (counts[i] * size) & (all ? UINTPTR_MAX : wanted);
    }
    for (size_t i = 0; i < b.count; i++) {
        char *unwanted;
        char *parent = b.at ? b.at[i] : b.base + (i * b.stride);
        memcpy(parent ? parent + offset : (char *)&unwanted, (const void *)&firsts[i],
               sizeof unwanted);
    }
}

/// A failure leaves the lists from the one at fault onwards empty.
static svs_status allocate_lists(batch_walker *w, const svs_allocator *allocator, spans *s) {
    const batch b = *s->parents;
    for (size_t i = 0; i < b.count; i++) {
        char *parent = svs__address(&b, i);
        s->firsts[i] = nullptr;
        if (!parent || !s->counts[i]) continue;
        // Not calloc, which in glibc passes by the quickest free lists.
        const size_t size = s->counts[i] * s->element->size;
        s->firsts[i] = svs__allocate(allocator, size);
        if (!s->firsts[i]) {
            memset(s->counts + i, 0, (b.count - i) * sizeof *s->counts);
            return svs__blame(w, i, svs__no_memory(w->error));
        }
        memset(s->firsts[i], 0, size);
        memcpy(parent + b.type->data_offset, (const void *)&s->firsts[i], sizeof(char *));
    }
    return SVS_OK;
}

/// Whether decoding replaces all of a value, which until then can be destroyed, whatever its
/// constructor left in it. Such a value need not be made blank first.
static bool needs_no_blanking(const svs_type *type, unsigned levels) {
    if (svs__is_scalar(type->kind) || svs__has_members(type->kind)) return true;
    if (levels == 0) return false;
    if (type->kind == SVS_STRUCT) {
        for (size_t i = 0; i < type->field_count; i++) {
            if (!needs_no_blanking(type->fields[i].type, levels - 1)) return false;
        }
        return true;
    }
    if (type->layout != SVS_FOREIGN && type->kind != SVS_ARRAY) return false;
    return svs__is_text(type->kind) ||
           (svs__is_sequence(type->kind) && needs_no_blanking(type->element, levels - 1));
}

static uint64_t wanted_elements(const spans *s) {
    const batch *b = s->parents;
    uint64_t wanted = s->total;
    for (size_t i = 0; i < (b->at ? b->count : 0); i++)
        wanted -= s->counts[i] * (uint64_t)!b->at[i];
    return wanted;
}

static svs_status write_plain_spans(batch_walker *w, const svs_allocator *allocator, spans *s) {
    const batch *b = s->parents;
    uint64_t wanted = wanted_elements(s);
    // Plain numbers that a patch replaced are quicker to decode into spare room than to step
    // around. The writer was charged for them too.
    if (wanted > s->total / 2 && s->as_stored && svs__frees_in_bulk(allocator) &&
        b->type->layout == SVS_POINTER && !(svs__traits(s->element) & TYPE_OWNS_MEMORY) &&
        needs_no_blanking(s->element, 8)) {
        wanted = s->total;
    }
    TRY(svs__charge_elements(w->budget, wanted, svs__element_cost(b->type), w->error));
    svs_status status = SVS_OK;
    if (b->type->layout == SVS_INLINE) {
        const batch firsts = svs__part_batch(b, s->element, b->type->data_offset, 0);
        for (size_t i = 0; i < b->count; i++) s->firsts[i] = svs__address(&firsts, i);
    } else if ((svs__frees_in_bulk(allocator) || s->dirty) && wanted) {
        const size_t size = (size_t)wanted * s->element->size;
        char *block = svs__allocate(allocator, size);
        if (!block) return svs__no_memory(w->error);
        if (!s->dirty) memset(block, 0, size);
        if (b->count == BLOCK_ROWS) {
            w->elements_ahead =
                (expected_memory){(uintptr_t)block + size, (uintptr_t)block + (2 * size)};
        }
        if (wanted == s->total) s->joined = block;
        carve_lists(s, block);
    } else {
        status = allocate_lists(w, allocator, s);
    }
    store_counts(s);
    return status;
}

static bool writes_plainly(const spans *s) {
    const svs_type *type = s->parents->type;
    if (type->layout > SVS_POINTER || s->most > safe_count(type)) return false;
    if (type->capacity_size && type->capacity_size < svs__min(type->count_size, 4)) return false;
    if (type->kind == SVS_ARRAY) {
        return type->layout == SVS_INLINE && s->total == (uint64_t)type->limit * s->parents->count;
    }
    return !(svs__traits(s->element) & TYPE_HAS_FOREIGN);
}

static bool writes_in_one_call(const spans *s) {
    const svs_type *type = s->parents->type;
    return s->as_stored && type->layout == SVS_FOREIGN && !type->hooks->end_write &&
           s->most <= safe_count(type) && needs_no_blanking(s->element, 8);
}

static svs_status write_foreign_spans(batch_walker *w, spans *s) {
    const batch b = *s->parents;
    TRY(svs__charge_elements(w->budget, wanted_elements(s), s->element->size, w->error));
    for (size_t i = 0; i < b.count; i++) {
        char *container = svs__address(&b, i);
        s->firsts[i] = container ? b.type->hooks->write(container, s->counts[i]) : nullptr;
        if (!s->firsts[i] && container && s->counts[i]) {
            return svs__blame(w, i, svs__no_memory(w->error));
        }
    }
    return SVS_OK;
}

svs_status svs__write_spans(batch_walker *w, filling *f, spans *s) {
    const bool plain = writes_plainly(s);
    s->dirty &= plain && s->parents->type->layout == SVS_POINTER;
    if (plain) return write_plain_spans(w, f->allocator, s);
    if (writes_in_one_call(s)) return write_foreign_spans(w, s);
    TRY(start_opening(w, s));
    for (size_t i = 0; i < s->parents->count; i++) {
        const svs_value parent = svs__batch_value(s->parents, i);
        s->opened[i] = (sequence){};
        if (parent.data) {
            TRY(svs__blame(w, i,
                           svs__write_sequence(parent, s->counts[i], f->allocator, w->budget,
                                               &s->opened[i], w->error)));
        }
        s->firsts[i] = s->opened[i].first;
        s->opened_count++;
    }
    return SVS_OK;
}

void svs__keep_clean_elements(spans *s, uint32_t count) {
    s->counts[0] = count;
    store_counts(s);
}

static svs_status complete_sequence(filling *f, const sequence *s, size_t filled) {
    for (size_t i = filled; i < s->count; i++) {
        TRY(svs__in_element(svs__fill_default(f, svs__element(s, i)), i, f->error));
    }
    return svs__check_keys(s, f->scratch, f->error);
}

svs_status svs__end_writing_spans(batch_walker *w, filling *f, spans *s, svs_status filled) {
    const bool must_complete = s->opened || s->parents->type->kind == SVS_MAP;
    for (size_t i = 0; must_complete && filled == SVS_OK && i < s->parents->count; i++) {
        if (!svs__address(s->parents, i)) continue;
        const sequence parent = svs__span_sequence(s, i);
        filled = svs__blame(w, i, complete_sequence(f, &parent, s->counts[i]));
    }
    for (size_t i = 0; i < s->opened_count; i++) {
        if (!s->opened[i].container.data) continue;
        const svs_status ended = svs__end_writing(&s->opened[i], filled, w->error);
        if (filled == SVS_OK) filled = svs__blame(w, i, ended);
    }
    return filled;
}

// ---- Walking the elements -----------------------------------------------------------------------

sequence svs__span_sequence(const spans *s, size_t i) {
    if (s->opened) return s->opened[i];
    return (sequence){svs__batch_value(s->parents, i), s->counts[i], s->firsts[i], nullptr};
}

/// Elements of parallel arrays all have their container's address, and differ in their row.
static size_t element_stride(const svs_type *element) {
    return element->layout == SVS_PARALLEL && element->kind == SVS_STRUCT ? 0 : element->size;
}

svs_status svs__start_elements(batch_walker *w, spans *s, bool with_rows) {
    const size_t room = (size_t)(s->total < BLOCK_ROWS ? s->total : BLOCK_ROWS) + BLOCK_SLACK;
    s->at = (char **)svs__scratch(w, room * sizeof *s->at);
    if (!s->at) return svs__no_memory(w->error);
    if (!with_rows && s->parents->type->layout != SVS_PARALLEL) return SVS_OK;
    s->rows = svs__scratch(w, room * sizeof *s->rows);
    return s->rows ? SVS_OK : svs__no_memory(w->error);
}

typedef uintptr_t address_lanes __attribute__((vector_size(4 * sizeof(uintptr_t))));
typedef uint32_t row_lanes __attribute__((vector_size(BLOCK_SLACK * sizeof(uint32_t))));

/// Takes whole parents for as long as they are short and fit. The lengths of short lists cannot be
/// predicted, so this writes eight addresses for each and lets the next overwrite the surplus.
HOT_LOOP void list_short_parents(spans *s, size_t *listed, size_t wanted) {
    const size_t stride = element_stride(s->element);
    const address_lanes low_steps = {0, stride, 2 * stride, 3 * stride};
    const address_lanes high_steps = low_steps + (4 * stride);
    const row_lanes numbers = {0, 1, 2, 3, 4, 5, 6, 7};
    const uint32_t *counts = s->counts;
    char *const *firsts = s->firsts;
    char **at = s->at;
    uint32_t *rows = s->rows;
    size_t parent = s->parent;
    size_t filled = *listed;
    for (; filled < wanted; parent++) {
        const size_t count = counts[parent];
        const uintptr_t first = (uintptr_t)firsts[parent];
        // The elements of a parent that is not wanted need null addresses.
        if (count > (size_t)(first != 0) * BLOCK_SLACK || filled + count > wanted) break;
        const address_lanes low = low_steps + first;
        const address_lanes high = high_steps + first;
        memcpy((void *)(at + filled), &low, sizeof low);
        memcpy((void *)(at + filled + 4), &high, sizeof high);
        if (rows) memcpy(rows + filled, &numbers, sizeof numbers);
        filled += count;
    }
    s->parent = parent;
    *listed = filled;
}
DISPATCHED(list_short_parents, (spans * s, size_t *listed, size_t wanted), (s, listed, wanted))

static size_t list_part_of_parent(spans *s, size_t filled, size_t wanted) {
    const size_t count = svs__min(s->counts[s->parent] - s->index, wanted - filled);
    const size_t stride = element_stride(s->element);
    const size_t index = s->index;
    char *first = s->firsts[s->parent];
    char **at = s->at + filled;
    if (!first) {
        memset((void *)at, 0, count * sizeof *at);
    } else if (s->scattered) {
        memcpy((void *)at, first + (index * sizeof *at), count * sizeof *at);
    } else {
        for (size_t i = 0; i < count; i++) at[i] = first + ((index + i) * stride);
    }
    for (size_t i = 0; s->rows && i < count; i++) s->rows[filled + i] = (uint32_t)(index + i);
    s->index += (uint32_t)count;
    if (s->index == s->counts[s->parent]) {
        s->parent++;
        s->index = 0;
    }
    return filled + count;
}

bool svs__next_elements(spans *s, batch *elements) {
    s->done = s->next;
    if (s->done == s->total) return false;
    const size_t count =
        (size_t)(s->total - s->done < BLOCK_ROWS ? s->total - s->done : BLOCK_ROWS);
    s->next += count;
    *elements =
        (batch){.type = s->element, .count = count, .path = svs__next_path(s->parents->path, 0)};
    if (s->joined) {
        elements->stride = s->element->size;
        elements->base = s->joined + (s->done * elements->stride);
        return true;
    }
    while (s->index == s->counts[s->parent]) {
        s->parent++;
        s->index = 0;
    }
    if (s->counts[s->parent] - s->index >= count && s->firsts[s->parent] && !s->scattered) {
        elements->stride = element_stride(s->element);
        elements->base = s->firsts[s->parent] + (s->index * elements->stride);
        elements->first_row = s->index;
        s->index += (uint32_t)count;
        return true;
    }
    for (size_t filled = 0; filled < count;) {
        if (s->index == 0 && !s->scattered) list_short_parents_fastest(s, &filled, count);
        if (filled < count) filled = list_part_of_parent(s, filled, count);
    }
    elements->at = s->at;
    elements->rows = s->rows;
    return true;
}

svs_status svs__blame_parent(batch_walker *w, const spans *s, svs_status status) {
    if (status == SVS_OK) return SVS_OK;
    uint64_t index = s->done + w->culprit;
    size_t parent = 0;
    while (parent + 1 < s->parents->count && index >= s->counts[parent]) {
        index -= s->counts[parent++];
    }
    w->culprit = parent;
    if (s->parents->type->kind == SVS_OPTIONAL) return status;
    return svs__in_element(status, (size_t)index, w->error);
}

void svs__array_part(const batch *b, size_t index, batch *part) {
    const svs_type *element = b->type->element;
    *part = svs__part_batch(b, element, b->type->data_offset + (index * element->size), index);
}

svs_status svs__nth_elements(batch_walker *w, spans *s, size_t index, batch *elements) {
    const size_t count = s->parents->count;
    if (!s->at) s->at = (char **)svs__scratch(w, count * sizeof *s->at);
    if (!s->rows) s->rows = svs__scratch(w, count * sizeof *s->rows);
    if (!s->at || !s->rows) return svs__no_memory(w->error);
    for (size_t i = 0; i < count; i++) {
        const sequence parent = svs__span_sequence(s, i);
        s->at[i] = s->firsts[i] ? svs__element(&parent, index).data : nullptr;
        s->rows[i] = (uint32_t)index;
    }
    *elements = (batch){.type = s->element,
                        .count = count,
                        .at = s->at,
                        .rows = s->rows,
                        .path = svs__next_path(s->parents->path, index),
                        .in_spine = s->parents->in_spine};
    return SVS_OK;
}

batch svs__row_range(const sequence *s, size_t first, size_t count, uint64_t path) {
    const svs_type *element = svs__concrete(s->container.type->element);
    batch rows = {.type = element, .count = count, .first_row = first, .path = path};
    if (s->addresses) {
        rows.at = (char *const *)s->addresses + first;
    } else {
        rows.stride = element_stride(element);
        rows.base = s->first + (first * rows.stride);
    }
    return rows;
}

batch svs__row_choice(const sequence *s, const uint32_t *rows, size_t count, uint64_t path,
                      char **at) {
    const svs_type *element = svs__concrete(s->container.type->element);
    const size_t stride = element_stride(element);
    for (size_t i = 0; i < count; i++) {
        at[i] = rows[i] == NO_ROW ? nullptr
                : s->addresses    ? s->addresses[rows[i]]
                                  : s->first + (rows[i] * stride);
    }
    return (batch){.type = element, .count = count, .at = at, .rows = rows, .path = path};
}
