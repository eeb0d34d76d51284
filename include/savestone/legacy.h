/// Reading the files of a game that shipped without savestone, inside the store's `legacy` hook.
///
///     static svs_status import(svs_slot *slot, uint32_t *version, void *, svs_error *error) {
///         *version = 1;
///         Player old;
///         svs_status status = svs_legacy_json(slot, nullptr, "save.json", SVS_AS(Player, &old),
///         error); return status ? status : svs_put(slot, "player", SVS_AS(Player, &old), error);
///     }
#ifndef SAVESTONE_LEGACY_H
#define SAVESTONE_LEGACY_H

#include <savestone/store.h>

/// Replaces the contents of `bytes` with the file `name` in `folder`, or in the store's own folder
/// if that is null. Gives SVS_ABSENT only if there is no such file: one that is denied or busy is
/// another failure, so that the hook cannot mistake it for a player with no save.
SVS_CHECKED_API svs_status svs_legacy_read(svs_slot *slot, const char *folder, const char *name,
                                           svs_buffer *bytes, svs_error *error);

/// svs_legacy_read, and then svs_json_read into `out` with the store's allocator and limits.
SVS_CHECKED_API svs_status svs_legacy_json(svs_slot *slot, const char *folder, const char *name,
                                           svs_value out, svs_error *error);

/// Puts what svs_json_read makes of `json` as a `type`, with no struct to fill or free.
SVS_CHECKED_API svs_status svs_put_json(svs_slot *slot, const char *key, const svs_type *type,
                                        svs_span json, svs_error *error);

#endif // layer: save
