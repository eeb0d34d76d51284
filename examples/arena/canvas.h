// All that the game asks of its page, and all that the page asks of the game. See canvas.js.
#ifndef ARENA_CANVAS_H
#define ARENA_CANVAS_H

#include <stdint.h>

constexpr float WIDTH = 960;
constexpr float HEIGHT = 600;

typedef uint32_t Color; // 0xRRGGBBAA
typedef enum { ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT } Align;
typedef enum { KEY_LEFT, KEY_RIGHT, KEY_UP, KEY_DOWN, KEY_FIRE, KEY_CHOOSE, KEY_MENU } Key;

void canvas_start(void);
void canvas_rect(float x, float y, float width, float height, float corner, Color color);
/// With no `sides` it is a circle, and with no `line` it is filled.
void canvas_shape(float x, float y, float radius, int sides, float angle, float line, Color color);
void canvas_glow(float x, float y, float radius, Color color);
void canvas_text(float x, float y, float size, Align align, Color color, const char *text);
/// The line under the canvas, which screen readers speak.
void canvas_say(const char *text);
bool canvas_held(Key key);

void arena_frame(float seconds);
void arena_press(Key key);
/// The tab went out of sight, and may never come back.
void arena_hide(void);

#endif
