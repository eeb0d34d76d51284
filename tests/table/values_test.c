// Types, checks and queries.
#include "table/helpers.h"

#include <stdio.h>

typedef enum { COMMON, RARE } Rarity;
typedef struct {
    int32_t item, count;
} Stack;
typedef struct {
    int32_t id;
    char name[8];
    Rarity rarity;
    float max_speed, pos[2];
    int16_t *weapons;
    size_t weapon_count;
    Stack *drops;
    size_t drop_count;
} Monster;

SVS_ENUM(Rarity, COMMON, RARE);
SVS_STRUCT(Stack, SVS_FIELD(item), SVS_FIELD(count, .initial = "1", .min = "1"));
SVS_STRUCT(Monster, SVS_FIELD(id), SVS_FIELD(name), SVS_FIELD_OF(rarity, Rarity),
           SVS_FIELD(max_speed, .initial = "2.5"), SVS_FIELD(pos),
           SVS_LIST(weapons, weapon_count, int16_t), SVS_LIST(drops, drop_count, Stack));

TEST(every_way_to_write_lists_and_structs_gives_the_same_struct) {
    static const char *const files[] = {
        "id,name,rarity,Max Speed,pos,weapons,drops\n1,Orc,rare,,1|2,\"3,4\",7:2|8\n",
        "id,name,rarity,pos,weapons,drops\n1,Orc,RARE,\"(1,2)\",\"[3,4]\",\"((Item=7,Count=2),("
        "Item=8))\"\n",
        "id,name,rarity,pos,weapons,drops\n1,Orc,1,1;2,3;4,\"[{\"\"item\"\":7,\"\"count\"\":2},{"
        "\"\"item\"\":8}]\"\n",
        "id,name,rarity,pos.x,pos.y,weapon2,weapon1,weapon3,drops[0].item,drops[0].count,drops[1]."
        "item\n1,Orc,Rare,1,2,4,3,,7,2,8\n",
        "id,name,rarity,pos,pos,weapons,weapons,drops,drops,drops,drops\n1,Orc,Rare,1,2,3,4,7,2,8,"
        "\n",
        "id,name,rarity,pos,weapons,item,count\n1,Orc,Rare,1|2,3,7,2\n,,,,4,8,\n",
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        svs_table *table =
            parsed(files[i], OPTIONS(.type = SVS_TYPE(Monster), .continuation = i == 5));
        const Monster *orc = svs_table_row(table, svs_table_find(table, 1));
        assert_int_equal(orc->drops[1].item, 8);
        ASSERT_TABLE(
            table,
            "[{'id':1,'name':'Orc','rarity':'RARE','max_speed':2.5,'pos':[1.0,2.0],'weapons':[3,4],"
            "'drops':[{'item':7,'count':2},{'item':8,'count':1}]}]");
    }
}

TEST(all_faults_are_reported_and_can_be_located) {
    static const char csv[] =
        "id,name,rarity,drops,colour\n1,Far too long,epic,,\n2,,,7:0,\n1x,,,,\n";
    svs_report *report = svs_report_create(nullptr);
    svs_table *table =
        parsed(csv, OPTIONS(.type = SVS_TYPE(Monster), .report = report, .keep_faulty = true));
    svs_table *text = parsed(csv, OPTIONS(.text = true));
    char found[64] = "";
    size_t faults = 0;
    for (size_t i = 0; i < svs_report_count(report); i++) {
        const svs_note *note = svs_report_at(report, i);
        int32_t row, column;
        faults += note->kind == SVS_NOTE_FAULT;
        if (svs_table_locate(text, note, &row, &column))
            strcat(found, svs_table_place(text, row, column).cell);
    }
    assert_int_equal(faults, 5);
    assert_string_equal(found, "A4B2C2D3");
    assert_int_equal(svs_table_find(table, 2), 1);
    svs_table_release(table);
    svs_table_release(text);
    svs_report_destroy(report);
}

