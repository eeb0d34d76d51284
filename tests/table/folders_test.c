// Which files of a folder become tables, and how options from several places add up.
#include "table/helpers.h"

/// Files in memory: a path, its contents, another path, and so on up to a null.
typedef struct archive {
    const char *const *files;
    int lent;
    svs_files callbacks;
} archive;

static svs_status read_entry(void *context, const char *path, svs_span *bytes,
                             [[maybe_unused]] svs_error *error) {
    archive *a = context;
    for (const char *const *file = a->files; *file; file += 2) {
        if (strcmp(*file, path) != 0) continue;
        if (!file[1]) return SVS_UNREACHABLE;
        *bytes = (svs_span){file[1], strlen(file[1])};
        a->lent++;
        return SVS_OK;
    }
    return SVS_ABSENT;
}

static void release_entry(void *context, [[maybe_unused]] svs_span bytes) {
    ((archive *)context)->lent--;
}

static svs_status list_entries(void *context, const char *folder,
                               void (*found)(void *list, const char *name), void *list,
                               [[maybe_unused]] svs_error *error) {
    for (const char *const *file = ((archive *)context)->files; *file; file += 2) {
        if (strncmp(*file, folder, strlen(folder)) == 0) found(list, strchr(*file, '/') + 1);
    }
    return SVS_OK;
}

static svs_tables *open_archive(archive *a, const char *const *files, svs_table_options defaults) {
    *a = (archive){files, .callbacks = {read_entry, release_entry, list_entries, .context = a}};
    defaults.files = &a->callbacks;
    return svs_tables_open(&(svs_tables_options){"game/", .overlays = (const char *[]){"mod"},
                                                 .overlay_count = 1, .defaults = defaults,
                                                 .jobs.no_threads = true},
                           &test_error);
}

static const char MANIFEST[] =
    "{\"defaults\": {\"comment\": \"#\"}, \"tables\": {"
    "\"loot\": {\"file\": \"drops.v2.csv\", \"key\": [\"monster\", \"slot\"], \"continuation\": "
    "true,"
    " \"separator\": \";\", \"decimal\": \",\", \"encoding\": \"utf-8\", \"dialect\": \"plain\","
    " \"names_row\": 1, \"data_row\": 3, \"most_rows\": 9, \"most_columns\": 9, \"columns\": {"
    "  \"items\": {\"type\": \"int[]\", \"row_of\": \"items\", \"none\": 0},"
    "  \"odds\": {\"type\": \"float\", \"initial\": 1, \"min\": 0, \"max\": 1}}},"
    "\"items\": {\"columns\": {\"name\": {\"unique\": true}}},"
    "\"rules\": {\"constants\": true},"
    "\"old\": {\"dialect\": \"starforce\"}}}";

static const char *const GAME[] = {
    "game/tables.json",
    MANIFEST,
    "game/drops.v2.csv",
    "monster;slot;items;odds\nWho;Where;What;\norc;1;1;0,5\n;;2;\norc;2;0;\n",
    "game/items.tsv",
    "id\tname\n1\tAxe\n#2\tOld\n2\tBow\n",
    "game/rules.csv",
    "name,value\nlives,3\n",
    "game/old.txt",
    "#\tOld\n#\tId\n#\tint\n\t4\n",
    "game/readme.txt",
    "Tables",
    "game/cover.png",
    "PNG",
    "game/~items.csv",
    "",
    "game/.items.csv",
    "",
    "mod/tables.json",
    "{\"defaults\": {\"comment\": \"1\"}}",
    "mod/drops.v2.csv",
    "monster;slot;items;_remove\n;;;\norc;1;2;no\nimp;1;1;0\n;;1;\nelf;1;;yes\n",
    "mod/items.csv",
    "id,weight,_remove\n1,7,false\n",
    nullptr,
};

