// Reading the files that a game wrote before it used savestone.
#include "base/budget.h"
#include "base/memory.h"
#include "save/state.h"
#include "storage/files.h"

#include <savestone/json.h>
#include <savestone/legacy.h>

static svs_read_options options_of_store(const svs_slot *slot, const char *file) {
    return (svs_read_options){
        .allocator = svs__slot_allocator(slot), .limits = *svs__slot_limits(slot), .file = file};
}

svs_status svs_legacy_read(svs_slot *slot, const char *folder, const char *name, svs_buffer *bytes,
                           svs_error *error) {
    TRY(svs__slot_check(slot, error));
    if (!name || !bytes) return svs_fail(error, SVS_MISUSE, "the name or the buffer is null");
    if (!*name || strchr(name, '/')) {
        return svs_fail(error, SVS_MISUSE, "\"%s\" is no file's name; give its folder apart", name);
    }
    svs_error unwanted;
    if (!error) error = &unwanted;
    svs_backend *other =
        folder ? svs_folder_backend(folder, svs__slot_allocator(slot), error) : nullptr;
    if (folder && !other) return error->status;
    const svs_status status =
        svs__file_read(other ? other : svs_store_backend(slot->open->store), name,
                       svs__budget(svs__slot_limits(slot)).limits.bytes, bytes, error);
    svs_backend_destroy(other);
    return status;
}

svs_status svs_legacy_json(svs_slot *slot, const char *folder, const char *name, svs_value out,
                           svs_error *error) {
    TRY(svs__slot_check(slot, error));
    const svs_read_options options = options_of_store(slot, name);
    svs_buffer file = {.allocator = svs__allocator_or_default(options.allocator)};
    svs_status status = svs_legacy_read(slot, folder, name, &file, error);
    if (status == SVS_OK)
        status = svs_json_read((svs_span){file.data, file.size}, out, &options, error);
    svs_buffer_free(&file);
    return status;
}

svs_status svs_put_json(svs_slot *slot, const char *key, const svs_type *type, svs_span json,
                        svs_error *error) {
    TRY(svs__slot_check(slot, error));
    svs_read_options options = options_of_store(slot, nullptr);
    svs_document *document;
    TRY(svs_document_create(type, &options, &document, error));
    options.allocator = svs_document_allocator(document);
    options.replace = true;
    svs_status status = svs_json_read(json, svs_document_value(document), &options, error);
    if (status == SVS_OK) status = svs_put(slot, key, svs_document_value(document), error);
    svs_document_destroy(document);
    return status;
}
