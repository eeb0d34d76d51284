// Decoding what was stored with another type. The common changes cost a step for each column.
#include "codec/decoder.h"

#include "schema/match.h"
#include "value/scalar.h"

static svs_status match_plan(chunk_decoder *d, field_plan *plan) {
    const svs_type *stored = plan->pair[0];
    const svs_type *today = plan->pair[1];
    const filling *f = d->f;
    TRY(stored->kind == SVS_STRUCT
            ? svs__match_fields(stored, today, f->subset, f->scratch, plan->targets, f->error)
            : svs__match_members(stored, today, f->scratch, plan->targets, f->error));
    plan->same_tags = stored->kind == today->kind && stored->size == today->size;
    for (size_t i = 0; i < stored->field_count; i++) {
        const svs_field *target = plan->targets[i];
        if (target) plan->is_stored[target - today->fields] = true;
        plan->same_tags &= target && target->tag == stored->fields[i].tag;
    }
    return SVS_OK;
}

svs_status svs__plan_fields(chunk_decoder *d, const svs_type *stored, const svs_type *today,
                            const field_plan **plan) {
    const svs_type *pair[2] = {stored, today};
    const map_entry *known = svs__map_find(&d->plans, (const void *)pair, sizeof pair);
    if (known) {
        *plan = known->pointer;
        return SVS_OK;
    }
    const size_t size = sizeof(field_plan) + (stored->field_count * sizeof(svs_field *));
    field_plan *made = svs__allocate_zeroed(d->f->scratch, 1, size + today->field_count);
    if (!made) return svs__no_memory(d->f->error);
    *made = (field_plan){.pair = {stored, today}, .is_stored = (bool *)made + size};
    bool added;
    map_entry *entry = svs__map_insert(&d->plans, (const void *)made->pair, sizeof pair, &added);
    if (!entry) {
        svs__release(d->f->scratch, made);
        return svs__no_memory(d->f->error);
    }
    *plan = entry->pointer = made;
    return match_plan(d, made);
}

void svs__free_plans(chunk_decoder *d) {
    for (size_t i = 0; i < d->plans.capacity; i++) {
        if (d->plans.entries[i].key) svs__release(d->f->scratch, d->plans.entries[i].pointer);
    }
    svs__map_free(&d->plans);
}

// ---- Any pair of types --------------------------------------------------------------------------

bool svs__decodes_directly(const svs_type *stored, const svs_type *today) {
    // The union behind `any` matches another by value, not by the names of its cases.
    const svs_type *any = svs__concrete(svs_basic_type(SVS_ANY));
    if (stored == any || today == any) return false;
    switch (svs__match(stored, today)) {
    case MATCH_NUMBER: return svs__number_widens(stored->kind, today->kind);
    case MATCH_TEXT:
    case MATCH_MEMBERS:
    case MATCH_FIELDS:
    case MATCH_CASES:
    case MATCH_ELEMENTS: return true;
    default: return false;
    }
}

/// Conversion knows an `any` by its kind, which batches have replaced by the concrete union.
static svs_value as_described(svs_value value) {
    const svs_type *any = svs_basic_type(SVS_ANY);
    if (value.type == svs__concrete(any)) value.type = any;
    return value;
}

static svs_status decode_as_stored(chunk_decoder *d, const batch *b) {
    filling *f = d->f;
    filling temporary = *f;
    temporary.allocator = svs_arena_allocator(d->temporaries);
    d->f = &temporary;
    d->walker.budget = &d->temporary_budget;
    d->temporary_budget.depth = f->budget.depth;
    const svs_status status = svs__decode_batch(d, b->type, b);
    d->f = f;
    d->walker.budget = &f->budget;
    return status;
}

svs_status svs__decode_and_convert(chunk_decoder *d, const svs_type *stored, const batch *b) {
    batch_walker *w = &d->walker;
    if (!d->temporaries) d->temporaries = svs_arena_create(w->allocator);
    char **at = (char **)svs__scratch(w, b->count * sizeof *at);
    if (!at || !d->temporaries) return svs__no_memory(w->error);
    svs_arena_reset(d->temporaries);
    TRY(svs__charge_bytes(&d->temporary_budget, (uint64_t)stored->size * b->count, w->error));
    char *block = svs__allocate_zeroed(svs_arena_allocator(d->temporaries), b->count, stored->size);
    if (!block) return svs__no_memory(w->error);
    for (size_t i = 0; i < b->count; i++) {
        at[i] = svs__address(b, i) ? block + (i * stored->size) : nullptr;
    }
    const batch old = {.type = stored, .count = b->count, .at = at, .in_spine = b->in_spine};
    TRY(decode_as_stored(d, &old));
    for (size_t i = 0; i < b->count; i++) {
        if (!at[i]) continue;
        const svs_value from = as_described(svs__batch_value(&old, i));
        TRY(svs__blame(w, i, svs__convert(d->f, from, as_described(svs__batch_value(b, i)))));
    }
    return SVS_OK;
}

