// The line that shows on a terminal during long work. A thread draws it, so that it keeps moving
// during a single long call into the library.
#include "output.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

constexpr unsigned ticks_per_second = 10;
constexpr unsigned quiet_ticks = 3;

static struct {
    pthread_mutex_t lock;
    char text[512]; ///< Empty while there is nothing to show.
    bool drawn;
} line = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void draw(unsigned tick) {
    // Wrapping is off meanwhile, because a line that wrapped could not be erased.
    fprintf(stderr, "\r\033[K\033[?7l%c %u s  ", "|/-\\"[tick % 4], tick / ticks_per_second);
    write_harmless(stderr, line.text, strlen(line.text), false);
    fputs("\033[?7h", stderr);
    fflush(stderr);
    line.drawn = true;
}

static void *keep_drawing([[maybe_unused]] void *unused) {
    for (unsigned tick = 1;; tick++) {
        nanosleep(&(struct timespec){.tv_nsec = 1'000'000'000 / ticks_per_second}, nullptr);
        pthread_mutex_lock(&line.lock);
        if (tick >= quiet_ticks && line.text[0]) draw(tick);
        pthread_mutex_unlock(&line.lock);
    }
    return nullptr;
}

static void start_drawing(void) {
    const char *terminal = getenv("TERM");
    if (!isatty(STDERR_FILENO) || !terminal || strcmp(terminal, "dumb") == 0) return;
    pthread_t thread;
    if (pthread_create(&thread, nullptr, keep_drawing, nullptr) == 0) pthread_detach(thread);
}

void progress(const char *format, ...) {
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    pthread_once(&started, start_drawing);
    va_list values;
    va_start(values, format);
    pthread_mutex_lock(&line.lock);
    vsnprintf(line.text, sizeof line.text, format, values);
    pthread_mutex_unlock(&line.lock);
    va_end(values);
}

void clear_progress(void) {
    pthread_mutex_lock(&line.lock);
    if (line.drawn) {
        fputs("\r\033[K", stderr);
        fflush(stderr);
    }
    line.drawn = false;
    line.text[0] = '\0';
    pthread_mutex_unlock(&line.lock);
}
