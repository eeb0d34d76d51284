// What POSIX systems give besides files: random bytes and the place for saves.
#include "storage/files.h"

#ifndef _WIN32
#include "base/error.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

svs_status svs__random(void *bytes, size_t size, svs_error *error) {
    if (getentropy(bytes, size) == 0) return SVS_OK;
    return svs_fail(error, SVS_UNREACHABLE, "the system gave no random bytes: %s", strerror(errno));
}

static const char *folder_in_variable(const char *variable) {
    const char *path = getenv(variable);
    return path && path[0] == '/' ? path : nullptr;
}

svs_status svs_save_folder(const char *game, svs_buffer *path, svs_error *error) {
    if (!game || !game[0]) return svs_fail(error, SVS_MISUSE, "the game needs a name");
#ifdef __APPLE__
    const char *data = nullptr;
    const char *below_home = "/Library/Application Support/";
#else
    const char *data = folder_in_variable("XDG_DATA_HOME");
    const char *below_home = "/.local/share/";
#endif
    const char *home = folder_in_variable("HOME");
    if (!data && !home) {
        return svs_fail(error, SVS_UNREACHABLE,
                        "HOME is not set, so there is no usual place for saves; name a folder");
    }
    byte_writer writer = svs__writer(path);
    svs__write_string(&writer, data ? data : home);
    svs__write_string(&writer, data ? "/" : below_home);
    svs__write_file_name(&writer, game, false);
    return svs__writer_finish(&writer, error);
}
#endif
