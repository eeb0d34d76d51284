#include "fixture.h"

#include <stdio.h>

game game_start(void) {
    game g = {.folder = scratch_folder()};
    game_restart(&g);
    return g;
}

void game_restart(game *g) {
    svs_store_close(g->store);
    g->options.folder = g->folder.text;
    g->store = svs_store_open(&g->options, &test_error);
    g->slot = g->store ? svs_slot_open(g->store, "slot", &test_error) : nullptr;
    if (!g->slot) fail_msg("%s", test_error.message);
}

void game_save(game *g) { ASSERT_OK(svs_save(g->slot, nullptr, &test_error)); }

void game_end(game *g) {
    svs_store_close(g->store);
    g->store = nullptr;
}

svs_scene *enter(const game *g, const char *name) {
    svs_scene *scene = svs_scene_open(g->slot, name, nullptr, &test_error);
    if (!scene) fail_msg("%s", test_error.message);
    return scene;
}

void leave(svs_scene *scene) { ASSERT_OK(svs_scene_close(scene, &test_error)); }

svs_registration must_register(svs_scene *scene, const svs_object_options *options) {
    svs_registration found = {};
    ASSERT_OK(svs_scene_register(scene, options, &found, &test_error));
    return found;
}

const char *entry_json(const game *g, const char *key) {
    static char text[4096];
    if (!svs_has(g->slot, key)) return "";
    svs_document *document;
    svs_buffer json = {};
    ASSERT_OK(svs_get_document(g->slot, key, &document, &test_error));
    ASSERT_OK(svs_json_write(svs_document_value(document), nullptr, &json, &test_error));
    for (size_t i = 0; i < json.size; i++) {
        if (json.data[i] == '"') json.data[i] = '\'';
    }
    snprintf(text, sizeof text, "%s", json.data);
    svs_buffer_free(&json);
    svs_document_destroy(document);
    return text;
}
