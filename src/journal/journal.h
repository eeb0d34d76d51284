// One slot's files: generations of named entries, each a list of chunks. See docs/format.md.
//
// Threads: a journal is for one thread at a time, and may move between threads. So while a commit
// runs on a worker, call nothing in this header on that journal. What stays safe is every chunk
// that you hold (chunk.h), and all of slots.h. Keep your own table of names to chunks.
//
// Memory: the chunks of the newest generation stay in memory, and without `history_on_disk`, those
// of all kept generations.
//
// Backends with `fetch` and `flush`: the journal calls neither. Fetch before opening, and flush
// before calling a change done.
#pragma once

#include "journal/chunk.h"
#include "journal/lineage.h"
#include "storage/files.h"

#include <savestone/encryption.h>
#include <stdatomic.h>

typedef struct journal journal;

/// What the slots of a store share. It is copied; what it points to must outlast the journal.
typedef struct journal_options {
    const svs_backend *backend;
    svs_allocator allocator;
    svs_limits limits;
    svs_encryption encryption;
    uint32_t keep;   ///< How many recent generations stay. 0: as the slot last had it, at first 5.
    int compression; ///< The zstd level for new chunks, used where it pays. 0: none.
    /// An encrypted slot opens without its key. All works but summaries (they are empty), and
    /// entries, commits, pins and images (SVS_WRONG_KEY).
    bool key_optional;
    /// The large chunks of older generations are read only when they are asked for, so such a
    /// journal cannot be exported or installed, and one without the lock may find them gone.
    bool history_on_disk;
    atomic_uint *progress; ///< Gets the thousandths of the large chunks that are read. May be null.
    bool for_sync; ///< The caller is cloud sync, so it does not wait for that; see synced.h.
} journal_options;

typedef enum journal_mode : uint8_t {
    JOURNAL_READ,        ///< Takes no lock and changes nothing. SVS_ABSENT if there is no save.
    JOURNAL_READ_SINGLE, ///< The same for one file with no mirror: a conflict, or one kept aside.
    JOURNAL_WRITE,       ///< Takes the lock, or gives SVS_BUSY. With no save it opens empty.
    /// As JOURNAL_WRITE, but a slot that is damaged, too large, in a newer format or under another
    /// key opens empty. The first commit keeps its files aside.
    JOURNAL_START_OVER,
} journal_mode;

/// `file` is a name in the backend, such as "slot 1.sav". Opening changes no file's contents.
/// `report` (here and below it may be null) gets SVS_NOTE_RECOVERED and SVS_NOTE_CONFLICT. If just
/// one file gives a read error, the other loads and every write fails with that error.
[[nodiscard]] svs_status svs__journal_open(const journal_options *options, const char *file,
                                           journal_mode mode, svs_report *report, journal **opened,
                                           svs_error *error);
/// Opens a copy of a whole file's bytes for reading. SVS_DAMAGED unless they are intact. Needs no
/// backend; `name` is for messages.
[[nodiscard]] svs_status svs__journal_open_image(const journal_options *options, const char *name,
                                                 svs_span image, journal **opened,
                                                 svs_error *error);
/// Accepts null.
void svs__journal_close(journal *j);

/// The last step of opening for writing, once the save is known to be acceptable: keeps damaged and
/// conflicting files aside, rebuilds both files and removes leftovers. A failure is also noted as
/// SVS_NOTE_REPAIR_FAILED; the journal stays usable, and the next commit does what is left.
svs_status svs__journal_repair(journal *j, svs_report *report, svs_error *error);
/// False if opening skipped the mirror and older generations. Repair, or else the first commit,
/// then reads both files in full, so it is best done after the game has its save.
bool svs__journal_is_checked(const journal *j);

// ---- Reading ------------------------------------------------------------------------------------

typedef struct journal_generation {
    commit_id id;
    int64_t time;     ///< As the commit gave it.
    uint32_t version; ///< Of the game.
    bool stable;
    bool new_game;
    bool pinned;
    bool before_new_game; ///< Kept as the backup of the game that a new one replaced.
    bool encrypted;
    bool deleted; ///< The empty commit of a tombstone: the file that a deleted slot leaves.
    svs_span summary;
} journal_generation;

size_t svs__journal_history_count(const journal *j);
/// The kept generations, newest first; null past the end, so index 0 is null if there is no save.
/// Valid until the journal next changes.
const journal_generation *svs__journal_history(const journal *j, size_t index);
/// SVS_ABSENT, with a message, if that generation is not kept.
[[nodiscard]] svs_status svs__journal_find(const journal *j, uint64_t generation,
                                           const journal_generation **found, svs_error *error);
/// With no save, that of the slot's tombstone, from which the next commit descends.
const commit_lineage *svs__journal_lineage(const journal *j);
/// Whether a journal that was opened for writing has no save because the slot was deleted.
bool svs__journal_was_deleted(const journal *j);

