// A store's slots, without opening them. Any thread may call these, also while a slot is open or
// being saved. Those that change a slot take its lock, so they give SVS_BUSY for an open one.
#pragma once

#include "journal/journal.h"

/// The file for a name as the player typed it: "slot 1" is "slot 1.sav", "Hero?" is "+Hero%3F.sav".
/// Different names differ on every file system. SVS_MISUSE if empty, SVS_TOO_LARGE if too long.
[[nodiscard]] svs_status svs__slot_file(const char *name, file_name *file, svs_error *error);

/// The name that the listing gives a file. False unless the file's name ends in .sav.
bool svs__slot_name(const char *file, file_name *name);

/// As svs__slot_file, but it also finds a file that a person named, such as "Hero.sav", under the
/// name that the listing gives it. It lists the folder, though only for a name that needs escapes.
[[nodiscard]] svs_status svs__slot_find(const svs_backend *backend, const char *name,
                                        file_name *file, svs_error *error);

/// `file` with a suffix of up to 30 bytes. The journal uses .bak, .tmp, .lock, .deleted,
/// .conflict-*, .resolved-* and .aside-*, and leaves other suffixes alone.
file_name svs__slot_sibling(const char *file, const char *suffix);

typedef struct listed_slot {
    file_name name; ///< As it was typed.
    file_name file;
} listed_slot;

typedef LIST_OF(listed_slot) listed_slots;

/// Fills an empty list with each slot that has either file, sorted by name. Release `slots->items`
/// with the options' allocator, also after a failure.
[[nodiscard]] svs_status svs__slots_list(const journal_options *options, listed_slots *slots,
                                         svs_error *error);

/// SVS_OK if either file is there, readable or not; SVS_ABSENT if neither is.
[[nodiscard]] svs_status svs__slot_exists(const svs_backend *backend, const char *file,
                                          svs_error *error);

/// The newest generation, whose `summary` points into `storage`. It reads no entry, unless the two
/// files disagree. Fails as opening would.
[[nodiscard]] svs_status svs__slot_summary(const journal_options *options, const char *file,
                                           journal_generation *newest, svs_buffer *storage,
                                           svs_error *error);

/// Copies the slot with its history; `from` may be open. SVS_EXISTS if `to` does. Needs no key,
/// unless a slot called `to` was deleted before: a new commit then descends from its tombstone.
[[nodiscard]] svs_status svs__slot_copy(const journal_options *options, const char *from,
                                        const char *to, svs_error *error);
/// Conflicts and files kept aside move too. A crash can leave both names, never neither.
[[nodiscard]] svs_status svs__slot_rename(const journal_options *options, const char *from,
                                          const char *to, svs_error *error);
/// Works on a slot that will not open. SVS_ABSENT if there is none. A crash leaves it whole or
/// gone.
[[nodiscard]] svs_status svs__slot_delete(const journal_options *options, const char *file,
                                          svs_error *error);

/// Keeps an opened image as one of the slot's conflicts. It takes no lock, and once is as good as
/// twice.
[[nodiscard]] svs_status svs__slot_keep_conflict(const journal_options *options, const char *file,
                                                 const journal *image, svs_error *error);

typedef struct file_verdict {
    file_name file;
    uint64_t size;
    uint64_t generation; ///< The newest that verifies, or 0.
    svs_error fault;     ///< Its status is SVS_OK if the file is intact, SVS_ABSENT if missing.
} file_verdict;

/// Checks all that matters in the .sav and the mirror, each on its own; with `key_optional` and no
/// key, an encrypted file's checksums only. A mirror that is intact but holds another save is
/// SVS_CONFLICT. Returns the first fault, or SVS_OK.
[[nodiscard]] svs_status svs__slot_verify(const journal_options *options, const char *file,
                                          file_verdict verdicts[2], svs_error *error);
