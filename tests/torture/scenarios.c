#include "scenarios.h"

#include "storage/files.h"

#include <stdio.h>
#include <stdlib.h>

const char *const slot_names[SLOT_COUNT] = {"one", "two"};
const char *const slot_files[SLOT_COUNT][2] = {{"one.sav", "one.sav.bak"},
                                               {"two.sav", "two.sav.bak"}};

static svs_error last_error;

static void must(svs_status status) {
    if (status == SVS_OK) return;
    fprintf(stderr, "a step failed with the power on: %s\n", last_error.message);
    abort();
}

// ---- Promises -----------------------------------------------------------------------------------

bool set_has(const stamp_set *set, int64_t stamp) {
    for (size_t i = 0; i < set->count; i++) {
        if (set->stamps[i] == stamp) return true;
    }
    return false;
}

static void allow(trial *t, size_t slot, int64_t stamp) {
    stamp_set *whole = &t->promised.whole[slot];
    stamp_set *halved = &t->promised.halved[slot];
    if (!set_has(whole, stamp)) whole->stamps[whole->count++] = stamp;
    if (halved->count && !set_has(halved, stamp)) halved->stamps[halved->count++] = stamp;
}

static void promise(trial *t, size_t slot, int64_t stamp, bool mirrored) {
    t->promised.whole[slot] = (stamp_set){{stamp}, 1};
    if (mirrored) t->promised.halved[slot] = t->promised.whole[slot];
}

// Records the result of a call that was to make the open slot show `stamp`.
static bool saved(trial *t, int64_t stamp, svs_status status) {
    allow(t, 0, stamp);
    if (status != SVS_OK) return false;
    promise(t, 0, stamp, !svs_report_find(svs_slot_report(t->slot), SVS_NOTE_NOT_MIRRORED));
    return true;
}

// ---- Steps --------------------------------------------------------------------------------------

void close_game(trial *t) {
    svs_store_close(t->store);
    t->store = nullptr;
    t->slot = nullptr;
}

static svs_store *fresh_store(trial *t) {
    close_game(t);
    t->options.backend = svs_powercut_backend(t->disk);
    t->store = svs_store_open(&t->options, &last_error);
    must(t->store ? SVS_OK : last_error.status);
    return t->store;
}

int64_t open_and_look(trial *t, size_t slot) {
    const bool struck_before = svs_powercut_struck(t->disk);
    t->slot = svs_slot_open(fresh_store(t), slot_names[slot], &last_error);
    if (!t->slot) return last_error.status == SVS_DAMAGED ? SHOWS_DAMAGE : SHOWS_ERROR;
    const int64_t stamp = stamp_of(t->slot);
    (void)svs_store_flush(t->store, nullptr); // A large slot's mirror is checked after it opens.
    if (svs_powercut_struck(t->disk) == struck_before && set_has(&t->promised.whole[slot], stamp) &&
        !svs_report_find(svs_slot_report(t->slot), SVS_NOTE_REPAIR_FAILED)) {
        promise(t, slot, stamp, true);
    }
    return stamp;
}

static void try_saving(trial *t, int64_t stamp) {
    if (t->slot) saved(t, stamp, save_stamp(t->slot, stamp, t->story_size, &last_error));
}

static void save_up_to(trial *t, int64_t last) {
    open_and_look(t, 0);
    for (int64_t stamp = 1; stamp <= last; stamp++) try_saving(t, stamp);
}

static svs_buffer take_file(svs_powercut *disk, const char *name) {
    svs_buffer bytes = {};
    must(svs__file_read(svs_powercut_backend(disk), name, UINT64_MAX, &bytes, &last_error));
    return bytes;
}

static void place_file(svs_powercut *disk, const char *name, svs_buffer *bytes) {
    must(svs__file_replace(svs_powercut_backend(disk), name, "incoming",
                           &(svs_span){bytes->data, bytes->size}, 1, &last_error));
    svs_buffer_free(bytes);
}

bool destroy_file(svs_powercut *disk, const char *name, destruction way) {
    const svs_backend *backend = svs_powercut_backend(disk);
    if (svs__file_info(backend, name, &(svs_file_info){}, nullptr) != SVS_OK) return false;
    if (way == BY_REMOVAL) {
        must(svs__file_remove(backend, name, &last_error));
    } else {
        svs_buffer bytes = take_file(disk, name);
        if (way == BY_ZEROS) memset(bytes.data, 0, bytes.size);
        if (way == BY_ONE_BIT && bytes.size > 100) bytes.data[bytes.size - 100] ^= 1;
        place_file(disk, name, &bytes);
    }
    return true;
}

// ---- Starting points ----------------------------------------------------------------------------

static void with_nothing(trial *) {}
static void with_saves(trial *t) { save_up_to(t, 2); }

// Stops just before the save that compacts, which shows as a file that gets no longer.
static void with_a_long_file(trial *t) {
    open_and_look(t, 0);
    int64_t period = 0;
    uint64_t size = 0;
    for (int64_t stamp = 1; !period || stamp < (2 * period) - 3; stamp++) {
        try_saving(t, stamp);
        svs_file_info info;
        must(svs__file_info(t->options.backend, slot_files[0][0], &info, &last_error));
        if (!period && info.size <= size) period = stamp;
        size = info.size;
    }
}

