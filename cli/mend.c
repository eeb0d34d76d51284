// restore, resolve, verify and repair: getting a slot back in order.
#include "saves.h"

#include <inttypes.h>
#include <string.h>

static exit_status restore(const arguments *given, session *s) {
    uint64_t generation = 0;
    REQUIRE(option_number(given, "generation", &generation));
    progress("Restoring %s", s->path);
    if (generation) return saved(s, svs_slot_restore(s->slot, generation, &s->error));
    if (option_value(given, "stable")) return saved(s, svs_slot_restore_stable(s->slot, &s->error));
    return saved(s, svs_slot_restore_backup(s->slot, &s->error));
}

exit_status run_restore(const arguments *given) {
    uint64_t generation;
    if (given->operands[0][split_generation(given->operands[0], &generation)])
        return usage_error(given->command, "name the slot alone, and give --generation %" PRIu64,
                           generation);
    const int choices = !!option_value(given, "generation") + !!option_value(given, "stable") +
                        !!option_value(given, "backup");
    if (choices != 1)
        return usage_error(given->command, "give one of --generation N, --stable and --backup");
    REQUIRE(option_number(given, "generation", &(uint64_t){}));
    return with_slot(given, TO_CHANGE, restore);
}

static exit_status resolve_among(session *s, const svs_saves *others, const char *keep) {
    if (others->count == 0) return fail("%s: there is no conflict", s->path);
    if (strcmp(keep, "local") == 0) return saved(s, svs_slot_resolve(s->slot, nullptr, &s->error));
    uint64_t number = others->count == 1 ? 1 : 0;
    parse_number(keep, &number);
    if (number == 0 || number > others->count)
        return fail("%s: --keep needs a number from 1 to %zu, as 'savestone info' shows them",
                    s->path, others->count);
    return saved(s, svs_slot_resolve(s->slot, &others->items[number - 1], &s->error));
}

static exit_status resolve(const arguments *given, session *s) {
    svs_saves *others;
    REQUIRE(checked(s, svs_slot_conflicts(s->slot, &others, &s->error)));
    const exit_status status = resolve_among(s, others, option_value(given, "keep"));
    svs_saves_free(others);
    return status;
}

exit_status run_resolve(const arguments *given) {
    const char *keep = option_value(given, "keep");
    if (!keep || (strcmp(keep, "local") != 0 && strcmp(keep, "other") != 0 &&
                  !parse_number(keep, &(uint64_t){})))
        return usage_error(given->command, "give --keep local or --keep other");
    return with_slot(given, TO_CHANGE, resolve);
}

typedef svs_status health_function(svs_store *store, const char *name, svs_report *report,
                                   svs_error *error);

static exit_status examine(session *s, health_function *function, svs_report *report) {
    if (!report) return fail("out of memory");
    progress("Checking %s", s->path);
    REQUIRE(checked(s, svs_store_find(s->store, s->name, &s->error)));
    const svs_status status = function(s->store, s->name, report, &s->error);
    const bool repairing = function == svs_store_repair;
    if (repairing && status == SVS_OK) {
        for (size_t i = 0; i < svs_report_count(report); i++)
            print_line(stdout, "%s", svs_report_at(report, i)->message);
    } else {
        print_report(report);
    }
    if (!repairing && status == SVS_DAMAGED && svs_report_find(report, SVS_NOTE_FAULT)) {
        const bool loads = svs_slot_open(s->store, s->name, &s->error);
        if (!loads && s->error.status == SVS_DAMAGED)
            return fail("%s is damaged, and neither file loads. Put back a backup", s->path);
        return fail("%s needs 'savestone repair', which rebuilds a bad file from a good one",
                    s->path);
    }
    REQUIRE(checked(s, status));
    print_line(stdout, "%s: both files are intact", s->path);
    return EXIT_DONE;
}

static exit_status run_health(const arguments *given, slot_use use, health_function *function) {
    session s = {};
    svs_report *report = svs_report_create(nullptr);
    exit_status status = open_store_of(given, given->operands[0], use, &s);
    if (status == EXIT_DONE) status = examine(&s, function, report);
    svs_report_destroy(report);
    return close_session(&s, status);
}

exit_status run_verify(const arguments *given) {
    return run_health(given, TO_READ, svs_store_verify);
}

exit_status run_repair(const arguments *given) {
    return run_health(given, TO_CHANGE, svs_store_repair);
}
