#pragma once

#include <savestone/base.h>

/// XXH3, 64 bits.
uint64_t svs__hash(const void *bytes, size_t size, uint64_t seed);
/// The same as svs__hash, with seed 0, of the parts put end to end.
uint64_t svs__hash_parts(const svs_span *parts, size_t count);
