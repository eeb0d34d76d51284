// Copying between two values that are laid out alike, as a few memcpy calls. Scenes copy one small
// struct per object, where a walk over its type would cost several times the copy. It covers what
// most components are: numbers, enums and strings in place, and a few lists of those.
#pragma once

#include <savestone/schema.h>

enum { MOST_COPY_PARTS = 16, MOST_COPY_LISTS = 4 };

/// The described members of a value or an element, apart from its lists.
typedef struct flat_parts {
    size_t run_count;
    size_t check_count;
    struct {
        size_t offset, size;
    } runs[MOST_COPY_PARTS];
    /// Strings and enums, whose bytes can be invalid.
    struct {
        size_t offset;
        const svs_type *type;
    } checks[MOST_COPY_PARTS];
} flat_parts;

typedef struct flat_list {
    size_t offset;
    const svs_type *type;
    flat_parts element;
} flat_list;

typedef struct flat_copy {
    size_t list_count;
    flat_parts own;
    flat_list lists[MOST_COPY_LISTS];
} flat_copy;

/// False if values of these checked types need the general conversion.
bool svs__plan_flat_copy(const svs_type *a, const svs_type *b, flat_copy *plan);

// Each of these touches only described members.

/// Only `valid` is known to be valid.
bool svs__flat_same(const flat_copy *plan, const char *value, const char *valid);
bool svs__flat_valid(const flat_copy *plan, const char *value);
/// Like svs_copy with these options, for a valid value. False if out of memory.
[[nodiscard]] bool svs__flat_copy(const flat_copy *plan, const char *from, char *to,
                                  const svs_allocator *allocator, bool replace);
