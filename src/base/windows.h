// What the Windows files of every layer share: paths, waiting for a held file, and errors.
// Functions that give a bool or a handle fail as Windows' own do, through GetLastError().
#pragma once

#ifdef _WIN32
#include "base/bytes.h"

#include <stdatomic.h>

#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

/// We never keep an editor, a scanner or a cloud client from a file.
constexpr DWORD share_everything = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

/// An absolute path that starts with `\\?\`, which lifts the limit of 260 characters whatever the
/// game's manifest says. Windows takes such a path letter for letter.
typedef struct wide_path {
    size_t size;
    wchar_t text[4096];
} wide_path;

/// From UTF-8 with either kind of slash. A relative path starts at the current folder.
[[nodiscard]] bool svs__wide_path(const char *text, wide_path *path);
/// Adds one name. Refuses one that would reach another folder or a file's hidden streams.
[[nodiscard]] bool svs__wide_append(wide_path *path, const char *name);
/// False, writing nothing, for half of a surrogate pair.
[[nodiscard]] bool svs__write_wide(byte_writer *writer, const wchar_t *text, size_t size);

/// Calls `visit` for each file in `folder` until it gives false.
[[nodiscard]] bool svs__each_windows_file(const wide_path *folder,
                                          bool (*visit)(void *context, const char *name),
                                          void *context);

typedef struct windows_facts {
    bool is_file; ///< Rather than a folder, a pipe or a device.
    uint64_t size;
    uint64_t token; ///< Differs once the file has been written or replaced.
} windows_facts;

[[nodiscard]] bool svs__windows_facts(HANDLE file, windows_facts *facts);
/// In tenths of microseconds since 1601.
int64_t svs__file_time_now(void);

/// The tries of one operation. Start with a zeroed one, but for `gave_up_at`.
typedef struct held_wait {
    /// May be null. Operations that share it share their two seconds, so that a save, which turns
    /// to a file several times, does not wait that long each time.
    _Atomic int64_t *gave_up_at;
    int64_t deadline;
    uint32_t pause;
} held_wait;

/// After a failure on `path` (may be null): if another program may be holding it and there is time
/// left, pauses and gives true. Keeps the last error.
[[nodiscard]] bool svs__wait_if_held(held_wait *wait, const wide_path *path);
/// CreateFileW, tried again while the file is held. Opens folders too.
[[nodiscard]] HANDLE svs__open_patiently(const wide_path *path, DWORD access, DWORD sharing,
                                         DWORD disposition, _Atomic int64_t *gave_up_at);

/// Whether the last error says that the file or its folder is not there.
bool svs__is_not_found(void);
/// Fails with the last error, as "cannot `action`: ...". Never gives SVS_ABSENT.
svs_status svs__windows_failure(const char *action, svs_error *error);
#endif
