/// Transports: how <savestone/sync.h> reaches the place where a player's cloud saves are kept.
///
/// <savestone/http.h> has one for S3-compatible services. For Steam, a console's service or a
/// backend of your own, write three functions:
///
///     static svs_status get(void *context, svs_transfer *transfer, svs_error *error) {
///         Blob *blob = find_blob(context, transfer->name);
///         if (!blob) return svs_fail(error, SVS_ABSENT, "no such object");
///         snprintf(transfer->tag, sizeof transfer->tag, "%s", blob->md5);
///         return transfer->receive(transfer, 0, blob->bytes, blob->size);
///     }
///     svs_transport transport = {.list = list, .get = get, .put = put, .context = &service};
#ifndef SAVESTONE_TRANSPORT_H
#define SAVESTONE_TRANSPORT_H

#include <savestone/base.h>

/// One call of a transport.
///
/// A tag is text that names one content of an object. Different contents must never share a tag,
/// even in different players' accounts: use a hash or a random id, not a counter or a time.
typedef struct svs_transfer svs_transfer;
struct svs_transfer {
    const char *name;     ///< For get and put: the object, such as "slot 1.sav". It has no slash.
    svs_span bytes;       ///< For put: the new content.
    const char *replaces; ///< For put: the tag that the object must have; null if it must be new.
    char tag[128];        ///< Set by get and put to the tag of the content.

    /// For list: call it for each object. Return any failure that it gives.
    svs_status (*found)(svs_transfer *transfer, const char *name, const char *tag);
    /// For get: call it with the content, whole or piece by piece. An `offset` of 0 starts again.
    /// Return any failure that it gives.
    svs_status (*receive)(svs_transfer *transfer, uint64_t offset, const void *bytes, size_t size);
    /// Call it now and then during slow work, with the bytes moved so far and in all (0 if
    /// unknown). If it gives false the game wants to stop: fail soon, with SVS_UNREACHABLE.
    bool (*proceed)(svs_transfer *transfer, uint64_t done, uint64_t total);
};

/// The functions run on the sync's background thread, one at a time, and may block. Each gives
/// SVS_UNREACHABLE when offline or when the reply was lost.
typedef struct svs_transport {
    svs_status (*list)(void *context, svs_transfer *transfer, svs_error *error);
    /// SVS_ABSENT if there is no such object.
    svs_status (*get)(void *context, svs_transfer *transfer, svs_error *error);
    /// Checks `replaces` and writes, as one atomic step. SVS_CONFLICT if the check fails.
    svs_status (*put)(void *context, svs_transfer *transfer, svs_error *error);
    void *context;
    const void *reserved[4];
} svs_transport;

#endif // layer: sync
