// Ember Road: fetch the Last Ember from the drake's lair.
//
// saves.c and tables.c hold all of its dealings with savestone, apart from the load menu in main.c.
// The rest is an ordinary game: areas.c has the maps, rules.c the turns, and screen.c the terminal.
#pragma once

#include <savestone/savestone.h>
#include <savestone/tables.h>

enum { MAP_WIDTH = 48, MAP_HEIGHT = 13, BAG_SIZE = 9, MOST_THINGS = 64, LOG_LINES = 5 };

typedef char Id[24];

// ---- What the designers' tables hold
// --------------------------------------------------------------

typedef enum { FOOD, WEAPON, ARMOUR, TREASURE } ItemKind;

typedef struct {
    Id id;
    char name[32];
    ItemKind kind;
    int power;
} Item;

typedef struct {
    Id id;
    char name[32];
    char glyph[2];
    int hp, attack, sight, exp;
    Id drops;
} Monster;

// ---- What is saved
// --------------------------------------------------------------------------------

typedef enum { VILLAGE, FOREST, MINE, LAIR, AREA_COUNT } AreaId;

typedef struct {
    Id item;
    int count;
} Stack;

typedef struct {
    AreaId area;
    int x, y;
    int level, exp, hp, turns;
    uint32_t luck; // The dice are saved too, so reloading does not change a roll.
    Stack bag[BAG_SIZE];
    int bag_count;
} Hero;

typedef enum { MONSTER, CHEST, LOOT, DOG } ThingKind;

typedef struct {
    ThingKind kind;
    int x, y, hp;
    Id monster;
    Id item; // Empty in a chest that has been opened.
    bool tame;
    svs_object object; // 0 in a free place. It is not saved.
} Thing;

// ---- The running game
// -----------------------------------------------------------------------------

typedef struct {
    const char *name;
    const char *map[MAP_HEIGHT];
    const char *chests[3]; // What the chests 1, 2 and 3 of the map hold.
} Area;

typedef struct {
    Hero hero;
    Thing things[MOST_THINGS];
    char log[LOG_LINES][200];
    char save_status[48];

    svs_store *store;
    svs_slot *slot;
    svs_scene *scene;
    svs_tables *tables;
    svs_table *items, *monsters;
    bool tables_changed;
    svs_error error;
} Game;

// A function that returns bool gives false on failure, with the reason in `game->error`.

extern const Area areas[AREA_COUNT];
/// The ground at a place in the hero's area; a wall outside the map.
char ground_at(const Game *game, int x, int y);
/// Puts the hero beside the first `mark` on the map.
void stand_by(Game *game, char mark);
/// What the map places here when the area is first entered, if anything.
bool thing_on_map(const Game *game, int x, int y, Thing *thing);

bool open_tables(Game *game, const char *folder);
/// Takes in files that were edited. Gives whether there is news.
bool watch_tables(Game *game);
void close_tables(Game *game);
/// Null if the table has no such row.
const Item *find_item(const Game *game, const char *id);
const Monster *find_monster(const Game *game, const char *id);
const Monster *monster_with_glyph(const Game *game, char glyph);

bool load_game(Game *game, const char *name);
bool leave_game(Game *game);
/// Both make a stable save: the first in the background, the second before it returns.
void save_soon(Game *game);
bool save_now(Game *game);
bool restore_stable(Game *game);
bool reconcile(Game *game);
/// Gives whether there is news.
bool watch_saves(Game *game);
bool travel(Game *game, AreaId to);
bool spawn_thing(Game *game, Thing thing);
bool destroy_thing(Game *game, Thing *thing);

void new_hero(Game *game);
int max_hp(const Hero *hero);
int exp_needed(const Hero *hero);
/// The best item of this kind in the bag, or null.
const Item *best_item(const Game *game, ItemKind kind);
int attack_of(const Game *game);
int armour_of(const Game *game);
/// Null if nothing is here, or only something whose row has left the tables.
const Thing *thing_at(const Game *game, int x, int y);
bool walk(Game *game, int dx, int dy);
bool use_item(Game *game, int index);
[[gnu::format(printf, 2, 3)]] void say(Game *game, const char *format, ...);

enum { NO_KEY = 0, NO_MORE_KEYS = -1 };
void open_screen(void);
void close_screen(void);
/// Waits a moment for a key. Arrows come as w, a, s and d.
int read_key(void);
void draw_game(const Game *game);
void draw_menu(const svs_saves *saves, const char *problem);
