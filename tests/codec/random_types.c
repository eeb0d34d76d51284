#include "random.h"

#include "base/memory.h"
#include "schema/type.h"

#include <stdio.h>

enum { MOST_FIELDS = 24 };

generator generator_start(uint64_t seed) {
    return (generator){.seed = seed, .arena = svs_arena_create(nullptr)};
}

void generator_end(generator *g) { svs_arena_destroy(g->arena); }

size_t pick(generator *g, size_t bound) { return random_below(&g->seed, bound); }

static void *take(generator *g, size_t size) {
    return svs__allocate_zeroed(svs_arena_allocator(g->arena), 1, size);
}

static svs_type *keep(generator *g, svs_type type) {
    type.cache = take(g, sizeof *type.cache);
    return memcpy(take(g, sizeof type), &type, sizeof type);
}

static const char *new_name(generator *g) {
    char *name = take(g, 16);
    snprintf(name, 16, "n%u", g->names++);
    return name;
}

static size_t aligned(size_t offset, const svs_type *type) {
    const size_t alignment = type->kind <= SVS_F64 || svs__has_members(type->kind) ? type->size : 8;
    return (offset + alignment - 1) / alignment * alignment;
}

static size_t whole_words(size_t size) { return (size + 7) / 8 * 8; }

static const svs_type *random_scalar(generator *g) {
    return svs_basic_type((svs_kind)(SVS_BOOL + pick(g, SVS_F64)));
}

static const svs_type *random_text(generator *g, svs_kind kind) {
    static const size_t rooms[] = {8, 16, 24, 32, 40};
    const size_t room = rooms[pick(g, COUNT_OF(rooms))];
    switch (kind == SVS_STRING ? pick(g, 6) : 0) {
    case 0: return svs_basic_type(kind);
    case 1: return &foreign_string_type;
    case 3:
        return keep(g, (svs_type){.kind = kind,
                                  .size = room + 8,
                                  .limit = room - 1,
                                  .count_size = 1,
                                  .data_offset = 8});
    case 2:
        return keep(g,
                    (svs_type){.kind = kind, .layout = SVS_POINTER, .nullable = true, .size = 8});
    default: return keep(g, (svs_type){.kind = kind, .size = room, .limit = room - 1});
    }
}

/// Gives the members new values.
static const svs_type *members_of(generator *g, svs_kind kind, svs_field *members, size_t count) {
    const svs_type *number = svs_basic_type((svs_kind)(SVS_I16 + pick(g, 3) + (4 * pick(g, 2))));
    const int64_t first = svs__is_signed(number->kind) && pick(g, 2) ? -5 : 0;
    const int64_t step = pick(g, 2) ? 1 : INT64_C(1) << ((number->size * 8) - 7);
    for (size_t i = 0; i < count; i++) {
        members[i].tag = kind == SVS_ENUM ? first + (step * (int64_t)i) : INT64_C(1) << i;
    }
    return keep(g, (svs_type){.kind = kind,
                              .size = number->size,
                              .element = number,
                              .fields = members,
                              .field_count = count});
}

static svs_type *struct_of(generator *g, svs_field *fields, size_t count) {
    size_t size = 0;
    const bool backwards = pick(g, 4) == 0;
    for (size_t i = 0; i < count; i++) {
        svs_field *field = &fields[backwards ? count - 1 - i : i];
        field->indirect = false;
        field->offset = aligned(size, field->type);
        size = field->offset + field->type->size;
    }
    return keep(g, (svs_type){.kind = SVS_STRUCT,
                              .size = whole_words(svs__max(size, 1)),
                              .fields = fields,
                              .field_count = count});
}

static const svs_type *union_of(generator *g, svs_field *cases, size_t count) {
    size_t size = 8;
    const int64_t step = pick(g, 2) ? 1 : 7;
    for (size_t i = 0; i < count; i++) {
        cases[i].tag = step * (int64_t)i;
        cases[i].offset = 8;
        if (cases[i].type) size = svs__max(size, 8 + whole_words(cases[i].type->size));
    }
    return keep(g, (svs_type){.kind = SVS_UNION,
                              .size = size,
                              .count_size = (uint8_t)(1 << pick(g, 4)),
                              .fields = cases,
                              .field_count = count});
}

static svs_field *copy_fields(generator *g, const svs_type *type) {
    svs_field *fields = take(g, MOST_FIELDS * sizeof *fields);
    for (size_t i = 0; i < type->field_count; i++) {
        fields[i] = (svs_field){.name = type->fields[i].name, .type = type->fields[i].type};
    }
    return fields;
}

