// Which bytes a description touches.
#pragma once

#include <savestone/schema.h>

/// Fails with SVS_MISUSE if the type's own level reaches outside its size, or if two of a struct's
/// fields share a byte: then one could overwrite the count or the pointer of the other.
[[nodiscard]] svs_status svs__check_extent(const svs_type *type, const svs_allocator *allocator,
                                           svs_error *error);
