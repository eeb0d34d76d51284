// A game with one number to save, and other programs for it to meet.
#pragma once

#include "support/test.h"

#include <savestone/savestone.h>
#include <windows.h>

typedef struct game {
    svs_store *store;
    svs_slot *slot; ///< "hero"; null, with the cause in test_error, if it did not open.
} game;

game start_game(const char *folder);
[[nodiscard]] svs_status save_gold(game playing, int64_t gold);
/// Opens the slot, which must load and have no conflict, and closes it again.
int64_t saved_gold(const char *folder);
/// A new folder where the gold is 1.
test_path folder_with_a_save(void);

/// Starts a second process that opens the file as a scanner or an editor would, sharing it only as
/// told, and returns once it has. It lets go after `milliseconds`, or when it is killed.
HANDLE hold_file(const char *path, DWORD access, DWORD sharing, DWORD milliseconds);
/// Starts a second copy of the game, which saves more gold for ever, and returns after its first
/// save.
HANDLE start_second_game(const char *folder);
void kill_process(HANDLE process);
