/// Saving and loading. A store is a folder of slots, a slot holds named entries, and each save
/// makes a new generation of the whole slot.
///
///     svs_error error;
///     svs_store *store = svs_store_open(&(svs_store_options){.game = "Ember Road"}, &error);
///     svs_slot *slot = store ? svs_slot_open(store, "slot 1", &error) : nullptr;
///     if (!slot) return show(error.message);
///
///     Player player = {.level = 1};
///     svs_status got = svs_get(slot, "player", SVS_AS(Player, &player), &error);
///     if (got != SVS_OK && got != SVS_ABSENT) return show(error.message);
///
///     player.gold += 10;
///     if (svs_put(slot, "player", SVS_AS(Player, &player), &error) != SVS_OK ||
///         svs_save(slot, nullptr, &error) != SVS_OK) show(error.message);
///     svs_store_close(store);
///
/// A store and its slots are for one thread at a time, and the game's callbacks run only inside the
/// game's own calls. A callback may get and put, but not save, poll or close.
///
/// Some storage, such as a browser's, cannot be waited for. There a call that would wait behaves as
/// its `_async` form: it gives SVS_PENDING (or a slot that is still opening), and its result
/// arrives from svs_store_poll.
///
/// See also <savestone/slots.h> for the load menu and history, <savestone/migrate.h> for old saves,
/// and <savestone/autosave.h>.
#ifndef SAVESTONE_STORE_H
#define SAVESTONE_STORE_H

#include <savestone/backend.h>
#include <savestone/encryption.h>
#include <savestone/value.h>

typedef struct svs_store svs_store;
typedef struct svs_slot svs_slot;

// ---- Stores -------------------------------------------------------------------------------------

/// Turns a save of version `from` into one of version `to`. See <savestone/migrate.h>.
typedef struct svs_step {
    uint32_t from;
    uint32_t to; ///< Default `from + 1`.
    /// Null says that these versions need no step.
    svs_status (*run)(svs_slot *slot, void *context, svs_error *error);
    const char *name; ///< For messages; may be null.
    void *context;    ///< For `run`. Default: the store's.
    const void *reserved[2];
} svs_step;

/// Give `game`, `folder` or `backend`. Strings and steps are copied; what the other pointers point
/// to must outlive the store.
typedef struct svs_store_options {
    const char *game;   ///< Saves go to a folder of this name in the platform's usual place.
    const char *folder; ///< Or to this folder, which is made if need be.
    const svs_backend *backend; ///< Or to other storage: see <savestone/backend.h>.

    uint32_t version; ///< Of the game's saves; default 1. Raise it along with a new step.
    uint32_t keep;    ///< How many recent generations each slot keeps. Default 5.
    const svs_step *steps;
    size_t step_count;
    /// Imports the files that the game wrote before it used savestone. It is called when a slot
    /// that has never existed is opened: put the entries and set `*version` to theirs, or return
    /// SVS_ABSENT if there are no such files. Any other failure fails the open.
    svs_status (*legacy)(svs_slot *slot, uint32_t *version, void *context, svs_error *error);
    void *context; ///< For the steps, `legacy` and `clock`.

    svs_encryption encryption; ///< See <savestone/encryption.h>.
    /// For the library's own memory and for the lists and strings that svs_get gives the game.
    const svs_allocator *allocator;
    svs_limits limits;
    svs_jobs jobs;
    /// Milliseconds since 1970, for dates and autosave's timers. Default: the system's clocks.
    int64_t (*clock)(void *context);

    bool compress;  ///< Makes files smaller and saves slower.
    bool read_only; ///< Changes no file and takes no lock, so a running game is not disturbed.
    /// For tools: opens saves of every version as they are, and saves keep that version.
    bool any_version;
    /// For tools: a slot's name is the name of its file in the folder, such as "my save.sav".
    bool file_names;
    const void *reserved[4];
} svs_store_options;

