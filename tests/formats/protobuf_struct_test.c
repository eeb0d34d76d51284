// Protobuf over the field numbers of described structs.
#include "protoc.h"

#include <savestone/describe.h>
#include <stdlib.h>

typedef enum { IDLE, RUN, DEAD = -2 } State;
typedef struct {
    int32_t item, count;
} Stack;
typedef struct {
    int32_t cell;
    Stack value;
} Cell;
typedef struct {
    char name[16];
    int16_t hp;
    bool active;
} Npc;
typedef enum { NO_REWARD, GOLD, TITLE } RewardKind;
typedef struct {
    State state;
    int32_t hp, level;
    bool active;
    float position[3];
    uint64_t seed;
    char *name;
    Cell *bag;
    Npc *npcs;
    size_t bag_count, npc_count;
    int32_t best;
    bool has_best;
    RewardKind reward_kind;
    union {
        uint32_t gold;
        char *title;
    } reward;
} Player;
typedef struct Node {
    struct Node *next;
    int8_t *values;
    size_t value_count;
} Node;

SVS_ENUM(State, IDLE, RUN, DEAD);
SVS_STRUCT(Stack, SVS_FIELD(item, .number = 1), SVS_FIELD(count, .number = 2, .initial = "1"));
SVS_STRUCT(Cell, SVS_FIELD(cell, .number = 1), SVS_FIELD_OF(value, Stack, .number = 2));
SVS_STRUCT(Npc, SVS_FIELD(name), SVS_FIELD(hp, .number = 1), SVS_FIELD(active, .number = 2));
SVS_STRUCT(Player, SVS_FIELD_OF(state, State, .number = 1),
           SVS_FIELD(hp, .number = 2, .wire = SVS_ZIGZAG), SVS_FIELD(level, .initial = "7"),
           SVS_FIELD(active, .number = 3, .initial = "true"),
           SVS_FIELD(position, .number = 4, .initial = "[1,2,3]"),
           SVS_FIELD(seed, .number = 5, .wire = SVS_FIXED), SVS_FIELD(name, .number = 6),
           SVS_MAP(bag, bag_count, Cell, cell, .number = 7),
           SVS_MAP(npcs, npc_count, Npc, name, .number = 8),
           SVS_OPTIONAL_IF(best, has_best, int32_t, .number = 9),
           SVS_UNION(reward, reward_kind,
                     (SVS_EMPTY_CASE(NO_REWARD),
                      SVS_CASE(GOLD, SVS_FIELD(reward.gold, .number = 10)),
                      SVS_CASE(TITLE, SVS_FIELD(reward.title, .number = 11)))));
SVS_DECLARE(Node);
SVS_STRUCT(Node, SVS_OPTIONAL(next, Node, .number = 1),
           SVS_LIST(values, value_count, int8_t, .number = 2));

static const char source[] =
    "syntax = 'proto3'; enum State { STATE_IDLE = 0; STATE_RUN = 1; STATE_DEAD = -2; }"
    "message Stack { int32 item = 1; int32 count = 2; }"
    "message Npc { int32 hp = 1; bool active = 2; }"
    "message Player { State state = 1; sint32 hp = 2; bool active = 3; repeated float position = 4;"
    "  fixed64 seed = 5; string name = 6; map<int32, Stack> bag = 7; map<string, Npc> npcs = 8;"
    "  optional int32 best = 9; oneof reward { uint32 gold = 10; string title = 11; } }";
static const char full_player[] =
    "state: STATE_DEAD hp: -5 position: [1.5, 0, -2] seed: 18446744073709551615 name: 'Åsa'"
    "bag { key: -3 value { item: 9 } } npcs { key: 'guard' value { hp: 40 active: true } }"
    "best: 0 title: 'Sir'";

static const svs_protobuf_options numbered_only = {.subset = true};

static svs_status read_player(svs_span bytes, Player *player) {
    return svs_protobuf_read(bytes, SVS_AS(Player, player), nullptr, nullptr, &test_error);
}