static const char *const TABLES[][2] = {
    {"items", "[{'id':1,'name':'Axe','weight':7},{'id':2,'name':'Bow','weight':null}]"},
    {"loot", "[{'monster':'orc','slot':1,'items':[2],'odds':0.5},"
             "{'monster':'orc','slot':2,'items':[0],'odds':0.25},"
             "{'monster':'imp','slot':1,'items':[1,1],'odds':0.25}]"},
    {"old", "[{'Id':4}]"},
    {"rules", "[{'lives':3}]"},
};

static svs_status check_game(svs_tables *tables) {
    if (!tables) return test_error.status;
    const svs_column_rule rule = {"Odds", .initial = "0,25", .indexed = true};
    const svs_status status = svs_tables_define(
        tables, "loot", OPTIONS(.columns = &rule, .column_count = 1), &test_error);
    if (status != SVS_OK) return status;
    assert_int_equal(svs_tables_count(tables), 4);
    for (size_t i = 0; i < 4; i++) {
        assert_string_equal(svs_tables_name(tables, i), TABLES[i][0]);
        svs_table *table = svs_tables_get(tables, TABLES[i][0], &test_error);
        if (!table) return test_error.status;
        ASSERT_TABLE(table, TABLES[i][1]);
    }
    return svs_tables_reload(tables, &test_error);
}

TEST(the_manifest_the_game_and_a_mod_add_up_whichever_allocation_fails) {
    for (size_t fail_at = 1;; fail_at++) {
        test_allocator counter;
        archive a;
        svs_tables *tables = open_archive(
            &a, GAME, (svs_table_options){.allocator = test_allocator_start(&counter, fail_at)});
        const svs_status status = check_game(tables);
        svs_tables_close(tables);
        assert_int_equal(counter.live, 0);
        assert_int_equal(a.lent, 0);
        if (counter.allocations < fail_at) {
            ASSERT_OK(status);
            break;
        }
        if (status != SVS_OK) ASSERT_FAILS(status, SVS_NO_MEMORY, "memory");
    }
}

TEST(any_limit_on_bytes_gives_the_whole_overlaid_table_or_none) {
    archive a;
    svs_table *table = nullptr;
    for (uint64_t bytes = 1; !table; bytes += 16) {
        svs_tables *tables = open_archive(&a, GAME, (svs_table_options){});
        ASSERT_OK(svs_tables_define(tables, "items", OPTIONS(.limits.bytes = bytes), &test_error));
        table = svs_tables_get(tables, "items", &test_error);
        if (!table) ASSERT_FAILS(test_error.status, SVS_TOO_LARGE, "limits.bytes");
        svs_tables_close(tables);
    }
    ASSERT_TABLE(table, TABLES[0][1]);
}

TEST(a_file_is_found_by_its_name_but_not_outside_the_folder) {
    archive a;
    svs_tables *tables = open_archive(&a, GAME, (svs_table_options){});
    ASSERT_TABLE(svs_tables_get(tables, "rules.csv", &test_error), "[{'lives':3}]");
    static const char *const absent[] = {"../game/rules", "..\\game\\rules", "spells"};
    for (size_t i = 0; i < 3; i++) {
        assert_null(svs_tables_get(tables, absent[i], &test_error));
        ASSERT_FAILS(test_error.status, SVS_ABSENT, absent[i]);
    }
    svs_tables_close(tables);
}

