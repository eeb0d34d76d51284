// Arena: guard the beacon, and burn out the nests in the crypt. These structs know nothing of
// saving; saves.c adds that from outside.
#ifndef ARENA_GAME_H
#define ARENA_GAME_H

#include "canvas.h"

#include <stddef.h>

constexpr size_t MOST_ENEMIES = 48;
constexpr size_t MOST_PROPS = 8;
constexpr size_t MOST_BOLTS = 16;
constexpr float WALL = 28;
constexpr float GATE_HALF = 56;
constexpr float DYING_SECONDS = 0.5F;
constexpr float PLAYER_HEALTH = 100;
constexpr int NESTS = 3;

typedef struct {
    float x, y;
} Vector;

typedef enum { COURTYARD, CRYPT } Area;
typedef enum { CRAWLER, WISP, BRUTE } Breed;
typedef enum { ALIVE, DYING } Life;
typedef enum { BEACON, NEST, FLASK } PropKind;
typedef enum { UNDECIDED, FALLEN, DARKENED, WON } Outcome;

typedef struct {
    Vector position;
    float facing, health, reload;
} Player;

typedef struct {
    bool present;
    Breed breed;
    Life life;
    Vector position;
    float facing, health;
    float timer; // Of the flash after a hit, or of dying.
} Enemy;

// What a level places.
typedef struct {
    const char *name; // Null for an unused place.
    PropKind kind;
    Vector position;
    float health;
} Prop;

typedef struct {
    Vector position;
    float angle;
} Bolt;

// What goes with the player from one area to the next.
typedef struct {
    Area area;
    Player player;
    Bolt bolts[MOST_BOLTS];
    size_t bolt_count;
    int score, nests_burnt;
    float seconds, next_spawn;
    uint32_t dice;
} Run;

typedef struct {
    Run run;
    Prop props[MOST_PROPS];
    Enemy enemies[MOST_ENEMIES];
} World;

extern World world;

// ---- rules.c ------------------------------------------------------------------------------------

const char *area_name(Area area);
float full_health(PropKind kind);
float enemy_radius(const Enemy *enemy);
void start_run(void);
/// Puts the run's area as its designer left it.
void build_area(void);
/// Null if the arena is full.
Enemy *make_enemy(void);
int count_enemies(void);
Outcome play(float seconds);

// ---- draw.c -------------------------------------------------------------------------------------

void draw_world(void);
void draw_gauges(void);
void draw_menu(const char *heading, const char *line, const char *const *labels, int count,
               int chosen);

// ---- What the rules announce, and saves.c listens to --------------------------------------------

void on_enemy_spawned(Enemy *enemy);
void on_enemy_gone(Enemy *enemy);
void on_prop_gone(Prop *prop);
void on_gate_crossed(void);

#endif
