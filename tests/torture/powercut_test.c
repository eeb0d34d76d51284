// Cuts the power at every change of every scenario, and checks what can be left on the disk.
// `torture_powercut_test N` goes on until it has seen N different disks; with no N it takes a
// sample of each scenario.
#include "scenarios.h"

#include "support/test.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_REBOOTS = 128, LARGE_STORY_SIZE = 64'000 };

/// Hashes, with 0 for an empty place. It is sized once, and never half full.
typedef struct hash_set {
    uint64_t *hashes;
    size_t capacity;
    size_t count;
} hash_set;

static struct {
    const scenario *scenario;
    svs_store_options options;
    bool whole_files;
    size_t story_size;
    uint64_t reboots; ///< For each cut.
    uint64_t rarity;  ///< One in so many of the second cuts and of the failures is tried.
    uint64_t seed;
    hash_set disks;
    size_t lost;
} run;

static void count_disk(uint64_t hash) {
    hash_set *set = &run.disks;
    size_t i = hash % set->capacity;
    while (set->hashes[i] && set->hashes[i] != hash) i = (i + 1) % set->capacity;
    if (set->hashes[i] || hash == 0 || set->count > set->capacity / 2) return;
    set->hashes[i] = hash;
    set->count++;
}

static bool is_sampled(uint64_t rarity) { return random_below(&run.seed, rarity) == 0; }

static void report_loss(const char *what, int64_t shown) {
    if (run.lost++ >= 10) return;
    printf("LOST in \"%s\" (%s, %s): %s; the slot shows %" PRId64 "\n", run.scenario->name,
           run.whole_files ? "whole files" : "appending",
           run.options.encryption.key ? "encrypted" : "plain", what, shown);
}

// ---- Checking one disk --------------------------------------------------------------------------

static void check_conflicts(trial *t, int64_t shown) {
    const bool reported = svs_report_find(svs_slot_report(t->slot), SVS_NOTE_CONFLICT);
    if (reported && !t->promised.may_conflict) report_loss("a false conflict", shown);
    if (t->promised.rival && shown != t->promised.rival && !reported) {
        report_loss("the other version is gone", shown);
    }
}

// Takes the disk. `halved` is the slot that has lost a file, or SLOT_COUNT.
static void check_disk(trial t, size_t halved) {
    count_disk(svs_powercut_fingerprint(t.disk));
    bool has_a_slot = false;
    for (size_t slot = 0; slot < (t.promised.needs_a_slot ? SLOT_COUNT : 1); slot++) {
        const stamp_set allowed = (slot == halved ? t.promised.halved : t.promised.whole)[slot];
        const int64_t shown = open_and_look(&t, slot);
        // Zeroing the only file of a save that was not yet promised leaves just the zeros.
        const bool excused =
            slot == halved && shown == SHOWS_DAMAGE && set_has(&allowed, SHOWS_NOTHING);
        if (!set_has(&allowed, shown) && !excused) report_loss("a promise is broken", shown);
        has_a_slot = has_a_slot || shown > 0;
        if (!t.slot) continue;
        check_conflicts(&t, shown);
        if (shown >= 0 && is_sampled(8) &&
            (save_stamp(t.slot, 900, 100, nullptr) != SVS_OK || open_and_look(&t, slot) != 900 ||
             svs_store_verify(t.store, slot_names[slot], nullptr, nullptr) != SVS_OK)) {
            report_loss("the slot does not work after recovery", shown);
        }
    }
    if (t.promised.needs_a_slot && !has_a_slot) report_loss("neither name has the save", 0);
    close_game(&t);
    svs_powercut_destroy(t.disk);
}

static trial rebooted(const trial *t, uint64_t seed) {
    trial after = *t;
    after.disk = svs_powercut_reboot(t->disk, seed);
    return after;
}

static void check_with_each_file_destroyed(const trial *t) {
    for (size_t i = 0; i < 2 * SLOT_COUNT; i++) {
        const size_t slot = i / 2;
        if (t->promised.halved[slot].count == 0 || (slot && !t->promised.needs_a_slot)) continue;
        trial copy = rebooted(t, 1);
        // A slot that is coming or going may have one file, and a flaw there shows an older save.
        const size_t ways = set_has(&t->promised.halved[slot], SHOWS_NOTHING) ? 2 : 3;
        if (destroy_file(copy.disk, slot_files[slot][i % 2],
                         (destruction)random_below(&run.seed, ways))) {
            check_disk(copy, slot);
        } else {
            svs_powercut_destroy(copy.disk);
        }
    }
}

// ---- Exploring ----------------------------------------------------------------------------------

static void explore(const trial *t, uint64_t reboots, bool cut_recovery);

// Opens the slot with the power failing after `changes`. False if the open needs fewer.
static bool explore_recovery(trial *t, uint64_t changes) {
    svs_powercut_cut_after(t->disk, changes);
    open_and_look(t, 0);
    close_game(t);
    const bool struck = svs_powercut_struck(t->disk);
    explore(t, 3 + (run.reboots / 16), false);
    svs_powercut_destroy(t->disk);
    return struck;
}

