// Migration steps, amending entries, and the game's files from before savestone.
#include "fixture.h"

#include <stdio.h>

typedef struct {
    char name[24];
    Job job;
    int16_t coins;
    Stack *bag;
    size_t bag_count;
} OldPlayer;
SVS_STRUCT(OldPlayer, SVS_FIELD(name), SVS_FIELD_OF(job, Job), SVS_FIELD(coins),
           SVS_LIST(bag, bag_count, Stack));

typedef struct {
    int32_t gold;
} Purse;
SVS_STRUCT(Purse, SVS_FIELD(gold, .was = "coins"));

static svs_status times_ten([[maybe_unused]] const char *key, void *purse,
                            [[maybe_unused]] void *context, [[maybe_unused]] svs_error *error) {
    ((Purse *)purse)->gold *= 10;
    return SVS_OK;
}

static svs_status coins_to_gold(svs_slot *slot, void *context, svs_error *error) {
    return svs_amend_each(slot, "player", SVS_TYPE(Purse), times_ten, context, error);
}

static svs_status fail_half_way(svs_slot *slot, [[maybe_unused]] void *context, svs_error *error) {
    ASSERT_OK(svs_remove(slot, "player", &test_error));
    assert_int_equal(svs_save(slot, nullptr, nullptr), SVS_MISUSE);
    return svs_fail(error, SVS_MISMATCH, "level 7 is gone");
}

static const svs_step steps[] = {
    {.from = 3, .to = 5}, {.from = 2, .run = coins_to_gold}, {.from = 1}};
static const svs_store_options today = {.version = 5, .steps = steps, .step_count = 3};

static svs_status put_old_players(svs_slot *slot, svs_error *error) {
    OldPlayer old = {"Ada", MAGE, 12, &(Stack){7, 2, true}, 1};
    const svs_status status = svs_put(slot, "player", SVS_AS(OldPlayer, &old), error);
    // Entries of one version may differ in their schemas.
    return status != SVS_OK ? status : svs_put(slot, "player 2", SVS_AS(Purse, &(Purse){3}), error);
}

