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

// ---- Pairing entries ----------------------------------------------------------------------------
// In a dump, a key that ends in a slash stands for every entry that starts with it, and
// "scene/COMPONENT/" has the component's own type.

/// The key of the entry at `index`, given the one before it. Null past the end.
static const char *key_at(side *of, size_t index, const char *before) {
    if (!of->dump) return svs_next_key(of->session.slot, nullptr, before);
    const svs_type *entries = svs_schema_root(of->dump);
    return index < entries->field_count ? entries->fields[index].name : nullptr;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static bool is_prefix(const char *key) { return key[strlen(key) - 1] == '/'; }

/// The length of the "scene/COMPONENT/" that a key starts with, or 0.
static size_t component_prefix(const char *key) {
    const char *slash = starts_with(key, "scene/") ? strchr(key + strlen("scene/"), '/') : nullptr;
    return slash ? (size_t)(slash + 1 - key) : 0;
}

/// The dump's field for a key: its own, or else the longest prefix of it.
static const svs_field *dumped_entry(const side *of, const char *key) {
    const svs_type *entries = svs_schema_root(of->dump);
    const svs_field *found = nullptr;
    for (const svs_field *each = entries->fields; each < entries->fields + entries->field_count;
         each++) {
        const bool covers =
            is_prefix(each->name) ? starts_with(key, each->name) : strcmp(key, each->name) == 0;
        if (covers && (!found || strlen(each->name) > strlen(found->name))) found = each;
    }
    return found;
}

/// The key under which a side describes `key`, or null. Any scene shows a component's type.
static const char *counterpart(side *in, const char *key) {
    if (in->dump) return dumped_entry(in, key) ? dumped_entry(in, key)->name : nullptr;
    if (svs_has(in->session.slot, key)) return key;
    char prefix[1024];
    const size_t size = is_prefix(key) ? strlen(key) : component_prefix(key);
    if (size == 0 || size >= sizeof prefix) return nullptr;
    snprintf(prefix, sizeof prefix, "%.*s", (int)size, key);
    return svs_next_key(in->session.slot, prefix, nullptr);
}

static const svs_type *field_type(const svs_type *type, const char *name) {
    for (size_t i = 0; type && type->kind == SVS_STRUCT && i < type->field_count; i++)
        if (strcmp(type->fields[i].name, name) == 0) return type->fields[i].type;
    return nullptr;
}

/// An entry's type, or for a scene's entry its component's. A slot's lasts as long as `*document`.
static exit_status type_of(side *of, const char *key, const svs_type **type,
                           svs_document **document) {
    if (!of->dump) REQUIRE(load_entry(&of->session, key, document));
    *type = of->dump ? dumped_entry(of, key)->type : svs_document_value(*document).type;
    if (!component_prefix(key) || (of->dump && is_prefix(key))) return EXIT_DONE;
    const svs_type *objects = field_type(*type, "objects");
    const svs_type *state = objects ? field_type(objects->element, "state") : nullptr;
    if (state) *type = state;
    return EXIT_DONE;
}

// ---- Comparing ----------------------------------------------------------------------------------

typedef struct comparison {
    side old, new;
    const char *excepted;
    svs_report *report;
    svs_buffer last_types; ///< Of the pair before, since a thousand scenes may share one.
    size_t faults;
    size_t unchecked;
} comparison;

static void print_changes_of_type(comparison *c, bool data_loads) {
    for (size_t i = 0; i < svs_report_count(c->report); i++) {
        const svs_note *note = svs_report_at(c->report, i);
        if (note->kind != SVS_NOTE_FAULT) {
            print_line(stdout, "safe    %s", note->message);
        } else if (data_loads) {
            print_line(stdout, "safe    %s: the type changes, and the stored values fit",
                       note->path);
        } else {
            print_line(stdout, "BREAKS  %s", note->message);
            c->faults++;
        }
    }
    if (!data_loads) c->faults += svs_report_omitted(c->report);
}

static bool loads_as(svs_value stored, const svs_type *today, svs_error *error) {
    svs_document *loaded;
    if (svs_document_create(today, nullptr, &loaded, error) != SVS_OK) return false;
    const svs_read_options options = {.allocator = svs_document_allocator(loaded)};
    const bool loads = svs_copy(stored, svs_document_value(loaded), &options, error) == SVS_OK;
    svs_document_destroy(loaded);
    return loads;
}

/// Whether the two types are those of the pair before.
static bool repeats_last(comparison *c, const svs_type *stored, const svs_type *today) {
    const svs_entry_type pair[] = {{"old", stored}, {"new", today}};
    svs_buffer types = {};
    const bool repeats = svs_schema_dump(1, pair, 2, &types, nullptr) == SVS_OK &&
                         c->last_types.data && strcmp(types.data, c->last_types.data) == 0;
    svs_buffer_free(&c->last_types);
    c->last_types = types;
    return repeats;
}

/// A game's type stands for all its players' saves, so every value that it can hold must load. One
/// that was chosen to fit imported data, with 64 bits for each number, stands only for that data.
static exit_status compare_types(comparison *c, const char *key, const svs_type *stored,
                                 const svs_type *today, const svs_document *data) {
    const bool imported = data && !is_declared(key, svs_document_value(data).type);
    if (!imported && strchr(key, '/') && repeats_last(c, stored, today)) return EXIT_DONE;
    svs_error error;
    svs_report_clear(c->report);
    const svs_status status = svs_type_compare(stored, today, key, c->report, &error);
    if (status != SVS_MISMATCH) REQUIRE(outcome(status, &error));
    const bool tried = status != SVS_OK && imported;
    const bool loads = tried && loads_as(svs_document_value(data), today, &error);
    print_changes_of_type(c, loads);
    if (tried && !loads) print_line(stdout, "        Loading %s stops at %s", key, error.message);
    return EXIT_DONE;
}

static exit_status compare_entry(comparison *c, const char *key, const char *new_key) {
    svs_document *documents[2] = {};
    const svs_type *stored, *today;
    exit_status status = type_of(&c->old, key, &stored, &documents[0]);
    if (status == EXIT_DONE) status = type_of(&c->new, new_key, &today, &documents[1]);
    if (status == EXIT_DONE) status = compare_types(c, key, stored, today, documents[0]);
    svs_document_destroy(documents[0]);
    svs_document_destroy(documents[1]);
    return status;
}

static bool is_listed(const char *list, const char *key) {
    for (; list && *list; list += strspn(list, ", ")) {
        const size_t length = strcspn(list, ",");
        if (length && strncmp(list, key, length) == 0 && (!key[length] || list[length - 1] == '/'))
            return true;
        list += length;
    }
    return false;
}

static bool is_the_librarys(const char *key) {
    return starts_with(key, "scene/#") || strcmp(key, SVS_SET_ASIDE_KEY) == 0;
}

static bool describes_components(side *of) {
    const char *key;
    for (size_t i = 0; of->dump && (key = key_at(of, i, nullptr)); i++)
        if (component_prefix(key)) return true;
    return false;
}

/// A slot lacks the components of the scenes that its player has not been to.
static void note_missing(comparison *c, const char *key, const char *before) {
    const size_t size = component_prefix(key);
    if (size && before && strncmp(key, before, size) == 0) return;
    const bool both_dumps = c->old.dump && c->new.dump;
    if (starts_with(key, "scene/") && !both_dumps && !describes_components(&c->new)) {
        c->unchecked++;
        print_line(stdout, "unseen  %.*s: NEW does not describe it. Add it to the dump by this key",
                   (int)(size ? size : strlen(key)), key);
    } else {
        c->faults++;
        print_line(stdout, "BREAKS  %s: the entry is no longer read. Move it in a step", key);
    }
}

static void compare_versions(comparison *c) {
    const uint32_t old = c->old.version, new = c->new.version;
    c->faults += new < old;
    if (new < old)
        print_line(stdout, "BREAKS  version %" PRIu32 " refuses the saves of version %" PRIu32, new,
                   old);
    c->unchecked += new > old;
    if (new > old)
        print_line(stdout,
                   "unseen  the store needs steps from version %" PRIu32 " to %" PRIu32
                   ", if only an empty one",
                   old, new);
    // Without a new version no step runs, whatever the list says.
    if (new == old && c->excepted)
        print_line(stderr,
                   "warning: both have version %" PRIu32
                   ", so no step runs for the --except entries",
                   new);
}

static exit_status compare_sides(comparison *c) {
    compare_versions(c);
    const char *key = nullptr;
    for (size_t i = 0;; i++) {
        const char *before = key;
        key = key_at(&c->old, i, before);
        if (!key) break;
        if (is_listed(c->excepted, key) || is_the_librarys(key)) continue;
        const char *new_key = counterpart(&c->new, key);
        if (new_key)
            REQUIRE(compare_entry(c, key, new_key));
        else
            note_missing(c, key, before);
    }
    for (size_t i = 0; (key = key_at(&c->new, i, key)); i++)
        if (!is_the_librarys(key) && !counterpart(&c->old, key))
            print_line(stdout, "safe    %s: a new entry", key);
    if (c->faults)
        return fail("%zu change%s would lose or refuse old data%s", c->faults,
                    c->faults == 1 ? "" : "s",
                    c->new.version > c->old.version
                        ? ". Name the entries that a migration step handles with --except"
                        : "");
    print_line(stdout, "%s loads the data of %s%s", c->new.session.path, c->old.session.path,
               c->unchecked ? ", as far as can be seen" : "");
    return EXIT_DONE;
}

exit_status run_check(const arguments *given) {
    comparison c = {.excepted = option_value(given, "except"),
                    .report = svs_report_create(nullptr)};
    exit_status status =
        c.report ? open_side(given, given->operands[0], &c.old) : fail("out of memory");
    if (status == EXIT_DONE) status = open_side(given, given->operands[1], &c.new);
    if (status == EXIT_DONE) status = compare_sides(&c);
    svs_report_destroy(c.report);
    svs_buffer_free(&c.last_types);
    svs_schema_destroy(c.old.dump);
    svs_schema_destroy(c.new.dump);
    return close_session(&c.old.session, close_session(&c.new.session, status));
}
