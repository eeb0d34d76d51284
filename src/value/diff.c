#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "value/lifetime.h"
#include "value/parts.h"

typedef struct differ {
    filling f;
    byte_writer path;
    svs_change_function *changed;
    void *context;
} differ;

static svs_status diff_values(differ *d, svs_value before, svs_value after);

static svs_status report_change(differ *d, svs_value before, svs_value after) {
    TRY(svs__writer_finish(&d->path, d->f.error));
    return d->changed(d->context, &(svs_change){d->path.buffer->data, before, after}, d->f.error);
}

// In the form that svs_at reads.
static void append_name(byte_writer *path, svs_span name, bool is_key) {
    const char *text = name.data;
    const bool plain = svs__is_plain_name(text, name.size);
    if (plain && !is_key) {
        if (path->buffer->size) svs__write_byte(path, '.');
        svs__write(path, text, name.size);
        return;
    }
    int64_t number;
    const bool quoted = !plain || !svs__parse_i64(text, name.size, &number);
    svs__write_string(path, quoted ? "[\"" : "[");
    for (size_t i = 0; i < name.size; i++) {
        if (text[i] == '"' || text[i] == '\\') svs__write_byte(path, '\\');
        svs__write_byte(path, (uint8_t)text[i]);
    }
    svs__write_string(path, quoted ? "\"]" : "]");
}

// ---- Leaves -------------------------------------------------------------------------------------

// Leaves of different types are equal if they read the same, so a widened field is no change.
[[gnu::noinline]] static svs_status equal_as_any(differ *d, svs_value a, svs_value b, bool *equal) {
    filling f = d->f;
    svs_any x = {};
    svs_any y = {};
    svs_status status = svs__convert_to_any(&f, a, &x);
    if (status == SVS_OK) status = svs__convert_to_any(&f, b, &y);
    *equal = svs_equal(svs__any_value(&x), svs__any_value(&y));
    svs__destroy(svs__any_value(&x), f.allocator);
    svs__destroy(svs__any_value(&y), f.allocator);
    return status;
}

static svs_status equal_leaves(differ *d, svs_value a, svs_value b, bool *equal) {
    if (!a.type || !b.type) {
        // A null string is null too.
        *equal = a.type == b.type;
        return *equal ? SVS_OK : equal_as_any(d, a, b, equal);
    }
    const svs_kind kind = a.type->kind;
    if (kind != b.type->kind || (!svs__is_scalar(kind) && !svs__is_text(kind))) {
        return equal_as_any(d, a, b, equal);
    }
    svs_span x = {a.data, a.type->size};
    svs_span y = {b.data, b.type->size};
    if (svs__is_text(kind)) {
        TRY(svs__read_text(a, &x, d->f.error));
        TRY(svs__read_text(b, &y, d->f.error));
    }
    *equal = x.data && y.data ? x.size == y.size && memcmp(x.data, y.data, x.size) == 0
                              : x.data == y.data;
    return SVS_OK;
}

// ---- Parts --------------------------------------------------------------------------------------

static constexpr size_t no_part = SIZE_MAX;

[[gnu::noinline]] static svs_status append_step(differ *d, const value_parts *parts, size_t index) {
    char room[NUMBER_TEXT_ROOM];
    svs_span name = {room, 0};
    if (parts->form == PARTS_INDEXED) {
        name.size = svs__print_u64(index, room);
    } else {
        TRY(svs__part_name(parts, index, room, &name, d->f.error));
    }
    append_name(&d->path, name, parts->form == PARTS_INDEXED || parts->value.type->kind == SVS_MAP);
    return SVS_OK;
}

static svs_status diff_part(differ *d, const value_parts *a, size_t i, const value_parts *b,
                            size_t j) {
    const size_t size = d->path.buffer->size;
    TRY(i == no_part ? append_step(d, b, j) : append_step(d, a, i));
    const svs_value before = i == no_part ? (svs_value){} : svs__part(a, i);
    const svs_value after = j == no_part ? (svs_value){} : svs__part(b, j);
    TRY(i == no_part || j == no_part ? report_change(d, before, after)
                                     : diff_values(d, before, after));
    d->path.buffer->size = size;
    return SVS_OK;
}

[[gnu::noinline]] static svs_status have_same_name(differ *d, const value_parts *a,
                                                   const value_parts *b, size_t i, bool *same) {
    char rooms[2][NUMBER_TEXT_ROOM];
    svs_span x;
    svs_span y;
    TRY(svs__part_name(a, i, rooms[0], &x, d->f.error));
    TRY(svs__part_name(b, i, rooms[1], &y, d->f.error));
    *same = x.size == y.size && memcmp(x.data, y.data, x.size) == 0;
    return SVS_OK;
}

