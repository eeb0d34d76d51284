// A whole session, with each allocation and then each call to storage failing in turn.
#include "base/error.h"
#include "fixture.h"

typedef struct {
    int64_t gold;
} Purse;
SVS_STRUCT(Purse, SVS_FIELD(gold));

typedef struct session {
    svs_store_options options;
    svs_store *store;
    svs_slot *slot;
    Player player;
    int32_t promised; ///< The gold of the last save that was reported done.
    int32_t tried;
} session;

static svs_status widen_gold(svs_slot *slot, [[maybe_unused]] void *context, svs_error *error) {
    return svs_amend_each(slot, "player", SVS_TYPE(Purse), nullptr, nullptr, error);
}

static svs_status put_gold(session *s, int32_t gold) {
    s->tried = s->player.gold = gold;
    TRY(svs_put(s->slot, "player", SVS_AS(Player, &s->player), &test_error));
    return svs_put_int(s->slot, "gold", gold, &test_error);
}

static svs_status promise(session *s, svs_status status) {
    if (status == SVS_OK) s->promised = s->tried;
    return status;
}

static svs_status play(session *s) {
    svs_error *error = &test_error;
    if (!(s->store = svs_store_open(&s->options, error))) return error->status;
    if (!(s->slot = svs_slot_open(s->store, "a", error))) return error->status;
    TRY(svs_get(s->slot, "player", SVS_AS(Player, &s->player), error));
    TRY(svs_put_summary(s->slot, &(svs_summary){.title = "Ada"}, error));
    TRY(put_gold(s, 2));
    TRY(promise(s, svs_save(s->slot, nullptr, error)));
    TRY(put_gold(s, 3));
    TRY(svs_move(s->slot, "spare", "moved", error));
    TRY(svs_save_async(s->slot, &(svs_save_options){.snapshot = true}, error));
    TRY(promise(s, svs_store_flush(s->store, error)));
    s->tried = 1;
    TRY(promise(s, svs_slot_restore(s->slot, 1, error)));
    TRY(svs_save_as(s->slot, "b", error));
    TRY(svs_store_rename(s->store, "b", "c", error));
    svs_saves *saves = nullptr;
    TRY(svs_store_list(s->store, &saves, error));
    svs_saves_free(saves);
    TRY(svs_slot_history(s->slot, &saves, error));
    svs_saves_free(saves);
    return svs_store_delete(s->store, "c", error);
}

static void store_first_save(void) {
    stop_disk(nullptr);
    start_disk(nullptr);
    svs_store *store = open_store((svs_store_options){});
    svs_slot *slot = open_test_slot(store, "a");
    Player player = {.gold = 1, .bag = &(Stack){7, 2, true}, .bag_count = 1};
    ASSERT_OK(svs_put(slot, "player", SVS_AS(Player, &player), &test_error));
    put_int(slot, "spare", 1);
    save_gold(slot, 1);
    svs_store_close(store);
    test_disk.calls = 0;
}

static void play_and_check(const svs_allocator *allocator, svs_status expected) {
    static const svs_step step = {.from = 1, .run = widen_gold};
    session s = {.options = {.backend = &test_disk.backend,
                             .version = 2,
                             .steps = &step,
                             .step_count = 1,
                             .allocator = allocator,
                             .jobs = {.no_threads = true}},
                 .promised = 1,
                 .tried = 1};
    const svs_status status = play(&s);
    if (status != SVS_OK) ASSERT_FAILS(status, expected, "");
    svs_store_close(s.store);
    svs_free(SVS_AS(Player, &s.player), allocator);

    test_disk.fail_at = 0;
    s.options.allocator = nullptr;
    s.options.backend = test_disk.files;
    svs_store *store = open_store(s.options);
    svs_slot *slot = open_test_slot(store, "a");
    Purse purse;
    ASSERT_OK(svs_peek(slot, "player", SVS_AS(Purse, &purse), &test_error));
    assert_true(purse.gold == s.promised || purse.gold == s.tried);
    assert_int_equal(get_int(slot, "gold"), purse.gold);
    assert_int_equal(svs_has(slot, "moved"), purse.gold == 3);
    svs_store_close(store);
}

TEST(each_allocation_may_fail) {
    for (size_t at = 1;; at++) {
        store_first_save();
        test_allocator counter;
        play_and_check(test_allocator_start(&counter, at), SVS_NO_MEMORY);
        assert_int_equal(counter.live, 0);
        if (counter.allocations < at) break;
    }
}

TEST(each_call_to_storage_may_fail) {
    for (size_t at = 1;; at++) {
        store_first_save();
        test_disk.fail_at = at;
        play_and_check(nullptr, SVS_UNREACHABLE);
        if (test_disk.calls < at) break;
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        DISK_TEST(each_allocation_may_fail),
        DISK_TEST(each_call_to_storage_may_fail),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
