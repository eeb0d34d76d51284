// svs_slot_reconcile: the walk over a slot's entries, and the entry that keeps what was set aside.
#include "save/reconcile.h"

#include "base/report.h"
#include "save/observer.h"
#include "value/parts.h"

#include <savestone/describe.h>
#include <stdio.h>

typedef struct set_aside_entry {
    aside_record *elements;
    size_t count;
} set_aside_entry;

SVS_STRUCT(aside_record, SVS_FIELD(entry), SVS_LIST(list, list_count, svs_text),
           SVS_FIELD(element));
SVS_STRUCT(set_aside_entry, SVS_LIST(elements, count, aside_record));

// ---- Places and notes ---------------------------------------------------------------------------

reconcile_step svs__element_step(const sequence *s, size_t index, const reconcile_step *outer) {
    reconcile_step step = {.outer = outer, .index = index};
    const svs_type *type = s->container.type;
    if (type->kind == SVS_MAP) step.key = svs__field(svs__element(s, index), svs__key_field(type));
    return step;
}

svs_status svs__at_step(svs_status status, const reconcile_step *at, svs_error *error) {
    for (; status != SVS_OK && at; at = at->outer) {
        char room[NUMBER_TEXT_ROOM];
        svs_span key;
        if (at->name) {
            svs__in_field(status, at->name, error);
        } else if (at->key.type && svs__key_text(at->key, room, &key, nullptr) == SVS_OK) {
            svs__in_name(status, key, error);
        } else {
            svs__in_element(status, at->index, error);
        }
    }
    return status;
}

static void note_at_step(const reconciler *r, svs_note_kind kind, const reconcile_step *at,
                         svs_error *note) {
    svs__at_step(SVS_MISMATCH, at, note);
    svs__in_file(SVS_MISMATCH, svs__slot_label(r->slot), note);
    note->status = SVS_OK;
    svs__report_error(r->notes, kind, note);
}

static svs_span id_text(svs_value id, char room[static NUMBER_TEXT_ROOM]) {
    svs_span text = {"", 0};
    if (svs__key_text(id, room, &text, nullptr) == SVS_OK) text.size = svs__min(text.size, 80);
    return text;
}

[[gnu::noinline]] void svs__note_row(reconciler *r, svs_note_kind kind, const reconcile_step *at,
                                     const svs_field *field, svs_value id, const char *what) {
    if (!r->notes) return;
    svs_error note;
    char room[NUMBER_TEXT_ROOM];
    const svs_span text = field ? id_text(id, room) : (svs_span){"?", 1};
    svs_fail(&note, SVS_MISMATCH, "row %.*s of table \"%s\" %s", (int)text.size,
             (const char *)text.data, field ? field->row_of : "?", what);
    note_at_step(r, kind, at, &note);
}

void svs__note_misfit(reconciler *r, const reconcile_step *at) {
    svs_error note;
    svs_fail(&note, SVS_MISMATCH, "an element stays set aside, as it no longer fits: %s",
             r->error->message);
    note_at_step(r, SVS_NOTE_WARNING, at, &note);
}

// ---- Walking a value ----------------------------------------------------------------------------

static svs_status visit_value(reconciler *r, const svs_field *field, svs_value value,
                              const reconcile_step *at);

[[gnu::noinline]] static svs_status visit_id(reconciler *r, const svs_field *field, svs_value id,
                                             const reconcile_step *at) {
    row_fate fate;
    svs_value current;
    TRY(svs__at_step(svs__row_fate(r, field, id, &fate, &current), at, r->error));
    if (fate == ROW_GONE) {
        svs__note_row(r, SVS_NOTE_ROW_MISSING, at, field, id, "is gone; the id was left as it is");
    }
    if (fate != ROW_RENAMED) return SVS_OK;
    char room[NUMBER_TEXT_ROOM];
    char what[96];
    const svs_span text = id_text(current, room);
    snprintf(what, sizeof what, "is now %.*s", (int)text.size, (const char *)text.data);
    svs__note_row(r, SVS_NOTE_ROW_RENAMED, at, field, id, what);
    memcpy(id.data, current.data, id.type->size);
    r->changed = true;
    return SVS_OK;
}

