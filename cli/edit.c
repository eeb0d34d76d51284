// set and remove: changing one value by path.
#include "path.h"
#include "saves.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static exit_status save_entry(session *s, const char *key, svs_value value) {
    REQUIRE(checked(s, svs_put(s->slot, key, value, &s->error)));
    return saved(s, svs_save(s->slot, nullptr, &s->error));
}

static svs_read_options into_document(const place *at) {
    return (svs_read_options){.allocator = svs_document_allocator(at->document)};
}

static const char *quoting_advice(const session *s, svs_span json) {
    const bool bare_word = s->error.status == SVS_SYNTAX && s->error.line && json.size &&
                           isalpha(*(const uint8_t *)json.data);
    return bare_word ? ". Text needs quotes inside the shell's: '\"Ada\"'" : "";
}

// ---- Replacing ----------------------------------------------------------------------------------

static bool is_compound(svs_span json) { return json.size && strchr("{[", *(char *)json.data); }

/// What the JSON leaves out goes back to its default, so an object's or a list's changes are shown.
static exit_status replace_part(session *s, const place *at, svs_value part, svs_span json) {
    const svs_value entry = svs_document_value(at->document);
    const svs_read_options options = into_document(at);
    svs_document *before = nullptr;
    if (is_compound(json))
        REQUIRE(checked(s, svs_document_copy(part, nullptr, &before, &s->error)));
    exit_status status = svs_json_set(entry, at->rest, json, &options, &s->error) == SVS_OK
                             ? save_entry(s, at->key, entry)
                             : fail_at(s, at, 0, quoting_advice(s, json));
    if (status == EXIT_DONE && before)
        status = print_changes(svs_document_value(before), part, at->typed, nullptr);
    svs_document_destroy(before);
    return status;
}

// ---- Adding and removing ------------------------------------------------------------------------
// The list or map is edited as an `any` and converted back, which checks its keys and its limit.

static void *allocate_in(const place *at, size_t size) {
    const svs_allocator *arena = svs_document_allocator(at->document);
    void *block = arena->allocate(arena->context, size + 1);
    if (!block) exit((int)fail("out of memory"));
    return block;
}

/// A last step without its dot, brackets and quotes.
static svs_text step_name(const place *at, const char *step) {
    const bool quoted = strncmp(step, "[\"", 2) == 0;
    const size_t margin = (size_t)(*step == '[') + quoted;
    const char *end = step + strlen(step) - margin;
    svs_text name = {allocate_in(at, strlen(step)), 0};
    for (step += *step == '.' ? 1 : margin; step < end; step++) {
        if (quoted && *step == '\\') step++;
        name.data[name.size++] = *step;
    }
    name.data[name.size] = '\0';
    return name;
}

static void *with_one_more(const place *at, const void *items, size_t count, size_t size) {
    void *larger = allocate_in(at, (count + 1) * size);
    return count ? memcpy(larger, items, count * size) : larger;
}

static svs_status add_part(const place *at, svs_any *holder, svs_text name, svs_any value,
                           svs_error *error) {
    if (holder->kind == SVS_ANY_OBJECT) {
        svs_any_object *object = &holder->object;
        object->members = with_one_more(at, object->members, object->count, sizeof(svs_any_member));
        object->members[object->count++] = (svs_any_member){name, value};
        return SVS_OK;
    }
    if (holder->kind != SVS_ANY_LIST)
        return svs_fail(error, SVS_MISMATCH, "is no list or map, so set it as a whole");
    svs_any_list *list = &holder->list;
    char end[24];
    snprintf(end, sizeof end, "%zu", list->count);
    if (strcmp(name.data, end) != 0 && strcmp(name.data, "-") != 0)
        return svs_fail(error, SVS_MISMATCH, "grows at its end, which is [%s] or [-]", end);
    list->items = with_one_more(at, list->items, list->count, sizeof(svs_any));
    list->items[list->count++] = value;
    return SVS_OK;
}

/// The part is known to exist.
static void remove_part(svs_any *holder, svs_text name) {
    if (holder->kind == SVS_ANY_LIST) {
        svs_any_list *list = &holder->list;
        const size_t index = (size_t)strtoull(name.data, nullptr, 10);
        memmove(list->items + index, list->items + index + 1,
                (--list->count - index) * sizeof(svs_any));
        return;
    }
    size_t kept = 0;
    for (size_t i = 0; i < holder->object.count; i++) {
        const svs_any_member member = holder->object.members[i];
        if (member.key.size != name.size || memcmp(member.key.data, name.data, name.size) != 0)
            holder->object.members[kept++] = member;
    }
    holder->object.count = kept;
}

