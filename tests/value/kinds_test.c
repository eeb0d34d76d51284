// Every kind of value, through every form and into every kind that it may become.
#include "value/sample.h"

#include <savestone/bytes.h>
#include <stdio.h>

#define OF(kind, element) "{'kind':'" kind "','element':" element "}"
#define UP_TO(limit, kind, element) "{'kind':'" kind "','limit':" #limit ",'element':" element "}"
#define MAP(key, element) "{'kind':'map','key':'" key "','element':'" element "'}"
#define NULLABLE "{'kind':'string','nullable':true}"

static const char DEFINITIONS[] =
    "'Job':{'kind':'enum','element':'i16','fields':[{'name':'MONK','tag':-1},{'name':'MAGE'}]},"
    "'Job2':{'kind':'enum','element':'u64','fields':[{'name':'MAGE','tag':7},{'name':'BARD'}]},"
    "'Marks':{'kind':'flags','element':'u16','fields':[{'name':'MAGE','tag':1},"
    "{'name':'MONK','tag':256}]},"
    "'Stack':{'kind':'struct','fields':[{'name':'item','type':'string'},"
    "{'name':'count','type':'i16'}]},"
    "'Stack2':{'kind':'struct','fields':[{'name':'count','type':'i64'},"
    "{'name':'item','type':'string'},{'name':'note','type':'string','initial':'\\'new\\''}]},"
    "'Rank':{'kind':'struct','fields':[{'name':'job','type':'Job'},{'name':'value','type':'bool'}]}"
    ","
    "'Shape':{'kind':'union','fields':[{'name':'DOT'},{'name':'BALL','type':'f32','tag':1}]},"
    "'Shape2':{'kind':'union','fields':[{'name':'BALL'},"
    "{'name':'DOT','type':'u8','tag':1,'initial':'3'}]}";

/// JSON is written here with apostrophes for quotes.
static svs_span json_of(const char *text) {
    static char json[2000];
    snprintf(json, sizeof json, "%s", text);
    for (char *quote = json; (quote = strchr(quote, '\''));) *quote = '"';
    return span_of(json);
}

static svs_schema *schema_of(const char *type) {
    char text[2000];
    snprintf(text, sizeof text, "{'type':%s,'definitions':{%s}}", type, DEFINITIONS);
    svs_schema *schema;
    ASSERT_OK(svs_schema_from_json(json_of(text), nullptr, &schema, &test_error));
    return schema;
}

/// A value with room for any of these types.
typedef struct sample {
    svs_schema *schema;
    svs_value value;
    uint64_t memory[16];
} sample;

static void start_sample(sample *s, const char *type, const char *json) {
    *s = (sample){.schema = schema_of(type)};
    s->value = (svs_value){.type = svs_schema_root(s->schema), .data = s->memory};
    if (json) ASSERT_OK(svs_json_read(json_of(json), s->value, nullptr, &test_error));
}

static void end_sample(sample *s) {
    svs_free(s->value, nullptr);
    svs_schema_destroy(s->schema);
}

typedef enum { SAFE, RISKY, REFUSED } outcome;

typedef struct change {
    const char *from, *json, *to;
    outcome outcome;
    const char *result; ///< JSON, or words of the refusal.
} change;

