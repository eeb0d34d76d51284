// The game whose files are in files/. Each released format has files there that must open, to these
// values, in every later version: never regenerate them, and never change what this game holds.
#pragma once

#include "schema/everything.h"

#include <savestone/savestone.h>

enum { GENERATIONS = 4, UNITS = 20'000 };

typedef struct {
    uint64_t id;
    char name[16];
    float x;
    int16_t hp;
    Job job;
} Unit;

typedef struct {
    Unit *units;
    size_t unit_count;
} Army;

SVS_STRUCT(Unit, SVS_FIELD(id), SVS_FIELD(name), SVS_FIELD(x), SVS_FIELD(hp),
           SVS_FIELD_OF(job, Job));
SVS_STRUCT(Army, SVS_LIST(units, unit_count, Unit));

/// A value with every kind in it. Free both with svs_free.
Everything golden_everything(void);
/// Each generation changes and removes a few rows of the one before, so it is saved as a patch.
Army golden_army(unsigned generation);

/// `variant` is "plain", "compressed" or "encrypted". Destroy `*key` after closing the store.
svs_store *golden_store(const char *folder, const char *variant, bool read_only, svs_key **key);

/// Writes this version's files into a folder.
void golden_write(const char *folder);
