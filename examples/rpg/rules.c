// What happens in a turn.
#include "game.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void say(Game *game, const char *format, ...) {
    memmove(game->log[0], game->log[1], sizeof game->log - sizeof game->log[0]);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(game->log[LOG_LINES - 1], sizeof game->log[0], format, arguments);
    va_end(arguments);
}

// ---- The hero -----------------------------------------------------------------------------------

int max_hp(const Hero *hero) { return 14 + (6 * hero->level); }
int exp_needed(const Hero *hero) { return 8 * hero->level; }

void new_hero(Game *game) {
    game->hero = (Hero){.level = 1, .luck = 2463534242};
    game->hero.hp = max_hp(&game->hero);
    stand_by(game, '&');
    say(game, "Ashford's fires are dying. The Last Ember lies far to the east.");
    say(game, "Walk into things to open, fight or greet them. Campfires (&) heal and save.");
}

const Item *best_item(const Game *game, ItemKind kind) {
    const Item *best = nullptr;
    for (int i = 0; i < game->hero.bag_count; i++) {
        const Item *item = find_item(game, game->hero.bag[i].item);
        if (item && item->kind == kind && (!best || item->power > best->power)) best = item;
    }
    return best;
}

static int power_of(const Item *item) { return item ? item->power : 0; }
int attack_of(const Game *game) { return 1 + game->hero.level + power_of(best_item(game, WEAPON)); }
int armour_of(const Game *game) { return power_of(best_item(game, ARMOUR)); }

// From one less than `around` to one more, and at least 1.
static int roll(Hero *hero, int around) {
    hero->luck = (hero->luck * 1664525) + 1013904223;
    const int rolled = around - 1 + (int)((hero->luck >> 16) % 3);
    return rolled < 1 ? 1 : rolled;
}

static void gain_exp(Game *game, int exp) {
    Hero *hero = &game->hero;
    for (hero->exp += exp; hero->exp >= exp_needed(hero);) {
        hero->exp -= exp_needed(hero);
        hero->level++;
        hero->hp = max_hp(hero);
        say(game, "You reach level %d!", hero->level);
    }
}

// Gives whether the item went into the bag.
static bool take_item(Game *game, const char *id) {
    Hero *hero = &game->hero;
    const Item *item = find_item(game, id);
    int i = 0;
    while (i < hero->bag_count && strcmp(hero->bag[i].item, id) != 0) i++;
    if (!item || i == BAG_SIZE) {
        say(game, item ? "Your bag is full." : "There is nothing inside.");
        return false;
    }
    if (i == hero->bag_count) {
        hero->bag[hero->bag_count++] = (Stack){};
        memcpy(hero->bag[i].item, item->id, sizeof(Id));
    }
    hero->bag[i].count++;
    say(game, "You take: %s.", item->name);
    if (item->kind == TREASURE) say(game, "It is still warm. Carry it to the fire in Ashford!");
    return true;
}

// ---- Things -------------------------------------------------------------------------------------

static bool is_present(const Game *game, const Thing *thing) {
    if (!thing->object) return false;
    if (thing->kind == MONSTER) return find_monster(game, thing->monster);
    return thing->kind != LOOT || find_item(game, thing->item);
}

const Thing *thing_at(const Game *game, int x, int y) {
    for (const Thing *thing = game->things; thing < game->things + MOST_THINGS; thing++) {
        if (thing->x == x && thing->y == y && is_present(game, thing)) return thing;
    }
    return nullptr;
}

static bool is_open_ground(char ground) { return ground == '.' || ground == '='; }
static int distance(const Thing *thing, int x, int y) {
    return abs(thing->x - x) + abs(thing->y - y);
}