static const change CHANGES[] = {
    {"'bool'", "true", "'u16'", SAFE, "1"},
    {"'i16'", "-2", "'f64'", SAFE, "-2.0"},
    {"'u16'", "65535", "'u16'", SAFE, "65535"},
    {"'i8'", "-1", "'u64'", REFUSED, "-1"},
    {"'f32'", "3.0", "'i8'", RISKY, "3"},
    {"'f64'", "1e+300", "'f32'", REFUSED, "1e+300"},
    {"'u64'", "18446744073709551615", "'f64'", REFUSED, "18446744073709551615"},
    {"'string'", "'hi'", "'bytes'", SAFE, "'aGk='"},
    {"'bytes'", "'aGk='", "'string'", RISKY, "'hi'"},
    {"'string'", "'long'", "{'kind':'string','limit':3}", REFUSED, "3"},
    {"'string'", "'1'", "'i32'", REFUSED, "does not load as"},
    {"'bytes'", "'AQI='", OF("list", "'u8'"), SAFE, "[1,2]"},
    {"'bytes'", "''", OF("list", "'u8'"), SAFE, "[]"},
    {"'bytes'", "'AQI='", UP_TO(1, "list", "'u8'"), REFUSED, "1"},
    {UP_TO(2, "array", "'u8'"), "[1,2]", "'bytes'", SAFE, "'AQI='"},
    {OF("list", "'u8'"), "[]", "'bytes'", SAFE, "''"},
    {"'Job'", "'MONK'", "'string'", SAFE, "'MONK'"},
    {"'Job'", "'MONK'", "{'kind':'string','limit':4}", SAFE, "'MONK'"},
    {"'Job'", "'MONK'", "{'kind':'string','limit':3}", REFUSED, "3"},
    {"'string'", "'monk'", "'Job'", RISKY, "'MONK'"},
    {NULLABLE, "null", "'Job'", REFUSED, "Job"},
    {"'Job'", "'MAGE'", "'Job2'", RISKY, "'MAGE'"},
    {"'Job2'", "'BARD'", "'Job'", REFUSED, "no member \"BARD\""},
    {"'Job'", "'MONK'", "'Marks'", SAFE, "['MONK']"},
    {"'Marks'", "['MAGE','MONK']", "'any'", SAFE, "['MAGE','MONK']"},
    {OF("optional", "'i64'"), "5", "'i64'", RISKY, "5"},
    {OF("optional", "'i64'"), "null", "'i64'", REFUSED, "no longer optional"},
    {OF("optional", "'string'"), "null", "'string'", SAFE, "''"},
    {OF("optional", OF("list", "'bool'")), "null", OF("list", "'bool'"), SAFE, "[]"},
    {OF("optional", MAP("job", "Rank")), "null", MAP("job", "Rank"), SAFE, "{}"},
    {OF("optional", "'i32'"), "300", OF("optional", "'u8'"), REFUSED, "300"},
    {NULLABLE, "null", OF("optional", "'string'"), SAFE, "null"},
    {NULLABLE, "'a'", OF("optional", "'string'"), SAFE, "'a'"},
    {OF("list", "'bool'"), "[true,false]", UP_TO(3, "array", "'i64'"), RISKY, "[1,0,0]"},
    {UP_TO(2, "array", "'bool'"), "[true,false]", OF("list", "'f32'"), SAFE, "[1.0,0.0]"},
    {OF("list", "'Stack'"), "[{'item':'a','count':-1}]", MAP("item", "Stack2"), RISKY,
     "{'a':{'count':-1,'note':'new'}}"},
    {MAP("item", "Stack"), "{'a':{'count':1},'b':{'count':1}}", MAP("count", "Stack"), REFUSED,
     "1"},
    {"'Stack2'", "{'count':1,'item':'a','note':''}", "'Stack'", REFUSED, "no field \"note\""},
    {MAP("job", "Rank"), "{'MONK':true,'MAGE':false}", OF("list", "'Rank'"), SAFE,
     "[{'job':'MONK','value':true},{'job':'MAGE','value':false}]"},
    {"'Shape'", "'DOT'", "'Shape2'", RISKY, "{'DOT':3}"},
    {"'Shape'", "{'BALL':1.5}", "'Shape2'", REFUSED, "now holds nothing"},
    {"'Shape'", "{'BALL':1.5}", "'any'", SAFE, "{'BALL':1.5}"},
    {"'any'", "{'Item':'a','count':2}", "'Stack2'", RISKY, "{'count':2,'item':'a','note':'new'}"},
    {"'any'", "[{'a':18446744073709551615},{'a':null},1.5]", OF("optional", "'any'"), SAFE,
     "[{'a':18446744073709551615},{'a':null},1.5]"},
    {"'any'", "[1,2]", "'bytes'", RISKY, "'AQI='"},
    {"'any'", "{'r':1,'g':2}", UP_TO(2, "array", "'i16'"), RISKY, "[1,2]"},
    {"'any'", "{'a':{'item':'a','count':1}}", MAP("item", "Stack"), RISKY, "{'a':{'count':1}}"},
    {"'any'", "{'1':'a'}", MAP("count", "Stack"), RISKY, "{'1':{'item':'a'}}"},
    {"'any'", "' mage | monk '", "'Marks'", RISKY, "['MAGE','MONK']"},
    {"'any'", "' 0xFf '", "'u8'", RISKY, "255"},
    {"'any'", "'-inf'", "'f32'", RISKY, "-Infinity"},
    {"'any'", "[1,256]", "'bytes'", REFUSED, "256"},
    {"'any'", "{'x':1,'size':2}", UP_TO(2, "array", "'i16'"), REFUSED, "size"},
    {"'any'", "{'x':'far'}", UP_TO(2, "array", "'i16'"), REFUSED, "far"},
    {"'any'", "{'a':{'item':'b'}}", MAP("item", "Stack"), REFUSED, "key"},
    {"'any'", "{'a':1}", MAP("item", "Stack2"), REFUSED, "Stack2"},
    {"'any'", "[1]", "'Stack'", REFUSED, "Stack"},
    {"'any'", "['BARD']", "'Marks'", REFUSED, "BARD"},
    {"'any'", "'CUBE'", "'Shape'", REFUSED, "CUBE"},
    {"'any'", "{'DOT':1}", "'Shape'", REFUSED, "DOT"},
    {"'any'", "{'DOT':null,'BALL':1}", "'Shape'", REFUSED, "the name of a case"},
    {"'any'", "5", "'Shape'", REFUSED, "the name of a case"},
};
enum { CHANGE_COUNT = sizeof CHANGES / sizeof *CHANGES };

