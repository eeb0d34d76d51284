#include "scene/flat_copy.h"

#include "base/memory.h"
#include "value/access.h"
#include "value/scalar.h"

#include <stdckdint.h>

// ---- Planning -----------------------------------------------------------------------------------

static bool add_copy_run(flat_parts *parts, size_t offset, size_t size) {
    auto last = &parts->runs[parts->run_count ? parts->run_count - 1 : 0];
    if (parts->run_count && last->offset + last->size == offset) {
        last->size += size;
        return true;
    }
    if (parts->run_count == MOST_COPY_PARTS) return false;
    parts->runs[parts->run_count].offset = offset;
    parts->runs[parts->run_count++].size = size;
    return true;
}

static bool add_checked_run(flat_parts *parts, size_t offset, const svs_type *type) {
    if (parts->check_count == MOST_COPY_PARTS) return false;
    parts->checks[parts->check_count].offset = offset;
    parts->checks[parts->check_count++].type = type;
    return add_copy_run(parts, offset, type->size);
}

static bool laid_out_alike(const svs_type *a, const svs_type *b) {
    if (a == b) return true;
    if (a->kind != b->kind || a->layout != b->layout || a->size != b->size ||
        a->limit != b->limit || a->data_offset != b->data_offset ||
        a->count_offset != b->count_offset || a->count_size != b->count_size ||
        a->capacity_offset != b->capacity_offset || a->capacity_size != b->capacity_size ||
        a->field_count != b->field_count) {
        return false;
    }
    for (size_t i = 0; i < a->field_count; i++) {
        const svs_field *x = &a->fields[i];
        const svs_field *y = &b->fields[i];
        if (x->offset != y->offset || x->tag != y->tag || strcmp(x->name, y->name) != 0) {
            return false;
        }
    }
    return true;
}

// `plan` is null inside a list, which may not have lists of its own.
static bool plan_part(const svs_type *a, const svs_type *b, size_t offset, flat_parts *parts,
                      flat_copy *plan) {
    if (!laid_out_alike(a, b)) return false;
    if (a->kind == SVS_LIST && a->layout == SVS_POINTER) {
        if (!plan || plan->list_count == MOST_COPY_LISTS) return false;
        flat_list *list = &plan->lists[plan->list_count++];
        *list = (flat_list){.offset = offset, .type = a};
        return plan_part(a->element, b->element, 0, &list->element, nullptr);
    }
    if (a->layout != SVS_INLINE || a->count_size || a->data_offset) return false;
    if (svs__is_scalar(a->kind)) return add_copy_run(parts, offset, a->size);

    bool flat = true;
    switch (a->kind) {
    case SVS_STRING: return a->size == a->limit + 1 && add_checked_run(parts, offset, a);
    case SVS_ENUM:
    case SVS_FLAGS: return add_checked_run(parts, offset, a);
    case SVS_STRUCT:
        for (size_t i = 0; flat && i < a->field_count; i++) {
            const svs_field *field = &a->fields[i];
            flat = plan_part(field->type, b->fields[i].type, offset + field->offset, parts, plan);
        }
        return flat;
    case SVS_ARRAY:
        for (size_t i = 0; flat && i < a->limit && a->size > 0; i++) {
            flat = plan_part(a->element, b->element, offset + (i * a->element->size), parts, plan);
        }
        return flat;
    default: return false;
    }
}

bool svs__plan_flat_copy(const svs_type *a, const svs_type *b, flat_copy *plan) {
    *plan = (flat_copy){};
    return plan_part(a, b, 0, &plan->own, plan);
}

// ---- Parts --------------------------------------------------------------------------------------

static bool same_parts(const flat_parts *parts, const char *a, const char *b) {
    for (size_t i = 0; i < parts->run_count; i++) {
        const size_t offset = parts->runs[i].offset;
        if (memcmp(a + offset, b + offset, parts->runs[i].size) != 0) return false;
    }
    return true;
}

