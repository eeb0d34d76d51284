// The inside of a journal, shared by the files that implement journal.h and slots.h.
#pragma once

#include "journal/scan.h"
#include "journal/slots.h"
#include "journal/writer.h"

#define MIRROR_SUFFIX ".bak"
#define TEMPORARY_SUFFIX ".tmp"
#define DELETED_SUFFIX ".deleted"

typedef enum slot_side : uint8_t { SIDE_MAIN, SIDE_MIRROR } slot_side;

/// What is known of one of the two files.
typedef struct side_state {
    file_name name;
    /// While the file still has this `info` and `header`, overwriting it loses nothing.
    bool expendable;
    bool rejected; ///< Its checksums hold, but its contents are unsound or were edited.
    svs_file_info info;
    slot_header header;
} side_state;

struct journal {
    journal_options options; ///< With the limits filled in.
    journal_mode mode;
    side_state sides[2];
    void *lock;
    bool locked;

    slot_ledger ledger;
    commit_lineage lineage;
    uint32_t keep;
    commit_id run; ///< Its generation is unused.

    scanned_file source; ///< What was loaded, or the tombstone. The first write frees it.
    slot_side source_side;
    bool was_deleted;
    bool without_key;      ///< The entries could not be read.
    bool starting_over;    ///< The files are unusable, and are still to be kept aside.
    bool mirror_conflicts; ///< The mirror holds another version, which is still to be kept aside.
    bool has_leftovers;    ///< Temporary files or conflicts were seen, so a sweep may find work.
    bool main_is_sound;    ///< The .sav is intact, durable and ours.
    bool in_step;          ///< And the mirror is the same, with no failed write behind either.
    bool unchecked;        ///< `in_step` rests on a skim alone, until svs__check_unread.
    bool can_append;       ///< The files' layout and key allow it, and `tail` describes them.
    file_tail tail;
    uint64_t layouts;
    svs_error refusal; ///< Why writing is forbidden, if its status is not SVS_OK.
};

/// SVS_OK if a slot can have this file, and all the files beside it.
[[nodiscard]] svs_status svs__check_slot_file(const char *file, svs_error *error);
/// Fills the ledger, the lineage and the tail from a file's commits. After a failure they are
/// empty.
[[nodiscard]] svs_status svs__journal_load(journal *j, const scanned_file *scan, svs_error *error);
void svs__journal_unload(journal *j);
/// Opens a file and reads its header. SVS_DAMAGED unless that is sound and has the file's length.
[[nodiscard]] svs_status svs__open_with_header(const svs_backend *backend, const char *name,
                                               open_file *file, slot_header *header);

/// Release `entries`, which has their chunks' pointers behind it. Valid until the journal changes.
typedef struct entry_listing {
    journal_entry *entries;
    size_t count;
} entry_listing;

[[nodiscard]] svs_status svs__list_entries(journal *j, uint64_t generation, entry_listing *listing,
                                           svs_error *error);
/// Writes both files afresh with the generations that are kept.
[[nodiscard]] svs_status svs__rewrite_files(journal *j, svs_error *mirror_fault, svs_report *report,
                                            svs_error *error);
/// SVS_OK if the journal may change files, and with `needs_key`, write entries too.
[[nodiscard]] svs_status svs__check_writable(const journal *j, bool needs_key, svs_error *error);
[[nodiscard]] svs_status svs__check_has_key(const journal *j, svs_error *error);
/// Fills an empty lineage with the journal's and `merge`, which may be null, and gives it the id of
/// the next commit as its head.
[[nodiscard]] svs_status svs__next_lineage(const journal *j, const commit_lineage *merge,
                                           commit_lineage *next, svs_error *error);
/// The runs of one open journal share all but their last bytes.
bool svs__is_own_commit(const journal *j, commit_id id);

// ---- blobs.c: large chunks that are only in the files -------------------------------------------

