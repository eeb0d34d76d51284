// All that reading tables asks of the platform. Paths are UTF-8.
#pragma once

#include <savestone/base.h>
#include <stdio.h>

/// Opens a regular file to read. SVS_ABSENT if there is none.
[[nodiscard]] svs_status svs__open_for_reading(const char *path, FILE **file, uint64_t *size,
                                               svs_error *error);

/// Calls `found(list, name)` for each regular file. SVS_ABSENT if there is no such folder.
[[nodiscard]] svs_status svs__list_folder(const char *folder,
                                          void (*found)(void *list, const char *name), void *list,
                                          svs_error *error);

/// A number that changes when the file does, or 0 if there is no such file.
uint64_t svs__file_stamp(const char *path);

/// Replaces the contents of `out`. Fails with SVS_UNSUPPORTED for an unknown encoding, and with
/// SVS_SYNTAX at bytes that are not valid in it, leaving in `out` the text before them.
[[nodiscard]] svs_status svs__convert_to_utf8(svs_span bytes, const char *encoding, svs_buffer *out,
                                              svs_error *error);
