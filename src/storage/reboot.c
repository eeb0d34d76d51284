// What the power-cut disk holds after a cut.
#include "storage/powercut.h"

#include "base/hash.h"

enum { SECTOR_SIZE = 512 };

typedef struct cut_luck {
    uint64_t seed;
    uint64_t draws;
    uint64_t odds; ///< Of 8, that a change persists. Near misses need it high; so it varies.
} cut_luck;

static uint64_t draw(cut_luck *luck) {
    luck->draws++;
    return svs__hash(&luck->draws, sizeof luck->draws, luck->seed);
}

static bool persists(cut_luck *luck) { return draw(luck) % 8 < luck->odds; }
static bool is_freak(cut_luck *luck) { return luck->seed > 1 && draw(luck) % 16 == 0; }

static bool land_write(svs_buffer *bytes, const unsynced_write *write, cut_luck *luck) {
    const uint64_t end = write->offset + write->bytes.size;
    for (uint64_t at = write->offset, next; at < end; at = next) {
        const uint64_t sector = at - (at % SECTOR_SIZE);
        next = sector + SECTOR_SIZE < end ? sector + SECTOR_SIZE : end;
        const svs_span piece = {write->bytes.data + (at - write->offset), (size_t)(next - at)};
        if (persists(luck)) {
            if (!svs__ram_put(bytes, at, &piece, 1)) return false;
        } else if (is_freak(luck)) {
            // The whole sector, even the part that the write was not for.
            uint64_t noise[SECTOR_SIZE / 8];
            for (size_t i = 0; i < COUNT_OF(noise); i++) noise[i] = draw(luck);
            if (!svs__ram_put(bytes, sector, &(svs_span){noise, sizeof noise}, 1)) return false;
        }
    }
    return true;
}

static bool land_file(const svs_powercut *disk, const ram_file *file, cut_luck *luck,
                      svs_buffer *bytes) {
    if (!svs__ram_put(bytes, 0, &(svs_span){file->synced.data, file->synced.size}, 1)) return false;
    uint64_t length = file->synced.size;
    for (size_t i = 0; i < disk->writes.count; i++) {
        const unsynced_write *write = &disk->writes.items[i];
        if (write->file != file) continue;
        if (!land_write(bytes, write, luck)) return false;
        const uint64_t end = write->offset + write->bytes.size;
        if (end <= length || !persists(luck)) continue;
        length = is_freak(luck) ? length + (draw(luck) % (end - length)) : end;
    }
    if (!svs__ram_put(bytes, length, nullptr, 0)) return false;
    bytes->size = (size_t)length;
    return true;
}

static bool land_names(svs_powercut *disk, cut_luck *luck, ram_names *names) {
    for (size_t i = 0; i < disk->synced_names.count; i++) {
        const ram_name *entry = &disk->synced_names.items[i];
        if (!svs__ram_link(&disk->cache, names, entry->name, entry->file)) return false;
    }
    for (size_t i = 0; i < disk->namings.count; i++) {
        if (persists(luck) && !svs__apply_naming(&disk->cache, names, &disk->namings.items[i])) {
            return false;
        }
    }
    return true;
}

static bool land_disk(svs_powercut *disk, uint64_t seed, svs_powercut *after) {
    cut_luck luck = {.seed = seed};
    luck.odds = seed < 2 ? seed * 8 : 2 + (draw(&luck) % 6);
    ram_names names = {};
    bool done = land_names(disk, &luck, &names);
    for (size_t i = 0; done && i < names.count; i++) {
        const char *name = names.items[i].name;
        ram_file *file = svs__ram_create(&after->cache);
        done = file && land_file(disk, names.items[i].file, &luck, &file->bytes) &&
               svs__ram_put(&file->synced, 0, &(svs_span){file->bytes.data, file->bytes.size}, 1) &&
               svs__ram_link(&after->cache, &after->cache.files, name, file) &&
               svs__ram_link(&after->cache, &after->synced_names, name, file);
        svs__ram_release(&after->cache, file);
    }
    svs__ram_unlink_all(&disk->cache, &names);
    return done;
}

svs_powercut *svs_powercut_reboot(svs_powercut *disk, uint64_t seed) {
    svs_powercut *after = svs_powercut_create(&(svs_powercut_options){
        .allocator = &disk->cache.allocator, .whole_files = disk->backend.replace});
    if (!after) return nullptr;
    svs__mutex_lock(&disk->mutex);
    const bool done = land_disk(disk, seed, after);
    svs__mutex_unlock(&disk->mutex);
    if (done) return after;
    svs_powercut_destroy(after);
    return nullptr;
}

uint64_t svs_powercut_fingerprint(svs_powercut *disk) {
    uint64_t sum = 0;
    svs__mutex_lock(&disk->mutex);
    for (size_t i = 0; i < disk->cache.files.count; i++) {
        const ram_name *entry = &disk->cache.files.items[i];
        sum += svs__hash(entry->file->bytes.data, entry->file->bytes.size,
                         svs__hash(entry->name, strlen(entry->name), 0));
    }
    svs__mutex_unlock(&disk->mutex);
    return sum;
}