static void approach_hero(Game *game, Thing *thing) {
    static const int ways[4][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    const Hero *hero = &game->hero;
    for (int i = 0; i < 4; i++) {
        const Thing step = {.x = thing->x + ways[i][0], .y = thing->y + ways[i][1]};
        if (distance(&step, hero->x, hero->y) >= distance(thing, hero->x, hero->y)) continue;
        if (!is_open_ground(ground_at(game, step.x, step.y)) || thing_at(game, step.x, step.y))
            continue;
        thing->x = step.x;
        thing->y = step.y;
        return;
    }
}

static bool strike(Game *game, Thing *foe, const char *who, int attack) {
    const Monster *monster = find_monster(game, foe->monster);
    const int damage = roll(&game->hero, attack);
    foe->hp -= damage;
    if (foe->hp > 0) {
        say(game, "%s the %s for %d (%d left).", who, monster->name, damage, foe->hp);
        return true;
    }
    say(game, "%s the %s, and it falls.", who, monster->name);
    gain_exp(game, monster->exp);
    Thing loot = {.kind = LOOT, .x = foe->x, .y = foe->y};
    memcpy(loot.item, monster->drops, sizeof(Id));
    return destroy_thing(game, foe) && (!loot.item[0] || spawn_thing(game, loot));
}

static bool move_dog(Game *game, Thing *dog) {
    for (Thing *foe = game->things; foe < game->things + MOST_THINGS; foe++) {
        if (foe->kind != MONSTER || !is_present(game, foe)) continue;
        if (distance(dog, foe->x, foe->y) <= 2) return strike(game, foe, "The dog bites", 1);
    }
    if (distance(dog, game->hero.x, game->hero.y) > 1) approach_hero(game, dog);
    return true;
}

static void move_monster(Game *game, Thing *thing) {
    Hero *hero = &game->hero;
    const Monster *monster = find_monster(game, thing->monster);
    const int away = distance(thing, hero->x, hero->y);
    if (away > 1) {
        if (away <= monster->sight) approach_hero(game, thing);
        return;
    }
    const int damage = roll(hero, monster->attack - armour_of(game));
    hero->hp = damage < hero->hp ? hero->hp - damage : 0;
    say(game, "The %s hits you for %d.", monster->name, damage);
    if (hero->hp == 0) say(game, "You fall. Press R to go back to your last stable save.");
}

static bool end_turn(Game *game) {
    game->hero.turns++;
    for (Thing *thing = game->things; thing < game->things + MOST_THINGS; thing++) {
        if (game->hero.hp == 0 || !is_present(game, thing)) continue;
        if (thing->kind == MONSTER) move_monster(game, thing);
        if (thing->tame && !move_dog(game, thing)) return false;
    }
    return true;
}

// ---- The hero's moves ---------------------------------------------------------------------------

static bool meet(Game *game, Thing *thing) {
    Hero *hero = &game->hero;
    const Thing met = *thing;
    switch (thing->kind) {
    case MONSTER: return strike(game, thing, "You hit", attack_of(game));
    case CHEST:
        if (take_item(game, thing->item)) thing->item[0] = 0;
        return true;
    case LOOT:
        if (take_item(game, thing->item) && !destroy_thing(game, thing)) return false;
        break;
    case DOG:
        if (!thing->tame) say(game, "The dog decides that you are its person.");
        thing->tame = true;
        thing->x = hero->x;
        thing->y = hero->y;
        break;
    }
    hero->x = met.x;
    hero->y = met.y;
    return true;
}

static void rest(Game *game) {
    game->hero.hp = max_hp(&game->hero);
    const bool won = game->hero.area == VILLAGE && best_item(game, TREASURE);
    say(game, won ? "The Ember catches, and Ashford's fires roar again. You have won!"
                  : "You rest by the fire.");
    save_soon(game);
}

bool walk(Game *game, int dx, int dy) {
    Hero *hero = &game->hero;
    if (hero->hp == 0) return true;
    const char ground = ground_at(game, hero->x + dx, hero->y + dy);
    const Thing *thing = thing_at(game, hero->x + dx, hero->y + dy);
    if (ground == '<' || ground == '>') {
        if (!travel(game, ground == '>' ? hero->area + 1 : hero->area - 1)) return false;
        say(game, "You enter %s.", areas[hero->area].name);
        save_soon(game);
        return true;
    }
    if (thing && (dx || dy))
        return meet(game, &game->things[thing - game->things]) && end_turn(game);
    if (ground == '&') rest(game);
    if (!is_open_ground(ground)) return true;
    hero->x += dx;
    hero->y += dy;
    return end_turn(game);
}

bool use_item(Game *game, int index) {
    Hero *hero = &game->hero;
    const Item *item = index < hero->bag_count ? find_item(game, hero->bag[index].item) : nullptr;
    if (!item || hero->hp == 0) return true;
    if (item->kind != FOOD) {
        say(game, "You cannot eat that. Your best weapon and armour are always in use.");
        return true;
    }
    hero->hp = hero->hp + item->power < max_hp(hero) ? hero->hp + item->power : max_hp(hero);
    say(game, "%s: you feel better.", item->name);
    if (--hero->bag[index].count == 0) {
        hero->bag_count--;
        memmove(&hero->bag[index], &hero->bag[index + 1],
                (size_t)(hero->bag_count - index) * sizeof(Stack));
    }
    return end_turn(game);
}
