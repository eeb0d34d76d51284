// What a store and its open slots hold. All of it belongs to the game's thread, except where noted.
#pragma once

#include "base/error.h"
#include "base/map.h"
#include "base/worker.h"
#include "journal/slots.h"
#include "journal/synced.h"
#include "save/entries.h"
#include "save/observer.h"

#include <savestone/autosave.h>
#include <savestone/migrate.h>
#include <savestone/slots.h>

typedef struct open_slot open_slot;
typedef struct store_job store_job;

typedef struct job_queue {
    store_job *first;
    store_job *last;
    size_t count;
} job_queue;

struct svs_store {
    /// Never changes, so jobs may read it. Defaults are filled in, and the steps are in order.
    svs_store_options options;
    journal_options journal;
    struct svs_storage storage;
    svs_allocator allocator;
    svs_arena *arena; ///< For the copied options and the slots' handles.
    svs_backend *own_backend;
    worker *worker;
    open_slot *slots;

    job_queue jobs;         ///< The first may be running.
    job_queue events;       ///< Finished jobs that the game has yet to hear of.
    store_job *shown_event; ///< The one that the last poll gave out.
    bool mid_round;         ///< The game is taking the events of one round of polling.
    unsigned callbacks;     ///< How many of the game's callbacks are running.
    svs_error *flush_error; ///< Where svs_store_flush wants the first failure.

    // These belong to whichever job is running.
    svs_report *job_report;
    uint64_t last_order; ///< The highest `order` of any summary seen: see summary.h.
    bool listed;
};

/// It outlives its slot, so that a stale handle is an error and not a crash.
struct svs_slot {
    open_slot *open;
};

typedef enum slot_phase : uint8_t {
    SLOT_OPENING,
    SLOT_FAILED,
    SLOT_MIGRATING,
    SLOT_READY
} slot_phase;

/// What a generation holds beside its entries.
typedef struct slot_heading {
    journal_chunk *summary; ///< The body of the summary; may be null.
    uint32_t version;
} slot_heading;

/// What the next commit must do beside changing entries.
typedef struct commit_duties {
    bool new_game;
    bool pin_parent;
    commit_lineage merge;
} commit_duties;

typedef struct slot_migration {
    size_t group;
    const svs_step *step;           ///< The one at work.
    uint32_t from;                  ///< The version that the first step started from.
    slot_heading before;            ///< To go back to.
    slot_observer *outer_observers; ///< They must not see the steps' work.
    commit_lineage merge;           ///< For the commit that ends a restore.
    bool restoring;
    bool imported;
} slot_migration;

typedef struct bound_value {
    slot_entry *entry;
    svs_value value;
} bound_value;

typedef struct slot_autosave {
    svs_autosave_options options;
    LIST_OF(bound_value) bound;
    bool running;
    bool wanted; ///< A stable save is owed.
    unsigned holds;
    unsigned failures; ///< In a row.
    int64_t last_seen; ///< This and the rest in ticks.
    int64_t snapshot_at;
    int64_t wanted_at;
    int64_t retry_at;
} slot_autosave;

struct open_slot {
    svs_store *store;
    svs_slot *handle;
    open_slot *next;
    const char *name;
    svs_slot_options options;
    slot_phase phase;
    svs_error *failure; ///< Why it is SLOT_FAILED.
    size_t job_count;   ///< A closed slot lives on until this is zero.

    // These belong to the slot's job while one is running; `file` only to the one that opens.
    journal *journal; ///< Null for a read-only slot with no save.
    file_name file;
    bool repair_is_due;
    atomic_uint read_progress; ///< In thousandths. The game's thread may read it at any time.

    entry_table entries;
    slot_heading heading;
    slot_heading sealed_heading; ///< What a revert goes back to.
    commit_duties duties;
    svs_save_info info;
    bool is_new;
    uint64_t listed_conflicts; ///< A digest of those that the game was last given; 0 if never.
    svs_report *report;        ///< The notes of `open_report`, then those of the last save.
    svs_report *open_report;
    slot_observer *observers;
    slot_migration migration;
    slot_autosave autosave;
};

static inline void svs__set_heading(slot_heading *to, slot_heading from) {
    svs__chunk_hold(from.summary);
    svs__chunk_release(to->summary);
    *to = from;
}

// ---- store.c ------------------------------------------------------------------------------------

/// SVS_OK if the game may start work on the store: it is not null, and no callback is running.
[[nodiscard]] svs_status svs__store_check(const svs_store *store, svs_error *error);
[[nodiscard]] svs_status svs__store_check_writable(const svs_store *store, svs_error *error);
/// Milliseconds since 1970, and nanoseconds for timers.
int64_t svs__store_time(const svs_store *store);
int64_t svs__store_ticks(const svs_store *store);
/// SVS_NEWER if the game is too old for a save of this version.
[[nodiscard]] svs_status svs__check_version(const svs_store *store, uint32_t version,
                                            svs_error *error);
/// Makes `error`, whose status was SVS_OK before a callback ran, agree with what that returned.
svs_status svs__explain_callback(svs_status status, const char *callback, svs_error *error);

// ---- open.c -------------------------------------------------------------------------------------

/// As svs__slot_check, for calls that use the slot's files or, with `writing`, change them.
[[nodiscard]] svs_status svs__slot_check_ready(const svs_slot *slot, bool writing,
                                               svs_error *error);
/// Ends an open, after any migration. Returns the open's result.
svs_status svs__slot_opened(open_slot *slot, svs_status status, const svs_error *error);
/// Starts the check and repair that opening put off, if any.
void svs__repair_if_due(open_slot *slot);
/// Frees a closed slot that has no job left.
void svs__slot_free_if_done(open_slot *slot);

// ---- save.c -------------------------------------------------------------------------------------

typedef struct save_request {
    bool stable;
    bool pin;
    bool automatic;
    bool background;
} save_request;

/// Seals what is staged and commits it. The caller collects first, if the game's state belongs in
/// it.
[[nodiscard]] svs_status svs__commit_staged(open_slot *slot, save_request request,
                                            svs_error *error);

// ---- migrate.c ----------------------------------------------------------------------------------

/// Replaces the entries with a generation of `source` (0 for the newest; null for no save) and
/// brings them up to date, all or nothing. The slot ends as SLOT_MIGRATING if the caller is to run
/// the steps. A slot that was open is then saved, and takes `merge` (which may be null) for that.
[[nodiscard]] svs_status svs__load_generation(open_slot *slot, journal *source, uint64_t generation,
                                              commit_lineage *merge, svs_error *error);

// ---- observer.c ---------------------------------------------------------------------------------

[[nodiscard]] svs_status svs__collect_observers(open_slot *slot, svs_error *error);
/// Tells the observers and the bound values that the entries were replaced.
void svs__reset_observers(open_slot *slot);
void svs__close_observers(open_slot *slot);

// ---- autosave.c ---------------------------------------------------------------------------------

/// Starts the automatic save that is due, if any; with `hurry`, whatever the timers say.
void svs__autosave_poll(open_slot *slot, bool hurry);
void svs__autosave_ended(open_slot *slot, save_request request, svs_status status);
