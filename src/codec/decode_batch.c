#include "codec/decoder.h"

#include "schema/match.h"

[[gnu::noinline]] svs_status svs__skip_batch(chunk_decoder *d, const svs_type *stored,
                                             const batch *b) {
    static char *const nowhere[BLOCK_ROWS] = {};
    stored = svs__concrete(stored);
    const batch unwanted = {
        .type = stored, .count = b->count, .at = nowhere, .in_spine = b->in_spine};
    return svs__decode_batch(d, stored, &unwanted);
}

static bool any_is_wanted(const batch *b) {
    for (size_t i = 0; i < b->count; i++) {
        if (svs__address(b, i)) return true;
    }
    return false;
}

/// Whether the column holds only what a number of `size` bytes, or a bool, can.
static bool column_fits(const uint32_t *values, size_t count, svs_kind kind, size_t size) {
    const unsigned bits = kind == SVS_BOOL ? 1 : 8 * (unsigned)size;
    const uint32_t bias = svs__is_signed(kind) ? UINT32_C(1) << (bits - 1) : 0;
    uint32_t all = 0;
    for (size_t i = 0; i < count; i++) all |= values[i] + bias;
    return all >> bits == 0;
}

[[gnu::noinline]] static svs_status decode_numbers(chunk_decoder *d, const svs_type *stored,
                                                   const batch *b) {
    batch_walker *w = &d->walker;
    if (b->count == BLOCK_ROWS) svs__fetch_ahead(w, 1);
    if (!svs__read_column(d->reader, w->low, b->count) ||
        (stored->size == 8 && !svs__read_column(d->reader, w->high, b->count)) ||
        (stored->size < 4 &&
         !column_fits(w->low, b->count, svs__number_kind(stored), stored->size))) {
        return svs__bad_chunk(w->error);
    }
    if (svs__has_members(stored->kind) && svs__find_unnamed(w, stored, b->count) < b->count) {
        return svs__bad_chunk(w->error);
    }
    if (stored != b->type) TRY(svs__adapt_numbers(d, stored, b));
    svs__scatter(b, 0, b->type->size, w->low, w->high);
    return SVS_OK;
}

/// Takes the form of a stream off the reader, if that comes next.
static bool starts_stream(byte_reader *reader) {
    if (!reader->left || *reader->next != svs__zigzag(FORM_STREAM)) return false;
    (void)svs__read_byte(reader);
    return true;
}

static svs_status fill_foreign_texts(batch_walker *w, batch b) {
    for (size_t i = 0; i < b.count; i++) {
        char *container = svs__address(&b, i);
        if (!container) continue;
        const size_t size = w->texts.sizes[i];
        TRY(svs__blame(w, i, svs__charge_bytes(w->budget, size, w->error)));
        char *to = b.type->hooks->write(container, size);
        if (!to && size) return svs__blame(w, i, svs__no_memory(w->error));
        svs__copy_text(to, w->texts.data[i], size);
    }
    return SVS_OK;
}

[[gnu::noinline]] static svs_status decode_texts(chunk_decoder *d, const svs_type *stored,
                                                 const batch *b) {
    batch_walker *w = &d->walker;
    if (b->in_spine && starts_stream(d->reader)) return svs__decode_text_stream(d, b);
    bool has_zero;
    TRY(svs__read_texts(w, d->reader, d->dictionary, stored, b->count, &has_zero));
    const batch rows = *b;
    if (rows.type->layout == SVS_FOREIGN && !rows.type->limit && !rows.type->hooks->end_write) {
        return fill_foreign_texts(w, rows);
    }
    const ptrdiff_t room = has_zero ? 0 : (ptrdiff_t)svs__short_text_room(rows.type);
    const size_t offset = rows.type->data_offset;
    const char *end = (const char *)d->reader->next + d->reader->left;
    for (size_t i = 0; i < rows.count; i++) {
        char *to = svs__address(&rows, i);
        const char *text = w->texts.data[i];
        const uint32_t size = w->texts.sizes[i];
        if (!to) continue;
        if ((int64_t)size < room && text && end - text >= room) {
            const text_lanes head = svs__load_prefix(text, (ptrdiff_t)size);
            const text_lanes tail = svs__load_prefix(text + room - 16, (ptrdiff_t)size - room + 16);
            memcpy(to + offset, &head, sizeof head);
            memcpy(to + offset + room - 16, &tail, sizeof tail);
        } else {
            TRY(svs__blame(w, i,
                           svs__write_text((svs_value){rows.type, to, 0}, (svs_span){text, size},
                                           d->f->allocator, w->budget, w->error)));
        }
    }
    return SVS_OK;
}

