// Constructing, clearing and moving: the walks that cannot fail.
#include "value/lifetime.h"

#include "base/memory.h"

static bool is_number(const svs_type *type) {
    return svs__is_scalar(type->kind) || svs__has_members(type->kind);
}

static bool has_trait(const svs_type *type, type_traits trait) {
    // A row's traits leave out the columns behind pointers, whose cells are part of it here.
    if (svs__is_row(type)) return trait != TYPE_IS_GAPLESS;
    return !is_number(type) && (svs__traits(type) & trait);
}

static svs_value cell_at(const svs_type *type, char *first, size_t index) {
    return (svs_value){.type = type, .data = first + (index * type->size)};
}

static char *load_pointer(const void *from) {
    char *pointer;
    memcpy((void *)&pointer, from, sizeof pointer);
    return pointer;
}

static size_t text_room(const svs_type *type) {
    return type->limit + (type->kind == SVS_STRING && !type->count_size);
}

static void zero_counts(svs_value value) {
    memset((char *)value.data + value.type->count_offset, 0, value.type->count_size);
    memset((char *)value.data + value.type->capacity_offset, 0, value.type->capacity_size);
}

// What a union holds; its type is null if that is nothing, or if the tag is unknown.
static svs_value held_by(svs_value value) {
    const svs_field *chosen;
    svs_value payload;
    return svs__read_case(value, &chosen, &payload, nullptr) == SVS_OK ? payload : (svs_value){};
}

// ---- Visiting what lies in place ----------------------------------------------------------------

typedef void value_visitor(svs_value value);

static void visit_cells(const svs_type *type, char *first, size_t count, value_visitor *visit) {
    for (size_t i = 0; i < count; i++) visit(cell_at(type, first, i));
}

// Elements past a list's count are visited too: their containers exist as long as the array does.
static void visit_in_place(svs_value value, value_visitor *visit) {
    const svs_type *type = value.type;
    char *data = value.data;
    if (type->kind == SVS_STRUCT) {
        for (size_t i = 0; i < type->field_count; i++) visit(svs__field(value, &type->fields[i]));
    } else if (type->kind == SVS_UNION) {
        const svs_value payload = held_by(value);
        if (payload.type) visit(payload);
    } else if (type->layout == SVS_PARALLEL) {
        for (size_t i = 0; i < type->element->field_count; i++) {
            const svs_field *column = &type->element->fields[i];
            if (!column->indirect) {
                visit_cells(column->type, data + column->offset, type->limit, visit);
            }
        }
    } else if (svs__is_sequence(type->kind) && type->layout == SVS_INLINE) {
        visit_cells(type->element, data + type->data_offset, svs__room_in_place(type), visit);
    }
}

void svs__construct(svs_value value) {
    if (value.type->layout == SVS_FOREIGN) {
        value.type->hooks->construct(value.data);
    } else if (has_trait(value.type, TYPE_HAS_FOREIGN)) {
        visit_in_place(value, svs__construct);
    }
}

static void destroy_containers(svs_value value) {
    if (value.type->layout == SVS_FOREIGN) {
        value.type->hooks->destroy(value.data);
        memset(value.data, 0, value.type->size);
    } else if (has_trait(value.type, TYPE_HAS_FOREIGN)) {
        visit_in_place(value, destroy_containers);
    }
}

static void renew_container(svs_value value) {
    destroy_containers(value);
    svs__construct(value);
}

static void blank_union(svs_value value) {
    const svs_type *type = value.type;
    destroy_containers(value);
    zero_counts(value);
    for (size_t i = 0; i < type->field_count; i++) {
        const svs_field *option = &type->fields[i];
        if (!option->type || has_trait(option->type, TYPE_HAS_FOREIGN)) continue;
        svs__make_blank(svs__field(value, option));
    }
    svs__construct(value);
}

void svs__make_blank(svs_value value) {
    const svs_type *type = value.type;
    char *data = value.data;
    if (is_number(type) || type->kind == SVS_ANY) {
        memset(data, 0, type->size);
    } else if (type->layout == SVS_FOREIGN) {
        if (type->kind == SVS_UNION || type->hooks->count(data)) renew_container(value);
    } else if (type->kind == SVS_UNION) {
        blank_union(value);
    } else {
        zero_counts(value);
        visit_in_place(value, svs__make_blank);
        if (type->layout == SVS_POINTER) {
            memset(data + type->data_offset, 0, sizeof(void *));
        } else if (svs__is_text(type->kind)) {
            memset(data + type->data_offset, 0, text_room(type));
        } else if (type->layout == SVS_PARALLEL && !svs__is_row(type)) {
            for (size_t i = 0; i < type->element->field_count; i++) {
                const svs_field *column = &type->element->fields[i];
                if (column->indirect) memset(data + column->offset, 0, sizeof(void *));
            }
        }
    }
}

