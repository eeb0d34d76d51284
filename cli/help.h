// The help and the man page: two renderings of the table of commands.
#pragma once

#include "command.h"

/// Lists the commands whose names start with `prefix`.
void print_overview(const char *prefix);
void print_command_help(const command *of);
void print_man_page(void);
