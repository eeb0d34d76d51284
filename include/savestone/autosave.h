/// Saving without being asked: a snapshot on a timer, and a stable save when something important
/// has happened. Both run in the background, from svs_store_poll, and only if something changed.
///
///     svs_get(slot, "player", SVS_AS(Player, &player), &error);
///     svs_bind(slot, "player", SVS_AS(Player, &player), &error);
///     svs_autosave_start(slot, nullptr, &error);
///     while (playing) {
///         if (stage_cleared) svs_autosave_now(slot);
///         for (svs_event event; svs_store_poll(store, &event);) show_save_icon(&event);
///     }
///     svs_store_flush(store, &error);
#ifndef SAVESTONE_AUTOSAVE_H
#define SAVESTONE_AUTOSAVE_H

#include <savestone/store.h>

/// Makes every save of the slot, automatic or not, put `value` first. Its memory and type must stay
/// valid until it is unbound or the slot is closed. If the entry exists, get it before the next
/// save: a save fails rather than replace an entry that the game has not seen.
SVS_CHECKED_API svs_status svs_bind(svs_slot *slot, const char *key, svs_value value,
                                    svs_error *error);
SVS_API void svs_unbind(svs_slot *slot, const char *key);

typedef struct svs_autosave_options {
    /// Seconds between snapshots. Default 60; negative for none.
    double interval;
    /// The least seconds between two saves by svs_autosave_now. Default 1; negative for none.
    double spacing;
    /// Called before every save of the slot, to put entries and the summary. A failure fails the
    /// save. A new summary alone does not count as a change.
    svs_status (*collect)(svs_slot *slot, void *context, svs_error *error);
    void *context;
    const void *reserved[4];
} svs_autosave_options;

/// Starts autosave, or changes its options. A save that fails gives SVS_EVENT_SAVE_FAILED and is
/// tried again after 2, 4, 8 and at most 60 seconds.
SVS_CHECKED_API svs_status svs_autosave_start(svs_slot *slot, const svs_autosave_options *options,
                                              svs_error *error);
SVS_API void svs_autosave_stop(svs_slot *slot);

/// Asks for a stable save at the next poll, also without svs_autosave_start. Requests that come in
/// a burst are served by one save at its start and one after the `spacing`.
SVS_API void svs_autosave_now(svs_slot *slot);

/// "Not now", for a cutscene or a state that must not be saved. Holds nest, and what falls due
/// meanwhile is saved after the last release. svs_store_flush respects them; svs_save does not.
SVS_API void svs_autosave_hold(svs_slot *slot);
SVS_API void svs_autosave_release(svs_slot *slot);

#endif // layer: save
