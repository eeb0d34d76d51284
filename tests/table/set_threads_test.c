// Sets of tables: the cache, reloads, overlays and packs.
#include "table/helpers.h"

#include <stdio.h>
#include <time.h>

typedef struct calls {
    size_t tables, errors;
    const svs_table *last;
} calls;

static void count_call(void *context, [[maybe_unused]] const char *name, const svs_table *table,
                       const svs_error *error) {
    calls *seen = context;
    ++*(error ? &seen->errors : &seen->tables);
    seen->last = table;
}

static test_path game_folder(void) {
    const test_path folder = scratch_folder();
    write_text(&folder, "items.csv", "id,name,price,_was\n1,Sword,2.50,\n2,Bow,-0.25,8|9\n");
    write_text(&folder, "drops.csv", "monster,slot,item\norc,1,2\norc,2,0\n");
    write_text(&folder, "tables.json",
               "{\"tables\": {\"drops\": {\"key\": [\"monster\", \"slot\"], \"columns\": "
               "{\"item\": {\"row_of\": \"items\", \"none\": 0}}}}}");
    return folder;
}

static const char ITEMS[] = "[{'id':1,'name':'Sword','price':2.5,'_was':''},{'id':2,'name':'Bow','"
                            "price':-0.25,'_was':'8|9'}]";

TEST(a_second_request_comes_from_the_cache_and_still_calls_back) {
    for (int no_threads = 0; no_threads < 2; no_threads++) {
        const test_path folder = game_folder();
        svs_tables *tables = svs_tables_open(
            &(svs_tables_options){folder.text, .jobs.no_threads = no_threads}, &test_error);
        calls first = {}, second = {};
        ASSERT_OK(svs_tables_request(tables, "drops", count_call, &first, &test_error));
        assert_int_equal(first.tables, 0);
        svs_tables_wait(tables);
        assert_int_equal(remove(path_join(folder.text, "drops.csv").text), 0);
        ASSERT_OK(svs_tables_request(tables, "nothing", count_call, &second, &test_error));
        svs_tables_wait(tables);
        ASSERT_OK(svs_tables_request(tables, "drops", count_call, &second, &test_error));
        assert_int_equal(svs_tables_poll(tables), 0);
        assert_true(first.tables == 1 && second.tables == 1 && second.errors == 1 &&
                    first.last == second.last);
        svs_tables_close(tables);
    }
}

TEST(t10_a_bad_reload_keeps_the_old_table) {
    const test_path folder = game_folder();
    svs_tables *tables = svs_tables_open(&(svs_tables_options){.folder = folder.text}, &test_error);
    svs_table_release(svs_tables_get(tables, "drops", &test_error));
    svs_table *held = svs_tables_get(tables, "items", &test_error);
    static const char *const bad[][2] = {
        {"", "is empty"},
        {"id,name,price,_was\n", "half written"},
        {"id,name,price,_was\n1,Sword,3,\n2,B", "half written"},
        {"id,name\n1,\"Sw", "the quote"},
        {"id,name\n2,a\n2,b\n", "already used"},
        {"id,name\n1,Sword\n", "drops.csv:2: column \"item\" (C2): no row of items has the id 2"},
    };
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++) {
        write_text(&folder, "items.csv", bad[i][0]);
        assert_int_not_equal(svs_tables_reload(tables, &test_error), SVS_OK);
        ASSERT_CONTAINS(test_error.message, bad[i][1]);
        ASSERT_TABLE(svs_tables_get(tables, "items", &test_error), ITEMS);
    }
    write_text(&folder, "items.csv", "id\n2\n");
    ASSERT_OK(svs_tables_reload(tables, &test_error));
    ASSERT_TABLE(svs_tables_get(tables, "items", &test_error), "[{'id':2}]");
    svs_tables_close(tables);
    ASSERT_TABLE(held, ITEMS);
}

TEST(polling_notices_a_changed_file) {
    const test_path folder = game_folder();
    calls seen = {};
    svs_tables *tables =
        svs_tables_open(&(svs_tables_options){folder.text, .watch_milliseconds = 5,
                                              .reloaded = count_call, .context = &seen},
                        &test_error);
    svs_table_release(svs_tables_get(tables, "items", &test_error));
    write_text(&folder, "items.csv", "id\n3\n");
    for (int frame = 0; frame < 20'000 && !seen.tables; frame++) {
        svs_tables_poll(tables);
        nanosleep(&(struct timespec){.tv_nsec = 1'000'000}, nullptr);
    }
    ASSERT_TABLE(svs_tables_get(tables, "items", &test_error), "[{'id':3}]");
    svs_tables_close(tables);
}

static test_path mod_folder(void) {
    const test_path mod = scratch_folder();
    write_text(&mod, "items.csv", "ID;price;_remove\n1;;yes\n2;7,5;\n3;1;\n");
    return mod;
}

static const char MODDED[] =
    "[{'id':2,'name':'Bow','price':7.5,'_was':'8|9'},{'id':3,'name':'','price':1.0,'_was':''}]";