static void store_old_players(const char *name, uint32_t version) {
    svs_store *store = open_store((svs_store_options){.version = version});
    svs_slot *slot = open_test_slot(store, name);
    ASSERT_OK(put_old_players(slot, &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    svs_store_close(store);
}

static int32_t gold_of(svs_slot *slot, const char *key) {
    Purse purse;
    ASSERT_OK(svs_peek(slot, key, SVS_AS(Purse, &purse), &test_error));
    return purse.gold;
}

TEST(every_old_version_loads_through_the_chain) {
    for (uint32_t version = 1; version <= 5; version++) {
        const char name[] = {(char)('0' + version), 0};
        store_old_players(name, version);
        svs_store *store = open_store(today);
        svs_slot *slot = open_test_slot(store, name);
        Player player;
        ASSERT_OK(svs_get(slot, "player", SVS_AS(Player, &player), &test_error));
        assert_int_equal(player.gold, version <= 2 ? 120 : 12);
        assert_int_equal(gold_of(slot, "player 2"), version <= 2 ? 30 : 3);
        assert_true(player.job == MAGE && player.level == 1 && player.bag[0].equipped);
        assert_int_equal(svs_report_find(svs_slot_report(slot), SVS_NOTE_MIGRATED) != nullptr,
                         version < 5);
        svs_free(SVS_AS(Player, &player), nullptr);
        svs_store_close(store);
    }
}

TEST(nothing_is_written_until_the_first_save_and_the_old_generation_stays) {
    store_old_players("a", 1);
    const uint64_t before = disk_digest(test_disk.files);
    svs_store *store = open_store(today);
    svs_slot_close(open_test_slot(store, "a"));
    assert_int_equal(disk_digest(test_disk.files), before);

    svs_slot *slot = open_test_slot(store, "a");
    ASSERT_OK(svs_remove(slot, "player", &test_error));
    ASSERT_OK(svs_slot_revert(slot, &test_error));
    for (int i = 0; i < 40; i++) save_gold(slot, i);
    svs_slot_close(slot);
    slot = open_test_slot(store, "a");
    assert_int_equal(gold_of(slot, "player"), 120);
    ASSERT_OK(svs_slot_restore(slot, 1, &test_error));
    assert_true(gold_of(slot, "player") == 120 && !svs_has(slot, "gold"));
    assert_int_equal(svs_slot_info(slot)->version, 5);
    svs_store_close(store);
}

TEST(a_gap_or_a_muddled_chain_is_an_error) {
    store_old_players("a", 1);
    const svs_step gap[] = {{.from = 1, .run = fail_half_way}, {.from = 3}};
    svs_store *store = open_store((svs_store_options){.version = 4, .steps = gap, .step_count = 2});
    ASSERT_FAILS(try_open(store, "a", (svs_slot_options){}), SVS_MIGRATION_FAILED, "{.from = 2}");
    svs_store_close(store);

    const svs_step twice[] = {{.from = 1, .to = 3}, {.from = 2}};
    svs_store_options options = {.backend = test_disk.files, .version = 3, .steps = twice};
    assert_null(svs_store_open(&options, &test_error));
    ASSERT_CONTAINS(test_error.message, ".step_count");
    options.step_count = 2;
    assert_null(svs_store_open(&options, &test_error));
    ASSERT_CONTAINS(test_error.message, "two steps handle version 2");
    options.version = 2;
    assert_null(svs_store_open(&options, &test_error));
    ASSERT_CONTAINS(test_error.message, "Raise .version");
}

TEST(v9_a_step_that_fails_changes_nothing_and_is_named) {
    store_old_players("a", 1);
    ASSERT_OK(test_disk.files->remove(test_disk.files->context, "a.sav.bak", &test_error));
    const uint64_t before = disk_digest(test_disk.files);
    const svs_step chain[] = {{.from = 1, .run = coins_to_gold},
                              {.from = 2, .run = fail_half_way, .name = "new levels"}};
    svs_store *store =
        open_store((svs_store_options){.version = 3, .steps = chain, .step_count = 2});
    ASSERT_FAILS(try_open(store, "a", (svs_slot_options){}), SVS_MIGRATION_FAILED,
                 "from version 2 to 3 (new levels)");
    ASSERT_CONTAINS(test_error.message, "level 7 is gone");
    assert_int_equal(disk_digest(test_disk.files), before);

    svs_slot *slot = svs_slot_open_with(store, "a", &(svs_slot_options){.new_game = true}, nullptr);
    put_int(slot, "gold", 4);
    assert_int_equal(svs_slot_restore_backup(slot, nullptr), SVS_MIGRATION_FAILED);
    assert_true(get_int(slot, "gold") == 4 && !svs_has(slot, "player 2"));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    assert_int_equal(svs_slot_info(slot)->version, 3);
    svs_store_close(store);
}

static svs_status run_steps_by_hand(svs_slot *slot) {
    const svs_step *step = nullptr;
    svs_status status;
    while ((status = svs_migration_next(slot, &step, &test_error)) == SVS_OK && step)
        if (step->from == 2) ASSERT_OK(coins_to_gold(slot, nullptr, &test_error));
    return status;
}

TEST(a_binding_runs_the_steps_in_its_own_loop) {
    store_old_players("a", 1);
    svs_store *store = open_store(today);
    const svs_slot_options stepwise = {.stepwise = true};
    svs_slot *slot = svs_slot_open_with(store, "a", &stepwise, &test_error);
    const svs_step *step = nullptr;
    ASSERT_OK(svs_migration_next(slot, &step, &test_error));
    ASSERT_FAILS(svs_save(slot, nullptr, &test_error), SVS_MISUSE, "svs_migration_next");
    ASSERT_FAILS(svs_migration_fail(slot, "a nil value", &test_error), SVS_MIGRATION_FAILED,
                 "version 1 to 2");
    assert_int_equal(svs_save(slot, nullptr, nullptr), SVS_MIGRATION_FAILED);
    svs_slot_close(slot);

    slot = svs_slot_open_with(store, "a", &stepwise, &test_error);
    ASSERT_OK(run_steps_by_hand(slot));
    save_gold(slot, 1);
    assert_int_equal(svs_slot_restore(slot, 1, nullptr), SVS_PENDING);
    ASSERT_OK(run_steps_by_hand(slot));
    assert_true(gold_of(slot, "player") == 120 && svs_slot_info(slot)->generation == 3);

    slot = svs_slot_open_with(store, "b", &stepwise, &test_error);
    assert_true(svs_slot_is_new(slot));
    ASSERT_OK(put_old_players(slot, &test_error));
    ASSERT_OK(svs_migration_import(slot, 2, &test_error));
    ASSERT_OK(run_steps_by_hand(slot));
    assert_int_equal(gold_of(slot, "player"), 120);
    assert_non_null(svs_slot_open_with(store, "left half-way", &stepwise, &test_error));
    svs_store_close(store);
}

static svs_status import_old_files(svs_slot *slot, uint32_t *version, void *calls,
                                   svs_error *error) {
    ++*(int *)calls;
    const svs_status status = put_old_players(slot, error);
    if (strcmp(svs_slot_name(slot), "garbled") == 0) return svs_fail(error, SVS_SYNTAX, "bad JSON");
    if (strcmp(svs_slot_name(slot), "none") == 0) return SVS_ABSENT;
    *version = strcmp(svs_slot_name(slot), "vague") == 0 ? 0 : 1;
    return status;
}

TEST(old_files_are_imported_only_into_a_slot_that_never_existed) {
    int calls = 0;
    svs_store_options options = today;
    options.legacy = import_old_files;
    options.context = &calls;
    svs_store *store = open_store(options);
    svs_slot *slot = open_test_slot(store, "a");
    assert_int_equal(gold_of(slot, "player"), 120);
    assert_non_null(svs_report_find(svs_slot_report(slot), SVS_NOTE_IMPORTED));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    ASSERT_OK(svs_slot_new_game(slot, &test_error));
    svs_slot_close(slot);
    ASSERT_OK(try_open(store, "a", (svs_slot_options){}));
    ASSERT_OK(svs_store_delete(store, "a", &test_error));
    assert_false(svs_has(open_test_slot(store, "a"), "player"));
    ASSERT_OK(try_open(store, "b", (svs_slot_options){.new_game = true}));
    assert_false(svs_has(open_test_slot(store, "b"), "player"));
    assert_int_equal(calls, 1);

    assert_false(svs_has(open_test_slot(store, "none"), "player"));
    ASSERT_FAILS(try_open(store, "garbled", (svs_slot_options){}), SVS_SYNTAX, "bad JSON");
    ASSERT_FAILS(try_open(store, "vague", (svs_slot_options){}), SVS_MISUSE, "version");
    assert_int_equal(svs_store_find(store, "garbled", nullptr), SVS_ABSENT);
    svs_store_close(store);
}

// ---- Amending -----------------------------------------------------------------------------------

typedef struct {
    int64_t id;
    uint8_t charges;
} Charged;
typedef struct {
    Charged *bag;
    size_t bag_count;
} ChargedList, ChargedMap;
SVS_STRUCT(Charged, SVS_FIELD(id, .was = "item"), SVS_FIELD(charges), SVS_REMOVED(equipped));
SVS_STRUCT(ChargedList, SVS_LIST(bag, bag_count, Charged));
SVS_STRUCT(ChargedMap, SVS_MAP(bag, bag_count, Charged, id));

typedef struct {
    Stack *bag;
    size_t bag_count;
    int32_t gold;
} Chest;
SVS_STRUCT(Chest, SVS_LIST(bag, bag_count, Stack), SVS_FIELD(gold));

static void assert_entry(svs_slot *slot, const char *key, const char *wanted) {
    svs_document *document = nullptr;
    svs_buffer json = {};
    ASSERT_OK(svs_get_document(slot, key, &document, &test_error));
    ASSERT_OK(svs_json_write(svs_document_value(document), nullptr, &json, &test_error));
    for (char *quote = json.data; (quote = strchr(quote, '"'));) *quote = '\'';
    assert_string_equal(json.data, wanted);
    svs_buffer_free(&json);
    svs_document_destroy(document);
}

static void put_chest(svs_slot *slot) {
    Chest chest = {(Stack[]){{7, 2, true}, {9, 5, false}}, 2, 40};
    ASSERT_OK(svs_put(slot, "chest", SVS_AS(Chest, &chest), &test_error));
}

TEST(amending_renames_adds_and_drops_fields_inside_lists_and_keeps_the_rest) {
    svs_store *store = open_store((svs_store_options){});
    svs_slot *slot = open_test_slot(store, "a");
    put_chest(slot);
    ChargedList list = {(Charged[]){{70, 1}, {90, 3}}, 1};
    ASSERT_FAILS(svs_amend(slot, "chest", SVS_AS(ChargedList, &list), &test_error), SVS_MISMATCH,
                 "chest.bag[0].count: would be lost");
    list.bag_count = 2;
    ASSERT_OK(svs_amend(slot, "chest", SVS_AS(ChargedList, &list), &test_error));
    assert_entry(
        slot, "chest",
        "{'bag':[{'id':70,'charges':1,'count':2},{'id':90,'charges':3,'count':5}],'gold':40}");
    assert_int_equal(svs_amend(slot, "gone", SVS_AS(ChargedList, &list), nullptr), SVS_ABSENT);
    svs_store_close(store);
}

TEST(putting_back_a_peeked_part_is_refused) {
    svs_store *store = open_store((svs_store_options){});
    svs_slot *slot = open_test_slot(store, "a");
    ASSERT_OK(put_old_players(slot, &test_error));
    Purse purse = {gold_of(slot, "player")};
    ASSERT_FAILS(svs_put(slot, "player", SVS_AS(Purse, &purse), &test_error), SVS_MISUSE,
                 "svs_amend");
    Player whole;
    ASSERT_OK(svs_peek(slot, "player", SVS_AS(Player, &whole), &test_error));
    ASSERT_OK(svs_put(slot, "player", SVS_AS(Player, &whole), &test_error));
    svs_free(SVS_AS(Player, &whole), nullptr);
    svs_store_close(store);
}

TEST(amending_pairs_the_elements_of_a_map_by_key) {
    svs_store *store = open_store((svs_store_options){});
    svs_slot *slot = open_test_slot(store, "a");
    put_chest(slot);
    ChargedMap renamed = {(Charged[]){{9, 3}, {70, 1}}, 2};
    ASSERT_FAILS(svs_amend(slot, "chest", SVS_AS(ChargedMap, &renamed), &test_error), SVS_MISMATCH,
                 "would be lost");
    ChargedMap map = {(Charged[]){{9, 3}, {8, 2}, {7, 1}}, 3};
    ASSERT_OK(svs_amend(slot, "chest", SVS_AS(ChargedMap, &map), &test_error));
    assert_entry(slot, "chest",
                 "{'bag':{'9':{'charges':3,'count':5},'8':{'charges':2,'count':0},"
                 "'7':{'charges':1,'count':2}},'gold':40}");
    svs_store_close(store);
}

typedef enum { BALL, BOX } Shape;
typedef struct Tree {
    int32_t age, height;
    struct Tree *next;
    Shape shape;
    Stack box;
} Tree;
SVS_DECLARE(Tree);
SVS_STRUCT(Tree, SVS_FIELD(age), SVS_FIELD(height), SVS_OPTIONAL(next, Tree),
           SVS_UNION(crown, shape,
                     (SVS_EMPTY_CASE(BALL), SVS_CASE(BOX, SVS_FIELD_OF(box, Stack)))));

typedef struct Rings {
    int32_t rings;
    struct Rings *next;
    Shape shape;
    Charged box;
} Rings;
SVS_DECLARE(Rings);
SVS_STRUCT(Rings, SVS_FIELD(rings, .was = "age"), SVS_OPTIONAL(next, Rings),
           SVS_UNION(crown, shape,
                     (SVS_CASE(BOX, SVS_FIELD_OF(box, Charged)), SVS_EMPTY_CASE(BALL))));

typedef struct {
    int32_t id, count, charges;
} Box;
typedef struct Oak {
    int32_t rings, height;
    struct Oak *next;
    Shape shape;
    Box box;
} Oak;
SVS_STRUCT(Box, SVS_FIELD(id), SVS_FIELD(count), SVS_FIELD(charges));
SVS_DECLARE(Oak);
SVS_STRUCT(Oak, SVS_FIELD(rings), SVS_FIELD(height), SVS_OPTIONAL(next, Oak),
           SVS_UNION(crown, shape, (SVS_EMPTY_CASE(BALL), SVS_CASE(BOX, SVS_FIELD_OF(box, Box)))));

TEST(amending_follows_recursion_optionals_and_unions) {
    svs_store *store = open_store((svs_store_options){});
    svs_slot *slot = open_test_slot(store, "a");
    Tree tree = {1, 10, &(Tree){2, 20, nullptr, BOX, {7, 8, true}}, BALL, {}};
    ASSERT_OK(svs_put(slot, "tree", SVS_AS(Tree, &tree), &test_error));
    ASSERT_OK(svs_amend_each(slot, "", SVS_TYPE(Rings), nullptr, nullptr, &test_error));
    Oak oak, wanted = {1, 10, &(Oak){2, 20, nullptr, BOX, {7, 8, 0}}, BALL, {}};
    ASSERT_OK(svs_get(slot, "tree", SVS_AS(Oak, &oak), &test_error));
    assert_true(svs_equal(SVS_AS(Oak, &oak), SVS_AS(Oak, &wanted)));
    svs_free(SVS_AS(Oak, &oak), nullptr);
    svs_store_close(store);
}

// ---- Random chains of edits ---------------------------------------------------------------------

enum { MOST_FIELDS = 8, ROWS = 3 };

/// A struct of integers, as one version of a game has it, and the values that it should hold.
typedef struct model_field {
    char name[8], was[256];
    svs_kind kind;
    int64_t values[ROWS];
} model_field;

typedef struct model {
    model_field fields[MOST_FIELDS];
    size_t count;
    char removed[256];
    int names_used;
} model;

static void append_name(char names[static 256], const char *name) {
    snprintf(names + strlen(names), 256 - strlen(names), "%s%s", *names ? ", " : "", name);
}

static void edit_model(model *m, uint64_t *seed) {
    model_field *field = &m->fields[random_below(seed, m->count)], *last = &m->fields[m->count - 1];
    const model_field before = *field;
    switch (random_below(seed, 5)) {
    case 0:
        if (m->count == MOST_FIELDS) return;
        field = &m->fields[m->count++];
        *field = (model_field){.kind = SVS_I8, .values = {5, 5, 5}};
        break;
    case 1: append_name(field->was, before.name); break;
    case 2: field->kind += field->kind < SVS_I64; return;
    case 3:
        *field = *last;
        *last = before;
        return;
    default:
        if (m->count == 1) return;
        append_name(m->removed, before.name);
        if (*before.was) append_name(m->removed, before.was);
        *field = m->fields[--m->count];
        return;
    }
    snprintf(field->name, sizeof field->name, "f%d", m->names_used++ % 1000);
}

static svs_schema *model_schema(const model *m) {
    svs_schema *schema = svs_schema_create(nullptr);
    svs_type *row = svs_schema_add(
        schema, &(svs_type){.kind = SVS_STRUCT, .removed = *m->removed ? m->removed : nullptr});
    for (const model_field *field = m->fields; field < m->fields + m->count; field++)
        svs_schema_add_field(schema, row,
                             &(svs_field){.name = field->name,
                                          .type = svs_basic_type(field->kind),
                                          .was = *field->was ? field->was : nullptr,
                                          .initial = "5"});
    const svs_type *rows =
        svs_schema_add(schema, &(svs_type){.kind = SVS_ARRAY, .limit = ROWS, .element = row});
    ASSERT_OK(svs_schema_finish(schema, rows, &test_error));
    return schema;
}

/// Checks every value, and with `change` then gives each a new one.
static void visit_model(model *m, svs_value rows, bool change, uint64_t *seed) {
    for (size_t i = 0; i < m->count * ROWS; i++) {
        model_field *field = &m->fields[i / ROWS];
        char path[32];
        snprintf(path, sizeof path, "[%d].%s", (int)(i % ROWS), field->name);
        int64_t found = 0, *wanted = &field->values[i % ROWS];
        svs_value cell;
        ASSERT_OK(svs_at(rows, path, &cell, &test_error));
        ASSERT_OK(svs_copy(cell, SVS_AS(int64_t, &found), nullptr, &test_error));
        assert_int_equal(found, *wanted);
        if (!change) continue;
        *wanted = (int64_t)random_next(seed) >> (64 - (8 * cell.type->size));
        ASSERT_OK(svs_copy(SVS_AS(int64_t, wanted), cell, nullptr, &test_error));
    }
}

TEST(random_chains_of_schema_edits_keep_every_value) {
    for (uint64_t run = 1; run <= 12; run++) {
        uint64_t seed = run;
        model m = {.fields = {{.name = "first", .kind = SVS_I8, .values = {5, 5, 5}}}, .count = 1};
        const char name[] = {(char)('a' + run), 0};
        for (uint32_t version = 2; version < 27; version++) {
            const svs_step none = {.from = 1, .to = version};
            svs_store *store = open_store(
                (svs_store_options){.version = version, .steps = &none, .step_count = 1});
            svs_slot *slot = open_test_slot(store, name);
            svs_schema *schema = model_schema(&m);
            int64_t memory[MOST_FIELDS * ROWS];
            const svs_value rows = {.type = svs_schema_root(schema), .data = memory};
            ASSERT_OK(svs_has(slot, "rows") ? svs_get(slot, "rows", rows, &test_error)
                                            : svs_default(rows, nullptr, &test_error));
            // Some versions never save the entry, so the next one meets several edits at once.
            const bool saves = random_below(&seed, 2);
            visit_model(&m, rows, saves, &seed);
            if (saves && svs_has(slot, "rows") && random_below(&seed, 2))
                ASSERT_OK(svs_amend(slot, "rows", rows, &test_error));
            else if (saves)
                ASSERT_OK(svs_put(slot, "rows", rows, &test_error));
            ASSERT_OK(svs_save(slot, nullptr, &test_error));
            svs_schema_destroy(schema);
            svs_store_close(store);
            edit_model(&m, &seed);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DISK_TEST(every_old_version_loads_through_the_chain),
        DISK_TEST(nothing_is_written_until_the_first_save_and_the_old_generation_stays),
        DISK_TEST(a_gap_or_a_muddled_chain_is_an_error),
        DISK_TEST(v9_a_step_that_fails_changes_nothing_and_is_named),
        DISK_TEST(a_binding_runs_the_steps_in_its_own_loop),
        DISK_TEST(old_files_are_imported_only_into_a_slot_that_never_existed),
        DISK_TEST(amending_renames_adds_and_drops_fields_inside_lists_and_keeps_the_rest),
        DISK_TEST(putting_back_a_peeked_part_is_refused),
        DISK_TEST(amending_pairs_the_elements_of_a_map_by_key),
        DISK_TEST(amending_follows_recursion_optionals_and_unions),
        DISK_TEST(random_chains_of_schema_edits_keep_every_value),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
