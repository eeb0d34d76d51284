/// Results, errors, reports, memory, limits and threads: what every other header builds on.
///
/// These rules hold for the whole API:
/// - A function that can fail returns an svs_status, or a pointer that is null on failure. Its last
///   parameter is an svs_error, which may be null and is written only on failure.
/// - A zeroed options struct, or a null pointer to one, gives safe defaults. Leave `reserved`
///   members zero: later versions turn them into options.
/// - Text is UTF-8, and the C locale never matters.
#ifndef SAVESTONE_BASE_H
#define SAVESTONE_BASE_H

#include <stddef.h>
#include <stdint.h>

#define SVS_VERSION "0.1.0"

#ifdef __cplusplus
#define SVS_LINKAGE extern "C"
#else
#define SVS_LINKAGE extern
#endif

#if defined(_WIN32) && defined(SVS_BUILD_SHARED)
#define SVS_API SVS_LINKAGE __declspec(dllexport)
#elif defined(SVS_BUILD_SHARED)
#define SVS_API SVS_LINKAGE __attribute__((visibility("default")))
#else
#define SVS_API SVS_LINKAGE
#endif

#if defined(__MINGW32__) && !defined(__clang__)
#define SVS_PRINTF(string, first) __attribute__((format(gnu_printf, string, first)))
#elif defined(__GNUC__)
#define SVS_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define SVS_PRINTF(string, first)
#endif

/// For functions whose result says whether they worked.
#ifdef __cplusplus
#define SVS_CHECKED_API SVS_API [[nodiscard]]
#else
#define SVS_CHECKED_API [[nodiscard]] SVS_API
#endif

/// The version of the library that is linked, in the form of SVS_VERSION.
SVS_API const char *svs_version(void);

// ---- Results ------------------------------------------------------------------------------------

/// The numbers never change.
typedef enum svs_status : int32_t {
    SVS_OK = 0,
    SVS_ABSENT = 1,            ///< No such save, entry, path, table or row.
    SVS_DAMAGED = 2,           ///< Stored bytes fail their checks.
    SVS_NEWER = 3,             ///< Written by a newer game or a newer savestone.
    SVS_WRONG_KEY = 4,         ///< Encrypted with another key, or not as the options require.
    SVS_TOO_LARGE = 5,         ///< Past one of the svs_limits.
    SVS_UNREACHABLE = 6,       ///< Storage was denied, failed or is offline.
    SVS_DISK_FULL = 7,         ///< No room or quota left.
    SVS_BUSY = 8,              ///< Another process holds the slot or its file.
    SVS_CONFLICT = 9,          ///< The stored data changed behind the writer's back.
    SVS_MISMATCH = 10,         ///< A value does not fit the type that it is read into.
    SVS_SYNTAX = 11,           ///< Malformed JSON, CSV, xlsx, protobuf or path.
    SVS_MIGRATION_FAILED = 12, ///< A migration step failed or is missing.
    SVS_EXISTS = 13,           ///< The name is taken.
    SVS_MISUSE = 14,           ///< A bad argument, a bad type description or a stale handle.
    SVS_NO_MEMORY = 15,
    SVS_UNSUPPORTED = 16, ///< Needs a component or an ability that is not there.
    SVS_PENDING = 17,     ///< Started and not finished yet.
} svs_status;

/// A few words for a status, such as "disk full".
SVS_API const char *svs_status_name(svs_status status);

/// Where and why a call failed. It owns no memory; text that is too long is cut.
typedef struct svs_error {
    svs_status status;
    uint32_t line;     ///< In a text file or a sheet, from 1; otherwise 0.
    uint32_t column;   ///< From 1; otherwise 0.
    char file[256];    ///< Empty if no file is involved.
    char path[192];    ///< The value at fault, such as `player.bag[2].count`; may be empty.
    char cause[320];   ///< What is wrong, and the way out.
    char message[816]; ///< All of the above as one line to show.
} svs_error;

/// Fills `error` (which may be null) with a cause and no place, and returns `status`. For a game's
/// own callbacks: `return svs_fail(error, SVS_MISMATCH, "level %d is gone", level);`
SVS_API svs_status svs_fail(svs_error *error, svs_status status, const char *format, ...)
    SVS_PRINTF(3, 4);

// ---- Memory -------------------------------------------------------------------------------------

/// Where memory comes from. A null pointer to one, or a zeroed one, means malloc and free.
/// Blocks must be aligned as malloc's are. One given to a store is also called from its worker.
typedef struct svs_allocator {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *block); ///< Null if blocks are only freed all at once.
    void *context;
} svs_allocator;

/// Memory that is freed all at once: the fastest thing to load into. For one thread at a time.
typedef struct svs_arena svs_arena;

