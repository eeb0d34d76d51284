// Committing, from a job's `run`.
#pragma once

#include "save/state.h"

/// Gives `commit` a summary with `body` (which may be null) and the store's next order, and makes
/// it durable. `info`, if not null, describes the new generation and must be freed even on failure.
[[nodiscard]] svs_status svs__commit_generation(svs_store *store, journal *j, journal_commit commit,
                                                const journal_chunk *body, const char *name,
                                                svs_save_info *info, svs_error *error);
