// Random types in every layout, random values of them, and random changes to both.
#pragma once

#include "support/test.h"

#include <savestone/value.h>

typedef struct generator {
    uint64_t seed;
    svs_arena *arena; ///< Holds the types.
    unsigned names;
    size_t elements_left; ///< Keeps a value small.
} generator;

generator generator_start(uint64_t seed);
void generator_end(generator *g);
size_t pick(generator *g, size_t bound);

/// A struct that is likely to hold some long lists.
const svs_type *random_type(generator *g);
/// The type after an update: fields added, removed, renamed, reordered, widened and so on. Some of
/// the changes refuse some values.
const svs_type *edited_type(generator *g, const svs_type *type);

/// Values own their memory, which is from malloc. Strings have rubbish after their end.
svs_value empty_value(const svs_type *type);
svs_value random_value(generator *g, const svs_type *type, size_t elements);
/// A copy in which about one part in `rarity` is changed, inserted or deleted.
svs_value edited_value(generator *g, svs_value value, size_t rarity);
/// `allocator` is the one that its lists came from.
void value_destroy(svs_value value, const svs_allocator *allocator);

/// Containers that notice being moved with memcpy.
extern const svs_type foreign_string_type;
extern const svs_type foreign_list_type; ///< Of i32.
extern const svs_type foreign_map_type;  ///< Of `key` and `value`; its elements are not contiguous.
extern const svs_type foreign_shelf_types[2]; ///< Lists of those strings, and of those lists.
/// If not 0, counts down with each write to a container, and the write that reaches 0 fails.
extern size_t foreign_writes_until_failure;
