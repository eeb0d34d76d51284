// Components whose memory is not a plain struct of the column's own type.
#include "fixture.h"

#include <stdio.h>

// A string that points into itself, as std::string does, and so breaks if it is moved by memcpy.
typedef struct Label {
    struct Label *self;
    char *text;
    size_t size;
} Label;

static Label *checked(const void *container) {
    Label *label = (Label *)container;
    assert_ptr_equal(label->self, label);
    return label;
}

static void construct_label(void *container) { *(Label *)container = (Label){.self = container}; }
static size_t label_size(const void *container) { return checked(container)->size; }
static void *read_label(const void *container) { return checked(container)->text; }

static void destroy_label(void *container) {
    free(checked(container)->text);
    *(Label *)container = (Label){};
}

static void move_label(void *to, void *from) {
    free(checked(to)->text);
    *(Label *)to = (Label){to, checked(from)->text, checked(from)->size};
    construct_label(from);
}

static void *write_label(void *container, size_t size) {
    free(checked(container)->text);
    *(Label *)container = (Label){container, calloc(size + 1, 1), size};
    return checked(container)->text;
}

static const svs_hooks label_hooks = {.construct = construct_label,
                                      .destroy = destroy_label,
                                      .move = move_label,
                                      .count = label_size,
                                      .read = read_label,
                                      .write = write_label};
static const svs_type label_type = {
    .kind = SVS_STRING, .layout = SVS_FOREIGN, .size = sizeof(Label), .hooks = &label_hooks};

// Every third object that is still there is destroyed, and as many again are added.
static void visit_signs(game *g, int count, int visits) {
    static Label labels[200];
    svs_object objects[200];
    svs_scene *town = enter(g, "town");
    for (int i = 0; i < count; i++) {
        char path[24];
        snprintf(path, sizeof path, "sign %d", i);
        construct_label(&labels[i]);
        const svs_registration sign = REGISTER(
            town, .path = path, WITH({.name = "label", .value = {&label_type, &labels[i], 0}}));
        objects[i] = sign.object;
        const bool known = visits > 0 && i < count / 2;
        assert_int_equal(sign.origin, !known ? SVS_FRESH : i % 3 ? SVS_RESTORED : SVS_DESTROYED);
        if (sign.origin == SVS_RESTORED) assert_string_equal(labels[i].text, path);
        if (sign.origin == SVS_FRESH)
            memcpy(write_label(&labels[i], strlen(path)), path, strlen(path) + 1);
    }
    game_save(g);
    for (int i = 0; i < count; i += 3) {
        if (objects[i]) ASSERT_OK(svs_object_destroy(town, objects[i], &test_error));
    }
    game_save(g);
    leave(town);
    for (int i = 0; i < count; i++) destroy_label(&labels[i]);
}

TEST(foreign_containers_survive_rows_that_grow_and_close_up) {
    game g = game_start();
    for (int visits = 0; visits < 3; visits++) {
        visit_signs(&g, 50 << visits, visits);
        game_restart(&g);
    }
    game_end(&g);
}

typedef struct {
    int32_t item;
    void *icon; // Not described.
    Mood mood;
} Gift;

typedef struct {
    Gift *gifts;
    int count, capacity;
} Sack;

SVS_STRUCT(Gift, SVS_FIELD(item), SVS_FIELD_OF(mood, Mood));
SVS_STRUCT(Sack, SVS_VECTOR(gifts, count, capacity, Gift));

#define SACK(sack) ((svs_component){.name = "sack", .value = SVS_AS(Sack, sack)})

TEST(a_list_comes_back_with_its_capacity_and_without_what_is_not_described) {
    game g = game_start();
    svs_scene *town = enter(&g, "town");
    Gift gifts[4] = {{1, &g, CALM}, {2, &g, ANGRY}};
    Sack sack = {gifts, 2, 4};
    const svs_object santa = REGISTER(town, .path = "santa", WITH(SACK(&sack))).object;
    game_save(&g);
    gifts[1].item = 3;
    ASSERT_OK(svs_object_unregister(town, santa, &test_error));

    REGISTER(town, .path = "santa", WITH(SACK(&sack)));
    assert_true(sack.gifts != gifts && sack.count == 2 && sack.capacity == 2);
    assert_true(sack.gifts[1].item == 3 && sack.gifts[1].mood == ANGRY && !sack.gifts[1].icon);
    leave(town);
    free(sack.gifts);
    game_end(&g);
}

TEST(a_list_that_is_not_sound_fails_the_save_and_keeps_its_earlier_state) {
    game g = game_start();
    svs_scene *town = enter(&g, "town");
    Gift gift = {.item = 1};
    Gift bad = gift;
    memcpy(&bad.mood, &(int){42}, sizeof bad.mood);
    Sack sack = {&gift, 1, 1};
    REGISTER(town, .path = "santa", WITH(SACK(&sack)));
    game_save(&g);
    const Sack unsound[] = {{nullptr, 1, 1}, {&gift, -1, 1}, {&bad, 1, 1}};
    for (size_t i = 0; i < 3; i++) {
        sack = unsound[i];
        assert_int_not_equal(svs_save(g.slot, nullptr, &test_error), SVS_OK);
        ASSERT_CONTAINS(test_error.message, "objects.santa.state.gifts");
    }
    assert_int_not_equal(svs_scene_close(town, &test_error), SVS_OK);
    game_save(&g);
    ASSERT_CONTAINS(entry_json(&g, "scene/sack/town"), "[{'item':1,'mood':'CALM'}]");
    game_end(&g);
}

TEST(one_type_may_be_laid_out_in_two_ways) {
    svs_schema *schema = svs_schema_create(nullptr);
    svs_field fields[2] = {SVS_TYPE(Gift)->fields[0], SVS_TYPE(Gift)->fields[1]};
    fields[0].offset = 4;
    fields[1].offset = 0;
    const svs_type turned = {
        .kind = SVS_STRUCT, .name = "Gift", .size = 8, .fields = fields, .field_count = 2};
    const svs_type *type = svs_schema_add(schema, &turned);
    ASSERT_OK(svs_schema_finish(schema, type, &test_error));

    game g = game_start();
    svs_scene *town = enter(&g, "town");
    Gift gift = {.item = 7, .mood = ANGRY};
    const svs_object first =
        REGISTER(town, .path = "gift", WITH({.name = "gift", .value = SVS_AS(Gift, &gift)})).object;
    ASSERT_OK(svs_object_unregister(town, first, &test_error));
    int32_t words[2] = {};
    REGISTER(town, .path = "gift", WITH({.name = "gift", .value = {type, words, 0}}));
    assert_true(words[0] == ANGRY && words[1] == 7);
    words[1] = 8;
    leave(town);
    ASSERT_CONTAINS(entry_json(&g, "scene/gift/town"), "{'item':8,'mood':'ANGRY'}");
    game_end(&g);
    svs_schema_destroy(schema);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(foreign_containers_survive_rows_that_grow_and_close_up),
        cmocka_unit_test(a_list_comes_back_with_its_capacity_and_without_what_is_not_described),
        cmocka_unit_test(a_list_that_is_not_sound_fails_the_save_and_keeps_its_earlier_state),
        cmocka_unit_test(one_type_may_be_laid_out_in_two_ways),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