/// Gives `held` its stored bytes, a part of `whole`. Unless `in_place`, decrypting them makes a
/// copy.
[[nodiscard]] svs_status svs__attach_blob(journal *j, held_chunk *held, journal_chunk *whole,
                                          svs_span stored, const svs_key *key, bool in_place,
                                          svs_error *error);
/// Brings the versions' blobs into memory. With `trusting` it looks in the .sav alone.
[[nodiscard]] svs_status svs__fetch_blobs(journal *j, const version_list *versions, bool trusting,
                                          svs_error *error);
/// Finds a good copy of each blob that the plan has to copy, or marks it as lost.
[[nodiscard]] svs_status svs__locate_blobs(journal *j, const file_plan *plan, svs_error *error);
/// Checks all that a skim left out, in both files. On any doubt they are no longer in step.
void svs__check_unread(journal *j);

typedef struct planned_file {
    const journal *j;
    const file_plan *plan;
    slot_side side;
} planned_file;

/// A file_filler for a planned_file. SVS_DAMAGED if a blob is not where it was thought to be.
svs_status svs__fill_from_plan(void *context, const open_file *file, svs_error *error);

// ---- mirror.c: writing both files ---------------------------------------------------------------

typedef struct verified_file {
    slot_header header;
    svs_span parts[2];
    file_plan plan;
} verified_file;

/// A file of the commits of `scan` that verify. The plan is in `storage`, and needs no clearing.
const file_plan *svs__plan_verified(const scanned_file *scan, verified_file *storage);

/// Replaces both files with an intact one, after keeping aside what they hold that would be lost.
/// With `spare_main` the .sav is that file already. Only a failure of the .sav is returned; that of
/// the mirror is left in `mirror_fault`, whose status is otherwise SVS_OK.
[[nodiscard]] svs_status svs__replace_files(journal *j, const file_plan *plan, bool spare_main,
                                            svs_error *mirror_fault, svs_report *report,
                                            svs_error *error);
/// Opens both files for svs__append_files, if they are just as the journal left them.
bool svs__open_for_append(const journal *j, open_file files[2]);
[[nodiscard]] svs_status svs__append_files(journal *j, const open_file files[2],
                                           const file_plan *plan, svs_error *mirror_fault,
                                           svs_error *error);

// ---- side_files.c: conflicts, files kept aside, and temporary files -----------------------------

typedef enum side_kind : uint8_t {
    SIDE_FILE_ASIDE,
    SIDE_FILE_CONFLICT,
    SIDE_FILE_RESOLVED,
    // A sweep removes the rest.
    SIDE_FILE_SETTLED,    ///< A conflict that the slot descends from. It becomes a resolved file.
    SIDE_FILE_SUPERSEDED, ///< A conflict that another continues, or that is the slot's own head.
    SIDE_FILE_LEFTOVER,
} side_kind;

typedef struct found_side_file {
    file_name name;
    side_kind kind;
    commit_id head; ///< Of a conflict, once it has been read.
} found_side_file;

typedef LIST_OF(found_side_file) found_side_files;

/// Fills an empty list, sorted by name. Release its items also after a failure.
[[nodiscard]] svs_status svs__find_side_files(const journal_options *options, const char *file,
                                              found_side_files *found, svs_error *error);
/// Copies a scanned file durably to a name that follows from its contents.
[[nodiscard]] svs_status svs__keep_file(const journal_options *options, const char *file,
                                        const scanned_file *scan, bool as_conflict,
                                        svs_report *report, svs_error *error);
/// Keeps the newest generation as a resolved file, before another version takes its place.
[[nodiscard]] svs_status svs__keep_own_side(journal *j, svs_error *error);
[[nodiscard]] svs_status svs__report_conflicts(journal *j, svs_report *report, svs_error *error);
/// Removes temporary files, and conflicts that the slot descends from. Failures wait for next time.
void svs__sweep(journal *j);
