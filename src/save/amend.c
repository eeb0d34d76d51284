// svs_amend: lays a value that has some of an entry's fields over the stored entry. The two types
// are merged first, into a plan; then one walk fills a value of the merged type from both values.
#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "save/observer.h"
#include "schema/match.h"
#include "value/lifetime.h"

#include <savestone/migrate.h>

typedef struct merge_plan merge_plan;

/// Where one field or case of a merged type comes from.
typedef struct merge_source {
    const svs_field *stored;
    const svs_field *given; ///< Null for a stored field that is kept as it is.
    const merge_plan *plan;
} merge_source;

struct merge_plan {
    const svs_type *pair[2]; ///< The stored type, or null, and the given one.
    const svs_type *merged;
    const merge_plan *element;
    merge_source *sources; ///< One for each of `merged->fields`.
};

typedef struct merge_planner {
    const svs_allocator *arena;
    svs_schema *schema;
    hash_map plans; ///< By `pair`, which also ends the walk of a recursive type.
    load_budget budget;
    svs_error *error;
} merge_planner;

// ---- Merging the types --------------------------------------------------------------------------

static svs_status plan_merge(merge_planner *p, const svs_type *stored, const svs_type *given,
                             const merge_plan **out);

static svs_status add_merged_field(merge_planner *p, merge_plan *plan, merge_source source) {
    svs_type *merged = (svs_type *)plan->merged;
    svs_field field = source.given ? *source.given : *source.stored;
    field.offset = 0;
    field.indirect = false;
    field.was = nullptr;
    if (merged->kind == SVS_UNION) field.tag = (int64_t)merged->field_count;
    if (source.given && field.type) {
        const svs_type *stored = source.stored ? source.stored->type : nullptr;
        TRY(svs__in_field(plan_merge(p, stored, field.type, &source.plan), field.name, p->error));
        field.type = source.plan->merged;
    }
    const size_t index = merged->field_count;
    plan->sources[index] = source;
    svs_schema_add_field(p->schema, merged, &field);
    return merged->field_count > index ? SVS_OK : svs__no_memory(p->error);
}

/// The given fields, cases or members in their order, then the stored fields that they leave out.
static svs_status plan_fields(merge_planner *p, merge_plan *plan) {
    const svs_type *stored = plan->pair[0], *given = plan->pair[1];
    const size_t old_count = stored ? stored->field_count : 0;
    const svs_field **targets = svs__allocate_zeroed(p->arena, old_count, sizeof(svs_field *));
    const svs_field **origins =
        svs__allocate_zeroed(p->arena, given->field_count, sizeof(svs_field *));
    plan->sources =
        svs__allocate_zeroed(p->arena, old_count + given->field_count, sizeof *plan->sources);
    if (!targets || !origins || !plan->sources) return svs__no_memory(p->error);

    const bool is_struct = given->kind == SVS_STRUCT;
    if (stored && is_struct)
        TRY(svs__match_fields(stored, given, true, p->arena, targets, p->error));
    if (stored && !is_struct) TRY(svs__match_members(stored, given, p->arena, targets, p->error));
    for (size_t i = 0; i < old_count; i++)
        if (targets[i]) origins[targets[i] - given->fields] = &stored->fields[i];

    for (size_t i = 0; i < given->field_count; i++)
        TRY(add_merged_field(p, plan, (merge_source){origins[i], &given->fields[i], nullptr}));
    for (size_t i = 0; is_struct && i < old_count; i++) {
        const svs_field *field = &stored->fields[i];
        if (!targets[i] && !svs__names_include(given->removed, field->name, strlen(field->name)))
            TRY(add_merged_field(p, plan, (merge_source){.stored = field}));
    }
    return SVS_OK;
}

/// The stored type that has parts worth keeping under the given one, or null. Optionals on either
/// side are looked through, so that making a struct optional does not lose its other fields.
static const svs_type *stored_counterpart(const svs_type *stored, const svs_type *given) {
    while (stored && stored->kind == SVS_OPTIONAL) stored = stored->element;
    if (!stored || given->kind == SVS_OPTIONAL || stored->kind == SVS_ANY) return stored;
    const match_rule rule = svs__match(stored, given);
    const bool has_parts = rule == MATCH_FIELDS || rule == MATCH_CASES || rule == MATCH_ELEMENTS;
    return has_parts ? stored : nullptr;
}

