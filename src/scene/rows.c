// The rows of a column, and the links that lead to them.
#include "scene/scene.h"

#include "value/lifetime.h"

#include <stdckdint.h>

// ---- Links --------------------------------------------------------------------------------------

uint32_t svs__find_link(const svs_scene *scene, uint32_t object, size_t column) {
    uint32_t link = svs__object(scene, object)->first_link;
    while (link && svs__link(scene, link)->column != column) link = svs__link(scene, link)->next;
    return link;
}

static uint32_t take_link(svs_scene *scene) {
    const uint32_t unused = scene->unused_link;
    if (unused) {
        scene->unused_link = svs__link(scene, unused)->next;
        return unused;
    }
    if (scene->links.count == MOST_SCENE_ITEMS) return 0;
    if (!LIST_PUSH(&scene->allocator, &scene->links, (scene_link){})) return 0;
    return (uint32_t)scene->links.count;
}

uint32_t svs__need_link(svs_scene *scene, uint32_t object, size_t column) {
    uint32_t link = svs__find_link(scene, object, column);
    if (link) return link;
    link = take_link(scene);
    if (!link) return 0;
    *svs__link(scene, link) = (scene_link){.object = object, .column = (uint16_t)column};
    uint32_t *end = &svs__object(scene, object)->first_link;
    while (*end) end = &svs__link(scene, *end)->next;
    return *end = link;
}

void svs__drop_links(svs_scene *scene, uint32_t object) {
    uint32_t *first = &svs__object(scene, object)->first_link;
    while (*first) {
        const uint32_t number = *first;
        scene_link *link = svs__link(scene, number);
        *first = link->next;
        svs__drop_row(scene, link);
        *link = (scene_link){.next = scene->unused_link};
        scene->unused_link = number;
    }
}

// ---- Rows ---------------------------------------------------------------------------------------

static void destroy_state(svs_scene *scene, const scene_column *column, size_t row) {
    if (svs__row(column, row)->on_heap) {
        svs__destroy(svs__row_state(column, row), &scene->allocator);
    } else if (column->has_foreign) {
        svs__destroy(svs__row_state(column, row), svs_arena_allocator(scene->arena));
    }
}

static void move_row(const scene_column *column, scene_row *from, scene_row *to) {
    if (!column->has_foreign) {
        memcpy(to, from, column->row_size);
        return;
    }
    memset(to, 0, column->row_size);
    *to = *from;
    const svs_value state = {column->type, (char *)to + column->state_offset, 0};
    svs__construct(state);
    svs__move((svs_value){column->type, (char *)from + column->state_offset, 0}, state);
}

static void pack_rows(svs_scene *scene, scene_column *column, char *into) {
    uint32_t kept = 0;
    for (size_t i = 1; i <= column->rows.count; i++) {
        scene_row *row = svs__row(column, i);
        if (row->dropped) continue;
        scene_row *to = (void *)(into + (kept++ * column->row_size));
        if (row->link && kept != i) svs__link(scene, row->link)->row = kept;
        if (to != row) move_row(column, row, to);
    }
    column->rows.count = kept;
    column->dropped = 0;
}

void svs__compact_rows(svs_scene *scene, scene_column *column) {
    if (column->dropped) pack_rows(scene, column, column->rows.items);
}

static bool make_room_for_row(svs_scene *scene, scene_column *column) {
    if (column->rows.count < column->capacity) return true;
    if (column->capacity && column->dropped > column->rows.count / 2) {
        svs__compact_rows(scene, column);
        return true;
    }
    // The first save of a large scene would otherwise move its rows a dozen times.
    const size_t likely = scene->links.count / scene->columns.count;
    const size_t capacity = svs__max(svs__max(column->rows.count * 2, 8), likely);
    size_t size;
    if (column->rows.count >= MOST_SCENE_ITEMS || ckd_mul(&size, capacity, column->row_size)) {
        return false;
    }
    char *rows = svs__allocate(&scene->allocator, size);
    if (!rows) return false;
    pack_rows(scene, column, rows);
    if (column->capacity) svs__release(&scene->allocator, column->rows.items);
    column->rows.items = rows;
    column->capacity = capacity;
    return true;
}

bool svs__add_row(svs_scene *scene, uint32_t number) {
    scene_link *link = svs__link(scene, number);
    scene_column *column = &scene->columns.items[link->column];
    if (!make_room_for_row(scene, column)) return false;
    link->row = (uint32_t)++column->rows.count;
    const scene_object *object = svs__object(scene, link->object);
    scene_row *row = memset(svs__row(column, link->row), 0, column->row_size);
    *row = (scene_row){
        .path = object->path, .path_size = object->path_size, .link = number & MOST_SCENE_ITEMS};
    if (column->has_foreign) svs__construct(svs__row_state(column, link->row));
    column->changed = true;
    return true;
}

void svs__drop_row(svs_scene *scene, scene_link *link) {
    if (!link->row) return;
    scene_column *column = &scene->columns.items[link->column];
    destroy_state(scene, column, link->row);
    svs__row(column, link->row)->dropped = true;
    column->dropped++;
    column->changed = true;
    link->row = 0;
}

void svs__free_rows(svs_scene *scene, scene_column *column) {
    for (size_t i = 1; column->owns_memory && i <= column->rows.count; i++) {
        if (!svs__row(column, i)->dropped) destroy_state(scene, column, i);
    }
    if (column->capacity) svs__release(&scene->allocator, column->rows.items);
}
