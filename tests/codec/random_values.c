#include "random.h"

#include "base/memory.h"
#include "value/lifetime.h"

#include <stdlib.h>

svs_value empty_value(const svs_type *type) {
    const svs_value value = {.type = type, .data = calloc(1, type->size)};
    svs__construct(value);
    return value;
}

void value_destroy(svs_value value, const svs_allocator *allocator) {
    svs__destroy(value, allocator);
    free(value.data);
}

/// Values of one field follow one pattern, so that every form of column comes up.
static uint64_t random_bits(generator *g, uint64_t style, size_t row) {
    const uint64_t noise = random_next(&g->seed);
    switch (style % 8) {
    case 0: return noise;
    case 1: return style;
    case 2: return (noise % 100) - 50;
    case 3: return (row * 5) + (noise % 3) + (style >> 40);
    case 4: return (row / 40 * style) >> 20;
    case 5: return (noise % 9) << (style >> 59);
    case 6: return noise % 50 ? 0 : noise;
    default: return noise >> (style >> 58);
    }
}

static void fill_text(generator *g, svs_value blank, uint64_t style) {
    static char text[20000];
    const svs_type *type = blank.type;
    uint64_t seed = style % 2 ? random_next(&g->seed) : pick(g, 1 + (style >> 57));
    size_t size = random_below(&seed, type->limit ? type->limit + 1 : 20);
    if (!type->limit && g->elements_left > 200 && pick(g, 6) == 0) {
        size = pick(g, sizeof text);
        g->elements_left -= 200;
    }
    for (size_t i = 0; i < size; i++) {
        text[i] =
            (char)(type->kind == SVS_BYTES ? random_next(&seed) : 'a' + random_below(&seed, 26));
    }
    load_budget budget = svs__budget(nullptr);
    const svs_span span = type->nullable && pick(g, 5) == 0 ? (svs_span){} : (svs_span){text, size};
    ASSERT_OK(svs__write_text(blank, span, nullptr, &budget, &test_error));
    if (type->layout == SVS_INLINE && !type->count_size) {
        memset((char *)blank.data + size + 1, (int)pick(g, 256), type->limit - size);
    }
}

static size_t random_count(generator *g, const svs_type *type, unsigned depth) {
    if (type->kind == SVS_ARRAY) return type->limit;
    size_t count = pick(g, depth <= 1 && pick(g, 4) ? 1000 : pick(g, 30) ? 4 : 40);
    if (type->kind == SVS_OPTIONAL) count = pick(g, 3) > 0;
    if (type->limit) count = svs__min(count, type->limit);
    count = depth > 8 ? 0 : svs__min(count, g->elements_left);
    g->elements_left -= count;
    return count;
}

static void give_keys(generator *g, const sequence *s, size_t first, size_t end) {
    if (s->container.type->kind != SVS_MAP) return;
    for (size_t i = first; i < end; i++) {
        const svs_value key = svs__field(svs__element(s, i), svs__key_field(s->container.type));
        svs__store_bits(key.data, 4, g->names++ * UINT32_C(2654435761));
    }
}

static void fill_random(generator *g, svs_value blank, uint64_t style, size_t row, unsigned depth) {
    const svs_type *type = blank.type = svs__concrete(blank.type);
    load_budget budget = svs__budget(nullptr);
    const uint64_t bits = random_bits(g, style, row);
    const svs_field *chosen = type->field_count ? &type->fields[bits % type->field_count] : nullptr;
    if (svs__is_scalar(type->kind)) {
        svs__store_bits(blank.data, type->size, type->kind == SVS_BOOL ? bits & 1 : bits);
    } else if (svs__has_members(type->kind)) {
        const int64_t more = type->kind == SVS_FLAGS && pick(g, 2) ? type->fields[0].tag : 0;
        svs__store_bits(blank.data, type->size, (uint64_t)(chosen->tag | more));
    } else if (svs__is_text(type->kind)) {
        fill_text(g, blank, style);
    } else if (type->kind == SVS_STRUCT) {
        for (size_t i = 0; i < type->field_count; i++) {
            fill_random(g, svs__field(blank, &type->fields[i]), random_next(&style), row, depth);
        }
    } else if (type->kind == SVS_UNION) {
        svs_value payload;
        ASSERT_OK(svs__write_case(blank, chosen, &payload, &test_error));
        if (payload.type) fill_random(g, payload, random_next(&style), row, depth);
    } else {
        sequence s;
        ASSERT_OK(svs__write_sequence(blank, random_count(g, type, depth + 1), nullptr, &budget, &s,
                                      &test_error));
        for (size_t i = 0; i < s.count; i++)
            fill_random(g, svs__element(&s, i), style, i, depth + 1);
        give_keys(g, &s, 0, s.count);
        ASSERT_OK(svs__end_writing(&s, SVS_OK, &test_error));
    }
}

