// A page of an S3 listing, as a service or anything between might send it.
#include "sync/http/listing.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static svs_status check_object(svs_transfer *transfer, const char *name, const char *tag) {
    if (!*name || strchr(name, '/') || !*tag || strlen(tag) >= sizeof transfer->tag ||
        strpbrk(tag, "\r\n\" "))
        abort();
    return SVS_OK;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    svs_transfer transfer = {.found = check_object};
    s3_page_token next;
    svs_error error = {};
    const svs_status status =
        svs__s3_read_page((svs_span){data, size}, &transfer, &next, &(svs_allocator){}, &error);
    if (status != error.status) abort();
    return 0;
}
