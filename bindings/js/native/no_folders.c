// The package brings its own backend for Node.js. Defining this keeps the POSIX one, and
// Emscripten's code for its system calls, out of the modules.
#include <savestone/backend.h>

svs_backend *svs_folder_backend(const char *, const svs_allocator *, svs_error *error) {
    svs_fail(error, SVS_UNSUPPORTED, "this module has no file system");
    return nullptr;
}