typedef struct journal_entry {
    const char *name;
    journal_chunk *const *chunks;
    size_t chunk_count; ///< In a commit, 0 removes the entry.
} journal_entry;

/// `entry` is borrowed: copy the name and hold the chunks that you keep.
typedef svs_status journal_visitor(void *context, const journal_entry *entry, svs_error *error);

/// Visits the entries of a kept generation (0 for the newest; none if there is no save) in no
/// order. A chunk that several share is the same pointer each time.
[[nodiscard]] svs_status svs__journal_entries(journal *j, uint64_t generation,
                                              journal_visitor *visit, void *context,
                                              svs_error *error);

/// Of the newest generation.
size_t svs__journal_entry_count(const journal *j);

// ---- Writing ------------------------------------------------------------------------------------

typedef struct journal_commit {
    const journal_entry *changes; ///< Each name at most once. Other entries stay, at no cost.
    size_t change_count;
    svs_span summary;
    int64_t time; ///< Only ever shown. By convention, milliseconds since 1970 UTC.
    uint32_t version;
    bool stable;
    bool clear;      ///< Starts from no entries instead of the newest generation's.
    bool new_game;   ///< As `clear`, and keeps the generation before as the backup.
    bool pin_parent; ///< Pins the generation before: the one that a migration came from.
    /// A second line of ancestry, or null. Conflicts that the commit descends from end, and what
    /// either side gives up stays in a file with the suffix .resolved-HASH.
    const commit_lineage *merge;
} journal_commit;

/// Makes a new generation durable; the journal takes its own references to the chunks. `report`
/// gets SVS_NOTE_NOT_MIRRORED and whatever was repaired. After a failure the journal is as it was,
/// and the commit can be tried again. SVS_CONFLICT says, once, that someone replaced the file
/// meanwhile: their version is kept as a conflict, so another try loses nothing.
[[nodiscard]] svs_status svs__journal_commit(journal *j, const journal_commit *commit,
                                             svs_report *report, svs_error *error);

/// Commits the entries, version and summary of a generation (0 for the newest) of `from`, as a
/// stable one that also descends from `merge` (which may be null).
/// - Restore: `from` is `j`.
/// - Resolve a conflict: `from` is the side that wins, and `merge` the conflict's lineage.
/// - Save as, import an image, or bring back a file that was kept aside: `from` is that journal.
[[nodiscard]] svs_status svs__journal_adopt(journal *j, journal *from, uint64_t generation,
                                            const commit_lineage *merge, int64_t time,
                                            svs_report *report, svs_error *error);

/// Durable. It rewrites the files and makes no new generation.
[[nodiscard]] svs_status svs__journal_pin(journal *j, uint64_t generation, bool pinned,
                                          svs_report *report, svs_error *error);

// ---- Whole files --------------------------------------------------------------------------------

/// The newest generation alone, with its id and ancestry, as the smallest valid .sav.
[[nodiscard]] svs_status svs__journal_image(journal *j, svs_buffer *image, svs_error *error);

/// The verified bytes that were opened, history included, as an intact .sav. Needs no key. Only for
/// a journal that has not been written to.
[[nodiscard]] svs_status svs__journal_export(const journal *j, svs_buffer *image, svs_error *error);

/// Takes in another device's version of the slot, from svs__journal_open_image (whose options
/// decide whether it was authenticated). `*order` is how `image` stands to `j`. If it is ahead it
/// replaces both files, and `j` may then only be closed. If they diverged it is kept as a conflict.
/// Otherwise nothing changes. Needs no key. A tombstone that is ahead deletes the slot, and one
/// that diverged changes nothing; a save that diverged from this slot's tombstone counts as ahead.
[[nodiscard]] svs_status svs__journal_install(journal *j, const journal *image,
                                              lineage_order *order, svs_report *report,
                                              svs_error *error);

/// Removes the slot with its conflicts and the files kept aside, and leaves a tombstone with the
/// suffix .deleted. `j` may then only be closed.
[[nodiscard]] svs_status svs__journal_delete(journal *j, svs_error *error);

// ---- Other versions of the slot -----------------------------------------------------------------

typedef struct journal_side_file {
    file_name file; ///< Open it with JOURNAL_READ_SINGLE.
    bool conflict;  ///< Otherwise it was kept aside as unreadable, or by JOURNAL_START_OVER.
} journal_side_file;

typedef LIST_OF(journal_side_file) journal_side_files;

/// Appends the slot's unresolved conflicts and the files kept aside, sorted by name. Release
/// `files->items` with the journal's allocator, also after a failure.
[[nodiscard]] svs_status svs__journal_side_files(journal *j, journal_side_files *files,
                                                 svs_error *error);
