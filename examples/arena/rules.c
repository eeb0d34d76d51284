// The rules of the game.
#include "game.h"

#include <math.h>
#include <string.h>

World world;

static Run *const run = &world.run;
static Player *const player = &world.run.player;

static const Prop levels[][MOST_PROPS] = {
    [COURTYARD] = {{.name = "beacon", .kind = BEACON, .position = {480, 300}},
                   {.name = "north flask", .kind = FLASK, .position = {130, 130}},
                   {.name = "south flask", .kind = FLASK, .position = {830, 490}}},
    [CRYPT] = {{.name = "north nest", .kind = NEST, .position = {560, 140}},
               {.name = "east nest", .kind = NEST, .position = {800, 300}},
               {.name = "south nest", .kind = NEST, .position = {560, 460}},
               {.name = "flask", .kind = FLASK, .position = {240, 300}}},
};

static const struct {
    float radius, speed, health, bite;
    int score;
} breeds[] = {
    [CRAWLER] = {13, 46, 2, 7, 10},
    [WISP] = {10, 92, 1, 12, 15},
    [BRUTE] = {21, 30, 8, 18, 40},
};

constexpr float PLAYER_RADIUS = 13;
constexpr float PROP_RADIUS = 30;

const char *area_name(Area area) { return area == COURTYARD ? "Courtyard" : "Crypt"; }
float full_health(PropKind kind) { return kind == BEACON ? 400.0F : kind == NEST ? 24.0F : 1.0F; }
float enemy_radius(const Enemy *enemy) { return breeds[enemy->breed].radius; }

static float distance(Vector a, Vector b) { return hypotf(b.x - a.x, b.y - a.y); }
static float bearing(Vector from, Vector to) { return atan2f(to.y - from.y, to.x - from.x); }
static Vector ahead(Vector from, float angle, float length) {
    return (Vector){from.x + cosf(angle) * length, from.y + sinf(angle) * length};
}
static Vector within_walls(Vector at, float radius) {
    const float edge = WALL + radius;
    return (Vector){fminf(fmaxf(at.x, edge), WIDTH - edge),
                    fminf(fmaxf(at.y, edge), HEIGHT - edge)};
}
static Vector clear_of(Vector at, Vector other, float gap) {
    return distance(at, other) < gap ? ahead(other, bearing(other, at), gap) : at;
}

// From 0 to 1. The dice are part of the run, so a loaded game goes on as the saved one would have.
static float roll(void) {
    run->dice = run->dice * 1664525 + 1013904223;
    return (float)(run->dice >> 8) / (1 << 24);
}

static bool is_alive(const Enemy *enemy) { return enemy->present && enemy->life == ALIVE; }
static bool is_a(const Prop *prop, PropKind kind) { return prop->name && prop->kind == kind; }
static Prop *beacon(void) { return is_a(world.props, BEACON) ? world.props : nullptr; }

void start_run(void) {
    *run = (Run){.player = {.position = {580, 300}, .health = PLAYER_HEALTH}, .dice = 2027};
}

void build_area(void) {
    memset(world.enemies, 0, sizeof world.enemies);
    for (size_t i = 0; i < MOST_PROPS; i++) {
        world.props[i] = levels[run->area][i];
        world.props[i].health = full_health(world.props[i].kind);
    }
}

Enemy *make_enemy(void) {
    for (Enemy *enemy = world.enemies; enemy < world.enemies + MOST_ENEMIES; enemy++) {
        if (enemy->present) continue;
        *enemy = (Enemy){.present = true};
        return enemy;
    }
    return nullptr;
}

int count_enemies(void) {
    int count = 0;
    for (size_t i = 0; i < MOST_ENEMIES; i++) count += is_alive(&world.enemies[i]);
    return count;
}

static void remove_prop(Prop *prop) {
    on_prop_gone(prop);
    prop->name = nullptr;
}

// ---- The player ---------------------------------------------------------------------------------

static void walk(float seconds) {
    const float x = (float)(canvas_held(KEY_RIGHT) - canvas_held(KEY_LEFT));
    const float y = (float)(canvas_held(KEY_DOWN) - canvas_held(KEY_UP));
    if (x == 0 && y == 0) return;
    player->facing = atan2f(y, x);
    player->position = ahead(player->position, player->facing, 220 * seconds);
    for (Prop *prop = world.props; prop < world.props + MOST_PROPS; prop++) {
        if (!prop->name) continue;
        if (prop->kind != FLASK) {
            player->position =
                clear_of(player->position, prop->position, PROP_RADIUS + PLAYER_RADIUS);
        } else if (distance(player->position, prop->position) < 26) {
            player->health = PLAYER_HEALTH;
            remove_prop(prop);
        }
    }
}

static void cross_gate(void) {
    const float past = run->area == COURTYARD ? player->position.x - (WIDTH - WALL - PLAYER_RADIUS)
                                              : WALL + PLAYER_RADIUS - player->position.x;
    player->position = within_walls(player->position, PLAYER_RADIUS);
    if (past <= 0.01F || fabsf(player->position.y - HEIGHT / 2) > GATE_HALF) return;
    player->position.x = run->area == COURTYARD ? 70 : WIDTH - 70;
    run->area = run->area == COURTYARD ? CRYPT : COURTYARD;
    run->bolt_count = 0;
    on_gate_crossed();
}