static void with_a_lost_file(trial *t, size_t which) {
    save_up_to(t, 2);
    destroy_file(t->disk, slot_files[0][which], BY_ZEROS);
    t->promised.halved[0] = (stamp_set){};
}

static void with_a_lost_sav(trial *t) { with_a_lost_file(t, 0); }
static void with_a_lost_mirror(trial *t) { with_a_lost_file(t, 1); }

static void with_both_lost(trial *t) {
    with_a_lost_sav(t);
    destroy_file(t->disk, slot_files[0][1], BY_ZEROS);
    promise(t, 0, SHOWS_DAMAGE, false);
}

// As after a save that was reported as not mirrored.
static void with_a_stale_mirror(trial *t) {
    save_up_to(t, 1);
    svs_buffer old = take_file(t->disk, slot_files[0][1]);
    try_saving(t, 2);
    place_file(t->disk, slot_files[0][1], &old);
    t->promised.halved[0] = (stamp_set){};
}

static void with_an_older_file_from_the_cloud(trial *t) {
    save_up_to(t, 1);
    svs_buffer old = take_file(t->disk, slot_files[0][0]);
    try_saving(t, 2);
    place_file(t->disk, slot_files[0][0], &old);
    promise(t, 0, 1, false);
    t->promised.halved[0] = (stamp_set){};
    t->promised.rival = 2;
    t->promised.may_conflict = true;
}

static svs_status add_a_thousand(svs_slot *slot, void *, svs_error *error) {
    int64_t stamp = 0;
    svs_get_int(slot, "global", &stamp, nullptr);
    return put_stamp(slot, stamp + 1000, 700, error);
}

static void with_an_old_version(trial *t) {
    static const svs_step step = {.from = 1, .run = add_a_thousand};
    save_up_to(t, 2);
    t->options.version = 2;
    t->options.steps = &step;
    t->options.step_count = 1;
    promise(t, 0, 1002, true);
}

// ---- What is interrupted ------------------------------------------------------------------------

static void save_thrice(trial *t) {
    open_and_look(t, 0);
    for (int64_t stamp = 501; stamp <= 503; stamp++) try_saving(t, stamp);
}

static void save_in_two_sessions(trial *t) {
    for (int64_t stamp = 501; stamp <= 502; stamp++) {
        open_and_look(t, 0);
        try_saving(t, stamp);
    }
}

static void restore_and_pin(trial *t) {
    if (open_and_look(t, 0) <= 0) return;
    if (saved(t, 1, svs_slot_restore(t->slot, 1, &last_error))) {
        (void)svs_slot_pin(t->slot, 2, true, &last_error);
    }
}

static void start_a_new_game(trial *t) {
    if (open_and_look(t, 0) <= 0) return;
    if (!saved(t, SHOWS_EMPTY, svs_slot_new_game(t->slot, &last_error))) return;
    try_saving(t, 501);
    saved(t, 2, svs_slot_restore_backup(t->slot, &last_error));
}

static void start_over(trial *t) {
    const svs_slot_options anew = {.new_game = true};
    allow(t, 0, SHOWS_EMPTY);
    t->slot = svs_slot_open_with(fresh_store(t), slot_names[0], &anew, &last_error);
    try_saving(t, 501);
}

static void resolve_the_conflict(trial *t) {
    svs_saves *others = nullptr;
    if (open_and_look(t, 0) <= 0 || svs_slot_conflicts(t->slot, &others, &last_error) != SVS_OK) {
        return;
    }
    if (others->count) saved(t, 2, svs_slot_resolve(t->slot, &others->items[0], &last_error));
    svs_saves_free(others);
}

static void rename_and_back(trial *t) {
    t->promised.needs_a_slot = true;
    for (size_t from = 0; from < SLOT_COUNT; from++) {
        allow(t, from, SHOWS_NOTHING);
        allow(t, !from, 2);
        if (svs_store_rename(fresh_store(t), slot_names[from], slot_names[!from], &last_error)) {
            return;
        }
        promise(t, from, SHOWS_NOTHING, true);
        promise(t, !from, 2, true);
    }
}

static void delete_and_reuse(trial *t) {
    allow(t, 0, SHOWS_NOTHING);
    if (svs_store_delete(fresh_store(t), slot_names[0], &last_error) != SVS_OK) return;
    promise(t, 0, SHOWS_NOTHING, true);
    open_and_look(t, 0);
    try_saving(t, 501);
}

const scenario scenarios[] = {
    {"first save", with_nothing, save_in_two_sessions},
    {"save", with_saves, save_thrice},
    {"compaction", with_a_long_file, save_thrice},
    {"repair of the .sav", with_a_lost_sav, save_in_two_sessions},
    {"repair of the mirror", with_a_lost_mirror, save_in_two_sessions},
    {"migration", with_an_old_version, save_in_two_sessions},
    {"restore and pin", with_saves, restore_and_pin},
    {"new game", with_saves, start_a_new_game},
    {"new game over damage", with_both_lost, start_over},
    {"conflict", with_an_older_file_from_the_cloud, resolve_the_conflict},
    {"rename", with_saves, rename_and_back},
    {"delete", with_a_stale_mirror, delete_and_reuse},
    {"delete with a lost .sav", with_a_lost_sav, delete_and_reuse},
};
const size_t scenario_count = sizeof scenarios / sizeof scenarios[0];
