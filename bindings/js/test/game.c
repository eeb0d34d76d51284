// Counts its runs in a browser, and saves a value that is nested almost to the limit. It is driven
// by browser.test.ts.
#include <emscripten.h>
#include <savestone/savestone.h>
#include <stdio.h>
#include <string.h>

enum { DEPTH = 990 };

static svs_status put_deep_value(svs_slot *slot, svs_error *error) {
    static char json[2 * DEPTH];
    memset(json, '[', DEPTH);
    memset(json + DEPTH, ']', DEPTH);
    svs_any any;
    const svs_value value = {.type = svs_basic_type(SVS_ANY), .data = &any};
    svs_status status = svs_has(slot, "deep")
                            ? svs_get(slot, "deep", value, error)
                            : svs_json_read((svs_span){json, sizeof json}, value, nullptr, error);
    if (status != SVS_OK) return status;
    status = svs_put(slot, "deep", value, error);
    svs_free(value, nullptr);
    return status;
}

static void frame(void *store) {
    static int64_t runs;
    svs_error error;
    for (svs_event event; svs_store_poll(store, &event);) {
        if (event.error) {
            puts(event.error->message);
        } else if (event.kind == SVS_EVENT_SAVED) {
            printf("saved run %d\n", (int)runs);
        } else if (event.kind == SVS_EVENT_OPENED) {
            svs_get_int(event.slot, "runs", &runs, nullptr);
            if (svs_put_int(event.slot, "runs", ++runs, &error) != SVS_OK ||
                put_deep_value(event.slot, &error) != SVS_OK ||
                svs_save_async(event.slot, nullptr, &error) != SVS_OK) {
                puts(error.message);
            }
        }
    }
}

int main(void) {
    svs_error error;
    svs_store *store = svs_store_open(&(svs_store_options){.game = "C game"}, &error);
    if (!store || !svs_slot_open_async(store, "slot", nullptr, &error)) return puts(error.message);
    emscripten_set_main_loop_arg(frame, store, 60, false);
}