// A scene's objects are a map too, but only the game may remove one.
static bool lists_scene_objects(const reconcile_step *at) {
    return at->outer && !at->outer->outer && strncmp(at->outer->name, "scene/", 6) == 0;
}

static svs_status visit_elements(reconciler *r, const svs_field *field, svs_value value,
                                 const reconcile_step *at) {
    const svs_kind kind = value.type->kind;
    if ((kind == SVS_LIST || kind == SVS_MAP) && !lists_scene_objects(at)) {
        TRY(svs__reconcile_list(r, field, value, at));
    }
    sequence s;
    TRY(svs__read_sequence(value, &s, r->error));
    svs_status status = SVS_OK;
    for (size_t i = 0; status == SVS_OK && i < s.count; i++) {
        const svs_value element = svs__element(&s, i);
        const reconcile_step step = svs__element_step(&s, i, at);
        status = visit_value(r, field, element, kind == SVS_OPTIONAL ? at : &step);
    }
    svs__end_reading(&s);
    return status;
}

static svs_status visit_part(reconciler *r, const svs_field *field, svs_value part,
                             const reconcile_step *at) {
    if (!svs__holds_ids(r, field, part.type)) return SVS_OK;
    return visit_value(r, field, part, &(reconcile_step){.outer = at, .name = field->name});
}

static svs_status visit_fields(reconciler *r, svs_value value, const reconcile_step *at) {
    // Ids go first, so that a list is set aside under the new name of the map key beside it.
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < value.type->field_count; i++) {
            const svs_field *field = &value.type->fields[i];
            if (svs__is_id(field->type) != (pass == 0)) continue;
            TRY(visit_part(r, field, svs__field(value, field), at));
        }
    }
    return SVS_OK;
}

// The depth is bounded by the limits under which the value was read.
static svs_status visit_value(reconciler *r, const svs_field *field, svs_value value,
                              const reconcile_step *at) {
    if (svs__is_id(value.type)) return visit_id(r, field, value, at);
    if (svs__is_sequence(value.type->kind)) return visit_elements(r, field, value, at);
    if (value.type->kind == SVS_STRUCT) return visit_fields(r, value, at);
    svs_value payload;
    TRY(svs__read_case(value, &field, &payload, r->error));
    return visit_part(r, field, payload, at);
}

// ---- Entries ------------------------------------------------------------------------------------

typedef LIST_OF(const char *) key_list;

static filling filling_from(const reconciler *r, svs_arena *arena) {
    const svs_read_options options = {.allocator = svs_arena_allocator(arena),
                                      .limits = *svs__slot_limits(r->slot)};
    filling f = svs__filling(&options, r->error);
    f.scratch = svs__slot_allocator(r->slot);
    return f;
}

static svs_status reconcile_stored(reconciler *r, const char *key, const svs_type *type) {
    TRY(svs__find_holders(r, type));
    if (!svs__holds_ids(r, nullptr, type)) return SVS_OK;
    r->nones = (hash_map){.allocator = r->values.allocator};
    TRY(svs__find_waiting(r, key, type));
    svs_value value;
    TRY(svs__new_value(&r->values, type, &value));
    const svs_read_options options = {.allocator = r->values.allocator};
    TRY(svs_get_with(r->slot, key, value, &options, r->error));
    TRY(visit_value(r, nullptr, value, &(reconcile_step){.name = key}));
    return r->changed ? svs_put(r->slot, key, value, r->error) : SVS_OK;
}

static svs_status reconcile_entry(reconciler *r, const char *key) {
    svs_schema *schema;
    TRY(svs__entry_type(r->slot, key, &schema, r->error));
    svs_arena *arena = svs_arena_create(svs__slot_allocator(r->slot));
    r->changed = false;
    if (arena) r->values = filling_from(r, arena);
    const svs_status status =
        arena ? reconcile_stored(r, key, svs_schema_root(schema)) : svs__no_memory(r->error);
    svs_arena_destroy(arena);
    svs_schema_destroy(schema);
    return status;
}