// ---- Freeing ------------------------------------------------------------------------------------

typedef struct freeing {
    const svs_allocator *allocator;
    bool empty_containers; ///< False where they are about to be destroyed or replaced anyway.
    bool shallow;          ///< What lies behind a pointer needs no visit.
} freeing;

// It takes the value apart, so that its arguments stay in registers and deep values need little
// stack.
static void free_at(freeing how, const svs_type *type, char *data, size_t row);

[[gnu::always_inline]] static inline void free_value(freeing how, svs_value value) {
    free_at(how, value.type, value.data, value.row);
}

static void free_cells(freeing how, const svs_type *type, char *first, size_t count) {
    if (!has_trait(type, TYPE_OWNS_MEMORY)) return;
    for (size_t i = 0; i < count; i++) free_value(how, cell_at(type, first, i));
}

[[gnu::noinline]] static void destroy_cell(const svs_type *type, char *first, size_t index) {
    destroy_containers(cell_at(type, first, index));
}

// The pointer is cleared before its elements are visited, so a cycle ends.
static void free_block(freeing how, const svs_type *element, char *pointer, size_t count) {
    char *first = load_pointer(pointer);
    if (!first) return;
    memset(pointer, 0, sizeof(void *));
    if (element && !how.shallow && has_trait(element, TYPE_OWNS_MEMORY)) {
        const bool has_foreign = has_trait(element, TYPE_HAS_FOREIGN);
        for (size_t i = 0; i < count; i++) {
            free_value((freeing){.allocator = how.allocator}, cell_at(element, first, i));
            if (has_foreign) destroy_cell(element, first, i);
        }
    }
    svs__release(how.allocator, first);
}

[[gnu::noinline]] static void free_foreign(freeing how, const svs_type *type, char *data) {
    const svs_value value = {.type = type, .data = data};
    const freeing inside = {.allocator = how.allocator};
    sequence s;
    if (type->kind == SVS_UNION) {
        const svs_value payload = held_by(value);
        if (payload.type) free_value(how, payload);
        return;
    }
    if (svs__is_sequence(type->kind) && has_trait(type->element, TYPE_OWNS_MEMORY) &&
        svs__read_sequence(value, &s, nullptr) == SVS_OK) {
        for (size_t i = 0; i < s.count; i++) free_value(inside, svs__element(&s, i));
        svs__end_reading(&s);
    }
    if (how.empty_containers) renew_container(value);
}

[[gnu::noinline]] static void free_parallel(freeing how, const svs_type *type, char *data) {
    const svs_value value = {.type = type, .data = data};
    size_t count = (size_t)svs__load_bits(data + type->count_offset, type->count_size);
    if (type->limit) count = svs__min(count, type->limit);
    for (size_t i = 0; i < type->element->field_count; i++) {
        const svs_field *column = &type->element->fields[i];
        if (column->indirect) {
            free_block(how, column->type, data + column->offset, count);
        } else {
            free_cells(how, column->type, data + column->offset, count);
        }
    }
    zero_counts(value);
}

// Gives 0 for a count that cannot be right. That of a block is cleared, as the block is about to
// go.
[[gnu::noinline]] static size_t count_to_free(const svs_type *type, char *data) {
    const svs_value value = {.type = type, .data = data};
    sequence s;
    if (svs__is_text(type->kind) || svs__read_sequence(value, &s, nullptr) != SVS_OK) s.count = 0;
    if (type->layout == SVS_POINTER) zero_counts(value);
    return s.count;
}

[[gnu::noinline]] static const svs_field *case_held(const svs_type *type, char *data) {
    const svs_field *chosen;
    svs_value payload;
    const svs_value value = {.type = type, .data = data};
    return svs__read_case(value, &chosen, &payload, nullptr) == SVS_OK ? chosen : nullptr;
}

static void free_at(freeing how, const svs_type *type, char *data, size_t row) {
    if (type->layout == SVS_FOREIGN) {
        free_foreign(how, type, data);
    } else if (type->kind == SVS_STRUCT) {
        for (size_t i = 0; i < type->field_count; i++) {
            const svs_field *field = &type->fields[i];
            if (is_number(field->type)) continue;
            free_value(how, svs__field((svs_value){type, data, row}, field));
        }
    } else if (type->kind == SVS_UNION || type->kind == SVS_ANY) {
        const svs_field *chosen = case_held(type, data);
        if (chosen && chosen->type) free_at(how, chosen->type, data + chosen->offset, 0);
    } else if (type->layout == SVS_PARALLEL) {
        free_parallel(how, type, data);
    } else if (type->layout == SVS_POINTER) {
        const svs_type *element = svs__is_text(type->kind) ? nullptr : type->element;
        free_block(how, element, data + type->data_offset, count_to_free(type, data));
    } else if (svs__is_sequence(type->kind) && has_trait(type->element, TYPE_OWNS_MEMORY)) {
        free_cells(how, type->element, data + type->data_offset, count_to_free(type, data));
    }
}

