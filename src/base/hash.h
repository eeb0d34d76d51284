#pragma once

#include <stddef.h>
#include <stdint.h>

/// XXH3, 64 bits.
uint64_t svs__hash(const void *bytes, size_t size, uint64_t seed);
