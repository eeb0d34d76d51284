// The commands for designers' tables.
#include "command.h"

const command table_commands[] = {{}};
