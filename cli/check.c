// check: whether one version's types would load another's data.
#include "saves.h"

#include <inttypes.h>
#include <savestone/reconcile.h>
#include <string.h>

/// A slot, or else a schema dump.
typedef struct side {
    session session;
    svs_schema *dump;
    uint32_t version;
} side;

static exit_status open_side(const arguments *given, const char *path, side *opened) {
    opened->session.path = path;
    if (names_a_slot(path)) {
        REQUIRE(open_slot(given, path, TO_READ, &opened->session));
        opened->version = svs_slot_info(opened->session.slot)->version;
        return EXIT_DONE;
    }
    svs_buffer json = {};
    svs_error error;
    exit_status status = read_input(path, &json);
    if (status == EXIT_DONE &&
        svs_schema_from_dump(span_of(&json), &(svs_read_options){.file = path}, &opened->version,
                             &opened->dump, &error) != SVS_OK)
        status = fail("%s. Give a .sav, or what svs_schema_dump wrote", error.message);
    svs_buffer_free(&json);
    return status;
}

/// The key of the entry at `index`, given the one before it. Null past the end.
static const char *key_at(side *of, size_t index, const char *before) {
    if (!of->dump) return svs_next_key(of->session.slot, nullptr, before);
    const svs_type *entries = svs_schema_root(of->dump);
    return index < entries->field_count ? entries->fields[index].name : nullptr;
}

static const svs_type *dumped_type(const side *of, const char *key) {
    const svs_type *entries = svs_schema_root(of->dump);
    for (size_t i = 0; i < entries->field_count; i++)
        if (strcmp(entries->fields[i].name, key) == 0) return entries->fields[i].type;
    return nullptr;
}

static bool has_entry(const side *of, const char *key) {
    return of->dump ? dumped_type(of, key) != nullptr : svs_has(of->session.slot, key);
}

/// A slot's type lasts as long as `*document`.
static exit_status type_of(side *of, const char *key, const svs_type **type,
                           svs_document **document) {
    if (!of->dump) REQUIRE(load_entry(&of->session, key, document));
    *type = of->dump ? dumped_type(of, key) : svs_document_value(*document).type;
    return EXIT_DONE;
}

static exit_status compare_entry(side *old, side *new, const char *key, svs_report *report) {
    svs_document *documents[2] = {};
    const svs_type *stored, *today;
    exit_status status = type_of(old, key, &stored, &documents[0]);
    if (status == EXIT_DONE) status = type_of(new, key, &today, &documents[1]);
    if (status == EXIT_DONE) {
        svs_error error;
        const svs_status compared = svs_type_compare(stored, today, key, report, &error);
        if (compared != SVS_MISMATCH) status = outcome(compared, &error);
    }
    svs_document_destroy(documents[0]);
    svs_document_destroy(documents[1]);
    return status;
}

static bool is_listed(const char *list, const char *key) {
    for (; list && *list; list += strspn(list, ", ")) {
        const size_t length = strcspn(list, ",");
        if (length == strlen(key) && strncmp(list, key, length) == 0) return true;
        list += length;
    }
    return false;
}

/// The library's own entries come and go with where the player has been.
static bool is_incidental(const char *key) {
    return strncmp(key, "scene/", strlen("scene/")) == 0 || strcmp(key, SVS_SET_ASIDE_KEY) == 0;
}

static size_t print_changes(const svs_report *report) {
    size_t faults = svs_report_omitted(report);
    for (size_t i = 0; i < svs_report_count(report); i++) {
        const svs_note *note = svs_report_at(report, i);
        faults += note->kind == SVS_NOTE_FAULT;
        print_line(stdout, "%-6s  %s", note->kind == SVS_NOTE_FAULT ? "BREAKS" : "safe",
                   note->message);
    }
    return faults;
}

static exit_status compare_sides(side *old, side *new, const char *excepted, svs_report *report) {
    size_t faults = new->version < old->version;
    if (faults)
        print_line(stdout, "BREAKS  version %" PRIu32 " refuses the saves of version %" PRIu32,
                   new->version, old->version);
    const char *key = nullptr;
    for (size_t i = 0; (key = key_at(old, i, key)); i++) {
        if (is_listed(excepted, key)) continue;
        if (has_entry(new, key)) {
            svs_report_clear(report);
            REQUIRE(compare_entry(old, new, key, report));
            faults += print_changes(report);
        } else if (old->dump || !is_incidental(key)) {
            faults++;
            print_line(stdout, "BREAKS  %s: the entry is no longer read. Move it in a step", key);
        }
    }
    for (size_t i = 0; (key = key_at(new, i, key)); i++)
        if (!has_entry(old, key)) print_line(stdout, "safe    %s: a new entry", key);
    if (faults)
        return fail("%zu change%s would lose or refuse old data%s", faults, faults == 1 ? "" : "s",
                    new->version > old->version
                        ? ". Name the entries that a migration step handles with --except"
                        : "");
    print_line(stdout, "%s loads the data of %s", new->session.path, old->session.path);
    return EXIT_DONE;
}

exit_status run_check(const arguments *given) {
    side old = {}, new = {};
    svs_report *report = svs_report_create(nullptr);
    exit_status status =
        report ? open_side(given, given->operands[0], &old) : fail("out of memory");
    if (status == EXIT_DONE) status = open_side(given, given->operands[1], &new);
    if (status == EXIT_DONE)
        status = compare_sides(&old, &new, option_value(given, "except"), report);
    svs_report_destroy(report);
    svs_schema_destroy(old.dump);
    svs_schema_destroy(new.dump);
    return close_session(&old.session, close_session(&new.session, status));
}