static svs_status decode_struct(chunk_decoder *d, const svs_type *stored, const batch *b,
                                walk_level *level) {
    batch *part = &level->part;
    const field_plan *plan = nullptr;
    if (stored != b->type) TRY(svs__plan_fields(d, stored, b->type, &plan));
    if (stored->field_count == 0 && !svs__read(d->reader, 1))
        return svs__bad_chunk(d->walker.error);
    for (size_t i = 0; i < stored->field_count; i++) {
        const svs_field *field = &stored->fields[i];
        const svs_field *target = plan ? plan->targets[i] : field;
        if (!target) {
            TRY(svs__in_field(svs__skip_batch(d, field->type, b), field->name, d->walker.error));
            continue;
        }
        TRY(svs__field_batch(&d->walker, b, target, i, part));
        const svs_status status =
            svs__decode_batch(d, plan ? svs__concrete(field->type) : part->type, part);
        if (status != SVS_OK) return svs__in_field(status, target->name, d->walker.error);
    }
    return plan ? svs__fill_new_fields(d, plan, b) : SVS_OK;
}

// ---- Unions -------------------------------------------------------------------------------------

/// Sets `*payload` to where the stored payload goes, if there is one.
static svs_status choose_case(chunk_decoder *d, svs_value blank, const svs_field *stored,
                              const svs_field *target, char **payload) {
    svs_error *error = d->walker.error;
    if (!target) return svs__refuse_member(blank.type, stored->name, error);
    if (stored->type && !target->type && !d->f->subset) {
        return svs_fail(error, SVS_MISMATCH,
                        "the case \"%s\" held a value and now holds nothing, so the value would be "
                        "lost; convert it in a migration",
                        target->name);
    }
    svs_value held;
    TRY(svs__write_case(blank, target, &held, error));
    if (!target->type) return SVS_OK;
    *payload = held.data;
    return stored->type ? SVS_OK
                        : svs__in_field(svs__fill_initial(d->f, target, held), target->name, error);
}

[[gnu::noinline]] static svs_status read_cases(chunk_decoder *d, const svs_type *stored,
                                               const batch *b, const field_plan *plan,
                                               case_groups *groups) {
    batch_walker *w = &d->walker;
    const bool plain = !plan && !(svs__traits(stored) & TYPE_HAS_FOREIGN);
    if (!svs__read_column(d->reader, groups->cases, b->count)) return svs__bad_chunk(w->error);
    for (size_t i = 0; i < b->count; i++) {
        const uint32_t index = groups->cases[i];
        if (index >= stored->field_count) return svs__bad_chunk(w->error);
        const svs_value blank = {.type = b->type, .data = svs__address(b, i)};
        const svs_field *old = &stored->fields[index];
        groups->payloads[i] = nullptr;
        if (!blank.data) continue;
        if (plain) {
            char *data = blank.data;
            svs__store_bits(data + stored->count_offset, stored->count_size, (uint64_t)old->tag);
            groups->payloads[i] = data + old->offset;
            continue;
        }
        TRY(svs__blame(
            w, i,
            choose_case(d, blank, old, plan ? plan->targets[index] : old, &groups->payloads[i])));
    }
    return SVS_OK;
}

static svs_status decode_unions(chunk_decoder *d, const svs_type *stored, const batch *b,
                                walk_level *level) {
    batch *payloads = &level->part;
    batch_walker *w = &d->walker;
    const field_plan *plan = nullptr;
    if (stored != b->type) TRY(svs__plan_fields(d, stored, b->type, &plan));
    case_groups *groups = &level->groups;
    TRY(svs__start_cases(w, b->count, groups));
    TRY(read_cases(d, stored, b, plan, groups));
    while (svs__next_case(b, stored, groups, payloads)) {
        const svs_field *old = &stored->fields[groups->chosen];
        const svs_field *target = plan ? plan->targets[groups->chosen] : old;
        if (!target || !target->type) target = old;
        payloads->type = svs__concrete(target->type);
        TRY(svs__blame_case(w, groups, target,
                            svs__decode_batch(d, svs__concrete(old->type), payloads)));
    }
    return SVS_OK;
}

// ---- Sequences ----------------------------------------------------------------------------------

/// Fills `s->counts`. Outside the spine, `*form` is left alone.
[[gnu::noinline]] static bool read_counts(byte_reader *reader, const svs_type *stored, spans *s,
                                          int64_t *form) {
    const batch *b = s->parents;
    uint32_t *counts = s->counts;
    if (b->in_spine && !svs__is_unrolled(stored)) {
        *form = svs__unzigzag(svs__read_varint(reader));
        const uint64_t count = *form == FORM_STREAM ? svs__read_varint(reader)
                               : *form < 0          ? (uint64_t)(FORM_ONE_BY_ONE - *form)
                                                    : (uint64_t)*form;
        if (reader->failed || count >= INT32_MAX) return false;
        counts[0] = (uint32_t)count;
        if (stored->kind == SVS_ARRAY) return count == stored->limit;
    } else if (stored->kind == SVS_ARRAY) {
        for (size_t i = 0; i < b->count; i++) counts[i] = (uint32_t)stored->limit;
        return stored->limit < INT32_MAX;
    } else if (!svs__read_column(reader, counts, b->count)) {
        return false;
    }
    uint32_t all = 0;
    for (size_t i = 0; i < b->count; i++) all |= counts[i];
    return all <= (stored->kind == SVS_OPTIONAL ? 1 : INT32_MAX);
}