TEST(a_types_row_gives_types_and_checks) {
    const svs_table_options *typed = OPTIONS(.types_row = 2);
    ASSERT_PARSES("id,a,b,c,d,e\nstring,int?,bool,enum(low|high),list<float>,\"{n:int,s:string}"
                  "\"\n1,,YES,High,1|2,4:x\n",
                  typed,
                  "[{'id':'1','a':null,'b':true,'c':'high','d':[1.0,2.0],'e':{'n':4,'s':'x'}}]");
    ASSERT_FAILS(parse_status("id\nitn\n1\n", typed), SVS_MISMATCH, "\"itn\" is not a type");
    ASSERT_FAILS(parse_status("id\n\"int#range=[1,5]\"\n6\n", typed), SVS_MISMATCH,
                 "6 is above the maximum of 5");
    ASSERT_FAILS(parse_status("id,a\nint,int!\n1,\n", typed), SVS_MISMATCH,
                 "(B3): a value is required");
    ASSERT_FAILS(parse_status("id,a\nint,string#unique\n1,x\n2,\n3,\n4,x\n", typed), SVS_MISMATCH,
                 "(B6): \"x\" is already used on line 3");
    ASSERT_FAILS(parse_status("id,a\nint,date\n1,01/02/2024\n", typed), SVS_MISMATCH,
                 "starts with its year");
    svs_table *table = parsed("id,a\nint,date\n1,2024/2/29 1:00+01:00\n", typed);
    assert_int_equal(svs_table_time(table, 0, 1, 0), 1709164800);
    ASSERT_TABLE(table, "[{'id':1,'a':'2024-02-29'}]");
}

TEST(a_repeated_member_or_date_reads_alike_and_a_repeated_fault_is_one_each_time) {
    const svs_table_options *typed = OPTIONS(.types_row = 2);
    ASSERT_PARSES("id,a,b\nint,enum(x|y),date\n1,Y,2024/1/2\n2,x,2025-03-04\n3,Y,2024/1/2\n", typed,
                  "[{'id':1,'a':'y','b':'2024-01-02'},{'id':2,'a':'x','b':'2025-03-04'},"
                  "{'id':3,'a':'y','b':'2024-01-02'}]");
    ASSERT_FAILS(parse_status("id,a\nint,enum(x|y)\n1,z\n2,x\n3,z\n", typed), SVS_MISMATCH,
                 "(and 1 more fault)");
}

TEST(constants_become_one_row) {
    ASSERT_PARSES("name,value,note\ngold,1000,x\nchance,0.1,\nhost,a.b,\n",
                  OPTIONS(.constants = true), "[{'gold':1000,'chance':0.1,'host':'a.b'}]");
    ASSERT_FAILS(parse_status("name,value\nitem,1\ncount,x\n",
                              OPTIONS(.constants = true, .type = SVS_TYPE(Stack))),
                 SVS_MISMATCH, "column \"count\" (B3)");
}

TEST(unreal_and_godot_files_load_by_their_dialects) {
    ASSERT_PARSES("---,Xp\nL1,5\n", OPTIONS(.dialect = "unreal"), "[{'Name':'L1','Xp':5}]");
    svs_table *text =
        parsed("keys,en,pt,pt_BR,_note\nHI,a\\nb,Olá,,x\nN,1,,,\n", OPTIONS(.dialect = "godot"));
    assert_int_equal(svs_table_column_count(text), 4);
    assert_string_equal(svs_table_translate(text, "HI", "en", nullptr), "a\nb");
    assert_string_equal(svs_table_translate(text, "HI", "pt-BR", "en"), "Olá");
    assert_string_equal(svs_table_translate(text, "N", "pt", "en_GB"), "1");
    assert_string_equal(svs_table_translate(text, "BYE", "pt", "en"), "BYE");
    svs_table_release(text);
}