/// Adds `value` as the last step of the path, or with a null `value` removes that step. `whole` is
/// the first `size` bytes of the path, and gets converted to `*any`.
static svs_status edit_as_any(const place *at, svs_value whole, size_t size, const svs_any *value,
                              svs_any *any, svs_error *error) {
    const svs_read_options options = into_document(at);
    const size_t last = before_last_step(at->rest, strlen(at->rest));
    svs_value holder;
    svs_status status = svs_copy(whole, any_value(any), &options, error);
    if (status == SVS_OK)
        status = part_at(any_value(any), at->rest + size, last - size, &holder, error);
    if (status != SVS_OK) return status;
    const svs_text name = step_name(at, at->rest + last);
    if (value) return add_part(at, holder.data, name, *value, error);
    remove_part(holder.data, name);
    return SVS_OK;
}

/// An imported object's fields are its type, so the entry gets a new one.
static exit_status reshape_imported(session *s, const place *at, const svs_any *value) {
    svs_any any;
    if (edit_as_any(at, svs_document_value(at->document), 0, value, &any, &s->error) != SVS_OK)
        return fail_at(s, at, 0, "");
    REQUIRE(put_any(s, at->key, &any));
    return saved(s, svs_save(s->slot, nullptr, &s->error));
}

static exit_status reshape(session *s, const place *at, const svs_any *value) {
    const svs_value entry = svs_document_value(at->document);
    const size_t size = before_last_step(at->rest, strlen(at->rest));
    svs_value holder;
    if (part_at(entry, at->rest, size, &holder, &s->error) != SVS_OK)
        return no_such_part(s, at, ". Add that first");
    const svs_kind kind = past_optionals(holder.type)->kind;
    if (kind == SVS_STRUCT && !is_declared(at->key, entry.type))
        return reshape_imported(s, at, value);
    if (kind == SVS_STRUCT || kind == SVS_ARRAY || kind == SVS_UNION) {
        svs_fail(&s->error, SVS_MISMATCH, "the game's type fixes which parts it has");
        return fail_at(s, at, size, "; only a list or a map can gain or lose one");
    }
    const svs_read_options options = into_document(at);
    svs_any any;
    if (edit_as_any(at, holder, size, value, &any, &s->error) != SVS_OK ||
        svs_copy(any_value(&any), holder, &options, &s->error) != SVS_OK)
        return fail_at(s, at, size, "");
    return save_entry(s, at->key, entry);
}

// ---- The commands -------------------------------------------------------------------------------

static exit_status set_part(const arguments *given, session *s, const place *at, svs_span json) {
    svs_value part;
    const svs_status found = svs_at(svs_document_value(at->document), at->rest, &part, &s->error);
    if (found == SVS_OK) return replace_part(s, at, part, json);
    if (found != SVS_ABSENT || !option_value(given, "add"))
        return no_such_part(s, at, ". To add it, give --add");
    const svs_read_options options = into_document(at);
    svs_any value;
    if (svs_json_read(json, any_value(&value), &options, &s->error) != SVS_OK)
        return fail_at(s, at, strlen(at->rest), quoting_advice(s, json));
    return reshape(s, at, &value);
}

static exit_status add_entry(session *s, const char *key, svs_span json) {
    svs_document *document;
    if (svs_json_import(json, nullptr, &document, &s->error) != SVS_OK)
        return fail_at(s, &(place){.key = key, .rest = ""}, 0, quoting_advice(s, json));
    const exit_status status = save_entry(s, key, svs_document_value(document));
    svs_document_destroy(document);
    return status;
}

static exit_status set_value(const arguments *given, session *s) {
    const char *path = given->operands[1];
    const svs_span json = {given->operands[2], strlen(given->operands[2])};
    place at = {};
    if (option_value(given, "add") && *path && !strpbrk(path, ".[") && !svs_has(s->slot, path))
        return add_entry(s, path, json);
    REQUIRE(find_entry(s, path, &at));
    const exit_status status = set_part(given, s, &at, json);
    svs_document_destroy(at.document);
    return status;
}

exit_status run_set(const arguments *given) { return with_slot(given, TO_CHANGE, set_value); }

static exit_status remove_value(const arguments *given, session *s) {
    place at = {};
    // A whole entry is not loaded, so that one which no longer loads can be removed too.
    if (match_entry(s, given->operands[1], &at) && !*at.rest) {
        REQUIRE(checked(s, svs_remove(s->slot, at.key, &s->error)));
        return saved(s, svs_save(s->slot, nullptr, &s->error));
    }
    REQUIRE(find_entry(s, given->operands[1], &at));
    const exit_status status =
        svs_at(svs_document_value(at.document), at.rest, &(svs_value){}, &s->error) == SVS_OK
            ? reshape(s, &at, nullptr)
            : no_such_part(s, &at, "");
    svs_document_destroy(at.document);
    return status;
}

exit_status run_remove(const arguments *given) { return with_slot(given, TO_CHANGE, remove_value); }
