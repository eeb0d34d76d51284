#include "formats/system.h"

#ifndef _WIN32
#include "base/bytes.h"
#include "base/error.h"
#include "base/hash.h"

#include <dirent.h>
#include <errno.h>
#include <iconv.h>
#include <sys/stat.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

static svs_status unreadable(const char *what, const char *path, svs_error *error) {
    const svs_status status = errno == ENOENT || errno == ENOTDIR
                                  ? svs_fail(error, SVS_ABSENT, "there is no such %s", what)
                                  : svs_fail(error, SVS_UNREACHABLE, "%s", strerror(errno));
    return svs__in_file(status, path, error);
}

svs_status svs__open_for_reading(const char *path, FILE **file, uint64_t *size, svs_error *error) {
    struct stat facts;
    if (stat(path, &facts) != 0) return unreadable("file", path, error);
    if (!S_ISREG(facts.st_mode)) {
        return svs__in_file(svs_fail(error, SVS_UNREACHABLE, "is not a regular file"), path, error);
    }
    *file = fopen(path, "rbe");
    if (*file) setvbuf(*file, nullptr, _IONBF, 0); // Its reader has a window of its own.
    *size = (uint64_t)facts.st_size;
    return *file ? SVS_OK : unreadable("file", path, error);
}

svs_status svs__list_folder(const char *folder, void (*found)(void *list, const char *name),
                            void *list, svs_error *error) {
    DIR *listing = opendir(folder);
    if (!listing) return unreadable("folder", folder, error);
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct stat facts;
        if (fstatat(dirfd(listing), entry->d_name, &facts, 0) == 0 && S_ISREG(facts.st_mode)) {
            found(list, entry->d_name);
        }
    }
    closedir(listing);
    return SVS_OK;
}

uint64_t svs__file_stamp(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode)) return 0;
    const int64_t parts[] = {(int64_t)facts.st_ino, facts.st_size,        facts.st_mtim.tv_sec,
                             facts.st_mtim.tv_nsec, facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec};
    return svs__hash(parts, sizeof parts, 0) | 1;
}

svs_status svs__convert_to_utf8(svs_span bytes, const char *encoding, svs_buffer *out,
                                svs_error *error) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) {
        return svs_fail(error, SVS_UNSUPPORTED, "the encoding \"%s\" is not known", encoding);
    }
    byte_writer writer = svs__writer(out);
    char *next = (char *)bytes.data;
    bool valid = true;
    for (bool flushed = false; valid && !flushed;) {
        size_t room = bytes.size + 64;
        char *to = svs__write_room(&writer, room);
        if (!to) break;
        flushed = bytes.size == 0; // Some converters hold a letter back in case an accent follows.
        valid = iconv(converter, flushed ? nullptr : &next, &bytes.size, &to, &room) != SIZE_MAX ||
                errno == E2BIG;
        out->size = (size_t)(to - out->data);
    }
    iconv_close(converter);
    TRY(svs__writer_finish(&writer, error));
    return valid ? SVS_OK : svs_fail(error, SVS_SYNTAX, "is not valid %s", encoding);
}
#endif
