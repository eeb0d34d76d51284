// Copying between two values that own no memory and are laid out alike, as a few memcpy calls.
// Scenes copy one small struct per object, where a walk over its type would cost more than the
// copy.
#pragma once

#include <savestone/schema.h>

enum { MOST_COPY_PARTS = 24 };

typedef struct copy_run {
    size_t offset;
    size_t size;
} copy_run;

/// A string or an enum in place, whose bytes can be invalid.
typedef struct copy_check {
    size_t offset;
    const svs_type *type;
} copy_check;

typedef struct flat_copy {
    size_t run_count;
    size_t check_count;
    copy_run runs[MOST_COPY_PARTS];
    copy_check checks[MOST_COPY_PARTS];
} flat_copy;

/// False if values of these checked types need the general conversion.
bool svs__plan_flat_copy(const svs_type *a, const svs_type *b, flat_copy *plan);

/// Each of these touches only described members.
bool svs__flat_same(const flat_copy *plan, const char *a, const char *b);
bool svs__flat_valid(const flat_copy *plan, const char *value);
void svs__flat_copy(const flat_copy *plan, const char *from, char *to);
