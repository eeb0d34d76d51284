// Saving, as the menus see it. Whatever fails is told to the player with canvas_say.
#ifndef ARENA_SAVES_H
#define ARENA_SAVES_H

typedef enum {
    NO_NEWS,
    SAVES_READY,
    SAVES_OUT_OF_REACH, // As when another tab is playing.
    SAVES_UNREADABLE,
    SAVE_DONE, // The one that save_game started.
    SAVE_FAILED,
} News;

/// Ends in news. With `anew`, an unreadable save is set aside.
void open_saves(bool anew);
/// Once a frame, until there is no news.
News poll_saves(void);

/// The last save in a few words, or null if there is none.
const char *last_save(void);

/// Each of these three replaces the world, or gives false.
bool new_game(void);
bool load_last_save(void);
bool load_checkpoint(void);

bool save_game(void);
void allow_autosave(bool allowed);
void flush_saves(void);

#endif
