#include "journal/synced.h"

#include "base/system.h"
#include "journal/slots.h"

constexpr int guard_tries = 2000;
constexpr uint32_t guard_pause_ms = 5;

static svs_status find_sync_state(const svs_backend *backend, const char *file, svs_error *error) {
    svs_file_info info;
    return svs__file_info(backend, svs__slot_sibling(file, SYNC_STATE_SUFFIX).text, &info, error);
}

static svs_status take_lock(const svs_backend *backend, const char *file, const char *suffix,
                            void **lock, svs_error *error) {
    return backend->lock(backend->context, svs__slot_sibling(file, suffix).text, lock, error);
}

svs_status svs__lock_slot(const svs_backend *backend, const char *file, bool for_sync, void **lock,
                          svs_error *error) {
    // A first try that fails must leave `error` alone if the second works.
    svs_error first;
    svs_status status = take_lock(backend, file, ".lock", lock, &first);
    if (status == SVS_OK) return SVS_OK;
    if (status == SVS_BUSY && !for_sync && find_sync_state(backend, file, nullptr) == SVS_OK) {
        for (int i = 0; i < guard_tries; i++) {
            void *guard;
            const svs_status guarded = take_lock(backend, file, SYNC_GUARD_SUFFIX, &guard, nullptr);
            if (guarded == SVS_OK) {
                status = take_lock(backend, file, ".lock", lock, error);
                backend->unlock(backend->context, guard);
                return status;
            }
            if (guarded != SVS_BUSY) break;
            svs__sleep(guard_pause_ms);
        }
    }
    if (error) *error = first;
    return status;
}
