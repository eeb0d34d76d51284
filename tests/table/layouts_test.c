// Each way to lay out a table gives the same rows from a file and from a pack, and a clean failure
// wherever memory or the load's allowance runs out.
#include "table/helpers.h"

typedef struct {
    int32_t item, count;
} Stack;
typedef struct {
    int32_t *ids;
    size_t id_count;
    char *boss;
} Wave;
typedef struct {
    int32_t id;
    Wave *waves;
    size_t wave_count;
} Level;
typedef struct {
    int32_t id;
    int64_t big;
    double real;
    float small, *boost;
    int16_t rank;
    bool ranked;
} Numbers;
typedef struct {
    int32_t id;
    uint8_t tint[4];
    Stack *prize, cost;
    char *title;
} Quest;
typedef struct {
    int32_t id, kind;
    Stack gift, *stock;
    size_t stock_count;
    int64_t opens;
} Shop;
enum { NOTHING, GIFT };

SVS_STRUCT(Stack, SVS_FIELD(item), SVS_FIELD(count, .initial = "1", .min = "1"), SVS_REMOVED(odds));
SVS_STRUCT(Wave, SVS_LIST(ids, id_count, int32_t), SVS_FIELD(boss));
SVS_STRUCT(Level, SVS_FIELD(id), SVS_LIST(waves, wave_count, Wave));
SVS_STRUCT(Numbers, SVS_FIELD(id), SVS_FIELD(big), SVS_FIELD(real), SVS_FIELD(small),
           SVS_OPTIONAL(boost, float), SVS_OPTIONAL_IF(rank, ranked, int16_t));
SVS_STRUCT(Quest, SVS_FIELD(id), SVS_FIELD(tint), SVS_OPTIONAL(prize, Stack),
           SVS_FIELD_OF(cost, Stack), SVS_FIELD(title, .initial = "\"Errand\""),
           SVS_REMOVED(giver));
SVS_STRUCT(Shop, SVS_FIELD(id),
           SVS_UNION(bonus, kind,
                     (SVS_EMPTY_CASE(NOTHING), SVS_CASE(GIFT, SVS_FIELD_OF(gift, Stack)))),
           SVS_MAP(stock, stock_count, Stack, item), SVS_FIELD(opens));

#define RULES(...)                                                                                 \
    .columns = (const svs_column_rule[]){__VA_ARGS__},                                             \
    .column_count = sizeof((const svs_column_rule[]){__VA_ARGS__}) / sizeof(svs_column_rule)

typedef struct layout {
    const char *csv, *json;
    svs_table_options options;
} layout;

