// Choosing a type for an svs_any, so that what is regular in it is stored as columns.
#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "value/any.h"
#include "value/text.h"

enum {
    MOST_INFERRED_FIELDS = 200, ///< An object with more keys is a dictionary.
    FEWEST_LIKE_VALUES = 8,     ///< So is one with this many values that are like objects.
    LONGEST_INFERRED_NAME = 200,
    DEEPEST_SHAPE = 48,
    MOST_SHAPES = MOST_TYPES / 4, ///< Each makes at most three types.
};

/// What all the values seen at one place have in common.
typedef struct value_shape {
    svs_kind kind; ///< 0 while there has been none, or only null.
    bool nullable;
    bool negative;
    bool beyond_f64;           ///< It has an integer that an f64 might not hold.
    svs_any_object example;    ///< For a struct's keys.
    struct value_shape *parts; ///< One for each field, or one for all elements.
} value_shape;

typedef struct inference {
    const svs_allocator *arena;
    const svs_allocator *scratch;
    svs_schema *schema;
    size_t shapes;
    uint64_t visits_left; ///< Bounds the work on an `any` with cycles, which filling then refuses.
    bool merge_numbers;
    bool out_of_memory;
} inference;

static bool same_keys(svs_any_object a, svs_any_object b) {
    if (a.count != b.count || (a.count && (!a.members || !b.members))) return false;
    for (size_t i = 0; i < a.count; i++) {
        const svs_text x = a.members[i].key;
        const svs_text y = b.members[i].key;
        if (x.size != y.size || !x.data || !y.data || memcmp(x.data, y.data, x.size) != 0) {
            return false;
        }
    }
    return true;
}

static bool keys_differ(inference *in, svs_any_object object) {
    hash_map seen = {.allocator = in->scratch};
    bool added = true;
    in->out_of_memory |= !svs__map_reserve(&seen, object.count);
    for (size_t i = 0; added && !in->out_of_memory && i < object.count; i++) {
        const svs_text key = object.members[i].key;
        added =
            (key.data || !key.size) && svs__map_insert(&seen, key.data, key.size, &added) && added;
    }
    svs__map_free(&seen);
    return added;
}

static bool looks_like_dictionary(svs_any_object object) {
    if (object.count > MOST_INFERRED_FIELDS) return true;
    bool like_values = object.count >= FEWEST_LIKE_VALUES;
    for (size_t i = 0; i < object.count; i++) {
        const svs_any_member *member = &object.members[i];
        const svs_span key = {member->key.data, member->key.size};
        if (!key.data || key.size == 0 || key.size > LONGEST_INFERRED_NAME ||
            memchr(key.data, 0, key.size) || !svs__is_utf8(key)) {
            return true;
        }
        like_values = like_values && member->value.kind == SVS_ANY_OBJECT &&
                      same_keys(member->value.object, object.members[0].value.object);
    }
    return like_values;
}

static svs_kind first_kind(inference *in, const svs_any *any) {
    switch (any->kind) {
    case SVS_ANY_BOOL: return SVS_BOOL;
    case SVS_ANY_INT: return SVS_I64;
    case SVS_ANY_UINT: return SVS_U64;
    case SVS_ANY_FLOAT: return SVS_F64;
    case SVS_ANY_STRING: return SVS_STRING;
    case SVS_ANY_BYTES: return SVS_BYTES;
    case SVS_ANY_LIST: return SVS_LIST;
    case SVS_ANY_OBJECT:
        if (!any->object.members || any->object.count == 0) return SVS_ANY;
        if (looks_like_dictionary(any->object)) return SVS_MAP;
        return keys_differ(in, any->object) ? SVS_STRUCT : SVS_ANY;
    default: return SVS_ANY;
    }
}

static void start_shape(inference *in, value_shape *shape, const svs_any *any, int depth) {
    shape->kind = first_kind(in, any);
    if (shape->kind < SVS_STRUCT || shape->kind == SVS_ANY) return;
    const size_t count = shape->kind == SVS_STRUCT ? any->object.count : 1;
    if (depth < DEEPEST_SHAPE && count <= MOST_SHAPES - in->shapes) {
        in->shapes += count;
        shape->parts = svs__allocate_zeroed(in->arena, count, sizeof *shape->parts);
        in->out_of_memory |= !shape->parts;
    }
    if (shape->kind == SVS_STRUCT) shape->example = any->object;
    if (!shape->parts) shape->kind = SVS_ANY;
}

static bool widen_to_hold(inference *in, value_shape *shape, const svs_any *any) {
    if (any->kind == SVS_ANY_OBJECT) {
        if (shape->kind == SVS_STRUCT) return same_keys(shape->example, any->object);
        return shape->kind == SVS_MAP && (any->object.members || !any->object.count) &&
               keys_differ(in, any->object);
    }
    const svs_kind kind = first_kind(in, any);
    if (kind == SVS_LIST && any->list.count && !any->list.items) return false;
    constexpr int64_t exact = INT64_C(1) << 53;
    shape->beyond_f64 |=
        kind == SVS_U64 || (kind == SVS_I64 && (any->integer > exact || any->integer < -exact));
    if (in->merge_numbers && ((kind == SVS_F64 && shape->kind == SVS_I64) ||
                              (kind == SVS_I64 && shape->kind == SVS_F64))) {
        shape->kind = SVS_F64;
        return !shape->beyond_f64;
    }
    if (!svs__is_integer(kind) || !svs__is_integer(shape->kind)) return kind == shape->kind;
    shape->negative |= kind == SVS_I64 && any->integer < 0;
    if (kind == SVS_U64) shape->kind = SVS_U64;
    return shape->kind == SVS_I64 || !shape->negative;
}

