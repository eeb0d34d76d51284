// What every test includes: cmocka, checks on results, a seeded generator, a counting allocator,
// scratch folders and the sample files.
#pragma once

#include <savestone/base.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>

#include <cmocka.h>

#ifdef _WIN32
#include "support/windows.h"
#endif

#define TEST(name) static void name([[maybe_unused]] void **state)

/// The error that ASSERT_OK and ASSERT_FAILS look at: pass `&test_error` to the call.
extern thread_local svs_error test_error;

#define ASSERT_OK(call) check_status(call, SVS_OK, "", __FILE__, __LINE__)
/// The call must give `status`, with `words` somewhere in its message.
#define ASSERT_FAILS(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
#define ASSERT_CONTAINS(text, words) check_contains(text, words, __FILE__, __LINE__)

void check_status(svs_status got, svs_status wanted, const char *words, const char *file, int line);
void check_contains(const char *text, const char *words, const char *file, int line);

/// The next number of the sequence that `*seed` stands for.
uint64_t random_next(uint64_t *seed);
size_t random_below(uint64_t *seed, size_t bound);

/// Counts blocks, and fails the allocation numbered `fail_at` (from 1) if that is set.
typedef struct test_allocator {
    svs_allocator allocator;
    atomic_size_t allocations;
    atomic_size_t live;
    size_t fail_at;
} test_allocator;

const svs_allocator *test_allocator_start(test_allocator *counter, size_t fail_at);

/// Switches to a locale with both a decimal comma and an I whose lower case is not i. Skips the
/// test if there is none.
void use_turkish_locale(void);

typedef struct test_path {
    char text[1024];
} test_path;

test_path path_join(const char *folder, const char *name);
/// A new empty folder, removed when the test program exits.
test_path scratch_folder(void);
/// The path of a file or folder under ../shared/samples. Skips the test if the samples are absent.
test_path sample_path(const char *name);

/// Free the result with svs_buffer_free.
svs_buffer read_file(const char *path);
void write_file(const char *path, const void *bytes, size_t size);
bool file_exists(const char *path);