static bool valid_parts(const flat_parts *parts, const char *value) {
    for (size_t i = 0; i < parts->check_count; i++) {
        const svs_type *type = parts->checks[i].type;
        const char *part = value + parts->checks[i].offset;
        if (type->kind == SVS_STRING) {
            if (!memchr(part, 0, type->size)) return false;
        } else if (svs__check_tag(type, svs__load_integer(type, part), nullptr) != SVS_OK) {
            return false;
        }
    }
    return true;
}

static void copy_parts(const flat_parts *parts, const char *from, char *to) {
    for (size_t i = 0; i < parts->run_count; i++) {
        memcpy(to + parts->runs[i].offset, from + parts->runs[i].offset, parts->runs[i].size);
    }
}

// ---- Whole values -------------------------------------------------------------------------------

static size_t list_length(const flat_list *list, const char *value) {
    const svs_type *type = list->type;
    return (size_t)svs__load_bits(value + list->offset + type->count_offset, type->count_size);
}

static char *list_items(const flat_list *list, const char *value) {
    char *items;
    memcpy((void *)&items, value + list->offset + list->type->data_offset, sizeof items);
    return items;
}

bool svs__flat_same(const flat_copy *plan, const char *value, const char *valid) {
    if (!same_parts(&plan->own, value, valid)) return false;
    for (const flat_list *list = plan->lists; list < plan->lists + plan->list_count; list++) {
        const size_t count = list_length(list, valid);
        const char *a = list_items(list, value);
        const char *b = list_items(list, valid);
        if (list_length(list, value) != count || (count && !a)) return false;
        const size_t size = list->type->element->size;
        for (size_t i = 0; i < count; i++) {
            if (!same_parts(&list->element, a + (i * size), b + (i * size))) return false;
        }
    }
    return true;
}

bool svs__flat_valid(const flat_copy *plan, const char *value) {
    for (const flat_list *list = plan->lists; list < plan->lists + plan->list_count; list++) {
        sequence s;
        const svs_value whole = {.type = list->type, .data = (char *)value + list->offset};
        if (svs__read_sequence(whole, &s, nullptr) != SVS_OK) return false;
        for (size_t i = 0; list->element.check_count && i < s.count; i++) {
            if (!valid_parts(&list->element, svs__element(&s, i).data)) return false;
        }
    }
    return valid_parts(&plan->own, value);
}

static void give_list(const flat_list *list, const char *from, char *to, char *items) {
    const svs_type *type = list->type;
    const size_t count = list_length(list, from);
    const size_t size = type->element->size;
    const char *source = list_items(list, from);
    if (count) memset(items, 0, count * size);
    for (size_t i = 0; i < count; i++) {
        copy_parts(&list->element, source + (i * size), items + (i * size));
    }
    to += list->offset;
    memcpy(to + type->data_offset, (const void *)&items, sizeof items);
    svs__store_bits(to + type->count_offset, type->count_size, count);
    if (type->capacity_size)
        svs__store_bits(to + type->capacity_offset, type->capacity_size, count);
}

bool svs__flat_copy(const flat_copy *plan, const char *from, char *to,
                    const svs_allocator *allocator, bool replace) {
    char *items[MOST_COPY_LISTS] = {};
    for (size_t i = 0; i < plan->list_count; i++) {
        const size_t count = list_length(&plan->lists[i], from);
        size_t size;
        if (count == 0) continue;
        if (!ckd_mul(&size, count, plan->lists[i].type->element->size)) {
            items[i] = svs__allocate(allocator, size);
        }
        if (items[i]) continue;
        while (i-- > 0) svs__release(allocator, items[i]);
        return false;
    }
    for (size_t i = 0; i < plan->list_count; i++) {
        const char *old = replace ? list_items(&plan->lists[i], to) : nullptr;
        give_list(&plan->lists[i], from, to, items[i]);
        if (old) svs__release(allocator, old);
    }
    copy_parts(&plan->own, from, to);
    return true;
}
