// A folder on Windows.
#include "storage/files.h"

#ifdef _WIN32
#include "base/error.h"
#include "base/memory.h"
#include "base/windows.h"

// Large transfers go in pieces, since network drives refuse huge ones. Small parts are joined,
// since each call passes through every filter driver.
enum { TRANSFER_PIECE = 16 << 20, JOINED_SIZE = 32 << 10 };

typedef struct windows_folder {
    svs_backend backend;
    svs_allocator allocator;
    _Atomic int64_t gave_up_at;
    wide_path path; ///< Ends in a backslash.
    char location[3 * COUNT_OF((wide_path){}.text)];
} windows_folder;

typedef struct windows_lock {
    HANDLE file;
    wide_path path;
} windows_lock;

static svs_status wide_path_of(const windows_folder *folder, const char *name, wide_path *path,
                               svs_error *error) {
    *path = folder->path;
    return svs__wide_append(path, name) ? SVS_OK : svs__windows_failure("name the file", error);
}

// ---- Folders ------------------------------------------------------------------------------------

// Gives the innermost part of the folder's path that exists. False if that is no folder, or if even
// the drive is missing: saves on a drive that is unplugged must not read as "no save".
static bool find_existing_folder(const windows_folder *folder, wide_path *path) {
    *path = folder->path;
    for (size_t end = path->size; end > sizeof "\\\\?\\"; end--) {
        if (path->text[end - 1] != '\\') continue;
        path->text[path->size = end] = '\0';
        const DWORD attributes = GetFileAttributesW(path->text);
        if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY)) {
            return true;
        }
        // A file answers only to its name without the backslash.
        path->text[end - 1] = '\0';
        if (GetFileAttributesW(path->text) != INVALID_FILE_ATTRIBUTES) {
            SetLastError(ERROR_DIRECTORY);
            return false;
        }
        if (!svs__is_not_found()) return false;
    }
    SetLastError(ERROR_PATH_NOT_FOUND);
    return false;
}

// For a call on something in the folder that has just failed.
static bool was_absent(const windows_folder *folder) {
    wide_path existing;
    return GetLastError() == ERROR_FILE_NOT_FOUND ||
           (GetLastError() == ERROR_PATH_NOT_FOUND && find_existing_folder(folder, &existing));
}

static svs_status absent_or_failure(const windows_folder *folder, const char *action,
                                    svs_error *error) {
    if (!was_absent(folder)) return svs__windows_failure(action, error);
    return svs_fail(error, SVS_ABSENT, "cannot %s: there is no such file", action);
}

