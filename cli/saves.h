// The commands for saves. saves.c describes them.
#pragma once

#include "session.h"

exit_status run_import(const arguments *given);
exit_status run_export(const arguments *given);
exit_status run_get(const arguments *given);
exit_status run_set(const arguments *given);
exit_status run_remove(const arguments *given);
exit_status run_list(const arguments *given);
exit_status run_diff(const arguments *given);
exit_status run_info(const arguments *given);
exit_status run_history(const arguments *given);
exit_status run_restore(const arguments *given);
exit_status run_resolve(const arguments *given);
exit_status run_verify(const arguments *given);
exit_status run_repair(const arguments *given);
exit_status run_check(const arguments *given);
exit_status run_sync(const arguments *given);

/// Prints a line for the slot's own save and one for each conflict, if it has any.
exit_status print_conflicts(session *s);
/// Prints a line for each difference, whose path follows `start` or the entry `name`. A value with
/// no type is one that is absent.
exit_status print_changes(svs_value before, svs_value after, const char *start, const char *name);
/// Puts an entry as `import` would from the JSON of `any`.
exit_status put_any(session *s, const char *key, svs_any *any);
