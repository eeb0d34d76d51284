#include "save/clock.h"

#ifdef _WIN32
#include <windows.h>

int64_t svs__wall_clock(void) {
    constexpr int64_t milliseconds_from_1601_to_1970 = 11'644'473'600'000;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    const int64_t tenths_of_microseconds = ((int64_t)now.dwHighDateTime << 32) | now.dwLowDateTime;
    return (tenths_of_microseconds / 10'000) - milliseconds_from_1601_to_1970;
}

int64_t svs__steady_clock(void) {
    LARGE_INTEGER now, per_second;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&per_second);
    return (int64_t)((double)now.QuadPart * 1e9 / (double)per_second.QuadPart);
}
#else
#include <time.h>

static int64_t clock_nanoseconds(clockid_t clock) {
    struct timespec now = {};
    clock_gettime(clock, &now);
    return ((int64_t)now.tv_sec * 1'000'000'000) + now.tv_nsec;
}

int64_t svs__wall_clock(void) { return clock_nanoseconds(CLOCK_REALTIME) / 1'000'000; }
int64_t svs__steady_clock(void) { return clock_nanoseconds(CLOCK_MONOTONIC); }
#endif
