// The public calls that read JSON.
#include "base/error.h"
#include "value/any.h"
#include "value/json_scan.h"
#include "value/parts.h"
#include "value/text.h"

#include <savestone/json.h>

static bool starts_with_mark(svs_span text, const char *mark) {
    return text.size >= strlen(mark) && memcmp(text.data, mark, strlen(mark)) == 0;
}

static svs_span without_first(svs_span text, size_t size) {
    return (svs_span){(const char *)text.data + size, text.size - size};
}

// Reads a file as editors save it: UTF-8 with or without a byte-order mark, or UTF-16 with one.
static svs_status scan_file(filling *f, svs_span file, json_consumer *consume, void *context) {
    if (!file.data) file.size = 0;
    if (starts_with_mark(file, "\xEF\xBB\xBF")) file = without_first(file, 3);
    const bool big_endian = starts_with_mark(file, "\xFE\xFF");
    if ((!big_endian && !starts_with_mark(file, "\xFF\xFE")) ||
        file.size > f->budget.limits.bytes) {
        return svs__scan_json(f, file, consume, context);
    }
    svs_buffer utf8 = {.allocator = svs__allocator_or_default(f->scratch)};
    byte_writer writer = svs__writer(&utf8);
    svs__write_utf16_as_utf8(&writer, without_first(file, 2), big_endian);
    svs_status status = svs__writer_finish(&writer, f->error);
    if (status == SVS_OK) {
        status = svs__scan_json(f, (svs_span){utf8.data, utf8.size}, consume, context);
    }
    svs_buffer_free(&utf8);
    return status;
}

typedef struct json_request {
    svs_span file;
    path_target target; ///< Zeroed but for `set`.
    svs_value blank;
} json_request;

// Keys stay as they are, so that no two elements of a map can end up with the same one.
static svs_status fill_element(json_scanner *s, const json_item *item,
                               const json_request *request) {
    const svs_type *map = request->target.map;
    char room[NUMBER_TEXT_ROOM];
    svs_span key;
    TRY(svs__key_text(svs__field(request->target.part, svs__key_field(map)), room, &key,
                      s->f->error));
    return svs__fill_keyed(s, item, map, key, request->blank);
}

static svs_status answer_request(json_scanner *s, const json_item *item, void *context) {
    const json_request *request = context;
    if (request->target.map) return fill_element(s, item, request);
    TRY(svs__fill_from_item(s, item, request->blank));
    if (!request->target.is_key || svs_equal(request->target.part, request->blank)) return SVS_OK;
    return svs_fail(s->f->error, SVS_MISMATCH, "is a key; to change it, set the whole map");
}

static svs_status fill_request(filling *f, svs_value blank, void *context) {
    json_request *request = context;
    request->blank = blank;
    return scan_file(f, request->file, answer_request, request);
}

svs_status svs_json_read(svs_span json, svs_value out, const svs_read_options *options,
                         svs_error *error) {
    return svs__fill(out, options, fill_request, &(json_request){.file = json}, error);
}

svs_status svs_json_set(svs_value value, const char *path, svs_span json,
                        const svs_read_options *options, svs_error *error) {
    TRY(svs__check_value(value, options ? options->allocator : nullptr, error));
    json_request request = {.file = json};
    TRY(svs__follow_path(value, path, &request.target, error));
    const svs_status status =
        svs__fill(request.target.part, options, fill_request, &request, error);
    return *path ? svs__in_step(status, path, error) : status;
}

svs_status svs__parse_json_file(svs_span file, const svs_read_options *options, svs_arena *arena,
                                svs_any *any, svs_error *error) {
    if (!arena) return svs__no_memory(error);
    filling f = svs__filling(options, error);
    f.allocator = svs_arena_allocator(arena);
    *any = (svs_any){};
    const svs_status status = fill_request(&f, svs__any_value(any), &(json_request){.file = file});
    return svs__in_file(status, options ? options->file : nullptr, error);
}

svs_status svs_json_import(svs_span json, const svs_read_options *options, svs_document **document,
                           svs_error *error) {
    if (document) *document = nullptr;
    svs_arena *arena = svs_arena_create(options ? options->allocator : nullptr);
    svs_any any;
    svs_status status = svs__parse_json_file(json, options, arena, &any, error);
    if (status == SVS_OK) status = svs__infer_document(&any, false, options, document, error);
    svs_arena_destroy(arena);
    return status;
}
