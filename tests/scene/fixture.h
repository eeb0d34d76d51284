// A slot in a scratch folder, and the components that the scene tests use.
#pragma once

#include "support/test.h"

#include <savestone/savestone.h>
#include <stdlib.h>

typedef enum { CALM, ANGRY } Mood;

typedef struct {
    int32_t hp;
    void *sprite; // Not described.
    Mood mood;
    char name[8];
} Body;

typedef struct {
    int32_t *coins;
    size_t count;
} Purse;

SVS_ENUM(Mood, CALM, ANGRY);
SVS_STRUCT(Body, SVS_FIELD(hp), SVS_FIELD_OF(mood, Mood), SVS_FIELD(name));
SVS_STRUCT(Purse, SVS_LIST(coins, count, int32_t));

#define BODY(...) ((svs_component){.name = "body", .value = SVS_AS(Body, __VA_ARGS__)})
#define PURSE(...) ((svs_component){.name = "purse", .value = SVS_AS(Purse, __VA_ARGS__)})

/// `WITH(BODY(&body), PURSE(&purse))` among the members of an svs_object_options.
#define WITH(...)                                                                                  \
    .components = (svs_component[]){__VA_ARGS__},                                                  \
    .component_count = sizeof((svs_component[]){__VA_ARGS__}) / sizeof(svs_component)

#define TRY_REGISTER(scene, found, ...)                                                            \
    svs_scene_register(scene, &(svs_object_options){__VA_ARGS__}, found, &test_error)
#define REGISTER(scene, ...) must_register(scene, &(svs_object_options){__VA_ARGS__})

typedef struct game {
    test_path folder;
    svs_store_options options;
    svs_store *store;
    svs_slot *slot;
} game;

game game_start(void);
/// Closes the store without saving, and opens the slot again with `options`.
void game_restart(game *g);
void game_save(game *g);
void game_end(game *g);

svs_scene *enter(const game *g, const char *name);
void leave(svs_scene *scene);
svs_registration must_register(svs_scene *scene, const svs_object_options *options);
/// An entry as JSON with single quotes, or "" if there is none. Valid until the next call.
const char *entry_json(const game *g, const char *key);
