// info, history and list: what slots say about themselves.
#include "saves.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct short_text {
    char text[96];
} short_text;

static short_text date_of(const svs_save_info *save, bool local) {
    const time_t seconds = (time_t)(save->time / 1000);
    const struct tm *parts = local ? localtime(&seconds) : gmtime(&seconds);
    short_text date = {"unknown"};
    if (parts) strftime(date.text, sizeof date.text, local ? "%F %T %z" : "%FT%TZ", parts);
    return date;
}

static short_text kind_of(const svs_save_info *save) {
    short_text kind;
    snprintf(kind.text, sizeof kind.text, "%s%s%s", save->stable ? "stable" : "snapshot",
             save->new_game ? ", new game" : "", save->pinned ? ", pinned" : "");
    return kind;
}

static short_text play_time_of(const svs_summary *summary) {
    const double seconds = summary->play_seconds;
    const uint64_t whole = seconds > 0 && seconds < 1e15 ? (uint64_t)seconds : 0;
    short_text played = {};
    if (whole)
        snprintf(played.text, sizeof played.text, "%" PRIu64 ":%02u:%02u", whole / 3600,
                 (unsigned)(whole / 60 % 60), (unsigned)(whole % 60));
    return played;
}

// ---- For people ---------------------------------------------------------------------------------

static void print_save_line(const char *label, const svs_save_info *save) {
    if (save->status != SVS_OK && !save->generation) {
        print_line(stdout, "%s%s", label, svs_status_name(save->status));
        return;
    }
    const svs_summary *summary = &save->summary;
    const short_text played = play_time_of(summary);
    print_line(stdout, "%sgeneration %" PRIu64 "  %s  version %" PRIu32 "  %s%s%s%s%s%s%s", label,
               save->generation, date_of(save, true).text, save->version, kind_of(save).text,
               *summary->title ? "  " : "", summary->title, *summary->scene ? "  in " : "",
               summary->scene, *played.text ? "  played " : "", played.text);
}

exit_status print_conflicts(session *s) {
    svs_saves *others;
    REQUIRE(checked(s, svs_slot_conflicts(s->slot, &others, &s->error)));
    if (others->count) print_save_line("  local    ", svs_slot_info(s->slot));
    for (size_t i = 0; i < others->count; i++) {
        char label[40] = "  other    ";
        if (others->count > 1) snprintf(label, sizeof label, "  other %-2zu ", i + 1);
        print_save_line(label, &others->items[i]);
    }
    svs_saves_free(others);
    return EXIT_DONE;
}

static void print_fact(const char *label, const char *text) {
    if (*text) print_line(stdout, "%-11s %s", label, text);
}

static exit_status show_info(const arguments *, session *s) {
    const svs_save_info *save = svs_slot_info(s->slot);
    print_line(stdout, "generation  %" PRIu64 " (%s)", save->generation, kind_of(save).text);
    print_line(stdout, "version     %" PRIu32, save->version);
    print_fact("saved", date_of(save, true).text);
    print_fact("encrypted", save->encrypted ? "yes" : "no");
    const svs_summary *summary = &save->summary;
    print_fact("title", summary->title);
    print_fact("scene", summary->scene);
    print_fact("played", play_time_of(summary).text);
    for (size_t i = 0; i < summary->field_count; i++)
        print_fact(summary->fields[i].name, summary->fields[i].value);
    if (summary->thumbnail.size)
        print_line(stdout, "thumbnail   %zu bytes", summary->thumbnail.size);
    print_string("\n");
    print_line(stdout, "%10s  entry", "bytes");
    for (const char *key = nullptr; (key = svs_next_key(s->slot, nullptr, key));)
        print_line(stdout, "%10" PRIu64 "  %s", svs_entry_size(s->slot, key), key);
    if (svs_report_find(svs_slot_report(s->slot), SVS_NOTE_CONFLICT)) {
        print_string("\nIn conflict:\n");
        return print_conflicts(s);
    }
    return EXIT_DONE;
}

// ---- For scripts --------------------------------------------------------------------------------

static svs_any any_text(const char *text) {
    return (svs_any){.kind = SVS_ANY_STRING, .text = {(char *)text, strlen(text)}};
}

static svs_any any_bool(bool value) { return (svs_any){.kind = SVS_ANY_BOOL, .boolean = value}; }
static svs_any any_int(int64_t value) { return (svs_any){.kind = SVS_ANY_INT, .integer = value}; }

static void *allocate_or_exit(const svs_allocator *arena, size_t count, size_t size) {
    void *block = arena ? arena->allocate(arena->context, count * size + 1) : nullptr;
    if (!block) exit((int)fail("out of memory"));
    return block;
}

static svs_any any_object(const svs_allocator *arena, size_t room) {
    return (svs_any){.kind = SVS_ANY_OBJECT,
                     .object.members = allocate_or_exit(arena, room, sizeof(svs_any_member))};
}

static svs_any any_list(const svs_allocator *arena, size_t room) {
    return (svs_any){.kind = SVS_ANY_LIST,
                     .list.items = allocate_or_exit(arena, room, sizeof(svs_any))};
}

static void add_member(svs_any *object, const char *key, svs_any value) {
    object->object.members[object->object.count++] = (svs_any_member){any_text(key).text, value};
}

