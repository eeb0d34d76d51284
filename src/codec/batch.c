#include "codec/batch.h"

#include "value/scalar.h"

enum { SCRATCH_PAGE_SIZE = 32 << 10 };

void svs__start_walk(batch_walker *w, const svs_allocator *allocator, load_budget *budget,
                     svs_error *error) {
    w->allocator = allocator;
    w->error = error;
    w->budget = budget;
    w->frames_left = (UINT64_C(3) * budget->limits.depth) + DEEPEST_TYPE;
    w->culprit = 0;
    w->rows_ahead = w->elements_ahead = (expected_memory){};
    w->first_page = (scratch_page){.end = w->first_bytes + sizeof w->first_bytes};
    w->scratch = (scratch_mark){&w->first_page, w->first_bytes};
    memset(w->member_guesses, 0, sizeof w->member_guesses);
}

void svs__end_walk(batch_walker *w) {
    while (w->first_page.next) {
        scratch_page *page = w->first_page.next;
        w->first_page.next = page->next;
        svs__release(w->allocator, page);
    }
}

void *svs__scratch(batch_walker *w, size_t size) {
    size = (size + 7) & ~(size_t)7;
    scratch_page *page = w->scratch.page;
    if (size > (size_t)(page->end - w->scratch.top)) {
        scratch_page *next = page->next;
        if (!next || size > (size_t)(next->end - (char *)(next + 1))) {
            const size_t room = svs__max(size, SCRATCH_PAGE_SIZE);
            next = svs__allocate(w->allocator, sizeof *next + room);
            if (!next) return nullptr;
            *next = (scratch_page){page->next, (char *)(next + 1) + room};
            page->next = next;
        }
        w->scratch = (scratch_mark){next, (char *)(next + 1)};
    }
    w->scratch.top += size;
    return w->scratch.top - size;
}

svs_value svs__batch_value(const batch *b, size_t i) {
    const bool parallel = b->type->kind == SVS_STRUCT && b->type->layout == SVS_PARALLEL;
    const size_t row = !parallel ? 0 : b->rows ? b->rows[i] : b->first_row + i;
    return (svs_value){b->type, svs__address(b, i), row};
}

size_t svs__short_text_room(const svs_type *type) {
    const bool plain = type->kind == SVS_STRING && type->layout == SVS_INLINE && !type->count_size;
    return plain && type->limit >= 15 && type->limit < 32 ? type->limit + 1 : 0;
}

svs_status svs__blame_row(batch_walker *w, const batch *rows, svs_status status) {
    if (status == SVS_OK) return SVS_OK;
    const size_t row = rows->rows ? rows->rows[w->culprit] : rows->first_row + w->culprit;
    return row == NO_ROW ? status : svs__in_element(status, row, w->error);
}

svs_status svs__field_batch(batch_walker *w, const batch *b, const svs_field *field, size_t step,
                            batch *part) {
    *part = svs__part_batch(b, field->type, field->offset, step);
    if (b->type->layout != SVS_PARALLEL) return SVS_OK;
    if (!b->at) {
        part->base = svs__field(svs__batch_value(b, 0), field).data;
        part->stride = field->type->size;
        return SVS_OK;
    }
    char **at = (char **)svs__scratch(w, b->count * sizeof *at);
    if (!at) return svs__no_memory(w->error);
    for (size_t i = 0; i < b->count; i++) {
        at[i] = b->at[i] ? svs__field(svs__batch_value(b, i), field).data : nullptr;
    }
    part->at = at;
    part->offset = 0;
    return SVS_OK;
}

const svs_field *svs__member_tagged(batch_walker *w, const svs_type *type, int64_t tag) {
    if ((uint64_t)tag < type->field_count && type->fields[tag].tag == tag)
        return &type->fields[tag];
    uint16_t *guess = &w->member_guesses[svs__next_path((uint64_t)tag, 0) >> 56];
    if (*guess < type->field_count && type->fields[*guess].tag == tag) return &type->fields[*guess];
    const svs_field *member = svs__field_tagged(type, tag);
    if (member) *guess = (uint16_t)(member - type->fields);
    return member;
}

// ---- Numbers ------------------------------------------------------------------------------------

[[gnu::always_inline]] static inline void gather_one(const char *from, size_t size, uint32_t *low,
                                                     uint32_t *high, size_t i) {
    const uint64_t bits = svs__load_bits(from, size);
    low[i] = (uint32_t)bits;
    if (size == 8) high[i] = svs__high_half(bits);
}

