// Runs the savestone command as a user would.
#pragma once

#include "support/test.h"

/// The text lasts until the next run.
typedef struct tool_run {
    int status;
    const char *out;
    size_t out_size;
    const char *err;
} tool_run;

/// Runs a program from the PATH. `words` ends in a null. Standard input is the file `input`, or
/// empty if that is null; standard output goes to the file `output` if that is not null.
tool_run run_program(const char *const words[], const char *input, const char *output);

#define TOOL_PATH (PROGRAM_FOLDER "/savestone")
#define TOOL(...) run_program((const char *[]){TOOL_PATH, __VA_ARGS__, nullptr}, nullptr, nullptr)

/// The command must succeed. Gives its standard output.
#define TOOL_OK(...) output_of(check_run(TOOL(__VA_ARGS__), 0, "", __FILE__, __LINE__))
/// The command must exit with `status`, with `words` on standard error.
#define TOOL_FAILS(status, words, ...)                                                             \
    check_run(TOOL(__VA_ARGS__), status, words, __FILE__, __LINE__)

tool_run check_run(tool_run run, int status, const char *words, const char *file, int line);
static inline const char *output_of(tool_run run) { return run.out; }

/// Moves into a new scratch folder, so that a test can use short relative paths.
void enter_scratch_folder(void);
void write_text(const char *path, const char *text);