/// Fills `to` from `from`, by way of some other form.
typedef svs_status route(svs_value from, svs_value to, const svs_read_options *options);

static svs_status by_copy(svs_value from, svs_value to, const svs_read_options *options) {
    return svs_copy(from, to, options, &test_error);
}

static svs_status by_flat(svs_value from, svs_value to, const svs_read_options *options) {
    svs_buffer flat = {.allocator = *options->allocator};
    svs_status status = svs_flat_write(from, &options->limits, &flat, &test_error);
    if (status == SVS_OK) status = svs_flat_read(contents(flat), to, options, &test_error);
    svs_buffer_free(&flat);
    return status;
}

static svs_status by_json(svs_value from, svs_value to, const svs_read_options *options) {
    svs_buffer json = {.allocator = *options->allocator};
    svs_status status =
        svs_json_write(from, &(svs_json_options){.limits = options->limits}, &json, &test_error);
    if (status == SVS_OK) status = svs_json_read(contents(json), to, options, &test_error);
    svs_buffer_free(&json);
    return status;
}

static svs_status by_document(svs_value from, svs_value to, const svs_read_options *options) {
    svs_document *document;
    svs_status status = svs_document_copy(from, options, &document, &test_error);
    if (status != SVS_OK) return status;
    status = by_copy(svs_document_value(document), to, options);
    svs_document_destroy(document);
    return status;
}

static svs_status by_save(svs_value from, svs_value to, const svs_read_options *options) {
    svs_buffer bytes = {.allocator = *options->allocator};
    svs_status status = svs_to_bytes(from, nullptr, &bytes, &test_error);
    if (status == SVS_OK) status = svs_from_bytes(contents(bytes), to, options, &test_error);
    svs_buffer_free(&bytes);
    return status;
}

typedef enum { MEMORY, BYTES, ELEMENTS, DEPTH, SHORTAGES } shortage;

/// Gives the route a little more of one thing each time, until it ends as the change says.
static void travel(route *go, svs_value from, svs_value to, const change *c, shortage short_of) {
    for (uint32_t amount = 1;; amount++) {
        test_allocator counter;
        const svs_read_options options = {
            test_allocator_start(&counter, short_of == MEMORY ? amount : 0),
            .limits = {short_of == BYTES ? 1 + ((uint64_t)amount * amount / 2) : 0,
                       short_of == ELEMENTS ? amount : 0, .depth = short_of == DEPTH ? amount : 0}};
        const svs_status status = go(from, to, &options);
        const bool ran_out = status == (short_of == MEMORY ? SVS_NO_MEMORY : SVS_TOO_LARGE);
        if (!ran_out && c->outcome == REFUSED) {
            ASSERT_FAILS(status, SVS_MISMATCH, c->result);
        } else if (!ran_out) {
            ASSERT_OK(status);
            assert_json(to, json_of(c->result).data);
            svs_free(to, options.allocator);
        }
        assert_int_equal(counter.live, 0);
        if (!ran_out && (short_of != MEMORY || counter.allocations < amount)) return;
        assert_true(amount < 1000);
    }
}