static svs_status plan_parts(merge_planner *p, merge_plan *plan) {
    const svs_type *stored = plan->pair[0], *given = plan->pair[1];
    const bool untyped = stored && stored->kind == SVS_ANY;
    if (untyped && given->kind == SVS_STRUCT)
        return svs_fail(p->error, SVS_MISMATCH,
                        "is stored as `any`, which cannot be amended in part. Describe it as an "
                        "svs_any, or get and put the whole entry");
    if (svs__is_scalar(given->kind) || given->kind == SVS_ANY) {
        plan->merged = svs_basic_type(given->kind);
        return SVS_OK;
    }
    svs_type *merged =
        svs_schema_add(p->schema, &(svs_type){.kind = given->kind,
                                              .nullable = given->nullable,
                                              .name = given->name,
                                              .limit = given->kind == SVS_ARRAY ? given->limit : 0,
                                              .key = given->key});
    if (!merged) return svs__no_memory(p->error);
    plan->merged = merged;
    if (svs__is_sequence(given->kind)) {
        const bool same = !stored || untyped || given->kind == SVS_OPTIONAL;
        TRY(plan_merge(p, same ? stored : stored->element, given->element, &plan->element));
        merged->element = plan->element->merged;
        return SVS_OK;
    }
    if (svs__has_members(given->kind)) merged->element = svs_basic_type(given->element->kind);
    return svs__is_text(given->kind) ? SVS_OK : plan_fields(p, plan);
}

static svs_status plan_merge(merge_planner *p, const svs_type *stored, const svs_type *given,
                             const merge_plan **out) {
    stored = stored_counterpart(stored, given);
    const bool may_nest = given->kind == SVS_STRUCT || svs__is_sequence(given->kind);
    if (stored && stored->kind == SVS_ANY && !may_nest) stored = nullptr;

    merge_plan *plan = svs__allocate(p->arena, sizeof *plan);
    if (!plan) return svs__no_memory(p->error);
    *plan = (merge_plan){.pair = {stored, given}};
    bool added = false;
    map_entry *known = svs__map_insert(&p->plans, plan->pair, sizeof plan->pair, &added);
    if (!known) return svs__no_memory(p->error);
    if (added) known->pointer = plan;
    *out = known->pointer;
    if (!added) return SVS_OK;

    TRY(svs__enter(&p->budget, p->error));
    const svs_status status = plan_parts(p, plan);
    svs__leave(&p->budget);
    return status;
}

// ---- Merging the values -------------------------------------------------------------------------

typedef struct merge_input {
    const merge_plan *plan;
    svs_value stored; ///< Its type is null if there is no stored counterpart.
    svs_value given;
    bool unpaired; ///< Within a list whose length changed, so stored fields cannot be carried over.
} merge_input;

static svs_status merge_value(filling *f, merge_input in, svs_value blank);

static svs_status merge_field(filling *f, const merge_input *in, const merge_source *source,
                              svs_value blank) {
    const bool was_stored = in->stored.type && source->stored;
    const svs_value stored = was_stored ? svs__field(in->stored, source->stored) : (svs_value){};
    if (source->given) {
        const svs_value given = svs__field(in->given, source->given);
        return merge_value(f, (merge_input){source->plan, stored, given, in->unpaired}, blank);
    }
    if (was_stored) return svs__convert(f, stored, blank);
    if (!in->unpaired) return svs__fill_initial(f, source->stored, blank);
    return svs_fail(f->error, SVS_MISMATCH,
                    "would be lost, because the list changed its length and the step's type leaves "
                    "this field out. Describe all fields of the list's elements");
}

static svs_status merge_fields(filling *f, const merge_input *in, svs_value blank) {
    for (size_t i = 0; i < blank.type->field_count; i++) {
        const svs_field *field = &blank.type->fields[i];
        TRY(svs__in_field(merge_field(f, in, &in->plan->sources[i], svs__field(blank, field)),
                          field->name, f->error));
    }
    return SVS_OK;
}

static svs_status merge_case(filling *f, const merge_input *in, svs_value blank) {
    const svs_field *chosen = nullptr, *old_case = nullptr;
    merge_input inner = {.unpaired = in->unpaired};
    TRY(svs__read_case(in->given, &chosen, &inner.given, f->error));
    if (in->stored.type) TRY(svs__read_case(in->stored, &old_case, &inner.stored, f->error));

    const ptrdiff_t index = chosen - in->given.type->fields;
    const merge_source *source = &in->plan->sources[index];
    svs_value payload;
    TRY(svs__write_case(blank, &blank.type->fields[index], &payload, f->error));
    if (!payload.type) return SVS_OK;
    if (old_case != source->stored) inner.stored = (svs_value){};
    inner.plan = source->plan;
    return svs__in_field(merge_value(f, inner, payload), chosen->name, f->error);
}

