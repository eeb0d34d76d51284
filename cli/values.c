// get and diff: reading values by path.
#include "path.h"
#include "saves.h"

#include <string.h>

static exit_status get_value(const arguments *given, session *s) {
    place at = {};
    REQUIRE(find_entry(s, given->operands[1], &at));
    svs_value part;
    const exit_status status =
        svs_at(svs_document_value(at.document), at.rest, &part, &s->error) == SVS_OK
            ? print_json(part, json_indent(given))
            : no_such_part(s, &at, "");
    svs_document_destroy(at.document);
    return status;
}

exit_status run_get(const arguments *given) { return with_slot(given, TO_READ, get_value); }

typedef struct change_texts {
    const char *start; ///< Of every path.
    svs_buffer before, after;
} change_texts;

static svs_status print_change(void *context, const svs_change *change, svs_error *error) {
    change_texts *texts = context;
    svs_status status = SVS_OK;
    if (change->before.type)
        status = svs_json_write(change->before, nullptr, &texts->before, error);
    if (change->after.type && status == SVS_OK)
        status = svs_json_write(change->after, nullptr, &texts->after, error);
    if (status != SVS_OK) return status;
    const bool both = change->before.type && change->after.type;
    const char *verb = change->before.type ? "removed " : "added ";
    print_line(stdout, "%s%s%s: %s%s%s%s", texts->start, *texts->start ? joint(change->path) : "",
               change->path, both ? "" : verb, change->before.type ? texts->before.data : "",
               both ? " -> " : "", change->after.type ? texts->after.data : "");
    return SVS_OK;
}

exit_status print_changes(svs_value before, svs_value after, const char *start, const char *name) {
    change_texts texts = {.start = start};
    svs_error error;
    const svs_status status =
        before.type && after.type
            ? svs_diff(before, after, name, print_change, &texts, nullptr, &error)
            : print_change(&texts, &(svs_change){name, before, after}, &error);
    svs_buffer_free(&texts.before);
    svs_buffer_free(&texts.after);
    return outcome(status, &error);
}

static exit_status diff_entry(session sides[2], const char *key) {
    svs_document *documents[2] = {};
    svs_value values[2] = {};
    exit_status status = EXIT_DONE;
    for (size_t i = 0; i < 2 && status == EXIT_DONE; i++) {
        if (svs_has(sides[i].slot, key)) status = load_entry(&sides[i], key, &documents[i]);
        if (documents[i]) values[i] = svs_document_value(documents[i]);
    }
    if (status == EXIT_DONE) status = print_changes(values[0], values[1], "", key);
    svs_document_destroy(documents[0]);
    svs_document_destroy(documents[1]);
    return status;
}

/// The first key after `after` that either slot has.
static const char *next_of_both(session sides[2], const char *after) {
    const char *a = svs_next_key(sides[0].slot, nullptr, after);
    const char *b = svs_next_key(sides[1].slot, nullptr, after);
    return !b || (a && strcmp(a, b) < 0) ? a : b;
}

exit_status run_diff(const arguments *given) {
    session sides[2] = {};
    exit_status status = open_slot(given, given->operands[0], TO_READ, &sides[0]);
    if (status == EXIT_DONE) status = open_slot(given, given->operands[1], TO_READ, &sides[1]);
    for (const char *key = nullptr; status == EXIT_DONE && (key = next_of_both(sides, key));)
        status = diff_entry(sides, key);
    return close_session(&sides[0], close_session(&sides[1], status));
}
