// The system's clocks.
#pragma once

#include <stdint.h>

/// Milliseconds since 1970 UTC.
int64_t svs__wall_clock(void);
/// Nanoseconds since some moment. It never goes back.
int64_t svs__steady_clock(void);
