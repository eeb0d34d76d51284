// Finds a workbook's sheets and shared parts by following its relationships.
#include "formats/xlsx/workbook.h"

#include "base/error.h"
#include "base/map.h"

#include <savestone/xlsx.h>
#include <stdio.h>

enum { LONGEST_PATH = 512, MOST_RELATIONSHIPS = 1 << 16 };

typedef struct book_walk {
    xml_walk walk;
    workbook *book;
    const char *source;    ///< The part whose relationships are being read; "" for the package.
    const char *main_part; ///< The workbook itself.
    hash_map worksheets;   ///< From a relationship's id to its part, or to null for another kind.
    bool in_tabs;
} book_walk;

static size_t folder_size(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash - path) + 1 : 0;
}

// Null if out of memory. A path that is cut short is then reported as a missing part.
static char *resolve_part(const book_walk *w, const char *target) {
    size_t folder = *target == '/' ? 0 : folder_size(w->source);
    target += *target == '/';
    if (strncmp(target, "./", 2) == 0) target += 2;
    for (; folder && strncmp(target, "../", 3) == 0; target += 3) {
        folder--;
        while (folder && w->source[folder - 1] != '/') folder--;
    }
    char path[LONGEST_PATH];
    snprintf(path, sizeof path, "%.*s%s", (int)folder, w->source, target);
    return svs__copy_string(w->worksheets.allocator, path);
}

static svs_status start_in_relationships(xml_walk *walk, const char *, const char **attributes) {
    book_walk *w = (book_walk *)walk;
    const char *id = svs__xml_attribute(attributes, "Id");
    const char *type = svs__xml_attribute(attributes, "Type");
    const char *target = svs__xml_attribute(attributes, "Target");
    if (!id || !type || !target) return SVS_OK;
    type += folder_size(type);
    if (!*w->source && (w->main_part || strcmp(type, "officeDocument") != 0)) return SVS_OK;
    char *part = resolve_part(w, target);
    if (!part) return svs__no_memory(walk->error);
    if (!*w->source) {
        w->main_part = part;
        return SVS_OK;
    }
    if (strcmp(type, "sharedStrings") == 0) w->book->strings_part = part;
    if (strcmp(type, "styles") == 0) w->book->styles_part = part;

    const char *key = svs__copy_string(w->worksheets.allocator, id);
    bool added;
    map_entry *entry = key ? svs__map_insert(&w->worksheets, key, strlen(key), &added) : nullptr;
    if (!entry) return svs__no_memory(walk->error);
    if (!added || w->worksheets.count > MOST_RELATIONSHIPS) {
        return svs__xlsx_damaged(walk->error, "it lists a part twice, or too many");
    }
    if (strcmp(type, "worksheet") == 0) entry->pointer = part;
    return SVS_OK;
}

static svs_status read_relationships(book_walk *w, const char *source) {
    char path[LONGEST_PATH + 16];
    const size_t folder = folder_size(source);
    snprintf(path, sizeof path, "%.*s_rels/%s.rels", (int)folder, source, source + folder);
    w->source = source;
    w->walk.start = start_in_relationships;
    return svs__xlsx_walk(&w->book->package, path, &w->walk);
}

static svs_status add_tab(book_walk *w, const char **attributes) {
    const char *name = svs__xml_attribute(attributes, "name");
    const char *id = svs__xml_attribute(attributes, "id");
    const char *state = svs__xml_attribute(attributes, "state");
    if (name && id && !*id) return SVS_OK; // A module of macros.
    map_entry *entry = id ? svs__map_find(&w->worksheets, id, strlen(id)) : nullptr;
    if (!name || !entry) return svs__xlsx_damaged(w->walk.error, "a sheet has no name or contents");
    const char *part = entry->pointer;
    svs__map_remove(&w->worksheets, entry);
    if (!part) return SVS_OK;
    char *copy = svs__copy_string(w->worksheets.allocator, name);
    if (!copy) return svs__no_memory(w->walk.error);
    copy[svs__xlsx_unescape(copy, strlen(copy))] = '\0';
    const xlsx_tab tab = {copy, part, state && strcmp(state, "visible") != 0};
    return LIST_PUSH(w->book->allocator, &w->book->tabs, tab) ? SVS_OK
                                                              : svs__no_memory(w->walk.error);
}

