/// The load menu, and a slot's past.
///
///     svs_saves *saves;
///     if (svs_store_list(store, &saves, &error) != SVS_OK) return show(error.message);
///     for (size_t i = 0; i < saves->count; i++)
///         add_menu_row(saves->items[i].name, saves->items[i].summary.title);
///     if (saves->count > 0) add_continue_button(saves->items[0].name);
///     svs_saves_free(saves);
#ifndef SAVESTONE_SLOTS_H
#define SAVESTONE_SLOTS_H

#include <savestone/store.h>

// ---- The slots of a store -----------------------------------------------------------------------

/// Lists the slots without loading or locking them. The one that was saved last comes first, even
/// if the clock has gone back since. Those that cannot be read are listed with their `status`.
SVS_CHECKED_API svs_status svs_store_list(svs_store *store, svs_saves **saves, svs_error *error);
/// The same in the background; SVS_EVENT_LISTED follows.
SVS_CHECKED_API svs_status svs_store_list_async(svs_store *store, svs_error *error);
/// Accepts null, and works after the store is closed.
SVS_API void svs_saves_free(svs_saves *saves);
/// The value of a custom field, or null.
SVS_API const char *svs_summary_field(const svs_summary *summary, const char *name);

/// SVS_OK if the slot has a save, readable or not, and SVS_ABSENT if it has none.
SVS_CHECKED_API svs_status svs_store_find(svs_store *store, const char *name, svs_error *error);

/// These fail with SVS_EXISTS rather than overwrite `to`, and with SVS_BUSY for a slot that they
/// would change while it is open.
SVS_CHECKED_API svs_status svs_store_copy(svs_store *store, const char *from, const char *to,
                                          svs_error *error);
SVS_CHECKED_API svs_status svs_store_rename(svs_store *store, const char *from, const char *to,
                                            svs_error *error);
SVS_CHECKED_API svs_status svs_store_delete(svs_store *store, const char *name, svs_error *error);

/// Saves the slot as it is now, unsaved changes included, as the newest generation of the slot
/// `name`, whose earlier saves stay in its history. `slot` itself is not saved, and stays open.
SVS_CHECKED_API svs_status svs_save_as(svs_slot *slot, const char *name, svs_error *error);

/// The slot's last save as the bytes of one small `.sav` with no history, for a platform with a
/// small quota or for a bug report.
SVS_CHECKED_API svs_status svs_slot_image(svs_slot *slot, svs_buffer *image, svs_error *error);
/// Makes a slot of the newest save in the bytes of any `.sav`. SVS_EXISTS if `name` is taken.
SVS_CHECKED_API svs_status svs_store_add_image(svs_store *store, const char *name, svs_span image,
                                               svs_error *error);

// ---- History ------------------------------------------------------------------------------------

// After a revert, a restore or a new game, read the game's state again. Open scenes go stale, and
// autosave refuses to write a bound value that has not been read since.

/// Drops the changes since the last save that was started.
SVS_CHECKED_API svs_status svs_slot_revert(svs_slot *slot, svs_error *error);
/// Empties the slot and saves it. The generation before is kept, and can be restored.
SVS_CHECKED_API svs_status svs_slot_new_game(svs_slot *slot, svs_error *error);

/// The kept generations, newest first.
SVS_CHECKED_API svs_status svs_slot_history(svs_slot *slot, svs_saves **saves, svs_error *error);
/// Saves a kept generation again as the newest, migrating it if it is old. Unsaved changes are
/// dropped. If only the writing fails, the restored entries wait for the next save.
SVS_CHECKED_API svs_status svs_slot_restore(svs_slot *slot, uint64_t generation, svs_error *error);
/// Restores the newest generation that is not a snapshot.
SVS_CHECKED_API svs_status svs_slot_restore_stable(svs_slot *slot, svs_error *error);
/// Restores what the slot held before its last new game.
SVS_CHECKED_API svs_status svs_slot_restore_backup(svs_slot *slot, svs_error *error);
/// Keeps a generation however many saves follow, or stops doing so.
SVS_CHECKED_API svs_status svs_slot_pin(svs_slot *slot, uint64_t generation, bool pinned,
                                        svs_error *error);

// ---- Conflicts ----------------------------------------------------------------------------------

/// The other versions of this slot that are kept because neither they nor the one in svs_slot_info
/// continue the other, as when a cloud client brings in a save from another device.
SVS_CHECKED_API svs_status svs_slot_conflicts(svs_slot *slot, svs_saves **saves, svs_error *error);
/// Ends all conflicts with a save that continues every version. `chosen` is an item of the list
/// from svs_slot_conflicts, which is then restored, or null to keep the slot as it is. Fails with
/// SVS_CONFLICT if another version has arrived since that list was made.
SVS_CHECKED_API svs_status svs_slot_resolve(svs_slot *slot, const svs_save_info *chosen,
                                            svs_error *error);

// ---- Health -------------------------------------------------------------------------------------

// If either call gives SVS_PENDING, `report` must last until SVS_EVENT_DONE.

/// Checks both files and, unless it lacks the key, that every entry decodes. Changes nothing. Each
/// finding is a note in `report` (which may be null); any fault gives SVS_DAMAGED.
SVS_CHECKED_API svs_status svs_store_verify(svs_store *store, const char *name, svs_report *report,
                                            svs_error *error);
/// Rebuilds a bad file from the good one, as every open does, but needs no key and ignores the
/// game's version. What cannot be read is kept aside.
SVS_CHECKED_API svs_status svs_store_repair(svs_store *store, const char *name, svs_report *report,
                                            svs_error *error);

#endif // layer: save