static void explore(const trial *t, uint64_t reboots, bool cut_recovery) {
    uint64_t seen[MOST_REBOOTS];
    size_t seen_count = 0;
    for (uint64_t i = 0; i < reboots; i++) {
        const trial after = rebooted(t, i < 2 ? i : random_next(&run.seed));
        seen[seen_count] = svs_powercut_fingerprint(after.disk);
        size_t first = 0;
        while (seen[first] != seen[seen_count]) first++;
        if (first < seen_count) {
            svs_powercut_destroy(after.disk);
            continue;
        }
        seen_count++;
        check_with_each_file_destroyed(&after);
        bool more = cut_recovery && is_sampled(4 * run.rarity);
        for (uint64_t changes = 0; more; changes++) {
            trial copy = rebooted(&after, 1);
            more = explore_recovery(&copy, changes);
        }
        check_disk(after, SLOT_COUNT);
    }
}

// Plays the scenario with one call failing after `calls`, and the power after `changes`.
static trial play(uint64_t calls, uint64_t changes, bool *struck) {
    const stamp_set nothing = {{SHOWS_NOTHING}, 1};
    trial t = {.disk = svs_powercut_create(&(svs_powercut_options){.whole_files = run.whole_files}),
               .options = run.options,
               .story_size = run.story_size,
               .promised = {.whole = {nothing, nothing}, .halved = {nothing, nothing}}};
    run.scenario->prepare(&t);
    close_game(&t);
    svs_powercut_fail_after(t.disk, calls, is_sampled(2) ? SVS_DISK_FULL : SVS_UNREACHABLE);
    svs_powercut_cut_after(t.disk, changes);
    run.scenario->act(&t);
    close_game(&t);
    *struck = svs_powercut_struck(t.disk);
    return t;
}

// The game dies but the machine stays up, so the next open sees what was never synced.
static void explore_kill(uint64_t changes) {
    bool more = true;
    for (uint64_t second = 0; more; second++) {
        bool struck;
        trial t = play(UINT64_MAX, changes, &struck);
        svs_powercut_resume(t.disk);
        more = explore_recovery(&t, second);
    }
}

static void explore_scenario(void) {
    bool struck = true;
    for (uint64_t changes = 0; struck; changes++) {
        const trial t = play(UINT64_MAX, changes, &struck);
        explore(&t, run.reboots, true);
        svs_powercut_destroy(t.disk);
        if (is_sampled(run.rarity)) explore_kill(changes);
    }
    struck = true;
    for (uint64_t calls = 0; struck; calls += 1 + random_below(&run.seed, run.rarity)) {
        trial t = play(calls, UINT64_MAX, &struck);
        svs_powercut_resume(t.disk);
        explore(&t, 3 + (run.reboots / 16), false);
        svs_powercut_destroy(t.disk);
    }
}

// Variants 0 to 3 are plain or encrypted, appending or in whole files. 4 and 5 have saves so large
// that opening leaves the older ones unread; they cost more, and so are sampled more thinly.
static void explore_round(const svs_key *key, bool sample) {
    for (size_t i = 0; i < 6 * scenario_count && run.lost == 0; i++) {
        const size_t variant = i % 6;
        const bool large = variant >= 4;
        if (sample && variant != (i / 6) % 6 && variant != 0) continue;
        run.scenario = &scenarios[i / 6];
        run.whole_files = variant / 2 == 1;
        run.story_size = large ? LARGE_STORY_SIZE : 600 + random_below(&run.seed, 3000);
        run.reboots = sample ? 4 : MOST_REBOOTS / (large ? 8U : 1U);
        run.rarity = (sample ? 24U : 1U) * (large ? 8U : 1U);
        run.options = (svs_store_options){.keep = large ? 2 : 0,
                                          .encryption = {.key = variant % 2 ? key : nullptr},
                                          .jobs = {.no_threads = true},
                                          .compress = !large && is_sampled(4)};
        explore_scenario();
    }
}

int main(int count, char **arguments) {
    const size_t wanted = count > 1 ? strtoull(arguments[1], nullptr, 10) : 0;
    svs_key *key = svs_key_create((uint8_t[SVS_KEY_SIZE]){7}, SVS_KEY_SIZE, nullptr, nullptr);
    run.disks.capacity = (2 * wanted) + (1 << 20);
    run.disks.hashes = calloc(run.disks.capacity, sizeof(uint64_t));

    do {
        explore_round(key, wanted == 0);
        printf("%zu states, %zu lost\n", run.disks.count, run.lost);
        fflush(stdout);
    } while (run.disks.count < wanted && run.lost == 0);
    free(run.disks.hashes);
    svs_key_destroy(key);
    return run.lost != 0;
}
