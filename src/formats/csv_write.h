#pragma once

#include <savestone/schema.h>

/// What an optional or an `any` holds. The type is null if that is nothing.
svs_value svs__cell_content(svs_value value);

/// A value as a cell shows it: empty for none, text and enums bare, and the rest as JSON. `*text`
/// points into the value or into `holder`.
[[nodiscard]] svs_status svs__cell_text(svs_value value, svs_buffer *holder, svs_span *text,
                                        svs_error *error);
