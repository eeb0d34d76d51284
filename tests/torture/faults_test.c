// Faults of the real system: killed processes, a full disk, a failing fsync, a second process.
#include "game.h"

#include "support/test.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#endif

enum { NOT_POSSIBLE_HERE = 77 };

static test_path folder;
static svs_store *store;

static svs_slot *open_game(const svs_allocator *allocator) {
    svs_store_close(store);
    store = svs_store_open(&(svs_store_options){.folder = folder.text,
                                                .allocator = allocator,
                                                .jobs = {.no_threads = true}},
                           &test_error);
    return svs_slot_open(store, "slot", &test_error);
}

static void close_game(void) {
    svs_store_close(store);
    store = nullptr;
}

static int64_t saved_stamp(void) {
    svs_slot *slot = open_game(nullptr);
    ASSERT_OK(slot ? SVS_OK : test_error.status);
    assert_null(svs_report_find(svs_slot_report(slot), SVS_NOTE_CONFLICT));
    const int64_t stamp = stamp_of(slot);
    close_game();
    return stamp;
}

static void start_with_a_save(void) {
    folder = scratch_folder();
    ASSERT_OK(save_stamp(open_game(nullptr), 1, 100, &test_error));
    close_game();
}

// cmocka's assertions would resume the parent's tests in the child.
#define EXPECT(condition)                                                                          \
    do {                                                                                           \
        if (condition) break;                                                                      \
        fprintf(stderr, "line %d: %s; %s\n", __LINE__, #condition, test_error.message);            \
        _exit(1);                                                                                  \
    } while (0)

static void run_in_child(void (*work)(void)) {
    const pid_t child = fork();
    if (child == 0) {
        work();
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    if (WEXITSTATUS(status) == NOT_POSSIBLE_HERE) skip();
    assert_int_equal(WEXITSTATUS(status), 0);
}

// The full run sets SAVESTONE_TORTURE.
static int scaled(int quick, int full) { return getenv("SAVESTONE_TORTURE") ? full : quick; }

// Gives a child that saves for ever, and writes each stamp to `*acks` once it is done.
static pid_t start_saver(int *acks) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        svs_slot *slot = open_game(nullptr);
        EXPECT(slot);
        for (int64_t stamp = stamp_of(slot) + 1;; stamp++) {
            EXPECT(save_stamp(slot, stamp, (size_t)(stamp * 7919) % 30'000, &test_error) == SVS_OK);
            EXPECT(write(ends[1], &stamp, sizeof stamp) == sizeof stamp);
        }
    }
    close(ends[1]);
    *acks = ends[0];
    return child;
}

static int64_t kill_saver(pid_t child, int acks, int64_t done) {
    int status;
    assert_int_equal(kill(child, SIGKILL), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    while (read(acks, &done, sizeof done) > 0) {
    }
    close(acks);
    return done;
}

TEST(d7_a_kill_leaves_the_old_or_the_new_save) {
    start_with_a_save();
    uint64_t seed = 1;
    int64_t done = 1;
    for (int round = 0; round < scaled(20, 500); round++) {
        int acks;
        const pid_t child = start_saver(&acks);
        if (round % 4) assert_int_equal(read(acks, &done, sizeof done), sizeof done);
        nanosleep(&(struct timespec){.tv_nsec = (long)random_below(&seed, 5'000'000)}, nullptr);
        done = kill_saver(child, acks, done);
        const int64_t found = saved_stamp();
        assert_in_range(found, done, done + 1);
        done = found;
    }
}

TEST(d11_a_second_process_can_read_but_not_write) {
    start_with_a_save();
    int acks;
    int64_t done;
    const pid_t child = start_saver(&acks);
    for (int round = 0; round < scaled(30, 1000); round++) {
        assert_int_equal(read(acks, &done, sizeof done), sizeof done);
        assert_null(open_game(nullptr));
        assert_int_equal(test_error.status, SVS_BUSY);
        svs_slot *reader =
            svs_slot_open_with(store, "slot", &(svs_slot_options){.read_only = true}, &test_error);
        ASSERT_OK(reader ? SVS_OK : test_error.status);
        assert_true(stamp_of(reader) >= done);
        assert_null(svs_report_find(svs_slot_report(reader), SVS_NOTE_CONFLICT));
    }
    done = kill_saver(child, acks, done);
    assert_in_range(saved_stamp(), done, done + 1);
}

#ifdef __linux__
static void fill_a_small_disk(void) {
    if ((unshare(CLONE_NEWNS) != 0 && unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) ||
        mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
        mount("tmpfs", folder.text, "tmpfs", 0, "size=1m") != 0) {
        _exit(NOT_POSSIBLE_HERE);
    }
    const test_path filler = path_join(folder.text, "filler");
    int64_t stamp = 1;
    size_t refusals = 0;
    for (off_t room = 0; room < 100'000; room += 4096) {
        svs_slot *slot = open_game(nullptr);
        EXPECT(slot && save_stamp(slot, stamp, 20'000, &test_error) == SVS_OK);
        const int descriptor = open(filler.text, O_WRONLY | O_CREAT, 0600);
        static const char page[4096];
        while (write(descriptor, page, sizeof page) > 0) {
        }
        EXPECT(ftruncate(descriptor, lseek(descriptor, 0, SEEK_CUR) - room) == 0);
        close(descriptor);
        const svs_status status = save_stamp(slot, stamp + 1, 20'000, &test_error);
        EXPECT(status == SVS_OK || status == SVS_DISK_FULL);
        refusals += status != SVS_OK;
        if (room % 8192) slot = open_game(nullptr);
        if (room % 8192) EXPECT(slot && stamp_of(slot) == stamp + (status == SVS_OK));
        EXPECT(unlink(filler.text) == 0);
        stamp += 2;
        EXPECT(save_stamp(slot, stamp, 20'000, &test_error) == SVS_OK);
        EXPECT(svs_store_verify(store, "slot", nullptr, &test_error) == SVS_OK);
    }
    EXPECT(refusals >= 4);
}

TEST(d2_a_full_disk_is_reported_and_saving_works_once_there_is_room) {
    folder = scratch_folder();
    run_in_child(fill_a_small_disk);
}

static void save_while_syncs_fail(void) {
    svs_slot *slot = open_game(nullptr);
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fdatasync, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EIO),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) != 0) {
        _exit(NOT_POSSIBLE_HERE);
    }
    for (int tries = 0; tries < 2; tries++) {
        EXPECT(save_stamp(slot, 2, 100, &test_error) == SVS_UNREACHABLE);
        EXPECT(strstr(test_error.message, "cannot sync"));
    }
}

static ino_t identity_of_sav(void) {
    struct stat facts;
    assert_int_equal(stat(path_join(folder.text, "slot.sav").text, &facts), 0);
    return facts.st_ino;
}

TEST(a_file_whose_sync_failed_is_never_trusted_again) {
    start_with_a_save();
    const ino_t before = identity_of_sav();
    run_in_child(save_while_syncs_fail);
    assert_in_range(saved_stamp(), 1, 2);
    assert_int_not_equal(identity_of_sav(), before);
}
#endif

// Opening reads the files once, so their size bounds its time too.
TEST(a_slot_that_is_saved_again_and_again_stays_bounded) {
    folder = scratch_folder();
    test_allocator counter;
    const svs_allocator *allocator = test_allocator_start(&counter, 0);
    svs_slot *slot = nullptr;
    const int saves = scaled(300, 100'000);
    for (int stamp = 1; stamp <= saves; stamp++) {
        if (stamp % (saves / 4) == 1) slot = open_game(allocator);
        ASSERT_OK(save_stamp(slot, stamp, 2000, &test_error));
        struct stat facts;
        assert_int_equal(stat(path_join(folder.text, "slot.sav").text, &facts), 0);
        assert_in_range(facts.st_size, 1, 100'000);
        assert_in_range(counter.live, 1, 400);
    }
    close_game();
    assert_int_equal(counter.live, 0);
    assert_int_equal(saved_stamp(), saves);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(d7_a_kill_leaves_the_old_or_the_new_save),
        cmocka_unit_test(d11_a_second_process_can_read_but_not_write),
#ifdef __linux__
        cmocka_unit_test(d2_a_full_disk_is_reported_and_saving_works_once_there_is_room),
        cmocka_unit_test(a_file_whose_sync_failed_is_never_trusted_again),
#endif
        cmocka_unit_test(a_slot_that_is_saved_again_and_again_stays_bounded),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