/// Bytes that are equal for a stored and a given key that mean the same. They may be in `number`.
static svs_status comparable_key(svs_value key, const svs_type *given, int64_t *number,
                                 svs_span *bytes, svs_error *error) {
    if (svs__is_text(key.type->kind)) {
        TRY(svs__read_text(key, bytes, error));
        if (!bytes->data) bytes->data = "";
        return SVS_OK;
    }
    *number = svs__load_integer(key.type, key.data);
    *bytes = (svs_span){number, sizeof *number};
    const svs_field *member =
        key.type->kind == SVS_ENUM ? svs__field_tagged(key.type, *number) : nullptr;
    if (!member) return SVS_OK;
    const svs_field *today = given->kind == SVS_ENUM
                                 ? svs__match_name(given, member->name, strlen(member->name))
                                 : nullptr;
    const char *name = today ? today->name : member->name;
    *bytes = (svs_span){name, strlen(name)};
    return SVS_OK;
}

/// Finds the stored element that belongs with each given one.
typedef struct element_pairs {
    sequence stored, given;
    const merge_source *key; ///< Null to pair by position.
    hash_map index_of_key;
    int64_t *numbers;
} element_pairs;

static svs_status index_stored_keys(filling *f, const merge_plan *plan, element_pairs *pairs) {
    if (plan->merged->kind != SVS_MAP || pairs->stored.count == 0) return SVS_OK;
    const svs_field *key = svs__key_field(plan->pair[1]);
    const merge_source *source = &plan->element->sources[key - plan->pair[1]->element->fields];
    if (!source->stored || pairs->stored.container.type->element->kind != SVS_STRUCT) return SVS_OK;
    const svs_kind old_kind = source->stored->type->kind;
    if (!svs__is_text(old_kind) && !svs__is_integer(old_kind) && old_kind != SVS_ENUM)
        return SVS_OK;

    pairs->key = source;
    pairs->numbers = svs__allocate_zeroed(f->scratch, pairs->stored.count, sizeof(int64_t));
    if (!pairs->numbers) return svs__no_memory(f->error);
    for (size_t i = 0; i < pairs->stored.count; i++) {
        svs_span bytes;
        TRY(comparable_key(svs__field(svs__element(&pairs->stored, i), source->stored), key->type,
                           &pairs->numbers[i], &bytes, f->error));
        bool added = false;
        map_entry *entry = svs__map_insert(&pairs->index_of_key, bytes.data, bytes.size, &added);
        if (!entry) return svs__no_memory(f->error);
        entry->number = i;
    }
    return SVS_OK;
}

static svs_status pair_element(filling *f, const element_pairs *pairs, size_t index,
                               merge_input *in) {
    in->given = svs__element(&pairs->given, index);
    if (!pairs->key) {
        if (pairs->stored.count == pairs->given.count)
            in->stored = svs__element(&pairs->stored, index);
        else
            in->unpaired |= pairs->stored.count > 0;
        return SVS_OK;
    }
    int64_t number = 0;
    svs_span bytes;
    const svs_value key = svs__field(in->given, pairs->key->given);
    TRY(comparable_key(key, key.type, &number, &bytes, f->error));
    const map_entry *found = svs__map_find(&pairs->index_of_key, bytes.data, bytes.size);
    if (found) in->stored = svs__element(&pairs->stored, (size_t)found->number);
    // A new key starts afresh, unless it may be an old key that the step has renamed.
    else
        in->unpaired |= pairs->given.count <= pairs->stored.count;
    return SVS_OK;
}

static svs_status merge_paired_elements(filling *f, const merge_input *in, element_pairs *pairs,
                                        svs_value blank) {
    TRY(index_stored_keys(f, in->plan, pairs));
    sequence out;
    TRY(svs__write_sequence(blank, pairs->given.count, f->allocator, &f->budget, &out, f->error));
    const bool optional = blank.type->kind == SVS_OPTIONAL;
    svs_status status = SVS_OK;
    for (size_t i = 0; status == SVS_OK && i < pairs->given.count; i++) {
        merge_input element = {.plan = in->plan->element, .unpaired = in->unpaired};
        status = pair_element(f, pairs, i, &element);
        if (optional) element.stored = in->stored;
        if (status == SVS_OK) status = merge_value(f, element, svs__element(&out, i));
        if (!optional) status = svs__in_element(status, i, f->error);
    }
    return svs__end_writing(&out, status, f->error);
}

