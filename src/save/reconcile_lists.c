// Taking elements out of a stored list, and putting them back.
#include "save/reconcile.h"

#include "base/bytes.h"
#include "schema/match.h"
#include "value/parts.h"

#include <stdio.h>

// ---- Naming a list ------------------------------------------------------------------------------

static svs_status step_text(const reconcile_step *step, char room[static NUMBER_TEXT_ROOM],
                            svs_span *text, svs_error *error) {
    if (step->key.type) return svs__key_text(step->key, room, text, error);
    if (!step->name) snprintf(room, NUMBER_TEXT_ROOM, "%zu", step->index);
    const char *name = step->name ? step->name : room;
    *text = (svs_span){name, strlen(name)};
    return SVS_OK;
}

static svs_status copy_text(reconciler *r, svs_span text, svs_text *copy) {
    *copy = (svs_text){svs__copy_bytes(r->lasting.allocator, text.data, text.size), text.size};
    return copy->data ? SVS_OK : svs__no_memory(r->error);
}

// Gives a record the entry and the steps of `at`.
static svs_status record_place(reconciler *r, const reconcile_step *at, aside_record *record) {
    for (const reconcile_step *step = at; step->outer; step = step->outer) record->list_count++;
    record->list = svs__allocate_zeroed(r->lasting.allocator, record->list_count, sizeof(svs_text));
    if (!record->list) return svs__no_memory(r->error);
    for (size_t i = record->list_count; at; at = at->outer) {
        char room[NUMBER_TEXT_ROOM];
        svs_span text;
        TRY(step_text(at, room, &text, r->error));
        TRY(copy_text(r, text, at->outer ? &record->list[--i] : &record->entry));
    }
    return SVS_OK;
}

// The first record that waits for the list at `at`, from 1. Steps are joined innermost first.
static svs_status first_waiting(reconciler *r, const reconcile_step *at, size_t *first) {
    *first = 0;
    if (r->waiting.count == 0) return SVS_OK;
    byte_writer writer = svs__writer(&r->steps);
    for (; at->outer; at = at->outer) {
        char room[NUMBER_TEXT_ROOM];
        svs_span text;
        TRY(step_text(at, room, &text, r->error));
        svs__write_sized(&writer, text.data, text.size);
    }
    TRY(svs__writer_finish(&writer, r->error));
    const map_entry *found = svs__map_find(&r->waiting, r->steps.data, r->steps.size);
    if (found) *first = (size_t)found->number;
    return SVS_OK;
}

static svs_status follow_renamed_fields(reconciler *r, aside_record *record, const svs_type *type) {
    for (size_t i = 0; type && i < record->list_count; i++) {
        while (type->kind == SVS_OPTIONAL) type = type->element;
        if (svs__is_sequence(type->kind)) {
            type = type->element;
            continue;
        }
        svs_text *step = &record->list[i];
        const svs_field *field = svs__match_name(type, step->data ? step->data : "", step->size);
        if (!field) break;
        if (!svs__field_named(type, step->data, step->size)) {
            TRY(copy_text(r, (svs_span){field->name, strlen(field->name)}, step));
            r->records_changed = true;
        }
        type = field->type;
    }
    return SVS_OK;
}

static svs_status add_waiting(reconciler *r, size_t number) {
    aside_record *record = &r->records.items[number - 1];
    svs_buffer steps = {.allocator = *r->values.allocator};
    byte_writer writer = svs__writer(&steps);
    for (size_t i = record->list_count; i-- > 0;) {
        svs__write_sized(&writer, record->list[i].data, record->list[i].size);
    }
    TRY(svs__writer_finish(&writer, r->error));
    bool added;
    map_entry *first = svs__map_insert(&r->waiting, steps.data, steps.size, &added);
    if (!first) return svs__no_memory(r->error);
    record->next = (size_t)first->number;
    first->number = number;
    return SVS_OK;
}

svs_status svs__find_waiting(reconciler *r, const char *key, const svs_type *root) {
    r->waiting = (hash_map){.allocator = r->values.allocator};
    const map_entry *newest = svs__map_find(&r->entries, key, strlen(key));
    for (size_t number = newest ? (size_t)newest->number : 0; number;) {
        aside_record *record = &r->records.items[number - 1];
        const size_t older = record->next;
        TRY(follow_renamed_fields(r, record, root));
        TRY(add_waiting(r, number));
        number = older;
    }
    return SVS_OK;
}

// ---- Judging elements ---------------------------------------------------------------------------

typedef struct list_edit {
    const svs_field *field;
    svs_value list;
    const reconcile_step *at;
    hash_map keys;        ///< Of a map, once they matter.
    LIST_OF(void *) kept; ///< The elements that the list will have.
} list_edit;

typedef struct element_verdict {
    const svs_field *field; ///< Null if the element stands for no row.
    svs_value id;
    row_fate fate;
    svs_value key; ///< What its map key will be.
} element_verdict;

static svs_status judge_element(reconciler *r, const list_edit *edit, svs_value element,
                                element_verdict *verdict) {
    const svs_type *type = edit->list.type;
    *verdict = (element_verdict){};
    if (type->kind == SVS_MAP) verdict->key = svs__field(element, svs__key_field(type));
    verdict->field = svs__own_row(type, edit->field, element, &verdict->id);
    if (!verdict->field) return SVS_OK;
    svs_value current;
    TRY(svs__row_fate(r, verdict->field, verdict->id, &verdict->fate, &current));
    if (verdict->fate == ROW_RENAMED && verdict->id.data == verdict->key.data)
        verdict->key = current;
    return SVS_OK;
}

