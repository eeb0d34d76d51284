// The terminal. When the output is not one, frames are printed as plain text, one after another.
#include "game.h"

#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

enum { SCREEN_WIDTH = 78, LOG_ROWS = 5 };
enum {
    PLAIN = 0,
    BOLD = 1,
    GREEN = 32,
    YELLOW = 33,
    BLUE = 34,
    CYAN = 36,
    GREY = 90,
    RED = 91,
    GOLD = 93
};

static struct termios old_mode;
static bool fancy;

void close_screen(void) {
    if (!fancy) return;
    tcsetattr(STDIN_FILENO, TCSANOW, &old_mode);
    fputs("\033[?25h\033[?1049l", stdout);
    fflush(stdout);
}

void open_screen(void) {
    fancy = isatty(STDOUT_FILENO) && tcgetattr(STDIN_FILENO, &old_mode) == 0;
    if (!fancy) return;
    // Without ISIG, Ctrl-C arrives as a key, and the game can save before it goes.
    struct termios mode = old_mode;
    mode.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ISIG);
    tcsetattr(STDIN_FILENO, TCSANOW, &mode);
    setvbuf(stdout, nullptr, _IOFBF, 1 << 16);
    fputs("\033[?1049h\033[?25l", stdout);
}

static int read_byte(int milliseconds) {
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    unsigned char byte;
    if (poll(&input, 1, milliseconds) <= 0) return NO_KEY;
    return read(STDIN_FILENO, &byte, 1) == 1 && byte != 3 && byte != 4 ? byte : NO_MORE_KEYS;
}

int read_key(void) {
    const int key = read_byte(50);
    if (key != '\033') return key;
    const int arrow = read_byte(10) == NO_KEY ? NO_KEY : read_byte(10);
    return arrow >= 'A' && arrow <= 'D' ? "wsda"[arrow - 'A'] : NO_KEY;
}

static void colour(int code) {
    if (fancy) printf("\033[0;%dm", code);
}

static void end_line(void) { fputs(fancy ? "\033[0m\033[K\n" : "\n", stdout); }

static void line(int code, const char *text) {
    colour(code);
    printf(" %s", text);
    end_line();
}

static void begin_frame(void) { fputs(fancy ? "\033[H" : "\f", stdout); }

static void end_frame(void) {
    if (fancy) fputs("\033[J", stdout);
    fflush(stdout);
}

// ---- The game -----------------------------------------------------------------------------------

static void glyph(int code, char character) {
    colour(code);
    putchar(character);
}

static void draw_cell(const Game *game, int x, int y) {
    static const char grounds[] = "^~=&%<>#.";
    static const int colours[] = {GREEN, BLUE, YELLOW, GOLD, RED, BOLD, BOLD, PLAIN, GREY};
    const Thing *thing = thing_at(game, x, y);
    const char ground = ground_at(game, x, y);
    if (x == game->hero.x && y == game->hero.y)
        glyph(game->hero.hp ? BOLD : RED, '@');
    else if (!thing)
        glyph(colours[strchr(grounds, ground) - grounds], ground);
    else if (thing->kind == MONSTER)
        glyph(RED, find_monster(game, thing->monster)->glyph[0]);
    else if (thing->kind == CHEST)
        glyph(thing->item[0] ? GOLD : GREY, thing->item[0] ? '$' : '_');
    else
        glyph(CYAN, thing->kind == DOG ? 'd' : '!');
}

static void draw_bar(const char *label, int code, int value, int most) {
    printf("%-4s", label);
    // The bar is full or empty only if the value is.
    const int filled = value > 0 ? 1 + (value * 11 / most) : 0;
    for (int i = 0; i < 12; i++) glyph(i < filled ? code : GREY, i < filled ? '=' : '-');
    colour(PLAIN);
    printf(" %d/%d", value, most);
}

static void draw_panel(const Game *game, int row) {
    const Hero *hero = &game->hero;
    const int index = row - 4;
    colour(PLAIN);
    if (row == 0) draw_bar("HP", hero->hp * 3 < max_hp(hero) ? RED : GREEN, hero->hp, max_hp(hero));
    if (row == 1) draw_bar("XP", CYAN, hero->exp, exp_needed(hero));
    if (row == 2) printf("Attack %d, armour %d", attack_of(game), armour_of(game));
    if (index < 0 || index >= hero->bag_count) return;

    const Item *item = find_item(game, hero->bag[index].item);
    if (!item) return;
    if (item->kind != FOOD && item == best_item(game, item->kind)) colour(GOLD);
    printf("%d %.20s", index + 1, item->name);
    if (hero->bag[index].count > 1) printf(" x%d", hero->bag[index].count);
}

// How much of `text` fits on a row, breaking at a space if there is one.
static int row_size(const char *text) {
    if (strlen(text) <= SCREEN_WIDTH) return (int)strlen(text);
    int size = SCREEN_WIDTH;
    while (size > 0 && text[size - 1] != ' ') size--;
    return size ? size : SCREEN_WIDTH;
}

static void draw_log(const Game *game) {
    int rows = 0;
    for (int i = 0; i < LOG_LINES; i++) {
        for (const char *rest = game->log[i]; *rest; rest += row_size(rest)) rows++;
    }
    for (int i = 0; i < LOG_LINES; i++) {
        for (const char *rest = game->log[i]; *rest; rest += row_size(rest)) {
            if (fancy && rows-- > LOG_ROWS) continue;
            colour(i == LOG_LINES - 1 ? BOLD : PLAIN);
            printf(" %.*s", row_size(rest), rest);
            end_line();
        }
    }
}

void draw_game(const Game *game) {
    begin_frame();
    colour(BOLD);
    printf(" %-17s Level %-3d Turn %-15d", areas[game->hero.area].name, game->hero.level,
           game->hero.turns);
    line(GREY, game->save_status);
    for (int y = 0; y < MAP_HEIGHT; y++) {
        putchar(' ');
        for (int x = 0; x < MAP_WIDTH; x++) draw_cell(game, x, y);
        fputs("  ", stdout);
        draw_panel(game, y);
        end_line();
    }
    line(GREY, "arrows/wasd move   . wait   1-9 eat   S save   R last stable save   q menu");
    if (fancy) end_line();
    draw_log(game);
    end_frame();
}

// ---- The load menu ------------------------------------------------------------------------------

static void draw_save(size_t number, const svs_save_info *save) {
    colour(save->status == SVS_OK ? PLAIN : RED);
    printf("  %zu  %-11s ", number, save->name);
    if (save->status == SVS_OK) {
        char when[32];
        const time_t seconds = (time_t)(save->time / 1000);
        strftime(when, sizeof when, "%d %b %H:%M", localtime(&seconds));
        printf("%-21s %-17s %s%s", save->summary.title, save->summary.scene, when,
               save->stable ? "" : "  snapshot");
    } else {
        printf("cannot be loaded: %s", svs_status_name(save->status));
    }
    end_line();
}

void draw_menu(const svs_saves *saves, const char *problem) {
    begin_frame();
    end_line();
    line(GOLD, " E M B E R   R O A D");
    end_line();
    for (size_t i = 0; i < saves->count && i < 9; i++) draw_save(i + 1, &saves->items[i]);
    if (saves->count) end_line();
    line(GREY, saves->count ? " Enter continue   1-9 load   n new game   q quit"
                            : " Enter new game   q quit");
    end_line();
    line(RED, problem);
    end_frame();
}
