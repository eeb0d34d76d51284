#include "formats/xlsx/package.h"

#include "base/error.h"
#include "base/memory.h"

#include <expat.h>
#include <inttypes.h>
#include <zip.h>

// Sheets compress to between a fifth and a fortieth of their size; a zip can reach a thousandth.
enum : uint64_t { FREE_EXPANSION = 32 << 20, MOST_EXPANSION = 100 };
// Expat keeps every open element, every name that it has seen, and all of a tag that has not ended.
enum { DEEPEST_ELEMENT = 64, MOST_NAMES = 4096, LONGEST_TAG = 1 << 20, CHUNK_SIZE = 64 << 10 };

svs_status svs__xlsx_damaged(svs_error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    svs__vfail(error, SVS_SYNTAX, format, arguments);
    va_end(arguments);
    return svs__add_cause(SVS_SYNTAX, error, "; the workbook is damaged, so save or copy it again");
}

svs_status svs__xlsx_too_large(const xlsx_package *package, svs_error *error) {
    return svs_fail(error, SVS_TOO_LARGE,
                    "the workbook expands too far: the limit is 100 times its size or "
                    "limits.bytes, here %" PRIu64 " bytes. If it is genuine, save it as CSV",
                    package->allowance);
}

// ---- The zip ------------------------------------------------------------------------------------

static bool starts_with(svs_span bytes, const char *start) {
    return bytes.size >= strlen(start) && memcmp(bytes.data, start, strlen(start)) == 0;
}

static bool contains(svs_span bytes, const void *wanted, size_t size) {
    for (size_t i = 0; i + size <= bytes.size; i++) {
        if (memcmp((const char *)bytes.data + i, wanted, size) == 0) return true;
    }
    return false;
}

static svs_status refuse_other_file(svs_span bytes, svs_error *error) {
    if (starts_with(bytes, "\xD0\xCF\x11\xE0")) {
        static const uint16_t stream[] = u"EncryptedPackage";
        return svs_fail(error, SVS_UNSUPPORTED,
                        contains(bytes, stream, sizeof stream)
                            ? "the workbook is encrypted; save a copy without the password"
                            : "this is an old .xls workbook; save it as .xlsx or CSV");
    }
    enum { LOCK_FILE_SIZE = 165 };
    if (bytes.size == LOCK_FILE_SIZE) {
        return svs_fail(error, SVS_SYNTAX,
                        "this is the lock file that Excel keeps beside an open workbook; use the "
                        "file whose name has no \"~$\"");
    }
    return svs_fail(error, SVS_SYNTAX, "not an xlsx workbook; save it as .xlsx, or name it .csv");
}

static svs_status zip_failure(zip_error_t *cause, const char *what, svs_error *error) {
    switch (zip_error_code_zip(cause)) {
    case ZIP_ER_MEMORY: return svs__no_memory(error);
    case ZIP_ER_NOPASSWD:
    case ZIP_ER_ENCRNOTSUPP:
        return svs_fail(error, SVS_UNSUPPORTED,
                        "the workbook is encrypted; save a copy without the password");
    case ZIP_ER_NOZIP: return svs__xlsx_damaged(error, "the end of the file is missing");
    default: return svs__xlsx_damaged(error, "%s: %s", what, zip_error_strerror(cause));
    }
}

svs_status svs__xlsx_open(svs_span bytes, const svs_allocator *allocator, const svs_limits *limits,
                          xlsx_package *package, svs_error *error) {
    const uint64_t by_size = FREE_EXPANSION + (MOST_EXPANSION * bytes.size);
    *package = (xlsx_package){.arena = svs_arena_create(allocator),
                              .allowance = by_size < limits->bytes ? by_size : limits->bytes};
    if (!package->arena) return svs__no_memory(error);
    package->names.allocator = svs_arena_allocator(package->arena);
    if (!starts_with(bytes, "PK")) return refuse_other_file(bytes, error);

    zip_error_t cause;
    zip_error_init(&cause);
    zip_source_t *source = zip_source_buffer_create(bytes.data, bytes.size, 0, &cause);
    package->zip = source ? zip_open_from_source(source, ZIP_RDONLY, &cause) : nullptr;
    const svs_status status = package->zip ? SVS_OK : zip_failure(&cause, "the zip", error);
    if (!package->zip) zip_source_free(source);
    zip_error_fini(&cause);
    TRY(status);
    package->counted =
        svs__allocate_zeroed(svs_arena_allocator(package->arena),
                             (size_t)zip_get_num_entries(package->zip, 0), sizeof(bool));
    return package->counted ? SVS_OK : svs__no_memory(error);
}

void svs__xlsx_close(xlsx_package *package) {
    if (package->zip) zip_discard(package->zip);
    svs_arena_destroy(package->arena);
}

bool svs__xlsx_has(const xlsx_package *package, const char *part) {
    return zip_name_locate(package->zip, part, ZIP_FL_NOCASE) >= 0;
}

// ---- XML ----------------------------------------------------------------------------------------

typedef struct xml_run {
    XML_Parser parser;
    xml_walk *walk;
    const char *part;
    svs_status status;
    hash_map *names;
} xml_run;

static const char *local_name(const char *name) {
    for (const char *c = name; *c; c++) {
        if (*c == ':') return c + 1;
    }
    return name;
}

const char *svs__xml_attribute(const char **attributes, const char *name) {
    for (; *attributes; attributes += 2) {
        const bool declares_prefix = strncmp(*attributes, "xmlns:", 6) == 0;
        if (!declares_prefix && strcmp(local_name(*attributes), name) == 0) return attributes[1];
    }
    return nullptr;
}