static const svs_type *parallel_of(generator *g, const svs_type *row) {
    svs_type *columns = keep(g, *row);
    svs_field *fields = take(g, MOST_FIELDS * sizeof *fields);
    memcpy(fields, row->fields, row->field_count * sizeof *fields);
    for (size_t i = 0; i < row->field_count; i++) {
        fields[i].offset = 8 + (8 * i);
        fields[i].indirect = true;
    }
    columns->layout = SVS_PARALLEL;
    columns->fields = fields;
    columns->size = 8 + (8 * row->field_count);
    return keep(g, (svs_type){.kind = SVS_LIST,
                              .layout = SVS_PARALLEL,
                              .size = columns->size,
                              .count_size = 4,
                              .element = columns});
}

/// `limit` is an array's length. A list may get it as its room.
static const svs_type *sequence_of(generator *g, svs_kind kind, const svs_type *element,
                                   size_t limit) {
    svs_type type = {.kind = kind, .element = element};
    if (kind == SVS_LIST && element->kind == SVS_STRUCT && element->field_count &&
        pick(g, 5) == 0) {
        return parallel_of(g, element);
    }
    if (kind == SVS_ARRAY) {
        type.limit = limit;
        type.size = limit * element->size;
    } else if (limit && element->size <= 64 && pick(g, 4) == 0) {
        type.limit = kind == SVS_OPTIONAL ? 0 : limit;
        type.count_size = 1;
        type.data_offset = 8;
        type.size = 8 + whole_words((kind == SVS_OPTIONAL ? 1 : limit) * element->size);
    } else {
        type.layout = SVS_POINTER;
        type.size = kind == SVS_OPTIONAL ? 8 : 24;
        type.count_size = (uint8_t)(kind == SVS_OPTIONAL ? 0 : 2 << pick(g, 3));
        type.count_offset = kind == SVS_OPTIONAL ? 0 : 8;
        type.capacity_size = kind != SVS_OPTIONAL && pick(g, 4) == 0 ? 4 : 0;
        type.capacity_offset = type.capacity_size ? 16 : 0;
    }
    if (kind == SVS_MAP) type.key = "key";
    return keep(g, type);
}

static const svs_type *random_part(generator *g, unsigned depth);

static svs_field *random_fields(generator *g, size_t count, unsigned depth, bool typed) {
    svs_field *fields = take(g, MOST_FIELDS * sizeof *fields);
    for (size_t i = 0; i < count; i++) {
        fields[i] =
            (svs_field){.name = new_name(g), .type = typed ? random_part(g, depth) : nullptr};
    }
    return fields;
}

static const svs_type *random_struct(generator *g, unsigned depth) {
    const size_t count = pick(g, 6);
    return struct_of(g, random_fields(g, count, depth, true), count);
}

static const svs_type *random_tree(generator *g) {
    svs_field *fields = random_fields(g, 2, 0, true);
    svs_type *children = keep(g, (svs_type){.kind = SVS_LIST,
                                            .name = "recursive",
                                            .layout = SVS_POINTER,
                                            .size = 16,
                                            .count_size = 8,
                                            .count_offset = 8});
    fields[1].type = children;
    children->element = struct_of(g, fields, 2);
    return children;
}

static const svs_type *random_part(generator *g, unsigned depth) {
    const size_t count = 1 + pick(g, 5);
    const size_t choice = pick(g, depth ? 25 : 11);
    svs_field *fields = nullptr;
    switch (choice) {
    case 0:
    case 1: return random_text(g, SVS_STRING);
    case 2: return random_text(g, SVS_BYTES);
    case 3: return members_of(g, SVS_ENUM, random_fields(g, count, 0, false), count);
    case 4: return members_of(g, SVS_FLAGS, random_fields(g, count, 0, false), count);
    case 11:
    case 12: return random_struct(g, depth - 1);
    case 13: return sequence_of(g, SVS_ARRAY, random_part(g, depth - 1), count);
    case 14: return sequence_of(g, SVS_ARRAY, random_part(g, 0), 14 + pick(g, 70));
    case 15: return sequence_of(g, SVS_LIST, random_part(g, depth - 1), 12);
    case 16:
    case 17: return sequence_of(g, SVS_LIST, random_struct(g, depth - 1), 12);
    case 18: return sequence_of(g, SVS_OPTIONAL, random_struct(g, depth - 1), 1);
    case 19:
        fields = random_fields(g, 2, depth - 1, true);
        fields[0] = (svs_field){.name = "key", .type = svs_basic_type(SVS_I32)};
        return sequence_of(g, SVS_MAP, struct_of(g, fields, 2), 0);
    case 20:
        fields = random_fields(g, count, depth - 1, true);
        if (count > 1) fields[1].type = nullptr;
        return union_of(g, fields, count);
    case 21: return svs_basic_type(SVS_ANY);
    case 22: return random_tree(g);
    case 23: return pick(g, 2) ? &foreign_list_type : &foreign_map_type;
    case 24: return &foreign_shelf_types[pick(g, 2)];
    default: return random_scalar(g);
    }
}

