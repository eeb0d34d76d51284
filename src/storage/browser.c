// IndexedDB as a backend. Its functions are JavaScript's: see browser_library.js.
#include "base/error.h"
#include "base/memory.h"

#include <savestone/browser.h>

#ifdef __EMSCRIPTEN__
#include <string.h>

// `context` is the address of the browser_folder, under which JavaScript keeps its own state.
void svs__browser_start(void *context, const char *database);
void svs__browser_finish(void *context);
typeof(*(svs_backend){}.list) svs__browser_list;
typeof(*(svs_backend){}.open) svs__browser_open;
typeof(*(svs_backend){}.info) svs__browser_info;
typeof(*(svs_backend){}.read) svs__browser_read;
typeof(*(svs_backend){}.close) svs__browser_close;
typeof(*(svs_backend){}.remove) svs__browser_remove;
typeof(*(svs_backend){}.lock) svs__browser_lock;
typeof(*(svs_backend){}.unlock) svs__browser_unlock;
typeof(*(svs_backend){}.write) svs__browser_write;
typeof(*(svs_backend){}.rename) svs__browser_rename;
typeof(*(svs_backend){}.fetch) svs__browser_fetch;
typeof(*(svs_backend){}.flush) svs__browser_flush;

typedef struct browser_folder {
    svs_backend backend;
    svs_allocator allocator;
    char database[];
} browser_folder;

// A flush is one transaction, so the order of the writes before it does not matter.
static svs_status browser_sync(void *, void *, svs_error *) { return SVS_OK; }
static svs_status browser_sync_folder(void *, svs_error *) { return SVS_OK; }

static void browser_destroy(void *context) {
    const svs_allocator allocator = ((browser_folder *)context)->allocator;
    svs__browser_finish(context);
    svs__release(&allocator, context);
}

svs_backend *svs_browser_backend(const char *name, const svs_allocator *allocator,
                                 svs_error *error) {
    static const char prefix[] = "savestone/";
    if (!name || !name[0]) {
        svs_fail(error, SVS_MISUSE, "the game needs a name");
        return nullptr;
    }
    browser_folder *folder =
        svs__allocate(allocator, sizeof *folder + sizeof prefix + strlen(name));
    if (!folder) {
        svs__no_memory(error);
        return nullptr;
    }
    stpcpy(stpcpy(folder->database, prefix), name);
    folder->allocator = svs__allocator_or_default(allocator);
    folder->backend = (svs_backend){
        .context = folder,
        .location = folder->database,
        .list = svs__browser_list,
        .open = svs__browser_open,
        .info = svs__browser_info,
        .read = svs__browser_read,
        .close = svs__browser_close,
        .remove = svs__browser_remove,
        .lock = svs__browser_lock,
        .unlock = svs__browser_unlock,
        .write = svs__browser_write,
        .sync = browser_sync,
        .rename = svs__browser_rename,
        .sync_folder = browser_sync_folder,
        .fetch = svs__browser_fetch,
        .flush = svs__browser_flush,
        .destroy = browser_destroy,
    };
    svs__browser_start(folder, folder->database);
    return &folder->backend;
}
#else
svs_backend *svs_browser_backend(const char *, const svs_allocator *, svs_error *error) {
    svs_fail(error, SVS_UNSUPPORTED, "IndexedDB needs a build with Emscripten");
    return nullptr;
}
#endif
