#include "base/system.h"

#ifdef _WIN32
#include "base/windows.h"

#include <process.h>

static_assert(sizeof(system_mutex) == sizeof(SRWLOCK));
static_assert(sizeof(system_condition) == sizeof(CONDITION_VARIABLE));

int64_t svs__wall_clock(void) {
    constexpr int64_t milliseconds_from_1601_to_1970 = 11'644'473'600'000;
    return (svs__file_time_now() / 10'000) - milliseconds_from_1601_to_1970;
}

int64_t svs__steady_clock(void) {
    LARGE_INTEGER now;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    return (now.QuadPart / rate.QuadPart * 1'000'000'000) +
           (now.QuadPart % rate.QuadPart * 1'000'000'000 / rate.QuadPart);
}

void svs__sleep(uint32_t milliseconds) { Sleep(milliseconds); }

void svs__mutex_start(system_mutex *mutex) { InitializeSRWLock((SRWLOCK *)mutex); }
void svs__mutex_finish(system_mutex *) {}
void svs__mutex_lock(system_mutex *mutex) { AcquireSRWLockExclusive((SRWLOCK *)mutex); }
void svs__mutex_unlock(system_mutex *mutex) { ReleaseSRWLockExclusive((SRWLOCK *)mutex); }

void svs__condition_start(system_condition *condition) {
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void svs__condition_finish(system_condition *) {}

void svs__condition_wait(system_condition *condition, system_mutex *mutex) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex, INFINITE, 0);
}

void svs__condition_wake_all(system_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

static unsigned __stdcall enter_windows_thread(void *started) {
    const system_thread *thread = started;
    thread->run(thread->argument);
    return 0;
}

bool svs__thread_start(system_thread *thread, void (*run)(void *), void *argument) {
    *thread = (system_thread){.run = run, .argument = argument};
    thread->handle = (HANDLE)_beginthreadex(nullptr, system_thread_stack, enter_windows_thread,
                                            thread, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
    return thread->handle != nullptr;
}

void svs__thread_join(system_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}
#endif
