/// A value to and from bytes in memory, for a network message, an undo step or storage of your own.
///
///     svs_buffer bytes = {};
///     if (svs_to_bytes(SVS_AS(Player, &player), nullptr, &bytes, &error) != SVS_OK) ...
///
///     Player copy;
///     const svs_span span = {bytes.data, bytes.size};
///     if (svs_from_bytes(span, SVS_AS(Player, &copy), nullptr, &error) != SVS_OK) ...
///     svs_buffer_free(&bytes);
///
/// The bytes carry their type and a checksum, so they load after the struct has changed, as a save
/// does, and damage is noticed. Equal values give equal bytes on every platform.
#ifndef SAVESTONE_BYTES_H
#define SAVESTONE_BYTES_H

#include <savestone/value.h>

typedef struct svs_bytes_options {
    /// A zstd level, from 1 (fast) to 19 (small), which is used if it saves room. 0 means none.
    int32_t compression;
    svs_limits limits;
    const void *reserved[4];
} svs_bytes_options;

/// Replaces the contents of `out`, whose allocator also gives the working memory; on failure it is
/// left empty. An enum value or a flag bit that has no name, and a map key that is used twice, are
/// SVS_MISUSE, since they could not be loaded.
SVS_CHECKED_API svs_status svs_to_bytes(svs_value value, const svs_bytes_options *options,
                                        svs_buffer *out, svs_error *error);

/// Fills `out`, matching fields and enum members by name. Nothing in it points into `bytes`.
SVS_CHECKED_API svs_status svs_from_bytes(svs_span bytes, svs_value out,
                                          const svs_read_options *options, svs_error *error);

/// Reads the value with the type that it was written with. Destroy it with svs_document_destroy.
SVS_CHECKED_API svs_status svs_document_from_bytes(svs_span bytes, const svs_read_options *options,
                                                   svs_document **document, svs_error *error);

#endif // layer: codec
