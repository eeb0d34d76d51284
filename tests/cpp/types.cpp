#include <list>
#include <map>
#include <set>
#include <unordered_map>

#include "cpp/test.hpp"
#include "schema/everything.h"

extern "C" const svs_type *const everything_in_c;

namespace game {

enum class Element : int8_t { None = -1, Fire, Ice = 100 };
enum class Mark : uint32_t { Wet = 1, Burnt = 1U << 31 };
SVS_FLAGS(Mark, Wet, SVS_MEMBER(Burnt, .was = "Singed"));

struct Cell {
    int x, y;
    auto operator<=>(const Cell &) const = default;
};
SVS_STRUCT(Cell, x, y);

struct Sword {
    int edge = 3;
    std::string owner = "nobody";
    bool operator==(const Sword &) const = default;
    SVS_CLASS(Sword, SVS_WAS("Blade"), edge, owner);
};

struct Named {
    virtual ~Named() = default;
    std::string name;
};

class Hero final : public Named {
public:
    Element element = Element::Fire;
    Mark marks{};
    std::array<float, 2> pos{};
    std::vector<Sword> swords;
    std::vector<bool> seen;
    std::vector<std::byte> portrait;
    std::map<std::string, int> counts;
    std::unordered_map<uint64_t, std::vector<std::string>> notes;
    std::map<Cell, int> grid;
    std::set<Element> known;
    std::list<std::pair<int, bool>> log;
    std::optional<int> lucky = 7;
    std::variant<std::monostate, int, std::string, Sword> hand;
    std::unique_ptr<Hero> squire;
    int not_saved = 0;

    int &secret() { return hidden; }

private:
    int hidden = 0;
    SVS_CLASS(Hero, name, element, marks, pos, swords, seen, portrait, counts, notes, grid, known,
              log, lucky, hand, squire, SVS_FIELD(hidden, .was = "secret"));
};

static void fill(Hero &hero) {
    hero.name = std::string("A name too long for a small string\0!", 36);
    hero.element = Element::None;
    hero.marks = static_cast<Mark>(0x80000001);
    hero.pos = {1.5F, -0.0F};
    hero.swords = {{0, ""}, {9, "Ann"}};
    hero.seen = {true, false, true};
    hero.portrait = {std::byte{1}, std::byte{255}};
    hero.counts = {{"b", 2}, {"a", 1}};
    hero.notes = {{UINT64_MAX, {"x", "y"}}, {3, {}}};
    hero.grid = {{{1, 2}, 5}};
    hero.known = {Element::Ice};
    hero.log = {{4, true}};
    hero.lucky.reset();
    hero.hand = Sword{0, ""};
    hero.squire = std::make_unique<Hero>();
    hero.secret() = 42;
}

} // namespace game

TEST(c_descriptions_mean_the_same_in_cpp) {
    svs::buffer in_c;
    svs::buffer in_cpp;
    ASSERT_OK(svs_schema_to_json(everything_in_c, nullptr, in_c.handle(), &test_error));
    ASSERT_OK(svs_schema_to_json(SVS_TYPE(Everything), nullptr, in_cpp.handle(), &test_error));
    assert_string_equal(in_c.data(), in_cpp.data());

    Stack bag[] = {{7, 2}};
    auto all = std::make_unique<Everything>();
    all->bag = bag;
    all->bag_count = 1;
    all->spark_count = 1;
    all->jobs[0] = MAGE;
    all->kind = BALL;
    all->as.radius = 2.5F;
    ASSERT_OK(svs_to_bytes({everything_in_c, all.get(), 0}, nullptr, in_c.handle(), &test_error));
    ASSERT_OK(svs_to_bytes(SVS_AS(Everything, all.get()), nullptr, in_cpp.handle(), &test_error));
    assert_true(std::string_view(in_c) == std::string_view(in_cpp));
}