TEST(a_folder_that_cannot_be_used_says_why) {
    static const struct {
        const char *files[7];
        svs_status status;
        const char *words;
    } cases[] = {
        {{"game/tables.json", "{\"tables\": 1"}, SVS_SYNTAX, "tables.json:1"},
        {{"game/tables.json", "{\"tabels\": {}}"}, SVS_MISMATCH, "tabels"},
        {{"mod/tables.json", "{\"tables\": {\"a\": {\"file\": \"../a.csv\"}}}"},
         SVS_MISMATCH,
         "outside the folder"},
        {{"game/a.csv", nullptr}, SVS_UNREACHABLE, "a.csv"},
        {{"game/a.xlsx", "PK\3\4"}, SVS_UNSUPPORTED, "savestone::xlsx"},
        {{"game/a.csv", "id,n\n1,1\n", "mod/a.csv", "n\n2\n"},
         SVS_MISMATCH,
         "has no column \"id\""},
        {{"game/a.csv", "id\n1\n2\n", "mod/a.csv", "id\n3\n"}, SVS_TOO_LARGE, "more than 2 rows"},
        {{"game/a.csv", "id\n1\n", "mod/a.csv", "id\n1\n1\n"}, SVS_MISMATCH, "already used"},
        {{"game/a.csv", "id\n1\n", "mod/a.csv", "id\n2\n", "game/tables.json",
          "{\"defaults\": {\"key\": \"code\"}}"},
         SVS_MISMATCH,
         "code"},
        {{"game/a.csv", "id\n1\n", "game/tables.json",
          "{\"defaults\": {\"columns\": {\"id\": {\"row_of\": \"b\"}}}}"},
         SVS_MISMATCH,
         "\"b\""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        archive a;
        svs_tables *tables = open_archive(&a, cases[i].files, (svs_table_options){.most_rows = 2});
        ASSERT_FAILS(tables ? svs_tables_check(tables, &test_error) : test_error.status,
                     cases[i].status, cases[i].words);
        svs_tables_close(tables);
        assert_int_equal(a.lent, 0);
    }
}

TEST(a_mod_appends_to_a_table_without_an_id) {
    archive a;
    svs_tables *tables =
        open_archive(&a, (const char *[]){"game/a.csv", "n\n1\n", "mod/a.csv", "n\n1\n", nullptr},
                     (svs_table_options){.key = "-"});
    ASSERT_TABLE(svs_tables_get(tables, "a", &test_error), "[{'n':1},{'n':1}]");
    svs_any id = {SVS_ANY_INT, .integer = 1};
    ASSERT_FAILS(svs_tables_resolve(tables, "a", &id, &id, &test_error), SVS_MISMATCH, "id");
    svs_tables_close(tables);
}

TEST(a_set_refuses_bad_arguments) {
    const svs_tables_options bad[] = {
        {"a", .pack = "b"},
        {.defaults.files = &(svs_files){}},
        {.overlay_count = 1},
        {.overlays = (const char *[]){nullptr}, .overlay_count = 1},
        {.defaults.type = &(svs_type){}},
    };
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        assert_null(svs_tables_open(&bad[i], &test_error));
        assert_int_equal(test_error.status, SVS_MISUSE);
    }
    archive a;
    svs_tables *tables = open_archive(&a, GAME, (svs_table_options){});
    svs_table_release(svs_tables_get(tables, "rules", &test_error));
    const svs_status results[] = {
        svs_tables_define(tables, "rules", OPTIONS(), nullptr),
        svs_tables_define(tables, "items", nullptr, nullptr),
        svs_tables_define(tables, "items", OPTIONS(.type = &(svs_type){}), nullptr),
        svs_tables_request(tables, nullptr, nullptr, nullptr, nullptr),
        svs_tables_reload(nullptr, nullptr),
        svs_tables_pack(tables, nullptr, nullptr),
        svs_tables_resolve(tables, "items", &(svs_any){}, nullptr, nullptr),
    };
    for (size_t i = 0; i < sizeof results / sizeof *results; i++)
        assert_int_equal(results[i], SVS_MISUSE);
    assert_null(svs_tables_get(tables, nullptr, nullptr));
    assert_null(svs_tables_name(tables, 4));
    assert_int_equal(svs_tables_count(nullptr) + svs_tables_poll(nullptr), 0);
    svs_tables_close(tables);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_manifest_the_game_and_a_mod_add_up_whichever_allocation_fails),
        cmocka_unit_test(any_limit_on_bytes_gives_the_whole_overlaid_table_or_none),
        cmocka_unit_test(a_file_is_found_by_its_name_but_not_outside_the_folder),
        cmocka_unit_test(a_folder_that_cannot_be_used_says_why),
        cmocka_unit_test(a_mod_appends_to_a_table_without_an_id),
        cmocka_unit_test(a_set_refuses_bad_arguments),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
