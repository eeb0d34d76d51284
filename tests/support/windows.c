#include "support/test.h"

#ifdef _WIN32
#include <errno.h>
#include <stdio.h>

int setenv(const char *name, const char *value, int overwrite) {
    return overwrite || !getenv(name) ? _putenv_s(name, value) : 0;
}

char *mkdtemp(char *pattern) {
    char *end = pattern + strlen(pattern) - strlen("XXXXXX");
    for (unsigned number = 0; number < 1'000'000; number++) {
        snprintf(end, sizeof "XXXXXX", "%06u", number);
        if (mkdir(pattern, 0700) == 0) return pattern;
        if (errno != EEXIST) break;
    }
    return nullptr;
}

void *memmem(const void *bytes, size_t size, const void *wanted, size_t wanted_size) {
    for (size_t i = 0; i + wanted_size <= size; i++) {
        if (memcmp((const char *)bytes + i, wanted, wanted_size) == 0) return (char *)bytes + i;
    }
    return nullptr;
}
#endif