static svs_status flush_folder(const wide_path *path, svs_error *error) {
    const HANDLE handle = CreateFileW(path->text, FILE_APPEND_DATA, share_everything, nullptr,
                                      OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
    const bool flushed = handle != INVALID_HANDLE_VALUE && FlushFileBuffers(handle);
    const DWORD code = GetLastError();
    // Network and virtual drives have no such operation, each in its own words. Renames were
    // written through, so there is nothing more to wait for.
    const bool unsupported = code == ERROR_INVALID_FUNCTION || code == ERROR_NOT_SUPPORTED ||
                             code == ERROR_INVALID_PARAMETER || code == ERROR_INVALID_HANDLE ||
                             code == ERROR_ACCESS_DENIED || code == ERROR_SHARING_VIOLATION;
    const svs_status status =
        flushed || unsupported ? SVS_OK : svs__windows_failure("sync the folder", error);
    if (handle != INVALID_HANDLE_VALUE) CloseHandle(handle);
    return status;
}

static svs_status make_windows_folders(const windows_folder *folder, svs_error *error) {
    wide_path parent;
    bool made = find_existing_folder(folder, &parent);
    while (made && parent.size < folder->path.size) {
        wide_path child = folder->path;
        child.size = parent.size + wcscspn(child.text + parent.size, L"\\") + 1;
        child.text[child.size] = '\0';
        made = CreateDirectoryW(child.text, nullptr) || GetLastError() == ERROR_ALREADY_EXISTS;
        if (made) TRY(flush_folder(&parent, error));
        parent = child;
    }
    if (made) return SVS_OK;
    return svs__in_file(svs__windows_failure("create the folder", error), folder->location, error);
}

typedef struct windows_listing {
    svs_name_visitor *visit;
    void *context;
    svs_status status;
} windows_listing;

static bool list_one(void *context, const char *name) {
    windows_listing *listing = context;
    if (strlen(name) < sizeof(file_name)) listing->status = listing->visit(listing->context, name);
    return listing->status == SVS_OK;
}

static svs_status windows_list(void *context, svs_name_visitor *visit, void *visit_context,
                               svs_error *error) {
    const windows_folder *folder = context;
    windows_listing listing = {visit, visit_context, SVS_OK};
    if (svs__each_windows_file(&folder->path, list_one, &listing)) return listing.status;
    return was_absent(folder) ? SVS_OK : svs__windows_failure("list the folder", error);
}

static svs_status windows_sync_folder(void *context, svs_error *error) {
    return flush_folder(&((const windows_folder *)context)->path, error);
}

// ---- Files --------------------------------------------------------------------------------------

static svs_status create_in_folder(windows_folder *folder, const wide_path *path, DWORD sharing,
                                   DWORD disposition, HANDLE *file, svs_error *error) {
    for (bool made_folders = false;; made_folders = true) {
        *file = svs__open_patiently(path, GENERIC_READ | GENERIC_WRITE, sharing, disposition,
                                    &folder->gave_up_at);
        if (*file != INVALID_HANDLE_VALUE) return SVS_OK;
        if (made_folders || !svs__is_not_found()) break;
        TRY(make_windows_folders(folder, error));
    }
    return svs__windows_failure("create the file", error);
}

static svs_status windows_open(void *context, const char *name, svs_open_mode mode, void **file,
                               svs_error *error) {
    windows_folder *folder = context;
    wide_path path;
    TRY(wide_path_of(folder, name, &path, error));
    if (mode == SVS_OPEN_CREATE) {
        return create_in_folder(folder, &path, share_everything, CREATE_ALWAYS, file, error);
    }
    const DWORD access = GENERIC_READ | (mode == SVS_OPEN_UPDATE ? GENERIC_WRITE : 0);
    *file =
        svs__open_patiently(&path, access, share_everything, OPEN_EXISTING, &folder->gave_up_at);
    if (*file != INVALID_HANDLE_VALUE) return SVS_OK;
    return absent_or_failure(folder, "open the file", error);
}

static svs_status windows_info(void *, void *file, svs_file_info *info, svs_error *error) {
    windows_facts facts;
    if (!svs__windows_facts(file, &facts)) return svs__windows_failure("examine the file", error);
    if (!facts.is_file) {
        return svs_fail(error, SVS_UNREACHABLE, "this is a folder or a device, not a file");
    }
    *info = (svs_file_info){.size = facts.size, .token = facts.token};
    return SVS_OK;
}

static OVERLAPPED at_offset(uint64_t offset) {
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

// Reads and writes wait too, because another program can lock a range of a file that it shares.
static svs_status windows_read(void *context, void *file, uint64_t offset, void *bytes, size_t size,
                               svs_error *error) {
    held_wait wait = {.gave_up_at = &((windows_folder *)context)->gave_up_at};
    for (size_t done = 0; done < size;) {
        OVERLAPPED place = at_offset(offset + done);
        DWORD got = 0;
        const DWORD wanted = (DWORD)svs__min(size - done, TRANSFER_PIECE);
        if (ReadFile(file, (char *)bytes + done, wanted, &got, &place) ||
            GetLastError() == ERROR_HANDLE_EOF) {
            if (!got) return svs_fail(error, SVS_BUSY, "the file shrank while it was being read");
            done += got;
        } else if (!svs__wait_if_held(&wait, nullptr)) {
            return svs__windows_failure("read the file", error);
        }
    }
    return SVS_OK;
}

static void windows_close(void *, void *file) { CloseHandle(file); }

typedef struct windows_writer {
    HANDLE file;
    uint64_t offset;
    held_wait wait;
    size_t joined_size;
    char joined[JOINED_SIZE];
} windows_writer;

static bool write_now(windows_writer *writer, const char *bytes, size_t size) {
    while (size) {
        OVERLAPPED place = at_offset(writer->offset);
        DWORD wrote = 0;
        if (WriteFile(writer->file, bytes, (DWORD)svs__min(size, TRANSFER_PIECE), &wrote, &place)) {
            SetLastError(ERROR_DISK_FULL); // In case it took nothing.
        }
        if (!wrote && !svs__wait_if_held(&writer->wait, nullptr)) return false;
        writer->offset += wrote;
        bytes += wrote;
        size -= wrote;
    }
    return true;
}

static bool write_joined(windows_writer *writer) {
    const size_t size = writer->joined_size;
    writer->joined_size = 0;
    return write_now(writer, writer->joined, size);
}

static bool write_part(windows_writer *writer, svs_span part) {
    if (part.size > JOINED_SIZE - writer->joined_size && !write_joined(writer)) return false;
    if (part.size > JOINED_SIZE) return write_now(writer, part.data, part.size);
    if (part.size) memcpy(writer->joined + writer->joined_size, part.data, part.size);
    writer->joined_size += part.size;
    return true;
}

// Windows may stamp a file as late as its closing, unless the handle has set the times itself.
// The token would then change behind the journal, which would rewrite rather than append.
static void stamp_as_written(HANDLE file) {
    const LARGE_INTEGER now = {.QuadPart = svs__file_time_now()};
    FILE_BASIC_INFO times = {.LastWriteTime = now, .ChangeTime = now};
    SetFileInformationByHandle(file, FileBasicInfo, &times, sizeof times);
}

static svs_status windows_write(void *context, void *file, uint64_t offset, const svs_span *parts,
                                size_t count, svs_error *error) {
    static const char zeros[4096] = {};
    LARGE_INTEGER size = {};
    bool written = GetFileSizeEx(file, &size);
    const uint64_t end = (uint64_t)size.QuadPart;
    windows_writer writer = {.file = file,
                             .offset = end < offset ? end : offset,
                             .wait.gave_up_at = &((windows_folder *)context)->gave_up_at};
    // Windows does not promise what a gap holds.
    for (uint64_t gap = offset - writer.offset; written && gap;) {
        const size_t piece = gap < sizeof zeros ? (size_t)gap : sizeof zeros;
        written = write_part(&writer, (svs_span){zeros, piece});
        gap -= piece;
    }
    for (size_t i = 0; written && i < count; i++) written = write_part(&writer, parts[i]);
    if (!written || !write_joined(&writer)) return svs__windows_failure("write the file", error);
    stamp_as_written(file);
    return SVS_OK;
}

static svs_status windows_sync(void *, void *file, svs_error *error) {
    return FlushFileBuffers(file) ? SVS_OK : svs__windows_failure("sync the file", error);
}

static svs_status windows_rename(void *context, const char *from, const char *to,
                                 svs_error *error) {
    windows_folder *folder = context;
    wide_path old_path;
    wide_path new_path;
    TRY(wide_path_of(folder, from, &old_path, error));
    TRY(wide_path_of(folder, to, &new_path, error));
    held_wait wait = {.gave_up_at = &folder->gave_up_at};
    // ReplaceFileW would not do: it can fail half way, with neither file under the name.
    while (!MoveFileExW(old_path.text, new_path.text,
                        MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH)) {
        if (svs__wait_if_held(&wait, &new_path)) continue;
        // We could write in this folder a moment ago, so a denial means that the target is open.
        if (GetLastError() == ERROR_ACCESS_DENIED) SetLastError(ERROR_SHARING_VIOLATION);
        return svs__windows_failure("put the new file in place", error);
    }
    return SVS_OK;
}

static svs_status windows_remove(void *context, const char *name, svs_error *error) {
    windows_folder *folder = context;
    wide_path path;
    TRY(wide_path_of(folder, name, &path, error));
    held_wait wait = {.gave_up_at = &folder->gave_up_at};
    while (!DeleteFileW(path.text)) {
        if (!svs__wait_if_held(&wait, &path)) {
            return absent_or_failure(folder, "remove the file", error);
        }
    }
    return SVS_OK;
}

// ---- Locks --------------------------------------------------------------------------------------

// The lock is on a byte of the file, not on opening it, so a scanner that looks at the file is not
// taken for a second game. No one who has the file open lets it be deleted, so a holder's file
// always has the name, and whoever closes it last can remove it.
static svs_status lock_windows_file(windows_folder *folder, const char *name, windows_lock *lock,
                                    svs_error *error) {
    TRY(wide_path_of(folder, name, &lock->path, error));
    TRY(create_in_folder(folder, &lock->path, FILE_SHARE_READ | FILE_SHARE_WRITE, OPEN_ALWAYS,
                         &lock->file, error));
    if (LockFileEx(lock->file, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0,
                   &(OVERLAPPED){})) {
        return SVS_OK;
    }
    const svs_status status = GetLastError() == ERROR_LOCK_VIOLATION
                                  ? svs_fail(error, SVS_BUSY,
                                             "the slot is already open for writing, here or in "
                                             "another copy of the game; close it there first")
                                  : svs__windows_failure("lock the slot", error);
    CloseHandle(lock->file);
    return status;
}

static svs_status windows_take_lock(void *context, const char *name, void **handle,
                                    svs_error *error) {
    windows_folder *folder = context;
    windows_lock *lock = svs__allocate(&folder->allocator, sizeof *lock);
    if (!lock) return svs__no_memory(error);
    const svs_status status = lock_windows_file(folder, name, lock, error);
    if (status == SVS_OK) {
        *handle = lock;
    } else {
        svs__release(&folder->allocator, lock);
    }
    return status;
}

static void windows_unlock(void *context, void *handle) {
    windows_lock *lock = handle;
    UnlockFileEx(lock->file, 0, 1, 0, &(OVERLAPPED){}); // Closing alone may take its time.
    CloseHandle(lock->file);
    DeleteFileW(lock->path.text);
    svs__release(&((windows_folder *)context)->allocator, lock);
}

// ---- The backend --------------------------------------------------------------------------------

static void windows_destroy(void *context) {
    const svs_allocator allocator = ((windows_folder *)context)->allocator;
    svs__release(&allocator, context);
}

// The path as people write it: without `\\?\` and the last backslash.
static void describe_location(windows_folder *folder) {
    const wchar_t *plain = folder->path.text + 4;
    const bool is_share = wcsncmp(plain, L"UNC\\", 4) == 0;
    const int size =
        WideCharToMultiByte(CP_UTF8, 0, plain + (is_share ? 2 : 0), -1, folder->location,
                            sizeof folder->location, nullptr, nullptr);
    if (is_share) folder->location[0] = '\\';
    if (size > (int)sizeof "C:\\") folder->location[size - 2] = '\0';
}

svs_backend *svs_folder_backend(const char *path, const svs_allocator *allocator,
                                svs_error *error) {
    if (!path || !path[0]) {
        svs_fail(error, SVS_MISUSE, "the folder's path is empty; use \".\" for the current one");
        return nullptr;
    }
    // A relative path is fixed now, so that a later change of folder cannot move the saves.
    wide_path full;
    bool named = svs__wide_path(path, &full) && svs__wide_append(&full, "");
    if (named && full.size + sizeof(file_name) > COUNT_OF(full.text)) {
        SetLastError(ERROR_FILENAME_EXCED_RANGE);
        named = false;
    }
    if (!named) {
        svs__in_file(svs__windows_failure("find the folder", error), path, error);
        return nullptr;
    }
    windows_folder *folder = svs__allocate_zeroed(allocator, 1, sizeof *folder);
    if (!folder) {
        svs__no_memory(error);
        return nullptr;
    }
    folder->allocator = svs__allocator_or_default(allocator);
    folder->path = full;
    describe_location(folder);
    folder->backend = (svs_backend){
        .context = folder,
        .location = folder->location,
        .list = windows_list,
        .open = windows_open,
        .info = windows_info,
        .read = windows_read,
        .close = windows_close,
        .remove = windows_remove,
        .lock = windows_take_lock,
        .unlock = windows_unlock,
        .write = windows_write,
        .sync = windows_sync,
        .rename = windows_rename,
        .sync_folder = windows_sync_folder,
        .destroy = windows_destroy,
    };
    return &folder->backend;
}
#endif
