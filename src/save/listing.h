// Reading the summaries of a store's slots, from a job's `run`.
#pragma once

#include "save/state.h"

/// Starts zeroed, and keeps its place while a backend gives SVS_PENDING.
typedef struct slot_listing {
    svs_saves *saves;
    listed_slots slots;
} slot_listing;

/// Fills `listing->saves`, and brings the store's `last_order` up to date.
[[nodiscard]] svs_status svs__list_slots(svs_store *store, slot_listing *listing, svs_error *error);
void svs__free_listing(const svs_store *store, slot_listing *listing);