static void aim_if_nearer(Vector target, float *nearest) {
    if (distance(player->position, target) >= *nearest) return;
    *nearest = distance(player->position, target);
    player->facing = bearing(player->position, target);
}

static void fire(float seconds) {
    player->reload = fmaxf(player->reload - seconds, 0);
    if (!canvas_held(KEY_FIRE)) return;
    float nearest = 360;
    for (size_t i = 0; i < MOST_ENEMIES; i++)
        if (is_alive(&world.enemies[i])) aim_if_nearer(world.enemies[i].position, &nearest);
    for (size_t i = 0; i < MOST_PROPS; i++)
        if (is_a(&world.props[i], NEST)) aim_if_nearer(world.props[i].position, &nearest);
    if (player->reload > 0 || run->bolt_count == MOST_BOLTS) return;
    player->reload = 0.22F;
    run->bolts[run->bolt_count++] =
        (Bolt){ahead(player->position, player->facing, PLAYER_RADIUS), player->facing};
}

static bool strike(Vector at) {
    for (Enemy *enemy = world.enemies; enemy < world.enemies + MOST_ENEMIES; enemy++) {
        if (!is_alive(enemy) || distance(at, enemy->position) > enemy_radius(enemy) + 6) continue;
        enemy->timer = 0.08F;
        if (--enemy->health > 0) return true;
        enemy->life = DYING;
        enemy->timer = DYING_SECONDS;
        run->score += breeds[enemy->breed].score;
        return true;
    }
    for (Prop *prop = world.props; prop < world.props + MOST_PROPS; prop++) {
        if (!is_a(prop, NEST) || distance(at, prop->position) > PROP_RADIUS) continue;
        if (--prop->health > 0) return true;
        run->score += 250;
        run->nests_burnt++;
        remove_prop(prop);
        return true;
    }
    return distance(at, within_walls(at, 0)) > 0;
}

static void move_bolts(float seconds) {
    for (size_t i = run->bolt_count; i-- > 0;) {
        Bolt *bolt = &run->bolts[i];
        bolt->position = ahead(bolt->position, bolt->angle, 620 * seconds);
        if (strike(bolt->position)) *bolt = run->bolts[--run->bolt_count];
    }
}

// ---- The enemies --------------------------------------------------------------------------------

static void spawn(float seconds) {
    run->next_spawn -= seconds;
    if (run->next_spawn > 0 || run->nests_burnt == NESTS) return;
    // In the crypt they hatch from a nest, and in the courtyard they climb the walls.
    const Prop *nest = &world.props[(size_t)(roll() * NESTS)];
    if (run->area == CRYPT && !nest->name) return;
    Enemy *enemy = make_enemy();
    if (!enemy) return;
    run->next_spawn = fmaxf(1.1F - run->seconds / 150, 0.45F);
    const float luck = roll();
    enemy->breed = luck < 0.55F ? CRAWLER : luck < 0.86F ? WISP : BRUTE;
    enemy->health = breeds[enemy->breed].health;
    const Vector at = ahead(nest->position, roll() * 6.2832F, run->area == CRYPT ? 40 : WIDTH);
    enemy->position = within_walls(at, enemy_radius(enemy));
    on_enemy_spawned(enemy);
}

static void hunt(Enemy *enemy, float seconds) {
    Prop *prey = enemy->breed == WISP ? nullptr : beacon();
    const Vector target = prey ? prey->position : player->position;
    const float radius = enemy_radius(enemy);
    const float bite = breeds[enemy->breed].bite * seconds;
    enemy->facing = bearing(enemy->position, target);
    if (distance(enemy->position, target) > radius + (prey ? PROP_RADIUS : PLAYER_RADIUS))
        enemy->position =
            ahead(enemy->position, enemy->facing, breeds[enemy->breed].speed * seconds);
    else if (prey)
        prey->health -= bite;
    if (distance(enemy->position, player->position) < radius + PLAYER_RADIUS + 2)
        player->health -= 2 * bite;
    for (const Enemy *other = world.enemies; other < enemy; other++)
        if (is_alive(other))
            enemy->position =
                clear_of(enemy->position, other->position, radius + enemy_radius(other));
    enemy->position = within_walls(enemy->position, radius);
}

static void move_enemies(float seconds) {
    for (Enemy *enemy = world.enemies; enemy < world.enemies + MOST_ENEMIES; enemy++) {
        if (!enemy->present) continue;
        enemy->timer = fmaxf(enemy->timer - seconds, 0);
        if (enemy->life == ALIVE) {
            hunt(enemy, seconds);
        } else if (enemy->timer == 0) {
            on_enemy_gone(enemy);
            enemy->present = false;
        }
    }
}

Outcome play(float seconds) {
    run->seconds += seconds;
    walk(seconds);
    cross_gate();
    fire(seconds);
    move_bolts(seconds);
    spawn(seconds);
    move_enemies(seconds);
    if (player->health <= 0) return FALLEN;
    if (!beacon()) return UNDECIDED;
    if (beacon()->health <= 0) return DARKENED;
    return run->nests_burnt == NESTS && count_enemies() == 0 ? WON : UNDECIDED;
}
