#include "scene/flat_copy.h"

#include "value/access.h"
#include "value/scalar.h"

static bool add_run(flat_copy *plan, size_t offset, size_t size) {
    copy_run *last = plan->run_count ? &plan->runs[plan->run_count - 1] : nullptr;
    if (last && last->offset + last->size == offset) {
        last->size += size;
        return true;
    }
    if (plan->run_count == MOST_COPY_PARTS) return false;
    plan->runs[plan->run_count++] = (copy_run){offset, size};
    return true;
}

static bool add_checked_run(flat_copy *plan, size_t offset, const svs_type *type) {
    if (plan->check_count == MOST_COPY_PARTS) return false;
    plan->checks[plan->check_count++] = (copy_check){offset, type};
    return add_run(plan, offset, type->size);
}

static bool same_fields(const svs_type *a, const svs_type *b) {
    if (a->field_count != b->field_count) return false;
    for (size_t i = 0; i < a->field_count; i++) {
        const svs_field *x = &a->fields[i];
        const svs_field *y = &b->fields[i];
        if (x->offset != y->offset || x->tag != y->tag || strcmp(x->name, y->name) != 0) {
            return false;
        }
    }
    return true;
}

static bool plan_part(const svs_type *a, const svs_type *b, size_t offset, flat_copy *plan) {
    if (a->kind != b->kind || a->size != b->size || a->limit != b->limit) return false;
    if (a->layout != SVS_INLINE || b->layout != SVS_INLINE || !same_fields(a, b)) return false;
    if (a->count_size || b->count_size || a->data_offset || b->data_offset) return false;
    if (svs__is_scalar(a->kind)) return add_run(plan, offset, a->size);

    switch (a->kind) {
    case SVS_STRING: return a->size == a->limit + 1 && add_checked_run(plan, offset, a);
    case SVS_ENUM:
    case SVS_FLAGS: return add_checked_run(plan, offset, a);
    case SVS_STRUCT:
        for (size_t i = 0; i < a->field_count; i++) {
            const svs_field *field = &a->fields[i];
            if (!plan_part(field->type, b->fields[i].type, offset + field->offset, plan)) {
                return false;
            }
        }
        return true;
    case SVS_ARRAY:
        for (size_t i = 0; i < a->limit && a->size > 0; i++) {
            if (!plan_part(a->element, b->element, offset + (i * a->element->size), plan)) {
                return false;
            }
        }
        return true;
    default: return false;
    }
}

bool svs__plan_flat_copy(const svs_type *a, const svs_type *b, flat_copy *plan) {
    plan->run_count = 0;
    plan->check_count = 0;
    return plan_part(a, b, 0, plan);
}

bool svs__flat_same(const flat_copy *plan, const char *a, const char *b) {
    for (size_t i = 0; i < plan->run_count; i++) {
        const copy_run run = plan->runs[i];
        if (memcmp(a + run.offset, b + run.offset, run.size) != 0) return false;
    }
    return true;
}

bool svs__flat_valid(const flat_copy *plan, const char *value) {
    for (size_t i = 0; i < plan->check_count; i++) {
        const svs_type *type = plan->checks[i].type;
        const char *part = value + plan->checks[i].offset;
        if (type->kind == SVS_STRING) {
            if (!memchr(part, 0, type->size)) return false;
        } else if (svs__check_tag(type, svs__load_integer(type, part), nullptr) != SVS_OK) {
            return false;
        }
    }
    return true;
}

void svs__flat_copy(const flat_copy *plan, const char *from, char *to) {
    for (size_t i = 0; i < plan->run_count; i++) {
        const copy_run run = plan->runs[i];
        memcpy(to + run.offset, from + run.offset, run.size);
    }
}
