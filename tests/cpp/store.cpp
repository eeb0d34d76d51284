#include <stdexcept>

#include "cpp/test.hpp"

namespace {

struct Loot {
    int item = 0;
    int count = 1;
    SVS_CLASS(Loot, SVS_FIELD(item, .row_of = "items"), count);
};

struct Player {
    std::string name;
    int gold = 0;
    std::vector<Loot> bag;
    SVS_CLASS(Player, name, gold, bag);
};

struct Purse {
    int gold;
    SVS_CLASS(Purse, gold);
};

svs::slot open_slot(svs::store_options options) {
    return ok(ok(svs::store::open(std::move(options))).open_slot("slot 1"));
}

std::string folder_with(const Player &player) {
    const std::string folder = scratch_folder().text;
    svs::slot slot = open_slot({.folder = folder});
    ok(slot.put("player", player));
    ok(slot.put_summary({.title = "Camp", .fields = {{"mode", "hard"}}}));
    ok(slot.save());
    return folder;
}

} // namespace

TEST(a_slot_keeps_its_store_open_and_both_close_by_themselves) {
    const std::string folder = folder_with({"Ann", 5, {}});
    svs::store store = ok(svs::store::open({.folder = folder}));
    const svs::saves listed = ok(store.list());
    assert_string_equal(svs_summary_field(&listed.front().summary, "mode"), "hard");
    assert_false(ok(store.exists("slot 2")));

    svs::slot slot = ok(store.open_slot("slot 1"));
    assert_int_equal(ok(slot.get<Player>("player")).gold, 5);
    assert_int_equal(ok(slot.get_or("volume", 11)), 11);
    fails(slot.get<Player>("rival"), SVS_ABSENT, "rival");
    fails(slot.get_or<Purse>("player"), SVS_MISMATCH, "name");
    fails(store.open_slot("slot 1"), SVS_BUSY, "slot 1");
}

TEST(steps_are_lambdas_and_an_exception_fails_the_migration) {
    const std::string folder = folder_with({"Ann", 5, {}});
    const svs::step tenfold = {.from = 1, .run = [](svs::entries old) {
                                   return old.change<Purse>("player",
                                                            [](Purse &p) { p.gold *= 10; });
                               }};
    const svs::step broken = {.from = 2, .run = [](svs::entries) -> svs::result<> {
                                  throw std::runtime_error("no map");
                              }};
    fails(ok(svs::store::open({.folder = folder, .version = 3, .steps = {tenfold, broken}}))
              .open_slot("slot 1"),
          SVS_MIGRATION_FAILED, "no map");
    svs::slot slot = open_slot({.folder = folder, .version = 3, .steps = {tenfold, {.from = 2}}});
    assert_json(ok(slot.get<Player>("player")), R"({"name":"Ann","gold":50,"bag":[]})");
}

TEST(old_files_are_imported_once) {
    const auto import = [](svs::entries fresh) {
        return svs::from_json<Player>(R"({"Name":"Bo","Gold":"7"})")
            .and_then([&](const Player &player) { return fresh.put("player", player); })
            .transform([] { return 1U; });
    };
    svs::slot slot = open_slot({.folder = scratch_folder().text, .legacy = import});
    assert_int_equal(ok(slot.get<Player>("player")).gold, 7);
}

TEST(autosave_collects_in_the_background) {
    const std::string folder = scratch_folder().text;
    {
        svs::store store = ok(svs::store::open({.folder = folder}));
        svs::slot slot = ok(store.open_slot("slot 1"));
        Player player{"Cy", 1, {}};
        ok(slot.bind("player", player));
        ok(slot.autosave({.collect = [](svs::entries all) { return all.put("area", "cave"); }}));
        slot.autosave_now();
        {
            const auto cutscene = slot.hold_autosave();
            assert_false(store.poll().has_value() || store.busy());
        }
        player.gold = 2;
        ok(store.flush());
        assert_int_equal(store.poll().value_or(svs_event{}).kind, SVS_EVENT_SAVED);
    }
    svs::slot slot = open_slot({.folder = folder});
    assert_int_equal(ok(slot.get<Player>("player")).gold, 2);
    assert_true(ok(slot.get<std::string>("area")) == "cave");
}

namespace {
struct Actor {
    Player state;
    svs::registration saved;
};
} // namespace

TEST(objects_keep_their_state_when_they_go_out_of_scope) {
    const std::string folder = scratch_folder().text;
    svs_id bat = 0;
    {
        svs::slot slot = open_slot({.folder = folder});
        {
            svs::scene cave = ok(svs::scene::open(slot, "cave"));
            Actor guard;
            Actor thief;
            Actor spawned;
            guard.saved = ok(cave.place("guard", {{"actor", guard.state}}));
            thief.saved = ok(cave.place("thief", {{"actor", thief.state}}));
            spawned.saved = ok(cave.spawn("bat", {{"actor", spawned.state}}));
            guard.state.name = "a guard with quite a long name";
            spawned.state.gold = 3;
            bat = spawned.saved.id();
            ok(thief.saved.destroy());
        }
        ok(slot.save());
    }
    svs::scene cave = ok(svs::scene::open(open_slot({.folder = folder}), "cave"));
    Actor guard;
    Actor thief;
    Actor spawned;
    guard.saved = ok(cave.place("guard", {{"actor", guard.state}}));
    assert_string_equal(guard.state.name.c_str(), "a guard with quite a long name");
    assert_int_equal(ok(cave.place("thief", {{"actor", thief.state}})).origin(), SVS_DESTROYED);
    while (const auto next = cave.next_spawn()) {
        spawned.saved = ok(cave.respawn(*next, {{"actor", spawned.state}}, &spawned));
    }
    assert_int_equal(cave.find<Actor>(bat)->state.gold, 3);
    ok(cave.close());
}

namespace {
struct Item {
    int id;
    std::string name;
    int price = 10;
    SVS_CLASS(Item, id, name, price);
};
} // namespace

TEST(tables_become_classes_and_keep_saves_right) {
    const test_path data = scratch_folder();
    const std::string_view csv = "id,name,price\n1,Sword,50\n2,Stick,\n";
    write_file(path_join(data.text, "items.csv").text, csv.data(), csv.size());
    const auto items = ok(svs::table<Item>::load(path_join(data.text, "items.csv").text));
    assert_json(*items.find(2), R"({"id":2,"name":"Stick","price":10})");
    assert_null(items.find("3"));

    svs::tables tables = ok(svs::tables::open(data.text));
    ok(tables.define<Item>("items"));
    assert_int_equal(ok(tables.get<Item>("items")).size(), 2);
    svs::slot slot = open_slot({.folder = folder_with({"Ann", 5, {{1, 1}, {900, 1}}})});
    ok(tables.reconcile(slot));
    assert_json(ok(slot.get<Player>("player")).bag, R"([{"item":1,"count":1}])");
}

int run_store_tests() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(a_slot_keeps_its_store_open_and_both_close_by_themselves),
        cmocka_unit_test(steps_are_lambdas_and_an_exception_fails_the_migration),
        cmocka_unit_test(old_files_are_imported_once),
        cmocka_unit_test(autosave_collects_in_the_background),
        cmocka_unit_test(objects_keep_their_state_when_they_go_out_of_scope),
        cmocka_unit_test(tables_become_classes_and_keep_saves_right),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
