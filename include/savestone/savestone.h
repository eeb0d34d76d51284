/// savestone keeps a game's data: the player's saves, and the designers' tables.
///
/// This header includes the whole core library. Each of the headers below opens with its own
/// manual.
#ifndef SAVESTONE_SAVESTONE_H
#define SAVESTONE_SAVESTONE_H

#include <savestone/base.h>
#include <savestone/describe.h>
#include <savestone/schema.h>
#include <savestone/value.h>

#endif