TEST(a_struct_reads_and_writes_what_protoc_does_by_number_and_by_name) {
    compiled_proto c = compile_proto(source, "Player");
    svs_buffer bytes = protoc_encode(&c, full_player);
    for (int by_name = 0; by_name < 2; by_name++) {
        const svs_proto *proto = by_name ? c.proto : nullptr;
        Player p;
        ASSERT_OK(
            svs_protobuf_read(span_of(bytes), SVS_AS(Player, &p), proto, nullptr, &test_error));
        assert_true(p.state == DEAD && p.hp == -5 && p.seed == UINT64_MAX && p.position[2] == -2);
        assert_true(p.bag_count == 1 && p.bag->cell == -3 && p.bag->value.item == 9);
        assert_true(p.npc_count == 1 && p.npcs->hp == 40 && p.has_best && p.reward_kind == TITLE);
        assert_string_equal(p.npcs->name, "guard");
        assert_string_equal(p.reward.title, "Sir");

        svs_buffer again = {};
        ASSERT_FAILS(svs_protobuf_write(SVS_AS(Player, &p), proto, &again, nullptr, &test_error),
                     SVS_MISMATCH, "\"level\"");
        assert_int_equal(again.size, 0);
        ASSERT_OK(
            svs_protobuf_write(SVS_AS(Player, &p), proto, &again, &numbered_only, &test_error));
        assert_int_equal(again.size, bytes.size);
        assert_memory_equal(again.data, bytes.data, bytes.size);
        svs_buffer_free(&again);
        svs_free(SVS_AS(Player, &p), nullptr);
    }
    svs_buffer_free(&bytes);
    free_proto(&c);
}

TEST(absent_fields_are_zero_and_only_unnumbered_ones_take_their_initial) {
    Player p;
    ASSERT_OK(read_player((svs_span){}, &p));
    assert_true(!p.active && p.position[0] == 0 && p.position[2] == 0 && !p.has_best);
    assert_true(p.level == 7 && p.reward_kind == NO_REWARD);
    assert_string_equal(p.name, "");
    svs_free(SVS_AS(Player, &p), nullptr);

    ASSERT_OK(read_player(WIRE("\x3A\x00"), &p));
    assert_true(p.bag_count == 1 && p.bag->cell == 0 && p.bag->value.count == 0);
    svs_free(SVS_AS(Player, &p), nullptr);
}

TEST(the_last_scalar_oneof_member_and_map_entry_win) {
    Player p;
    ASSERT_OK(read_player(WIRE("\x10\x02\x5A\x01x\x3A\x06\x08\x01\x12\x02\x08\x05\x3A\x02\x08\x02"
                               "\x10\x04\x50\x09\x3A\x06\x12\x02\x10\x06\x08\x01\x3A\x02\x08\x03"),
                          &p));
    assert_true(p.hp == 2 && p.reward_kind == GOLD && p.reward.gold == 9 && p.bag_count == 3);
    assert_true(p.bag[0].cell == 1 && p.bag[0].value.item == 0 && p.bag[0].value.count == 6);
    assert_true(p.bag[1].cell == 2 && p.bag[2].cell == 3);
    svs_free(SVS_AS(Player, &p), nullptr);
}

