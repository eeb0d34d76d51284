// Where a stored value has ids of table rows, and what became of those rows.
#include "save/reconcile.h"

#include "schema/graph.h"
#include "value/parts.h"
#include "value/scalar.h"

// ---- Asking the resolver ------------------------------------------------------------------------

bool svs__is_id(const svs_type *type) {
    return svs__is_integer(type->kind) || type->kind == SVS_STRING || type->kind == SVS_ENUM;
}

static svs_any text_id(const char *text, size_t size) {
    return (svs_any){.kind = SVS_ANY_STRING, .text = {(char *)text, size}};
}

// Borrows the text. Null for an id that is empty.
static svs_status read_id(svs_value value, svs_any *id, svs_error *error) {
    if (value.type->kind == SVS_STRING) {
        svs_span text;
        TRY(svs__read_text(value, &text, error));
        *id = text.size ? text_id(text.data, text.size) : (svs_any){};
        return SVS_OK;
    }
    const int64_t number = svs__load_integer(value.type, value.data);
    const svs_field *member =
        value.type->kind == SVS_ENUM ? svs__field_tagged(value.type, number) : nullptr;
    const bool huge = value.type->kind == SVS_U64 && number < 0;
    *id = member ? text_id(member->name, strlen(member->name))
                 : (svs_any){.kind = huge ? SVS_ANY_UINT : SVS_ANY_INT, .integer = number};
    return SVS_OK;
}

static bool same_id(const svs_any *a, const svs_any *b) {
    if (a->kind != b->kind) return false;
    if (a->kind != SVS_ANY_STRING) return a->integer == b->integer;
    return a->text.size == b->text.size && memcmp(a->text.data, b->text.data, a->text.size) == 0;
}

svs_status svs__new_value(filling *f, const svs_type *type, svs_value *value) {
    *value = (svs_value){.type = type, .data = svs__allocate_zeroed(f->allocator, 1, type->size)};
    return value->data ? SVS_OK : svs__no_memory(f->error);
}

static svs_status is_none(reconciler *r, const svs_field *field, svs_value id, bool *none) {
    *none = false;
    if (!field->none) return SVS_OK;
    bool added;
    map_entry *known = svs__map_insert(&r->nones, field, sizeof *field, &added);
    if (!known) return svs__no_memory(r->error);
    if (added) {
        svs_value value;
        TRY(svs__new_value(&r->values, id.type, &value));
        known->pointer = value.data;
        TRY(svs__fill_from_json(&r->values, (svs_span){field->none, strlen(field->none)}, value));
    }
    *none = svs_equal(id, (svs_value){.type = id.type, .data = known->pointer});
    return SVS_OK;
}

static svs_status ask_resolver(const reconciler *r, const char *table, const svs_any *id,
                               svs_any *current) {
    *current = (svs_any){};
    svs_error cause;
    cause.status = SVS_OK;
    const svs_status status = r->resolve(r->context, table, id, current, &cause);
    if (status == SVS_OK) return SVS_OK;
    return svs_fail(r->error, status, "its id cannot be checked against table \"%s\": %s", table,
                    cause.status == SVS_OK ? svs_status_name(status) : cause.message);
}

// The table's ids may be numbers where the field's are text, or the reverse.
static svs_status write_id(filling *f, const svs_any *id, svs_value blank) {
    if (id->kind == SVS_ANY_STRING) {
        return svs__fill_from_text(f, (svs_span){id->text.data, id->text.size}, blank);
    }
    if (blank.type->kind != SVS_STRING) return svs__fill_from_any(f, id, blank);
    char text[NUMBER_TEXT_ROOM];
    const svs_kind kind = id->kind == SVS_ANY_UINT ? SVS_U64 : SVS_I64;
    return svs__fill_from_text(f, (svs_span){text, svs__print_scalar(kind, &id->integer, text)},
                               blank);
}

svs_status svs__row_fate(reconciler *r, const svs_field *field, svs_value value, row_fate *fate,
                         svs_value *current) {
    *fate = ROW_KEPT;
    svs_any id;
    bool none;
    TRY(read_id(value, &id, r->error));
    TRY(is_none(r, field, value, &none));
    if (none || id.kind == SVS_ANY_NULL) return SVS_OK;

    svs_any today;
    TRY(ask_resolver(r, field->row_of, &id, &today));
    if (same_id(&id, &today)) return SVS_OK;
    *fate = ROW_GONE;
    if (today.kind == SVS_ANY_NULL) return SVS_OK;

    TRY(svs__new_value(&r->values, value.type, current));
    const svs_status status = write_id(&r->values, &today, *current);
    if (status == SVS_MISMATCH || status == SVS_SYNTAX) return SVS_OK;
    if (status == SVS_OK) *fate = svs_equal(value, *current) ? ROW_KEPT : ROW_RENAMED;
    return status;
}

// ---- An element's own row -----------------------------------------------------------------------

