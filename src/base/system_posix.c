#include "base/system.h"

#ifndef _WIN32
#include <time.h>

static int64_t clock_nanoseconds(clockid_t clock) {
    struct timespec now = {};
    clock_gettime(clock, &now);
    return ((int64_t)now.tv_sec * 1'000'000'000) + now.tv_nsec;
}

int64_t svs__wall_clock(void) { return clock_nanoseconds(CLOCK_REALTIME) / 1'000'000; }
int64_t svs__steady_clock(void) { return clock_nanoseconds(CLOCK_MONOTONIC); }

void svs__sleep(uint32_t milliseconds) {
    const struct timespec pause = {.tv_sec = milliseconds / 1000,
                                   .tv_nsec = (long)(milliseconds % 1000) * 1'000'000};
    nanosleep(&pause, nullptr);
}

void svs__mutex_start(system_mutex *mutex) { *mutex = (system_mutex)PTHREAD_MUTEX_INITIALIZER; }
void svs__mutex_finish(system_mutex *mutex) { pthread_mutex_destroy(mutex); }
void svs__mutex_lock(system_mutex *mutex) { pthread_mutex_lock(mutex); }
void svs__mutex_unlock(system_mutex *mutex) { pthread_mutex_unlock(mutex); }

void svs__condition_start(system_condition *condition) {
    *condition = (system_condition)PTHREAD_COND_INITIALIZER;
}

void svs__condition_finish(system_condition *condition) { pthread_cond_destroy(condition); }

void svs__condition_wait(system_condition *condition, system_mutex *mutex) {
    pthread_cond_wait(condition, mutex);
}

void svs__condition_wake_all(system_condition *condition) { pthread_cond_broadcast(condition); }

static void *enter_posix_thread(void *started) {
    const system_thread *thread = started;
    thread->run(thread->argument);
    return nullptr;
}

bool svs__thread_start(system_thread *thread, void (*run)(void *), void *argument) {
    *thread = (system_thread){.run = run, .argument = argument};
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return false;
    pthread_attr_setstacksize(&attributes, system_thread_stack);
    const int result = pthread_create(&thread->handle, &attributes, enter_posix_thread, thread);
    pthread_attr_destroy(&attributes);
    return result == 0;
}

void svs__thread_join(system_thread *thread) { pthread_join(thread->handle, nullptr); }
#endif
