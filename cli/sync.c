// sync: one pass between a folder and a bucket.
#include "saves.h"

#include <savestone/http.h>
#include <savestone/sync.h>
#include <time.h>

static const svs_sync_result *run_pass(svs_sync *sync) {
    svs_sync_start(sync);
    for (;;) {
        const svs_sync_result *result = svs_sync_poll(sync);
        svs_sync_progress now;
        if (!svs_sync_busy(sync, &now)) return result;
        if (now.slot_count == 0)
            progress("Listing the bucket");
        else if (now.byte_count == 0)
            progress("%u of %u slots done", now.slots_done, now.slot_count);
        else
            progress("%u of %u slots done; %.1f of %.1f MB of the next", now.slots_done,
                     now.slot_count, (double)now.bytes_done / 1e6, (double)now.byte_count / 1e6);
        nanosleep(&(struct timespec){.tv_nsec = 5'000'000}, nullptr);
    }
}

static void explain_conflict(session *s, const char *file) {
    s->slot = svs_slot_open_with(s->store, file, &(svs_slot_options){.read_only = true}, &s->error);
    if (s->slot)
        print_conflicts(s);
    else
        checked(s, s->error.status);
    svs_slot_close(s->slot);
    print_line(stderr, "Choose with 'savestone resolve SLOT --keep local' or '--keep other', then "
                       "sync again.");
}

static exit_status print_result(session *s, const svs_sync_result *result) {
    static const char *const words[] = {
        [SVS_SYNC_UP_TO_DATE] = "up to date",
        [SVS_SYNC_PUSHED] = "pushed",
        [SVS_SYNC_PULLED] = "pulled",
        [SVS_SYNC_CONFLICT] = "conflict",
        [SVS_SYNC_DELETED] = "deleted",
        [SVS_SYNC_WAITING] = "waiting for the game to close it",
        [SVS_SYNC_FAILED] = "failed",
    };
    if (result->slot_count == 0 && result->status != SVS_OK) return fail("%s", result->message);
    if (result->slot_count == 0) print_line(stderr, "Neither side has a slot.");
    exit_status status = EXIT_DONE;
    for (size_t i = 0; i < result->slot_count; i++) {
        const svs_sync_slot *slot = &result->slots[i];
        print_line(stdout, "%s: %s", slot->file, words[slot->outcome]);
        if (slot->outcome == SVS_SYNC_FAILED) status = fail("%s", slot->message);
        if (slot->outcome == SVS_SYNC_CONFLICT) explain_conflict(s, slot->file);
        if (slot->outcome == SVS_SYNC_CONFLICT || slot->outcome == SVS_SYNC_WAITING)
            status = EXIT_FAULT;
    }
    return status;
}

static exit_status sync_folder(const arguments *given, session *s, svs_http *http) {
    REQUIRE(open_folder(given, given->operands[0], TO_CHANGE, s));
    const svs_sync_options options = {.transport = svs_http_transport(http)};
    svs_sync *sync = svs_sync_open(svs_store_storage(s->store), &options, &s->error);
    if (!sync) return checked(s, s->error.status);
    const exit_status status = print_result(s, run_pass(sync));
    svs_sync_close(sync);
    return status;
}

exit_status run_sync(const arguments *given) {
    REQUIRE(check_store_path(given));
    session s = {};
    svs_http *http = svs_http_open(&(svs_http_options){.url = given->operands[1]}, &s.error);
    if (!http && s.error.status == SVS_MISUSE)
        return usage_error(given->command, "%s", s.error.message);
    const exit_status status = http ? sync_folder(given, &s, http) : checked(&s, s.error.status);
    svs_http_close(http);
    return close_session(&s, status);
}