TEST(an_overlay_changes_adds_and_removes_rows) {
    const test_path folder = game_folder(), mod = mod_folder(),
                    absent = path_join(mod.text, "absent");
    svs_tables *tables = svs_tables_open(
        &(svs_tables_options){folder.text, .overlays = (const char *[]){absent.text, mod.text},
                              .overlay_count = 2},
        &test_error);
    svs_table *items = svs_tables_get(tables, "items", &test_error);
    ASSERT_CONTAINS(svs_table_place(items, 0, 1).file, folder.text);
    ASSERT_CONTAINS(svs_table_place(items, 0, 2).file, mod.text);
    ASSERT_TABLE(items, MODDED);
    static const int64_t ids[][2] = {{2, 2}, {9, 2}, {1, 0}};
    svs_any current;
    for (size_t i = 0; i < 3; i++) {
        ASSERT_OK(svs_tables_resolve(tables, "items", &(svs_any){SVS_ANY_INT, .integer = ids[i][0]},
                                     &current, &test_error));
        assert_int_equal(current.kind == SVS_ANY_INT ? current.integer : 0, ids[i][1]);
    }
    ASSERT_FAILS(svs_tables_resolve(tables, "spells", &current, &current, &test_error), SVS_ABSENT,
                 "no table \"spells\"");
    svs_tables_close(tables);
}

typedef struct {
    uint8_t id;
    char *price;
} Price;
SVS_STRUCT(Price, SVS_FIELD(id), SVS_FIELD(price));

static svs_status read_pack(void *context, const char *path, svs_span *bytes,
                            [[maybe_unused]] svs_error *error) {
    const svs_buffer *pack = context;
    *bytes = (svs_span){pack->data, pack->size};
    return strcmp(path, "game.pack") == 0 ? SVS_OK : SVS_ABSENT;
}

TEST(a_pack_loads_as_its_files_would_and_notices_damage) {
    const test_path folder = game_folder();
    svs_buffer pack = {};
    svs_tables *tables = svs_tables_open(&(svs_tables_options){.folder = folder.text}, &test_error);
    ASSERT_OK(svs_tables_pack(tables, &pack, &test_error));
    svs_tables_close(tables);
    const svs_tables_options options = {
        .pack = "game.pack", .defaults.files = &(svs_files){read_pack, .context = &pack}};
    tables = svs_tables_open(&options, &test_error);
    ASSERT_TABLE(svs_tables_get(tables, "items", &test_error), ITEMS);
    svs_table *drops = svs_tables_get(tables, "drops", &test_error);
    assert_int_equal(svs_table_find_text(drops, "orc,2"), 1);
    svs_table_release(drops);
    svs_tables_close(tables);
    tables = svs_tables_open(&options, &test_error);
    ASSERT_OK(svs_tables_define(tables, "items", OPTIONS(.type = SVS_TYPE(Price), .subset = true),
                                &test_error));
    ASSERT_TABLE(svs_tables_get(tables, "items", &test_error),
                 "[{'id':1,'price':'2.50'},{'id':2,'price':'-0.25'}]");
    svs_tables_close(tables);
    for (size_t i = 0; i < pack.size; i++) {
        pack.data[i] ^= 1;
        assert_null(svs_tables_open(&options, &test_error));
        assert_int_equal(test_error.status, SVS_DAMAGED);
        pack.data[i] ^= 1;
    }
    svs_buffer_free(&pack);
}

TEST(each_allocation_may_fail) {
    const test_path folder = game_folder(), mod = mod_folder();
    write_text(&folder, "levels.csv",
               "##var,id,*a,b:1,b:2\n##type,int,\"list,int\",,\n,1,\"2,3\",x,y\n,,4,,\n");
    svs_status status = SVS_NO_MEMORY;
    for (size_t fail_at = 1; status != SVS_OK; fail_at++) {
        test_allocator counter;
        const svs_allocator *allocator = test_allocator_start(&counter, fail_at);
        svs_buffer pack = {.allocator = *allocator};
        svs_tables *tables = svs_tables_open(
            &(svs_tables_options){folder.text, .overlays = (const char *[]){mod.text},
                                  .overlay_count = 1, .defaults.allocator = allocator},
            &test_error);
        status = tables ? svs_tables_pack(tables, &pack, &test_error) : test_error.status;
        if (status != SVS_OK) ASSERT_FAILS(status, SVS_NO_MEMORY, "memory");
        if (status == SVS_OK && counter.allocations >= fail_at) status = SVS_NO_MEMORY;
        if (status == SVS_OK) {
            counter.fail_at = 0;
            ASSERT_TABLE(svs_tables_get(tables, "items", &test_error), MODDED);
        }
        svs_buffer_free(&pack);
        svs_tables_close(tables);
        assert_int_equal(counter.live, 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_second_request_comes_from_the_cache_and_still_calls_back),
        cmocka_unit_test(t10_a_bad_reload_keeps_the_old_table),
        cmocka_unit_test(polling_notices_a_changed_file),
        cmocka_unit_test(an_overlay_changes_adds_and_removes_rows),
        cmocka_unit_test(a_pack_loads_as_its_files_would_and_notices_damage),
        cmocka_unit_test(each_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