// The field that says what a struct is: a stack starts with its item, but a hero only has a weapon.
// `position` is a map's key that only says where the element is, or null.
static const svs_field *leading_field(const svs_type *type, const svs_field *position) {
    for (size_t i = 0; i < type->field_count; i++) {
        if (type->fields[i].required && type->fields[i].row_of) return &type->fields[i];
    }
    return &type->fields[type->fields == position && type->field_count > 1];
}

static const svs_field *first_id(const svs_field *field, svs_value value, svs_value *id) {
    if (svs__is_id(value.type)) {
        *id = value;
        return field && field->row_of ? field : nullptr;
    }
    if (value.type->kind == SVS_UNION) {
        svs_value payload;
        if (svs__read_case(value, &field, &payload, nullptr) != SVS_OK) return nullptr;
        return payload.type ? first_id(field, payload, id) : nullptr;
    }
    if (value.type->kind != SVS_STRUCT || value.type->field_count == 0) return nullptr;
    field = leading_field(value.type, nullptr);
    return first_id(field, svs__field(value, field), id);
}

// In a language whose objects may all be null, an element or a map's value is an optional.
static const svs_field *whole_id(const svs_field *field, svs_value value, svs_value *id) {
    if (value.type->kind != SVS_OPTIONAL) return first_id(field, value, id);
    // Stored types have the builder's layout, in which an optional is a pointer.
    const svs_value held = {.type = value.type->element, .data = *(void **)value.data};
    return held.data ? first_id(field, held, id) : nullptr;
}

const svs_field *svs__own_row(const svs_type *list, const svs_field *field, svs_value element,
                              svs_value *id) {
    if (list->kind != SVS_MAP) return whole_id(field, element, id);
    const svs_field *key = svs__key_field(list);
    field = key->row_of ? nullptr : svs__value_field(list);
    if (field) return whole_id(field, svs__field(element, field), id);
    // A number or an enum, such as a bag's cell, is a position. Text is the element's own name.
    const bool is_name = key->type->kind == SVS_STRING;
    field = key->row_of ? key : leading_field(element.type, is_name ? nullptr : key);
    if (is_name && field != key && !field->required) return nullptr;
    return first_id(field, svs__field(element, field), id);
}

// ---- Which types hold ids -----------------------------------------------------------------------

bool svs__holds_ids(const reconciler *r, const svs_field *field, const svs_type *type) {
    while (type && svs__is_sequence(type->kind)) type = type->element;
    if (!type) return false;
    if (svs__is_id(type)) return field && field->row_of;
    return svs__map_find(&r->holders, (const void *)&type, sizeof(const svs_type *)) != nullptr;
}

// A definition that holds ids makes a holder of each one that uses it.
typedef struct type_use {
    size_t user; ///< An index in the graph.
    size_t next; ///< The next use of the same definition, from 1.
} type_use;

typedef struct holder_search {
    const svs_type **definitions;
    size_t *first_use;
    LIST_OF(type_use) uses;
    LIST_OF(size_t) found;
} holder_search;

static bool list_uses(holder_search *s, const type_graph *graph, const svs_allocator *arena) {
    for (size_t user = 0; user < graph->definitions.count; user++) {
        const svs_type *definition = s->definitions[user] = graph->definitions.items[user];
        for (size_t i = 0; i < definition->field_count; i++) {
            const svs_type *type = definition->fields[i].type;
            while (type && svs__is_sequence(type->kind)) type = type->element;
            if (!type) continue;
            if (svs__is_id(type) && definition->fields[i].row_of) {
                if (!LIST_PUSH(arena, &s->found, user)) return false;
            } else if (svs__is_definition(type->kind)) {
                size_t *first = &s->first_use[svs__graph_index(graph, type)];
                if (!LIST_PUSH(arena, &s->uses, (type_use){user, *first})) return false;
                *first = s->uses.count;
            }
        }
    }
    return true;
}

static bool search_holders(reconciler *r, const type_graph *graph) {
    const svs_allocator *arena = r->values.allocator;
    const size_t count = graph->definitions.count;
    holder_search s = {
        .definitions = (const svs_type **)svs__allocate_zeroed(arena, count, sizeof(void *)),
        .first_use = svs__allocate_zeroed(arena, count, sizeof(size_t)),
    };
    if (!s.definitions || !s.first_use || !list_uses(&s, graph, arena)) return false;
    while (s.found.count) {
        const size_t holder = s.found.items[--s.found.count];
        bool added;
        if (!svs__map_insert(&r->holders, (const void *)&s.definitions[holder], sizeof(void *),
                             &added)) {
            return false;
        }
        for (size_t use = added ? s.first_use[holder] : 0; use; use = s.uses.items[use - 1].next) {
            if (!LIST_PUSH(arena, &s.found, s.uses.items[use - 1].user)) return false;
        }
    }
    return true;
}

svs_status svs__find_holders(reconciler *r, const svs_type *root) {
    r->holders = (hash_map){.allocator = r->values.allocator};
    type_graph graph;
    svs_status status = svs__graph_collect(&graph, root, r->values.scratch, r->error);
    if (status == SVS_OK && !search_holders(r, &graph)) status = svs__no_memory(r->error);
    svs__graph_free(&graph);
    return status;
}