/// Takes large blocks from `parent`. Null if out of memory.
SVS_CHECKED_API svs_arena *svs_arena_create(const svs_allocator *parent);
/// Valid until the arena is destroyed.
SVS_API const svs_allocator *svs_arena_allocator(svs_arena *arena);
/// Frees everything that was allocated, and keeps the blocks for reuse.
SVS_API void svs_arena_reset(svs_arena *arena);
SVS_API void svs_arena_destroy(svs_arena *arena);

/// Bytes that someone else owns.
typedef struct svs_span {
    const void *data;
    size_t size;
} svs_span;

/// Bytes that the library made. A zero byte follows them, so text can be used as a C string.
/// Start with a zeroed one. A call that fills a buffer replaces its contents and reuses its memory.
typedef struct svs_buffer {
    char *data;
    size_t size;
    size_t capacity;
    svs_allocator allocator; ///< May be set before first use.
} svs_buffer;

/// Frees the bytes and leaves the buffer empty and usable.
SVS_API void svs_buffer_free(svs_buffer *buffer);

/// What one load may cost. Writers obey the same limits, so that what saves also loads.
/// Zero means the default.
typedef struct svs_limits {
    uint64_t bytes;    ///< Of a file, and of the values made from it. Default 2 GiB.
    uint64_t elements; ///< Of all lists together. Default 2^29.
    uint32_t depth;    ///< Of values nested in values. Default 1,000.
    uint32_t reserved[3];
} svs_limits;

// ---- Reports ------------------------------------------------------------------------------------

/// The numbers never change.
typedef enum svs_note_kind : int32_t {
    SVS_NOTE_FAULT = 1,         ///< One of several errors that were found in one pass.
    SVS_NOTE_RECOVERED = 2,     ///< A file was missing or damaged; the note says what was loaded.
    SVS_NOTE_REPAIRED = 3,      ///< A file was rebuilt from the other.
    SVS_NOTE_REPAIR_FAILED = 4, ///< The save loaded, but its second copy could not be rebuilt.
    SVS_NOTE_KEPT_ASIDE = 5,    ///< An unreadable file was kept under another name.
    SVS_NOTE_CONFLICT = 6,      ///< Another version of the slot exists, and is kept.
    SVS_NOTE_NOT_MIRRORED = 7,  ///< The save is durable, but in one file only.
    SVS_NOTE_MIGRATED = 8,      ///< Migration steps ran.
    SVS_NOTE_IMPORTED = 9,      ///< The slot came from the game's old files.
    SVS_NOTE_SAFE_CHANGE = 10,  ///< A schema change that old saves survive.
    SVS_NOTE_ROW_RENAMED = 11,  ///< A saved id followed its table row's new id.
    SVS_NOTE_SET_ASIDE = 12,    ///< A list element's table row is gone; the element is kept.
    SVS_NOTE_RETURNED = 13,     ///< A set-aside element is back in its list.
    SVS_NOTE_ROW_MISSING = 14,  ///< A saved id has no table row, and was left as it is.
    SVS_NOTE_WARNING = 15,      ///< Anything else worth a line in a log.
} svs_note_kind;

/// One line of a report. Its strings are never null, and last as long as the report's contents.
typedef struct svs_note {
    svs_note_kind kind;
    svs_status status; ///< Of the failure behind the note, or SVS_OK.
    uint32_t line;
    uint32_t column;
    const char *file;
    const char *path;
    const char *cause;
    const char *message;
} svs_note;

/// A list of things that the game should know and that did not stop the call.
typedef struct svs_report svs_report;

/// Null if out of memory.
SVS_CHECKED_API svs_report *svs_report_create(const svs_allocator *allocator);
SVS_API void svs_report_clear(svs_report *report);
SVS_API void svs_report_destroy(svs_report *report);
/// A null report counts as an empty one, here and below.
SVS_API size_t svs_report_count(const svs_report *report);
/// Null past the end.
SVS_API const svs_note *svs_report_at(const svs_report *report, size_t index);
/// The first note of a kind, or null.
SVS_API const svs_note *svs_report_find(const svs_report *report, svs_note_kind kind);
/// How many notes were left out: those past the first 100,000, or for lack of memory.
SVS_API size_t svs_report_omitted(const svs_report *report);

// ---- Threads ------------------------------------------------------------------------------------

/// Where background work runs. Zeroed, it runs on one thread of ours, started when first needed.
typedef struct svs_jobs {
    /// Hands work to the engine's job system, which must call `run(job)` once, on any thread. A job
    /// may block on the disk. One store has at most one job at work at a time. A call that must
    /// wait does the work of a job that has not started; that job must still be run, even after the
    /// store is closed, and then only frees itself.
    void (*submit)(void *context, void (*run)(void *job), void *job);
    void *context;
    /// Uses no other thread: background work runs inside the calls that poll or wait for it.
    bool no_threads;
} svs_jobs;

#endif // layer: base
