// Copies, defaults, differences and the flat form, over every layout.
#include "schema/everything.h"
#include "value/sample.h"

#include <stdio.h>
#include <stdlib.h>

// A foreign container that notices being moved with memcpy, leaked or used unconstructed.
typedef struct Box {
    struct Box *self;
    void *bytes;
    size_t count;
} Box;

static void box_construct(void *box) { *(Box *)box = (Box){.self = box, .bytes = malloc(1)}; }

static Box *checked(const void *box) {
    assert_ptr_equal(((const Box *)box)->self, box);
    return (Box *)box;
}

static void box_destroy(void *box) { free(checked(box)->bytes); }
static size_t box_count(const void *box) { return checked(box)->count; }
static void *box_read(const void *box) { return checked(box)->bytes; }

static void box_move(void *to, void *from) {
    box_destroy(to);
    *checked(to) = (Box){to, checked(from)->bytes, box_count(from)};
    checked(from)->bytes = nullptr;
}

// The elements start as garbage, as a constructor might leave them.
static void *box_write(void *box, size_t count) {
    box_destroy(box);
    const size_t size = (count + 1) * sizeof(char *);
    *checked(box) = (Box){box, memset(malloc(size), 0xAB, size), count};
    return box_read(box);
}

static const svs_hooks box_hooks = {box_construct, box_destroy, box_move,  box_count,
                                    box_read,      nullptr,     box_write, nullptr};
typedef Box Label;
typedef Box Words;
static const svs_type svs_type_Label = {
    .kind = SVS_STRING, .layout = SVS_FOREIGN, .size = sizeof(Box), .hooks = &box_hooks};
static const svs_type svs_type_Words = {.kind = SVS_LIST,
                                        .layout = SVS_FOREIGN,
                                        .size = sizeof(Box),
                                        .hooks = &box_hooks,
                                        .element = SVS_TYPE(svs_string)};

typedef struct {
    Label title;
    Words words;
    Label *notes;
    size_t note_count;
    Label few[2];
    int few_count;
    Label *tags;
    float *weights;
    size_t tag_count;
} Book;
SVS_STRUCT(Book, SVS_FIELD_OF(title, Label), SVS_FIELD_OF(words, Words),
           SVS_LIST(notes, note_count, Label), SVS_LIST(few, few_count, Label),
           SVS_PARALLEL(marks, tag_count, (SVS_COLUMN(tags, Label), SVS_COLUMN(weights, float))));

static svs_status fill_book(const svs_allocator *allocator) {
    static const char json[] = "{\"title\":\"T\",\"words\":[\"a\",null],\"notes\":[\"n\"],\"few\":["
                               "\"f\"],\"marks\":[{\"tags\":\"t\",\"weights\":1.0}]}";
    const svs_read_options options = {.allocator = allocator, .replace = true};
    Book book = {};
    const svs_value value = SVS_AS(Book, &book);
    Box *const boxes[] = {&book.title, &book.words, &book.few[0], &book.few[1]};
    for (size_t i = 0; i < 4; i++) box_construct(boxes[i]);
    svs_status status = svs_json_read(span_of(json), value, &options, &test_error);
    if (status == SVS_OK) status = svs_copy(value, value, &options, &test_error);
    if (status == SVS_OK) {
        status = svs_json_set(value, "marks[0]", span_of("{\"tags\":\"t\",\"weights\":1}"),
                              &options, &test_error);
        assert_json(value, json);
    }
    svs_free(value, allocator);
    assert_true(book.title.count == 0 && !book.notes && !book.tags && book.tag_count == 0);
    for (size_t i = 0; i < 4; i++) box_destroy(boxes[i]);
    return status;
}

TEST(foreign_containers_are_only_touched_by_their_hooks) { fail_each_allocation(fill_book); }

TEST(each_parallel_list_in_an_array_is_its_own) {
    svs_value marks;
    Book books[2] = {};
    ASSERT_OK(svs_at(SVS_AS(Book, books), "marks", &marks, &test_error));
    const svs_type shelf = {
        .kind = SVS_ARRAY, .size = sizeof books, .limit = 2, .element = marks.type};
    const svs_value value = {.type = &shelf, .data = books};
    static const char json[] = "[[],[{\"tags\":\"t\",\"weights\":1.0}]]";
    ASSERT_OK(READ_JSON(json, value));
    assert_true(books[0].tag_count == 0 && books[1].tag_count == 1);
    assert_json(value, json);
    svs_free(value, nullptr);
}

