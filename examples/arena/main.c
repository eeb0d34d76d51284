// The menus and the frame loop.
#include "game.h"
#include "saves.h"

#include <math.h>
#include <stdio.h>

constexpr int MOST_CHOICES = 3;

// While it has a heading, the game stands still.
typedef struct {
    const char *heading;
    char line[96];
    const char *labels[MOST_CHOICES];
    void (*actions[MOST_CHOICES])(void);
    int count, chosen;
    bool is_pause;
} Menu;

static Menu menu;

static void show_menu(const char *heading, const char *line) {
    menu = (Menu){.heading = heading};
    snprintf(menu.line, sizeof menu.line, "%s", line);
}

static void add_choice(const char *label, void (*action)(void)) {
    menu.labels[menu.count] = label;
    menu.actions[menu.count++] = action;
}

static void resume(void) {
    menu = (Menu){};
    allow_autosave(true);
}

static void start_anew(void) {
    if (new_game()) resume();
}

static void save_and_exit(void) {
    if (save_game()) show_menu("Saving…", "");
}

static void show_pause(void) {
    show_menu("Paused", "The game also saves itself every few seconds");
    menu.is_pause = true;
    add_choice("Resume", resume);
    add_choice("Save and exit", save_and_exit);
}

static void show_title(void) {
    allow_autosave(false);
    show_menu("Arena", last_save() ? last_save() : "Guard the beacon. Burn out the nests.");
    if (last_save() && load_last_save()) add_choice("Continue", resume);
    add_choice("New game", start_anew);
}

static void retry_from_last_save(void) {
    if (load_last_save()) resume();
}

static void retry_from_checkpoint(void) {
    if (load_checkpoint()) resume();
}

static void show_ending(Outcome outcome) {
    static const char *const headings[] = {
        [FALLEN] = "You fell", [DARKENED] = "The beacon is out", [WON] = "Dawn comes"};
    allow_autosave(false); // A lost game must never become the last save.
    char line[32];
    snprintf(line, sizeof line, "Score %d", world.run.score);
    show_menu(headings[outcome], line);
    canvas_say(menu.heading);
    if (outcome != WON) {
        add_choice("Load the last save", retry_from_last_save);
        add_choice("Go back to the checkpoint", retry_from_checkpoint);
    }
    add_choice("New game", start_anew);
}

static void open_as_it_is(void) {
    show_menu("Arena", "Loading…");
    open_saves(false);
}

static void open_anew(void) {
    show_menu("Arena", "Loading…");
    open_saves(true);
}

static void act_on(News news) {
    switch (news) {
    case SAVES_READY:
        canvas_say(last_save() ? last_save() : "No save yet");
        show_title();
        break;
    case SAVES_OUT_OF_REACH:
    case SAVES_UNREADABLE:
        show_menu("Arena", "The save could not be opened, and was not changed");
        add_choice("Try again", open_as_it_is);
        if (news == SAVES_UNREADABLE) add_choice("Set it aside and start anew", open_anew);
        break;
    case SAVE_DONE: show_title(); break;
    case SAVE_FAILED: show_pause(); break;
    case NO_NEWS: break;
    }
}

void arena_frame(float seconds) {
    if (!menu.heading) {
        const Outcome outcome = play(fminf(seconds, 0.05F));
        if (outcome != UNDECIDED) show_ending(outcome);
    }
    for (News news; (news = poll_saves()) != NO_NEWS;) act_on(news);
    draw_world();
    draw_gauges();
    if (menu.heading) draw_menu(menu.heading, menu.line, menu.labels, menu.count, menu.chosen);
}

void arena_press(Key key) {
    if (key == KEY_MENU && !menu.heading)
        show_pause();
    else if (key == KEY_MENU && menu.is_pause)
        resume();
    if (menu.count == 0) return;
    if (key == KEY_UP) menu.chosen = (menu.chosen + menu.count - 1) % menu.count;
    if (key == KEY_DOWN) menu.chosen = (menu.chosen + 1) % menu.count;
    if (key == KEY_CHOOSE) menu.actions[menu.chosen]();
}

void arena_hide(void) {
    if (!menu.heading) show_pause();
    flush_saves();
}

int main(void) {
    start_run();
    build_area();
    open_as_it_is();
    canvas_start();
}
