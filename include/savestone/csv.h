/// Writing CSV. To read it, see <savestone/table.h>.
///
///     svs_buffer text = {};
///     if (svs_csv_write(svs_table_value(items), &text, &error) == SVS_OK) puts(text.data);
///     svs_buffer_free(&text);
///
/// The output is UTF-8 with commas and line feeds. An absent value is an empty cell, and a list or
/// a struct is JSON. Text that a spreadsheet would run as a formula gets an apostrophe in front,
/// which savestone takes off again when it reads the file.
#ifndef SAVESTONE_CSV_H
#define SAVESTONE_CSV_H

#include <savestone/schema.h>

/// Writes a list or an array of structs: a row of field names, then a row for each element.
SVS_CHECKED_API svs_status svs_csv_write(svs_value rows, svs_buffer *out, svs_error *error);

/// Appends one row to what `out` holds. A cell with no type is empty.
SVS_CHECKED_API svs_status svs_csv_append_row(const svs_value *cells, size_t count, svs_buffer *out,
                                              svs_error *error);

#endif // layer: formats