// Through a document with another layout, an `any`, and the flat form.
static svs_status copy_around(const svs_allocator *allocator) {
    const svs_read_options options = {.allocator = allocator, .replace = true};
    Everything all;
    Everything twin = {};
    svs_any any = {};
    svs_buffer flat = {.allocator = *allocator};
    svs_document *document = nullptr;
    const svs_value copy = SVS_AS(Everything, &twin);
    ASSERT_OK(READ_JSON(everything_json, SVS_AS(Everything, &all)));
    svs_status status =
        svs_document_copy(SVS_AS(Everything, &all), &options, &document, &test_error);
    if (status == SVS_OK)
        status = svs_copy(svs_document_value(document), copy, &options, &test_error);
    if (status == SVS_OK) status = svs_copy(copy, SVS_AS(svs_any, &any), &options, &test_error);
    if (status == SVS_OK) status = svs_copy(SVS_AS(svs_any, &any), copy, &options, &test_error);
    if (status == SVS_OK) status = svs_flat_write(copy, nullptr, &flat, &test_error);
    if (status == SVS_OK) status = svs_flat_read(contents(flat), copy, &options, &test_error);
    if (status == SVS_OK) {
        assert_json(copy, everything_json);
        assert_true(svs_equal(copy, svs_document_value(document)));
        twin.pos[1] = 0; // It was -0.
        assert_false(svs_equal(copy, SVS_AS(Everything, &all)));
    }
    svs_free(SVS_AS(Everything, &all), nullptr);
    svs_free(copy, allocator);
    svs_free(SVS_AS(svs_any, &any), allocator);
    svs_buffer_free(&flat);
    svs_document_destroy(document);
    return status;
}

TEST(copies_are_equal_and_survive_each_failed_allocation) { fail_each_allocation(copy_around); }

typedef enum { THIEF = 1, WIZARD } OldJob;
typedef struct {
    int64_t coins;
    OldJob job;
    float *pos;
    size_t pos_count;
} Before;
typedef struct {
    float pos[3];
    Job job;
    int16_t gold;
    Stack hand;
} After;
typedef struct {
    int level;
} Faulty;
SVS_ENUM(OldJob, THIEF, WIZARD);
SVS_STRUCT(Before, SVS_FIELD(coins), SVS_FIELD_OF(job, OldJob), SVS_LIST(pos, pos_count, float));
SVS_STRUCT(After, SVS_FIELD(pos), SVS_FIELD_OF(job, Job), SVS_FIELD(gold, .was = "coins"),
           SVS_FIELD_OF(hand, Stack));
SVS_STRUCT(Faulty, SVS_FIELD(level, .initial = "one"));

TEST(a_copy_matches_by_name_and_refuses_what_does_not_fit) {
    Before before = {5, WIZARD, (float[]){1, 2}, 2};
    After after;
#define UPGRADE svs_copy(SVS_AS(Before, &before), SVS_AS(After, &after), nullptr, &test_error)
    ASSERT_OK(UPGRADE);
    assert_json(
        SVS_AS(After, &after),
        "{\"pos\":[1.0,2.0,0.0],\"job\":\"MAGE\",\"gold\":5,\"hand\":{\"item\":0,\"count\":1}}");
    before.pos = nullptr;
    ASSERT_FAILS(UPGRADE, SVS_MISUSE, "pos: its count is 2, but its pointer is null");
    before.job = THIEF;
    ASSERT_FAILS(UPGRADE, SVS_MISMATCH, "THIEF");
    before.coins = 40000;
    ASSERT_FAILS(UPGRADE, SVS_MISMATCH, "gold: 40000 does not fit i16");
    assert_int_equal(after.gold, 5);
}

TEST(a_default_is_always_a_valid_value) {
    Before before;
    ASSERT_OK(svs_default(SVS_AS(Before, &before), nullptr, &test_error));
    assert_json(SVS_AS(Before, &before), "{\"coins\":0,\"job\":\"THIEF\",\"pos\":[]}");
    ASSERT_FAILS(svs_default(SVS_AS(Faulty, &(Faulty){}), nullptr, &test_error), SVS_MISUSE,
                 "initial");
}

static svs_status list_change(void *context, const svs_change *change,
                              [[maybe_unused]] svs_error *error) {
    char *list = context;
    sprintf(list + strlen(list), "%s%s ",
            !change->before.type  ? "+"
            : !change->after.type ? "-"
                                  : "",
            change->path);
    return SVS_OK;
}

TEST(cycles_are_errors) {
    Node node = {.next = &node};
    Node copy;
    svs_any loop = {.kind = SVS_ANY_LIST, .list = {&loop, 1}};
    svs_buffer out = {};
    svs_document *document;
    const svs_value value = SVS_AS(Node, &node);
    ASSERT_FAILS(svs_copy(value, SVS_AS(Node, &copy), nullptr, &test_error), SVS_TOO_LARGE, "deep");
    ASSERT_FAILS(svs_json_write(value, nullptr, &out, &test_error), SVS_TOO_LARGE, "deep");
    ASSERT_FAILS(svs_flat_write(value, nullptr, &out, &test_error), SVS_TOO_LARGE, "deep");
    ASSERT_FAILS(svs_diff(value, value, nullptr, list_change, nullptr, nullptr, &test_error),
                 SVS_TOO_LARGE, "deep");
    ASSERT_FAILS(svs_document_infer(&loop, nullptr, &document, &test_error), SVS_TOO_LARGE, "deep");
    assert_false(svs_equal(value, value));
    svs_buffer_free(&out);
}

