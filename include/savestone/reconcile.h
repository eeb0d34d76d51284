/// Keeps saves right when rows of the designers' tables are renamed, removed or brought back.
///
///     SVS_STRUCT(Stack, SVS_FIELD(item, .row_of = "items"), SVS_FIELD(count));
///
///     svs_slot *slot = svs_slot_open(store, "slot 1", &error);
///     if (svs_slot_reconcile(slot, svs_tables_resolve, tables, report, &error) != SVS_OK) ...
///     svs_get(slot, "player", SVS_AS(Player, &player), &error);
#ifndef SAVESTONE_RECONCILE_H
#define SAVESTONE_RECONCILE_H

#include <savestone/store.h>

/// The entry that holds the list elements whose rows are gone. See docs/reconcile.md.
#define SVS_SET_ASIDE_KEY "set aside"

/// Says what became of the row `id` (an integer or a string) of `table`. `*current` starts null:
/// set it to the id that the row has today, or leave it if the row is gone. Its text need only last
/// until the next call. A table that is missing must be a failure, never "the row is gone".
/// svs_tables_resolve is one of these.
typedef svs_status svs_row_resolver(void *context, const char *table, const svs_any *id,
                                    svs_any *current, svs_error *error);

/// Checks each field that was saved with `.row_of`, in every entry and every scene, and adds a note
/// to `report` (which may be null) for each of these:
///
/// - SVS_NOTE_ROW_RENAMED: the id now is the row's new one.
/// - SVS_NOTE_SET_ASIDE: the row is gone, so the list element that names it moved to another entry.
/// - SVS_NOTE_RETURNED: the row is back and the list has room, so the element moved back.
/// - SVS_NOTE_ROW_MISSING: the row is gone and no element stands for it; the id stays as it is.
///
/// An element stands for the row that its map key or its first field names, or a `.row_of` field
/// marked `.required`. So a stack leaves with its item, and a hero stays without their weapon. A
/// field's `.none` id and empty text are never looked up.
///
/// The changes are staged all or none, and the next save commits them. Objects of open scenes are
/// restored again and bound structs are reloaded as by svs_reload, so their lists must be from the
/// store's allocator. Put any other struct before this call, and get it again after.
SVS_CHECKED_API svs_status svs_slot_reconcile(svs_slot *slot, svs_row_resolver *resolve,
                                              void *context, svs_report *report, svs_error *error);

#endif // layer: save
