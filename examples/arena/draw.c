// Drawing. The picture depends only on the world, so a loaded game looks as the saved one did.
#include "game.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr Color INK = 0xEEF2FBFF;
constexpr Color DIM = 0x9AA5BDFF;
constexpr Color GOLD = 0xFFC15EFF;
constexpr Color TEAL = 0x5EF0D8FF;
constexpr Color ROSE = 0xFF5C8AFF;
constexpr Color NIGHT = 0x0A0D16FF;
constexpr float TURN = 6.2832F;

static Color faded(Color color, float opacity) {
    return (color & ~0xFFU) | (Color)(255 * fminf(fmaxf(opacity, 0), 1));
}

static float pulse(float speed) { return sinf(world.run.seconds * speed); }

static void draw_bar(float x, float y, float width, float share, Color color) {
    canvas_rect(x, y, width, 6, 3, faded(INK, 0.14F));
    if (share > 0) canvas_rect(x, y, width * share, 6, 3, color);
}

static void draw_floor(void) {
    const bool crypt = world.run.area == CRYPT;
    const Color stone = crypt ? 0x3A2748FF : 0x24364CFF;
    canvas_rect(0, 0, WIDTH, HEIGHT, 0, NIGHT);
    for (unsigned row = 0; row < 15; row++) {
        for (unsigned column = 0; column < 17; column++) {
            const unsigned wear = ((row * 17 + column) * 2654435761U >> 13) % 16;
            canvas_rect((float)(column * 60) - (float)(row % 2 * 30) + 1, (float)(row * 40) + 1, 58,
                        38, 4, faded(stone, 0.34F + (float)wear / 70));
        }
    }
    const Color wall = crypt ? 0x1B1226FF : 0x111A28FF;
    canvas_rect(0, 0, WIDTH, WALL, 0, wall);
    canvas_rect(0, HEIGHT - WALL, WIDTH, WALL, 0, wall);
    canvas_rect(0, 0, WALL, HEIGHT, 0, wall);
    canvas_rect(WIDTH - WALL, 0, WALL, HEIGHT, 0, wall);

    const float gate = crypt ? WALL / 2 : WIDTH - WALL / 2;
    const Color beyond = crypt ? GOLD : 0xB98CFFFF;
    canvas_glow(gate, HEIGHT / 2, 150, faded(beyond, 0.5F));
    canvas_rect(gate - 5, HEIGHT / 2 - GATE_HALF, 10, 2 * GATE_HALF, 5, beyond);
    canvas_text(gate + (crypt ? 22.0F : -22.0F), HEIGHT / 2, 12, crypt ? ALIGN_LEFT : ALIGN_RIGHT,
                beyond, area_name(crypt ? COURTYARD : CRYPT));
}

static void draw_prop(const Prop *prop) {
    const float x = prop->position.x;
    const float y = prop->position.y;
    const float spin = world.run.seconds;
    const float share = prop->health / full_health(prop->kind);
    switch (prop->kind) {
    case BEACON:
        canvas_glow(x, y, 190 + 170 * fmaxf(share, 0) + 8 * pulse(3), faded(0xFF9A3CFF, 0.5F));
        canvas_shape(x, y, 120, 0, 0, 1.5F, faded(GOLD, 0.14F));
        canvas_shape(x, y, 32, 8, TURN / 16, 0, 0x2B2530FF);
        canvas_shape(x, y, 32, 8, TURN / 16, 2, faded(GOLD, 0.7F));
        canvas_shape(x, y, 20, 4, spin, 0, 0xFF8A3CFF);
        canvas_shape(x, y, 15, 4, -spin * 1.3F, 0, GOLD);
        canvas_glow(x, y, 36, 0xFFFFFFCC);
        draw_bar(x - 32, y + 42, 64, share, GOLD);
        break;
    case NEST:
        canvas_glow(x, y, 150, faded(ROSE, 0.4F));
        canvas_shape(x, y, 30 + 2 * pulse(4), 7, spin / 3, 0, 0x4A1733FF);
        canvas_shape(x, y, 30 + 2 * pulse(4), 7, spin / 3, 2, ROSE);
        canvas_shape(x, y, 13, 5, -spin, 0, ROSE);
        draw_bar(x - 26, y + 40, 52, share, ROSE);
        break;
    case FLASK:
        canvas_glow(x, y, 56 + 5 * pulse(5), 0x7DF58A70);
        canvas_rect(x - 3, y - 9, 6, 18, 2, 0xA5FFAEFF);
        canvas_rect(x - 9, y - 3, 18, 6, 2, 0xA5FFAEFF);
        break;
    }
}

