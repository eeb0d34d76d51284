// What the layers that keep state in a slot need beyond the public calls. They read and stage
// entries with svs_get_with, svs_get_document, svs_put, svs_remove and svs_next_key.
#pragma once

#include <savestone/store.h>

typedef struct slot_observer slot_observer;

/// Embed it in the observer's own data. Any hook may be null. All run on the game's thread.
struct slot_observer {
    /// A save is about to be sealed: put what has changed. A failure fails the save. Putting an
    /// equal value is not a change.
    svs_status (*collect)(slot_observer *observer, svs_error *error);
    /// A revert, restore or new game has replaced the entries: forget what was read.
    void (*reset)(slot_observer *observer);
    /// See svs__slot_rewritten.
    svs_status (*rewritten)(slot_observer *observer, const char *key, svs_error *error);
    /// The slot is closing, and has already let go of the observer. Nothing can be put.
    void (*close)(slot_observer *observer);
    slot_observer *next;
};

/// SVS_OK if entries can be read and put; otherwise why not (closed, still opening, failed).
[[nodiscard]] svs_status svs__slot_check(const svs_slot *slot, svs_error *error);

// The rest need a slot that has passed that check.

/// Observers are told in the order in which they were added.
void svs__slot_observe(svs_slot *slot, slot_observer *observer);
void svs__slot_unobserve(svs_slot *slot, slot_observer *observer);
/// The first observer with this `close` hook, or null: how a layer finds its state for a slot.
slot_observer *svs__slot_observer(const svs_slot *slot, void (*close)(slot_observer *observer));

/// Does what precedes a save: the game's `collect`, then its bound values, then the observers.
[[nodiscard]] svs_status svs__slot_collect(svs_slot *slot, svs_error *error);
/// After the library itself has changed an entry: reloads a value that is bound to it and tells the
/// observers, so that the next save does not undo the change.
[[nodiscard]] svs_status svs__slot_rewritten(svs_slot *slot, const char *key, svs_error *error);

/// For messages, such as "slot 1.sav".
const char *svs__slot_label(const svs_slot *slot);
/// Valid until the store is closed.
const svs_allocator *svs__slot_allocator(const svs_slot *slot);
const svs_limits *svs__slot_limits(const svs_slot *slot);
/// Nanoseconds on a clock that never goes back, or on the game's if it gave one.
int64_t svs__slot_ticks(const svs_slot *slot);

/// The stored type of an entry, as the root of a new schema, without decoding the entry.
[[nodiscard]] svs_status svs__entry_type(svs_slot *slot, const char *key, svs_schema **schema,
                                         svs_error *error);

/// Makes several puts and removes all or nothing. Pair each begin with one end, which undoes them
/// unless `status` is SVS_OK, cannot fail, and returns `status`. Groups may nest.
size_t svs__slot_begin_group(svs_slot *slot);
svs_status svs__slot_end_group(svs_slot *slot, size_t group, svs_status status);
