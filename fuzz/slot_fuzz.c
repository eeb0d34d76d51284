// The input is a byte of choices and then a slot's file, whose checksums are made right so that the
// fuzzer gets past them. Whatever loads must also take a save, and then be sound.
#include "journal/forge.h"

#include <savestone/savestone.h>
#include <stdlib.h>

enum { AS_MIRROR = 1, IN_BOTH = 2, NOT_FORGED = 4, WITH_KEY = 8, AS_CONFLICT = 16 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void expect(bool holds) {
    if (!holds) abort();
}

static void place(const svs_backend *backend, const char *name, svs_span file) {
    expect(svs__file_replace(backend, name, "new", &file, 1, nullptr) == SVS_OK);
}

static void read_everything(svs_slot *slot) {
    for (const char *key = nullptr; (key = svs_next_key(slot, nullptr, key));) {
        svs_document *document;
        if (svs_get_document(slot, key, &document, nullptr) == SVS_OK)
            svs_document_destroy(document);
    }
    svs_saves *saves;
    if (svs_slot_conflicts(slot, &saves, nullptr) == SVS_OK) svs_saves_free(saves);
    if (svs_slot_history(slot, &saves, nullptr) != SVS_OK) return;
    if (saves->count)
        (void)svs_slot_pin(slot, saves->items[saves->count - 1].generation, true, nullptr);
    svs_saves_free(saves);
}

static void use_store(svs_store *store) {
    svs_saves *saves;
    if (svs_store_list(store, &saves, nullptr) == SVS_OK) svs_saves_free(saves);
    (void)svs_store_verify(store, "s", nullptr, nullptr);
    svs_slot *slot = svs_slot_open(store, "s", nullptr);
    if (!slot) return;
    read_everything(slot);
    if (svs_put_int(slot, "fuzzed", 7, nullptr) != SVS_OK ||
        svs_save(slot, nullptr, nullptr) != SVS_OK)
        return;
    svs_slot_close(slot);
    int64_t number = 0;
    slot = svs_slot_open(store, "s", nullptr);
    expect(slot && !svs_report_find(svs_slot_report(slot), SVS_NOTE_RECOVERED));
    expect(svs_get_int(slot, "fuzzed", &number, nullptr) == SVS_OK && number == 7);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    uint8_t *bytes = (uint8_t *)svs__copy_bytes(nullptr, data + 1, size - 1);
    const svs_span file = {bytes, size - 1};
    if (!(data[0] & NOT_FORGED)) forge_checksums(bytes, file.size);
    svs_backend *backend = svs_memory_backend(nullptr);
    place(backend, data[0] & AS_MIRROR ? "s.sav.bak" : "s.sav", file);
    if (data[0] & IN_BOTH) place(backend, "s.sav.bak", file);
    if (data[0] & AS_CONFLICT) place(backend, "s.sav.conflict-0123456789abcdef", file);

    svs_key *key = svs_key_create((uint8_t[SVS_KEY_SIZE]){}, SVS_KEY_SIZE, nullptr, nullptr);
    const svs_store_options options = {
        .backend = backend,
        .encryption = {.key = data[0] & WITH_KEY ? key : nullptr, .accept_plaintext = true},
        .limits = {.bytes = 4 << 20, .elements = 1 << 16},
        .jobs = {.no_threads = true},
        .any_version = true,
    };
    svs_store *store = svs_store_open(&options, nullptr);
    use_store(store);
    svs_store_close(store);
    svs_key_destroy(key);
    svs_backend_destroy(backend);
    svs__release(nullptr, bytes);
    return 0;
}