const svs_type *random_type(generator *g) {
    svs_field *fields = random_fields(g, 4, 3, true);
    fields[pick(g, 4)].type = sequence_of(g, SVS_LIST, random_struct(g, 2), 0);
    const svs_type *type = struct_of(g, fields, 4);
    ASSERT_OK(svs_type_check(type, &test_error));
    return type;
}

// ---- Updates ------------------------------------------------------------------------------------

static const svs_type *edited_part(generator *g, const svs_type *type);

static bool is_key(const svs_field *field) { return strcmp(field->name, "key") == 0; }

static const svs_type *edited_fields(generator *g, const svs_type *type) {
    svs_field *fields = copy_fields(g, type);
    size_t count = type->field_count;
    const char *removed = nullptr;
    for (size_t i = 0; i < count; i++) {
        if (is_key(&fields[i])) continue;
        if (fields[i].type) fields[i].type = edited_part(g, fields[i].type);
        if (type->kind == SVS_UNION && pick(g, 30) == 0) {
            fields[i].type = fields[i].type ? nullptr : random_scalar(g);
        }
        if (pick(g, 6)) continue;
        fields[i].was = fields[i].name;
        fields[i].name = new_name(g);
    }
    if (count > 1 && !is_key(&fields[count - 1]) &&
        pick(g, type->kind == SVS_STRUCT ? 4 : 30) == 0) {
        count--;
        removed = fields[count].was ? fields[count].was : fields[count].name;
    }
    if (count < 12 && pick(g, 3) == 0) {
        svs_field *added = &fields[count++];
        *added = *random_fields(g, 1, 1, !svs__has_members(type->kind));
        if (added->type && svs__is_integer(added->type->kind)) added->initial = "7";
        if (added->type && added->type->kind == SVS_STRING) added->initial = "\"new\"";
    }
    if (count) {
        svs_field *other = &fields[pick(g, count)];
        const svs_field first = fields[0];
        fields[0] = *other;
        *other = first;
    }
    if (type->kind == SVS_UNION) return union_of(g, fields, count);
    if (type->kind != SVS_STRUCT) {
        return members_of(g, pick(g, 8) ? type->kind : SVS_FLAGS, fields, count);
    }
    svs_type *edited = struct_of(g, fields, count);
    edited->removed = removed;
    return edited;
}

static const svs_type *edited_scalar(generator *g, const svs_type *type) {
    const svs_type *other = random_scalar(g);
    const bool wider =
        other->size > type->size && type->kind != SVS_F32 &&
        (!svs__is_signed(type->kind) || other->kind <= SVS_I64 || other->kind >= SVS_F32);
    if (type->kind == SVS_F32 && pick(g, 2)) return svs_basic_type(SVS_F64);
    return wider || pick(g, 40) == 0 ? other : type;
}

static const svs_type *edited_part(generator *g, const svs_type *type) {
    if (pick(g, 200) == 0) return random_part(g, 1);
    if (type->kind != SVS_OPTIONAL && pick(g, 20) == 0) {
        return sequence_of(g, SVS_OPTIONAL, type, 1);
    }
    if (svs__is_scalar(type->kind)) return edited_scalar(g, type);
    if (svs__is_text(type->kind)) return pick(g, 8) ? type : random_text(g, SVS_STRING);
    if (type->kind == SVS_ANY || (type->name && strcmp(type->name, "recursive") == 0)) return type;
    if (!svs__is_sequence(type->kind)) return edited_fields(g, type);
    const svs_type *element =
        type->element->kind == SVS_STRUCT || type->kind == SVS_OPTIONAL
            ? (type->element->kind == SVS_STRUCT ? edited_fields(g, type->element) : type->element)
            : edited_part(g, type->element);
    if (type->kind == SVS_ARRAY && pick(g, 3)) {
        return sequence_of(g, SVS_ARRAY, element, type->limit + pick(g, 3));
    }
    const bool stays = type->kind == SVS_OPTIONAL || (type->kind == SVS_MAP && pick(g, 3));
    return sequence_of(g, stays ? type->kind : SVS_LIST, element, pick(g, 20) ? type->limit : 12);
}

const svs_type *edited_type(generator *g, const svs_type *type) {
    const svs_type *edited = edited_fields(g, type);
    ASSERT_OK(svs_type_check(edited, &test_error));
    return edited;
}