static void travel_with_each_shortage(route *go, const change *c) {
    sample from, to;
    start_sample(&from, c->from, c->json);
    start_sample(&to, c->to, nullptr);
    for (shortage s = 0; s < SHORTAGES; s++) travel(go, from.value, to.value, c, s);
    end_sample(&from);
    end_sample(&to);
}

TEST(a_copy_and_a_load_convert_alike_or_fail_cleanly) {
    for (const change *c = CHANGES; c < CHANGES + CHANGE_COUNT; c++) {
        travel_with_each_shortage(by_copy, c);
        travel_with_each_shortage(by_save, c);
    }
}

TEST(each_form_gives_the_value_back_or_fails_cleanly) {
    for (const change *c = CHANGES; c < CHANGES + CHANGE_COUNT; c++) {
        const change none = {c->from, c->json, c->from, SAFE, c->json};
        travel_with_each_shortage(by_flat, &none);
        travel_with_each_shortage(by_json, &none);
        travel_with_each_shortage(by_document, &none);
    }
}

TEST(comparing_types_tells_which_changes_could_refuse_a_value) {
    for (const change *c = CHANGES; c < CHANGES + CHANGE_COUNT; c++) {
        svs_schema *from = schema_of(c->from), *to = schema_of(c->to);
        if (svs_type_compare(svs_schema_root(from), svs_schema_root(to), nullptr, nullptr,
                             nullptr) != (c->outcome == SAFE ? SVS_OK : SVS_MISMATCH)) {
            fail_msg("%s to %s", c->from, c->to);
        }
        svs_schema_destroy(from);
        svs_schema_destroy(to);
    }
}

TEST(flat_bytes_that_are_cut_short_are_damaged) {
    for (const change *c = CHANGES; c < CHANGES + CHANGE_COUNT; c++) {
        sample s;
        start_sample(&s, c->from, c->json);
        svs_buffer flat = {};
        ASSERT_OK(svs_flat_write(s.value, nullptr, &flat, &test_error));
        for (size_t size = 0; size < flat.size; size++)
            assert_int_equal(svs_flat_read((svs_span){flat.data, size}, s.value, nullptr, nullptr),
                             SVS_DAMAGED);
        assert_json(s.value, json_of(c->json).data);
        svs_buffer_free(&flat);
        end_sample(&s);
    }
}

enum { PATHS_ROOM = 100 };

static svs_status list_path(void *paths, const svs_change *part,
                            [[maybe_unused]] svs_error *error) {
    const char *mark = part->after.type ? "~" : "-";
    const size_t used = strlen(paths);
    snprintf((char *)paths + used, PATHS_ROOM - used, "%s%s", part->before.type ? mark : "+",
             part->path);
    return SVS_OK;
}

