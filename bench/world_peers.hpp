// The world to and from bytes with other libraries, each used as its documentation advises.
#pragma once

#include "world.h"

#include <array>
#include <string_view>

struct WorldPeer {
    const char *name;
    /// The bytes last until the next call, which reuses their memory.
    std::string_view (*encode)(const World &world);
    /// Checks the bytes, as far as the library can. Lists come from `allocator`, or from malloc.
    World (*decode)(std::string_view bytes, const svs_allocator *allocator);
};

extern const WorldPeer protobuf_peer;
extern const WorldPeer flatbuffers_peer;
extern const WorldPeer cereal_peer;

inline const std::array world_peers = {&protobuf_peer, &flatbuffers_peer, &cereal_peer};
