#include <cmath>
#include <map>
#include <unordered_map>

#include "cpp/test.hpp"

namespace {

enum class Job { Warrior, Mage, Thief };
enum class Marks { Wet = 1, Burnt = 2, Frozen = 4 };
SVS_FLAGS(Marks, Wet, Burnt, Frozen);

struct Stack {
    int32_t item;
    int16_t count;
    bool equipped;
    SVS_CLASS(Stack, item, count, equipped);
};

struct Sword {
    int32_t edge;
    SVS_CLASS(Sword, edge);
};

struct Wand {
    uint8_t charges;
    SVS_CLASS(Wand, charges);
};

struct Quest {
    std::string title;
    std::vector<Quest> steps;
    SVS_CLASS(Quest, title, steps);
};

struct Hero {
    std::string name;
    int32_t level;
    uint64_t seed;
    int64_t debt;
    float health;
    double ratio;
    bool alive;
    Job job;
    Marks marks;
    std::array<float, 3> pos;
    std::vector<Stack> bag;
    std::unordered_map<std::string, int32_t> counts;
    std::map<int32_t, double> timers;
    std::vector<std::byte> portrait;
    std::optional<int32_t> lucky;
    std::optional<Stack> gift;
    std::variant<Sword, Wand> hand;
    std::vector<double> special;
    Quest quest;
    SVS_CLASS(Hero, name, level, seed, debt, health, ratio, alive, job, marks, pos, bag, counts,
              timers, portrait, lucky, gift, hand, special, quest);
};

Hero expected() {
    return {
        .name = "Zoë \"火\"",
        .level = -7,
        .seed = UINT64_MAX - 1,
        .debt = -9007199254740993,
        .health = 0.1F,
        .ratio = 0.1,
        .alive = true,
        .job = Job::Mage,
        .marks = static_cast<Marks>(5),
        .pos = {1.5F, -2, 1e10F},
        .bag = {{1001, 3, true}, {7, -1, false}},
        .counts = {{"rats", 0}, {"bats", 12}},
        .timers = {{-3, 0.5}, {40, 60}},
        .portrait = {std::byte{0}, std::byte{255}, std::byte{16}},
        .lucky = std::nullopt,
        .gift = Stack{5, 1, false},
        .hand = Wand{200},
        .special = {std::nan(""), HUGE_VAL, -HUGE_VAL, -0.0, 5e-324},
        .quest = {"root", {{"left", {{"leaf", {}}}}, {"", {}}}},
    };
}

} // namespace

TEST(cpp_reads_what_every_language_wrote) {
    svs::store store = ok(
        svs::store::open({.folder = SOURCE_FOLDER "/tests/conformance/saves", .read_only = true}));
    const svs::saves all = ok(store.list());
    assert_true(all.size() > 1);
    for (const svs_save_info &save : all) {
        Hero hero = ok(ok(store.open_slot(save.name)).get<Hero>("hero"));
        assert_true(std::isnan(hero.special.at(0)));
        hero.special[0] = std::nan("");
        assert_true(svs::equal(hero, expected()));
    }
}

TEST(cpp_writes_the_value_of_the_corpus) {
    // With the variable set, the save is left there to be added to the corpus.
    const char *keep = getenv("CONFORMANCE_FOLDER");
    svs::slot slot =
        ok(ok(svs::store::open({.folder = keep ? keep : scratch_folder().text})).open_slot("cpp"));
    ok(slot.put("hero", expected()));
    ok(slot.save());
    svs::buffer wanted;
    *wanted.handle() = read_file(SOURCE_FOLDER "/tests/conformance/hero.json");
    const std::string json = ok(svs::to_json(ok(slot.get<Hero>("hero")), 2)) + "\n";
    assert_string_equal(json.c_str(), wanted.data());
}

int run_conformance_tests() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(cpp_reads_what_every_language_wrote),
        cmocka_unit_test(cpp_writes_the_value_of_the_corpus),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