static svs_status refuse_other_zip(const xlsx_package *package, svs_error *error) {
    const char *what = "a zip file, but not a workbook";
    if (svs__xlsx_has(package, "content.xml")) what = "an OpenDocument file";
    if (svs__xlsx_has(package, "xl/workbook.bin")) what = "a binary .xlsb workbook";
    if (svs__xlsx_has(package, "Index/Document.iwa")) what = "an Apple Numbers file";
    return svs_fail(error, SVS_UNSUPPORTED, "this is %s; save the table as .xlsx or CSV", what);
}

static svs_status start_in_workbook(xml_walk *walk, const char *name, const char **attributes) {
    book_walk *w = (book_walk *)walk;
    if (walk->depth == 1 && strcmp(name, "workbook") != 0) {
        return refuse_other_zip(&w->book->package, walk->error);
    }
    if (walk->depth == 3 && w->in_tabs) return add_tab(w, attributes);
    if (walk->depth != 2) return SVS_OK;
    w->in_tabs = strcmp(name, "sheets") == 0;
    if (strcmp(name, "workbookPr") == 0) {
        w->book->from_1904 = svs__xml_is_true(attributes, "date1904");
    } else if (strcmp(name, "calcPr") == 0) {
        // Excel too may ask for that, but only the libraries still give the id of its 2007 engine.
        const char *engine = svs__xml_attribute(attributes, "calcId");
        w->book->never_calculated = svs__xml_is_true(attributes, "fullCalcOnLoad") &&
                                    (!engine || strcmp(engine, "124519") == 0);
    }
    return SVS_OK;
}

static svs_status read_workbook(workbook *book, svs_error *error) {
    book_walk w = {.walk = {.error = error},
                   .book = book,
                   .worksheets = {.allocator = svs_arena_allocator(book->package.arena)}};
    if (svs__xlsx_has(&book->package, "_rels/.rels")) TRY(read_relationships(&w, ""));
    if (!w.main_part || !*w.main_part || svs__xlsx_has(&book->package, "xl/workbook.bin")) {
        return refuse_other_zip(&book->package, error);
    }
    TRY(read_relationships(&w, w.main_part));
    w.walk.start = start_in_workbook;
    TRY(svs__xlsx_walk(&book->package, w.main_part, &w.walk));
    // Some programs list the shared strings even when they wrote none.
    if (book->strings_part && !svs__xlsx_has(&book->package, book->strings_part)) {
        book->strings_part = nullptr;
    }
    return SVS_OK;
}

static void close_workbook(workbook *book) {
    if (!book) return;
    svs__xlsx_close(&book->package);
    svs_buffer_free(&book->strings);
    svs__release(book->allocator, book->string_ends.items);
    svs__release(book->allocator, book->styles.items);
    svs__release(book->allocator, book->tabs.items);
    svs__release(book->allocator, book);
}

static svs_status open_workbook(svs_span bytes, const svs_allocator *allocator,
                                const svs_limits *limits, workbook **opened, svs_error *error) {
    *opened = nullptr;
    workbook *book = svs__allocate(allocator, sizeof *book);
    if (!book) return svs__no_memory(error);
    *book = (workbook){.allocator = allocator,
                       .strings = {.allocator = svs__allocator_or_default(allocator)}};
    svs_status status = svs__xlsx_open(bytes, allocator, limits, &book->package, error);
    if (status == SVS_OK) status = read_workbook(book, error);
    if (status == SVS_OK) {
        *opened = book;
    } else {
        close_workbook(book);
    }
    return status;
}

static size_t tab_count(const workbook *book) { return book->tabs.count; }
static const char *tab_name(const workbook *book, size_t i) { return book->tabs.items[i].name; }
static bool tab_is_hidden(const workbook *book, size_t i) { return book->tabs.items[i].hidden; }

const struct svs_workbook_reader *svs_xlsx_reader(void) {
    static const struct svs_workbook_reader reader = {
        .open = open_workbook,
        .sheet_count = tab_count,
        .sheet_name = tab_name,
        .sheet_is_hidden = tab_is_hidden,
        .read = svs__xlsx_read_sheet,
        .close = close_workbook,
    };
    return &reader;
}