TEST(standard_containers_and_private_members_come_back) {
    game::Hero hero;
    game::fill(hero);
    const svs::buffer bytes = ok(svs::to_bytes(hero));
    game::Hero twin;
    twin.not_saved = 5;
    ASSERT_OK(svs_from_bytes({bytes.data(), bytes.size()}, svs::as(twin), nullptr, &test_error));
    assert_true(twin.name == hero.name && twin.element == hero.element && twin.marks == hero.marks);
    assert_true(twin.swords == hero.swords && twin.seen == hero.seen && twin.grid == hero.grid);
    assert_true(twin.counts == hero.counts && twin.notes == hero.notes && twin.known == hero.known);
    assert_true(twin.portrait == hero.portrait && twin.log == hero.log && twin.hand == hero.hand);
    assert_true(!twin.lucky && twin.squire->lucky == 7 && twin.secret() == 42);
    assert_int_equal(twin.not_saved, 5);
    assert_true(svs::equal(hero, twin));

    game::Hero from_text;
    const std::string json = ok(svs::to_json(hero));
    ASSERT_OK(svs_json_read({json.data(), json.size()}, svs::as(from_text), nullptr, &test_error));
    assert_true(svs::equal(hero, from_text));
    ASSERT_CONTAINS(json.c_str(), R"("counts":{"a":1,"b":2})");
    ASSERT_CONTAINS(json.c_str(), R"("element":"None")");
}

TEST(unordered_containers_give_the_same_bytes_in_any_order) {
    std::unordered_map<int, int> rising;
    std::unordered_map<int, int> falling(4096);
    for (int i = 0; i < 300; i++) {
        rising[i * 31] = i;
        falling[(299 - i) * 31] = 299 - i;
    }
    assert_true(std::string_view(ok(svs::to_bytes(rising))) ==
                std::string_view(ok(svs::to_bytes(falling))));
}

namespace old {
struct Blade {
    int16_t edge;
};
SVS_STRUCT(Blade, edge);
struct Kit {
    std::vector<Blade> swords;
    std::variant<Blade, int> hand;
};
SVS_STRUCT(Kit, swords, hand);
} // namespace old

struct Kit {
    std::vector<game::Sword> swords;
    std::variant<int, game::Sword> hand;
    int lives = 3;
    game::Sword spare{.edge = 0, .owner = ""};
    std::vector<int> skills{1001, 1002};
};
SVS_STRUCT(Kit, swords, hand, lives, spare, skills);

TEST(members_that_old_saves_lack_get_what_their_class_gives_them) {
    const svs::buffer bytes = ok(svs::to_bytes(old::Kit{{{0}}, old::Blade{5}}));
    const Kit kit = ok(svs::from_bytes<Kit>(bytes));
    assert_true((kit.swords == std::vector<game::Sword>{{0, "nobody"}}));
    assert_true((std::get<game::Sword>(kit.hand) == game::Sword{5, "nobody"}));
    assert_true((kit.spare == game::Sword{0, ""}));
    assert_true((kit.lives == 3 && kit.skills == std::vector{1001, 1002}));
}

TEST(values_that_would_be_changed_in_silence_are_refused) {
    fails(svs::to_bytes(std::vector{static_cast<game::Element>(9)}), SVS_MISUSE, "[0]");
    fails(svs::from_json<std::map<int, int>>(R"({"1":2,"1":3})"), SVS_MISMATCH, "1");
    assert_false(svs::from_json<std::set<int>>("[1,1]").has_value());
    assert_json(ok(svs::from_json<std::multimap<int, int>>(R"([{"key":1},{"key":1}])")),
                R"([{"key":1,"value":0},{"key":1,"value":0}])");
}

int run_type_tests() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(c_descriptions_mean_the_same_in_cpp),
        cmocka_unit_test(standard_containers_and_private_members_come_back),
        cmocka_unit_test(unordered_containers_give_the_same_bytes_in_any_order),
        cmocka_unit_test(members_that_old_saves_lack_get_what_their_class_gives_them),
        cmocka_unit_test(values_that_would_be_changed_in_silence_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
