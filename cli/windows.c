#include "output.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

static UINT shell_code_page;

static void restore_console(void) { SetConsoleOutputCP(shell_code_page); }

void prepare_windows_streams(void) {
    // In text mode Windows rewrites line breaks and stops reading at byte 26, even in protobuf.
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    shell_code_page = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8)) atexit(restore_console);
}

char *strndup(const char *text, size_t most) {
    const size_t length = strnlen(text, most);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : nullptr;
}
