// A generation's summary: whatever parses must be written and read back the same.
#include "save/summary.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static svs_save_info describe(svs_span summary) {
    svs_save_info info;
    if (svs__describe_save(nullptr, "slot", nullptr, &(journal_generation){.summary = summary},
                           &info, nullptr) != SVS_OK)
        abort();
    return info;
}

static bool same_summary(const svs_summary *a, const svs_summary *b) {
    if (strcmp(a->title, b->title) != 0 || strcmp(a->scene, b->scene) != 0) return false;
    if (a->field_count != b->field_count || a->thumbnail.size != b->thumbnail.size) return false;
    for (size_t i = 0; i < a->field_count; i++) {
        if (strcmp(a->fields[i].name, b->fields[i].name) != 0) return false;
        if (strcmp(a->fields[i].value, b->fields[i].value) != 0) return false;
    }
    return !a->thumbnail.size ||
           memcmp(a->thumbnail.data, b->thumbnail.data, a->thumbnail.size) == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    svs_save_info first = describe((svs_span){data, size});
    journal_chunk *body = nullptr;
    svs_buffer again = {};
    if (svs__summary_body(&first.summary, &(svs_allocator){}, &body, nullptr) != SVS_OK ||
        svs__write_summary(1, body, &again, nullptr) != SVS_OK)
        abort();
    svs_save_info second = describe((svs_span){again.data, again.size});
    if (!same_summary(&first.summary, &second.summary)) abort();
    svs__free_save_info(nullptr, &first);
    svs__free_save_info(nullptr, &second);
    svs__chunk_release(body);
    svs_buffer_free(&again);
    return 0;
}