static const layout LAYOUTS[] = {
    {"id,a,b,c,d\n1,5,5,9007199254740993,7\n2,9000000000,0.30000000000000004,0.5,\n3,,-1,1,x\n",
     "[{'id':1,'a':5,'b':5.0,'c':'9007199254740993','d':'7'},"
     "{'id':2,'a':9000000000,'b':0.30000000000000004,'c':'0.5','d':''},"
     "{'id':3,'a':null,'b':-1.0,'c':'1','d':'x'}]",
     {}},
    {"id,a,b,c\n-1,1.5e3,true,9000000000\n2,-2E-2,,0.5\n",
     "[{'id':-1,'a':1500.0,'b':true,'c':9000000000.0},{'id':2,'a':-0.02,'b':null,'c':0.5}]",
     {}},
    {"id;a;b\nint;double;double\n1;1.234.567,5;1,500\n2;-0,25;1,5e2\n",
     "[{'id':1,'a':1234567.5,'b':1.5},{'id':2,'a':-0.25,'b':150.0}]",
     {.types_row = 2}},
    {"id;a;b\n1;1,5|2,5;1.000\n",
     "[{'id':1,'a':[1.5,2.5],'b':1000}]",
     {.decimal = ',', .separator = ';', RULES({"a", .type = "float[]"})}},
    {"id,big,real,small,boost,rank\n1,2,3,4,1.5,6\n2,7,8,9,,\n",
     "[{'id':1,'big':2,'real':3.0,'small':4.0,'boost':1.5,'rank':6},"
     "{'id':2,'big':7,'real':8.0,'small':9.0,'boost':null,'rank':null}]",
     {.type = SVS_TYPE(Numbers)}},
    {"id,big,real,small,boost\n1,9000000000,0.5,9000000000,2\n2,,,,\n",
     "[{'id':1,'big':9000000000,'real':0.5,'small':9000000000.0,'boost':2.0,'rank':3},"
     "{'id':2,'big':-1,'real':2.5,'small':1.0,'boost':null,'rank':3}]",
     {.type = SVS_TYPE(Numbers),
      RULES({"big", .initial = "-1"}, {"real", .initial = "2.5", .min = "0", .max = "3"},
            {"small", .initial = "1"}, {"rank", .initial = "3"})}},
    {"id,tint.r,tint.g,tint.b,prize.item,prize.odds,cost.item,cost.count,title,giver\n"
     "1,1,2,3,7,9,8,2,Hunt,Bo\n2,,,,,,,,,\n",
     "[{'id':1,'tint':[1,2,3,0],'prize':{'item':7,'count':1},'cost':{'item':8,'count':2},"
     "'title':'Hunt'},"
     "{'id':2,'tint':[0,0,0,0],'prize':null,'cost':{'item':0,'count':1},'title':'Errand'}]",
     {.type = SVS_TYPE(Quest)}},
    {"id,tint,prize,cost.item,cost.note,extra\n1,1|2,null,8,x,y\n",
     "[{'id':1,'tint':[1,2,0,0],'prize':null,'cost':{'item':8,'count':1},'title':'Errand'}]",
     {.type = SVS_TYPE(Quest), .subset = true}},
    {"id,bonus,stock,opens\n1,NOTHING,\"7:2,8:3\",1970-01-02\n"
     "2,\"{\"\"GIFT\"\":{\"\"item\"\":4}}\",\"{\"\"5\"\":{\"\"count\"\":6}}\",1970-01-01 0:01\n",
     "[{'id':1,'bonus':'NOTHING','stock':{'7':{'count':2},'8':{'count':3}},'opens':86400},"
     "{'id':2,'bonus':{'GIFT':{'item':4,'count':1}},'stock':{'5':{'count':6}},'opens':60}]",
     {.type = SVS_TYPE(Shop), RULES({"opens", .type = "date"})}},
    {"Id,Waves,\n,Ids,Boss\n1,,\n,1,Orc\n,2,\n,3,Imp\n$ resting,,\n2,,\n",
     "[{'id':1,'waves':[{'ids':[1,2],'boss':'Orc'},{'ids':[3],'boss':'Imp'}]},{'id':2,'waves':[]}]",
     {.type = SVS_TYPE(Level), .dialect = "bakingsheet", .data_row = 3}},
    {"id,lines,odds\n1,\"Hi, you\",1\n,Bye,\n,,3\n2,Yes,\n,,\n",
     "[{'id':1,'lines':['Hi, you','Bye'],'odds':[1,null,3]},{'id':2,'lines':['Yes'],'odds':[]}]",
     {.continuation = true, RULES({"lines", .type = "string[]"}, {"odds", .type = "int?[]"})}},
    {"##,Items\n##var,id,*pairs,,tags#sep=;,#note\n##var,,0,1,,\n"
     "##type,int#index=a,\"list,list,int\",,\"(list#sep=;),(int#ref=x)\",\n"
     ",1,1,2,3;4,x\n,,5,6,,\n##,2,,,,\n",
     "[{'id':1,'pairs':[[1,2],[5,6]],'tags':[3,4]}]",
     {}},
    {"#\tItems\t\t\n#\tId\t\tName\n#\tint\t\tstring\n\t1\tnote\tSword\n#\t2\t\t\n",
     "[{'Id':1,'Name':'Sword'}]",
     {}},
    {"id,tag,tag,tag\n1,a,,c\n2,,,\n",
     "[{'id':1,'tag':['a','','c']},{'id':2,'tag':[]}]",
     {.dialect = "tabtoy"}},
    {"id,slot1,slot2,slot3\n1,1,,7\n",
     "[{'id':1,'slots':[1,null,7]}]",
     {RULES({"slots", .type = "int?[]", .min = "1", .max = "9", .row_of = "items", .none = "7"},
            {"id", .indexed = true}),
      .key = "id"}},
    {"id,a,b,c,d\n"
     "string,\"flags(x,y,z=16)\",enum(lo=-1|mid|hi=5)?,\"u8#range=[,9]&required\",json\n"
     "k,x|z,mid,0x9,\"{\"\"n\"\":[1]}\"\n",
     "[{'id':'k','a':['x','z'],'b':'mid','c':9,'d':{'n':[1]}}]",
     {.types_row = 2}},
    {"id,a,b,c,d\nint,string[],json[],\"{n:int,s:string?}[]\",int[][]\n"
     "1,\"\"\"a|b\"\"|\"\"c\\nd\"\"\",\"\"\"1\"\"|1\",\"n:1,s:x\",\"1,2\"\n"
     "2,[],(),\"1:a,2\",\"[1],[2]\"\n",
     "[{'id':1,'a':['a|b','c\\nd'],'b':['1',1],'c':[{'n':1,'s':'x'}],'d':[[1,2]]},"
     "{'id':2,'a':[],'b':[],'c':[{'n':1,'s':'a'},{'n':2,'s':null}],'d':[[1],[2]]}]",
     {.types_row = 2}},
    {"id,next\nstring,string#ref=items#none=end\na,b\nb,end\nc,\n",
     "[{'id':'a','next':'b'},{'id':'b','next':'end'},{'id':'c','next':''}]",
     {.types_row = 2}},
    {"name,type,amount\ngold,long,5\nodds,float[],1|2\n",
     "[{'gold':5,'odds':[1.0,2.0]}]",
     {.constants = true}},
    {"int,bool\nid,on\nThe id,Whether it is on\n1,yes\n",
     "[{'id':1,'on':true}]",
     {.types_row = 1, .data_row = 4}},
    {"Items,v2\n\n,id,name,x,y\n0,7,Axe,1,2\n", "[{'_row':0,'id':7,'name':'Axe','x':1,'y':2}]", {}},
    {",en\nHI,a\\tb\\qc\\\n", "[{'id':'HI','en':'a\\tb\\\\qc\\\\'}]", {.dialect = "godot"}},
    {"a,b\n1,007\n1,\n", "[{'a':'1','b':'007'},{'a':'1','b':''}]", {.text = true}},
    {"a,b\n1,2\n1,2\n", "[{'a':1,'b':2},{'a':1,'b':2}]", {.key = "-"}},
};
enum { LAYOUT_COUNT = sizeof LAYOUTS / sizeof *LAYOUTS };

