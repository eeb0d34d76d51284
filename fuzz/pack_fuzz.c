// One table of a pack, past the checksum that would otherwise stop every mutation.
#include "table/load.h"

#include <savestone/csv.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const svs_table_options options = {.most_rows = 10'000, .limits.bytes = 1 << 26};
    const table_part part = {"pack", .bytes = {data, size}, .packed = true};
    svs_table *table;
    svs_buffer text = {};
    if (svs__load_table(&(table_order){nullptr, &options, &part, .part_count = 1}, &table,
                        nullptr) == SVS_OK) {
        (void)svs_csv_write(svs_table_value(table), &text, nullptr);
    }
    svs_buffer_free(&text);
    svs_table_release(table);
    return 0;
}
