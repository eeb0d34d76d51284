// A mobile game that saves the player's progress through its stages.
#include "process.h"

#include <stdio.h>
#include <stdlib.h>

// ---- The game -----------------------------------------------------------------------------------

typedef struct {
    int32_t level, exp, gold, gems, skill_slots;
    int32_t equipped_skills[6];
    int equipped_count;
} Player;

typedef struct {
    int32_t id;
    bool cleared;
    uint8_t stars;
    float best_time;
} Stage;

typedef struct {
    int32_t skills[32], characters[8], skins[32];
    int skill_count, character_count, skin_count;
} Unlocks;

typedef struct {
    Player player;
    Stage stages[64];
    int stage_count;
    Unlocks unlocks;
} Progress;

SVS_STRUCT(Player, SVS_FIELD(level, .initial = "1"), SVS_FIELD(exp), SVS_FIELD(gold),
           SVS_FIELD(gems), SVS_FIELD(skill_slots, .initial = "2"),
           SVS_LIST(equipped_skills, equipped_count, int32_t, .initial = "[1001, 1002]"));
SVS_STRUCT(Stage, SVS_FIELD(id), SVS_FIELD(cleared), SVS_FIELD(stars), SVS_FIELD(best_time));
SVS_STRUCT(Unlocks, SVS_LIST(skills, skill_count, int32_t, .initial = "[1001, 1002]"),
           SVS_LIST(characters, character_count, int32_t, .initial = "[1]"),
           SVS_LIST(skins, skin_count, int32_t));
SVS_STRUCT(Progress, SVS_FIELD_OF(player, Player), SVS_MAP(stages, stage_count, Stage, id),
           SVS_FIELD_OF(unlocks, Unlocks), SVS_REMOVED(version), SVS_REMOVED(time));

// Version 2 added the unlocks, and owes a skin for each stage that already had three stars.
static svs_status grant_skins(svs_slot *slot, [[maybe_unused]] void *context, svs_error *error) {
    Progress progress;
    const svs_status status = svs_get(slot, "progress", SVS_AS(Progress, &progress), error);
    if (status != SVS_OK) return status;
    for (int i = 0; i < progress.stage_count && progress.unlocks.skin_count < 32; i++) {
        const Stage *stage = &progress.stages[i];
        if (stage->stars == 3) progress.unlocks.skins[progress.unlocks.skin_count++] = stage->id;
    }
    return svs_put(slot, "progress", SVS_AS(Progress, &progress), error);
}

// Version 3 added the equipped skills, for which their initial value is right.
static const svs_step steps[] = {{.from = 1, .run = grant_skins}, {.from = 2}};

