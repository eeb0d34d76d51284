#include "schema/match.h"
#include "support/test.h"

#include <savestone/describe.h>

typedef enum { KNIGHT, WIZARD, THIEF } OldJob;
typedef enum { MONK, MAGE, NEW_KNIGHT, ROGUE } Job;
typedef struct {
    int16_t count;
} OldStack;
typedef struct {
    int32_t count;
    bool worn;
} Stack;

typedef struct {
    char name[16];
    int32_t coins, karma;
    OldJob job;
    OldStack bag[4];
    float speed;
} Old;

typedef struct {
    char name[32], short_name[8];
    int64_t gold;
    int16_t karma;
    Job job;
    Stack *bag;
    int bag_count;
    double *speed;
} Today, Careless, Merged;

SVS_ENUM(OldJob, KNIGHT, WIZARD, THIEF);
SVS_ENUM(Job, MONK, SVS_MEMBER(MAGE, .was = "WIZARD"),
         SVS_MEMBER(NEW_KNIGHT, .was = "KNIGHT,THIEF"));
SVS_STRUCT(OldStack, SVS_FIELD(count));
SVS_STRUCT(Stack, SVS_FIELD(count), SVS_FIELD(worn, .initial = "true"));
SVS_STRUCT(Old, SVS_FIELD(name), SVS_FIELD(coins), SVS_FIELD(karma), SVS_FIELD_OF(job, OldJob),
           SVS_FIELD_OF(bag, OldStack), SVS_FIELD(speed));
SVS_STRUCT(Today, SVS_FIELD(gold, .was = "money, coins"), SVS_FIELD(name), SVS_REMOVED(karma),
           SVS_FIELD_OF(job, Job), SVS_LIST(bag, bag_count, Stack), SVS_OPTIONAL(speed, double));
typedef Job FewJobs;
SVS_ENUM(FewJobs, SVS_MEMBER(MAGE, .was = "WIZARD,KNIGHT"));
SVS_STRUCT(Careless, SVS_FIELD(short_name, .was = "name"), SVS_FIELD(gold), SVS_FIELD(karma),
           SVS_FIELD_OF(job, FewJobs), SVS_FIELD(bag_count, .was = "bag"), SVS_REMOVED(speed));
SVS_STRUCT(Merged, SVS_FIELD(gold, .was = "coins, karma"));

static void assert_noted(const svs_report *report, svs_note_kind kind, const char *words) {
    for (size_t i = 0; i < svs_report_count(report); i++) {
        const svs_note *note = svs_report_at(report, i);
        if (note->kind == kind && strstr(note->message, words)) return;
    }
    fail_msg("no such note: %s", words);
}

TEST(declared_and_widening_changes_are_safe) {
    svs_report *report = svs_report_create(nullptr);
    ASSERT_OK(svs_type_compare(SVS_TYPE(Old), SVS_TYPE(Today), "hero", report, &test_error));
    assert_noted(report, SVS_NOTE_SAFE_CHANGE, "hero.name: holds 31 instead of 15");
    assert_noted(report, SVS_NOTE_SAFE_CHANGE, "hero.gold: renamed from \"coins\"");
    assert_noted(report, SVS_NOTE_SAFE_CHANGE, "hero.gold: i32 becomes i64");
    assert_noted(report, SVS_NOTE_SAFE_CHANGE, "hero.karma: dropped");
    assert_noted(report, SVS_NOTE_SAFE_CHANGE, "hero.job.MONK: added");
    assert_noted(report, SVS_NOTE_SAFE_CHANGE, "hero.bag[].worn: added; old saves get true");
    assert_noted(report, SVS_NOTE_SAFE_CHANGE, "hero.speed: f32 becomes optional f64");
    svs_report_destroy(report);
}

TEST(every_change_that_could_refuse_a_save_is_listed) {
    svs_report *report = svs_report_create(nullptr);
    ASSERT_FAILS(svs_type_compare(SVS_TYPE(Old), SVS_TYPE(Careless), "hero", report, &test_error),
                 SVS_MISMATCH, "hero.short_name: holds 7 instead of 15");
    assert_noted(report, SVS_NOTE_FAULT, ".was = \"coins\"");
    assert_noted(report, SVS_NOTE_FAULT,
                 "hero.karma: i32 becomes i16, and numbers that do not fit");
    assert_noted(report, SVS_NOTE_FAULT, "FewJobs has no member \"THIEF\"");
    assert_noted(report, SVS_NOTE_FAULT, "array of OldStack becomes i32, and every value");
    svs_report_destroy(report);
    ASSERT_FAILS(svs_type_compare(SVS_TYPE(Old), SVS_TYPE(Merged), nullptr, nullptr, &test_error),
                 SVS_MISMATCH, "\"coins\" and \"karma\" would both load into \"gold\"");
}

TEST(a_number_widens_only_if_every_value_fits) {
    // A row for each stored kind, and a column for each of today's, from bool to f64.
    static const char *const expected[] = {
        "11111111111", "01111000011", "00111000011", "00011000001", "00001000000", "00111111111",
        "00011011111", "00001001101", "00000000100", "00000000011", "00000000001",
    };
    for (svs_kind stored = SVS_BOOL; stored <= SVS_F64; stored++) {
        for (svs_kind today = SVS_BOOL; today <= SVS_F64; today++) {
            assert_int_equal(svs__number_widens(stored, today),
                             expected[stored - SVS_BOOL][today - SVS_BOOL] == '1');
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declared_and_widening_changes_are_safe),
        cmocka_unit_test(every_change_that_could_refuse_a_save_is_listed),
        cmocka_unit_test(a_number_widens_only_if_every_value_fits),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
