#include "process.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

void crash(void) { _exit(0); }

#ifdef _WIN32
typedef void game_step(const char *folder);

// There is no fork, so the program starts itself again and is told which step to run instead of
// main.
[[gnu::constructor]] static void play_if_told(void) {
    const char *distance = getenv("SAVESTONE_STEP");
    if (!distance) return;
    ((game_step *)((intptr_t)crash + atoll(distance)))(getenv("SAVESTONE_STEP_FOLDER"));
    _exit(0);
}

void play(game_step *step, const char *folder) {
    char distance[24];
    snprintf(distance, sizeof distance, "%lld", (intptr_t)step - (intptr_t)crash);
    setenv("SAVESTONE_STEP", distance, true);
    setenv("SAVESTONE_STEP_FOLDER", folder, true);
    fflush(nullptr);
    assert_int_equal(_spawnl(_P_WAIT, _pgmptr, "step", nullptr), 0);
}
#else
#include <sys/wait.h>

void play(void (*step)(const char *folder), const char *folder) {
    fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
        // A failed check must end this process, not go on to the next test in it.
        setenv("CMOCKA_TEST_ABORT", "1", 1);
        step(folder);
#ifdef __SANITIZE_ADDRESS__
        __lsan_do_leak_check();
#endif
        _exit(0); // Unlike exit, it leaves the scratch folders alone.
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}
#endif

svs_slot *open_slot(svs_store_options options, const char *folder, const char *name,
                    svs_store **store) {
    options.folder = folder;
    *store = svs_store_open(&options, &test_error);
    svs_slot *slot = *store ? svs_slot_open(*store, name, &test_error) : nullptr;
    if (!slot) fail_msg("%s", test_error.message);
    return slot;
}

void write_text(const char *folder, const char *name, const char *text) {
    write_file(path_join(folder, name).text, text, strlen(text));
}
