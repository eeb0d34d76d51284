// One pass over every slot that either side has. It runs in the background.
#pragma once

#include "journal/synced.h"
#include "sync/cloud.h"

#include <savestone/sync.h>

/// What lasts from pass to pass.
typedef struct sync_session {
    svs_storage storage;
    cloud_link cloud;
    atomic_uint slots_done;
    atomic_uint slot_count;
} sync_session;

typedef struct pass_report {
    svs_sync_result result;
    svs_error error;
    svs_arena *arena; ///< Holds the result's slots and strings.
} pass_report;

/// Replaces the contents of `report`.
void svs__run_pass(sync_session *session, pass_report *report);
