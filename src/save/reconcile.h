// What the parts of svs_slot_reconcile share. It works on entries as they were stored, so it needs
// none of the game's types and reaches scenes that are not loaded.
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "value/lifetime.h"

#include <savestone/reconcile.h>

/// One record of the set-aside entry. The element is an `any`, so that the record outlives changes
/// to its list's type and comes back by the ordinary rules of matching.
typedef struct aside_record {
    svs_text entry;
    svs_text *list; ///< The fields, keys and indexes that lead from the entry to the list.
    size_t list_count;
    svs_any element;
    size_t next; ///< From 1: the next record of the same entry, and later of the same list.
    bool returned;
} aside_record;

/// One step of the way from an entry to the value that is being looked at.
typedef struct reconcile_step {
    const struct reconcile_step *outer; ///< Null in the entry's own step.
    const char *name;                   ///< Of the entry, a field or a case.
    svs_value key;                      ///< Or a map's key.
    size_t index;                       ///< Or else this.
} reconcile_step;

typedef struct reconciler {
    svs_slot *slot;
    svs_row_resolver *resolve;
    void *context;
    svs_report *notes;
    svs_error *error;

    filling lasting; ///< Fills from an arena that lasts for the whole call.
    LIST_OF(aside_record) records;
    hash_map entries; ///< From an entry's key to its newest record, as they were read.
    bool records_changed;

    // For the entry that is being looked at.
    filling values;   ///< Fills from an arena that lasts as long as its document.
    hash_map nones;   ///< From a field to the value of its `none`.
    hash_map holders; ///< The definitions that have a `row_of` field somewhere inside.
    hash_map waiting; ///< From a list's joined steps to its first record.
    svs_buffer steps;
    bool changed;
} reconciler;

// ---- reconcile_ids.c ----------------------------------------------------------------------------

typedef enum row_fate : uint8_t { ROW_KEPT, ROW_RENAMED, ROW_GONE } row_fate;

/// A blank value of a stored type.
[[nodiscard]] svs_status svs__new_value(filling *f, const svs_type *type, svs_value *value);
/// Whether values of this type can be ids.
bool svs__is_id(const svs_type *type);
/// Looks up the id `value` of `field`. If the row was renamed, `*current` is the new id as a value
/// of the same type. One that does not fit counts as gone.
[[nodiscard]] svs_status svs__row_fate(reconciler *r, const svs_field *field, svs_value value,
                                       row_fate *fate, svs_value *current);
/// Finds the id that says which row a list's element stands for. `field` is the one that holds the
/// list, or null. Null if the element has no such id.
const svs_field *svs__own_row(const svs_type *list, const svs_field *field, svs_value element,
                              svs_value *id);
/// Fills `r->holders` for an entry's type.
[[nodiscard]] svs_status svs__find_holders(reconciler *r, const svs_type *root);
/// Whether a value of `type` in `field` (which may be null) can hold an id.
bool svs__holds_ids(const reconciler *r, const svs_field *field, const svs_type *type);

// ---- reconcile_lists.c --------------------------------------------------------------------------

/// Fills `r->waiting` with the records of an entry, following the renames that its type declares.
[[nodiscard]] svs_status svs__find_waiting(reconciler *r, const char *key, const svs_type *root);
/// Sets aside the elements of a list or a map whose rows are gone, and brings others back.
[[nodiscard]] svs_status svs__reconcile_list(reconciler *r, const svs_field *field, svs_value list,
                                             const reconcile_step *at);

// ---- reconcile.c --------------------------------------------------------------------------------

/// The step to an element of a list, an array or a map.
reconcile_step svs__element_step(const sequence *s, size_t index, const reconcile_step *outer);
/// Puts the whole way to `at` in front of an error's path, and returns `status`.
svs_status svs__at_step(svs_status status, const reconcile_step *at, svs_error *error);
/// Makes a note of `r->error`, which says why an element cannot return to the list at `at`.
void svs__note_misfit(reconciler *r, const reconcile_step *at);
/// Adds a note of the form: row 7 of table "items" `what`.
void svs__note_row(reconciler *r, svs_note_kind kind, const reconcile_step *at,
                   const svs_field *field, svs_value id, const char *what);
