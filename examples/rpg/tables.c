// Items and monsters come from CSV files, which can be edited while the game runs.
#include "game.h"

SVS_ENUM(ItemKind, FOOD, WEAPON, ARMOUR, TREASURE);
SVS_STRUCT(Item, SVS_FIELD(id), SVS_FIELD(name, .required = true), SVS_FIELD_OF(kind, ItemKind),
           SVS_FIELD(power, .min = "0", .max = "999"));
SVS_STRUCT(Monster, SVS_FIELD(id), SVS_FIELD(name, .required = true),
           SVS_FIELD(glyph, .required = true, .unique = true), SVS_FIELD(hp, .min = "1"),
           SVS_FIELD(attack, .min = "0", .max = "999"), SVS_FIELD(sight),
           SVS_FIELD(exp, .min = "0", .max = "999"), SVS_FIELD(drops, .row_of = "items"));

// A table with a fault never replaces the one in use, so a typo costs only a line in the log.
static void on_reload(void *context, const char *name, const svs_table *table,
                      const svs_error *error) {
    Game *game = context;
    if (table)
        say(game, "Reloaded the %s table.", name);
    else
        say(game, "%s", error->message);
    game->tables_changed = true;
}

static bool hold_table(Game *game, const char *name, svs_table **held) {
    svs_table *table = svs_tables_get(game->tables, name, &game->error);
    if (!table) return false;
    svs_table_release(*held);
    *held = table;
    return true;
}

static bool hold_tables(Game *game) {
    return hold_table(game, "items", &game->items) && hold_table(game, "monsters", &game->monsters);
}

static bool define_table(Game *game, const char *name, const svs_type *row) {
    const svs_table_options options = {.type = row};
    return svs_tables_define(game->tables, name, &options, &game->error) == SVS_OK;
}

bool open_tables(Game *game, const char *folder) {
    const svs_tables_options options = {
        .folder = folder, .watch_milliseconds = 300, .reloaded = on_reload, .context = game};
    game->tables = svs_tables_open(&options, &game->error);
    return game->tables && define_table(game, "items", SVS_TYPE(Item)) &&
           define_table(game, "monsters", SVS_TYPE(Monster)) && hold_tables(game);
}

bool watch_tables(Game *game) {
    svs_tables_poll(game->tables);
    if (!game->tables_changed) return false;
    game->tables_changed = false;
    if (!hold_tables(game) || (game->slot && !reconcile(game)))
        say(game, "%s", game->error.message);
    return true;
}

void close_tables(Game *game) {
    svs_table_release(game->items);
    svs_table_release(game->monsters);
    svs_tables_close(game->tables);
}

const Item *find_item(const Game *game, const char *id) {
    return svs_table_row(game->items, svs_table_find_text(game->items, id));
}

const Monster *find_monster(const Game *game, const char *id) {
    return svs_table_row(game->monsters, svs_table_find_text(game->monsters, id));
}

const Monster *monster_with_glyph(const Game *game, char glyph) {
    const svs_condition where = {"glyph", SVS_EQUAL, {.text = (char[]){glyph, 0}}};
    const svs_query query = {.where = &where, .where_count = 1};
    int32_t row;
    int32_t count;
    if (svs_table_select(game->monsters, &query, &row, 1, &count, nullptr) != SVS_OK)
        return nullptr;
    return count ? svs_table_row(game->monsters, row) : nullptr;
}
