// The commands for saves. saves.c describes them.
#pragma once

#include "session.h"

exit_status run_import(const arguments *given);
exit_status run_export(const arguments *given);
exit_status run_get(const arguments *given);
exit_status run_set(const arguments *given);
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
