// The transport as the engine uses it: whole objects, within limits, on a service that has shown
// that it honours conditions.
#pragma once

#include "base/memory.h"
#include "storage/files.h"

#include <savestone/transport.h>
#include <stdatomic.h>

typedef struct cloud_tag {
    char text[sizeof((svs_transfer){}.tag)]; ///< Empty for an object that does not exist.
} cloud_tag;

typedef struct cloud_link {
    svs_transport transport;
    uint64_t size_limit;
    uint64_t session; ///< Random, for what is known to hold only as long as this sync is open.
    bool honours_conditions;
    unsigned failures; ///< How often the service could not be reached during this pass.

    // Shared with the game's thread.
    atomic_bool stopping;
    atomic_size_t bytes_done;
    atomic_size_t byte_count;
} cloud_link;

typedef svs_status cloud_visitor(void *context, const char *name, const cloud_tag *tag,
                                 svs_error *error);

[[nodiscard]] svs_status svs__cloud_list(cloud_link *cloud, cloud_visitor *visit, void *context,
                                         svs_error *error);
/// An object that does not exist gives no bytes and an empty tag.
[[nodiscard]] svs_status svs__cloud_get(cloud_link *cloud, const char *name, svs_buffer *bytes,
                                        cloud_tag *tag, svs_error *error);
/// Replaces the content that `*tag` names, and sets `*tag` to the new one. SVS_CONFLICT if the
/// object holds something else by now.
[[nodiscard]] svs_status svs__cloud_put(cloud_link *cloud, const char *name, svs_span bytes,
                                        cloud_tag *tag, svs_error *error);
