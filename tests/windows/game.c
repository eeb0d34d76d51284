#include "game.h"

#include <stdio.h>

game start_game(const char *folder) {
    svs_store *store = svs_store_open(&(svs_store_options){.folder = folder}, &test_error);
    return (game){store, store ? svs_slot_open(store, "hero", &test_error) : nullptr};
}

svs_status save_gold(game playing, int64_t gold) {
    ASSERT_OK(playing.slot ? svs_put_int(playing.slot, "gold", gold, &test_error)
                           : test_error.status);
    return svs_save(playing.slot, nullptr, &test_error);
}

int64_t saved_gold(const char *folder) {
    const game playing = start_game(folder);
    int64_t gold = 0;
    ASSERT_OK(playing.slot ? svs_get_int(playing.slot, "gold", &gold, &test_error)
                           : test_error.status);
    assert_null(svs_report_find(svs_slot_report(playing.slot), SVS_NOTE_CONFLICT));
    svs_store_close(playing.store);
    return gold;
}

test_path folder_with_a_save(void) {
    const test_path folder = scratch_folder();
    const game playing = start_game(folder.text);
    ASSERT_OK(save_gold(playing, 1));
    svs_store_close(playing.store);
    return folder;
}

// The second process is this program again. It finds its role in the environment, and sets the
// event that it inherits once it is under way.
[[gnu::constructor]] static void play_role(void) {
    const char *role = getenv("SAVESTONE_ROLE");
    HANDLE ready;
    DWORD access;
    DWORD sharing;
    DWORD milliseconds;
    char path[1024];
    if (!role) return;
    if (sscanf(role, "%p hold %lu %lu %lu %1023[^\n]", &ready, &access, &sharing, &milliseconds,
               path) == 5) {
        const HANDLE file = CreateFileA(path, access, sharing, nullptr, OPEN_ALWAYS, 0, nullptr);
        if (file != INVALID_HANDLE_VALUE && SetEvent(ready)) Sleep(milliseconds);
    } else if (sscanf(role, "%p play %1023[^\n]", &ready, path) == 2) {
        int64_t gold = saved_gold(path);
        for (const game playing = start_game(path); save_gold(playing, ++gold) == SVS_OK;) {
            SetEvent(ready);
        }
    }
    _exit(0);
}

// A test that fails does not get to kill what it started.
static void end_with_this_process(HANDLE process) {
    const HANDLE job = CreateJobObjectA(nullptr, nullptr);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags =
                                                       JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    AssignProcessToJobObject(job, process);
}

static HANDLE start_process(const char *role, const char *path) {
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, nullptr, true};
    const HANDLE ready = CreateEventA(&inherited, true, false, nullptr);
    char text[1200];
    snprintf(text, sizeof text, "%p %s %s", ready, role, path);
    setenv("SAVESTONE_ROLE", text, true);
    PROCESS_INFORMATION started;
    assert_true(CreateProcessA(_pgmptr, nullptr, nullptr, nullptr, true, 0, nullptr, nullptr,
                               &(STARTUPINFOA){.cb = sizeof(STARTUPINFOA)}, &started));
    end_with_this_process(started.hProcess);
    assert_int_equal(WaitForMultipleObjects(2, (HANDLE[]){ready, started.hProcess}, false, 60'000),
                     WAIT_OBJECT_0);
    CloseHandle(ready);
    CloseHandle(started.hThread);
    return started.hProcess;
}

HANDLE hold_file(const char *path, DWORD access, DWORD sharing, DWORD milliseconds) {
    char role[64];
    snprintf(role, sizeof role, "hold %lu %lu %lu", access, sharing, milliseconds);
    return start_process(role, path);
}

HANDLE start_second_game(const char *folder) { return start_process("play", folder); }

void kill_process(HANDLE process) {
    TerminateProcess(process, 1);
    assert_int_equal(WaitForSingleObject(process, 60'000), WAIT_OBJECT_0);
    CloseHandle(process);
}
