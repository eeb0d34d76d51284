// The summary that each generation carries (see docs/format-summary.md), and lists of saves.
//
// A summary starts with its `order`, a number that only ever rises within a store, so that the slot
// which was saved last is known whatever the clock has done. The rest, its body, is the game's.
#pragma once

#include "journal/journal.h"

#include <savestone/store.h>

/// `summary` may be null, for an empty one.
[[nodiscard]] svs_status svs__summary_body(const svs_summary *summary,
                                           const svs_allocator *allocator, journal_chunk **body,
                                           svs_error *error);
/// `body` may be null.
[[nodiscard]] svs_status svs__write_summary(uint64_t order, const journal_chunk *body,
                                            svs_buffer *summary, svs_error *error);
/// 0 and an empty body for a summary that is not understood.
uint64_t svs__split_summary(svs_span summary, svs_span *body);

/// Fills `info`, which then owns copies of `name`, of the summary and of `file` (which may be
/// null).
[[nodiscard]] svs_status svs__describe_save(const svs_allocator *allocator, const char *name,
                                            const char *file, const journal_generation *generation,
                                            svs_save_info *info, svs_error *error);
/// Accepts a zeroed one.
void svs__free_save_info(const svs_allocator *allocator, svs_save_info *info);
/// The `file` that it was described with, or "".
const char *svs__save_file(const svs_save_info *info);

/// An empty list. Null if out of memory.
[[nodiscard]] svs_saves *svs__saves_create(const svs_allocator *allocator);
[[nodiscard]] svs_status svs__saves_add(svs_saves *saves, const char *name, const char *file,
                                        const journal_generation *generation, svs_status status,
                                        svs_error *error);
/// Puts the save with the highest `order` first, and gives that order.
uint64_t svs__saves_sort(svs_saves *saves);
