// A folder on a POSIX system.
#include "storage/files.h"

#ifndef _WIN32
#include "base/error.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

// Large writes go out in pieces, so that the disk works on one while the next is copied.
enum { WRITE_PIECE = 1 << 20, MOST_VECTORS = 256 };

typedef struct posix_folder {
    svs_backend backend;
    svs_allocator allocator;
    char path[];
} posix_folder;

typedef struct posix_path {
    char text[PATH_MAX];
} posix_path;

typedef struct posix_lock {
    int descriptor;
    posix_path path;
} posix_lock;

static svs_status system_failure(const char *action, svs_error *error) {
    const int number = errno;
    svs_status status = SVS_UNREACHABLE;
    if (number == ENOENT) status = SVS_ABSENT;
    if (number == ENOSPC || number == EDQUOT || number == EFBIG) status = SVS_DISK_FULL;
    return svs_fail(error, status, "cannot %s: %s%s", action, strerror(number),
                    status == SVS_DISK_FULL ? ". Make room on the disk and try again" : "");
}

// For a step of writing, where a missing folder must not read as "no save".
static svs_status write_failure(const char *action, svs_error *error) {
    const svs_status status = system_failure(action, error);
    if (status != SVS_ABSENT) return status;
    return svs_fail(error, SVS_UNREACHABLE, "cannot %s: the folder is gone", action);
}

// svs_folder_backend made sure that every name fits.
static const char *path_of(const posix_folder *folder, const char *name, posix_path *path) {
    snprintf(path->text, sizeof path->text, "%s/%s", folder->path, name);
    return path->text;
}

static int descriptor_of(void *file) { return (int)(intptr_t)file; }

static int open_path(const char *path, int flags) {
    int descriptor;
    // Without O_NONBLOCK a pipe in place of a save would hang the game.
    do descriptor = open(path, flags | O_CLOEXEC | O_NONBLOCK, 0666);
    while (descriptor < 0 && errno == EINTR);
    return descriptor;
}

static int sync_descriptor(int descriptor, [[maybe_unused]] bool is_folder) {
    int result;
    do {
#ifdef __APPLE__
        // fsync stops at the drive's cache here, but is all that some network file systems have.
        result = fcntl(descriptor, F_FULLFSYNC);
        if (result != 0 && (errno == ENOTSUP || errno == EINVAL || errno == ENOTTY)) {
            result = fsync(descriptor);
        }
#else
        result = is_folder ? fsync(descriptor) : fdatasync(descriptor);
#endif
    } while (result != 0 && errno == EINTR);
    return result;
}

static svs_status sync_folder_at(const char *path, svs_error *error) {
    const int descriptor = open_path(path, O_RDONLY | O_DIRECTORY);
    if (descriptor < 0) return write_failure("open the folder", error);
    // EINVAL: this file system has no such operation, so there is nothing more to wait for.
    const bool synced = sync_descriptor(descriptor, true) == 0 || errno == EINVAL;
    const svs_status status = synced ? SVS_OK : write_failure("sync the folder", error);
    close(descriptor);
    return status;
}

