// A small game, and storage that fails or answers late on demand.
#pragma once

#include "support/test.h"

#include <savestone/savestone.h>

typedef enum { WARRIOR, MAGE } Job;
typedef struct {
    int32_t item, count;
    bool equipped;
} Stack;
typedef struct {
    char name[24];
    Job job;
    int32_t level, gold;
    float pos[3];
    Stack *bag;
    size_t bag_count;
    void *portrait;
} Player;

SVS_ENUM(Job, WARRIOR, MAGE);
SVS_STRUCT(Stack, SVS_FIELD(item, .row_of = "items"), SVS_FIELD(count), SVS_FIELD(equipped));
SVS_STRUCT(Player, SVS_FIELD(name), SVS_FIELD_OF(job, Job), SVS_FIELD(level, .initial = "1"),
           SVS_FIELD(gold, .was = "coins"), SVS_FIELD(pos), SVS_LIST(bag, bag_count, Stack));

/// These fail the test if the call fails. A store with no place gets `test_disk`.
svs_store *open_store(svs_store_options options);
svs_slot *open_test_slot(svs_store *store, const char *name);
void put_int(svs_slot *slot, const char *key, int64_t value);
/// -1 if there is no such entry.
int64_t get_int(svs_slot *slot, const char *key);
/// Puts the entry "gold" and saves.
void save_gold(svs_slot *slot, int64_t gold);
/// The same from the opening of a store to its closing; and the reverse, for any entry.
void store_gold(svs_store_options options, const char *name, int64_t gold);
int64_t stored_int(svs_store_options options, const char *name, const char *key);

/// SVS_OK, or why the slot did not open.
svs_status try_open(svs_store *store, const char *name, svs_slot_options options);
/// Polls until an event of this kind comes, skipping others.
svs_event await_event(svs_store *store, svs_event_kind kind);
/// Polls until the store is idle, and counts the events of this kind.
size_t count_events(svs_store *store, svs_event_kind kind);

/// A digest of the names and contents of all files but locks.
uint64_t disk_digest(const svs_backend *backend);

/// Files in memory, empty at the start of each test that uses DISK_TEST.
typedef struct fake_disk {
    svs_backend backend;
    const svs_backend *files;
    atomic_size_t calls;
    size_t fail_at;       ///< The call that fails with SVS_UNREACHABLE, from 1.
    atomic_bool full;     ///< Writes fail.
    const char *full_for; ///< Or only those to files whose names hold this.
    atomic_bool stalled;  ///< Syncs wait until this is cleared.
    atomic_size_t bytes_written;
    size_t bytes_read;
    size_t waits;   ///< After `answer_later`: polls since the last answer.
    size_t flushes; ///< That succeeded.
    bool over_quota;
} fake_disk;

extern fake_disk test_disk;

/// Makes `test_disk` need three polls for each fetch and flush, as IndexedDB might.
void answer_later(void);

/// Milliseconds, for a store's `clock`.
extern int64_t test_now;
int64_t test_clock(void *context);

int start_disk(void **state);
int stop_disk(void **state);
#define DISK_TEST(name) cmocka_unit_test_setup_teardown(name, start_disk, stop_disk)
