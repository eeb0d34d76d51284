// A cloud in memory that can be made to misbehave, and devices that sync with it.
#pragma once

#include "support/test.h"

#include <savestone/backend.h>
#include <savestone/slots.h>
#include <savestone/sync.h>

typedef struct fake_object {
    char name[256];
    char tag[32];
    char *bytes;
    size_t size;
} fake_object;

typedef struct fake_cloud {
    svs_transport transport;
    fake_object objects[24];
    size_t count;
    size_t writes;
    size_t gets, puts; ///< Calls so far.

    bool offline;
    bool ignores_if_match, ignores_if_none_match;
    bool loses_replies;
    uint64_t seed;
    size_t fault_percent; ///< Of calls that are dropped, cut short, garbled or left unanswered.
    /// Runs once, just before the next get or put of a slot, as if on another thread.
    void (*interruption)(void *context);
    void *context;
} fake_cloud;

void fake_cloud_start(fake_cloud *cloud);
/// Leaves it empty and usable.
void fake_cloud_free(fake_cloud *cloud);
fake_object *fake_cloud_find(fake_cloud *cloud, const char *name);
void fake_cloud_set(fake_cloud *cloud, const char *name, const void *bytes, size_t size);

typedef struct device {
    svs_backend *backend;
    svs_store *store;
    svs_sync *sync;
    const svs_sync_result *result; ///< Of the last pass.
    int64_t time;                  ///< What its clock says.
} device;

/// Starts the game on a zeroed device, or starts it again with other options.
void device_start(device *d, const svs_transport *transport, svs_store_options options);
void device_stop(device *d);

/// Saves `text` as the slot's one entry and as its title.
void device_save(device *d, const char *slot, const char *text);
void save_text(svs_slot *slot, const char *text);
/// That text, or "" if there is no save. It lasts until the thread's next call.
const char *device_load(device *d, const char *slot);
const char *load_text(svs_slot *slot);

/// Runs a pass, and gives what became of the slot. One that the pass omits is up to date.
svs_sync_slot device_sync(device *d, const char *slot);

#define ASSERT_SYNCS(d, slot, expected)                                                            \
    do {                                                                                           \
        const svs_sync_outcome outcome = device_sync(d, slot).outcome;                             \
        assert_string_equal((d)->result->message, "");                                             \
        assert_int_equal(outcome, expected);                                                       \
    } while (0)

#define ASSERT_SYNC_FAILS(d, slot, expected, words)                                                \
    do {                                                                                           \
        const svs_sync_slot failed = device_sync(d, slot);                                         \
        assert_int_equal(failed.outcome, SVS_SYNC_FAILED);                                         \
        ASSERT_CONTAINS(failed.message, words);                                                    \
        assert_int_equal(failed.status, expected);                                                 \
    } while (0)