static void assert_changes(svs_value before, svs_value after, const char *wanted) {
    char list[500] = "";
    ASSERT_OK(svs_diff(before, after, "p", list_change, list, nullptr, &test_error));
    assert_string_equal(list, wanted);
}

TEST(diff_names_each_change_by_its_path) {
    Everything a;
    Everything b;
    ASSERT_OK(READ_JSON(everything_json, SVS_AS(Everything, &a)));
    ASSERT_OK(READ_JSON(everything_json, SVS_AS(Everything, &b)));
    assert_changes(SVS_AS(Everything, &a), SVS_AS(Everything, &b), "");
    b.job = WARRIOR;
    b.bag_count = 1;
    b.stock[0] = (Stack){-4, 6};
    b.stock[1] = (Stack){3, 1};
    b.has_timer = false;
    b.kind = POINT;
    assert_changes(SVS_AS(Everything, &a), SVS_AS(Everything, &b),
                   "p.job -p.bag[1] -p.stock[9] p.stock[-4].count +p.stock[3] p.timer p.shape ");
    b.kind = PATH;
    svs_any any;
    ASSERT_OK(READ_JSON("{\"a b\": 1, \"count\": 3, \"item\": 7.0}", SVS_AS(svs_any, &any)));
    assert_changes(SVS_AS(Stack, a.bag), SVS_AS(svs_any, &any), "p.item +p[\"a b\"] ");
    svs_free(SVS_AS(svs_any, &any), nullptr);
    svs_free(SVS_AS(Everything, &a), nullptr);
    svs_free(SVS_AS(Everything, &b), nullptr);
}

TEST(the_flat_form_is_as_documented) {
    static const char wanted[] = "\10\1\0\0\0"
                                 "\2\0\0\0k"
                                 "\10\1\0\0\0"
                                 "\1\0\0\0"
                                 "\1\1";
    svs_any any;
    svs_buffer flat = {};
    ASSERT_OK(READ_JSON("{\"k\": {\"k\": true}}", SVS_AS(svs_any, &any)));
    ASSERT_OK(svs_flat_write(SVS_AS(svs_any, &any), nullptr, &flat, &test_error));
    assert_int_equal(flat.size, sizeof wanted - 1);
    assert_memory_equal(flat.data, wanted, flat.size);
    svs_free(SVS_AS(svs_any, &any), nullptr);
    svs_buffer_free(&flat);
}

TEST(damaged_flat_bytes_are_refused_or_valid) {
    Everything all;
    svs_buffer flat = {};
    svs_buffer again = {};
    ASSERT_OK(READ_JSON(everything_json, SVS_AS(Everything, &all)));
    ASSERT_OK(svs_flat_write(SVS_AS(Everything, &all), nullptr, &flat, &test_error));
    svs_free(SVS_AS(Everything, &all), nullptr);
    for (size_t i = 0; i < flat.size; i++) {
        ASSERT_FAILS(
            svs_flat_read((svs_span){flat.data, i}, SVS_AS(Everything, &all), nullptr, &test_error),
            SVS_DAMAGED, "ends too early");
        flat.data[i] ^= 2;
        svs_document *document;
        if (svs_flat_import(contents(flat), SVS_TYPE(Everything), nullptr, &document, nullptr) ==
            SVS_OK) {
            ASSERT_OK(svs_flat_write(svs_document_value(document), nullptr, &again, &test_error));
            svs_document_destroy(document);
        }
        flat.data[i] ^= 2;
    }
    svs_buffer_free(&flat);
    svs_buffer_free(&again);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(foreign_containers_are_only_touched_by_their_hooks),
        cmocka_unit_test(each_parallel_list_in_an_array_is_its_own),
        cmocka_unit_test(copies_are_equal_and_survive_each_failed_allocation),
        cmocka_unit_test(a_copy_matches_by_name_and_refuses_what_does_not_fit),
        cmocka_unit_test(a_default_is_always_a_valid_value),
        cmocka_unit_test(cycles_are_errors),
        cmocka_unit_test(diff_names_each_change_by_its_path),
        cmocka_unit_test(the_flat_form_is_as_documented),
        cmocka_unit_test(damaged_flat_bytes_are_refused_or_valid),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