static svs_status decode_each_index(chunk_decoder *d, const svs_type *stored, walk_level *level) {
    batch *elements = &level->part;
    spans *s = &level->spans;
    for (size_t i = 0; i < s->counts[0]; i++) {
        TRY(svs__nth_elements(&d->walker, s, i, elements));
        const svs_status status = svs__decode_batch(d, svs__concrete(stored->element), elements);
        if (status == SVS_OK) continue;
        return stored->kind == SVS_OPTIONAL ? status : svs__in_element(status, i, d->walker.error);
    }
    return SVS_OK;
}

static svs_status decode_elements(chunk_decoder *d, const svs_type *stored, walk_level *level) {
    batch *elements = &level->part;
    spans *s = &level->spans;
    const svs_type *element = svs__concrete(stored->element);
    TRY(svs__start_elements(&d->walker, s, false));
    while (svs__next_elements(s, elements)) {
        TRY(svs__blame_parent(&d->walker, s, svs__decode_batch(d, element, elements)));
    }
    return SVS_OK;
}

/// What decode_sequences does, more quickly, for vectors and the like.
static svs_status decode_short_arrays(chunk_decoder *d, const svs_type *stored, const batch *b,
                                      walk_level *level) {
    batch *part = &level->part;
    batch_walker *w = &d->walker;
    size_t wanted = b->count;
    for (size_t i = 0; i < (b->at ? b->count : 0); i++) wanted -= !b->at[i];
    TRY(svs__charge_elements(w->budget, wanted * stored->limit, 0, w->error));
    for (size_t i = 0; i < stored->limit; i++) {
        svs__array_part(b, i, part);
        const svs_status status = svs__decode_batch(d, svs__concrete(stored->element), part);
        if (status != SVS_OK) return svs__in_element(status, i, w->error);
    }
    return SVS_OK;
}

static svs_status decode_sequences(chunk_decoder *d, const svs_type *stored, const batch *b,
                                   walk_level *level) {
    if (svs__is_unrolled(stored) && b->type->kind == SVS_ARRAY && b->type->limit == stored->limit &&
        b->type->layout == SVS_INLINE) {
        return decode_short_arrays(d, stored, b, level);
    }
    batch_walker *w = &d->walker;
    spans *s = &level->spans;
    TRY(svs__start_spans(w, b, s));
    int64_t form = 0;
    const size_t left = d->reader->left;
    if (!read_counts(d->reader, stored, s, &form)) return svs__bad_chunk(w->error);
    svs__add_up_counts(s);
    // Each batch of elements takes at least a byte.
    const uint64_t bytes = d->reader->left + (form == FORM_STREAM ? d->older_bytes_left : 0);
    if (s->total > bytes * BLOCK_ROWS) return svs__bad_chunk(w->error);
    const bool nests = s->total > 0 && stored->kind != SVS_ARRAY;
    if (nests) TRY(svs__enter(w->budget, w->error));
    s->as_stored = stored == b->type;
    // A stream with no older version fills its rows in order.
    s->dirty = form == FORM_STREAM && b->type->count_size && d->reader->left && !*d->reader->next;
    svs_status status = svs__write_spans(w, d->f, s);
    if (status == SVS_OK) {
        status = form == FORM_STREAM ? svs__decode_row_stream(d, stored, s, left - 1)
                 : form < 0 || svs__is_unrolled(stored) ? decode_each_index(d, stored, level)
                                                        : decode_elements(d, stored, level);
    }
    if (nests) svs__leave(w->budget);
    return svs__end_writing_spans(w, d->f, s, status);
}

svs_status svs__decode_batch(chunk_decoder *d, const svs_type *stored, const batch *b) {
    batch_walker *w = &d->walker;
    if (stored != b->type && !any_is_wanted(b)) return svs__skip_batch(d, stored, b);
    const bool direct = stored == b->type || svs__decodes_directly(stored, b->type);
    const svs_kind kind = stored->kind;
    if (direct && (svs__is_scalar(kind) || svs__has_members(kind))) {
        return decode_numbers(d, stored, b);
    }
    walk_level *level;
    TRY(svs__descend(w, &level));
    const svs_status status = !direct              ? svs__decode_and_convert(d, stored, b)
                              : svs__is_text(kind) ? decode_texts(d, stored, b)
                              : kind == SVS_STRUCT ? decode_struct(d, stored, b, level)
                              : kind == SVS_UNION  ? decode_unions(d, stored, b, level)
                                                   : decode_sequences(d, stored, b, level);
    return svs__ascend(w, level, status);
}
