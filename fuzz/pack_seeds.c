#include "table/load.h"

int main(int argc, char **argv) {
    static const char *const files[] = {
        "id,name,price,big\n1,Sword,2.50,9000000000\n2,Bow,,-1\n",
        "##var,id,*a,b:1,b:2\n##type,int,\"list,int\",,\n,1,\"2,3\",x,y\n,,4,,\n",
    };
    const svs_table_options options = {
        .columns = &(svs_column_rule){"id", "long", .min = "0", .indexed = true},
        .column_count = 1};
    for (size_t i = 0; argc == 2 && i < COUNT_OF(files); i++) {
        svs_buffer grid = {};
        byte_writer writer = svs__writer(&grid);
        const table_part part = {"seed", .bytes = svs__span_of(files[i])};
        svs_table *table;
        char path[4096];
        snprintf(path, sizeof path, "%s/table%zu", argv[1], i);
        if (svs__load_table(&(table_order){nullptr, &options, &part, 1, .pack = &writer}, &table,
                            nullptr) != SVS_OK)
            return 1;
        FILE *file = fopen(path, "wb");
        if (!file || fwrite(grid.data, 1, grid.size, file) != grid.size || fclose(file) != 0)
            return 1;
        svs_table_release(table);
        svs_buffer_free(&grid);
    }
    return argc != 2;
}
