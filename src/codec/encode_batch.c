#include "codec/encoder.h"

#include "value/scalar.h"

enum {
    SHORTEST_STREAM_TEXT = 4096,
    SHORTEST_STREAM_OF_PLAIN_ROWS = 64,
    MOST_ONE_BY_ONE = 8,
    DEEPEST_ONE_BY_ONE = 3,
};

/// What the value layer calls a mismatch is, in a game's own memory, a mistake of the game's.
static svs_status refuse_to_save(svs_status status, svs_error *error) {
    if (status != SVS_MISMATCH) return status;
    if (error) error->status = SVS_MISUSE;
    return svs__add_cause(SVS_MISUSE, error, ", so it could not be loaded again");
}

svs_status svs__check_saved_keys(chunk_encoder *e, const sequence *s) {
    if (s->container.type->kind != SVS_MAP || s->count < 2) return SVS_OK;
    return refuse_to_save(svs__check_keys(s, e->walker.allocator, e->walker.error),
                          e->walker.error);
}

static void write_signed(chunk_encoder *e, int64_t number) {
    svs__write_varint(e->writer, svs__zigzag(number));
}

[[gnu::noinline]] static svs_status encode_numbers(chunk_encoder *e, const batch *b) {
    batch_walker *w = &e->walker;
    const svs_type *type = b->type;
    if (b->count == 1 && type->size == 4 && svs__is_scalar(type->kind)) {
        write_signed(e, (int32_t)svs__load32(svs__address(b, 0))); // A column of one is just that.
        return SVS_OK;
    }
    if (b->count == BLOCK_ROWS) svs__fetch_ahead(w, 1);
    svs__gather(b, 0, type->size, svs__is_signed(svs__number_kind(type)), w->low, w->high);
    if (type->kind == SVS_BOOL) {
        for (size_t i = 0, count = b->count; i < count; i++) w->low[i] = w->low[i] != 0;
    }
    const size_t unnamed =
        svs__has_members(type->kind) ? svs__find_unnamed(w, type, b->count) : b->count;
    if (unnamed < b->count) {
        const svs_status status = svs__check_tag(type, svs__tag_at(w, type, unnamed), w->error);
        return svs__blame(w, unnamed, refuse_to_save(status, w->error));
    }
    svs__write_column(e->writer, w->low, b->count);
    if (type->size == 8) svs__write_column(e->writer, w->high, b->count);
    return SVS_OK;
}

[[gnu::noinline]] static svs_status encode_texts(chunk_encoder *e, const batch *b) {
    batch_walker *w = &e->walker;
    const text_column *texts = &w->texts;
    TRY(svs__gather_text(w, b));
    if (b->in_spine && texts->sizes[0] >= SHORTEST_STREAM_TEXT && e->streams_left) {
        const sequence rows = svs__text_rows((svs_span){texts->data[0], texts->sizes[0]});
        write_signed(e, FORM_STREAM);
        return svs__encode_stream(e, svs__batch_value(b, 0), &rows, b->path);
    }
    if (b->type->layout != SVS_INLINE) {
        uint64_t total = 0;
        for (size_t i = 0; i < b->count; i++) total += texts->sizes[i];
        TRY(svs__charge_bytes(w->budget, total, w->error));
    }
    return svs__write_texts(w, e->writer, e->texts, b);
}

static svs_status encode_struct(chunk_encoder *e, const batch *b, walk_level *level) {
    batch *part = &level->part;
    // Every batch takes at least a byte, so a reader can refuse a count that its bytes cannot hold.
    if (b->type->field_count == 0) svs__write_byte(e->writer, 0);
    for (size_t i = 0; i < b->type->field_count; i++) {
        const svs_field *field = &b->type->fields[i];
        TRY(svs__field_batch(&e->walker, b, field, i, part));
        const svs_status status = svs__encode_batch(e, part);
        if (status != SVS_OK) return svs__in_field(status, field->name, e->walker.error);
    }
    return SVS_OK;
}

static svs_status encode_unions(chunk_encoder *e, const batch *b, walk_level *level) {
    batch *payloads = &level->part;
    batch_walker *w = &e->walker;
    case_groups *groups = &level->groups;
    TRY(svs__gather_cases(w, b, groups));
    svs__write_column(e->writer, groups->cases, b->count);
    while (svs__next_case(b, b->type, groups, payloads)) {
        const svs_field *chosen = &b->type->fields[groups->chosen];
        payloads->type = svs__concrete(chosen->type);
        TRY(svs__blame_case(w, groups, chosen, svs__encode_batch(e, payloads)));
    }
    return SVS_OK;
}

// ---- Sequences ----------------------------------------------------------------------------------

static svs_status encode_each_index(chunk_encoder *e, walk_level *level, size_t count) {
    batch *elements = &level->part;
    spans *s = &level->spans;
    const bool named = s->parents->type->kind != SVS_OPTIONAL;
    for (size_t i = 0; i < count; i++) {
        TRY(svs__nth_elements(&e->walker, s, i, elements));
        const svs_status status = svs__encode_batch(e, elements);
        if (status != SVS_OK) return named ? svs__in_element(status, i, e->walker.error) : status;
    }
    return SVS_OK;
}

