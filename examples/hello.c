// The smallest game that saves: each run finds ten more gold. `hello FOLDER` keeps the save there
// instead of in the platform's usual place.
#include <savestone/savestone.h>
#include <stdio.h>

typedef struct {
    int runs, gold;
} Player;

SVS_STRUCT(Player, SVS_FIELD(runs), SVS_FIELD(gold));

static svs_status play(svs_slot *slot, svs_error *error) {
    Player player = {};
    svs_status status = svs_get(slot, "player", SVS_AS(Player, &player), error);
    if (status != SVS_OK && status != SVS_ABSENT) return status;

    player.runs++;
    player.gold += 10;

    status = svs_put(slot, "player", SVS_AS(Player, &player), error);
    if (status == SVS_OK) status = svs_save(slot, nullptr, error);
    if (status == SVS_OK) printf("Run %d: %d gold\n", player.runs, player.gold);
    return status;
}

int main(int argc, char **argv) {
    const svs_store_options options = argc > 1 ? (svs_store_options){.folder = argv[1]}
                                               : (svs_store_options){.game = "savestone hello"};
    svs_error error;
    svs_store *store = svs_store_open(&options, &error);
    svs_slot *slot = store ? svs_slot_open(store, "slot 1", &error) : nullptr;
    const bool played = slot && play(slot, &error) == SVS_OK;
    if (!played) fprintf(stderr, "%s\n", error.message);
    svs_store_close(store);
    return !played;
}
