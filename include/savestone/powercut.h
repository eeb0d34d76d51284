/// A simulated disk that can lose its power, for testing a game's own saving and loading.
///
///     for (uint64_t changes = 0; changes < 20; changes++) {
///         svs_powercut *disk = svs_powercut_create(nullptr);
///         play_and_save(svs_powercut_backend(disk));
///         svs_powercut_cut_after(disk, changes);
///         play_and_save(svs_powercut_backend(disk));          // Fails somewhere.
///         for (uint64_t seed = 0; seed < 100; seed++) {
///             svs_powercut *after = svs_powercut_reboot(disk, seed);
///             expect_first_or_second_save(svs_powercut_backend(after));
///             svs_powercut_destroy(after);
///         }
///         svs_powercut_destroy(disk);
///     }
///
/// Whatever was not synced may or may not be there after a reboot, each on its own: every 512-byte
/// sector of every write (or noise in its place), each file's length, and each creation, rename and
/// removal. What a failed sync covered stays readable until the reboot, and is never made durable.
#ifndef SAVESTONE_POWERCUT_H
#define SAVESTONE_POWERCUT_H

#include <savestone/backend.h>

typedef struct svs_powercut svs_powercut;

typedef struct svs_powercut_options {
    const svs_allocator *allocator;
    bool whole_files; ///< Like a console: files can only be replaced, all or nothing.
    const void *reserved[2];
} svs_powercut_options;

/// An empty disk. Null if out of memory.
SVS_CHECKED_API svs_powercut *svs_powercut_create(const svs_powercut_options *options);
/// Close the stores that use it first. Accepts null.
SVS_API void svs_powercut_destroy(svs_powercut *disk);

/// Valid until the disk is destroyed.
SVS_API const svs_backend *svs_powercut_backend(svs_powercut *disk);

/// Lets `changes` more creations, writes, syncs, renames and removals happen. The next one, and
/// every call after it, fails with SVS_UNREACHABLE.
SVS_API void svs_powercut_cut_after(svs_powercut *disk, uint64_t changes);

/// Lets `calls` more calls of any kind through, and fails just the next one with `status`, such as
/// SVS_DISK_FULL. A write that fails stores half of its bytes.
SVS_API void svs_powercut_fail_after(svs_powercut *disk, uint64_t calls, svs_status status);

/// Whether the last cut or failure that was asked for has happened.
SVS_API bool svs_powercut_struck(svs_powercut *disk);

/// Makes the disk work again with nothing lost and nothing synced, as if only the game had been
/// killed.
SVS_API void svs_powercut_resume(svs_powercut *disk);

/// A new disk with what could be left if the power went now. `disk` is not changed. Seed 0 keeps
/// only what was synced, 1 keeps everything, and others choose at random. Null if out of memory.
SVS_CHECKED_API svs_powercut *svs_powercut_reboot(svs_powercut *disk, uint64_t seed);

/// A hash of all names and contents as they read now, for telling states apart.
SVS_API uint64_t svs_powercut_fingerprint(svs_powercut *disk);

#endif // layer: storage