svs_value random_value(generator *g, const svs_type *type, size_t elements) {
    const svs_value value = empty_value(type);
    g->elements_left = elements;
    fill_random(g, value, random_next(&g->seed), 0, 0);
    return value;
}

// ---- Changes ------------------------------------------------------------------------------------

static void fill_edited(generator *g, svs_value from, svs_value blank, size_t rarity);

static void fill_edited_text(generator *g, svs_value from, svs_value blank) {
    svs_span text;
    load_budget budget = svs__budget(nullptr);
    ASSERT_OK(svs__read_text(from, &text, &test_error));
    const bool changes = text.size > 1000 && pick(g, 2);
    if (changes && pick(g, 3) == 0) text.size -= pick(g, 200);
    ASSERT_OK(svs__write_text(blank, text, nullptr, &budget, &test_error));
    ASSERT_OK(svs__read_text(blank, &text, &test_error));
    if (changes) ((char *)text.data)[pick(g, text.size)] = '!';
}

static void fill_edited_sequence(generator *g, svs_value from, svs_value blank, size_t rarity) {
    sequence old;
    sequence s;
    load_budget budget = svs__budget(nullptr);
    ASSERT_OK(svs__read_sequence(from, &old, &test_error));
    const bool resizes = old.count > 20 && !from.type->limit && pick(g, 2);
    const size_t dropped = resizes ? pick(g, pick(g, 4) ? 3 : old.count / 4) : 0;
    const size_t inserted = resizes ? pick(g, pick(g, 4) ? 3 : 40) : 0;
    const size_t drop_at = pick(g, old.count - dropped + 1);
    const size_t insert_at = pick(g, old.count - dropped + 1);
    ASSERT_OK(svs__write_sequence(blank, old.count - dropped + inserted, nullptr, &budget, &s,
                                  &test_error));
    for (size_t i = 0; i < s.count; i++) {
        const size_t kept = i < insert_at ? i : i - inserted;
        if ((i >= insert_at && i < insert_at + inserted) || pick(g, rarity) == 0) {
            fill_random(g, svs__element(&s, i), random_next(&g->seed), i, 3);
            give_keys(g, &s, i, i + 1);
        } else {
            fill_edited(g, svs__element(&old, kept < drop_at ? kept : kept + dropped),
                        svs__element(&s, i), rarity * 4);
        }
    }
    ASSERT_OK(svs__end_writing(&s, SVS_OK, &test_error));
    svs__end_reading(&old);
}

static void fill_edited(generator *g, svs_value from, svs_value blank, size_t rarity) {
    const svs_type *type = from.type = blank.type = svs__concrete(from.type);
    rarity = svs__min(rarity, 100000);
    if (type->kind == SVS_STRUCT) {
        for (size_t i = 0; i < type->field_count; i++) {
            const svs_field *field = &type->fields[i];
            if (field->type->kind != SVS_I32 && pick(g, rarity) == 0) {
                fill_random(g, svs__field(blank, field), random_next(&g->seed), 0, 3);
            } else {
                fill_edited(g, svs__field(from, field), svs__field(blank, field), rarity);
            }
        }
    } else if (type->kind == SVS_UNION) {
        const svs_field *chosen;
        ASSERT_OK(svs__read_case(from, &chosen, &from, &test_error));
        ASSERT_OK(svs__write_case(blank, chosen, &blank, &test_error));
        if (chosen->type) fill_edited(g, from, blank, rarity);
    } else if (svs__is_sequence(type->kind)) {
        fill_edited_sequence(g, from, blank, rarity);
    } else if (svs__is_text(type->kind)) {
        fill_edited_text(g, from, blank);
    } else {
        memcpy(blank.data, from.data, type->size);
    }
}

svs_value edited_value(generator *g, svs_value value, size_t rarity) {
    const svs_value edited = empty_value(value.type);
    g->elements_left = 100;
    fill_edited(g, value, edited, rarity);
    return edited;
}