static void observe(inference *in, value_shape *shape, const svs_any *any, int depth) {
    shape->nullable |= any->kind == SVS_ANY_NULL;
    if (any->kind == SVS_ANY_NULL || shape->kind == SVS_ANY) return;
    if (!shape->kind) start_shape(in, shape, any, depth);
    if (shape->kind == SVS_ANY || in->visits_left == 0 || !widen_to_hold(in, shape, any)) {
        shape->kind = SVS_ANY;
        return;
    }
    in->visits_left--;
    if (any->kind == SVS_ANY_LIST) {
        for (size_t i = 0; i < any->list.count; i++) {
            observe(in, shape->parts, &any->list.items[i], depth + 1);
        }
    } else if (any->kind == SVS_ANY_OBJECT) {
        for (size_t i = 0; i < any->object.count; i++) {
            value_shape *part = &shape->parts[shape->kind == SVS_STRUCT ? i : 0];
            observe(in, part, &any->object.members[i].value, depth + 1);
        }
    }
}

static const svs_type *type_of_shape(inference *in, const value_shape *shape);

static const svs_type *struct_of_shape(inference *in, const value_shape *shape) {
    svs_type *type = svs_schema_add(in->schema, &(svs_type){.kind = SVS_STRUCT});
    for (size_t i = 0; i < shape->example.count; i++) {
        const svs_text key = shape->example.members[i].key;
        const char *name = svs__copy_bytes(in->arena, key.data, key.size);
        in->out_of_memory |= !name;
        if (!name) break;
        const svs_field field = {.name = name, .type = type_of_shape(in, &shape->parts[i])};
        svs_schema_add_field(in->schema, type, &field);
    }
    return type;
}

static const svs_type *container_of_shape(inference *in, const value_shape *shape) {
    svs_type container = {.kind = shape->kind, .element = type_of_shape(in, shape->parts)};
    if (shape->kind == SVS_MAP) {
        svs_type *pair = svs_schema_add(in->schema, &(svs_type){.kind = SVS_STRUCT});
        svs_schema_add_field(in->schema, pair,
                             &(svs_field){.name = "key", .type = svs_basic_type(SVS_STRING)});
        svs_schema_add_field(in->schema, pair,
                             &(svs_field){.name = "value", .type = container.element});
        container.element = pair;
        container.key = "key";
    }
    return svs_schema_add(in->schema, &container);
}

static const svs_type *type_of_shape(inference *in, const value_shape *shape) {
    if (!shape->kind || shape->kind == SVS_ANY) return svs_basic_type(SVS_ANY);
    const svs_type *type = shape->kind == SVS_STRUCT ? struct_of_shape(in, shape)
                           : shape->parts            ? container_of_shape(in, shape)
                                                     : svs_basic_type(shape->kind);
    if (!shape->nullable) return type;
    return svs_schema_add(in->schema, &(svs_type){.kind = SVS_OPTIONAL, .element = type});
}

static svs_status infer_type(const filling *f, const svs_any *any, bool merge_numbers,
                             svs_schema *schema) {
    svs_arena *arena = schema ? svs_arena_create(f->scratch) : nullptr;
    if (!arena) return svs__no_memory(f->error);
    inference in = {
        .arena = svs_arena_allocator(arena),
        .scratch = f->scratch,
        .schema = schema,
        .merge_numbers = merge_numbers,
        .visits_left = f->budget.elements,
    };
    value_shape root;
    memset(&root, 0, sizeof root);
    observe(&in, &root, any, 0);
    const svs_type *type = type_of_shape(&in, &root);
    svs_arena_destroy(arena);
    return in.out_of_memory ? svs__no_memory(f->error) : svs_schema_finish(schema, type, f->error);
}

svs_status svs__infer_document(const svs_any *any, bool merge_numbers,
                               const svs_read_options *options, svs_document **document,
                               svs_error *error) {
    if (!any || !document) return svs_fail(error, SVS_MISUSE, "the value or the result is null");
    *document = nullptr;
    const filling f = svs__filling(options, error);
    svs_schema *schema = svs_schema_create(f.scratch);
    const svs_status status = infer_type(&f, any, merge_numbers, schema);
    if (status != SVS_OK) {
        svs_schema_destroy(schema);
        return status;
    }
    svs_value from = svs__any_value(any);
    return svs__fill_document(schema, options, svs__fill_with_copy, &from, document, error);
}

svs_status svs_document_infer(const svs_any *any, const svs_read_options *options,
                              svs_document **document, svs_error *error) {
    return svs__infer_document(any, true, options, document, error);
}
