// A PATH operand: an entry's name, and then the library's path within that entry.
#pragma once

#include "session.h"

typedef struct place {
    const char *typed; ///< The whole path.
    const char *key;
    const char *rest;
    svs_document *document; ///< The whole entry. The caller destroys it.
} place;

/// Sets the key and the rest, if the path starts with one of the slot's entries.
bool match_entry(session *s, const char *path, place *found);
/// The same, and loads the entry. Otherwise it says which entries there are.
exit_status find_entry(session *s, const char *path, place *found);

/// What goes between a path and these further steps.
const char *joint(const char *steps);
/// The length of what comes before the last step of the first `size` bytes of a sound path.
size_t before_last_step(const char *path, size_t size);
/// svs_at for the first `size` bytes of `path`.
svs_status part_at(svs_value value, const char *path, size_t size, svs_value *part,
                   svs_error *error);
const svs_type *past_optionals(const svs_type *type);

/// Prints `s->error`, whose path starts after the first `size` bytes of `at->rest`.
exit_status fail_at(const session *s, const place *at, size_t size, const char *advice);
/// Prints svs_at's error, with the fields of the struct that lacks one, or else with `advice`.
exit_status no_such_part(const session *s, const place *at, const char *advice);