SVS_CHECKED_API svs_store *svs_store_open(const svs_store_options *options, svs_error *error);
/// Closes its slots, waiting for saves that were started. Accepts null.
SVS_API void svs_store_close(svs_store *store);
/// The store's storage. Its `location` is the folder that holds the saves.
SVS_API const svs_backend *svs_store_backend(const svs_store *store);
/// What cloud sync needs of the store: see <savestone/sync.h>. Valid while the store is open.
SVS_API const struct svs_storage *svs_store_storage(const svs_store *store);

// ---- Slots --------------------------------------------------------------------------------------

typedef struct svs_slot_options {
    /// Opens the slot empty, even if it is damaged, has another key or is from a newer game. What
    /// it held is kept, as an earlier generation or as files set aside.
    bool new_game;
    bool must_exist; ///< Fails with SVS_ABSENT if there is no save, instead of opening empty.
    bool read_only;  ///< As for a store. Entries may be put, but not saved.
    bool stepwise;   ///< The caller runs the migration steps: see svs_migration_next.
    /// Opens this kept generation, read-only, instead of the newest.
    uint64_t generation;
    const void *reserved[4];
} svs_slot_options;

/// Loads a slot's newest save, recovering and migrating it as needed; a slot with no save yet opens
/// empty. Any text is a valid name. If it fails (SVS_DAMAGED, SVS_NEWER, SVS_WRONG_KEY, SVS_BUSY,
/// SVS_UNREACHABLE, SVS_TOO_LARGE or SVS_MIGRATION_FAILED), no save was changed.
SVS_CHECKED_API svs_slot *svs_slot_open(svs_store *store, const char *name, svs_error *error);
SVS_CHECKED_API svs_slot *svs_slot_open_with(svs_store *store, const char *name,
                                             const svs_slot_options *options, svs_error *error);
/// Loads in the background. Until SVS_EVENT_OPENED, calls on the slot give SVS_PENDING; if that
/// event is a failure, they give the same failure.
SVS_CHECKED_API svs_slot *svs_slot_open_async(svs_store *store, const char *name,
                                              const svs_slot_options *options, svs_error *error);
/// Waits for saves that were started, and drops what was put since. While the store is open, any
/// later use of `slot` gives SVS_MISUSE. Accepts null.
SVS_API void svs_slot_close(svs_slot *slot);

/// As given to open; "" for a closed slot.
SVS_API const char *svs_slot_name(const svs_slot *slot);
/// What happened during the open and the last save: recovery, repair, migration, a conflict.
SVS_API const svs_report *svs_slot_report(const svs_slot *slot);
/// For a loading screen: 0 while a background open waits its turn, 0.5 while it reads, and then 1.
SVS_API float svs_slot_progress(const svs_slot *slot);

// ---- Entries ------------------------------------------------------------------------------------

/// Copies the entry `key` into `out`, which on any result but SVS_OK is unchanged. Lists and
/// strings come from the store's allocator; release them with svs_free.
///
/// SVS_ABSENT means that there is no such entry. After any other failure the entry is protected:
/// putting it is refused until a get of it succeeds, it is removed, or a new game is started.
SVS_CHECKED_API svs_status svs_get(svs_slot *slot, const char *key, svs_value out,
                                   svs_error *error);
/// svs_get that, on success, frees the lists and strings which `out` held before.
SVS_CHECKED_API svs_status svs_reload(svs_slot *slot, const char *key, svs_value out,
                                      svs_error *error);
/// svs_get that skips the stored fields which `out` does not have. Putting such a part back would
/// lose them, so it is refused: use svs_amend.
SVS_CHECKED_API svs_status svs_peek(svs_slot *slot, const char *key, svs_value out,
                                    svs_error *error);
/// svs_get with options, such as an arena's allocator. What they leave zero is the store's.
SVS_CHECKED_API svs_status svs_get_with(svs_slot *slot, const char *key, svs_value out,
                                        const svs_read_options *options, svs_error *error);
/// The entry with the type that it was stored with. Its value can be changed and put back.
SVS_CHECKED_API svs_status svs_get_document(svs_slot *slot, const char *key,
                                            svs_document **document, svs_error *error);

