#include "table/helpers.h"

svs_table *parsed(const char *csv, const svs_table_options *options) {
    svs_table *table = svs_table_parse(csv, strlen(csv), "items.csv", options, &test_error);
    if (!table) fail_msg("%s", test_error.message);
    return table;
}

svs_status parse_status(const char *csv, const svs_table_options *options) {
    svs_table *table = svs_table_parse(csv, strlen(csv), "items.csv", options, &test_error);
    svs_table_release(table);
    return table ? SVS_OK : test_error.status;
}

void check_table(svs_table *table, const char *json, const char *file, int line) {
    check_status(table ? SVS_OK : test_error.status, SVS_OK, "", file, line);
    svs_buffer text = {};
    check_status(svs_json_write(svs_table_value(table), nullptr, &text, &test_error), SVS_OK, "",
                 file, line);
    for (char *quote = text.data; (quote = strchr(quote, '"'));) *quote = '\'';
    _assert_string_equal(text.data, json, file, line);
    svs_buffer_free(&text);
    svs_table_release(table);
}

void write_text(const test_path *folder, const char *name, const char *text) {
    write_file(path_join(folder->text, name).text, text, strlen(text));
}
