// A type as bytes, without its memory layout. Types that mean the same give the same bytes.
#pragma once

#include "base/budget.h"
#include "base/bytes.h"

#include <savestone/schema.h>

/// Appends a checked type. Working memory comes from the allocator of the writer's buffer.
[[nodiscard]] svs_status svs__write_type(byte_writer *writer, const svs_type *type,
                                         svs_error *error);

/// Reads what svs__write_type wrote, as the root of a new schema that the builder laid out.
/// Fails with SVS_DAMAGED, SVS_TOO_LARGE, or SVS_NEWER for a kind or a property that is not known.
[[nodiscard]] svs_status svs__read_type(svs_span bytes, const svs_allocator *allocator,
                                        load_budget *budget, svs_schema **schema, svs_error *error);

/// Checks the type and gives the XXH3 (seed 0) of its bytes. A type with a cache pays only once.
/// Compare these, not addresses: each translation unit has its own copy of a description.
[[nodiscard]] svs_status svs__fingerprint(const svs_type *type, const svs_allocator *allocator,
                                          uint64_t *fingerprint, svs_error *error);
