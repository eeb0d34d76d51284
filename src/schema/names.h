// The names that a definition answers to: today's, earlier ones, and removed ones.
#pragma once

#include "base/map.h"

#include <savestone/schema.h>

/// Takes the next name from a list like "coins, money", which may be null. False at its end.
bool svs__next_name(const char **list, svs_span *name);

/// Fills an empty map whose entries point to each name's field, or to null for a removed one.
/// Fails with SVS_MISUSE if a name would mean two things.
[[nodiscard]] svs_status svs__index_names(const svs_type *type, hash_map *names, svs_error *error);
