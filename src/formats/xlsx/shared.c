// The shared strings and the styles.
#include "base/error.h"
#include "base/map.h"
#include "formats/xlsx/workbook.h"

void svs__xlsx_rich_start(rich_text *rich, xml_walk *walk, const char *name) {
    if (rich->phonetic_depth) return;
    if (strcmp(name, "t") == 0) {
        walk->text = rich->out;
        rich->run_start = rich->out->buffer->size;
    } else if (strcmp(name, "rPh") == 0) {
        rich->phonetic_depth = walk->depth;
    }
}

void svs__xlsx_rich_end(rich_text *rich, const xml_walk *walk) {
    if (walk->depth == rich->phonetic_depth) rich->phonetic_depth = 0;
    svs_buffer *buffer = rich->out->buffer;
    const size_t start = rich->run_start;
    if (walk->text != rich->out || buffer->size == start) return;
    buffer->size = start + svs__xlsx_unescape(buffer->data + start, buffer->size - start);
}

typedef struct strings_walk {
    xml_walk walk;
    workbook *book;
    rich_text rich;
    bool in_string;
} strings_walk;

static svs_status start_in_strings(xml_walk *walk, const char *name, const char **) {
    strings_walk *w = (strings_walk *)walk;
    if (walk->depth == 2) {
        w->in_string = strcmp(name, "si") == 0;
    } else if (w->in_string) {
        svs__xlsx_rich_start(&w->rich, walk, name);
    }
    return SVS_OK;
}

static svs_status end_in_strings(xml_walk *walk) {
    strings_walk *w = (strings_walk *)walk;
    workbook *book = w->book;
    svs__xlsx_rich_end(&w->rich, walk);
    if (walk->depth != 2 || !w->in_string) return SVS_OK;
    return LIST_PUSH(book->allocator, &book->string_ends, book->strings.size)
               ? SVS_OK
               : svs__no_memory(walk->error);
}

static svs_status read_strings(workbook *book, svs_error *error) {
    byte_writer out = svs__writer(&book->strings);
    strings_walk w = {.walk = {.start = start_in_strings, .end = end_in_strings, .error = error},
                      .book = book,
                      .rich = {.out = &out}};
    book->string_ends.count = 0;
    TRY(svs__xlsx_walk(&book->package, book->strings_part, &w.walk));
    return svs__writer_finish(&out, error);
}

typedef struct custom_format {
    uint32_t id;
    cell_format format;
} custom_format;

typedef struct styles_walk {
    xml_walk walk;
    workbook *book;
    hash_map custom; ///< From an id to its custom_format.
    bool in_formats, in_cell_styles;
} styles_walk;

static svs_status add_custom_format(styles_walk *w, uint32_t id, const char *code) {
    custom_format *custom = svs__allocate(w->custom.allocator, sizeof *custom);
    if (!custom) return svs__no_memory(w->walk.error);
    *custom = (custom_format){id, svs__xlsx_custom_format(code ? code : "")};
    bool added;
    map_entry *entry = svs__map_insert(&w->custom, &custom->id, sizeof id, &added);
    if (!entry) return svs__no_memory(w->walk.error);
    entry->pointer = custom;
    return SVS_OK;
}

// Named styles and conditional formats have elements of the same names, under other parents.
static svs_status start_in_styles(xml_walk *walk, const char *name, const char **attributes) {
    styles_walk *w = (styles_walk *)walk;
    if (walk->depth == 2) {
        w->in_formats = strcmp(name, "numFmts") == 0;
        w->in_cell_styles = strcmp(name, "cellXfs") == 0;
        return SVS_OK;
    }
    const char *id_text = svs__xml_attribute(attributes, "numFmtId");
    uint32_t id;
    if (!id_text || !svs__xml_index(id_text, strlen(id_text), &id)) id = 0;
    if (w->in_formats && strcmp(name, "numFmt") == 0) {
        return add_custom_format(w, id, svs__xml_attribute(attributes, "formatCode"));
    }
    if (!w->in_cell_styles || walk->depth != 3) return SVS_OK;
    const map_entry *entry = svs__map_find(&w->custom, &id, sizeof id);
    const cell_format format =
        entry ? ((const custom_format *)entry->pointer)->format : svs__xlsx_builtin_format(id);
    return LIST_PUSH(w->book->allocator, &w->book->styles, format) ? SVS_OK
                                                                   : svs__no_memory(walk->error);
}

svs_status svs__xlsx_read_shared(workbook *book, svs_error *error) {
    if (book->strings_part) TRY(read_strings(book, error));
    book->strings_part = nullptr;
    if (!book->styles_part) return SVS_OK;
    styles_walk w = {.walk = {.start = start_in_styles, .error = error},
                     .book = book,
                     .custom = {.allocator = svs_arena_allocator(book->package.arena)}};
    book->styles.count = 0;
    TRY(svs__xlsx_walk(&book->package, book->styles_part, &w.walk));
    book->styles_part = nullptr;
    return SVS_OK;
}
