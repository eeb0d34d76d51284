// Paths such as `bag[2].count` and `flags["door 1"]`.
#include "base/error.h"
#include "base/memory.h"
#include "value/lifetime.h"
#include "value/parts.h"

typedef struct path_step {
    const char *text; ///< Without dot, brackets or quotes.
    size_t size;
    bool quoted; ///< A backslash then takes the next byte as it is.
} path_step;

// Gives what follows the step, or null if it is malformed.
static const char *scan_step(const char *path, bool first, path_step *step) {
    if (*path != '[') {
        if (!first && *path++ != '.') return nullptr;
        *step = (path_step){.text = path, .size = strcspn(path, ".[]\"")};
        return step->size ? path + step->size : nullptr;
    }
    if (*++path != '"') {
        *step = (path_step){.text = path, .size = strcspn(path, "[]\"")};
        return step->size && path[step->size] == ']' ? path + step->size + 1 : nullptr;
    }
    const char *end = ++path;
    while (*end && *end != '"') end += *end == '\\' && end[1] ? 2 : 1;
    *step = (path_step){.text = path, .size = (size_t)(end - path), .quoted = true};
    return end[0] == '"' && end[1] == ']' ? end + 2 : nullptr;
}

static bool step_names(const path_step *step, svs_span name) {
    size_t matched = 0;
    for (size_t i = 0; i < step->size; i++, matched++) {
        if (step->quoted && step->text[i] == '\\') i++;
        if (matched == name.size || ((const char *)name.data)[matched] != step->text[i]) {
            return false;
        }
    }
    return matched == name.size;
}

static svs_status find_part(const value_parts *parts, const path_step *step, size_t *index,
                            svs_error *error) {
    const int shown = (int)svs__min(step->size, 80);
    if (parts->form == PARTS_INDEXED) {
        uint64_t number;
        if (!step->quoted && strspn(step->text, "0123456789") >= step->size &&
            svs__parse_u64(step->text, step->size, &number) && number < parts->count) {
            *index = (size_t)number;
            return SVS_OK;
        }
        return svs_fail(error, SVS_ABSENT, "has %zu elements, counted from 0, so none is %.*s",
                        parts->count, shown, step->text);
    }
    // From the end, since of an object's repeated keys the last is the one that counts elsewhere.
    for (*index = parts->count; (*index)--;) {
        char room[NUMBER_TEXT_ROOM];
        svs_span name;
        TRY(svs__part_name(parts, *index, room, &name, error));
        if (step_names(step, name)) return SVS_OK;
    }
    return svs_fail(error, SVS_ABSENT, "%s no \"%.*s\"",
                    parts->value.type ? "has" : "is null, so it has", shown, step->text);
}

static svs_status take_step(path_target *target, const path_step *step, svs_error *error) {
    load_budget budget = svs__budget(nullptr);
    value_parts parts;
    TRY(svs__open_parts(target->part, &parts, &budget, error));
    size_t index = 0;
    const svs_status status = find_part(&parts, step, &index, error);
    if (status == SVS_OK) {
        const svs_type *type = parts.value.type;
        *target = (path_target){
            .part = svs__part(&parts, index),
            .map = type->kind == SVS_MAP && !parts.single ? type : nullptr,
            .is_key = target->map && svs__key_field(target->map) == &type->fields[index],
        };
    }
    svs__close_parts(&parts);
    if (status != SVS_OK || target->part.type) return status;
    return svs_fail(error, SVS_ABSENT, "its case %s holds nothing", parts.key->name);
}

// Makes the first `size` bytes of `path` the place of the error.
static svs_status in_path_start(svs_status status, const char *path, size_t size,
                                svs_error *error) {
    char start[sizeof error->path] = {};
    memcpy(start, path, svs__min(size, sizeof start - 1));
    return size ? svs__in_step(status, start, error) : status;
}

svs_status svs__follow_path(svs_value value, const char *path, path_target *target,
                            svs_error *error) {
    if (!path) return svs_fail(error, SVS_MISUSE, "the path is null");
    path_step step;
    for (const char *rest = path; *rest;) {
        const char *next = scan_step(rest, rest == path, &step);
        if (!next) {
            return svs_fail(error, SVS_SYNTAX,
                            "the path %.100s is malformed at byte %zu; write it like "
                            "bag[2].count or flags[\"door 1\"]",
                            path, (size_t)(rest - path) + 1);
        }
        rest = next;
    }
    *target = (path_target){.part = value};
    for (const char *rest = path; *rest;) {
        const char *next = scan_step(rest, rest == path, &step);
        const svs_status status = take_step(target, &step, error);
        if (status != SVS_OK) return in_path_start(status, path, (size_t)(rest - path), error);
        rest = next;
    }
    return SVS_OK;
}

svs_status svs_at(svs_value value, const char *path, svs_value *part, svs_error *error) {
    if (!part) return svs_fail(error, SVS_MISUSE, "the result is null");
    TRY(svs__check_value(value, nullptr, error));
    path_target target;
    TRY(svs__follow_path(value, path, &target, error));
    *part = target.part;
    return SVS_OK;
}