TEST(a_diff_lists_the_smallest_parts_whichever_allocation_fails) {
    static const char *const cases[][5] = {
        {MAP("item", "Stack"), "{'a':{'count':1},'b':{'count':2},'c':{}}", MAP("item", "Stack2"),
         "{'b':{'count':3},'d':{},'a':{'count':1}}",
         "+v['a'].note~v['b'].count+v['b'].note-v['c']+v['d']"},
        {MAP("job", "Rank"), "{'MONK':true}", MAP("job", "Rank"), "{'MAGE':true,'MONK':false}",
         "~v['MONK']+v['MAGE']"},
        {"'any'", "{'a\\\\':1,'b':[1,2]}", "'any'", "{'b':[1],'a\\\\':'1'}", "~v['a\\\\']-v.b[1]"},
        {"'Shape'", "'DOT'", "'Shape2'", "{'DOT':1}", "~v"},
        {"'Shape2'", "{'DOT':1}", "'Shape'", "{'BALL':1}", "~v"},
        {"'Shape2'", "{'DOT':1}", "'Shape'", "'DOT'", "~v"},
        {"'any'", "{'BALL':1.5}", "'Shape'", "{'BALL':2.5}", "~v.BALL"},
        {"'Job'", "'MAGE'", "'string'", "'MAGE'", ""},
        {NULLABLE, "null", NULLABLE, "''", "~v"},
        {NULLABLE, "''", NULLABLE, "null", "~v"},
        {OF("list", "'i16'"), "[1]", "'Stack'", "{}", "~v"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        sample before, after;
        start_sample(&before, cases[i][0], cases[i][1]);
        start_sample(&after, cases[i][2], cases[i][3]);
        assert_false(svs_equal(before.value, after.value));
        svs_status status = SVS_NO_MEMORY;
        for (size_t fail_at = 1; status == SVS_NO_MEMORY; fail_at++) {
            test_allocator counter;
            char paths[PATHS_ROOM] = "";
            const svs_read_options options = {.allocator = test_allocator_start(&counter, fail_at)};
            status =
                svs_diff(before.value, after.value, "v", list_path, paths, &options, &test_error);
            assert_int_equal(counter.live, 0);
            if (status == SVS_OK) assert_string_equal(paths, json_of(cases[i][4]).data);
        }
        ASSERT_OK(status);
        end_sample(&before);
        end_sample(&after);
    }
}

TEST(a_malformed_path_is_told_from_an_absent_part) {
    sample s;
    start_sample(&s, "'any'", "{'a':[null],'bb':1}");
    static const char *const malformed[] = {"a[0]b", "a.",     "a[]",   "a[0",
                                            "[\"a",  "[\"a\"", "[\"a\\"};
    static const char *const absent[] = {
        "a[1]", "a[x]", "a[\"0\"]", "a[0].b", "b", "bbb", "a[99999999999999999999]"};
    svs_value part;
    for (size_t i = 0; i < sizeof malformed / sizeof *malformed; i++)
        assert_int_equal(svs_at(s.value, malformed[i], &part, nullptr), SVS_SYNTAX);
    for (size_t i = 0; i < sizeof absent / sizeof *absent; i++)
        assert_int_equal(svs_at(s.value, absent[i], &part, nullptr), SVS_ABSENT);
    end_sample(&s);
}

TEST(a_malformed_schema_says_what_is_wrong_and_where) {
#define DEFINED(definition) "{'type':'A','definitions':{'A':" definition "}}"
    static const char *const cases[][2] = {
        {"{}", "it has no \"type\""},
        {"{'type':{'kind':'tuple'}}", "type: needs a known \"kind\""},
        {"{'type':{'kind':'struct'}}", "belongs in \"definitions\""},
        {"{'type':{'kind':'list','fields':[]}}", "belongs in \"definitions\""},
        {"{'type':'i8','definitions':[]}", "definitions: must be an object"},
        {DEFINED("{}"), "definitions.A: needs a known \"kind\""},
        {DEFINED("{'kind':'list'}"), "must be a struct, a union, an enum or flags"},
        {DEFINED("{'kind':'struct'},'A':{'kind':'struct'}"), "twice"},
        {DEFINED("{'kind':'struct'}"), "needs an array of \"fields\""},
        {DEFINED("{'kind':'enum','element':'int'}"), "\"int\" is neither"},
        {DEFINED("{'kind':'struct','fields':[{}]}"), "fields[0]: needs a \"name\""},
        {DEFINED("{'kind':'struct','fields':[{'nmae':'a'}]}"), "nmae"},
        {DEFINED("{'kind':'struct','fields':[{'name':'a','type':'B'}]}"), "\"B\" is neither"},
    };
    svs_schema *schema;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ASSERT_FAILS(svs_schema_from_json(json_of(cases[i][0]), nullptr, &schema, &test_error),
                     SVS_MISMATCH, cases[i][1]);
        assert_null(schema);
    }
    ASSERT_FAILS(svs_schema_from_dump(json_of("{}"), nullptr, nullptr, &schema, &test_error),
                 SVS_MISMATCH, "no object \"entries\"");
    ASSERT_FAILS(svs_schema_from_dump(json_of("{'entries':{'a':'B'}}"), nullptr, nullptr, &schema,
                                      &test_error),
                 SVS_MISMATCH, "entries.a: \"B\" is neither");
}

