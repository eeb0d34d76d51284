// The one place that decides whether a bool, an integer or a float fits a kind, and whether a
// number is a member of an enum. Failures are SVS_MISMATCH, name the value and leave `to` alone.
#pragma once

#include "value/number.h"

#include <savestone/schema.h>

/// The value must stay exactly the same: 3.0 fits an integer, 1 a bool, and 0.1 no f32.
[[nodiscard]] svs_status svs__convert_scalar(svs_kind from_kind, const void *from, svs_kind kind,
                                             void *to, svs_error *error);
[[nodiscard]] svs_status svs__store_i64(int64_t number, svs_kind kind, void *to, svs_error *error);
[[nodiscard]] svs_status svs__store_u64(uint64_t number, svs_kind kind, void *to, svs_error *error);
[[nodiscard]] svs_status svs__store_f64(double number, svs_kind kind, void *to, svs_error *error);

/// Decimal text becomes the nearest float, but must fit a bool or an integer exactly.
[[nodiscard]] svs_status svs__store_decimal(const decimal_number *number, svs_kind kind, void *to,
                                            svs_error *error);

/// Fills a scalar, an enum or flags from text, ignoring spaces around it. Takes decimal numbers,
/// `0x` integers, `nan` and `inf`; `true`, `false`, `yes` and `no`; members by number, by name or
/// by earlier name in any case style; and flags joined by `|` or `,`.
[[nodiscard]] svs_status svs__store_text(svs_span text, const svs_type *type, void *to,
                                         svs_error *error);

/// Prints a bool, an integer or a float as JSON does, and returns the size.
size_t svs__print_scalar(svs_kind kind, const void *from, char text[static NUMBER_TEXT_ROOM]);

/// Whether `tag` is a member of an enum, or a union of members of flags.
[[nodiscard]] svs_status svs__check_tag(const svs_type *type, int64_t tag, svs_error *error);
/// Checks the tag, and stores it.
[[nodiscard]] svs_status svs__store_tag(int64_t tag, const svs_type *type, void *to,
                                        svs_error *error);

/// Gives the members that name the bits of `flags`, one a call, then null. Single bits come before
/// members of several, which count only where they add a bit. Start with a zeroed cursor.
typedef struct flag_cursor {
    size_t next;
    uint64_t named;
} flag_cursor;
const svs_field *svs__next_flag(const svs_type *type, int64_t flags, flag_cursor *cursor);

/// The field, case or member that `name` means: by its name or an earlier one, or else by either
/// in another case style (`maxHp`, `MaxHP`, `max_hp`). Null if none does; fails if several do.
[[nodiscard]] svs_status svs__match_loosely(const svs_type *type, svs_span name,
                                            const svs_field **match, svs_error *error);
/// Whether a list like `removed` (which may be null) has `name` in any case style.
bool svs__names_include_loosely(const char *names, svs_span name);