// The checksum that the shipped game used.
static uint32_t crc32(const char *text) {
    uint32_t crc = UINT32_MAX;
    for (; *text; text++) {
        crc ^= (uint8_t)*text;
        for (int bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ (crc & 1 ? 0xEDB88320 : 0);
    }
    return ~crc;
}

typedef struct {
    char json[4096];
    uint32_t crc32, version;
    int64_t time;
} Wrapper, Stamp;
SVS_STRUCT(Wrapper, SVS_FIELD(json), SVS_FIELD(crc32));
SVS_STRUCT(Stamp, SVS_FIELD(version), SVS_FIELD(time));

static svs_status import_shipped(svs_slot *slot, uint32_t *version, void *, svs_error *error) {
    Wrapper newest = {.time = -1}, file;
    svs_status found = SVS_ABSENT;
    for (int i = 0; i < 2; i++) {
        svs_status status = svs_legacy_json(slot, nullptr, i ? "save_b.json" : "save_a.json",
                                            SVS_AS(Wrapper, &file), error);
        if (status == SVS_ABSENT) continue;
        if (status && status != SVS_SYNTAX) return status; // It may be the newer one.
        found = svs_fail(error, SVS_DAMAGED, "no old save is valid");
        if (status || crc32(file.json) != file.crc32) continue;
        status = svs_json_read(span_of_text(file.json), SVS_AS(Stamp, &file),
                               &(svs_read_options){.subset = true}, error);
        if (!status && file.time > newest.time) newest = file;
    }
    *version = newest.version;
    if (newest.time < 0) return found;
    return svs_put_json(slot, "progress", SVS_TYPE(Progress), span_of_text(newest.json), error);
}

static svs_store *store;
static svs_slot *slot;
static Progress progress;
static int64_t now = 1'700'000'000'000;

static int64_t game_clock([[maybe_unused]] void *context) { return now; }

static svs_store_options options_for(const char *folder) {
    return (svs_store_options){.folder = folder,
                               .version = 3,
                               .steps = steps,
                               .step_count = 2,
                               .legacy = import_shipped,
                               .clock = game_clock};
}

static void load(void) {
    const svs_value value = SVS_AS(Progress, &progress);
    const svs_status status = svs_get(slot, "progress", value, &test_error);
    ASSERT_OK(status == SVS_ABSENT ? svs_default(value, nullptr, &test_error) : status);
}

static void start(const char *folder) {
    slot = open_slot(options_for(folder), folder, "progress", &store);
    load();
    ASSERT_OK(svs_bind(slot, "progress", SVS_AS(Progress, &progress), &test_error));
    ASSERT_OK(svs_autosave_start(slot, nullptr, &test_error));
}

static void quit(void) {
    ASSERT_OK(svs_store_flush(store, &test_error));
    svs_store_close(store);
}

static void clear_stage(int32_t id, uint8_t stars) {
    progress.stages[progress.stage_count++] = (Stage){id, true, stars, 61.5F};
    progress.player.gold += 100;
    svs_autosave_now(slot);
}

// ---- Playing it ---------------------------------------------------------------------------------

static svs_event last_save;

// Lets time pass and frames run until the disk is idle. Gives how many saves completed.
static int wait_for(int64_t milliseconds) {
    now += milliseconds;
    int saves = 0;
    do {
        for (svs_event event; svs_store_poll(store, &event);) {
            assert_int_equal(event.status, SVS_OK);
            if (event.kind != SVS_EVENT_SAVED) continue;
            last_save = event;
            saves++;
        }
    } while (svs_store_busy(store));
    return saves;
}

static void expect_default(void) {
    const Player *player = &progress.player;
    assert_true(player->level == 1 && player->gold == 0 && progress.stage_count == 0);
    assert_true(player->equipped_count == 2 && player->equipped_skills[0] == 1001 &&
                player->equipped_skills[1] == 1002);
    assert_true(progress.unlocks.character_count == 1 && progress.unlocks.characters[0] == 1);
}

static void clear_first_stage(const char *folder) {
    start(folder);
    expect_default();
    clear_stage(101, 3);
    assert_int_equal(wait_for(16), 1);
    assert_true(last_save.stable && last_save.version == 3 && last_save.time == now);
    crash();
}

static void expect_first_stage(const char *folder) {
    start(folder);
    assert_true(progress.player.gold == 100 && progress.stage_count == 1);
    assert_true(progress.stages[0].stars == 3 && progress.stages[0].best_time == 61.5F);
    quit();
}

TEST(progress_survives_a_restart_and_the_loss_of_either_file) {
    const test_path folder = scratch_folder();
    play(clear_first_stage, folder.text);
    play(expect_first_stage, folder.text);
    write_text(folder.text, "progress.sav", "garbage");
    play(expect_first_stage, folder.text);
    assert_int_equal(remove(path_join(folder.text, "progress.sav.bak").text), 0);
    play(expect_first_stage, folder.text);
}

static void shop_then_battle(const char *folder) {
    start(folder);
    int saves = 0;
    for (int purchase = 0; purchase < 20; purchase++) {
        progress.player.gems++;
        svs_autosave_now(slot);
        saves += wait_for(16);
    }
    assert_int_equal(saves + wait_for(1000), 2);

    for (int minute = 0; minute < 8; minute++) {
        progress.player.exp += 10;
        assert_int_equal(wait_for(58'000), 0);
        assert_int_equal(wait_for(2000), 1);
        assert_false(last_save.stable);
    }
    assert_int_equal(wait_for(60'000), 0); // Nothing changed.
    crash();
}

static void restore_last_stable(const char *folder) {
    start(folder);
    assert_true(progress.player.exp == 80 && !svs_slot_info(slot)->stable);
    ASSERT_OK(svs_slot_restore_stable(slot, &test_error));
    load();
    crash();
}

static void expect_stable_and_reset(const char *folder) {
    start(folder);
    assert_true(progress.player.exp == 0 && progress.player.gems == 20);
    ASSERT_OK(svs_slot_new_game(slot, &test_error));
    load();
    quit();
}

TEST(bursts_are_coalesced_snapshots_can_be_dropped_and_reset_starts_over) {
    const test_path folder = scratch_folder();
    play(shop_then_battle, folder.text);
    play(restore_last_stable, folder.text);
    play(expect_stable_and_reset, folder.text);
    play(clear_first_stage, folder.text);
}

// The disk hangs for as long as the engine does not run the library's job.
static void (*held_run)(void *job);
static void *held_job;

static void hold_job([[maybe_unused]] void *context, void (*run)(void *job), void *job) {
    held_run = run;
    held_job = job;
}

static void play_on_a_hung_disk(const char *folder) {
    svs_store_options options = options_for(folder);
    options.jobs.submit = hold_job;
    slot = open_slot(options, folder, "progress", &store);
    load();
    ASSERT_OK(svs_bind(slot, "progress", SVS_AS(Progress, &progress), &test_error));
    clear_stage(101, 3);
    for (int frame = 0; frame < 100; frame++) {
        svs_event event;
        assert_false(svs_store_poll(store, &event));
        progress.player.gold++;
    }
    assert_true(svs_store_busy(store));
    held_run(held_job);
    crash();
}

TEST(saving_blocks_no_frame_and_writes_the_state_that_it_was_asked_to) {
    const test_path folder = scratch_folder();
    play(play_on_a_hung_disk, folder.text);
    play(expect_first_stage, folder.text);
}

// ---- Earlier versions ---------------------------------------------------------------------------

static void save_as_version(const char *folder, uint32_t version, const char *json) {
    slot = open_slot((svs_store_options){.version = version}, folder, "progress", &store);
    svs_document *old;
    ASSERT_OK(svs_json_import((svs_span){json, strlen(json)}, nullptr, &old, &test_error));
    ASSERT_OK(svs_put(slot, "progress", svs_document_value(old), &test_error));
    ASSERT_OK(svs_save(slot, nullptr, &test_error));
    svs_document_destroy(old);
    svs_store_close(store);
}

#define OLD_PROGRESS                                                                               \
    "\"player\":{\"level\":7,\"gold\":100},"                                                       \
    "\"stages\":[{\"id\":101,\"cleared\":true,\"stars\":3,\"best_time\":61.5}]"

static void play_version_1(const char *folder) { save_as_version(folder, 1, "{" OLD_PROGRESS "}"); }

static void play_version_2(const char *folder) {
    save_as_version(folder, 2, "{" OLD_PROGRESS ",\"unlocks\":{\"skins\":[101]}}");
}

static void expect_upgraded(const char *folder) {
    start(folder);
    assert_true(progress.player.level == 7 && progress.player.equipped_count == 2);
    assert_true(progress.unlocks.skin_count == 1 && progress.unlocks.skins[0] == 101);
    assert_int_equal(progress.unlocks.characters[0], 1);
    quit();
}

TEST(versions_1_and_2_load_in_version_3) {
    for (int version = 1; version <= 2; version++) {
        const test_path folder = scratch_folder();
        play(version == 1 ? play_version_1 : play_version_2, folder.text);
        play(expect_upgraded, folder.text);
        play(expect_upgraded, folder.text);
    }
}

static void write_shipped(const char *folder, const char *name, int time, int level, bool valid) {
    char json[512];
    snprintf(json, sizeof json,
             "{\"version\":1,\"time\":%d,\"player\":{\"level\":%d,\"skillSlots\":2},"
             "\"stages\":[{\"id\":101,\"cleared\":true,\"stars\":3,\"bestTime\":61.5}]}",
             time, level);
    Wrapper wrapper = {.crc32 = crc32(json) + !valid};
    snprintf(wrapper.json, sizeof wrapper.json, "%s", json);
    svs_buffer file = {};
    ASSERT_OK(svs_json_write(SVS_AS(Wrapper, &wrapper), nullptr, &file, &test_error));
    write_text(folder, name, file.data);
    svs_buffer_free(&file);
}

static void reset(const char *folder) {
    start(folder);
    ASSERT_OK(svs_slot_new_game(slot, &test_error));
    crash();
}

TEST(the_newer_valid_shipped_save_is_imported_once) {
    const struct {
        int time, level;
        bool valid;
    } others[] = {{10, 6, true}, {30, 8, false}};
    for (int i = 0; i < 4; i++) {
        const test_path folder = scratch_folder();
        write_shipped(folder.text, i < 2 ? "save_a.json" : "save_b.json", 20, 7, true);
        write_shipped(folder.text, i < 2 ? "save_b.json" : "save_a.json", others[i % 2].time,
                      others[i % 2].level, others[i % 2].valid);
        play(expect_upgraded, folder.text);
        play(reset, folder.text);
        play(clear_first_stage, folder.text);
        assert_true(file_exists(path_join(folder.text, "save_a.json").text));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(progress_survives_a_restart_and_the_loss_of_either_file),
        cmocka_unit_test(bursts_are_coalesced_snapshots_can_be_dropped_and_reset_starts_over),
        cmocka_unit_test(saving_blocks_no_frame_and_writes_the_state_that_it_was_asked_to),
        cmocka_unit_test(versions_1_and_2_load_in_version_3),
        cmocka_unit_test(the_newer_valid_shipped_save_is_imported_once),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
