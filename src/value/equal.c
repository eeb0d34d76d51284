#include "schema/stored.h"
#include "value/lifetime.h"

// The two types have one fingerprint, so fields and cases pair up by index; layouts may differ.
// Values go by address, which keeps the frames of deep ones small.
static bool equal_values(const svs_value *a, const svs_value *b, uint32_t depth);

[[gnu::noinline]] static bool equal_texts(const svs_value *a, const svs_value *b) {
    svs_span x;
    svs_span y;
    if (svs__read_text(*a, &x, nullptr) != SVS_OK || svs__read_text(*b, &y, nullptr) != SVS_OK) {
        return false;
    }
    if (!x.data || !y.data) return x.data == y.data;
    return x.size == y.size && memcmp(x.data, y.data, x.size) == 0;
}

[[gnu::noinline]] static bool equal_fields(const svs_value *a, const svs_value *b, uint32_t depth) {
    for (size_t i = 0; i < a->type->field_count; i++) {
        const svs_value x = svs__field(*a, &a->type->fields[i]);
        const svs_value y = svs__field(*b, &b->type->fields[i]);
        if (!equal_values(&x, &y, depth)) return false;
    }
    return true;
}

[[gnu::noinline]] static bool equal_cases(const svs_value *a, const svs_value *b, uint32_t depth) {
    const svs_field *cases[2];
    svs_value held[2];
    return svs__read_case(*a, &cases[0], &held[0], nullptr) == SVS_OK &&
           svs__read_case(*b, &cases[1], &held[1], nullptr) == SVS_OK &&
           cases[0] - svs__concrete(a->type)->fields == cases[1] - svs__concrete(b->type)->fields &&
           (!held[0].type || equal_values(&held[0], &held[1], depth));
}

static bool equal_elements(const sequence *a, const sequence *b, uint32_t depth) {
    if (a->count != b->count) return false;
    const svs_type *element = a->container.type->element;
    if (a->count && svs__is_scalar(element->kind) && !a->addresses && !b->addresses) {
        return memcmp(a->first, b->first, a->count * element->size) == 0;
    }
    for (size_t i = 0; i < a->count; i++) {
        const svs_value x = svs__element(a, i);
        const svs_value y = svs__element(b, i);
        if (!equal_values(&x, &y, depth)) return false;
    }
    return true;
}

[[gnu::noinline]] static bool equal_sequences(const svs_value *a, const svs_value *b,
                                              uint32_t depth) {
    sequence x = {};
    sequence y = {};
    const bool equal = svs__read_sequence(*a, &x, nullptr) == SVS_OK &&
                       svs__read_sequence(*b, &y, nullptr) == SVS_OK &&
                       equal_elements(&x, &y, depth);
    svs__end_reading(&x);
    svs__end_reading(&y);
    return equal;
}

static bool equal_values(const svs_value *a, const svs_value *b, uint32_t depth) {
    const svs_kind kind = a->type->kind;
    if (svs__is_scalar(kind) || svs__has_members(kind)) {
        return svs__load_integer(a->type, a->data) == svs__load_integer(b->type, b->data);
    }
    if (svs__is_text(kind)) return equal_texts(a, b);
    // An `any` costs nothing itself, as its list or object is counted next.
    if (kind == SVS_ANY) return equal_cases(a, b, depth);
    if (depth == 0) return false;
    if (kind == SVS_STRUCT) return equal_fields(a, b, depth - 1);
    return kind == SVS_UNION ? equal_cases(a, b, depth - 1) : equal_sequences(a, b, depth - 1);
}

static bool equal_types(const svs_type *a, const svs_type *b) {
    if (a == b) return true;
    uint64_t prints[2];
    return svs__fingerprint(a, nullptr, &prints[0], nullptr) == SVS_OK &&
           svs__fingerprint(b, nullptr, &prints[1], nullptr) == SVS_OK && prints[0] == prints[1];
}

bool svs_equal(svs_value a, svs_value b) {
    if (svs__check_value(a, nullptr, nullptr) != SVS_OK || !b.type || !b.data ||
        !equal_types(a.type, b.type)) {
        return false;
    }
    // Twice the limit, since each level of an object is a list and a member here.
    return equal_values(&a, &b, 2 * svs__budget(nullptr).depth);
}
