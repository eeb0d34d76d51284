// The load menu and the main loop.
#include "game.h"

#include <getopt.h>
#include <stdio.h>

static const char usage[] =
    "Usage: rpg [--saves FOLDER] [--tables FOLDER]\n"
    "\n"
    "Ember Road, an example game for savestone. Edit its tables while it runs, kill it,\n"
    "or damage one of its save files, and see what happens.\n"
    "\n"
    "  --saves FOLDER   where saves go; default: the platform's usual place\n"
    "  --tables FOLDER  holds items.csv and monsters.csv; default: " RPG_TABLES "\n";

static bool press(Game *game, int key) {
    switch (key) {
    case 'w': return walk(game, 0, -1);
    case 'a': return walk(game, -1, 0);
    case 's': return walk(game, 0, 1);
    case 'd': return walk(game, 1, 0);
    case '.': return walk(game, 0, 0);
    case 'R': return restore_stable(game);
    case 'S': return save_now(game);
    default: return key < '1' || key > '9' || use_item(game, key - '1');
    }
}

// Gives the key that ended it.
static int play(Game *game) {
    for (bool changed = true;;) {
        changed |= watch_tables(game);
        changed |= watch_saves(game);
        if (changed) draw_game(game);
        const int key = read_key();
        changed = key != NO_KEY;
        if (key == 'q' || key == NO_MORE_KEYS) return key;
        if (!press(game, key)) say(game, "%s", game->error.message);
    }
}

static bool name_new_game(Game *game, char name[static 32]) {
    svs_status status = SVS_OK;
    for (int number = 1; status == SVS_OK; number++) {
        snprintf(name, 32, "journey %d", number);
        status = svs_store_find(game->store, name, &game->error);
    }
    return status == SVS_ABSENT;
}

// Gives false if the game could not be loaded. `game->slot` stays null for a key that picks none.
static bool choose_game(Game *game, const svs_saves *saves, int key) {
    if (key == '\n') key = saves->count ? '1' : 'n';
    if (key >= '1' && key <= '9' && (size_t)(key - '1') < saves->count) {
        return load_game(game, saves->items[key - '1'].name);
    }
    char name[32];
    return key != 'n' || (name_new_game(game, name) && load_game(game, name));
}

// Gives false if the last save failed. With keys to come, the player can free some room and retry.
static bool play_and_leave(Game *game, int *key) {
    for (;;) {
        *key = play(game);
        if (leave_game(game)) return true;
        if (*key == NO_MORE_KEYS) return false;
        say(game, "Not saved, so the game goes on (Ctrl-C quits anyway): %s", game->error.message);
    }
}

static bool run_menu(Game *game) {
    for (bool failed = false;;) {
        svs_saves *saves;
        const svs_error problem = game->error;
        if (svs_store_list(game->store, &saves, &game->error) != SVS_OK) return false;
        draw_menu(saves, failed ? problem.message : "");
        int key = NO_KEY;
        while (key == NO_KEY) key = read_key();
        failed = !choose_game(game, saves, key);
        svs_saves_free(saves);
        if (key == 'q') return true;
        if (game->slot && !play_and_leave(game, &key)) return false;
        if (key == NO_MORE_KEYS) return true;
    }
}

int main(int argc, char **argv) {
    static const struct option options[] = {{"saves", required_argument, nullptr, 's'},
                                            {"tables", required_argument, nullptr, 't'},
                                            {"help", no_argument, nullptr, 'h'},
                                            {}};
    svs_store_options store = {.game = "Ember Road"};
    const char *tables = RPG_TABLES;
    int option;
    while ((option = getopt_long(argc, argv, "h", options, nullptr)) == 's' || option == 't') {
        if (option == 's') store = (svs_store_options){.folder = optarg};
        if (option == 't') tables = optarg;
    }
    if (option != -1 || optind < argc) {
        fputs(usage, option == 'h' ? stdout : stderr);
        return option == 'h' ? 0 : 2;
    }

    static Game game;
    game.store = svs_store_open(&store, &game.error);
    bool fine = game.store && open_tables(&game, tables);
    if (fine) {
        open_screen();
        fine = run_menu(&game);
        close_screen();
    }
    if (!fine) fprintf(stderr, "rpg: %s\n", game.error.message);
    svs_store_close(game.store);
    svs_scene_close(game.scene, nullptr);
    close_tables(&game);
    return !fine;
}