TEST(each_layout_gives_its_rows) {
    for (const layout *l = LAYOUTS; l < LAYOUTS + LAYOUT_COUNT; l++)
        ASSERT_PARSES(l->csv, &l->options, l->json);
}

static svs_table *from_file(const layout *l, const svs_table_options *options) {
    return svs_table_parse(l->csv, strlen(l->csv), "items.csv", options, &test_error);
}

typedef svs_table *loader(const layout *l, const svs_table_options *options);

static void run_out_of_memory(const layout *l, loader *load) {
    for (size_t fail_at = 1;; fail_at++) {
        test_allocator counter;
        svs_table_options options = l->options;
        options.allocator = test_allocator_start(&counter, fail_at);
        svs_table *table = load(l, &options);
        if (table) {
            ASSERT_TABLE(table, l->json);
        } else {
            ASSERT_FAILS(test_error.status, SVS_NO_MEMORY, "memory");
        }
        assert_int_equal(counter.live, 0);
        if (table && counter.allocations < fail_at) return;
    }
}

static void run_out_of_allowance(const layout *l, loader *load) {
    svs_table_options options = l->options;
    svs_table *table;
    for (options.limits.bytes = 1; !(table = load(l, &options)); options.limits.bytes += 8)
        ASSERT_FAILS(test_error.status, SVS_TOO_LARGE, "limits.bytes");
    ASSERT_TABLE(table, l->json);
}

TEST(each_allocation_of_each_layout_may_fail) {
    for (const layout *l = LAYOUTS; l < LAYOUTS + LAYOUT_COUNT; l++)
        run_out_of_memory(l, from_file);
}

TEST(any_limit_on_bytes_gives_the_whole_table_or_none) {
    for (const layout *l = LAYOUTS; l < LAYOUTS + LAYOUT_COUNT; l++)
        run_out_of_allowance(l, from_file);
}

static svs_buffer pack;

static svs_status read_only_file(void *context, const char *path, svs_span *bytes,
                                 [[maybe_unused]] svs_error *error) {
    const bool is_pack = strcmp(path, "game.pack") == 0;
    if (!is_pack && strcmp(path, "items.csv") != 0) return SVS_ABSENT;
    *bytes = is_pack ? (svs_span){pack.data, pack.size} : (svs_span){context, strlen(context)};
    return SVS_OK;
}

static svs_status list_only_file([[maybe_unused]] void *context,
                                 [[maybe_unused]] const char *folder,
                                 void (*found)(void *list, const char *name), void *list,
                                 [[maybe_unused]] svs_error *error) {
    found(list, "items.csv");
    return SVS_OK;
}

static svs_table *from_set(const layout *l, const svs_table_options *options, bool packed) {
    const svs_files files = {read_only_file, .list = list_only_file, .context = (void *)l->csv};
    svs_tables *tables = svs_tables_open(
        &(svs_tables_options){.pack = packed ? "game.pack" : nullptr,
                              .defaults = {.files = &files, .allocator = options->allocator},
                              .jobs.no_threads = true},
        &test_error);
    const bool ready = tables &&
                       svs_tables_define(tables, "items", options, &test_error) == SVS_OK &&
                       (packed || svs_tables_pack(tables, &pack, &test_error) == SVS_OK);
    svs_table *table = ready ? svs_tables_get(tables, "items", &test_error) : nullptr;
    svs_tables_close(tables);
    return table;
}

static svs_table *into_pack(const layout *l, const svs_table_options *options) {
    return from_set(l, options, false);
}

static svs_table *from_pack(const layout *l, const svs_table_options *options) {
    return from_set(l, options, true);
}

TEST(each_layout_survives_a_pack_whatever_runs_out) {
    for (const layout *l = LAYOUTS; l < LAYOUTS + LAYOUT_COUNT; l++) {
        run_out_of_memory(l, into_pack);
        run_out_of_memory(l, from_pack);
        if (l < LAYOUTS + 6) run_out_of_allowance(l, from_pack);
    }
    svs_buffer_free(&pack);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_layout_gives_its_rows),
        cmocka_unit_test(each_allocation_of_each_layout_may_fail),
        cmocka_unit_test(any_limit_on_bytes_gives_the_whole_table_or_none),
        cmocka_unit_test(each_layout_survives_a_pack_whatever_runs_out),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
