#include "output.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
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