static svs_status claim_key(reconciler *r, list_edit *edit, svs_value key, bool *claimed) {
    svs_span bytes = {key.data, key.type->size};
    if (key.type->kind == SVS_STRING) TRY(svs__read_text(key, &bytes, r->error));
    return svs__map_insert(&edit->keys, bytes.data, bytes.size, claimed) ? SVS_OK
                                                                         : svs__no_memory(r->error);
}

// Claims `key` unless an element has it or has claimed it.
static svs_status claim_new_key(reconciler *r, list_edit *edit, const sequence *s, svs_value key,
                                bool *claimed) {
    const svs_field *field = svs__key_field(edit->list.type);
    const bool first = edit->keys.count == 0;
    for (size_t i = 0; first && i < s->count; i++) {
        TRY(claim_key(r, edit, svs__field(svs__element(s, i), field), claimed));
    }
    return claim_key(r, edit, key, claimed);
}

static svs_status keep_element(reconciler *r, list_edit *edit, svs_value element) {
    return LIST_PUSH(r->values.allocator, &edit->kept, element.data) ? SVS_OK
                                                                     : svs__no_memory(r->error);
}

// ---- Setting aside and returning ----------------------------------------------------------------

static svs_status set_aside(reconciler *r, const list_edit *edit, svs_value element) {
    aside_record record = {};
    TRY(record_place(r, edit->at, &record));
    const svs_value any = {.type = svs_basic_type(SVS_ANY), .data = &record.element};
    TRY(svs__convert(&r->lasting, element, any));
    if (!LIST_PUSH(r->lasting.allocator, &r->records, record)) return svs__no_memory(r->error);
    r->records_changed = true;
    return SVS_OK;
}

static svs_status sort_out_element(reconciler *r, list_edit *edit, const sequence *s,
                                   size_t index) {
    const svs_value element = svs__element(s, index);
    const reconcile_step step = svs__element_step(s, index, edit->at);
    element_verdict verdict;
    TRY(svs__at_step(judge_element(r, edit, element, &verdict), &step, r->error));
    bool stays = verdict.fate != ROW_GONE;
    if (verdict.fate == ROW_RENAMED && verdict.key.type && verdict.key.data != step.key.data) {
        TRY(claim_new_key(r, edit, s, verdict.key, &stays));
    }
    if (stays) return keep_element(r, edit, element);
    svs__note_row(r, SVS_NOTE_SET_ASIDE, &step, verdict.field, verdict.id,
                  verdict.fate == ROW_GONE
                      ? "is gone, so this is set aside until it comes back"
                      : "was renamed to one that the map has already, so this is set aside");
    return set_aside(r, edit, element);
}

static svs_status try_return(reconciler *r, list_edit *edit, const sequence *s,
                             aside_record *record) {
    const svs_type *type = edit->list.type;
    svs_value element;
    TRY(svs__new_value(&r->values, type->element, &element));
    const svs_value any = {.type = svs_basic_type(SVS_ANY), .data = &record->element};
    const svs_status read = svs__convert(&r->values, any, element);
    if (read == SVS_MISMATCH) {
        svs__note_misfit(r, edit->at);
        return SVS_OK;
    }
    TRY(read);

    element_verdict verdict;
    TRY(svs__at_step(judge_element(r, edit, element, &verdict), edit->at, r->error));
    if (verdict.fate == ROW_GONE) return SVS_OK;
    bool fits = !type->limit || edit->kept.count < type->limit;
    if (fits && verdict.key.type) TRY(claim_new_key(r, edit, s, verdict.key, &fits));
    svs__note_row(r, fits ? SVS_NOTE_RETURNED : SVS_NOTE_WARNING, edit->at, verdict.field,
                  verdict.id,
                  fits ? "is back, and so is what was set aside"
                       : "is back, but what was set aside must wait for room");
    if (!fits) return SVS_OK;
    record->returned = r->records_changed = true;
    return keep_element(r, edit, element);
}

// Stored types have the builder's layout, in which a list is an svs_list and owns no container.
static svs_status rewrite_list(reconciler *r, const list_edit *edit) {
    const size_t size = edit->list.type->element->size;
    char *items = svs__allocate_zeroed(r->values.allocator, edit->kept.count, size);
    if (!items) return svs__no_memory(r->error);
    for (size_t i = 0; i < edit->kept.count; i++)
        memcpy(items + (i * size), edit->kept.items[i], size);
    *(svs_list *)edit->list.data = (svs_list){items, edit->kept.count};
    r->changed = true;
    return SVS_OK;
}

svs_status svs__reconcile_list(reconciler *r, const svs_field *field, svs_value list,
                               const reconcile_step *at) {
    list_edit edit = {
        .field = field, .list = list, .at = at, .keys.allocator = r->values.allocator};
    const svs_list stored = *(svs_list *)list.data;
    const sequence s = {.container = list, .count = stored.count, .first = stored.items};
    if (!LIST_RESERVE(r->values.allocator, &edit.kept, s.count)) return svs__no_memory(r->error);
    for (size_t i = 0; i < s.count; i++) TRY(sort_out_element(r, &edit, &s, i));
    const size_t staying = edit.kept.count;

    size_t number;
    TRY(first_waiting(r, at, &number));
    for (; number; number = r->records.items[number - 1].next) {
        TRY(try_return(r, &edit, &s, &r->records.items[number - 1]));
    }
    return staying == s.count && staying == edit.kept.count ? SVS_OK : rewrite_list(r, &edit);
}