/// Copies `value` into the slot, to be written by the next save. Neither its memory nor its type is
/// used after the call. A key is any text but "".
SVS_CHECKED_API svs_status svs_put(svs_slot *slot, const char *key, svs_value value,
                                   svs_error *error);

/// The game's promise that, since the entry was last put or read, no element of `list` has changed
/// or moved but these, apart from elements added or removed at its end.
typedef struct svs_changed_rows {
    const char *list; ///< The path of a list or an array within the value, as for svs_at.
    const size_t *rows;
    size_t count;
} svs_changed_rows;

/// svs_put finds and writes only the changed rows by itself; this also saves it the search. A
/// change that the promise leaves out is not saved.
SVS_CHECKED_API svs_status svs_put_rows(svs_slot *slot, const char *key, svs_value value,
                                        const svs_changed_rows *changes, size_t count,
                                        svs_error *error);

/// Like a put, these take effect on disk with the next save. Removing what is not there is fine.
SVS_CHECKED_API svs_status svs_remove(svs_slot *slot, const char *key, svs_error *error);
/// Fails with SVS_ABSENT if there is no `from`, and with SVS_EXISTS if there is a `to`.
SVS_CHECKED_API svs_status svs_move(svs_slot *slot, const char *from, const char *to,
                                    svs_error *error);

SVS_API bool svs_has(const svs_slot *slot, const char *key);
/// The bytes that the entry takes in a file; 0 if there is none.
SVS_API uint64_t svs_entry_size(const svs_slot *slot, const char *key);
/// The first key in byte order that starts with `prefix` and comes after `after`, or null. Either
/// may be null. Keys stay valid until the slot is closed, and entries may be changed meanwhile:
/// `for (const char *key = nullptr; (key = svs_next_key(slot, "scene/", key));) ...`
SVS_API const char *svs_next_key(svs_slot *slot, const char *prefix, const char *after);

/// Entries that are one number or string. As with svs_get, a failure leaves `*out` as it was, so
/// it can hold the default.
SVS_CHECKED_API svs_status svs_put_bool(svs_slot *slot, const char *key, bool value,
                                        svs_error *error);
SVS_CHECKED_API svs_status svs_put_int(svs_slot *slot, const char *key, int64_t value,
                                       svs_error *error);
SVS_CHECKED_API svs_status svs_put_float(svs_slot *slot, const char *key, double value,
                                         svs_error *error);
SVS_CHECKED_API svs_status svs_put_string(svs_slot *slot, const char *key, const char *value,
                                          svs_error *error);
SVS_API svs_status svs_get_bool(svs_slot *slot, const char *key, bool *out, svs_error *error);
SVS_API svs_status svs_get_int(svs_slot *slot, const char *key, int64_t *out, svs_error *error);
SVS_API svs_status svs_get_float(svs_slot *slot, const char *key, double *out, svs_error *error);
/// `size` counts the zero byte. A string that does not fit is SVS_MISMATCH, and is never cut.
SVS_API svs_status svs_get_string(svs_slot *slot, const char *key, char *out, size_t size,
                                  svs_error *error);

// ---- Saving -------------------------------------------------------------------------------------

typedef struct svs_custom_field {
    const char *name;
    const char *value;
} svs_custom_field;

/// What a load menu shows without loading the save. Null strings are read back as "".
typedef struct svs_summary {
    const char *title;
    const char *scene;
    double play_seconds;
    const svs_custom_field *fields;
    size_t field_count;
    svs_span thumbnail; ///< In any image format.
    const void *reserved[2];
} svs_summary;

/// Copies the summary that the next saves will carry. Until then they keep the last one.
SVS_CHECKED_API svs_status svs_put_summary(svs_slot *slot, const svs_summary *summary,
                                           svs_error *error);

typedef struct svs_save_options {
    bool snapshot; ///< Not a stable save: svs_slot_restore_stable goes back past it.
    bool pin;      ///< Keeps this generation until it is unpinned.
    const void *reserved[4];
} svs_save_options;

