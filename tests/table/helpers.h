#pragma once

#include "support/test.h"

#include <savestone/savestone.h>

#define OPTIONS(...) (&(svs_table_options){__VA_ARGS__})

/// Parses text as items.csv, and fails the test if that fails.
svs_table *parsed(const char *csv, const svs_table_options *options);
/// The status of parsing it; the error is in `test_error`.
svs_status parse_status(const char *csv, const svs_table_options *options);

/// The table as JSON with apostrophes for quotes, which reads better in C. Releases the table.
#define ASSERT_TABLE(table, json) check_table(table, json, __FILE__, __LINE__)
#define ASSERT_PARSES(csv, options, json) ASSERT_TABLE(parsed(csv, options), json)
void check_table(svs_table *table, const char *json, const char *file, int line);

void write_text(const test_path *folder, const char *name, const char *text);