static void draw_enemy(const Enemy *enemy) {
    static const Color colors[] = {[CRAWLER] = ROSE, [WISP] = 0xB98CFFFF, [BRUTE] = 0xFF7547FF};
    static const int sides[] = {[CRAWLER] = 5, [WISP] = 4, [BRUTE] = 6};
    const Color color = colors[enemy->breed];
    const float x = enemy->position.x;
    const float y = enemy->position.y;
    const float radius = enemy_radius(enemy);
    if (enemy->life == DYING) {
        const float left = enemy->timer / DYING_SECONDS;
        const float spread = radius + 42 * (1 - left * left);
        canvas_glow(x, y, 2 * spread, faded(color, left * 0.7F));
        for (int i = 0; i < 9; i++) {
            const float angle = enemy->facing + TURN * (float)i / 9;
            canvas_shape(x + cosf(angle) * spread, y + sinf(angle) * spread, 6 * left, 3, angle, 0,
                         color);
        }
        return;
    }
    const float sway = enemy->facing + 0.2F * sinf(x / 7 + y / 7);
    canvas_glow(x, y, radius * 3, faded(color, 0.3F));
    canvas_shape(x, y, radius, sides[enemy->breed], sway, 0, enemy->timer > 0 ? INK : color);
    for (int side = -1; side <= 1; side += 2) {
        const float angle = sway + 0.7F * (float)side;
        canvas_shape(x + cosf(angle) * radius / 2, y + sinf(angle) * radius / 2, radius / 6, 0, 0,
                     0, NIGHT);
    }
}

static void draw_player(const Player *player) {
    const float x = player->position.x;
    const float y = player->position.y;
    canvas_glow(x, y, 110, faded(TEAL, 0.32F));
    canvas_shape(x + cosf(player->facing) * 17, y + sinf(player->facing) * 17, 7, 3, player->facing,
                 0, INK);
    canvas_shape(x, y, 12, 0, 0, 0, 0x0F3B40FF);
    canvas_shape(x, y, 12, 0, 0, 3, TEAL);
    canvas_shape(x, y, 4, 0, 0, 0, INK);
}

static int back_to_front(const void *one, const void *other) {
    const Vector a = ((const Enemy *)one)->position;
    const Vector b = ((const Enemy *)other)->position;
    return a.y != b.y ? (a.y > b.y) - (a.y < b.y) : (a.x > b.x) - (a.x < b.x);
}

void draw_world(void) {
    draw_floor();
    for (size_t i = 0; i < MOST_PROPS; i++)
        if (world.props[i].name) draw_prop(&world.props[i]);
    Enemy sorted[MOST_ENEMIES];
    memcpy(sorted, world.enemies, sizeof sorted);
    qsort(sorted, MOST_ENEMIES, sizeof *sorted, back_to_front);
    for (size_t i = 0; i < MOST_ENEMIES; i++)
        if (sorted[i].present) draw_enemy(&sorted[i]);
    for (size_t i = 0; i < world.run.bolt_count; i++) {
        const Bolt *bolt = &world.run.bolts[i];
        canvas_glow(bolt->position.x, bolt->position.y, 24, faded(TEAL, 0.8F));
        canvas_shape(bolt->position.x, bolt->position.y, 5, 3, bolt->angle, 0, INK);
    }
    draw_player(&world.run.player);
}

void draw_gauges(void) {
    const Run *run = &world.run;
    char text[64];
    canvas_text(WALL, 15, 12, ALIGN_LEFT, DIM, "Health");
    draw_bar(WALL + 50, 12, 160, run->player.health / PLAYER_HEALTH, TEAL);
    canvas_text(WIDTH / 2, 15, 13, ALIGN_CENTER, INK, area_name(run->area));
    snprintf(text, sizeof text, "Score %d", run->score);
    canvas_text(WIDTH - WALL, 15, 13, ALIGN_RIGHT, GOLD, text);
    snprintf(text, sizeof text, "Guard the beacon. Nests burnt in the crypt: %d of %d",
             run->nests_burnt, NESTS);
    canvas_text(WIDTH / 2, HEIGHT - 13, 12, ALIGN_CENTER, DIM,
                run->nests_burnt < NESTS ? text : "The nests are burnt. Clear the courtyard!");
}

void draw_menu(const char *heading, const char *line, const char *const *labels, int count,
               int chosen) {
    const float height = 128 + 46 * (float)count;
    const float top = (HEIGHT - height) / 2;
    canvas_rect(0, 0, WIDTH, HEIGHT, 0, faded(NIGHT, 0.3F));
    canvas_rect(WIDTH / 2 - 191, top - 1, 382, height + 2, 17, faded(GOLD, 0.25F));
    canvas_rect(WIDTH / 2 - 190, top, 380, height, 16, faded(NIGHT, 0.92F));
    canvas_text(WIDTH / 2, top + 46, 32, ALIGN_CENTER, INK, heading);
    canvas_text(WIDTH / 2, top + 82, 13, ALIGN_CENTER, DIM, line);
    for (int i = 0; i < count; i++) {
        const float y = top + 110 + 46 * (float)i;
        canvas_rect(WIDTH / 2 - 150, y, 300, 38, 9, i == chosen ? GOLD : faded(INK, 0.07F));
        canvas_text(WIDTH / 2, y + 20, 15, ALIGN_CENTER, i == chosen ? NIGHT : INK, labels[i]);
    }
}