// A new folder is only durable once its parent is synced.
static svs_status make_folders(const posix_folder *folder, svs_error *error) {
    posix_path path;
    path_of(folder, "", &path);
    for (char *slash = strchr(path.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (access(path.text, F_OK) != 0) {
            if (mkdir(path.text, 0777) != 0 && errno != EEXIST) {
                return svs__in_file(write_failure("make the folder", error), path.text, error);
            }
            char after[sizeof "/.."];
            memcpy(after, slash, sizeof after);
            memcpy(slash, "/..", sizeof after);
            TRY(sync_folder_at(path.text, error));
            memcpy(slash, after, sizeof after);
        }
        *slash = '/';
    }
    return SVS_OK;
}

static int open_or_create(const posix_folder *folder, const char *path, int flags,
                          svs_status *status, svs_error *error) {
    int descriptor = open_path(path, flags | O_CREAT | O_NOFOLLOW);
    if (descriptor < 0 && errno == ENOENT) {
        *status = make_folders(folder, error);
        if (*status != SVS_OK) return -1;
        descriptor = open_path(path, flags | O_CREAT | O_NOFOLLOW);
    }
    *status = descriptor < 0 ? write_failure("create the file", error) : SVS_OK;
    return descriptor;
}

static svs_status posix_list(void *context, svs_name_visitor *visit, void *visit_context,
                             svs_error *error) {
    const posix_folder *folder = context;
    DIR *listing = opendir(folder->path);
    if (!listing && errno == ENOENT) return SVS_OK;
    svs_status status = listing ? SVS_OK : system_failure("list the folder", error);
    while (status == SVS_OK) {
        errno = 0;
        const struct dirent *entry = readdir(listing);
        if (!entry && errno) status = system_failure("list the folder", error);
        if (!entry) break;
        if (entry->d_type != DT_DIR) status = visit(visit_context, entry->d_name);
    }
    if (listing) closedir(listing);
    return status;
}

static svs_status posix_open(void *context, const char *name, svs_open_mode mode, void **file,
                             svs_error *error) {
    posix_path path;
    path_of(context, name, &path);
    svs_status status = SVS_OK;
    int descriptor;
    if (mode == SVS_OPEN_CREATE) {
        descriptor = open_or_create(context, path.text, O_WRONLY | O_TRUNC, &status, error);
    } else {
        descriptor = open_path(path.text, mode == SVS_OPEN_READ ? O_RDONLY : O_RDWR);
        if (descriptor < 0) status = system_failure("open the file", error);
    }
    *file = (void *)(intptr_t)descriptor; // NOLINT(performance-no-int-to-ptr): only a handle
    return status;
}

static svs_status posix_info(void *, void *file, svs_file_info *info, svs_error *error) {
    struct stat facts;
    if (fstat(descriptor_of(file), &facts) != 0) return write_failure("examine the file", error);
    if (!S_ISREG(facts.st_mode)) {
        return svs_fail(error, SVS_UNREACHABLE, "this is a folder or a device, not a file");
    }
#ifdef __APPLE__
    const struct timespec changed = facts.st_ctimespec;
#else
    const struct timespec changed = facts.st_ctim;
#endif
    // Unlike the time of modification, that of the last change cannot be set back by a program.
    const uint64_t nanoseconds = ((uint64_t)changed.tv_sec << 30) + (uint64_t)changed.tv_nsec;
    *info = (svs_file_info){.size = (uint64_t)facts.st_size,
                            .token = nanoseconds ^ ((uint64_t)facts.st_ino * 0x9E3779B97F4A7C15)};
    return SVS_OK;
}

static svs_status posix_read(void *, void *file, uint64_t offset, void *bytes, size_t size,
                             svs_error *error) {
    for (size_t done = 0; done < size;) {
        const ssize_t got = pread(descriptor_of(file), (char *)bytes + done,
                                  svs__min(size - done, 1 << 30), (off_t)(offset + done));
        if (got == 0) return svs_fail(error, SVS_BUSY, "the file shrank while it was being read");
        if (got < 0 && errno != EINTR) return write_failure("read the file", error);
        if (got > 0) done += (size_t)got;
    }
    return SVS_OK;
}

static void posix_close_file(void *, void *file) { close(descriptor_of(file)); }

// The next piece of `parts`, of which the first has `skipped` bytes written already.
static int gather(const svs_span *parts, size_t count, size_t skipped, struct iovec *vectors) {
    size_t used = 0;
    for (size_t room = WRITE_PIECE; used < count && used < MOST_VECTORS && room; used++) {
        const size_t size = svs__min(parts[used].size - skipped, room);
        vectors[used] = (struct iovec){size ? (char *)parts[used].data + skipped : nullptr, size};
        room -= size;
        skipped = 0;
    }
    return (int)used;
}

// Only a hint: the sync that follows reports any failure.
static void start_write_back([[maybe_unused]] int descriptor, [[maybe_unused]] uint64_t from,
                             [[maybe_unused]] uint64_t to) {
#if defined(__linux__) && defined(SYNC_FILE_RANGE_WRITE)
    sync_file_range(descriptor, (off_t)from, (off_t)(to - from), SYNC_FILE_RANGE_WRITE);
#endif
}

static svs_status posix_write(void *, void *file, uint64_t offset, const svs_span *parts,
                              size_t count, svs_error *error) {
    const int descriptor = descriptor_of(file);
    uint64_t started = offset;
    size_t skipped = 0;
    for (;;) {
        for (; count && skipped >= parts->size; parts++, count--) skipped -= parts->size;
        if (count == 0) break;
        struct iovec vectors[MOST_VECTORS];
        const ssize_t wrote =
            pwritev(descriptor, vectors, gather(parts, count, skipped, vectors), (off_t)offset);
        if (wrote < 0 && errno == EINTR) continue;
        if (wrote == 0) errno = ENOSPC;
        if (wrote <= 0) return write_failure("write the file", error);
        skipped += (size_t)wrote;
        offset += (uint64_t)wrote;
        if (offset - started < WRITE_PIECE) continue;
        // Whole pages only: one that is written again would have to wait for the disk.
        start_write_back(descriptor, started, offset & ~(uint64_t)0xFFFF);
        started = offset & ~(uint64_t)0xFFFF;
    }
    // An append is followed by other work before its sync; a header is not.
    if (started != 0 && offset > started) start_write_back(descriptor, started, offset);
    return SVS_OK;
}

static svs_status posix_sync(void *, void *file, svs_error *error) {
    if (sync_descriptor(descriptor_of(file), false) == 0) return SVS_OK;
    return write_failure("sync the file", error);
}

static svs_status posix_rename(void *context, const char *from, const char *to, svs_error *error) {
    posix_path old_path;
    posix_path new_path;
    if (rename(path_of(context, from, &old_path), path_of(context, to, &new_path)) == 0) {
        return SVS_OK;
    }
    return write_failure("put the new file in place", error);
}

static svs_status posix_remove(void *context, const char *name, svs_error *error) {
    posix_path path;
    if (unlink(path_of(context, name, &path)) == 0) return SVS_OK;
    return system_failure("remove the file", error);
}

static svs_status posix_sync_folder(void *context, svs_error *error) {
    return sync_folder_at(((const posix_folder *)context)->path, error);
}

static bool is_still_named(const posix_lock *lock) {
    struct stat held;
    struct stat named;
    return fstat(lock->descriptor, &held) == 0 && stat(lock->path.text, &named) == 0 &&
           held.st_ino == named.st_ino;
}

// A holder removes the lock file before it lets go, so a lock counts only if its file has the name.
static svs_status take_lock(const posix_folder *folder, posix_lock *lock, svs_error *error) {
    for (int tries = 0; tries < 8; tries++) {
        svs_status status;
        lock->descriptor = open_or_create(folder, lock->path.text, O_RDWR, &status, error);
        TRY(status);
        const bool locked = flock(lock->descriptor, LOCK_EX | LOCK_NB) == 0;
        if (locked && is_still_named(lock)) return SVS_OK;
        if (!locked && errno != EWOULDBLOCK) status = write_failure("lock the slot", error);
        close(lock->descriptor);
        TRY(status);
        if (!locked) break;
    }
    return svs_fail(error, SVS_BUSY,
                    "the slot is already open for writing, here or in another copy of the game; "
                    "close it there first");
}

static svs_status posix_take_lock(void *context, const char *name, void **handle,
                                  svs_error *error) {
    const posix_folder *folder = context;
    posix_lock *lock = svs__allocate(&folder->allocator, sizeof *lock);
    if (!lock) return svs__no_memory(error);
    path_of(folder, name, &lock->path);
    const svs_status status = take_lock(folder, lock, error);
    if (status == SVS_OK) {
        *handle = lock;
    } else {
        svs__release(&folder->allocator, lock);
    }
    return status;
}

static void posix_unlock(void *context, void *handle) {
    const posix_folder *folder = context;
    posix_lock *lock = handle;
    if (is_still_named(lock)) unlink(lock->path.text);
    close(lock->descriptor);
    svs__release(&folder->allocator, lock);
}

static void posix_destroy(void *context) {
    const svs_allocator allocator = ((posix_folder *)context)->allocator;
    svs__release(&allocator, context);
}

svs_backend *svs_folder_backend(const char *path, const svs_allocator *allocator,
                                svs_error *error) {
    if (!path || !path[0]) {
        svs_fail(error, SVS_MISUSE, "the folder's path is empty; use \".\" for the current one");
        return nullptr;
    }
    // A relative path is fixed now, so that a later chdir cannot move the saves.
    posix_path start = {};
    if (path[0] != '/' && !getcwd(start.text, sizeof start.text)) {
        write_failure("find the current folder", error);
        return nullptr;
    }
    const size_t size = strlen(start.text) + 1 + strlen(path) + 1;
    if (size + sizeof(file_name) > PATH_MAX) {
        svs__in_file(svs_fail(error, SVS_TOO_LARGE, "the folder's path is too long"), path, error);
        return nullptr;
    }
    posix_folder *folder = svs__allocate(allocator, sizeof *folder + size);
    if (!folder) {
        svs__no_memory(error);
        return nullptr;
    }
    folder->allocator = svs__allocator_or_default(allocator);
    stpcpy(stpcpy(stpcpy(folder->path, start.text), start.text[0] ? "/" : ""), path);
    folder->backend = (svs_backend){
        .context = folder,
        .location = folder->path,
        .list = posix_list,
        .open = posix_open,
        .info = posix_info,
        .read = posix_read,
        .close = posix_close_file,
        .remove = posix_remove,
        .lock = posix_take_lock,
        .unlock = posix_unlock,
        .write = posix_write,
        .sync = posix_sync,
        .rename = posix_rename,
        .sync_folder = posix_sync_folder,
        .destroy = posix_destroy,
    };
    return &folder->backend;
}
#endif