// Looks at `*fuel` types at most, so the answer for a recursive type is yes.
static bool may_hold_foreign(const svs_type *type, int *fuel) {
    if (!type || svs__is_scalar(type->kind) || svs__has_members(type->kind)) return false;
    if (type->layout == SVS_FOREIGN || --*fuel < 0) return true;
    if (svs__is_sequence(type->kind)) return may_hold_foreign(type->element, fuel);
    for (size_t i = 0; i < type->field_count; i++) {
        if (may_hold_foreign(type->fields[i].type, fuel)) return true;
    }
    return false;
}

static bool arena_holds_all(const svs_type *type, const svs_allocator *allocator) {
    return svs__frees_in_bulk(allocator) && !may_hold_foreign(type, &(int){200});
}

void svs__destroy(svs_value value, const svs_allocator *allocator) {
    if (!has_trait(value.type, TYPE_OWNS_MEMORY)) return;
    free_value((freeing){.allocator = allocator, .shallow = arena_holds_all(value.type, allocator)},
               value);
    destroy_containers(value);
}

void svs_free(svs_value value, const svs_allocator *allocator) {
    // Running out of memory in the check must not turn into a leak.
    if (svs__check_value(value, allocator, nullptr) == SVS_MISUSE) return;
    free_value((freeing){.allocator = allocator,
                         .empty_containers = true,
                         .shallow = arena_holds_all(value.type, allocator)},
               value);
}

// ---- Moving -------------------------------------------------------------------------------------

static void copy_member(svs_value from, svs_value to, size_t offset, size_t size) {
    memcpy((char *)to.data + offset, (char *)from.data + offset, size);
}

static void move_pointer(svs_value from, svs_value to, size_t offset) {
    copy_member(from, to, offset, sizeof(void *));
    memset((char *)from.data + offset, 0, sizeof(void *));
}

static void move_cells(const svs_type *type, char *from, char *to, size_t count) {
    if (is_number(type) || has_trait(type, TYPE_IS_GAPLESS)) {
        memcpy(to, from, count * type->size);
        return;
    }
    for (size_t i = 0; i < count; i++) svs__move(cell_at(type, from, i), cell_at(type, to, i));
}

static void move_union(svs_value from, svs_value to) {
    destroy_containers(to);
    copy_member(from, to, from.type->count_offset, from.type->count_size);
    svs__construct(to);
    const svs_value payload = held_by(from);
    if (payload.type) svs__move(payload, held_by(to));
}

static void move_parallel(svs_value from, svs_value to) {
    const svs_type *row = from.type->element;
    for (size_t i = 0; i < row->field_count; i++) {
        const svs_field *column = &row->fields[i];
        if (column->indirect) {
            move_pointer(from, to, column->offset);
        } else {
            move_cells(column->type, (char *)from.data + column->offset,
                       (char *)to.data + column->offset, from.type->limit);
        }
    }
}

static void move_container(svs_value from, svs_value to) {
    const svs_type *type = from.type;
    if (type->layout == SVS_PARALLEL) {
        move_parallel(from, to);
    } else if (type->layout == SVS_POINTER) {
        move_pointer(from, to, type->data_offset);
    } else if (svs__is_text(type->kind)) {
        copy_member(from, to, type->data_offset, text_room(type));
    } else {
        move_cells(type->element, (char *)from.data + type->data_offset,
                   (char *)to.data + type->data_offset, svs__room_in_place(type));
    }
    copy_member(from, to, type->count_offset, type->count_size);
    copy_member(from, to, type->capacity_offset, type->capacity_size);
    zero_counts(from);
}

void svs__move(svs_value from, svs_value to) {
    const svs_type *type = from.type;
    if (is_number(type)) {
        svs__store_bits(to.data, type->size, svs__load_bits(from.data, type->size));
    } else if (type->layout == SVS_FOREIGN) {
        type->hooks->move(to.data, from.data);
        renew_container(from);
    } else if (type->kind == SVS_STRUCT) {
        for (size_t i = 0; i < type->field_count; i++) {
            svs__move(svs__field(from, &type->fields[i]), svs__field(to, &type->fields[i]));
        }
    } else if (type->kind == SVS_ANY) {
        memcpy(to.data, from.data, sizeof(svs_any));
        memset(from.data, 0, sizeof(svs_any));
    } else if (type->kind == SVS_UNION) {
        move_union(from, to);
    } else {
        move_container(from, to);
    }
}