static svs_status get_records(reconciler *r) {
    if (!svs_has(r->slot, SVS_SET_ASIDE_KEY)) return SVS_OK;
    set_aside_entry entry;
    const svs_read_options options = {.allocator = r->lasting.allocator};
    TRY(svs_get_with(r->slot, SVS_SET_ASIDE_KEY, SVS_AS(set_aside_entry, &entry), &options,
                     r->error));
    r->records.items = entry.elements;
    r->records.count = r->records.capacity = entry.count;
    for (size_t i = 0; i < entry.count; i++) {
        aside_record *record = &entry.elements[i];
        bool added;
        map_entry *newest =
            svs__map_insert(&r->entries, record->entry.data, record->entry.size, &added);
        if (!newest) return svs__no_memory(r->error);
        record->returned = false;
        record->next = (size_t)newest->number;
        newest->number = i + 1;
    }
    return SVS_OK;
}

static svs_status put_records(reconciler *r) {
    if (!r->records_changed) return SVS_OK;
    set_aside_entry entry = {.elements = r->records.items};
    for (size_t i = 0; i < r->records.count; i++) {
        if (!r->records.items[i].returned) entry.elements[entry.count++] = r->records.items[i];
    }
    if (entry.count == 0) return svs_remove(r->slot, SVS_SET_ASIDE_KEY, r->error);
    return svs_put(r->slot, SVS_SET_ASIDE_KEY, SVS_AS(set_aside_entry, &entry), r->error);
}

static svs_status reconcile_entries(reconciler *r, key_list *changed) {
    TRY(get_records(r));
    for (const char *key = nullptr; (key = svs_next_key(r->slot, nullptr, key));) {
        TRY(reconcile_entry(r, key));
        if (r->changed && !LIST_PUSH(r->lasting.allocator, changed, key)) {
            return svs__no_memory(r->error);
        }
    }
    return put_records(r);
}

static svs_status reconcile_slot(reconciler *r, svs_report *report) {
    TRY(svs__slot_collect(r->slot, r->error));
    key_list changed = {};
    const size_t group = svs__slot_begin_group(r->slot);
    TRY(svs__slot_end_group(r->slot, group, reconcile_entries(r, &changed)));
    svs__report_append(report, r->notes);

    // Each holder of an old value must hear of the change, whatever happens to the others.
    svs_status first = SVS_OK;
    for (size_t i = 0; i < changed.count; i++) {
        const svs_status status =
            svs__slot_rewritten(r->slot, changed.items[i], first == SVS_OK ? r->error : nullptr);
        if (first == SVS_OK) first = status;
    }
    return first;
}

svs_status svs_slot_reconcile(svs_slot *slot, svs_row_resolver *resolve, void *context,
                              svs_report *report, svs_error *error) {
    TRY(svs__slot_check(slot, error));
    if (!resolve) return svs_fail(error, SVS_MISUSE, "the resolver is null");
    const svs_allocator *allocator = svs__slot_allocator(slot);
    svs_error cause; // Some failures on the way only become notes.
    reconciler r = {
        .slot = slot,
        .resolve = resolve,
        .context = context,
        .notes = report ? svs_report_create(allocator) : nullptr,
        .error = &cause,
        .steps.allocator = svs__allocator_or_default(allocator),
    };
    svs_arena *arena = svs_arena_create(allocator);
    const bool ready = arena && (r.notes || !report);
    if (ready) {
        r.lasting = filling_from(&r, arena);
        r.entries.allocator = r.lasting.allocator;
    }
    const svs_status status = ready ? reconcile_slot(&r, report) : svs__no_memory(&cause);
    svs_buffer_free(&r.steps);
    svs_arena_destroy(arena);
    svs_report_destroy(r.notes);
    if (status != SVS_OK && error) *error = cause;
    return svs__in_file(status, svs__slot_label(slot), error);
}
