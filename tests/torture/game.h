// The smallest game whose saves can be told apart and checked: every entry follows from one stamp.
#pragma once

#include <savestone/savestone.h>

/// What a slot can show besides a stamp, which is positive.
enum {
    SHOWS_EMPTY = 0,
    SHOWS_NOTHING = -1,
    SHOWS_DAMAGE = -2,
    SHOWS_MIXTURE = -3,
    SHOWS_ERROR = -4,
};

enum { MOST_STORY_SIZE = 1 << 16 };

svs_status put_stamp(svs_slot *slot, int64_t stamp, size_t story_size, svs_error *error);
svs_status save_stamp(svs_slot *slot, int64_t stamp, size_t story_size, svs_error *error);
int64_t stamp_of(svs_slot *slot);