/// Writes all changes as one generation. SVS_OK means that it survives a power cut; if only the
/// second copy could not be written, svs_slot_report has an SVS_NOTE_NOT_MIRRORED. After a failure
/// the previous save is whole, and the changes wait for the next save.
SVS_CHECKED_API svs_status svs_save(svs_slot *slot, const svs_save_options *options,
                                    svs_error *error);
/// Starts to save the slot as it is now; SVS_EVENT_SAVED or SVS_EVENT_SAVE_FAILED follows. Gets and
/// puts may go on meanwhile. Saves that pile up behind a running one are written as one.
SVS_CHECKED_API svs_status svs_save_async(svs_slot *slot, const svs_save_options *options,
                                          svs_error *error);
/// For pause and quit: lets every autosave that has changes save now, and waits for all background
/// work. Fails if one of those saves does.
SVS_CHECKED_API svs_status svs_store_flush(svs_store *store, svs_error *error);

// ---- Events -------------------------------------------------------------------------------------

/// One generation of a slot.
typedef struct svs_save_info {
    const char *name; ///< The slot's.
    /// In a list, why this save cannot be loaded, such as SVS_DAMAGED or SVS_NEWER; else SVS_OK.
    svs_status status;
    uint32_t version;
    uint64_t generation; ///< From 1. In svs_slot_info, 0 means that there is no save yet.
    int64_t time;        ///< By the saving device's clock, in milliseconds since 1970.
    bool stable;
    bool pinned;
    bool new_game; ///< The first generation of a new game; the one before it is the backup.
    bool encrypted;
    svs_summary summary;
    const void *reserved[2];
} svs_save_info;

/// The generation that was last loaded or saved. Valid until the next call that saves or polls.
/// Null for a slot that is not open.
SVS_API const svs_save_info *svs_slot_info(const svs_slot *slot);

/// A list that the library made.
typedef struct svs_saves {
    const svs_save_info *items;
    size_t count;
} svs_saves;

/// The numbers never change.
typedef enum svs_event_kind : int32_t {
    SVS_EVENT_OPENED = 1, ///< A background open ended, well or not.
    SVS_EVENT_SAVED = 2,  ///< By any kind of save.
    SVS_EVENT_SAVE_FAILED = 3,
    SVS_EVENT_RECOVERED = 4, ///< The slot opened though a file was bad: see svs_slot_report.
    SVS_EVENT_CONFLICT = 5,  ///< The slot opened, and has another version: see svs_slot_conflicts.
    SVS_EVENT_LISTED = 6,    ///< svs_store_list_async ended.
    SVS_EVENT_DONE = 7,      ///< Another call that gave SVS_PENDING ended.
} svs_event_kind;

/// What its pointers point to is valid until the next svs_store_poll.
typedef struct svs_event {
    svs_event_kind kind;
    svs_status status;
    svs_slot *slot;         ///< Null if it concerns no open slot.
    const svs_error *error; ///< Null if `status` is SVS_OK.
    uint64_t generation;    ///< With `time` and `version`, of the save that was written or opened.
    int64_t time;
    uint32_t version;
    /// How many of the slot's svs_save_async calls, and other calls whose save gave SVS_PENDING,
    /// this answers, oldest first; 0 for an autosave.
    uint32_t requests;
    bool stable;
    const svs_saves *saves; ///< For SVS_EVENT_LISTED.
    const void *reserved[2];
} svs_event;

/// Moves background work and autosave along without waiting, and takes the next event. False when
/// there is none; a null `event` drops them all. Once a frame:
///
///     for (svs_event event; svs_store_poll(store, &event);)
///         if (event.kind == SVS_EVENT_SAVE_FAILED) show(event.error->message);
SVS_API bool svs_store_poll(svs_store *store, svs_event *event);
/// Whether background work is unfinished: the time to show a "saving" icon.
SVS_API bool svs_store_busy(const svs_store *store);

#endif // layer: save
