#include "path.h"

#include <stdlib.h>
#include <string.h>

const char *joint(const char *steps) { return *steps && *steps != '[' ? "." : ""; }

/// What follows `start` in `path`, if a step ends there.
static const char *after_step(const char *path, const char *start) {
    const size_t size = strlen(start);
    return strncmp(path, start, size) == 0 && strchr(".[", path[size]) ? path + size : nullptr;
}

/// A key may hold dots and brackets itself, so it is matched against the slot's keys: as typed,
/// where the longest wins, or as `["key"]`.
bool match_entry(session *s, const char *path, place *found) {
    *found = (place){};
    svs_buffer quoted = {};
    const bool in_brackets = strncmp(path, "[\"", 2) == 0;
    for (const char *key = nullptr; (key = svs_next_key(s->slot, nullptr, key));) {
        const char *rest = after_step(path, key);
        if (!rest && in_brackets && quote_json(key, &quoted) == EXIT_DONE &&
            strncmp(path + 1, quoted.data, quoted.size) == 0)
            rest = after_step(path + 1 + quoted.size, "]");
        if (rest && (!found->rest || rest > found->rest))
            *found = (place){.typed = path, .key = key, .rest = rest};
    }
    svs_buffer_free(&quoted);
    if (found->key) found->rest += *found->rest == '.';
    return found->key;
}

exit_status find_entry(session *s, const char *path, place *found) {
    if (match_entry(s, path, found)) return load_entry(s, found->key, &found->document);
    const char *first = svs_next_key(s->slot, nullptr, nullptr);
    if (first && !svs_next_key(s->slot, nullptr, first))
        return fail("%s: a path starts with an entry's name. Did you mean %s%s%s?", s->path, first,
                    joint(path), path);
    return no_such_entry(s, path, *path == '[' ? strlen(path) : strcspn(path, ".["));
}

size_t before_last_step(const char *path, size_t size) {
    size_t last = 0;
    bool quoted = false;
    for (size_t i = 0; i < size; i++) {
        if (path[i] == '"') quoted = !quoted;
        if (quoted && path[i] == '\\') i++;
        if (!quoted && (path[i] == '.' || path[i] == '[')) last = i;
    }
    return last;
}

svs_status part_at(svs_value value, const char *path, size_t size, svs_value *part,
                   svs_error *error) {
    char *start = strndup(path, size);
    const svs_status status =
        start ? svs_at(value, start, part, error) : svs_fail(error, SVS_NO_MEMORY, "out of memory");
    free(start);
    return status;
}

const svs_type *past_optionals(const svs_type *type) {
    while (type->kind == SVS_OPTIONAL) type = type->element;
    return type;
}

exit_status fail_at(const session *s, const place *at, size_t size, const char *advice) {
    // The library goes on to tell a programmer how to declare a field, which is no way out here.
    const char *cause = s->error.cause;
    const size_t shown = strstr(cause, ".was") ? strcspn(cause, ";") : strlen(cause);
    return fail("%s: %s%s%.*s%s%s: %.*s%s", s->path, at->key, size ? joint(at->rest) : "",
                (int)size, at->rest, joint(s->error.path), s->error.path, (int)shown, cause,
                advice);
}

exit_status no_such_part(const session *s, const place *at, const char *advice) {
    if (s->error.status != SVS_ABSENT) return fail_at(s, at, 0, "");
    const svs_value entry = svs_document_value(at->document);
    svs_value holder = entry;
    size_t size = before_last_step(at->rest, strlen(at->rest));
    while (size && part_at(entry, at->rest, size, &holder, nullptr) != SVS_OK)
        size = before_last_step(at->rest, size);
    const svs_type *type = size ? holder.type : entry.type;
    if (type->kind != SVS_STRUCT || type->field_count == 0) return fail_at(s, at, 0, advice);
    name_list fields = {};
    for (size_t i = 0; i < type->field_count && add_name(&fields, type->fields[i].name);) i++;
    char text[2 * sizeof fields.text];
    snprintf(text, sizeof text, ". It has %s%s", fields.text,
             is_declared(at->key, entry.type) ? "" : advice);
    return fail_at(s, at, 0, text);
}
