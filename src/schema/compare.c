// Tells from two types alone what loading would do to any value of the first.
#include "base/budget.h"
#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/report.h"
#include "schema/match.h"
#include "schema/type.h"

#include <string.h>

typedef struct path_step {
    const struct path_step *parent;
    const char *name; // Null for "each element".
} path_step;

typedef struct comparison {
    svs_report *report;
    const svs_allocator *scratch; // An arena.
    hash_map pairs;               // Of definitions that have been compared.
    load_budget budget;
    size_t faults;
    svs_error first_fault;
    svs_error note; // Here, and not in the frames of the recursion.
    char stored_label[64];
    char today_label[64];
    svs_error *error;
} comparison;

static void file_note(comparison *c, svs_note_kind kind, const path_step *at) {
    for (; at; at = at->parent) {
        if (at->name) svs__in_field(SVS_MISMATCH, at->name, &c->note);
        if (!at->name) svs__in_step(SVS_MISMATCH, "[]", &c->note);
    }
    if (kind == SVS_NOTE_FAULT && c->faults++ == 0) c->first_fault = c->note;
    svs__report_error(c->report, kind, &c->note);
}

SVS_PRINTF(4, 5)
static void note_change(comparison *c, const path_step *at, bool safe, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    svs__vfail(&c->note, safe ? SVS_OK : SVS_MISMATCH, format, arguments);
    va_end(arguments);
    file_note(c, safe ? SVS_NOTE_SAFE_CHANGE : SVS_NOTE_FAULT, at);
}

// `risk` says which values would be refused; null if none would.
static void note_new_kind(comparison *c, const path_step *at, const svs_type *stored,
                          const svs_type *today, const char *risk) {
    note_change(c, at, !risk, "%s becomes %s%s%s%s", svs__type_label(stored, c->stored_label),
                svs__type_label(today, c->today_label), risk ? ", and " : "", risk ? risk : "",
                risk ? " would be refused. Convert it in a migration step" : "");
}

static void compare_limits(comparison *c, const path_step *at, size_t stored, size_t today) {
    if (stored == today) return;
    if (today == 0) {
        note_change(c, at, true, "no longer limited to %zu", stored);
    } else if (stored == 0) {
        note_change(c, at, false, "now limited to %zu. Shorten it in a migration step", today);
    } else {
        note_change(c, at, stored < today, "holds %zu instead of %zu%s", today, stored,
                    stored < today ? "" : ". Shorten it in a migration step");
    }
}

static svs_status compare_types(comparison *c, const path_step *at, const svs_type *stored,
                                const svs_type *today);

// ---- Definitions --------------------------------------------------------------------------------

static svs_status compare_field(comparison *c, const path_step *at, const svs_field *stored,
                                const svs_field *today) {
    const path_step here = {at, today->name};
    if (strcmp(stored->name, today->name) != 0) {
        note_change(c, &here, true, "renamed from \"%s\"", stored->name);
    }
    if (stored->type && today->type) return compare_types(c, &here, stored->type, today->type);
    if (stored->type) {
        note_change(c, &here, false, "no longer holds a value. Convert it in a migration step");
    }
    if (today->type) note_change(c, &here, true, "now holds a value, which starts as its default");
    return SVS_OK;
}

static void note_unmatched(comparison *c, const path_step *at, const svs_type *today,
                           const char *name) {
    const path_step here = {at, name};
    if (today->kind != SVS_STRUCT) {
        svs__refuse_member(today, name, &c->note);
    } else if (svs__names_include(today->removed, name, strlen(name))) {
        note_change(c, &here, true, "dropped, as declared");
        return;
    } else {
        svs__refuse_field(today, name, &c->note);
    }
    file_note(c, SVS_NOTE_FAULT, &here);
}

static void note_added(comparison *c, const path_step *at, const svs_type *today,
                       const svs_field *field) {
    const path_step here = {at, field->name};
    if (today->kind == SVS_STRUCT) {
        note_change(c, &here, true, "added; old saves get %s",
                    field->initial ? field->initial : "its default");
    } else {
        note_change(c, &here, true, "added");
    }
}

static svs_status first_meeting(comparison *c, const svs_type *stored, const svs_type *today,
                                bool *first) {
    const svs_type *pair[] = {stored, today};
    const char *key = svs__copy_bytes(c->scratch, (const void *)pair, sizeof pair);
    if (key && svs__map_insert(&c->pairs, key, sizeof pair, first)) return SVS_OK;
    return svs__no_memory(c->error);
}