// Called with a constant `size`, so that each copy of the loops is a plain load and store.
[[gnu::always_inline]] static inline void
gather_sized(batch b, size_t offset, size_t size, uint32_t *restrict low, uint32_t *restrict high) {
    if (b.at) {
        offset += b.offset;
#pragma GCC unroll 4
        for (size_t i = 0; i < b.count; i++) gather_one(b.at[i] + offset, size, low, high, i);
    } else if (b.stride == size) {
        for (size_t i = 0; i < b.count; i++) {
            gather_one(b.base + offset + (i * size), size, low, high, i);
        }
    } else {
#pragma GCC unroll 4
        for (size_t i = 0; i < b.count; i++) {
            gather_one(b.base + offset + (i * b.stride), size, low, high, i);
        }
    }
}

void svs__gather(const batch *b, size_t offset, size_t size, bool is_signed, uint32_t *low,
                 uint32_t *high) {
    switch (size) {
    case 1: gather_sized(*b, offset, 1, low, high); break;
    case 2: gather_sized(*b, offset, 2, low, high); break;
    case 4: gather_sized(*b, offset, 4, low, high); return;
    default: gather_sized(*b, offset, 8, low, high); return;
    }
    if (!is_signed) return;
    const uint32_t sign = size == 1 ? 0x80 : 0x8000;
    for (size_t i = 0, count = b->count; i < count; i++) low[i] = (low[i] ^ sign) - sign;
}

[[gnu::always_inline]] static inline void scatter_one(char *to, size_t size, const uint32_t *low,
                                                      const uint32_t *high, size_t i) {
    svs__store_bits(to, size, size == 8 ? svs__join_halves(low[i], high[i]) : low[i]);
}

[[gnu::always_inline]] static inline void scatter_sized(batch b, size_t offset, size_t size,
                                                        const uint32_t *restrict low,
                                                        const uint32_t *restrict high) {
    if (b.at) {
        uint64_t unwanted;
        const uintptr_t nowhere = (uintptr_t)&unwanted;
        offset += b.offset;
#pragma GCC unroll 4
        for (size_t i = 0; i < b.count; i++) {
            // No branch, since which rows a patch replaced cannot be predicted.
            const uintptr_t wanted = 0 - (uintptr_t)(b.at[i] != nullptr);
            const uintptr_t to = (uintptr_t)b.at[i] + (offset & wanted) + (nowhere & ~wanted);
            scatter_one((char *)to, size, low, high, i); // NOLINT(performance-no-int-to-ptr)
        }
    } else if (b.stride == size) {
        for (size_t i = 0; i < b.count; i++) {
            scatter_one(b.base + offset + (i * size), size, low, high, i);
        }
    } else {
#pragma GCC unroll 4
        for (size_t i = 0; i < b.count; i++) {
            scatter_one(b.base + offset + (i * b.stride), size, low, high, i);
        }
    }
}

void svs__scatter(const batch *b, size_t offset, size_t size, const uint32_t *low,
                  const uint32_t *high) {
    switch (size) {
    case 1: scatter_sized(*b, offset, 1, low, high); break;
    case 2: scatter_sized(*b, offset, 2, low, high); break;
    case 4: scatter_sized(*b, offset, 4, low, high); break;
    default: scatter_sized(*b, offset, 8, low, high);
    }
}

size_t svs__find_unnamed(batch_walker *w, const svs_type *type, size_t count) {
    uint64_t single_bits = 0;
    for (size_t i = 0; type->kind == SVS_FLAGS && i < type->field_count; i++) {
        const uint64_t bits = (uint64_t)type->fields[i].tag;
        if (!(bits & (bits - 1))) single_bits |= bits;
    }
    for (size_t i = 0; i < count; i++) {
        const int64_t tag = svs__tag_at(w, type, i);
        const bool surely_named = type->kind == SVS_FLAGS
                                      ? !((uint64_t)tag & ~single_bits)
                                      : svs__member_tagged(w, type, tag) != nullptr;
        if (!surely_named && svs__check_tag(type, tag, nullptr) != SVS_OK) return i;
    }
    return count;
}

// ---- Text ---------------------------------------------------------------------------------------

