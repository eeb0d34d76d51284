// get, set and diff: single values, by path.
#include "saves.h"

#include <string.h>

/// The entry that a path starts with, and the path within it.
typedef struct place {
    const char *key;
    const char *rest;
    svs_document *document;
} place;

/// What follows `start` in `path`, if a step ends there.
static const char *after_step(const char *path, const char *start) {
    const size_t size = strlen(start);
    return strncmp(path, start, size) == 0 && strchr(".[", path[size]) ? path + size : nullptr;
}

/// A key may hold dots and brackets itself, so it is matched against the slot's keys: as typed,
/// where the longest wins, or as `["key"]`.
static exit_status find_entry(session *s, const char *path, place *found) {
    svs_buffer quoted = {};
    const bool in_brackets = strncmp(path, "[\"", 2) == 0;
    for (const char *key = nullptr; (key = svs_next_key(s->slot, nullptr, key));) {
        const char *rest = after_step(path, key);
        if (!rest && in_brackets && quote_json(key, &quoted) == EXIT_DONE &&
            strncmp(path + 1, quoted.data, quoted.size) == 0)
            rest = after_step(path + 1 + quoted.size, "]");
        if (rest && (!found->rest || rest > found->rest))
            *found = (place){.key = key, .rest = rest};
    }
    svs_buffer_free(&quoted);
    if (found->key) {
        found->rest += *found->rest == '.';
        return load_entry(s, found->key, &found->document);
    }
    const char *first = svs_next_key(s->slot, nullptr, nullptr);
    if (first && !svs_next_key(s->slot, nullptr, first))
        return fail("%s: a path starts with an entry's name. Did you mean %s%s%s?", s->path, first,
                    *path && *path != '[' ? "." : "", path);
    return no_such_entry(s, path, in_brackets ? strlen(path) : strcspn(path, ".["));
}

/// The library's path starts inside the entry.
static exit_status fail_at(const session *s, const place *at, const char *advice) {
    const char *path = s->error.path;
    return fail("%s: %s%s%s: %s%s", s->path, at->key, *path && *path != '[' ? "." : "", path,
                s->error.cause, advice);
}

static exit_status get_value(const arguments *given, session *s) {
    place at = {};
    REQUIRE(find_entry(s, given->operands[1], &at));
    svs_value part;
    const exit_status status =
        svs_at(svs_document_value(at.document), at.rest, &part, &s->error) == SVS_OK
            ? print_json(part, json_indent(given))
            : fail_at(s, &at, "");
    svs_document_destroy(at.document);
    return status;
}

exit_status run_get(const arguments *given) { return with_slot(given, TO_READ, get_value); }

static exit_status change_value(session *s, const place *at, const char *json) {
    const svs_value entry = svs_document_value(at->document);
    const svs_read_options options = {.allocator = svs_document_allocator(at->document)};
    const svs_status status =
        svs_json_set(entry, at->rest, (svs_span){json, strlen(json)}, &options, &s->error);
    const bool bare_word = status == SVS_SYNTAX && s->error.line && !strchr("\"[{", *json);
    if (status != SVS_OK)
        return fail_at(s, at, bare_word ? ". Text needs quotes inside the shell's: '\"Ada\"'" : "");
    REQUIRE(checked(s, svs_put(s->slot, at->key, entry, &s->error)));
    return saved(s, svs_save(s->slot, nullptr, &s->error));
}

static exit_status set_value(const arguments *given, session *s) {
    place at = {};
    REQUIRE(find_entry(s, given->operands[1], &at));
    const exit_status status = change_value(s, &at, given->operands[2]);
    svs_document_destroy(at.document);
    return status;
}

exit_status run_set(const arguments *given) { return with_slot(given, TO_CHANGE, set_value); }

typedef struct change_texts {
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
    if (!change->before.type)
        print_line(stdout, "%s: added %s", change->path, texts->after.data);
    else if (!change->after.type)
        print_line(stdout, "%s: removed %s", change->path, texts->before.data);
    else
        print_line(stdout, "%s: %s -> %s", change->path, texts->before.data, texts->after.data);
    return SVS_OK;
}

static exit_status diff_entry(session sides[2], const char *key, change_texts *texts) {
    svs_document *documents[2] = {};
    svs_value values[2] = {};
    exit_status status = EXIT_DONE;
    for (size_t i = 0; i < 2 && status == EXIT_DONE; i++) {
        if (svs_has(sides[i].slot, key)) status = load_entry(&sides[i], key, &documents[i]);
        if (documents[i]) values[i] = svs_document_value(documents[i]);
    }
    svs_error error;
    if (status == EXIT_DONE)
        status =
            outcome(documents[0] && documents[1]
                        ? svs_diff(values[0], values[1], key, print_change, texts, nullptr, &error)
                        : print_change(texts, &(svs_change){key, values[0], values[1]}, &error),
                    &error);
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
    change_texts texts = {};
    exit_status status = open_slot(given, given->operands[0], TO_READ, &sides[0]);
    if (status == EXIT_DONE) status = open_slot(given, given->operands[1], TO_READ, &sides[1]);
    for (const char *key = nullptr; status == EXIT_DONE && (key = next_of_both(sides, key));)
        status = diff_entry(sides, key, &texts);
    svs_buffer_free(&texts.before);
    svs_buffer_free(&texts.after);
    return close_session(&sides[0], close_session(&sides[1], status));
}
