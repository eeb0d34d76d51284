#include "schema/extent.h"

#include "base/error.h"
#include "schema/cache.h"
#include "schema/graph.h"

#include <stdckdint.h>
#include <stdlib.h>

typedef struct byte_range {
    size_t start;
    size_t end; // SIZE_MAX after an overflow, which no type reaches.
    const svs_field *owner;
} byte_range;

typedef struct extent {
    const svs_allocator *allocator;
    LIST_OF(byte_range) ranges;
    const svs_field *owner;
    bool failed;
} extent;

static void touch(extent *e, size_t start, size_t count, size_t size) {
    size_t end;
    if (ckd_mul(&end, count, size) || ckd_add(&end, end, start)) end = SIZE_MAX;
    if (end == start) return;
    if (!LIST_PUSH(e->allocator, &e->ranges, (byte_range){start, end, e->owner})) e->failed = true;
}

static void touch_parts(extent *e, const svs_type *type);

static void touch_field(extent *e, const svs_type *owner, const svs_field *field) {
    const svs_type *type = field->type;
    if (!type) return;
    // The depth of this recursion is bounded: the caller has checked how types nest in place.
    if (field->offset == 0 && type->size == owner->size && type->count_size) {
        touch_parts(e, type);
    } else {
        touch(e, field->offset, 1, type->size);
    }
}

static void touch_columns(extent *e, const svs_type *list) {
    for (size_t i = 0; i < list->element->field_count; i++) {
        const svs_field *column = &list->element->fields[i];
        touch(e, column->offset, column->indirect ? 1 : list->limit,
              column->indirect ? sizeof(void *) : column->type->size);
    }
}

// For a string, bytes, sequence or union, which may view a whole struct and use only parts of it.
static void touch_parts(extent *e, const svs_type *type) {
    if (type->layout == SVS_FOREIGN) {
        touch(e, 0, 1, type->size);
        return;
    }
    touch(e, type->count_offset, 1, type->count_size);
    touch(e, type->capacity_offset, 1, type->capacity_size);
    if (type->kind == SVS_UNION) {
        for (size_t i = 0; i < type->field_count; i++) touch_field(e, type, &type->fields[i]);
    } else if (type->layout == SVS_PARALLEL) {
        touch_columns(e, type);
    } else if (type->layout == SVS_POINTER) {
        touch(e, type->data_offset, 1, sizeof(void *));
    } else if (svs__is_text(type->kind)) {
        touch(e, type->data_offset, type->limit, 1);
        if (!type->count_size) touch(e, type->data_offset + type->limit, 1, 1);
    } else {
        touch(e, type->data_offset, type->kind == SVS_OPTIONAL ? 1 : type->limit,
              type->element->size);
    }
}

static int by_start(const void *a, const void *b) {
    const byte_range *left = a;
    const byte_range *right = b;
    if (left->start != right->start) return left->start < right->start ? -1 : 1;
    return (left->owner > right->owner) - (left->owner < right->owner);
}

static svs_status check_ranges(extent *e, size_t size, svs_error *error) {
    if (e->failed) return svs__no_memory(error);
    if (e->ranges.count == 0) return SVS_OK;
    bool sorted = true;
    for (size_t i = 1; i < e->ranges.count; i++) {
        sorted &= e->ranges.items[i - 1].start < e->ranges.items[i].start;
    }
    if (!sorted) qsort(e->ranges.items, e->ranges.count, sizeof(byte_range), by_start);
    const byte_range *furthest = e->ranges.items;
    for (size_t i = 0; i < e->ranges.count; i++) {
        const byte_range *range = &e->ranges.items[i];
        if (range->end > size) {
            return svs_fail(error, SVS_MISUSE, "the description reaches past its %zu bytes", size);
        }
        if (range->start < furthest->end && range->owner != furthest->owner) {
            return svs_fail(error, SVS_MISUSE,
                            "\"%s\" and \"%s\" describe the same memory. A list saves its own "
                            "count, and a union its tag; for a shared count use SVS_PARALLEL",
                            furthest->owner->name, range->owner->name);
        }
        if (range->end > furthest->end) furthest = range;
    }
    return SVS_OK;
}

svs_status svs__check_extent(const svs_type *type, const svs_allocator *allocator,
                             svs_error *error) {
    if (svs__recall(type, CACHED_SOUND_EXTENT)) return SVS_OK;
    extent e = {.allocator = allocator};
    if (type->kind == SVS_STRUCT && type->layout == SVS_INLINE) {
        for (size_t i = 0; i < type->field_count; i++) {
            e.owner = &type->fields[i];
            touch_field(&e, type, e.owner);
        }
    } else if (svs__is_text(type->kind) || svs__is_sequence(type->kind) ||
               type->kind == SVS_UNION) {
        touch_parts(&e, type);
    }
    const svs_status status = check_ranges(&e, type->size, error);
    svs__release(allocator, e.ranges.items);
    return status;
}