// Stored values are laid out by the builder, so reading their sequences needs no ending.
static svs_status merge_elements(filling *f, const merge_input *in, svs_value blank) {
    element_pairs pairs = {.index_of_key = {.allocator = f->scratch}};
    if (in->stored.type && blank.type->kind != SVS_OPTIONAL)
        TRY(svs__read_sequence(in->stored, &pairs.stored, f->error));
    TRY(svs__read_sequence(in->given, &pairs.given, f->error));
    const svs_status status = merge_paired_elements(f, in, &pairs, blank);
    svs__end_reading(&pairs.given);
    svs__map_free(&pairs.index_of_key);
    svs__release(f->scratch, pairs.numbers);
    return status;
}

static svs_status merge_value(filling *f, merge_input in, svs_value blank) {
    const svs_type *counterpart = in.plan->pair[0];
    if (!counterpart || counterpart->kind == SVS_ANY) return svs__convert(f, in.given, blank);
    while (in.stored.type && in.stored.type->kind == SVS_OPTIONAL) {
        sequence held;
        TRY(svs__read_sequence(in.stored, &held, f->error));
        in.stored = held.count ? svs__element(&held, 0) : (svs_value){};
    }
    TRY(svs__enter(&f->budget, f->error));
    const svs_kind kind = blank.type->kind;
    const svs_status status = kind == SVS_STRUCT  ? merge_fields(f, &in, blank)
                              : kind == SVS_UNION ? merge_case(f, &in, blank)
                                                  : merge_elements(f, &in, blank);
    svs__leave(&f->budget);
    return status;
}

// ---- The calls ----------------------------------------------------------------------------------

static svs_status fill_merged(filling *f, svs_value blank, void *input) {
    return merge_value(f, *(const merge_input *)input, blank);
}

static svs_status merge_documents(const svs_slot *slot, svs_value stored, svs_value given,
                                  svs_document **merged, svs_error *error) {
    const svs_read_options options = {.allocator = svs__slot_allocator(slot),
                                      .limits = *svs__slot_limits(slot)};
    TRY(svs__type_check(given.type, options.allocator, error));
    svs_arena *arena = svs_arena_create(options.allocator);
    if (!arena) return svs__no_memory(error);
    merge_planner planner = {.arena = svs_arena_allocator(arena),
                             .schema = svs_schema_create(options.allocator),
                             .plans = {.allocator = svs_arena_allocator(arena)},
                             .budget = svs__budget(&options.limits),
                             .error = error};
    merge_input input = {.stored = stored, .given = given};
    svs_status status = plan_merge(&planner, stored.type, given.type, &input.plan);
    if (status == SVS_OK) status = svs_schema_finish(planner.schema, input.plan->merged, error);
    if (status == SVS_OK)
        status = svs__fill_document(planner.schema, &options, fill_merged, &input, merged, error);
    else
        svs_schema_destroy(planner.schema);
    svs_arena_destroy(arena);
    return status;
}

svs_status svs_amend(svs_slot *slot, const char *key, svs_value value, svs_error *error) {
    if (!value.type || !value.data) return svs_fail(error, SVS_MISUSE, "the value is null");
    svs_document *stored = nullptr, *merged = nullptr;
    TRY(svs_get_document(slot, key, &stored, error));
    svs_status status = merge_documents(slot, svs_document_value(stored), value, &merged, error);
    status = svs__in_file(svs__in_field(status, key, error), svs__slot_label(slot), error);
    if (status == SVS_OK) status = svs_put(slot, key, svs_document_value(merged), error);
    svs_document_destroy(merged);
    svs_document_destroy(stored);
    return status;
}

svs_status svs_amend_each(svs_slot *slot, const char *prefix, const svs_type *type,
                          svs_status (*change)(const char *key, void *value, void *context,
                                               svs_error *error),
                          void *context, svs_error *error) {
    TRY(svs__slot_check(slot, error));
    const svs_allocator *allocator = svs__slot_allocator(slot);
    TRY(svs__type_check(type, allocator, error));
    const svs_value value = {.type = type, .data = svs__allocate(allocator, type->size)};
    if (!value.data) return svs__no_memory(error);

    const size_t group = svs__slot_begin_group(slot);
    svs_status status = SVS_OK;
    for (const char *key = nullptr; status == SVS_OK && (key = svs_next_key(slot, prefix, key));) {
        memset(value.data, 0, type->size);
        svs__construct(value);
        status = svs_peek(slot, key, value, error);
        if (status == SVS_OK && change) status = change(key, value.data, context, error);
        if (status == SVS_OK) status = svs_amend(slot, key, value, error);
        svs__destroy(value, allocator);
    }
    svs__release(allocator, value.data);
    return svs__slot_end_group(slot, group, status);
}