// A pair is compared once, so a change in a struct that is used in many places is listed once.
static svs_status compare_definitions(comparison *c, const path_step *at, const svs_type *stored,
                                      const svs_type *today) {
    bool first;
    TRY(first_meeting(c, stored, today, &first));
    if (!first) return SVS_OK;
    TRY(svs__charge_bytes(&c->budget, (stored->field_count + today->field_count + 1) * 64,
                          c->error));
    const svs_field **targets =
        svs__allocate_zeroed(c->scratch, stored->field_count, sizeof(void *));
    bool *filled = svs__allocate_zeroed(c->scratch, today->field_count, sizeof *filled);
    if (!targets || !filled) return svs__no_memory(c->error);
    // With `subset`, unknown fields are left for the loop below, which lists them all.
    const svs_status matched =
        today->kind == SVS_STRUCT
            ? svs__match_fields(stored, today, true, c->scratch, targets, &c->note)
            : svs__match_members(stored, today, c->scratch, targets, &c->note);
    if (matched == SVS_NO_MEMORY) return svs__no_memory(c->error);
    if (matched != SVS_OK) file_note(c, SVS_NOTE_FAULT, at);

    for (size_t i = 0; i < stored->field_count; i++) {
        if (targets[i]) {
            filled[targets[i] - today->fields] = true;
            TRY(compare_field(c, at, &stored->fields[i], targets[i]));
        } else {
            note_unmatched(c, at, today, stored->fields[i].name);
        }
    }
    for (size_t i = 0; i < today->field_count; i++) {
        if (!filled[i]) note_added(c, at, today, &today->fields[i]);
    }
    return SVS_OK;
}

// ---- Other kinds --------------------------------------------------------------------------------

static bool keeps_key(const svs_type *stored, const svs_type *today) {
    return stored->kind == SVS_MAP && svs__match_name(today->element, stored->key,
                                                      strlen(stored->key)) == svs__key_field(today);
}

static svs_status compare_sequences(comparison *c, const path_step *at, const svs_type *stored,
                                    const svs_type *today) {
    if (today->kind == SVS_OPTIONAL) return compare_types(c, at, stored->element, today->element);
    if (today->kind == SVS_MAP && !keeps_key(stored, today)) {
        note_new_kind(c, at, stored, today, "elements with the same key");
    } else if (stored->kind != today->kind) {
        note_new_kind(c, at, stored, today, nullptr);
    }
    compare_limits(c, at, stored->limit, today->limit);
    return compare_types(c, &(path_step){at, nullptr}, stored->element, today->element);
}

static const char *risk_by_name(const svs_type *stored, const svs_type *today) {
    if (today->kind == SVS_ENUM) return "text that names no member";
    for (size_t i = 0; today->limit && i < stored->field_count; i++) {
        if (strlen(stored->fields[i].name) > today->limit) return "long names";
    }
    return nullptr;
}

static const char *risk_of_none(const svs_type *today) {
    const svs_kind kind = today->kind;
    return svs__is_text(kind) || kind == SVS_LIST || kind == SVS_MAP ? nullptr : "none";
}

static const char *risk_from_any(const svs_type *today) {
    while (today->kind == SVS_OPTIONAL) today = today->element;
    return today->kind == SVS_ANY ? nullptr : "values of another shape";
}

// Which values a change of kind refuses at this level; null if none.
static const char *risk_of(match_rule rule, const svs_type *stored, const svs_type *today) {
    switch (rule) {
    case MATCH_NEVER: return "every value";
    case MATCH_NUMBER:
        return svs__number_widens(stored->kind, today->kind) ? nullptr : "numbers that do not fit";
    case MATCH_UNWRAP: return risk_of_none(today);
    case MATCH_BY_NAME: return risk_by_name(stored, today);
    case MATCH_ANY: return risk_from_any(today);
    case MATCH_TEXT: return today->kind == SVS_STRING ? "zero bytes" : nullptr;
    default: return nullptr;
    }
}

static svs_status compare_level(comparison *c, const path_step *at, const svs_type *stored,
                                const svs_type *today) {
    const match_rule rule = svs__match(stored, today);
    if (rule == MATCH_ELEMENTS) return compare_sequences(c, at, stored, today);
    if (stored->kind != today->kind) {
        note_new_kind(c, at, stored, today, risk_of(rule, stored, today));
    }
    switch (rule) {
    case MATCH_MEMBERS:
    case MATCH_FIELDS:
    case MATCH_CASES: return compare_definitions(c, at, stored, today);
    case MATCH_WRAP: return compare_types(c, at, stored, today->element);
    case MATCH_UNWRAP: return compare_types(c, at, stored->element, today);
    case MATCH_TEXT:
    case MATCH_BYTE_LIST: compare_limits(c, at, stored->limit, today->limit); return SVS_OK;
    default: return SVS_OK;
    }
}

static svs_status compare_types(comparison *c, const path_step *at, const svs_type *stored,
                                const svs_type *today) {
    TRY(svs__enter(&c->budget, c->error));
    const svs_status status = compare_level(c, at, stored, today);
    svs__leave(&c->budget);
    return status;
}

svs_status svs_type_compare(const svs_type *stored, const svs_type *today, const char *name,
                            svs_report *report, svs_error *error) {
    TRY(svs_type_check(stored, error));
    TRY(svs_type_check(today, error));
    svs_arena *arena = svs_arena_create(nullptr);
    if (!arena) return svs__no_memory(error);
    comparison c = {.report = report,
                    .scratch = svs_arena_allocator(arena),
                    .pairs = {.allocator = svs_arena_allocator(arena)},
                    .budget = svs__budget(nullptr),
                    .error = error};
    const path_step root = {nullptr, name};
    const svs_status status = compare_types(&c, name && *name ? &root : nullptr, stored, today);
    svs_arena_destroy(arena);
    if (status != SVS_OK || c.faults == 0) return status;
    if (error) *error = c.first_fault;
    return SVS_MISMATCH;
}
