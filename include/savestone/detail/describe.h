// How the macros of <savestone/describe.h> expand. Nothing here is for games to use.
#ifndef SAVESTONE_DETAIL_DESCRIBE_H
#define SAVESTONE_DETAIL_DESCRIBE_H

#endif // layer: schema