TEST(any_limit_gives_the_whole_schema_or_none) {
    svs_schema *original = schema_of(MAP("job", "Rank"));
    svs_buffer whole = {}, text = {};
    ASSERT_OK(svs_schema_to_json(svs_schema_root(original), nullptr, &whole, &test_error));
    svs_json_options writing = {.limits.bytes = 1};
    while (svs_schema_to_json(svs_schema_root(original), &writing, &text, &test_error) != SVS_OK) {
        assert_int_equal(test_error.status, SVS_TOO_LARGE);
        writing.limits.bytes += 16;
    }
    assert_string_equal(text.data, whole.data);
    svs_schema *copy;
    svs_read_options reading = {.limits.bytes = 1};
    while (svs_schema_from_json(contents(whole), &reading, &copy, &test_error) != SVS_OK) {
        assert_int_equal(test_error.status, SVS_TOO_LARGE);
        reading.limits.bytes += 16;
    }
    ASSERT_OK(svs_schema_to_json(svs_schema_root(copy), nullptr, &text, &test_error));
    assert_string_equal(text.data, whole.data);
    svs_schema_destroy(copy);
    svs_schema_destroy(original);
    svs_buffer_free(&whole);
    svs_buffer_free(&text);
}

TEST(a_missing_argument_is_a_misuse) {
    const svs_value none = {}, some = {.type = svs_basic_type(SVS_I32), .data = &(int32_t){}};
    const svs_entry_type entries[] = {
        {"a", some.type}, {"a", some.type}, {"", some.type}, {nullptr, some.type}, {"b", nullptr}};
    svs_buffer out = {};
    svs_value part;
    const svs_status results[] = {
        svs_copy(none, some, nullptr, nullptr),
        svs_at(none, "", &part, nullptr),
        svs_at(some, nullptr, &part, nullptr),
        svs_at(some, "", nullptr, nullptr),
        svs_diff(none, some, "", list_path, nullptr, nullptr, nullptr),
        svs_diff(some, none, "", list_path, nullptr, nullptr, nullptr),
        svs_diff(some, some, "", nullptr, nullptr, nullptr, nullptr),
        svs_flat_write(none, nullptr, &out, nullptr),
        svs_flat_write(some, nullptr, nullptr, nullptr),
        svs_type_compare(nullptr, some.type, "", nullptr, nullptr),
        svs_type_compare(some.type, nullptr, "", nullptr, nullptr),
        svs_schema_to_json(nullptr, nullptr, &out, nullptr),
        svs_schema_from_json(span_of("{}"), nullptr, nullptr, nullptr),
        svs_schema_dump(1, entries, 1, nullptr, nullptr),
        svs_schema_dump(1, nullptr, 1, &out, nullptr),
        svs_schema_dump(1, entries, 2, &out, nullptr),
        svs_schema_dump(1, entries + 2, 1, &out, nullptr),
        svs_schema_dump(1, entries + 3, 1, &out, nullptr),
        svs_schema_dump(1, entries + 4, 1, &out, nullptr),
    };
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        assert_int_equal(results[i], SVS_MISUSE);
    assert_false(svs_equal(none, some) || svs_equal(some, none));
    svs_buffer_free(&out);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_and_a_load_convert_alike_or_fail_cleanly),
        cmocka_unit_test(each_form_gives_the_value_back_or_fails_cleanly),
        cmocka_unit_test(comparing_types_tells_which_changes_could_refuse_a_value),
        cmocka_unit_test(flat_bytes_that_are_cut_short_are_damaged),
        cmocka_unit_test(a_diff_lists_the_smallest_parts_whichever_allocation_fails),
        cmocka_unit_test(a_malformed_path_is_told_from_an_absent_part),
        cmocka_unit_test(a_malformed_schema_says_what_is_wrong_and_where),
        cmocka_unit_test(any_limit_gives_the_whole_schema_or_none),
        cmocka_unit_test(a_missing_argument_is_a_misuse),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
