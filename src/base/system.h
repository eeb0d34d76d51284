// The system's clocks and threads.
#pragma once

#include <stddef.h>
#include <stdint.h>

/// Milliseconds since 1970 UTC.
int64_t svs__wall_clock(void);
/// Nanoseconds since some moment. It never goes back.
int64_t svs__steady_clock(void);
void svs__sleep(uint32_t milliseconds);

#ifdef _WIN32
// An SRWLOCK, a CONDITION_VARIABLE and a HANDLE, spelled so that <windows.h> stays out of the core.
typedef void *system_mutex;
typedef void *system_condition;
typedef void *system_thread_handle;
#else
#include <pthread.h>
typedef pthread_mutex_t system_mutex;
typedef pthread_cond_t system_condition;
typedef pthread_t system_thread_handle;
#endif

void svs__mutex_start(system_mutex *mutex);
void svs__mutex_finish(system_mutex *mutex);
void svs__mutex_lock(system_mutex *mutex);
void svs__mutex_unlock(system_mutex *mutex);

void svs__condition_start(system_condition *condition);
void svs__condition_finish(system_condition *condition);
/// May also return for no reason.
void svs__condition_wait(system_condition *condition, system_mutex *mutex);
void svs__condition_wake_all(system_condition *condition);

/// Values nest 1,000 deep, and some systems give a new thread only 128 KiB unless it asks.
constexpr size_t system_thread_stack = 8 << 20;

typedef struct system_thread {
    void (*run)(void *argument);
    void *argument;
    system_thread_handle handle;
} system_thread;

/// False if the system has no thread to give. `thread` must not move until it is joined.
[[nodiscard]] bool svs__thread_start(system_thread *thread, void (*run)(void *), void *argument);
void svs__thread_join(system_thread *thread);