static svs_status encode_elements(chunk_encoder *e, walk_level *level) {
    batch *elements = &level->part;
    spans *s = &level->spans;
    TRY(svs__start_elements(&e->walker, s, false));
    while (svs__next_elements(s, elements)) {
        TRY(svs__blame_parent(&e->walker, s, svs__encode_batch(e, elements)));
    }
    return SVS_OK;
}

static bool can_grow_large(const svs_type *type) {
    if (type->kind == SVS_STRUCT) {
        for (size_t i = 0; i < type->field_count; i++) {
            if (can_grow_large(type->fields[i].type)) return true;
        }
        return false;
    }
    if (svs__is_unrolled(type)) return can_grow_large(type->element);
    if (type->kind == SVS_OPTIONAL) return type->element->kind >= SVS_STRUCT;
    return type->kind == SVS_BYTES || type->kind > SVS_STRUCT;
}

static int64_t choose_form(const chunk_encoder *e, const spans *s) {
    const int64_t count = s->counts[0];
    if (count == 0) return 0;
    if (s->parents->type->kind == SVS_OPTIONAL) return FORM_ONE_BY_ONE - count;
    const bool may_be_large = can_grow_large(s->element);
    if (count <= MOST_ONE_BY_ONE && may_be_large && e->one_by_one_left &&
        e->one_by_one_depth < DEEPEST_ONE_BY_ONE) {
        return FORM_ONE_BY_ONE - count;
    }
    const int64_t shortest = may_be_large ? MOST_ONE_BY_ONE + 1 : SHORTEST_STREAM_OF_PLAIN_ROWS;
    return count >= shortest && e->streams_left ? FORM_STREAM : count;
}

static svs_status encode_one_by_one(chunk_encoder *e, walk_level *level) {
    spans *s = &level->spans;
    const unsigned counted = s->parents->type->kind != SVS_OPTIONAL;
    e->one_by_one_left -= counted;
    e->one_by_one_depth += counted;
    const svs_status status = encode_each_index(e, level, s->counts[0]);
    e->one_by_one_depth -= counted;
    return status;
}

[[gnu::noinline]] static svs_status encode_as_stream(chunk_encoder *e, const spans *s) {
    const sequence rows = svs__span_sequence(s, 0);
    write_signed(e, FORM_STREAM);
    return svs__encode_stream(e, rows.container, &rows, s->parents->path);
}

[[gnu::noinline]] static svs_status check_each_map(chunk_encoder *e, const spans *s) {
    for (size_t i = 0; i < s->parents->count; i++) {
        const sequence map = svs__span_sequence(s, i);
        TRY(svs__blame(&e->walker, i, svs__check_saved_keys(e, &map)));
    }
    return SVS_OK;
}

static svs_status encode_spans(chunk_encoder *e, walk_level *level) {
    spans *s = &level->spans;
    batch_walker *w = &e->walker;
    const batch *b = s->parents;
    const int64_t form = b->in_spine && !svs__is_unrolled(b->type) ? choose_form(e, s) : 0;
    if (form == FORM_STREAM) return encode_as_stream(e, s);
    TRY(svs__charge_elements(w->budget, s->total, svs__element_cost(b->type), w->error));
    if (b->type->kind == SVS_MAP) TRY(check_each_map(e, s));
    if (svs__is_unrolled(b->type)) return encode_each_index(e, level, b->type->limit);
    if (b->in_spine) {
        write_signed(e, form);
    } else if (b->type->kind != SVS_ARRAY) {
        svs__write_column(e->writer, s->counts, b->count);
    }
    return form < 0 ? encode_one_by_one(e, level) : encode_elements(e, level);
}

/// What encode_sequences does, more quickly, for vectors and the like.
static svs_status encode_short_arrays(chunk_encoder *e, const batch *b, walk_level *level) {
    batch *part = &level->part;
    batch_walker *w = &e->walker;
    TRY(svs__charge_elements(w->budget, b->count * b->type->limit, 0, w->error));
    for (size_t i = 0; i < b->type->limit; i++) {
        svs__array_part(b, i, part);
        const svs_status status = svs__encode_batch(e, part);
        if (status != SVS_OK) return svs__in_element(status, i, w->error);
    }
    return SVS_OK;
}

static svs_status encode_sequences(chunk_encoder *e, const batch *b, walk_level *level) {
    if (svs__is_unrolled(b->type) && b->type->layout == SVS_INLINE)
        return encode_short_arrays(e, b, level);
    batch_walker *w = &e->walker;
    spans *s = &level->spans;
    svs_status status = svs__read_spans(w, b, s);
    const bool nests = s->total > 0 && b->type->kind != SVS_ARRAY;
    if (status == SVS_OK && nests) status = svs__enter(w->budget, w->error);
    if (status == SVS_OK) {
        status = encode_spans(e, level);
        if (nests) svs__leave(w->budget);
    }
    svs__end_reading_spans(s);
    return status;
}

svs_status svs__encode_batch(chunk_encoder *e, const batch *b) {
    batch_walker *w = &e->walker;
    const svs_kind kind = b->type->kind;
    if (svs__is_scalar(kind) || svs__has_members(kind)) return encode_numbers(e, b);
    walk_level *level;
    TRY(svs__descend(w, &level));
    const svs_status status = svs__is_text(kind)   ? encode_texts(e, b)
                              : kind == SVS_STRUCT ? encode_struct(e, b, level)
                              : kind == SVS_UNION  ? encode_unions(e, b, level)
                                                   : encode_sequences(e, b, level);
    return svs__ascend(w, level, status);
}
