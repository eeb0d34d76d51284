// SQL over a set of tables.
#pragma once

#include "table_print.h"

#include <savestone/tables.h>

/// Runs one statement that only reads, and prints its rows. `report` is the set's.
exit_status run_sql(svs_tables *tables, svs_report *report, const char *sql, row_format format);
