/// Old saves whose meaning has changed. Fields that are added, reordered, renamed or widened need
/// nothing from here.
///
///     typedef struct { int32_t gold; } Purse;              // only what the step is about
///     SVS_STRUCT(Purse, SVS_FIELD(gold, .was = "coins"));
///
///     static svs_status coins_to_gold(svs_slot *slot, void *context, svs_error *error) {
///         Purse purse;
///         svs_status status = svs_peek(slot, "player", SVS_AS(Purse, &purse), error);
///         if (status != SVS_OK) return status == SVS_ABSENT ? SVS_OK : status;
///         purse.gold *= 10;
///         return svs_amend(slot, "player", SVS_AS(Purse, &purse), error);
///     }
///
///     const svs_step steps[] = {{.from = 1}, {.from = 2, .run = coins_to_gold}};
///     svs_store_options options = {.game = "Ember", .version = 3, .steps = steps, .step_count =
///     2};
///
/// A step uses the ordinary calls on entries: get, peek, put, move, remove and svs_next_key. The
/// steps run when an old save is opened or restored, all or none. Nothing is written until the next
/// save, and the generation that they started from stays pinned.
///
/// To check an update before it ships, give `savestone check` the output of svs_schema_dump.
#ifndef SAVESTONE_MIGRATE_H
#define SAVESTONE_MIGRATE_H

#include <savestone/store.h>

/// The counterpart of svs_peek: writes the fields of `value` into an entry and keeps its other
/// fields. At any depth, a field replaces the stored one that has its name or one in its `was`, a
/// new field is added, and one that is declared removed is dropped.
///
/// Elements of a map are paired by key, and those of a list by position. So if `value` leaves out
/// fields of a list's elements, the list must keep its length.
SVS_CHECKED_API svs_status svs_amend(svs_slot *slot, const char *key, svs_value value,
                                     svs_error *error);

/// For each entry whose key starts with `prefix`: peeks it as a `type`, lets `change` (if not null)
/// alter the value, amends the entry with it, and frees it.
SVS_CHECKED_API svs_status svs_amend_each(svs_slot *slot, const char *prefix, const svs_type *type,
                                          svs_status (*change)(const char *key, void *value,
                                                               void *context, svs_error *error),
                                          void *context, svs_error *error);

// ---- Steps without callbacks --------------------------------------------------------------------

/// For languages whose errors must not unwind through C. After a `stepwise` slot has opened, and
/// after a restore or a resolve gave SVS_PENDING, call this until `*step` is null, doing the work
/// of each step that it gives; their `run` is not called. No save is accepted before that. The last
/// call gives the result of the open or the restore.
SVS_CHECKED_API svs_status svs_migration_next(svs_slot *slot, const svs_step **step,
                                              svs_error *error);
/// Reports that the current step failed: undoes all steps, and gives SVS_MIGRATION_FAILED with the
/// step's name and `cause`. If the slot was being opened, it can only be closed.
SVS_API svs_status svs_migration_fail(svs_slot *slot, const char *cause, svs_error *error);

/// Whether the slot has never been saved or deleted: the case in which the `legacy` hook runs.
SVS_API bool svs_slot_is_new(const svs_slot *slot);
/// In place of that hook, before the first svs_migration_next: says that the entries which were put
/// came from the game's old files, and have this version.
SVS_CHECKED_API svs_status svs_migration_import(svs_slot *slot, uint32_t version, svs_error *error);

#endif // layer: save