/// False if the type is neither a short `char[N]` nor foreign, or if a value is unusual in any way.
static bool gather_common_text(batch b, text_column *restrict texts) {
    const size_t room = svs__short_text_room(b.type);
    const size_t offset = b.type->data_offset;
    const svs_hooks *hooks = b.type->layout == SVS_FOREIGN ? b.type->hooks : nullptr;
    bool usual = room || hooks;
    for (size_t i = 0; i < (room ? b.count : 0); i++) {
        texts->data[i] = svs__address(&b, i) + offset;
        texts->sizes[i] = (uint32_t)svs__short_text_size(texts->data[i], room);
        usual &= texts->sizes[i] < room;
    }
    for (size_t i = 0; i < (hooks ? b.count : 0); i++) {
        const char *container = svs__address(&b, i);
        const size_t size = hooks->count(container);
        texts->data[i] = size ? hooks->read(container) : "";
        texts->sizes[i] = (uint32_t)size;
        usual &= size < INT32_MAX && texts->data[i];
    }
    return usual;
}

svs_status svs__gather_text(batch_walker *w, const batch *b) {
    if (gather_common_text(*b, &w->texts)) return SVS_OK;
    for (size_t i = 0; i < b->count; i++) {
        svs_span text;
        TRY(svs__blame(w, i, svs__read_text(svs__batch_value(b, i), &text, w->error)));
        if (text.size >= INT32_MAX) {
            return svs__blame(w, i, svs_fail(w->error, SVS_TOO_LARGE, "is 2 GiB or longer"));
        }
        w->texts.data[i] = text.data;
        w->texts.sizes[i] = (uint32_t)text.size;
    }
    return SVS_OK;
}

// ---- Unions -------------------------------------------------------------------------------------

svs_status svs__start_cases(batch_walker *w, size_t count, case_groups *groups) {
    char **pointers = (char **)svs__scratch(w, 2 * count * sizeof *pointers);
    uint32_t *numbers = svs__scratch(w, ((2 * count) + BLOCK_SLACK) * sizeof *numbers);
    if (!pointers || !numbers) return svs__no_memory(w->error);
    *groups = (case_groups){
        .payloads = pointers, .at = pointers + count, .members = numbers, .cases = numbers + count};
    return SVS_OK;
}

svs_status svs__gather_cases(batch_walker *w, const batch *b, case_groups *groups) {
    TRY(svs__start_cases(w, b->count, groups));
    const svs_type *type = b->type;
    const bool plain = type->layout != SVS_FOREIGN && type->count_size <= 4;
    if (plain) svs__gather(b, type->count_offset, type->count_size, true, groups->cases, nullptr);
    for (size_t i = 0; i < b->count; i++) {
        // Mostly a tag is its case's index.
        const uint32_t tag = plain ? groups->cases[i] : NO_ROW;
        if (tag < type->field_count && type->fields[tag].tag == tag) {
            groups->payloads[i] = svs__address(b, i) + type->fields[tag].offset;
            continue;
        }
        const svs_field *chosen;
        svs_value payload;
        TRY(svs__blame(w, i, svs__read_case(svs__batch_value(b, i), &chosen, &payload, w->error)));
        groups->cases[i] = (uint32_t)(chosen - b->type->fields);
        groups->payloads[i] = payload.data;
    }
    return SVS_OK;
}

bool svs__next_case(const batch *b, const svs_type *stored, case_groups *groups, batch *payloads) {
    while (groups->next_case != UINT32_MAX) {
        const uint32_t chosen = groups->next_case;
        uint32_t next = UINT32_MAX;
        size_t count = 0;
        for (uint32_t i = 0; i < b->count; i++) {
            const uint32_t held = groups->cases[i];
            groups->members[count] = i;
            count += held == chosen;
            next = held > chosen && held < next ? held : next;
        }
        groups->next_case = next;
        if (count == 0 || !stored->fields[chosen].type) continue;
        for (size_t i = 0; i < count; i++) groups->at[i] = groups->payloads[groups->members[i]];
        groups->chosen = chosen;
        *payloads = (batch){.count = count,
                            .at = groups->at,
                            .path = svs__next_path(b->path, chosen),
                            .in_spine = b->in_spine};
        return true;
    }
    return false;
}

svs_status svs__blame_case(batch_walker *w, const case_groups *groups, const svs_field *chosen,
                           svs_status status) {
    if (status == SVS_OK) return SVS_OK;
    w->culprit = groups->members[w->culprit];
    return svs__in_field(status, chosen->name, w->error);
}
