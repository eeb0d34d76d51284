// The names of a scene's entries. The component comes first, so that a migration step reaches it
// in all scenes by a prefix, and a scene's name may hold anything.
#include "scene/scene.h"

#include "base/bytes.h"

char *svs__scene_key(const svs_allocator *allocator, svs_span component, const char *scene) {
    svs_buffer key = {.allocator = svs__allocator_or_default(allocator)};
    byte_writer writer = svs__writer(&key);
    svs__write_string(&writer, SCENE_PREFIX);
    svs__write(&writer, component.data, component.size);
    svs__write_byte(&writer, '/');
    svs__write_string(&writer, scene);
    if (svs__writer_finish(&writer, nullptr) == SVS_OK) return key.data;
    svs_buffer_free(&key);
    return nullptr;
}

svs_status svs__each_component(const scene_world *world, const char *scene,
                               scene_entry_visitor *visit, void *context, svs_error *error) {
    const char *key = svs_next_key(world->slot, SCENE_PREFIX, nullptr);
    while (key) {
        const char *name = key + strlen(SCENE_PREFIX);
        const svs_span component = {name, strcspn(name, "/")};
        char *own = svs__scene_key(world->allocator, component, scene);
        // No text holds the byte 0xFF, so this sorts after all of the component's keys.
        char *last = svs__scene_key(world->allocator, component, "\xFF");
        svs_status status = own && last ? SVS_OK : svs__no_memory(error);
        if (status == SVS_OK) {
            const bool skips = name[component.size] == '/' && strcmp(last, key) > 0;
            const bool visits = name[component.size] == '/' && name[0] != '#';
            if (visits && svs_has(world->slot, own)) status = visit(context, own, component, error);
            key = svs_next_key(world->slot, SCENE_PREFIX, skips ? last : key);
        }
        svs__release(world->allocator, own);
        svs__release(world->allocator, last);
        TRY(status);
    }
    return SVS_OK;
}
