// A game that knows savestone only as it was packaged. Each run finds ten more gold than the last.
#ifdef AMALGAMATED
#include "savestone.h"
#else
#include <savestone/savestone.h>
#endif

#include <stdio.h>

typedef struct {
    int gold;
} Player;
SVS_STRUCT(Player, SVS_FIELD(gold));

int main(int, char **arguments) {
    svs_error error;
    svs_store *store = svs_store_open(&(svs_store_options){.folder = arguments[1]}, &error);
    svs_slot *slot = store ? svs_slot_open(store, "slot 1", &error) : nullptr;
    Player player = {};
    bool done = slot && svs_get(slot, "player", SVS_AS(Player, &player), &error) <= SVS_ABSENT;
    player.gold += 10;
    done = done && svs_put(slot, "player", SVS_AS(Player, &player), &error) == SVS_OK &&
           svs_save(slot, nullptr, &error) == SVS_OK;
    svs_store_close(store);
    if (done) printf("%d\n", player.gold);
    if (!done) puts(error.message);
    return !done;
}
