// The few POSIX functions that the tests use and Windows lacks.
#pragma once

#include <io.h>
#include <stdlib.h>
#include <unistd.h>

#define mkdir(path, mode) mkdir(path)

int setenv(const char *name, const char *value, int overwrite);
char *mkdtemp(char *pattern);
void *memmem(const void *bytes, size_t size, const void *wanted, size_t wanted_size);