bool svs__xml_is_true(const char **attributes, const char *name) {
    const char *value = svs__xml_attribute(attributes, name);
    return value && (strcmp(value, "1") == 0 || strcmp(value, "true") == 0);
}

bool svs__xml_index(const char *text, size_t size, uint32_t *number) {
    *number = 0;
    for (size_t i = 0; i < size; i++) {
        if (text[i] < '0' || text[i] > '9') return false;
        *number = (*number * 10) + (uint32_t)(text[i] - '0');
    }
    return size > 0 && size < 10;
}

static void settle(xml_run *run, svs_status status) {
    run->status = status;
    if (status != SVS_OK) XML_StopParser(run->parser, XML_FALSE);
}

static svs_status count_name(xml_run *run, const char *name) {
    // There are few enough short names, and they are nearly all that a sheet uses.
    if (!name[1] || !name[2] || !name[3]) return SVS_OK;
    const size_t size = strlen(name);
    if (svs__map_find(run->names, name, size)) return SVS_OK;
    if (run->names->count == MOST_NAMES) {
        return svs__xlsx_damaged(run->walk->error, "%s has too many kinds of tag", run->part);
    }
    const char *copy = svs__copy_bytes(run->names->allocator, name, size);
    bool added;
    return copy && svs__map_insert(run->names, copy, size, &added)
               ? SVS_OK
               : svs__no_memory(run->walk->error);
}

static svs_status start_element(xml_run *run, const char *name, const char **attributes) {
    xml_walk *walk = run->walk;
    walk->text = nullptr;
    if (++walk->depth > DEEPEST_ELEMENT) {
        return svs__xlsx_damaged(walk->error, "%s is nested too deeply", run->part);
    }
    TRY(count_name(run, name));
    for (const char **next = attributes; *next; next += 2) TRY(count_name(run, *next));
    return walk->start(walk, local_name(name), attributes);
}

// Expat may call a handler or two after it was told to stop.
static void on_start(void *context, const char *name, const char **attributes) {
    xml_run *run = context;
    if (run->status == SVS_OK) settle(run, start_element(run, name, attributes));
}

static void on_end(void *context, [[maybe_unused]] const char *name) {
    xml_run *run = context;
    if (run->status == SVS_OK && run->walk->end) settle(run, run->walk->end(run->walk));
    run->walk->text = nullptr;
    run->walk->depth--;
}

static void on_text(void *context, const char *text, int size) {
    const xml_run *run = context;
    if (run->walk->text) svs__write(run->walk->text, text, (size_t)size);
}

// Only a document type can declare entities, and the format forbids one.
static void on_doctype(void *context, const char *, const char *, const char *, int) {
    xml_run *run = context;
    settle(run, svs__xlsx_damaged(run->walk->error, "%s has a DOCTYPE", run->part));
}

static svs_status parse_part(xml_run *run, zip_file_t *file, uint64_t declared_size) {
    svs_error *error = run->walk->error;
    XML_SetUserData(run->parser, run);
    XML_SetElementHandler(run->parser, on_start, on_end);
    XML_SetCharacterDataHandler(run->parser, on_text);
    XML_SetStartDoctypeDeclHandler(run->parser, on_doctype);
    for (uint64_t fed = 0, parsed = 0;;) {
        void *chunk = XML_GetBuffer(run->parser, CHUNK_SIZE);
        if (!chunk) return svs__no_memory(error);
        const zip_int64_t size = zip_fread(file, chunk, CHUNK_SIZE);
        if (size < 0) return zip_failure(zip_file_get_error(file), run->part, error);
        fed += (uint64_t)size;
        if (fed > declared_size) {
            return svs__xlsx_damaged(error, "%s is larger than the zip says", run->part);
        }
        if (XML_ParseBuffer(run->parser, (int)size, size == 0) != XML_STATUS_OK) break;
        if (size == 0) return SVS_OK;
        const XML_Index position = XML_GetCurrentByteIndex(run->parser);
        if (position > 0) parsed = (uint64_t)position;
        if (fed - parsed > LONGEST_TAG) {
            return svs__xlsx_damaged(error, "%s has a tag of over a megabyte", run->part);
        }
    }
    TRY(run->status);
    const enum XML_Error cause = XML_GetErrorCode(run->parser);
    if (cause == XML_ERROR_NO_MEMORY) return svs__no_memory(error);
    return svs__xlsx_damaged(error, "%s: %s", run->part, XML_ErrorString(cause));
}

svs_status svs__xlsx_walk(xlsx_package *package, const char *part, xml_walk *walk) {
    zip_stat_t facts;
    // Only the exact name is found without a search through all of them.
    if (zip_stat(package->zip, part, 0, &facts) != 0 &&
        zip_stat(package->zip, part, ZIP_FL_NOCASE, &facts) != 0) {
        return svs__xlsx_damaged(walk->error, "%s is missing", part);
    }
    if (!package->counted[facts.index]) {
        const bool is_bomb = facts.size > FREE_EXPANSION &&
                             (facts.size - FREE_EXPANSION) / MOST_EXPANSION > facts.comp_size;
        if (is_bomb || facts.size > package->allowance - package->expanded) {
            return svs__xlsx_too_large(package, walk->error);
        }
        package->expanded += facts.size;
        package->counted[facts.index] = true;
    }
    zip_file_t *file = zip_fopen_index(package->zip, facts.index, 0);
    if (!file) return zip_failure(zip_get_error(package->zip), part, walk->error);
    xml_run run = {
        .parser = XML_ParserCreate(nullptr), .walk = walk, .part = part, .names = &package->names};
    const svs_status status =
        run.parser ? parse_part(&run, file, facts.size) : svs__no_memory(walk->error);
    XML_ParserFree(run.parser);
    zip_fclose(file);
    return status;
}
