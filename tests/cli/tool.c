#include "cli/tool.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

tool_run run_program(const char *const words[], const char *input, const char *output) {
    static test_path folder;
    static svs_buffer out, err;
    if (!folder.text[0]) folder = scratch_folder();
    const test_path out_path = path_join(folder.text, "out");
    const test_path err_path = path_join(folder.text, "err");
    write_file(out_path.text, "", 0);

    // A sanitizer's report must not pass for the tool's own status 1.
    setenv("ASAN_OPTIONS", "exitcode=99", false);
    setenv("UBSAN_OPTIONS", "exitcode=99", false);
    const int writing = O_WRONLY | O_CREAT | O_TRUNC;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, 0, input ? input : "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, 1, output ? output : out_path.text, writing, 0600);
    posix_spawn_file_actions_addopen(&files, 2, err_path.text, writing, 0600);
    pid_t child;
    const int failure = posix_spawnp(&child, words[0], &files, nullptr, (char **)words, environ);
    posix_spawn_file_actions_destroy(&files);
    if (failure) fail_msg("cannot run %s: %s", words[0], strerror(failure));
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);

    svs_buffer_free(&out);
    svs_buffer_free(&err);
    out = read_file(out_path.text);
    err = read_file(err_path.text);
    return (tool_run){WIFEXITED(status) ? WEXITSTATUS(status) : -1, out.data, out.size, err.data};
}

tool_run check_run(tool_run run, int status, const char *words, const char *file, int line) {
    if (run.status != status) {
        print_error("exit status %d, not %d. It printed:\n%.300s\n%.600s\n", run.status, status,
                    run.out, run.err);
        _fail(file, line);
    }
    check_contains(run.err, words, file, line);
    return run;
}

void enter_scratch_folder(void) { assert_int_equal(chdir(scratch_folder().text), 0); }

void write_text(const char *path, const char *text) { write_file(path, text, strlen(text)); }
