// What is done to a disk while its power is cut, and what each slot may show afterwards.
#pragma once

#include "game.h"

enum { SLOT_COUNT = 2 };

extern const char *const slot_names[SLOT_COUNT];
extern const char *const slot_files[SLOT_COUNT][2];

typedef struct stamp_set {
    int64_t stamps[12];
    size_t count;
} stamp_set;

/// What has been promised so far.
typedef struct promises {
    stamp_set whole[SLOT_COUNT];  ///< With both files left alone.
    stamp_set halved[SLOT_COUNT]; ///< With either destroyed; empty while one is already.
    int64_t rival;                ///< A version that must be current or a conflict, or 0.
    bool may_conflict;            ///< Otherwise a conflict is a false alarm.
    bool needs_a_slot;            ///< During a rename, one of the names must have the save.
} promises;

typedef struct trial {
    svs_powercut *disk;
    svs_store_options options;
    size_t story_size;
    svs_store *store;
    svs_slot *slot;
    promises promised;
} trial;

typedef struct scenario {
    const char *name;
    void (*prepare)(trial *t); ///< With the power on.
    void (*act)(trial *t);     ///< Every step may fail.
} scenario;

extern const scenario scenarios[];
extern const size_t scenario_count;

bool set_has(const stamp_set *set, int64_t stamp);
/// Opens a slot for writing, which recovers it, and gives what it shows. If the disk worked
/// throughout, that is from then on the only thing that the slot may show.
int64_t open_and_look(trial *t, size_t slot);
void close_game(trial *t);

typedef enum destruction : uint8_t { BY_REMOVAL, BY_ZEROS, BY_ONE_BIT } destruction;

/// False if there is no such file.
bool destroy_file(svs_powercut *disk, const char *name, destruction way);
