/// Backends: where a store's files live. A store uses the platform's save folder unless it is given
/// one of these.
///
///     svs_backend *memory = svs_memory_backend(nullptr);
///     svs_store *store = svs_store_open(&(svs_store_options){.backend = memory}, &error);
///     ...
///     svs_store_close(store);
///     svs_backend_destroy(memory);
///
/// To port savestone to a console or a browser, fill in an svs_backend of your own.
#ifndef SAVESTONE_BACKEND_H
#define SAVESTONE_BACKEND_H

#include <savestone/base.h>

/// The numbers never change.
typedef enum svs_open_mode : int32_t {
    SVS_OPEN_READ = 0,
    SVS_OPEN_UPDATE = 1, ///< Reads and writes a file that exists.
    SVS_OPEN_CREATE = 2, ///< Writes a new, empty file, in place of any that had the name.
} svs_open_mode;

typedef struct svs_file_info {
    uint64_t size;
    uint64_t token; ///< Differs once the file has been written or replaced. It orders nothing.
} svs_file_info;

/// Takes one name of a listing. A result other than SVS_OK ends the listing with that result.
typedef svs_status svs_name_visitor(void *context, const char *name);

/// One flat folder of files. Names are UTF-8, hold no slash and are at most 255 bytes long.
///
/// Functions fail through svs_fail() with SVS_ABSENT (no such file), SVS_DISK_FULL, SVS_BUSY,
/// SVS_NO_MEMORY or SVS_UNREACHABLE (all else); the library adds the file's name. A folder that
/// does not exist yet is an empty one. The game's thread and a store's worker may call at the same
/// time, but never with the same handle.
typedef struct svs_backend {
    void *context;
    const char *location; ///< For people, such as the folder's path. May be null.

    /// `visit` does not call the backend.
    svs_status (*list)(void *context, svs_name_visitor *visit, void *visit_context,
                       svs_error *error);
    /// A backend with `replace` is only asked for SVS_OPEN_READ.
    svs_status (*open)(void *context, const char *name, svs_open_mode mode, void **file,
                       svs_error *error);
    svs_status (*info)(void *context, void *file, svs_file_info *info, svs_error *error);
    /// Reads exactly `size` bytes, or fails.
    svs_status (*read)(void *context, void *file, uint64_t offset, void *bytes, size_t size,
                       svs_error *error);
    void (*close)(void *context, void *file);
    /// Durable on return, unless the backend has `sync_folder` or `flush`.
    svs_status (*remove)(void *context, const char *name, svs_error *error);
    /// Takes the lock called `name`, which is the name of no other file, without waiting: SVS_BUSY
    /// if anyone has it, even this process. It must end with the process.
    svs_status (*lock)(void *context, const char *name, void **lock, svs_error *error);
    void (*unlock)(void *context, void *lock);

    // A backend has either `replace`, or the four functions after it.

    /// Makes the joined `parts` the file's contents, all or nothing even across a power cut.
    /// Durable on return, unless the backend has `flush`. Each save then rewrites whole files.
    svs_status (*replace)(void *context, const char *name, const svs_span *parts, size_t count,
                          svs_error *error);

    /// Writes the joined `parts`. A gap between the file's end and `offset` reads as zeros.
    svs_status (*write)(void *context, void *file, uint64_t offset, const svs_span *parts,
                        size_t count, svs_error *error);
    /// Makes the file's bytes and length durable.
    svs_status (*sync)(void *context, void *file, svs_error *error);
    /// Moves a closed file in place of any called `to`, all or nothing.
    svs_status (*rename)(void *context, const char *from, const char *to, svs_error *error);
    /// Makes every creation, rename and removal so far durable.
    svs_status (*sync_folder)(void *context, svs_error *error);

    // For storage that answers later, such as IndexedDB; otherwise null. The functions above then
    // work on a copy in memory. These two give SVS_PENDING until they are done, and are called
    // again, with the same arguments, each time that the game polls.

    /// Brings the copy up to date for all files whose names start with `slot_file`, or for a null
    /// one, for `list`. With `for_writing` it first takes the lock that `lock` will be asked for
    /// (`slot_file` plus ".lock") or gives SVS_BUSY; `unlock` gives that up, after any flush.
    svs_status (*fetch)(void *context, const char *slot_file, bool for_writing, svs_error *error);
    /// Makes all changes so far durable, all or nothing. After a failure they are still in the
    /// copy, and part of the next flush.
    svs_status (*flush)(void *context, svs_error *error);

    /// Called by svs_backend_destroy. May be null.
    void (*destroy)(void *context);
    const void *reserved[4];
} svs_backend;

/// The files in the folder at `path`, which is made, with its parents, when a slot is first opened
/// for writing.
SVS_CHECKED_API svs_backend *svs_folder_backend(const char *path, const svs_allocator *allocator,
                                                svs_error *error);

/// Files that last until the backend is destroyed. Null if out of memory.
SVS_CHECKED_API svs_backend *svs_memory_backend(const svs_allocator *allocator);

/// Close the stores that use it first. Accepts null.
SVS_API void svs_backend_destroy(svs_backend *backend);

/// Fills `path` with the folder where this platform expects `game` to keep its saves:
/// `$XDG_DATA_HOME/game` or `~/.local/share/game`, `~/Library/Application Support/game` on Apple's
/// systems, and `%APPDATA%\game` on Windows. Characters that a folder's name cannot hold are
/// escaped.
SVS_CHECKED_API svs_status svs_save_folder(const char *game, svs_buffer *path, svs_error *error);

#endif // layer: storage
