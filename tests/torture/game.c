#include "game.h"

#include <string.h>

// Never zero, and different at each place for neighbouring stamps.
static char story_letter(int64_t stamp, size_t index) {
    return (char)('!' + (((uint64_t)stamp + index + (index >> 6)) & 63));
}

svs_status put_stamp(svs_slot *slot, int64_t stamp, size_t story_size, svs_error *error) {
    static char story[MOST_STORY_SIZE];
    for (size_t i = 0; i < story_size; i++) story[i] = story_letter(stamp, i);
    story[story_size] = '\0';
    svs_status status = svs_put_int(slot, "global", stamp, error);
    if (status == SVS_OK) status = svs_put_string(slot, "story", story, error);
    if (status == SVS_OK) status = svs_put_int(slot, "scene", stamp + (int64_t)story_size, error);
    return status;
}

svs_status save_stamp(svs_slot *slot, int64_t stamp, size_t story_size, svs_error *error) {
    const svs_status status = put_stamp(slot, stamp, story_size, error);
    return status == SVS_OK ? svs_save(slot, nullptr, error) : status;
}

int64_t stamp_of(svs_slot *slot) {
    static char story[MOST_STORY_SIZE];
    if (svs_slot_info(slot)->generation == 0) return SHOWS_NOTHING;
    if (!svs_next_key(slot, nullptr, nullptr)) return SHOWS_EMPTY;
    int64_t stamp;
    int64_t scene;
    if (svs_get_int(slot, "global", &stamp, nullptr) != SVS_OK ||
        svs_get_int(slot, "scene", &scene, nullptr) != SVS_OK ||
        svs_get_string(slot, "story", story, sizeof story, nullptr) != SVS_OK ||
        scene != stamp + (int64_t)strlen(story)) {
        return SHOWS_MIXTURE;
    }
    for (size_t i = 0; story[i]; i++) {
        if (story[i] != story_letter(stamp, i)) return SHOWS_MIXTURE;
    }
    return stamp;
}
