#include "support/test.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#define TEMPORARY_VARIABLE "TEMP"
#else
#define TEMPORARY_VARIABLE "TMPDIR"
#endif

static test_path scratch_root;
static pid_t scratch_owner;

test_path path_join(const char *folder, const char *name) {
    test_path path;
    const int size = snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    assert_in_range(size, 0, sizeof path.text - 1);
    return path;
}

static int remove_found(const char *path, const struct stat *, int, struct FTW *) {
    return remove(path) != 0 && rmdir(path) != 0;
}

static void remove_scratch(void) {
    if (getpid() == scratch_owner) nftw(scratch_root.text, remove_found, 16, FTW_DEPTH | FTW_PHYS);
}

test_path scratch_folder(void) {
    if (!scratch_owner) {
        const char *temporary = getenv(TEMPORARY_VARIABLE);
        scratch_root = path_join(temporary ? temporary : "/tmp", "savestone-test-XXXXXX");
        assert_non_null(mkdtemp(scratch_root.text));
        scratch_owner = getpid();
        assert_int_equal(atexit(remove_scratch), 0);
    }
    test_path folder = path_join(scratch_root.text, "XXXXXX");
    assert_non_null(mkdtemp(folder.text));
    return folder;
}

test_path sample_path(const char *name) {
    static const char samples[] = SOURCE_FOLDER "/../shared/samples";
    if (!file_exists(samples)) {
        print_message("skipped: there is no ../shared/samples beside the checkout\n");
        skip();
    }
    return path_join(samples, name);
}

svs_buffer read_file(const char *path) {
    struct stat facts;
    assert_int_equal(stat(path, &facts), 0);
    const size_t size = (size_t)facts.st_size;
    const svs_buffer bytes = {.data = calloc(size + 1, 1), .size = size, .capacity = size + 1};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    assert_int_equal(fread(bytes.data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return bytes;
}

void write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

bool file_exists(const char *path) { return access(path, F_OK) == 0; }