// ---- Numbers, enums and flags -------------------------------------------------------------------

static void set_row(batch_walker *w, size_t i, uint64_t bits) {
    w->low[i] = (uint32_t)bits;
    w->high[i] = svs__high_half(bits);
}

/// `from` has at most 32 bits, and each of its values fits `to`.
static void widen_numbers(batch_walker *w, svs_kind from, svs_kind to, size_t count) {
    const bool is_signed = svs__is_signed(from);
    if (svs__is_integer(to)) {
        for (size_t i = 0; i < count; i++) w->high[i] = is_signed ? 0 : w->low[i] >> 31;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        float single;
        memcpy(&single, &w->low[i], sizeof single);
        const double number = from == SVS_F32 ? (double)single
                              : is_signed     ? (double)(int32_t)w->low[i]
                                              : (double)w->low[i];
        single = (float)number;
        set_row(w, i, to == SVS_F32 ? svs__load32(&single) : svs__load64(&number));
    }
}

static svs_status todays_tag(batch_walker *w, const field_plan *plan, int64_t tag, int64_t *today) {
    const svs_type *stored = plan->pair[0];
    const bool is_flags = stored->kind == SVS_FLAGS;
    flag_cursor cursor = {};
    *today = 0;
    for (const svs_field *member = is_flags ? svs__next_flag(stored, tag, &cursor)
                                            : svs__member_tagged(w, stored, tag);
         member; member = is_flags ? svs__next_flag(stored, tag, &cursor) : nullptr) {
        const svs_field *target = plan->targets[member - stored->fields];
        if (!target) return svs__refuse_member(plan->pair[1], member->name, w->error);
        *today |= target->tag;
    }
    return SVS_OK;
}

svs_status svs__adapt_numbers(chunk_decoder *d, const svs_type *stored, const batch *b) {
    batch_walker *w = &d->walker;
    if (svs__is_scalar(stored->kind)) {
        if (stored->kind != b->type->kind) widen_numbers(w, stored->kind, b->type->kind, b->count);
        return SVS_OK;
    }
    const field_plan *plan;
    TRY(svs__plan_fields(d, stored, b->type, &plan));
    for (size_t i = 0; !plan->same_tags && i < b->count; i++) {
        if (!svs__address(b, i)) continue;
        int64_t tag;
        TRY(svs__blame(w, i, todays_tag(w, plan, svs__tag_at(w, stored, i), &tag)));
        set_row(w, i, (uint64_t)tag);
    }
    return SVS_OK;
}

// ---- New fields ---------------------------------------------------------------------------------

/// Reads the field's `initial` once, and copies it to the other rows.
static svs_status fill_new_field(chunk_decoder *d, const svs_field *field, const batch *b) {
    const svs_type *type = field->type;
    const bool gapless = svs__traits(type) & TYPE_IS_GAPLESS;
    svs_value first = {};
    for (size_t i = 0; i < b->count; i++) {
        const svs_value blank = {.type = type, .data = svs__address(b, i)};
        if (!blank.data) continue;
        if (first.data && gapless && (type->size == 4 || type->size == 1)) {
            svs__store_bits(blank.data, type->size, svs__load_bits(first.data, type->size));
        } else if (first.data && gapless) {
            memcpy(blank.data, first.data, type->size);
        } else if (first.data && field->initial) {
            TRY(svs__blame(&d->walker, i, svs__convert(d->f, first, blank)));
        } else {
            TRY(svs__blame(&d->walker, i, svs__fill_initial(d->f, field, blank)));
            first = blank;
        }
    }
    return SVS_OK;
}

svs_status svs__fill_new_fields(chunk_decoder *d, const field_plan *plan, const batch *b) {
    for (size_t i = 0; i < b->type->field_count; i++) {
        if (plan->is_stored[i]) continue;
        const svs_field *field = &b->type->fields[i];
        batch part;
        TRY(svs__field_batch(&d->walker, b, field, i, &part));
        TRY(svs__in_field(fill_new_field(d, field, &part), field->name, d->walker.error));
    }
    return SVS_OK;
}
