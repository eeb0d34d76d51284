// Writes slots of each kind, behind the byte of choices that slot_fuzz.c expects.
#include "storage/files.h"

#include <savestone/savestone.h>
#include <stdio.h>

static bool write_seed(const char *folder, int number, int choices, const svs_buffer *bytes) {
    char path[1024];
    snprintf(path, sizeof path, "%s/slot-%d", folder, number);
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    const bool wrote = fputc(choices, file) != EOF && fwrite(bytes->data, bytes->size, 1, file);
    return fclose(file) == 0 && wrote;
}

// Enough large saves that opening only skims the file.
static bool add_blobs(svs_slot *slot) {
    static char text[45'000];
    for (int i = 0; i < 3; i++) {
        memset(text, 'a' + i, sizeof text - 1);
        if (svs_put_string(slot, "large", text, nullptr) || svs_save(slot, nullptr, nullptr))
            return false;
    }
    return true;
}

static bool play(svs_slot *slot) {
    const svs_summary summary = {.title = "Cave", .thumbnail = {"png", 3}};
    char text[200] = {};
    return !svs_put_string(slot, "text", memset(text, 'a', sizeof text - 1), nullptr) &&
           !svs_put_summary(slot, &summary, nullptr) && !svs_save(slot, nullptr, nullptr) &&
           !svs_slot_new_game(slot, nullptr) && !svs_put_int(slot, "gold", 5, nullptr) &&
           !svs_save(slot, &(svs_save_options){.snapshot = true}, nullptr) &&
           !svs_slot_restore_backup(slot, nullptr);
}

int main(int count, char **arguments) {
    svs_key *key = svs_key_create((uint8_t[SVS_KEY_SIZE]){}, SVS_KEY_SIZE, nullptr, nullptr);
    svs_buffer bytes = {};
    bool done = count == 2;
    for (int kind = 0; done && kind < 11; kind++) {
        svs_powercut *disk = svs_powercut_create(&(svs_powercut_options){.whole_files = kind & 1});
        const svs_store_options options = {.backend = svs_powercut_backend(disk),
                                           .encryption = {.key = kind & 2 ? key : nullptr},
                                           .compress = kind & 4};
        svs_store *store = svs_store_open(&options, nullptr);
        svs_slot *slot = svs_slot_open(store, "s", nullptr);
        done = play(slot) && (kind < 8 || add_blobs(slot)) &&
               !svs__file_read(options.backend, "s.sav", UINT64_MAX, &bytes, nullptr) &&
               write_seed(arguments[1], kind, (kind & 2 ? 8 : 0) | (kind < 8 ? 0 : 2), &bytes);
        svs_store_close(store);
        svs_powercut_destroy(disk);
    }
    svs_buffer_free(&bytes);
    svs_key_destroy(key);
    return !done;
}
