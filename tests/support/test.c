#include "support/test.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

thread_local svs_error test_error;

void check_contains(const char *text, const char *words, const char *file, int line) {
    if (text && strstr(text, words)) return;
    print_error("expected \"%s\" in: %s\n", words, text ? text : "(null)");
    _fail(file, line);
}

void check_status(svs_status got, svs_status wanted, const char *words, const char *file,
                  int line) {
    if (got != wanted || (got != SVS_OK && test_error.status != got)) {
        print_error("expected \"%s\", got \"%s\" with error \"%s\": %s\n", svs_status_name(wanted),
                    svs_status_name(got), svs_status_name(test_error.status), test_error.message);
        _fail(file, line);
    }
    if (got != SVS_OK) check_contains(test_error.message, words, file, line);
}

void use_turkish_locale(void) {
#ifdef __GLIBC__
    const test_path locales = scratch_folder();
    char command[1100];
    snprintf(command, sizeof command, "localedef -i tr_TR -f ISO-8859-9 '%s/tr_TR'", locales.text);
    // NOLINTNEXTLINE(bugprone-command-processor): the command is fixed but for our own folder
    if (system(command) == 0) setenv("LOCPATH", locales.text, 1);
#endif
    if (!setlocale(LC_ALL, "tr_TR") && !setlocale(LC_ALL, "Turkish")) skip();
    assert_string_equal(localeconv()->decimal_point, ",");
}

// SplitMix64.
uint64_t random_next(uint64_t *seed) {
    uint64_t mixed = *seed += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
    return mixed ^ (mixed >> 31);
}

size_t random_below(uint64_t *seed, size_t bound) { return (size_t)(random_next(seed) % bound); }

static void *counted_allocate(void *context, size_t size) {
    test_allocator *counter = context;
    if (++counter->allocations == counter->fail_at) return nullptr;
    counter->live++;
    return malloc(size);
}

static void counted_release(void *context, void *block) {
    test_allocator *counter = context;
    counter->live--;
    free(block);
}

const svs_allocator *test_allocator_start(test_allocator *counter, size_t fail_at) {
    *counter = (test_allocator){
        .allocator = {counted_allocate, counted_release, counter},
        .fail_at = fail_at,
    };
    return &counter->allocator;
}