static svs_any describe_summary(const svs_allocator *arena, const svs_summary *summary) {
    svs_any fields = any_object(arena, summary->field_count);
    for (size_t i = 0; i < summary->field_count; i++)
        add_member(&fields, summary->fields[i].name, any_text(summary->fields[i].value));
    svs_any object = any_object(arena, 5);
    add_member(&object, "title", any_text(summary->title));
    add_member(&object, "scene", any_text(summary->scene));
    add_member(&object, "play_seconds",
               (svs_any){.kind = SVS_ANY_FLOAT, .real = summary->play_seconds});
    add_member(&object, "fields", fields);
    add_member(&object, "thumbnail_size", any_int((int64_t)summary->thumbnail.size));
    return object;
}

/// Leaves room for the two members that `info` adds.
static svs_any describe_save(const svs_allocator *arena, const svs_save_info *save) {
    short_text *date = allocate_or_exit(arena, 1, sizeof *date);
    *date = date_of(save, false);
    svs_any object = any_object(arena, 10 + 2);
    add_member(&object, "file", any_text(save->name ? save->name : ""));
    add_member(&object, "status", any_text(svs_status_name(save->status)));
    add_member(&object, "generation", any_int((int64_t)save->generation));
    add_member(&object, "stable", any_bool(save->stable));
    add_member(&object, "pinned", any_bool(save->pinned));
    add_member(&object, "new_game", any_bool(save->new_game));
    add_member(&object, "encrypted", any_bool(save->encrypted));
    add_member(&object, "version", any_int(save->version));
    add_member(&object, "time", any_text(date->text));
    add_member(&object, "summary", describe_summary(arena, &save->summary));
    return object;
}

static svs_any describe_saves(const svs_allocator *arena, const svs_saves *saves) {
    svs_any list = any_list(arena, saves->count);
    for (size_t i = 0; i < saves->count; i++)
        list.list.items[list.list.count++] = describe_save(arena, &saves->items[i]);
    return list;
}

static svs_any describe_slot(const svs_allocator *arena, svs_slot *slot, const svs_saves *others) {
    size_t count = 0;
    for (const char *key = nullptr; (key = svs_next_key(slot, nullptr, key));) count++;
    svs_any entries = any_list(arena, count);
    for (const char *key = nullptr; (key = svs_next_key(slot, nullptr, key));) {
        svs_any *entry = &entries.list.items[entries.list.count++];
        *entry = any_object(arena, 2);
        add_member(entry, "key", any_text(key));
        add_member(entry, "size", any_int((int64_t)svs_entry_size(slot, key)));
    }
    svs_any object = describe_save(arena, svs_slot_info(slot));
    add_member(&object, "entries", entries);
    add_member(&object, "conflicts", describe_saves(arena, others));
    return object;
}

/// Prints `saves` as a list or, with a `slot`, as that slot's conflicts. Frees `saves`.
static exit_status print_description(svs_slot *slot, svs_saves *saves) {
    svs_arena *memory = svs_arena_create(nullptr);
    const svs_allocator *arena = memory ? svs_arena_allocator(memory) : nullptr;
    svs_any any = slot ? describe_slot(arena, slot, saves) : describe_saves(arena, saves);
    const exit_status status = print_json(any_value(&any), 2);
    svs_arena_destroy(memory);
    svs_saves_free(saves);
    return status;
}

static exit_status show_info_as_json(const arguments *, session *s) {
    svs_saves *others;
    REQUIRE(checked(s, svs_slot_conflicts(s->slot, &others, &s->error)));
    return print_description(s->slot, others);
}

exit_status run_info(const arguments *given) {
    return with_slot(given, TO_READ, option_value(given, "json") ? show_info_as_json : show_info);
}

static exit_status show_history(const arguments *given, session *s) {
    svs_saves *saves;
    REQUIRE(checked(s, svs_slot_history(s->slot, &saves, &s->error)));
    if (option_value(given, "json")) return print_description(nullptr, saves);
    for (size_t i = 0; i < saves->count; i++) print_save_line("", &saves->items[i]);
    svs_saves_free(saves);
    return EXIT_DONE;
}

exit_status run_history(const arguments *given) { return with_slot(given, TO_READ, show_history); }

static exit_status show_slots(const arguments *given, session *s) {
    REQUIRE(open_folder(given, given->operands[0], TO_READ, s));
    svs_saves *saves;
    REQUIRE(checked(s, svs_store_list(s->store, &saves, &s->error)));
    if (option_value(given, "json")) return print_description(nullptr, saves);
    if (saves->count == 0) print_line(stderr, "%s holds no slot.", given->operands[0]);
    int width = 0;
    for (size_t i = 0; i < saves->count; i++)
        if ((int)strlen(saves->items[i].name) > width) width = (int)strlen(saves->items[i].name);
    for (size_t i = 0; i < saves->count; i++) {
        char label[300];
        snprintf(label, sizeof label, "%-*s  ", width, saves->items[i].name);
        print_save_line(label, &saves->items[i]);
    }
    svs_saves_free(saves);
    return EXIT_DONE;
}

exit_status run_list(const arguments *given) {
    REQUIRE(check_store_path(given));
    session s = {};
    return close_session(&s, show_slots(given, &s));
}