TEST(rows_are_found_by_any_kind_of_id) {
    svs_table *table = parsed("a,b,c\n1,x,5\n1,y,6\n9000000000,x,\n", OPTIONS(.key = "a, b"));
    assert_int_equal(svs_table_find_text(table, "1,y"), 1);
    assert_int_equal(svs_table_find_key(table, (svs_term[]){{.number = 9e9}, {.text = "x"}}, 2), 2);
    assert_int_equal(svs_table_find(table, 1), -1);
    assert_int_equal(svs_table_int(table, 2, 2, -7), -7);
    assert_int_equal(svs_table_int(table, -1, 99, -7), -7);
    svs_value value;
    ASSERT_FAILS(svs_table_get(table, "2,x", "c", &value, &test_error), SVS_ABSENT,
                 "no row has the id 2,x");
    ASSERT_FAILS(svs_table_get(table, "1,x", "d", &value, &test_error), SVS_ABSENT,
                 "no column \"d\"");
    ASSERT_OK(svs_table_get(table, "1,x", nullptr, &value, &test_error));
    svs_buffer json = {};
    ASSERT_OK(svs_json_write(value, nullptr, &json, &test_error));
    assert_string_equal(json.data, "{\"a\":1,\"b\":\"x\",\"c\":5}");
    svs_buffer_free(&json);
    svs_table_release(table);
}

TEST(queries_agree_with_a_plain_loop_with_and_without_an_index) {
    enum { ROWS = 200, PRICES = 20 };
    uint64_t seed = 1;
    int prices[ROWS];
    char csv[ROWS * 16] = "id,price\n";
    for (int row = 0; row < ROWS; row++) {
        prices[row] = (int)random_below(&seed, PRICES);
        snprintf(csv + strlen(csv), 16, "%d,%d\n", row * 100'003, prices[row]);
    }
    for (size_t indexed = 0; indexed < 2; indexed++) {
        svs_table *table =
            parsed(csv, OPTIONS(.columns = &(svs_column_rule){"price", .indexed = true},
                                .column_count = indexed));
        for (int row = 0; row < ROWS; row++)
            assert_int_equal(svs_table_find(table, row * 100'003), row);
        for (int round = 0; round < 200; round++) {
            const int low = (int)random_below(&seed, PRICES),
                      high = (int)random_below(&seed, PRICES);
            const svs_condition where[] = {{"price", SVS_AT_LEAST, {.number = low}},
                                           {"price", SVS_LESS, {.number = high}}};
            const svs_query query = {where, 2, "-price", .offset = round % 3};
            int32_t rows[ROWS], wanted[ROWS], count, total = 0;
            for (int price = high - 1; price >= low; price--) {
                for (int row = 0; row < ROWS; row++) {
                    if (prices[row] == price) wanted[total++] = row;
                }
            }
            total = total > query.offset ? total - query.offset : 0;
            ASSERT_OK(svs_table_select(table, &query, rows, round % 40, &count, &test_error));
            assert_int_equal(count, total < round % 40 ? total : round % 40);
            assert_memory_equal(rows, wanted + query.offset, (size_t)count * sizeof *rows);
            ASSERT_OK(svs_table_select(table, &query, nullptr, 0, &count, &test_error));
            assert_int_equal(count, total);
        }
        svs_table_release(table);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_to_write_lists_and_structs_gives_the_same_struct),
        cmocka_unit_test(all_faults_are_reported_and_can_be_located),
        cmocka_unit_test(a_types_row_gives_types_and_checks),
        cmocka_unit_test(
            a_repeated_member_or_date_reads_alike_and_a_repeated_fault_is_one_each_time),
        cmocka_unit_test(constants_become_one_row),
        cmocka_unit_test(unreal_and_godot_files_load_by_their_dialects),
        cmocka_unit_test(rows_are_found_by_any_kind_of_id),
        cmocka_unit_test(queries_agree_with_a_plain_loop_with_and_without_an_index),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