// Sets `partners[i]` to the part of `b` that is named as `a`'s part `i` is, and marks it taken.
[[gnu::noinline]] static svs_status pair_by_name(differ *d, const value_parts *a,
                                                 const value_parts *b, size_t first,
                                                 const svs_allocator *arena, size_t *partners,
                                                 bool *taken) {
    char room[NUMBER_TEXT_ROOM];
    svs_span name;
    hash_map indexes = {.allocator = arena};
    if (!svs__map_reserve(&indexes, b->count - first)) return svs__no_memory(d->f.error);
    for (size_t j = first; j < b->count; j++) {
        TRY(svs__part_name(b, j, room, &name, d->f.error));
        const void *key = name.data == room ? svs__copy_bytes(arena, room, name.size) : name.data;
        bool added;
        map_entry *entry = key ? svs__map_insert(&indexes, key, name.size, &added) : nullptr;
        if (!entry) return svs__no_memory(d->f.error);
        if (added) entry->number = j;
    }
    for (size_t i = first; i < a->count; i++) {
        TRY(svs__part_name(a, i, room, &name, d->f.error));
        const map_entry *entry = svs__map_find(&indexes, name.data, name.size);
        partners[i] = entry && !taken[entry->number] ? (size_t)entry->number : no_part;
        if (entry) taken[entry->number] = true;
    }
    return SVS_OK;
}

static svs_status diff_by_name(differ *d, const value_parts *a, const value_parts *b, size_t first,
                               const svs_allocator *arena) {
    size_t *partners = svs__allocate_zeroed(arena, a->count, sizeof *partners);
    bool *taken = svs__allocate_zeroed(arena, b->count, sizeof *taken);
    if (!partners || !taken) return svs__no_memory(d->f.error);
    TRY(pair_by_name(d, a, b, first, arena, partners, taken));
    for (size_t i = first; i < a->count; i++) TRY(diff_part(d, a, i, b, partners[i]));
    for (size_t j = first; j < b->count; j++) {
        if (!taken[j]) TRY(diff_part(d, a, no_part, b, j));
    }
    return SVS_OK;
}

static svs_status diff_parts(differ *d, const value_parts *a, const value_parts *b) {
    const size_t most = svs__max(a->count, b->count);
    TRY(svs__charge_elements(&d->f.budget, a->value.type->kind == SVS_STRUCT ? 0 : most, 0,
                             d->f.error));
    for (size_t i = 0; i < most; i++) {
        bool in_step = a->form == PARTS_INDEXED || i >= a->count || i >= b->count;
        if (!in_step) TRY(have_same_name(d, a, b, i, &in_step));
        if (in_step) {
            TRY(diff_part(d, a, i < a->count ? i : no_part, b, i < b->count ? i : no_part));
            continue;
        }
        svs_arena *arena = svs_arena_create(d->f.scratch);
        if (!arena) return svs__no_memory(d->f.error);
        const svs_status status = diff_by_name(d, a, b, i, svs_arena_allocator(arena));
        svs_arena_destroy(arena);
        return status;
    }
    return SVS_OK;
}

static svs_status diff_opened(differ *d, svs_value before, const value_parts *a, svs_value after,
                              const value_parts *b) {
    // A union that holds nothing reads as its case's name, and one that changed case is one change.
    const bool unions = (a->form && a->value.type->kind == SVS_UNION) ||
                        (b->form && b->value.type->kind == SVS_UNION);
    bool comparable = a->form == b->form && a->form != PARTS_NONE;
    if (comparable && unions) {
        comparable = a->count == b->count && svs__part(a, 0).type && svs__part(b, 0).type;
        if (comparable) TRY(have_same_name(d, a, b, 0, &comparable));
    }
    if (comparable) {
        TRY(svs__enter(&d->f.budget, d->f.error));
        const svs_status status = diff_parts(d, a, b);
        svs__leave(&d->f.budget);
        return status;
    }
    bool equal;
    TRY(equal_leaves(d, a->value, b->value, &equal));
    return equal ? SVS_OK : report_change(d, before, after);
}

static svs_status diff_values(differ *d, svs_value before, svs_value after) {
    value_parts a;
    value_parts b;
    TRY(svs__open_parts(before, &a, &d->f.budget, d->f.error));
    svs_status status = svs__open_parts(after, &b, &d->f.budget, d->f.error);
    if (status == SVS_OK) {
        status = diff_opened(d, before, &a, after, &b);
        svs__close_parts(&b);
    }
    svs__close_parts(&a);
    return status;
}

svs_status svs_diff(svs_value before, svs_value after, const char *name,
                    svs_change_function *changed, void *context, const svs_read_options *options,
                    svs_error *error) {
    if (!changed) return svs_fail(error, SVS_MISUSE, "the callback is null");
    differ d = {.f = svs__filling(options, error), .changed = changed, .context = context};
    TRY(svs__check_value(before, d.f.scratch, error));
    TRY(svs__check_value(after, d.f.scratch, error));
    svs_buffer path = {.allocator = svs__allocator_or_default(d.f.scratch)};
    d.path = svs__writer(&path);
    if (name) append_name(&d.path, (svs_span){name, strlen(name)}, false);
    const svs_status status = diff_values(&d, before, after);
    svs_buffer_free(&path);
    return status;
}