TEST(many_occurrences_of_a_message_merge_with_few_allocations) {
    static const char occurrence[] = "\x0A\x05\x10\x01\x12\x01\x02";
    enum { COUNT = 100'000, SIZE = sizeof occurrence - 1 };
    char *bytes = malloc(COUNT * SIZE);
    for (size_t i = 0; i < COUNT; i++) memcpy(bytes + (i * SIZE), occurrence, SIZE);
    test_allocator counter;
    const svs_read_options options = {.allocator = test_allocator_start(&counter, 0)};
    Node node;
    ASSERT_OK(svs_protobuf_read((svs_span){bytes, COUNT * SIZE}, SVS_AS(Node, &node), nullptr,
                                &options, &test_error));
    assert_int_equal(node.next->value_count, 2 * COUNT);
    assert_true(node.next->values[0] == 1 && node.next->values[(2 * COUNT) - 1] == 2);
    assert_true(counter.allocations < 60);
    svs_free(SVS_AS(Node, &node), options.allocator);
    free(bytes);
}

TEST(an_unknown_field_is_an_error_unless_a_subset_is_asked_for) {
    const svs_span bytes = WIRE("\x08\x04\x1B\x08\x01\x1C");
    Stack stack = {.item = -1};
    ASSERT_FAILS(svs_protobuf_read(bytes, SVS_AS(Stack, &stack), nullptr, nullptr, &test_error),
                 SVS_MISMATCH, "numbered 3 that Stack lacks");
    assert_int_equal(stack.item, -1);
    const svs_read_options subset = {.subset = true};
    ASSERT_OK(svs_protobuf_read(bytes, SVS_AS(Stack, &stack), nullptr, &subset, &test_error));
    assert_int_equal(stack.item, 4);
    ASSERT_FAILS(svs_protobuf_read(WIRE("\x0D\1\0\0\0"), SVS_AS(Stack, &stack), nullptr, &subset,
                                   &test_error),
                 SVS_MISMATCH, "item: field 1 is stored as 32 fixed bits");
}

TEST(a_value_that_does_not_fit_is_an_error_with_its_path) {
    Player p;
    ASSERT_FAILS(read_player(WIRE("\x08\x09"), &p), SVS_MISMATCH, "state: ");
    ASSERT_FAILS(read_player(WIRE("\x42\x06\x12\x04\x08\x80\x80\x04"), &p), SVS_MISMATCH,
                 "npcs[0].hp: 65536");
    ASSERT_FAILS(read_player(WIRE("\x10\x80\x80\x80\x80\x20"), &p), SVS_MISMATCH, "hp: 4294967296");
    ASSERT_FAILS(read_player(WIRE("\x22\x10"
                                  "0000111122223333"),
                             &p),
                 SVS_MISMATCH, "position: ");
    ASSERT_FAILS(read_player(WIRE("\x32\x01\xFF"), &p), SVS_SYNTAX,
                 "name: the string is not UTF-8");
}

TEST(malformed_bytes_are_a_syntax_error) {
    const svs_span cases[] = {
        WIRE("\x00\x00"),
        WIRE("\x0E"),
        WIRE("\x10"),
        WIRE("\x32\x05xy"),
        WIRE("\x0C"),
        WIRE("\x63\x08\x01"),
        WIRE("\x63\x6C"),
        WIRE("\x22\x03xyz"),
        WIRE("\x10\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF\x01"),
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ASSERT_FAILS(read_player(cases[i], &(Player){}), SVS_SYNTAX, "not binary protobuf");
    }
    char groups[100];
    memset(groups, 0x63, sizeof groups);
    ASSERT_FAILS(read_player((svs_span){groups, sizeof groups}, &(Player){}), SVS_TOO_LARGE,
                 "groups");
}

TEST(depth_is_limited_both_ways) {
    static Node chain[1200];
    for (size_t i = 1; i < 1200; i++) chain[i - 1].next = &chain[i];
    svs_buffer bytes = {};
    ASSERT_FAILS(svs_protobuf_write(SVS_AS(Node, chain), nullptr, &bytes, nullptr, &test_error),
                 SVS_TOO_LARGE, "limits.depth");
    const svs_protobuf_options deep = {.limits = {.depth = 1200}};
    ASSERT_OK(svs_protobuf_write(SVS_AS(Node, chain), nullptr, &bytes, &deep, &test_error));
    ASSERT_FAILS(
        svs_protobuf_read(span_of(bytes), SVS_AS(Node, &(Node){}), nullptr, nullptr, &test_error),
        SVS_TOO_LARGE, "limits.depth");
    svs_buffer_free(&bytes);
}

typedef struct {
    int32_t a, b;
} Twice;
SVS_STRUCT(Twice, SVS_FIELD(a, .number = 1), SVS_FIELD(b, .number = 1));
typedef struct {
    int32_t cells[2][2];
} Grid;
SVS_STRUCT(Grid, SVS_FIELD(cells, .number = 1));

TEST(a_description_that_protobuf_cannot_have_is_misuse) {
    ASSERT_FAILS(
        svs_protobuf_read(WIRE(""), SVS_AS(Twice, &(Twice){}), nullptr, nullptr, &test_error),
        SVS_MISUSE, "Twice.b: another field has the same number");
    ASSERT_FAILS(
        svs_protobuf_read(WIRE(""), SVS_AS(Grid, &(Grid){}), nullptr, nullptr, &test_error),
        SVS_MISUSE, "Grid.cells");
}

typedef enum { HARD, EASY } Mode;
typedef struct {
    int64_t id;
    int8_t lives;
    char name[8];
    Mode mode;
    double speed;
    uint8_t seed[8];
    size_t seed_size;
} Old;
SVS_ENUM(Mode, HARD, EASY);
SVS_STRUCT(Old, SVS_FIELD(id), SVS_FIELD(lives, .initial = "9"), SVS_FIELD(name),
           SVS_FIELD_OF(mode, Mode), SVS_FIELD(speed), SVS_BYTES(seed, seed_size));

TEST(proto2_defaults_fill_a_struct_and_required_fields_must_be_there) {
    compiled_proto c = compile_proto(proto2_source, "Old");
    Old old;
    const svs_value out = SVS_AS(Old, &old);
    ASSERT_OK(svs_protobuf_read(WIRE("\x08\x02"), out, c.proto, nullptr, &test_error));
    assert_true(old.id == 2 && old.lives == -3 && old.mode == EASY && old.speed < -1e308);
    assert_string_equal(old.name, "héro");
    assert_int_equal(old.seed_size, 4);
    assert_memory_equal(old.seed, "\1\n\\\xFF", 4);
    ASSERT_FAILS(svs_protobuf_read(WIRE(""), out, c.proto, nullptr, &test_error), SVS_MISMATCH,
                 "required field Old.id");
    ASSERT_FAILS(svs_protobuf_read(WIRE("\x08\x02\x58\x01"), out, c.proto, nullptr, &test_error),
                 SVS_MISMATCH, "loose");
    free_proto(&c);
}

TEST(each_failed_allocation_is_reported_and_leaks_nothing) {
    compiled_proto c = compile_proto(source, "Player");
    svs_buffer bytes = protoc_encode(&c, full_player);
    svs_status status = SVS_NO_MEMORY;
    for (size_t fail_at = 1; status != SVS_OK; fail_at++) {
        test_allocator counter;
        const svs_read_options options = {.allocator = test_allocator_start(&counter, fail_at)};
        Player p = {};
        svs_buffer again = {.allocator = *options.allocator};
        status = svs_protobuf_read(span_of(bytes), SVS_AS(Player, &p), nullptr, &options, nullptr);
        if (status == SVS_OK) {
            status =
                svs_protobuf_write(SVS_AS(Player, &p), nullptr, &again, &numbered_only, nullptr);
        }
        assert_int_equal(status, counter.allocations < fail_at ? SVS_OK : SVS_NO_MEMORY);
        svs_free(SVS_AS(Player, &p), options.allocator);
        svs_buffer_free(&again);
        assert_int_equal(counter.live, 0);
    }
    svs_buffer_free(&bytes);
    free_proto(&c);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_struct_reads_and_writes_what_protoc_does_by_number_and_by_name),
        cmocka_unit_test(absent_fields_are_zero_and_only_unnumbered_ones_take_their_initial),
        cmocka_unit_test(the_last_scalar_oneof_member_and_map_entry_win),
        cmocka_unit_test(many_occurrences_of_a_message_merge_with_few_allocations),
        cmocka_unit_test(an_unknown_field_is_an_error_unless_a_subset_is_asked_for),
        cmocka_unit_test(a_value_that_does_not_fit_is_an_error_with_its_path),
        cmocka_unit_test(malformed_bytes_are_a_syntax_error),
        cmocka_unit_test(depth_is_limited_both_ways),
        cmocka_unit_test(a_description_that_protobuf_cannot_have_is_misuse),
        cmocka_unit_test(proto2_defaults_fill_a_struct_and_required_fields_must_be_there),
        cmocka_unit_test(each_failed_allocation_is_reported_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
