/// Lets tables load from Excel workbooks (.xlsx and .xlsm). Link savestone::xlsx.
///
///     svs_table_options options = {.workbooks = svs_xlsx_reader(), .sheet = "Monsters"};
///     svs_table *monsters = svs_table_load("tables/game.xlsx", &options, &error);
///
/// A cell reads as its value and not as it is displayed, with two exceptions: a number with a date
/// or time format reads as "2020-10-31T23:59:59", and one with a format such as `000` keeps its
/// zeros. A formula reads as the result that was saved with it.
///
/// A workbook may expand to 32 MiB plus 100 times its size, counting 8 bytes for each cell of a
/// sheet's filled rows, empty or not; past that it is SVS_TOO_LARGE.
/// libzip and Expat take their working memory from malloc.
#ifndef SAVESTONE_XLSX_H
#define SAVESTONE_XLSX_H

#include <savestone/base.h>

/// For `workbooks` in svs_table_options. It has no state, so any thread may use it.
SVS_API const struct svs_workbook_reader *svs_xlsx_reader(void);

#endif // layer: formats
